// Makes a handler of a lambda on plain values:
//
//   lanewise([](float A, float B) { return A + B; })
//
// reads `Ops[1]` and `Ops[2]` as floats and writes `Ops[0]`, in a loop that the
// compiler can vectorize. The lambda may take the `Inst` first.

#ifndef CULOOM_SIM_INSTRUCTIONS_LANEWISE_H
#define CULOOM_SIM_INSTRUCTIONS_LANEWISE_H

#include "Device/Warp.h"
#include <cmath>
#include <type_traits>
#include <utility>

namespace culoom::sim {

template <typename T> T fromBits(uint64_t Bits) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(uint32_t(Bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(Bits);
  else if constexpr (std::is_same_v<T, bool>)
    return Bits & 1;
  else
    return T(Bits);
}

/// A GPU makes one single-precision NaN, whatever the operands were.
template <typename T> uint64_t toBits(T Value) {
  if constexpr (std::is_same_v<T, float>)
    return std::isnan(Value) ? 0x7fffffffU : std::bit_cast<uint32_t>(Value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<uint64_t>(Value);
  else
    return uint64_t(Value);
}

/// Sets \p Target to `Value(Lane)` in the executing lanes.
template <typename Fn>
[[gnu::always_inline]] inline void writeLanes(Warp &W, Slot Target, Fn Value) {
  Row &Out = W[Target];
  if (W.Mask != AllLanes) {
    for (unsigned Lane : bitsOf(W.Mask))
      Out[Lane] = Value(Lane);
    return;
  }
  // The target may be a source too, which would defeat the vectorizer.
  Row Result;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Result[Lane] = Value(Lane);
  Out = Result;
}

namespace detail {

template <typename Fn, typename... Args, size_t... Index>
void applyToLanes(Warp &W, const Inst &I, std::index_sequence<Index...>) {
  [[maybe_unused]] const std::array<const Row *, sizeof...(Args)> In = {
      &W[I.Ops[Index + 1]]...};
  writeLanes(W, I.Ops[0], [&](unsigned Lane) {
    if constexpr (std::is_invocable_v<Fn, const Inst &, Args...>)
      return toBits(Fn()(I, fromBits<Args>((*In[Index])[Lane])...));
    else
      return toBits(Fn()(fromBits<Args>((*In[Index])[Lane])...));
  });
}

template <typename Fn, typename... Args> void apply(Warp &W, const Inst &I) {
  applyToLanes<Fn, Args...>(W, I, std::index_sequence_for<Args...>());
}

template <typename Fn, typename Result, typename... Args>
Handler handlerOf(Result (Fn::*)(Args...) const) {
  return apply<Fn, Args...>;
}

template <typename Fn, typename Result, typename... Args>
Handler handlerOf(Result (Fn::*)(const Inst &, Args...) const) {
  return apply<Fn, Args...>;
}

} // namespace detail

template <typename Fn> Handler lanewise(Fn) {
  return detail::handlerOf(&Fn::operator());
}

/// Calls `Make(T())` for whichever of the \p Candidates is the C++ type of \p Ty,
/// and returns null if none is.
template <typename... Candidates, typename Fn>
Handler forOneOf(Type Ty, Fn Make) {
  Handler Found = nullptr;
  auto Try = [&]<typename T>(T Zero) {
    if (Ty.isInteger() && Ty.Count == 1 && Ty.bytes() == sizeof(T) &&
        Ty.isSigned() == std::is_signed_v<T>)
      Found = Make(Zero);
  };
  (Try(Candidates()), ...);
  return Found;
}

/// For the types that PTX computes in.
template <typename Fn> Handler forInteger(Type Ty, Fn Make) {
  return forOneOf<int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>(
      Ty, Make);
}

/// For those too that it only loads, stores and converts.
template <typename Fn> Handler forIntegerOrByte(Type Ty, Fn Make) {
  return Ty.Bits == 8 ? forOneOf<int8_t, uint8_t>(Ty, Make)
                      : forInteger(Ty, Make);
}

/// Extends the low bits of \p Bits as a value of type \p Ty.
inline uint64_t extend(uint64_t Bits, Type Ty) {
  unsigned Unused = 64 - 8 * Ty.bytes();
  return Ty.isSigned() ? uint64_t(int64_t(Bits << Unused) >> Unused)
                       : Bits << Unused >> Unused;
}

} // namespace culoom::sim

#endif
