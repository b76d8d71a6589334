//===- Shape.cuh - The sizes of one launch's work -------------------------===//
//
// Generated code builds a Shape for each launch, and the Scheduler chooses the
// grid and the teams from it.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_SHAPE_CUH
#define CULOOM_RUNTIME_HOST_SHAPE_CUH

#include "../Contract.h"
#include "../Span.cuh"

namespace culoom {

namespace detail {

/// A size in whole vectors, and small enough to be multiplied.
inline Count paddedBytes(Int Bytes) {
  return Count(lower(higher(Bytes, 0), Int(1) << 48) + 15) / 16 * 16;
}

} // namespace detail

/// Each of Outputs, of which Columns are in the innermost loop, has a nest of
/// Rows by Trips iterations.
struct Shape {
  Count Outputs = 1, Columns = 1, Rows = 1, Trips = 1, ElementBytes = 0;
  bool IsColumnMajor = false, HasKnownTrips = true;
  Count InnerTrips = 1;
  /// What one trip reads or writes of the arrays that move in vectors.
  Count TripBytes = 0;
  /// Where each of a team's private arrays ends. The first Required arrays must
  /// exist, and the rest are row caches, which may be left out.
  Count PrivateEnds[detail::MaxPrivateArrays] = {};
  unsigned PrivateArrays = 0, Required = 0;
  /// The fields that point to the arrays with bins.
  const void *HistogramFields[detail::MaxHistograms] = {};
  unsigned Histograms = 0;

  Count bytes(unsigned Used) const { return Used ? PrivateEnds[Used - 1] : 0; }

  /// The number of arrays to use: the required ones, and as many row caches as
  /// fit in \p Available bytes.
  unsigned arraysWithin(Count Available) const {
    unsigned Used = PrivateArrays;
    while (Used > Required && bytes(Used) > Available)
      --Used;
    return Used;
  }

  template <class Nest> Shape &outputs(const Nest &Given) {
    const auto Loops = detail::asNest(Given);
    Outputs = Loops.size();
    Columns = Loops.Last.Trips;
    return *this;
  }
  template <class Nest> Shape &loop(const Nest &Given) {
    const auto Loops = detail::asNest(Given);
    Rows = Loops.Lead.size();
    Trips = Loops.Last.Trips;
    return *this;
  }
  /// For a loop whose length only the device knows.
  Shape &loopOfAbout(Int Estimate) {
    Trips = Count(detail::least(detail::most(Estimate, Int(1)), Int(1) << 40));
    HasKnownTrips = false;
    return *this;
  }
  /// The arrays that move in vectors.
  template <class... Elements> Shape &packing(Elements *...) {
    (packingBytes(sizeof(std::remove_all_extents_t<Elements>)), ...);
    return *this;
  }
  Shape &packingBytes(Count Bytes) {
    if (detail::VectorBytes % Bytes == 0) {
      ElementBytes = detail::most(ElementBytes, Bytes);
      TripBytes += Bytes;
    }
    return *this;
  }
  /// The trips of a loop that lanes share within each iteration.
  Shape &around(Int Estimate) {
    InnerTrips = Count(lower(higher(Estimate, 1), 1 << 20));
    return *this;
  }
  /// Adds a private array that holds any one of \p Sizes.
  Shape &space(std::initializer_list<Int> Sizes) {
    ++Required;
    return cache(Sizes);
  }
  /// Adds a row cache that holds any one of \p Sizes.
  Shape &cache(std::initializer_list<Int> Sizes) {
    Count Largest = 0;
    for (const Int Bytes : Sizes)
      Largest = detail::most(Largest, detail::paddedBytes(Bytes));
    PrivateEnds[PrivateArrays] = bytes(PrivateArrays) + Largest;
    ++PrivateArrays;
    return *this;
  }
  /// Adds a histogram whose bins a block may privatize.
  template <class Element> Shape &tallying(Element *const &Field) {
    HistogramFields[Histograms++] = static_cast<const void *>(&Field);
    return *this;
  }
  /// The main access's steps between outputs, and between trips.
  Shape &strides(Int PerOutput, Int PerTrip) {
    IsColumnMajor = PerOutput != 0 &&
                    detail::magnitude(PerOutput) < detail::magnitude(PerTrip);
    return *this;
  }
};

} // namespace culoom

#endif // CULOOM_RUNTIME_HOST_SHAPE_CUH
