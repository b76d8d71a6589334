// Loops that look like scans, but whose terms depend on what they accumulate.
// RUN: %status 1 %culoom -n %s 2>&1 | FileCheck %s

unsigned state;
unsigned mix(unsigned a, unsigned b) { return a ^ b; }
unsigned peek() { return state >> 3; }

void loops(int n, double step, const int *x, double *y, int *z) {
  // CHECK: :[[@LINE+3]]:{{.*}} error: no parallel loop
#pragma culoom map_reduce
  for (int i = 1; i < n; ++i)
    y[i] = y[i - 1] + step * y[i - 1] * (1 - y[i - 1]);

  // CHECK: :[[@LINE+3]]:{{.*}} error: no parallel loop
#pragma culoom map_reduce
  for (int i = 1; i < n; ++i)
    z[i] = z[i - 1] * z[i - 1];

  // CHECK: :[[@LINE+3]]:{{.*}} error: no parallel loop
#pragma culoom map_reduce
  for (int i = 1; i < n; ++i)
    z[i] = x[i] & 1 ? z[i - 1] : z[i - 1] + z[i - 1] / 2;

  // CHECK: :[[@LINE+3]]:{{.*}} error: no parallel loop
#pragma culoom map_reduce
  for (int i = 1; i < n; ++i)
    z[i] = max(z[i - 1], x[i] - z[i - 1]);

  // CHECK: :[[@LINE+3]]:{{.*}} error: no parallel loop
#pragma culoom map_reduce
  for (int i = 1; i < n; ++i)
    y[i] = fma(y[i - 1], y[i - 1], step);

  // CHECK: error: no parallel loop: {{.*}} 'state'
#pragma culoom map_reduce reduce(mix : state)
  for (int i = 0; i < n; ++i)
    state = mix(state, peek() + i);

  unsigned own = 1;
  // CHECK: :[[@LINE+4]]:{{.*}} error: no parallel loop
#pragma culoom map_reduce reduce(mix : own)
  for (int i = 0; i < n; ++i) {
    const unsigned &same = own;
    own = mix(own, same / 2 + i);
  }

  // The last statement may read what the one before has written.
  int kept = 0;
  // CHECK: error: no parallel loop
#pragma culoom map_reduce extent(z[0 : n])
  for (int i = 0; i < n; ++i) {
    if (z[i] > 0)
      z[kept++] = 7;
    y[i] = z[i];
  }
}
