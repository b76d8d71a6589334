// Kernels in the styles of well-known samples and papers.
// RUN: %differential %s %t
// COUNT: shared_bytes == 0 and local_requests == 0
#include "kernel.h"
#include <cassert>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
#define WARP_SIZE 32
#define BLOCK 128
constexpr float kScale = 0.5f;
__constant__ float coef[3] = {1, 2, 3};
struct Params {
  int n;
  float eps;
};
__device__ __forceinline__ unsigned lane_id() {
  unsigned r;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(r));
  return r;
}
__device__ inline float3 operator+(const float3 &a, const float3 &b) {
  return make_float3(a.x + b.x, a.y + b.y, a.z + b.z);
}
__device__ inline void operator+=(float3 &a, float3 b) { a = a + b; }

__global__ void spmv(const float *in, float *out) {
#pragma culoom warp
  __shared__ volatile float sdata[BLOCK];
#pragma culoom warp
  __shared__ volatile int ptrs[BLOCK / WARP_SIZE][2];
  const int thread_id = BLOCK * blockIdx.x + threadIdx.x;
  const int thread_lane = threadIdx.x & (WARP_SIZE - 1);
  const int warp_id = thread_id / WARP_SIZE;
  const int warp_lane = threadIdx.x / WARP_SIZE;
  const int num_warps = (BLOCK / WARP_SIZE) * gridDim.x;
  for (int row = warp_id; row < 19; row += num_warps) {
    if (thread_lane < 2)
      ptrs[warp_lane][thread_lane] =
          (row + thread_lane) * 50 + (int)in[row + thread_lane] / 4 + 30;
    const int row_start = ptrs[warp_lane][0];
    const int row_end = ptrs[warp_lane][1];
    float sum = 0;
    for (int jj = row_start + thread_lane; jj < row_end; jj += WARP_SIZE)
      sum += __ldg(&in[jj]) * coef[jj % 3];
    sdata[threadIdx.x] = sum;
    if (thread_lane < 16) {
      sdata[threadIdx.x] = sum = sum + sdata[threadIdx.x + 16];
      sdata[threadIdx.x] = sum = sum + sdata[threadIdx.x + 8];
      sdata[threadIdx.x] = sum = sum + sdata[threadIdx.x + 4];
      sdata[threadIdx.x] = sum = sum + sdata[threadIdx.x + 2];
      sdata[threadIdx.x] = sum = sum + sdata[threadIdx.x + 1];
    }
    if (thread_lane == 0)
      atomicAdd(out + row, sdata[threadIdx.x]);
  }
}

__global__ void nbody(const float *in, float *out, Params p) {
#pragma culoom warp
  __shared__ float3 pos[BLOCK / 32][32];
  auto block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  int w = warp.meta_group_rank();
  assert(p.n > 0);
  float3 acc = {0, 0, 0};
  for (int tile = 0; tile < p.n; tile += warpSize) {
    int j = tile + lane_id();
    pos[w][lane_id()] = j < p.n ? make_float3(in[j], in[j + 1], in[j + 2])
                                : make_float3(0, 0, 0);
    pos[w][lane_id()] += make_float3(1, 2, 3);
    pos[w][lane_id()].y *= kScale;
    warp.sync();
    int count = min(32, p.n - tile);
    for (int k = 0; k < count; k++) {
      acc += pos[w][k];
      if (acc.x < -1e9f)
        printf("low\n");
    }
    warp.sync();
  }
  out[i] = acc.x * in[i] + acc.y + acc.z + p.eps;
}

inline __device__ unsigned warpScan(unsigned idata, volatile unsigned *s_Data,
                                    unsigned size) {
  unsigned pos = 2 * threadIdx.x - (threadIdx.x & (size - 1));
  s_Data[pos] = 0;
  pos += size;
  s_Data[pos] = idata;
  for (unsigned offset = 1; offset < size; offset <<= 1)
    s_Data[pos] += s_Data[pos - offset];
  return s_Data[pos];
}

__global__ void scan(const unsigned *in, unsigned *out) {
#pragma culoom warp
  static __shared__ unsigned s[2 * BLOCK];
  in += blockIdx.x * BLOCK;
  out += blockIdx.x * BLOCK;
  out[threadIdx.x] = warpScan(in[threadIdx.x], s, 32);
}

template <class T, int N, bool Flip>
__global__ void generic(const T *in, T *out) {
  using Row = T[N];
#pragma culoom warp
  __shared__ Row buf[2][2];
  int w = threadIdx.x / 32, l = threadIdx.x % 32, cur = 0;
  for (int k = l; k < N; k += 32)
    buf[w][0][k] = in[w * N + k];
  for (int step = 0; step < 3; ++step) {
    __syncwarp();
    for (int k = l; k < N; k += 32) {
      T left = buf[w][cur][max(k - 1, 0)];
      if constexpr (Flip)
        left = -left + buf[w][cur][N - 1 - k];
      buf[w][cur ^ 1][k] = left + buf[w][cur][k];
    }
    cur ^= 1;
  }
  switch (blockIdx.x) {
  case 0:
    out[threadIdx.x] = buf[w][cur][l];
    break;
  default:
    out[64 + threadIdx.x] = buf[w][0][l];
  }
}

__global__ void t32(const float *in, float *out) {
#pragma culoom warp
  __shared__ float tile[32][33];
  int x = threadIdx.x;
  for (int j = 0; j < 32; ++j)
    tile[j][x] = in[j * 32 + x];
  __syncthreads();
  for (int j = 0; j < 32; ++j)
    out[blockIdx.x * 1024 + j * 32 + x] = tile[x][j];
}

int main() {
  LAUNCH(float, spmv, BLOCK);
  {
    Buffers<float> b("nbody");
    dim3 threads(BLOCK);
    nbody<<<2, threads>>>(b.in, b.out, {70, 1});
  }
  LAUNCH(unsigned, scan, BLOCK);
  LAUNCH(double, (generic<double, 64, true>), 64);
  LAUNCH(float, (generic<float, 40, false>), 64);
  LAUNCH(float, t32, 32);
}
