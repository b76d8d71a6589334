// The products of tiles.cu, handed to cuBLAS.
#ifndef BENCH_NO_CUBLAS
#define CULOOM_CUBLAS
#endif

#include "tiles.h"

namespace loops {

void handedProduct(int m, int n, int depth, const float *a, const float *b,
                   float *c, cudaStream_t s) {
#pragma culoom map_reduce device(a, b, c) stream(s) async
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < depth; ++k)
        sum += a[i * depth + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void handedHalfProduct(int m, int n, int depth, const __half *a,
                       const __half *b, float *c, cudaStream_t s) {
#pragma culoom map_reduce device(a, b, c) stream(s) async
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < depth; ++k)
        sum += __half2float(a[i * depth + k]) * __half2float(b[k * n + j]);
      c[i * n + j] = sum;
    }
}

} // namespace loops
