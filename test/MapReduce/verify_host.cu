// CULOOM_VERIFY holds the kernels against the user's own loop, so it finds a
// kernel whose text differs. It allows for the device's rounding.
// RUN: %culoom %s -o %t.cu -- -I%S/../support
// RUN: grep -q '[.]adopt[(]' %t.cu
// RUN: sed '/^.. culoom-begin/,/^.. culoom-end/ s/KEPT/ALTERED/' %t.cu > %t.altered.cu
// RUN: %nvcc -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror %t.altered.cu -o %t
// RUN: env CULOOM_VERIFY=1 %sim --seed 10 %t 2>&1 | FileCheck %s --match-full-lines
// RUN: env CULOOM_VERIFY=1 CULOOM_TRACE=1 %sim %t 2>&1 | FileCheck %s --check-prefix=SIDE
// RUN: env CULOOM_VERIFY=1 CULOOM_TOLERANCE=0 %sim --seed 10 %t 2>&1 | FileCheck %s --check-prefix=EXACT
#define CULOOM_ON_ERROR(code, file, line) throw int(code)
#include "test.h"
#include <cmath>
#include <thread>

// The generated text gets the second, as if a name had changed its meaning.
#define KEPT(v) (v)
#define ALTERED(v) ((v) + ((v) == 77))

template <class Action> void attempt(const char *name, Action action) {
  try {
    action();
    std::fprintf(stderr, "%s: fine\n", name);
  } catch (int code) {
    std::fprintf(stderr, "%s: error %d\n", name, code);
  }
}

int twice(int v) { return 2 * KEPT(v); }
float leaky(float v) {
  const float shifted = KEPT(v) * 0.3f - 4;
  return shifted > 0 ? shifted : 0;
}

void doubled(int n, const int *x, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = twice(x[i]);
}

void activated(int n, const float *x, float *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = leaky(x[i]);
}

// The two instantiations have structs of their own.
template <class T> int total(int n, T *x) {
  int sum = 0;
#pragma culoom map_reduce
  {
    for (int i = 0; i < n; ++i)
      sum += twice(x[i]);
    memset(x, 0, n * sizeof(T));
  }
  return sum;
}

// The pointer can't be changed, so device memory has only the device's check.
void negated(int n, int *const y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = -y[i];
}

void rounded(int n, const float *x, const float *squares, float *residual,
             double *wide, int *level) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    residual[i] = x[i] * x[i] - squares[i];
    wide[i] = expf(x[i]) * sinf(x[i]);
    level[i] = x[i] * x[i] - squares[i] > 0;
  }
}

void everyOther(int n, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[2 * i] += i;
}

int main() {
  std::vector<int> x = randoms<int>(500, 0, 50), y(500);
  std::vector<float> real(x.begin(), x.end()), out(500);
  const auto all = [&] {
    const Remote<int> from(x), to(std::vector<int>(500));
    attempt("host", [&] { doubled(500, x.data(), y.data()); });
    attempt("device", [&] { doubled(500, from.data, to.data); });
    std::fprintf(stderr, "results: %d %d\n", y[9] == 2 * x[9], to.read() == y);
    attempt("floats", [&] { activated(500, real.data(), out.data()); });
    attempt("scalar", [&] { total(500, from.data); });
  };
  // CHECK: host: fine
  // CHECK-NEXT: device: fine
  // CHECK-NEXT: results: 1 1
  // CHECK-NEXT: floats: fine
  // CHECK-NEXT: scalar: fine
  // SIDE-COUNT-4: in parallel and verified on the host
  all();
  // CHECK-NEXT: {{.*}}: culoom: y[9] is 156 in parallel, but 154 in order
  // CHECK-NEXT: host: error 710
  // CHECK-NEXT: {{.*}}: culoom: y[9] is 156 in parallel, but 154 in order
  // CHECK-NEXT: device: error 710
  // CHECK-NEXT: results: 1 1
  // CHECK-NEXT: {{.*}}: culoom: y[9] is 19.4{{.*}} in parallel, but 19.1{{.*}} in order; CULOOM_TOLERANCE {{.*}}
  // CHECK-NEXT: floats: error 710
  // CHECK-NEXT: {{.*}}: culoom: sum is {{[0-9]+}} in parallel, but {{[0-9]+}} in order
  // CHECK-NEXT: scalar: error 710
  real[9] = float(x[9] = 77);
  all();

  // CHECK-NEXT: other variant: fine
  // SIDE: other variant: fine
  std::vector<short> shorts(x.begin(), x.begin() + 9);
  shorts.resize(500);
  attempt("other variant", [&] { total(500, shorts.data()); });

  // CHECK-NEXT: constant pointer: fine
  // SIDE-NEXT: in parallel and verified on the device
  const Remote<int> remote(x);
  attempt("constant pointer", [&] { negated(500, remote.data); });

  // CHECK-NEXT: {{.*}}: culoom: level[{{[0-9]+}}] is 1 in parallel, but 0 in order; that is no error, since a rounded value decides it
  // CHECK-NEXT: rounding: fine
  // EXACT: culoom: residual[{{[0-9]+}}] is {{.*}} in parallel, but 0 in order
  // EXACT-NEXT: rounding: error 710
  std::vector<float> squares(500);
  std::vector<double> wide(500);
  for (int i = 0; i < 500; ++i) {
    real[i] /= 7;
    squares[i] = real[i] * real[i];
  }
  attempt("rounding", [&] {
    rounded(500, real.data(), squares.data(), out.data(), wide.data(),
            y.data());
  });

  // CHECK-NEXT: two threads: fine
  attempt("two threads", [&] {
    const auto work = [&](int first) {
      for (int round = 0; round < 20; ++round)
        everyOther(250, y.data() + first);
    };
    std::thread odd(work, 1);
    work(0);
    odd.join();
  });
}
