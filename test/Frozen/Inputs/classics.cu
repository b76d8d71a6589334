// Kernels in the styles of well-known samples and papers.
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

#include <culoom/warp.cuh>
__global__ void spmv(const float *in, float *out) {
  using Lanes = culoom::regs::Lanes<128, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(128, 1, 1), [] {
    printf("culoom: spmv was rewritten for blocks of (128, 1, 1) threads\n");
  });
  using sdata_type = float[BLOCK];
  static_assert(culoom::regs::HasShape<sdata_type, 4, 128>, "sdata was laid out for another type");
  culoom::regs::Registers<sdata_type, culoom::regs::Layout<Lanes, 32, 4, 32, culoom::regs::Run<0, 0, 1, 0, 32>>> sdata_registers;
  [[maybe_unused]] const auto sdata = sdata_registers.array();
  using ptrs_type = int[BLOCK / WARP_SIZE][2];
  static_assert(culoom::regs::HasShape<ptrs_type, 4, 4, 2>, "ptrs was laid out for another type");
  culoom::regs::Registers<ptrs_type, culoom::regs::Layout<Lanes, 32, 4, 2, culoom::regs::Run<0, 0, 1, 0, 2>>> ptrs_registers;
  [[maybe_unused]] const auto ptrs = ptrs_registers.array();
  const int thread_id = BLOCK * blockIdx.x + threadIdx.x;
  const int thread_lane = threadIdx.x & (WARP_SIZE - 1);
  const int warp_id = thread_id / WARP_SIZE;
  const int warp_lane = threadIdx.x / WARP_SIZE;
  const int num_warps = (BLOCK / WARP_SIZE) * gridDim.x;
  for (int row = warp_id; row < 19; row += num_warps) {
    if (thread_lane < 2)
      ptrs[warp_lane][thread_lane] =
          (row + thread_lane) * 50 + (int)in[row + thread_lane] / 4 + 30;
    const int row_start = ptrs[warp_lane][0].shuffle();
    const int row_end = ptrs[warp_lane][1].shuffle();
    float sum = 0;
    for (int jj = row_start + thread_lane; jj < row_end; jj += WARP_SIZE)
      sum += __ldg(&in[jj]) * coef[jj % 3];
    sdata[threadIdx.x] = sum;
    const bool taken = thread_lane < 16;
    {
      const auto sdata_value = sdata[threadIdx.x + 16].shuffle<culoom::regs::Via::Down>();
      if (taken) sdata[threadIdx.x] = sum = sum + sdata_value;
      const auto sdata_value2 = sdata[threadIdx.x + 8].shuffle<culoom::regs::Via::Down>();
      if (taken) sdata[threadIdx.x] = sum = sum + sdata_value2;
      const auto sdata_value3 = sdata[threadIdx.x + 4].shuffle<culoom::regs::Via::Down>();
      if (taken) sdata[threadIdx.x] = sum = sum + sdata_value3;
      const auto sdata_value4 = sdata[threadIdx.x + 2].shuffle<culoom::regs::Via::Down>();
      if (taken) sdata[threadIdx.x] = sum = sum + sdata_value4;
      const auto sdata_value5 = sdata[threadIdx.x + 1].shuffle<culoom::regs::Via::Down>();
      if (taken) sdata[threadIdx.x] = sum = sum + sdata_value5;
    }
    if (thread_lane == 0)
      atomicAdd(out + row, sdata[threadIdx.x].own());
  }
  static_assert((BLOCK) == 128 && (WARP_SIZE) == 32, "the registers were laid out for other values");
}

