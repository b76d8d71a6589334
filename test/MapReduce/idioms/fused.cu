// Neighbouring algorithms become one kernel where their containers have one size.
// RUN: %differential %s %t
// COUNT: launches == 1 + 3

#include "test.h"
#include <algorithm>
#include <numeric>

void summarize(const std::vector<float> &x, std::vector<float> &squares) {
  float energy = 0, peak = 0;
#pragma culoom map_reduce
  {
    std::transform(x.begin(), x.end(), squares.begin(),
                   [](float value) { return value * value; });
    energy = std::reduce(squares.begin(), squares.end());
    peak = *std::max_element(x.begin(), x.end());
  }
  std::printf("%.0f %.0f\n", energy, peak);
}

int main() {
  std::vector<float> x = randoms<float>(5000, -9, 9), squares(5000, 1);
  summarize(x, squares);
  x[0] = NAN;
  squares.resize(6000, 2);
  summarize(x, squares);
}
