#include <algorithm>
#include <cstdio>
#include <numeric>
#include <utility>
#include <vector>

using Rows = std::vector<std::vector<float>>;

class Sum {
public:
  Sum(int low = 0, int high = 0) : parts{low, high} {}
  Sum &operator+=(const Sum &other) {
    for (int k = 0; k < 2; ++k)
      parts[k] += other.parts[k];
    return *this;
  }
  int both() const { return parts[0] * 1000 + parts[1]; }

private:
  int parts[2];
};

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
struct objects_loop_type1;
// Names a private member for the copies of its class's methods.
struct objects_loop_key1 {};
__host__ __device__ constexpr auto memberOf(objects_loop_key1);
template <auto Member> struct objects_loop_key1_opening {
  friend __host__ __device__ constexpr auto memberOf(objects_loop_key1) {
    return Member;
  }
};
template struct objects_loop_key1_opening<&Sum::parts>;
CULOOM_BEGIN_LOCAL_TYPES
template <class x_type, class ranges_type_key, class pairs_type, class>
struct objects_loop {
  using ranges_type = culoom::Revealed<ranges_type_key>;
  static constexpr bool HasRevealedTypes = true;
  Sum total;
  unsigned long x_size;
  x_type x;
  ranges_type ranges;
  pairs_type pairs;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     40>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(x_size) >= 1, {{1, {0, Int(x_size) - 1}}});
    region.array("ranges", ranges)
        .fills(Int(x_size) >= 1, {{1, {0, Int(x_size) - 1}}});
    region.array("pairs", pairs)
        .fills(Int(x_size) >= 1, {{1, {0, Int(x_size) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(
        Kernel1(), *this,
        culoom::Shape().loop(culoom::nest(culoom::below<size_t>(0, x_size))));
  }

  static __host__ __device__ Sum make_Sum_device([[maybe_unused]] int low,
                                                 [[maybe_unused]] int high) {
    auto self2 = culoom::blank<Sum>();
    culoom::overwrite((self2.*memberOf(objects_loop_key1())), {low, high});
    return self2;
  }

  template <class self_type>
  static __host__ __device__ Sum &
  operator_device([[maybe_unused]] self_type &&self,
                  [[maybe_unused]] const Sum &other) {
    for (int k = 0; k < 2; ++k)
      (self.*memberOf(objects_loop_key1()))[k] +=
          (other.*memberOf(objects_loop_key1()))[k];
    return *(&self);
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    auto total_mark = culoom::foldWith([&](auto left, auto right) {
      operator_device(left, right);
      return left;
    });
    team.loop(culoom::nest(culoom::below<size_t>(0, x_size)),
              culoom::reducing(culoom::commutingFoldOf(total_mark, total)),
              [&]([[maybe_unused]] size_t i) {
                ranges[i] = {x[i], x[i] + 1};
                culoom::overwrite(pairs[i], culoom::makePair(x[i], 2));
                const std::pair<int, int> own =
                    culoom::pairOf<std::pair<int, int>>(x[i], 1);
                total_mark(total, make_Sum_device(own.first, own.second));
              });
  }

  __device__ void runInOrder() {
    for (size_t i = 0; i < x_size; ++i) {
      ranges[i] = {x[i], x[i] + 1};
      culoom::overwrite(pairs[i], culoom::makePair(x[i], 2));
      const std::pair<int, int> own =
          culoom::pairOf<std::pair<int, int>>(x[i], 1);
      operator_device(total, make_Sum_device(own.first, own.second));
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(ranges)
        .member(".first",
                [](auto &value) {
                  return culoom::Member<decltype(value.first)>{&value.first};
                })
        .member(".last", [](auto &value) {
          return culoom::Member<decltype(value.last)>{&value.last};
        });
    results.array(pairs);
    results.scalar("total", total).folded();
  }
};
CULOOM_END_LOCAL_TYPES
// culoom-end
int objects(std::vector<int> &x) {
  struct Range {
    int first, last;
  };
  std::vector<Range> ranges(x.size());
  std::vector<std::pair<int, int>> pairs(x.size());
  Sum total;
// culoom-replaces(1): #pragma culoom map_reduce
  if (culoom::Conceal<objects_loop_type1,
                      culoom::Capture<decltype(ranges.data())>>()) {
  } else if (objects_loop<
                 culoom::Capture<decltype(x.data())>, objects_loop_type1,
                 culoom::Capture<decltype(pairs.data())>, culoom::ThisFile>
                 loop{total, x.size(), x.data(), ranges.data(), pairs.data()};
             auto ran = culoom::start(loop, __FILE__, __LINE__,
                                      culoom::Options()
                                          .writing("total", &total)
                                          .result(loop.total, &total))) {
    if (ran.changed(loop.total))
      total = loop.total;
    static_assert(
        culoom::IsExactly<culoom::Capture<decltype(pairs.data())>,
                          std::pair<int, int> *> &&
            culoom::isNamed<culoom::Capture<decltype(ranges.data())>>(
                "Range") &&
            culoom::IsExactly<culoom::Capture<decltype(x.data())>, int *>,
        "the kernel was generated for other types: run culoom again");
  } else
  // culoom-end
  for (size_t i = 0; i < x.size(); ++i) {
    ranges[i] = {x[i], x[i] + 1};
    pairs[i] = std::make_pair(x[i], 2);
    const std::pair<int, int> own(x[i], 1);
    total += Sum(own.first, own.second);
  }
  return total.both() + ranges[5].last + pairs[6].first;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class a_type, class b_type, class c_type, class>
struct multiply_loop {
  int n;
  a_type a;
  b_type b;
  c_type c;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByColumns | culoom::Splits, 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a).reused().holdsRows(a, false).reads(
        Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("b", b).reused().holdsRows(b, false).reads(
        Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("c", c).reused().holdsRows(c, true).reads(
        Int(n) >= 1, {{1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    if (!(region.hasEvenRows(&a) && region.hasEvenRows(&b) &&
          culoom::contract<culoom::OneWordKept | culoom::LeftAlongTrips |
                           culoom::CheapTrips>(
              region, Kernel1(), *this,
              culoom::Planes(culoom::nest(),
                             culoom::nest(culoom::below<int>(0, n)),
                             culoom::nest(culoom::below<int>(0, n))),
              culoom::nest(culoom::below<int>(0, n)).size(),
              culoom::RowPointer<decltype(a)>(),
              culoom::RowPointer<decltype(b)>())))
      region.launch(
          Kernel1(), *this,
          culoom::Shape()
              .outputs(culoom::nest(culoom::below<int>(0, n),
                                    culoom::below<int>(0, n)))
              .loop(culoom::nest(culoom::below<int>(0, n)))
              .packingBytes(
                  culoom::PointeeBytes<culoom::RowPointer<decltype(a)>>));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, n), culoom::below<int>(0, n)),
        culoom::reducing(),
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
          float sum = 0;
          team.loop(
              culoom::nest(culoom::below<int>(0, n)),
              culoom::reducing(culoom::sumOf(sum)),
              [&]([[maybe_unused]] int k, const auto &a_rows_k,
                  const auto &b_rows_k) { sum += a_rows_k * b_rows_k; },
              culoom::reading<culoom::Along>([&]([[maybe_unused]] int k) {
                return &culoom::row(a[i])[k];
              }),
              culoom::reading<culoom::Across>([&]([[maybe_unused]] int k) {
                return &culoom::row(b[k])[j];
              }));
          if (!team.leader())
            return;
          culoom::row(c[i])[j] = sum;
        });
  }

  template <class Tile> __device__ void runTile(Tile tile, Kernel1) {
    tile.run(
        culoom::nest(), culoom::nest(culoom::below<int>(0, n)),
        culoom::nest(culoom::below<int>(0, n)),
        culoom::nest(culoom::below<int>(0, n)),
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j, auto next) {
          [[maybe_unused]] float sum = 0;
          return next(
              [&]([[maybe_unused]] int k) { return &culoom::row(a[i])[k]; },
              [&]([[maybe_unused]] int k) { return &culoom::row(b[k])[j]; },
              [&]([[maybe_unused]] int k, const auto &a_rows_left,
                  const auto &b_rows_right) {
                sum += a_rows_left * b_rows_right;
              },
              sum);
        },
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j, auto kept) {
          [[maybe_unused]] float sum = 0;
          kept.restore(sum);
          culoom::row(c[i])[j] = sum;
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        float sum = 0;
        for (int k = 0; k < n; ++k)
          sum += culoom::row(a[i])[k] * culoom::row(b[k])[j];
        culoom::row(c[i])[j] = sum;
      }
  }

  void describeResults(culoom::Results &results) {
    results.terms(a);
    results.terms(b);
    results.terms(c);
    results.unverifiable("it writes rows of c");
  }
};
// culoom-end
void multiply(int n, const Rows &a, const Rows &b, Rows &c) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (multiply_loop<culoom::Capture<decltype(a.data())>,
                    culoom::Capture<decltype(b.data())>,
                    culoom::Capture<decltype(c.data())>, culoom::ThisFile>
          loop{n, a.data(), b.data(), c.data()};
      auto ran = culoom::start(loop, __FILE__, __LINE__)) {
    static_assert(
        culoom::isNamed<culoom::Capture<decltype(a.data())>>("vector") &&
            culoom::isNamed<culoom::Capture<decltype(b.data())>>("vector") &&
            culoom::isNamed<culoom::Capture<decltype(c.data())>>("vector"),
        "the kernel was generated for other types: run culoom again");
  } else
  // culoom-end
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < n; ++k)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

// culoom-begin(1): generated
#include <culoom/loops.cuh>
// culoom-end
// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct firstAbove_loop {
  float total;
  int n;
  float *const *same;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::Splits |
                                     culoom::HasTotals | culoom::HasResults,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("same", same)
        .reused()
        .pointsToRows(same, false)
        .reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.inspectRows(&same, [&](culoom::Inspection &inspection) {
      for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1) {
        if (Int(i_0) >= 0) {
          inspection.touch(Int(culoom::RowPitch) * Int(i_0));
          inspection.touch(Int(culoom::RowPitch) * Int(i_0) + Int(i_0));
        }
      }
    });
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, n)))
                      .loopOfAbout(culoom::quotient(Int(n) + 1, 2)));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(culoom::sumOf(total)), [&]([[maybe_unused]] int i) {
          team.loop(
              culoom::nest(culoom::upTo<int>(0, i)), culoom::reducing(),
              [&]([[maybe_unused]] int j, const auto &same_j) {
                total += same_j[j];
              },
              culoom::reading<culoom::Across>(
                  [&]([[maybe_unused]] int j) { return &same[i]; }));
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j <= i; ++j)
        total += same[i][j];
  }

  void describeResults(culoom::Results &results) {
    results.scalar("total", total, culoom::Regrouped);
    results.terms(same);
    results.unverifiable("it reads rows of same");
  }
};
// culoom-end
// culoom-begin(1): generated from the region below; edits are lost
#include <culoom/program.cuh>
template <class rows_type, class> struct firstAbove_loop2 {
  int i_stop;
  int i_from;
  int i_to;
  rows_type rows;
  float limit;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("rows", rows)
        .holdsRows(rows, false)
        .searchesRows()
        .reads(Int(i_to) >= Int(i_from) + 1,
               {{1, {Int(i_from), Int(i_to) - 1}}});
    region.inspectRows(&rows, [&](culoom::Inspection &inspection) {
      for (Int i_0 = Int(i_from); i_0 <= Int(i_to) - 1; i_0 += 1) {
        inspection.touch(Int(culoom::RowPitch) * Int(i_0) + 1);
      }
    });
    region.inspectorsUse(i_stop, i_from, i_to, rows, limit);
  }

  void launchKernels(culoom::Region &region) {
    if (true) {
      region.launch(
          Kernel1(), *this,
          culoom::Shape().loop(culoom::nest(culoom::below<int>(i_from, i_to))));
    } else {
      i_stop = i_from;
    }
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(i_from, i_to)),
        culoom::reducing(culoom::minimumOf(i_stop)),
        [&]([[maybe_unused]] int i, const auto &rows_rows_i) {
          if (rows_rows_i > limit) {
            if (i < i_stop)
              i_stop = i;
            return;
          }
        },
        culoom::reading(
            [&]([[maybe_unused]] int i) { return &culoom::row(rows[i])[1]; }));
  }

  __device__ void runInOrder() {
    if (false) {
      for (int i = i_from; i < i_to; ++i) {
        if (culoom::row(rows[i])[1] > limit) {
          if (i < i_stop)
            i_stop = i;
          continue;
        }
      }
    } else {
      i_stop = i_from;
    }
  }

  void describeResults(culoom::Results &results) {
    results.scalar("i_stop", i_stop);
    results.unverifiable("it is a search");
  }
};
// culoom-end
int firstAbove(int n, const Rows &rows, float *const *same, float limit) {
  float total = 0;
// culoom-replaces(1): #pragma culoom map_reduce
  if (firstAbove_loop<culoom::ThisFile> loop{total, n, same};
      auto ran = culoom::start(loop, __FILE__, __LINE__,
                               culoom::Options().result(loop.total, &total))) {
    if (ran.changed(loop.total))
      total = loop.total;
  } else
  // culoom-end
  for (int i = 0; i < n; ++i)
    for (int j = 0; j <= i; ++j)
      total += same[i][j];
// culoom-replaces(1): #pragma culoom map_reduce
  if constexpr (true) {
  // culoom-replaces(1): #pragma culoom map_reduce
    if (auto data_region = culoom::enter(__FILE__, __LINE__)) {
      culoom::Search search2;
      for (int i = 0; i <= n - 1; ++i) {
        while (search2.next(i, 1, culoom::past(long(n - 1), 1))) {
          const int i_from = i, i_to = search2.end(i_from);
          int i_stop = i_to;
          {
            auto suspension = data_region.suspend();
            if (firstAbove_loop2<culoom::Capture<decltype(rows.data())>,
                                 culoom::ThisFile>
                    loop{i_stop, i_from, i_to, rows.data(), limit};
                auto ran = culoom::start(loop, __FILE__, __LINE__,
                                         culoom::Options()
                                             .within(data_region)
                                             .result(loop.i_stop, &i_stop))) {
              if (ran.changed(loop.i_stop))
                i_stop = loop.i_stop;
              static_assert(
                  culoom::isNamed<culoom::Capture<decltype(rows.data())>>(
                      "vector"),
                  "the kernel was generated for other types: run culoom again");
            } else if (culoom::inParallel()) {
              for (int i = i_from; i < i_to; ++i) {
                if (rows[i][1] > limit) {
                  if (i < i_stop)
                    i_stop = i;
                  continue;
                }
              }
            } else {
              i_stop = i_from;
            }
          }
          i = search2.reach(i_stop);
        }
        if (!(i <= n - 1))
          break;
        if (data_region.reading(rows[i][1]) > limit)
          return i + int(total);
      }
    } else
    // culoom-end
    {
      culoom::Search search2;
      for (int i = 0; i <= n - 1; ++i) {
        while (search2.next(i, 1, culoom::past(long(n - 1), 1))) {
          const int i_from = i, i_to = search2.end(i_from);
          int i_stop = i_to;
          if (culoom::inParallel()) {
            for (int i = i_from; i < i_to; ++i) {
              if (rows[i][1] > limit) {
                if (i < i_stop)
                  i_stop = i;
                continue;
              }
            }
          } else {
            i_stop = i_from;
          }
          i = search2.reach(i_stop);
        }
        if (!(i <= n - 1))
          break;
        if (rows[i][1] > limit)
          return i + int(total);
      }
    }
  } else
  // culoom-end
  for (int i = 0; i <= n - 1; ++i)
    if (rows[i][1] > limit)
      return i + int(total);
  return -1;
}

