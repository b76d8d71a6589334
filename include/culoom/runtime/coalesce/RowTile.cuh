//===- RowTile.cuh - A tile for threads that each walk a row --------------===//
//
// Each thread has one line of a padded tile, which caches a window of its row.
// Lanes that miss together write back and fill each other's lines, with
// neighbouring lanes on neighbouring words. That is right for any set of lanes,
// so the kernel's loops, branches and returns stay as they are. Only the words
// that a thread wrote are written back.
//
// A loop that walks a row is strip-mined. A strip's first trip looks its words
// up, and `walk` then says how many more trips stay within the window:
//
//   for (int k = 0; k < n; tile.leave())
//     for (int pass = 0; pass < 2 && k < n; ++pass) // Unrolled.
//       for (int left = tile.walk<1>(pass, n - k); left > 0;
//            --left, ++k, tile.step())
//         sum += tile.read(row[k]);
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_COALESCE_ROWTILE_CUH
#define CULOOM_RUNTIME_COALESCE_ROWTILE_CUH

#include "../device/AsyncCopy.cuh"
#include "Mapping.cuh"
#include "RedirectedAccess.cuh"

namespace culoom::detail {

/// Distributes the words of a group's lines among its lanes, one word a round.
template <int Words, bool IsWholeWarp> struct LineCursor {
  CULOOM_DEVICE LineCursor(unsigned Group, unsigned Lane) : Rest(Group) {
    Lanes = IsWholeWarp ? 32 : __popc(Group);
    advance(IsWholeWarp ? Lane : __popc(Group & ((1U << Lane) - 1)));
  }

  CULOOM_DEVICE void advance(unsigned Steps) {
    Column += Steps;
    if constexpr (IsWholeWarp) {
      Owner += Column / Words;
      Column %= Words;
    } else {
      for (; Column >= Words; Column -= Words)
        Rest &= Rest - 1;
      Owner = __ffs(int(Rest)) - 1;
    }
  }

  unsigned Rest, Lanes, Owner = 0, Column = 0;
};

} // namespace culoom::detail

