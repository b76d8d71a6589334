//===- AsyncCopy.cuh - From global to shared memory, past the registers ---===//

#ifndef CULOOM_RUNTIME_DEVICE_ASYNCCOPY_CUH
#define CULOOM_RUNTIME_DEVICE_ASYNCCOPY_CUH

#include "BatchedAccess.cuh"

namespace culoom::detail {

CULOOM_DEVICE unsigned sharedAddress(const void *Pointer) {
  return unsigned(__cvta_generic_to_shared(Pointer));
}

/// Starts a copy from global to shared memory. Where the GPU can't do that for
/// this type, it copies at once. \p Skipped elements are added to \p Into.
template <int Skipped = 0, class Value>
CULOOM_DEVICE void startCopy(Value *Into, const Value *From) {
#if __CUDA_ARCH__ >= 800
  if constexpr (alignof(Value) >= 4) {
    constexpr unsigned Piece = least<unsigned>(alignof(Value), VectorBytes);
#pragma unroll
    for (unsigned Done = 0; Done < sizeof(Value); Done += Piece) {
      const unsigned Target = sharedAddress(Into) + Done;
      const auto Source = __cvta_generic_to_global(From) + Done;
      if constexpr (Piece == VectorBytes)
        asm volatile(
            "cp.async.cg.shared.global [%0+%2], [%1], 16;" ::"r"(Target),
            "l"(Source), "n"(Skipped * int(sizeof(Value))));
      else
        asm volatile(
            "cp.async.ca.shared.global [%0+%3], [%1], %2;" ::"r"(Target),
            "l"(Source), "n"(Piece), "n"(Skipped * int(sizeof(Value))));
    }
  } else
#endif
    Into[Skipped] = *From;
}

/// Closes a group of copies, and waits for all but the last \p Pending groups.
template <int Pending = 0> CULOOM_DEVICE void awaitCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_DEVICE_ASYNCCOPY_CUH
