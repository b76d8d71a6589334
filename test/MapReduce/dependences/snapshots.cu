// Reads ahead of the writes go to a copy of the array.
// RUN: %differential %s %t
// ALSO: --no-device
// ALSO: --fail-alloc 2

#include "test.h"

void differences(int n, int *v) {
#pragma culoom map_reduce
  for (int i = 0; i < n - 1; ++i)
    v[i] = v[i + 1] - v[i];
}

void makeRoom(std::vector<short> &v, size_t at) {
#pragma culoom map_reduce
  for (size_t i = v.size() - 1; i > at; --i)
    v[i] = v[i - 1];
}

void foldLattice(int steps, unsigned *value) {
#pragma culoom map_reduce
  for (int level = steps; level > 0; --level)
    for (int j = 0; j < level; ++j)
      value[j] = 3 * value[j] + 5 * value[j + 1];
}

struct Cell {
  int heat;
  char tag;
};

void pullUp(int rows, int cols, int pitch, Cell *grid) {
#pragma culoom map_reduce
  for (int r = 0; r < rows - 1; ++r)
    for (int c = 0; c < cols - 1; ++c)
      grid[r * pitch + c].heat =
          grid[(r + 1) * pitch + c].heat + grid[r * pitch + c + 1].heat;
}

void lagged(int n, int lag, int *v) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    v[i] = v[i + lag] * 2 + 1;
}

int main() {
  for (const int n : {1, 2, 5001}) {
    std::vector<int> v = randoms<int>(n + 40, -99, 99);
    differences(n, v.data());
    lagged(n, 0, v.data());
    lagged(n, 37, v.data());
    print("ints", v);
    std::vector<short> list = randoms<short>(n, 0, 999);
    makeRoom(list, n / 3);
    print("list", list);
  }
  std::vector<unsigned> lattice = randoms<unsigned>(71, 0, 99);
  foldLattice(70, lattice.data());
  print("lattice", lattice);

  std::vector<Cell> grid;
  for (const int each : randoms<int>(40 * 53, 0, 99))
    grid.push_back({each, 'x'});
  pullUp(40, 50, 53, grid.data());
  unsigned hash = 0;
  for (const Cell &each : grid)
    hash = hash * 31 + each.heat + each.tag;
  std::printf("%u\n", hash);
}
