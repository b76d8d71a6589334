// The annotated loops that the benchmark times. All arrays are device memory.
#pragma once

#include <cuda_runtime.h>

// NOLINTBEGIN(readability-identifier-naming): users' style, as in loops.cu
namespace loops {

void sum(int n, const float *x, float *out, cudaStream_t s);
float sumToHost(int n, const float *x, cudaStream_t s);
void dot(int n, const float *x, const float *y, float *out, cudaStream_t s);
float dotToHost(int n, const float *x, const float *y, cudaStream_t s);
void sumMinMax(int n, const float *x, float *out, cudaStream_t s);
void maximum(int n, const float *x, float *m, cudaStream_t s);
void argmax(int n, const float *x, float *best, int *at, cudaStream_t s);
void rowSums(int rows, int cols, const float *a, float *out, cudaStream_t s);
void columnSums(int rows, int cols, const float *a, float *out, cudaStream_t s);
void matvec(int rows, int cols, const float *a, const float *x, float *out,
            cudaStream_t s);
void saxpy(int n, float a, const float *x, const float *y, float *out,
           cudaStream_t s);
void wideSaxpy(size_t n, float a, const float *x, const float *y, float *out,
               cudaStream_t s);

} // namespace loops
// NOLINTEND(readability-identifier-naming)
