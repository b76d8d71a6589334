// A region gives the loop's result on a machine, or at a time, that is unkind to
// CUDA. The linker's wrappers stand for the machines.
// RUN: %culoom %s -o %t.cu -- -I%S/../support
// RUN: %nvcc %S/Inputs/early.cpp %t.cu -o %t -Xlinker --wrap=cudaGetDevice,--wrap=cudaFuncGetAttributes \
// RUN:   -Xlinker --wrap=cudaMallocAsync,--wrap=cudaMemsetAsync,--wrap=cudaMemcpyAsync
// RUN: %sim %t && %sim --seed 1 %t
// RUN: env CULOOM_TRACE=1 %sim %t 2>&1 | FileCheck %s
// CHECK: in order on the host (its kernels can't be loaded: invalid device function)
// CHECK: in order on the host (the GPU can't be started: {{.+}})
// CHECK: the host can't reach all the data: the GPU can't be started
// CHECK: runningSums: as written, since there is no memory for a copy
#define CULOOM_ON_ERROR(code, file, line) throw code
#include "test.h"
#include <atomic>
#include <numeric>
#include <thread>
#include <unistd.h>

#define EXPECT(condition)                                                      \
  ((condition) ? void()                                                        \
               : (std::printf("line %d failed\n", __LINE__), std::exit(1)))

cudaError_t atStart, atLoad;
bool hasPools = true, isPreempted;
// Registered memory, which no copy may hold together with pageable memory.
const char *pinnedAt;

#define WRAP(name, parameters)                                                 \
  extern "C" cudaError_t __real_##name parameters;                             \
  extern "C" cudaError_t __wrap_##name parameters

WRAP(cudaGetDevice, (int *out)) {
  return atStart ? atStart : __real_cudaGetDevice(out);
}
WRAP(cudaFuncGetAttributes, (cudaFuncAttributes * out, const void *kernel)) {
  return atLoad ? atLoad : __real_cudaFuncGetAttributes(out, kernel);
}
WRAP(cudaMallocAsync, (void **out, size_t bytes, cudaStream_t queue)) {
  return hasPools ? __real_cudaMallocAsync(out, bytes, queue)
                  : cudaErrorNotSupported;
}
WRAP(cudaMemsetAsync, (void *to, int value, size_t bytes, cudaStream_t queue)) {
  const cudaError_t code = __real_cudaMemsetAsync(to, value, bytes, queue);
  if (isPreempted)
    usleep(20000);
  return code;
}
WRAP(cudaMemcpyAsync, (char *to, const char *from, size_t bytes,
                       cudaMemcpyKind kind, cudaStream_t queue)) {
  for (const char *end : {static_cast<const char *>(to), from})
    if (end < pinnedAt && pinnedAt < end + bytes)
      return cudaErrorInvalidValue;
  return __real_cudaMemcpyAsync(to, from, bytes, kind, queue);
}

extern long beforeMain;

long total(int n, const int *x) {
  long sum = 0;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    sum += x[i];
  return sum;
}

void count(int n, int *x) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    x[i] = i;
}

void bump(int n, int *x, cudaStream_t queue) {
#pragma culoom map_reduce stream(queue)
  for (int i = 0; i < n; ++i)
    if (x[i] > 0)
      ++x[i];
}

void offsets(int n, const int *sizes, int *starts, cudaStream_t queue) {
#pragma culoom map_reduce async device(sizes, starts) stream(queue)
  for (int i = 0; i < n; ++i)
    starts[i + 1] = starts[i] + sizes[i];
}

#pragma culoom coalesce using(copy)
__global__ void runningSums(int n, int *m) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 1; row < n && k < n; ++k)
    m[row * n + k] += m[row * n + k - 1];
}

template <class Action> cudaError_t errorOf(Action act) {
  try {
    act();
  } catch (cudaError_t code) {
    return code;
  }
  return cudaSuccess;
}

constexpr int Size = 5120;
const std::vector<int> ones(Size, 1);

