// A function from a system header reads the thread's position.
// RUN: %differential %s %t
// RUN: %culoom -n --explain=all %s -- -I%root/test/support 2>&1 | FileCheck %s
// CHECK-COUNT-2: predicted gain: {{.*}} with lanes along y
#include "../../MapReduce/Inputs/third_party.h"
#include "test.h"

constexpr int Side = 32;

#pragma culoom coalesce
__global__ void stamp(int n, float *out) {
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x,
                 col = blockIdx.y * blockDim.y + threadIdx.y;
  out[row * n + col] = float(column());
}

#pragma culoom coalesce
__global__ void flip(int n, float *out) {
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x,
                 col = blockIdx.y * blockDim.y + threadIdx.y;
  out[row * n + col] += squared(float(row) - float(col));
}

int main() {
  float *out = nullptr;
  require(cudaMallocManaged(&out, sizeof(float) * Side * Side));
  stamp<<<dim3(2, 2), dim3(16, 16)>>>(Side, out);
  flip<<<dim3(2, 2), dim3(16, 16)>>>(Side, out);
  require(cudaDeviceSynchronize());
  print("out", out, size_t(Side) * Side);
}
