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
#include "Environment.cuh"

namespace culoom {

/// Keeps the host's compiler from fusing a product into a sum.
template <class Value> Value rounded(Value Given) {
  const volatile Value Stored = Given;
  return Stored;
}

namespace detail {

class Inspectors;

/// The elements within an array's bounds. An inspector may evaluate an operand
/// that the loop would skip, so any other element is zero.
template <class Element> struct IndexReader {
  const Element &operator[](Int Offset) const {
    alignas(Element) static const char Zeros[sizeof(Element)] = {};
    return *reinterpret_cast<const Element *>(
        First && Low <= Offset && Offset <= High
            ? First + std::size_t(Offset - Low) * sizeof(Element)
            : Zeros);
  }

  const char *First;
  Int Low, High;
};

} // namespace detail

/// One run of one inspector.
class Inspection {
public:
  template <class Pointer> auto reader(const Pointer &Field) {
    using Element = std::remove_cv_t<
        std::remove_all_extents_t<std::remove_pointer_t<Pointer>>>;
    Span Offsets;
    const char *First = open(&Field, Offsets);
    return detail::IndexReader<Element>{First, Offsets.Low, Offsets.High};
  }
  void touch(Int Offset) {
    if (Rows)
      Rows->add(Offset);
    else
      Touched.add(Offset);
  }

private:
  friend detail::Inspectors;

  Inspection(detail::Inspectors &All, std::size_t Number)
      : All(All), Number(Number) {}

  inline const char *open(const void *Field, Span &Offsets);

  detail::Inspectors &All;
  std::size_t Number;
  Hull Touched;
  detail::RowExtents *Rows = nullptr;
  detail::Vector<std::size_t> Sources;
};

namespace detail {

class Inspectors {
public:
  explicit Inspectors(DataEnvironment &Data) : Data(Data) {}

  /// An inspector must come after those of the arrays that it reads.
  template <class Lambda>
  void add(const void *Field, const Lambda &Walk, bool ListsRows) {
    static_assert(std::is_trivially_copyable_v<Lambda>);
    Pending &Own = Queue.add({Field, ListsRows, Vector<char>(sizeof Walk),
                              [](const void *Closure, Inspection &Run) {
                                (*static_cast<const Lambda *>(Closure))(Run);
                              }});
    new (Own.Closure.begin()) Lambda(Walk);
  }

  /// Adds to the values on which the inspectors' results depend, beside the
  /// index arrays. Only with those are the results kept.
  template <class Value> void dependOn(const Value &Variable) {
    const char *Bytes = reinterpret_cast<const char *>(&Variable);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer.
    for (std::size_t At = 0; At < sizeof(Value); ++At)
      Variables.add(Bytes[At]);
  }

  /// Gives bounds to each array that has subscripts from data, or fails \p
  /// InOrder.
  void closeBounds(const Vector<ExposedScalar> &Scalars, Fallback &InOrder) {
    bool IsAnyOpen = false;
    for (const Array &Each : Data.Arrays)
      IsAnyOpen |= Each.IsOpen;
    if (!IsAnyOpen || !InOrder.HasBounds)
      return;
    Vector<Hull> Allocations;
    for (const Array &Each : Data.Arrays)
      Allocations.add(Each.IsOpen ? allocationAround(Each) : Hull());
    // CULOOM_VERIFY copies all within the bounds.
    const bool WantsExact = isSwitchedOn("CULOOM_VERIFY");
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
  void inspectRows(const Array &Table, RowExtents &Extents, Fallback &InOrder) {
    for (std::size_t Number = 0; Number < Queue.size(); ++Number)
      if (const Pending &Each = Queue[Number];
          Each.Field == Table.Field && Each.ListsRows) {
        Inspection Run(*this, Number);
        Run.Rows = &Extents;
        Each.Walk(Each.Closure.begin(), Run);
      }
    if (Unread)
      InOrder.assume(false, {Unread->Name, " can't be read for its indices"});
    Views = {};
  }

  /// The elements of an array that \p Run may read.
  const char *open(const void *Field, Inspection &Run, Span &Offsets) {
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

private:
  struct Pending {
    const void *Field;
    bool ListsRows;
    Vector<char> Closure;
    void (*Walk)(const void *, Inspection &);
  };
  struct View {
    Int Begin, End;
    const char *First = nullptr;
    Vector<char> Buffer = {};
  };

  /// Runs the inspectors of \p Target that come before the one numbered \p End.
  void inspect(Array &Target, std::size_t End) {
    for (std::size_t Number = 0; Number < End && !Unread; ++Number)
      if (Pending &Each = Queue[Number];
          Each.Field == Target.Field && !Each.ListsRows) {
        Each.Field = nullptr;
        Target.extend(offsetsOf(Number));
      }
  }

  /// Gives exact bounds to an array that the inspector \p Number reads.
  void boundSource(std::size_t Index, std::size_t Number) {
    Array &Source = Data.Arrays[Index];
    inspect(Source, Number);
    Source.HoldsIndices = true;
    if (!Source.tightenBoxes() || !Source.isPlausible() ||
        Source.Base % Source.Alignment)
      Unread = &Source;
  }

  /// A solver multiplies by one sparse matrix again and again, and a walk on
  /// the host would take longer than the kernel. So results are memoized.
  Hull offsetsOf(std::size_t Number) {
    const Pending &Each = Queue[Number];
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
    Inspection Run(*this, Number);
    Each.Walk(Each.Closure.begin(), Run);
    if (Known && !Unread && Known->size() < MaxRecords)
      Known->add({Key, Variables, Run.Sources, Run.Touched});
    return Run.Touched;
  }

  /// The addresses of the device or managed allocation that holds the array.
  /// A registration won't do, since it may cover only a part of an array.
  static Hull allocationAround(const Array &Each) {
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
  bool isAloneIn(std::size_t Number, const Vector<Hull> &Allocations,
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

  static void takeAllocation(Array &Each, Hull Bytes, Fallback &InOrder) {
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
  Vector<Pending> Queue;
  Vector<View> Views;
  /// An index array that can't be read.
  const Array *Unread = nullptr;
};

} // namespace detail

const char *Inspection::open(const void *Field, Span &Offsets) {
  return All.open(Field, *this, Offsets);
}

} // namespace culoom

#endif // CULOOM_RUNTIME_HOST_INSPECTORS_CUH
