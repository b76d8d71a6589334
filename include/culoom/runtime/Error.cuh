//===- Error.cuh - Where failures go --------------------------------------===//

#ifndef CULOOM_RUNTIME_ERROR_CUH
#define CULOOM_RUNTIME_ERROR_CUH

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#ifndef CULOOM_ON_ERROR
#define CULOOM_ON_ERROR(Code, File, Line)                                      \
  (std::fprintf(stderr, "%s:%d: culoom: CUDA error %d: %s\n", File, Line,      \
                int(Code), cudaGetErrorString(Code)),                          \
   std::abort())
#endif

namespace culoom::detail {

inline bool meansNoDevice(cudaError_t Code) {
  return Code == cudaErrorNoDevice || Code == cudaErrorInsufficientDriver ||
         Code == cudaErrorStubLibrary;
}

/// Static, since each source file may have its own CULOOM_ON_ERROR.
[[noreturn]] static inline void raise([[maybe_unused]] cudaError_t Code,
                                      [[maybe_unused]] const char *File,
                                      [[maybe_unused]] int Line) {
  CULOOM_ON_ERROR(Code, File, Line);
  std::abort();
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_ERROR_CUH
