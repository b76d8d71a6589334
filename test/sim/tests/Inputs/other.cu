// A second translation unit, or with -DALONE a whole program.
static __device__ int Own = 2;

static __global__ void store(int *Out) { *Out = Own; }

int fromOtherFile() {
  int *Out = nullptr;
  cudaMallocManaged(&Out, sizeof(int));
  store<<<1, 1>>>(Out);
  return cudaDeviceSynchronize() == cudaSuccess ? *Out : -1;
}

#ifdef ALONE
int main() { return fromOtherFile() != 2; }
#endif
