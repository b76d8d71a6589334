// Rows that overlap each other, an array or a scalar give the loop's own result.
// RUN: %differential %s %t
// MAY-FALL-BACK

#include "test.h"

void shift(int n, int m, int **rows, const int *x, const int &step) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      rows[i][j] = rows[i][j] * 3 % 1000 + x[j] + step;
}

void firstOfEach(int n, int **rows, int **firsts) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    firsts[i] = rows[i][0] > 0 ? rows[i] : rows[i] + 1;
}

// The rows after the exit have no elements.
template <class Rows> int firstZero(int n, const Rows &rows) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    if (rows[i][2] == 0)
      return i;
  return -1;
}

int main() {
  std::vector<std::vector<int>> ended(300, {1, 2, 3});
  ended[250][2] = 0;
  ended.resize(400);
  std::vector<const int *> starts;
  starts.reserve(ended.size());
  for (const std::vector<int> &each : ended)
    starts.push_back(each.data());
  std::printf("%d %d %d\n", firstZero(400, ended), firstZero(400, starts),
              firstZero(300, ended));

  std::vector<int> cells = randoms<int>(40 * 30, -9, 9),
                   x = randoms<int>(30, 0, 9);
  std::vector<int *> rows, firsts(40);
  for (size_t i = 0; i < 40; ++i)
    rows.push_back(&cells[i * 30]);
  firstOfEach(40, rows.data(), firsts.data());
  for (const int *each : firsts)
    std::printf("%td ", each - cells.data());
  shift(40, 30, rows.data(), &cells[65], 1);
  shift(40, 30, rows.data(), x.data(), cells[100]);
  print("aliases", cells);
  rows[7] = rows[20] - 4;
  shift(40, 30, rows.data(), x.data(), 2);
  // The host can't reach this one, so the rows' copy has to overlap too.
  shift(40, 30, rows.data(), Remote<int>(x).data, 3);
  print("overlaps", cells);
}
