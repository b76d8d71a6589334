// What a region with host statements says, and what it refuses.
// RUN: split-file %s %t
// RUN: %culoom --explain=all %t/accepted.cu -o %t/out.cu -- -DVERBOSE 2> %t/log
// RUN: grep -v '^ ' %t/log | FileCheck %t/accepted.cu
// RUN: %nvcc -E -DVERBOSE %t/out.cu -o /dev/null
// RUN: not %nvcc -E %t/out.cu -o /dev/null 2>&1 | grep 'for another build'
// RUN: not %nvcc -E -DVERBOSE -DEXTRA %t/out.cu 2>&1 >/dev/null | grep 'for another build'
// RUN: %status 1 %culoom -n %t/refused.cu 2> %t/log
// RUN: grep -v '^ ' %t/log | FileCheck %t/refused.cu --implicit-check-not=error:

//--- accepted.cu
#include <cstdio>

void unseen();

template <class T> T magnitude(T x) { return x < 0 ? -x : x; }
template <> float magnitude(float x) { return x * x; }

float counted(int n, const float *x) {
  // CHECK-DAG: :[[#@LINE+1]]:14: note: it has a static variable
  static int calls;
  float sum = float(++calls);
  for (int i = 0; i < n; ++i)
    sum += x[i];
  return sum;
}

void run(int n, float *x, volatile float *port) {
#pragma culoom map_reduce
  // CHECK-DAG: :[[#@LINE+1]]:3: remark: this loop stays on the host
  for (int t = 0; t < 9; ++t) {
    for (int i = 0; i < n; ++i)
      x[i] += magnitude(x[i]);
#ifdef VERBOSE
    std::printf("%g\n", x[0]);
#ifdef EXTRA
    x[1] = 0;
#endif
#endif
    // CHECK-DAG: :[[#@LINE+1]]:5: remark: this may touch any array
    unseen();
    // CHECK-DAG: :[[#@LINE+1]]:12: warning: the loops of 'counted' run on the host
    x[0] = counted(n, x);
    // CHECK-DAG: :[[#@LINE+1]]:5: warning: this loop runs on the host
    for (int i = 0; i < n; ++i)
      port[i] = x[i];
  }
}

struct Row {
  float *cells;
};

void rows(int m, int n, Row *row) {
#pragma culoom map_reduce
  // CHECK-DAG: :[[#@LINE+1]]:3: warning: this loop can't be a kernel, so it launches one in each
  for (int i = 0; i < m; ++i) {
    float *own = row[i].cells;
    for (int k = 0; k < n; ++k)
      own[k] = 0;
  }
}

//--- refused.cu
#include <cstdio>

void smooth(int n, float *x) {
  // CHECK: :[[#@LINE+2]]:5: error: no parallel loop
  for (int i = 1; i < n; ++i)
    x[i] = x[i - 1] * x[i - 1];
}

void run(int n, float *x) {
#pragma culoom map_reduce
  while (x[0] > 1) {
    std::puts("again");
    smooth(n, x);
  }
}

void asynchronous(int n, float *x) {
#pragma culoom map_reduce async device(x)
  {
    for (int i = 0; i < n; ++i)
      x[i] = 0;
    // CHECK: :[[#@LINE+1]]:{{.*}} error: 'puts' has side effects
    std::puts("queued");
  }
}

void misnamed(int n, float *x) {
// CHECK: :[[#@LINE+1]]:{{.*}} error: no loop in the region has the counter 'j'
#pragma culoom map_reduce independent(j)
  {
    std::puts("first");
    for (int i = 0; i < n; ++i)
      x[i] = 0;
  }
}

void twoStates(int n, float *x) {
#pragma culoom map_reduce if (n > 9)
  {
    // CHECK: :[[#@LINE+1]]:{{.*}} error: {{.*}}a static variable under an 'if'
    static int calls;
    std::printf("%d\n", ++calls);
    for (int i = 0; i < n; ++i)
      x[i] = 0;
  }
}
