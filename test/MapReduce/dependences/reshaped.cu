// Jumps, delayed scalars, chains, pivots and named strides leave a loop
// parallel.
// RUN: %differential %s %t
// RUN: %culoom -n --Werror %s -- -I%root/test/support

#include "test.h"

void jumps(int n, const int *x, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    if (x[i] < 0)
      goto negative;
    for (int k = 2; k < 5; ++k)
      if (x[i] % k == 0)
        goto done;
    y[i] += x[i];
  negative:
    y[i] = -y[i];
  done:
    y[i] += 1;
  }
}

int delays(int n, const int *x, int *y) {
  int last = 7, older = 9;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    y[i] = x[i] + last * older;
    older = last + 1;
    last = x[i];
  }
  return last * 1000 + older;
}

void echo(int n, int *y) {
#pragma culoom map_reduce
  for (int i = 100; i < n; ++i)
    y[i] += y[i - 100] / 2;
}

void subtractPivot(int n, int k, int *row) {
#pragma culoom map_reduce
  for (int j = 0; j < n; ++j)
    row[j] = row[j] * 2 - row[k] + 1;
}

void shortestPaths(int n, int *far) {
#pragma culoom map_reduce
  for (int stop = 0; stop < n; ++stop)
    for (int from = 0; from < n; ++from)
      for (int to = 0; to < n; ++to) {
        const int via = far[from * n + stop] + far[stop * n + to];
        if (via < far[from * n + to])
          far[from * n + to] = via;
      }
}

#define EDGE 4
void blocks(int n, const int *x, int *out) {
#pragma culoom map_reduce
  for (int m = 0; m < n / 16; ++m)
    for (int r = 0; r < EDGE; ++r)
      for (int c = 0; c < EDGE; ++c)
        out[16 * m + EDGE * r + c] = x[16 * m + EDGE * c + r];
}

int main() {
  for (const int n : {1, 2, 3000}) {
    std::vector<int> x = randoms<int>(n, -50, 50), y = randoms<int>(n, 0, 9, 2);
    jumps(n, x.data(), y.data());
    print("jumps", y);
    std::printf("%d\n", delays(n, x.data(), y.data()));
    print("delays", y);
    echo(n, y.data());
    print("echo", y);
    for (const int k : {0, n / 2, n - 1})
      subtractPivot(n, k, y.data());
    print("pivot", y);
    blocks(n, x.data(), y.data());
    print("blocks", y);
  }
  // A negative cycle changes the pivot's own row and column.
  std::vector<int> far = randoms<int>(81, -2, 40);
  shortestPaths(9, far.data());
  print("far", far);
}
