//===- Search.cuh - The chunks of a loop that is left early ---------------===//
//
// Each chunk is a region of its own, and three times as long as all before it.
// So an exit at iteration k costs O(k) work and copies, in O(log k) launches.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_LOOPS_SEARCH_CUH
#define CULOOM_RUNTIME_LOOPS_SEARCH_CUH

#include "Iterators.cuh"
#include <utility>

namespace culoom {

/// False here. In a region's launches culoom writes `true` for it.
CULOOM_SHARED bool inParallel() { return false; }

/// The value after \p Bound, unless there is none.
CULOOM_SHARED long past(long Bound, int Direction) {
  return Bound == (Direction > 0 ? highest<long>() : lowest<long>())
             ? Bound
             : Bound + Direction;
}

/// The trips of a counter from \p First up to or down to, but without, \p
/// Limit.
CULOOM_SHARED Count tripsOf(long First, long Stride, long Limit) {
  if (Stride > 0 && First < Limit)
    return detail::divideUp(Count(Limit) - Count(First), Count(Stride));
  if (Stride < 0 && First > Limit)
    return detail::divideUp(Count(First) - Count(Limit),
                            Count(0) - Count(Stride));
  return 0;
}

class Search {
public:
  /// The first chunk, for iterations without and with loops of their own.
  static constexpr Count ManyTrips = 1 << 16, FewTrips = 1 << 8;

  explicit Search(Count FirstTrips = ManyTrips) : FirstTrips(FirstTrips) {}

  /// Starts a chunk, unless the host is to run the iteration \p Counter itself.
  template <class Number> bool next(Number Counter, long Stride, long Limit) {
    if (IsStuck || std::exchange(HasFound, false))
      return false;
    // The counter must hold the chunk's end.
    const long Last = Stride > 0 ? long(detail::least(Count(highest<Number>()),
                                                      Count(highest<long>())))
                                 : long(lowest<Number>());
    const Count Fitting = tripsOf(long(Counter), Stride, Last);
    const Count Trips = detail::least(
        detail::least(tripsOf(long(Counter), Stride, Limit),
                      Fitting - (Fitting && Stride != 1 && Stride != -1)),
        detail::most(FirstTrips, 3 * Done));
    First = long(Counter);
    End = long(Count(First) + Trips * Count(Stride));
    Done += Trips;
    return Trips > 0;
  }

  template <class Number> Number end(Number) const { return Number(End); }

  /// Notes that the kernels have run the iterations before \p Stop.
  template <class Number> Number reach(Number Stop) {
    HasFound = long(Stop) != End;
    // Either the loop is about to end, or the region can't run in parallel.
    IsStuck = long(Stop) == First;
    return Stop;
  }

private:
  Count FirstTrips, Done = 0;
  long First = 0, End = 0;
  bool HasFound = false, IsStuck = false;
};

} // namespace culoom

#endif // CULOOM_RUNTIME_LOOPS_SEARCH_CUH
