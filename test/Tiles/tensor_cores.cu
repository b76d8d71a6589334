// RUN: %differential %s %t
// RUN: not grep 'detail::kernel<' %t.json
// COUNT: mmas > 0 and local_requests == 0
//
// The oldest GPUs have smaller instructions, no bfloat16 and no cp.async.
// RUN: nvcc -arch=compute_75 -code=compute_75 -cudart shared --no-compress -I%S/../../include -I%S/../support %t.cu -o %t.old
// RUN: %t.original > %t.wanted
// RUN: env CULOOM_FALLBACK=error %sim --seed 1 %t.old | diff %t.wanted -
#include "test.h"
#include <cuda_bf16.h>
#include <cuda_fp16.h>

void linear(int m, int n, int depth, const __half *a, const __half *b,
            const float *bias, __half *c) {
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = bias[j];
      for (int k = 0; k < depth; ++k)
        sum += float(a[i * depth + k]) * __half2float(b[k * n + j]);
      c[i * n + j] = __float2half(fmaxf(sum, 0));
    }
}

inline float widen(__nv_bfloat16 x) { return __bfloat162float(x); }

// Both inputs are transposed.
void batched(int batch, int m, int n, int depth, const __nv_bfloat16 *a,
             const __nv_bfloat16 *b, float *c) {
#pragma culoom map_reduce
  for (int p = 0; p < batch; ++p)
    for (int k = 0; k < depth; ++k)
      for (int i = 0; i < m; ++i) {
        const float x = widen(a[(p * depth + k) * m + i]);
        for (int j = 0; j < n; ++j)
          c[(p * m + i) * n + j] =
              c[(p * m + i) * n + j] + widen(b[(p * n + j) * depth + k]) * x;
      }
}

template <class T> std::vector<T> narrow(int count, unsigned seed) {
  const auto values = randoms<float>(count, -30, 30, seed);
  return {values.begin(), values.end()};
}

void tryBoth(int m, int n, int depth, int skew) {
  Remote<__half> a(narrow<__half>(skew + m * depth, 1)),
      b(narrow<__half>(skew + depth * n, 2)), c(narrow<__half>(m * n, 3));
  Remote<float> bias(randoms<float>(n, -99, 99, 4));
  linear(m, n, depth, a.data + skew, b.data + skew, bias.data, c.data);
  print("linear", c.read());

  Remote<__nv_bfloat16> x(narrow<__nv_bfloat16>(skew + 2 * m * depth, 5)),
      y(narrow<__nv_bfloat16>(skew + 2 * depth * n, 6));
  Remote<float> z(randoms<float>(2 * m * n, -99, 99, 7));
  batched(2, m, n, depth, x.data + skew, y.data + skew, z.data);
  print("batched", z.read());
}

int main() {
  tryBoth(72, 40, 168, 0);
  tryBoth(35, 67, 45, 0);
  tryBoth(16, 24, 32, 1);
#ifdef CULOOM_RUNTIME_CUH
  culoom::detail::Tuned.LargeTileCost = 0;
#endif
  tryBoth(120, 200, 72, 0);
  tryBoth(101, 75, 9, 0);
}
