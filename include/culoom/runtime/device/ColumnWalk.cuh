//===- ColumnWalk.cuh - Lanes walk down neighbouring columns --------------===//
//
// Each lane has its own output, and takes its trips in order. Four lanes load
// four rows of their four columns, 16 bytes each, and transpose them. Where the
// rows are misaligned each lane loads its own elements, with the same result.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_COLUMNWALK_CUH
#define CULOOM_RUNTIME_DEVICE_COLUMNWALK_CUH

#include "BatchedAccess.cuh"
#include "Combine.cuh"
#include "Schedule.cuh"
#include <cstdint>

namespace culoom::detail {

/// The trips that are loaded before any is used.
template <class... Sources> CULOOM_SHARED constexpr int columnBatchLength() {
  constexpr int Bytes = (0 + ... + int(sizeof(ElementOf<Sources>)));
  return Bytes == 0 ? 1 : Bytes <= 8 ? 16 : Bytes <= 16 ? 8 : 4;
}

template <int Batch, class Index, class Source> class ColumnCursor {
  using Element = ElementOf<Source>;
  static constexpr int Size = sizeof(Element);
  static constexpr bool MayTranspose =
      Source::Runs == Across && Source::Reads && (Size == 4 || Size == 8);
  static constexpr int Side = MayTranspose ? VectorBytes / Size : 1;

public:
  Element Values[Batch];

  /// \p InFullQuad says that the quad's outputs exist and are neighbours.
  CULOOM_DEVICE ColumnCursor(const Source &Column, const LaneGroup &Group,
                             bool InFullQuad, Index Begin, Index Length)
      : Column(Column) {
    if constexpr (MayTranspose) {
      if (Length < Batch)
        return;
      const auto First = reinterpret_cast<std::uintptr_t>(Column.Locate(Begin));
      const auto Pitch =
          reinterpret_cast<std::uintptr_t>(Column.Locate(Begin + 1)) - First;
      const auto Corner = First - Group.Lane % Side * sizeof(Element);
      Transposes = __all_sync(
          Group.Mask, InFullQuad && (Corner | Pitch) % VectorBytes == 0);
    }
  }

  CULOOM_DEVICE void fetch(Index Trip, const LaneGroup &Group) {
    if (MayTranspose && Transposes) {
      const int Own = int(Group.Lane % Side);
#pragma unroll
      for (int Row = 0; Row < Batch; Row += Side) {
        const auto Loaded =
            loadWords<VectorBytes>(reinterpret_cast<const char *>(
                Column.Locate(Trip + Row + Own) - Own));
        memcpy(static_cast<void *>(&Values[Row]), &Loaded,
               MayTranspose ? VectorBytes : 0);
      }
      return;
    }
#pragma unroll
    for (int Row = 0; Row < Batch; ++Row)
      fetchOne(Row, Trip + Row);
  }

  CULOOM_DEVICE void fetchOne(int Row, Index Trip) {
    Values[Row] = Source::Reads ? *Column.Locate(Trip) : Element();
  }

  CULOOM_DEVICE void unpack(const LaneGroup &Group) {
    if constexpr (MayTranspose) {
      if (!Transposes)
        return;
#pragma unroll
      for (int Bit = 1; Bit < Side; Bit *= 2)
#pragma unroll
        for (int Row = 0; Row < Batch; ++Row)
          if (!(Row & Bit))
            exchange(Values[Row], Values[Row | Bit], Bit, Group);
    }
  }

  CULOOM_DEVICE void store(int Row, Index Trip) {
    if constexpr (Source::Writes)
      *Column.Locate(Trip) = Values[Row];
  }

private:
  /// Swaps the off-diagonal elements of a 2 x 2 square in two lanes.
  static CULOOM_DEVICE void exchange(Element &Low, Element &High, int Bit,
                                     const LaneGroup &Group) {
    const bool IsUpper = Group.Lane & Bit;
    const Element Received =
        shuffled(IsUpper ? Element(Low) : Element(High), [&](unsigned Word) {
          return __shfl_xor_sync(Group.Mask, Word, Bit);
        });
    if (IsUpper)
      Low = Received;
    else
      High = Received;
  }

  const Source &Column;
  bool Transposes = false;
};

template <int Batch, class Index, class Action, class... Cursors>
CULOOM_DEVICE void walkTrips(const LaneGroup &Group, Index Trip, Index Length,
                             Action Body, Cursors... Accesses) {
  const Index End = Trip + Length;
  if constexpr (Batch > 1) {
#pragma unroll 1
    for (; End - Trip >= Batch; Trip += Batch) {
      (Accesses.fetch(Trip, Group), ...);
      (Accesses.unpack(Group), ...);
#pragma unroll
      for (int Row = 0; Row < Batch; ++Row) {
        Body(Trip + Row, Accesses.Values[Row]...);
        (Accesses.store(Row, Trip + Row), ...);
      }
    }
  }
  constexpr int Few = least(Batch, 4);
#pragma unroll 1
  for (; Trip < End; Trip += least(Index(Few), End - Trip)) {
#pragma unroll
    for (int Row = 0; Row < Few; ++Row)
      if (Index(Row) < End - Trip)
        (Accesses.fetchOne(Row, Trip + Row), ...);
#pragma unroll
    for (int Row = 0; Row < Few; ++Row)
      if (Index(Row) < End - Trip) {
        Body(Trip + Row, Accesses.Values[Row]...);
        (Accesses.store(Row, Trip + Row), ...);
      }
  }
}

/// Runs \p Body on the trips [Begin, Begin + Length). All of \p Group calls
/// this, also the lanes that aren't \p Active because they have no output.
template <class Index, class Action, class... Sources>
CULOOM_DEVICE void walkColumn(const LaneGroup &Group, bool Active,
                              [[maybe_unused]] bool InFullQuad, Index Begin,
                              Index Length, Action Body,
                              const Sources &...Columns) {
  constexpr int Batch = columnBatchLength<Sources...>();
  walkTrips<Batch>(Group, Begin, Active ? Length : 0, Body,
                   ColumnCursor<Batch, Index, Sources>(
                       Columns, Group, InFullQuad, Begin, Length)...);
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_DEVICE_COLUMNWALK_CUH
