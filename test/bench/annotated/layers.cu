#include "layers.h"

#include <cmath>

namespace layers {

void softmax(int rows, int cols, const float *x, float *y, cudaStream_t s) {
#pragma culoom map_reduce device(x, y) stream(s) async
  for (int r = 0; r < rows; ++r) {
    float top = -INFINITY, total = 0;
    for (int c = 0; c < cols; ++c)
      top = fmaxf(top, x[r * cols + c]);
    for (int c = 0; c < cols; ++c)
      total += expf(x[r * cols + c] - top);
    const float scale = 1 / total;
    for (int c = 0; c < cols; ++c)
      y[r * cols + c] = expf(x[r * cols + c] - top) * scale;
  }
}

void layerNorm(int rows, int cols, const float *x, const float *gain, float *y,
               cudaStream_t s) {
#pragma culoom map_reduce device(x, gain, y) stream(s) async
  for (int r = 0; r < rows; ++r) {
    const float *row = x + r * cols;
    float total = 0, squares = 0;
    for (int c = 0; c < cols; ++c)
      total += row[c];
    const float mean = total / float(cols);
    for (int c = 0; c < cols; ++c)
      squares += (row[c] - mean) * (row[c] - mean);
    const float scale = 1 / sqrtf(squares / float(cols) + 1e-5f);
    for (int c = 0; c < cols; ++c)
      y[r * cols + c] = (row[c] - mean) * scale * gain[c];
  }
}

void histogram(int n, int bins, const float *x, unsigned *counts,
               cudaStream_t s) {
#pragma culoom map_reduce device(x, counts) extent(counts[0 : bins]) stream(s) \
    async
  for (int i = 0; i < n; ++i) {
    const int bin = int((x[i] - 1) * float(bins));
    if (bin < bins)
      ++counts[bin];
  }
}

void prefixSum(int n, const float *x, float *y, cudaStream_t s) {
  float total = 0;
#pragma culoom map_reduce device(x, y) stream(s) async
  for (int i = 0; i < n; ++i) {
    total += x[i];
    y[i] = total;
  }
}

int keepPositive(int n, const float *x, float *y, cudaStream_t s) {
  int kept = 0;
#pragma culoom map_reduce device(x, y) extent(y[0 : n]) stream(s)
  for (int i = 0; i < n; ++i)
    if (x[i] > 0)
      y[kept++] = x[i];
  return kept;
}

void sparse(int rows, const int *start, const int *column, const float *value,
            const float *x, float *y, cudaStream_t s) {
#pragma culoom map_reduce device(start, column, value, x, y) stream(s) async
  for (int r = 0; r < rows; ++r) {
    float total = 0;
    for (int e = start[r]; e < start[r + 1]; ++e)
      total += value[e] * x[column[e]];
    y[r] = total;
  }
}

void nearest(int rows, int centres, int dims, const float *points,
             const float *centre, float *out, cudaStream_t s) {
#pragma culoom map_reduce device(points, centre, out) stream(s) async
  for (int r = 0; r < rows; ++r) {
    float least = INFINITY;
    for (int c = 0; c < centres; ++c) {
      float squares = 0;
      for (int d = 0; d < dims; ++d) {
        const float gap = points[r * dims + d] - centre[c * dims + d];
        squares += gap * gap;
      }
      least = fminf(least, squares);
    }
    out[r] = least;
  }
}

void scaleAndSum(int n, const float *x, const float *y, float *out,
                 float *total, cudaStream_t s) {
#pragma culoom map_reduce device(x, y, out, total) stream(s) async
  {
    for (int i = 0; i < n; ++i)
      out[i] = 2 * x[i] + y[i];
    for (int i = 0; i < n; ++i)
      *total += out[i];
  }
}

} // namespace layers
