// The rows for contractions, transposes and stencils, and their peers.
#include "../annotated/tiles.h"
#include "../libraries.h"

#include <array>

namespace bench {
namespace {

/// One thread an output, with lanes along the output's rows.
template <class Output>
__global__ void eachOutput(int Rows, int Cols, int Rim, Output Compute,
                           float *Out) {
  const int Across = (Cols + 31) / 32;
  const int I = int(blockIdx.x / Across * 8 + threadIdx.y);
  const int J = int(blockIdx.x % Across * 32 + threadIdx.x);
  if (I >= Rim && I < Rows - Rim && J >= Rim && J < Cols - Rim)
    Out[I * Cols + J] = Compute(I, J);
}

/// The harness's inputs, for the host.
template <float (*Input)(size_t)> struct Computed {
  __host__ __device__ float operator[](int Index) const { return Input(Index); }
};

/// A row whose outputs, but for a rim, are what \p Formula gives for the two
/// inputs. The plain kernel follows the \p Others.
template <class Element = float, class Formula>
Row matrixRow(std::string Name, int Rows, int Cols, int Rim, Formula Make,
              std::vector<Contender> Others) {
  Row R;
  R.Name = std::move(Name);
  R.Span = R.Outputs = size_t(Rows) * Cols;
  R.Bytes = 2 * R.Span * sizeof(float);
  R.Start = 0;
  R.Reference = [=] {
    const auto Compute = Make(Computed<inputX>(), Computed<inputY>());
    std::vector<float> Out(size_t(Rows) * Cols);
    for (int I = Rim; I < Rows - Rim; ++I)
      for (int J = Rim; J < Cols - Rim; ++J)
        Out[I * Cols + J] = Compute(I, J);
    return Result{std::move(Out)};
  };
  R.Contenders = std::move(Others);
  R.add("plain", [=](const Call &C) {
    const auto Launch = [&](auto Compute) {
      eachOutput<<<(Rows + 7) / 8 * ((Cols + 31) / 32), dim3(32, 8), 0,
                   C.Stream>>>(Rows, Cols, Rim, Compute, C.Out);
    };
    if constexpr (std::is_same_v<Element, float>)
      Launch(Make(C.X, C.Y));
    else
      Launch(Make(C.HalfX, C.HalfY));
  });
  return R;
}

enum Product {
  OfFloats,
  OfHalves,
  MinPlus,
  Causal,
  Blocked,
  Handed,
  HandedHalves
};

template <Product Kind, class Left, class Right> struct Contracted {
  static constexpr bool IsMinPlus = Kind == MinPlus;
  Left A;
  Right B;
  int N, Depth;

  __host__ __device__ float operator()(int I, int J) const {
    float Value = IsMinPlus ? 1e30F : 0;
    if (Kind == Causal && J > I)
      return Value;
    for (int K = 0; K < Depth; ++K) {
      const float X = A[I * Depth + K], Y = B[K * N + J];
      Value = IsMinPlus ? fminf(Value, X + Y) : Value + X * Y;
    }
    return Value;
  }
};

template <class Input> struct Transposed {
  Input In;
  int Cols;

  __host__ __device__ float operator()(int I, int J) const {
    return In[J * Cols + I];
  }
};

template <class Input> struct FivePoints {
  Input In;
  int Cols;

  __host__ __device__ float operator()(int I, int J) const {
    const int At = I * Cols + J;
    return In[At - Cols] + In[At + Cols] + In[At - 1] + In[At + 1] - 4 * In[At];
  }
};

template <class Input, class Filter> struct Convolved {
  Input In;
  Filter Weights;
  int Cols;

  __host__ __device__ float operator()(int I, int J) const {
    float Sum = 0;
    for (int U = 0; U < 5; ++U)
      for (int V = 0; V < 5; ++V)
        Sum += Weights[U * 5 + V] * In[(I + U - 2) * Cols + J + V - 2];
    return Sum;
  }
};

std::string sized(std::string Name, std::initializer_list<int> Sizes) {
  char Separator = ' ';
  for (int Size : Sizes)
    Name += std::exchange(Separator, 'x') + std::to_string(Size);
  return Name;
}

template <Product Kind> Row product(int M, int N, int Depth) {
  constexpr bool HasHalves = Kind == OfHalves || Kind == HandedHalves;
  std::vector<Contender> Contenders = {
      {"culoom", [=](const Call &C) {
         if constexpr (HasHalves)
           (Kind == OfHalves ? loops::halfProduct : loops::handedHalfProduct)(
               M, N, Depth, C.HalfX, C.HalfY, C.Out, C.Stream);
         else if constexpr (Kind == Causal)
           loops::causalProduct(N, Depth, C.X, C.Y, C.Out, C.Stream);
         else
           (Kind == MinPlus   ? loops::minPlus
            : Kind == Blocked ? loops::blockedProduct
            : Kind == Handed
                ? loops::handedProduct
                : loops::product)(M, N, Depth, C.X, C.Y, C.Out, C.Stream);
       }}};
#ifndef BENCH_NO_CUBLAS
  // To cuBLAS, a row-major matrix is its own transpose.
  if (Kind != MinPlus && Kind != Causal)
    Contenders.push_back(
        {"cuBLAS", [=](const Call &C) {
           const float One = 1, Zero = 0;
           const void *A = C.X, *B = C.Y;
           if (HasHalves)
             A = C.HalfX, B = C.HalfY;
           const cudaDataType Type = HasHalves ? CUDA_R_16F : CUDA_R_32F;
           require(cublasGemmEx(cublas(C.Stream), CUBLAS_OP_N, CUBLAS_OP_N, N,
                                M, Depth, &One, B, Type, N, A, Type, Depth,
                                &Zero, C.Out, CUDA_R_32F, N, CUBLAS_COMPUTE_32F,
                                CUBLAS_GEMM_DEFAULT));
         }});
#endif
  using Element = std::conditional_t<HasHalves, __half, float>;
  constexpr const char *Names[] = {"product",
                                   "half product",
                                   "min-plus",
                                   "causal product",
                                   "blocked product",
                                   "handed product",
                                   "handed half product"};
  Row R = matrixRow<Element>(
      sized(Names[Kind], {M, N, Depth}), M, N, 0,
      [=](auto A, auto B) {
        return Contracted<Kind, decltype(A), decltype(B)>{A, B, N, Depth};
      },
      std::move(Contenders));
  R.Span = size_t(std::max(M, N)) * Depth;
  R.Bytes = size_t(M + N) * Depth * sizeof(Element) + R.Outputs * sizeof(float);
  if (R.Outputs * Depth > size_t(1) << 27)
    R.Reference = nullptr;
  return R;
}

Row transpose(int Rows, int Cols) {
  std::vector<Contender> Contenders = {{"culoom", [=](const Call &C) {
                                          loops::transpose(Rows, Cols, C.X,
                                                           C.Out, C.Stream);
                                        }}};
#ifndef BENCH_NO_CUBLAS
  Contenders.push_back({"cuBLAS", [=](const Call &C) {
                          const float One = 1, Zero = 0;
                          require(cublasSgeam(cublas(C.Stream), CUBLAS_OP_T,
                                              CUBLAS_OP_N, Rows, Cols, &One,
                                              C.X, Cols, &Zero, C.Out, Rows,
                                              C.Out, Rows));
                        }});
#endif
  return matrixRow(
      sized("transpose", {Rows, Cols}), Cols, Rows, 0,
      [=](auto In, auto) { return Transposed<decltype(In)>{In, Cols}; },
      std::move(Contenders));
}

Row stencil(int Rows, int Cols) {
  return matrixRow(
      sized("stencil", {Rows, Cols}), Rows, Cols, 1,
      [=](auto In, auto) { return FivePoints<decltype(In)>{In, Cols}; },
      {{"culoom", [=](const Call &C) {
          loops::stencil(Rows, Cols, C.X, C.Out, C.Stream);
        }}});
}

Row convolution(int Rows, int Cols) {
  return matrixRow(
      sized("convolution", {Rows, Cols}), Rows, Cols, 2,
      [=](auto In, auto Weights) {
        return Convolved<decltype(In), decltype(Weights)>{In, Weights, Cols};
      },
      {{"culoom", [=](const Call &C) {
          loops::convolution(Rows, Cols, C.X, C.Y, C.Out, C.Stream);
        }}});
}

void addProducts(std::vector<Row> &Rows, bool Tiny) {
  using Sizes = std::vector<std::array<int, 3>>;
  const Sizes Shapes =
      Tiny ? Sizes{{70, 72, 40}}
           : Sizes{{256, 256, 256},    {1024, 1024, 1024}, {2048, 2048, 2048},
                   {4096, 4096, 4096}, {4095, 4097, 4093}, {8192, 8192, 64},
                   {65536, 16, 1024},  {128, 128, 65536}};
  for (auto Make : {product<OfFloats>, product<OfHalves>})
    for (auto [M, N, Depth] : Shapes)
      Rows.push_back(Make(M, N, Depth));
  const int Side = Tiny ? 40 : 4096;
  for (auto Make : {product<MinPlus>, product<Causal>, product<Blocked>,
                    product<Handed>, product<HandedHalves>})
    Rows.push_back(Make(Side, Side, Side));
}

void addImages(std::vector<Row> &Rows, bool Tiny) {
  using Sizes = std::vector<std::array<int, 2>>;
  const Sizes Shapes = Tiny ? Sizes{{37, 130}}
                            : Sizes{{1024, 1024},
                                    {8192, 8192},
                                    {8191, 8193},
                                    {1 << 21, 32},
                                    {32, 1 << 21}};
  for (auto Make : {transpose, stencil, convolution})
    for (auto [Height, Width] : Shapes)
      Rows.push_back(Make(Height, Width));
}

void addCounted(std::vector<Row> &Rows, bool Scaled) {
  const int Side = Scaled ? 512 : 4096, Depth = Scaled ? 256 : 4096;
  for (auto Make : {product<OfFloats>, product<OfHalves>, product<Causal>,
                    product<Blocked>})
    Rows.push_back(Make(Side, Side, Depth));
  Rows.push_back(product<OfFloats>(128, 128, Scaled ? 2048 : 65536));
  for (auto Make : {transpose, stencil, convolution})
    Rows.push_back(Make(Scaled ? 256 : 8192, 8192));
}

const Family Products(addProducts), Images(addImages);
const CountedFamily Counted(addCounted);

} // namespace
} // namespace bench
