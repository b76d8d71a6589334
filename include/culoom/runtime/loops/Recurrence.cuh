//===- Recurrence.cuh - A linear recurrence as a scan ---------------------===//

#ifndef CULOOM_RUNTIME_LOOPS_RECURRENCE_CUH
#define CULOOM_RUNTIME_LOOPS_RECURRENCE_CUH

#include "../Support.cuh"

namespace culoom {

/// False here. In a region's launches culoom writes `true` for it, and the region runs in order unless the condition holds.
CULOOM_SHARED bool inParallel(bool /*Holds*/, const char * /*Otherwise*/) { return false; }

/// The function `x -> Factor * x + Offset`. A running value is one with the factor 0.
template <class Number> struct Linear {
  Number Factor, Offset;
};

/// The composition, which is associative.
template <class Number> CULOOM_SHARED Linear<Number> then(Linear<Number> First, Linear<Number> Second) {
  Number Factor = Second.Factor * First.Factor;
  // An infinity decays to itself, but a product that underflowed would make it a NaN.
  if constexpr (std::is_floating_point_v<Number>)
    if (Factor == 0 && First.Factor != 0 && Second.Factor != 0)
      Factor = (First.Factor < 0) == (Second.Factor < 0) ? 0x1p-1074 : -0x1p-1074;
  return {Factor, Second.Factor * First.Offset + Second.Offset};
}

} // namespace culoom

#endif // CULOOM_RUNTIME_LOOPS_RECURRENCE_CUH
