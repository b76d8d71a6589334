//===- RowWalk.cuh - Lanes walk along a row -------------------------------===//
//
// A lane group takes a chunk of consecutive trips, a line at a time: each lane
// has a vector of consecutive elements in a line.
//
// Which lane gets which trip must not depend on alignment, or floating-point
// sums would. So a misaligned row isn't peeled. A lane loads the aligned vector
// in which its elements end, and takes their start from the lane before:
//
//   memory   | . a a a | a b b b | b c c c | c . . . |
//   loaded      carry    lane 0    lane 1    lane 2
//
// The last lane's vector is the carry into the next line.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_ROWWALK_CUH
#define CULOOM_RUNTIME_DEVICE_ROWWALK_CUH

#include "Combine.cuh"
#include "Reproducible.cuh"
#include <cstdint>

namespace culoom::detail {

/// The size of an access's elements if they move in vectors, and otherwise 0.
template <class Source> CULOOM_SHARED constexpr int packedSize() {
  constexpr int Size = sizeof(ElementOf<Source>);
  return Source::Runs == Along && VectorBytes % Size == 0 ? Size : 0;
}

/// The elements in a lane's vector. The access with the widest elements moves
/// 16 bytes.
template <class... Sources> CULOOM_SHARED constexpr int vectorLength() {
  int Widest = 0;
  ((Widest = most(Widest, packedSize<Sources>())), ...);
  return Widest ? VectorBytes / Widest : 1;
}

/// The lines that are loaded before any is used.
template <class... Sources> CULOOM_SHARED constexpr int batchLength() {
  constexpr int Accesses = sizeof...(Sources),
                Vector = vectorLength<Sources...>();
  if (Accesses == 0)
    return 1;
  const int Lines = MostBatchLines / (Accesses <= 2   ? 1
                                      : Accesses <= 4 ? 2
                                                      : 4);
  return Vector == 1 ? Lines : least(Lines / 2, 32 / Vector);
}

/// A vector of shared memory for each of the warp's lanes.
CULOOM_DEVICE char *lineBuffer() {
  __shared__ __align__(
      16) char Lines[BlockThreads / WarpLanes][WarpLanes * VectorBytes];
  return Lines[threadIdx.x / WarpLanes];
}

/// The state of one batched access within a chunk. Positions count elements
/// from the chunk's start.
template <int Vector, int Batch, class Index, class Source> class RowCursor {
  using Element = ElementOf<Source>;
  static constexpr int Size = sizeof(Element);
  static constexpr bool IsPacked =
      Vector * packedSize<Source>() >= 4 && (Vector > 1 || Size == VectorBytes);
  static constexpr int Bytes = IsPacked ? Vector * Size : 4, Length = Bytes / 4;

public:
  /// Without a value, they would be live from one output to the next.
  Element Values[Batch][Vector] = {};
  static constexpr bool MayShift = IsPacked;

  CULOOM_DEVICE RowCursor(const Source &Row, Index Begin)
      : Row(Row), Begin(Begin) {
    if constexpr (IsPacked) {
      Base = reinterpret_cast<char *>(const_cast<Element *>(Row.Locate(Begin)));
      Shift = int(reinterpret_cast<std::uintptr_t>(Base) % Bytes);
    }
  }

  /// Whether a line needs the vector after it to be in the row too.
  CULOOM_DEVICE bool readsAhead() const { return Source::Reads && Shift; }

  CULOOM_DEVICE bool isAligned() const { return !Shift; }

  /// Loads a lane's part of a whole line of an aligned row.
  CULOOM_DEVICE void fetchAligned(int Line, int Position) {
    if constexpr (IsPacked && Source::Reads) {
      const auto Loaded = loadWords<Bytes>(Base + offset(Position));
      memcpy(static_cast<void *>(Values[Line]), &Loaded, Bytes);
    } else {
      fetchEach(Line, Position, Vector);
    }
  }
  CULOOM_DEVICE void storeAligned(int Line, int Position) {
    if constexpr (IsPacked && Source::Writes)
      storeWhole(Base + offset(Position), packed(Line));
    else
      store(Line, Position, Vector);
  }

  /// Stores a whole warp's line. If the row is misaligned, the line passes
  /// through shared memory, so that neighbouring lanes store neighbouring
  /// elements.
  CULOOM_DEVICE void storeLine(int Line, int Position) {
    if constexpr (IsPacked && Source::Writes) {
      if (Shift) {
        const int Lane = int(threadIdx.x % WarpLanes);
        char *Buffer = lineBuffer();
        const int Own = Lane * Bytes;
        storeWords(Buffer + Own, packed(Line));
        __syncwarp();
#pragma unroll
        for (int Item = 0; Item < Vector; ++Item) {
          const int Taken = (Item * int(WarpLanes) + Lane) * Size;
          memcpy(static_cast<void *>(&Values[Line][Item]),
                 static_cast<char *>(
                     __builtin_assume_aligned(Buffer + Taken, Size)),
                 Size);
        }
        __syncwarp();
#pragma unroll
        for (int Item = 0; Item < Vector; ++Item)
          *locate(Position + Item * int(WarpLanes) - Lane * (Vector - 1)) =
              Values[Line][Item];
        return;
      }
    }
    storeAligned(Line, Position);
  }

  /// Loads the carry into the first line, and nothing before the row.
  CULOOM_DEVICE void start(const LaneGroup &Group) {
    if constexpr (IsPacked && Source::Reads) {
      if (!Shift || Group.Lane != Group.Width - 1)
        return;
      if (Begin >= Vector) {
        Carry = loadWords<Bytes>(Base - Shift);
        return;
      }
      using Unit =
          std::conditional_t<alignof(Element) >= 4, unsigned,
                             std::conditional_t<alignof(Element) == 2,
                                                unsigned short, unsigned char>>;
#pragma unroll
      for (int Byte = sizeof(Unit); Byte < Bytes; Byte += sizeof(Unit))
        if (Byte >= Shift)
          Carry.Word[Byte / 4] |=
              unsigned(*reinterpret_cast<const Unit *>(Base - Shift + Byte))
              << (Byte % 4 * 8);
    }
  }

  /// Starts to load a lane's part of a whole line.
  CULOOM_DEVICE void fetch(int Line, int Position) {
    if constexpr (IsPacked && Source::Reads)
      Raw[Line] =
          loadWords<Bytes>(Base + (-Shift & (Bytes - 1)) + offset(Position));
    else
      fetchEach(Line, Position, Vector);
  }

  /// Turns what `fetch` loaded into the lane's own elements.
  CULOOM_DEVICE void unpack(const LaneGroup &Group) {
    if constexpr (IsPacked && Source::Reads) {
      if (Shift)
#pragma unroll
        for (Words<Bytes> &Each : Raw)
          realign(Each, Group);
      memcpy(static_cast<void *>(Values), Raw, sizeof Raw);
    }
  }

  /// Loads a lane's part of a line near the row's end.
  CULOOM_DEVICE void fetchEdge(int Line, int Position, int Valid) {
    if constexpr (IsPacked && Source::Reads) {
      if (!Shift && Valid >= Vector)
        return fetchAligned(Line, Position);
    }
    fetchEach(Line, Position, Valid);
  }

  CULOOM_DEVICE void store(int Line, int Position, int Valid) {
    if constexpr (Source::Writes) {
      if (IsPacked && !Shift && Valid >= Vector)
        return storeWhole(Base + offset(Position), packed(Line));
#pragma unroll
      for (int Item = 0; Item < Vector; ++Item)
        if (Item < Valid)
          *locate(Position + Item) = Values[Line][Item];
    }
  }

private:
  static CULOOM_DEVICE std::ptrdiff_t offset(int Position) {
    return std::ptrdiff_t(Position) * Size;
  }

  CULOOM_DEVICE Words<Bytes> packed(int Line) const {
    Words<Bytes> Packed = {};
    memcpy(&Packed, Values[Line], IsPacked ? Bytes : 0);
    return Packed;
  }

  CULOOM_DEVICE auto *locate(int Position) const {
    if constexpr (IsPacked)
      return reinterpret_cast<Element *>(Base) + Position;
    else
      return Row.Locate(Begin + Position);
  }

  CULOOM_DEVICE void fetchEach(int Line, int Position, int Valid) {
#pragma unroll
    for (int Item = 0; Item < Vector; ++Item)
      Values[Line][Item] =
          Source::Reads && Item < Valid ? *locate(Position + Item) : Element();
  }

  CULOOM_DEVICE void realign(Words<Bytes> &Own, const LaneGroup &Group) {
    unsigned Window[2 * Length];
#pragma unroll
    for (int Word = 0; Word < Length; ++Word) {
      const unsigned Passed =
          Group.Lane == Group.Width - 1 ? Carry.Word[Word] : Own.Word[Word];
      // A shift of a word or more never reaches the first word.
      Window[Word] = Group.Width == 1 || (Word == 0 && alignof(Element) >= 4)
                         ? Passed
                         : __shfl_sync(Group.Mask, Passed,
                                       int(Group.Lane + Group.Width - 1),
                                       int(Group.Width));
      Window[Length + Word] = Own.Word[Word];
    }
    Carry = Own;
#pragma unroll
    for (int Distance = 1; Distance < Length; Distance *= 2)
#pragma unroll
      for (int Word = 0; Word + Distance < 2 * Length; ++Word)
        Window[Word] =
            Shift & (4 * Distance) ? Window[Word + Distance] : Window[Word];
#pragma unroll
    for (int Word = 0; Word < Length; ++Word)
      Own.Word[Word] =
          alignof(Element) >= 4
              ? Window[Word]
              : __funnelshift_r(Window[Word], Window[Word + 1], Shift % 4 * 8);
  }

  const Source &Row;
  Index Begin;
  char *Base = nullptr;
  int Shift = 0;
  Words<Bytes> Raw[Batch] = {}, Carry = {};
};

/// Runs \p Body on \p Length positions, of the \p Remaining that the row has
/// left.
/// All lanes call \p EndLine after each line, with the line's number in its
/// batch and whether it is the last.
template <int Vector, int Batch, class Action, class Hook, class... Cursors>
CULOOM_DEVICE void walkChunk(const LaneGroup &Group, int Length, int Remaining,
                             Action Body, Hook EndLine, Cursors... Accesses) {
  const int Pitch = int(Group.Width) * Vector, Own = int(Group.Lane) * Vector;
  int Done = 0;
  const auto WalkBatches = [&](auto IsAligned, int Whole) {
#pragma unroll 1
    for (; Done <= Whole - Batch * Pitch; Done += Batch * Pitch) {
#pragma unroll
      for (int Line = 0; Line < Batch; ++Line)
        if constexpr (decltype(IsAligned)::value)
          (Accesses.fetchAligned(Line, Done + Line * Pitch + Own), ...);
        else
          (Accesses.fetch(Line, Done + Line * Pitch + Own), ...);
      if constexpr (!decltype(IsAligned)::value)
        (Accesses.unpack(Group), ...);
#pragma unroll
      for (int Line = 0; Line < Batch; ++Line) {
        const int Position = Done + Line * Pitch + Own;
#pragma unroll
        for (int Item = 0; Item < Vector; ++Item)
          Body(Position + Item, Accesses.Values[Line][Item]...);
        if constexpr (decltype(IsAligned)::value)
          (Accesses.storeAligned(Line, Position), ...);
        else
          (Accesses.store(Line, Position, Vector), ...);
        EndLine(Line, Line == Batch - 1);
      }
    }
  };
  // Aligned rows have a loop of their own, with no test and no carry.
  if ((Accesses.isAligned() && ...)) {
    WalkBatches(std::true_type(), Length);
  } else if constexpr ((Cursors::MayShift || ...)) {
    const int Whole = (Accesses.readsAhead() || ...)
                          ? least(Length, Remaining - Vector)
                          : Length;
    if (Batch * Pitch <= Whole)
      (Accesses.start(Group), ...);
    WalkBatches(std::false_type(), Whole);
  }
#pragma unroll 1
  for (; Done < Length; Done += Batch * Pitch) {
#pragma unroll
    for (int Line = 0; Line < Batch; ++Line) {
      [[maybe_unused]] const int Position = Done + Line * Pitch + Own;
      if (Position >= Length)
        break;
      (Accesses.fetchEdge(Line, Position, Length - Position), ...);
    }
#pragma unroll
    for (int Line = 0; Line < Batch; ++Line) {
      const int Position = Done + Line * Pitch + Own, Valid = Length - Position;
      if (Position - Own >= Length)
        break;
#pragma unroll
      for (int Item = 0; Item < Vector; ++Item)
        if (Item < Valid)
          Body(Position + Item, Accesses.Values[Line][Item]...);
      (Accesses.store(Line, Position, Valid), ...);
      EndLine(0, true);
    }
  }
}

/// Runs \p Body on every \p Lanes-th trip. A sparse row starts anywhere, so
/// elements move one by one.
template <class Index, class Action, class... Sources>
CULOOM_DEVICE void walkStrided(unsigned Lane, unsigned Lanes, Index Trips,
                               Action Body, const Sources &...Rows) {
  Index Trip = Lane;
  // Two trips a turn let their loads overlap, with no division for a count.
#pragma unroll 1
  for (; Trip + Lanes < Trips; Trip += 2 * Lanes) {
    Body(Trip, *Rows.Locate(Trip)...);
    Body(Trip + Lanes, *Rows.Locate(Trip + Lanes)...);
  }
  if (Trip < Trips)
    Body(Trip, *Rows.Locate(Trip)...);
}

/// The trips before the first packed store is aligned.
template <int Vector> CULOOM_DEVICE unsigned headLength() { return 0; }
template <int Vector, class Source, class... Rest>
CULOOM_DEVICE unsigned headLength(const Source &Row, const Rest &...Others) {
  constexpr unsigned Size = packedSize<Source>();
  if constexpr (Source::Writes && Size > 0)
    return unsigned(0 - reinterpret_cast<std::uintptr_t>(Row.Locate(0))) %
           (Vector * Size) / Size;
  else
    return headLength<Vector>(Others...);
}

/// Runs \p Body on the trips [Begin, Begin + Length) of a row of \p Trips. With
/// \p MayPeel no result depends on which lane runs a trip, so the row's first
/// trips are peeled, and every chunk shifts until its stores are aligned. If a
/// lane's \p Grains are fewer than a vector, elements move one by one.
template <bool MayPeel, class Index, class Action, class Hook, class... Sources>
CULOOM_DEVICE void walkRow(const LaneGroup &Group, Index Begin, Index Length,
                           Index Trips, [[maybe_unused]] unsigned Grains,
                           Action Body, Hook EndLine, const Sources &...Rows) {
  constexpr int Vector = vectorLength<Sources...>();
  constexpr int Batch = batchLength<Sources...>();
  if constexpr (MayPeel && Vector > 1 && (Sources::Writes || ...) &&
                !(IsMemo<ElementOf<Sources>> || ...)) {
    const bool IsThin = Grains < Vector;
    const Index Head =
        IsThin ? Length
               : least(Index(headLength<Vector>(Rows...)), Trips - Begin);
    if (IsThin || Begin == 0)
#pragma unroll 1
      for (Index Trip = Group.Lane; Trip < Head; Trip += Group.Width)
        Body(Begin + Trip, *Rows.Locate(Begin + Trip)...);
    if (IsThin)
      return;
    Begin += Head;
  }
  const Index Remaining = Trips - Begin;
  Length = least(Length, Remaining);
  walkChunk<Vector, Batch>(
      Group, int(Length), int(least(Remaining, Length + Vector)),
      [&](int Position, auto &...Values) { Body(Begin + Position, Values...); },
      EndLine, RowCursor<Vector, Batch, Index, Sources>(Rows, Begin)...);
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_DEVICE_ROWWALK_CUH
