// Products as people write them all get tiles, at sizes with ragged edges.
// RUN: %differential %s %t
// RUN: %culoom -n --explain=all %s -- -I%root/test/support 2>&1 | FileCheck %s --implicit-check-not=warning
// CHECK-COUNT-16: remark: a contraction
// CHECK-NOT: remark: a contraction
// COUNT: local_requests == 0
#include "test.h"
#include <algorithm>
#include <tuple>

#define PARAMETERS                                                             \
  int m, int n, int depth, const float *a, const float *b, float *c

namespace triangles {

void covariance(int, int n, int depth, const float *a, const float *,
                float *c) {
#pragma culoom map_reduce
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      c[i * n + j] = 0;
      for (int k = 0; k < depth; k++)
        c[i * n + j] += a[k * n + i] * a[k * n + j];
      c[i * n + j] /= 4;
      c[j * n + i] = -c[i * n + j];
    }
}

void syrk(int, int n, int depth, const float *a, const float *, float *c) {
  int i, j, k;
#pragma culoom map_reduce
  for (i = 0; i < n; i++) {
    for (j = 0; j <= i; j++)
      c[i * n + j] *= 3;
    for (k = 0; k < depth; k++)
      for (j = 0; j <= i; j++)
        c[i * n + j] += 2 * a[i * depth + k] * a[j * depth + k];
  }
}

// The first row takes no trip, and the last row of b is never read.
void strictlyLower(PARAMETERS) {
#pragma culoom map_reduce
  for (int i = 0; i < m; i++)
    for (int k = 0; k < std::min(i, depth); k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * depth + k] * b[k * n + j];
}

void upper(PARAMETERS) {
#pragma culoom map_reduce
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      if (j > i + 70)
        continue;
      float best = -99;
      for (int k = i; k < depth; k++)
        best = fmaxf(best, a[i * depth + k] + b[k * n + j]);
      c[i * n + j] = best;
    }
}

// As llm.c has it: the row's maximum is taken with the scores.
void attention(int m, int, int depth, const float *a, const float *b,
               float *c) {
#pragma culoom map_reduce
  for (int h = 0; h < 2; h++)
    for (int t = 0; t < m / 2; t++) {
      const float *query = a + (t * 2 + h) * depth;
      float *scores = c + (h * (m / 2) + t) * (m / 2);
      float top = -10000;
      for (int u = 0; u <= t; u++) {
        const float *key = b + (u * 2 + h) * depth;
        float value = 0;
        for (int i = 0; i < depth; i++)
          value += query[i] * key[i];
        value *= 0.5f;
        if (value > top)
          top = value;
        scores[u] = value;
      }
      for (int u = 0; u <= t; u++)
        scores[u] -= top;
    }
}

} // namespace triangles

#define BLOCK 16

void blockedForCache(PARAMETERS) {
#pragma culoom map_reduce
  for (int ii = 0; ii < m; ii += BLOCK)
    for (int kk = 0; kk < depth; kk += BLOCK)
      for (int jj = 0; jj < n; jj += 2 * BLOCK) {
        const int last = std::min(ii + BLOCK, m);
        for (int i = ii; i < last; i++)
          for (int k = kk; k < kk + BLOCK && k < depth; k++) {
            const float factor = a[i * depth + k];
            for (int j = jj; j < std::min(jj + 2 * BLOCK, n); j++)
              c[i * n + j] += factor * b[k * n + j];
          }
      }
}

void blockedWithSums(PARAMETERS) {
  const int side = 8 + n % 3;
#pragma culoom map_reduce
  for (int ii = 0; ii < m; ii += side)
    for (int jj = 0; jj < n; jj += side)
      for (int kk = 0; kk < depth; kk += side)
        for (int i = ii; i < std::min(ii + side, m); i++)
          for (int j = jj; j < std::min(jj + side, n); j++) {
            float sum = 0;
            for (int k = kk; k < std::min(kk + side, depth); k++)
              sum += a[i * depth + k] * b[k * n + j];
            c[i * n + j] += sum;
          }
}

