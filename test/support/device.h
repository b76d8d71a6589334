// Device memory of an exact size, whose digest is printed when it goes.
#pragma once

#include "test.h"

template <class T> class Device {
public:
  Device(const char *name, size_t count, int low = -99, int high = 99)
      : name(name), count(count) {
    const std::vector<T> values =
        randoms<T>(count, low, high, unsigned(count + std::strlen(name)));
    require(cudaMalloc(&data, count * sizeof(T)));
    require(
        cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyDefault));
  }
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  ~Device() {
    std::vector<T> values(count);
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
    require(
        cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDefault));
    print(name, values);
    require(cudaFree(data));
  }

  operator T *() const { return data; }
  template <class Other> Other *as() const {
    return reinterpret_cast<Other *>(data);
  }

private:
  const char *name;
  size_t count;
  T *data = nullptr;
};

inline unsigned blocks(int count, int size) {
  return unsigned((count + size - 1) / size);
}