// culoom-begin(1): generated
#include <culoom/loops.cuh>
// culoom-end
// culoom-begin(1): generated from the region below; edits are lost
#include <culoom/program.cuh>
template <class> struct iterators_loop {
  int i_stop2;
  int i_from2;
  int i_to2;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     24>;

  void describeArrays(culoom::Region &) {}

  void launchKernels(culoom::Region &region) {
    if (true) {
      region.launch(Kernel1(), *this,
                    culoom::Shape().loop(
                        culoom::nest(culoom::below<int>(i_from2, i_to2))));
    } else {
      i_stop2 = i_from2;
    }
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    culoom::Mark<1> i_stop2_mark;
    team.loop(culoom::nest(culoom::below<int>(i_from2, i_to2)),
              culoom::reducing(
                  culoom::firstOf(culoom::Less(), i_stop2_mark, i_stop2)),
              [&]([[maybe_unused]] int i) {
                if (true) {
                  if (i_stop2_mark(i < i_stop2, i))
                    i_stop2 = i;
                  return;
                }
              });
  }

  __device__ void runInOrder() {
    if (false) {
      for (int i = i_from2; i < i_to2; ++i) {
        if (true) {
          if (i < i_stop2)
            i_stop2 = i;
          continue;
        }
      }
    } else {
      i_stop2 = i_from2;
    }
  }

  void describeResults(culoom::Results &results) {
    results.scalar("i_stop2", i_stop2);
    results.unverifiable("it is a search");
  }
};
// culoom-end
// culoom-begin(1): generated from the region below; edits are lost
template <class> struct iterators_loop2 {
  int i_stop3;
  int i_from3;
  int i_to3;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     24>;

  void describeArrays(culoom::Region &) {}

  void launchKernels(culoom::Region &region) {
    if (true) {
      region.launch(Kernel1(), *this,
                    culoom::Shape().loop(
                        culoom::nest(culoom::below<int>(i_from3, i_to3))));
    } else {
      i_stop3 = i_from3;
    }
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    culoom::Mark<1> i_stop3_mark;
    team.loop(culoom::nest(culoom::below<int>(i_from3, i_to3)),
              culoom::reducing(
                  culoom::firstOf(culoom::Less(), i_stop3_mark, i_stop3)),
              [&]([[maybe_unused]] int i) {
                if (true) {
                  if (i_stop3_mark(i < i_stop3, i))
                    i_stop3 = i;
                  return;
                }
              });
  }

  __device__ void runInOrder() {
    if (false) {
      for (int i = i_from3; i < i_to3; ++i) {
        if (true) {
          if (i < i_stop3)
            i_stop3 = i;
          continue;
        }
      }
    } else {
      i_stop3 = i_from3;
    }
  }

  void describeResults(culoom::Results &results) {
    results.scalar("i_stop3", i_stop3);
    results.unverifiable("it is a search");
  }
};
// culoom-end
// culoom-begin(1): generated from the region below; edits are lost
template <class> struct iterators_loop3 {
  int best;
  int least;
  int n;
  bool seeded;
  const int *x;
  bool seeded2;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     48>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x)
        .reused()
        .reads(Int(n) >= 1 && Int(seeded) == 1, {{1, {0, Int(n) - 1}}})
        .reads(Int(n) >= 1 && Int(seeded) == 1, {{1, {Int(best), Int(best)}}})
        .reads(Int(n) >= 1 && Int(seeded2) == 1, {{1, {0, Int(n) - 1}}})
        .reads(Int(n) >= 1 && Int(seeded2) == 1,
               {{1, {Int(least), Int(least)}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape().loop(culoom::nest(culoom::below<int>(0, n))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    culoom::Mark<1> best_mark;
    culoom::Mark<1> least_mark;
    team.loop(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(
            culoom::firstOf(
                [&](auto left, auto right) { return x[left] > x[right]; },
                best_mark, best),
            culoom::firstOf(
                [&](auto left2, auto right2) { return x[left2] < x[right2]; },
                least_mark, least)),
        [&]([[maybe_unused]] int i) {
          if (best_mark(seeded && (x[i] > x[best]), i))
            best = i;
          if (least_mark(seeded2 && (x[i] < x[least]), i))
            least = i;
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i) {
      if (seeded && (x[i] > x[best]))
        best = i;
      if (seeded2 && (x[i] < x[least]))
        least = i;
    }
  }

  void describeResults(culoom::Results &results) {
    results.scalar("best", best);
    results.scalar("least", least);
  }
};
// culoom-end
// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class first_at_first_type, class first_data_type, class out_data_type,
          class out_at_first_type, class>
struct iterators_loop4 {
  long first_at;
  long out_at;
  first_at_first_type first_at_first;
  long last_at;
  first_data_type first_data;
  out_data_type out_data;
  out_at_first_type out_at_first;

  static constexpr bool NeedsScratch = false, ReturnsScalars = true;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("first_data", first_data)
        .reads(Int(last_at) >= Int(first_at_first) + 1,
               {{1, {Int(first_at_first), Int(last_at) - 1}}});
    region.array("out_data", out_data)
        .fills(Int(last_at) >= Int(first_at_first) + 1,
               {{1,
                 {Int(out_at_first), Int(last_at) + Int(out_at_first) -
                                         Int(first_at_first) - 1}}});
    region.walksUp();
    region.assume(Int(last_at) >= Int(first_at_first),
                  "a loop starts past its end");
  }

  void launchKernels(culoom::Region &region) {
    do {
      region.launch(
          Kernel1(), *this,
          culoom::Shape()
              .loop(culoom::nest(culoom::below<long>(first_at_first, last_at)))
              .packing(first_data, out_data));
      first_at = culoom::below<long>(first_at_first, last_at).after();
    } while (false);
    out_at = (out_at_first + (first_at - first_at_first));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<long>(first_at_first, last_at)),
        culoom::reducing(),
        [&]([[maybe_unused]] long first_at, const auto &first_data_first_at,
            auto &out_data_first_at) {
          out_data_first_at = first_data_first_at + 1;
        },
        culoom::reading<culoom::Along>([&]([[maybe_unused]] long first_at) {
          return &first_data[first_at];
        }),
        culoom::writing<culoom::Along>([&]([[maybe_unused]] long first_at) {
          return &out_data[(out_at_first + (first_at - first_at_first))];
        }));
  }

  __device__ void runInOrder() {
    for (first_at = first_at_first; first_at != last_at; first_at++) {
      out_data[(out_at_first + (first_at - first_at_first))] =
          first_data[first_at] + 1;
    }
    out_at = (out_at_first + (first_at - first_at_first));
  }

  void describeResults(culoom::Results &results) {
    results.array(out_data);
    results.scalar("first_at", first_at);
    results.scalar("out_at", out_at);
  }
};
// culoom-end
template <class Iterator>
int iterators(Iterator first, Iterator last, Iterator out) {
  int best = -1, least = -1;
  const int n = int(last - first);
  const int *x = &*first;
// culoom-replaces(1): #pragma culoom map_reduce
  if constexpr (std::is_same_v<
                    Iterator,
                    __gnu_cxx::__normal_iterator<
                        int *, std::vector<int, std::allocator<int>>>>) {
    // culoom-replaces(1): #pragma culoom map_reduce
    if (auto data_region = culoom::enter(__FILE__, __LINE__)) {
      static_assert(
          (std::is_same_v<Iterator,
                          __gnu_cxx::__normal_iterator<
                              int *, std::vector<int, std::allocator<int>>>>),
          "the region was generated for other types: run culoom again");
      bool seeded = !(best < 0);
      if (!seeded) {
        {
          culoom::Search search3;
          for (int i = 0; i < n; ++i) {
            while (search3.next(i, 1, long(n))) {
              const int i_from2 = i, i_to2 = search3.end(i_from2);
              int i_stop2 = i_to2;
              if (iterators_loop<culoom::ThisFile> loop{i_stop2, i_from2,
                                                        i_to2};
                  auto ran =
                      culoom::start(loop, __FILE__, __LINE__,
                                    culoom::Options()
                                        .within(data_region)
                                        .result(loop.i_stop2, &i_stop2))) {
                if (ran.changed(loop.i_stop2))
                  i_stop2 = loop.i_stop2;
              } else if (culoom::inParallel()) {
                for (int i = i_from2; i < i_to2; ++i) {
                  if (true) {
                    if (i < i_stop2)
                      i_stop2 = i;
                    continue;
                  }
                }
              } else {
                i_stop2 = i_from2;
              }
              i = search3.reach(i_stop2);
            }
            if (!(i < n))
              break;
            if (true) {
              best = i;
              seeded = true;
              break;
            }
            {
            }
          }
        }
      }
      {
        bool seeded2 = !(least < 0);
        if (!seeded2) {
          {
            culoom::Search search4;
            for (int i = 0; i < n; ++i) {
              while (search4.next(i, 1, long(n))) {
                const int i_from3 = i, i_to3 = search4.end(i_from3);
                int i_stop3 = i_to3;
                if (iterators_loop2<culoom::ThisFile> loop{i_stop3, i_from3,
                                                           i_to3};
                    auto ran =
                        culoom::start(loop, __FILE__, __LINE__,
                                      culoom::Options()
                                          .within(data_region)
                                          .result(loop.i_stop3, &i_stop3))) {
                  if (ran.changed(loop.i_stop3))
                    i_stop3 = loop.i_stop3;
                } else if (culoom::inParallel()) {
                  for (int i = i_from3; i < i_to3; ++i) {
                    if (true) {
                      if (i < i_stop3)
                        i_stop3 = i;
                      continue;
                    }
                  }
                } else {
                  i_stop3 = i_from3;
                }
                i = search4.reach(i_stop3);
              }
              if (!(i < n))
                break;
              {
              }
              if (true) {
                least = i;
                seeded2 = true;
                break;
              }
            }
          }
        }
        if (iterators_loop3<culoom::ThisFile> loop{best, least, n, seeded, x,
                                                   seeded2};
            auto ran = culoom::start(loop, __FILE__, __LINE__,
                                     culoom::Options()
                                         .within(data_region)
                                         .pointer(loop.x, &x)
                                         .result(loop.best, &best)
                                         .result(loop.least, &least))) {
          if (ran.changed(loop.best))
            best = loop.best;
          if (ran.changed(loop.least))
            least = loop.least;
        } else
          for (int i = 0; i < n; ++i) {
            if (seeded && (x[i] > x[best]))
              best = i;
            if (seeded2 && (x[i] < x[least]))
              least = i;
          }
      }
    } else
    // culoom-end
    {
      bool seeded = !(best < 0);
      if (!seeded) {
        {
          culoom::Search search3;
          for (int i = 0; i < n; ++i) {
            while (search3.next(i, 1, long(n))) {
              const int i_from2 = i, i_to2 = search3.end(i_from2);
              int i_stop2 = i_to2;
              if (culoom::inParallel()) {
                for (int i = i_from2; i < i_to2; ++i) {
                  if (true) {
                    if (i < i_stop2)
                      i_stop2 = i;
                    continue;
                  }
                }
              } else {
                i_stop2 = i_from2;
              }
              i = search3.reach(i_stop2);
            }
            if (!(i < n))
              break;
            if (true) {
              best = i;
              seeded = true;
              break;
            }
            {
            }
          }
        }
      }
      {
        bool seeded2 = !(least < 0);
        if (!seeded2) {
          {
            culoom::Search search4;
            for (int i = 0; i < n; ++i) {
              while (search4.next(i, 1, long(n))) {
                const int i_from3 = i, i_to3 = search4.end(i_from3);
                int i_stop3 = i_to3;
                if (culoom::inParallel()) {
                  for (int i = i_from3; i < i_to3; ++i) {
                    if (true) {
                      if (i < i_stop3)
                        i_stop3 = i;
                      continue;
                    }
                  }
                } else {
                  i_stop3 = i_from3;
                }
                i = search4.reach(i_stop3);
              }
              if (!(i < n))
                break;
              {
              }
              if (true) {
                least = i;
                seeded2 = true;
                break;
              }
            }
          }
        }
        for (int i = 0; i < n; ++i) {
          if (seeded && (x[i] > x[best]))
            best = i;
          if (seeded2 && (x[i] < x[least]))
            least = i;
        }
      }
    }
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    if (best < 0 || x[i] > x[best])
      best = i;
    if (least < 0 || x[i] < x[least])
      least = i;
  }
// culoom-replaces(1): #pragma culoom map_reduce
  if constexpr (std::is_same_v<
                    Iterator,
                    __gnu_cxx::__normal_iterator<
                        int *, std::vector<int, std::allocator<int>>>>) {
    const auto first_start = first;
    auto *const first_data = culoom::addressOf(first_start);
    long first_at = 0;
    const culoom::Cursor first_cursor(first, first_at);
    const long last_at = last - first_start;
    const auto out_start = out;
    auto *const out_data = culoom::addressOf(out_start);
    long out_at = 0;
    const culoom::Cursor out_cursor(out, out_at);
    {
      const auto out_at_first = out_at;
      const auto first_at_first = first_at;
    // culoom-replaces(1): #pragma culoom map_reduce
      if (iterators_loop4<culoom::Capture<decltype(first_at_first)>,
                          culoom::Capture<decltype(first_data)>,
                          culoom::Capture<decltype(out_data)>,
                          culoom::Capture<decltype(out_at_first)>,
                          culoom::ThisFile>
              loop{first_at, out_at, first_at_first, last_at, first_data,
                   out_data, out_at_first};
          auto ran = culoom::start(loop, __FILE__, __LINE__,
                                   culoom::Options()
                                       .writing("first_at", &first_at)
                                       .writing("out_at", &out_at)
                                       .result(loop.first_at, &first_at)
                                       .result(loop.out_at, &out_at))) {
        if (ran.changed(loop.first_at))
          first_at = loop.first_at;
        if (ran.changed(loop.out_at))
          out_at = loop.out_at;
        static_assert(
            culoom::IsLike<culoom::Capture<decltype(first_at_first)>, long> &&
                culoom::IsLike<culoom::Capture<decltype(first_data)>, int *> &&
                culoom::IsLike<culoom::Capture<decltype(out_at_first)>, long> &&
                culoom::IsLike<culoom::Capture<decltype(out_data)>, int *>,
            "the kernel was generated for other types: run culoom again");
      } else
      // culoom-end
      {
        for (first_at = first_at_first; first_at != last_at; first_at++) {
          out_data[(out_at_first + (first_at - first_at_first))] =
              first_data[first_at] + 1;
        }
        out_at = (out_at_first + (first_at - first_at_first));
      }
    }
  } else
  // culoom-end
  while (first != last)
    *out++ = *first++ + 1;
  return best + least + out[-1];
}

