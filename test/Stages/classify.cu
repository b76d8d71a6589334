// Which loops are parallel, and by which pattern.
// RUN: not %culoom -n --dump=classify %s -- -arch=sm_90 2>&1 \
// RUN:   | grep -vE '^ +[0-9]* \| ' | FileCheck %s

// CHECK-LABEL: classify: argmax,
// CHECK-NEXT: nest over i, line {{[0-9]+}}
// CHECK-NEXT:   parallel: i
// CHECK-NEXT:   accumulator: maximum in best with at, by position
// CHECK-NOT: {{^ }}
int argmax(int n, const float *x) {
  float best = 0;
  int at = -1;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    if (x[i] > best) {
      best = x[i];
      at = i;
    }
  return at;
}

// CHECK-LABEL: classify: recurrence,
// CHECK-NEXT: nest over i, line {{[0-9]+}}
// CHECK-NEXT:   in order: i, as each iteration needs the value that the one before left in 's'
// CHECK-NEXT:   scan candidate: last value in s
// CHECK-NOT: {{^ }}
float recurrence(int n, const float *x) {
  float s = 0;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    s = s * s + x[i];
  return s;
}

// CHECK-LABEL: classify: ordered,
// CHECK-NEXT: nest over i, line {{[0-9]+}}
// CHECK-NEXT:   in order: i, as 'ordered' keeps the updates of 's' in order
// CHECK-NOT: {{^ }}
float ordered(int n, const float *x) {
  float s = 0;
#pragma culoom map_reduce ordered
  for (int i = 0; i < n; ++i)
    s += x[i];
  return s;
}

// CHECK-LABEL: classify: promoted,
// CHECK-NEXT: nest over i, j, line {{[0-9]+}}
// CHECK-NEXT:   parallel: i
// CHECK-NEXT:   in order: j, as one iteration writes 'y', and another may write the same element
// CHECK-NOT: {{^ }}
void promoted(int m, int n, const float *a, float *y) {
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j)
      y[i] += a[i * n + j];
}

// CHECK-LABEL: classify: histogram,
// CHECK-NEXT: nest over i, line {{[0-9]+}}
// CHECK-NEXT:   parallel: i
// CHECK-NEXT:   histogram: sum in counts[data]
// CHECK-NOT: {{^ }}
void histogram(int n, const unsigned char *key, int *counts) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    ++counts[key[i]];
}

// CHECK-LABEL: classify: scatter,
// CHECK-NEXT: nest over i, line {{[0-9]+}}
// CHECK-NEXT:   in order: i, as one iteration writes 'last', and another may write the same element
// CHECK-NOT: {{^ }}
void scatter(int n, const unsigned char *key, int *last) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    last[key[i]] = i;
}

// CHECK-LABEL: classify: privatized,
// CHECK-NEXT: nest over i, line {{[0-9]+}}
// CHECK-NEXT:   parallel: i
// CHECK-NEXT:   private array: t[0 .. n - 1], borrowed
// CHECK-NEXT:   nest over j, line {{[0-9]+}}
// CHECK-NEXT:     parallel: j
// CHECK-NEXT:   nest over j, line {{[0-9]+}}
// CHECK-NEXT:     parallel: j
// CHECK-NOT: {{^ }}
void privatized(int m, int n, const float *a, float *t, float *y) {
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j)
      t[j] = a[i * n + j];
    for (int j = 0; j < n; ++j)
      y[i * n + j] = t[n - 1 - j];
  }
}

// CHECK-LABEL: classify: readsPastWhatItFilled,
// CHECK-NEXT: nest over i, line {{[0-9]+}}
// CHECK-NEXT:   in order: i, as one iteration writes 't', and another may write the same element
// CHECK-NEXT:   nest over j, line {{[0-9]+}}
// CHECK-NEXT:     parallel: j
// CHECK-NEXT:   nest over j, line {{[0-9]+}}
// CHECK-NEXT:     parallel: j
// CHECK-NOT: {{^ }}
void readsPastWhatItFilled(int m, int n, const float *a, float *t, float *y) {
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < i % n; ++j)
      t[j] = a[i * n + j];
    for (int j = 0; j < n; ++j)
      y[i * n + j] = t[n - 1 - j];
  }
}

// CHECK-LABEL: classify: earlyExit,
// CHECK-NEXT: loop, line {{[0-9]+}}
// CHECK-NEXT:   in order, as whether an iteration runs depends on an earlier one's 'break'
// CHECK-NOT: {{^ }}
void earlyExit(int n, float *x) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    if (x[i] < 0)
      break;
    x[i + 1] = x[i] * x[i] - 1;
  }
}
