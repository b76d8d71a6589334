// The predicted sectors are those that the simulator counts, before and after.
// RUN: %culoom --explain=all %s -o %t.cu -- -I%S/../support 2> %t.log
// RUN: %nvcc %t.cu -o %t
// RUN: env CULOOM_FALLBACK=always %sim --stats %t.before %t
// RUN: %sim --stats %t.after %t
// RUN: python3 %S/Inputs/compare.py %t.log %t.before %t.after | FileCheck %s
#include "device.h"

#define X int(blockIdx.x * blockDim.x + threadIdx.x)
#define Y int(blockIdx.y * blockDim.y + threadIdx.y)

// CHECK: product: agrees
#pragma culoom coalesce
__global__ void product(int n, const float *a, const float *b, float *c) {
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[X * n + k] * b[k * n + Y];
  c[X * n + Y] = sum;
}

// CHECK: unaligned: agrees
#pragma culoom coalesce
__global__ void unaligned(int n, float *m) {
  for (int k = 0; k < n; ++k)
    m[X * n + k] *= 2;
}

// CHECK: turn: agrees
#pragma culoom coalesce
__global__ void turn(int n, const double *in, double *out) {
  out[X * n + Y] = in[Y * n + X];
}

// CHECK: copied: agrees
#pragma culoom coalesce using(copy)
__global__ void copied(int n, float *m) {
  for (int k = 0; k < n; ++k)
    m[X * n + k] += 1;
}

int main() {
  const int n = 64;
  const Device<float> a("a", n * n), b("b", n * n), c("c", n * 123);
  product<<<dim3(2, 8), dim3(32, 8)>>>(n, a, b, c);
  unaligned<<<1, n>>>(123, c);
  turn<<<dim3(4, 4), dim3(16, 16)>>>(n, Device<double>("in", n * n),
                                     Device<double>("out", n * n));
  copied<<<1, n>>>(n, a);
}
