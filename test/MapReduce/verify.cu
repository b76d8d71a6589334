// CULOOM_VERIFY reports false clauses and differences, and nothing else.
// RUN: %culoom %s -o %t.cu -- -I%S/../support
// RUN: %nvcc -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror %t.cu -o %t
// RUN: env CULOOM_VERIFY=1 %sim --seed 1 %t 2>&1 | FileCheck %s --match-full-lines
// RUN: env CULOOM_VERIFY=1 CULOOM_TOLERANCE=0 %sim %t 2>&1 | FileCheck %s --check-prefix=EXACT
#define CULOOM_ON_ERROR(code, file, line) throw int(code)
#include "test.h"
#include <cuda_fp16.h>
#include <numeric>

template <class Action> void attempt(const char *name, Action action) {
  try {
    action();
    std::fprintf(stderr, "%s: fine\n", name);
  } catch (int code) {
    std::fprintf(stderr, "%s: error %d\n", name, code);
  }
}

void scatter(int n, const int *to, int *y, int room) {
#pragma culoom map_reduce independent extent(y[0 : room])
  for (int i = 0; i < n; ++i) {
    int &target = y[to[i]];
    target = target * 3 + i;
  }
}

// Each run of the inner loop has its own iterations, and the total is no conflict.
void rounds(const std::vector<int> &from, int *y, int *total) {
#pragma culoom map_reduce independent(i) extent(y[0 : 200])
  for (int round = 0; round < 2; ++round)
    for (int i = 0; i < 100; ++i)
      if (from[i] >= 0)
        total[0] += y[100 * (1 - round) + i] = y[from[i] + 100 * round];
}

struct Pair {
  char tag;
  long long value;
};
Pair minus(Pair left, Pair right) {
  return {left.tag, left.value - right.value};
}
Pair fold(int n, const long long *x) {
  Pair all = {1, 0};
#pragma culoom map_reduce reduce(minus : all)
  for (int i = 0; i < n; ++i)
    all = minus(all, Pair{1, x[i]});
  return all;
}

template <class T> T spread(int n, const T *x, T *y) {
  T sum = 0;
#pragma culoom map_reduce
  {
    for (int i = 0; i < n; ++i)
      sum += x[i] / 7;
    for (int i = 0; i < n; ++i)
      y[i] = x[i] / sum;
  }
  return sum;
}

// Whether the sum is its own value in order.
void steered(int n, const float *x, float wanted, int *same, __half *halves) {
#pragma culoom map_reduce
  {
    float sum = 0;
    for (int i = 0; i < n; ++i)
      sum += x[i] / 7;
    for (int i = 0; i < n; ++i) {
      same[i] = sum == wanted;
      halves[i] = __float2half(sum / x[i]);
    }
  }
}

void unbounded(int n, const int *to, int *y) {
#pragma culoom map_reduce independent device(to, y)
  for (int i = 0; i < n; ++i)
    y[to[i]] = i;
}

int main() {
  std::vector<int> to(100), y(200, 1);
  std::iota(to.rbegin(), to.rend(), 0);
  // CHECK: permutation: fine
  attempt("permutation", [&] { scatter(100, to.data(), y.data(), 100); });
  // CHECK-NEXT: rounds: fine
  int total = 0;
  attempt("rounds", [&] { rounds(to, y.data(), &total); });

  const std::vector<int> before = y;
  // CHECK-NEXT: {{.*}}.cu:{{[0-9]+}}: culoom: y[99] is outside its extent
  // CHECK-NEXT: short extent: error 710
  attempt("short extent", [&] { scatter(100, to.data(), y.data(), 99); });
  to[70] = to[4];
  // CHECK-NEXT: {{.*}}: culoom: independent is false: iterations 4 and 70 of the loop over i, counted from 0, meet in y[95]
  // CHECK-NEXT: repeat: error 710
  attempt("repeat", [&] { scatter(100, to.data(), y.data(), 100); });
  to[70] = 150;
  // CHECK-NEXT: {{.*}}: culoom: independent is false: iterations 50 and 70 of the loop over i, counted from 0, meet in y[150]
  // CHECK-NEXT: read after write: error 710
  attempt("read after write", [&] { rounds(to, y.data(), &total); });
  // CHECK-NEXT: untouched: 1
  std::fprintf(stderr, "untouched: %d\n", y == before);

  // CHECK-NEXT: {{.*}}: culoom: all.value is {{-?[0-9]+}} in parallel, but -15000 in order; the operation under reduce may not be associative
  // CHECK-NEXT: subtraction: error 710
  const std::vector<long long> threes(5000, 3);
  attempt("subtraction", [&] { fold(5000, threes.data()); });

  // CHECK-NEXT: floats: fine
  // CHECK-NEXT: integers: fine
  // EXACT: culoom: y[0] is {{.*}} in parallel, but {{.*}} in order; CULOOM_TOLERANCE
  // EXACT-NEXT: floats: error 710
  // EXACT-NEXT: integers: fine
  std::vector<float> x = randoms<float>(5000, 1, 99), shares(5000);
  std::vector<int> whole = randoms<int>(5000, 1, 99), same(5000);
  attempt("floats", [&] { spread(5000, x.data(), shares.data()); });
  attempt("integers", [&] { spread(5000, whole.data(), same.data()); });

  // CHECK-NEXT: {{.*}}: culoom: same[0] is 0 in parallel, but 1 in order; that is no error, since a rounded value decides it
  // CHECK-NEXT: steered: fine
  float sum = 0;
  for (const float each : x)
    sum += each / 7;
  std::vector<__half> halves(5000);
  attempt("steered",
          [&] { steered(5000, x.data(), sum, same.data(), halves.data()); });

  // CHECK-NEXT: {{.*}}: culoom: not verified: y has no bounds; add an extent
  // CHECK-NEXT: unbounded: fine
  // CHECK-NEXT: {{.*}}: culoom: the GPU can't reach an array under device: y
  // CHECK-NEXT: host memory: error 710
  const Remote<int> places(to), target(y);
  attempt("unbounded", [&] { unbounded(50, places.data, target.data); });
  attempt("host memory", [&] { unbounded(50, places.data, y.data()); });
}
