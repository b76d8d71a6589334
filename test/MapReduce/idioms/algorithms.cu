// The standard algorithms keep their results, on ties, NaN and empty ranges too.
// RUN: %differential %s %t
// FLAGS: -std=c++20

#include "test.h"
#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>

struct Item {
  int key;
  float weight;
};

void maps(const std::vector<int> &x) {
  std::vector<int> y(x.size()), z(x.size());
  const int shift = 3;
#pragma culoom map_reduce
  {
    std::iota(z.begin(), z.end(), -5);
    std::transform(x.begin(), x.end(), z.begin(), y.begin(), std::minus<>());
    std::ranges::for_each(y, [=](int &value) { value += shift; });
    std::replace_if(
        y.begin(), y.end(), [](auto value) { return value % 7 == 0; }, 1);
  }
#pragma culoom map_reduce
  std::reverse(y.begin(), y.end());
#pragma culoom map_reduce
  std::adjacent_difference(y.rbegin(), y.rend(), z.begin());
  print("maps", y);
  print("differences", z);
}

void folds(const std::vector<int> &x, const std::vector<float> &real,
           const std::vector<Item> &items) {
#pragma culoom map_reduce
  const long sum =
      std::accumulate(x.begin(), x.end(), 1L << 40) - std::ranges::count(x, 3);
#pragma culoom map_reduce
  const auto [low, high] = std::minmax_element(real.begin(), real.end());
#pragma culoom map_reduce
  const auto heaviest = std::ranges::max_element(items, {}, &Item::weight);
  int bits = 0;
#pragma culoom map_reduce
  bits = std::transform_reduce(
      items.begin(), items.end(), 0, [](int a, int b) { return a > b ? a : b; },
      [](const Item &item) { return item.key * 2; });
  std::printf("%ld %td %td %td %d\n", sum, low - real.begin(),
              high - real.begin(), heaviest - items.begin(), bits);
}

void searches(const std::vector<int> &x) {
  std::vector<int> y = x;
  if (!y.empty())
    y[y.size() * 2 / 3] = 77;
#pragma culoom map_reduce
  const auto found = std::find(y.begin(), y.end(), 77);
#pragma culoom map_reduce
  if (std::ranges::all_of(x, [](int value) { return value < 50; }) &&
      !std::equal(x.begin(), x.end(), y.begin()))
    std::printf("small, and changed\n");
  std::printf("%td\n", found - y.begin());
}

void scans(std::vector<int> x) {
  std::vector<long> sums(x.size());
  std::vector<int> odd{1};
#pragma culoom map_reduce
  std::exclusive_scan(x.begin(), x.end(), sums.begin(), 5L);
#pragma culoom map_reduce
  std::copy_if(x.begin(), x.end(), std::back_inserter(odd),
               [](int value) { return value % 2; });
#pragma culoom map_reduce
  x.erase(
      std::remove_if(x.begin(), x.end(), [](int value) { return value < 0; }),
      x.end());
#pragma culoom map_reduce
  x.erase(std::unique(x.begin(), x.end()), x.end());
  print("sums", sums);
  print("odd", odd);
  print("kept", x);
}

int main() {
  for (const int n : {0, 1, 3000}) {
    const std::vector<int> x = randoms<int>(n, -4, 4);
    std::vector<float> real = randoms<float>(n, -9, 9, 2);
    std::vector<Item> items;
    items.reserve(n);
    for (int i = 0; i < n; ++i)
      items.push_back({x[i], real[i]});
    maps(x);
    folds(x, real, items);
    searches(x);
    scans(x);
  }
}
