#include "kernels.h"

#ifndef KERNEL_SET
#define KERNEL_SET after
#endif

namespace kernels {
namespace {

__global__ void stencil(const float *__restrict__ x, float *__restrict__ out) {
#pragma culoom warp
  __shared__ float window[Threads / 32][32 + Taps - 1];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int i = blockIdx.x * Threads + threadIdx.x;
  window[warp][lane] = x[i];
  if (lane < Taps - 1)
    window[warp][32 + lane] = x[i + 32];
  __syncwarp();
  float sum = 0;
  for (int k = 0; k < Taps; ++k)
    sum += float(k + 1) * window[warp][lane + k];
  out[i] = sum;
}

// Of each 32 elements.
__global__ void scan(const float *__restrict__ x, float *__restrict__ out) {
#pragma culoom warp
  __shared__ float sums[Threads];
  const int t = threadIdx.x, i = blockIdx.x * Threads + t;
  sums[t] = x[i];
  for (int d = 1; d < 32; d *= 2) {
    __syncwarp();
    const float before = t % 32 >= d ? sums[t - d] : 0;
    __syncwarp();
    sums[t] += before;
  }
  out[i] = sums[t];
}

// Eight lanes to a row.
__global__ void sparse(int rows, const float *__restrict__ values,
                       const float *__restrict__ x, float *__restrict__ out) {
#pragma culoom warp
  __shared__ float partial[Threads];
  const int t = threadIdx.x, lane = t % 8;
  const int row = (blockIdx.x * Threads + t) / 8;
  float sum = 0;
  for (int j = rowStart(row) + lane; j < rowStart(row + 1); j += 8)
    sum += values[j] * x[columnOf(j, rows)];
  partial[t] = sum;
  for (int d = 4; d > 0; d /= 2) {
    __syncwarp();
    if (lane < d)
      partial[t] += partial[t + d];
  }
  if (lane == 0)
    out[row] = partial[t];
}

// Of each square of Side by Side elements.
__global__ void transpose(const float *__restrict__ x,
                          float *__restrict__ out) {
#pragma culoom warp
  __shared__ float square[Threads / Side][Side][Side + 1];
  const int group = threadIdx.x / Side, lane = threadIdx.x % Side;
  const int first = (blockIdx.x * (Threads / Side) + group) * Side * Side;
  for (int k = 0; k < Side; ++k)
    square[group][k][lane] = x[first + k * Side + lane];
  __syncwarp();
  for (int k = 0; k < Side; ++k)
    out[first + k * Side + lane] = square[group][lane][k];
}

} // namespace

const Set KERNEL_SET = {
    [](int n, const float *x, const float *, float *out, cudaStream_t s) {
      stencil<<<n / Threads, Threads, 0, s>>>(x, out);
    },
    [](int n, const float *x, const float *, float *out, cudaStream_t s) {
      scan<<<n / Threads, Threads, 0, s>>>(x, out);
    },
    [](int n, const float *x, const float *y, float *out, cudaStream_t s) {
      sparse<<<n / 2 / Threads, Threads, 0, s>>>(n / 16, x, y, out);
    },
    [](int n, const float *x, const float *, float *out, cudaStream_t s) {
      transpose<<<n / Side / Threads, Threads, 0, s>>>(x, out);
    }};

} // namespace kernels
