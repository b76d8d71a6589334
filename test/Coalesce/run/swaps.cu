// REQUIRES: cuda-13
// RUN: %differential %s %t
// RUN: %culoom --explain=all %s -o %t.cu -- -I%S/../../support 2>&1 | grep -E 'gain|warning' | FileCheck %s
// RUN: env CULOOM_TRACE=1 %sim %t.rewritten 2>&1 | FileCheck %s --check-prefix=TRACE --implicit-check-not='as written'
#include "device.h"
#include <cuda/std/mdspan>

namespace grid {
__device__ int down() { return blockIdx.x * blockDim.x + threadIdx.x; }
} // namespace grid
template <class T> __device__ T across() {
  return blockIdx.y * blockDim.y + threadIdx.y;
}

// CHECK: with lanes along y{{$}}
#pragma culoom coalesce
__global__ void throughHelpers(int rows, int cols, float *m) {
  if (grid::down() >= rows || across<int>() >= cols)
    return;
  m[grid::down() * cols + across<size_t>()] += float(threadIdx.x + gridDim.y);
}

// CHECK: with lanes along z{{$}}
#pragma culoom coalesce
__global__ void volume(int nx, int ny, int nz, short *v) {
  for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < nx;
       x += blockDim.x * gridDim.x) {
    const int y = blockIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
    if (z < nz)
      v[(x * ny + y) * nz + z] = short(x - y * z);
  }
}

// CHECK: with lanes along the quotients of x{{$}}
#pragma culoom coalesce
__global__ void flat(int rows, int cols, const int *in, int *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int col = i / rows, row = i - col * rows;
  if (i < rows * cols)
    atomicAdd(&out[row * cols + col], in[row * cols + col]);
}

// CHECK: with lanes along the quotients of x{{$}}
#pragma culoom coalesce
__global__ void blockPerColumn(int cols, double *m) {
  m[threadIdx.x * cols + blockIdx.x] *= 3;
}

struct Matrix {
  int cols;
  float *data;
  __device__ float &operator()(int i, int j) { return data[i * cols + j]; }
};
__device__ float get(const Matrix m, int i, int j) {
  return m.data[i * m.cols + j];
}
using View = cuda::std::mdspan<float, cuda::std::dextents<int, 2>>;

// CHECK: 12 sectors a warp in place of 96, with lanes along y{{$}}
#pragma culoom coalesce
__global__ void structs(Matrix a, Matrix b, View c) {
  const int i = grid::down(), j = across<int>();
  if (i < c.extent(0) && j < c.extent(1))
    c(i, j) = a(i, j) + get(b, i, j);
}

// With no launch to edit, the kernel renumbers its own blocks.
// CHECK: with lanes along y{{$}}
#pragma culoom coalesce
__global__ void unseen(int cols, int *m) {
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  m[row * cols + blockIdx.y * blockDim.y + threadIdx.y] += int(row);
}

int main() {
  const int rows = 70, cols = 45;
  // TRACE: throughHelpers: coalesced
  throughHelpers<<<dim3(1, cols), 96>>>(rows, cols,
                                        Device<float>("m", rows * cols));
  // TRACE: volume: coalesced
  volume<<<dim3(2, 3, 20), dim3(16, 1, 2)>>>(rows, 3, 39,
                                             Device<short>("v", rows * 3 * 39));
  const Device<int> in("in", rows * cols), out("out", rows * cols);
  // TRACE: flat: coalesced
  flat<<<blocks(rows * cols, 100), 100>>>(rows, cols, in, out);
  // TRACE: blockPerColumn: coalesced
  blockPerColumn<<<cols, rows>>>(cols, Device<double>("d", rows * cols));
  const Device<float> a("a", rows * cols), b("bb", rows * cols),
      c("ccc", rows * cols);
  // TRACE: structs: coalesced
  structs<<<dim3(blocks(rows, 32), blocks(cols, 4)), dim3(32, 4)>>>(
      {cols, a}, {cols, b}, View(c.as<float>(), rows, cols));
  int width = cols, *m = out;
  void *arguments[] = {&width, static_cast<void *>(&m)};
  require(cudaLaunchKernel(unseen, dim3(10, 3), dim3(7, 15), arguments));
}
