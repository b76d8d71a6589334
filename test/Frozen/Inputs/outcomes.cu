#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <iterator>

constexpr int Size = 300;
static int x[Size + 8], y[Size], z[Size], links[Size];
static float f[Size], g[Size];

static void show(const char *name) {
  double sum = 0;
  for (int i = 0; i < Size; ++i)
    sum += (y[i] + 3.0 * z[i] + std::round(g[i])) * (i % 7 + 1);
  std::printf("%s %.0f\n", name, sum);
}

struct Line {
  int slope, start;
  __host__ __device__ Line(int slope, int start) : slope(slope), start(start) {}
};
struct __attribute__((packed)) Packed {
  char tag;
  int count;
};
struct Cell {
  int value;
  float weight;
};
__host__ __device__ inline int kind(const int &v) { return v + 1; }
__host__ __device__ inline int kind(int &) { return 2; }
template <int N> int lastOf(const int (&a)[N]) { return a[N - 1]; }

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <unsigned long taps_rows, unsigned long packed_rows,
          unsigned long y_rows, unsigned long f_rows, unsigned long g_rows,
          class>
struct objects_loop {
  int fixed;
  int *taps;
  Packed *packed;
  int given_value;
  int *y;
  float *f;
  float *g;
  Cell *cells;
  Line line = culoom::blank<Line>();

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("taps", taps).reads(Int(::Size) >= 1, {{1, {3, 3}}});
    region.array("packed", packed)
        .reads(Int(::Size) >= 1, {{1, {0, Int(::Size) - 1}}});
    region.array("y", y).fills(Int(::Size) >= 1, {{1, {0, Int(::Size) - 1}}});
    region.array("f", f).reads(Int(::Size) >= 1, {{1, {0, Int(::Size) - 1}}});
    region.array("g", g).fills(Int(::Size) >= 1, {{1, {0, Int(::Size) - 1}}});
    region.array("cells", cells)
        .writes(Int(::Size) >= 1, {{1, {0, Int(::Size) - 1}}});
    region.mayCoincide(&packed, &y);
    region.mayCoincide(&packed, &g);
    region.mayCoincide(&packed, &cells);
    region.mayCoincide(&f, &cells);
  }

  void launchKernels(culoom::Region &region) {
    [&] {
      Line line(3, 4);
      this->line = line;
    }();
    region.launch(
        Kernel1(), *this,
        culoom::Shape().loop(culoom::nest(culoom::below<int>(0, Size))));
  }

  template <int N>
  static __host__ __device__ int lastOf_device(const int (&a)[N]) {
    return a[N - 1];
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, Size)), culoom::reducing(),
        [&]([[maybe_unused]] int i, auto &y_i, const auto &f_i, auto &g_i) {
          y_i = line.slope * i + kind(culoom::asConst(fixed)) +
                lastOf_device(culoom::whole<taps_rows>(taps)) +
                int(culoom::lengthOf<unsigned long>(
                    culoom::whole<taps_rows>(taps))) +
                kind(+packed[i].count) + culoom::greater(1, given_value) +
                lastOf_device(culoom::whole<taps_rows>(taps)) *
                    culoom::lesser(
                        3, kind(culoom::asConst(culoom::copied(
                               static_cast<const Packed &>(packed[i]).count))));
          g_i = culoom::hypotenuse(f_i, 3.f, 4.f) * 2 + 1;
          cells[i].weight = f_i * 0.5f + 1;
        },
        culoom::writing([&]([[maybe_unused]] int i) { return &y[i]; }),
        culoom::reading([&]([[maybe_unused]] int i) { return &f[i]; }),
        culoom::writing([&]([[maybe_unused]] int i) { return &g[i]; }));
  }

  __device__ void runInOrder() {
    Line line(3, 4);
    for (int i = 0; i < Size; ++i) {
      y[i] =
          line.slope * i + kind(culoom::asConst(fixed)) +
          lastOf_device(culoom::whole<taps_rows>(taps)) +
          int(culoom::lengthOf<unsigned long>(culoom::whole<taps_rows>(taps))) +
          kind(+packed[i].count) + culoom::greater(1, given_value) +
          lastOf_device(culoom::whole<taps_rows>(taps)) *
              culoom::lesser(
                  3, kind(culoom::asConst(culoom::copied(
                         static_cast<const Packed &>(packed[i]).count))));
      g[i] = culoom::hypotenuse(f[i], 3.f, 4.f) * 2 + 1;
      cells[i].weight = f[i] * 0.5f + 1;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(y);
    results.array(g, culoom::Rounded);
    results.array(cells, culoom::Rounded)
        .member(".value",
                [](auto &value2) {
                  return culoom::Member<decltype(value2.value)>{&value2.value};
                })
        .member(".weight", [](auto &value2) {
          return culoom::Member<decltype(value2.weight)>{&value2.weight};
        });
    results.terms(f);
  }
};
// culoom-end
void objects(const int fixed, const Cell *given, Cell *cells) {
  static Packed packed[Size];
  int taps[4] = {1, 2, 3, 4};
// culoom-replaces(1): #pragma culoom map_reduce
  if (objects_loop<std::extent_v<std::remove_reference_t<decltype(taps)>>,
                   std::extent_v<std::remove_reference_t<decltype(packed)>>,
                   std::extent_v<std::remove_reference_t<decltype(y)>>,
                   std::extent_v<std::remove_reference_t<decltype(f)>>,
                   std::extent_v<std::remove_reference_t<decltype(g)>>,
                   culoom::ThisFile>
          loop{fixed, taps, packed, culoom::Capture<decltype(given->value)>(),
               y, f, g, cells};
      auto ran = culoom::start(
          loop, __FILE__, __LINE__,
          culoom::Options()
              .reading("given->value", given ? &given->value : nullptr,
                       sizeof loop.given_value)
              .pointer(loop.cells, &cells)
              .fetching(loop.given_value, given ? &given->value : nullptr))) {
  } else
  // culoom-end
  {
    Line line(3, 4);
    for (int i = 0; i < Size; ++i) {
      y[i] = line.slope * i + kind(fixed) + lastOf(taps) + int(std::size(taps)) + kind(+packed[i].count) +
             std::max(1, given->value) + lastOf(taps) * std::min(3, kind(static_cast<const Packed &>(packed[i]).count));
      g[i] = std::hypot(f[i], 3.f, 4.f) * 2 + 1;
      cells[i].weight = f[i] * 0.5f + 1;
    }
  }
  show("objects");
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class Real, unsigned long x_rows, unsigned long z_rows, class>
struct bounds_loop {
  Real end;
  Real rate;
  Real shift;
  int *x;
  int *z;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::Splits,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(
        Int((int)(((float)0) + ((end * rate) + shift))) >= 1,
        {{1, {0, Int((int)(((float)0) + ((end * rate) + shift))) + 38}}});
    region.array("z", z).fills(true, {{1, {0, 39}}});
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(
        Kernel1(), *this,
        culoom::Shape()
            .outputs(culoom::nest(culoom::below<int>(0, 40)))
            .loopOfAbout(culoom::quotient(
                Int((int)(((float)0) + ((end * rate) + shift))) +
                    culoom::higher(
                        Int((int)(((float)0) + ((end * rate) + shift))), 0),
                2))
            .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, 40)), culoom::reducing(),
        [&]([[maybe_unused]] int r) {
          const Real reach = culoom::unfused<'*'>(end, rate);
          int count = 0, sum = 0;
          culoom::unfusedInto<'+'>(count, culoom::unfused<'+'>(reach, shift));
          team.loop(
              culoom::nest(culoom::below<int>(0, count)),
              culoom::reducing(culoom::sumOf(sum)),
              [&, &sum = culoom::wrapping(sum)](
                  [[maybe_unused]] int i, const auto &x_i) { sum += x_i; },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int i) { return &x[r + i]; }));
          if (!team.leader())
            return;
          z[r] = sum;
        });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < 40; ++r) {
      const Real reach = culoom::unfused<'*'>(end, rate);
      int count = 0, sum = 0;
      culoom::unfusedInto<'+'>(count, culoom::unfused<'+'>(reach, shift));
      for (int i = 0; i < count; ++i)
        sum += x[r + i];
      z[r] = sum;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(z, culoom::Steered);
  }
};
template <class Real, unsigned long x_rows, unsigned long z_rows, class>
struct bounds_loop2 {
  Real end;
  Real rate;
  Real shift;
  int *x;
  int *z;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::Splits,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(
        Int((int)(((double)0) + ((end * rate) + shift))) >= 1,
        {{1, {0, Int((int)(((double)0) + ((end * rate) + shift))) + 38}}});
    region.array("z", z).fills(true, {{1, {0, 39}}});
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(
        Kernel1(), *this,
        culoom::Shape()
            .outputs(culoom::nest(culoom::below<int>(0, 40)))
            .loopOfAbout(culoom::quotient(
                Int((int)(((double)0) + ((end * rate) + shift))) +
                    culoom::higher(
                        Int((int)(((double)0) + ((end * rate) + shift))), 0),
                2))
            .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, 40)), culoom::reducing(),
        [&]([[maybe_unused]] int r) {
          const Real reach = culoom::unfused<'*'>(end, rate);
          int count = 0, sum = 0;
          culoom::unfusedInto<'+'>(count, culoom::unfused<'+'>(reach, shift));
          team.loop(
              culoom::nest(culoom::below<int>(0, count)),
              culoom::reducing(culoom::sumOf(sum)),
              [&, &sum = culoom::wrapping(sum)](
                  [[maybe_unused]] int i, const auto &x_i) { sum += x_i; },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int i) { return &x[r + i]; }));
          if (!team.leader())
            return;
          z[r] = sum;
        });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < 40; ++r) {
      const Real reach = culoom::unfused<'*'>(end, rate);
      int count = 0, sum = 0;
      culoom::unfusedInto<'+'>(count, culoom::unfused<'+'>(reach, shift));
      for (int i = 0; i < count; ++i)
        sum += x[r + i];
      z[r] = sum;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(z, culoom::Steered);
  }
};
// culoom-end
template <class Real> void bounds(Real end, Real rate, Real shift) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (culoom::Verdict bounds_loop_verdict; __extension__({
        bool bounds_loop_ran = false;
        if constexpr (culoom::IsExactly<Real, float>) {
          if (bounds_loop<Real,
                          std::extent_v<std::remove_reference_t<decltype(x)>>,
                          std::extent_v<std::remove_reference_t<decltype(z)>>,
                          culoom::ThisFile>
                  loop{end, rate, shift, x, z};
              auto ran = culoom::start(loop, __FILE__, __LINE__)) {
            bounds_loop_ran = true;
          } else {
            bounds_loop_verdict.adopt(ran);
          }
        }
        if constexpr (culoom::IsExactly<Real, double>) {
          if (bounds_loop2<Real,
                           std::extent_v<std::remove_reference_t<decltype(x)>>,
                           std::extent_v<std::remove_reference_t<decltype(z)>>,
                           culoom::ThisFile>
                  loop{end, rate, shift, x, z};
              auto ran = culoom::start(loop, __FILE__, __LINE__)) {
            bounds_loop_ran = true;
          } else {
            bounds_loop_verdict.adopt(ran);
          }
        }
        bounds_loop_ran;
      })) {
    static_assert((culoom::IsExactly<Real, float>) ||
                      (culoom::IsExactly<Real, double>),
                  "the kernel was generated for other types: run culoom again");
  } else
  // culoom-end
  for (int r = 0; r < 40; ++r) {
    const Real reach = end * rate;
    int count = 0, sum = 0;
    count += reach + shift;
    for (int i = 0; i < count; ++i)
      sum += x[r + i];
    z[r] = sum;
  }
  show("bounds");
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <unsigned long f_rows, class> struct levels_loop {
  double base;
  double *wide;
  float *f;
  int level = {};
  culoom::Range<int> levels_loop_value1 = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    region.array("wide", wide).writes(true, {{1, {0, 124}}});
    region.array("f", f).reads(true, {{1, {1, 3}}}).reads(true, {{1, {2, 4}}});
  }

  void launchKernels(culoom::Region &region) {
    for (level = 1; level < 4; ++level)
      do {
        levels_loop_value1 = culoom::below<int>(
            0,
            int(culoom::unfused<'+'>(
                std::exp(culoom::unfused<'*'>(level, std::log(base))), 0.25)));
        region.launch(Kernel1(), *this,
                      culoom::Shape()
                          .loop(culoom::nest(levels_loop_value1))
                          .packing(wide));
      } while (false);
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(levels_loop_value1), culoom::reducing(),
        [&]([[maybe_unused]] int i, auto &wide_i, const auto &f_i,
            const auto &f_i2) { wide_i = wide_i + f_i * f_i2 + 1.f; },
        culoom::updating<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &wide[i]; }),
        culoom::reading([&]([[maybe_unused]] int i) { return &f[level]; }),
        culoom::reading([&]([[maybe_unused]] int i) { return &f[level + 1]; }));
  }

  __device__ void runInOrder(culoom::Watch watch) {
    for (int level = 1; level < 4; ++level)
      for (int i = 0;
           i <
           int(culoom::unfused<'+'>(
               std::exp(culoom::unfused<'*'>(level, std::log(base))), 0.25));
           ++i)
        watch.write(0, wide[i]) =
            watch.read(0, wide[i]) + f[level] * f[level + 1] + 1.f;
  }

  void describeResults(culoom::Results &results) {
    results.array(wide, culoom::Steered);
    results.terms(wide);
    results.terms(f);
    results.precision(24);
    results.watch(wide);
  }
};
// culoom-end
void levels(double base, double *wide) {
// culoom-replaces(1): #pragma culoom map_reduce extent(wide[0 : 125])
  if (levels_loop<std::extent_v<std::remove_reference_t<decltype(f)>>,
                  culoom::ThisFile>
          loop{base, wide, f};
      auto ran = culoom::start(loop, __FILE__, __LINE__,
                               culoom::Options().pointer(loop.wide, &wide))) {
  } else
  // culoom-end
  for (int level = 1; level < 4; ++level)
    for (int i = 0; i < int(std::exp(level * std::log(base)) + 0.25); ++i)
      wide[i] = wide[i] + f[level] * f[level + 1] + 1.f;
  std::printf("%g\n", wide[3]);
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <unsigned long x_rows, class> struct targets_loop {
  int rows;
  const int *target;
  int *x;
  int *sums;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::Splits,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("target", target)
        .reads(Int(rows) >= 1, {{1, {0, Int(rows) - 1}}});
    region.array("x", x).reads(Int(rows) >= 1, {{1, {0, Int(rows) - 1}}});
    region.array("sums", sums)
        .reads(Int(rows) >= 1, {{1, {0, Int(rows) - 1}}})
        .writes(Int(rows) >= 1, {{1, {0, Int(rows) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, rows)))
                      .loop(culoom::nest(culoom::below<int>(0, rows))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(culoom::nest(culoom::below<int>(0, rows)), culoom::reducing(),
                 [&]([[maybe_unused]] int r) {
                   auto sums_kept = sums[r];
                   [[maybe_unused]] const auto sums_old = sums_kept;
                   team.loop(
                       culoom::nest(culoom::below<int>(0, rows)),
                       culoom::reducing(culoom::sumOf(sums_kept)),
                       [&, &sums_kept = culoom::wrapping(sums_kept)](
                           [[maybe_unused]] int c, const auto &target_c) {
                         if (target_c > r)
                           sums_kept += x[c];
                       },
                       culoom::reading(
                           [&]([[maybe_unused]] int c) { return &target[c]; }));
                   if (!team.leader())
                     return;
                   if (culoom::differs(sums_kept, sums_old))
                     sums[r] = sums_kept;
                 });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < rows; ++r)
      for (int c = 0; c < rows; ++c)
        if (target[c] > r)
          sums[r] += x[c];
  }

  void describeResults(culoom::Results &results) { results.array(sums); }
};
// culoom-end
void targets(int rows, const int *target, int *sums) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (targets_loop<std::extent_v<std::remove_reference_t<decltype(x)>>,
                   culoom::ThisFile>
          loop{rows, target, x, sums};
      auto ran = culoom::start(loop, __FILE__, __LINE__,
                               culoom::Options()
                                   .pointer(loop.target, &target)
                                   .pointer(loop.sums, &sums))) {
  } else
  // culoom-end
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < rows; ++c)
      if (target[c] > r)
        sums[r] += x[c];
}

