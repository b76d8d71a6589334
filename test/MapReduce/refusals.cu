// Near misses: each is refused at its cause, and nothing is written.
// RUN: rm -f %t.cu; %status 1 %culoom %s -o %t.cu -- -ferror-limit=0 2> %t.log
// RUN: FileCheck %s --implicit-check-not=error: < <(grep -v '^ ' %t.log)
// RUN: not test -e %t.cu
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>

float elsewhere(float);
__device__ float table[4];
int calls;
int counted(int value) { return value + calls++; }
int factorial(int n) { return n ? n * factorial(n - 1) : 1; }

void dependences(int n, float *x, const int *index, float *y) {
#pragma culoom map_reduce
  for (int i = 4; i < n; ++i)
    // CHECK: :[[@LINE+3]]:5: error: no parallel loop: one iteration writes 'x', and another may read
    // CHECK: :[[@LINE+2]]:12: note: the other access to 'x' is here
    // CHECK: note: write to a separate array, or add 'independent'
    x[i] = x[i - 4] * x[i - 3];
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:5: error: no parallel loop: one iteration writes 'x'
    x[i] = x[i / 2] + 1;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:5: error: no parallel loop: one iteration writes 'y'
    y[i / 2] = x[i];
}

float reductions(int n, const float *x, const double *wide, float *y) {
  float total = 0, best = 0;
  int at = 0;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:9: error: no parallel loop: each iteration needs the value that the one before left in 'total'
    if (total < 100)
      total += x[i];
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:{{.*}} error: no parallel loop: each iteration needs {{.*}} 'total'
    total = x[i] / total;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    total += x[i];
    // CHECK: :[[@LINE+1]]:14: error: no parallel loop: each iteration needs {{.*}} 'total'
    total *= total;
  }
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:16: error: no parallel loop: each iteration needs {{.*}} 'best'
    if (x[i] > best) {
      best = x[i];
      y[i] = 1;
    }
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} a candidate is converted after it is compared
    if (wide[i] > best) {
      best = wide[i];
      at = i;
    }
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:5: error: {{.*}} it is truncated to an integer at every step
    at += x[i];
#pragma culoom map_reduce ordered
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:5: error: no parallel loop: 'ordered' keeps the updates of 'total' in order
    total += x[i];
  return total + best + at;
}

void control(int n, float *x) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    if (x[i] < 0)
      // CHECK: :[[@LINE+1]]:7: error: no parallel loop: whether an iteration runs depends on an earlier one's 'break'
      break;
    x[i + 1] = x[i] * x[i] - 1;
  }
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    if (x[i] < 0)
      // CHECK: :[[@LINE+1]]:7: error: 'return' would leave the region early
      return;
    x[i + 1] = x[i] * x[i] - 1;
  }
#pragma culoom map_reduce
  // CHECK: :[[@LINE+1]]:3: error: {{.*}} its body changes 'i'
  for (int i = 0; i < n; ++i)
    i += x[i] > 0;
#pragma culoom map_reduce
  // CHECK: :[[@LINE+1]]:3: error: {{.*}} it doesn't add a fixed step to one integer
  for (int i = 1; i < n; i *= 2)
    x[i] = 0;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    // CHECK: :[[@LINE+1]]:1: error: the outcome of this conditional can't be pinned
#ifdef __CUDA_ARCH__
    x[0] = 1;
#endif
    x[i] = 0;
  }
}

void hostThreads(int n, float *x) {
#pragma omp parallel for
#pragma culoom map_reduce
  // CHECK: :[[@LINE-1]]:1: error: the OpenMP or OpenACC line above needs the loop
  for (int i = 0; i < n; ++i)
    x[i] = 0;
#pragma culoom map_reduce
#pragma omp for
  // CHECK: :[[@LINE-1]]:1: error: this line shares the region among host threads
  for (int i = 0; i < n; ++i)
    x[i] += 1;
}

void callees(int n, float *x) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:12: error: 'elsewhere' has no visible body
    x[i] = elsewhere(x[i]);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:5: error: 'printf' has side effects
    std::printf("%f", x[i]);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE-1]]:3: error: {{.*}} a called function uses '::calls', which the loop steps
    x[i] = counted(i);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :14:{{.*}} error: culoom does not support recursion
    x[i] = factorial(i);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:12: error: host code can't use 'table'
    x[i] = table[i % 4];
}

float clauses(int n, float *x, float *y) {
  float total = 0;
#pragma culoom map_reduce device(x) async
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+2]]:5: error: an async region can't copy 'y'
    // CHECK: :[[@LINE+1]]:13: error: an async region can't hand back 'total'
    y[i] = (total = x[i]);
  // CHECK: :[[@LINE+1]]:27: error: 'n' in this clause is not an array
#pragma culoom map_reduce device(n)
  for (int i = 0; i < n; ++i)
    x[i] = 0;
  return total;
}

void bulk(int n, float *x, float *y, const int *k, void *raw, const char *text,
          const std::vector<int> &v) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:26: error: culoom does not support a size that may not be a whole number
    memset(x + i * 4, 0, k[i]);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:12: error: culoom does not support this pointer or iterator
    memset(raw, 0, i);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:5: error: culoom does not support 'memcpy' on these types
    memcpy(x + i * n, text, n * 4);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:14: error: 'at' can't run on the device
    y[i] = v.at(k[i]);
#pragma culoom map_reduce independent
  {
    // CHECK: :[[@LINE+1]]:5: error: culoom does not support 'std::copy' in this place
    std::copy(x + 1, x + n, x);
  }
}
