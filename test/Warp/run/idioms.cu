// Members, references, narrow and wide elements, and map_reduce in the same file.
// RUN: %differential %s %t
// COUNT: shuffles > 0
#include "kernel.h"
#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
enum { W = 32 };
struct __align__(8) KV {
  int key;
  float val;
  __device__ bool less(const KV &o) const { return key < o.key; }
};
template <class T> __device__ void swp(T &a, T &b) {
  T t = a;
  a = b;
  b = t;
}
__device__ int laneOf() { return threadIdx.x % warpSize; }

extern "C" __global__ void __launch_bounds__(64) kv(const int *in, int *out) {
  const unsigned tid = threadIdx.y * blockDim.x + threadIdx.x;
  if (blockIdx.x > 5)
    return;
#pragma culoom warp width(16)
  __shared__ KV a[4][16][2];
  KV(*mine)[2] = a[tid / 16];
  int l = tid & 15;
  mine[l][0] = KV{in[tid], 1.f};
  mine[l][1].key = in[tid + 64];
  mine[l][1].val = 2;
  if (mine[l][1].less(mine[l][0]))
    swp(mine[l][0], mine[l][1]);
  __syncwarp();
  int s = 0, k = 0;
  while (k < 16) {
    s = s * 3 + mine[k][l & 1].key;
    k += 3;
  }
  for (int j = 0; j < l; j++) {
    if (mine[j][0].key < -80)
      break;
    s += mine[j][1].val;
  }
  if (l > 3) {
    KV o = mine[l - 3][0];
    const float z = in[l] / (float)o.key;
    float arr[2] = {z, (float)in[l + 1]};
    s += arr[l & 1];
  } else if (l == 2)
    s -= mine[15][1].key;
  else
    s = 7;
  out[blockIdx.x * 64 + tid] = s;
}

__global__ void bf(const float *in, float *out) {
#pragma culoom warp
  __shared__ __nv_bfloat16 h[2][W];
#pragma culoom warp
  __shared__ uint64_t big[2][W + 1];
#pragma culoom warp
  __shared__ bool flag[2];
  int w = threadIdx.x / W, l = laneOf();
  h[w][l] = in[threadIdx.x];
  big[w][W - l] = uint64_t(-in[threadIdx.x]) << 33;
  if (l == 7)
    flag[w] = in[w] < -30;
  __syncthreads();
  float v = h[w][(l * 5) % W];
  for (const volatile uint64_t *p = &big[w][1]; v < 0 && l < 4;) {
    v += float(*p >> 33);
  }
  if (flag[w])
    v += float(h[w][0] * h[w][l]);
  out[blockIdx.x * 64 + threadIdx.x] = v;
}

__global__ void blelloch(const int *in, int *out) {
#pragma culoom warp
  __shared__ int temp[64];
  int thid = threadIdx.x, offset = 1;
  const int n = 64;
  temp[2 * thid] = in[2 * thid];
  temp[2 * thid + 1] = in[2 * thid + 1];
  for (int d = n >> 1; d > 0; d >>= 1) {
    __syncthreads();
    if (thid < d) {
      int ai = offset * (2 * thid + 1) - 1;
      int bi = offset * (2 * thid + 2) - 1;
      temp[bi] += temp[ai];
    }
    offset *= 2;
  }
  if (thid == 0)
    temp[n - 1] = 0;
  for (int d = 1; d < n; d *= 2) {
    offset >>= 1;
    __syncthreads();
    if (thid < d) {
      int ai = offset * (2 * thid + 1) - 1;
      int bi = offset * (2 * thid + 2) - 1;
      int t = temp[ai];
      temp[ai] = temp[bi];
      temp[bi] += t;
    }
  }
  __syncthreads();
  out[blockIdx.x * 64 + 2 * thid] = temp[2 * thid];
  out[blockIdx.x * 64 + 2 * thid + 1] = temp[2 * thid + 1];
}

__global__ void big(const float *in, float *out) {
#pragma culoom warp
  __shared__ float s[1024];
  unsigned t = threadIdx.x;
  s[t] = in[t];
  for (int d = 16; d >= 1; d /= 2) {
    __syncwarp();
    if (int(t & 31) < d)
      s[t] = fmaxf(s[t], s[t + d]);
  }
  __syncwarp();
  out[blockIdx.x * 1024 + t] = s[t & ~31u];
}

float total(int n, const float *x) {
  float sum = 0;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    sum += x[i];
  return sum;
}

int main() {
  LAUNCH(int, kv, dim3(8, 8));
  LAUNCH(float, bf, 64);
  LAUNCH(int, blelloch, 32);
  LAUNCH(float, big, 1024);
  float x[3] = {1, 2, 3};
  printf("%g\n", total(3, x));
}
