// The clauses and the error handler, checked by the program itself.
// RUN: %culoom %s -o %t.cu -- -I%S/../support && %nvcc %t.cu -o %t
// RUN: %sim %t && %sim --seed 3 %t
// RUN: CULOOM_TRACE=1 %sim %t trace 2>&1 | FileCheck %s --check-prefix=TRACE
// RUN: CULOOM_TRACE=1 %sim --no-device %t trace 2>&1 | FileCheck %s --check-prefix=ALONE
// RUN: %sim --stats %t.json %t warm && FileCheck %s --check-prefix=WARM < %t.json
// ALSO-ON-GPU
//
// TRACE: .cu:{{[0-9]+}}: culoom: in parallel, 1 launches, 400 bytes in, 400 bytes out, {{.*}} ms
// TRACE: culoom: in order on the host (in overlaps out)
// TRACE: culoom: in order on the host (the if clause is false)
// ALONE: culoom: in order on the host (there is no GPU)
// The input, and the scratch memory once.
// WARM: "allocations":2,
#define CULOOM_ON_ERROR(code, file, line) throw code
#include "test.h"
#include <string>
#include <thread>

#define EXPECT(condition)                                                      \
  ((condition) ? void()                                                        \
               : (std::printf("line %d failed\n", __LINE__), std::exit(1)))

void increment(int n, const int *in, int *out) {
#pragma culoom map_reduce if (n > 10)
  for (int i = 0; i < n; ++i)
    out[i] = in[i] + 1;
}

float sum(int n, const float *x, cudaStream_t queue = nullptr) {
  float total = 0;
#pragma culoom map_reduce stream(queue)
  for (int i = 0; i < n; ++i)
    total += x[i];
  return total;
}

void addSum(int n, const float *x, float *total, cudaStream_t queue) {
#pragma culoom map_reduce device(x, total) stream(queue) async
  for (int i = 0; i < n; ++i)
    *total += x[i];
}

float sumWithin(int n, const float *x, void *space, size_t bytes) {
  float total = 0;
#pragma culoom map_reduce workspace(space, bytes)
  for (int i = 0; i < n; ++i)
    total += x[i];
  return total;
}

void columnSums(int rows, int cols, const float *a, float *sums) {
#pragma culoom map_reduce
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < cols; ++c)
      sums[c] += a[r * cols + c];
}

template <class Action> cudaError_t errorOf(Action act) {
  try {
    act();
  } catch (cudaError_t code) {
    return code;
  }
  return cudaSuccess;
}

constexpr int Count = 50000;

// Sums that round at every step have the same bits at any address.
void repeats() {
  auto values = randoms<float>(Count, 1, 99999);
  for (float &value : values)
    value /= 777;
  std::vector<float> firstColumns;
  float first = 0;
  for (int skew = 0; skew < 4; ++skew) {
    auto shifted = values;
    shifted.insert(shifted.begin(), skew, 0.f);
    const Remote<float> x(shifted);
    std::vector<float> columns(40);
    columnSums(Count / 40, 40, x.data + skew, columns.data());
    if (skew == 0) {
      first = sum(Count, values.data());
      firstColumns = columns;
    }
    EXPECT(sum(Count, x.data + skew) == first && columns == firstColumns);
  }
}

void captures(const float *ones) {
  const Remote<float> total(std::vector<float>{5});
  cudaStream_t queue;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  require(cudaStreamCreate(&queue));
  require(cudaStreamBeginCapture(queue, cudaStreamCaptureModeGlobal));
  addSum(Count, ones, total.data, queue);
  EXPECT(errorOf([&] { sum(Count, ones, queue); }) ==
         cudaErrorStreamCaptureUnsupported);
  require(cudaStreamEndCapture(queue, &graph));
  require(cudaGraphInstantiate(&runnable, graph));
  for (int round = 0; round < 3; ++round)
    require(cudaGraphLaunch(runnable, queue));
  require(cudaStreamSynchronize(queue));
  EXPECT(total.read()[0] == 5 + 3 * Count);
}

// Regions on another stream leave a capture intact.
void standsBy(const float *ones, const float *onHost) {
  const Remote<float> total(std::vector<float>{0});
  cudaStream_t captured, other;
  cudaGraph_t graph;
  require(cudaStreamCreate(&captured));
  require(cudaStreamCreate(&other));
  require(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
  std::thread([&] {
    addSum(Count, ones, total.data, other);
    EXPECT(sum(Count, onHost, other) == Count);
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    require(cudaThreadExchangeStreamCaptureMode(&mode));
    EXPECT(mode == cudaStreamCaptureModeGlobal);
  }).join();
  require(cudaStreamEndCapture(captured, &graph));
  EXPECT(total.read()[0] == Count);
}

// More streams than keep scratch memory of their own, from several threads.
void shares(const float *ones) {
  const Remote<float> totals(std::vector<float>(20));
  std::vector<std::thread> workers;
  workers.reserve(4);
  for (int worker = 0; worker < 4; ++worker)
    workers.emplace_back([&, worker] {
      for (int k = worker * 5; k < worker * 5 + 5; ++k) {
        cudaStream_t queue;
        require(cudaStreamCreate(&queue));
        addSum(Count - k, ones, totals.data + k, queue);
        EXPECT(sum(Count - k, ones, queue) == Count - k);
        require(cudaStreamDestroy(queue));
      }
    });
  for (std::thread &worker : workers)
    worker.join();
  const auto got = totals.read();
  for (int k = 0; k < 20; ++k)
    EXPECT(got[k] == Count - k);
}

int main(int count, char **arguments) {
  const std::string mode = count > 1 ? arguments[1] : "";
  std::vector<int> x(201);
  if (mode == "trace") {
    increment(100, x.data(), x.data() + 100);
    increment(100, x.data(), x.data() + 1);
    increment(3, x.data(), x.data() + 100);
    return x[100] == 1 && x[99] == 99 ? 0 : 1;
  }
  const std::vector<float> ones(Count, 1);
  {
    const Remote<float> remote(ones);
    for (int round = 0; round < 3; ++round)
      EXPECT(sum(Count, remote.data) == Count);
    if (mode == "warm")
      return 0;

    setenv("CULOOM_FALLBACK", "error", 1);
    repeats();
    captures(remote.data);
    standsBy(remote.data, ones.data());
    shares(remote.data);
    const Remote<char> space(std::vector<char>(300000, 77));
    for (size_t bytes : {64, 200, 5000})
      EXPECT(sumWithin(Count, remote.data, space.data, bytes) == Count);
    EXPECT(sumWithin(Count, ones.data(), space.data, 300000) == Count);
    EXPECT(errorOf([&] { sumWithin(Count, ones.data(), space.data, 5000); }) ==
           cudaErrorNotSupported);
    EXPECT(errorOf([&] { increment(100, x.data(), x.data() + 1); }) ==
           cudaErrorNotSupported);
    EXPECT(x[100] == 0);
  }
  // The scratch memory that was kept is gone with the context.
  require(cudaDeviceReset());
  EXPECT(sum(Count, ones.data()) == Count);
}
