// Containers, views, accessors, einsum and swapped pointers get the same tiles.
// RUN: %differential %s %t
// RUN: not grep 'detail::kernel<' %t.json
// COUNT: local_requests == 0
// REQUIRES: cuda-13
#include "test.h"
#include <cuda/std/mdspan>
#include <utility>

template <class T, int Rank, class Layout = cuda::std::layout_right>
using View = cuda::std::mdspan<T, cuda::std::dextents<int, Rank>, Layout>;
using Strided = View<const float, 2, cuda::std::layout_stride>;

#pragma culoom einsum("bik,jk->bij")
void project(View<const float, 3> x, Strided w, View<float, 3> out);

#ifdef ORIGINAL
void project(View<const float, 3> x, Strided w, View<float, 3> out) {
  for (int b = 0; b < x.extent(0); ++b)
    for (int i = 0; i < x.extent(1); ++i)
      for (int j = 0; j < w.extent(0); ++j) {
        out(b, i, j) = 0;
        for (int k = 0; k < w.extent(1); ++k)
          out(b, i, j) += x(b, i, k) * w(j, k);
      }
}
#endif

void reorder(View<const float, 2> in,
             View<float, 2, cuda::std::layout_left> out) {
#pragma culoom map_reduce
  for (int i = 0; i < in.extent(0); ++i)
    for (int j = 0; j < in.extent(1); ++j)
      out(i, j) = in(i, j);
}

void edges(View<const float, 2> in, View<float, 2> out) {
#pragma culoom map_reduce
  for (int i = 1; i + 1 < in.extent(0); ++i)
    for (int j = 0; j + 1 < in.extent(1); ++j)
      out(i, j) = in(i - 1, j) - 2 * in(i + 1, j) + 3 * in(i, j + 1);
}

struct Matrix {
  size_t rows, cols;
  std::vector<float> values;

  float &operator()(size_t i, size_t j) { return values[i * cols + j]; }
  float operator()(size_t i, size_t j) const { return values[i * cols + j]; }
};

void distances(const Matrix &x, Matrix &out) {
#pragma culoom map_reduce
  for (size_t i = 0; i < x.rows; ++i)
    for (size_t j = 0; j < x.rows; ++j) {
      float sum = 0;
      for (size_t k = 0; k < x.cols; ++k) {
        const float step = x(i, k) - x(j, k);
        sum += step * step;
      }
      out(i, j) = sum;
    }
}

void turn(const Matrix &x, Matrix &out) {
#pragma culoom map_reduce
  for (size_t i = 0; i < x.rows; ++i)
    for (size_t j = 0; j < x.cols; ++j)
      out(j, i) = x(i, j) + 1;
}

inline float pixel(const float *image, int width, int x, int y) {
  return image[y * width + x];
}

void slope(int h, int w, const float *in, float *out) {
#pragma culoom map_reduce
  for (int y = 1; y < h; ++y)
    for (int x = 0; x < w - 1; ++x)
      out[y * w + x] = pixel(in, w, x + 1, y) - 2 * pixel(in, w, x, y) +
                       3 * pixel(in, w, x, y - 1);
}

void heat(int steps, int n, float *now, float *next) {
#pragma culoom map_reduce
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < n - 1; ++i) {
      const float *row = &now[i * n];
      for (int j = 1; j < n - 1; ++j)
        next[i * n + j] = row[j - n] + row[j + n] - row[j - 1] + row[j + 1];
    }
    std::swap(now, next);
  }
}

int main() {
  const int m = 35, n = 52, depth = 40;
  const auto x = randoms<float>(2 * m * depth, -9, 9, 1),
             w = randoms<float>(n * depth, -9, 9, 2);
  std::vector<float> out(2 * m * n);
  for (const auto strides :
       {cuda::std::array{depth, 1}, cuda::std::array{1, n}}) {
    project(View<const float, 3>(x.data(), 2, m, depth),
            Strided(w.data(), {cuda::std::dextents<int, 2>(n, depth), strides}),
            View<float, 3>(out.data(), 2, m, n));
    print("project", out);
  }

  const View<const float, 2> in(w.data(), n, depth);
  reorder(in, View<float, 2, cuda::std::layout_left>(out.data(), n, depth));
  print("reorder", out);
  edges(in, View<float, 2>(out.data(), n, depth));
  print("edges", out);

  Matrix squares{n, n, std::vector<float>(n * n)};
  distances({n, depth, w}, squares);
  print("distances", squares.values);

  turn({n, depth, w}, squares);
  print("turn", squares.values);
  slope(n, depth, w.data(), out.data());
  print("slope", out);

  auto now = randoms<float>(n * n, -9, 9, 3),
       next = randoms<float>(n * n, -9, 9, 4);
  heat(3, n, now.data(), next.data());
  print("now", now);
  print("next", next);
}