int share(int amount, int parts) { return (amount + parts - 1) / parts; }
// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <unsigned long x_rows, unsigned long z_rows, class>
struct speculation_loop {
  int n;
  int groups;
  int *x;
  int *z;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::Splits,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(
        Int(groups) >= 1 && Int(n) >= 1 &&
            culoom::quotient(Int(groups) + 7, Int(groups)) >= 1,
        {{1,
          {0, Int(n) + culoom::quotient(Int(groups) + 7, Int(groups)) - 2}}});
    region.array("z", z).fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, n)))
                      .loop(culoom::nest(
                          culoom::below<int>(0, groups),
                          culoom::below<int>(0, n).Trips &&
                                  culoom::below<int>(0, groups).Trips
                              ? culoom::below<int>(0, share_device(8, groups))
                              : culoom::Unreached()))
                      .packing(x));
  }

  static __host__ __device__ int share_device(int amount, int parts) {
    return (amount + parts - 1) / parts;
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int r) {
          int sum = 0;
          team.loop(
              culoom::nest(culoom::below<int>(0, groups),
                           culoom::below<int>(0, groups).Trips
                               ? culoom::below<int>(0, share_device(8, groups))
                               : culoom::Unreached()),
              culoom::reducing(culoom::sumOf(sum)),
              [&, &sum = culoom::wrapping(sum)](
                  [[maybe_unused]] int k, [[maybe_unused]] int j,
                  const auto &x_j) { sum += x_j * k; },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int k, [[maybe_unused]] int j) {
                    return &x[r + j];
                  }));
          if (!team.leader())
            return;
          z[r] = sum;
        });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < n; ++r) {
      int sum = 0;
      for (int k = 0; k < groups; ++k)
        for (int j = 0; j < share_device(8, groups); ++j)
          sum += x[r + j] * k;
      z[r] = sum;
    }
  }

  void describeResults(culoom::Results &results) { results.array(z); }
};
// culoom-end
// culoom-begin(1): generated from the loop below; edits are lost
template <unsigned long x_rows, unsigned long links_rows, class>
struct speculation_loop2 {
  bool all;
  int n;
  int *x;
  int *links;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(n) >= 1, {{1, {0, Int(x_rows) - 1}}});
    region.array("links", links).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(links));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    using Int = culoom::Int;
    [[maybe_unused]] const auto x_within =
        culoom::readerWithin(x, 0, Int(x_rows) - 1);
    team.loop(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(culoom::allOf(all)),
        [&]([[maybe_unused]] int i, const auto &links_i) {
          all = all && x_within(&x[links_i]) != 5;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &links[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      all = all && x[links[i]] != 5;
  }

  void describeResults(culoom::Results &results) { results.scalar("all", all); }
};
// culoom-end
void speculation(int groups, int n) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (speculation_loop<std::extent_v<std::remove_reference_t<decltype(x)>>,
                       std::extent_v<std::remove_reference_t<decltype(z)>>,
                       culoom::ThisFile>
          loop{n, groups, x, z};
      auto ran = culoom::start(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int r = 0; r < n; ++r) {
    int sum = 0;
    for (int k = 0; k < groups; ++k)
      for (int j = 0; j < share(8, groups); ++j)
        sum += x[r + j] * k;
    z[r] = sum;
  }
  bool all = true;
// culoom-replaces(1): #pragma culoom map_reduce
  if (speculation_loop2<std::extent_v<std::remove_reference_t<decltype(x)>>,
                        std::extent_v<std::remove_reference_t<decltype(links)>>,
                        culoom::ThisFile>
          loop{all, n, x, links};
      auto ran = culoom::start(loop, __FILE__, __LINE__,
                               culoom::Options().result(loop.all, &all))) {
    if (ran.changed(loop.all))
      all = loop.all;
  } else
  // culoom-end
  for (int i = 0; i < n; ++i)
    all = all && x[links[i]] != 5;
  y[0] += all;
  show("speculation");
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <unsigned long x_rows, unsigned long y_rows, class>
struct steering_loop {
  float end;
  float rate;
  float shift;
  int *x;
  int *y;
  int steering_loop_value1 = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    steering_loop_value1 = static_cast<int>(Int((int)((end * rate) + shift)));
    region.array("x", x).reads(Int(steering_loop_value1) >= 1,
                               {{1, {0, Int(steering_loop_value1) - 1}}});
    region.array("y", y).fills(Int(steering_loop_value1) >= 1,
                               {{1, {0, Int(steering_loop_value1) - 1}}});
    region.mayCoincide(&x, &y);
  }

  void launchKernels(culoom::Region &region) {
    region.launch(
        Kernel1(), *this,
        culoom::Shape()
            .loop(culoom::nest(culoom::below<int>(
                0, int((void(end * rate + shift), steering_loop_value1)))))
            .packing(x, y));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(
            0, int((void(end * rate + shift), steering_loop_value1)))),
        culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &x_i, auto &y_i) { y_i = x_i; },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &x[i]; }),
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &y[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < int((void(end * rate + shift), steering_loop_value1));
         ++i)
      y[i] = x[i];
  }

  void describeResults(culoom::Results &results) {
    results.array(y, culoom::Steered);
  }
};
// culoom-end
// culoom-begin(1): generated from the loop below; edits are lost
template <unsigned long f_rows, unsigned long y_rows, class>
struct steering_loop2 {
  int kept;
  int n;
  float *f;
  float rate;
  float shift;
  float end;
  int *y;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::HasResults | culoom::Scans,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("f", f).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("y", y).writes(Int(n) >= 1, {{1, {0, Int(y_rows) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(f));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.scanGridOutOfPlace(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(culoom::sumOf(kept)),
        [&, &kept = culoom::wrapping(kept)]([[maybe_unused]] int i,
                                            [[maybe_unused]] auto &f_i,
                                            [[maybe_unused]] auto &once) {
          [[maybe_unused]] float level = f_i * rate;
          level += shift;
          if (once(level * end + 1 > 40))
            kept++;
        },
        [&]([[maybe_unused]] int i, const auto &f_i,
            [[maybe_unused]] auto &once) {
          float level = f_i * rate;
          level += shift;
          if (once(level * end + 1 > 40))
            y[kept++] = i;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &f[i]; }),
        culoom::once<bool>());
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i) {
      float level = f[i] * rate;
      level += shift;
      if (level * end + 1 > 40)
        y[kept++] = i;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(y, culoom::Steered);
    results.scalar("kept", kept, culoom::Steered);
  }
};
// culoom-end
void steering(int n, float end, float rate, float shift) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (steering_loop<std::extent_v<std::remove_reference_t<decltype(x)>>,
                    std::extent_v<std::remove_reference_t<decltype(y)>>,
                    culoom::ThisFile>
          loop{end, rate, shift, x, y};
      auto ran = culoom::start(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int i = 0; i < int(end * rate + shift); ++i)
    y[i] = x[i];
  int kept = 0;
// culoom-replaces(1): #pragma culoom map_reduce
  if (steering_loop2<std::extent_v<std::remove_reference_t<decltype(f)>>,
                     std::extent_v<std::remove_reference_t<decltype(y)>>,
                     culoom::ThisFile>
          loop{kept, n, f, rate, shift, end, y};
      auto ran = culoom::start(loop, __FILE__, __LINE__,
                               culoom::Options().result(loop.kept, &kept))) {
    if (ran.changed(loop.kept))
      kept = loop.kept;
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    float level = f[i] * rate;
    level += shift;
    if (level * end + 1 > 40)
      y[kept++] = i;
  }
  z[0] += kept;
  show("steering");
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct addresses_loop {
  int n;
  int *cells;
  int **where;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("cells", cells)
        .inPlace()
        .fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("where", where).fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(cells, where));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int i, auto &cells_i, auto &where_i) {
          cells_i = i;
          where_i = cells + i;
        },
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &cells[i]; }),
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &where[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i) {
      cells[i] = i;
      where[i] = cells + i;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(cells);
    results.array(where);
  }
};
// culoom-end
void addresses(int n, int *cells, int **where) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (addresses_loop<culoom::ThisFile> loop{n, cells, where};
      auto ran = culoom::start(loop, __FILE__, __LINE__,
                               culoom::Options()
                                   .pointer(loop.cells, &cells)
                                   .pointer(loop.where, &where))) {
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    cells[i] = i;
    where[i] = cells + i;
  }
}

