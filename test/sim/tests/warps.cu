// Threads meet, diverge and wait for each other as on a GPU.
// RUN: %nvcc %s -o %t && %sim %t
// RUN: %sim --seed 1 %t && %sim --seed 2 %t
// ALSO-ON-GPU
#include "check.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;
constexpr unsigned All = ~0U;

__global__ void shuffles() {
  const int Lane = threadIdx.x % 32;
  VERIFY(__shfl_sync(All, Lane * 3, 37) == 15);
  VERIFY(__shfl_sync(All, Lane, 9, 8) == Lane / 8 * 8 + 1);
  VERIFY(__shfl_up_sync(All, Lane, 3, 16) == (Lane % 16 < 3 ? Lane : Lane - 3));
  VERIFY(__shfl_down_sync(All, Lane + 0.5, 2, 4) ==
         (Lane % 4 < 2 ? Lane + 2.5 : Lane + 0.5));
  VERIFY(__shfl_xor_sync(All, Lane, 5) == (Lane ^ 5));
  // Two groups at one instruction, each with its own mask.
  VERIFY(__shfl_xor_sync(Lane < 16 ? 0xffff : 0xffff0000, Lane, 1) ==
         (Lane ^ 1));
}

__global__ void votes() {
  const unsigned Lane = threadIdx.x;
  VERIFY(__ballot_sync(All, Lane % 3 == 0) == 0x49249249);
  VERIFY(__any_sync(All, Lane == 7) && !__all_sync(All, Lane != 7));
  VERIFY(__uni_sync(All, Lane > 40) && !__uni_sync(All, Lane > 4));
  VERIFY(__match_any_sync(All, (Lane / 8ULL) << 40) == 0xffU << Lane / 8 * 8);
  int Same = 0;
  VERIFY(__match_all_sync(All, Lane / 32, &Same) == All && Same);
  VERIFY(__match_all_sync(All, Lane / 31, &Same) == 0 && !Same);
  VERIFY(__reduce_add_sync(All, Lane) == 496);
  VERIFY(__reduce_min_sync(All, 5 - int(Lane)) == -26);
  VERIFY(__reduce_max_sync(All, 5 - Lane) == All);
  VERIFY(__reduce_xor_sync(All, 1U << Lane) == All);
  if (Lane >= 20)
    return;
  VERIFY(__ballot_sync(0xfffff, true) == 0xfffff);
  const unsigned Active = __activemask();
  VERIFY((Active >> Lane & 1) && Active <= 0xfffff);
  VERIFY(__ballot_sync(Active, true) == Active);
}

/// The lanes of one shuffle come to it at two different instructions.
__global__ void meetInBranches() {
  const int Lane = threadIdx.x;
  int Got = 0;
  if (Lane % 2)
    asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, -1; // odd"
                 : "=r"(Got)
                 : "r"(Lane));
  else
    asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, -1; // even"
                 : "=r"(Got)
                 : "r"(-Lane));
  VERIFY(Got == (Lane % 2 ? 1 - Lane : Lane + 1));
}

__global__ void barriers() {
  __shared__ int Values[90];
  const int Self = threadIdx.x + 9 * (threadIdx.y + 5 * threadIdx.z);
  Values[Self] = Self;
  VERIFY(__syncthreads_count(Self % 10 == 0) == 9);
  VERIFY(Values[89 - Self] == 89 - Self);
  VERIFY(__syncthreads_or(Self == 89));
  VERIFY(!__syncthreads_and(Self != 3));
}

__global__ void producerAndConsumer() {
  __shared__ int Values[32];
  const int Lane = threadIdx.x % 32;
  for (int Round = 0; Round < 3; ++Round) {
    if (threadIdx.x < 32) {
      Values[Lane] = Lane + Round;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else if (threadIdx.x < 64) {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      VERIFY(Values[31 - Lane] == 31 - Lane + Round);
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}

__global__ void tiles() {
  const cg::thread_block Block = cg::this_thread_block();
  const auto Eight = cg::tiled_partition<8>(Block);
  VERIFY(cg::reduce(Eight, float(Eight.thread_rank()), cg::plus<float>()) ==
         28);
  const auto TwoWarps = cg::tiled_partition<64>(Block);
  VERIFY(cg::reduce(TwoWarps, int(TwoWarps.thread_rank()), cg::plus<int>()) ==
         2016);
  if (threadIdx.x % 3 == 0) {
    const cg::coalesced_group Some = cg::coalesced_threads();
    VERIFY(cg::reduce(Some, 1, cg::plus<int>()) == int(Some.size()));
  }
}

/// The holder of the lock is in the same warp as threads that spin on it.
__global__ void countUnderLock(int *Lock, volatile int *Count) {
  while (atomicCAS(Lock, 0, 1) != 0)
    continue;
  __threadfence();
  *Count = *Count + 1;
  __threadfence();
  VERIFY(atomicExch(Lock, 0) == 1);
}

/// Each block waits for the next one.
__global__ void passBackwards(volatile unsigned *Turn) {
  if (threadIdx.x == 0) {
    while (*Turn != gridDim.x - 1 - blockIdx.x)
      __nanosleep(20);
    *Turn = gridDim.x - blockIdx.x;
  }
  __syncthreads();
  VERIFY(*Turn >= gridDim.x - blockIdx.x);
}

/// A wait that reads several places, and writes meanwhile.
__global__ void awaitAll(volatile int *Flags, volatile int *Tries) {
  Flags[blockIdx.x] = 1;
  for (unsigned Seen = 0; Seen < gridDim.x;) {
    Seen = 0;
#pragma unroll 1
    for (unsigned Block = 0; Block < gridDim.x; ++Block)
      Seen += Flags[Block];
    Tries[blockIdx.x] = Tries[blockIdx.x] + 1;
  }
  VERIFY(Flags[gridDim.x - 1 - blockIdx.x] == 1);
}

__global__ void gridBarrier(unsigned *Values) {
  const cg::grid_group Grid = cg::this_grid();
  Values[Grid.thread_rank()] = Grid.thread_rank();
  Grid.sync();
  const unsigned Other = Grid.size() - 1 - Grid.thread_rank();
  VERIFY(Values[Other] == Other);
}

int main() {
  RUN(shuffles<<<2, 64>>>());
  RUN(votes<<<4, 32>>>());
  RUN(meetInBranches<<<1, 32>>>());
  RUN(barriers<<<3, dim3(9, 5, 2)>>>());
  RUN(producerAndConsumer<<<1, 96>>>());
  RUN(tiles<<<2, 128>>>());

  int *Count = zeros<int>(1);
  RUN(countUnderLock<<<3, 64>>>(zeros<int>(1), Count));
  EXPECT_EQ(fetch(Count)[0], 192);
  RUN(passBackwards<<<40, 64>>>(zeros<unsigned>(1)));
  RUN(awaitAll<<<5, 1>>>(zeros<int>(5), zeros<int>(5)));

  unsigned *Values = zeros<unsigned>(20 * size_t(64));
  void *Arguments[] = {static_cast<void *>(&Values)};
  RUN(OK(cudaLaunchCooperativeKernel(gridBarrier, 20, 64, Arguments)));
  return verdict();
}
