//===- Support.cuh - Macros and arithmetic that every part uses -----------===//

#ifndef CULOOM_RUNTIME_SUPPORT_CUH
#define CULOOM_RUNTIME_SUPPORT_CUH

#include <cuda_runtime.h>
#include <type_traits>

#define CULOOM_DEVICE __device__ __forceinline__
#define CULOOM_SHARED __host__ __device__ __forceinline__

// The host's side of the runtime is defined in each file that includes it. With
// CULOOM_LINK_RUNTIME it is only declared, and runtime.cpp defines it. nvcc's
// pass for the device needs no definition.
#if defined(CULOOM_LINK_RUNTIME) || defined(__CUDA_ARCH__)
#define CULOOM_HOST
#else
#define CULOOM_HOST inline
#define CULOOM_DEFINES_HOST
#endif

/// For code that an `async` region on device memory doesn't run. It isn't
/// inlined, so that each file compiles it once, and quickly.
#define CULOOM_COLD __attribute__((__cold__, __noinline__))

/// For code that only verifying or tracing runs. It is a quarter of the host's
/// side, and GCC compiles it faster with fewer passes.
#if __has_attribute(__optimize__)
#define CULOOM_RARE CULOOM_COLD __attribute__((__optimize__("O1")))
#else
#define CULOOM_RARE CULOOM_COLD
#endif

namespace culoom {

using Count = unsigned long long;

/// Lets generated code declare `Same<int[4]> name`, with the name last.
template <class Type> using Same = Type;

/// The size of an array's innermost elements: 4 for `float (*)[8]`.
template <class Pointer>
inline constexpr Count PointeeBytes =
    sizeof(std::remove_all_extents_t<std::remove_pointer_t<Pointer>>);

namespace detail {

inline constexpr unsigned WarpLanes = 32, BlockThreads = 256;
inline constexpr int VectorBytes = 16;

template <class Pointer>
using FlatElement =
    std::remove_cv_t<std::remove_all_extents_t<std::remove_pointer_t<Pointer>>>;

/// std::declval, which Clang doesn't let device code name.
template <class Type> __host__ __device__ Type &&anyValue();

/// Storage for a value whose type may have no default constructor.
template <class Type> union Uninitialized {
  CULOOM_DEVICE Uninitialized() {} // NOLINT(modernize-use-equals-default)
  Type Value;
};

template <class Number>
CULOOM_SHARED constexpr Number least(Number Left, Number Right) {
  return Right < Left ? Right : Left;
}
template <class Number>
CULOOM_SHARED constexpr Number most(Number Left, Number Right) {
  return Left < Right ? Right : Left;
}
template <class Number>
CULOOM_SHARED constexpr Number divideUp(Number Amount, Number Unit) {
  return Amount ? (Amount - 1) / Unit + 1 : 0;
}

} // namespace detail
} // namespace culoom

#endif // CULOOM_RUNTIME_SUPPORT_CUH
