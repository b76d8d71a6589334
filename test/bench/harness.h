// Checks, times and prints the rows of the benchmark.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

/// Exits with a message unless \p Code is cudaSuccess.
void require(cudaError_t Code);

template <typename T> T *allocate(size_t Count) {
  T *Pointer = nullptr;
  require(cudaMalloc(&Pointer, Count * sizeof(T)));
  return Pointer;
}

void fill(float *Array, size_t Count, float Value, cudaStream_t Stream);

// The inputs are functions of the index, so a reference needs no host copy.
__host__ __device__ inline uint32_t randomBits(uint32_t Seed, size_t Index) {
  uint32_t Bits = (uint32_t(Index) + (Seed << 29)) * 0x9E3779B1U;
  Bits = (Bits ^ (Bits >> 15)) * 0x85EBCA6BU;
  Bits = (Bits ^ (Bits >> 13)) * 0xC2B2AE35U;
  return Bits ^ (Bits >> 16);
}

/// A non-zero integer in [-4, 4]. Sums of these stay far below 2^24, so they
/// are exact in any grouping, and results are compared for equality.
__host__ __device__ inline float smallInteger(uint32_t Bits) {
  int Value = int(Bits >> 29) - 4;
  return float(Value + int(Value >= 0));
}

__host__ __device__ inline float inputX(size_t Index) {
  return smallInteger(randomBits(1, Index));
}

__host__ __device__ inline float inputY(size_t Index) {
  return smallInteger(randomBits(2, Index));
}

/// A number in [1, 2] with a full mantissa, for maxima.
__host__ __device__ inline float inputZ(size_t Index) {
  return 1 + float(randomBits(3, Index)) * 0x1p-32F;
}

/// The arguments of one call. The device arrays are 256-byte aligned, and move
/// from call to call so that no call finds its data in the cache.
struct Call {
  const float *X, *Y, *Z;
  float *Out;
  int *Index;
  float *HostOut;
  cudaStream_t Stream;
  /// The values of X and Y.
  const __half *HalfX, *HalfY;
};

struct Contender {
  std::string Name;
  std::function<void(const Call &)> Run;
};

struct Result {
  std::vector<float> Out;
  int Index = -1; ///< -1 where the row computes none.
};

/// One problem at one size.
struct Row {
  std::string Name;
  size_t Span = 0;    ///< The elements that a call uses of each input.
  size_t Outputs = 1; ///< The elements that it writes to Out.
  size_t Bytes = 0;   ///< The least traffic that does the work.
  float Start = NAN;  ///< What Out holds before a call.
  /// The error allowed in an output, as a share of the largest one.
  float Tolerance = 0;
  /// Calls wait for a result in HostOut, and are timed by the wall clock.
  bool Synchronous = false;
  /// The result for inputs that start at index 0. Where the host would take too
  /// long this is empty, and the last contender is the reference.
  std::function<Result()> Reference;
  /// culoom first, then its peers. The harness adds the device copy.
  std::vector<Contender> Contenders;

  void add(std::string Who, std::function<void(const Call &)> Run) {
    Contenders.push_back({std::move(Who), std::move(Run)});
  }
};

/// A constant of this type at namespace scope adds rows to the benchmark.
struct Family {
  /// Appends the rows, at sizes that suit the simulator if \p Tiny is set.
  using Adder = void (*)(std::vector<Row> &Rows, bool Tiny);
  explicit Family(Adder Add) noexcept;
};

/// Likewise, for the rows that the simulator counts.
struct CountedFamily {
  /// Appends rows that are timed too, or if \p Scaled is set, each one's stand-in:
  /// a row that selects the same kernels on four multiprocessors. A 32nd of the
  /// elements gives each thread the same work there.
  using Adder = void (*)(std::vector<Row> &Rows, bool Scaled);
  explicit CountedFamily(Adder Add) noexcept;
};

} // namespace bench
