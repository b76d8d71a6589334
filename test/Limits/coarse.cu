// A footprint that is too costly to find exactly still reads nothing outside
// the loop's lowest and highest element. Each array lies against an unmapped
// page.
// RUN: %differential %s %t
#include "test.h"
#include <algorithm>
#include <sys/mman.h>

constexpr size_t Page = 4096;

int *fenced(size_t count, bool atEnd) {
  const size_t bytes = (count * sizeof(int) / Page + 1) * Page;
  char *area = (char *)mmap(nullptr, bytes + 2 * Page, PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
               Page;
  mprotect(area, bytes, PROT_READ | PROT_WRITE);
  int *data = atEnd ? (int *)(area + bytes) - count : (int *)area;
  std::copy_n(randoms<int>(count, 0, 99).data(), count, data);
  return data;
}

// Of 0 to 113, the first left is 1 and the last is 109.
void sieve(int n, const int *in, int *out) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    if (i % 2 == 0 || i % 3 == 0 || i % 5 == 3 || i % 7 == 0)
      continue;
    if (i % 11 == 4 || i % 13 == 5)
      continue;
    out[i - 1] = in[i - 1] + 1;
  }
}

// Many guards share one inspection. `part1` is also a name that checks use.
void borders(int h, int part1, const int *in, int *out) {
#pragma culoom map_reduce
  for (int t = 0; t < h * part1; ++t) {
    const int w = part1, y = t / w, x = t % w;
    int near = 0;
    if (y == 0 && x == 0)
      near = in[1] + in[w];
    else if (y == 0 && x == w - 1)
      near = in[x - 1] + in[x + w];
    else if (y == h - 1 && x == w - 1)
      near = in[t - 1] + in[t - w];
    else if (y == h - 1 && x == 0)
      near = in[t + 1] + in[t - w];
    else if (y == 0)
      near = in[t - 1] + in[t + 1] + in[t + w];
    else if (y == h - 1)
      near = in[t - 1] + in[t + 1] + in[t - w];
    else
      near = in[t - w] + in[t + w];
    out[t] = near;
  }
}

// Each index is used twice.
void scramble(int n, const int *in, int *out) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    const int a = (i | i << 4) & 0xf0f, b = (a | a << 2) & 0x3333;
    const int c = b ^ b >> 3, d = c ^ c >> 5, e = d ^ d >> 1, f = e ^ e >> 2;
    out[i] = in[f % 100];
  }
}

#define FOUR(DO, k) DO(k), DO((k) + 1), DO((k) + 2), DO((k) + 3)
#define SIXTEEN(DO) FOUR(DO, 0), FOUR(DO, 4), FOUR(DO, 8), FOUR(DO, 12)

// The stores are one family, with gaps between its rows.
void planes(int n, int m, const int *in, int *out) {
#define PLANE(k) out[(k) * m + i] = in[(k) * m + i] + i
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    SIXTEEN(PLANE);
}

// This family has holes, which keep their values.
void squares(int n, int *out) {
#define SQUARE(k) out[(k) * (k) * n + i] = (k) + i
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    SIXTEEN(SQUARE);
}

int main() {
  for (bool atEnd : {false, true}) {
    const auto run = [&](const char *name, int count, auto loop) {
      int *out = fenced(count, atEnd);
      loop(fenced(count, atEnd), out);
      print(name, out, count);
    };
    run("sieve", 109, [](int *in, int *out) { sieve(114, in, out); });
    run("borders", 63, [](int *in, int *out) { borders(7, 9, in, out); });
    run("scramble", 100, [](int *in, int *out) { scramble(100, in, out); });
    run("planes", 157, [](int *in, int *out) { planes(7, 10, in, out); });
    run("squares", 678, [](int *, int *out) { squares(3, out); });
  }
}
