// A build that changes what a proof used fails to compile. Other constants are
// free to change.
// RUN: %culoom %s -o %t.cu
// RUN: %nvcc -DPITCH=80 -DREAL=double %t.cu -o %t && %sim %t | FileCheck %s --check-prefix=RUNS
// RUN: not %nvcc -cuda -DGROUP=3 -DREAL=int -DTRANSPOSED %t.cu -o %t.ii 2>&1 | FileCheck %s
// RUNS: 6400
// CHECK-COUNT-2: error: static assertion failed with "the kernel was generated for another value
// CHECK: error: static assertion failed with "the kernel was generated for other types
#include <cstdio>

#ifndef PITCH
#define PITCH 64
#endif
#ifndef GROUP
#define GROUP 4
#endif
#ifndef REAL
#define REAL float
#endif
#ifdef TRANSPOSED
#define AT(i, j) ((j) * n + (i))
#else
#define AT(i, j) ((i) * n + (j))
#endif

REAL a[PITCH * PITCH];

int main() {
  int n = PITCH;
  REAL total = 0;
#pragma culoom map_reduce
  for (int i = 0; i < PITCH; ++i)
    for (int j = 0; j < PITCH; ++j) {
      a[AT(i, j)] = 1;
      total += a[AT(i, j)] + j % GROUP / 9;
    }
  std::printf("%g\n", double(total));
}
