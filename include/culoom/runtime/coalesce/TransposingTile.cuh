//===- TransposingTile.cuh - A tile for an element a thread, transposed ---===//
//
// A block of 32 by 8 threads stands for a square of 32 by 32, in four rounds.
// Where each of those has one element, and the elements are neighbours across
// the warps, the block moves them with its lanes running the other way: in
// before the first round, and out after the last. Only what was written goes
// out. A thread in a loop may have an element for each of its first few trips.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_COALESCE_TRANSPOSINGTILE_CUH
#define CULOOM_RUNTIME_COALESCE_TRANSPOSINGTILE_CUH

#include "Mapping.cuh"
#include "RedirectedAccess.cuh"

namespace culoom::coalesce {

/// A thread's element, and whether the thread may read it.
struct Spot {
  Spot() = default;
  CULOOM_DEVICE Spot(const void *Array, long long Offset, bool IsRead)
      : Address(static_cast<char *>(const_cast<void *>(Array)) + Offset),
        IsRead(IsRead) {}

  void *Address;
  bool IsRead;
};

/// A locator gives a Thread's Spot in a trip. With several trips, all accesses
/// are IfHeld.
template <int Size, int Alignment, Effect Use, unsigned Trips = 1>
class Patch
    : public detail::RedirectedAccess<Patch<Size, Alignment, Use, Trips>,
                                      detail::PlainWord<Size, Alignment>> {
  using Word = detail::PlainWord<Size, Alignment>;
  static constexpr unsigned Side = 32, Rounds = 4, Warps = Side / Rounds;
  static_assert(Trips * Rounds <= 32, "each element has a bit in Dirty");

public:
  struct Storage {
    Word Values[Trips][Side][Side + (Size < 4 ? 4 / Size : 1)];
    unsigned Written[Trips][Side];
  };

  CULOOM_DEVICE explicit Patch(Storage &Tile) : Tile(Tile) {}

  /// A barrier for the whole block must follow this.
  template <class Map, class Locator>
  CULOOM_DEVICE void fetch(const Map &Threads, Locator Locate) {
    Word Loaded[Trips][Rounds] = {};
    forAll([&](unsigned Trip, unsigned Each) {
      const Thread Other = Threads.at(rowIn(Each), threadIdx.x);
      if (const Spot Its = Locate(Other, Trip); Other.Exists && Its.IsRead)
        Loaded[Trip][Each] = *static_cast<const Word *>(Its.Address);
    });
    forAll([&](unsigned Trip, unsigned Each) {
      Tile.Values[Trip][threadIdx.x][rowIn(Each)] = Loaded[Trip][Each];
    });
  }

  template <class Locator>
  CULOOM_DEVICE void enter(unsigned Next, const Thread &Mine, Locator Locate) {
    Round = Next;
#pragma unroll
    for (unsigned Trip = 0; Trip < Trips; ++Trip)
      Own[Trip] = Locate(Mine, Trip);
  }

  CULOOM_DEVICE Word get(const Word *Address, int Hint) {
#pragma unroll
    for (unsigned Trip = 0; Trip < Trips; ++Trip)
      if (Hint != IfHeld || Address == Own[Trip].Address) {
        if (Hint == IfHeld && !Own[Trip].IsRead && !(Dirty & bit(Trip, Round)))
          return *Address;
        return Tile.Values[Trip][rowIn(Round)][threadIdx.x];
      }
    return *Address;
  }

  CULOOM_DEVICE void put(Word *Address, Word Given, int Hint) {
#pragma unroll
    for (unsigned Trip = 0; Trip < Trips; ++Trip)
      if (Hint != IfHeld || Address == Own[Trip].Address) {
        Tile.Values[Trip][rowIn(Round)][threadIdx.x] = Given;
        Dirty |= bit(Trip, Round);
        return;
      }
    *Address = Given;
  }

  /// All threads of the block call this.
  template <class Map, class Locator>
  CULOOM_DEVICE void flush(const Map &Threads, Locator Locate) {
    forAll([&](unsigned Trip, unsigned Each) {
      const unsigned Lanes = __ballot_sync(~0U, Dirty & bit(Trip, Each));
      if (threadIdx.x == 0)
        Tile.Written[Trip][rowIn(Each)] = Lanes;
    });
    __syncthreads();
    forAll([&](unsigned Trip, unsigned Each) {
      // Outside the branch, so that the elements share most of the arithmetic.
      auto *const Target = static_cast<Word *>(
          Locate(Threads.at(rowIn(Each), threadIdx.x), Trip).Address);
      if (Tile.Written[Trip][threadIdx.x] >> rowIn(Each) & 1)
        *Target = Tile.Values[Trip][threadIdx.x][rowIn(Each)];
    });
  }

private:
  static CULOOM_DEVICE unsigned rowIn(unsigned Round) {
    return threadIdx.y + Round * Warps;
  }
  static CULOOM_DEVICE unsigned bit(unsigned Trip, unsigned Round) {
    return 1U << (Trip * Rounds + Round);
  }
  template <class Visitor> static CULOOM_DEVICE void forAll(Visitor Visit) {
#pragma unroll
    for (unsigned Each = 0; Each < Trips * Rounds; ++Each)
      Visit(Each / Rounds, Each % Rounds);
  }

  Storage &Tile;
  Spot Own[Trips];
  unsigned Round = 0, Dirty = 0;
};

} // namespace culoom::coalesce

#endif // CULOOM_RUNTIME_COALESCE_TRANSPOSINGTILE_CUH
