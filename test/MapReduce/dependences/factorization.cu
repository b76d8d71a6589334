// A step of a factorization is two launches, and the host waits for neither.
// RUN: %differential %s %t
// COUNT: launches <= 2 * 40 and synchronizations <= 5

#include "test.h"

void orthogonalize(int rows, int cols, unsigned *a, unsigned *diagonal) {
#pragma culoom map_reduce
  for (int k = 0; k < cols; ++k) {
    unsigned squares = 0;
    for (int i = 0; i < rows; ++i)
      squares += a[i * cols + k] * a[i * cols + k];
    diagonal[k] = squares | 1;
    for (int i = 0; i < rows; ++i)
      a[i * cols + k] *= diagonal[k];
    for (int j = k + 1; j < cols; ++j) {
      unsigned dot = 0;
      for (int i = 0; i < rows; ++i)
        dot += a[i * cols + k] * a[i * cols + j];
      for (int i = 0; i < rows; ++i)
        a[i * cols + j] -= a[i * cols + k] * dot;
    }
  }
}

int main() {
  std::vector<unsigned> a = randoms<unsigned>(50 * 40, 0, 999), diagonal(40);
  orthogonalize(50, 40, a.data(), diagonal.data());
  print("a", a);
  print("diagonal", diagonal);
}
