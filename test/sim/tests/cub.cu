// CUB's device-wide algorithms give right answers. The scan's blocks wait for
// each other.
// RUN: %nvcc %s -o %t && %sim %t
// RUN: %sim --seed 1 %t
// ALSO-ON-GPU
#include "check.h"
#include <algorithm>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <numeric>

template <typename Fn> void withScratch(Fn Call) {
  size_t Bytes = 0;
  void *Scratch = nullptr;
  OK(Call(nullptr, Bytes));
  OK(cudaMalloc(&Scratch, Bytes));
  OK(Call(Scratch, Bytes));
  OK(cudaFree(Scratch));
}

int main() {
  constexpr int Size = 300007;
  std::vector<float> Values(Size);
  for (int I = 0; I < Size; ++I)
    Values[I] = float(I * 7919LL % 23 - 10);
  const float *In = onDevice(Values);
  float *Out = zeros<float>(Size);
  auto SumOf = [&](int Begin, int End) {
    return std::accumulate(Values.begin() + Begin, Values.begin() + End, 0.F);
  };

  for (int Begin : {0, 1})
    for (int End : {1, 33, 5000, Size}) {
      withScratch([&](void *Scratch, size_t &Bytes) {
        return cub::DeviceReduce::Sum(Scratch, Bytes, In + Begin, Out,
                                      End - Begin);
      });
      EXPECT(fetch(Out)[0] == SumOf(Begin, End));
    }

  const std::vector<int> Offsets = {0, 0, 1, 18, 531, 531, 9000, 70001};
  const int *Bounds = onDevice(Offsets);
  const int Segments = int(Offsets.size()) - 1;
  withScratch([&](void *Scratch, size_t &Bytes) {
    return cub::DeviceSegmentedReduce::Sum(Scratch, Bytes, In, Out, Segments,
                                           Bounds, Bounds + 1);
  });
  for (int I = 0; I < Segments; ++I)
    EXPECT(fetch(Out + I)[0] == SumOf(Offsets[I], Offsets[I + 1]));

  withScratch([&](void *Scratch, size_t &Bytes) {
    return cub::DeviceScan::InclusiveSum(Scratch, Bytes, In, Out, Size);
  });
  std::partial_sum(Values.begin(), Values.end(), Values.begin());
  EXPECT(fetch(Out, Size) == Values);
  return verdict();
}
