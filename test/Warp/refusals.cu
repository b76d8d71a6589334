// Near misses: each is refused at its cause, and nothing is written.
// RUN: rm -f %t.cu; %status 1 %culoom %s -o %t.cu -- -ferror-limit=0 2> %t.log
// RUN: FileCheck %s --implicit-check-not=error: < <(grep -v '^ ' %t.log)
// RUN: not test -e %t.cu

__device__ void elsewhere(float *);

__global__ void misspelled() {
  // CHECK: :[[@LINE+1]]:21: error: unknown clause 'widht'; did you mean 'width'?
#pragma culoom warp widht(8)
  __shared__ float s[32];
}

void onHost() {
  // CHECK: :[[@LINE+1]]:1: error: warp must stand before the declaration of a __shared__ array
#pragma culoom warp
  float s[32];
}

__global__ void neighbour(float *x) {
#pragma culoom warp block(64)
  __shared__ float s[65];
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  // CHECK: :[[@LINE+3]]:20: error: an element of 's' may be used by two different warps
  // CHECK: :[[@LINE-3]]:3: note: thread 32 touches it here, and thread 31 above
  // CHECK: note: give each of the warps its own part
  x[threadIdx.x] = s[threadIdx.x + 1];
}

// Rows of 24 straddle warps.
__global__ void oddRows(float *x) {
#pragma culoom warp block(24, 4)
  __shared__ float s[4][24];
  s[threadIdx.y][threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  // CHECK: :[[@LINE+1]]:20: error: an element of 's' may be used by two different warps
  x[threadIdx.x] = s[threadIdx.y][0];
}

__global__ void tooNarrow(float *x) {
#pragma culoom warp block(32) width(8)
  __shared__ float s[32];
  s[threadIdx.x] = x[threadIdx.x];
  // CHECK: :[[@LINE+1]]:20: error: an element of 's' may be used by two different groups of 8 lanes
  x[threadIdx.x] = s[threadIdx.x ^ 8];
}

__global__ void unboundedRead(int *x) {
#pragma culoom warp block(64)
  __shared__ int s[64];
  s[threadIdx.x] = x[threadIdx.x];
  // CHECK: :[[@LINE+1]]:20: error: an element of 's' may be used by two different warps
  x[threadIdx.x] = s[threadIdx.x / 32 * 32 + x[64]];
}

// The lambda moves the index out of the warp.
__global__ void changedOutOfSight(int *x) {
#pragma culoom warp block(64)
  __shared__ int s[64];
  int t = threadIdx.x;
  const auto flip = [&] { t ^= 32; };
  s[threadIdx.x] = x[t];
  flip();
  // CHECK: :[[@LINE+1]]:10: error: an element of 's' may be used by two different warps
  x[t] = s[t];
}

__global__ void scatter(int *x) {
#pragma culoom warp block(32)
  __shared__ int s[32];
  // CHECK: :[[@LINE+1]]:3: error: data decides where this stores into 's'
  s[x[threadIdx.x] & 31] = 1;
}

__global__ void atomic() {
#pragma culoom warp block(32)
  __shared__ int s[32];
  // CHECK: :[[@LINE+1]]:3: error: an atomic operation on 's' needs memory
  atomicAdd(s + threadIdx.x, 1);
}

__global__ void runtimeSize() {
#pragma culoom warp block(32)
  // CHECK: :[[@LINE+1]]:27: error: the size of 's' is known only at run time
  extern __shared__ float s[];
}

__global__ void unseen() {
#pragma culoom warp block(32)
  __shared__ float s[32];
  // CHECK: :[[@LINE+2]]:13: error: the address of 's' escapes
  // CHECK: note: define 'elsewhere' in this file
  elsewhere(s);
}

__global__ void stored(float **p) {
#pragma culoom warp block(32)
  __shared__ float s[32];
  // CHECK: :[[@LINE+1]]:8: error: the address of 's' escapes
  *p = &s[threadIdx.x];
}

__global__ void eitherArray(float *x, bool which) {
#pragma culoom warp block(32)
  __shared__ float s[32];
  // CHECK: :[[@LINE+1]]:26: error: the address of 's' escapes
  float *p = which ? s : x;
  p[threadIdx.x] = 0;
}

__global__ void measured(int *x) {
#pragma culoom warp block(32)
  __shared__ float s[32];
  // CHECK: :[[@LINE+1]]:15: error: culoom does not support an array in 'sizeof'
  *x = sizeof(s);
}

__global__ void neverLaunched() {
#pragma culoom warp
  __shared__ float s[32];
  // CHECK: error: an element of 's' may be used by two different warps
  // CHECK: block(x, y, z) names the real one
  s[threadIdx.x % 32] = 1;
}

// A wait for another warp gives its element a defined value.
__global__ void chained() {
#pragma culoom warp block(64)
  __shared__ volatile int s[65];
  // CHECK: error: an element of 's' may be used by two different warps
  while (threadIdx.x < 63 && s[threadIdx.x + 1] == 0) {
  }
  s[threadIdx.x] = 1;
}

__global__ void badWidth() {
  // CHECK: :[[@LINE+1]]:21: error: a width must be the constant
#pragma culoom warp width(12)
  __shared__ float s[32];
}

__global__ void carried(int *x) {
  for (int k = 0; k < 2; ++k) {
#pragma culoom warp block(32)
    __shared__ int s[32];
    if (k > 0)
      // CHECK: :[[@LINE+1]]:24: error: this may read what 's' held the last time
      x[threadIdx.x] = s[threadIdx.x];
    s[threadIdx.x] = 1;
  }
}

__device__ int firstOf(const int *row) { return row[0]; }

__global__ void divergentCall(int *x) {
#pragma culoom warp block(32)
  __shared__ int s[32];
  s[threadIdx.x] = x[threadIdx.x];
  if (threadIdx.x > 4)
    // CHECK: :[[@LINE+1]]:22: error: culoom does not support a call to a function that shuffles
    x[threadIdx.x] = firstOf(s);
}

// The lanes that returned would wait at the shuffle, and the others at the vote.
__global__ void wouldDeadlock(int *x) {
#pragma culoom warp block(32)
  __shared__ int s[32];
  s[threadIdx.x] = x[threadIdx.x];
  if (threadIdx.x > 20)
    return;
  // CHECK: :[[@LINE+1]]:11: error: culoom does not support waiting for a whole warp
  x[32] = __ballot_sync(~0U, x[threadIdx.x]);
  x[threadIdx.x] = s[31 - threadIdx.x];
}

__global__ void wouldDeadlockInHalves(int *x) {
#pragma culoom warp block(32)
  __shared__ int s[32];
  s[threadIdx.x] = x[threadIdx.x];
  if (threadIdx.x > 20)
    return;
  // CHECK: :[[@LINE+1]]:11: error: culoom does not support waiting for a whole warp or group
  x[32] = __ballot_sync(0xffffU << (threadIdx.x & 16), x[threadIdx.x]);
  x[threadIdx.x] = s[31 - threadIdx.x];
}

__global__ void afterEffect(int *x) {
#pragma culoom warp block(32)
  __shared__ int s[32];
  int t = threadIdx.x;
  s[t] = x[t];
  // CHECK: :[[@LINE+1]]:22: error: culoom does not support a shuffle that must come after a side effect
  x[0] = ++t < 32 && s[t];
}

__global__ void outerPointer(int *x) {
  __shared__ int s[32];
  int *p = s;
#pragma culoom warp array(s) block(32)
  // CHECK: :[[@LINE+1]]:20: error: culoom does not support this way to reach 's'
  s[threadIdx.x] = p[31 - threadIdx.x];
}

__global__ void barrierInside(int *x) {
  __shared__ int s[64];
  s[threadIdx.x] = x[threadIdx.x];
#pragma culoom warp array(s) block(64)
  {
    // CHECK: :[[@LINE+1]]:5: error: culoom does not support a block's barrier
    __syncthreads();
    x[threadIdx.x] = s[threadIdx.x ^ 32];
  }
}

__global__ void skipped(int *x) {
#pragma culoom warp block(32)
  __shared__ int s[32];
  s[threadIdx.x] = 1;
  // CHECK: :[[@LINE+1]]:1: error: culoom does not support '#define' inside a region
#define MORE 1
  *x = s[0];
}
