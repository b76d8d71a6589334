//===- Inspectors.cuh - Bounds for subscripts from data -------------------===//
//
// The inspector-executor scheme (Saltz et al., 1991). For `x[column[k]]`,
// generated code walks the loops on the host, reads `column`, and lists the
// offsets in `x`. An array in the GPU's memory needs no copy, so its allocation
// serves as its bounds unless another array lies there too.
//
// The offsets come from the values at the region's start. They are right if no
// store reaches an index array, which the overlap checks then establish.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_INSPECTORS_CUH
#define CULOOM_RUNTIME_HOST_INSPECTORS_CUH

#include "../heap/Shared.cuh"
#include "DataEnvironment.cuh"
#include "Inspection.cuh"

namespace culoom::detail {

class Inspectors {
public:
  explicit Inspectors(DataEnvironment &Data) : Data(Data) {}

  /// An inspector must come after those of the arrays that it reads.
  void add(ErasedInspector Next) { Queue.add(std::move(Next)); }

  /// Adds to the values on which the inspectors' results depend, beside the
  /// index arrays. Only with those are the results kept.
  void dependOn(const void *Variable, std::size_t Bytes) {
    for (std::size_t At = 0; At < Bytes; ++At)
      Variables.add(static_cast<const char *>(Variable)[At]);
  }

  /// Gives bounds to each array that has subscripts from data, or fails \p
  /// InOrder. Unless it \p WantsExact bounds, an allocation's may serve.
  CULOOM_COLD void closeBounds(const Vector<ExposedScalar> &Scalars,
                               bool WantsExact, Fallback &InOrder) {
    if (!InOrder.HasBounds)
      return;
    Vector<Hull> Allocations;
    for (const Array &Each : Data.Arrays)
      Allocations.add(Each.IsOpen ? allocationAround(Each) : Hull());
    for (std::size_t At = 0; At < Allocations.size(); ++At)
      if (Array &Each = Data.Arrays[At];
          Each.HasInspectors &&
          (WantsExact || !isAloneIn(At, Allocations, Scalars))) {
        inspect(Each, Queue.size());
        Each.IsOpen = false;
      }
    if (Unread)
      InOrder.assume(false, {Unread->Name, " can't be read for its indices"});
    for (std::size_t At = 0; At < Allocations.size(); ++At)
      if (Data.Arrays[At].IsOpen)
        takeAllocation(Data.Arrays[At], Allocations[At], InOrder);
    Views = {};
  }

  /// Finds what the region touches of the rows of \p Table.
  CULOOM_COLD void inspectRows(const Array &Table, RowExtents &Extents,
                               Fallback &InOrder) {
    for (std::size_t Number = 0; Number < Queue.size(); ++Number)
      if (const ErasedInspector &Each = Queue[Number];
          Each.Field == Table.Field && Each.ListsRows) {
        Visit Run(*this, Number);
        Run.Rows = &Extents;
        Each.Walk(Each.Closure.begin(), Run);
      }
    if (Unread)
      InOrder.assume(false, {Unread->Name, " can't be read for its indices"});
    Views = {};
  }

private:
  struct Visit final : Inspection {
    Visit(Inspectors &All, std::size_t Number) : All(All), Number(Number) {}

    const char *open(const void *Field, Span &Offsets) override {
      return All.open(Field, *this, Offsets);
    }

    Inspectors &All;
    std::size_t Number;
    /// The arrays that it has read.
    Vector<std::size_t> Sources;
  };
  struct View {
    Int Begin, End;
    const char *First = nullptr;
    Vector<char> Buffer = {};
  };

  /// The elements of an array that \p Run may read.
  CULOOM_COLD const char *open(const void *Field, Visit &Run, Span &Offsets) {
    const Array &Source = arrayOf(Data.Arrays, Field);
    boundSource(Run.Sources.add(&Source - Data.Arrays.begin()), Run.Number);
    if (Unread || !Source.isTouched())
      return nullptr;
    const Int Begin = Source.begin(), End = Source.end();
    Offsets.Low = (Begin - Int(Source.Base)) / Source.ElementBytes;
    Offsets.High = Offsets.Low + Source.length() - 1;
    for (const View &Each : Views)
      if (Each.Begin == Begin && Each.End == End)
        return Each.First;
    View &Own = Views.add({Begin, End});
    Own.First = Data.readOnHost(Begin, End, Source.Base, Own.Buffer);
    if (!Own.First)
      Unread = &Source;
    return Own.First;
  }

