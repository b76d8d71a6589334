// What a GPU or a host may do in more than one way varies with the seed.
// RUN: %nvcc %s -o %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --match-full-lines --check-prefix
#include "check.h"
#include <atomic>
#include <cmath>
#include <cuda/atomic>
#include <string>
#include <thread>

#define ARITHMETIC(Text)                                                       \
  [&] {                                                                        \
    float Result;                                                              \
    asm volatile("{ .reg .f32 a, p; mov.f32 a, %1; " Text " }"                 \
                 : "=f"(Result)                                                \
                 : "f"(Factor), "f"(Square));                                  \
    return Result;                                                             \
  }()

/// Counts the copies of each form that are fused, and last those that are wrong.
__global__ void fuse(float Factor, float Square, int *Counts) {
  const float Error = fmaf(Factor, Factor, -Square);
#pragma unroll
  for (int Copy = 0; Copy < 32; ++Copy) {
    const float Results[] = {
        ARITHMETIC("mul.f32 p, a, a; mov.f32 a, %2; sub.f32 %0, p, a;"),
        -ARITHMETIC("mul.f32 a, a, a; sub.f32 %0, %2, a;"),
        ARITHMETIC("mul.f32 p, a, a; neg.f32 a, %2; add.f32 %0, a, p;"),
        ARITHMETIC("mul.rn.f32 p, a, a; sub.f32 %0, p, %2;"),
        ARITHMETIC("mul.f32 p, a, a; sub.rn.f32 %0, p, %2;"),
        ARITHMETIC("mul.f32 p, a, a; mov.f32 p, %2; sub.f32 %0, p, %2;")};
    for (int Form = 0; Form < 6; ++Form) {
      Counts[Form] += Results[Form] == Error;
      Counts[6] += Results[Form] != Error && Results[Form] != 0;
    }
  }
}

__global__ void reciprocals(float *Out) {
  asm("rcp.approx.f32 %0, %1;"
      : "=f"(Out[threadIdx.x])
      : "f"(float(threadIdx.x + 1)));
}

__global__ void passAround(bool Syncs, int *Wrong) {
  __shared__ volatile int Ring[32];
  for (int Round = 0; Round < 200; ++Round) {
    Ring[threadIdx.x] = Round;
    if (Syncs)
      __syncwarp();
    if (Ring[(threadIdx.x + 1) % 32] != Round)
      *Wrong = 1;
    if (Syncs)
      __syncwarp();
  }
}

/// Each block reads its byte, waits for the block before it, and overwrites the
/// first block's byte if it is the last. A letter names each side's ordering.
__global__ void overwrite(char Before, char After, char *Bytes, int *Flags) {
  using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;
  const char Own = Bytes[blockIdx.x];
  const auto Fence = [](char How) {
    if (How == 'f')
      __threadfence();
    if (How == 'b')
      __threadfence_block();
  };
  if (blockIdx.x > 0) {
    const Flag Previous(Flags[blockIdx.x - 1]);
    while (!Previous.load(After == 'a' ? cuda::memory_order_acquire
                                       : cuda::memory_order_relaxed)) {
    }
    Fence(After);
  }
  Fence(Before);
  Flag(Flags[blockIdx.x])
      .store(1 + Own, Before == 'r' ? cuda::memory_order_release
                                    : cuda::memory_order_relaxed);
  if (blockIdx.x == gridDim.x - 1)
    Bytes[0] = 1;
}

__global__ void neighbouringBytes(char *Bytes) { ++Bytes[blockIdx.x]; }

int main(int, char **Argv) {
  const std::string Name = Argv[1];

  // RUN: %sim --seed 8 %t fuse %{check} ROUNDED
  // RUN: %sim --seed 11 %t fuse %{check} ROUNDED
  // RUN: %sim --seed 10 %t fuse %{check} FUSED
  // ROUNDED: none none none none none none none
  // FUSED: some some some none none none none
  if (Name == "fuse") {
    int *Counts = zeros<int>(7);
    fuse<<<1, 1>>>(0.1F, 0.1F * 0.1F, Counts);
    for (const int Count : fetch(Counts, 7))
      std::printf(" %s", Count == 0 ? "none" : Count < 32 ? "some" : "all");
  }

  // RUN: %sim --seed 8 %t approx %{check} NEAREST
  // RUN: %sim --seed 10 %t approx %{check} PERTURBED
  // NEAREST: 0 differ, 0 by an ulp or more
  // PERTURBED: {{[1-9][0-9][0-9]}} differ, 0 by an ulp or more
  if (Name == "approx") {
    float *Out = zeros<float>(1024);
    reciprocals<<<1, 1024>>>(Out);
    int Differing = 0, Far = 0, Divisor = 0;
    for (const float Got : fetch(Out, 1024)) {
      const double Exact = 1.0 / ++Divisor;
      Differing += Got != float(Exact);
      Far += std::nextafter(Got, 0.F) >= Exact ||
             std::nextafter(Got, 2.F) <= Exact;
    }
    std::printf("%d differ, %d by an ulp or more\n", Differing, Far);
  }

  // RUN: %sim --seed 7 %t lanes %{check} LOCKSTEP
  // RUN: %sim --seed 10 %t lanes %{check} LOCKSTEP
  // RUN: %sim --seed 11 %t lanes %{check} APART
  // LOCKSTEP: 0 0
  // APART: 1 0
  if (Name == "lanes")
    for (const bool Syncs : {false, true}) {
      int *Wrong = zeros<int>(1);
      passAround<<<1, 32>>>(Syncs, Wrong);
      std::printf(" %d", fetch(Wrong)[0]);
    }

  // RUN: %sim %t overwrite nn
  // RUN: for how in ff ra fa rf; do %sim --seed 1 %t overwrite $how || exit; done
  // RUN: for how in nn rn na bb; do %status 86 %sim --seed 1 %t overwrite $how || exit; done
  // RUN: %status 86 %sim --seed 2 %t overwrite nn %{check} RACE
  // RACE: {{.*}} global store of 1 bytes at {{.*}}: race: block (0, 0, 0) read it, with no release and acquire between that and this block
  // RACE: block (1, 0, 0), thread (0, 0, 0)
  if (Name == "overwrite") {
    neighbouringBytes<<<4, 1>>>(zeros<char>(4));
    for (const int Blocks : {2, 9})
      overwrite<<<Blocks, 1>>>(Argv[2][0], Argv[2][1], zeros<char>(9),
                               zeros<int>(9));
  }

  // RUN: %sim --seed 1 %t threads %{check} THREADS
  // THREADS: interleaved
  if (Name == "threads") {
    std::atomic<int> Last = 0, Switches = 0, Started = 0;
    const auto Work = [&](int Self) {
      OK(cudaStreamQuery(nullptr));
      for (++Started; Started < 2;)
        std::this_thread::yield();
      for (int Call = 0; Call < 400; ++Call) {
        cudaStreamQuery(nullptr);
        Switches += Last.exchange(Self) != Self;
      }
    };
    std::thread Other(Work, 1);
    Work(2);
    Other.join();
    std::puts(Switches >= 20 ? "interleaved" : "one after the other");
  }

  return Failures ? 1 : cudaDeviceSynchronize();
}
