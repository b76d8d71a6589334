// A named constant whose value a proof used is pinned.
// RUN: %culoom %s -o %t.cu
// RUN: not %nvcc -cuda -DEDGE=5 -DCHANNELS=1 %t.cu -o %t.ii 2>&1 | FileCheck %s
// CHECK-DAG: error: static assertion failed with "the kernel was generated for another value
// CHECK-DAG: error: static assertion failed with "the region was generated for another stride

#ifndef EDGE
#define EDGE 4
#define CHANNELS 3
#endif

void blocks(int n, const int *x, int *out) {
#pragma culoom map_reduce
  for (int m = 0; m < n; ++m)
    for (int r = 0; r < EDGE; ++r)
      for (int c = 0; c < EDGE; ++c)
        out[16 * m + EDGE * r + c] = x[16 * m + EDGE * c + r];
}

void undoDeltas(int n, int *pixels) {
#pragma culoom map_reduce
  for (int i = CHANNELS; i < n; ++i)
    pixels[i] += pixels[i - CHANNELS];
}