  /// Runs the inspectors of \p Target that come before the one numbered \p End.
  CULOOM_COLD void inspect(Array &Target, std::size_t End) {
    for (std::size_t Number = 0; Number < End && !Unread; ++Number)
      if (ErasedInspector &Each = Queue[Number];
          Each.Field == Target.Field && !Each.ListsRows) {
        Each.Field = nullptr;
        Target.extend(offsetsOf(Number));
      }
  }

  /// Gives exact bounds to an array that the inspector \p Number reads.
  CULOOM_COLD void boundSource(std::size_t Index, std::size_t Number) {
    Array &Source = Data.Arrays[Index];
    inspect(Source, Number);
    Source.HoldsIndices = true;
    if (!Source.tightenBoxes() || !Source.isPlausible() ||
        Source.Base % Source.Alignment)
      Unread = &Source;
  }

  /// A solver multiplies by one sparse matrix again and again, and a walk on
  /// the host would take longer than the kernel. So results are memoized.
  CULOOM_COLD Hull offsetsOf(std::size_t Number) {
    const ErasedInspector &Each = Queue[Number];
    const void *Key = reinterpret_cast<const void *>(Each.Walk);
    Vector<InspectionRecord> *Known =
        Variables.isEmpty() ? nullptr : Data.inspections();
    for (std::size_t At = 0; Known && At < Known->size(); ++At)
      if (const InspectionRecord &Found = (*Known)[At];
          Found.Inspector == Key &&
          Found.Variables.size() == Variables.size() &&
          !std::memcmp(Found.Variables.begin(), Variables.begin(),
                       Variables.size())) {
        // Another inspector may add a record, and so move this one.
        const InspectionRecord Own = Found;
        for (const std::size_t Source : Own.Sources)
          boundSource(Source, Number);
        return Own.Touched;
      }
    Visit Run(*this, Number);
    Each.Walk(Each.Closure.begin(), Run);
    if (Known && !Unread && Known->size() < MaxRecords)
      Known->add({Key, Variables, Run.Sources, Run.Touched});
    return Run.Touched;
  }

  /// The addresses of the device or managed allocation that holds the array.
  /// A registration won't do, since it may cover only a part of an array.
  CULOOM_COLD static Hull allocationAround(const Array &Each) {
    if (const Residence Found(Each.Base);
        !Found.DeviceReaches || Found.IsPinned)
      return {};
    // To CUDA, many blocks of the managed heap are one allocation.
    const auto FindBlock = __atomic_load_n(&heap::FindBlock, __ATOMIC_ACQUIRE);
    heap::Address Start = Each.Base;
    if (const std::size_t Size = FindBlock ? FindBlock(Start) : 0)
      return {Start, Int(Start) + Size - 1};
    const Span Bytes = allocationOf(Each.Base, {1, 0});
    return {Bytes.Low, Bytes.High};
  }

  /// Whether the array numbered \p Number has an allocation that holds its
  /// boxes, and nothing that it could conflict with.
  CULOOM_COLD bool isAloneIn(std::size_t Number,
                             const Vector<Hull> &Allocations,
                             const Vector<ExposedScalar> &Scalars) const {
    const Array &Own = Data.Arrays[Number];
    const Int Begin = Allocations[Number].Low,
              End = Allocations[Number].High + 1;
    if (Begin >= End ||
        (Own.isTouched() && (Own.begin() < Begin || End < Own.end())))
      return false;
    for (const ExposedScalar &Each : Scalars)
      if (Each.Begin < End && Begin < Each.End)
        return false;
    for (std::size_t At = 0; At < Allocations.size(); ++At)
      if (const Array &Other = Data.Arrays[At];
          Other.HasRows ||
          (At != Number && (Own.isWritten() || Other.isWritten()) &&
           (Other.overlaps(Begin, End) || Allocations[At].Low == Begin)))
        return false;
    return true;
  }

  CULOOM_COLD static void takeAllocation(Array &Each, Hull Bytes,
                                         Fallback &InOrder) {
    const Int Base = Each.Base, Size = Each.ElementBytes;
    if (!Bytes.isEmpty())
      Each.extend({-floorQuotient(Base - Bytes.Low, Size),
                   floorQuotient(Bytes.High + 1 - Base, Size) - 1});
    else if (Base)
      InOrder.assume(false,
                     {Each.Name, " has no bounds, so it can't be copied"});
  }

  static constexpr std::size_t MaxRecords = 64;

  DataEnvironment &Data;
  Vector<char> Variables;
  Vector<ErasedInspector> Queue;
  Vector<View> Views;
  /// An index array that can't be read.
  const Array *Unread = nullptr;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_INSPECTORS_CUH
