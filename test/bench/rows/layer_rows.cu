// Softmax, layer norm, histograms, prefix sums, sparse products and fusion.
#include "../annotated/layers.h"
#include "../harness.h"
#include "reduction_peers.h"

#include <cstring>
#include <memory>

namespace bench {
namespace {

template <class Operator>
__device__ float overLanes(float Value, Operator Join) {
  for (int Distance = 16; Distance; Distance /= 2)
    Value = Join(Value, __shfl_xor_sync(~0U, Value, Distance));
  return Value;
}

/// A warp to a row, which it reads three times. It is a softmax if there is no
/// \p Gain.
template <bool HasGain>
__global__ void warpToARow(int Rows, int Cols, const float *X,
                           const float *Gain, float *Y) {
  const int Line = int(blockIdx.x * blockDim.y + threadIdx.y);
  if (Line >= Rows)
    return;
  X += size_t(Line) * Cols;
  Y += size_t(Line) * Cols;
  const auto Add = [](float A, float B) { return A + B; };
  const auto Join = [](float A, float B) {
    return HasGain ? A + B : fmaxf(A, B);
  };
  float Centre = HasGain ? 0 : -INFINITY, Total = 0;
  for (int C = int(threadIdx.x); C < Cols; C += 32)
    Centre = Join(Centre, X[C]);
  Centre = overLanes(Centre, Join) / float(HasGain ? Cols : 1);
  for (int C = int(threadIdx.x); C < Cols; C += 32)
    Total += HasGain ? (X[C] - Centre) * (X[C] - Centre) : expf(X[C] - Centre);
  Total = overLanes(Total, Add);
  const float Scale =
      1 / (HasGain ? sqrtf(Total / float(Cols) + 1e-5F) : Total);
  for (int C = int(threadIdx.x); C < Cols; C += 32)
    Y[C] = (HasGain ? (X[C] - Centre) * Gain[C] : expf(X[C] - Centre)) * Scale;
}

template <bool HasGain> void addPlain(Row &R, int Rows, int Cols) {
  R.add("plain", [=](const Call &C) {
    warpToARow<HasGain><<<(Rows + 7) / 8, dim3(32, 8), 0, C.Stream>>>(
        Rows, Cols, C.X, C.Y, C.Out);
  });
}

/// \p Normalize turns the values of one row into its outputs.
template <class Function>
Row normalized(const std::string &Name, int Size, int Cols,
               Function Normalize) {
  Row R;
  R.Name =
      Name + " " + std::to_string(Size / Cols) + "x" + std::to_string(Cols);
  R.Span = R.Outputs = size_t(Size / Cols) * Cols;
  R.Bytes = 2 * R.Span * sizeof(float);
  R.Tolerance = 1e-4F;
  R.Reference = [=, Span = R.Span] {
    Result Wanted;
    std::vector<double> Values(Cols);
    for (size_t Start = 0; Start < Span; Start += Cols) {
      for (int C = 0; C < Cols; ++C)
        Values[C] = inputX(Start + C);
      Normalize(Values);
      for (double Value : Values)
        Wanted.Out.push_back(float(Value));
    }
    return Wanted;
  };
  return R;
}

Row softmax(int Size, int Cols) {
  Row R = normalized("softmax", Size, Cols, [](std::vector<double> &Values) {
    double Total = 0;
    for (double &Value : Values)
      Total += Value = std::exp(Value);
    for (double &Value : Values)
      Value /= Total;
  });
  R.add("culoom", [=](const Call &C) {
    layers::softmax(Size / Cols, Cols, C.X, C.Out, C.Stream);
  });
  addPlain<false>(R, Size / Cols, Cols);
  return R;
}

Row layerNorm(int Size, int Cols) {
  Row R =
      normalized("layer norm", Size, Cols, [=](std::vector<double> &Values) {
        double Mean = 0, Variance = 0;
        for (double Value : Values)
          Mean += Value / Cols;
        for (double Value : Values)
          Variance += (Value - Mean) * (Value - Mean) / Cols;
        for (int C = 0; C < Cols; ++C)
          Values[C] =
              (Values[C] - Mean) / std::sqrt(Variance + 1e-5) * inputY(C);
      });
  R.add("culoom", [=](const Call &C) {
    layers::layerNorm(Size / Cols, Cols, C.X, C.Y, C.Out, C.Stream);
  });
  addPlain<true>(R, Size / Cols, Cols);
  return R;
}

Row vectorRow(const std::string &Name, int Power, size_t Arrays) {
  Row R;
  R.Name = Name + " 2^" + std::to_string(Power);
  R.Span = R.Outputs = size_t(1) << Power;
  R.Bytes = Arrays * R.Span * sizeof(float);
  return R;
}

/// Out holds the counts as integers. CUB clears them, so culoom's call does too.
Row histogram(int Power, int Bins) {
  int N = 1 << Power;
  Row R = vectorRow("histogram " + std::to_string(Bins) + " bins", Power, 1);
  R.Outputs = Bins;
  R.Reference = [=] {
    std::vector<unsigned> Counts(Bins + 1);
    for (int I = 0; I < N; ++I)
      ++Counts[int((inputZ(I) - 1) * float(Bins))];
    Result Wanted{std::vector<float>(Bins)};
    std::memcpy(Wanted.Out.data(), Counts.data(), Bins * sizeof(unsigned));
    return Wanted;
  };
  R.add("culoom", [=](const Call &C) {
    require(cudaMemsetAsync(C.Out, 0, Bins * sizeof(unsigned), C.Stream));
    layers::histogram(N, Bins, C.Z, reinterpret_cast<unsigned *>(C.Out),
                      C.Stream);
  });
  R.add("CUB", [=](const Call &C) {
    peers::cubHistogram(N, Bins, C.Z, reinterpret_cast<unsigned *>(C.Out),
                        C.Stream);
  });
  return R;
}

/// The input starts \p Skew elements past an aligned address.
template <int Skew> Row prefixSum(int Power) {
  int N = 1 << Power;
  Row R = vectorRow(Skew ? "misaligned prefix sum" : "prefix sum", Power, 2);
  R.Span += Skew;
  R.Reference = [=] {
    Result Wanted;
    float Total = 0;
    for (int I = 0; I < N; ++I)
      Wanted.Out.push_back(Total += inputX(I + Skew));
    return Wanted;
  };
  R.add("culoom", [=](const Call &C) {
    layers::prefixSum(N, C.X + Skew, C.Out, C.Stream);
  });
  R.add("CUB", [=](const Call &C) {
    peers::cubPrefixSum(N, C.X + Skew, C.Out, C.Stream);
  });
  return R;
}

/// Half of the elements are kept. Both contenders wait for the count.
Row compaction(int Power) {
  int N = 1 << Power;
  Row R = vectorRow("compaction", Power, 1);
  R.Bytes += R.Bytes / 2;
  R.Start = 0;
  R.Reference = [=] {
    Result Wanted;
    for (int I = 0; I < N; ++I)
      if (inputX(I) > 0)
        Wanted.Out.push_back(inputX(I));
    Wanted.Out.resize(N);
    return Wanted;
  };
  R.add("culoom",
        [=](const Call &C) { layers::keepPositive(N, C.X, C.Out, C.Stream); });
  R.add("CUB", [=](const Call &C) {
    static int *const Count = allocate<int>(1);
    peers::cubKeepPositive(N, C.X, C.Out, Count, C.Stream);
  });
  return R;
}

/// Rows have about half of the mean length, or one and a half. Their entries are near the
/// diagonal. The pattern is made at the first call.
struct Pattern {
  int Rows, Mean;
  int *Start = nullptr, *Column = nullptr;

