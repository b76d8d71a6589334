// Near misses are refused with their cause, and a slow loop gets a warning.
// RUN: %status 1 %culoom -n %s 2>&1 | FileCheck %s --implicit-check-not='{{note: *$}}'

// Lowering comes first, and so does its advice.
// CHECK: remark: the recurrence in 'mean' would be a scan
// CHECK: note: add 'regroup'
void nearMisses(int n, const int *x, const float *f, int *v, int (*g)[64]) {
  // A true dependence beside an anti-dependence.
  // CHECK: :[[@LINE+3]]:{{.*}} error: no parallel loop
#pragma culoom map_reduce
  for (int i = 1; i < n; ++i)
    v[i] = v[i + 1] & v[i - 1] / 2;

  // The second order.
  // CHECK: :[[@LINE+3]]:{{.*}} error: no parallel loop
#pragma culoom map_reduce
  for (int i = 2; i < n; ++i)
    v[i] = v[i - 1] + v[i - 2];

  // A distance from data.
  // CHECK: error: no parallel loop
#pragma culoom map_reduce
  for (int r = 1; r < n; ++r)
    for (int c = 1; c < 64; ++c)
      g[r][c] = g[r - 1][x[c]] / 2 + g[r][c - 1] / 3;

  // A step that is narrower than the running value.
  long wide = 1;
  // CHECK: error: no parallel loop
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    wide = unsigned(wide) * 33u + x[i];

  // `ordered` forbids the scan.
  float mean = 0;
  // CHECK: error: no parallel loop
#pragma culoom map_reduce ordered
  for (int i = 0; i < n; ++i)
    mean = 0.5f * mean + f[i];

  // CHECK: error: no parallel loop
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    mean = 1.5f * mean + f[i];

  // CHECK: error: {{.*}}goto
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
  again:
    if (++v[i] % 7)
      goto again;
  }
  v[0] = int(wide) + int(mean);
}

void gatherAndScatter(int n, const int *to, int (*grid)[64]) {
  // CHECK: add 'independent(r, c)'
#pragma culoom map_reduce
  for (int step = 0; step < n; ++step)
    for (int r = 0; r < n; ++r)
      for (int c = 0; c < n; ++c)
        grid[to[r]][to[c]] = grid[r][step] / 2;
}

void alternate(int steps, int n, float (*grid)[64]) {
  // CHECK: :[[@LINE+2]]:{{.*}} remark: this loop stays on the host
#pragma culoom map_reduce
  for (int t = 0; t < steps; ++t) {
    for (int r = 0; r < n; ++r)
      for (int c = 1; c < n; ++c)
        grid[r][c] -= 0.5f * grid[r][c - 1];
    for (int r = 1; r < n; ++r)
      for (int c = 0; c < n; ++c)
        grid[r][c] -= 0.5f * grid[r - 1][c];
  }
}

void besideAMap(int n, int *v, int *w) {
#pragma culoom map_reduce
  {
    for (int i = 0; i < n; ++i)
      w[i] += v[i];
    // CHECK: :[[@LINE+1]]:{{.*}} warning: this loop runs in order, on one thread
    for (int i = 1; i < n; ++i)
      v[i] = v[i - 1] * v[i - 1] + w[i];
  }
}
