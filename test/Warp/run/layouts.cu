// Layouts, element types and the ways that a word travels.
// RUN: %differential %s %t
// COUNT: shared_bytes == 0 and local_requests == 0
// RUN: %culoom %s -o %t.cu -- -I%S/../../support
// RUN: %nvcc -ptx %t.cu -o %t.ptx
// RUN: ptxas -v -arch=sm_90 %t.ptx -o %t.cubin 2>&1 | FileCheck %s --implicit-check-not="{{[1-9][0-9]*}} bytes stack"
// CHECK: 0 bytes stack frame
#include "kernel.h"
#include <cooperative_groups.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

__global__ void halo(const float *in, float *out) {
#pragma culoom warp
  __shared__ float line[3][35];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = i & 31, warp = threadIdx.x >> 5;
  line[warp][lane + 1] = in[i + 1];
  if (lane == 0)
    line[warp][0] = in[i];
  if (lane == 31)
    line[warp][33] = in[i + 2];
  __syncwarp();
  out[i] = line[warp][lane] * line[warp][lane + 1] * line[warp][lane + 2];
}

__global__ void interleaved(const int *in, int *out) {
#pragma culoom warp
  __shared__ int slots[4][64];
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  const int i = blockIdx.x * 64 + threadIdx.x;
  const int first = tile.meta_group_rank() * tile.size();
#pragma unroll
  for (int k = 0; k < 4; ++k)
    slots[k][threadIdx.x] = in[4 * i + k];
  tile.sync();
  int best = -999;
#pragma unroll
  for (int k = 0; k < 4; ++k)
    best = max(best, slots[k][first + (tile.thread_rank() + k) % 8] - k);
  out[i] = best;
}

template <class T, int N> __global__ void transposed(const T *in, T *out) {
#pragma culoom warp
  __shared__ T square[64 / N][N][N + 1];
  const int group = threadIdx.x / N, lane = threadIdx.x % N;
  const int base = (blockIdx.x * (64 / N) + group) * N * N;
  for (int k = 0; k < N; ++k)
    square[group][k][lane] = in[base + k * N + lane];
  __syncwarp();
  for (int k = 0; k < N; ++k)
    out[base + k * N + lane] = square[group][lane][k];
}

// Each lane stores to another's element, at a distance known only at run time.
__global__ void pushed(const int *in, int *out) {
#pragma culoom warp
  __shared__ int ring[2][32];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int i = blockIdx.x * 64 + threadIdx.x;
  ring[warp][lane] = in[i];
  __syncwarp();
  if (lane % 3)
    ring[warp][(lane + blockIdx.x + 5) % 32] *= in[i + 200];
  __syncwarp();
  out[i] = ring[warp][lane];
}

__global__ void bitonic(const int *in, int *out) {
#pragma culoom warp
  __shared__ int keys[64];
  const unsigned t = threadIdx.x;
  keys[t] = in[blockIdx.x * 64 + t];
  for (unsigned k = 2; k <= 32; k *= 2)
    for (unsigned j = k / 2; j > 0; j /= 2) {
      __syncthreads();
      const unsigned other = t ^ j;
      if (other > t && (keys[t] > keys[other]) == ((t % 32 & k) == 0)) {
        const int mine = keys[t];
        keys[t] = keys[other];
        keys[other] = mine;
      }
    }
  __syncthreads();
  out[blockIdx.x * 64 + t] = keys[t];
}

struct Best {
  float value;
  short where[2];
};

__device__ Best better(const Best &left, const Best &right) {
  return right.value > left.value ? right : left;
}

__global__ void structs(const float *in, float *out) {
#pragma culoom warp
  __shared__ Best best[32];
  const int t = threadIdx.x;
  Best &mine = best[t];
  mine = {in[blockIdx.x * 32 + t], {short(t), 0}};
  mine.where[1] = short(-t);
  for (int d = 16; d > 0; d >>= 1) {
    __syncwarp();
    if (t < d)
      mine = better(mine, best[t + d]);
  }
  __syncwarp();
  const Best *first = best;
  out[blockIdx.x * 32 + t] = first->value * float(best[0].where[t % 2]);
}

__global__ void narrow(const float *in, float *out) {
#pragma culoom warp
  __shared__ __align__(4) __half pairs[64];
#pragma culoom warp
  __shared__ signed char bytes[32], unused[4];
  const int t = threadIdx.x, i = blockIdx.x * 32 + t;
  ((__half2 *)pairs)[t] = __floats2half2_rn(in[2 * i], in[2 * i + 1]);
  pairs[2 * t] += __float2half(1);
  bytes[t] = (signed char)in[i];
  bytes[t]++;
  __syncwarp();
  out[i] = __half2float(pairs[63 - t]) * float(bytes[t >> 1]);
}

// The loops' bounds come from the launch, and a subscript from data.
__global__ void runtimeBounds(const int *in, int *out) {
#pragma culoom warp
  __shared__ int row[2][96];
  const int lane = threadIdx.x, n = 70 + 11 * int(blockIdx.x);
  int *own = row[threadIdx.y];
  for (int k = lane; k < n; k += 32)
    own[k] = in[threadIdx.y * 96 + k];
  __syncwarp();
  int best = -999;
  for (int k = lane; k < n; k += 32)
    best = max(best, own[-own[k] % n] * own[n - 1 - k] - 9000);
  out[(blockIdx.x * 2 + threadIdx.y) * 32 + lane] = best;
}

__global__ void operands(const int *in, int *out) {
#pragma culoom warp
  __shared__ int pair[48][2];
  const int t = threadIdx.x;
  pair[t][0] = in[t];
  asm("mul.lo.s32 %0, %1, 3; add.s32 %1, %1, 2;"
      : "=r"(pair[t][1]), "+r"(pair[t][0]));
  __syncthreads();
  out[blockIdx.x * 48 + t] = pair[t ^ 15][0] * pair[t / 32 * 32][1];
}

int main() {
  LAUNCH(float, halo, 96);
  LAUNCH(int, interleaved, 64);
  LAUNCH(float, (transposed<float, 4>), 64);
  LAUNCH(float, (transposed<float, 16>), 64);
  LAUNCH(int, pushed, 64);
  LAUNCH(int, bitonic, 64);
  LAUNCH(float, structs, 32);
  LAUNCH(float, narrow, 32);
  LAUNCH(int, runtimeBounds, dim3(32, 2));
  LAUNCH(int, operands, 48);
}
