#include "test.h"
#include <algorithm>
#include <cuda_fp16.h>
#include <string>
#include <thread>

using Digests = std::vector<long long>;
constexpr int Side = 48, Size = Side * Side;

template <class T> long long digest(const T *values, int count) {
  unsigned hash = 1;
  for (int i = 0; i < count; ++i)
    hash = hash * 31 + unsigned(int(values[i]));
  return hash;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct argmax_loop {
  int sum;
  int at;
  int n;
  const int *x;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     32>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x)
        .reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}})
        .reads(Int(n) >= 1, {{1, {Int(at), Int(at)}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    culoom::Mark<1> at_mark;
    team.loop(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(culoom::sumOf(sum), culoom::firstOf(
                                                 [&](auto left, auto right) {
                                                   return x[left] > x[right];
                                                 },
                                                 at_mark, at)),
        [&, &sum = culoom::wrapping(sum)]([[maybe_unused]] int i,
                                          const auto &x_i) {
          sum += x_i;
          if (at_mark(x_i > x[at], i))
            at = i;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &x[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i) {
      sum += x[i];
      if (x[i] > x[at])
        at = i;
    }
  }

  void describeResults(culoom::Results &results) {
    results.scalar("sum", sum);
    results.scalar("at", at);
  }
};
// culoom-end
int argmax(int n, const int *x) {
  int at = 0, sum = 0;
// culoom-replaces(1): #pragma culoom map_reduce
  if (argmax_loop<culoom::ThisFile> loop{sum, at, n, x};
      culoom::run(loop, __FILE__, __LINE__)) {
    sum = loop.sum;
    at = loop.at;
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    sum += x[i];
    if (x[i] > x[at])
      at = i;
  }
  return at + sum;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct countAndKeep_loop {
  int size;
  int n;
  int *counts;
  const int *x;
  int *kept;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasRooms>;
  using Kernel2 =
      culoom::Kernel<2, culoom::ByBlocks | culoom::HasResults | culoom::Scans,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("counts", counts)
        .reads(Int(n) >= 1, {{1, {0, 15}}})
        .writes(Int(n) >= 1, {{1, {0, 15}}});
    region.array("x", x).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("kept", kept).writes(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.mayCoincide(&counts, &kept);
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .tallying(counts)
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(x));
    region.launch(Kernel2(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    const auto counts_bins =
        culoom::binsOf<culoom::Operator::Sum>(team, 0, counts);
    culoom::tally(
        [&] {
          team.loop(
              culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
              [&]([[maybe_unused]] int i, const auto &x_i) {
                counts_bins.update(&counts[x_i & 15],
                                   [&](auto &bin) { ++bin; });
              },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int i) { return &x[i]; }));
        },
        counts_bins);
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel2) {
    team.scanGrid(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(culoom::sumOf(size)),
        [&, &size = culoom::wrapping(size)]([[maybe_unused]] int i,
                                            [[maybe_unused]] auto &x_i2) {
          if (x_i2 % 3)
            size++;
        },
        [&]([[maybe_unused]] int i, const auto &x_i2) {
          if (x_i2 % 3)
            kept[size++] = x_i2;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &x[i]; }));
  }

  __device__ void runInOrder(culoom::Watch watch) {
    for (int i = 0; i < n; ++i)
      ++counts[x[i] & 15];
    for (int i = 0; i < n; ++i)
      if (x[i] % 3)
        watch.write(0, kept[size++]) = x[i];
  }

  void describeResults(culoom::Results &results) {
    results.array(counts);
    results.array(kept);
    results.scalar("size", size);
    results.watch(kept);
  }
};
// culoom-end
int countAndKeep(int n, const int *x, int *counts, int *kept) {
  int size = 0;
// culoom-replaces(1): #pragma culoom map_reduce extent(kept[0 : n])
  if (countAndKeep_loop<culoom::ThisFile> loop{size, n, counts, x, kept};
      culoom::run(loop, __FILE__, __LINE__)) {
    size = loop.size;
  } else
  // culoom-end
  {
    for (int i = 0; i < n; ++i)
      ++counts[x[i] & 15];
    for (int i = 0; i < n; ++i)
      if (x[i] % 3)
        kept[size++] = x[i];
  }
  return size;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct mirrored_loop {
  int rows;
  int n;
  const int *x;
  int *y;
  char *own_room = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::HasRooms,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(n) >= 1 && Int(rows) >= 1,
                               {{1, {0, culoom::lower(2303, Int(n) - 1)}}});
    region.array("y", y).fills(Int(rows) >= 1, {{1, {0, Int(rows) - 1}}});
    region.reserveInOrder(own_room, (Int(n)) * Int(sizeof(int)));
    region.reserve({(Int(n)) * Int(sizeof(int))}, 1);
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, rows)))
                      .space({(Int(n)) * Int(sizeof(int))})
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packingBytes(sizeof(int)));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, rows)), culoom::reducing(),
        [&]([[maybe_unused]] int r) {
          int *const own =
              culoom::filled<int, sizeof(int)>(culoom::spaceOf(team, 0), n, {});
          team.loop(
              culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
              [&]([[maybe_unused]] int i, const auto &x_i, auto &own_i) {
                own_i = x_i + r;
              },
              culoom::reading(
                  [&]([[maybe_unused]] int i) { return &x[i % Size]; }),
              culoom::writing<culoom::Along>(
                  [&]([[maybe_unused]] int i) { return &own[i]; }));
          int sum = 0;
          team.sync();
          team.loop(
              culoom::nest(culoom::below<int>(0, n)),
              culoom::reducing(culoom::sumOf(sum)),
              [&, &sum = culoom::wrapping(sum)](
                  [[maybe_unused]] int i, const auto &own_i2,
                  const auto &own_i3) { sum += own_i2 ^ own_i3; },
              culoom::reading([&]([[maybe_unused]] int i) { return &own[i]; }),
              culoom::reading(
                  [&]([[maybe_unused]] int i) { return &own[n - 1 - i]; }));
          if (!team.leader())
            return;
          y[r] = sum;
        });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < rows; ++r) {
      int *const own =
          culoom::filled<int, sizeof(int)>(culoom::spaceAt(own_room), n, {});
      for (int i = 0; i < n; ++i)
        own[i] = x[i % Size] + r;
      int sum = 0;
      for (int i = 0; i < n; ++i)
        sum += own[i] ^ own[n - 1 - i];
      y[r] = sum;
    }
  }

  void describeResults(culoom::Results &results) { results.array(y); }
};
// culoom-end
// An iteration's own array, too large for shared memory.
void mirrored(int rows, int n, const int *x, int *y) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (mirrored_loop<culoom::ThisFile> loop{rows, n, x, y};
      culoom::run(loop, __FILE__, __LINE__)) {
    static_assert(
        (::Size) == 2304,
        "the kernel was generated for another value: run culoom again");
  } else
  // culoom-end
  for (int r = 0; r < rows; ++r) {
    std::vector<int> own(n);
    for (int i = 0; i < n; ++i)
      own[i] = x[i % Size] + r;
    int sum = 0;
    for (int i = 0; i < n; ++i)
      sum += own[i] ^ own[n - 1 - i];
    y[r] = sum;
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct iterate_loop {
  int rounds;
  int n;
  int *y;
  const int *x;
  int round = {};
  culoom::Turned x_turned = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByThreads | culoom::Serial>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("y", y)
        .reads(Int(n) >= 1 && Int(rounds) >= 1,
               {{Int(n), {0, Int(rounds) - 1}}, {1, {0, Int(n) - 1}}})
        .fills(Int(n) >= 1 && Int(rounds) >= 1,
               {{Int(n), {1, Int(rounds)}}, {1, {0, Int(n) - 1}}});
    region.array("x", x).reads(
        Int(n) >= 1 && Int(rounds) >= 1,
        {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    for (round = 0; round < rounds; ++round)
      do {
        x_turned.update(region, x, Int(n));
        region.launch(Kernel1(), *this,
                      culoom::Shape()
                          .outputs(culoom::nest(culoom::below<int>(0, n)))
                          .loop(culoom::nest(culoom::below<int>(0, n))));
      } while (false);
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
                 [&]([[maybe_unused]] int r) {
                   int state = y[round * n + n - 1 - r];
                   team.loop(culoom::nest(culoom::below<int>(0, n)),
                             culoom::reducing(), [&]([[maybe_unused]] int c) {
                               state =
                                   (state * 3 + x_turned(x[r * n + c])) % 1009;
                             });
                   if (!team.leader())
                     return;
                   y[round * n + n + r] = state;
                 });
  }

  __device__ void runInOrder() {
    for (int round = 0; round < rounds; ++round)
      for (int r = 0; r < n; ++r) {
        int state = y[round * n + n - 1 - r];
        for (int c = 0; c < n; ++c)
          state = (state * 3 + x[r * n + c]) % 1009;
        y[round * n + n + r] = state;
      }
  }

  void describeResults(culoom::Results &results) { results.array(y); }
};
// culoom-end
// Rows that threads walk in order, again and again, get a transposed copy.
void iterate(int n, int rounds, const int *x, int *y) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (iterate_loop<culoom::ThisFile> loop{rounds, n, y, x};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int round = 0; round < rounds; ++round)
    for (int r = 0; r < n; ++r) {
      int state = y[round * n + n - 1 - r];
      for (int c = 0; c < n; ++c)
        state = (state * 3 + x[r * n + c]) % 1009;
      y[round * n + n + r] = state;
    }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct tiles_loop {
  int n;
  const int *x;
  int *turned;
  int *smooth;
  const __half *a;
  float *product;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;
  using Kernel2 = culoom::Kernel<2, culoom::ByBlocks | culoom::Splits>;
  using Kernel3 = culoom::Kernel<3, culoom::ByColumns | culoom::Splits, 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(
        Int(n) >= 1, {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}});
    region.array("turned", turned)
        .fills(Int(n) >= 1, {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}})
        .rereads(Int(n) >= 3, {{Int(n), {1, Int(n) - 2}}, {1, {0, Int(n) - 3}}})
        .rereads(Int(n) >= 3, {{Int(n), {1, Int(n) - 2}}, {1, {2, Int(n) - 1}}})
        .rereads(Int(n) >= 3, {{Int(n), {0, Int(n) - 3}}, {1, {1, Int(n) - 2}}})
        .rereads(Int(n) >= 3,
                 {{Int(n), {2, Int(n) - 1}}, {1, {1, Int(n) - 2}}});
    region.array("smooth", smooth)
        .fills(Int(n) >= 3, {{Int(n), {1, Int(n) - 2}}, {1, {1, Int(n) - 2}}});
    region.array("a", a).reads(
        Int(n) >= 1, {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}});
    region.array("product", product)
        .fills(Int(n) >= 1, {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}});
    region.mayCoincide(&x, &smooth);
    region.mayCoincide(&turned, &a);
    region.mayCoincide(&smooth, &a);
    region.mayCoincide(&x, &product);
    region.mayCoincide(&turned, &product);
    region.mayCoincide(&smooth, &product);
    region.require(Int(n) <= 2 || culoom::isOneToOne({{Int(n), {1, Int(n) - 2}},
                                                      {1, {1, Int(n) - 2}}}),
                   "the strides of smooth make iterations meet");
  }

  void launchKernels(culoom::Region &region) {
    do {
      if (!culoom::permute(
              region, Kernel1(), *this,
              culoom::Planes(culoom::nest(),
                             culoom::nest(culoom::below<int>(0, n)),
                             culoom::nest(culoom::below<int>(0, n))),
              x))
        region.launch(Kernel1(), *this,
                      culoom::Shape()
                          .loop(culoom::nest(culoom::below<int>(0, n),
                                             culoom::below<int>(0, n)))
                          .packing(turned));
    } while (false);
    do {
      if (!culoom::slide<2>(
              region, Kernel2(), *this,
              culoom::Planes(culoom::nest(),
                             culoom::nest(culoom::below<int>(1, n - 1)),
                             culoom::nest(culoom::below<int>(1, n - 1))),
              culoom::Margins{1, 1, 0, 2}, turned))
        region.launch(Kernel2(), *this,
                      culoom::Shape()
                          .loop(culoom::nest(culoom::below<int>(1, n - 1),
                                             culoom::below<int>(1, n - 1)))
                          .packing(turned, smooth));
    } while (false);
    do {
      if (!culoom::contract<culoom::OneWordKept | culoom::LeftAlongTrips |
                            culoom::CheapTrips | culoom::SumsHalves>(
              region, Kernel3(), *this,
              culoom::Planes(culoom::nest(),
                             culoom::nest(culoom::below<int>(0, n)),
                             culoom::nest(culoom::below<int>(0, n))),
              culoom::nest(culoom::below<int>(0, n)).size(), a, a))
        region.launch(Kernel3(), *this,
                      culoom::Shape()
                          .outputs(culoom::nest(culoom::below<int>(0, n),
                                                culoom::below<int>(0, n)))
                          .loop(culoom::nest(culoom::below<int>(0, n)))
                          .packing(a));
    } while (false);
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, n), culoom::below<int>(0, n)),
        culoom::reducing(),
        [&]([[maybe_unused]] int j, [[maybe_unused]] int i, const auto &x_i,
            auto &turned_i) { turned_i = x_i; },
        culoom::reading([&]([[maybe_unused]] int j, [[maybe_unused]] int i) {
          return &x[i * n + j];
        }),
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int j, [[maybe_unused]] int i) {
              return &turned[j * n + i];
            }));
  }

  template <class Tile> __device__ void runTile(Tile tile, Kernel1) {
    tile.run(
        culoom::nest(), culoom::nest(culoom::below<int>(0, n)),
        culoom::nest(culoom::below<int>(0, n)),
        [&]([[maybe_unused]] int j, [[maybe_unused]] int i, const auto &x_item,
            auto &turned_item) { turned_item = x_item; },
        culoom::reading<culoom::Across>(
            [&]([[maybe_unused]] int j, [[maybe_unused]] int i) {
              return &x[i * n + j];
            }),
        culoom::writing([&]([[maybe_unused]] int j, [[maybe_unused]] int i) {
          return &turned[j * n + i];
        }));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel2) {
    team.loop(
        culoom::nest(culoom::below<int>(1, n - 1),
                     culoom::below<int>(1, n - 1)),
        culoom::reducing(),
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j,
            const auto &turned_j, const auto &turned_j2, const auto &turned_j3,
            const auto &turned_j4, auto &smooth_j) {
          smooth_j = turned_j + turned_j2 - turned_j3 - turned_j4;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
              return &turned[i * n + j - 1];
            }),
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
              return &turned[i * n + j + 1];
            }),
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
              return &turned[i * n + j - n];
            }),
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
              return &turned[i * n + j + n];
            }),
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
              return &smooth[i * n + j];
            }));
  }

  template <class Tile2> __device__ void runTile(Tile2 tile2, Kernel2) {
    using Int = culoom::Int;
    tile2.run(
        culoom::nest(), culoom::nest(culoom::below<int>(1, n - 1)),
        culoom::nest(culoom::below<int>(1, n - 1)), culoom::Margins{1, 1, 0, 2},
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
          return culoom::elementOf(turned, Int(n) * Int(i) + Int(j) - 1);
        },
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j) { return true; },
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j,
            auto turned_window) {
          smooth[i * n + j] = turned_window.at(0, 0, turned[i * n + j - 1]) +
                              turned_window.at(0, 2, turned[i * n + j + 1]) -
                              turned_window.at(-1, 1, turned[i * n + j - n]) -
                              turned_window.at(1, 1, turned[i * n + j + n]);
        });
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel3) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, n), culoom::below<int>(0, n)),
        culoom::reducing(),
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
          float sum = 0;
          team.loop(
              culoom::nest(culoom::below<int>(0, n)),
              culoom::reducing(culoom::sumOf(sum)),
              [&]([[maybe_unused]] int k, const auto &a_k, const auto &a_k2) {
                sum += __half2float(a_k) * __half2float(a_k2);
              },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int k) { return &a[i * n + k]; }),
              culoom::reading<culoom::Across>(
                  [&]([[maybe_unused]] int k) { return &a[k * n + j]; }));
          if (!team.leader())
            return;
          product[i * n + j] = sum;
        });
  }

  template <class Tile3> __device__ void runTile(Tile3 tile3, Kernel3) {
    tile3.run(
        culoom::nest(), culoom::nest(culoom::below<int>(0, n)),
        culoom::nest(culoom::below<int>(0, n)),
        culoom::nest(culoom::below<int>(0, n)),
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j, auto next) {
          [[maybe_unused]] float sum = 0;
          return next([&]([[maybe_unused]] int k) { return &a[i * n + k]; },
                      [&]([[maybe_unused]] int k) { return &a[k * n + j]; },
                      [&]([[maybe_unused]] int k, const auto &a_left,
                          const auto &a_right) {
                        sum += __half2float(a_left) * __half2float(a_right);
                      },
                      sum);
        },
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j, auto kept) {
          [[maybe_unused]] float sum = 0;
          kept.restore(sum);
          product[i * n + j] = sum;
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        turned[j * n + i] = x[i * n + j];
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        smooth[i * n + j] = turned[i * n + j - 1] + turned[i * n + j + 1] -
                            turned[i * n + j - n] - turned[i * n + j + n];
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        float sum = 0;
        for (int k = 0; k < n; ++k)
          sum += __half2float(a[i * n + k]) * __half2float(a[k * n + j]);
        product[i * n + j] = sum;
      }
  }

  void describeResults(culoom::Results &results) {
    results.array(turned);
    results.array(smooth);
    results.array(product, culoom::Regrouped);
    results.terms(a);
  }
};
// culoom-end
void tiles(int n, const __half *a, const int *x, int *turned, int *smooth,
           float *product) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (tiles_loop<culoom::ThisFile> loop{n, x, turned, smooth, a, product};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        turned[j * n + i] = x[i * n + j];
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        smooth[i * n + j] = turned[i * n + j - 1] + turned[i * n + j + 1] -
                            turned[i * n + j - n] - turned[i * n + j + n];
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        float sum = 0;
        for (int k = 0; k < n; ++k)
          sum += __half2float(a[i * n + k]) * __half2float(a[k * n + j]);
        product[i * n + j] = sum;
      }
  }
}

