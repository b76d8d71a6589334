// Each way in which rewritten code runs gives one result: with no device, with
// any one allocation failed, and from many host threads. Nothing leaks.
// RUN: %differential %s %t
// RUN: %sim %t.rewritten > %t.wanted
// RUN: %sim --no-device %t.rewritten host | diff - <(grep -v kernels %t.wanted)
// RUN: %sim --seed 3 %t.rewritten threads | diff - %t.wanted
// RUN: failing() { %sim --fail-alloc $1 %t.rewritten once; }
// RUN: for n in {1..20}; do failing $n > %t.got && diff %t.got %t.wanted || exit; done
//
// The first of those bite, and the last fails nothing: all were covered.
// RUN: CULOOM_TRACE=1 failing 2 2>&1 | grep 'not enough device memory'
// RUN: CULOOM_TRACE=1 failing 20 2>&1 | not grep 'in order\|as written'
#include "test.h"
#include <algorithm>
#include <cuda_fp16.h>
#include <string>
#include <thread>

using Digests = std::vector<long long>;
constexpr int Side = 48, Size = Side * Side;

template <class T> long long digest(const T *values, int count) {
  unsigned hash = 1;
  for (int i = 0; i < count; ++i)
    hash = hash * 31 + unsigned(int(values[i]));
  return hash;
}

int argmax(int n, const int *x) {
  int at = 0, sum = 0;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    sum += x[i];
    if (x[i] > x[at])
      at = i;
  }
  return at + sum;
}

int countAndKeep(int n, const int *x, int *counts, int *kept) {
  int size = 0;
#pragma culoom map_reduce extent(kept[0 : n])
  {
    for (int i = 0; i < n; ++i)
      ++counts[x[i] & 15];
    for (int i = 0; i < n; ++i)
      if (x[i] % 3)
        kept[size++] = x[i];
  }
  return size;
}

// An iteration's own array, too large for shared memory.
void mirrored(int rows, int n, const int *x, int *y) {
#pragma culoom map_reduce
  for (int r = 0; r < rows; ++r) {
    std::vector<int> own(n);
    for (int i = 0; i < n; ++i)
      own[i] = x[i % Size] + r;
    int sum = 0;
    for (int i = 0; i < n; ++i)
      sum += own[i] ^ own[n - 1 - i];
    y[r] = sum;
  }
}

// Rows that threads walk in order, again and again, get a transposed copy.
void iterate(int n, int rounds, const int *x, int *y) {
#pragma culoom map_reduce
  for (int round = 0; round < rounds; ++round)
    for (int r = 0; r < n; ++r) {
      int state = y[round * n + n - 1 - r];
      for (int c = 0; c < n; ++c)
        state = (state * 3 + x[r * n + c]) % 1009;
      y[round * n + n + r] = state;
    }
}

void tiles(int n, const __half *a, const int *x, int *turned, int *smooth,
           float *product) {
#pragma culoom map_reduce
  {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        turned[j * n + i] = x[i * n + j];
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        smooth[i * n + j] = turned[i * n + j - 1] + turned[i * n + j + 1] -
                            turned[i * n + j - n] - turned[i * n + j + n];
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        float sum = 0;
        for (int k = 0; k < n; ++k)
          sum += __half2float(a[i * n + k]) * __half2float(a[k * n + j]);
        product[i * n + j] = sum;
      }
  }
}

#pragma culoom coalesce using(copy)
__global__ void runningSums(int n, int *m) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 1; row < n && k < n; ++k)
    m[row * n + k] += m[row * n + k - 1];
}

#pragma culoom coalesce
__global__ void rowSums(int n, const int *m, int *sums) {
#pragma culoom warp
  __shared__ int totals[64];
  const int row = threadIdx.x;
  int total = 0;
  for (int k = 0; row < n && k < n; ++k)
    total += m[row * n + k];
  totals[row] = total;
  __syncwarp();
  sums[row] = totals[row ^ 1];
}

Digests loops() {
  const std::vector<int> x = randoms<int>(Size, 0, 99);
  std::vector<int> counts(16), kept(Size), y(Size), turned(Size), smooth(Size);
  std::vector<float> product(Size);
  std::vector<__half> a(Size);
  std::transform(x.begin(), x.end(), a.begin(),
                 [](int each) { return __float2half(float(each % 5)); });
  Digests all{argmax(Size, x.data()),
              countAndKeep(Size, x.data(), counts.data(), kept.data())};
  mirrored(2, 60000, x.data(), y.data());
  iterate(Side, 4, x.data(), y.data());
  tiles(Side, a.data(), x.data(), turned.data(), smooth.data(), product.data());
  for (const std::vector<int> &each : {counts, kept, y, smooth})
    all.push_back(digest(each.data(), int(each.size())));
  all.push_back(digest(product.data(), Size));
  return all;
}

// Managed memory, which no injected fault is aimed at.
Digests kernels() {
  int *m = nullptr;
  cudaStream_t queue;
  require(cudaStreamCreate(&queue));
  require(cudaMallocManaged(&m, (Size + 64) * sizeof(int)));
  std::copy_n(randoms<int>(Size, 0, 99).begin(), Size, m);
  runningSums<<<1, 64, 0, queue>>>(Side, m);
  rowSums<<<1, 64, 0, queue>>>(Side, m, m + Size);
  require(cudaGetLastError());
  require(cudaStreamSynchronize(queue));
  const Digests all{digest(m, Size + 64)};
  require(cudaFree(m));
  require(cudaStreamDestroy(queue));
  return all;
}

size_t freeBytes() {
  size_t bytes = 0, total = 0;
  require(cudaDeviceSynchronize());
  require(cudaMemGetInfo(&bytes, &total));
  return bytes;
}

int main(int count, char **arguments) {
  const std::string mode = count > 1 ? arguments[1] : "";
  if (mode == "host") {
    print("loops", loops());
    return 0;
  }
  const size_t before = freeBytes();
  std::vector<Digests> results(mode == "threads" ? 8 : 2);
  std::vector<std::thread> workers;
  for (size_t at = 0; at < results.size(); at += 2)
    workers.emplace_back([&results, at] {
      results[at] = loops();
      results[at + 1] = kernels();
    });
  for (std::thread &worker : workers)
    worker.join();
  for (size_t at = 2; at < results.size(); ++at)
    if (results[at] != results[at % 2])
      return 1;
  print("loops", results[0]);
  print("kernels", results[1]);
  // Only scratch memory and a string are kept. A GPU keeps more, so it gets no mode.
  return !mode.empty() &&
         before - freeBytes() > workers.size() * (4 << 20) + 128;
}
