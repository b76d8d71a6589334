// The rows for `warp`, and its kernels as they were written.
#include "../harness.h"

#define KERNEL_SET before
#pragma nv_diag_suppress 20199
#include "../annotated/kernels.cu" // NOLINT(bugprone-suspicious-include)

namespace bench {
namespace {

using namespace kernels;

/// \p Element gives each of the \p Outputs results.
Row compare(const std::string &Name, int Power, Launch Set::*Kernel,
            int Outputs, const std::function<float(int)> &Element) {
  const int N = 1 << Power;
  Row R;
  R.Name = "warp " + Name + " 2^" + std::to_string(Power);
  R.Span = N + 32;
  R.Outputs = Outputs;
  R.Bytes = (size_t(N) + Outputs) * sizeof(float);
  R.Reference = [=] {
    std::vector<float> Out(Outputs);
    for (int I = 0; I < Outputs; ++I)
      Out[I] = Element(I);
    return Result{std::move(Out)};
  };
  auto With = [=](Launch Run) {
    return [=](const Call &C) { Run(N, C.X, C.Y, C.Out, C.Stream); };
  };
  R.add("culoom", With(after.*Kernel));
  R.add("shared", With(before.*Kernel));
  return R;
}

void addWarpKernels(std::vector<Row> &Rows, bool Tiny) {
  for (int Power : Tiny ? std::vector{11} : std::vector{20, 26}) {
    const int N = 1 << Power;
    Rows.push_back(compare("stencil", Power, &Set::stencil, N, [](int I) {
      float Sum = 0;
      for (int K = 0; K < Taps; ++K)
        Sum += float(K + 1) * inputX(I + K);
      return Sum;
    }));
    Rows.push_back(compare("scan", Power, &Set::scan, N, [](int I) {
      float Sum = 0;
      for (int K = I / 32 * 32; K <= I; ++K)
        Sum += inputX(K);
      return Sum;
    }));
    Rows.push_back(compare("sparse", Power, &Set::sparse, N / 16, [N](int I) {
      float Sum = 0;
      for (int J = rowStart(I); J < rowStart(I + 1); ++J)
        Sum += inputX(J) * inputY(columnOf(J, N / 16));
      return Sum;
    }));
    Rows.push_back(compare("transpose", Power, &Set::transpose, N, [](int I) {
      const int Across = I % Side, Down = I / Side % Side;
      return inputX(I + (Across - Down) * (Side - 1));
    }));
  }
}

const Family WarpKernels(addWarpKernels);

} // namespace
} // namespace bench
