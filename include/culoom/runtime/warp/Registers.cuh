//===- Registers.cuh - An array spread over a group's lanes ---------------===//
//
// The array is cut into words of 1, 2 or 4 bytes, and each has one register in
// one lane. A register is only ever chosen by comparing, never by indexing, so
// none moves to local memory. Where the choice is a constant, it costs nothing.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_WARP_REGISTERS_CUH
#define CULOOM_RUNTIME_WARP_REGISTERS_CUH

#include "Lanes.cuh"

namespace culoom::regs {

template <class Type, class Store> class Ref;

/// A distance from the group's origin. Whole words are counted apart from odd
/// bytes: the compiler can cancel a group's origin from a sum, but not from a
/// quotient.
struct Distance {
  unsigned Words = 0;
  int Bytes = 0;

  template <int WordBytes>
  __device__ __forceinline__ Distance plus(int Count, int Size) const {
    if (Size % WordBytes)
      return {Words, Bytes + (Count * Size)};
    return {Words + (unsigned(Count) * (Size / WordBytes)), Bytes};
  }
};

/// A register, and the lane that has it.
struct Holder {
  int Register = -1, Lane = 0;
};

/// Register \p Number of \p Count lanes from \p FirstLane on holds the words
/// Start, Start + Stride and so on.
template <int Number, int Start, int Stride, int FirstLane, int Count>
struct Run {
  static constexpr int Register = Number, Step = Stride,
                       Origin = Start - (Stride * FirstLane);

  /// Whether the run fits a block-cyclic distribution: from word \p Phase on,
  /// \p Size words to a lane, round \p Width lanes.
  static constexpr bool isBlockCyclic(int Phase, int Size, int Width) {
    return Size > 0 && Start >= Phase && (Count == 1 || Stride == Size) &&
           (Start - Phase) / Size % Width == FirstLane;
  }

  static __device__ __forceinline__ int wordOf(int Lane) {
    return Start + (Stride * (Lane - FirstLane));
  }
  static __device__ __forceinline__ bool spans(int Lane) {
    return unsigned(Lane - FirstLane) < Count;
  }
  static __device__ __forceinline__ bool isAt(int Word, int Lane) {
    return spans(Lane) && Word == wordOf(Lane);
  }
  /// The first run that is asked needn't check: it is the default.
  static __device__ __forceinline__ void find(int Word, Holder &Found) {
    constexpr unsigned Size = Stride < 0 ? -Stride : Stride;
    const unsigned Ahead = Stride < 0 ? unsigned(Start) - unsigned(Word)
                                      : unsigned(Word) - unsigned(Start);
    if (Found.Register < 0 || (Ahead % Size == 0 && Ahead / Size < Count))
      Found = {Number, int(FirstLane + (Ahead / Size))};
  }
};

/// The registers that a word may be in. With none named, it may be in any.
template <int... Numbers> struct From {
  static __host__ __device__ constexpr bool has([[maybe_unused]] int Number) {
    return sizeof...(Numbers) == 0 || ((Number == Numbers) || ...);
  }
};

/// Words that the warps in a mask have registers for but never touch, counted
/// from each warp's origin. Other warps may be writing them.
struct Unused {
  unsigned Warps;
  int First, Last;

  __device__ __forceinline__ bool covers(int Warp, int Word) const {
    return ((Warps >> Warp) & 1) && First <= Word && Word <= Last;
  }
};

/// In a blocked or a striped layout, a word's lane needs no search.
template <int Width, class... Runs> struct BlockCyclic {
  static constexpr bool Holds = false;
};
template <int Width, class First, class... Rest>
struct BlockCyclic<Width, First, Rest...> {
  static constexpr int Phase = First::Origin, Size = First::Step;
  static constexpr bool Holds =
      First::isBlockCyclic(Phase, Size, Width) &&
      (Rest::isBlockCyclic(Phase, Size, Width) && ...);
};

/// Each group of \p GroupWidth lanes counts its words of \p WordBytes bytes
/// from \p GroupPitch words after the group before.
template <class Block, int GroupWidth, int WordBytes, int GroupPitch,
          class... Runs>
struct Layout {
  using Team = Block;
  static constexpr int Width = GroupWidth, Bytes = WordBytes;
  static constexpr int Count = [] {
    int Most = 1;
    ((Most = Runs::Register < Most ? Most : Runs::Register + 1), ...);
    return Most;
  }();

