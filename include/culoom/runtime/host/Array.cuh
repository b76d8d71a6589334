//===- Array.cuh - What a region touches of one array ---------------------===//

#ifndef CULOOM_RUNTIME_HOST_ARRAY_CUH
#define CULOOM_RUNTIME_HOST_ARRAY_CUH

#include "../Objects.cuh"
#include "../Span.cuh"
#include "Vector.cuh"
#include <cstdint>
#include <cstring>

namespace culoom {

/// The lowest and highest of some offsets.
struct Hull {
  Int Low = detail::Unbounded, High = -detail::Unbounded;

  bool isEmpty() const { return Low > High; }
  void add(Span Offsets) {
    Low = lower(Low, Offsets.Low);
    High = higher(High, Offsets.High);
  }
};

/// Whether the loop reaches the lowest and the highest corner of a box.
enum Fit { Tight, Loose };

namespace detail {

class Execution;
/// Steps that few regions need. The arrays that do point to them, so that other
/// files don't compile them.
CULOOM_HOST void closeBounds(Execution &Run);
CULOOM_HOST void listRows(Execution &Run);
CULOOM_HOST void checkRows(Execution &Run);

template <class Container>
constexpr auto hasTerminator(int) -> decltype(&Container::c_str, true) {
  return true;
}
template <class> constexpr bool hasTerminator(long) { return false; }
} // namespace detail

/// Generated code describes each access with a condition under which it happens
/// at all, and a box that holds its subscripts.
class Array {
public:
  template <class Pointer>
  Array(const char *Name, Pointer &Field, bool KeepsBoxes = true)
      : Name(Name), Field(&Field),
        ElementBytes(
            sizeof(std::remove_all_extents_t<std::remove_pointer_t<Pointer>>)),
        Alignment(alignof(std::remove_pointer_t<Pointer>)),
        KeepsBoxes(KeepsBoxes) {
    std::memcpy(&Base, &Field, sizeof Base);
  }

  Array &reads(bool Happens, Box Axes, Fit Bounds = Tight) {
    NeedsOldValues |= Happens;
    return rereads(Happens, Axes, Bounds);
  }
  /// Reads only what the region wrote before.
  Array &rereads(bool Happens, Box Axes, Fit Bounds = Tight) {
    if (Happens)
      touch(Axes, Bounds, Reads);
    return *this;
  }
  /// Writes some elements of the box.
  Array &writes(bool Happens, Box Axes, Fit Bounds = Tight) {
    HasGaps |= Happens;
    NeedsOldValues |= Happens;
    if (Happens)
      touch(Axes, Bounds, WritesSome);
    return *this;
  }
  /// Writes all elements of the box.
  Array &fills(bool Happens, Box Axes) {
    HasFilledBoxes |= Happens;
    if (Happens)
      touch(Axes, Tight, WritesAll);
    return *this;
  }
  /// The same four, for an access that happens unless an axis is empty.
  Array &reads(Box Axes, Fit Bounds = Tight) {
    return reads(hasElements(Axes), Axes, Bounds);
  }
  Array &rereads(Box Axes, Fit Bounds = Tight) {
    return rereads(hasElements(Axes), Axes, Bounds);
  }
  Array &writes(Box Axes, Fit Bounds = Tight) {
    return writes(hasElements(Axes), Axes, Bounds);
  }
  Array &fills(Box Axes) { return fills(hasElements(Axes), Axes); }
  /// Lists the offsets of the loose accesses. It takes time, so it is called
  /// only where the boxes aren't good enough.
  template <class Lambda> Array &inspectWith(const Lambda &Enumerate) {
    static_assert(std::is_trivially_copyable_v<Lambda>);
    Closure = detail::Vector<char>(sizeof Enumerate);
    new (Closure.begin()) Lambda(Enumerate);
    Inspector = [](const void *Own, Hull &Touched) {
      (*static_cast<const Lambda *>(Own))(Touched);
    };
    return *this;
  }
  /// Reads at subscripts that no box holds. The region's inspectors find them,
  /// unless the \p Bounds are Loose.
  Array &readsByData(Fit Bounds = Tight) {
    NeedsOldValues = IsOpen = true;
    HasInspectors = Bounds == Tight;
    CloseBounds = detail::closeBounds;
    return *this;
  }
  Array &writesByData(Fit Bounds = Tight) {
    HasGaps = true;
    return readsByData(Bounds);
  }
  /// A loop reads the same elements again and again.
  Array &reused() {
    IsReused = true;
    return *this;
  }
  /// The `device` clause.
  Array &onDevice() {
    IsAsserted = true;
    return *this;
  }
  /// A copy won't do: the region stores addresses of its elements, or those are
  /// longer than their type.
  Array &inPlace() {
    StaysInPlace = true;
    return *this;
  }

