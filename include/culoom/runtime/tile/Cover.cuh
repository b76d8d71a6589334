//===- Cover.cuh - Contractions that fill only a part of their box --------===//
//
// A triangle's tiles cover its bounding box. The cover says which outputs
// exist, and which trips each takes. A tile still loads whole slices of its
// inputs, so it may read elements that the loop doesn't, but only within the
// array's bounds. The same serves an input under a condition.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_COVER_CUH
#define CULOOM_RUNTIME_TILE_COVER_CUH

#include "Grid.cuh"

namespace culoom {

/// The counter that takes each value from \p Low to \p High.
template <class Counter>
CULOOM_SHARED Range<Counter> spanning(Int Low, Int High) {
  using Index = typename Range<Counter>::Index;
  return {Index(Low), 1, Index(higher(High - Low + 1, 0))};
}

namespace detail {

/// An element's address, and whether a tile may read it.
template <class Element> struct Guarded {
  const Element *Address;
  bool IsReadable;
};
template <class Element>
CULOOM_DEVICE Guarded<Element> guarded(const Element *Address) {
  return {Address, true};
}
template <class Element>
CULOOM_DEVICE Guarded<Element> guarded(Guarded<Element> Given) {
  return Given;
}

/// An output that takes the trips from First to Last, if it exists.
struct TripCover {
  bool Exists;
  int First = 0, Last = int(MaxTileIndex - 1);

  CULOOM_DEVICE TripCover from(Int Trip) const {
    return {Exists, clamped(Trip, 0), Last};
  }
  CULOOM_DEVICE TripCover upTo(Int Trip) const {
    return {Exists, First, clamped(Trip, -1)};
  }

private:
  static CULOOM_DEVICE int clamped(Int Trip, int Lowest) {
    return int(lower(higher(Trip, Lowest), MaxTileIndex - 1));
  }
};

/// All outputs exist, and take all trips.
struct Rectangle {};

/// Functions of an output's counters, and for the inputs' addresses of a trip's
/// too.
template <class Test, class Left, class Right> struct Covering {
  Test Covers;
  Left InLeft;
  Right InRight;
};

} // namespace detail

/// An output that takes all trips, if it exists.
struct Cover : detail::TripCover {
  CULOOM_DEVICE explicit Cover(bool IsThere) : TripCover{IsThere} {}
};

template <class Test, class Left, class Right>
CULOOM_DEVICE detail::Covering<Test, Left, Right>
covering(Test Covers, Left InLeft, Right InRight) {
  return {Covers, InLeft, InRight};
}

/// A generated struct's field, with the addresses of an array that tiles may
/// read.
class Readable {
public:
  /// Returns false if those aren't known to be memory.
  template <class Pointer> bool update(Region &Running, const Pointer &Field) {
    const Array &Whole = Running.arrayOf(&Field);
    if (!IsChecked && Whole.isTouched() && !Running.canReadAll(Whole))
      return false;
    IsChecked = true;
    Begin = Whole.isTouched() ? Count(Whole.begin() + Whole.moved()) : 0;
    Bytes = Count(Whole.length() * Whole.ElementBytes);
    return true;
  }

  template <class Element>
  CULOOM_DEVICE detail::Guarded<Element>
  operator()(const Element *Address) const {
    return {Address, reinterpret_cast<Count>(Address) - Begin < Bytes};
  }

private:
  Count Begin = 0, Bytes = 0;
  bool IsChecked = false;
};

} // namespace culoom

#endif // CULOOM_RUNTIME_TILE_COVER_CUH