  static __device__ __forceinline__ int lane() { return Team::rank() % Width; }
  static __device__ __forceinline__ int group() { return Team::rank() / Width; }
  static __device__ __forceinline__ int origin() {
    return group() * GroupPitch;
  }

  static __device__ __forceinline__ int warp() { return Team::rank() / 32; }
  static __device__ __forceinline__ int warpOrigin() {
    return warp() * (32 / Width) * GroupPitch;
  }

  template <class Among>
  static __device__ __forceinline__ Holder find([[maybe_unused]] int Word) {
    Holder Found;
    ((Among::has(Runs::Register) ? Runs::find(Word, Found) : void()), ...);
    using Regular = BlockCyclic<Width, Runs...>;
    if constexpr (Regular::Holds)
      Found.Lane = int((unsigned(Word) - unsigned(Regular::Phase)) /
                       Regular::Size % Width);
    return Found;
  }

  /// Calls \p Visit with each run.
  template <class Function>
  static __device__ __forceinline__ void each([[maybe_unused]] Function Visit) {
    (Visit(Runs()), ...);
  }
};

/// \p Transposed is where the words are in the copy that transpose() makes.
template <class Array, class Places, class Transposed = Places>
class Registers {
  static constexpr int Width = Places::Width, Count = Places::Count;

public:
  using Team = typename Places::Team;
  static constexpr int Bytes = Places::Bytes;
  using Word = std::conditional_t<
      Bytes == 4, unsigned,
      std::conditional_t<Bytes == 2, unsigned short, unsigned char>>;

  __device__ __forceinline__ Ref<std::remove_cv_t<Array>, Registers> array() {
    return {this, Distance{0U - Places::origin()}, nullptr};
  }

  static __device__ __forceinline__ int wordAt(Distance Offset) {
    return int(Offset.Words + (Offset.Bytes / Bytes));
  }

  __device__ __forceinline__ unsigned own(int At) const {
    return pick<Places>(Held, At);
  }
  __device__ __forceinline__ unsigned column(int At) const {
    return pick<Transposed>(Columns, At);
  }

  /// Does nothing in a lane that doesn't hold the word.
  __device__ __forceinline__ void set(int At, unsigned Value) {
    Places::each([&](auto Each) {
      put<decltype(Each)::Register>(Each.isAt(At, Places::lane()), Value);
    });
  }

  /// Stores what all lanes would, if each had the word after its neighbour's.
  __device__ __forceinline__ void fill(int At, unsigned Value) {
    const int Lane = Places::lane();
    Places::each([&](auto Each) {
      put<decltype(Each)::Register>(
          Each.spans(Lane) && unsigned(Each.wordOf(Lane) - (At - Lane)) < Width,
          Value);
    });
  }

  /// Shuffles each register that the word may be in, and keeps the right one.
  template <Via Pattern, class Among>
  __device__ __forceinline__ unsigned shuffle(int At) const {
    const Holder Found = Places::template find<Among>(At);
    unsigned Value = 0;
    bool IsFirst = true;
#pragma unroll
    for (int Number = 0; Number < Count; ++Number)
      if (Among::has(Number)) {
        const unsigned Got =
            Team::template shuffle<Pattern, Width>(Held[Number], Found.Lane);
        Value = IsFirst || Found.Register == Number ? Got : Value;
        IsFirst = false;
      }
    return Value;
  }

  /// One shuffle, for which the holder works out what is wanted of it: each
  /// lane's word is \p Slope after that of the lane before.
  template <Via Pattern, int Slope>
  __device__ __forceinline__ unsigned relay(int At) const {
    const int Lane = Places::lane(),
              Source = Places::template find<From<>>(At).Lane,
              Asker = ((2 * Lane) - Source) & (Width - 1);
    const int Wanted =
        Places::template find<From<>>(At + (Slope * (Asker - Lane))).Register;
    unsigned Value = Held[0];
#pragma unroll
    for (int Number = 1; Number < Count; ++Number)
      Value = either(Wanted == Number, Held[Number], Value);
    return Team::template shuffle<Pattern, Width>(Value, Source);
  }

