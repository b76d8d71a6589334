// Iterators, counted `while` loops, callables, searches and appends.
// RUN: %differential %s %t
// ALSO: --no-device

#include "test.h"
#include <stdexcept>
#include <string>

void iterators(std::vector<int> &x, std::vector<int> &y) {
  auto out = y.rbegin();
#pragma culoom map_reduce
  for (auto it = x.cbegin(); it != x.cend(); ++it)
    *out++ = *it + int(it - x.cbegin());
  int left = int(x.size()), *p = x.data();
#pragma culoom map_reduce
  while (left-- > 0)
    *p++ *= 2;
  std::printf("%td %d %td\n", out - y.rbegin(), left, p - x.data());
  print("reversed", y);
}

template <class Body> void forAll(int n, const Body &body) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    body(i);
}
struct Scale {
  int *values, factor;
  void operator()(int i) const { values[i] *= factor; }
};

void callables(std::vector<int> &x, std::vector<int> &y) {
  const int n = int(x.size());
  long sum = 0;
  forAll(n, [&](int i) { y[i] = x[i] - i; });
  forAll(n, Scale{y.data(), 3});
  forAll(n, [&](auto i) { sum += y[i]; });
  std::printf("%ld\n", sum);
}

// The division after the exit would trap on the host.
int divide(int n, const int *x, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    if (x[i] == 0)
      return i;
    if (x[i] > 500)
      throw std::range_error(std::to_string(i));
    y[i] = 1000 / x[i];
  }
  return -1;
}

int locate(const std::vector<int> &grid, int width, int wanted) {
#pragma culoom map_reduce
  for (int r = 0; r < int(grid.size()) / width; ++r)
    for (int c = 0; c < width; ++c)
      if (grid[r * width + c] == wanted)
        return r * 1000 + c;
  return -1;
}

void searches() {
  std::vector<int> x = randoms<int>(70000, 1, 9), y(x.size());
  std::printf("%d %d\n", divide(70000, x.data(), y.data()), locate(x, 70, 0));
  x[69000] = x[41234] = 0;
  y.assign(y.size(), -1);
  std::printf("%d %d\n", divide(70000, x.data(), y.data()), locate(x, 70, 0));
  x[300] = 600;
  try {
    divide(70000, x.data(), y.data());
  } catch (const std::range_error &error) {
    std::printf("%s\n", error.what());
  }
  print("quotients", y);
}

struct Contact {
  int first, second;
  Contact(int first, int second) : first(first), second(second) {}
};

void appends(const std::vector<int> &x) {
  std::vector<int> small{7}, places;
  std::string signs;
#pragma culoom map_reduce
  for (size_t i = 0; i < x.size(); ++i)
    if (x[i] < 0) {
      small.push_back(x[i]);
      places.push_back(int(i));
    } else {
      signs += char('a' + x[i] % 26);
    }
  std::vector<Contact> contacts;
#pragma culoom map_reduce
  for (int i = 0; i < 300; ++i)
    for (int j = i + 1; j < 300; ++j)
      if (x[i] == x[j])
        contacts.emplace_back(i, j);
  for (const auto &[first, second] : contacts)
    places.push_back(first * 1000 + second);
  print("small", small);
  print("places", places);
  std::printf("%s\n", signs.substr(signs.size() - 50).c_str());
}

int main() {
  std::vector<int> x = randoms<int>(3000, -20, 20), y(x.size());
  iterators(x, y);
  callables(x, y);
  searches();
  appends(x);
}
