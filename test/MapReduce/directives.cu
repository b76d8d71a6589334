// A directive that is misspelled or misplaced is a located error.
// RUN: %status 1 %culoom -n %s 2> %t.log
// RUN: grep -v '^ ' %t.log | sort -t: -k2,2n -s | FileCheck %s

void spelling(int n, float *x) {
// CHECK: :[[@LINE+1]]:16: error: unknown directive 'mapreduce'; did you mean 'map_reduce'?
#pragma culoom mapreduce
// CHECK: :[[@LINE+1]]:27: error: unknown clause 'devise'; did you mean 'device'?
#pragma culoom map_reduce devise(x)
// CHECK: :[[@LINE+1]]:36: error: unknown schedule 'wrap'; did you mean 'warp'?
#pragma culoom map_reduce schedule(wrap)
// CHECK: :[[@LINE+1]]:35: error: the clause 'ordered' is given twice
#pragma culoom map_reduce ordered ordered
// CHECK: :[[@LINE+1]]:35: error: expected ')'
#pragma culoom map_reduce device(x
// CHECK: :[[@LINE+1]]:35: error: expected '[start:count]'
#pragma culoom map_reduce extent(x)
// CHECK: :[[@LINE+1]]:34: error: use of undeclared identifier 'queue'
#pragma culoom map_reduce stream(queue)
  for (int i = 0; i < n; ++i)
    x[i] = 0;
}

// CHECK: :[[@LINE+1]]:1: error: map_reduce must stand before a function's definition, or before a statement in a function
#pragma culoom map_reduce
void outside();
