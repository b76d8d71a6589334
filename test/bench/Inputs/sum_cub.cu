// The same reduction through CUB.
#include <cub/device/device_reduce.cuh>

void sum(void *scratch, size_t bytes, int n, const float *x, float *out) {
  cub::DeviceReduce::Sum(scratch, bytes, x, out, n);
}
