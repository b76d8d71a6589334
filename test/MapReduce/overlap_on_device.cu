// Where arrays in device memory overlap, one thread gives the loop's result.
// RUN: %differential %s %t
// MAY-FALL-BACK
// NO-VERIFY

#include "test.h"
#include <algorithm>
#include <cstring>

void matvec(int n, const unsigned *a, const unsigned *x, unsigned *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    unsigned sum = 0;
    for (int k = 0; k < n; ++k)
      sum += a[i * n + k] * x[k];
    y[i] = sum;
  }
}

void storeThenLoad(int n, const unsigned *x, unsigned *y, unsigned *z) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    y[i] = x[i] + 1;
    z[i] = x[i] * 3 + y[i];
  }
}

// A library call's arguments are evaluated once, before it writes.
void setRows(int n, const unsigned *x, unsigned *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    memset(y + i * n, int(x[i * n] + 1), n * sizeof(unsigned));
}

void fillRows(int n, const unsigned *x, unsigned *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    if (i % 3 == 1)
      std::fill(y + i * n, y + i * n + n, x[i * n] + 1);
    else
      std::fill_n(y + i * n, x[i * n] % 8 + 1, 7u);
}

inline void fillRow(int n, const unsigned *from, unsigned *row) {
  std::fill_n(row, n, 2 * from[1]);
  memset(row, int(from[0] + 1), n / 2 * sizeof(unsigned));
}

void fillInHelper(int n, const unsigned *x, unsigned *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    fillRow(n, x + i * n, y + i * n);
}

void copySome(int n, const unsigned *x, unsigned *y) {
#pragma culoom map_reduce extent(x[0 : 150], y[0 : 150])
  for (int i = 0; i < n; ++i)
    memcpy(y + i * 8, &x[100 + x[i * 8] % 9], 8 * sizeof(unsigned));
}

template <class Action> void overlapping(const char *name, Action action) {
  const Remote<unsigned> all(randoms<unsigned>(200, 1, 99));
  action(all.data);
  print(name, all.read());
}

int main() {
  const int n = 10;
  overlapping("matvec", [&](unsigned *v) { matvec(n, v, v + 100, v + 103); });
  overlapping("both", [&](unsigned *v) { storeThenLoad(50, v, v, v + 1); });
  overlapping("set", [&](unsigned *v) { setRows(n, v + 2, v); });
  overlapping("fill", [&](unsigned *v) { fillRows(n, v + 2, v); });
  overlapping("helper", [&](unsigned *v) { fillInHelper(n, v + 2, v); });
  overlapping("copy", [&](unsigned *v) { copySome(n, v, v); });
}
