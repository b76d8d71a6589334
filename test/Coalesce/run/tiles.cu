// RUN: %differential %s %t
// RUN: %culoom --explain=all %s -o %t.cu -- -I%S/../../support 2>&1 | grep -E 'a warp|warning' | FileCheck %s
// RUN: env CULOOM_TRACE=1 %sim %t.rewritten 2>&1 | FileCheck %s --check-prefix=TRACE --implicit-check-not='as written'
// COUNT: local_requests == 0
#include "device.h"
#include <cuda_fp16.h>

#define ROW int(blockIdx.x * blockDim.x + threadIdx.x)
#define AT(m, i, j) m[(i) * cols + (j)]

__device__ float dot(const float *a, const float *b, int n) {
  float sum = 0;
  while (n--)
    sum += *a++ * __ldg(b++);
  return sum;
}

// CHECK: with a tile of 'a' and a tile of 'b'
#pragma culoom coalesce
__global__ void rowDots(int rows, int cols, const float *a, const float *b,
                        float *out) {
  for (size_t i = ROW; i < size_t(rows); i += blockDim.x * gridDim.x)
    out[i] = dot(a + i * cols, &b[i * cols], cols);
}

// A recurrence that runs backwards, stops on data and skips stores.
// CHECK: with a tile of 'm'
#pragma culoom coalesce using(tile)
__global__ void backwards(int rows, int cols, int *m) {
  if (ROW >= rows)
    return;
  for (int k = cols - 2; k >= 0; --k) {
    if (AT(m, ROW, k) == 99)
      break;
    if (AT(m, ROW, k + 1) % 3)
      AT(m, ROW, k) += AT(m, ROW, k + 1)++ + AT(m, ROW, cols - 1);
  }
}

// The last chunk is short, and nothing past it may be read.
// CHECK: with a tile of 'in' and a tile of 'out'
#pragma culoom coalesce
__global__ void chunks(unsigned n, unsigned chunk, const __half *in,
                       double *out) {
  const unsigned first = ROW * chunk, last = min(first + chunk, n);
  const auto scaled = [&](float x) { return x * float(chunk); };
  double sum = 0;
  for (unsigned i = first; i < last; ++i)
    out[i] = sum += scaled(in[i]);
}

struct Body {
  float position[3], mass;
  int flags;
  short age, kind;
  float velocity[3], charge;
};

// CHECK: with a tile of 'bodies' and a tile of 'old'
#pragma culoom coalesce
__global__ void move(int n, Body *bodies, Body *old) {
  if (ROW >= n)
    return;
  Body &b = bodies[ROW];
  old[ROW] = b;
  b.flags ^= b.kind;
  ++b.age;
  b.mass = b.charge;
  b.position[0] = b.velocity[2];
  b.position[2] = b.velocity[1] = b.position[1];
}

// CHECK: with a tile of 'm'
#pragma culoom coalesce
__global__ void afterBarrier(int rows, int cols, const int *weights, int *m) {
  extern __shared__ int scale[];
  for (int k = threadIdx.x; k < cols; k += blockDim.x)
    scale[k] = weights[k];
  __syncthreads();
  if (ROW >= rows)
    return;
  for (int *p = m + ROW * cols, *end = p + cols, k = 0; p != end; ++p, ++k)
    *p *= scale[k];
}

// CHECK: with a tile of 'm'
#pragma culoom coalesce extent(m[0 : rows * cols], counts[0 : 8])
__global__ void ragged(int rows, int cols, const int *lengths, const int *m,
                       int *counts) {
  if (ROW < rows)
    for (int k = 0; k < lengths[ROW]; ++k)
      atomicAdd(counts + AT(m, ROW, k), 1);
}

// CHECK: with a tile of 'b'
#pragma culoom coalesce
__global__ void addTurned(int rows, int cols, const float *b, float *c) {
  const int col = ROW, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols)
    AT(c, row, col) += b[col * rows + row];
}

// CHECK: 32 sectors a warp in place of 144, with a tile of 'out'
#pragma culoom coalesce
__global__ void fourEach(const int *in, int *out) {
  const int x = blockIdx.x * 32 + threadIdx.x,
            y = blockIdx.y * 32 + threadIdx.y;
  const int side = gridDim.x * 32;
  for (int j = 0; j < 32; j += 8)
    out[x * side + y + j] = in[(y + j) * side + x];
}

