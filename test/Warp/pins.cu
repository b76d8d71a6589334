// What the proof used can't change unnoticed, and the rest may.
// RUN: %culoom %s -o %t.cu -- -DMASK=1 -DSCALE=2
// RUN: not %nvcc -DMASK=32 -DSCALE=2 -ptx %t.cu -o %t.ptx 2>&1 | FileCheck %s --check-prefix=PIN
// PIN: the registers were laid out for other values
// RUN: %nvcc -DMASK=1 -DSCALE=3 %t.cu -o %t
// RUN: %sim %t 64
// RUN: not %sim %t 32 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP: culoom: swap was rewritten for blocks of (64, 1, 1) threads

// A byte order mark, CRLF and other scripts stay: Größe.
// RUN: (printf '\xEF\xBB\xBF'; sed 's/$/\r/' %s) > %t.crlf.cu
// RUN: %culoom %t.crlf.cu -o %t.crlf.out -- -DMASK=1 -DSCALE=2
// RUN: (printf '\xEF\xBB\xBF'; sed 's/$/\r/' %t.cu) | cmp - %t.crlf.out
#include <cstdlib>

__global__ void swap(int *x) {
#pragma culoom warp block(64) // Größe
  __shared__ int s[64];
  s[threadIdx.x] = SCALE * x[threadIdx.x];
  __syncwarp();
  x[threadIdx.x] = s[threadIdx.x ^ MASK];
}

int main(int, char **argv) {
  int *x = nullptr;
  cudaMalloc(&x, 64 * sizeof(int));
  cudaMemset(x, 0, 64 * sizeof(int));
  swap<<<1, std::atoi(argv[1])>>>(x);
  return cudaDeviceSynchronize() != cudaSuccess;
}
