// RUN: %differential %s %t
// The teams get two copies, the narrow image and the filter of too few outputs.
// RUN: grep -o 'detail::kernel<' %t.json | count 4
// COUNT: local_requests == 0
#include "test.h"
#include <algorithm>

void laplace(int h, int w, int pitch, const float *in, float *out) {
#pragma culoom map_reduce
  for (int y = 1; y < h - 1; ++y) {
    const float *row = in + y * pitch;
    for (int x = 1; x < w - 1; ++x)
      out[y * w + x] = row[x - pitch] + row[x + pitch] + row[x - 1] +
                       row[x + 1] - 4 * row[x];
  }
}

// No output reads its own element, but for those on the edge.
void relax(int steps, int n, double *a, double *b) {
#pragma culoom map_reduce
  for (int t = 0; t < steps; ++t) {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        if (i == 0 || j == 0 || i == n - 1 || j == n - 1) {
          b[i * n + j] = a[i * n + j];
          continue;
        }
        b[i * n + j] = a[(i - 1) * n + j] + a[(i + 1) * n + j] +
                       a[i * n + j - 1] + a[i * n + j + 1];
      }
    for (int i = 0; i < n * n; ++i)
      a[i] = b[i];
  }
}

// Zeros lie beyond the edges.
void convolve(int images, int h, int w, int size, const float *in,
              const float *weights, float *out) {
#pragma culoom map_reduce
  for (int p = 0; p < images; ++p)
    for (int y = 0; y < h; ++y)
      for (int x = 0; x < w; ++x) {
        float sum = 0;
        for (int i = 0; i < size; ++i)
          for (int j = 0; j < size; ++j) {
            const int v = y + i - size / 2, u = x + j - size / 2;
            if (v >= 0 && v < h && u >= 0 && u < w)
              sum += weights[i * size + j] * in[(p * h + v) * w + u];
          }
        out[(p * h + y) * w + x] = sum;
      }
}

// The edges are repeated.
void dilate(int h, int w, const unsigned char *in, unsigned char *out) {
#pragma culoom map_reduce
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) {
      unsigned char most = 0;
      for (int v = y - 1; v <= y + 1; ++v)
        for (int dx = -2; dx <= 2; ++dx)
          most = std::max(most, in[std::clamp(v, 0, h - 1) * w +
                                   std::min(std::max(x + dx, 0), w - 1)]);
      out[y * w + x] = most;
    }
}

void filter(size_t n, size_t taps, const float *in, const float *weights,
            float *out) {
#pragma culoom map_reduce
  for (size_t i = 0; i < n; ++i)
    for (size_t k = 0; k < taps; ++k)
      out[i] += weights[k] * in[i + taps - 1 - k];
}

void ring(int n, const int *in, int *out) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    out[i] = in[(i + n - 1) % n] + 3 * in[i] + 9 * in[i == n - 1 ? 0 : i + 1];
}

// The world is a torus, and the middle trip reads nothing.
void neighbours(int h, int w, const unsigned char *in, unsigned char *out) {
#pragma culoom map_reduce
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) {
      int count = 0;
      for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx)
          if (dy != 0 || dx != 0)
            count += in[(y + dy + h) % h * w + (x + dx + w) % w] & 7;
      out[y * w + x] = count;
    }
}

// The window narrows at the ends.
void moving(int n, int radius, const int *in, int *out) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    int sum = 0;
    for (int j = std::max(0, i - radius); j < std::min(n, i + radius + 1); ++j)
      sum += in[j];
    out[i] = sum;
  }
}

float cube[5][20][140], heat[5][20][140];

void diffuse() {
#pragma culoom map_reduce
  for (int z = 1; z < 4; ++z)
    for (int y = 1; y < 19; ++y)
      for (int x = 2; x < 139; ++x)
        heat[z][y][x] = cube[z - 1][y][x] + 2 * cube[z + 1][y][x] +
                        3 * cube[z][y - 1][x] + 5 * cube[z][y + 1][x] +
                        7 * cube[z][y][x - 2] + 11 * cube[z][y][x + 1];
}

int main() {
  for (const int w : {400, 29, 9}) {
    // The array lacks its first and last element, which no output reads.
    const int h = 30, pitch = w + 3;
    Remote<float> in(randoms<float>((h - 1) * pitch + w - 2, -99, 99));
    std::vector<float> out(h * w, 5);
    laplace(h, w, pitch, in.data - 1, out.data());
    print("laplace", out);
  }

  const int n = 270;
  auto a = randoms<double>(n * n, -9, 9), b = a;
  relax(0, n, a.data(), b.data());
  relax(2, 45, a.data(), b.data());
  print("relax", a);

  const int h = 21, w = 263;
  for (const int size : {3, 4}) {
    Remote<float> in(randoms<float>(2 * h * w, -99, 99)),
        weights(randoms<float>(size * size, -9, 9, 2));
    std::vector<float> out(2 * h * w);
    convolve(2, h, w, size, in.data, weights.data, out.data());
    print("convolve", out);
  }

  Remote<unsigned char> image(randoms<unsigned char>(h * w, 0, 255));
  std::vector<unsigned char> dilated(h * w);
  dilate(h, w, image.data, dilated.data());
  print("dilate", dilated);

  neighbours(h, w, image.data, dilated.data());
  print("neighbours", dilated);

  for (const size_t count : {4200, 30}) {
    const size_t taps = 33;
    Remote<float> in(randoms<float>(count + taps - 1, -99, 99)),
        weights(randoms<float>(taps, -9, 9, 2));
    auto out = randoms<float>(count, -9, 9, 3);
    filter(count, taps, in.data, weights.data, out.data());
    print("filter", out);
  }

  Remote<int> line(randoms<int>(4200, -99, 99));
  std::vector<int> out(4200);
  ring(4200, line.data, out.data());
  print("ring", out);
  moving(4200, 6, line.data, out.data());
  print("moving", out);

  const auto start = randoms<float>(5 * 20 * 140, -99, 99);
  std::memcpy(cube, start.data(), sizeof cube);
  diffuse();
  print("diffuse", &heat[0][0][0], start.size());
}
