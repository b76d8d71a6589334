// Products go to cuBLAS in each of its types and layouts, with its alpha and beta.
// RUN: %differential %s %t
// FLAGS: -DCULOOM_CUBLAS -lcublas
// The copies, the scratch memory, and the handle:
// ALSO: --fail-alloc=1
// ALSO: --fail-alloc=2
// ALSO: --fail-alloc=3
// ALSO: --no-device
// REQUIRES: cuda-13
// RUN: %culoom -n --explain=all %s -- -DCULOOM_CUBLAS -I%root/test/support 2>&1 | FileCheck %s --check-prefix=EXPLAIN
// EXPLAIN: remark: {{.*}}cuBLAS
// RUN: env CULOOM_TRACE=1 %sim %t.rewritten 2>&1 | grep -oE '^#.*|[0-9]+: culoom.* launches' | uniq | FileCheck %s
#include "test.h"
#include <cuda/std/mdspan>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

struct Layout {
  int row, column;
  int size(int rows, int columns) const {
    return (rows - 1) * row + (columns - 1) * column + 1;
  }
};

template <class In, class Sum, class Out>
void gemm(int m, int n, int depth, Sum alpha, const In *a, Layout inA,
          const In *b, Layout inB, Sum beta, Out *c, Layout inC) {
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      Sum sum = 0;
      for (int k = 0; k < depth; ++k)
        sum += Sum(a[i * inA.row + k * inA.column]) *
               Sum(b[k * inB.row + j * inB.column]);
      const int at = i * inC.row + j * inC.column;
      c[at] = Out(alpha * sum + beta * Sum(c[at]));
    }
}

constexpr int M = 21, N = 18, Depth = 13;

template <class T> void show(const char *name, std::vector<T> values) {
  std::vector<double> wide;
  wide.reserve(values.size());
  // A NaN's bits and a zero's sign are not compared.
  for (const T each : values)
    wide.push_back(std::isnan(double(each)) ? 1e9 : double(each) + 0);
  print(name, wide);
}

template <class In, class Sum, class Out> void layouts(const char *name) {
  std::fprintf(stderr, "# %s\n", name);
  for (int turned = 0; turned < 8; ++turned) {
    const auto layout = [&](int bit, int rows, int columns) {
      return turned & bit ? Layout{1, rows + bit} : Layout{columns + bit, 1};
    };
    const Layout inA = layout(1, M, Depth), inB = layout(2, Depth, N),
                 inC = layout(4, M, N);
    auto c = randoms<Out>(inC.size(M, N), -4, 4, 3);
    gemm(M, N, Depth, Sum(2), randoms<In>(inA.size(M, Depth), -2, 2, 1).data(),
         inA, randoms<In>(inB.size(Depth, N), -2, 2, 2).data(), inB, Sum(-1),
         c.data(), inC);
    show(name, c);
  }
}

// cuBLAS reads no input if alpha is 0, and no output if beta is. The loop does.
void notNumbers() {
  for (const float alpha : {0.f, 1.f}) {
    auto a = randoms<float>(M * Depth, -2, 2), c = randoms<float>(M * N, 1, 4);
    a[Depth] = c[5] = NAN;
    gemm(M, N, Depth, alpha, a.data(), {Depth, 1},
         randoms<float>(Depth * N, 1, 2).data(), {N, 1}, 1 - alpha, c.data(),
         {N, 1});
    show("NaN", c);
  }
}

void rectified(const float *a, const float *b, const float *bias, float *c) {
#pragma culoom map_reduce
  for (int i = 0; i < M; ++i)
    for (int j = 0; j < N; ++j) {
      float sum = bias[j];
      for (int k = 0; k < Depth; ++k)
        sum += a[i * Depth + k] * b[j * Depth + k];
      c[i * N + j] = fmaxf(sum, 0);
    }
}

void inPlace(const float *a, const float *b, const float *, float *c) {
#pragma culoom map_reduce
  for (int i = 0; i < M; ++i)
    for (int k = 0; k < Depth; ++k)
      for (int j = 0; j < N; ++j)
        c[i * N + j] -= 3 * a[i * Depth + k] * b[k * N + j];
}

void inOrder(const float *a, const float *b, const float *, float *c) {
#pragma culoom map_reduce ordered
  for (int i = 0; i < M; ++i)
    for (int k = 0; k < Depth; ++k)
      for (int j = 0; j < N; ++j)
        c[i * N + j] += a[i * Depth + k] * b[k * N + j];
}

