// The original has a race whose values it doesn't use, so the program checks itself.
// RUN: %culoom %s -o %t.cu -- -I%S/../../support 2>&1 | FileCheck %s --implicit-check-not=error
// RUN: %nvcc %t.cu -o %t && %sim %t
#include "test.h"

// As in Thrust, a subscript gives a proxy that has no default value.
struct Proxy {
  using value_type = int;
  __device__ explicit Proxy(const int *at) : at(at) {}
  __device__ operator int() const { return *at; }
  const int *at;
};
struct Iterator {
  __device__ Proxy operator[](int index) const { return Proxy(start + index); }
  const int *start;
};

__global__ void rowSums(const int *bounds, Iterator values, int *out) {
#pragma culoom warp
  __shared__ volatile int sums[96 + 4];
  const int row = __mul24((threadIdx.x), 1) / 8, lane = threadIdx.x % 8;
  if (row == 11)
    return;
  int sum = 0;
  for (int at = bounds[row] + lane; at < bounds[row + 1]; at += 8)
    sum += values[at];
  sums[threadIdx.x] = values[0];
  sums[threadIdx.x] = sum;
  for (int step = 4; step > 0; step /= 2)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: the outer lanes read another warp's part of 'sums'
    sums[threadIdx.x] = sum += sums[threadIdx.x + step];
  if (lane == 0)
    out[row] = sum;
}

int main() {
  int *bounds, *values, *out;
  for (int **each : {&bounds, &values, &out})
    require(cudaMallocManaged(each, 200 * sizeof(int)));
  for (int at = 0; at < 200; ++at) {
    bounds[at] = at * at;
    values[at] = 2 * at + 1;
  }
  rowSums<<<1, 96>>>(bounds, {values}, out);
  require(cudaDeviceSynchronize());
  for (int row = 0; row < 11; ++row)
    if (out[row] !=
        bounds[row + 1] * bounds[row + 1] - bounds[row] * bounds[row])
      return 1;
}
