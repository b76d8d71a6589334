// Inputs and digests for the execution tests.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

inline void require(cudaError_t code) {
  if (code != cudaSuccess) {
    std::fprintf(stderr, "CUDA error %d\n", int(code));
    std::exit(1);
  }
}

// Whole numbers in [low, high], so that small sums are exact in any grouping.
template <class T>
std::vector<T> randoms(size_t count, int low, int high, unsigned seed = 1) {
  std::minstd_rand engine(seed * 7919 + 1);
  std::vector<T> values;
  values.reserve(count);
  while (values.size() < count)
    values.push_back(T(low + int(engine() % unsigned(high - low + 1))));
  return values;
}

// Prints a hash of every bit.
template <class T> void print(const char *name, const T *values, size_t count) {
  const auto *bytes = reinterpret_cast<const unsigned char *>(values);
  uint32_t hash = 1;
  for (size_t i = 0; i < count * sizeof(T); ++i)
    hash = hash * 16777619 + bytes[i];
  std::printf("%s: %zu, %08x\n", name, count, hash);
}
template <class T> void print(const char *name, const std::vector<T> &values) {
  print(name, values.data(), values.size());
}

// Device memory of exactly this size. The original, whose loops run on the
// host, gets host memory.
template <class T> class Remote {
public:
  explicit Remote(const std::vector<T> &values) : count(values.size()) {
#ifdef ORIGINAL
    local = values;
    data = local.data();
#else
    require(cudaMalloc(&data, count * sizeof(T)));
    require(cudaMemcpy(static_cast<void *>(data),
                       static_cast<const void *>(values.data()),
                       count * sizeof(T), cudaMemcpyDefault));
#endif
  }
  Remote(const Remote &) = delete;
  Remote &operator=(const Remote &) = delete;

#ifdef ORIGINAL
  std::vector<T> read() const { return local; }
#else
  ~Remote() { cudaFree(static_cast<void *>(data)); }
  std::vector<T> read() const {
    std::vector<T> values(count);
    require(cudaMemcpy(static_cast<void *>(values.data()),
                       static_cast<void *>(data), count * sizeof(T),
                       cudaMemcpyDefault));
    return values;
  }
#endif

  T *data = nullptr;

private:
  size_t count;
  std::vector<T> local;
};
