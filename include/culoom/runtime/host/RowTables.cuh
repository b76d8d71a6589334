//===- RowTables.cuh - Arrays of rows --------------------------*- CUDA -*-===//
//
// The proofs take a table's rows to be different memory, which only its
// pointers can show. So those are fetched, and a sweep over the sorted rows
// finds overlaps.
//
// The tables, and the rows that the GPU doesn't reach, are packed into one
// image. It goes to the device in one copy. The written rows come back in
// another, and the bytes that changed are stored.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_ROWTABLES_CUH
#define CULOOM_RUNTIME_HOST_ROWTABLES_CUH

#include "Fallback.cuh"
#include "Inspection.cuh"
#include "Options.cuh"
#include "Staging.cuh"

namespace culoom::detail {

class RowTables {
public:
  /// Lists the rows of \p Table. \p Inspect finds their extents if they are
  /// pointers that may need copies.
  template <class Inspector>
  CULOOM_COLD cudaError_t add(Array &Table, cudaStream_t Queue,
                              const Inspector &Inspect, Fallback &InOrder) {
    MemoryMap Map(Table.begin(), Table.end());
    if (!Map.survey(Table.Base) || (Table.Rows.View && !Map.hostReaches())) {
      InOrder.assume(false, {Table.Name, " has bounds far outside its memory"});
      return cudaSuccess;
    }
    // Earlier work in the stream may write the table or its rows.
    if (!std::exchange(HasWaited, true))
      if (const cudaError_t Code = cudaStreamSynchronize(Queue))
        return Code;
    const auto Length = std::size_t(Table.length());
    Vector<std::uintptr_t> Pointers(Table.Rows.View ? 0 : Length);
    RowExtents Extents{(Table.begin() - Int(Table.Base)) / Table.ElementBytes,
                       {}};
    if (!Table.Rows.View)
      if (const cudaError_t Code =
              Map.read(reinterpret_cast<char *>(Pointers.begin()), Queue))
        return Code;
    if (Table.packsRows() && (!Table.Rows.View || Table.Rows.AreSearched)) {
      Extents.Columns = Vector<Hull>(Length);
      Inspect(Extents);
    }
    InOrder.assume(Table.Rows.Bounds == Tight,
                   {"the rows of ", Table.Name, " have no bounds"});
    Tables.add({&Table, Rows.size()});
    for (std::size_t At = 0; At < Length; ++At) {
      const Row &Own = Rows.add(
          Table.Rows.View ? containerAt(Table, At)
                          : pointedTo(Table, Pointers[At], Extents, At));
      if (const Hull *Read =
              Table.Rows.AreSearched ? &Extents.Columns[At] : nullptr;
          Read && !Read->isEmpty())
        InOrder.require(
            Own.Begin < Own.End &&
                Own.Begin <=
                    Own.Pointer + Read->Low * Table.Rows.ElementBytes &&
                Own.Pointer + Read->High * Table.Rows.ElementBytes < Own.End,
            {"a search might read past a row of ", Table.Name});
    }
    return cudaSuccess;
  }

  /// Finds where the rows are, and checks what the proofs assumed of them.
  CULOOM_COLD void check(const Vector<Array> &Arrays,
                         const Vector<ExposedScalar> &Scalars,
                         Fallback &InOrder) {
    Vector<Start> Sorted;
    for (Row &Each : Rows)
      if (Each.Begin < Each.End)
        Sorted.add({Each.Begin, &Each});
    Sorted.sortBy<&Start::Address>();
    findOverlaps(Sorted, Arrays, Scalars, InOrder);
    locate(Sorted, InOrder);
    layOut();
  }

  bool hostReachesAll() const { return !IsAnyOnDevice; }
  /// Whether the tables can serve a kernel as they are.
  bool deviceReachesAll() const { return Pieces.isEmpty(); }
  /// The device memory needed.
  std::size_t size() const { return Bytes; }

  /// Fills Buffer, and points the tables' fields at it.
  CULOOM_COLD cudaError_t copyIn(cudaStream_t Queue) {
    if (!Buffer)
      return cudaSuccess;
    Image = Vector<char>(Bytes);
    std::memset(Image.begin(), 0, Bytes);
    for (const Piece &Each : Pieces)
      if (const cudaError_t Code = Clusters[Each.Cluster].read(
              Each.Begin, Each.End, &Image[Each.Offset], Queue))
        return Code;
    for (const Listed &Each : Tables)
      if (Each.Table->packsRows())
        writeTable(Each);
    BytesIn = Bytes;
    return cudaMemcpyAsync(Buffer, Image.begin(), Bytes, cudaMemcpyDefault,
                           Queue);
  }

