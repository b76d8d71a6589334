//===- Patch.cuh - A tile for an element a thread, transposed ---*- C++ -*-===//
//
// A block of 32 by 8 threads stands for a square of 32 by 32, in four rounds.
// Where each of those has one element, and the elements are neighbours across
// the warps, the block moves them with its lanes running the other way: in
// before the first round, and out after the last. Only what was written goes
// out.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_PATCH_CUH
#define CULOOM_RUNTIME_PATCH_CUH

#include "Detour.cuh"
#include "Mapping.cuh"

namespace culoom::coalesce {

/// A thread's element, and whether the thread may read it.
struct Spot {
  CULOOM_DEVICE Spot(const void *Array, long long Offset, bool IsRead)
      : Address(static_cast<char *>(const_cast<void *>(Array)) + Offset),
        IsRead(IsRead) {}

  void *Address;
  bool IsRead;
};

/// A locator gives a Thread's Spot.
template <int Size, int Alignment, Effect Use>
class Patch : public detail::Detour<Patch<Size, Alignment, Use>,
                                    detail::PlainWord<Size, Alignment>> {
  using Word = detail::PlainWord<Size, Alignment>;
  static constexpr unsigned Side = 32, Rounds = 4, Warps = Side / Rounds;

public:
  struct Storage {
    Word Values[Side][Side + (Size < 4 ? 4 / Size : 1)];
    unsigned Written[Side];
  };

  CULOOM_DEVICE explicit Patch(Storage &Tile) : Tile(Tile) {}

  /// The block must meet at a barrier after this.
  template <class Map, class Locator>
  CULOOM_DEVICE void fetch(const Map &Threads, Locator Locate) {
    Word Loaded[Rounds] = {};
#pragma unroll
    for (unsigned Each = 0; Each < Rounds; ++Each) {
      const Thread Other = Threads.at(rowIn(Each), threadIdx.x);
      if (const Spot Its = Locate(Other); Other.Exists && Its.IsRead)
        Loaded[Each] = *static_cast<const Word *>(Its.Address);
    }
#pragma unroll
    for (unsigned Each = 0; Each < Rounds; ++Each)
      Tile.Values[threadIdx.x][rowIn(Each)] = Loaded[Each];
  }

  CULOOM_DEVICE void enter(unsigned Next, Spot Mine) {
    Round = Next;
    Own = Mine;
  }

  CULOOM_DEVICE Word get(const Word *Address, int Hint) {
    if (Hint == IfHeld &&
        !(Address == Own.Address && (Own.IsRead || (Dirty >> Round & 1))))
      return *Address;
    return Tile.Values[rowIn(Round)][threadIdx.x];
  }

  CULOOM_DEVICE void put(Word *Address, Word Given, int Hint) {
    if (Hint == IfHeld && Address != Own.Address) {
      *Address = Given;
      return;
    }
    Tile.Values[rowIn(Round)][threadIdx.x] = Given;
    Dirty |= 1U << Round;
  }

  /// All threads of the block call this.
  template <class Map, class Locator>
  CULOOM_DEVICE void flush(const Map &Threads, Locator Locate) {
#pragma unroll
    for (unsigned Each = 0; Each < Rounds; ++Each) {
      const unsigned Lanes = __ballot_sync(~0U, Dirty >> Each & 1);
      if (threadIdx.x == 0)
        Tile.Written[rowIn(Each)] = Lanes;
    }
    __syncthreads();
    const unsigned Written = Tile.Written[threadIdx.x];
#pragma unroll
    for (unsigned Each = 0; Each < Rounds; ++Each)
      if (Written >> rowIn(Each) & 1)
        *static_cast<Word *>(
            Locate(Threads.at(rowIn(Each), threadIdx.x)).Address) =
            Tile.Values[threadIdx.x][rowIn(Each)];
  }

private:
  static CULOOM_DEVICE unsigned rowIn(unsigned Round) {
    return threadIdx.y + Round * Warps;
  }

  Storage &Tile;
  Spot Own{&Tile, 0, false};
  unsigned Round = 0, Dirty = 0;
};

} // namespace culoom::coalesce

#endif // CULOOM_RUNTIME_PATCH_CUH