// culoom-replaces(1): #pragma culoom coalesce using(copy)
#include <culoom/coalesce.cuh>
// culoom-end
__global__ void runningSums(int n, int *m) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 1; row < n && k < n; ++k)
    m[row * n + k] += m[row * n + k - 1];
}
// culoom-begin(1): generated from runningSums; edit that, and run culoom again
static __device__ __forceinline__ void
runningSums_coalesced_thread(culoom::coalesce::CopyView<4, 4, true> &m_row,
                             int n, int *m) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 1; row < n && k < n; ++k)
    m_row.write(m[row * n + k]) += m_row.read(m[row * n + k - 1]);
}

static __global__ void __launch_bounds__(64)
    runningSums_coalesced_kernel(culoom::coalesce::CopyView<4, 4> m_copy, int n,
                                 int *m) {
  using Int = long long;
  const auto thread = culoom::coalesce::ownThread();
  auto m_row = m_copy.inRow(Int(thread.Global.x));
  runningSums_coalesced_thread(m_row, n, m);
}

static inline void runningSums_coalesced(culoom::coalesce::Launch launch, int n,
                                         int *m) {
  static_assert(sizeof(*m) == 4, "this has changed: run culoom again");
  using Int = culoom::Int;
  const culoom::coalesce::Bytes m_bytes(
      m, 0,
      4 * Int(n) * culoom::lower(Int(launch.threads(0)) - 1, Int(n) - 1) +
          4 * Int(n) - 1);
  launch.require(Int(n) >= 0, "the arguments don't fit the analysis");
  launch.requireAllocated(m_bytes);
  launch.requireBlock(64, 0);
  culoom::coalesce::Copy<4, 4, culoom::coalesce::Updates> m_copy(
      launch, m_bytes, 4 * Int(n),
      {0, culoom::lower(Int(launch.threads(0)) - 1, Int(n) - 1)},
      {0, 4 * Int(n) - 1});
  if (launch.takesClone("runningSums")) {
    m_copy.fetch();
    runningSums_coalesced_kernel<<<launch.Grid, launch.Block,
                                   launch.SharedBytes, launch.Stream>>>(
        m_copy.view(), n, m);
    m_copy.flush();
    return;
  }
  runningSums<<<launch.Grid, launch.Block, launch.SharedBytes, launch.Stream>>>(
      n, m);
}
// culoom-end

