// A callee's loop inside a parallel loop is shared out as if written in place.
// RUN: %differential %s %t
// RUN: %culoom -n --explain=all %s -- -arch=sm_90 -I%root/test/support 2>%t.log
// RUN: grep remark: %t.log | FileCheck %s
// ALSO: --no-device
#include "test.h"

namespace blas {
constexpr int Scale = 2;

template <class T> T dot(int n, const T *a, const T *b, int stride = 1) {
  T sum = T(0);
  // CHECK-DAG: inlined.cu:[[#@LINE+1]]:3: remark: {{.*}}in 'sum'
  for (int i = 0; i < n; ++i)
    sum += a[i] * b[i * stride];
  return sum * Scale;
}
} // namespace blas

void multiply(int m, int n, const int *a, const int *x, int *y) {
  const int sum = 1, Scale = 5;
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i)
    y[i] = blas::dot(n, a + i * n, x) * Scale + sum;
}

static float entry(int n, const float *a, const float *b, int row, int column) {
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k] * b[k * n + column];
  return sum;
}

// CHECK-DAG: remark: {{.*}}tile
#pragma culoom map_reduce
void product(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      c[i * n + j] = entry(n, a, b, i, j);
}

struct Image {
  int width;
  std::vector<unsigned long> pixels;

  unsigned long brightest(int y) const {
    unsigned long best = 0;
    for (int x = 0; x < width; ++x)
      best = std::max(best, pixels[y * this->width + x]);
    return best;
  }
  void normalize(int y) {
    const unsigned long top = brightest(y) + 1;
    for (int x = 0; x < width; ++x)
      pixels[y * width + x] = pixels[y * width + x] * 255 / top;
  }
};

template <class Picture> void normalize(Picture &image, int height) {
#pragma culoom map_reduce
  for (int y = 0; y < height; ++y)
    if (y % 7 != 3)
      image.normalize(y);
}

class Table {
  int columns = 200;
  std::vector<int> cells = randoms<int>(30 * 200, 0, 9);

public:
  int rowSum(int row) const {
    int sum = 0;
    // CHECK-DAG: inlined.cu:[[#@LINE+1]]:5: remark: {{.*}}is a reduction
    for (int k = 0; k < columns; ++k)
      sum += this->cells[row * columns + k];
    return sum;
  }
};

void rowSums(const Table &table, int *sums) {
#pragma culoom map_reduce
  for (int row = 0; row < 30; ++row)
    sums[row] += table.rowSum(row);
}

static void addTo(int n, std::vector<int> &y, const int *x) {
  for (int i = 0; i < n; ++i)
    y[i] += x[i];
}

// The callee changes its parameter, and the caller's variable by a reference.
static int drain(int n, int &left, const int *x) {
  int sum = 0;
  n -= 2;
  left = 0;
  for (int i = 0; i < n; ++i)
    sum += x[i];
  return sum;
}

// CHECK-DAG: remark: {{.*}}fuse
int twice(int n, std::vector<int> &y, const int *x) {
  int left = n, total = 0;
#pragma culoom map_reduce
  {
    addTo(n, y, x);
    addTo(n, y, x);
  }
#pragma culoom map_reduce
  {
    total = drain(left, left, x);
    total += left > 0 && drain(n, left, x);
  }
  return total + left + n;
}

static void smooth(int n, int *y) {
  for (int i = 1; i < n; ++i)
    y[i] += y[i - 1] / 2;
}

// The clause says nothing of the callee's loop.
void reverse(int n, const int *x, int *y) {
#pragma culoom map_reduce independent
  {
    for (int i = 0; i < n; ++i)
      y[n - 1 - i] = x[i];
    smooth(n, y);
  }
}

int main() {
  const auto a = randoms<int>(40 * 300, -9, 9), x = randoms<int>(300, -9, 9, 2);
  std::vector<int> y(300);
  multiply(40, 300, a.data(), x.data(), y.data());
  std::printf("%d\n", twice(300, y, x.data()));
  rowSums(Table(), y.data());
  print("y", y);
  reverse(300, x.data(), y.data());
  print("y", y);
  const auto f = randoms<float>(40 * 40, 1, 9);
  std::vector<float> c(40 * 40);
  product(40, f.data(), f.data(), c.data());
  print("c", c);
  Image image{100, randoms<unsigned long>(100 * 20, 0, 999)};
  normalize(image, 20);
  print("image", image.pixels);
}
