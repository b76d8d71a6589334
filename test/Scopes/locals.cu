// RUN: %differential %s %t
// What a region declares keeps its initializer and its scope, wherever it moves.
#include <cstdio>
#include <cuda_runtime.h>

constexpr int Rows = 8, Columns = 300;
static int a[Rows * Columns], b[Rows * Columns], last[Rows];
static void show(const char *name) {
  long sum = 0;
  for (int i = 0; i < Rows * Columns; ++i)
    sum += (a[i] + 3L * b[i]) * (i % 7 + 1);
  std::printf("%s: %ld\n", name, sum);
}

struct Line {
  int slope, start;
  __host__ __device__ explicit Line(int slope, int start)
      : slope(slope), start(start) {}
};
struct Step {
  int gain = 1;
};
__host__ __device__ inline int larger(const int &x, const int &y) {
  return x > y ? x : y;
}

void objects(int n) {
#pragma culoom map_reduce
  for (int t = 0; t < 3; ++t) {
    Line line(3, t), other{t, 4};
    const Line copy(line);
    Step step;
    step.gain += t;
    for (int i = 1; i < n; ++i)
      b[i] = a[i - 1] + step.gain + copy.slope * i + other.slope + line.start;
    for (int i = 1; i < n; ++i)
      a[i] = b[i - 1];
  }
  show("objects");
}

namespace units {
constexpr int Gain = 2;
}
template <class Int> void constants(Int n) {
#pragma culoom map_reduce
  {
    constexpr int Half = 2;
    const int Terms = 2 * Half;
    using Small = unsigned char;
    for (int i = 0; i < n; ++i) {
      Small terms[Terms];
      for (int k = 0; k < Terms; ++k)
        terms[k] = i * k;
      a[i] = terms[i % Terms] + larger(Terms, i);
    }
  }
#pragma culoom map_reduce
  {
    using units::Gain;
    constexpr int Bytes = 3;
    for (int i = 0; i < n; ++i)
      b[i] += sizeof(char[Bytes]) * Gain;
  }
  show("constants");
}

void scopes(int n) {
#pragma culoom map_reduce
  {
    int scale = 1;
    {
      int scale = 2;
      for (int i = 0; i < n; ++i)
        a[i] = scale;
    }
    {
      float weight = 1.5f;
      for (int i = 0; i < n + 1; ++i)
        b[i] = 2 * weight * scale;
    }
    {
      int weight = 7;
      for (int i = 0; i < n + 2; ++i)
        a[i] += weight / 2;
    }
  }
  show("scopes");
}

enum { Width = 3 };
void captures(int rows, int columns, int k) {
#pragma culoom map_reduce
  for (int i = 0; i < rows; ++i) {
    const int gain = k * i;
    for (int k = 0; k < columns; ++k)
      a[i * columns + k] = gain;
  }
#pragma culoom map_reduce
  for (int i = 0; i < rows; ++i) {
    const int row = i * columns, gain = i + Width;
    for (int i = 0; i < columns; ++i) {
      const int Width = i % 5, columns = 2;
      b[row + i] = gain * Width + columns;
    }
  }
  // The nest is split, and only one part needs the variable.
#pragma culoom map_reduce
  for (int i = 0; i < rows; ++i) {
    const int first = b[i] + 3;
    for (int j = 0; j < columns; ++j) {
      last[i ^ 1] = a[i * columns + j];
      a[i * columns + j] = first;
    }
  }
  a[0] += last[3];
  show("captures");
}

int main() {
  objects(50);
  constants(200);
  scopes(60);
  captures(Rows, Columns, 7);
}
