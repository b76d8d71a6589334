//===- StandIns.cuh - Pieces of the host's library, for the device --------===//

#ifndef CULOOM_RUNTIME_STANDINS_CUH
#define CULOOM_RUNTIME_STANDINS_CUH

#include "Range.cuh"

namespace culoom {

/// std::min, std::max and std::clamp for the device. They take values, so that
/// a host constant can be passed.
template <class Value>
__host__ __device__ constexpr Value lesser(Value First, Value Second) {
  return Second < First ? Second : First;
}
template <class Value>
__host__ __device__ constexpr Value greater(Value First, Value Second) {
  return First < Second ? Second : First;
}
template <class Value>
__host__ __device__ constexpr Value clamped(Value Given, Value Low,
                                            Value High) {
  return Given < Low ? Low : High < Given ? High : Given;
}

/// std::swap.
template <class Value>
CULOOM_SHARED void exchange(Value &First, Value &Second) {
  const Value Old = First;
  First = Second;
  Second = Old;
}

/// The elements of a std::array.
template <Count Length, class Whole>
CULOOM_SHARED auto *elements(Whole &&Given) {
  using Plain = std::remove_reference_t<Whole>;
  using Element = std::conditional_t<std::is_const_v<Plain>,
                                     const typename Plain::value_type,
                                     typename Plain::value_type>;
  static_assert(sizeof Given == Length * sizeof(Element),
                "the kernel was generated for another size: run culoom again");
  return reinterpret_cast<Element *>(&Given);
}

} // namespace culoom

#endif // CULOOM_RUNTIME_STANDINS_CUH
