// A sum over the rows of a triangle fills the GPU, although its outer loop has
// only two iterations.
// RUN: %differential %s %t
// COUNT: launches == 4 and threads >= 2 * 40 * 33 / 4
// RUN: %culoom -n --explain=all %s -- -arch=sm_90 -I%root/test/support 2>&1 | FileCheck %s
#include "test.h"

void below(int heads, int n, int d, const float *w, const float *x, float *y) {
#pragma culoom map_reduce
  for (int h = 0; h < heads; ++h)
    for (int t = 0; t < n; ++t)
      // CHECK: :[[@LINE+1]]:7: remark: this triangular loop
      for (int u = 0; u <= t; ++u) {
        // The triangle is packed, so its box lies outside the array.
        const float weight = w[t * (t + 1) / 2 + u];
        float *row = y + (h * n + u) * d;
        for (int i = 0; i < d; ++i)
          row[i] += weight * x[(h * n + t) * d + i];
      }
}

void above(unsigned heads, unsigned n, const int *a, int *y) {
#pragma culoom map_reduce
  for (unsigned h = 0; h < heads; ++h)
    for (unsigned t = 0; t < n; ++t)
      // CHECK: :[[@LINE+1]]:7: remark: this triangular loop
      for (unsigned u = t + 1; u < n; ++u)
        y[h * n + u] = y[h * n + u] / 2 + a[u - t - 1];
}

// In one kernel, each batch and head would run t in order.
void gradients(int batches, int heads, int n, const int *p, int *dq, int *dk) {
#pragma culoom map_reduce
  // CHECK: :[[@LINE+1]]:3: remark: this nest is split
  for (int b = 0; b < batches; ++b)
    for (int h = 0; h < heads; ++h)
      for (int t = 0; t < n; ++t)
        // CHECK: :[[@LINE+1]]:9: remark: this triangular loop
        for (int u = 0; u <= t; ++u) {
          dq[(b * heads + h) * n + t] += p[u];
          dk[(b * heads + h) * n + u] += p[t];
        }
}

// The box around a band would be mostly empty.
// CHECK-NOT: this triangular loop
void band(int heads, int n, const int *a, int *y) {
#pragma culoom map_reduce
  for (int h = 0; h < heads; ++h)
    for (int t = 0; t < n - 40; ++t)
      for (int u = t; u < t + 40; ++u)
        y[h * n + u] = y[h * n + u] / 2 + a[t];
}

int main() {
  const Remote<float> w(randoms<float>(40 * 41 / 2, -3, 3));
  const auto x = randoms<float>(2 * 40 * 33, -3, 3, 2);
  auto y = x;
  below(2, 40, 33, w.data, x.data(), y.data());
  print("below", y);
  const Remote<int> a(randoms<int>(99, 0, 99));
  std::vector<int> sums(200, 1);
  above(2, 100, a.data, sums.data());
  print("above", sums);
  std::vector<int> dq(200, 2);
  gradients(2, 2, 50, a.data, dq.data(), sums.data());
  print("dq", dq);
  print("dk", sums);
}
