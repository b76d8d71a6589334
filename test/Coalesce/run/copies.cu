// RUN: %differential %s %t
// RUN: %culoom --explain=all %s -o %t.cu -- -I%S/../../support 2>&1 | grep -E 'gain|warning' | FileCheck %s
// RUN: env CULOOM_TRACE=1 %sim %t.rewritten 2>&1 | grep culoom: | FileCheck %s --check-prefix=TRACE
// RUN: env CULOOM_TRACE=1 %sim --fail-alloc 5 %t.rewritten 2>&1 | FileCheck %s --check-prefix=FULL
// ALSO: --fail-alloc 5
// ALSO: CULOOM_FALLBACK=always
// FULL: nearest: as written, since there is no memory for a copy
#include "device.h"

// CHECK: with a copy of 'centres'
#pragma culoom coalesce
__global__ void nearest(int n, int count, int depth, const float *points,
                        const float *centres, float *out) {
  const int c = blockIdx.x * blockDim.x + threadIdx.x, p = blockIdx.y;
  if (c >= count || p >= n)
    return;
  float sum = 0;
  for (int k = 0; k < depth; ++k)
    sum += fabsf(points[p * depth + k] - centres[c * depth + k]);
  out[p * count + c] = sum;
}

// Only a triangle is written, and the rest must not be touched.
// CHECK: with a copy of 'in' and a copy of 'out'
#pragma culoom coalesce using(copy)
__global__ void triangle(int n, int pitch, const int *in, int *out) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += blockDim.x * gridDim.x)
    for (int k = 0; k <= i; ++k)
      out[i * pitch + k] = in[i * pitch + k] - in[(i + 1) * pitch - 1 - k];
}

// CHECK: with a copy of 'm'
#pragma culoom coalesce using(copy)
__global__ void skinny(int rows, int cols, double *m) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int pass = 0; pass < 8; ++pass) {
    for (int k = 1; k < cols && i < rows; ++k)
      m[i * cols + k] -= m[i * cols + k - 1];
    __syncthreads();
  }
}

__device__ int table[40][3][24];

// CHECK: with a copy of 'table'
#pragma culoom coalesce using(copy)
__global__ void inVariable(int *out) {
  for (int k = 0; k < 24; ++k)
    out[blockIdx.x * 40 + threadIdx.x] += ++table[threadIdx.x][blockIdx.x][k];
}

void update(int rows, int cols, double *m, cudaStream_t stream) {
  skinny<<<blocks(rows, 64), 64, 0, stream>>>(rows, cols, m);
}

int main() {
  const int n = 70;
  const Device<float> points("points", n * 33), centres("centres", 45 * 33),
      distances("distances", n * 45);
  const Device<int> in("in", n * 72);
  // TRACE: nearest: coalesced
  nearest<<<dim3(1, n), 64>>>(n, 45, 33, points, centres, distances);
  // TRACE-NEXT: triangle: coalesced
  triangle<<<1, 32>>>(n, 72, in, Device<int>("out", (n - 1) * 72 + n));
  // TRACE-NEXT: triangle: as written, since arrays overlap
  triangle<<<1, 32>>>(n, 72, in, in);

  cudaStream_t stream;
  require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const Device<double> m("m", 3000);
  // TRACE-NEXT: skinny: coalesced
  update(600, 5, m, stream);
  // TRACE-NEXT: skinny: coalesced
  update(3, 300, m, stream);
  // TRACE-NEXT: skinny: as written, since the stream is being captured
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  update(100, 30, m, stream);
  require(cudaStreamEndCapture(stream, &graph));
  require(cudaGraphInstantiate(&ready, graph, 0));
  require(cudaGraphLaunch(ready, stream));
  // TRACE-NEXT: skinny: as written, since the launch is invalid
  update(0, 30, m, stream);
  std::printf("%d\n", cudaGetLastError() != cudaSuccess);

  for (int pass = 0; pass < 2; ++pass)
    // TRACE-NEXT: inVariable: coalesced
    inVariable<<<3, 40>>>(in);
}