  /// The elements are pointers to rows that may need copies. The region's
  /// inspectors find what it touches of each, unless the \p Bounds are Loose.
  template <class Element>
  Array &pointsToRows(Element *const *, bool IsWritten, Fit Bounds = Tight) {
    Rows = {0,
            0,
            IsWritten,
            false,
            sizeof(std::remove_all_extents_t<Element>),
            alignof(Element),
            Bounds};
    return asTable();
  }
  /// The elements are vectors or strings.
  template <class Container>
  Array &holdsRows(const Container *, bool IsWritten, Fit Bounds = Tight) {
    using Element = typename Container::value_type;
    static_assert(sizeof(Container) >= sizeof(RowView<Element>));
    pointsToRows(static_cast<Element *const *>(nullptr), IsWritten, Bounds);
    Rows.Terminator = detail::hasTerminator<Container>(0);
    Rows.View = [](const char *Place) {
      const auto &Row = *reinterpret_cast<const Container *>(Place);
      return RowView<const char>{reinterpret_cast<const char *>(Row.data()),
                                 Row.size()};
    };
    return *this;
  }
  /// The kernels may read rows that the loop never reaches, so each row must
  /// have the elements that the inspectors find.
  Array &searchesRows() {
    Rows.AreSearched = true;
    return *this;
  }
  /// The elements are pointers under `device`, and the region touches \p
  /// Columns of each row.
  template <class Element>
  Array &pointsTo(Element *const *, Span Columns, bool IsWritten,
                  bool AreApart) {
    Rows = {Columns.Low * Int(sizeof(Element)),
            (Columns.High + 1) * Int(sizeof(Element)), IsWritten, AreApart};
    return asTable();
  }

  // The rest is for the runtime.

  bool isTouched() const { return !Reach.isEmpty(); }
  /// Without \p HasBounds, any array but a null pointer may be touched.
  bool isUsed(bool HasBounds) const { return HasBounds ? isTouched() : Base; }
  bool isWritten() const { return HasGaps || HasFilledBoxes; }
  bool isTight() const {
    return !IsOpen && Reach.Low == Certain.Low && Reach.High == Certain.High;
  }
  Int address(Int Offset) const { return Int(Base) + Offset * ElementBytes; }
  Int begin() const { return address(Reach.Low); }
  Int end() const { return address(Reach.High + 1); }
  /// The elements within the bounds.
  Int length() const { return isTouched() ? Reach.High - Reach.Low + 1 : 0; }

  /// Whether a copy of the bounds would move fewer bytes over the bus than the
  /// kernels' own reads. Boxes that overlap, as a stencil's do, show reuse.
  bool isWorthCopying() const {
    constexpr double Overlap = 1.5;
    double Read = 0;
    for (const Section &Each : Boxes) {
      double Elements = Each.Use == Reads;
      for (std::size_t At = Each.Begin; At < Each.End; ++At)
        if (const auto &[Stride, Index] = AllAxes[At]; Stride)
          Elements *= double(Index.High - Index.Low + 1);
      Read += Elements;
    }
    return IsReused || Read >= double(length()) * Overlap;
  }

  /// The boxes of which all elements are written.
  CULOOM_COLD detail::Vector<detail::Vector<Axis>> filledBoxes() const {
    detail::Vector<detail::Vector<Axis>> Found;
    for (const Section &Each : Boxes)
      if (Each.Use == WritesAll) {
        detail::Vector<Axis> &Own = Found.emplace();
        for (std::size_t At = Each.Begin; At < Each.End; ++At)
          Own.add(AllAxes[At]);
      }
    return Found;
  }

  /// Whether the addresses could be those of real memory.
  bool isPlausible() const {
    return !isTouched() || (begin() > 0 && end() < (Int(1) << 63));
  }

