// Loop-carried dependences, and the run-time checks that rule them out.
// RUN: not %culoom -n --dump=dependences %s -- -arch=sm_90 2>&1 \
// RUN:   | grep -vE '^ +[0-9]* \| ' | FileCheck %s

// CHECK-LABEL: dependences: flow,
// CHECK-NEXT: dependences
// CHECK-NEXT:   flow a[i] -> a[i - 1], carried by i
// CHECK-NOT: {{^ }}
void flow(int n, int *a) {
#pragma culoom map_reduce
  for (int i = 1; i < n; ++i)
    a[i] = a[i - 1] / 2;
}

// CHECK-LABEL: dependences: anti,
// CHECK-NEXT: dependences
// CHECK-NEXT:   anti a[i + 1] -> a[i], carried by i
// CHECK-NOT: {{^ }}
void anti(int n, float *a) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    a[i] = a[i + 1] / 2;
}

// CHECK-LABEL: dependences: sameIteration,
// CHECK-NEXT: dependences
// CHECK-NOT: {{^ }}
void sameIteration(int n, float *a) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    a[i] = a[i] / 2;
}

// CHECK-LABEL: dependences: evenAndOdd,
// CHECK-NEXT: dependences
// CHECK-NOT: {{^ }}
void evenAndOdd(int n, float *a) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    a[2 * i] = a[2 * i + 3];
}

// CHECK-LABEL: dependences: output,
// CHECK-NEXT: dependences
// CHECK-NEXT:   output a[j] -> a[j], carried by i
// CHECK-NOT: {{^ }}
void output(int m, int n, float *a) {
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j)
      a[j] = i;
}

// CHECK-LABEL: dependences: delinearized,
// CHECK-NEXT: dependences
// CHECK-NEXT:   flow a[i * n + j] -> a[i * n + j - n], carried by i
// CHECK-NOT: {{^ }}
void delinearized(int m, int n, float *a) {
#pragma culoom map_reduce
  for (int i = 1; i < m; ++i)
    for (int j = 0; j < n; ++j)
      a[i * n + j] = a[(i - 1) * n + j] / 2;
}

// CHECK-LABEL: dependences: unknownPitch,
// CHECK-NEXT: dependences
// CHECK-NEXT:   no output a[i * pitch + j] -> a[i * pitch + j] across i, unless the strides of a make iterations meet
// CHECK-NEXT:   no output a[i * pitch + j] -> a[i * pitch + j] across j, unless the strides of a make iterations meet
// CHECK-NOT: {{^ }}
void unknownPitch(int m, int n, int pitch, float *a) {
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j)
      a[i * pitch + j] = 0;
}

// CHECK-LABEL: dependences: unknownDistance,
// CHECK-NEXT: dependences
// CHECK-NEXT:   no anti a[i] -> a[i + k] across i, unless iterations meet in a
// CHECK-NEXT:   no flow a[i + k] -> a[i] across i, unless iterations meet in a
// CHECK-NOT: {{^ }}
void unknownDistance(int n, int k, float *a) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    a[i + k] = a[i];
}
