// What culoom is measured against. All arrays are device memory.
#pragma once

#include <cuda_runtime.h>

namespace peers {

void cubSum(int N, const float *X, float *Out, cudaStream_t Stream);
void cubDot(int N, const float *X, const float *Y, float *Out,
            cudaStream_t Stream);
void cubMax(int N, const float *X, float *Out, cudaStream_t Stream);
void cubMin(int N, const float *X, float *Out, cudaStream_t Stream);
void cubArgmax(int N, const float *X, float *Best, int *At,
               cudaStream_t Stream);
void cubRowSums(int Rows, int Cols, const float *A, float *Out,
                cudaStream_t Stream);

void cubHistogram(int N, int Bins, const float *X, unsigned *Counts,
                  cudaStream_t Stream);
void cubPrefixSum(int N, const float *X, float *Out, cudaStream_t Stream);
/// Waits for the count, which it also leaves in \p Count.
int cubKeepPositive(int N, const float *X, float *Out, int *Count,
                    cudaStream_t Stream);
void cubSparse(int Rows, const int *Start, const int *Column,
               const float *Value, const float *X, float *Out,
               cudaStream_t Stream);

float thrustDot(int N, const float *X, const float *Y, cudaStream_t Stream);

void cublasDot(int N, const float *X, const float *Y, float *Out,
               cudaStream_t Stream);
void cublasRowSums(int Rows, int Cols, const float *A, float *Out,
                   cudaStream_t Stream);
void cublasColumnSums(int Rows, int Cols, const float *A, float *Out,
                      cudaStream_t Stream);
void cublasMatvec(int Rows, int Cols, const float *A, const float *X,
                  float *Out, cudaStream_t Stream);

// Kernels with one thread an output.
void plainMatvec(int Rows, int Cols, const float *A, const float *X, float *Out,
                 cudaStream_t Stream);
void plainSaxpy(int N, float A, const float *X, const float *Y, float *Out,
                cudaStream_t Stream);

} // namespace peers
