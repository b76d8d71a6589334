//===- einsum.cuh - What the body of an einsum needs beside its kernels ---===//

#ifndef CULOOM_EINSUM_CUH
#define CULOOM_EINSUM_CUH

#include "runtime/Error.cuh"
#include "runtime/Range.cuh"

namespace culoom {
namespace detail {

template <class Operand, class = void> struct Elements {
  using Type = std::remove_all_extents_t<Operand>;
};
template <class Operand>
struct Elements<Operand, std::void_t<typename Operand::mapping_type>> {
  using Type = typename Operand::value_type;
};

} // namespace detail

/// The elements of an mdspan or a C array. A scalar is its own.
template <class Operand>
using ElementOf =
    typename detail::Elements<std::remove_reference_t<Operand>>::Type;

template <class Counter, class Size> constexpr Counter sizeAs(Size Given) {
  return Counter(Given);
}

[[noreturn]] static inline void rejectSizes(const char *File, int Line) {
  detail::raise(cudaErrorInvalidValue, File, Line);
}

/// Waits for what was queued before a loop on the host, if there is a GPU to
/// wait for.
static inline void awaitStream(cudaStream_t Queue, const char *File, int Line) {
  const cudaError_t Code = cudaStreamSynchronize(Queue);
  if (Code && !detail::meansNoDevice(Code))
    detail::raise(Code, File, Line);
}

} // namespace culoom

#endif // CULOOM_EINSUM_CUH
