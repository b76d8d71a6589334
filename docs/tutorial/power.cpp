// Finds a matrix's largest eigenvalue by the power method.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

using Vector = std::vector<float>;

void multiply(int n, const Vector &a, const Vector &x, Vector &y) {
  for (int i = 0; i < n; ++i) {
    float sum = 0;
    for (int k = 0; k < n; ++k)
      sum += a[i * n + k] * x[k];
    y[i] = sum;
  }
}

float length(int n, const Vector &y) {
  float squares = 0;
  for (int i = 0; i < n; ++i) {
    if (std::isnan(y[i]))
      std::printf("y[%d] is not a number\n", i);
    squares += y[i] * y[i];
  }
  return std::sqrt(squares);
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 256;
  Vector a(size_t(n) * n), x(n, 1), y(n);
  for (float &each : a)
    each = float(std::rand() % 10);

  float value = 0;
  for (int step = 0; step < 10; ++step) {
    multiply(n, a, x, y);
    value = length(n, y);
    for (int i = 0; i < n; ++i)
      x[i] = y[i] / value;
  }
  std::printf("the largest eigenvalue is %.0f\n", value);
}