#include <culoom/warp.cuh>
// culoom-replaces(1): #pragma culoom coalesce
#include <culoom/coalesce.cuh>
// culoom-end
__global__ void rowSums(int n, const int *m, int *sums) {
  using Lanes = culoom::regs::Lanes<64, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(64, 1, 1), [] {
    printf("culoom: rowSums was rewritten for blocks of (64, 1, 1) threads\n");
  });
  using totals_type = int[64];
  static_assert(culoom::regs::HasShape<totals_type, 4, 64>, "totals was laid out for another type");
  culoom::regs::Registers<totals_type, culoom::regs::Layout<Lanes, 2, 4, 2, culoom::regs::Run<0, 0, 1, 0, 2>>> totals_registers;
  [[maybe_unused]] const auto totals = totals_registers.array();
  const int row = threadIdx.x;
  int total = 0;
  for (int k = 0; row < n && k < n; ++k)
    total += m[row * n + k];
  totals[row] = total;
  __syncwarp();
  sums[row] = totals[row ^ 1].shuffle<culoom::regs::Via::Xor>();
}
// culoom-begin(1): generated from rowSums; edit that, and run culoom again
static __device__ __forceinline__ void rowSums_coalesced_thread(
    culoom::coalesce::Lines<4, 32, culoom::coalesce::Reads> &m_tile, int n,
    const int *m, int *sums) {
  using Lanes = culoom::regs::Lanes<64, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(64, 1, 1), [] {
    printf("culoom: rowSums was rewritten for blocks of (64, 1, 1) threads\n");
  });
  using totals_type = int[64];
  static_assert(culoom::regs::HasShape<totals_type, 4, 64>,
                "totals was laid out for another type");
  culoom::regs::Registers<
      totals_type,
      culoom::regs::Layout<Lanes, 2, 4, 2, culoom::regs::Run<0, 0, 1, 0, 2>>>
      totals_registers;
  [[maybe_unused]] const auto totals = totals_registers.array();
  const int row = threadIdx.x;
  int total = 0;
  for (int k = 0; row < n && k < n; ++k)
    total += m_tile.read(m[row * n + k]);
  totals[row] = total;
  __syncwarp();
  sums[row] = totals[row ^ 1].shuffle<culoom::regs::Via::Xor>();
}

