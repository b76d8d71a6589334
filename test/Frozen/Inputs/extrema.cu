// Each spelling of a maximum keeps its own meaning on ties, zeros and NaN.
#include "test.h"
#include <algorithm>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
namespace {
struct spellings_loop {
  float a;
  int first;
  float b;
  int last;
  float c;
  float d;
  float e;
  float f;
  float g;
  float h;
  int n;
  const float *x;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     208>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    culoom::Mark<1> a_mark;
    culoom::Mark<1> b_mark;
    culoom::Restart c_mark;
    culoom::Mark<1> d_mark;
    culoom::Mark<1> e_mark;
    culoom::Restart f_mark;
    culoom::Restart g_mark;
    culoom::Restart h_mark;
    team.loop(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(culoom::firstOf(culoom::Greater(), a_mark, a, first),
                         culoom::lastOf(culoom::Greater(), b_mark, b, last),
                         culoom::lastOf(culoom::Greater(), c_mark, c),
                         culoom::firstOf(culoom::Greater(), d_mark, d),
                         culoom::firstOf(culoom::Greater(), e_mark, e),
                         culoom::lastOf(culoom::Greater(), f_mark, f),
                         culoom::firstOf(culoom::Greater(), g_mark, g),
                         culoom::lastOf(culoom::Less(), h_mark, h)),
        [&](int i, const auto &x_i) {
          if (a_mark(x_i > a, i)) {
            a = x_i;
            first = i;
          }
          if (b_mark(b <= x_i, i))
            last = i, b = x_i;
          c_mark(c = ((c) > (x_i) ? (c) : (x_i)));
          d = (d_mark((x_i) > (d), i) ? (x_i) : (d));
          e = e_mark((x_i) > e, i) ? (x_i) : e;
          f_mark(f = culoom::greater(x_i, f));
          g_mark(g = g >= x_i ? g : x_i);
          h_mark(h = culoom::lesser(-x_i, h));
        },
        culoom::reading<culoom::Along>([&](int i) { return &x[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i) {
      if (x[i] > a) {
        a = x[i];
        first = i;
      }
      if (b <= x[i])
        last = i, b = x[i];
      c = MAX(c, x[i]);
      d = MAX(x[i], d);
      e = culoom::greater(e, x[i]);
      f = culoom::greater(x[i], f);
      g = g >= x[i] ? g : x[i];
      h = culoom::lesser(-x[i], h);
    }
  }
};
} // namespace
// culoom-end
void spellings(const char *name, const std::vector<float> &values,
               float start) {
  const float *x = values.data();
  const int n = int(values.size());
  float m[8];
  float a = start, b = start, c = start, d = start, e = start, f = start,
        g = start, h = start;
  int first = -1, last = -1;
// culoom-replaces(1): #pragma culoom map_reduce
  if (spellings_loop loop{a, first, b, last, c, d, e, f, g, h, n, x};
      culoom::run(loop, __FILE__, __LINE__,
                  culoom::Options()
                      .writing("c", &c)
                      .writing("d", &d)
                      .writing("e", &e)
                      .writing("f", &f)
                      .writing("g", &g)
                      .writing("h", &h))) {
    a = loop.a;
    first = loop.first;
    b = loop.b;
    last = loop.last;
    c = loop.c;
    d = loop.d;
    e = loop.e;
    f = loop.f;
    g = loop.g;
    h = loop.h;
    static_assert(
        culoom::sameTokens(CULOOM_EXPANSION(MAX(c, x[i])),
                           "( ( c ) > ( x [ i ] ) ? ( c ) : ( x [ i ] ) )"),
        "the kernel was generated for another value: run culoom again");
    static_assert(
        culoom::sameTokens(CULOOM_EXPANSION(MAX(x[i], d)),
                           "( ( x [ i ] ) > ( d ) ? ( x [ i ] ) : ( d ) )"),
        "the kernel was generated for another value: run culoom again");
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    if (x[i] > a) {
      a = x[i];
      first = i;
    }
    if (b <= x[i])
      last = i, b = x[i];
    c = MAX(c, x[i]);
    d = MAX(x[i], d);
    e = std::max(e, x[i]);
    f = std::max(x[i], f);
    g = g >= x[i] ? g : x[i];
    h = std::min(-x[i], h);
  }
  int k = 0;
  for (float each : {a, b, c, d, e, f, g, h})
    m[k++] = std::isnan(each) ? NAN : each;
  std::printf("%d %d ", first, last);
  print(name, m, 8);
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
namespace {
struct inTwoSteps_loop {
  float high;
  int highAt;
  int low;
  int lowAt;
  float far;
  int farAt;
  int n;
  const float *x;
  const int *y;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     96>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("y", y).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(x, y));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    culoom::Mark<1> high_mark;
    culoom::Mark<1> low_mark;
    culoom::Mark<1> far_mark;
    team.loop(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(
            culoom::firstOf(culoom::Greater(), high_mark, high, highAt),
            culoom::lastOf(culoom::Less(), low_mark, low, lowAt),
            culoom::firstOf(culoom::Greater(), far_mark, far, farAt)),
        [&](int i, const auto &x_i, const auto &y_i) {
          highAt = x_i > high ? i : highAt;
          high = high_mark(x_i > high, i) ? x_i : high;
          if (y_i <= low)
            lowAt = i;
          low = low_mark((y_i) <= low, i) ? (y_i) : low;
          if (far_mark(fabs(x_i) > far, i)) {
            far = fabs(x_i);
            farAt = i;
          }
        },
        culoom::reading<culoom::Along>([&](int i) { return &x[i]; }),
        culoom::reading<culoom::Along>([&](int i) { return &y[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i) {
      highAt = x[i] > high ? i : highAt;
      high = x[i] > high ? x[i] : high;
      if (y[i] <= low)
        lowAt = i;
      low = culoom::lesser(y[i], low);
      if (fabs(x[i]) > far) {
        far = fabs(x[i]);
        farAt = i;
      }
    }
  }
};
} // namespace
// culoom-end
void inTwoSteps(int n, const float *x, const int *y) {
  float high = 0, far = 0;
  int low = 99, highAt = -1, lowAt = -1, farAt = -1;
// culoom-replaces(1): #pragma culoom map_reduce
  if (inTwoSteps_loop loop{high, highAt, low, lowAt, far, farAt, n, x, y};
      culoom::run(
          loop, __FILE__, __LINE__,
          culoom::Options().writing("high", &high).writing("low", &low))) {
    high = loop.high;
    highAt = loop.highAt;
    low = loop.low;
    lowAt = loop.lowAt;
    far = loop.far;
    farAt = loop.farAt;
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    highAt = x[i] > high ? i : highAt;
    high = x[i] > high ? x[i] : high;
    if (y[i] <= low)
      lowAt = i;
    low = std::min(y[i], low);
    if (fabs(x[i]) > far) {
      far = fabs(x[i]);
      farAt = i;
    }
  }
  std::printf("%g %d, %d %d, %g %d\n", high, highAt, low, lowAt, far, farAt);
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
namespace {
struct byIndex_loop {
  size_t best;
  size_t n;
  const int *x;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     24>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x)
        .reads(Int(n) >= 2, {{1, {1, Int(n) - 1}}})
        .reads(Int(n) >= 2, {{1, {Int(best), Int(best)}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<size_t>(1, n)))
                      .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    culoom::Mark<1> best_mark;
    team.loop(
        culoom::nest(culoom::below<size_t>(1, n)),
        culoom::reducing(culoom::firstOf(
            [&](auto left, auto right) {
              return std::abs(x[left]) < std::abs(x[right]);
            },
            best_mark, best)),
        [&](size_t i, const auto &x_i) {
          if (best_mark(std::abs(x_i) < std::abs(x[best]), i))
            best = i;
        },
        culoom::reading<culoom::Along>([&](size_t i) { return &x[i]; }));
  }

  __device__ void runInOrder() {
    for (size_t i = 1; i < n; ++i)
      if (std::abs(x[i]) < std::abs(x[best]))
        best = i;
  }
};
} // namespace
// culoom-end
size_t byIndex(size_t n, const int *x) {
  size_t best = 0;
// culoom-replaces(1): #pragma culoom map_reduce
  if (byIndex_loop loop{best, n, x}; culoom::run(loop, __FILE__, __LINE__)) {
    best = loop.best;
  } else
  // culoom-end
  for (size_t i = 1; i < n; ++i)
    if (std::abs(x[i]) < std::abs(x[best]))
      best = i;
  return best;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
namespace {
struct lowestCell_loop {
  int low;
  int atRow;
  int atCol;
  int cols;
  int rows;
  const int *a;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     48>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a)
        .reads(Int(rows) >= 1 && Int(cols) + Int(rows) >= 3 && Int(cols) >= 1,
               {{Int(cols), {(Int(cols) >= 2 ? 0 : 1), Int(rows) - 1}},
                {1, {(Int(rows) >= 2 ? 0 : 1), Int(cols) - 1}}},
               culoom::Loose)
        .inspectWith([&](culoom::Hull &touched) {
          for (Int c_0 = Int(cols) - 1; c_0 >= 0; c_0 += -1)
            for (Int r_1 = 0; r_1 <= Int(rows) - 1; r_1 += 1)
              if (Int(r_1) != Int(c_0)) {
                touched.add(Int(cols) * Int(r_1) + Int(c_0));
              }
        });
  }

  void launchKernels(culoom::Region &region) {
    region.launch(
        Kernel1(), *this,
        culoom::Shape().loop(culoom::nest(culoom::downTo<int>(cols - 1, 0),
                                          culoom::below<int>(0, rows))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    culoom::Mark<2> low_mark;
    team.loop(culoom::nest(culoom::downTo<int>(cols - 1, 0),
                           culoom::below<int>(0, rows)),
              culoom::reducing(
                  culoom::firstOf(culoom::Less(), low_mark, low, atRow, atCol)),
              [&](int c, int r) {
                if (low_mark(r != c && a[r * cols + c] < low, ~c, r)) {
                  low = a[r * cols + c];
                  atRow = r;
                  atCol = c;
                }
              });
  }

  __device__ void runInOrder() {
    for (int c = cols - 1; c >= 0; --c)
      for (int r = 0; r < rows; ++r)
        if (r != c && a[r * cols + c] < low) {
          low = a[r * cols + c];
          atRow = r;
          atCol = c;
        }
  }
};
} // namespace
// culoom-end
void lowestCell(int rows, int cols, const int *a) {
  int low = 1000, atRow = -1, atCol = -1;
// culoom-replaces(1): #pragma culoom map_reduce
  if (lowestCell_loop loop{low, atRow, atCol, cols, rows, a};
      culoom::run(loop, __FILE__, __LINE__)) {
    low = loop.low;
    atRow = loop.atRow;
    atCol = loop.atCol;
  } else
  // culoom-end
  for (int c = cols - 1; c >= 0; --c)
    for (int r = 0; r < rows; ++r)
      if (r != c && a[r * cols + c] < low) {
        low = a[r * cols + c];
        atRow = r;
        atCol = c;
      }
  std::printf("%d at %d, %d\n", low, atRow, atCol);
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
namespace {
struct heaviestRow_loop {
  int most;
  int at;
  int rows;
  int cols;
  const int *a;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::Splits |
                                     culoom::HasTotals | culoom::HasResults,
                                 32>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a).reads(
        Int(cols) >= 1 && Int(rows) >= 1,
        {{Int(cols), {0, Int(rows) - 1}}, {1, {0, Int(cols) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, rows)))
                      .loop(culoom::nest(culoom::below<int>(0, cols)))
                      .packing(a));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    culoom::Mark<1> most_mark;
    team.outputs(culoom::nest(culoom::below<int>(0, rows)),
                 culoom::reducing(
                     culoom::lastOf(culoom::Greater(), most_mark, most, at)),
                 [&](int r) {
                   int weight = 0;
                   team.loop(
                       culoom::nest(culoom::below<int>(0, cols)),
                       culoom::reducing(culoom::sumOf(weight)),
                       [&, &weight = culoom::wrapping(weight)](
                           int c, const auto &a_c) { weight += a_c; },
                       culoom::reading<culoom::Along>(
                           [&](int c) { return &a[r * cols + c]; }));
                   if (!team.leader())
                     return;
                   if (most_mark(weight >= most, r)) {
                     most = weight;
                     at = r;
                   }
                 });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < rows; ++r) {
      int weight = 0;
      for (int c = 0; c < cols; ++c)
        weight += a[r * cols + c];
      if (weight >= most) {
        most = weight;
        at = r;
      }
    }
  }
};
} // namespace
// culoom-end
void heaviestRow(int rows, int cols, const int *a) {
  int most = 0, at = -1;
// culoom-replaces(1): #pragma culoom map_reduce
  if (heaviestRow_loop loop{most, at, rows, cols, a};
      culoom::run(loop, __FILE__, __LINE__)) {
    most = loop.most;
    at = loop.at;
  } else
  // culoom-end
  for (int r = 0; r < rows; ++r) {
    int weight = 0;
    for (int c = 0; c < cols; ++c)
      weight += a[r * cols + c];
    if (weight >= most) {
      most = weight;
      at = r;
    }
  }
  std::printf("%d in row %d\n", most, at);
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
namespace {
struct columnPeaks_loop {
  int rows;
  int cols;
  const float *a;
  float *peak;
  int *at;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByColumns | culoom::Splits, 32>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a).reads(
        Int(cols) >= 1 && Int(rows) >= 1,
        {{Int(cols), {0, Int(rows) - 1}}, {1, {0, Int(cols) - 1}}});
    region.array("peak", peak)
        .reads(Int(cols) >= 1 && Int(rows) >= 1, {{1, {0, Int(cols) - 1}}})
        .writes(Int(cols) >= 1 && Int(rows) >= 1, {{1, {0, Int(cols) - 1}}});
    region.array("at", at).writes(Int(cols) >= 1 && Int(rows) >= 1,
                                  {{1, {0, Int(cols) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, cols)))
                      .loop(culoom::nest(culoom::below<int>(0, rows))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    using Int = culoom::Int;
    team.outputs(culoom::nest(culoom::below<int>(0, cols)), culoom::reducing(),
                 [&](int c) {
                   auto peak_kept = culoom::loadIf(Int(rows) >= 1, &peak[c]);
                   auto at_kept = culoom::loadIf(Int(rows) >= 1, &at[c]);
                   culoom::Mark<1> peak_kept_mark;
                   team.loop(
                       culoom::nest(culoom::below<int>(0, rows)),
                       culoom::reducing(culoom::firstOf(culoom::Greater(),
                                                        peak_kept_mark,
                                                        peak_kept, at_kept)),
                       [&](int r, const auto &a_r) {
                         if (peak_kept_mark(a_r > peak_kept, r)) {
                           peak_kept = a_r;
                           at_kept = r;
                         }
                       },
                       culoom::reading<culoom::Across>(
                           [&](int r) { return &a[r * cols + c]; }));
                   if (!team.leader())
                     return;
                   if (Int(rows) >= 1)
                     peak[c] = peak_kept;
                   if (Int(rows) >= 1)
                     at[c] = at_kept;
                 });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < rows; ++r)
      for (int c = 0; c < cols; ++c)
        if (a[r * cols + c] > peak[c]) {
          peak[c] = a[r * cols + c];
          at[c] = r;
        }
  }
};
} // namespace
// culoom-end
void columnPeaks(int rows, int cols, const float *a, float *peak, int *at) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (columnPeaks_loop loop{rows, cols, a, peak, at};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < cols; ++c)
      if (a[r * cols + c] > peak[c]) {
        peak[c] = a[r * cols + c];
        at[c] = r;
      }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
namespace {
struct rowPeaks_loop {
  int rows;
  const float *a;
  int cols;
  float *peak;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::Splits,
                                 24>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a)
        .reads(Int(rows) >= 1, {{Int(cols), {0, Int(rows) - 1}}})
        .reads(Int(cols) >= 2 && Int(rows) >= 1,
               {{Int(cols), {0, Int(rows) - 1}}, {1, {1, Int(cols) - 1}}});
    region.array("peak", peak).fills(Int(rows) >= 1, {{1, {0, Int(rows) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, rows)))
                      .loop(culoom::nest(culoom::below<int>(1, cols)))
                      .packing(a));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, rows)), culoom::reducing(),
        [&](int r) {
          float m = a[r * cols];
          culoom::Restart m_mark;
          team.loop(
              culoom::nest(culoom::below<int>(1, cols)),
              culoom::reducing(culoom::lastOf(culoom::Greater(), m_mark, m)),
              [&](int c, const auto &a_c) {
                m_mark(m = ((m) > (a_c) ? (m) : (a_c)));
              },
              culoom::reading<culoom::Along>(
                  [&](int c) { return &a[r * cols + c]; }));
          if (!team.leader())
            return;
          peak[r] = m == m ? m : -77;
        });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < rows; ++r) {
      float m = a[r * cols];
      for (int c = 1; c < cols; ++c)
        m = MAX(m, a[r * cols + c]);
      peak[r] = m == m ? m : -77;
    }
  }
};
} // namespace
// culoom-end
void rowPeaks(int rows, int cols, const float *a, float *peak) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (rowPeaks_loop loop{rows, a, cols, peak};
      culoom::run(loop, __FILE__, __LINE__)) {
    static_assert(
        culoom::sameTokens(CULOOM_EXPANSION(MAX(m, a[r * cols + c])),
                           "( ( m ) > ( a [ r * cols + c ] ) ? ( m ) : ( a [ r "
                           "* cols + c ] ) )"),
        "the kernel was generated for another value: run culoom again");
  } else
  // culoom-end
  for (int r = 0; r < rows; ++r) {
    float m = a[r * cols];
    for (int c = 1; c < cols; ++c)
      m = MAX(m, a[r * cols + c]);
    peak[r] = m == m ? m : -77;
  }
}