  int startOf(int Row) const {
    return Row * Mean + Row * (Mean / 2 - 1) % Mean;
  }
  int columnOf(int Entry) const {
    return (Entry / Mean + Entry % Mean * 17) % Rows;
  }

  void make() {
    if (Start)
      return;
    std::vector<int> All;
    for (int Row = 0; Row <= Rows; ++Row)
      All.push_back(startOf(Row));
    for (int Entry = 0; Entry < startOf(Rows); ++Entry)
      All.push_back(columnOf(Entry));
    Start = allocate<int>(All.size());
    Column = Start + Rows + 1;
    require(cudaMemcpy(Start, All.data(), All.size() * sizeof(int),
                       cudaMemcpyDefault));
  }
};

template <int Mean> Row sparse(int Power) {
  int Rows = (1 << Power) / Mean;
  Row R = vectorRow("CSR rows of " + std::to_string(Mean), Power, 2);
  R.Span += Mean;
  R.Bytes += 3 * sizeof(float) * Rows;
  R.Outputs = Rows;
  auto Matrix = std::make_shared<Pattern>(Pattern{Rows, Mean});
  R.Reference = [=] {
    Matrix->make();
    Result Wanted{std::vector<float>(Rows)};
    for (int Row = 0; Row < Rows; ++Row)
      for (int Entry = Matrix->startOf(Row); Entry < Matrix->startOf(Row + 1);
           ++Entry)
        Wanted.Out[Row] += inputX(Entry) * inputY(Matrix->columnOf(Entry));
    return Wanted;
  };
  R.add("culoom", [=](const Call &C) {
    Matrix->make();
    layers::sparse(Rows, Matrix->Start, Matrix->Column, C.X, C.Y, C.Out,
                   C.Stream);
  });
  R.add("CUB", [=](const Call &C) {
    Matrix->make();
    peers::cubSparse(Rows, Matrix->Start, Matrix->Column, C.X, C.Y, C.Out,
                     C.Stream);
  });
  return R;
}

Row nearest(int Power) {
  constexpr int Centres = 8, Dims = 256;
  int Rows = (1 << Power) / Dims;
  Row R = vectorRow("nearest centre", Power, 1);
  R.Outputs = Rows;
  R.Reference = [=] {
    Result Wanted{std::vector<float>(Rows, INFINITY)};
    for (int Pair = 0; Pair < Rows * Centres; ++Pair) {
      float Squares = 0;
      for (int D = 0; D < Dims; ++D) {
        float Gap = inputX(Pair / Centres * Dims + D) -
                    inputY(Pair % Centres * Dims + D);
        Squares += Gap * Gap;
      }
      Wanted.Out[Pair / Centres] =
          std::fmin(Wanted.Out[Pair / Centres], Squares);
    }
    return Wanted;
  };
  R.add("culoom", [=](const Call &C) {
    layers::nearest(Rows, Centres, Dims, C.X, C.Y, C.Out, C.Stream);
  });
  return R;
}

Row fused(int Power) {
  int N = 1 << Power;
  Row R = vectorRow("fused map and sum", Power, 3);
  ++R.Outputs;
  R.Start = 0;
  R.Reference = [=] {
    Result Wanted;
    float Total = 0;
    for (int I = 0; I < N; ++I)
      Total += Wanted.Out.emplace_back(2 * inputX(I) + inputY(I));
    Wanted.Out.push_back(Total);
    return Wanted;
  };
  R.add("culoom", [=](const Call &C) {
    layers::scaleAndSum(N, C.X, C.Y, C.Out, C.Out + N, C.Stream);
  });
  R.add("CUB", [=](const Call &C) {
    peers::plainSaxpy(N, 2, C.X, C.Y, C.Out, C.Stream);
    peers::cubSum(N, C.Out, C.Out + N, C.Stream);
  });
  return R;
}

void addLayers(std::vector<Row> &Rows, bool Tiny) {
  if (!Tiny)
    for (auto Make : {softmax, layerNorm})
      Rows.push_back(Make(1 << 20, 1024));
  for (auto Make : {softmax, layerNorm})
    for (int Cols : Tiny ? std::vector{33, 1024}
                         : std::vector{64, 768, 1024, 4096, 16384, 50257})
      Rows.push_back(Make(Tiny ? 1 << 13 : 1 << 26, Cols));
  for (int Power : Tiny ? std::vector{14} : std::vector{16, 20, 26}) {
    for (int Bins : {256, 8192})
      Rows.push_back(histogram(Power, Bins));
    for (auto Make : {prefixSum<0>, prefixSum<1>, compaction, sparse<4>,
                      sparse<16>, sparse<256>, nearest, fused})
      Rows.push_back(Make(Power));
  }
}

void addCounted(std::vector<Row> &Rows, bool Scaled) {
  const int Power = Scaled ? 21 : 26;
  for (auto Make : {softmax, layerNorm})
    for (int Cols : {1024, 50257})
      Rows.push_back(Make(1 << Power, Cols));
  Rows.push_back(histogram(Power, 256));
  for (auto Make :
       {prefixSum<0>, prefixSum<1>, compaction, sparse<4>, sparse<256>, fused})
    Rows.push_back(Make(Power));
}

const Family Layers(addLayers);
const CountedFamily Counted(addCounted);

} // namespace
} // namespace bench
