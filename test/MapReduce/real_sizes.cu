// The kernels that only a full GPU selects, at sizes around their limits. A small
// device is full sooner.
// RUN: %differential %s %t
// ALSO: CULOOM_FALLBACK=error --multiprocessors=1
// ALSO: CULOOM_FALLBACK=error --multiprocessors=2 --seed=11
// RUN: %sim --multiprocessors=1 --dry-run --stats %t.small %t.rewritten > /dev/null
// Runs, lengths, registers and wide blocks:
// RUN: grep -oE 'KernelFlag\)(8192|16384|32768|65536)>' %t.small | sort -u | count 4
#include "test.h"

void normalize(int rows, int cols, int pitch, const float *x, const float *gain,
               float *y) {
#pragma culoom map_reduce
  for (int r = 0; r < rows; ++r) {
    float top = -INFINITY, total = 0;
    for (int c = 0; c < cols; ++c)
      top = fmaxf(top, x[r * pitch + c]);
    for (int c = 0; c < cols; ++c)
      total += x[r * pitch + c] - top;
    for (int c = 0; c < cols; ++c)
      y[r * pitch + c] = (x[r * pitch + c] - top) * gain[c] + total;
  }
}

// The row is written, and read again.
void centre(int rows, int cols, int pitch, const float *x, const float *,
            float *y) {
#pragma culoom map_reduce
  for (int r = 0; r < rows; ++r) {
    float total = 0;
    for (int c = 0; c < cols; ++c)
      total += y[r * pitch + c] += x[r * pitch + c];
    for (int c = 0; c < cols; ++c)
      if (x[r * pitch + c] > 0)
        y[r * pitch + c] -= total;
  }
}

void rowSums(int rows, int cols, int pitch, const float *x, const float *gain,
             float *y) {
#pragma culoom map_reduce
  for (int r = 0; r < rows; ++r) {
    float total = 0;
    for (int c = 0; c < cols; ++c)
      total += x[r * pitch + c] * gain[c];
    y[r] = total;
  }
}

void sparse(int rows, const int *start, const int *value, int *y) {
#pragma culoom map_reduce
  for (int r = 0; r < rows; ++r) {
    int total = 0;
    for (int e = start[r]; e < start[r + 1]; ++e)
      total += value[e] * (e % 3);
    y[r] = total;
  }
}

template <class T> void running(size_t n, const T *x, T *y) {
  T sum = 0;
#pragma culoom map_reduce
  for (size_t i = 0; i < n; ++i)
    y[i] = sum += x[i];
}

template <class T> int keep(int n, int limit, const int *x, T *y) {
  int kept = 3;
#pragma culoom map_reduce extent(y[0 : n + 3])
  for (int i = 0; i < n; ++i)
    if (x[i] > limit)
      y[kept++] = T(x[i]);
  return kept;
}

int main() {
  for (const auto work : {normalize, centre, rowSums})
    for (const int cols : {3, 7, 33, 64, 250, 1024, 1028, 8192, 8196, 20001})
      for (const int skew : {0, 1}) {
        const int rows = cols < 100    ? 1100
                         : cols < 2000 ? 37
                                       : 5,
                  pitch = cols + skew * (cols % 3);
        const size_t size = size_t(rows - 1) * pitch + cols + skew;
        Remote<float> x(randoms<float>(size, -4, 4, 1)),
            gain(randoms<float>(cols, 1, 3, 2)), y(randoms<float>(size, 0, 3));
        work(rows, cols, pitch, x.data + skew, gain.data, y.data + skew);
        print("rows", y.read());
      }

  // In the last matrix, the mean says little of the longest row.
  for (const int longest : {0, 6, 40, 700, 1}) {
    const int rows = 150;
    std::vector<int> start = {0}, y(rows);
    for (const int length : randoms<int>(rows, 0, longest))
      start.push_back(start.back() + length +
                      (longest == 1 && start.size() == 9 ? 3000 : 0));
    sparse(rows, start.data(), randoms<int>(start.back() + 1, -9, 9).data(),
           y.data());
    print("sparse", y);
  }

  const int n = 3 * 8192 + 5;
  for (int skews = 0; skews < 16; skews += 3) {
    Remote<int> x(randoms<int>(n + skews % 4, -9, 9)),
        y(std::vector<int>(n + skews / 4));
    running(n, x.data + skews % 4, y.data + skews / 4);
    print("running", y.read());
  }
  for (const int limit : {-10, 0, 8, 9}) {
    const auto x = randoms<int>(n, -9, 9);
    std::vector<char> narrow(n + 3);
    std::vector<double> wide(n + 3);
    std::printf("%d %d\n", keep(n, limit, x.data(), narrow.data()),
                keep(n, limit, x.data(), wide.data()));
    print("narrow", narrow);
    print("wide", wide);
  }
}