// culoom-begin(1): generated
#include <culoom/loops.cuh>
// culoom-end
// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class x_type, class kept_tail_type, class> struct appends_loop {
  long kept_count;
  int n;
  x_type x;
  unsigned long x_size;
  kept_tail_type kept_tail;
  unsigned long kept_tail_size;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::HasResults | culoom::Scans,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x)
        .reused()
        .reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}})
        .reads(Int(n) >= 1, {{1, {0, Int(x_size) - 1}}});
    region.array("kept_tail", kept_tail)
        .writes(Int(n) >= 1, {{1, {0, Int(kept_tail_size) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape().loop(culoom::nest(culoom::below<int>(0, n))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.scanGridOutOfPlace(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(culoom::sumOf(kept_count)),
        [&,
         &kept_count = culoom::wrapping(kept_count)]([[maybe_unused]] int i) {
          for (int j = 0; j < x[i]; ++j)
            if (x[j] == x[i])
              kept_count++;
        },
        [&]([[maybe_unused]] int i) {
          for (int j = 0; j < x[i]; ++j)
            if (x[j] == x[i])
              culoom::slot(kept_tail, kept_tail_size, kept_count++) = i;
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < x[i]; ++j)
        if (x[j] == x[i])
          culoom::slot(kept_tail, kept_tail_size, kept_count++) = i;
  }

  void describeResults(culoom::Results &results) {
    results.array(kept_tail);
    results.scalar("kept_count", kept_count);
  }
};
// culoom-end
// culoom-begin(1): generated from the loop below; edits are lost
template <class x_type, class kept_tail_type, class> struct appends_loop2 {
  long kept_count;
  x_type x;
  unsigned long x_size;
  kept_tail_type kept_tail;
  unsigned long kept_tail_size;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::HasResults | culoom::Scans,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(x_size) >= 1, {{1, {0, Int(x_size) - 1}}});
    region.array("kept_tail", kept_tail)
        .writes(Int(x_size) >= 1, {{1, {0, Int(kept_tail_size) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<long>(0, Int(x_size))))
                      .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    using Int = culoom::Int;
    team.scanGridOutOfPlace(
        culoom::nest(culoom::below<long>(0, Int(x_size))),
        culoom::reducing(culoom::sumOf(kept_count)),
        [&, &kept_count = culoom::wrapping(kept_count)](
            [[maybe_unused]] long each_index,
            [[maybe_unused]] auto &x_each_index) {
          if (x_each_index > 3)
            kept_count++;
        },
        [&]([[maybe_unused]] long each_index, const auto &x_each_index) {
          if (x_each_index > 3)
            culoom::slot(kept_tail, kept_tail_size, kept_count++) =
                x_each_index;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] long each_index) { return &x[each_index]; }));
  }

  __device__ void runInOrder() {
    for (long each_index = 0; each_index < long(x_size); ++each_index)
      if (x[each_index] > 3)
        culoom::slot(kept_tail, kept_tail_size, kept_count++) = x[each_index];
  }

  void describeResults(culoom::Results &results) {
    results.array(kept_tail);
    results.scalar("kept_count", kept_count);
  }
};
// culoom-end
size_t appends(const std::vector<int> &x) {
  std::vector<int> kept;
  const int n = int(x.size());
// culoom-replaces(1): #pragma culoom map_reduce
  if constexpr (true) {
    {
      long kept_count = 0;
      culoom::Tail kept_tail(kept, kept_count, culoom::guessRoom(), x);
      do {

  // culoom-replaces(1): #pragma culoom map_reduce
        if (appends_loop<culoom::Capture<decltype(x.data())>,
                         culoom::Capture<decltype(kept_tail.data())>,
                         culoom::ThisFile>
                loop{kept_count, n, x.data(), x.size(), kept_tail.data(),
                     kept_tail.size()};
            auto ran =
                culoom::start(loop, __FILE__, __LINE__,
                              culoom::Options()
                                  .writing("kept_count", &kept_count)
                                  .result(loop.kept_count, &kept_count))) {
          if (ran.changed(loop.kept_count))
            kept_count = loop.kept_count;
          static_assert(
              culoom::IsLike<culoom::Capture<decltype(kept_tail.data())>,
                             int *> &&
                  culoom::IsLike<culoom::Capture<decltype(x.data())>,
                                 const int *>,
              "the kernel was generated for other types: run culoom again");
        } else
        // culoom-end
        for (int i = 0; i < n; ++i)
          for (int j = 0; j < x[i]; ++j)
            if (x[j] == x[i])
              kept_tail[kept_count++] = i;

      } while (culoom::mustRepeat(kept_tail));
    }
  } else
  // culoom-end
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < x[i]; ++j)
      if (x[j] == x[i])
        kept.push_back(i);
// culoom-replaces(1): #pragma culoom map_reduce
  if constexpr (true) {
    {
      long kept_count = 0;
      culoom::Tail kept_tail(
          kept, kept_count,
          culoom::guessRoom(1 * culoom::tripsOf(long(0), 1, long(x.size()))),
          x);
      do {

  // culoom-replaces(1): #pragma culoom map_reduce
        if (appends_loop2<culoom::Capture<decltype(x.data())>,
                          culoom::Capture<decltype(kept_tail.data())>,
                          culoom::ThisFile>
                loop{kept_count, x.data(), x.size(), kept_tail.data(),
                     kept_tail.size()};
            auto ran =
                culoom::start(loop, __FILE__, __LINE__,
                              culoom::Options()
                                  .writing("kept_count", &kept_count)
                                  .result(loop.kept_count, &kept_count))) {
          if (ran.changed(loop.kept_count))
            kept_count = loop.kept_count;
          static_assert(
              culoom::IsLike<culoom::Capture<decltype(kept_tail.data())>,
                             int *> &&
                  culoom::IsLike<culoom::Capture<decltype(x.data())>,
                                 const int *>,
              "the kernel was generated for other types: run culoom again");
        } else
        // culoom-end
        for (const int each : x)
          if (each > 3)
            kept_tail[kept_count++] = each;

      } while (culoom::mustRepeat(kept_tail));
    }
  } else
  // culoom-end
  for (const int each : x)
    if (each > 3)
      kept.push_back(each);
  return kept.size() + kept[3];
}

// culoom-begin(1): generated
#include <culoom/loops.cuh>
// culoom-end
// culoom-begin(1): generated from the region below; edits are lost
#include <culoom/program.cuh>
template <class x_type, class> struct algorithms_loop {
  int min_element_best;
  unsigned long x_size;
  x_type x;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(x_size) >= 1, {{1, {0, Int(x_size) - 1}}});
    region.assume(Int(x_size) <= 9223372036854775807, "an index wraps");
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<long>(0, long(x_size))))
                      .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<long>(0, long(x_size))),
        culoom::reducing(culoom::minimumOf(min_element_best)),
        [&]([[maybe_unused]] long i3, const auto &x_i3) {
          if (x_i3 < min_element_best) {
            min_element_best = x_i3;
          }
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] long i3) { return &x[i3]; }));
  }

  __device__ void runInOrder() {
    for (long i3 = 0; i3 < long(x_size); ++i3) {
      if (x[i3] < min_element_best) {
        min_element_best = x[i3];
      }
    }
  }

  void describeResults(culoom::Results &results) {
    results.scalar("min_element_best", min_element_best);
  }
};
// culoom-end
// culoom-begin(1): generated from the region below; edits are lost
template <class x_type, class> struct algorithms_loop2 {
  int max_element_best;
  unsigned long x_size;
  x_type x;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(x_size) >= 1, {{1, {0, Int(x_size) - 1}}});
    region.assume(Int(x_size) <= 9223372036854775807, "an index wraps");
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<long>(0, long(x_size))))
                      .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<long>(0, long(x_size))),
        culoom::reducing(culoom::maximumOf(max_element_best)),
        [&]([[maybe_unused]] long i5, const auto &x_i5) {
          if (x_i5 > max_element_best) {
            max_element_best = x_i5;
          }
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] long i5) { return &x[i5]; }));
  }

  __device__ void runInOrder() {
    for (long i5 = 0; i5 < long(x_size); ++i5) {
      if (x[i5] > max_element_best) {
        max_element_best = x[i5];
      }
    }
  }

  void describeResults(culoom::Results &results) {
    results.scalar("max_element_best", max_element_best);
  }
};
// culoom-end
// culoom-begin(1): generated from the region below; edits are lost
template <class reduce_sum_type, class x_type, class> struct algorithms_loop3 {
  reduce_sum_type reduce_sum;
  unsigned long x_size;
  x_type x;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     24>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(x_size) >= 1, {{1, {0, Int(x_size) - 1}}});
    region.assume(Int(x_size) <= 9223372036854775807, "an index wraps");
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<long>(0, long(x_size))))
                      .packing(x));
  }

  static constexpr __host__ __device__ auto lambda_device(int a, int b) {
    return (a + b) % 1009;
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    auto reduce_sum_mark = culoom::foldWith([&](auto left, auto right) {
      left = lambda_device(left, right);
      return left;
    });
    team.loop(
        culoom::nest(culoom::below<long>(0, long(x_size))),
        culoom::reducing(culoom::foldOf(reduce_sum_mark, reduce_sum)),
        [&]([[maybe_unused]] long i6, const auto &x_i6) {
          const int reduce_term = x_i6;
          reduce_sum_mark(reduce_sum, reduce_term);
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] long i6) { return &x[i6]; }));
  }

  __device__ void runInOrder() {
    for (long i6 = 0; i6 < long(x_size); ++i6) {
      const int reduce_term = x[i6];
      reduce_sum = lambda_device(reduce_sum, reduce_term);
    }
  }

  void describeResults(culoom::Results &results) {
    results.scalar("reduce_sum", reduce_sum).folded();
  }
};
// culoom-end
// culoom-begin(1): generated from the region below; edits are lost
template <class x_type, class unique_is_new_type, class>
struct algorithms_loop4 {
  unsigned long x_size;
  x_type x;
  unique_is_new_type unique_is_new;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x)
        .reads(Int(x_size) >= 2, {{1, {0, Int(x_size) - 2}}})
        .reads(Int(x_size) >= 2, {{1, {1, Int(x_size) - 1}}});
    region.array("unique_is_new", unique_is_new)
        .fills(Int(x_size) >= 1, {{1, {0, Int(x_size) - 1}}});
    region.assume(Int(x_size) <= 9223372036854775807, "an index wraps");
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape().loop(
                      culoom::nest(culoom::below<long>(0, long(x_size)))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<long>(0, long(x_size))), culoom::reducing(),
        [&]([[maybe_unused]] long i7, auto &unique_is_new_i7) {
          unique_is_new_i7 = i7 == 0 || !(x[i7 - 1] == x[i7]);
        },
        culoom::writing(
            [&]([[maybe_unused]] long i7) { return &unique_is_new[i7]; }));
  }

  __device__ void runInOrder() {
    for (long i7 = 0; i7 < long(x_size); ++i7)
      unique_is_new[i7] = i7 == 0 || !(x[i7 - 1] == x[i7]);
  }

  void describeResults(culoom::Results &results) {
    results.array(unique_is_new);
  }
};
// culoom-end
// culoom-begin(1): generated from the region below; edits are lost
template <class x_type, class unique_is_new_type, class>
struct algorithms_loop5 {
  long unique_kept;
  unsigned long x_size;
  x_type x;
  unique_is_new_type unique_is_new;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::HasResults | culoom::Scans,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x)
        .reads(Int(x_size) >= 1, {{1, {0, Int(x_size) - 1}}})
        .writes(Int(x_size) >= 1, {{1, {0, Int(x_size) - 1}}});
    region.array("unique_is_new", unique_is_new)
        .reads(Int(x_size) >= 1, {{1, {0, Int(x_size) - 1}}});
    region.assume(Int(x_size) <= 9223372036854775807, "an index wraps");
    region.require(Int(unique_kept) <= 0,
                   "x is written ahead of where it is read");
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<long>(0, long(x_size))))
                      .packing(x, unique_is_new));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.scanGrid(
        culoom::nest(culoom::below<long>(0, long(x_size))),
        culoom::reducing(culoom::sumOf(unique_kept)),
        [&, &unique_kept = culoom::wrapping(unique_kept)](
            [[maybe_unused]] long i7, [[maybe_unused]] auto &x_i7,
            [[maybe_unused]] auto &unique_is_new_i7) {
          if (unique_is_new_i7)
            unique_kept++;
        },
        [&]([[maybe_unused]] long i7, const auto &x_i7,
            const auto &unique_is_new_i7) {
          const auto unique_own = x_i7;
          if (unique_is_new_i7)
            x[unique_kept++] = unique_own;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] long i7) { return &x[i7]; }),
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] long i7) { return &unique_is_new[i7]; }));
  }

  __device__ void runInOrder() {
    for (long i7 = 0; i7 < long(x_size); ++i7) {
      const auto unique_own = x[i7];
      if (unique_is_new[i7])
        x[unique_kept++] = unique_own;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(x);
    results.scalar("unique_kept", unique_kept);
  }
};
// culoom-end
// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class x_type, class> struct algorithms_loop6 {
  long result;
  x_type x;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     8>;

  void describeArrays(culoom::Region &region) {
    region.array("x", x).reads(true, {{1, {0, 99}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape().loop(culoom::nest(
                      culoom::below<long>(0, 2), culoom::below<int>(1, 99))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<long>(0, 2), culoom::below<int>(1, 99)),
        culoom::reducing(culoom::sumOf(result)),
        [&, &result = culoom::wrapping(result)](
            [[maybe_unused]] long step_index, [[maybe_unused]] int i) {
          [[maybe_unused]] const int step = culoom::itemOf({-1, 1}, step_index);
          result += x[i + step];
        });
  }

  __device__ void runInOrder() {
    for (int i = 1; i < 99; ++i)
      for (long step_index = 0; step_index < long(2); ++step_index)
        if (const int step = culoom::itemOf({-1, 1}, step_index); false) {
        } else
          result += x[i + step];
  }

  void describeResults(culoom::Results &results) {
    results.scalar("result", result);
  }
};
// culoom-end
long algorithms(std::vector<int> x) {
  long result = 0;
// culoom-replaces(1): #pragma culoom map_reduce
  if constexpr (true) {
    // culoom-replaces(1): #pragma culoom map_reduce reduce(reduce_op : reduce_sum)
    if (auto data_region = culoom::enter(__FILE__, __LINE__)) {
      int min_element_best = culoom::highest<int>();
      if (algorithms_loop<culoom::Capture<decltype(x.data())>, culoom::ThisFile>
              loop{min_element_best, x.size(), x.data()};
          auto ran = culoom::start(
              loop, __FILE__, __LINE__,
              culoom::Options()
                  .within(data_region)
                  .result(loop.min_element_best, &min_element_best))) {
        if (ran.changed(loop.min_element_best))
          min_element_best = loop.min_element_best;
        static_assert(
            culoom::IsLike<culoom::Capture<decltype(x.data())>, int *>,
            "the kernel was generated for other types: run culoom again");
      } else
        for (long i3 = 0; i3 < long(x.size()); ++i3) {
          if (x[i3] < min_element_best) {
            min_element_best = x[i3];
          }
        }
      result += min_element_best;
      int max_element_best = culoom::lowest<int>();
      if (algorithms_loop2<culoom::Capture<decltype(x.data())>,
                           culoom::ThisFile>
              loop{max_element_best, x.size(), x.data()};
          auto ran = culoom::start(
              loop, __FILE__, __LINE__,
              culoom::Options()
                  .within(data_region)
                  .result(loop.max_element_best, &max_element_best))) {
        if (ran.changed(loop.max_element_best))
          max_element_best = loop.max_element_best;
        static_assert(
            culoom::IsLike<culoom::Capture<decltype(x.data())>, int *>,
            "the kernel was generated for other types: run culoom again");
      } else
        for (long i5 = 0; i5 < long(x.size()); ++i5) {
          if (x[i5] > max_element_best) {
            max_element_best = x[i5];
          }
        }
      result += max_element_best;
      auto reduce_sum = 0;
      [[maybe_unused]] auto reduce_op = [](int a, int b) {
        return (a + b) % 1009;
      };
      if (algorithms_loop3<culoom::Capture<decltype(reduce_sum)>,
                           culoom::Capture<decltype(x.data())>,
                           culoom::ThisFile>
              loop{reduce_sum, x.size(), x.data()};
          auto ran = culoom::start(loop, __FILE__, __LINE__,
                                   culoom::Options()
                                       .within(data_region)
                                       .result(loop.reduce_sum, &reduce_sum))) {
        if (ran.changed(loop.reduce_sum))
          reduce_sum = loop.reduce_sum;
        static_assert(
            culoom::IsLike<culoom::Capture<decltype(reduce_sum)>, int> &&
                culoom::IsLike<culoom::Capture<decltype(x.data())>, int *>,
            "the kernel was generated for other types: run culoom again");
      } else
        for (long i6 = 0; i6 < long(x.size()); ++i6) {
          const int reduce_term = x[i6];
          reduce_sum = reduce_op(reduce_sum, reduce_term);
        }
      result += reduce_sum;
      auto suspension2 = data_region.suspend();
      culoom::Buffer<char> unique_is_new(long(x.size()));
      suspension2.end();
      auto unique_is_new_guard = data_region.flushAtExit();
      long unique_kept = 0;
      if (algorithms_loop4<culoom::Capture<decltype(x.data())>,
                           culoom::Capture<decltype(unique_is_new.data())>,
                           culoom::ThisFile>
              loop{x.size(), x.data(), unique_is_new.data()};
          auto ran = culoom::start(
              loop, __FILE__, __LINE__,
              culoom::Options().within(data_region).withoutResults())) {
        static_assert(
            culoom::IsLike<culoom::Capture<decltype(unique_is_new.data())>,
                           char *> &&
                culoom::IsLike<culoom::Capture<decltype(x.data())>, int *>,
            "the kernel was generated for other types: run culoom again");
      } else
        for (long i7 = 0; i7 < long(x.size()); ++i7)
          unique_is_new[i7] = i7 == 0 || !(x[i7 - 1] == x[i7]);
      if (algorithms_loop5<culoom::Capture<decltype(x.data())>,
                           culoom::Capture<decltype(unique_is_new.data())>,
                           culoom::ThisFile>
              loop{unique_kept, x.size(), x.data(), unique_is_new.data()};
          auto ran =
              culoom::start(loop, __FILE__, __LINE__,
                            culoom::Options()
                                .within(data_region)
                                .result(loop.unique_kept, &unique_kept))) {
        if (ran.changed(loop.unique_kept))
          unique_kept = loop.unique_kept;
        static_assert(
            culoom::IsLike<culoom::Capture<decltype(unique_is_new.data())>,
                           char *> &&
                culoom::IsLike<culoom::Capture<decltype(x.data())>, int *>,
            "the kernel was generated for other types: run culoom again");
      } else
        for (long i7 = 0; i7 < long(x.size()); ++i7) {
          const auto unique_own = x[i7];
          if (unique_is_new[i7])
            x[unique_kept++] = unique_own;
        }
      result += long(unique_kept);
    } else
    // culoom-end
    {
      int min_element_best = culoom::highest<int>();
      for (long i3 = 0; i3 < long(x.size()); ++i3) {
        if (x[i3] < min_element_best) {
          min_element_best = x[i3];
        }
      }
      result += min_element_best;
      int max_element_best = culoom::lowest<int>();
      for (long i5 = 0; i5 < long(x.size()); ++i5) {
        if (x[i5] > max_element_best) {
          max_element_best = x[i5];
        }
      }
      result += max_element_best;
      auto reduce_sum = 0;
      [[maybe_unused]] auto reduce_op = [](int a, int b) {
        return (a + b) % 1009;
      };
      for (long i6 = 0; i6 < long(x.size()); ++i6) {
        const int reduce_term = x[i6];
        reduce_sum = reduce_op(reduce_sum, reduce_term);
      }
      result += reduce_sum;
      culoom::Buffer<char> unique_is_new(long(x.size()));
      long unique_kept = 0;
      for (long i7 = 0; i7 < long(x.size()); ++i7)
        unique_is_new[i7] = i7 == 0 || !(x[i7 - 1] == x[i7]);
      for (long i7 = 0; i7 < long(x.size()); ++i7) {
        const auto unique_own = x[i7];
        if (unique_is_new[i7])
          x[unique_kept++] = unique_own;
      }
      result += long(unique_kept);
    }
  } else
  // culoom-end
  {
    result += *std::min_element(x.begin(), x.end());
    result += *std::max_element(x.begin(), x.end());
    result += std::reduce(x.begin(), x.end(), 0,
                          [](int a, int b) { return (a + b) % 1009; });
    result += std::unique(x.begin(), x.end()) - x.begin();
  }
// culoom-replaces(1): #pragma culoom map_reduce
  if (algorithms_loop6<culoom::Capture<decltype(x.data())>, culoom::ThisFile>
          loop{result, x.data()};
      auto ran =
          culoom::start(loop, __FILE__, __LINE__,
                        culoom::Options().result(loop.result, &result))) {
    if (ran.changed(loop.result))
      result = loop.result;
    static_assert(culoom::IsLike<culoom::Capture<decltype(x.data())>, int *>,
                  "the kernel was generated for other types: run culoom again");
  } else
  // culoom-end
  for (int i = 1; i < 99; ++i)
    for (const int step : {-1, 1})
      result += x[i + step];
  return result;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct shifts_loop {
  int n;
  const int *in;
  int *v;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("in", in).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("v", v).fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.mayCoincide(&in, &v);
    region.walksUp();
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(in, v));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &in_i, auto &v_i) {
          v_i = in_i + 1;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &in[i]; }),
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &v[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      v[i] = in[i] + 1;
  }

  void describeResults(culoom::Results &results) { results.array(v); }
};
// culoom-end
// culoom-begin(1): generated from the loop below; edits are lost
template <class> struct shifts_loop2 {
  int n;
  const int *in;
  int *v;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("in", in).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("v", v).fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.mayCoincide(&in, &v);
    region.walksDown();
  }

  void launchKernels(culoom::Region &region) {
    region.launch(
        Kernel1(), *this,
        culoom::Shape().loop(culoom::nest(culoom::downTo<int>(n - 1, 0))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::downTo<int>(n - 1, 0)), culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &in_i, auto &v_i) {
          v_i = in_i + 1;
        },
        culoom::reading([&]([[maybe_unused]] int i) { return &in[i]; }),
        culoom::writing([&]([[maybe_unused]] int i) { return &v[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = n - 1; i >= 0; --i)
      v[i] = in[i] + 1;
  }

  void describeResults(culoom::Results &results) { results.array(v); }
};
// culoom-end
// culoom-begin(1): generated from the loop below; edits are lost
template <class> struct shifts_loop3 {
  int n;
  int *v;
  culoom::Snapshot v_old = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("v", v)
        .reads(Int(n) >= 2, {{1, {1, Int(n) - 1}}})
        .reads(Int(n) >= 2, {{1, {0, Int(n) - 2}}})
        .fills(Int(n) >= 2, {{1, {0, Int(n) - 2}}});
    region.reserveSnapshot(v_old, &v);
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.takeSnapshot(v_old, {culoom::lower(0, Int(n) - 2) + 1,
                                culoom::higher(0, Int(n) - 2) + 1});
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n - 1)))
                      .packing(v));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, n - 1)), culoom::reducing(),
        [&]([[maybe_unused]] int i, auto &v_i) { v_i = v_old(v[i + 1]) - v_i; },
        culoom::updating<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &v[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n - 1; ++i)
      v[i] = v[i + 1] - v[i];
  }

  void describeResults(culoom::Results &results) { results.array(v); }
};
// culoom-end
void shifts(int n, const int *in, int *v) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (shifts_loop<culoom::ThisFile> loop{n, in, v};
      auto ran = culoom::start(
          loop, __FILE__, __LINE__,
          culoom::Options().pointer(loop.in, &in).pointer(loop.v, &v))) {
  } else
  // culoom-end
  for (int i = 0; i < n; ++i)
    v[i] = in[i] + 1;
