// RUN: %differential %s %t
// RUN: env CULOOM_TRACE=1 %sim %t.rewritten 2>&1 | grep -c ': coalesced' | FileCheck %s
// CHECK: {{^}}13{{$}}
//
// An edit of the kernel reaches its clone, and a changed constant is caught.
// RUN: sed '/^ *sum += 2 . m.t/s/2/7/' %t.cu > %t.stale.cu
// RUN: %culoom %t.stale.cu -- -I%S -I%S/../../support | grep -c 'sum += 7 \*' | FileCheck %s --check-prefix=TWICE
// RUN: not %nvcc -I%S -DWIDTH=48 -cuda %t.cu -o %t.ii 2>&1 | FileCheck %s --check-prefix=PIN
// TWICE: {{^}}2{{$}}
// PIN: run culoom again
#include "device.h"

#ifndef WIDTH
#define WIDTH 40
#endif

#define LAUNCH(kernel, ...)                                                    \
  do {                                                                         \
    kernel<<<1, 64>>>(__VA_ARGS__);                                            \
    std::printf("%s\n", #kernel);                                              \
  } while (0)
#define TWICE(...) __VA_ARGS__, __VA_ARGS__
#define SUM_BOTH(m, out)                                                       \
  lib::sums<int, 32><<<1, 64>>>(m, out);                                       \
  lib::sums<int, 16><<<1, 64>>>(m, out)

extern "C" __global__ void late(const int *m, int *out);

void early(const int *m, int *out) { late<<<1, 64>>>(m, out); }

#pragma culoom coalesce
extern "C" __global__ void late(const int *m, int *out) {
  int sum = 0;
  for (int k = 0; k < WIDTH; ++k)
    sum += 2 * m[threadIdx.x * WIDTH + k];
  out[threadIdx.x] ^= sum;
}

namespace lib {
#pragma culoom coalesce
template <class T, int Width = 24>
__global__ void sums(const T *__restrict__ m, T *out, int scale = 3) {
  T sum = 0;
#pragma unroll 4
  for (int k = 0; k < Width; ++k)
    sum += m[threadIdx.x * Width + k];
  out[threadIdx.x] += sum * scale;
}
} // namespace lib

template <class T> void sumOf(const char *name) {
  using lib::sums;
  const Device<T> m(name, 64 * 24), out("sums", 64);
  [&] { sums<T><<<1, 64>>>(m, out); }();
}

int main() {
  const Device<int> m("m", 64 * WIDTH), out("out", 64);
  int calls = 0;
  early(m, out);
  sumOf<float>("float");
  sumOf<double>("double");
  LAUNCH(late, m, out);
  LAUNCH(lib::sums<int>, m, out, ++calls);
  TWICE(late<<<1, 64>>>(m, out));
  SUM_BOTH(m, out);
  if (calls)
    lib::sums<<<1, 64>>>(m.as<const int>(), // the matrix
                         out.as<int>(), ++calls);
  else
    late<<<1, 64>>>(m, out);
  // clang-format off
  late<<<1, 64>>>(m, out); late<<<dim3(1),
      64>>>(m, out); calls > 1 ? late<<<1, 32>>>(m, out) : void();
  // clang-format on
  std::printf("%d\n", calls);
}
