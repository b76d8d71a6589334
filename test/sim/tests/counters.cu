// The counters equal counts that follow from the access patterns.
// RUN: %nvcc %s -o %t && %sim --stats %t.json %t
// RUN: sed 's/"//g; s/{kernel/\n&/g' %t.json | FileCheck %s
#include "check.h"

// CHECK: {launches:[

__global__ void strided(const float *In, float *Out, int Stride, int Offset) {
  Out[threadIdx.x] = In[threadIdx.x * Stride + Offset];
}

__global__ void vectors(const float4 *In, float4 *Out) {
  Out[threadIdx.x % 8] = In[31 - threadIdx.x];
}

template <typename T> __global__ void banks(int Stride) {
  __shared__ volatile T Cells[1024];
  Cells[threadIdx.x * Stride] = 0;
}

__global__ void mixed(int *Data, int Index) {
  extern __shared__ int Dynamic[];
  volatile int Local[2];
  Local[Index] = __shfl_xor_sync(~0U, Index, 1);
  if (threadIdx.x % 32 < 5)
    atomicAdd(Data + threadIdx.x, Local[1 - Index]);
  atomicAdd(Dynamic + threadIdx.x, 1);
}

__global__ void tensorCore() {
  __shared__ uint4 Rows[32];
  asm volatile(
      "{ .reg .b32 a<4>;\n"
      "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {a0, a1, a2, a3}, [%0];\n"
      "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {a0, a1}, {a0, a1}, "
      "{a2}, {a2, a3}; }" ::"r"(
          unsigned(__cvta_generic_to_shared(Rows + threadIdx.x))));
}

/// The join is written before one of its branches, and lanes leave the loop at
/// different times, some by way of a second back edge.
__global__ void rejoin() {
  asm volatile("{ .reg .b32 l, n; .reg .pred p;\n"
               "mov.u32 l, %laneid;\n"
               "and.b32 n, l, 3;\n"
               "setp.lt.u32 p, l, 16;\n"
               "@p bra cold;\n"
               "loop: setp.eq.u32 p, n, 0;\n"
               "@p bra done;\n"
               "sub.u32 n, n, 1;\n"
               "setp.lt.u32 p, l, 8;\n"
               "@p bra loop;\n"
               "bra loop;\n"
               "cold: bra loop;\n"
               "done: }");
}

int main() {
  float *In = zeros<float>(4096), *Out = zeros<float>(64);

  // Two full warps read and write 128 bytes each.
  // CHECK-NEXT: {kernel:strided(float const*, float*, int, int),symbol:_Z7stridedPKfPfii,grid:[1,1,1],block:[64,1,1],shared_bytes:0,instructions:{{[0-9]+}},
  // CHECK-SAME: load_requests:2,load_sectors:8,store_requests:2,store_sectors:8,
  // CHECK-SAME: shared_requests:0,shared_wavefronts:0,local_requests:0,shuffles:0,atomics:0,mmas:0}
  strided<<<1, 64>>>(In, Out, 1, 0);
  // Shifted by an element, 128 bytes lie in five sectors.
  // CHECK-NEXT: load_requests:1,load_sectors:5,store_requests:1,store_sectors:4,
  strided<<<1, 32>>>(In, Out, 1, 1);
  // Each of 40 lanes has its own sector, in each of 6 blocks.
  // CHECK-NEXT: grid:[2,3,1],{{.*}}load_requests:12,load_sectors:240,store_requests:12,store_sectors:30,
  strided<<<dim3(2, 3), 40>>>(In, Out, 8, 0);
  // CHECK-NEXT: load_requests:1,load_sectors:1,
  strided<<<1, 32>>>(In, Out, 0, 7);
  // 512 bytes are read downwards, and 128 are written four times over.
  // CHECK-NEXT: load_requests:1,load_sectors:16,store_requests:1,store_sectors:4,
  vectors<<<1, 32>>>(reinterpret_cast<float4 *>(In),
                     reinterpret_cast<float4 *>(Out));

  // CHECK-NEXT: shared_bytes:4096,{{.*}}shared_requests:1,shared_wavefronts:1,
  // CHECK-NEXT: shared_requests:1,shared_wavefronts:1,
  // CHECK-NEXT: shared_requests:1,shared_wavefronts:2,
  // CHECK-NEXT: shared_requests:1,shared_wavefronts:32,
  // CHECK-NEXT: shared_requests:1,shared_wavefronts:1,
  for (int Stride : {0, 1, 2, 32, 33})
    banks<int><<<1, 32>>>(Stride);
  // CHECK-NEXT: shared_requests:1,shared_wavefronts:2,
  banks<double><<<1, 32>>>(1);
  // CHECK-NEXT: shared_requests:1,shared_wavefronts:1,
  banks<char><<<1, 32>>>(1);

  // CHECK-NEXT: shared_bytes:256,{{.*}}load_requests:0,{{.*}}store_requests:0,
  // CHECK-SAME: shared_requests:2,shared_wavefronts:2,local_requests:4,shuffles:2,atomics:10,
  mixed<<<1, 64, 256>>>(reinterpret_cast<int *>(Out), 0);
  // CHECK-NEXT: shared_requests:1,shared_wavefronts:4,{{.*}}mmas:1}
  tensorCore<<<1, 32>>>();
  // 4 before the branch, 1 in it, 3 rounds of 6, 2 to leave, and the return.
  // CHECK-NEXT: kernel:rejoin(),{{.*}}instructions:26,
  rejoin<<<1, 32>>>();

  // To the two arrays above this adds one managed allocation, 8 bytes in, 40
  // out, a blocking copy and a wait.
  // CHECK-SAME: ],h2d_bytes:16648,d2h_bytes:40,allocations:3,synchronizations:4}
  float *Managed = nullptr, *Pinned = nullptr, *Ordered = nullptr;
  OK(cudaMallocManaged(&Managed, 8));
  OK(cudaMallocHost(&Pinned, 8));
  OK(cudaMallocAsync(&Ordered, 8, nullptr));
  OK(cudaMemcpyAsync(Ordered, Pinned, 8, cudaMemcpyDefault));
  OK(cudaMemcpy(Out, Ordered, 8, cudaMemcpyDefault));
  fetch(Out, 10);
  OK(cudaStreamSynchronize(nullptr));
  return verdict();
}