// culoom-replaces(1): #pragma culoom map_reduce
  if (shifts_loop2<culoom::ThisFile> loop{n, in, v};
      auto ran = culoom::start(
          loop, __FILE__, __LINE__,
          culoom::Options().pointer(loop.in, &in).pointer(loop.v, &v))) {
  } else
  // culoom-end
  for (int i = n - 1; i >= 0; --i)
    v[i] = in[i] + 1;
// culoom-replaces(1): #pragma culoom map_reduce
  if (shifts_loop3<culoom::ThisFile> loop{n, v};
      auto ran = culoom::start(loop, __FILE__, __LINE__,
                               culoom::Options().pointer(loop.v, &v))) {
  } else
  // culoom-end
  for (int i = 0; i < n - 1; ++i)
    v[i] = v[i + 1] - v[i];
}

// culoom-begin(1): generated
#include <culoom/loops.cuh>
// culoom-end
// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct segments_loop {
  float sum;
  int n;
  const int *x;
  float *y;
  culoom::Linear<double> sum_running = culoom::blank<culoom::Linear<double>>();

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::HasResults | culoom::Scans,
                     40>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("y", y).fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.mayCoincide(&x, &y);
  }

  void launchKernels(culoom::Region &region) {
    if (true) {
      [&] {
        culoom::Linear<double> sum_running{0, double(sum)};
        this->sum_running = sum_running;
      }();
      region.launch(Kernel1(), *this,
                    culoom::Shape()
                        .loop(culoom::nest(culoom::below<int>(0, n)))
                        .packing(x, y));
      sum = static_cast<float>(sum_running.Offset);
    } else {
    }
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    auto sum_running_mark = culoom::foldWith([&](auto left, auto right) {
      left = culoom::then(left, right);
      return left;
    });
    team.scanGridOutOfPlace(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(culoom::foldOf(sum_running_mark, sum_running)),
        [&]([[maybe_unused]] int i, [[maybe_unused]] auto &x_i,
            [[maybe_unused]] auto &y_i) {
          [[maybe_unused]] double sum_factor = 1, sum_offset = 0;
          [[maybe_unused]] bool sum_depends = true;
          {
            if (x_i == 0) {
              sum_factor = 0;
              sum_offset = double(0);
              sum_depends = false;
              ;
            }
            {
              sum_factor = sum_factor;
              sum_offset = sum_offset + double(x_i);
              sum_depends = sum_depends;
              ;
            };
          }
          [[maybe_unused]] const culoom::Linear<double> sum_step{
              sum_depends ? sum_factor : culoom::Afresh, sum_offset};
          sum_running_mark(sum_running, sum_step);
        },
        [&]([[maybe_unused]] int i, const auto &x_i, auto &y_i) {
          [[maybe_unused]] float sum_now =
              static_cast<float>(sum_running.Offset);
          double sum_factor = 1, sum_offset = 0;
          bool sum_depends = true;
          {
            if (x_i == 0) {
              sum_factor = 0;
              sum_offset = double(0);
              sum_depends = false;
              sum_now = 0;
            }
            {
              sum_factor = sum_factor;
              sum_offset = sum_offset + double(x_i);
              sum_depends = sum_depends;
              sum_now += x_i;
            }
            y_i = sum_now;
          }
          const culoom::Linear<double> sum_step{
              sum_depends ? sum_factor : culoom::Afresh, sum_offset};
          sum_running_mark(sum_running, sum_step);
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &x[i]; }),
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &y[i]; }));
  }

  __device__ void runInOrder() {
    if (false) {
      culoom::Linear<double> sum_running{0, double(sum)};
      for (int i = 0; i < n; ++i) {
        [[maybe_unused]] float sum_now = static_cast<float>(sum_running.Offset);
        double sum_factor = 1, sum_offset = 0;
        bool sum_depends = true;
        {
          if (x[i] == 0) {
            sum_factor = 0;
            sum_offset = double(0);
            sum_depends = false;
            sum_now = 0;
          }
          {
            sum_factor = sum_factor;
            sum_offset = sum_offset + double(x[i]);
            sum_depends = sum_depends;
            sum_now += x[i];
          }
          y[i] = sum_now;
        }
        const culoom::Linear<double> sum_step{
            sum_depends ? sum_factor : culoom::Afresh, sum_offset};
        sum_running = culoom::then(sum_running, sum_step);
      }
      sum = static_cast<float>(sum_running.Offset);
    } else {
      for (int i = 0; i < n; ++i) {
        if (x[i] == 0)
          sum = 0;
        sum += x[i];
        y[i] = sum;
      }
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(y, culoom::Regrouped);
    results.scalar("sum", sum, culoom::Regrouped);
    results.terms(x);
  }
};
// culoom-end
float segments(int n, const int *x, float *y) {
  float sum = 0;
// culoom-replaces(1): #pragma culoom map_reduce
  if constexpr (true) {
  // culoom-replaces(1): #pragma culoom map_reduce reduce(then : sum_running)
    if (segments_loop<culoom::ThisFile> loop{sum, n, x, y};
        auto ran = culoom::start(loop, __FILE__, __LINE__,
                                 culoom::Options()
                                     .pointer(loop.x, &x)
                                     .pointer(loop.y, &y)
                                     .result(loop.sum, &sum))) {
      if (ran.changed(loop.sum))
        sum = loop.sum;
    } else
    // culoom-end
    {
      if (culoom::inParallel(true, "")) {
        culoom::Linear<double> sum_running{0, double(sum)};
        for (int i = 0; i < n; ++i) {
          [[maybe_unused]] float sum_now =
              static_cast<float>(sum_running.Offset);
          double sum_factor = 1, sum_offset = 0;
          bool sum_depends = true;
          {
            if (x[i] == 0) {
              sum_factor = 0;
              sum_offset = double(0);
              sum_depends = false;
              sum_now = 0;
            }
            {
              sum_factor = sum_factor;
              sum_offset = sum_offset + double(x[i]);
              sum_depends = sum_depends;
              sum_now += x[i];
            }
            y[i] = sum_now;
          }
          const culoom::Linear<double> sum_step{
              sum_depends ? sum_factor : culoom::Afresh, sum_offset};
          sum_running = culoom::then(sum_running, sum_step);
        }
        sum = static_cast<float>(sum_running.Offset);
      } else {
        for (int i = 0; i < n; ++i) {
          if (x[i] == 0)
            sum = 0;
          sum += x[i];
          y[i] = sum;
        }
      }
    }
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    if (x[i] == 0)
      sum = 0;
    sum += x[i];
    y[i] = sum;
  }
  return sum;
}

