// RUN: %status 1 %culoom -n %s 2> %t.log
// RUN: grep -v '^ ' %t.log | sort -t: -k2,2n -s | FileCheck %s --implicit-check-not=error:

void notALoop(int n, float *x) {
// CHECK: :[[@LINE+1]]:1: error: the region has no loop
#pragma culoom map_reduce
  x[n] = 0;
// CHECK: :[[@LINE+1]]:1: error: the region has no loop
#pragma culoom map_reduce
  float declared = x[0];
}

__global__ void onDevice(int n, float *x) {
// CHECK: :[[@LINE+1]]:1: error: map_reduce launches kernels, so it must stand in host code
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    x[i] = 0;
}

template <class T> void unused(int n, T *x) {
// CHECK: :[[@LINE+1]]:1: error: this template is never instantiated here
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    x[i] = 0;
}

void nested(int n, float *x) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
// CHECK: :[[@LINE+1]]:1: error: a directive inside another's region
#pragma culoom map_reduce
    for (int j = 0; j < n; ++j)
      x[i * n + j] = 0;
}
