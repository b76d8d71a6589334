//===- Fields.cuh - What makes a field act as its variable did ------------===//

#ifndef CULOOM_RUNTIME_FIELDS_CUH
#define CULOOM_RUNTIME_FIELDS_CUH

#include "Support.cuh"

namespace culoom {

/// An object of zeros. No constructor runs, since the class may have none
/// without arguments, or only the host's.
template <class Value> CULOOM_SHARED Value blank() {
  union Storage {
    CULOOM_SHARED Storage() : Bytes() {}

    char Bytes[sizeof(Value)];
    Value Held;
  } Zeros;
  return Zeros.Held;
}

/// A field that stands for a const variable.
template <class Value>
__host__ __device__ constexpr const Value &asConst(const Value &Field) {
  // It is only ever an argument, which a temporary outlives.
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter)
  return Field;
}

/// The value of a variable that may not have been given one yet.
template <class Value> Value current(Value &Variable) {
  asm volatile("" : : "r"(&Variable) : "memory");
  return Variable;
}

/// The generated struct that a kernel has left at \p Address.
template <class Loop>
__host__ __device__ const Loop *asCopyOf(const Loop *, const void *Address) {
  return static_cast<const Loop *>(Address);
}

/// A captured variable's type, with an array as a pointer to its first row.
template <class Type> using Capture = std::decay_t<Type>;

/// A dimension of the rows that a pointer points to.
template <class Pointer, unsigned Dimension>
inline constexpr Count Extent =
    std::extent_v<std::remove_pointer_t<Pointer>, Dimension>;

/// The start value of an element that is kept in a register.
template <class Value>
__device__ std::remove_const_t<Value> loadIf(bool Touched, Value *Element) {
  return Touched ? *Element : blank<std::remove_const_t<Value>>();
}

} // namespace culoom

#endif // CULOOM_RUNTIME_FIELDS_CUH