#ifdef ORIGINAL
long long dot(const int (&a)[Size], const int (&b)[Size]) {
  long long sum = 0;
  for (int i = 0; i < Size; ++i)
    sum += 1LL * a[i] * b[i];
  return sum;
}
#else
// culoom-replaces(1): #pragma culoom einsum("i,i->")
#include <culoom/einsum.cuh>
// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class total_type, int i_size, class T, unsigned long a_rows,
          unsigned long b_rows, class a_factor, class b_factor, class>
struct dot_loop {
  total_type total;
  const T *a;
  const T *b;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a).reads(Int(i_size) >= 1, {{1, {0, Int(i_size) - 1}}});
    region.array("b", b).reads(Int(i_size) >= 1, {{1, {0, Int(i_size) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, i_size)))
                      .packing(a, b));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, i_size)),
        culoom::reducing(culoom::sumOf(total)),
        [&, &total = culoom::wrapping(total)](
            [[maybe_unused]] int i, const auto &a_i, const auto &b_i) {
          total += a_factor(a_i) * b_factor(b_i);
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &a[i]; }),
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &b[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < i_size; ++i)
      total += a_factor(a[i]) * b_factor(b[i]);
  }

  void describeResults(culoom::Results &results) {
    results.scalar("total", total);
  }
};
// culoom-end
template <class T>
long long dot([[maybe_unused]] const T (&a)[Size],
              [[maybe_unused]] const T (&b)[Size]) {
  const int i_size = culoom::sizeAs<int>(
      std::extent_v<std::remove_reference_t<decltype(a)>, 0>);
  if (i_size != culoom::sizeAs<long long>(
                    std::extent_v<std::remove_reference_t<decltype(b)>, 0>))
    culoom::rejectSizes(__FILE__, __LINE__);
  using Total = long long;
  Total result{};
  using a_factor = culoom::FactorOf<Total, decltype(a)>;
  using b_factor = culoom::FactorOf<Total, decltype(b)>;
  Total total = Total(0);
// culoom-replaces(1): #pragma culoom map_reduce
  if (dot_loop<culoom::Capture<decltype(total)>, i_size, T,
               std::extent_v<std::remove_reference_t<decltype(a)>>,
               std::extent_v<std::remove_reference_t<decltype(b)>>, a_factor,
               b_factor, culoom::ThisFile>
          loop{total, a, b};
      auto ran = culoom::start(loop, __FILE__, __LINE__,
                               culoom::Options().result(loop.total, &total))) {
    if (ran.changed(loop.total))
      total = loop.total;
    static_assert(
        culoom::IsLike<T, int> && culoom::IsLike<a_factor, long long> &&
            culoom::IsLike<b_factor, long long> &&
            culoom::IsLike<culoom::Capture<decltype(total)>, long long>,
        "the kernel was generated for other types: run culoom again");
  } else
  // culoom-end
  for (int i = 0; i < i_size; ++i)
    total += a_factor(a[i]) * b_factor(b[i]);
  result = total;
  return result;
}
// culoom-end
template <class T> long long dot(const T (&a)[Size], const T (&b)[Size]);
#endif

int main() {
  for (int i = 0; i < Size; ++i)
    x[i] = i % 13, f[i] = float(i % 17), links[i] = (i * 7) % Size;
  static Cell cells[Size], given{5, 0};
  objects(2, &given, cells);
  bounds(2.f, 8.f, 1.f);
  bounds(2., 4., 1.);
  static double wide[125];
  levels(5, wide);
  targets(Size, links, y);
  speculation(3, Size);
  steering(Size, 2, 8, 1);
  int *managed, **where;
  cudaMallocManaged(&managed, Size * sizeof(int));
  cudaMallocManaged(&where, Size * sizeof(int *));
  addresses(Size, managed, where);
  std::printf("%d %lld\n", *where[9], dot(links, links));
}
