// RUN: %differential %s %t
// Only the single row and the tiny matrix are left to the teams.
// RUN: grep -o 'detail::kernel<' %t.json | count 2
// COUNT: local_requests == 0
#include "test.h"

template <class T>
void transpose(int rows, int cols, const T *in, int pitch, T *out) {
#pragma culoom map_reduce
  for (int c = 0; c < cols; ++c)
    for (int r = 0; r < rows; ++r)
      out[c * rows + r] = in[r * pitch + c];
}

// Two inputs turn, and the output may be the input that doesn't.
void blend(long n, const float *a, const double *b, const float *straight,
           float *out) {
#pragma culoom map_reduce
  for (long i = 0; i < n; ++i) {
    const long row = i * n;
    for (long j = 0; j < n; ++j)
      out[row + j] = straight[row + j] + a[j * n + i] - float(b[j * n + i]);
  }
}

// Rotates each image, and makes its channels the last dimension.
void channelsLast(int channels, int h, int w, const unsigned char *in,
                  const float *mean, float *out) {
#pragma culoom map_reduce
  for (int c = 0; c < channels; ++c)
    for (int y = h; y-- > 0;)
      for (int x = 0; x < w; ++x) {
        const int value = in[(c * h + y) * w + (w - 1 - x)];
        if (value == 7)
          continue;
        out[(y * w + x) * channels + c] += float(value) - mean[c];
      }
}

struct Point {
  float x, y, z;
};

template <class T> void tryTranspose(int rows, int cols, int gap) {
  Remote<T> in(randoms<T>(rows * (cols + gap) - gap, -9999, 9999)),
      out(std::vector<T>(rows * cols, 1));
  transpose(rows, cols, in.data, cols + gap, out.data);
  print("transpose", out.read());
}

int main() {
  tryTranspose<float>(128, 64, 0);
  tryTranspose<float>(67, 131, 5);
  tryTranspose<float>(3, 2500, 0);
  tryTranspose<float>(2500, 2, 0);
  tryTranspose<float>(300, 17, 0);
  tryTranspose<short>(9, 700, 1);
  tryTranspose<float>(1, 2000, 0);
  tryTranspose<float>(5, 6, 0);

  const auto values = randoms<float>(3 * 45 * 37, -99, 99);
  std::vector<Point> points(45 * 37), turned(points.size());
  std::memcpy(points.data(), values.data(), values.size() * sizeof(float));
  transpose(45, 37, points.data(), 37, turned.data());
  print("points", turned);

  const int n = 75;
  Remote<float> a(randoms<float>(n * n, -99, 99, 2)),
      c(randoms<float>(n * n, -99, 99, 3));
  Remote<double> b(randoms<double>(n * n, -99, 99, 4));
  blend(n, a.data, b.data, c.data, c.data);
  print("blend", c.read());

  for (const int channels : {3, 70}) {
    const int h = 3, w = 201;
    const auto in = randoms<unsigned char>(channels * h * w, 0, 20, 5);
    const auto mean = randoms<float>(channels, 0, 9, 6);
    auto out = randoms<float>(in.size(), 0, 9, 7);
    channelsLast(channels, h, w, in.data(), mean.data(), out.data());
    print("channels", out);
  }
}
