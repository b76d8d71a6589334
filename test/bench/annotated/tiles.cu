#include "tiles.h"

namespace loops {

void product(int m, int n, int depth, const float *a, const float *b, float *c,
             cudaStream_t s) {
#pragma culoom map_reduce device(a, b, c) stream(s) async
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < depth; ++k)
        sum += a[i * depth + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void halfProduct(int m, int n, int depth, const __half *a, const __half *b,
                 float *c, cudaStream_t s) {
#pragma culoom map_reduce device(a, b, c) stream(s) async
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < depth; ++k)
        sum += __half2float(a[i * depth + k]) * __half2float(b[k * n + j]);
      c[i * n + j] = sum;
    }
}

void minPlus(int m, int n, int depth, const float *a, const float *b, float *c,
             cudaStream_t s) {
#pragma culoom map_reduce device(a, b, c) stream(s) async
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      float least = 1e30F;
      for (int k = 0; k < depth; ++k)
        least = fminf(least, a[i * depth + k] + b[k * n + j]);
      c[i * n + j] = least;
    }
}

void causalProduct(int n, int depth, const float *a, const float *b, float *c,
                   cudaStream_t s) {
#pragma culoom map_reduce device(a, b, c) stream(s) async
  for (int i = 0; i < n; ++i)
    for (int j = 0; j <= i; ++j) {
      float sum = 0;
      for (int k = 0; k < depth; ++k)
        sum += a[i * depth + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void blockedProduct(int m, int n, int depth, const float *a, const float *b,
                    float *c, cudaStream_t s) {
  const int Rows = 8;
#pragma culoom map_reduce device(a, b, c) stream(s) async
  for (int top = 0; top < m; top += Rows)
    for (int j = 0; j < n; ++j) {
      float sums[Rows];
      for (int r = 0; r < Rows; ++r)
        sums[r] = 0;
      for (int k = 0; k < depth; ++k) {
        const float shared = b[k * n + j];
        for (int r = 0; r < Rows; ++r)
          sums[r] += a[(top + r) * depth + k] * shared;
      }
      for (int r = 0; r < Rows; ++r)
        c[(top + r) * n + j] = sums[r];
    }
}

void transpose(int rows, int cols, const float *in, float *out,
               cudaStream_t s) {
#pragma culoom map_reduce device(in, out) stream(s) async
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < cols; ++c)
      out[c * rows + r] = in[r * cols + c];
}

void stencil(int rows, int cols, const float *in, float *out, cudaStream_t s) {
#pragma culoom map_reduce device(in, out) stream(s) async
  for (int r = 1; r < rows - 1; ++r)
    for (int c = 1; c < cols - 1; ++c)
      out[r * cols + c] = in[(r - 1) * cols + c] + in[(r + 1) * cols + c] +
                          in[r * cols + c - 1] + in[r * cols + c + 1] -
                          4 * in[r * cols + c];
}

void convolution(int rows, int cols, const float *in, const float *weights,
                 float *out, cudaStream_t s) {
#pragma culoom map_reduce device(in, weights, out) stream(s) async
  for (int r = 2; r < rows - 2; ++r)
    for (int c = 2; c < cols - 2; ++c) {
      float sum = 0;
      for (int i = 0; i < 5; ++i)
        for (int j = 0; j < 5; ++j)
          sum += weights[i * 5 + j] * in[(r + i - 2) * cols + c + j - 2];
      out[r * cols + c] = sum;
    }
}

} // namespace loops
