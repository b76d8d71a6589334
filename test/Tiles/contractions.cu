// RUN: %differential %s %t
// Only the product that is too thin is left to the teams.
// RUN: grep -o 'detail::kernel<' %t.json | count 1
// RUN: grep -o 'ContractionTile<128u, [0-9]*u>>' %t.json | count 4
// COUNT: local_requests == 0 and mmas == 0
#include "test.h"
#include <algorithm>

template <class T>
void gemm(int m, int n, int depth, T alpha, const T *a, int lda, const T *b,
          int ldb, T beta, T *c, int ldc) {
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i) {
    const T *row = a + i * lda;
    for (int j = 0; j < n; ++j) {
      T sum = 0;
      for (int k = 0; k < depth; ++k)
        sum += row[k] * b[k * ldb + j];
      c[i * ldc + j] = alpha * sum + beta * c[i * ldc + j];
    }
  }
}

// The left input is transposed, and the output has no variable of its own.
void accumulate(size_t m, size_t n, size_t depth, const unsigned char *a,
                const short *b, long long *c) {
#pragma culoom map_reduce
  for (size_t i = 0; i < m; ++i)
    for (size_t k = 0; k < depth; ++k) {
      const int aik = a[k * m + i];
      for (size_t j = 0; j < n; ++j)
        c[i * n + j] += aik * b[k * n + j];
    }
}

// Column-major and batched, with the variables of old C.
void nearest(int batch, int n, int depth, const float *x, float *best,
             short *through) {
  int p, i, j, k, at;
  float low, length;
#pragma culoom map_reduce
  for (p = 0; p < batch; p++)
    for (i = 0; i < n; i++)
      for (j = n - 1; j >= 0; j--) {
        low = 30, at = -1;
        for (k = 0; k < depth; k++) {
          length = x[(p * n + i) * depth + k] + x[(p * n + j) * depth + k];
          if (length < low) {
            low = length;
            at = k;
          }
        }
        if (at < 0)
          continue;
        best[(p * n + j) * n + i] = low;
        through[(p * n + j) * n + i] = short(at);
      }
}

// A fold that depends on its order, over two loops, with rows of two loops.
// It divides by an input, and uses every counter.
void layer(int filters, int channels, int side, const int *image,
           const int *weights, const int *bias, unsigned *out) {
  const int inner = side - 6;
#pragma culoom map_reduce ordered
  for (int f = 0; f < filters; ++f)
    for (int y = 0; y < side; ++y)
      for (int x = 0; x < inner; ++x) {
        const int shift = bias[f];
        unsigned &result = out[(f * side + y) * inner + x];
        unsigned hash = shift;
        for (int c = 0; c < channels; ++c)
          for (int t = 0; t < 7; t += 2) {
            const int pixel = image[(c * side + y) * side + x + t],
                      weight = weights[(f * channels + c) * 7 + t];
            if (pixel == 3)
              continue;
            hash = hash * 31 + (pixel + shift + x - y + c * t) / weight;
          }
        result = std::max(hash, 1000u);
      }
}

constexpr int Dimensions = 6;

// The inner loop is too short for teams to share.
void manhattan(int m, int n, const int (*a)[Dimensions],
               const int (*b)[Dimensions], int *out) {
#pragma culoom map_reduce
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      int sum = 0;
      for (int d = 0; d < Dimensions; ++d)
        sum += std::abs(a[i][d] - b[j][d]);
      out[i * n + j] = sum;
    }
}

// The arrays end with their last element, and start at any alignment.
template <class T> void tryGemm(int m, int n, int depth, int gap, int skew) {
  const int lda = depth + gap, ldb = n + gap, ldc = n + 2 * gap;
  Remote<T> a(randoms<T>(skew + m * lda - gap, -5000, 5000, 1)),
      b(randoms<T>(skew + depth * ldb - gap, -3, 3, 2)),
      c(randoms<T>(m * ldc - 2 * gap, -9, 9, 3));
  gemm<T>(m, n, depth, 2, a.data + skew, lda, b.data + skew, ldb, -1, c.data,
          ldc);
  print("gemm", c.read());
}

int main() {
  tryGemm<float>(64, 64, 32, 0, 0);
  tryGemm<float>(77, 131, 35, 0, 0);
  tryGemm<float>(70, 76, 52, 4, 0);
  tryGemm<float>(70, 76, 52, 4, 1);
  tryGemm<float>(13, 14, 5, 3, 0);
  tryGemm<float>(600, 20, 16, 0, 0);
  tryGemm<double>(70, 66, 21, 0, 0);
  tryGemm<double>(40, 72, 24, 2, 0);
  tryGemm<float>(3, 90, 40, 0, 0);
  tryGemm<float>(12, 12, 2049, 0, 0);
#ifdef CULOOM_RUNTIME_CUH
  culoom::detail::Tuned.LargeTileCost = 0;
#endif
  tryGemm<float>(128, 128, 48, 0, 0);
  tryGemm<float>(197, 100, 36, 0, 0);
  tryGemm<float>(99, 203, 19, 2, 3);

  for (const size_t m : {68, 33}) {
    const size_t n = m + 4, depth = 41;
    const auto a = randoms<unsigned char>(m * depth, 0, 255, 4);
    const auto b = randoms<short>(n * depth, -9999, 9999, 5);
    auto c = randoms<long long>(m * n, -9, 9, 6);
    accumulate(m, n, depth, a.data(), b.data(), c.data());
    print("accumulate", c);
  }

  for (const int depth : {20, 37}) {
    const int batch = 3, n = 67;
    Remote<float> x(randoms<float>(batch * n * depth, 0, 60, 7)),
        best(std::vector<float>(batch * n * n, -1));
    std::vector<short> through(batch * n * n, -1);
    nearest(batch, n, depth, x.data, best.data, through.data());
    print("best", best.read());
    print("through", through);
  }

  static int points[70][Dimensions];
  std::memcpy(points, randoms<int>(70 * Dimensions, -99, 99).data(),
              sizeof points);
  std::vector<int> lengths(70 * 45);
  manhattan(70, 45, points, points + 25, lengths.data());
  print("manhattan", lengths);

  const int filters = 19, channels = 5, side = 15;
  Remote<int> image(randoms<int>(channels * side * side, 0, 20, 8)),
      weights(randoms<int>(filters * channels * 7, 1, 5, 9)),
      bias(randoms<int>(filters, 0, 99, 10));
  std::vector<unsigned> out(filters * side * (side - 6));
  layer(filters, channels, side, image.data, weights.data, bias.data,
        out.data());
  print("layer", out);
}
