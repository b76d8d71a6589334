//===- TransposedCopy.cuh - A transposed copy for a region's kernels ------===//
//
// Where each thread walks a row of its own, the copy puts the threads' elements
// side by side. It goes by an element's address, so it is right for any pitch,
// and the array itself is read where there is no copy.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_TRANSPOSEDCOPY_CUH
#define CULOOM_RUNTIME_HOST_TRANSPOSEDCOPY_CUH

#include "../coalesce/TransposedCopy.cuh"
#include "Region.cuh"

namespace culoom {

class Turned {
public:
  /// Makes the copy, unless it is up to date, wouldn't pay, or gets no memory.
  template <class Pointer>
  void update(Region &Running, const Pointer &Field, Int Pitch) {
    using Element = detail::FlatElement<Pointer>;
    using Word = detail::PlainWord<sizeof(Element), alignof(Element)>;
    const Array &Source = Running.arrayOf(&Field);
    const Int Length = (Source.end() - Source.begin()) / Int(sizeof(Element));
    if (Size || !Source.isTouched() || !Source.isTight() ||
        Pitch * Int(sizeof(Element)) < MinRowBytes ||
        Length < MinRows * Pitch || Length > INT32_MAX / 2)
      return;
    if (!Copy && Running.canReadAll(Source)) {
      Rows = detail::Divider(unsigned(Pitch));
      Height = unsigned(detail::divideUp(detail::divideUp(Length, Pitch),
                                         Int(detail::WarpLanes)) *
                        detail::WarpLanes);
      Copy = Running.tryToAllocate(std::size_t(Height) * Rows.By *
                                   sizeof(Element));
    }
    if (!Copy)
      return;
    Origin = reinterpret_cast<char *>(Count(Source.begin() + Source.moved()));
    Size = unsigned(Length);
    const detail::Transposition Tiles(Height, Rows.By);
    Running.launchGrid(
        detail::transposeTiles<Word, false>, Tiles.Blocks, 256, 0,
        {reinterpret_cast<Word *>(Origin), reinterpret_cast<Word *>(Copy),
         nullptr, Rows, Height, Rows.By, Height, 0, Size - 1},
        Tiles.ColumnBits, Tiles.Across);
  }

  /// Marks the copy as stale, after a write to the array.
  void forget() { Size = 0; }

  template <class Element>
  CULOOM_DEVICE const Element &operator()(Element &Given) const {
    const Count At = Count(reinterpret_cast<const char *>(&Given) - Origin) /
                     sizeof(Element);
    return At < Size ? reinterpret_cast<const Element *>(
                           Copy)[Rows.remainder(unsigned(At)) * Height +
                                 Rows.quotient(unsigned(At))]
                     : Given;
  }

private:
  /// Shorter rows share their sectors, and fewer don't fill a warp.
  static constexpr Int MinRowBytes = 32, MinRows = detail::WarpLanes;

  char *Origin = nullptr, *Copy = nullptr;
  detail::Divider Rows;
  unsigned Height = 0, Size = 0;
};

} // namespace culoom

#endif // CULOOM_RUNTIME_HOST_TRANSPOSEDCOPY_CUH
