#include "loops.h"

namespace loops {

void sum(int n, const float *x, float *out, cudaStream_t s) {
#pragma culoom map_reduce device(x, out) stream(s) async
  for (int i = 0; i < n; ++i)
    out[0] += x[i];
}

float sumToHost(int n, const float *x, cudaStream_t s) {
  float total = 0;
#pragma culoom map_reduce device(x) stream(s)
  for (int i = 0; i < n; ++i)
    total += x[i];
  return total;
}

void dot(int n, const float *x, const float *y, float *out, cudaStream_t s) {
#pragma culoom map_reduce device(x, y, out) stream(s) async
  for (int i = 0; i < n; ++i)
    out[0] += x[i] * y[i];
}

float dotToHost(int n, const float *x, const float *y, cudaStream_t s) {
  float total = 0;
#pragma culoom map_reduce device(x, y) stream(s)
  for (int i = 0; i < n; ++i)
    total += x[i] * y[i];
  return total;
}

void sumMinMax(int n, const float *x, float *out, cudaStream_t s) {
#pragma culoom map_reduce device(x, out) stream(s) async
  for (int i = 0; i < n; ++i) {
    out[0] += x[i];
    out[1] = fminf(out[1], x[i]);
    out[2] = fmaxf(out[2], x[i]);
  }
}

// This spelling is not associative when there are NaNs.
void maximum(int n, const float *x, float *m, cudaStream_t s) {
#pragma culoom map_reduce device(x, m) stream(s) async
  for (int i = 0; i < n; ++i)
    m[0] = m[0] > x[i] ? m[0] : x[i];
}

void argmax(int n, const float *x, float *best, int *at, cudaStream_t s) {
#pragma culoom map_reduce device(x, best, at) stream(s) async
  for (int i = 0; i < n; ++i)
    if (x[i] > best[0]) {
      best[0] = x[i];
      at[0] = i;
    }
}

void rowSums(int rows, int cols, const float *a, float *out, cudaStream_t s) {
#pragma culoom map_reduce device(a, out) stream(s) async
  for (int r = 0; r < rows; ++r) {
    float total = 0;
    for (int c = 0; c < cols; ++c)
      total += a[r * cols + c];
    out[r] = total;
  }
}

void columnSums(int rows, int cols, const float *a, float *out,
                cudaStream_t s) {
#pragma culoom map_reduce device(a, out) stream(s) async
  for (int c = 0; c < cols; ++c) {
    float total = 0;
    for (int r = 0; r < rows; ++r)
      total += a[r * cols + c];
    out[c] = total;
  }
}

void matvec(int rows, int cols, const float *a, const float *x, float *out,
            cudaStream_t s) {
#pragma culoom map_reduce device(a, x, out) stream(s) async
  for (int r = 0; r < rows; ++r) {
    float total = 0;
    for (int c = 0; c < cols; ++c)
      total += a[r * cols + c] * x[c];
    out[r] = total;
  }
}

void saxpy(int n, float a, const float *x, const float *y, float *out,
           cudaStream_t s) {
#pragma culoom map_reduce device(x, y, out) stream(s) async
  for (int i = 0; i < n; ++i)
    out[i] = a * x[i] + y[i];
}

void wideSaxpy(size_t n, float a, const float *x, const float *y, float *out,
               cudaStream_t s) {
#pragma culoom map_reduce device(x, y, out) stream(s) async
  for (size_t i = 0; i < n; ++i)
    out[i] = a * x[i] + y[i];
}

} // namespace loops
