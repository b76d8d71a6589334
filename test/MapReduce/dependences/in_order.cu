// Where a transformation's condition fails, the loop runs in order.
// RUN: %differential %s %t
// RUN: %culoom %s -o %t.cu -- -I%root/test/support
// RUN: %nvcc %t.cu -o %t.traced
// RUN: env CULOOM_TRACE=1 %sim %t.traced 2>&1 >/dev/null | FileCheck %s
// MAY-FALL-BACK

#include "test.h"

void lagged(int n, int lag, int *v) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    v[i] = v[i + lag] + 1;
}

void scale(int n, const int *in, int *out) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    out[i] = in[i] + 3;
}

void filter(int n, float gain, const float *x, float *y) {
#pragma culoom map_reduce
  for (int i = 1; i < n; ++i)
    y[i] = gain * y[i - 1] + x[i];
}

int main() {
  std::vector<int> v = randoms<int>(600, 0, 99);
  // CHECK: in order on the host
  lagged(500, -2, v.data() + 2);
  // CHECK-NEXT: in order on the host{{.*}}overlaps
  scale(500, v.data(), v.data() + 1);
  // CHECK-NEXT: in parallel
  scale(500, v.data() + 3, v.data());
  // CHECK-NEXT: in parallel
  lagged(500, 2, v.data());
  print("v", v);

  // The product of the factors overflows, although the values stay 0.
  std::vector<float> x(3000), y(3000);
  x[2990] = 1;
  // CHECK-NEXT: in order on the host{{.*}}a factor of y lies outside [-1, 1]
  filter(3000, 2, x.data(), y.data());
  print("host", y);
  const Remote<float> input(x), output(y);
  // CHECK-NEXT: in order on the device{{.*}}a factor of y
  filter(3000, -2, input.data, output.data);
  print("device", output.read());
}
