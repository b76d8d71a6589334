// Times the demo's argmax on one CPU core, as kernels, and in CUB. Each has its
// input in its own memory, and hands the answer to the host.
// usage: timing [COUNT]
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_reduce.cuh>
#include <random>
#include <vector>

int argmax(int n, const float *x, bool onGpu) {
  float best = -INFINITY;
  int at = -1;
#pragma culoom map_reduce if (onGpu)
  for (int i = 0; i < n; ++i)
    if (x[i] > best) {
      best = x[i];
      at = i;
    }
  return at;
}

void require(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  std::fprintf(stderr, "timing: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

// Prints the median time of `find`, whose first call also warms it up.
template <class Find> void report(const char *name, int wanted, Find find) {
  std::vector<double> times(11);
  for (double &time : times) {
    const auto start = std::chrono::steady_clock::now();
    const int found = find();
    const auto end = std::chrono::steady_clock::now();
    time = std::chrono::duration<double, std::milli>(end - start).count();
    if (found != wanted) {
      std::fprintf(stderr, "timing: %s found %d, not %d\n", name, found,
                   wanted);
      std::exit(1);
    }
  }
  std::sort(times.begin(), times.end());
  std::printf("    %-14s%9.3f ms\n", name, times[times.size() / 2]);
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? int(std::strtol(argv[1], nullptr, 10)) : 1 << 26;
  std::vector<float> host(n);
  std::minstd_rand random;
  for (float &each : host)
    each = float(random());
  const int wanted =
      int(std::max_element(host.begin(), host.end()) - host.begin());

  float *device;
  require(cudaMalloc(&device, sizeof(float) * n));
  require(cudaMemcpy(device, host.data(), sizeof(float) * n,
                     cudaMemcpyHostToDevice));

  cub::KeyValuePair<int, float> *best;
  require(cudaMallocHost(&best, sizeof *best));
  void *workspace = nullptr;
  size_t bytes = 0;
  const auto callCub = [&] {
#if CUB_VERSION >= 200800
    return cub::DeviceReduce::ArgMax(workspace, bytes, device, &best->value,
                                     &best->key, n);
#else
    return cub::DeviceReduce::ArgMax(workspace, bytes, device, best, n);
#endif
  };
  require(callCub());
  require(cudaMalloc(&workspace, bytes));

  cudaDeviceProp properties;
  require(cudaGetDeviceProperties(&properties, 0));
  std::printf("The second loop over %d floats, on %s:\n\n", n, properties.name);
  report("one CPU core", wanted, [&] { return argmax(n, host.data(), false); });
  report("culoom", wanted, [&] { return argmax(n, device, true); });
  report("CUB", wanted, [&] {
    require(callCub());
    require(cudaStreamSynchronize(nullptr));
    return best->key;
  });
}
