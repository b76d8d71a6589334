// Braced lists, choices of arrays, casts, references to containers, and `#if`.
// RUN: %differential %s %t
// FLAGS: -DMODE=2
// RUN: %culoom %s -o %t.cu -- -DMODE=2 -I%root/test/support
// RUN: not %nvcc -E -DMODE=3 %t.cu -o %t.ii 2>&1 | FileCheck %s
// CHECK: generated for another build

#include "test.h"
#include <algorithm>
#include <type_traits>

void neighbours(int w, int h, const int *x, int *y, const int *z) {
#pragma culoom map_reduce
  for (int r = 0; r < h; ++r)
    for (int c = 0; c < w; ++c) {
      int sum = 0;
      for (int down : {-1, 0, 1})
        for (const auto &right : {-1, 1})
          if (r + down >= 0 && r + down < h && c + right >= 0 && c + right < w)
            sum += x[(r + down) * w + c + right];
      for (const int *each : {x, z})
        sum += each[r * w + c];
      for (float weight : {0.5f, float(c)})
        sum += int(weight * 2);
      y[r * w + c] = sum;
    }
}

void choices(int n, bool flip, int steps, int *a, int *b, const int *x) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    (x[i] > 0 ? a : b)[i] += 1;
    (i % 3 ? a[i] : b[i]) *= 2;
    const int *from = flip ? a : x;
    b[i] += from[i];
  }
#pragma culoom map_reduce
  for (int t = 0; t < steps; ++t) {
    const int *from = t % 2 ? b : a;
    int *to = t % 2 ? a : b;
    for (int i = 1; i < n - 1; ++i)
      to[i] = (from[i - 1] + from[i + 1]) % 100;
  }
}

struct Buffers {
  std::vector<int> front, back;
  bool swapped = false;

  void blend(const std::vector<int> &order) {
#pragma culoom map_reduce
    for (size_t i = 0; i < front.size(); ++i) {
      const std::vector<int> &from = swapped ? back : front;
      const auto &places = order;
      (swapped ? front : back)[i] = from[places[i]] + int(places.size());
    }
    swapped = !swapped;
  }
};

float at(const void *data, int index) {
  return static_cast<const float *>(data)[index];
}

unsigned casts(int n, const void *floats, void *out,
               const std::vector<unsigned> &words) {
  unsigned sum = 0;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    ((int *)out)[i] = int(at(floats, i));
    sum += reinterpret_cast<const unsigned char *>(words.data())[4 * i + 1];
  }
  return sum;
}

int scaled(int value) {
#ifdef NO_SCALING
  return value;
#else
  return 3 * value;
#endif
}

template <class T> void conditionals(std::vector<T> &x) {
#pragma culoom map_reduce
  for (T &value : x) {
#if MODE == 1
    value = undeclared;
#elif MODE == 2
    value += T(scaled(2));
#endif
    if constexpr (std::is_integral_v<T>)
      value %= 5;
    else
      value /= 2;
  }
  print("conditionals", x);
}

int lowestOdd(const std::vector<int> &x) {
  int best = -1;
#pragma culoom map_reduce
  for (int i = 0; i < int(x.size()); ++i)
    if (x[i] % 2 && (best < 0 || x[i] < x[best]))
      best = i;
  return best;
}

int spread(const std::vector<int> &x) {
  int lowest = -1, highest = -1, total = 0;
#pragma culoom map_reduce
  for (int i = 0; i < int(x.size()); ++i) {
    total += x[i];
    if (lowest < 0 || x[i] < x[lowest])
      lowest = i;
    if (x[i] % 2 && (highest == -1 || x[i] >= x[highest]))
      highest = i;
  }
  return (highest - lowest) * 1000 + total;
}

bool reaches(int value, int &distance) {
  distance = value * value;
  return value > 2;
}

int nearest(const std::vector<int> &x) {
  int best = 1000, at = -1;
#pragma culoom map_reduce
  for (int i = 0; i < int(x.size()); ++i) {
    int distance;
    if (reaches(x[i], distance) && distance < best) {
      best = distance;
      at = i;
    }
  }
  return at;
}

enum class Bound { Lower, Upper };

template <Bound Which>
void rank(const std::vector<int> &sorted, std::vector<int> &x) {
  const auto [skipped, scale] = std::pair(1, 2);
#pragma culoom map_reduce
  for (int &value : x) {
    const auto first = sorted.begin() + skipped;
    const long lower = std::lower_bound(first, sorted.end(), value) - first;
    const long upper = std::upper_bound(first, sorted.end(), value) - first;
    const bool isThere = std::binary_search(first, sorted.end(), value);
    value = scale * int(Which == Bound::Lower ? lower : upper) + isThere;
  }
}

int main() {
  std::vector<int> x = randoms<int>(900, -9, 9), a = randoms<int>(900, 0, 9, 2),
                   b(900);
  neighbours(45, 20, x.data(), b.data(), a.data());
  print("neighbours", b);
  for (const bool flip : {false, true})
    choices(900, flip, 3, a.data(), b.data(), x.data());
  print("a", a);
  Buffers buffers{a, b};
  for (int round = 0; round < 3; ++round)
    buffers.blend(randoms<int>(900, 0, 899, round));
  print("back", buffers.back);
  std::vector<float> real = randoms<float>(900, -9, 9);
  std::printf("%u\n", casts(900, real.data(), b.data(),
                            randoms<unsigned>(900, 0, 99999)));
  print("casts", b);
  std::printf("%d\n", nearest(x));
  std::vector<int> ranks = x;
  rank<Bound::Lower>({-9, -4, -4, 0, 3, 3, 3, 7}, ranks);
  rank<Bound::Upper>({0, 2, 2, 5, 9}, ranks);
  print("ranks", ranks);
  conditionals(real);
  conditionals(a);
  std::printf("%d %d\n", lowestOdd(x), lowestOdd(std::vector<int>(500, 4)));
  std::printf("%d\n", spread(x));
}
