// Runs a kernel of the form (const T *in, T *out) and prints a digest.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

// The inputs are odd and negative, so that a product or a maximum shows a lane
// that is missing.
template <class T> class Buffers {
public:
  explicit Buffers(const char *name) : name(name) {
    std::minstd_rand engine(7);
    std::vector<T> values(count);
    for (T &value : values)
      value = T(-1 - 2 * int(engine() % 49));
    check(cudaMalloc(&in, count * sizeof(T)));
    check(cudaMalloc(&out, count * sizeof(T)));
    check(cudaMemcpy(in, values.data(), count * sizeof(T), cudaMemcpyDefault));
    check(cudaMemset(out, 0, count * sizeof(T)));
  }
  Buffers(const Buffers &) = delete;
  Buffers &operator=(const Buffers &) = delete;

  ~Buffers() {
    std::vector<unsigned char> bytes(count * sizeof(T));
    check(cudaGetLastError());
    check(cudaMemcpy(bytes.data(), out, bytes.size(), cudaMemcpyDefault));
    unsigned hash = 1;
    for (const unsigned char byte : bytes)
      hash = hash * 16777619 + byte;
    std::printf("%s: %08x\n", name, hash);
    check(cudaFree(in));
    check(cudaFree(out));
  }

  T *in = nullptr, *out = nullptr;

private:
  void check(cudaError_t code) const {
    if (code != cudaSuccess) {
      std::fprintf(stderr, "%s: CUDA error %d\n", name, int(code));
      std::exit(1);
    }
  }

  static constexpr size_t count = 4096;
  const char *name;
};

// Two blocks. What follows the kernel is the rest of the launch's configuration.
#define LAUNCH(T, kernel, ...)                                                 \
  do {                                                                         \
    const Buffers<T> buffers(#kernel);                                         \
    kernel<<<2, __VA_ARGS__>>>(buffers.in, buffers.out);                       \
  } while (0)