static __global__ void __launch_bounds__(64)
    rowSums_coalesced_kernel(culoom::coalesce::RowLayout<4> m_rows, int n,
                             const int *m, int *sums) {
  __shared__
      culoom::coalesce::Lines<4, 32, culoom::coalesce::Reads>::Storage<64>
          m_shared;
  culoom::coalesce::Lines<4, 32, culoom::coalesce::Reads> m_tile(m_shared,
                                                                 m_rows);
  rowSums_coalesced_thread(m_tile, n, m, sums);
}

static inline void rowSums_coalesced(culoom::coalesce::Launch launch, int n,
                                     const int *m, int *sums) {
  static_assert(sizeof(*m) == 4 && sizeof(*sums) == 4,
                "this has changed: run culoom again");
  using Int = culoom::Int;
  const culoom::coalesce::Bytes m_bytes(
      m, 0,
      4 * Int(n) * culoom::lower(Int(launch.Block.x) - 1, Int(n) - 1) +
          4 * Int(n) - 1);
  const culoom::coalesce::Bytes sums_bytes(sums, 0,
                                           4 * Int(launch.Block.x) - 1);
  launch.require(Int(n) >= 0, "the arguments don't fit the analysis");
  launch.require(4 * Int(n) >= 32, "it wouldn't pay at these sizes");
  launch.requireApart(m_bytes, sums_bytes);
  launch.requireAllocated(m_bytes);
  launch.requireBlock(64, 8464);
  const culoom::coalesce::RowLayout<4> m_rows(launch, m_bytes, 4 * Int(n),
                                              {0, 4 * Int(n) - 1});
  if (launch.takesClone("rowSums")) {
    rowSums_coalesced_kernel<<<launch.Grid, launch.Block, launch.SharedBytes,
                               launch.Stream>>>(m_rows, n, m, sums);
    return;
  }
  rowSums<<<launch.Grid, launch.Block, launch.SharedBytes, launch.Stream>>>(
      n, m, sums);
}
// culoom-end

