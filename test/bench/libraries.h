// What the peers need in order to call CUB and cuBLAS.
#pragma once

#include "harness.h"

#ifndef BENCH_NO_CUBLAS
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>
#endif

namespace bench {

/// CUB's temporary storage. One block serves every call, so that no call pays
/// for a size query or an allocation.
struct Scratch {
  size_t Bytes = size_t(64) << 20;
  void *Memory = allocate<char>(Bytes);
};

inline Scratch &scratch() {
  static Scratch S;
  return S;
}

// The simulator can't run cuBLAS.
#ifdef BENCH_NO_CUBLAS
constexpr bool HasCublas = false;
#else
constexpr bool HasCublas = true;

inline void require(cublasStatus_t Status) {
  if (Status == CUBLAS_STATUS_SUCCESS)
    return;
  std::fprintf(stderr, "bench: %s\n", cublasGetStatusString(Status));
  std::exit(1);
}

inline cublasHandle_t
cublas(cudaStream_t Stream,
       cublasPointerMode_t Mode = CUBLAS_POINTER_MODE_HOST) {
  static cublasHandle_t Handle = nullptr;
  static cudaStream_t Current = nullptr;
  if (!Handle)
    require(cublasCreate(&Handle));
  if (Stream != Current)
    require(cublasSetStream(Handle, Stream));
  Current = Stream;
  require(cublasSetPointerMode(Handle, Mode));
  return Handle;
}
#endif

} // namespace bench
