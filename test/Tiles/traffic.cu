// The product and the transpose read their inputs once a tile, in whole sectors. The product has
// few tiles, so 8 blocks share each sum, and one more launch adds their parts. In PTX the stencil
// loads each tap; ptxas merges those loads. There are no bank conflicts, but each of 2048 copies
// of 512 bytes takes 4 wavefronts.
// RUN: %differential %s %t
// COUNT: launches == 4 and local_requests == 0
// COUNT: load_sectors <= (2 * 2 + 1 + 1 + 9 * 1.2) * 128 * 1024 / 8
// COUNT: store_sectors <= (9 * 128 * 128 + 2 * 128 * 1024) / 8
// COUNT: shared_wavefronts == shared_requests + 3 * 2048
#include "test.h"

constexpr int Rows = 128, Cols = 1024;

void product(const float *x, float *out) {
#pragma culoom map_reduce
  for (int i = 0; i < Rows; ++i)
    for (int j = 0; j < Rows; ++j) {
      float sum = 0;
      for (int k = 0; k < Cols; ++k)
        sum += x[i * Cols + k] * x[k * Rows + j];
      out[i * Rows + j] = sum;
    }
}

void transpose(const float *x, float *out) {
#pragma culoom map_reduce
  for (int i = 0; i < Rows; ++i)
    for (int j = 0; j < Cols; ++j)
      out[j * Rows + i] = x[i * Cols + j];
}

void blur(const float *x, float *out) {
#pragma culoom map_reduce
  for (int i = 1; i < Rows - 1; ++i)
    for (int j = 1; j < Cols - 1; ++j) {
      float sum = 0;
      for (int u = -1; u <= 1; ++u)
        for (int v = -1; v <= 1; ++v)
          sum += x[(i + u) * Cols + j + v];
      out[i * Cols + j] = sum;
    }
}

int main() {
  const auto x = randoms<float>(Rows * Cols, -9, 9);
  std::vector<float> out(x.size());
  for (const auto shape : {product, transpose, blur}) {
    shape(x.data(), out.data());
    print("out", out);
  }
}
