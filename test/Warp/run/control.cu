// Lanes that branch, loop and return differently still reach every shuffle.
// RUN: %differential %s %t
// COUNT: shared_bytes == 0 and local_requests == 0
// RUN: %culoom %s -o %t.cu -- -I%S/../../support
// RUN: %nvcc -ptx %t.cu -o %t.ptx
// RUN: ptxas -v -arch=sm_90 %t.ptx -o %t.cubin 2>&1 | FileCheck %s --implicit-check-not="{{[1-9][0-9]*}} bytes stack"
// CHECK: 0 bytes stack frame
#include "kernel.h"

__global__ void earlyReturn(const int *in, int *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % 32;
  if (i >= 101 + in[0] % 2)
    return;
#pragma culoom warp
  __shared__ int seen[64];
  seen[threadIdx.x] = in[i];
  __syncthreads();
  const int before = lane ? seen[threadIdx.x - 1] : in[i + 500];
  out[i] = before * seen[threadIdx.x];
}

__global__ void jumps(const int *in, int *out) {
#pragma culoom warp
  __shared__ int next[2][32];
  const int warp = threadIdx.x / 32, i = blockIdx.x * 64 + threadIdx.x;
  next[warp][threadIdx.x % 32] = in[i];
  __syncwarp();
  int at = i, steps = 0;
  while (next[warp][at & 31] < -9) {
    at += next[warp][(at + 1) & 31];
    if (++steps % 3 == 0)
      continue;
    for (int k = 0; k < 3; ++k)
      if (at % 23 == k - 5) {
        out[i] = -steps;
        return;
      }
    if (steps > 6)
      break;
    out[i + 128] -= next[warp][steps];
  }
  do
    at = at / 2 + next[warp][in[at & 63] & 31] % 2;
  while (at < -40);
  out[i] = at * 100 + steps;
}

#define STEP(d)                                                                \
  if (lane < (d))                                                              \
    part[t] = fmaxf(part[t], part[t + (d)]);

__global__ void macros(const float *in, float *out) {
  _Pragma("culoom warp") __shared__ volatile float part[128];
  const int t = threadIdx.x, lane = t % 16, i = blockIdx.x * blockDim.x + t;
  part[t] = in[i];
  STEP(8) STEP(4) STEP(2) STEP(1) if (lane == 0) out[i / 16] = part[t];
}

template <int Width, class T>
__device__ T runningProduct(volatile T *row, int lane, int count) {
  for (int d = 1; d < count; d *= 2)
    if (lane % Width >= d)
      row[lane] *= row[lane - d];
  return row[lane];
}

namespace rows {
constexpr int shift = 2;
template <class T> __device__ void fill(T (&row)[32], int lane, T value) {
  row[lane] = value + shift;
}
} // namespace rows

__global__ void helpers(const unsigned *in, unsigned *out) {
#pragma culoom warp
  __shared__ unsigned first[2][32], second[2][32];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int i = blockIdx.x * 64 + threadIdx.x;
  rows::fill(first[warp], lane, in[i]);
  rows::fill(second[warp], lane, in[i + 128]);
  out[i] = runningProduct<32>(first[warp], lane, 32) ^
           runningProduct<8>(&second[warp][0], lane, 8);
}

// The directive is in a function that is called twice.
__device__ float warpMaximum(float value) {
#pragma culoom warp
  __shared__ float scratch[64];
  const int t = threadIdx.x;
  scratch[t] = value;
  for (int bit = 16; bit; bit /= 2) {
    __syncwarp();
    const float other = scratch[t ^ bit];
    __syncwarp();
    scratch[t] = fmaxf(scratch[t], other);
  }
  return scratch[t];
}

__global__ void twice(const float *in, float *out) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  const float most = warpMaximum(in[i] - 3);
  out[i] = warpMaximum(in[i + 128] * -most);
}

// The barrier also orders global memory, in a branch that the shuffle splits.
__global__ void keptBarrier(const int *in, int *out) {
#pragma culoom warp
  __shared__ int mine[32];
  const int t = threadIdx.x, base = blockIdx.x * 64;
  const auto scaled = [&](int value) { return value * (t + 1); };
  if (t < 20) {
    mine[t] = out[base + t] = scaled(in[base + t]);
    __syncthreads();
    out[base + 32 + t] = out[base + 19 - t] * mine[(t + 7) % 20];
  }
}

int main() {
  LAUNCH(int, earlyReturn, 64);
  LAUNCH(int, jumps, 64);
  LAUNCH(float, macros, 128);
  LAUNCH(float, macros, 64);
  LAUNCH(unsigned, helpers, 64);
  LAUNCH(float, twice, 64);
  LAUNCH(int, keptBarrier, 32);
}