void failsToStart() {
  const Remote<int> remote(ones);
  for (const int code : {2, 3, 4, 46, 304, 802, 803, 804, 999}) {
    atStart = cudaError_t(code);
    EXPECT(total(Size, ones.data()) == Size);
    EXPECT(errorOf([&] { total(Size, remote.data); }) == code);
  }
  // An earlier kernel's fault is the program's, and isn't hidden.
  atStart = cudaErrorIllegalAddress;
  EXPECT(errorOf([&] { total(Size, ones.data()); }) == atStart);
  atStart = cudaSuccess;

  atLoad = cudaErrorNoKernelImageForDevice;
  EXPECT(total(Size, ones.data()) == Size);
  EXPECT(errorOf([&] { total(Size, remote.data); }) == atLoad);
  atLoad = cudaSuccess;
}

size_t freeBytes() {
  size_t bytes = 0, all = 0;
  require(cudaDeviceSynchronize());
  require(cudaMemGetInfo(&bytes, &all));
  return bytes;
}

void lacksPools() {
  EXPECT(total(Size, ones.data()) == Size);
  const size_t before = freeBytes();
  hasPools = false;
  EXPECT(total(Size, ones.data()) == Size && freeBytes() == before);
  const Remote<int> matrix(ones);
  runningSums<<<1, 64>>>(64, matrix.data);
  EXPECT(cudaGetLastError() == cudaSuccess && matrix.read()[63] == 64);
  hasPools = true;
}

// Each subset of five pages is registered.
void registersParts() {
  int *x = static_cast<int *>(std::aligned_alloc(4096, Size * sizeof(int)));
  for (int pages = 0; pages < 32; ++pages) {
    for (int page = 0; page < 5; ++page)
      if (pages >> page & 1) {
        require(cudaHostRegister(x + page * 1024, 4096, 0));
        pinnedAt = reinterpret_cast<char *>(x + page * 1024);
      }
    std::fill_n(x, Size, 0);
    count(Size, x);
    bump(Size, x, nullptr);
    EXPECT(total(Size, x) == Size * (Size + 1) / 2 - 1);
    EXPECT(std::accumulate(x, x + Size, 1) == Size * (Size + 1) / 2);
    for (int page = 0; page < 5; ++page)
      if (pages >> page & 1)
        require(cudaHostUnregister(x + page * 1024));
  }
  pinnedAt = nullptr;
  std::free(x);
}

void followsItsStream(cudaStream_t queue) {
  std::vector<int> x(Size);
  const auto produce = [](void *to) {
    std::fill_n(static_cast<int *>(to), Size, 7);
  };
  require(cudaLaunchHostFunc(queue, produce, x.data()));
  bump(Size, x.data(), queue);
  EXPECT(x[0] == 8 && x[Size - 1] == 8);
}

// The default stream's earlier work still comes first.
void passesACapture(cudaStream_t captured) {
  const Remote<int> remote(ones);
  cudaGraph_t graph;
  require(cudaMemsetAsync(remote.data, 0, sizeof(int), nullptr));
  require(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
  EXPECT(total(Size, remote.data) == Size - 1);
  EXPECT(total(Size, ones.data()) == Size);
  require(cudaStreamEndCapture(captured, &graph));
}

void sharesAStream(cudaStream_t queue) {
  const auto work = [&] {
    const Remote<int> sizes(ones);
    for (int round = 0; round < 4; ++round) {
      const Remote<int> starts(std::vector<int>(Size + 1, round));
      offsets(Size, sizes.data, starts.data, queue);
      EXPECT(starts.read()[Size] == Size + round);
    }
  };
  isPreempted = true;
  std::thread other(work);
  work();
  other.join();
}

int main() {
  EXPECT(beforeMain == 10);
  failsToStart();
  setenv("CULOOM_FALLBACK", "error", 1);
  cudaStream_t queue;
  require(cudaStreamCreate(&queue));
  lacksPools();
  registersParts();
  followsItsStream(queue);
  passesACapture(queue);
  sharesAStream(queue);
}