int main() {
  auto x = randoms<float>(20011, -400, 400);
  spellings("plain", x, -INFINITY);
  spellings("start ties", x, 400);
  for (int at : {0, 777, 19000})
    x[at] = NAN;
  spellings("NaN inside", x, -INFINITY);
  spellings("NaN first", x, NAN);
  x.back() = NAN;
  spellings("NaN last", x, 0);
  auto zeros = randoms<float>(9000, -1, 1);
  for (float &each : zeros)
    each = each > 0 ? 0.f : each < 0 ? -0.f : -1;
  for (int cut : {0, 1, 2, 3, 4, 5})
    spellings("zeros", {zeros.begin() + cut, zeros.end() - cut}, -5);

  const auto whole = randoms<int>(30000, 3, 40);
  std::printf("%zu\n", byIndex(whole.size(), whole.data()));
  inTwoSteps(20000, x.data(), whole.data());
  for (int cols : {3, 100, 5000}) {
    const int rows = 15000 / cols;
    lowestCell(rows, cols, whole.data());
    heaviestRow(rows, cols, whole.data());
    std::vector<float> peak(cols, 390), byRow(rows);
    std::vector<int> at(cols, -1);
    columnPeaks(rows, cols, x.data(), peak.data(), at.data());
    rowPeaks(rows, cols, x.data(), byRow.data());
    print("peak", peak);
    print("at", at);
    print("by row", byRow);
  }
}
