// Reductions and histograms whose updates are in called functions.
// RUN: %differential %s %t
// RUN: %culoom --explain=all -n %s -- -I%S/../../support 2> %t.log
// RUN: FileCheck %s < %t.log --implicit-check-not='one device thread' --implicit-check-not='in order in each'
#include "test.h"
#include <algorithm>

template <class T> void add(T &total, T term) { total += term; }
static void addTo(long *total, int term, int times = 2) {
  add<long>(*total, long(term) * times);
}
__host__ __device__ inline void addRow(int *total, int term) {
  *total = *total + term;
}

class Stats {
public:
  void observe(float x) {
    if (x != x)
      return;
    ++count;
    sum += x;
    track(x);
  }
  void show() const { std::printf("%d %g %g %g\n", count, sum, top, low); }

private:
  void track(float x) {
    top = std::max(top, x);
    low = low < x ? low : x;
  }
  int count = 0;
  double sum = 0;
  float top = -100, low = 100;
};

struct Best {
  float value;
  int at, last;
};
static void offer(Best *best, float value, int at) {
  if (value >= best->value) {
    best->value = value;
    best->at = at;
  }
  if (value == 0)
    best->last = at;
}

struct Histogram {
  std::vector<int> counts = std::vector<int>(16);
  long total = 0;
  void bump(int key) {
    ++counts[key % counts.size()];
    total -= key;
  }
};
static void keepLarger(int &slot, int value) {
  if (value > slot)
    slot = value;
}

void scalars(int n, const float *x, const int *key) {
  Stats stats;
  Best best{-100, -1, -1};
  long twice = 0;
  float low = 100;
  const auto lower = [&](float value) { low = value < low ? value : low; };
  // CHECK: sum in 'count', sum in 'sum', maximum in 'top'
  // CHECK-SAME: maximum in 'best.value' with 'best.at' (last of equals)
  // CHECK-SAME: sum in 'twice', minimum in 'low'
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    stats.observe(x[i]);
    offer(&best, x[i], i);
    addTo(&twice, key[i]);
    lower(x[i]);
    lower(-x[i] - 1);
  }
  stats.show();
  std::printf("%g %d %d %ld %g\n", best.value, best.at, best.last, twice, low);
}

void bins(int n, const int *key) {
  Histogram hist;
  int tops[7] = {};
  // CHECK: 'hist.counts' is a histogram
  // CHECK: 'tops' is a histogram
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    hist.bump(key[i]);
    keepLarger(tops[key[i] % 7], i % 1000);
  }
  print("counts", hist.counts);
  print("tops", tops, 7);
  std::printf("%ld\n", hist.total);
}

void rows(int m, int n, const int *a, int *sums, int *all) {
  // CHECK: the loop over 'r' is a reduction: sum in 'all'
  // CHECK: the loop over 'c' is a reduction: sum in 'sums'
#pragma culoom map_reduce schedule(warp)
  for (int r = 0; r < m; ++r) {
    for (int c = 0; c < n; ++c)
      add(sums[r], a[r * n + c]);
    addRow(all, sums[r]);
  }
}

int main() {
  std::vector<float> x = randoms<float>(5000, -9, 9);
  x[77] = NAN;
  const std::vector<int> key = randoms<int>(5000, 0, 999);
  scalars(5000, x.data(), key.data());
  bins(5000, key.data());
  std::vector<int> sums(20, 1);
  int all = 3;
  rows(20, 250, key.data(), sums.data(), &all);
  print("sums", sums);
  std::printf("%d\n", all);
}