  /// The bounds as addresses, in 64-bit arithmetic. False if they are far from
  /// the pointer.
  bool findNearBytes(std::uintptr_t &Begin, std::uintptr_t &End) const {
    constexpr Int Far = Int(1) << 40;
    if (Reach.Low < -Far || Reach.High > Far || Count(ElementBytes) >> 20)
      return false;
    Begin = Base + Count(Reach.Low) * Count(ElementBytes);
    End = Base + Count(Reach.High + 1) * Count(ElementBytes);
    return std::intptr_t(Begin) > 0 && std::intptr_t(End) > 0;
  }

  /// Narrows the bounds to what the loop really touches, if that is known.
  void tighten() {
    if (!IsOpen)
      tightenBoxes();
  }
  /// The same while subscripts from data are yet to be added. Returns whether
  /// the bounds so far are exact.
  bool tightenBoxes() {
    if (Reach.Low == Certain.Low && Reach.High == Certain.High)
      return true;
    if (!Inspector)
      return false;
    Inspector(Closure.begin(), Certain);
    Reach = Certain;
    return true;
  }
  /// Adds the offsets of subscripts from data.
  void extend(Hull Offsets) {
    if (!Offsets.isEmpty())
      touch({{1, {Offsets.Low, Offsets.High}}}, Tight, WritesSome);
  }

  bool overlaps(Int Begin, Int End) const {
    return isTouched() && begin() < End && Begin < end();
  }

  bool overlaps(const Array &Other) const {
    return Other.isTouched() && overlaps(Other.begin(), Other.end()) &&
           sharesBytes(Other);
  }

  /// Says which offsets within the bounds the region may touch: those in Window
  /// plus a multiple of Period, or all if that is 0.
  struct Lattice {
    Int Period = 0;
    Hull Window = {};

    bool has(Int Offset) const {
      return Period <= 0 ||
             ((Offset - Window.Low) % Period + Period) % Period <=
                 Window.High - Window.Low;
    }
  };
  CULOOM_COLD Lattice lattice() const {
    Lattice Found;
    for (const Section &Each : Boxes) {
      const Axis *First = AllAxes.begin() + Each.Begin, *Widest = nullptr;
      Span Offsets = 0;
      for (const Axis *Own = First; Own != AllAxes.begin() + Each.End; ++Own) {
        Offsets = Offsets + Own->offsets();
        if (!Widest ||
            detail::magnitude(Own->Stride) > detail::magnitude(Widest->Stride))
          Widest = Own;
      }
      const Int Stride = Widest ? detail::magnitude(Widest->Stride) : 0;
      Found.Period =
          &Each == Boxes.begin() || Found.Period == Stride ? Stride : 0;
      if (Widest)
        Found.Window.add({Offsets.Low - Widest->offsets().Low,
                          Offsets.High - Widest->offsets().High});
    }
    return Found;
  }

  /// Points the kernel's copy of the pointer to \p Distance bytes further on.
  void relocate(Int Distance) const {
    const auto Moved = std::uintptr_t(Int(Base) + Distance);
    std::memcpy(Field, &Moved, sizeof Moved);
  }

  Int moved() const {
    std::uintptr_t Now = 0;
    std::memcpy(&Now, Field, sizeof Now);
    return std::intptr_t(Now - Base);
  }
  /// Undoes `relocate` for another pointer into the array.
  void restore(void *Pointer) const {
    std::uintptr_t Own = 0;
    std::memcpy(&Own, Pointer, sizeof Own);
    Own -= std::uintptr_t(moved());
    std::memcpy(Pointer, &Own, sizeof Own);
  }

  /// If this is a table, what the region does with its rows.
  struct RowUse {
    /// Under `device`: the bytes of each row, and whether a clause says that
    /// rows don't overlap.
    Int Begin, End;
    bool IsWritten, AreApart;
    Int ElementBytes = 1, Alignment = 1;
    Fit Bounds = Tight;
    /// For containers: their elements, and how many more may be read.
    RowView<const char> (*View)(const char *) = nullptr;
    int Terminator = 0;
    /// Whether the rows that the kernels get are equally far apart.
    bool AreEven = false;
    bool AreSearched = false;
  };
  /// Whether it is a table whose rows may need copies. Its own copy goes with
  /// theirs.
  bool packsRows() const { return HasRows && !IsAsserted; }
  RowUse Rows{};
  bool HasRows = false;

