// Two kernels as they are first written: one thread for each row, and an
// exchange through shared memory.
#include <cstdio>
#include <cstdlib>

__global__ void rowSums(int rows, int cols, const int *m, int *sums) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows)
    return;
  int sum = 0;
  for (int k = 0; k < cols; ++k)
    sum += m[row * cols + k];
  sums[row] = sum;
}

__global__ void bestOf32(const int *sums, int *best) {
  __shared__ int held[128];
  const int t = threadIdx.x;
  held[t] = sums[blockIdx.x * 128 + t];
  for (int step = 16; step > 0; step /= 2) {
    __syncwarp();
    const int other = held[t ^ step];
    __syncwarp();
    held[t] = max(held[t], other);
  }
  if (t % 32 == 0)
    best[blockIdx.x * 4 + t / 32] = held[t];
}

int main() {
  const int rows = 256, cols = 512;
  int *m, *sums, *best;
  cudaMallocManaged(&m, sizeof(int) * rows * cols);
  cudaMallocManaged(&sums, sizeof(int) * rows);
  cudaMallocManaged(&best, sizeof(int) * rows / 32);
  for (int i = 0; i < rows * cols; ++i)
    m[i] = std::rand() % 100;
  rowSums<<<rows / 128, 128>>>(rows, cols, m, sums);
  bestOf32<<<rows / 128, 128>>>(sums, best);
  cudaDeviceSynchronize();
  std::printf("the best of the first 32 rows has %d\n", best[0]);
}
