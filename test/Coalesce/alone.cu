// Near misses: each kernel stays as it is, with a warning that says why.
// RUN: %culoom %s -o %t.cu 2>&1 | grep -v '^ ' | FileCheck %s
// RUN: %strip-comments < %t.cu | not grep coalesce
#include <cuda/std/mdspan>

#define ROW int(blockIdx.x * blockDim.x + threadIdx.x)
#define COL int(blockIdx.y * blockDim.y + threadIdx.y)
#define EACH for (int k = 0; k < n; ++k)

using Columns =
    cuda::std::mdspan<int, cuda::std::dextents<int, 2>, cuda::std::layout_left>;
// CHECK: 'columnMajor' is left unchanged: its accesses are already contiguous
#pragma culoom coalesce
__global__ void columnMajor(int n, Columns m) { EACH m(ROW, k) += k; }

// CHECK: 'votes' is left unchanged
// CHECK: no swap: '__ballot_sync' may tie a thread
#pragma culoom coalesce using(swap)
__global__ void votes(int n, int *m) {
  m[ROW * n + COL] = __ballot_sync(~0U, 1);
}

struct Place {
  int row = ROW;
};
// CHECK: 'constructs' is left unchanged
// CHECK: no swap: a clone can't give 'blockIdx' another value here
#pragma culoom coalesce using(swap)
__global__ void constructs(int n, int *m) { m[ROW * n + COL] = Place().row; }

// CHECK: 'scatters' is left unchanged
// CHECK: which elements of 'out' are touched depends on data{{.*}}add extent(out[start:count])
#pragma culoom coalesce
__global__ void scatters(int n, const int *m, int *out) {
  EACH out[m[ROW * n + k]] = 1;
}

// CHECK: 'shares' is left unchanged
// CHECK: no tile: after a barrier, another thread may expect to see what this one wrote
#pragma culoom coalesce using(tile)
__global__ void shares(int n, int *m, int *out) {
  EACH m[ROW * n + k] = k;
  __syncthreads();
  out[ROW] = m[(ROW ^ 1) * n];
}

// CHECK: 'fences' is left unchanged
// CHECK: '__threadfence' may rely on earlier stores having reached memory
#pragma culoom coalesce
__global__ void fences(int n, int *m) {
  EACH m[ROW * n + k] = k;
  __threadfence();
}

// CHECK: 'atomics' is left unchanged
// CHECK: 'm' is written, and this access needs the array itself
#pragma culoom coalesce
__global__ void atomics(int n, int *m) {
  EACH m[ROW * n + k] += 1;
  atomicAdd(m, 1);
}

// CHECK: 'counted' is left unchanged
// CHECK: no copy: a condition that the host can't follow may keep it within 'm'
#pragma culoom coalesce using(copy)
__global__ void counted(int n, const int *rows, const int *m, int *out) {
  if (ROW < *rows)
    EACH out[ROW] += m[ROW * n + k];
}

// CHECK: 'escapes' is left unchanged
// CHECK: this may touch memory that is unknown at the launch
#pragma culoom coalesce
__global__ void escapes(int n, const int *m, int **rows) {
  EACH rows[0][ROW] += m[ROW * n + k];
}

// CHECK: 'conditional' is left unchanged
// CHECK: this preprocessor line may mean something else at the clone
#pragma culoom coalesce
__global__ void conditional(int n, int *m) {
#define LOCAL 1
  m[ROW * n + COL] = 1;
}

// CHECK: 'remembers' is left unchanged
// CHECK: a clone would have a static variable of its own
#pragma culoom coalesce
__global__ void remembers(int n, int *m) {
  static int launches;
  m[ROW * n + COL] = launches;
}

#define SHOW(...) puts(#__VA_ARGS__), __VA_ARGS__
// CHECK: this launch still runs 'shown' as it was written: a macro may turn its text into a string
// CHECK: 'shown' is left unchanged
#pragma culoom coalesce
__global__ void shown(int n, int *m) { EACH m[ROW * n + k] = 1; }

extern "C" int puts(const char *);
void launch(int n, int *m, int **rows, Columns columns, dim3 grid) {
  const dim3 square(16, 16);
  columnMajor<<<grid, 64>>>(n, columns);
  votes<<<grid, square>>>(n, m);
  constructs<<<grid, square>>>(n, m);
  scatters<<<grid, 64>>>(n, m, m);
  shares<<<grid, 64>>>(n, m, m);
  fences<<<grid, 64>>>(n, m);
  atomics<<<grid, 64>>>(n, m);
  counted<<<grid, 64>>>(n, m, m, m);
  escapes<<<grid, 64>>>(n, m, rows);
  conditional<<<grid, square>>>(n, m);
  remembers<<<grid, square>>>(n, m);
  SHOW(shown<<<grid, 64>>>(n, m));
}