namespace culoom::coalesce {

/// Where an array's rows are, in words of \p Size bytes. No window leaves the
/// array's bytes, or the columns that are used.
template <int Size> struct RowLayout {
  RowLayout(Launch &Given, const Bytes &Array, Int RowBytes, Span Columns)
      : Origin(Array.at(Array.Range.Low)) {
    const Int Total = Array.Range.High - Array.Range.Low + 1;
    Int Used = Columns.High - Columns.Low + 1;
    if (Used > RowBytes)
      RowBytes = Used = Total;
    if (!Given.require(Total > 0 && Used > 0, "there is nothing to do") ||
        !Given.require((Total + RowBytes) / Size <= UINT32_MAX,
                       "an array is too large") ||
        !Given.require(((Array.Base + Array.Range.Low) | RowBytes) % Size == 0,
                       "an array is misaligned"))
      return;
    Length = unsigned(Total / Size);
    Pitch = unsigned(RowBytes / Size);
    Width = unsigned(Used / Size);
    const Int Lead = Used == Total ? 0 : Array.Range.Low - Columns.Low;
    Phase = unsigned((Lead % RowBytes + RowBytes) % RowBytes / Size);
  }

  char *Origin;
  /// Phase is the column of the word at Origin.
  unsigned Length = 0, Pitch = 1, Width = 0, Phase = 0;
};

/// An access's hint is how many words before it a new window starts.
template <int Size, int Words, Effect Use>
class Lines : public detail::RedirectedAccess<Lines<Size, Words, Use>,
                                              detail::PlainUnit<Size>> {
  using Word = detail::PlainUnit<Size>;
  using Mask = std::conditional_t<(Words > 32), Count, unsigned>;
  /// An odd number of words, or of banks.
  static constexpr int Bank = Size < 4 ? 4 / Size : 1;
  static constexpr int Pitch = ((Words + Bank - 1) / Bank | 1) * Bank;

public:
  template <int Threads> using Storage = Word[Threads * Pitch];

  CULOOM_DEVICE Lines(Word *Tile, const RowLayout<Size> &Rows)
      : Rows(Rows), Own(Tile + detail::rankInBlock() * Pitch) {}

  CULOOM_DEVICE Word get(const Word *Address, int Hint) {
    if (Step)
      return Own[Cursor + Hint];
    const unsigned At = touch(Address, Hint), Slot = At - Start;
    if (Slot >= Length ||
        (Use == Updates && !IsFilled && !(Dirty >> Slot & 1))) {
      if (Hint == IfHeld)
        return origin()[At];
      open(At, Hint % Words, true);
    }
    return Own[At - Start];
  }

  CULOOM_DEVICE void put(Word *Address, Word Given, int Hint) {
    if (Step) {
      Own[Cursor + Hint] = Given;
      return;
    }
    const unsigned At = LastPut = touch(Address, Hint);
    if (At - Start >= Length) {
      if (Hint == IfHeld) {
        origin()[At] = Given;
        return;
      }
      open(At, Hint % Words, false);
    }
    Own[At - Start] = Given;
    Dirty |= Mask(1) << (At - Start);
  }

  /// The trips of a strip's first or second pass. In the second, they are at
  /// most \p Remaining. The loop's accesses all move by \p Stride words a trip,
  /// and differ by their hints. Its writes leave no gaps.
  template <int Stride, Effect InLoop = Reads>
  CULOOM_DEVICE int walk(int Pass, unsigned Remaining) {
    if (Pass == 0) {
      Lowest = LastPut = ~0U;
      Highest = 0;
      return 1;
    }
    Step = Stride;
    Cursor = First = int(Anchor - Start) + Stride;
    const unsigned Low = Lowest - Start, High = Highest - Start;
    if (Low >= Length || High >= Length ||
        (Use == Updates && (InLoop & Reads) && !IsFilled))
      return 0;
    return min(Remaining,
               Stride > 0 ? (Length - 1 - High) / Stride : Low / -Stride);
  }

  /// Ends a trip.
  CULOOM_DEVICE void step() { Cursor += Step; }

  /// Ends a strip. Each trip of its second pass wrote next to the trip before.
  CULOOM_DEVICE void leave() {
    if ((Use & Writes) && Step && Cursor != First && LastPut != ~0U) {
      const int Moved = Cursor - First,
                Edge = int(LastPut - Start) + 1 + min(Step, 0);
      Dirty |= ((Mask(1) << abs(Moved)) - 1) << (Edge + min(Moved, 0));
    }
    Step = 0;
  }

  /// Ends the thread's use of the tile.
  CULOOM_DEVICE void flush() {
    exchange(Own, origin(), Rows.Pitch, Start, Dirty, Start, 0);
  }

private:
  CULOOM_DEVICE Word *origin() const {
    return reinterpret_cast<Word *>(Rows.Origin);
  }

  CULOOM_DEVICE unsigned touch(const Word *Address, int Hint) {
    const unsigned At = Address - origin();
    Anchor = At - Hint;
    Lowest = min(Lowest, At);
    Highest = max(Highest, At);
    return At;
  }

  CULOOM_DEVICE void open(unsigned At, unsigned Behind, bool Fills) {
    using detail::least;
    const unsigned Old = Start, Column = (At + Rows.Phase) % Rows.Pitch;
    const unsigned Ahead = Column < Rows.Width ? Rows.Width - Column : 1;
    Behind = least(Behind, least(Column, At));
    Start = At - Behind;
    Length = Behind + least(Words - Behind, least(Ahead, Rows.Length - At));
    exchange(Own, origin(), Rows.Pitch, Old, Dirty, Start, Fills ? Length : 0);
    Dirty = 0;
    IsFilled = Fills;
  }

  /// The usual case needs no shuffles: a whole warp has alike windows, \p Apart
  /// words from lane to lane. Each lane then moves one column.
  static CULOOM_DEVICE bool exchangeEvenly(unsigned Lane, Word *Tile,
                                           Word *Origin, unsigned Apart,
                                           unsigned Old, Mask Dirty,
                                           unsigned New, unsigned Length) {
    constexpr int Together = 32 / Words;
    const auto IsAlike = [](unsigned High, unsigned Low) {
      int Result;
      __match_all_sync(~0U, Count(High) << 32 | Low, &Result);
      return Result;
    };
    const unsigned Shift = Lane * Apart, Column = Lane % Words,
                   Line = Lane / Words;
    if (!IsAlike(detail::sharedAddress(Tile) * 64 + Length, New - Shift) ||
        ((Use & Writes) && !IsAlike(Dirty, Dirty ? Old - Shift : 0)))
      return false;
    Word *const Shared = Tile + Line * Pitch + Column;
    const unsigned Skew = Line * Apart + Column - Shift;
    const size_t Jump = size_t(Apart) * Together;
    __syncwarp();
    if ((Use & Writes) && (Dirty >> Column & 1)) {
      Word *Target = Origin + (Old + Skew);
#pragma unroll
      for (int Round = 0; Round < Words; ++Round, Target += Jump)
        *Target = Shared[size_t(Round) * Together * Pitch];
    }
    if (Use == Updates)
      __syncwarp();
    if ((Use & Reads) && Column < Length) {
      fillColumn(Shared, Origin + (New + Skew), Jump,
                 std::make_integer_sequence<int, Words>());
      detail::awaitCopies();
    }
    __syncwarp();
    return true;
  }

  template <int... Rounds>
  static CULOOM_DEVICE void fillColumn(Word *Shared, const Word *Source,
                                       size_t Jump,
                                       std::integer_sequence<int, Rounds...>) {
    ((detail::startCopy<Rounds * (32 / Words) * Pitch>(Shared, Source),
      Source += Jump),
     ...);
  }

  static __device__ __noinline__ void exchange(Word *Own, Word *Origin,
                                               unsigned Apart, unsigned Old,
                                               Mask Dirty, unsigned New,
                                               unsigned Length) {
    __builtin_assume(__isShared(Own));
    __builtin_assume(__isGlobal(Origin));
    const unsigned Lane = detail::rankInBlock() % 32;
    Word *const First = Own - Lane * Pitch;
    // Lanes may be here together for different tiles.
    const unsigned Here = __activemask();
    if constexpr (32 % Words == 0)
      if (Here == ~0U &&
          exchangeEvenly(Lane, First, Origin, Apart, Old, Dirty, New, Length))
        return;
    const unsigned Group = __match_any_sync(Here, detail::sharedAddress(First));
    __syncwarp(Group);
    if ((Use & Writes) && __any_sync(Group, Dirty != 0)) {
      if (Group == ~0U)
        writeBack<true>(Group, Lane, First, Origin, Old, Dirty);
      else
        writeBack<false>(Group, Lane, First, Origin, Old, Dirty);
      __syncwarp(Group);
    }
    if ((Use & Reads) && __any_sync(Group, Length != 0)) {
      if (Group == ~0U)
        fill<true>(Group, Lane, First, Origin, New, Length);
      else
        fill<false>(Group, Lane, First, Origin, New, Length);
      __syncwarp(Group);
    }
  }

  template <bool IsWholeWarp>
  static CULOOM_DEVICE void writeBack(unsigned Group, unsigned Lane,
                                      const Word *Tile, Word *Origin,
                                      unsigned Start, Mask Dirty) {
    detail::LineCursor<Words, IsWholeWarp> At(Group, Lane);
#pragma unroll 8
    for (int Round = 0; Round < Words; ++Round, At.advance(At.Lanes)) {
      const unsigned Offset = __shfl_sync(Group, Start, At.Owner) + At.Column;
      if (__shfl_sync(Group, Dirty, At.Owner) >> At.Column & 1)
        Origin[Offset] = Tile[At.Owner * Pitch + At.Column];
    }
  }

  /// Loads go out in batches, so that many are in flight.
  template <bool IsWholeWarp>
  static CULOOM_DEVICE void fill(unsigned Group, unsigned Lane, Word *Tile,
                                 const Word *Origin, unsigned Start,
                                 unsigned Length) {
    constexpr int Batch = Size > 4 ? 4 : 8;
    detail::LineCursor<Words, IsWholeWarp> At(Group, Lane);
#pragma unroll 1
    for (int Done = 0; Done < Words; Done += Batch) {
      Word Loaded[Batch] = {};
      unsigned Slots[Batch] = {};
#pragma unroll
      for (int Round = 0; Round < Batch; ++Round)
        if (Words % Batch == 0 || Done + Round < Words) {
          const unsigned Offset = __shfl_sync(Group, Start, At.Owner);
          if (At.Column < __shfl_sync(Group, Length, At.Owner))
            Loaded[Round] = Origin[Offset + At.Column];
          Slots[Round] = At.Owner * Pitch + At.Column;
          At.advance(At.Lanes);
        }
#pragma unroll
      for (int Round = 0; Round < Batch; ++Round)
        if (Words % Batch == 0 || Done + Round < Words)
          Tile[Slots[Round]] = Loaded[Round];
    }
  }

  RowLayout<Size> Rows;
  Word *Own;
  /// The window, and which of its words the thread wrote.
  unsigned Start = 0, Length = 0;
  Mask Dirty = 0;
  bool IsFilled = false;
  /// Not 0 while accesses are known to be in the window.
  int Step = 0;
  /// Words of the array in a strip's first trip: the range that it touched, the
  /// last that it wrote, and the one that has hint 0.
  unsigned Lowest = 0, Highest = 0, LastPut = 0, Anchor = 0;
  /// Where hint 0 is in the second pass: in its first trip, and now.
  int First = 0, Cursor = 0;
};

} // namespace culoom::coalesce

#endif // CULOOM_RUNTIME_COALESCE_ROWTILE_CUH
