// Loops that look like a scan, a histogram, a split or a moving pointer, and
// are none. And einsums that don't fit their functions.
// RUN: split-file %s %t
// RUN: %status 1 %culoom -n %t/loops.cu -- -ferror-limit=0 2> %t/loops.log
// RUN: FileCheck %t/loops.cu --implicit-check-not=error: < <(grep -v '^ ' %t/loops.log)
// RUN: %status 1 %culoom -n %t/einsum.cu -- -ferror-limit=0 2> %t/einsum.log
// RUN: FileCheck %t/einsum.cu --implicit-check-not=error: < <(grep -v '^ ' %t/einsum.log)

//--- loops.cu
#include <vector>

void scans(int n, int *x, int *y, int count, float *f, float s) {
#pragma culoom map_reduce
  // CHECK: :[[@LINE+2]]:{{.*}} error: no parallel loop: each iteration needs {{.*}} 'count'
  for (int i = 0; i < n; ++i)
    if (count < x[i])
      count += x[i];
#pragma culoom map_reduce extent(y[0 : n])
  // CHECK: :[[@LINE+2]]:{{.*}} error: no parallel loop: each iteration needs {{.*}} 'count'
  for (int i = 0; i < n; ++i) {
    y[count] = x[i];
    count += x[i] > 0;
  }
#pragma culoom map_reduce extent(y[0 : n])
  // CHECK: :[[@LINE+3]]:{{.*}} error: no parallel loop: each iteration needs {{.*}} 'count'
  for (int i = 0; i < n; ++i)
    if (x[i]) {
      y[count] = y[count + 1] = x[i];
      ++count;
    }
#pragma culoom map_reduce
  // CHECK: :[[@LINE+2]]:{{.*}} error: no parallel loop: one iteration writes 'x'
  for (int i = 1; i < n; ++i)
    x[i] -= x[i - 1] / 2;
#pragma culoom map_reduce ordered
  // CHECK: :[[@LINE+2]]:{{.*}} error: no parallel loop
  for (int i = 0; i < n; ++i)
    f[i] = s += f[i];
}

void histograms(int n, const int *key, int *counts, float *sums, int *out) {
#pragma culoom map_reduce extent(counts[0 : n])
  // CHECK: :[[@LINE+2]]:{{.*}} error: no parallel loop: one iteration writes 'counts'
  for (int i = 0; i < n; ++i)
    out[i] = counts[key[i]]++;
#pragma culoom map_reduce extent(counts[0 : n])
  // CHECK: :[[@LINE+2]]:{{.*}} error: no parallel loop: one iteration writes 'counts'
  for (int i = 0; i < n; ++i) {
    counts[key[i]] += 1;
    counts[key[i] / 2] *= 2;
  }
#pragma culoom map_reduce extent(sums[0 : n]) ordered
  // CHECK: :[[@LINE+2]]:{{.*}} error: no parallel loop: one iteration writes 'sums'
  for (int i = 0; i < n; ++i)
    sums[key[i]] += 0.1f * i;
}

struct Pair {
  int a, b;
};
Pair widen(Pair p, int x) { return {p.a + x, p.b}; }

void others(int n, float ***planes, float *a, float *b, Pair p, const int *x,
            std::vector<std::vector<std::vector<float>>> &nested) {
#pragma culoom map_reduce
  // CHECK: :[[@LINE+3]]:{{.*}} error: culoom does not support an access through a pointer
  // CHECK: note: {{.*}} an array that is named outside the loop
  for (int i = 0; i < n; ++i)
    planes[i][0][0] = 0;
#pragma culoom map_reduce
  // CHECK: :[[@LINE+2]]:{{.*}} error: culoom does not support a container that isn't a variable
  for (int i = 0; i < n; ++i)
    nested[i][0][0] = 0;
#pragma culoom map_reduce reduce(widen : p)
  // CHECK: :[[@LINE+2]]:{{.*}} error: {{.*}} doesn't take two values of its type
  for (int i = 0; i < n; ++i)
    p = widen(p, x[i]);
  // CHECK: :[[@LINE+1]]:{{.*}} error: no statement in the region has the form 'q = widen(q, x)'
#pragma culoom map_reduce reduce(widen : q)
  for (int i = 0; i < n; ++i)
    a[i] = 0;

  int shift = 1;
  auto stale = [=](int i) { return i + shift; };
  ++shift;
#pragma culoom map_reduce
  // CHECK: :[[@LINE+2]]:{{.*}} error: culoom does not support a lambda with its own copy
  for (int i = 0; i < n; ++i)
    a[i] = stale(i);
}

int usual = 4;
struct Cell {
  int value = usual;
};

void manyObjects(int n, const int *x, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    // CHECK: :[[@LINE+1]]:{{.*}} error: culoom does not support an array of more than 256 objects
    Cell cells[300] = {};
    y[i] = cells[x[i]].value;
  }
}

//--- einsum.cu
using Block = float[4][6];
// CHECK: :[[@LINE+1]]:{{.*}} error: expected letters for each input
#pragma culoom einsum("ij")
void implicit(const Block &a, Block &out);
// CHECK: :[[@LINE+1]]:{{.*}} error: the string has 2 inputs, but the function has 2 arrays
#pragma culoom einsum("ij,ij->ij")
void few(const Block &a, Block &out);
// CHECK: :[[@LINE+1]]:{{.*}} error: the index '{{.}}' has the sizes {{[46]}} and {{[46]}}
#pragma culoom einsum("ij->ji")
void sizes(const Block &a, Block &out);
// CHECK: :[[@LINE+2]]:{{.*}} error: the sizes of 'a' aren't known
#pragma culoom einsum("i->")
float pointer(const float *a);
// CHECK: :[[@LINE+2]]:{{.*}} error: 'a' has 2 dimensions, but "ijk" has 3 indices
#pragma culoom einsum("ijk->")
float rank(const Block &a);
// CHECK: :[[@LINE+2]]:{{.*}} error: the output can't be written
#pragma culoom einsum("ij->ij")
void constant(Block &a, const Block &out);
