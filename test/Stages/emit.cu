// The text of a struct, before it is formatted.
// RUN: %culoom -n --dump=emit %s -- -arch=sm_90 2>&1 \
// RUN:   | grep -vE '^ +[0-9]* \| ' | FileCheck %s

// CHECK-LABEL: emit: total
// CHECK: region.array("x", x)
// CHECK: region.launch(Kernel1()
// CHECK: using Kernel1 =
// CHECK: culoom::sumOf(sum)
// CHECK: __device__ void runInOrder
// CHECK: culoom::runAlone
// CHECK: culoom::Options()
float total(int n, const float *x) {
  float sum = 0;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    sum += x[i];
  return sum;
}