#include <culoom/warp.cuh>
__global__ void nbody(const float *in, float *out, Params p) {
  using Lanes = culoom::regs::Lanes<128, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(128, 1, 1), [] {
    printf("culoom: nbody was rewritten for blocks of (128, 1, 1) threads\n");
  });
  using pos_type2 = float3[BLOCK / 32][32];
  static_assert(culoom::regs::HasShape<pos_type2, 12, 4, 32>, "pos was laid out for another type");
  culoom::regs::Registers<pos_type2, culoom::regs::Layout<Lanes, 32, 4, 96,
      culoom::regs::Run<0, 0, 3, 0, 32>, culoom::regs::Run<1, 1, 3, 0, 32>,
      culoom::regs::Run<2, 2, 3, 0, 32>>> pos_registers;
  [[maybe_unused]] const auto pos = pos_registers.array();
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
    pos[w][lane_id()].edit().ref() += make_float3(1, 2, 3);
    pos[w][lane_id()].member([](auto &whole) { return &whole.y; }) *= kScale;
    warp.sync();
    int count = min(32, p.n - tile);
    for (int k = 0; k < count; k++) {
      acc += pos[w][k].shuffle<culoom::regs::Via::Index, culoom::regs::From<0>, culoom::regs::From<1>, culoom::regs::From<2>>();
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

#include <culoom/warp.cuh>
// warpScan, for an array in registers.
template <class Store2>
static __device__ __forceinline__ unsigned int warpScan_for_scan(unsigned idata, culoom::regs::Pointer<unsigned int, Store2> s_Data, unsigned size) {
  unsigned pos = 2 * threadIdx.x - (threadIdx.x & (size - 1));
  s_Data[pos] = 0;
  pos += size;
  s_Data[pos] = idata;
  _Pragma("unroll") for (unsigned offset = 1; offset < size; offset <<= 1)
    s_Data[pos] += s_Data[pos - offset].template relay<culoom::regs::Via::Index, 1>();
  return s_Data[pos].own();
}

__global__ void scan(const unsigned *in, unsigned *out) {
  using Lanes = culoom::regs::Lanes<128, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(128, 1, 1), [] {
    printf("culoom: scan was rewritten for blocks of (128, 1, 1) threads\n");
  });
  using s_type = unsigned int[2 * BLOCK];
  static_assert(culoom::regs::HasShape<s_type, 4, 256>, "s was laid out for another type");
  culoom::regs::Registers<s_type, culoom::regs::Layout<Lanes, 32, 4, 64,
      culoom::regs::Run<0, 0, 1, 0, 32>, culoom::regs::Run<1, 32, 1, 0, 32>>> s_registers;
  [[maybe_unused]] const auto s = s_registers.array();
  in += blockIdx.x * BLOCK;
  out += blockIdx.x * BLOCK;
  out[threadIdx.x] = warpScan_for_scan(in[threadIdx.x], s.data(), 32);
}

#include <culoom/warp.cuh>
template <class T, int N, bool Flip>
__global__ void generic(const T *in, T *out) {
  using Lanes = culoom::regs::Lanes<64, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(64, 1, 1), [] {
    printf("culoom: generic was rewritten for blocks of (64, 1, 1) threads\n");
  });
  using Row = T[N];
  using buf_type = Row[2][2];
  static_assert(culoom::regs::HasShape<buf_type, 8, 2, 2, 64> || culoom::regs::HasShape<buf_type, 4, 2, 2, 40>, "buf was laid out for another type");
  culoom::regs::Registers<buf_type, std::conditional_t<(Flip == 1 && N == 64 && culoom::regs::HasShape<buf_type, 8, 2, 2, 64>),
      culoom::regs::Layout<Lanes, 32, 4, 256,
      culoom::regs::Run<0, 0, 2, 0, 32>, culoom::regs::Run<1, 1, 2, 0, 32>,
      culoom::regs::Run<2, 64, 2, 0, 32>, culoom::regs::Run<3, 65, 2, 0, 32>,
      culoom::regs::Run<4, 128, 2, 0, 32>, culoom::regs::Run<5, 129, 2, 0, 32>,
      culoom::regs::Run<6, 192, 2, 0, 32>, culoom::regs::Run<7, 193, 2, 0, 32>>,
      culoom::regs::Layout<Lanes, 32, 4, 80,
      culoom::regs::Run<0, 0, 1, 0, 32>, culoom::regs::Run<1, 40, 1, 0, 32>,
      culoom::regs::Run<2, 32, 1, 0, 8>, culoom::regs::Run<3, 72, 1, 0, 8>>>> buf_registers;
  [[maybe_unused]] const auto buf = buf_registers.array();
  int w = threadIdx.x / 32, l = threadIdx.x % 32, cur = 0;
  for (int k = l; k < N; k += 32)
    buf[w][0][k] = in[w * N + k];
  _Pragma("unroll") for (int step = 0; step < 3; ++step) {
    __syncwarp();
    {
      int k = l;
      for (bool looping = true;;) {
        looping = looping && k < N;
        if (!Lanes::any(looping)) break;
        {
          T left = buf[w][cur][max(k - 1, 0)].template shuffle<culoom::regs::Via::Index, culoom::regs::From<0, 1, 2, 3, 4, 5, 6, 7>>();
          if constexpr (Flip)
            {
              const auto buf_value = buf[w][cur][N - 1 - k].template relay<culoom::regs::Via::Xor>();
              if (looping) left = -left + buf_value;
            }
          if (looping) buf[w][cur ^ 1][k] = left + buf[w][cur][k].own();
        }
        if (looping) k += 32;
      }
    }
    cur ^= 1;
  }
  switch (blockIdx.x) {
  case 0:
    out[threadIdx.x] = buf[w][cur][l].own();
    break;
  default:
    out[64 + threadIdx.x] = buf[w][0][l].own();
  }
  static_assert((Flip == 0 && N == 40) || (Flip == 1 && N == 64), "the registers were laid out for other values");
}