  /// Stores into other lanes. Each fetches from its senders, one at a time.
  __device__ __forceinline__ void send(bool Sends, int At, unsigned Value) {
    const int Target = Places::template find<From<>>(At).Lane;
    for (unsigned Waiting = Team::template senders<Width>(Sends, Target);
         Team::any(Waiting != 0); Waiting &= Waiting - 1) {
      const int Source = __ffs(int(Waiting)) - 1;
      const unsigned Got =
          Team::template shuffle<Via::Index, Width>(Value, Source);
      const unsigned Where =
          Team::template shuffle<Via::Index, Width>(At, Source);
      if (Waiting)
        set(int(Where), Got);
    }
  }

  /// Trades lanes for registers, in squares of elements of \p Words words.
  template <int Words> __device__ __forceinline__ void transpose() {
    constexpr int Square = Width * Words,
                  Size = (Count + Square - 1) / Square * Square;
    unsigned Moved[Size];
#pragma unroll
    for (int Number = 0; Number < Size; ++Number)
      Moved[Number] = Number < Count ? Held[Number < Count ? Number : 0] : 0;
#pragma unroll
    for (int Bit = 1; Bit < Width; Bit *= 2) {
      const bool IsUpper = Places::lane() & Bit;
#pragma unroll
      for (int Low = 0; Low < Size; ++Low) {
        if ((Low / Words) & Bit)
          continue;
        const int High = (Low + (Bit * Words)) % Size;
        const unsigned Got = Team::template shuffle<Via::Xor, Width>(
            either(IsUpper, Moved[Low], Moved[High]), Places::lane() ^ Bit);
        Moved[Low] = either(IsUpper, Got, Moved[Low]);
        Moved[High] = either(IsUpper, Moved[High], Got);
      }
    }
#pragma unroll
    for (int Number = 0; Number < Transposed::Count; ++Number)
      Columns[Number] = Moved[Number];
  }

  /// Fills the registers of the groups from \p First to \p Last, but for the
  /// Unused words in \p Skipped.
  template <class... Gaps>
  __device__ __forceinline__ void load(const volatile void *Shared, int First,
                                       int Last, Gaps... Skipped) {
    Memory = static_cast<volatile Word *>(const_cast<volatile void *>(Shared));
    Team::sync();
    if (Places::group() < First || Places::group() > Last)
      return;
    Places::each([&](auto Each) {
      const unsigned At = Places::origin() + Each.wordOf(Places::lane());
      if (Each.spans(Places::lane()) && At < capacity() / Bytes &&
          !(Skipped.covers(Places::warp(), int(At) - Places::warpOrigin()) ||
            ...))
        Held[decltype(Each)::Register] = Memory[At];
    });
  }

  /// Stores what has been assigned since load().
  __device__ __forceinline__ void storeBack() const {
    Places::each([&](auto Each) {
      constexpr int Number = decltype(Each)::Register;
      if (Each.spans(Places::lane()) && IsDirty[Number])
        Memory[Places::origin() + Each.wordOf(Places::lane())] =
            Word(Held[Number]);
    });
    Team::sync();
  }

private:
  /// Takes values, since a choice of two addresses would need memory.
  static __device__ __forceinline__ unsigned
  either(bool Condition, unsigned Then, unsigned Else) {
    return Condition ? Then : Else;
  }

  template <int Number>
  __device__ __forceinline__ void put(bool IsHere, unsigned Value) {
    Held[Number] = either(IsHere, Value, Held[Number]);
    IsDirty[Number] |= IsHere;
  }

  template <class Where, int Size>
  static __device__ __forceinline__ unsigned pick(const unsigned (&Words)[Size],
                                                  int At) {
    unsigned Value = Words[0];
    Where::each([&](auto Each) {
      Value = either(Each.isAt(At, Where::lane()),
                     Words[decltype(Each)::Register], Value);
    });
    return Value;
  }

  static __device__ __forceinline__ unsigned capacity() {
    if constexpr (std::extent_v<Array> != 0) {
      return sizeof(Array);
    } else {
      unsigned Size = 0;
      asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(Size));
      return Size;
    }
  }

  // The compiler drops those of these that a kernel doesn't use.
  unsigned Held[Count] = {}, Columns[Transposed::Count] = {};
  bool IsDirty[Count] = {};
  volatile Word *Memory = nullptr;
};

} // namespace culoom::regs

#endif // CULOOM_RUNTIME_WARP_REGISTERS_CUH
