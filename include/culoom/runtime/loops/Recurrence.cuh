//===- Recurrence.cuh - A linear recurrence as a scan ---------------------===//

#ifndef CULOOM_RUNTIME_LOOPS_RECURRENCE_CUH
#define CULOOM_RUNTIME_LOOPS_RECURRENCE_CUH

#include "../Support.cuh"

namespace culoom {

/// False here. In a region's launches culoom writes `true` for it, and the
/// region runs in order unless the condition holds.
CULOOM_SHARED bool inParallel(bool /*Holds*/, const char * /*Otherwise*/) {
  return false;
}

/// A value that the analysis takes for data.
CULOOM_SHARED long opaque(long Value) { return Value; }

/// Starts a loop at \p Wanted, which the analysis takes to start at the first
/// value.
template <class Counter>
CULOOM_SHARED Counter skipTo(Counter /*First*/, Counter Wanted) {
  return Wanted;
}

/// The function `x -> Factor * x + Offset`. Of a running value only the offset
/// counts.
template <class Number> struct Linear {
  Number Factor, Offset;
};

/// The factor of an iteration that starts afresh. A 0 would pass on a NaN.
inline constexpr double Afresh = __builtin_nan("");

/// The composition, which is associative.
template <class Number>
CULOOM_SHARED Linear<Number> then(Linear<Number> First, Linear<Number> Second) {
  Linear<Number> Both{Second.Factor * First.Factor,
                      Second.Factor * First.Offset + Second.Offset};
  if constexpr (std::is_floating_point_v<Number>)
    Both.Offset = __builtin_isnan(Second.Factor) ? Second.Offset : Both.Offset;
  return Both;
}

} // namespace culoom

#endif // CULOOM_RUNTIME_LOOPS_RECURRENCE_CUH