void blockedForRegisters(PARAMETERS) {
  constexpr int Unrolled = 4;
#pragma culoom map_reduce
  for (int top = 0; top < m / Unrolled * Unrolled; top += Unrolled)
    for (int j = 0; j < n; j++) {
      float result[Unrolled];
      for (int r = 0; r < Unrolled; r++)
        result[r] = c[(top + r) * n + j];
      for (int k = 0; k < depth; k++) {
        const float weight = b[k + j * depth];
        for (int q = 0; q < Unrolled; q++) {
          const int row = top + q;
          result[q] += a[row * depth + k] * weight;
        }
      }
      for (int r = 0; r < Unrolled; r++)
        c[(top + r) * n + j] = result[r];
    }
}

void movingPointers(PARAMETERS) {
#pragma culoom map_reduce
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      const float *left = a + i * depth, *right = b + j;
      float sum = 0;
      for (int k = 0; k < depth; k++) {
        sum += *left++ * *right;
        right += n;
      }
      *c++ = sum + float(left - a);
    }
}

void numbered(PARAMETERS) {
#pragma culoom map_reduce
  for (int t = 0; t < m * n; t++) {
    const int i = t / n, j = t % n;
    float sum = 0;
    for (int k = 0; k < depth; k++)
      sum += a[i * depth + k] * b[k * n + j];
    c[t] = sum;
  }
}

// An odd depth leaves a row unfinished.
void numberedUpTo(PARAMETERS) {
  const int total = m * n - depth % 2;
#pragma culoom map_reduce
  for (int t = 0; t < total; t++) {
    const int i = t / n, j = t - i * n;
    float sum = 0;
    for (int k = 0; k < depth; k++)
      sum += a[i * depth + k] * b[j * depth + k];
    c[t] = sum;
  }
}

void skipsZeros(PARAMETERS) {
#pragma culoom map_reduce
  for (int i = 0; i < m; i++)
    for (int k = 0; k < depth; k++) {
      const float factor = a[i * depth + k];
      if (factor == 0)
        continue;
      for (int j = 0; j < n; j++)
        c[i * n + j] += factor * b[k * n + j];
    }
}

// Without its test, the loop would read before b.
void shifted(PARAMETERS) {
#pragma culoom map_reduce
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++)
        if (k >= 5)
          sum += a[i * depth + k] * b[(k - 5) * n + j];
      c[i * n + j] = sum;
    }
}

void eitherWay(PARAMETERS) {
  const bool isTransposed = depth % 2;
#pragma culoom map_reduce
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++)
        sum +=
            a[i * depth + k] * (isTransposed ? b[j * depth + k] : b[k * n + j]);
      c[i * n + j] = sum;
    }
}

static void addRow(int n, float factor, const float *from, float *into) {
  for (int j = 0; j < n; ++j)
    into[j] += factor * from[j];
}

void throughHelper(PARAMETERS) {
#pragma culoom map_reduce
  for (int i = 0; i < m; i++)
    for (int k = 0; k < depth; k++)
      addRow(n, a[i * depth + k], b + k * n, c + i * n);
}

// The nests around the product could be fused with it, but for its tiles.
void betweenMaps(PARAMETERS) {
#pragma culoom map_reduce
  {
    for (int t = 0; t < m * n; t++)
      c[t] = 1;
    for (int t = 0; t < m * n; t++)
      for (int k = 0; k < depth; k++)
        c[t] += a[t / n * depth + k] * b[k * n + t % n];
    for (int t = 0; t < m * n; t++)
      c[t] = fmaxf(c[t], 0);
  }
}

int main() {
  using namespace triangles;
  for (const auto product :
       {covariance, syrk, strictlyLower, upper, attention, blockedForCache,
        blockedWithSums, blockedForRegisters, movingPointers, numbered,
        numberedUpTo, skipsZeros, shifted, eitherWay, throughHelper,
        betweenMaps})
    // The second size shares its sums among blocks, and the last two get no tiles.
    for (const auto &[m, n, depth] :
         {std::tuple(136, 132, 40), {66, 68, 259}, {5, 7, 3}, {0, 0, 0}}) {
      const int side = std::max(m, n);
      Remote<float> a(randoms<float>(side * depth + 1, -3, 3, 1)),
          b(randoms<float>(side * depth + 1, -3, 3, 2)),
          c(randoms<float>(side * side + 1, 1, 9, 3));
      product(m, n, depth, a.data, b.data, c.data);
      // A sum that cancels has a zero of either sign.
      std::vector<float> result = c.read();
      for (float &each : result)
        each += 0;
      print("c", result);
    }
}
