// RUN: %culoom --explain=all %s -o %t.cu 2> %t.log
// RUN: grep -v '^ ' %t.log | FileCheck %s --implicit-check-not=warning: --implicit-check-not=gain:
// RUN: %strip-comments < %t.cu | FileCheck %s --check-prefix=TEXT --implicit-check-not=__activemask --implicit-check-not=__syncthreads

__global__ void patterns(const float *__restrict__ in, float *out) {
  // CHECK: :[[@LINE+2]]:1: remark: 's' takes 1 register a lane, in groups of 8: 4 shuffles and 0 selects in place of 6 shared accesses
  // CHECK: :[[@LINE+1]]:1: remark: predicted gain: 4 shuffles and 0 selects in place of 6 shared accesses
#pragma culoom warp block(64)
  __shared__ float s[64];
  const int t = threadIdx.x, lane = t % 8;
  // CHECK: :[[@LINE+1]]:3: remark: this access stays in its own lane
  s[t] = in[t];
  __syncthreads();
  // CHECK: :[[@LINE+1]]:15: remark: this access takes 1 xor shuffle{{$}}
  float sum = s[t ^ 5];
  // CHECK: :[[@LINE+1]]:21: remark: this access takes 1 up shuffle, moved to where all lanes run
  sum += lane > 1 ? s[t - 2] : 0;
  // CHECK: :[[@LINE+1]]:21: remark: this access takes 1 down shuffle
  sum += lane < 7 ? s[t + 1] : 0;
  // CHECK: :[[@LINE+1]]:18: remark: this access takes 1 shuffle{{$}}
  out[t] = sum + s[t - lane] + s[t];
  // CHECK: :[[@LINE-9]]:3: remark: this barrier guards nothing else, and is removed
}

__global__ void lookup(unsigned *x) {
  // CHECK: :[[@LINE+1]]:1: warning: 's' is likely slower in registers: 16 shuffles and 12 selects in place of 8 shared accesses
#pragma culoom warp block(32)
  __shared__ unsigned s[128];
  for (int k = 0; k < 4; ++k)
    s[32 * k + threadIdx.x] = x[32 * k + threadIdx.x];
  // This one keeps the stores below from overtaking other lanes' loads.
  // TEXT: __syncwarp();
  __syncwarp();
  for (int k = 0; k < 4; ++k)
    x[4 * threadIdx.x + k] = s[x[128 + k] % 128];
}
