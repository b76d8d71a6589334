// Softmax, layer norm, histograms, prefix sums, sparse products and fusion.
#include "../annotated/layers.h"
#include "../harness.h"
#include "reduction_peers.h"

#include <cstring>
#include <memory>

namespace bench {
namespace {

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

Row prefixSum(int Power) {
  int N = 1 << Power;
  Row R = vectorRow("prefix sum", Power, 2);
  R.Reference = [=] {
    Result Wanted;
    float Total = 0;
    for (int I = 0; I < N; ++I)
      Wanted.Out.push_back(Total += inputX(I));
    return Wanted;
  };
  R.add("culoom",
        [=](const Call &C) { layers::prefixSum(N, C.X, C.Out, C.Stream); });
  R.add("CUB",
        [=](const Call &C) { peers::cubPrefixSum(N, C.X, C.Out, C.Stream); });
  return R;
}

/// Rows have 7 or 23 entries, near the diagonal. The pattern is made at the first call.
struct Pattern {
  int Rows;
  int *Start = nullptr, *Column = nullptr;

  static int startOf(int Row) { return Row * 16 + Row * 7 % 16; }
  int columnOf(int Entry) const {
    return (Entry / 16 + Entry % 16 * 17) % Rows;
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

Row sparse(int Power) {
  int Rows = (1 << Power) / 16;
  Row R = vectorRow("CSR product", Power, 2);
  R.Outputs = Rows;
  auto Matrix = std::make_shared<Pattern>(Pattern{Rows});
  R.Reference = [=] {
    Matrix->make();
    Result Wanted{std::vector<float>(Rows)};
    for (int Row = 0; Row < Rows; ++Row)
      for (int Entry = Pattern::startOf(Row); Entry < Pattern::startOf(Row + 1);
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
    for (auto Make : {prefixSum, sparse, nearest, fused})
      Rows.push_back(Make(Power));
  }
}

const Family Layers(addLayers);

} // namespace
} // namespace bench
