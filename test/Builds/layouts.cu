// A build in which a struct has another layout, or a constant that a proof used another value, fails.
// RUN: %culoom %s -o %t.cu
// RUN: %nvcc -Werror all-warnings -ptx %t.cu -o %t.ptx
// RUN: not %nvcc -DSWAPPED -ptx %t.cu -o %t.ptx 2>&1 | FileCheck %s
// RUN: not %nvcc -DHALF=16 -ptx %t.cu -o %t.ptx 2>&1 | FileCheck %s --check-prefix=VALUE
#ifndef HALF
#define HALF 8
#endif

struct Particle {
#ifdef SWAPPED
  float rest[15], mass;
#else
  float mass, rest[15];
#endif
};

// CHECK-DAG: static assertion failed with "near was laid out for another type"
__global__ void neighbours(float *mass) {
#pragma culoom warp block(32)
  __shared__ Particle near[32];
  near[threadIdx.x].mass = mass[threadIdx.x];
  __syncwarp();
  mass[threadIdx.x] = near[threadIdx.x ^ 1].mass;
}

// CHECK-DAG: static assertion failed with "{{.*}}run culoom again"
// VALUE: static assertion failed with "{{.*}}run culoom again"
#pragma culoom coalesce using(tile)
__global__ void weigh(int n, const Particle *all, float *weights) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float total = all[i].mass;
  for (int k = 0; k < 2 * HALF - 1; ++k)
    total += all[i].rest[k];
  weights[i] = total;
}

void launch(int n, const Particle *all, float *weights) {
  weigh<<<(n + 127) / 128, 128>>>(n, all, weights);
}
