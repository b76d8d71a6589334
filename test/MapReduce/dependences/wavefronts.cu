// A nest with constant dependences runs as anti-diagonals of tiles.
// RUN: %differential %s %t
// RUN: %culoom -n --Werror %s -- -I%root/test/support 2>&1 | FileCheck %s
// CHECK-COUNT-2: remark: this nest runs as a wavefront
// ALSO: --no-device
// COUNT: launches <= 40

#include "test.h"
#include <algorithm>

// The read at (r - 1, c + 1) needs a skew.
void relax(int rows, int cols, unsigned *grid) {
#pragma culoom map_reduce
  for (int r = 1; r < rows - 1; ++r)
    for (int c = 1; c < cols - 1; ++c)
      grid[r * cols + c] =
          (grid[(r - 1) * cols + c + 1] + grid[r * cols + c - 1] +
           grid[(r + 1) * cols + c] + grid[r * cols + c + 1]) /
          3;
}

constexpr int Side = 90;

int commonSubsequence(const char *a, const char *b, int (*length)[Side + 1]) {
  int matches = 0;
#pragma culoom map_reduce
  for (int i = Side - 1; i >= 0; --i)
    for (int j = Side - 1; j >= 0; --j) {
      if (a[i] != b[j]) {
        length[i][j] = std::max(length[i + 1][j], length[i][j + 1]);
        continue;
      }
      length[i][j] = length[i + 1][j + 1] + 1;
      ++matches;
    }
  return matches;
}

int main() {
  for (const auto &[rows, cols] : {std::pair(2, 9), {3, 3}, {70, 131}}) {
    std::vector<unsigned> grid = randoms<unsigned>(size_t(rows) * cols, 0, 999);
    relax(rows, cols, grid.data());
    print("grid", grid);
  }
  static int length[Side + 1][Side + 1];
  const int matches =
      commonSubsequence(randoms<char>(Side, 'a', 'd', 1).data(),
                        randoms<char>(Side, 'a', 'd', 2).data(), length);
  std::printf("%d %d\n", matches, length[0][0]);
  print("length", length, Side + 1);
}
