// RUN: %differential %s %t
// RUN: %culoom %s -- -I%S/../../support | %strip-comments | FileCheck %s
// ALSO: --seed 3
// ALSO: CULOOM_VERIFY=1
#include "device.h"

// CHECK-LABEL: void sums_{{coalesced}}_thread(
// CHECK: m_tile.walk<1>(pass, cols - k)
#pragma culoom coalesce
__global__ void sums(int rows, int cols, const float *m, float *out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows)
    return;
  float total = 0, best = -100;
  for (int k = 0; k < cols; ++k) {
    const int at = row * cols + k;
    total += m[at];
    if (m[at] > best)
      best = m[at];
  }
  out[row] = total + best;
}

// CHECK-LABEL: void backwards_{{coalesced}}_thread(
// CHECK: m_tile.walk<-1>(pass, k - 0)
#pragma culoom coalesce
__global__ void backwards(int rows, int cols, int *m) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows)
    for (int k = cols - 2; k >= 0; k--)
      m[row * cols + k] += m[row * cols + k + 1] / 2;
}

__device__ void blend(const double *from, double *to, int count) {
  for (const double *end = from + count; from != end; ++from, ++to)
    *to = *from / 2;
}

// CHECK-LABEL: _coalesced_blend(
// CHECK: .walk<1
// CHECK: .walk<1
#pragma culoom coalesce
__global__ void inHelper(int rows, int cols, const double *in, double *out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows)
    blend(in + row * cols, out + row * cols, cols);
}

// A store under a condition leaves gaps, and a `break` would end only a strip.
// CHECK-LABEL: irregular_{{coalesced}}_thread(
// CHECK-NOT: walk<
#pragma culoom coalesce
__global__ void irregular(int rows, int cols, int *m) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows)
    return;
  for (int k = 0; k < cols; ++k)
    if (m[row * cols + k] < 0)
      m[row * cols + k] = k;
  for (int k = 0; k < cols; k += 2)
    m[row * cols + k] += 1;
  for (int k = 0; k < cols; ++k)
    if (++m[row * cols + k] == 77)
      break;
}

int main() {
  for (const int cols : {32, 77, 161}) {
    const int rows = 75;
    const Device<float> m("m", rows * cols), out("out", rows);
    const Device<int> whole("whole", rows * cols);
    const Device<double> in("in", rows * cols), halves("halves", rows * cols);
    sums<<<3, 32>>>(rows, cols, m, out);
    backwards<<<2, 64>>>(rows, cols, whole);
    inHelper<<<1, 128>>>(rows, cols, in, halves);
    irregular<<<1, 128>>>(rows, cols, whole);
  }
}
