// RUN: %culoom -n --explain=all %s 2> %t.log
// RUN: grep -v '^ ' %t.log | FileCheck %s
// Without --explain=all only the remarks about speed are left.
// RUN: %culoom -n %s 2>&1 | grep -c remark: | grep -x 1

void columns(int rows, int cols, int pitch, const float *a, float *sums) {
#pragma culoom map_reduce device(sums)
  // CHECK: :[[@LINE+8]]:5: remark: the loop over 'c' is a map
  // CHECK: :[[@LINE+6]]:3: remark: the loop over 'r' is a reduction: sum in 'sums'
  // CHECK: remark: schedule: {{.*}} a column of a block; several blocks
  // CHECK: remark: 'a' is loaded in 16-byte vectors across the outputs, where its rows are aligned
  // CHECK: remark: 'a' is copied in, unless the GPU can reach it
  // CHECK: remark: 'sums' is used in place
  // CHECK-NOT: checked before the launch
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < cols; ++c)
      sums[c] += a[r * pitch + c];
}

// Lanes follow the stores, whichever loop is innermost.
void fill(int rows, int cols, int pitch, float *a) {
#pragma culoom map_reduce
  // CHECK: remark: the loop over 'r' is a map
  // CHECK-NEXT: remark: the loop over 'c' is a map
  // CHECK: remark: 'a' moves in 16-byte vectors along the loop, but is stored an element at a time where it is misaligned
  // CHECK: remark: 'a' is copied back, unless
  // CHECK: remark: checked before the launch: the region runs in order if the strides of a make iterations meet
  for (int c = 0; c < cols; ++c)
    for (int r = 0; r < rows; ++r)
      a[r * pitch + c] = 0;
}

float maxima(int n, const float *x, int &at) {
  float first = 0, restarted = 0;
#pragma culoom map_reduce
  // CHECK: maximum in 'first' with 'at' (first of equals), maximum in 'restarted' (last of equals, after the last NaN)
  for (int i = 0; i < n; ++i) {
    if (x[i] > first)
      first = x[i], at = i;
    restarted = restarted > x[i] ? restarted : x[i];
  }
  return first + restarted;
}

void steps(int count, int n, float *now, float *next) {
#pragma culoom map_reduce
  // CHECK: :[[@LINE+2]]:3: remark: this loop stays on the host, and launches kernels in each iteration
  // CHECK: note: one iteration writes 'next'
  for (int t = 0; t < count; ++t) {
    for (int i = 1; i < n; ++i)
      next[i] = now[i - 1] + now[i];
    for (int i = 1; i < n; ++i)
      now[i] = next[i];
  }
}