#include <culoom/warp.cuh>
__global__ void t32(const float *in, float *out) {
  using Lanes = culoom::regs::Lanes<32, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(32, 1, 1), [] {
    printf("culoom: t32 was rewritten for blocks of (32, 1, 1) threads\n");
  });
  using tile_type = float[32][33];
  static_assert(culoom::regs::HasShape<tile_type, 4, 32, 33>, "tile was laid out for another type");
  culoom::regs::Registers<tile_type, culoom::regs::Layout<Lanes, 32, 4, 0,
      culoom::regs::Run<0, 0, 1, 0, 32>, culoom::regs::Run<1, 33, 1, 0, 32>,
      culoom::regs::Run<2, 66, 1, 0, 32>, culoom::regs::Run<3, 99, 1, 0, 32>,
      culoom::regs::Run<4, 132, 1, 0, 32>, culoom::regs::Run<5, 165, 1, 0, 32>,
      culoom::regs::Run<6, 198, 1, 0, 32>, culoom::regs::Run<7, 231, 1, 0, 32>,
      culoom::regs::Run<8, 264, 1, 0, 32>, culoom::regs::Run<9, 297, 1, 0, 32>,
      culoom::regs::Run<10, 330, 1, 0, 32>, culoom::regs::Run<11, 363, 1, 0, 32>,
      culoom::regs::Run<12, 396, 1, 0, 32>, culoom::regs::Run<13, 429, 1, 0, 32>,
      culoom::regs::Run<14, 462, 1, 0, 32>, culoom::regs::Run<15, 495, 1, 0, 32>,
      culoom::regs::Run<16, 528, 1, 0, 32>, culoom::regs::Run<17, 561, 1, 0, 32>,
      culoom::regs::Run<18, 594, 1, 0, 32>, culoom::regs::Run<19, 627, 1, 0, 32>,
      culoom::regs::Run<20, 660, 1, 0, 32>, culoom::regs::Run<21, 693, 1, 0, 32>,
      culoom::regs::Run<22, 726, 1, 0, 32>, culoom::regs::Run<23, 759, 1, 0, 32>,
      culoom::regs::Run<24, 792, 1, 0, 32>, culoom::regs::Run<25, 825, 1, 0, 32>,
      culoom::regs::Run<26, 858, 1, 0, 32>, culoom::regs::Run<27, 891, 1, 0, 32>,
      culoom::regs::Run<28, 924, 1, 0, 32>, culoom::regs::Run<29, 957, 1, 0, 32>,
      culoom::regs::Run<30, 990, 1, 0, 32>, culoom::regs::Run<31, 1023, 1, 0, 32>>,
      culoom::regs::Layout<Lanes, 32, 4, 0,
      culoom::regs::Run<0, 0, 33, 0, 32>, culoom::regs::Run<1, 1, 33, 0, 32>,
      culoom::regs::Run<2, 2, 33, 0, 32>, culoom::regs::Run<3, 3, 33, 0, 32>,
      culoom::regs::Run<4, 4, 33, 0, 32>, culoom::regs::Run<5, 5, 33, 0, 32>,
      culoom::regs::Run<6, 6, 33, 0, 32>, culoom::regs::Run<7, 7, 33, 0, 32>,
      culoom::regs::Run<8, 8, 33, 0, 32>, culoom::regs::Run<9, 9, 33, 0, 32>,
      culoom::regs::Run<10, 10, 33, 0, 32>, culoom::regs::Run<11, 11, 33, 0, 32>,
      culoom::regs::Run<12, 12, 33, 0, 32>, culoom::regs::Run<13, 13, 33, 0, 32>,
      culoom::regs::Run<14, 14, 33, 0, 32>, culoom::regs::Run<15, 15, 33, 0, 32>,
      culoom::regs::Run<16, 16, 33, 0, 32>, culoom::regs::Run<17, 17, 33, 0, 32>,
      culoom::regs::Run<18, 18, 33, 0, 32>, culoom::regs::Run<19, 19, 33, 0, 32>,
      culoom::regs::Run<20, 20, 33, 0, 32>, culoom::regs::Run<21, 21, 33, 0, 32>,
      culoom::regs::Run<22, 22, 33, 0, 32>, culoom::regs::Run<23, 23, 33, 0, 32>,
      culoom::regs::Run<24, 24, 33, 0, 32>, culoom::regs::Run<25, 25, 33, 0, 32>,
      culoom::regs::Run<26, 26, 33, 0, 32>, culoom::regs::Run<27, 27, 33, 0, 32>,
      culoom::regs::Run<28, 28, 33, 0, 32>, culoom::regs::Run<29, 29, 33, 0, 32>,
      culoom::regs::Run<30, 30, 33, 0, 32>, culoom::regs::Run<31, 31, 33, 0, 32>>> tile_registers;
  [[maybe_unused]] const auto tile = tile_registers.array();
  int x = threadIdx.x;
  _Pragma("unroll") for (int j = 0; j < 32; ++j)
    tile[j][x] = in[j * 32 + x];
  __syncthreads();
  tile_registers.template transpose<1>();
  _Pragma("unroll") for (int j = 0; j < 32; ++j)
    out[blockIdx.x * 1024 + j * 32 + x] = tile[x][j].column();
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
