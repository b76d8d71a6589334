// A mapping that is known to be poor gets a warning that says what would help.
// It is no error under --Werror, since the rewrite is right.
// RUN: %culoom -n --Werror %s 2>&1 | grep -v '^ ' | FileCheck %s --implicit-check-not=warning:

void scheduled(int n, const float *a, const float *b, float *c) {
#pragma culoom map_reduce schedule(thread)
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k)
        // CHECK: :[[#@LINE+2]]:{{.*}} warning: this product gets no tiles
        // CHECK-NEXT: note: remove the schedule clause
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

struct Wide {
  double parts[4];
};

void ofStructs(int n, const Wide *a, const double *b, double *c) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) {
        // CHECK: :[[#@LINE+2]]:{{.*}} warning: this product gets no tiles
        // CHECK-NEXT: note: keep the factors from 'a' in an array of numbers
        const Wide whole = a[i * n + k];
        c[i * n + j] += whole.parts[1] * b[k * n + j];
      }
}

void ofVector(int n, const float *a, const float *x, float *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      y[i] += a[i * n + k] * x[k];
}

void tiny(int n, const float *a, const float *b, float *c) {
#pragma culoom map_reduce
  for (int p = 0; p < n; ++p)
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j)
        for (int k = 0; k < 3; ++k)
          c[p * 9 + i * 3 + j] += a[p * 9 + i * 3 + k] * b[p * 9 + k * 3 + j];
}

void alongRows(int rows, int cols, const float *x, int *y) {
#pragma culoom map_reduce
  for (int r = 0; r < rows; ++r) {
    int c = 0;
    for (; c < cols; ++c)
      // CHECK: :[[#@LINE+2]]:{{.*}} warning: neighbouring threads are far apart in 'x'
      // CHECK-NEXT: note: store 'x' so that its elements are neighbours along 'r'
      if (x[r * cols + c] > 3)
        break;
    y[r] = c;
  }
}
