// The kernels that docs/simulator.md times. Each checks its result, and prints
// the seconds that it took.
// RUN: %nvcc %s -o %t && %sim %t 64
#include "check.h"
#include <chrono>

__global__ void axpy(int Size, const float *X, float *Y) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Size)
    Y[I] += 2 * X[I];
}

__global__ void sum(int Size, const float4 *X, float *Total) {
  float Sum = 0;
  for (int I = blockIdx.x * blockDim.x + threadIdx.x; I < Size;
       I += gridDim.x * blockDim.x)
    Sum += X[I].x + X[I].y + X[I].z + X[I].w;
  for (int Distance = 16; Distance > 0; Distance /= 2)
    Sum += __shfl_xor_sync(~0U, Sum, Distance);
  if (threadIdx.x % 32 == 0)
    atomicAdd(Total, Sum);
}

__global__ void product(int N, const float *A, const float *B, float *C) {
  __shared__ float OfA[16][16], OfB[16][16];
  const int X = threadIdx.x, Y = threadIdx.y;
  const int Row = blockIdx.y * 16 + Y, Column = blockIdx.x * 16 + X;
  float Sum = 0;
  for (int Start = 0; Start < N; Start += 16) {
    OfA[Y][X] = A[Row * N + Start + X];
    OfB[Y][X] = B[(Start + Y) * N + Column];
    __syncthreads();
    for (int K = 0; K < 16; ++K)
      Sum += OfA[Y][K] * OfB[K][X];
    __syncthreads();
  }
  C[Row * N + Column] = Sum;
}

__global__ void exponentials(float *X) {
  float &Own = X[blockIdx.x * blockDim.x + threadIdx.x];
  for (int Round = 0; Round < 50; ++Round)
    Own = expf(-Own);
}

template <typename Fn> void measure(const char *Name, Fn Launch) {
  const auto Start = std::chrono::steady_clock::now();
  Launch();
  OK(cudaDeviceSynchronize());
  const std::chrono::duration<double> Time =
      std::chrono::steady_clock::now() - Start;
  std::printf("%s %.4f\n", Name, Time.count());
}

int main(int, char **Argv) {
  const int N = std::atoi(Argv[1]), Size = 64 * N * N;
  float *Ones = onDevice(std::vector<float>(Size, 1)),
        *Out = zeros<float>(Size), *Total = zeros<float>(1);
  measure("axpy", [&] { axpy<<<Size / 256, 256>>>(Size, Ones, Out); });
  EXPECT(fetch(Out, Size) == std::vector<float>(Size, 2));
  measure("sum", [&] {
    sum<<<132, 256>>>(Size / 4, reinterpret_cast<float4 *>(Ones), Total);
  });
  EXPECT_EQ(fetch(Total)[0], Size);
  measure("product", [&] {
    product<<<dim3(N / 16, N / 16), dim3(16, 16)>>>(N, Ones, Ones, Out);
  });
  EXPECT(fetch(Out, N * N) == std::vector<float>(N * N, N));
  measure("exponentials", [&] { exponentials<<<N * N / 256, 256>>>(Ones); });
  EXPECT_EQ(fetch(Ones)[0] * 10000, 5671);
  return verdict();
}