// The tile holds the first trips, and later ones go to memory.
// CHECK: with a tile of 'b'
#pragma culoom coalesce
__global__ void striding(int rows, int cols, const float *b, float *c) {
  for (int row = blockIdx.y * blockDim.y + threadIdx.y; row < rows;
       row += gridDim.y * blockDim.y)
    for (int col = ROW; col < cols; col += gridDim.x * blockDim.x)
      AT(c, row, col) -= b[col * rows + row];
}
void stride(int blocks, int rows, int cols, const float *b, float *c) {
  striding<<<dim3(blocks, blocks), dim3(16, 16)>>>(rows, cols, b, c);
}

// CHECK: with a tile of 'm'
#pragma culoom coalesce
__global__ void argmax(int rows, int cols, const int *m, int *out) {
  int best = 0;
  for (int k = 1; ROW < rows && k < cols; ++k)
    if (AT(m, ROW, k) > AT(m, ROW, best))
      best = k;
  if (ROW < rows)
    out[ROW] += best;
}

// CHECK: with a tile of 'm'
#pragma culoom coalesce
__global__ void inPlace(int cols, int *m) {
  const int j = ROW, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (j < cols && i <= j) {
    const int upper = AT(m, i, j);
    AT(m, i, j) = AT(m, j, i) + 1;
    AT(m, j, i) += upper;
  }
}

// CHECK: with a tile of 'out'
#pragma culoom coalesce
__global__ void flatTurn(int rows, int cols, const char *in, char *out) {
  if (ROW < rows * cols)
    out[ROW % cols * rows + ROW / cols] = in[ROW];
}

// CHECK: with a tile of 'm'
#pragma culoom coalesce
__global__ void withWarp(int cols, const int *m, int *out) {
#pragma culoom warp
  __shared__ int sums[64];
  int sum = 0;
  for (int k = 0; k < cols; ++k)
    sum += AT(m, ROW, k);
  sums[threadIdx.x] = sum;
  __syncwarp();
  out[ROW] = sums[threadIdx.x ^ 1];
}

int main() {
  const int rows = 77, cols = 75, size = rows * cols;
  const Device<float> a("a", size), b("bb", size), c("ccc", size);
  const Device<int> m("m", size), x("xx", cols), out("out", rows);
  // TRACE: rowDots: coalesced
  rowDots<<<1, 48>>>(rows, cols, a, b, c);
  // TRACE: backwards: coalesced
  backwards<<<blocks(rows, 20), 20>>>(rows, cols, m);
  // TRACE: chunks: coalesced
  chunks<<<2, 64>>>(size, 50, Device<__half>("h", size),
                    Device<double>("sums", size));
  const Device<int> bodies("bodies", rows * sizeof(Body) / sizeof(int)),
      old("old", rows * sizeof(Body) / sizeof(int));
  // TRACE: move: coalesced
  move<<<1, 1024>>>(rows, bodies.as<Body>(), old.as<Body>());
  // TRACE: afterBarrier: coalesced
  afterBarrier<<<2, 48, cols * sizeof(int)>>>(rows, cols, x, m);
  // TRACE: ragged: coalesced
  ragged<<<1, 128>>>(rows, cols, Device<int>("lengths", rows, 0, cols),
                     Device<int>("bins", size, 0, 7), Device<int>("counts", 8));
  // TRACE: addTurned: coalesced
  addTurned<<<dim3(5, 5), dim3(16, 16)>>>(rows, cols, b, a);
  // TRACE: fourEach: coalesced
  fourEach<<<dim3(2, 2), dim3(32, 8)>>>(m, Device<int>("square", 64 * 64));
  // TRACE: striding: coalesced
  stride(2, rows, cols, b, a);
  // TRACE: argmax: coalesced
  argmax<<<1, 96>>>(rows, cols, m, out);
  // TRACE: inPlace: coalesced
  inPlace<<<dim3(3, cols), 32>>>(cols, m);
  // TRACE: flatTurn: coalesced
  flatTurn<<<blocks(size, 256), 256>>>(rows, cols, Device<char>("in", size),
                                       Device<char>("turned", size));
  // TRACE: withWarp: coalesced
  withWarp<<<1, 64>>>(cols, m, Device<int>("pairs", 64));
}
