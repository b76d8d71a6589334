// Counters, subscripts and offsets past 2^31. Only the pages in use are touched.
// RUN: %differential %s %t
// NO-VERIFY
#include "test.h"
#include <sys/mman.h>

constexpr long Pitch = (1L << 30) + 64, Rows = 5, Bytes = Rows * Pitch;
constexpr int Columns = 700;

void fill(long pitch, char *m) {
#pragma culoom map_reduce
  for (int r = 0; r < Rows; ++r)
    for (int c = 0; c < Columns; ++c)
      m[r * pitch + c] = char((r * 7 + c * c) % 61);
}

void sums(size_t pitch, const char *m, int *byRow, int *byColumn) {
#pragma culoom map_reduce
  for (unsigned r = 0; r < Rows; ++r)
    for (unsigned c = 0; c < Columns; ++c) {
      byRow[r] += m[r * pitch + c];
      byColumn[c] += m[r * pitch + c];
    }
}

template <class Index> long last(Index first, Index end, char *m) {
  Index at = first;
  int sum = 0;
#pragma culoom map_reduce
  {
    for (Index i = first; i < end; ++i) {
      sum += int(i % 11);
      m[i] = char(sum % 59);
    }
    for (Index i = first; i < end; ++i)
      if (m[i] >= m[at])
        at = i;
  }
  return long(at);
}

void turn(long pitch, int rows, const char *m, char *out) {
#pragma culoom map_reduce
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < Columns; ++c)
      out[c * rows + r] = m[r * pitch + c];
}

#pragma culoom coalesce using(tile)
__global__ void walk(long pitch, int columns, const char *m, int *out) {
  int state = 0;
  for (int c = 0; c < columns; ++c)
    state = state * 3 % 1009 + m[threadIdx.x * pitch + c];
  out[threadIdx.x] = state;
}

int main() {
  void *pages = mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(cudaHostRegister(pages, Bytes, cudaHostRegisterDefault));
  char *m = static_cast<char *>(pages);
  std::vector<int> byRow(Rows), byColumn(Columns);
  fill(Pitch, m);
  sums(Pitch, m, byRow.data(), byColumn.data());
  print("rows", byRow);
  print("columns", byColumn);
  std::printf("%ld\n", last<long>((1L << 32) - 3000, (1L << 32) + 3000, m));
  std::printf("%ld\n", last((1u << 31) - 3000, (1u << 31) + 3000, m));
  std::printf("%ld\n", last(~0u - 3000, ~0u, m));

  std::vector<char> turned(size_t(40) * Columns);
  turn(Pitch / 8, 40, m, turned.data());
  print("turned", turned);
  int *out = nullptr;
  require(cudaMallocManaged(&out, 32 * sizeof(int)));
  walk<<<1, 32>>>(Pitch / 8, Columns, m, out);
  require(cudaDeviceSynchronize());
  print("walked", out, 32);
}
