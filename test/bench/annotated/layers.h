// The benchmark's rows, histograms, scans and fused nests. All arrays are
// device memory.
#pragma once

#include <cuda_runtime.h>

// NOLINTBEGIN(readability-identifier-naming): users' style, as in layers.cu
namespace layers {

void softmax(int rows, int cols, const float *x, float *y, cudaStream_t s);
void layerNorm(int rows, int cols, const float *x, const float *gain, float *y,
               cudaStream_t s);
// Counts the numbers in [1, 2).
void histogram(int n, int bins, const float *x, unsigned *counts,
               cudaStream_t s);
void prefixSum(int n, const float *x, float *y, cudaStream_t s);
int keepPositive(int n, const float *x, float *y, cudaStream_t s);
void sparse(int rows, const int *start, const int *column, const float *value,
            const float *x, float *y, cudaStream_t s);
// For each row of `points`, the least squared distance to a centre.
void nearest(int rows, int centres, int dims, const float *points,
             const float *centre, float *out, cudaStream_t s);
// Two nests, which share a pass: out = 2x + y, and total += its sum.
void scaleAndSum(int n, const float *x, const float *y, float *out,
                 float *total, cudaStream_t s);

} // namespace layers
// NOLINTEND(readability-identifier-naming)