Digests loops() {
  const std::vector<int> x = randoms<int>(Size, 0, 99);
  std::vector<int> counts(16), kept(Size), y(Size), turned(Size), smooth(Size);
  std::vector<float> product(Size);
  std::vector<__half> a(Size);
  std::transform(x.begin(), x.end(), a.begin(),
                 [](int each) { return __float2half(float(each % 5)); });
  Digests all{argmax(Size, x.data()),
              countAndKeep(Size, x.data(), counts.data(), kept.data())};
  mirrored(2, 60000, x.data(), y.data());
  iterate(Side, 4, x.data(), y.data());
  tiles(Side, a.data(), x.data(), turned.data(), smooth.data(), product.data());
  for (const std::vector<int> &each : {counts, kept, y, smooth})
    all.push_back(digest(each.data(), int(each.size())));
  all.push_back(digest(product.data(), Size));
  return all;
}

// Managed memory, which no injected fault is aimed at.
Digests kernels() {
  int *m = nullptr;
  cudaStream_t queue;
  require(cudaStreamCreate(&queue));
  require(cudaMallocManaged(&m, (Size + 64) * sizeof(int)));
  std::copy_n(randoms<int>(Size, 0, 99).begin(), Size, m);
  // culoom-replaces(1): runningSums<<<1, 64, 0, queue>>>(Side, m);
  runningSums_coalesced(culoom::coalesce::launch(1, 64, 0, queue), Side, m);
  // culoom-end
  // culoom-replaces(1): rowSums<<<1, 64, 0, queue>>>(Side, m, m + Size);
  rowSums_coalesced(culoom::coalesce::launch(1, 64, 0, queue), Side, m,
                    m + Size);
  // culoom-end
  require(cudaGetLastError());
  require(cudaStreamSynchronize(queue));
  const Digests all{digest(m, Size + 64)};
  require(cudaFree(m));
  require(cudaStreamDestroy(queue));
  return all;
}

size_t freeBytes() {
  size_t bytes = 0, total = 0;
  require(cudaDeviceSynchronize());
  require(cudaMemGetInfo(&bytes, &total));
  return bytes;
}

int main(int count, char **arguments) {
  const std::string mode = count > 1 ? arguments[1] : "";
  if (mode == "host") {
    print("loops", loops());
    return 0;
  }
  const size_t before = freeBytes();
  std::vector<Digests> results(mode == "threads" ? 8 : 2);
  std::vector<std::thread> workers;
  for (size_t at = 0; at < results.size(); at += 2)
    workers.emplace_back([&results, at] {
      results[at] = loops();
      results[at + 1] = kernels();
    });
  for (std::thread &worker : workers)
    worker.join();
  for (size_t at = 2; at < results.size(); ++at)
    if (results[at] != results[at % 2])
      return 1;
  print("loops", results[0]);
  print("kernels", results[1]);
  // Only scratch memory and a string are kept. A GPU keeps more, so it gets no mode.
  return !mode.empty() &&
         before - freeBytes() > workers.size() * (4 << 20) + 128;
}
