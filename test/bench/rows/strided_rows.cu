// The rows for `coalesce`: its kernels as they were written, and fixed by hand.
#include "../harness.h"

#define KERNEL_SET before
#pragma nv_diag_suppress 20199
#include "../annotated/strided.cu" // NOLINT(bugprone-suspicious-include)

namespace bench {
namespace {

using strided::Launch;
using strided::Set;

constexpr int Side = 32, Warps = 8;

dim3 tiles(int Cols, int Rows, int Height) {
  return {unsigned(Cols + Side - 1) / Side,
          unsigned((Rows + Height - 1) / Height)};
}

/// Lanes run along the output's rows. \p Old may be null.
__global__ void handProduct(int N, int K, const float *A, const float *B,
                            const float *Old, float *C) {
  const int Col = blockIdx.x * Side + threadIdx.x;
  const int Line = blockIdx.y * Warps + threadIdx.y;
  if (Line >= N || Col >= N)
    return;
  float Sum = Old ? Old[Line * N + Col] : 0;
  for (int I = 0; I < K; ++I)
    Sum += A[Line * K + I] * B[I * N + Col];
  C[Line * N + Col] = Sum;
}

__global__ void handTranspose(int Rows, int Cols, const float *In, float *Out) {
  __shared__ float Tile[Side][Side + 1];
  const int Left = blockIdx.x * Side, Top = blockIdx.y * Side,
            Lane = threadIdx.x;
#pragma unroll
  for (int Step = 0; Step < Side; Step += Warps)
    if (const int I = Step + threadIdx.y; Top + I < Rows && Left + Lane < Cols)
      Tile[I][Lane] = In[(Top + I) * Cols + Left + Lane];
  __syncthreads();
#pragma unroll
  for (int Step = 0; Step < Side; Step += Warps)
    if (const int I = Step + threadIdx.y; Left + I < Cols && Top + Lane < Rows)
      Out[(Left + I) * Rows + Top + Lane] = Tile[Lane][I];
}

/// A warp to a row.
__global__ void handNormalize(int N, int K, const float *In, float *Out) {
  const int Line = blockIdx.x * Warps + threadIdx.y;
  if (Line >= N)
    return;
  float Largest = 0;
  for (int I = threadIdx.x; I < K; I += Side)
    Largest = fmaxf(Largest, fabsf(In[Line * K + I]));
  for (int Distance = Side / 2; Distance; Distance /= 2)
    Largest = fmaxf(Largest, __shfl_xor_sync(~0U, Largest, Distance));
  const float Scale = 1 / Largest;
  for (int I = threadIdx.x; I < K; I += Side)
    Out[Line * K + I] = In[Line * K + I] * Scale;
}

/// \p Line gives each of the \p N rows of \p Width results.
Row compare(const std::string &Name, int N, int K, int Width, size_t Inputs,
            Launch Set::*Kernel,
            const std::function<void(size_t, float *)> &Line) {
  Row R;
  R.Name =
      "coalesce " + Name + " " + std::to_string(N) + "x" + std::to_string(K);
  R.Span = size_t(N) * (K > Width ? K : Width);
  R.Outputs = size_t(N) * Width;
  R.Bytes = (Inputs + R.Outputs) * sizeof(float);
  R.Reference = [=] {
    std::vector<float> Out(size_t(N) * Width);
    for (size_t I = 0; I < size_t(N); ++I)
      Line(I, &Out[I * Width]);
    return Result{std::move(Out)};
  };
  auto With = [=](Launch Run) {
    return [=](const Call &C) { Run(N, K, C.X, C.Y, C.Out, C.Stream); };
  };
  R.add("culoom", With(strided::after.*Kernel));
  R.add("as written", With(strided::before.*Kernel));
  return R;
}

void addStridedKernels(std::vector<Row> &Rows, bool Tiny) {
  const dim3 Block(Side, Warps);
  const int N = Tiny ? 45 : 2048, K = Tiny ? 40 : 256;
  const size_t Factor = size_t(N) * K;
  Rows.push_back(compare("product", N, K, N, 2 * Factor, &Set::product,
                         [=](size_t I, float *Out) {
                           for (size_t L = 0; L < size_t(K); ++L)
                             for (size_t J = 0; J < size_t(N); ++J)
                               Out[J] += inputX(I * K + L) * inputY(L * N + J);
                         }));
  Rows.back().add("by hand", [=](const Call &C) {
    handProduct<<<tiles(N, N, Warps), Block, 0, C.Stream>>>(N, K, C.X, C.Y,
                                                            nullptr, C.Out);
  });

  Rows.push_back(compare("rank update", N, K, N, Factor + size_t(N) * N,
                         &Set::rankUpdate, [=](size_t I, float *Out) {
                           for (size_t J = 0; J < size_t(N); ++J) {
                             Out[J] = inputY(I * N + J);
                             for (size_t L = 0; L < size_t(K); ++L)
                               Out[J] += inputX(I * K + L) * inputX(J * K + L);
                           }
                         }));
  float *const Turned = allocate<float>(Factor);
  Rows.back().add("by hand", [=](const Call &C) {
    handTranspose<<<tiles(K, N, Side), Block, 0, C.Stream>>>(N, K, C.X, Turned);
    handProduct<<<tiles(N, N, Warps), Block, 0, C.Stream>>>(N, K, C.X, Turned,
                                                            C.Y, C.Out);
  });

  const int Lines = Tiny ? 70 : 1 << 18;
  Rows.push_back(compare("normalize", Lines, K, K, size_t(Lines) * K,
                         &Set::normalize, [=](size_t I, float *Out) {
                           float Largest = 0;
                           for (size_t J = 0; J < size_t(K); ++J)
                             Largest = fmaxf(Largest, fabsf(inputX(I * K + J)));
                           for (size_t J = 0; J < size_t(K); ++J)
                             Out[J] = inputX(I * K + J) * (1 / Largest);
                         }));
  Rows.back().add("by hand", [=](const Call &C) {
    handNormalize<<<(Lines + Warps - 1) / Warps, Block, 0, C.Stream>>>(
        Lines, K, C.X, C.Out);
  });

  const int Edge = Tiny ? 45 : 8192;
  Rows.push_back(compare("transpose", Edge, Edge, Edge, size_t(Edge) * Edge,
                         &Set::transpose, [=](size_t I, float *Out) {
                           for (size_t J = 0; J < size_t(Edge); ++J)
                             Out[J] = inputX(J * Edge + I);
                         }));
  Rows.back().add("by hand", [=](const Call &C) {
    handTranspose<<<tiles(Edge, Edge, Side), Block, 0, C.Stream>>>(Edge, Edge,
                                                                   C.X, C.Out);
  });
}

const Family StridedKernels(addStridedKernels);

} // namespace
} // namespace bench
