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

#include <culoom/warp.cuh>
// lastWarp, for an array in registers.
template <unsigned Threads, class Store1>
static __device__ __forceinline__ void lastWarp_for_product(culoom::regs::Pointer<unsigned int, Store1> data, unsigned t) {
  if (Threads >= 64)
    data[t] *= data[t + 32].own();
  data[t] *= data[t + 16].template relay<culoom::regs::Via::Xor, 1>();
  data[t] *= data[t + 8].template relay<culoom::regs::Via::Index, 1>();
  data[t] *= data[t + 4].template relay<culoom::regs::Via::Index, 1>();
  data[t] *= data[t + 2].template relay<culoom::regs::Via::Index, 1>();
  data[t] *= data[t + 1].template relay<culoom::regs::Via::Index, 1>();
  static_assert((Threads == 256) || (Threads == 64), "the registers were laid out for other values");
}

template <unsigned Threads>
__global__ void product(const unsigned *in, unsigned *out) {
  using Lanes = std::conditional_t<(Threads == 64),
  culoom::regs::Lanes<64, 1, 1, 32>,
  culoom::regs::Lanes<256, 1, 1, 32>>;
  culoom::regs::requireBlock(((Threads == 256) && culoom::regs::blockIs(256, 1, 1)) || ((Threads == 64) && culoom::regs::blockIs(64, 1, 1)), [] {
    printf("culoom: product was rewritten for blocks of (256, 1, 1) or (64, 1, 1) threads\n");
  });
  extern __shared__ unsigned data[];
  const unsigned t = threadIdx.x;
  data[t] = in[blockIdx.x * Threads + t];
  __syncthreads();
  for (unsigned half = Threads / 2; half > 32; half /= 2) {
    if (t < half)
      data[t] *= data[t + half];
    __syncthreads();
  }
  {
    using data_type = decltype(data);
    static_assert(culoom::regs::HasShape<data_type, 4, 0>, "data was laid out for another type");
    culoom::regs::Registers<data_type, culoom::regs::Layout<Lanes, 32, 4, 0,
        culoom::regs::Run<0, 0, 1, 0, 32>, culoom::regs::Run<1, 32, 1, 0, 32>>> data_registers;
    data_registers.load(data, 0, 0);
    [[maybe_unused]] const auto data = data_registers.array();
    if (t < 32)
      lastWarp_for_product<Threads>(data.data(), t);
    data_registers.storeBack();
  }
  if (t == 0)
    out[blockIdx.x] = data[0];
  static_assert((Threads == 256) || (Threads == 64), "the registers were laid out for other values");
}

#include <culoom/warp.cuh>
// The second warp scans, from within its branch, and the others see the result.
__global__ void scanTotals(const int *in, int *out) {
  using Lanes = culoom::regs::Lanes<96, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(96, 1, 1), [] {
    printf("culoom: scanTotals was rewritten for blocks of (96, 1, 1) threads\n");
  });
  __shared__ int totals[24];
  const int t = threadIdx.x, lane = t % 32;
  if (t % 4 == 0)
    totals[t / 4] = in[blockIdx.x * 96 + t];
  __syncthreads();
  if (t / 32 == 1) {
{
      using totals_type = decltype(totals);
      static_assert(culoom::regs::HasShape<totals_type, 4, 24>, "totals was laid out for another type");
      culoom::regs::Registers<totals_type, culoom::regs::Layout<Lanes, 32, 4, 0, culoom::regs::Run<0, 0, 1, 0, 24>>> totals_registers;
      totals_registers.load(totals, 1, 1);
      [[maybe_unused]] const auto totals = totals_registers.array();
      #pragma unroll
      for (int d = 1; d < 24; d *= 2) {
        const auto totals_value = totals[lane - d].shuffle<culoom::regs::Via::Up>();
        const int before = lane >= d && lane < 24 ? totals_value : -999;
        __syncwarp();
        if (lane < 24)
          totals[lane] = max(totals[lane].own(), before);
        __syncwarp();
      }
      totals_registers.storeBack();
    }
  }
  __syncthreads();
  out[blockIdx.x * 96 + t] = totals[t / 4];
}

