// What the command's options change, and how a program's end is reported.
// RUN: %nvcc %s %S/Inputs/other.cu -o %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --match-full-lines --check-prefix
#include "check.h"
#include <cassert>
#include <string>

int fromOtherFile();
static __device__ int Own = 1;

__global__ void fresh(const float *Global, float *Out) {
  __shared__ volatile float Shared[32];
  volatile float Local[2];
  const float Absent = __shfl_sync(1, Out[0], 1);
  printf("%g %g %g %g\n", *Global, Shared[0], Local[threadIdx.x], Absent);
}

__global__ void takeTurns(int *Next, int *Order) {
  if (threadIdx.x % 32 == 0)
    Order[atomicAdd(Next, 1)] = blockIdx.x * 4 + threadIdx.x / 32;
}

__global__ void countWholeWarps(int *Count) {
  if (__activemask() == ~0U && threadIdx.x == 0)
    atomicAdd(Count, 1);
}

__global__ void store(int *Out) { *Out = Own; }

__global__ void print() {
  printf("%d|%5.2f|%-4s|%llx|%c|%%|%*u\n", -3, 2.5, "ab", 1ULL << 40, 'z', 3,
         7U);
}

__global__ void stop(bool Asserts) {
  assert(!Asserts);
  __trap();
}

int main(int Argc, char **Argv) {
  const std::string Name = Argv[1];

  // RUN: %status 5 %sim %t arguments --seed x -- --help
  if (Name == "arguments")
    return Argc - 1;

  // RUN: %sim %t poison %{check} NAN
  // RUN: %sim --seed 7 %t poison %{check} HUGE
  // RUN: %sim --seed 8 %t poison %{check} NEGATIVE
  // NAN: nan nan nan nan
  // HUGE: 1.30577e+36 1.30577e+36 1.30577e+36 1.30577e+36
  // NEGATIVE: -2.61675e+36 -2.61675e+36 -2.61675e+36 -2.61675e+36
  if (Name == "poison") {
    // Untouched pages cost nothing.
    float *Large = nullptr;
    OK(cudaMalloc(&Large, 20ULL << 30));
    fresh<<<1, 1>>>(Large + (1ULL << 32), zeros<float>(1));
  }

  // RUN: %sim %t order > %t.plain
  // RUN: FileCheck %s --match-full-lines --check-prefix ORDER < %t.plain
  // ORDER: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
  // RUN: %sim --seed 1 %t order > %t.one && not cmp -s %t.one %t.plain
  // RUN: %sim --seed 2 %t order | not cmp -s - %t.one
  // RUN: %sim --seed 1 %t order | cmp - %t.one
  if (Name == "order") {
    int *Order = zeros<int>(16);
    takeTurns<<<4, 128>>>(zeros<int>(1), Order);
    for (int Warp : fetch(Order, 16))
      std::printf(" %d", Warp);
  }

  // RUN: %sim %t activemask %{check} WHOLE
  // RUN: %sim --seed 1 %t activemask %{check} SPLIT
  // WHOLE: 100
  // SPLIT: {{[1-9][0-9]}}
  if (Name == "activemask") {
    int *Count = zeros<int>(1);
    countWholeWarps<<<100, 32>>>(Count);
    std::printf("%d\n", fetch(Count)[0]);
  }

  // Under a seed, neither the host nor another stream sees work that it has not
  // waited for.
  // RUN: %sim %t unawaited %{check} EARLY
  // RUN: %sim --seed 1 %t unawaited %{check} LATE
  // EARLY: 1 1 1
  // LATE: 0 0 1
  if (Name == "unawaited") {
    int *Managed = nullptr;
    cudaStream_t Stream = nullptr;
    OK(cudaMallocManaged(&Managed, sizeof(int)));
    OK(cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking));
    *Managed = 0;
    store<<<1, 1, 0, Stream>>>(Managed);
    std::printf("%d ", *Managed);
    std::printf("%d ", fetch(Managed)[0]);
    OK(cudaStreamSynchronize(Stream));
    std::printf("%d\n", *Managed);
  }

  // RUN: %sim --fail-alloc 1 %t allocate %{check} FIRST
  // RUN: %sim --fail-alloc=2 %t allocate %{check} SECOND
  // RUN: %status 35 %sim --no-device --stats %t.json %t allocate %{check} NONE
  // RUN: FileCheck %s --check-prefix STATS < %t.json
  // FIRST: 0 0 0 2 0 0 2 0
  // SECOND: 0 0 0 0 2 0 2 0
  // NONE: 35 35 35 35 35 35 35 35
  // STATS: {"launches":[],"h2d_bytes":0,"d2h_bytes":0,"allocations":0,"synchronizations":0}
  if (Name == "allocate") {
    void *Data = nullptr;
    for (int Error : {cudaGetLastError(), cudaMallocHost(&Data, 4),
                      cudaMallocManaged(&Data, 4), cudaMalloc(&Data, 4),
                      cudaMallocAsync(&Data, 4, nullptr), cudaMalloc(&Data, 4),
                      cudaGetLastError(), cudaGetLastError()})
      std::printf(" %d", Error);
  }

  // Each file has its own variable and kernel of one name.
  // RUN: %sim %t files %{check} FILES
  // FILES: 1 2
  if (Name == "files") {
    int *Out = zeros<int>(1);
    store<<<1, 1>>>(Out);
    std::printf("%d %d\n", fetch(Out)[0], fromOtherFile());
  }

  // RUN: %sim %t print %{check} PRINT
  // PRINT: host
  // PRINT-NEXT: -3| 2.50|ab |10000000000|z|%| 7
  if (Name == "print") {
    print<<<1, 1>>>();
    std::puts("host");
  }

  // RUN: %sim %t trap %{check} TRAP
  // RUN: %sim %t assert %{check} ASSERT
  // TRAP: culoom-sim: note: a kernel trapped
  // TRAP: 0 719 719 719 0
  // ASSERT: {{.*}}options.cu:{{[0-9]+}}: void stop({{.*}}): block: [0,0,0], thread: [0,0,0] Assertion `!Asserts` failed.
  // ASSERT: 0 710 710 710 0
  if (Name == "trap" || Name == "assert") {
    stop<<<1, 1>>>(Name == "assert");
    for (int Error :
         {cudaGetLastError(), cudaDeviceSynchronize(), cudaGetLastError(),
          cudaGetLastError(), cudaDeviceReset()})
      std::printf(" %d", Error);
  }

  return Failures ? 1 : cudaDeviceSynchronize();
}
