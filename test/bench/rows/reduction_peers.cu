#include "../libraries.h"
#include "reduction_peers.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/std/functional>
#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

using namespace bench;

namespace peers {
namespace {

struct Product {
  const float *X, *Y;
  __device__ float operator()(int I) const { return X[I] * Y[I]; }
};

struct Entry {
  const int *Column;
  const float *Value, *X;
  __device__ float operator()(int E) const { return Value[E] * X[Column[E]]; }
};

struct IsPositive {
  __device__ bool operator()(float Value) const { return Value > 0; }
};

struct RowStart {
  int Cols;
  __host__ __device__ int operator()(int Row) const { return Row * Cols; }
};

__global__ void matvecKernel(int Rows, int Cols, const float *A, const float *X,
                             float *Out) {
  int Row = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (Row >= Rows)
    return;
  float Total = 0;
  for (int Col = 0; Col < Cols; ++Col)
    Total += A[Row * Cols + Col] * X[Col];
  Out[Row] = Total;
}

__global__ void saxpyKernel(int N, float A, const float *X, const float *Y,
                            float *Out) {
  int I = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (I < N)
    Out[I] = A * X[I] + Y[I];
}

} // namespace

void cubSum(int N, const float *X, float *Out, cudaStream_t Stream) {
  Scratch &S = scratch();
  require(cub::DeviceReduce::Sum(S.Memory, S.Bytes, X, Out, N, Stream));
}

void cubDot(int N, const float *X, const float *Y, float *Out,
            cudaStream_t Stream) {
  Scratch &S = scratch();
  require(cub::DeviceReduce::TransformReduce(
      S.Memory, S.Bytes, thrust::counting_iterator<int>(0), Out, N,
      cuda::std::plus<>(), Product{X, Y}, 0.F, Stream));
}

void cubMax(int N, const float *X, float *Out, cudaStream_t Stream) {
  Scratch &S = scratch();
  require(cub::DeviceReduce::Max(S.Memory, S.Bytes, X, Out, N, Stream));
}

void cubMin(int N, const float *X, float *Out, cudaStream_t Stream) {
  Scratch &S = scratch();
  require(cub::DeviceReduce::Min(S.Memory, S.Bytes, X, Out, N, Stream));
}

void cubArgmax(int N, const float *X, float *Best, int *At,
               cudaStream_t Stream) {
  Scratch &S = scratch();
  require(cub::DeviceReduce::ArgMax(S.Memory, S.Bytes, X, Best, At, N, Stream));
}

void cubRowSums(int Rows, int Cols, const float *A, float *Out,
                cudaStream_t Stream) {
  Scratch &S = scratch();
  auto Starts = thrust::make_transform_iterator(
      thrust::counting_iterator<int>(0), RowStart{Cols});
  require(cub::DeviceSegmentedReduce::Sum(S.Memory, S.Bytes, A, Out, Rows,
                                          Starts, Starts + 1, Stream));
}

void cubHistogram(int N, int Bins, const float *X, unsigned *Counts,
                  cudaStream_t Stream) {
  Scratch &S = scratch();
  require(cub::DeviceHistogram::HistogramEven(S.Memory, S.Bytes, X, Counts,
                                              Bins + 1, 1.F, 2.F, N, Stream));
}

void cubPrefixSum(int N, const float *X, float *Out, cudaStream_t Stream) {
  Scratch &S = scratch();
  require(cub::DeviceScan::InclusiveSum(S.Memory, S.Bytes, X, Out, N, Stream));
}

int cubKeepPositive(int N, const float *X, float *Out, int *Count,
                    cudaStream_t Stream) {
  Scratch &S = scratch();
  require(cub::DeviceSelect::If(S.Memory, S.Bytes, X, Out, Count, N,
                                IsPositive(), Stream));
  int Kept = 0;
  require(cudaMemcpyAsync(&Kept, Count, sizeof(int), cudaMemcpyDeviceToHost,
                          Stream));
  require(cudaStreamSynchronize(Stream));
  return Kept;
}

void cubSparse(int Rows, const int *Start, const int *Column,
               const float *Value, const float *X, float *Out,
               cudaStream_t Stream) {
  Scratch &S = scratch();
  auto Entries = thrust::make_transform_iterator(
      thrust::counting_iterator<int>(0), Entry{Column, Value, X});
  require(cub::DeviceSegmentedReduce::Sum(S.Memory, S.Bytes, Entries, Out, Rows,
                                          Start, Start + 1, Stream));
}

float thrustDot(int N, const float *X, const float *Y, cudaStream_t Stream) {
  return thrust::inner_product(thrust::cuda::par.on(Stream), X, X + N, Y, 0.F);
}

void plainMatvec(int Rows, int Cols, const float *A, const float *X, float *Out,
                 cudaStream_t Stream) {
  matvecKernel<<<(Rows + 255) / 256, 256, 0, Stream>>>(Rows, Cols, A, X, Out);
}

void plainSaxpy(int N, float A, const float *X, const float *Y, float *Out,
                cudaStream_t Stream) {
  saxpyKernel<<<(N + 255) / 256, 256, 0, Stream>>>(N, A, X, Y, Out);
}

#ifndef BENCH_NO_CUBLAS
namespace {

/// At least \p Count ones. The vector grows on a row's first, untimed call.
const float *ones(int Count, cudaStream_t Stream) {
  static float *Ones = nullptr;
  static int Size = 0;
  if (Count > Size) {
    require(cudaFree(Ones));
    Size = Count;
    Ones = allocate<float>(Size);
    fill(Ones, Size, 1, Stream);
  }
  return Ones;
}

/// To cuBLAS, a row-major matrix is its own transpose.
void gemv(cublasOperation_t Op, int Rows, int Cols, const float *A,
          const float *X, float *Out, cudaStream_t Stream) {
  const float One = 1, Zero = 0;
  require(cublasSgemv(cublas(Stream), Op, Cols, Rows, &One, A, Cols, X, 1,
                      &Zero, Out, 1));
}

} // namespace

void cublasDot(int N, const float *X, const float *Y, float *Out,
               cudaStream_t Stream) {
  require(cublasSdot(cublas(Stream, CUBLAS_POINTER_MODE_DEVICE), N, X, 1, Y, 1,
                     Out));
}

void cublasRowSums(int Rows, int Cols, const float *A, float *Out,
                   cudaStream_t Stream) {
  gemv(CUBLAS_OP_T, Rows, Cols, A, ones(Cols, Stream), Out, Stream);
}

void cublasMatvec(int Rows, int Cols, const float *A, const float *X,
                  float *Out, cudaStream_t Stream) {
  gemv(CUBLAS_OP_T, Rows, Cols, A, X, Out, Stream);
}

void cublasColumnSums(int Rows, int Cols, const float *A, float *Out,
                      cudaStream_t Stream) {
  gemv(CUBLAS_OP_N, Rows, Cols, A, ones(Rows, Stream), Out, Stream);
}
#endif

} // namespace peers
