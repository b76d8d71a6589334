// RUN: %differential %s %t
// COUNT: shuffles > 0 and shared_bytes > 0
// The copies that `warp` and `coalesce` make of helpers keep their scopes.
#include <cstdio>

constexpr int weight = 2;
#define BIAS 1
__device__ int weighted(const int *m, int at) { return m[at] * weight + BIAS; }
#undef BIAS
#define BIAS 50

namespace lib {
using value = int;
constexpr int distance = 1;
__device__ inline value twice(value v) { return 2 * v; }
__device__ value neighbour(const value *row, int lane) {
  return twice(row[lane ^ distance]) * weight;
}
__device__ value element(const value *m, int at) { return twice(m[at]); }
} // namespace lib

namespace app {
using value = float;
constexpr int weight = 100, distance = 2;
__device__ inline int twice(int v) { return 3 * v; }

#pragma culoom coalesce
__global__ void sums(int rows, int cols, const int *m, int *out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  int total = BIAS;
  if (row >= rows)
    return;
  for (int k = 0; k < cols; ++k)
    total += weighted(m, row * cols + k) + lib::element(m, row * cols + k);
  out[row] = total + weight;
}

__global__ void swaps(int *v) {
#pragma culoom warp
  __shared__ int row[32];
  row[threadIdx.x] = v[threadIdx.x];
  __syncwarp();
  v[threadIdx.x] =
      lib::neighbour(row, threadIdx.x) + twice(distance) + value(lib::distance);
}
} // namespace app

int main() {
  int *m, *out;
  cudaMallocManaged(&m, 64 * 100 * sizeof(int));
  cudaMallocManaged(&out, 64 * sizeof(int));
  for (int i = 0; i < 6400; ++i)
    m[i] = i % 11;
  app::sums<<<1, 64>>>(64, 100, m, out);
  app::swaps<<<1, 32>>>(out);
  cudaDeviceSynchronize();
  for (int i = 0; i < 64; i += 7)
    std::printf("%d\n", out[i]);
}
