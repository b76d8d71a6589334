// The benchmark's kernels with a warp-private array. Each is built twice.
#pragma once

#include <cuda_runtime.h>

namespace kernels {

constexpr int Threads = 256, Taps = 5, Side = 8;

// The sparse matrix has 7 or 23 entries a row. Its pattern is computed.
__host__ __device__ inline int rowStart(int row) {
  return row * 16 + row * 7 % 16;
}
__host__ __device__ inline int columnOf(int entry, int rows) {
  return (entry / 16 + entry % 16 * 17) & (rows - 1);
}

// n is a power of two, and at least Threads * Side.
using Launch = void (*)(int n, const float *x, const float *y, float *out,
                        cudaStream_t stream);

struct Set {
  Launch stencil, scan, sparse, transpose;
};

// As written, and as rewritten.
extern const Set before, after;

} // namespace kernels
