// The problems: for each, its traffic, its reference result and its contenders.
#include "../annotated/loops.h"
#include "../libraries.h"
#include "reduction_peers.h"

namespace bench {
namespace {

/// A row over vectors of 2^Power floats. \p Arrays of them are read or written.
Row vectorRow(const std::string &Name, int Power, size_t Arrays) {
  Row R;
  R.Name = Name + " 2^" + std::to_string(Power);
  R.Span = size_t(1) << Power;
  R.Bytes = Arrays * R.Span * sizeof(float);
  return R;
}

Result sumOfX(int From, int N) {
  double Total = 0;
  for (int I = From; I < From + N; ++I)
    Total += inputX(I);
  return {{float(Total)}};
}

Result argmaxOfZ(int N) {
  int At = 0;
  float Best = inputZ(0);
  for (int I = 1; I < N; ++I)
    if (inputZ(I) > Best) {
      Best = inputZ(I);
      At = I;
    }
  return {{Best}, At};
}

/// The input starts \p Skew elements past an aligned address.
Row sum(int Power, int Skew) {
  int N = 1 << Power;
  Row R = vectorRow(Skew ? "misaligned sum" : "sum", Power, 1);
  R.Span += Skew;
  R.Start = 0;
  R.Reference = [=] { return sumOfX(Skew, N); };
  R.add("culoom",
        [=](const Call &C) { loops::sum(N, C.X + Skew, C.Out, C.Stream); });
  R.add("CUB",
        [=](const Call &C) { peers::cubSum(N, C.X + Skew, C.Out, C.Stream); });
  return R;
}

Row sumToHost(int Power) {
  int N = 1 << Power;
  Row R = vectorRow("sum to host", Power, 1);
  R.Synchronous = true;
  R.Reference = [=] { return sumOfX(0, N); };
  R.add("culoom", [=](const Call &C) {
    *C.HostOut = loops::sumToHost(N, C.X, C.Stream);
  });
  R.add("CUB", [=](const Call &C) {
    peers::cubSum(N, C.X, C.Out, C.Stream);
    require(cudaMemcpyAsync(C.HostOut, C.Out, sizeof(float),
                            cudaMemcpyDeviceToHost, C.Stream));
    require(cudaStreamSynchronize(C.Stream));
  });
  return R;
}

/// With a skew, the two inputs are also misaligned with each other.
Row dot(int Power, int Skew) {
  int N = 1 << Power, SkewY = 2 * Skew;
  Row R = vectorRow(Skew ? "misaligned dot" : "dot", Power, 2);
  R.Span += SkewY;
  R.Start = 0;
  R.Reference = [=] {
    double Total = 0;
    for (int I = 0; I < N; ++I)
      Total += inputX(I + Skew) * inputY(I + SkewY);
    return Result{{float(Total)}};
  };
  auto With = [=](auto Dot) {
    return [=](const Call &C) {
      Dot(N, C.X + Skew, C.Y + SkewY, C.Out, C.Stream);
    };
  };
  R.add("culoom", With(loops::dot));
  R.add("CUB", With(peers::cubDot));
  if constexpr (HasCublas)
    R.add("cuBLAS", With(peers::cublasDot));
  return R;
}

/// Thrust's only form waits for its result.
Row dotToHost(int Power) {
  int N = 1 << Power;
  Row R = vectorRow("dot to host", Power, 2);
  R.Synchronous = true;
  R.Reference = dot(Power, 0).Reference;
  auto With = [=](auto Dot) {
    return [=](const Call &C) { *C.HostOut = Dot(N, C.X, C.Y, C.Stream); };
  };
  R.add("culoom", With(loops::dotToHost));
  R.add("Thrust", With(peers::thrustDot));
  return R;
}

Row sumMinMax(int Power) {
  int N = 1 << Power;
  Row R = vectorRow("sum, min and max", Power, 1);
  R.Outputs = 3;
  R.Start = 0;
  R.Reference = [=] {
    float Low = 0, High = 0;
    for (int I = 0; I < N; ++I) {
      Low = std::min(Low, inputX(I));
      High = std::max(High, inputX(I));
    }
    return Result{{sumOfX(0, N).Out[0], Low, High}};
  };
  R.add("culoom",
        [=](const Call &C) { loops::sumMinMax(N, C.X, C.Out, C.Stream); });
  R.add("CUB", [=](const Call &C) {
    peers::cubSum(N, C.X, C.Out, C.Stream);
    peers::cubMin(N, C.X, C.Out + 1, C.Stream);
    peers::cubMax(N, C.X, C.Out + 2, C.Stream);
  });
  return R;
}

Row maximum(int Power) {
  int N = 1 << Power;
  Row R = vectorRow("max", Power, 1);
  R.Start = -INFINITY;
  R.Reference = [=] { return Result{argmaxOfZ(N).Out}; };
  auto With = [=](auto Max) {
    return [=](const Call &C) { Max(N, C.Z, C.Out, C.Stream); };
  };
  R.add("culoom", With(loops::maximum));
  R.add("CUB", With(peers::cubMax));
  return R;
}

Row argmax(int Power) {
  int N = 1 << Power;
  Row R = vectorRow("argmax", Power, 1);
  R.Start = -INFINITY;
  R.Reference = [=] { return argmaxOfZ(N); };
  auto With = [=](auto Argmax) {
    return [=](const Call &C) { Argmax(N, C.Z, C.Out, C.Index, C.Stream); };
  };
  R.add("culoom", With(loops::argmax));
  R.add("CUB", With(peers::cubArgmax));
  return R;
}

/// Row sums or column sums of a matrix with at least \p Elements elements.
Row matrixSums(bool OfRows, int Elements, int Cols) {
  int Rows = (Elements + Cols - 1) / Cols;
  Row R;
  R.Name = (OfRows ? "row sums " : "column sums ") + std::to_string(Rows) +
           "x" + std::to_string(Cols);
  R.Span = size_t(Rows) * Cols;
  R.Outputs = OfRows ? Rows : Cols;
  R.Bytes = (R.Span + R.Outputs) * sizeof(float);
  R.Reference = [=] {
    std::vector<float> Sums(OfRows ? Rows : Cols);
    for (int I = 0; I < Rows; ++I)
      for (int J = 0; J < Cols; ++J)
        Sums[OfRows ? I : J] += inputX(size_t(I) * Cols + J);
    return Result{std::move(Sums)};
  };
  auto With = [=](auto Sums) {
    return [=](const Call &C) { Sums(Rows, Cols, C.X, C.Out, C.Stream); };
  };
  R.add("culoom", With(OfRows ? loops::rowSums : loops::columnSums));
  if (OfRows)
    R.add("CUB", With(peers::cubRowSums));
  if constexpr (HasCublas)
    R.add("cuBLAS",
          With(OfRows ? peers::cublasRowSums : peers::cublasColumnSums));
  return R;
}

Row matvec(int Elements, int Cols) {
  int Rows = (Elements + Cols - 1) / Cols;
  Row R;
  R.Name = "matvec " + std::to_string(Rows) + "x" + std::to_string(Cols);
  R.Span = size_t(Rows) * Cols;
  R.Outputs = Rows;
  R.Bytes = (R.Span + Rows + Cols) * sizeof(float);
  R.Reference = [=] {
    std::vector<float> Sums(Rows);
    for (int I = 0; I < Rows; ++I)
      for (int J = 0; J < Cols; ++J)
        Sums[I] += inputX(size_t(I) * Cols + J) * inputY(J);
    return Result{std::move(Sums)};
  };
  auto With = [=](auto Matvec) {
    return
        [=](const Call &C) { Matvec(Rows, Cols, C.X, C.Y, C.Out, C.Stream); };
  };
  R.add("culoom", With(loops::matvec));
  if constexpr (HasCublas)
    R.add("cuBLAS", With(peers::cublasMatvec));
  R.add("plain", With(peers::plainMatvec));
  return R;
}

/// \p IsWide gives the loop a 64-bit counter.
Row saxpy(int Power, bool IsWide) {
  int N = 1 << Power;
  float A = 0.5F;
  Row R = vectorRow(IsWide ? "size_t saxpy" : "saxpy", Power, 3);
  R.Outputs = N;
  R.Reference = [=] {
    std::vector<float> Out(N);
    for (int I = 0; I < N; ++I)
      Out[I] = A * inputX(I) + inputY(I);
    return Result{std::move(Out)};
  };
  auto With = [=](auto Saxpy) {
    return [=](const Call &C) { Saxpy(N, A, C.X, C.Y, C.Out, C.Stream); };
  };
  if (IsWide)
    R.add("culoom", With(loops::wideSaxpy));
  else
    R.add("culoom", With(loops::saxpy));
  R.add("plain", With(peers::plainSaxpy));
  return R;
}

void addReductions(std::vector<Row> &Rows, bool Tiny) {
  auto Sweep = [&](auto Make, auto... Arguments) {
    for (int Power :
         Tiny ? std::vector{8, 14} : std::vector{12, 16, 20, 24, 28})
      Rows.push_back(Make(Power, Arguments...));
  };
  Sweep(sum, 0);
  Sweep(sum, 1);
  Sweep(sumToHost);
  Sweep(dot, 0);
  Sweep(dot, 1);
  Sweep(dotToHost);
  Sweep(sumMinMax);
  Sweep(maximum);
  Sweep(argmax);
}

void addMatrixSums(std::vector<Row> &Rows, bool Tiny) {
  auto Widths = Tiny ? std::vector{4, 33, 1024}
                     : std::vector{4,    7,    16,    33,    128,     500,
                                   1024, 4097, 16384, 65537, 1 << 18, 1 << 20};
  const int Elements = Tiny ? 1 << 12 : 1 << 26;
  for (bool OfRows : {true, false})
    for (int Width : Widths)
      Rows.push_back(matrixSums(OfRows, Elements, Width));
  for (int Width : Widths)
    Rows.push_back(matvec(Elements, Width));
}

void addMaps(std::vector<Row> &Rows, bool Tiny) {
  for (int Power : Tiny ? std::vector{8, 14} : std::vector{12, 16, 20, 24, 26})
    Rows.push_back(saxpy(Power, false));
  Rows.push_back(saxpy(Tiny ? 14 : 26, true));
}

void addCounted(std::vector<Row> &Rows, bool Scaled) {
  const int Long = Scaled ? 23 : 28, Power = Long - 2;
  Rows.insert(Rows.end(), {sum(Long, 0), dot(Long, 0), sumMinMax(Long),
                           maximum(Long), argmax(Long)});
  for (int Width : {7, 33, 1024})
    Rows.push_back(matrixSums(true, 1 << Power, Width));
  Rows.insert(Rows.end(), {matrixSums(false, 1 << Power, 1024),
                           saxpy(Power, false), saxpy(Power, true)});
}

const CountedFamily Counted(addCounted);
const Family Reductions(addReductions), MatrixSums(addMatrixSums),
    Maps(addMaps);

} // namespace
} // namespace bench
