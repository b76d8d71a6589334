#include "strided.h"

#ifndef KERNEL_SET
#define KERNEL_SET after
#endif

namespace strided {
namespace {

#pragma culoom coalesce
__global__ void product(int n, int k, const float *a, const float *b,
                        float *c) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || col >= n)
    return;
  float sum = 0;
  for (int i = 0; i < k; ++i)
    sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

#pragma culoom coalesce
__global__ void rankUpdate(int n, int k, const float *a, const float *old,
                           float *c) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || col >= n)
    return;
  float sum = old[row * n + col];
  for (int i = 0; i < k; ++i)
    sum += a[row * k + i] * a[col * k + i];
  c[row * n + col] = sum;
}

// Each of n rows of k, by its largest magnitude.
#pragma culoom coalesce
__global__ void normalize(int n, int k, const float *in, float *out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n)
    return;
  float largest = 0;
  for (int i = 0; i < k; ++i)
    largest = fmaxf(largest, fabsf(in[row * k + i]));
  const float scale = 1 / largest;
  for (int i = 0; i < k; ++i)
    out[row * k + i] = in[row * k + i] * scale;
}

#pragma culoom coalesce
__global__ void transpose(int n, const float *in, float *out) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && col < n)
    out[col * n + row] = in[row * n + col];
}

dim3 square(int n) { return dim3((n + 31) / 32, (n + 7) / 8); }

void runProduct(int n, int k, const float *x, const float *y, float *out,
                cudaStream_t stream) {
  product<<<square(n), dim3(32, 8), 0, stream>>>(n, k, x, y, out);
}
void runRankUpdate(int n, int k, const float *x, const float *y, float *out,
                   cudaStream_t stream) {
  rankUpdate<<<square(n), dim3(32, 8), 0, stream>>>(n, k, x, y, out);
}
void runNormalize(int n, int k, const float *x, const float *, float *out,
                  cudaStream_t stream) {
  normalize<<<(n + 127) / 128, 128, 0, stream>>>(n, k, x, out);
}
void runTranspose(int n, int, const float *x, const float *, float *out,
                  cudaStream_t stream) {
  transpose<<<square(n), dim3(32, 8), 0, stream>>>(n, x, out);
}

} // namespace

const Set KERNEL_SET = {runProduct, runRankUpdate, runNormalize, runTranspose};

} // namespace strided