  CULOOM_COLD cudaError_t copyBack(cudaStream_t Queue) {
    if (!Buffer || Written.isEmpty())
      return cudaSuccess;
    const auto First = std::size_t(Written.Low);
    Vector<char> After(BytesOut = std::size_t(Written.High) - First);
    cudaError_t Code =
        copyAndWait(After.begin(), Buffer + First, After.size(), Queue);
    for (const Piece &Each : Pieces) {
      if (!Each.IsWritten || Code)
        continue;
      const char *New = &After[Each.Offset - First];
      Staging::forEachChange(
          &Image[Each.Offset], New, std::size_t(Each.End - Each.Begin),
          [&](std::size_t From, std::size_t Size) {
            Code = Code ? Code
                        : Clusters[Each.Cluster].write(Each.Begin + From,
                                                       New + From, Size, Queue);
          });
    }
    return Code;
  }

  /// `size()` bytes of device memory, which the caller allocates.
  char *Buffer = nullptr;
  std::size_t BytesIn = 0, BytesOut = 0;

private:
  static constexpr std::size_t None = ~std::size_t(0);
  static constexpr Int RowAlignment = 32;

  struct Row {
    const Array *Table;
    Int Pointer, Begin, End;
    std::size_t Size = 0;
    /// The piece that holds its copy, if it needs one.
    std::size_t InPiece = None;
  };
  struct Start {
    Int Address;
    Row *Owner;
  };
  struct Listed {
    Array *Table;
    std::size_t FirstRow, Offset = 0;
  };
  /// Rows that overlap, and so share a copy.
  struct Piece {
    Int Begin, End;
    std::size_t Cluster;
    bool IsWritten = false, IsShared = false;
    std::size_t Offset = None;
  };

  CULOOM_COLD static Row containerAt(const Array &Table, std::size_t At) {
    const RowView<const char> Own =
        Table.Rows.View(pointerTo(Table.begin() + At * Table.ElementBytes));
    const Int Pointer = std::uintptr_t(Own.First);
    return {&Table, Pointer, Pointer,
            Pointer +
                (Own.Length + Table.Rows.Terminator) * Table.Rows.ElementBytes,
            Own.Length};
  }

  CULOOM_COLD static Row pointedTo(const Array &Table, Int Pointer,
                                   const RowExtents &Extents, std::size_t At) {
    if (!Table.packsRows())
      return {&Table, Pointer, Pointer + Table.Rows.Begin,
              Pointer + (Pointer ? Table.Rows.End : Table.Rows.Begin)};
    // Without bounds, the first element shows where a row is.
    const Hull Own =
        Table.Rows.Bounds == Tight ? Extents.Columns[At] : Hull{0, 0};
    if (!Pointer || Own.isEmpty())
      return {&Table, Pointer, 0, 0};
    return {&Table, Pointer, Pointer + Own.Low * Table.Rows.ElementBytes,
            Pointer + (Own.High + 1) * Table.Rows.ElementBytes};
  }

  CULOOM_COLD static void findOverlaps(const Vector<Start> &Sorted,
                                       const Vector<Array> &Arrays,
                                       const Vector<ExposedScalar> &Scalars,
                                       Fallback &InOrder) {
    // For each table, where its rows so far end.
    Vector<Int> Ends(Arrays.size());
    for (Int &Each : Ends)
      Each = 0;
    for (const Start &Next : Sorted) {
      const Row &Each = *Next.Owner;
      const bool IsWritten = Each.Table->Rows.IsWritten;
      Int *End = Ends.begin();
      for (const Array &Other : Arrays) {
        const bool IsOwn = &Other == Each.Table;
        const Phrase Reason{"a row of ", Each.Table->Name, " overlaps ",
                            Other.Name};
        InOrder.require(Each.Begin >= *End ||
                            !(IsWritten || Other.Rows.IsWritten) ||
                            (IsOwn && Other.Rows.AreApart),
                        Reason);
        if ((IsWritten || Other.isWritten()) &&
            Other.overlaps(Each.Begin, Each.End)) {
          // A row and an array would have separate copies.
          InOrder.require(false, Reason);
          InOrder.HasBounds &= !Each.Table->packsRows();
        }
        *End = IsOwn ? higher(*End, Each.End) : *End;
        ++End;
      }
      for (const ExposedScalar &Value : Scalars)
        if ((IsWritten || Value.IsWritten) && Value.Begin < Each.End &&
            Each.Begin < Value.End) {
          InOrder.assume(false,
                         {Value.Name, " lies in a row of ", Each.Table->Name});
          InOrder.HasAliasedScalar = true;
        }
    }
  }

