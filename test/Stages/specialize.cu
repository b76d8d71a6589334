// Tiles and transposed copies, and their near misses.
// RUN: %culoom -n --dump=specialize %s -- -arch=sm_90 2>&1 \
// RUN:   | grep -vE '^ +[0-9]* \| ' | FileCheck %s

#include <cuda_fp16.h>

// CHECK-LABEL: specialize: product,
// CHECK-NEXT: kernel 1: contraction
// CHECK-NEXT:   rows i
// CHECK-NEXT:   columns j
// CHECK-NEXT:   reduced k
// CHECK-NEXT:   left a[i * n + k], along the reduced loop
// CHECK-NEXT:   right b[n * k + j]
// CHECK-NEXT:   carries sum
// CHECK-NEXT:   a sum
// CHECK-NEXT:   general matrix product
// CHECK-NEXT:   cheap body
// CHECK-NOT: {{^ }}
void product(int n, const float *a, const float *b, float *c) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < n; ++k)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

// CHECK-LABEL: specialize: noReuse,
// CHECK-NEXT: kernel 1: no tiles
// CHECK-NOT: {{^ }}
void noReuse(int n, const float *a, const float *b, float *c) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k)
        c[i * n + j] += a[i * n + k] * b[(i * n + j) * n + k];
}

// CHECK-LABEL: specialize: forcedTeam,
// CHECK-NEXT: kernel 1: no tiles
// CHECK-NOT: {{^ }}
void forcedTeam(int n, const float *a, const float *b, float *c) {
#pragma culoom map_reduce schedule(warp)
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK-LABEL: specialize: exactHalves,
// CHECK-NEXT: kernel 1: contraction
// CHECK-NEXT:   rows i
// CHECK-NEXT:   columns j
// CHECK-NEXT:   reduced k
// CHECK-NEXT:   left a[i * n + k], along the reduced loop
// CHECK-NEXT:   right b[n * k + j]
// CHECK-NEXT:   carries c[i * n + j]
// CHECK-NEXT:   a sum
// CHECK-NEXT:   general matrix product
// CHECK-NEXT:   cheap body
// CHECK-NEXT:   tensor cores, for half
// CHECK-NOT: {{^ }}
void exactHalves(int n, const __half *a, const __half *b, float *c) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k)
        c[i * n + j] += float(a[i * n + k]) * float(b[k * n + j]);
}

// CHECK-LABEL: specialize: roundedHalves,
// CHECK-NEXT: kernel 1: contraction
// CHECK-NEXT:   rows i
// CHECK-NEXT:   columns j
// CHECK-NEXT:   reduced k
// CHECK-NEXT:   left a[i * n + k], along the reduced loop
// CHECK-NEXT:   right b[n * k + j]
// CHECK-NEXT:   carries c[i * n + j]
// CHECK-NEXT:   a sum
// CHECK-NEXT:   cheap body
// CHECK-NOT: {{^ }}
void roundedHalves(int n, const __half *a, const __half *b, float *c) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k)
        c[i * n + j] += float(a[i * n + k] * b[k * n + j]);
}

// CHECK-LABEL: specialize: convolution,
// CHECK-NEXT: kernel 1: stencil
// CHECK-NEXT:   rows y
// CHECK-NEXT:   columns x
// CHECK-NEXT:   centre in[y * w + x]
// CHECK-NEXT:   margins 1 above, 0 below, 0 before, 2 after
// CHECK-NEXT:   tap (-1, 0)
// CHECK-NEXT:   tap (0, 0)
// CHECK-NEXT:   tap (0, 2)
// CHECK-NEXT:   steady f[0]
// CHECK-NEXT:   taps in registers
// CHECK-NOT: {{^ }}
void convolution(int h, int w, const float *in, const float *f, float *out) {
#pragma culoom map_reduce
  for (int y = 1; y < h - 1; ++y)
    for (int x = 0; x < w - 2; ++x)
      out[y * w + x] =
          f[0] * in[(y - 1) * w + x] + in[y * w + x] + in[y * w + x + 2];
}

// CHECK-LABEL: specialize: periodic,
// CHECK-NEXT: kernel 1: stencil
// CHECK-NEXT:   columns i
// CHECK-NEXT:   centre in[i]
// CHECK-NEXT:   margins 0 above, 0 below, 1 before, 1 after
// CHECK-NEXT:   tap (0, -1), except at an edge
// CHECK-NEXT:   tap (0, 0)
// CHECK-NEXT:   tap (0, 1), except at an edge
// CHECK-NEXT:   taps in registers
// CHECK-NOT: {{^ }}
void periodic(int n, const float *in, float *out) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    out[i] = in[(i + n - 1) % n] + in[i] + in[(i + 1) % n];
}

// CHECK-LABEL: specialize: twoTaps,
// CHECK-NEXT: kernel 1: no tiles
// CHECK-NOT: {{^ }}
void twoTaps(int n, const float *in, float *out) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    out[i] = in[i + 1] - in[i];
}

// CHECK-LABEL: specialize: transpose,
// CHECK-NEXT: kernel 1: permutation
// CHECK-NEXT:   rows j
// CHECK-NEXT:   columns i
// CHECK-NEXT:   transposes a[i * n + j]
// CHECK-NEXT:   writes b[m * j + i]
// CHECK-NOT: {{^ }}
void transpose(int m, int n, const float *a, float *b) {
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j)
      b[j * m + i] = a[i * n + j];
}

// CHECK-LABEL: specialize: copy,
// CHECK-NEXT: kernel 1: no tiles
// CHECK-NOT: {{^ }}
void copy(int m, int n, const float *a, float *b) {
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j)
      b[j * m + i] = a[j * m + i];
}

// CHECK-LABEL: specialize: rowsWalkedOften,
// CHECK-NEXT: kernel 1: no tiles
// CHECK-NEXT:   transposed copy of a, pitch n
// CHECK-NEXT: kernel 2: no tiles
// CHECK-NOT: {{^ }}
void rowsWalkedOften(int steps, int n, const float *a, float *x, float *y) {
#pragma culoom map_reduce
  for (int t = 0; t < steps; ++t) {
    for (int i = 0; i < n; ++i) {
      float state = 0;
      for (int j = 0; j < n; ++j)
        state = state / 2 + a[i * n + j] * x[j];
      y[i] = state;
    }
    x[0] = y[0];
  }
}

// CHECK-LABEL: specialize: rowsWalkedOnce,
// CHECK-NEXT: kernel 1: no tiles
// CHECK-NOT: {{^ }}
void rowsWalkedOnce(int n, const float *a, const float *x, float *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    float state = 0;
    for (int j = 0; j < n; ++j)
      state = state / 2 + a[i * n + j] * x[j];
    y[i] = state;
  }
}
