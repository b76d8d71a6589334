// Which loops get tiles, and the near misses that must not.
// RUN: %culoom -n --explain=all %s 2>&1 | grep 'where the sizes suit' > %t.log
// RUN: FileCheck %s --implicit-check-not=remark < %t.log
#include <cuda_fp16.h>

#define EACH(i) for (int i = 0; i < n; ++i)

void halves(int n, const __half *a, const __half *b, float *c, double *d) {
  // CHECK: :[[@LINE+2]]:{{.*}} remark: a contraction{{.*}} on the tensor cores
#pragma culoom map_reduce
  EACH(i) EACH(j) EACH(k) {
    const __half x = a[i * n + k];
    const float term = static_cast<float>(x) * (float)b[j * n + k];
    c[i * n + j] += term;
  }

  // The product is rounded to a half.
  // CHECK: :[[@LINE+2]]:{{.*}} remark: a contraction{{.*}} own order
#pragma culoom map_reduce
  EACH(i) EACH(j) EACH(k) c[i * n + j] += float(a[i * n + k] * b[k * n + j]);

  // CHECK: :[[@LINE+2]]:{{.*}} remark: a contraction{{.*}} own order
#pragma culoom map_reduce ordered
  EACH(i)
  EACH(j) EACH(k) c[i * n + j] += float(a[i * n + k]) * float(b[k * n + j]);

  // CHECK: :[[@LINE+2]]:{{.*}} remark: a contraction{{.*}} own order
#pragma culoom map_reduce
  EACH(i)
  EACH(j) EACH(k) d[i * n + j] += float(a[i * n + k]) * float(b[k * n + j]);

  // CHECK: :[[@LINE+2]]:{{.*}} remark: a contraction{{.*}} own order
#pragma culoom map_reduce
  EACH(i)
  EACH(j) EACH(k) c[i * n + j] -= float(a[i * n + k]) * float(b[k * n + j]);

  // CHECK: :[[@LINE+2]]:{{.*}} remark: a contraction{{.*}} own order
#pragma culoom map_reduce
  EACH(i)
  EACH(j)
  EACH(k) c[i * n + j] += float(int(float(a[i * n + k]))) * float(b[k * n + j]);

  // CHECK: :[[@LINE+2]]:{{.*}} remark: a contraction{{.*}} own order
#pragma culoom map_reduce
  EACH(i) EACH(j) EACH(k) {
    const float term = float(a[i * n + k]) * float(b[k * n + j]);
    if (k != j)
      c[i * n + j] += term;
  }
}

float twice(const float *p, int i) { return 2 * p[i]; }
int whole(const float *p, int i) { return p[i]; }

void movingPointer(int n, const float *a, const float *b, float *c) {
  // CHECK: :[[@LINE+2]]:{{.*}} remark: a contraction{{.*}} own order
#pragma culoom map_reduce
  EACH(i) EACH(j) {
    float sum = 0;
    const float *p = b + j;
    for (int k = 0; k < n; ++k, p += n)
      sum += a[i * n + k] * *p;
    c[i * n + j] = sum;
  }
}

void untiled(int n, const float *a, const float *b, float *c, float &total) {
#pragma culoom map_reduce schedule(warp)
  EACH(i) EACH(j) EACH(k) c[i * n + j] += a[i * n + k] * b[k * n + j];

  // No input is shared between outputs of both loops.
#pragma culoom map_reduce
  EACH(i) EACH(j) EACH(k) c[i * n + j] += a[(i * n + j) * n + k] * b[k * n + j];

  // Both ends of the sum move.
#pragma culoom map_reduce
  EACH(i)
  EACH(j)
  for (int k = i / 2; k <= i; ++k)
    c[i * n + j] += a[i * n + k] * b[k * n + j];

  // Tiles would read what the loop doesn't.
#pragma culoom map_reduce
  EACH(i) EACH(j) if (j < i) c[i * n + j] = a[j * n + i];
#pragma culoom map_reduce
  EACH(i) if (b[i] > 0) c[i] = a[i] + a[i + 1] + a[i + 2];

  // These helpers don't give the element itself.
#pragma culoom map_reduce
  EACH(i) EACH(j) c[i * n + j] = twice(a, j * n + i) + whole(b, j * n + i);

  // Tiles keep no totals.
#pragma culoom map_reduce
  EACH(i) total += a[i] * a[i + 1] * a[i + 2];

  // Here `r` is no longer the radius.
  int r = n / 8;
#pragma culoom map_reduce
  EACH(i) for (int k = 0; k < r; ++k) {
    const int r = k % 3;
    c[i] += a[i + k] * float(r);
  }
}