// culoom-begin(1): generated
#include <culoom/loops.cuh>
// culoom-end
// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct wavefront_loop {
  static constexpr long r_first = static_cast<int>(1);
  static constexpr long c_first = static_cast<int>(1);
  int cols;
  int rows;
  int *cost;
  long wave = {};
  long tiles_down = {};
  long tiles_across = {};
  long r_trips = {};
  long c_trips = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByThreads | culoom::ByLanes | culoom::ByBlocks>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("cost", cost)
        .reused()
        .reads(Int(cols) >= 2 && Int(rows) >= 2,
               {{Int(cols), {0, Int(rows) - 2}}, {1, {1, Int(cols) - 1}}})
        .reads(Int(cols) >= 2 && Int(rows) >= 2,
               {{Int(cols), {1, Int(rows) - 1}}, {1, {0, Int(cols) - 2}}})
        .reads(Int(cols) >= 2 && Int(rows) >= 2,
               {{Int(cols), {1, Int(rows) - 1}}, {1, {1, Int(cols) - 1}}})
        .writes(Int(cols) >= 2 && Int(rows) >= 2,
                {{Int(cols), {1, Int(rows) - 1}}, {1, {1, Int(cols) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    if (true) {
      r_trips = long(rows) - r_first;
      c_trips = long(cols) - c_first;
      tiles_down = culoom::opaque((r_trips + 32 - 1) / 32),
      tiles_across =
          culoom::opaque((c_trips + 1 * (r_trips - 1) + 64 - 1) / 64);
      for (wave = 0; wave < tiles_down + tiles_across - 1; ++wave)
        region.launch(Kernel1(), *this,
                      culoom::Shape()
                          .outputs(culoom::nest(culoom::below<long>(
                              wave < tiles_across ? 0 : wave - tiles_across + 1,
                              (wave < tiles_down ? wave + 1 : tiles_down))))
                          .loop(culoom::nest(culoom::below<int>(0, 32))));
    } else {
    }
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<long>(
            wave < tiles_across ? 0 : wave - tiles_across + 1,
            (wave < tiles_down ? wave + 1 : tiles_down))),
        culoom::reducing(), [&]([[maybe_unused]] long tile2) {
          for (int step2 = 0; step2 < 64; ++step2) {
            team.sync();
            team.loop(culoom::nest(culoom::below<int>(0, 32)),
                      culoom::reducing(), [&]([[maybe_unused]] int lane) {
                        const long r_trip = culoom::opaque(32 * tile2 + lane),
                                   c_trip = culoom::opaque(64 * (wave - tile2) +
                                                           step2 - 1 * r_trip);
                        if (r_trip >= 0 && r_trip < r_trips && c_trip >= 0 &&
                            c_trip < c_trips) {
                          const int r_at = static_cast<int>(r_first + r_trip);
                          for (int r = culoom::skipTo(static_cast<int>(r_first),
                                                      r_at);
                               r < rows; ++r) {
                            if (r != r_at)
                              break;
                            const int c_at = static_cast<int>(c_first + c_trip);
                            for (int c = culoom::skipTo(
                                     static_cast<int>(c_first), c_at);
                                 c < cols; ++c) {
                              if (c != c_at)
                                break;
                              cost[r * cols + c] +=
                                  culoom::least({cost[(r - 1) * cols + c],
                                                 cost[r * cols + c - 1], 70});
                            }
                          }
                        }
                      });
          }
        });
  }

  __device__ void runInOrder(culoom::Watch watch) {
    if (false) {
      const long r_first = static_cast<int>(1), r_trips = long(rows) - r_first;
      const long c_first = static_cast<int>(1), c_trips = long(cols) - c_first;
      const long tiles_down = culoom::opaque((r_trips + 32 - 1) / 32),
                 tiles_across = culoom::opaque(
                     (c_trips + 1 * (r_trips - 1) + 64 - 1) / 64);
      for (long wave = 0; wave < tiles_down + tiles_across - 1; ++wave)
        do {
          watch.startLoop(1);
          for (long tile2 = wave < tiles_across ? 0 : wave - tiles_across + 1;
               tile2 < (wave < tiles_down ? wave + 1 : tiles_down); ++tile2) {
            watch.nextTrip(1);
            for (int step2 = 0; step2 < 64; ++step2)
              do {
                watch.startLoop(0);
                for (int lane = 0; lane < 32; ++lane) {
                  watch.nextTrip(0);
                  const long r_trip = culoom::opaque(32 * tile2 + lane),
                             c_trip = culoom::opaque(64 * (wave - tile2) +
                                                     step2 - 1 * r_trip);
                  if (r_trip >= 0 && r_trip < r_trips && c_trip >= 0 &&
                      c_trip < c_trips) {
                    const int r_at = static_cast<int>(r_first + r_trip);
                    for (int r =
                             culoom::skipTo(static_cast<int>(r_first), r_at);
                         r < rows; ++r) {
                      if (r != r_at)
                        break;
                      const int c_at = static_cast<int>(c_first + c_trip);
                      for (int c =
                               culoom::skipTo(static_cast<int>(c_first), c_at);
                           c < cols; ++c) {
                        if (c != c_at)
                          break;
                        watch.write(1, watch.write(0, cost[r * cols + c])) +=
                            culoom::least(
                                {watch.read(
                                     1,
                                     watch.read(0, cost[(r - 1) * cols + c])),
                                 watch.read(
                                     1, watch.read(0, cost[r * cols + c - 1])),
                                 70});
                      }
                    }
                  }
                }
              } while (false);
          }
        } while (false);
    } else {
      for (int r = 1; r < rows; ++r)
        for (int c = 1; c < cols; ++c)
          cost[r * cols + c] += culoom::least(
              {cost[(r - 1) * cols + c], cost[r * cols + c - 1], 70});
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(cost);
    results.watch(cost, "lane");
    results.watch(cost, "tile2");
  }
};
// culoom-end
void wavefront(int rows, int cols, int *cost) {
// culoom-replaces(1): #pragma culoom map_reduce
  if constexpr (true) {
  // culoom-replaces(1): #pragma culoom map_reduce independent(tile2, lane)
    if (wavefront_loop<culoom::ThisFile> loop{cols, rows, cost};
        auto ran = culoom::start(loop, __FILE__, __LINE__,
                                 culoom::Options().pointer(loop.cost, &cost))) {
    } else
    // culoom-end
    {
      if (culoom::inParallel(
              (((!(((long(cols) - 2) >= 0) && ((long(rows) - 2) >= 0))) || 1) ||
               false) &&
                  ((!(((long(cols) - 2) >= 0) && ((long(rows) - 2) >= 0))) ||
                   1),
              "the strides of cost make iterations meet")) {
        const long r_first = static_cast<int>(1),
                   r_trips = long(rows) - r_first;
        const long c_first = static_cast<int>(1),
                   c_trips = long(cols) - c_first;
        const long tiles_down = culoom::opaque((r_trips + 32 - 1) / 32),
                   tiles_across = culoom::opaque(
                       (c_trips + 1 * (r_trips - 1) + 64 - 1) / 64);
        for (long wave = 0; wave < tiles_down + tiles_across - 1; ++wave)
          for (long tile2 = wave < tiles_across ? 0 : wave - tiles_across + 1;
               tile2 < (wave < tiles_down ? wave + 1 : tiles_down); ++tile2)
            for (int step2 = 0; step2 < 64; ++step2)
              for (int lane = 0; lane < 32; ++lane) {
                const long r_trip = culoom::opaque(32 * tile2 + lane),
                           c_trip = culoom::opaque(64 * (wave - tile2) + step2 -
                                                   1 * r_trip);
                if (r_trip >= 0 && r_trip < r_trips && c_trip >= 0 &&
                    c_trip < c_trips) {
                  const int r_at = static_cast<int>(r_first + r_trip);
                  for (int r = culoom::skipTo(static_cast<int>(r_first), r_at);
                       r < rows; ++r) {
                    if (r != r_at)
                      break;
                    const int c_at = static_cast<int>(c_first + c_trip);
                    for (int c =
                             culoom::skipTo(static_cast<int>(c_first), c_at);
                         c < cols; ++c) {
                      if (c != c_at)
                        break;
                      cost[r * cols + c] +=
                          std::min({cost[(r - 1) * cols + c],
                                    cost[r * cols + c - 1], 70});
                    }
                  }
                }
              }
      } else {
        for (int r = 1; r < rows; ++r)
          for (int c = 1; c < cols; ++c)
            cost[r * cols + c] += std::min(
                {cost[(r - 1) * cols + c], cost[r * cols + c - 1], 70});
      }
    }
  } else
  // culoom-end
  for (int r = 1; r < rows; ++r)
    for (int c = 1; c < cols; ++c)
      cost[r * cols + c] +=
          std::min({cost[(r - 1) * cols + c], cost[r * cols + c - 1], 70});
}

int main() {
  const int n = 40;
  std::vector<int> x(600), y(600);
  for (int i = 0; i < 600; ++i)
    x[i] = i * i % 11;
  std::printf("%d %d %zu\n", objects(x),
              iterators(x.begin(), x.end(), y.begin()), appends(x));

  std::printf("%ld\n", algorithms(x));

  Rows a(n), c(n, std::vector<float>(n));
  std::vector<float *> starts;
  for (int i = 0; i < n; ++i) {
    a[i].assign(&x[i], &x[i + n]);
    starts.push_back(a[i].data());
  }
  multiply(n, a, a, c);
  std::printf("%g %d\n", c[7][9], firstAbove(n, a, starts.data(), 8));

  std::vector<float> sums(600);
  shifts(600, x.data(), y.data());
  std::printf("%g ", segments(600, x.data(), sums.data()));
  wavefront(20, 30, x.data());
  std::printf("%d %d\n", std::accumulate(y.begin(), y.end(), 0), x[599]);
}
