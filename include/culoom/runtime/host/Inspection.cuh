//===- Inspection.cuh - What an inspector calls ---------------------------===//

#ifndef CULOOM_RUNTIME_HOST_INSPECTION_CUH
#define CULOOM_RUNTIME_HOST_INSPECTION_CUH

#include "Array.cuh"

namespace culoom {

/// How far apart the proofs take rows to be.
inline constexpr Int RowPitch = Int(1) << 64;

/// Keeps the host's compiler from fusing a product into a sum.
template <class Value> Value rounded(Value Given) {
  const volatile Value Stored = Given;
  return Stored;
}

namespace detail {

/// What the region touches of each row of a table, from its first on.
struct RowExtents {
  Int FirstRow;
  Vector<Hull> Columns;

  void add(Int Offset) {
    const Int Row = (Offset + RowPitch / 2) >> 64;
    if (Row >= FirstRow && Row - FirstRow < Int(Columns.size()))
      Columns[std::size_t(Row - FirstRow)].add(Offset - Row * RowPitch);
  }
};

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

/// One run of one inspector. Inspectors.cuh has the scheme.
class Inspection {
public:
  template <class Pointer> auto reader(const Pointer &Field) {
    using Element = detail::FlatElement<Pointer>;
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

  // The rest is for the runtime.

  Hull Touched;
  detail::RowExtents *Rows = nullptr;

protected:
  ~Inspection() = default;

private:
  /// The elements of an array that the inspector may read.
  virtual const char *open(const void *Field, Span &Offsets) = 0;
};

namespace detail {

/// An inspector, without the type of its closure.
struct ErasedInspector {
  const void *Field;
  bool ListsRows;
  Vector<char> Closure;
  void (*Walk)(const void *, Inspection &);
};

template <class Lambda>
ErasedInspector eraseInspector(const void *Field, const Lambda &Walk,
                               bool ListsRows) {
  static_assert(std::is_trivially_copyable_v<Lambda>);
  ErasedInspector Erased{Field, ListsRows, Vector<char>(sizeof Walk),
                         [](const void *Closure, Inspection &Run) {
                           (*static_cast<const Lambda *>(Closure))(Run);
                         }};
  new (Erased.Closure.begin()) Lambda(Walk);
  return Erased;
}

} // namespace detail
} // namespace culoom

#endif // CULOOM_RUNTIME_HOST_INSPECTION_CUH
