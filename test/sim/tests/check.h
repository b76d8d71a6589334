// What the simulator's tests share: checks on the host and in kernels.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

static int Failures = 0;
static __device__ unsigned DeviceChecks;
static __device__ int FailedLine;

inline void expect(long long Got, long long Wanted, const char *Text,
                   int Line) {
  if (Got == Wanted)
    return;
  std::printf("line %d: %s is %lld, not %lld\n", Line, Text, Got, Wanted);
  ++Failures;
}

#define EXPECT_EQ(Got, Wanted) expect((Got), (Wanted), #Got, __LINE__)
#define EXPECT(Condition) expect(bool(Condition), true, #Condition, __LINE__)
#define OK(Call) expect((Call), cudaSuccess, #Call, __LINE__)

/// A check in a kernel, which `RUN` reports.
#define VERIFY(Condition)                                                      \
  ((Condition) ? void(atomicAdd(&DeviceChecks, 1))                             \
               : void(atomicExch(&FailedLine, __LINE__)))

/// Makes a launch, which has to pass some checks and fail none.
#define RUN(...) ((__VA_ARGS__), collect(__LINE__))

template <typename T> T exchange(T &Symbol) {
  T Old = 0;
  const T Zero = 0;
  OK(cudaMemcpyFromSymbol(&Old, Symbol, sizeof Old));
  OK(cudaMemcpyToSymbol(Symbol, &Zero, sizeof Zero));
  return Old;
}

inline void collect(int Line) {
  expect(cudaGetLastError(), cudaSuccess, "the launch", Line);
  expect(cudaDeviceSynchronize(), cudaSuccess, "the kernel", Line);
  expect(exchange(FailedLine), 0, "the line that failed", Line);
  expect(exchange(DeviceChecks) > 0, true, "whether a check ran", Line);
}

template <typename T> T *onDevice(const std::vector<T> &Values) {
  T *Data = nullptr;
  const size_t Bytes = Values.size() * sizeof(T);
  OK(cudaMalloc(&Data, Bytes));
  OK(cudaMemcpy(Data, Values.data(), Bytes, cudaMemcpyHostToDevice));
  return Data;
}

template <typename T> T *zeros(size_t Count) {
  return onDevice(std::vector<T>(Count));
}

template <typename T> std::vector<T> fetch(const T *Data, size_t Count = 1) {
  std::vector<T> Values(Count);
  OK(cudaMemcpy(Values.data(), Data, Count * sizeof(T), cudaMemcpyDefault));
  return Values;
}

inline int verdict() {
  std::puts(Failures ? "failed" : "passed");
  return Failures != 0;
}
