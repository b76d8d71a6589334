// The annotated loops that get tiles. All arrays are row-major device memory.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

// NOLINTBEGIN(readability-identifier-naming): users' style, as in tiles.cu
namespace loops {

void product(int m, int n, int depth, const float *a, const float *b, float *c,
             cudaStream_t s);
void halfProduct(int m, int n, int depth, const __half *a, const __half *b,
                 float *c, cudaStream_t s);
void minPlus(int m, int n, int depth, const float *a, const float *b, float *c,
             cudaStream_t s);
// Computes the lower triangle alone.
void causalProduct(int n, int depth, const float *a, const float *b, float *c,
                   cudaStream_t s);
// Blocked for a CPU's registers, so m is a multiple of 8.
void blockedProduct(int m, int n, int depth, const float *a, const float *b,
                    float *c, cudaStream_t s);
// In handoff.cu.
void handedProduct(int m, int n, int depth, const float *a, const float *b,
                   float *c, cudaStream_t s);
void handedHalfProduct(int m, int n, int depth, const __half *a,
                       const __half *b, float *c, cudaStream_t s);
void transpose(int rows, int cols, const float *in, float *out, cudaStream_t s);
// These two leave a rim of the output as it is.
void stencil(int rows, int cols, const float *in, float *out, cudaStream_t s);
void convolution(int rows, int cols, const float *in, const float *weights,
                 float *out, cudaStream_t s);

} // namespace loops
// NOLINTEND(readability-identifier-naming)