  /// Asks once for each cluster of rows in the host's own memory. No page fits
  /// between the neighbours in a cluster.
  CULOOM_COLD void locate(const Vector<Start> &Sorted, Fallback &InOrder) {
    bool Extends = false;
    for (const Start &Next : Sorted) {
      Row &Each = *Next.Owner;
      const Array &Table = *Each.Table;
      if (!Table.packsRows())
        continue;
      InOrder.assume(Each.Begin > 0 && Each.End < (Int(1) << 63),
                     "a subscript is out of range");
      InOrder.assume(Each.Pointer % Table.Rows.Alignment == 0,
                     {"a row of ", Table.Name, " is misaligned"});
      const bool Overlaps = !Pieces.isEmpty() && Each.Begin < Pieces.last().End;
      if (!Overlaps &&
          !(Extends && Each.Begin < Clusters.last().End + pageBytes())) {
        const Residence Found(Each.Begin);
        IsAnyOnDevice |= !Found.HostReaches;
        Extends = !Found.IsKnown;
        if (Found.DeviceReaches && deviceReaches(Each.Begin, Each.End)) {
          ReachedUntil = higher(ReachedUntil, Each.End);
          continue;
        }
        Clusters.add({Each.Begin, Each.End});
      }
      InOrder.assume(!Table.StaysInPlace && Each.Begin >= ReachedUntil,
                     {"the rows of ", Table.Name, " can't be copied"});
      Clusters.last().End = higher(Clusters.last().End, Each.End);
      Piece &Own =
          Overlaps ? Pieces.last()
                   : Pieces.add({Each.Begin, Each.End, Clusters.size() - 1});
      Own.End = higher(Own.End, Each.End);
      Own.IsWritten |= Table.Rows.IsWritten;
      Own.IsShared |= Overlaps;
      Each.InPiece = Pieces.size() - 1;
    }
    for (MemoryMap &Each : Clusters) {
      InOrder.assume(InOrder.HasBounds && Each.survey(Each.Begin),
                     "a row has bounds far outside its memory");
      IsAnyOnDevice |= !Each.hostReaches();
    }
  }

  /// Rows go in their tables' order, so those of one size are evenly spaced.
  CULOOM_COLD void layOut() {
    const auto Reserve = [&](Int Size, Int Alignment, Int Skew) {
      const Int Offset = divideUp(Int(Bytes), Alignment) * Alignment +
                         (Skew % Alignment + Alignment) % Alignment;
      Bytes = std::size_t(Offset + Size);
      return std::size_t(Offset);
    };
    for (Listed &Each : Tables)
      if (Each.Table->packsRows())
        Each.Offset =
            Reserve(Each.Table->end() - Each.Table->begin(), RowAlignment, 0);
    for (const Row &Each : Rows) {
      if (Each.InPiece == None || Pieces[Each.InPiece].Offset != None)
        continue;
      Piece &Own = Pieces[Each.InPiece];
      Own.Offset =
          Own.IsShared
              ? Reserve(Own.End - Own.Begin, MaxAlignment, Own.Begin)
              : Reserve(Own.End - Own.Begin,
                        higher(RowAlignment, Each.Table->Rows.Alignment),
                        Own.Begin - Each.Pointer);
      if (Own.IsWritten)
        Written.add({Own.Offset, Bytes});
    }
  }

  /// The address at which a kernel finds the row.
  CULOOM_COLD Int onDevice(const Row &Each) const {
    if (Each.InPiece == None)
      return Each.Pointer;
    const Piece &Own = Pieces[Each.InPiece];
    return Int(std::uintptr_t(Buffer + Own.Offset)) + Each.Pointer - Own.Begin;
  }

  CULOOM_COLD void writeTable(const Listed &Own) {
    Array &Table = *Own.Table;
    const Row *First = &Rows[Own.FirstRow];
    Table.Rows.AreEven = true;
    for (std::size_t At = 0; At < std::size_t(Table.length()); ++At) {
      const RowView<const char> Entry{pointerTo(onDevice(First[At])),
                                      First[At].Size};
      std::memcpy(&Image[Own.Offset + At * std::size_t(Table.ElementBytes)],
                  &Entry, Table.Rows.View ? sizeof Entry : sizeof Entry.First);
      Table.Rows.AreEven &=
          At < 2 || onDevice(First[At]) - onDevice(First[At - 1]) ==
                        onDevice(First[1]) - onDevice(First[0]);
    }
    Table.relocate(Int(std::uintptr_t(Buffer + Own.Offset)) - Table.begin());
  }

  static constexpr Int MaxAlignment = 256;

  Vector<Listed> Tables;
  Vector<Row> Rows;
  Vector<MemoryMap> Clusters;
  Vector<Piece> Pieces;
  /// What was sent.
  Vector<char> Image;
  std::size_t Bytes = 0;
  /// The part of the image that holds the written rows.
  Hull Written;
  /// The end of the rows so far that are used in place.
  Int ReachedUntil = 0;
  bool HasWaited = false, IsAnyOnDevice = false;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_ROWTABLES_CUH