template <class T, int Rank>
using View = cuda::std::mdspan<T, cuda::std::dextents<int, Rank>>;

#pragma culoom einsum("bik,bjk->bij")
void scores(View<const float, 3> x, View<const float, 3> y, View<float, 3> out);

#ifdef ORIGINAL
void scores(View<const float, 3> x, View<const float, 3> y,
            View<float, 3> out) {
  for (int b = 0; b < x.extent(0); ++b)
    for (int i = 0; i < x.extent(1); ++i)
      for (int j = 0; j < y.extent(1); ++j) {
        out(b, i, j) = 0;
        for (int k = 0; k < x.extent(2); ++k)
          out(b, i, j) += x(b, i, k) * y(b, j, k);
      }
}
#endif

void queued(const float *a, const float *b, float *c,
            [[maybe_unused]] cudaStream_t stream) {
#pragma culoom map_reduce device(a, b, c) stream(stream) async
  for (int i = 0; i < M; ++i)
    for (int k = 0; k < Depth; ++k)
      for (int j = 0; j < N; ++j)
        c[i * N + j] += a[i * Depth + k] * b[k * N + j];
}

// Once directly, and twice from a graph.
void captured(const std::vector<float> &x, const std::vector<float> &y) {
  std::vector<float> result(size_t(M) * N);
  int devices = 0;
#ifndef ORIGINAL
  cudaGetDeviceCount(&devices);
  if (devices) {
    Remote<float> a(x), b(y), c(result);
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    require(cudaStreamCreate(&stream));
    queued(a.data, b.data, c.data, stream);
    require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    queued(a.data, b.data, c.data, stream);
    require(cudaStreamEndCapture(stream, &graph));
    require(cudaGraphInstantiate(&ready, graph, 0));
    require(cudaGraphLaunch(ready, stream));
    require(cudaGraphLaunch(ready, stream));
    require(cudaStreamSynchronize(stream));
    result = c.read();
  }
#endif
  for (int time = 0; time < 3 && !devices; ++time)
    for (int i = 0; i < M * N; ++i)
      for (int k = 0; k < Depth; ++k)
        result[i] += x[i / N * Depth + k] * y[k * N + i % N];
  show("captured", result);
}

int main() {
  // CHECK: # float
  // CHECK-NEXT: with cuBLAS, 1 launches
  layouts<float, float, float>("float");
  // CHECK: # double
  // CHECK-NEXT: with cuBLAS, 1 launches
  layouts<double, double, double>("double");
  // CHECK: # half
  // CHECK-NEXT: with cuBLAS, 1 launches
  layouts<__half, float, __half>("half");
  // CHECK: # bfloat16
  // CHECK-NEXT: with cuBLAS, 1 launches
  layouts<__nv_bfloat16, float, float>("bfloat16");
  // CHECK-NEXT: with cuBLAS, 2 launches
  notNumbers();

  const auto a = randoms<float>(size_t(3) * M * Depth, -2, 2, 1),
             b = randoms<float>(size_t(3) * N * Depth, -2, 2, 2);
  auto c = randoms<float>(size_t(3) * M * N, -9, 9, 3);
  // CHECK: # others
  // CHECK-NEXT: with cuBLAS, 2 launches
  // CHECK-NEXT: with cuBLAS, 1 launches
  // CHECK-NEXT: in parallel,
  std::fputs("# others\n", stderr);
  for (const auto product : {rectified, inPlace, inOrder}) {
    product(a.data(), b.data(), b.data(), c.data());
    show("c", c);
  }
  // CHECK-NEXT: with cuBLAS
  scores(View<const float, 3>(a.data(), 3, M, Depth),
         View<const float, 3>(b.data(), 3, N, Depth),
         View<float, 3>(c.data(), 3, M, N));
  show("scores", c);
  // CHECK-NEXT: with cuBLAS
  captured(a, b);

  // No line of this input is contiguous.
  // CHECK: # strided
  // CHECK-NEXT: in parallel,
  std::fputs("# strided\n", stderr);
  gemm(M, N, Depth, 1.f, a.data(), {2 * Depth, 2}, b.data(), {N, 1}, 1.f,
       c.data(), {N, 1});
  show("strided", c);
}
