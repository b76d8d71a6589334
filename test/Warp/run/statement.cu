// array(s) takes one statement's part of an array that the whole block uses.
// RUN: %differential %s %t
// COUNT: shuffles > 0 and local_requests == 0
// RUN: %culoom %s -o %t.cu -- -I%S/../../support
// RUN: %nvcc -ptx %t.cu -o %t.ptx
// RUN: ptxas -v -arch=sm_90 %t.ptx -o %t.cubin 2>&1 | FileCheck %s --implicit-check-not="{{[1-9][0-9]*}} bytes stack"
// CHECK: 0 bytes stack frame
#include "kernel.h"

template <unsigned Threads>
__device__ void lastWarp(volatile unsigned *data, unsigned t) {
  if (Threads >= 64)
    data[t] *= data[t + 32];
  data[t] *= data[t + 16];
  data[t] *= data[t + 8];
  data[t] *= data[t + 4];
  data[t] *= data[t + 2];
  data[t] *= data[t + 1];
}

template <unsigned Threads>
__global__ void product(const unsigned *in, unsigned *out) {
  extern __shared__ unsigned data[];
  const unsigned t = threadIdx.x;
  data[t] = in[blockIdx.x * Threads + t];
  __syncthreads();
  for (unsigned half = Threads / 2; half > 32; half /= 2) {
    if (t < half)
      data[t] *= data[t + half];
    __syncthreads();
  }
#pragma culoom warp array(data)
  if (t < 32)
    lastWarp<Threads>(data, t);
  if (t == 0)
    out[blockIdx.x] = data[0];
}

// The second warp scans, from within its branch, and the others see the result.
__global__ void scanTotals(const int *in, int *out) {
  __shared__ int totals[24];
  const int t = threadIdx.x, lane = t % 32;
  if (t % 4 == 0)
    totals[t / 4] = in[blockIdx.x * 96 + t];
  __syncthreads();
  if (t / 32 == 1) {
#pragma culoom warp array(totals)
#pragma unroll
    for (int d = 1; d < 24; d *= 2) {
      const int before = lane >= d && lane < 24 ? totals[lane - d] : -999;
      __syncwarp();
      if (lane < 24)
        totals[lane] = max(totals[lane], before);
      __syncwarp();
    }
  }
  __syncthreads();
  out[blockIdx.x * 96 + t] = totals[t / 4];
}

// Half of the warp skips the statement, but holds what it reads.
__global__ void underBranch(const int *in, int *out) {
  __shared__ int halves[32];
  const int t = threadIdx.x;
  const auto [first, second] = make_int2(in[t], in[t + 32]);
  halves[t] = first;
  __syncthreads();
  if (t < 16)
#pragma culoom warp array(halves)
    halves[t] *= halves[t + 16];
  else
    out[64 + blockIdx.x * 32 + t] = second;
  __syncthreads();
  out[blockIdx.x * 32 + t] = halves[31 - t];
}

// No group has a neighbor that takes part.
__global__ void oddGroups(const int *in, int *out) {
  __shared__ int rows[12][9];
  const int t = threadIdx.x, lane = t % 8, group = t / 8;
  rows[group][lane] = in[t];
  __syncthreads();
#pragma culoom warp width(8) array(rows)
  if (group % 2)
    rows[group][lane] += lane;
  __syncthreads();
  out[blockIdx.x * 96 + t] = rows[11 - group][lane ^ 1];
}

// The parts are unevenly spaced, so each warp has registers for another's.
__global__ void unevenParts(const int *in, int *out) {
  __shared__ int parts[160];
  const int t = threadIdx.x, warp = t / 32, at = warp * warp * 32 + t % 32;
  parts[at] = in[t];
  __syncthreads();
#pragma culoom warp array(parts)
  {
    const int other = parts[at ^ 1];
    __syncwarp();
    parts[at] += 3 * other;
  }
  __syncthreads();
  out[blockIdx.x * 96 + t] = parts[at];
}

// The last warp writes beside the statement, where it would go on.
__global__ void partialWarp(const int *in, int *out) {
  __shared__ int line[64];
  const int t = threadIdx.x;
  if (t < 64)
    line[t] = in[t];
  __syncthreads();
  if (t >= 80)
    line[t - 32] = t;
#pragma culoom warp array(line)
  if (t < 48)
    line[t] *= 2;
  __syncthreads();
  out[blockIdx.x * 96 + t] = line[t % 64];
}

int main() {
  LAUNCH(int, oddGroups, 96);
  LAUNCH(int, unevenParts, 96);
  LAUNCH(int, partialWarp, 96);
  LAUNCH(int, underBranch, 32);
  LAUNCH(unsigned, product<256>, 256, 256 * sizeof(unsigned));
  LAUNCH(unsigned, product<64>, 64, 64 * sizeof(unsigned));
  LAUNCH(int, scanTotals, 96);
}
