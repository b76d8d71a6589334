// RUN: %differential %s %t
// RUN: env CULOOM_TRACE=1 %sim %t.rewritten 2>&1 | grep culoom: | FileCheck %s
// RUN: env CULOOM_TRACE=1 CULOOM_VERIFY=1 %sim %t.rewritten 2>&1 | FileCheck %s --check-prefix=VERIFY
// VERIFY: lines: verified; the clone took {{.*}} ms, and the kernel {{.*}} ms
#include "device.h"

// For the linter, since Clang's CUDA headers lack it.
#ifdef __clang_analyzer__
// NOLINTNEXTLINE(bugprone-reserved-identifier): the toolkit's own name.
template <class Value> __device__ void __stcs(Value *, Value);
#endif

template <class Kernel, class... Arguments>
void launch(Kernel kernel, int threads, Arguments &&...arguments) {
  kernel<<<blocks(threads, 64), 64>>>(arguments...);
}

__device__ float halve(float x) {
#if __CUDA_ARCH__ >= 800
  return x * 0.5f;
#else
  return x / 2;
#endif
}
__device__ float negate(float x) { return -x; }

namespace ops {
#pragma culoom coalesce
template <class Value>
__global__ void lines(int rows, int cols, const Value *m, Value *out, bool) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  Value total = 0;
  for (int k = 0; k < cols && row < rows; ++k)
    total += m[row * cols + k];
  if (row < rows)
    __stcs(out + row, total);
}
} // namespace ops

// It has the same type, and no clone.
__global__ void firsts(int rows, int cols, const float *m, float *out, bool) {
  if (int(threadIdx.x) < rows && blockIdx.x == 0)
    out[threadIdx.x] += m[threadIdx.x * cols];
}

#pragma culoom coalesce
template <float (*Apply)(float)>
__global__ void mapped(int rows, int cols, float *m) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows)
    for (int k = 0; k < cols; ++k)
      m[row * cols + k] = Apply(m[row * cols + k]);
}

template <void (*Kernel)(int, int, const int *, int *, bool)>
void fixed(int rows, int cols, const int *m, int *out) {
  Kernel<<<blocks(rows, 32), 32>>>(rows, cols, m, out, false);
}

int main() {
  const int rows = 70, cols = 48;
  const Device<float> m("m", rows * cols), out("out", rows);
  const Device<int> whole("whole", rows * cols), sums("sums", rows);
  // CHECK: lines: coalesced
  launch(ops::lines<float>, rows, rows, cols, m, out, true);
  // CHECK-NEXT: lines: coalesced
  void (*const table[])(int, int, const float *, float *, bool) = {ops::lines,
                                                                   firsts};
  for (const auto chosen : table)
    chosen<<<3, 32, 0, nullptr>>>(rows, cols, m, out, true);
  // CHECK-NEXT: lines: coalesced
  fixed<ops::lines<int>>(rows, cols, whole, sums);
  // CHECK-NEXT: mapped: coalesced
  mapped<halve><<<2, 64>>>(rows, cols, m);
  // CHECK-NEXT: mapped: coalesced
  mapped<negate><<<2, 64>>>(rows, cols, m);
}
