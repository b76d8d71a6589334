// Code that Clang rejects blocks only the directives that depend on it.
// RUN: %nvcc -diag-suppress 20199 -cuda %s -o %t.ii
// RUN: %culoom %s -o %t.cu 2>&1 | FileCheck %s
// RUN: grep -c '^// culoom-replaces' %t.cu | grep -x 2
// RUN: %status 1 %culoom -n %s -- -DDEPENDS 2>&1 | grep -E 'error|depends' | FileCheck %s --check-prefix=DEPENDS

#if __has_builtin(__builtin_nontemporal_load) // Only in Clang.
#define NVCC_ONLY no_such_name
#else
#define NVCC_ONLY 1
#endif

// CHECK: [[@LINE+2]]:{{.*}} remark: Clang can't read this, but no directive
// DEPENDS: [[@LINE+1]]:{{.*}} error: use of undeclared identifier
inline int direct() { return NVCC_ONLY; }
inline int indirect() { return direct(); }

// Without this overload, Clang would pick the other.
inline int weight(long) { return 2; }
inline int weight(decltype(NVCC_ONLY)) { return 3; }

struct Table {
  int *rows;
  int other() { return NVCC_ONLY; }
  void clear(int n) {
#pragma culoom map_reduce
    for (int i = 0; i < n; ++i)
      rows[i] = 0;
  }
};

void fill(int n, int *x) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    x[i] = i;
}

__global__ void narrows() {}
void launch(int n) { narrows<<<dim3{n, 1, 1}, 32>>>(); }

#ifdef DEPENDS
void calls(int n, int *x) {
// DEPENDS: [[@LINE+1]]:1: note: the directive here depends on that code
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    x[i] = indirect();
}

void overloads(int n, int *x) {
// DEPENDS: [[@LINE+1]]:1: note: the directive here depends on that code
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    x[i] = weight(i);
}

__global__ void reverse(int *x) {
// DEPENDS: [[@LINE+1]]:1: note: the directive here depends on that code
#pragma culoom warp
  __shared__ int row[32];
  row[threadIdx.x % 32] = x[threadIdx.x];
  __syncwarp();
  x[threadIdx.x] = row[31 - threadIdx.x % 32];
}
void seen(int *x) { reverse<<<1, 32>>>(x); }
void lost(int *x) { reverse<<<NVCC_ONLY, 16>>>(x); }
#endif