  const char *Name;
  void *Field;
  std::uintptr_t Base = 0;
  Int ElementBytes;
  std::size_t Alignment;
  bool NeedsOldValues = false, HasGaps = false, IsAsserted = false,
       StaysInPlace = false;
  /// Whether the bounds aren't yet, or are only an allocation's, for subscripts
  /// from data, and whether inspectors can find them.
  bool IsOpen = false, HasInspectors = false;
  /// Whether other arrays' bounds rest on this array's values.
  bool HoldsIndices = false;

  void (*CloseBounds)(detail::Execution &) = nullptr;
  void (*ListRows)(detail::Execution &) = nullptr;
  void (*CheckRows)(detail::Execution &) = nullptr;

  /// Where the memory is.
  bool DeviceReaches = false, HostReaches = true, IsPinned = false;
  /// Whether the region around this one holds its copy on the device.
  bool IsCached = false;

private:
  enum Effect { Reads, WritesSome, WritesAll };
  /// A box, as its place in AllAxes.
  struct Section {
    std::size_t Begin, End;
    Effect Use;
  };

  Array &asTable() {
    HasRows = true;
    ListRows = detail::listRows;
    CheckRows = detail::checkRows;
    return *this;
  }

  /// The usual box has one axis with a constant stride, which the compiler then
  /// folds.
  __attribute__((__always_inline__)) void touch(Box Axes, Fit Bounds,
                                                Effect Use) {
    const Span Offsets = !Axes.size() ? Span(0)
                         : Axes.size() == 1 && Axes.begin()->Stride == 1
                             ? Axes.begin()->Index.ordered()
                             : spanOf(Axes);
    Reach.add(Offsets);
    if (Bounds == Tight)
      Certain.add(Offsets);
    if (KeepsBoxes)
      keep(Axes, Use);
  }
  CULOOM_COLD void keep(Box Axes, Effect Use) {
    Boxes.add({AllAxes.size(), AllAxes.size() + Axes.size(), Use});
    for (const Axis &Each : Axes)
      AllAxes.emplace(Each);
  }

  /// Two blocks of one matrix, or two sections of packed records, interleave
  /// without overlapping.
  CULOOM_COLD bool sharesBytes(const Array &Other) const {
    for (const Section &Own : Boxes)
      for (const Section &Theirs : Other.Boxes) {
        detail::ZeroSearch Search;
        addBytes(Search, Own, 1);
        Other.addBytes(Search, Theirs, -1);
        if (Search.mayBeZero())
          return true;
      }
    return false;
  }

  /// Adds the addresses of a box, times \p Sign.
  void addBytes(detail::ZeroSearch &Search, const Section &Of, Int Sign) const {
    Search.add({Sign, {Int(Base), Int(Base) + ElementBytes - 1}});
    for (std::size_t At = Of.Begin; At < Of.End; ++At)
      Search.add({Sign * ElementBytes * AllAxes[At].Stride, AllAxes[At].Index});
  }

  /// The offsets that may be touched, and the part that surely is.
  Hull Reach, Certain;
  bool KeepsBoxes, IsReused = false, HasFilledBoxes = false;
  detail::Vector<Axis> AllAxes;
  detail::Vector<Section> Boxes;
  void (*Inspector)(const void *, Hull &) = nullptr;
  detail::Vector<char> Closure;
};

namespace detail {

inline const Array &arrayOf(const Vector<Array> &Arrays, const void *Field) {
  const Array *Each = Arrays.begin();
  while (Each->Field != Field)
    ++Each;
  return *Each;
}

/// A pointer that the region advances or swaps. Start is the field of the array
/// that it starts in, and Ends are the fields of the arrays that it may end in.
struct MovingPointer {
  void *Field;
  const void *Start;
  Vector<const void *> Ends;
};

/// A private array of the in-order path on the device: the field that is to
/// point to its memory, and its size.
struct InOrderArray {
  char **Field;
  Count Bytes;
};

} // namespace detail
} // namespace culoom

#endif // CULOOM_RUNTIME_HOST_ARRAY_CUH
