// Blocks and groups that are chosen at run time, storage in a class, and padding.
// RUN: %differential %s %t
// COUNT: shared_requests == 0
#include "kernel.h"

__device__ int laneOf() {
#ifdef __CUDA_ARCH__
  return threadIdx.x % 32;
#else
  return -1;
#endif
}

__global__ void anyBlock(const int *in, int *out) {
#pragma culoom warp
  __shared__ int held[1024];
  held[threadIdx.x] = in[threadIdx.x];
  __syncwarp();
  out[blockIdx.x * blockDim.x + threadIdx.x] =
      held[threadIdx.x - laneOf() + (laneOf() + 3) % 32];
}

__global__ void teams(int team, const int *in, int *out) {
  const int seat = threadIdx.x % team;
#pragma culoom warp width(team)
  __shared__ int part[128];
  part[threadIdx.x] = in[threadIdx.x];
  for (int step = team / 2; step > 0; step /= 2) {
    __syncwarp();
    const int other = seat < step ? part[threadIdx.x + step] : 0;
    __syncwarp();
    part[threadIdx.x] += other;
  }
  out[blockIdx.x * 128 + threadIdx.x] = part[threadIdx.x];
}

// As in CUB: the caller owns the storage, and a class uses it.
template <class Value> class Exchange {
  struct Cells {
    Value cell[32];
  };

public:
  struct Storage {
    Cells cells;
  };
  __device__ explicit Exchange(Storage &storage)
      : cells(storage.cells), lane(laneOf()) {}

  __device__ Value rotate(Value x, int by) {
    put(x);
    return cells.cell[(lane + by) % 32];
  }

private:
  __device__ void put(Value x) {
    __syncwarp();
    cells.cell[lane] = x;
    __syncwarp();
  }

  Cells &cells;
  int lane;
};

__global__ void inClass(const float *in, float *out) {
#pragma culoom warp
  __shared__ Exchange<float>::Storage storage[3];
  Exchange<float> exchange(storage[threadIdx.x / 32]);
  const float once = exchange.rotate(in[threadIdx.x], 1);
  out[blockIdx.x * 96 + threadIdx.x] = once + exchange.rotate(2 * once, 5);
}

__global__ void padded(const int *in, int *out) {
#pragma culoom warp
  __shared__ int pad[2 * 48];
  int at = threadIdx.x / 32 * 48 + threadIdx.x % 32;
  pad[at] = 0;
  __syncwarp();
  at += 16;
  pad[at] = in[threadIdx.x];
  for (int step = 1; step < 32; step *= 2) {
    __syncwarp();
    const int before = pad[at - step];
    __syncwarp();
    pad[at] += before;
  }
  out[blockIdx.x * 64 + threadIdx.x] = pad[at];
}

int main(int count, char **) {
  for (const int warps : {count, count + 4})
    LAUNCH(int, anyBlock, 32 * warps);
  for (const int team : {2 * count, 8, 32}) {
    const Buffers<int> buffers("teams");
    teams<<<2, 128>>>(team, buffers.in, buffers.out);
  }
  LAUNCH(float, inClass, 96);
  cudaFuncSetCacheConfig(padded, cudaFuncCachePreferL1);
  LAUNCH(int, padded, 64);
}