#include <culoom/warp.cuh>
// Half of the warp skips the statement, but holds what it reads.
__global__ void underBranch(const int *in, int *out) {
  using Lanes = culoom::regs::Lanes<32, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(32, 1, 1), [] {
    printf("culoom: underBranch was rewritten for blocks of (32, 1, 1) threads\n");
  });
  __shared__ int halves[32];
  const int t = threadIdx.x;
  const auto [first, second] = make_int2(in[t], in[t + 32]);
  halves[t] = first;
  __syncthreads();
  const bool taken = t < 16;
  const bool otherwise = !taken;
    {
      using halves_type = decltype(halves);
      static_assert(culoom::regs::HasShape<halves_type, 4, 32>, "halves was laid out for another type");
      culoom::regs::Registers<halves_type, culoom::regs::Layout<Lanes, 1, 4, 1,
          culoom::regs::Run<0, 0, 1, 0, 1>, culoom::regs::Run<1, 16, 1, 0, 1>>> halves_registers;
      halves_registers.load(halves, 0, 15);
      [[maybe_unused]] const auto halves = halves_registers.array();
      { if (taken) halves[t] *= halves[t + 16].own(); }
      halves_registers.storeBack();
    }
  if (otherwise) out[64 + blockIdx.x * 32 + t] = second;
  __syncthreads();
  out[blockIdx.x * 32 + t] = halves[31 - t];
}

#include <culoom/warp.cuh>
// No group has a neighbor that takes part.
__global__ void oddGroups(const int *in, int *out) {
  using Lanes = culoom::regs::Lanes<96, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(96, 1, 1), [] {
    printf("culoom: oddGroups was rewritten for blocks of (96, 1, 1) threads\n");
  });
  __shared__ int rows[12][9];
  const int t = threadIdx.x, lane = t % 8, group = t / 8;
  rows[group][lane] = in[t];
  __syncthreads();
  {
    using rows_type = decltype(rows);
    static_assert(culoom::regs::HasShape<rows_type, 4, 12, 9>, "rows was laid out for another type");
    culoom::regs::Registers<rows_type, culoom::regs::Layout<Lanes, 8, 4, 9, culoom::regs::Run<0, 0, 1, 0, 8>>> rows_registers;
    rows_registers.load(rows, 1, 11,
        culoom::regs::Unused{0x6U, 0, 7},
        culoom::regs::Unused{0x7U, 18, 25});
    [[maybe_unused]] const auto rows = rows_registers.array();
    if (group % 2)
      rows[group][lane] += lane;
    rows_registers.storeBack();
  }
  __syncthreads();
  out[blockIdx.x * 96 + t] = rows[11 - group][lane ^ 1];
}

#include <culoom/warp.cuh>
// The parts are unevenly spaced, so each warp has registers for another's.
__global__ void unevenParts(const int *in, int *out) {
  using Lanes = culoom::regs::Lanes<96, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(96, 1, 1), [] {
    printf("culoom: unevenParts was rewritten for blocks of (96, 1, 1) threads\n");
  });
  __shared__ int parts[160];
  const int t = threadIdx.x, warp = t / 32, at = warp * warp * 32 + t % 32;
  parts[at] = in[t];
  __syncthreads();
  {
    using parts_type = decltype(parts);
    static_assert(culoom::regs::HasShape<parts_type, 4, 160>, "parts was laid out for another type");
    culoom::regs::Registers<parts_type, culoom::regs::Layout<Lanes, 2, 4, 2,
        culoom::regs::Run<0, 0, 1, 0, 2>, culoom::regs::Run<1, 64, 1, 0, 2>>> parts_registers;
    parts_registers.load(parts, 0, 47,
        culoom::regs::Unused{0x4U, 0, 31},
        culoom::regs::Unused{0x3U, 64, 95});
    [[maybe_unused]] const auto parts = parts_registers.array();
    {
      const int other = parts[at ^ 1].relay<culoom::regs::Via::Xor>();
      __syncwarp();
      parts[at] += 3 * other;
    }
    parts_registers.storeBack();
  }
  __syncthreads();
  out[blockIdx.x * 96 + t] = parts[at];
}

#include <culoom/warp.cuh>
// The last warp writes beside the statement, where it would go on.
__global__ void partialWarp(const int *in, int *out) {
  using Lanes = culoom::regs::Lanes<96, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(96, 1, 1), [] {
    printf("culoom: partialWarp was rewritten for blocks of (96, 1, 1) threads\n");
  });
  __shared__ int line[64];
  const int t = threadIdx.x;
  if (t < 64)
    line[t] = in[t];
  __syncthreads();
  if (t >= 80)
    line[t - 32] = t;
  {
    using line_type = decltype(line);
    static_assert(culoom::regs::HasShape<line_type, 4, 64>, "line was laid out for another type");
    culoom::regs::Registers<line_type, culoom::regs::Layout<Lanes, 1, 4, 1, culoom::regs::Run<0, 0, 1, 0, 1>>> line_registers;
    line_registers.load(line, 0, 47);
    [[maybe_unused]] const auto line = line_registers.array();
    if (t < 48)
      line[t] *= 2;
    line_registers.storeBack();
  }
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
