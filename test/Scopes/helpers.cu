// RUN: %differential %s %t
// A copy of a helper means what the helper does, whatever surrounds the region.
#include <cmath>
#include <cstdio>
#include <cuda_runtime.h>

constexpr int Size = 40;
static float y[Size];
static void show(const char *name) {
  std::printf("%s: %g %g\n", name, y[3], y[Size - 1]);
}

struct Point {
  int x, y;
};
constexpr float step = 8;
__host__ __device__ inline int sumOf(Point p) { return p.x + p.y; }
inline int global(Point p) { return sumOf(p) * step; }

namespace fluid {
struct Point {
  float x, y;
};
using real = int;
enum Phase { Cold = 1, Hot };
constexpr float step = 0.5f;
namespace detail {
constexpr int bias = 3;
}
__host__ __device__ inline float gain(float v) { return 2 * v; }
__host__ __device__ inline Point operator+(Point a, Point b) {
  return {a.x + b.x, a.y + b.y};
}
inline real whole(float v) { return real(v / 2) + detail::bias + Hot; }
inline const float &first(const Point &p) { return p.x; }
template <class T> auto advance(T v, T by = T(2)) -> decltype(v * step) {
  return gain(v) * step * by;
}
inline float offset(float v, float by = step, Phase phase = Cold);
inline float offset(float v, float by, Phase phase) { return v + by + phase; }
struct Cell {
  static constexpr int Width = 5;
  int base;
  int scaled(int v, int by = Width) const {
    return base + v * by + detail::bias;
  }
};
} // namespace fluid

namespace solid {
struct Point {
  char tag;
};
using real = double;
enum { Cold = 100, Hot };
constexpr float step = 10;
namespace detail {
constexpr int bias = 1000;
}
__host__ __device__ inline float gain(float v) { return 100 * v; }
__host__ __device__ inline int sumOf(::Point) { return -1; }

void namespaces() {
#pragma culoom map_reduce
  for (int i = 0; i < Size; ++i) {
    const fluid::Point p = fluid::Point{1, 2} + fluid::Point{float(i), 0};
    y[i] = fluid::whole(i) + fluid::first(p) + fluid::advance(i) +
           fluid::offset(i) + global({i, 1}) + gain(step) + Hot + Cold +
           detail::bias + real(0.25);
  }
  show("namespaces");
  const fluid::Cell cell{7};
#pragma culoom map_reduce
  for (int i = 0; i < Size; ++i)
    y[i] = cell.scaled(i);
  show("method");
}
} // namespace solid

// The struct's template parameters have the names of the function's.
template <class T, int N> T power(T v) {
  T result = 1;
  for (int k = 0; k < N; ++k)
    result *= v;
  return result;
}
using number = int;
inline float halve(float v) {
  const number N = v / 2;
  return N;
}
template <class T, int N> void templates() {
  using number = float;
#pragma culoom map_reduce
  for (int i = 0; i < Size; ++i) {
    const number v = i;
    y[i] = power<int, 2>(i) + halve(v) + T(N) * 2;
  }
#pragma culoom map_reduce
  for (int i = 0; i < Size; ++i)
    y[i] += power<T, N>(2);
  show("templates");
}

__host__ __device__ inline int pick(double) { return 1; }
inline int early(int v) { return pick(v); }
__host__ __device__ inline int pick(int) { return 2; }
__host__ __device__ inline int kind(const int &) { return 10; }
__host__ __device__ inline int kind(int &) { return 20; }
struct Flags {
  unsigned low : 4;
};
constexpr int square(int v) { return v * v; }
void overloads(const int fixed, int loose, const Flags &flags) {
#pragma culoom map_reduce
  for (int i = 0; i < Size; ++i) {
    constexpr int count = square(2);
    const int table[count] = {1, 2, 3, 4};
    y[i] = early(i) + 3 * pick(i) + kind(fixed) + 5 * kind(loose) +
           (flags.low - 9 < 0) + table[i % count];
  }
  show("overloads");
}

constexpr int launch = 1;
#define FACTOR (2 * launch)
inline int scaled(int v) {
  const int width = 3;
  return v * FACTOR + width;
}
#undef FACTOR
#define FACTOR 5
#define width 70
#define array(i) y[i]
#define loop for
#define launch 4
void macros() {
  int NeedsScratch = 1, runTeam = 2, total = 0;
#pragma culoom map_reduce
  loop(int i = 0; i < Size; ++i) {
    array(i) = scaled(i) + FACTOR + width + launch + NeedsScratch + runTeam;
    total += decltype(total)(i);
  }
  y[3] += total;
  show("macros");
}
#undef width

float below(int v);
#if defined(__GNUC__)
__attribute__((noinline))
#endif
// Its helper, and all that the helper uses, come later.
void above() {
#pragma culoom map_reduce
  for (int i = 0; i < Size; ++i)
    y[i] = below(i);
  show("below");
}
namespace late {
constexpr int Base = 3;
constexpr float rate = Base * 0.5f;
const double shift = 0.25;
enum Mode { Fast = Base, Slow };
using wide = long;
struct Pair {
  wide a, b;
};
__host__ __device__ inline wide both(Pair p) { return p.a + p.b; }
} // namespace late
float below(int v) {
  return late::both(late::Pair{v, late::Slow}) * late::rate + late::shift;
}

int main() {
  solid::namespaces();
  templates<double, 3>();
  templates<int, 5>();
  overloads(0, 0, {3});
  macros();
  above();
}
