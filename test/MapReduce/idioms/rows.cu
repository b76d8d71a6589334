// Vectors of vectors, and tables of pointers in host memory.
// RUN: %differential %s %t
// ALSO: --no-device
// ALSO: --fail-alloc 1
// ALSO: CULOOM_FALLBACK=always
// COUNT: shared_bytes >= 4096 and synchronizations <= 60

#include "test.h"
#include <array>
#include <numeric>
#include <string>

using Matrix = std::vector<std::vector<double>>;

Matrix matrix(int rows, int columns) {
  Matrix made;
  for (int r = 0; r < rows; ++r)
    made.push_back(randoms<double>(columns, -5, 5, r + columns));
  return made;
}
template <class Rows> void show(const char *name, const Rows &rows) {
  std::vector<double> all;
  for (const auto &row : rows)
    all.insert(all.end(), row.begin(), row.end());
  print(name, all);
}

Matrix multiply(const Matrix &a, const Matrix &b) {
  Matrix c(a.size(), std::vector<double>(b[0].size()));
#pragma culoom map_reduce
  for (size_t i = 0; i < a.size(); ++i)
    for (size_t j = 0; j < b[0].size(); ++j)
      for (size_t k = 0; k < b.size(); ++k)
        c[i][j] += a[i][k] * b[k][j];
  return c;
}

double dot(const std::vector<double> &a, const std::vector<double> &b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i)
    sum += a[i] * b[i];
  return sum;
}

void byRows(Matrix &a, const std::vector<double> &x, std::vector<double> &y) {
#pragma culoom map_reduce
  for (size_t i = 0; i < a.size(); ++i)
    y[i] = dot(a[i], x) + std::accumulate(a[i].begin(), a[i].end(), 0.);
#pragma culoom map_reduce
  for (std::vector<double> &row : a) {
    const double first = row.empty() ? 0 : row.front() - row.back();
    for (double &value : row)
      value -= first;
  }
  print("products", y);
  show("shifted", a);
}

struct Graph {
  std::vector<std::vector<int>> edges;
  void spread(const float *rank, float *next) const {
#pragma culoom map_reduce extent(rank[0 : edges.size()])
    for (size_t v = 0; v < edges.size(); ++v) {
      const auto &out = edges[v];
      next[v] = float(out.size());
      for (const int w : out)
        next[v] += rank[w];
    }
  }
};

int vowels(const std::vector<std::string> &words, const int *weights) {
  int count = 0;
#pragma culoom map_reduce
  for (size_t w = 0; w < words.size(); ++w)
    for (size_t at = 0; at < words[w].size(); ++at)
      count += words[w][at] == 'a' ? weights[at] : 0;
  return count;
}

// Each row ends where its allocation does.
void triangle(int n, int **rows, const int *lengths, int *const *ragged,
              int *sums) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    for (int j = 0; j <= i; ++j)
      rows[i][j] = rows[i][j] * 2 + i - j;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    const int *row = ragged[i];
    sums[i] = 0;
    for (int j = 0; j < lengths[i]; ++j)
      sums[i] += row[j];
  }
}

void smooth(int n, int steps, float **u, float **v) {
#pragma culoom map_reduce
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        v[i][j] = u[i - 1][j] + u[i + 1][j] - u[i][j - 1];
    std::swap(u, v);
  }
}

void pointers() {
  const int n = 150;
  std::vector<std::vector<int>> lower, ragged;
  std::vector<int *> rows, others;
  std::vector<int> lengths, sums(n);
  for (int i = 0; i < n; ++i) {
    rows.push_back(lower.emplace_back(randoms<int>(i + 1, -9, 9, i)).data());
    others.push_back(
        ragged.emplace_back(randoms<int>(i * 7 % 23, -9, 9, i)).data());
    lengths.push_back(int(ragged.back().size()));
  }
  triangle(n, rows.data(), lengths.data(), others.data(), sums.data());
  show("triangle", lower);
  print("ragged", sums);

  std::vector<float> cells = randoms<float>(2 * 40 * 40, -3, 3);
  std::array<float *, 80> table{};
  for (size_t i = 0; i < table.size(); ++i)
    table[i] = &cells[i * 40];
  smooth(40, 3, table.data(), table.data() + 40);
  print("smooth", cells);
}

int main() {
  show("product", multiply(matrix(70, 40), matrix(40, 90)));
  Matrix ragged = matrix(300, 20);
  for (size_t i = 0; i < ragged.size(); ++i)
    ragged[i].resize(i % 21);
  std::vector<double> y(ragged.size());
  byRows(ragged, randoms<double>(20, -3, 3), y);

  Graph graph;
  for (int v = 0; v < 400; ++v)
    graph.edges.push_back(randoms<int>(v % 11, 0, 399, v));
  std::vector<float> next(400);
  graph.spread(randoms<float>(400, 0, 9).data(), next.data());
  print("ranks", next);
  std::printf("%d\n", vowels({"banana", "", "a long word that is on the heap"},
                             randoms<int>(31, 1, 9).data()));
  pointers();
}
