#include <cstdio>
#include <cuda_runtime.h>
#include <vector>

template <class Value> static Value *filled(int count, int modulus = 7) {
  Value *values;
  cudaMallocManaged(&values, sizeof(Value) * count);
  for (int i = 0; i < count; ++i)
    values[i] = Value((i * 5 + i / 11) % modulus);
  return values;
}

template <class Value>
static void show(const char *name, const Value *values, int count) {
  cudaDeviceSynchronize();
  long long sum = 0;
  for (int i = 0; i < count; ++i)
    sum += (long long)values[i] * (i % 7 + 1);
  std::printf("%s %lld\n", name, sum);
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct matvec_loop {
  int rows, cols;
  const float *a, *x;
  float *y;

  __host__ __device__ auto i_range() { return culoom::below<int>(0, rows); }
  __host__ __device__ auto k_range() { return culoom::below<int>(0, cols); }

  void describeArrays(culoom::Region &region) {
    region.array("a", a).reads({{/*Stride=*/cols, i_range()}, {1, k_range()}});
    region.array("x", x).reused().reads(
        {{/*Stride=*/0, i_range()}, {1, k_range()}});
    region.array("y", y).fills({{/*Stride=*/1, i_range()}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(
        Kernel1(), *this,
        culoom::Shape().outputs(i_range()).loop(k_range()).packing(a, x));
  }

  // A map of reductions over 'i' and 'k'.
  using Kernel1 = culoom::Kernel<1, culoom::ByAnyTeam, /*PartBytes=*/8>;
  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(i_range(), culoom::reducing(), [&](int i) {
      float sum = 0;
      team.loop(
          k_range(), culoom::reducing(culoom::sumOf(sum)),
          [&](int, const auto &a_k, const auto &x_k) { sum += a_k * x_k; },
          culoom::reading<culoom::Along>(
              [&](int k) { return &a[i * cols + k]; }),
          culoom::reading<culoom::Along>([&](int k) { return &x[k]; }));
      if (team.leader())
        y[i] = sum;
    });
  }
  __device__ void runInOrder() { culoom::runAlone(*this, Kernel1()); }

  void describeResults(culoom::Results &results) {
    results.array(y, culoom::Regrouped).terms(a, x);
  }
};
// culoom-end
void matvec(int rows, int cols, const float *a, const float *x, float *y) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (matvec_loop<culoom::ThisFile> loop{rows, cols, a, x, y};
      auto fallback = culoom::tryGpu(
          loop, culoom::Options().pointers(loop.a, &a, loop.x, &x, loop.y, &y)))
  // culoom-end
  for (int i = 0; i < rows; ++i) {
    float sum = 0;
    for (int k = 0; k < cols; ++k)
      sum += a[i * cols + k] * x[k];
    y[i] = sum;
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
template <class> struct strided_loop {
  int n;
  const float *a;
  int ai, ak;
  const float *b;
  int bk, bj;
  float *c;

  __host__ __device__ auto i_range() { return culoom::below<int>(0, n); }

  void describeArrays(culoom::Region &region) {
    region.array("a", a).reused().reads(
        {{/*Stride=*/ai, i_range()}, {ak, i_range()}});
    region.array("b", b).reused().reads(
        {{/*Stride=*/bk, i_range()}, {bj, i_range()}});
    region.array("c", c).fills({{/*Stride=*/n, i_range()}, {1, i_range()}});
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    if (!culoom::contract<culoom::OneWordKept | culoom::LeftEitherWay |
                          culoom::RightEitherWay | culoom::SumsTrips |
                          culoom::CheapTrips>(
            region, Kernel1(), *this,
            culoom::Planes(culoom::nest(), culoom::nest(i_range()),
                           culoom::nest(i_range())),
            culoom::nest(i_range()).size(),
            culoom::strided(a, 0, {0, Int(ai), Int(ak)}),
            culoom::strided(b, 0, {0, Int(bj), Int(bk)}),
            culoom::gemm(1, culoom::strided(c, 0, {0, Int(n), 1}), double(2))))
      region.launch(Kernel1(), *this,
                    culoom::Shape()
                        .outputs(culoom::nest(i_range(), i_range()))
                        .loop(i_range())
                        .strides(Int(bj), Int(bk)));
  }

  // A matrix product over 'i', 'j' and 'k'.
  using Kernel1 =
      culoom::Kernel<1, culoom::ByAnyTeam | culoom::ByColumns, /*PartBytes=*/8>;
  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(i_range(), i_range()), culoom::reducing(),
        [&](int i, int j) {
          float sum = 0;
          team.loop(
              i_range(), culoom::reducing(culoom::sumOf(sum)),
              [&](int, const auto &a_k, const auto &b_k) { sum += a_k * b_k; },
              culoom::reading([&](int k) { return &a[i * ai + k * ak]; }),
              culoom::reading([&](int k) { return &b[k * bk + j * bj]; }));
          if (team.leader())
            c[i * n + j] = 2 * sum;
        });
  }

  template <class Tile> __device__ void runTile(Tile tile, Kernel1) {
    tile.run(
        culoom::nest(), culoom::nest(i_range()), culoom::nest(i_range()),
        culoom::nest(i_range()),
        [&](int i, int j, auto next) {
          [[maybe_unused]] float sum = 0;
          return next([&](int k) { return &a[i * ai + k * ak]; },
                      [&](int k) { return &b[k * bk + j * bj]; },
                      [&](int, const auto &a_left, const auto &b_right) {
                        sum += a_left * b_right;
                      },
                      sum);
        },
        [&](int i, int j, auto kept) {
          [[maybe_unused]] float sum = 0;
          kept.restore(sum);
          c[i * n + j] = 2 * sum;
        });
  }
  __device__ void runInOrder() { culoom::runAlone(*this, Kernel1()); }

  void describeResults(culoom::Results &results) {
    results.array(c, culoom::Regrouped).terms(a, b);
  }
};
// culoom-end
void strided(int n, int ai, int ak, int bk, int bj, const float *a,
             const float *b, float *c) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (strided_loop<culoom::ThisFile> loop{n, a, ai, ak, b, bk, bj, c};
      auto fallback = culoom::tryGpu(
          loop, culoom::Options().pointers(loop.a, &a, loop.b, &b, loop.c, &c)))
  // culoom-end
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < n; ++k)
        sum += a[i * ai + k * ak] * b[k * bk + j * bj];
      c[i * n + j] = 2 * sum;
    }
}

// culoom-begin(1): generated from the loop below; edits are lost
template <class> struct causal_loop {
  int n;
  const float *a, *b;
  float *c;
  culoom::Readable a_bounds = {};
  culoom::Readable b_bounds = {};

  __host__ __device__ auto i_range() { return culoom::below<int>(0, n); }

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a).reused().reads(
        {{/*Stride=*/n, i_range()}, {1, i_range()}});
    region.array("b", b).reused().reads(
        {{/*Stride=*/n, i_range()}, {1, i_range()}});
    region.array("c", c)
        .writes({{/*Stride=*/n, i_range()}, {1, i_range()}}, culoom::Loose)
        .inspectWith([&](culoom::Hull &touched) {
          for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1)
            if (Int(i_0) >= 0) {
              touched.add(Int(n) * Int(i_0));
              touched.add(Int(n) * Int(i_0) + Int(i_0));
            }
        });
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    if (!(a_bounds.update(region, a) && b_bounds.update(region, b) &&
          culoom::contract<culoom::OneWordKept | culoom::LeftAlongTrips |
                           culoom::RightAlongTrips | culoom::SumsTrips |
                           culoom::CheapTrips>(
              region, Kernel1(), *this,
              culoom::Planes(
                  culoom::nest(), culoom::nest(i_range()),
                  culoom::nest(culoom::spanning<int>(0, Int(n) - 1))),
              culoom::nest(culoom::below<int>(0, n)).size(), a, b)))
      region.launch(
          Kernel1(), *this,
          culoom::Shape()
              .outputs(i_range())
              .loopOfAbout(culoom::quotient(Int(n) + 1, 2))
              .around(culoom::quotient(Int(n) + culoom::higher(Int(n), 0), 2)));
  }

  // A matrix product over 'i', 'j' and 'k'.
  using Kernel1 = culoom::Kernel<1, culoom::ByAnyTeam, /*PartBytes=*/8>;
  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(i_range(), culoom::reducing(), [&](int i) {
      team.loopOfTeams(culoom::nest(culoom::upTo<int>(0, i)),
                       culoom::reducing(), [&](auto &lanes, int j) {
                         float sum = 0;
                         lanes.loop(
                             culoom::below<int>(0, n),
                             culoom::reducing(culoom::sumOf(sum)),
                             [&](int, const auto &a_k, const auto &b_k) {
                               sum += a_k * b_k;
                             },
                             culoom::reading<culoom::Along>(
                                 [&](int k) { return &a[i * n + k]; }),
                             culoom::reading<culoom::Along>(
                                 [&](int k) { return &b[j * n + k]; }));
                         if (lanes.leader())
                           c[i * n + j] = sum;
                       });
    });
  }

  template <class Tile> __device__ void runTile(Tile tile, Kernel1) {
    using Int = culoom::Int;
    tile.run(
        culoom::nest(), culoom::nest(i_range()),
        culoom::nest(culoom::spanning<int>(0, Int(n) - 1)),
        culoom::nest(culoom::below<int>(0, n)),
        [&](int, int, auto next) {
          [[maybe_unused]] float sum = 0;
          return next.trip(
              [&](int, const auto &a_left, const auto &b_right) {
                sum += a_left * b_right;
              },
              sum);
        },
        [&](int i, int j, auto kept) {
          [[maybe_unused]] float sum = 0;
          kept.restore(sum);
          c[i * n + j] = sum;
        },
        culoom::covering(
            [&](int i, int j) { return culoom::Cover(Int(i) >= Int(j)); },
            [&](int i, int, int k) {
              return a_bounds(culoom::elementOf(a, Int(i) * Int(n) + Int(k)));
            },
            [&](int, int j, int k) {
              return b_bounds(culoom::elementOf(b, Int(n) * Int(j) + Int(k)));
            }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j <= i; ++j) {
        float sum = 0;
        for (int k = 0; k < n; ++k)
          sum += a[i * n + k] * b[j * n + k];
        c[i * n + j] = sum;
      }
  }

  void describeResults(culoom::Results &results) {
    results.array(c, culoom::Regrouped).terms(a, b);
  }
};
// culoom-end
void causal(int n, const float *a, const float *b, float *c) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (causal_loop<culoom::ThisFile> loop{n, a, b, c};
      auto fallback = culoom::tryGpu(
          loop, culoom::Options().pointers(loop.a, &a, loop.b, &b, loop.c, &c)))
  // culoom-end
  for (int i = 0; i < n; ++i)
    for (int j = 0; j <= i; ++j) {
      float sum = 0;
      for (int k = 0; k < n; ++k)
        sum += a[i * n + k] * b[j * n + k];
      c[i * n + j] = sum;
    }
}

// culoom-begin(1): generated from the loop below; edits are lost
template <class> struct padded_loop {
  int n;
  const float *a, *b;
  float *c;
  culoom::Readable a_bounds = {};
  culoom::Readable b_bounds = {};

  __host__ __device__ auto i_range() { return culoom::below<int>(0, n); }

  void describeArrays(culoom::Region &region) {
    region.array("a", a).reused().reads(
        {{/*Stride=*/n, i_range()}, {1, i_range()}});
    region.array("b", b).reused().reads({{/*Stride=*/1, i_range()}});
    region.array("c", c).fills({{/*Stride=*/n, i_range()}, {1, i_range()}});
  }

  void launchKernels(culoom::Region &region) {
    if (!(a_bounds.update(region, a) && b_bounds.update(region, b) &&
          culoom::contract<culoom::OneWordKept | culoom::LeftAlongTrips |
                           culoom::RightAlongTrips | culoom::SumsTrips |
                           culoom::CheapTrips>(
              region, Kernel1(), *this,
              culoom::Planes(culoom::nest(), culoom::nest(i_range()),
                             culoom::nest(i_range())),
              culoom::nest(i_range()).size(), a, b)))
      region.launch(Kernel1(), *this,
                    culoom::Shape()
                        .outputs(culoom::nest(i_range(), i_range()))
                        .loop(i_range()));
  }

  // A matrix product over 'i', 'j' and 'k'.
  using Kernel1 = culoom::Kernel<1, culoom::ByAnyTeam, /*PartBytes=*/8>;
  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(culoom::nest(i_range(), i_range()), culoom::reducing(),
                 [&](int i, int j) {
                   float sum = 0;
                   team.loop(i_range(), culoom::reducing(culoom::sumOf(sum)),
                             [&](int k) {
                               if (j + k < n)
                                 sum += a[i * n + k] * b[j + k];
                             });
                   if (team.leader())
                     c[i * n + j] = sum;
                 });
  }

  template <class Tile> __device__ void runTile(Tile tile, Kernel1) {
    using Int = culoom::Int;
    tile.run(
        culoom::nest(), culoom::nest(i_range()), culoom::nest(i_range()),
        culoom::nest(i_range()),
        [&](int i, int j, auto next) {
          [[maybe_unused]] float sum = 0;
          return next(
              [&](int k) {
                return a_bounds(culoom::elementOf(a, Int(i) * Int(n) + Int(k)));
              },
              [&](int k) {
                return b_bounds(culoom::elementOf(b, Int(j) + Int(k)));
              },
              [&](int k, const auto &a_left, const auto &b_right) {
                if (j + k < n)
                  sum += a_left * b_right;
              },
              sum);
        },
        [&](int i, int j, auto kept) {
          [[maybe_unused]] float sum = 0;
          kept.restore(sum);
          c[i * n + j] = sum;
        });
  }
  __device__ void runInOrder() { culoom::runAlone(*this, Kernel1()); }

  void describeResults(culoom::Results &results) {
    results.array(c, culoom::Regrouped).terms(a, b);
  }
};
// culoom-end
void padded(int n, const float *a, const float *b, float *c) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (padded_loop<culoom::ThisFile> loop{n, a, b, c};
      auto fallback = culoom::tryGpu(
          loop, culoom::Options().pointers(loop.a, &a, loop.b, &b, loop.c, &c)))
  // culoom-end
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < n; ++k)
        if (j + k < n)
          sum += a[i * n + k] * b[j + k];
      c[i * n + j] = sum;
    }
}

// culoom-begin(1): generated from the loop below; edits are lost
template <class> struct sparse_loop {
  int rows;
  const int *starts;
  const float *values;
  float *y;

  __host__ __device__ auto i_range() { return culoom::below<int>(0, rows); }

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("starts", starts)
        .reads({{/*Stride=*/1, i_range()}})
        .reads({{/*Stride=*/1, {1, Int(rows)}}});
    region.array("values", values).reused().readsByData();
    region.array("y", y).fills({{/*Stride=*/1, i_range()}});
    region.inspect(&values, [&](culoom::Inspection &inspection) {
      const auto starts_at = inspection.reader(starts);
      for (Int i_0 = 0; i_0 <= Int(rows) - 1; i_0 += 1) {
        if (Int(starts_at[Int(i_0) + 1]) >= Int(starts_at[Int(i_0)]) + 1) {
          inspection.touch(Int(starts_at[Int(i_0)]));
          inspection.touch(Int(starts_at[Int(i_0) + 1]) - 1);
        }
      }
    });
  }

  void launchKernels(culoom::Region &region) {
    region.launch(
        Kernel1(), *this,
        culoom::Shape().outputs(i_range()).loopOfAbout(32).packing(values));
  }

  // A map of reductions over 'i' and 'k'.
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::ByLengths | culoom::Splits,
                     /*PartBytes=*/8>;
  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        i_range(), culoom::reducing(),
        [&](int i) {
          float sum = 0;
          team.loop(
              culoom::below<int>(starts[i], starts[i + 1]),
              culoom::reducing(culoom::sumOf(sum)),
              [&](int, const auto &values_k) { sum += values_k; },
              culoom::reading<culoom::Along>(
                  [&](int k) { return &values[k]; }));
          if (team.leader())
            y[i] = sum;
        },
        [&](int i) {
          return culoom::Count(
              culoom::below<int>(starts[i], starts[i + 1]).Trips);
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < rows; ++i) {
      float sum = 0;
      for (int k = starts[i]; k < starts[i + 1]; ++k)
        sum += values[k];
      y[i] = sum;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(y, culoom::Regrouped).terms(starts, values);
  }
};
// culoom-end
void sparse(int rows, const int *starts, const float *values, float *y) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (sparse_loop<culoom::ThisFile> loop{rows, starts, values, y};
      auto fallback = culoom::tryGpu(
          loop, culoom::Options().pointers(loop.starts, &starts, loop.values,
                                           &values, loop.y, &y)))
  // culoom-end
  for (int i = 0; i < rows; ++i) {
    float sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; ++k)
      sum += values[k];
    y[i] = sum;
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
template <class> struct centre_loop {
  int rows, cols;
  const float *a;
  float *c;

  static constexpr bool NeedsScratch = false;
  __host__ __device__ auto i_range() { return culoom::below<int>(0, rows); }
  __host__ __device__ auto k_range() { return culoom::below<int>(0, cols); }

  void describeArrays(culoom::Region &region) {
    region.array("a", a).reads({{/*Stride=*/cols, i_range()}, {1, k_range()}});
    region.array("c", c).fills({{/*Stride=*/cols, i_range()}, {1, k_range()}});
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(
        Kernel1(), *this,
        culoom::Shape()
            .outputs(i_range())
            .cache({(Int(cols)) * Int(culoom::PointeeBytes<decltype(a)>)})
            .loop(k_range())
            .packing(a));
  }

  // A map of reductions over 'i' and 'k'.
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::ByRegisters |
                                     culoom::ByWideBlocks | culoom::HasRooms,
                                 /*PartBytes=*/8>;
  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    using Int = culoom::Int;
    team.outputs(i_range(), culoom::reducing(), [&](int i) {
      const decltype(this->a) a =
          culoom::cached(team, 0, this->a, Int(i) * Int(cols), Int(cols));
      float sum = 0;
      team.loop(
          k_range(), culoom::reducing(culoom::sumOf(sum)),
          [&](int, const auto &a_k) { sum += a_k; },
          culoom::reading<culoom::Along, 0>(
              [&](int k) { return &a[i * cols + k]; }));
      team.loop(
          k_range(), culoom::reducing(),
          [&](int, const auto &a_k2, auto &c_k) { c_k = a_k2 - sum; },
          culoom::reading<culoom::Along, 0>(
              [&](int k) { return &a[i * cols + k]; }),
          culoom::writing<culoom::Along>(
              [&](int k) { return &c[i * cols + k]; }));
    });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < rows; ++i) {
      float sum = 0;
      for (int k = 0; k < cols; ++k)
        sum += a[i * cols + k];
      for (int k = 0; k < cols; ++k)
        c[i * cols + k] = a[i * cols + k] - sum;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(c, culoom::Regrouped).terms(a);
  }
};
// culoom-end
void centre(int rows, int cols, const float *a, float *c) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (centre_loop<culoom::ThisFile> loop{rows, cols, a, c};
      auto fallback = culoom::tryGpu(
          loop, culoom::Options().pointers(loop.a, &a, loop.c, &c)))
  // culoom-end
  for (int i = 0; i < rows; ++i) {
    float sum = 0;
    for (int k = 0; k < cols; ++k)
      sum += a[i * cols + k];
    for (int k = 0; k < cols; ++k)
      c[i * cols + k] = a[i * cols + k] - sum;
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
template <class> struct smooth_loop {
  int n;
  const float *a;
  float *c;

  static constexpr bool NeedsScratch = false;
  __host__ __device__ auto i_range() { return culoom::below<int>(1, n - 1); }

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a)
        .reads({{/*Stride=*/n, {0, Int(n) - 3}}, {1, i_range()}})
        .reads({{/*Stride=*/n, {2, Int(n) - 1}}, {1, i_range()}})
        .reads({{/*Stride=*/n, i_range()}, {1, {0, Int(n) - 3}}})
        .reads({{/*Stride=*/n, i_range()}, {1, {2, Int(n) - 1}}});
    region.array("c", c).fills({{/*Stride=*/n, i_range()}, {1, i_range()}});
    region.require(Int(n) <= 2 || culoom::isOneToOne({{Int(n), {1, Int(n) - 2}},
                                                      {1, {1, Int(n) - 2}}}),
                   "the strides of c make iterations meet");
  }

  void launchKernels(culoom::Region &region) {
    if (!culoom::sweep<2>(region, Kernel1(), *this,
                          culoom::Planes(culoom::nest(),
                                         culoom::nest(i_range()),
                                         culoom::nest(i_range()))))
      region.launch(Kernel1(), *this,
                    culoom::Shape()
                        .loop(culoom::nest(i_range(), i_range()))
                        .packing(a, c));
  }

  // A stencil over 'i' and 'j'.
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;
  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(i_range(), i_range()), culoom::reducing(),
        [&](int, int, const auto &a_j, const auto &a_j2, const auto &a_j3,
            const auto &a_j4, auto &c_j) { c_j = a_j + a_j2 + a_j3 + a_j4; },
        culoom::reading<culoom::Along>(
            [&](int i, int j) { return &a[(i - 1) * n + j]; }),
        culoom::reading<culoom::Along>(
            [&](int i, int j) { return &a[(i + 1) * n + j]; }),
        culoom::reading<culoom::Along>(
            [&](int i, int j) { return &a[i * n + j - 1]; }),
        culoom::reading<culoom::Along>(
            [&](int i, int j) { return &a[i * n + j + 1]; }),
        culoom::writing<culoom::Along>(
            [&](int i, int j) { return &c[i * n + j]; }));
  }

  template <class Tile> __device__ void runTile(Tile tile, Kernel1) {
    using Int = culoom::Int;
    tile.run(
        culoom::nest(), culoom::nest(i_range()), culoom::nest(i_range()),
        [&](int i, int j) {
          return culoom::elementOf(a, Int(i) * Int(n) + Int(j) - Int(n));
        },
        [&](int i, int j) {
          return culoom::elementOf(c, Int(i) * Int(n) + Int(j));
        },
        [&](int i, int j, auto a_window) {
          c[i * n + j] = a_window.at(0, 0, a[(i - 1) * n + j]) +
                         a_window.at(2, 0, a[(i + 1) * n + j]) +
                         a_window.at(1, -1, a[i * n + j - 1]) +
                         a_window.at(1, 1, a[i * n + j + 1]);
        });
  }
  __device__ void runInOrder() { culoom::runAlone(*this, Kernel1()); }

  void describeResults(culoom::Results &results) { results.array(c); }
};
// culoom-end
void smooth(int n, const float *a, float *c) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (smooth_loop<culoom::ThisFile> loop{n, a, c};
      auto fallback = culoom::tryGpu(
          loop, culoom::Options().pointers(loop.a, &a, loop.c, &c)))
  // culoom-end
  for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j)
      c[i * n + j] = a[(i - 1) * n + j] + a[(i + 1) * n + j] +
                     a[i * n + j - 1] + a[i * n + j + 1];
}

// culoom-begin(1): generated from the loop below; edits are lost
template <class> struct keep_loop {
  int count, n;
  const float *x;
  float *kept;

  static constexpr bool ReturnsScalars = true;
  __host__ __device__ auto i_range() { return culoom::below<int>(0, n); }

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads({{/*Stride=*/1, i_range()}});
    region.array("kept", kept).writesByData();
    region.inspect(&kept, [&](culoom::Inspection &inspection) {
      const auto x_at = inspection.reader(x);
      {
        [[maybe_unused]] Int count_0_next = Int(count);
        for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1) {
          [[maybe_unused]] Int count_0 = Int(count_0_next);
          if (((x_at[Int(i_0)])) > ((float)3)) {
            inspection.touch(Int(count_0));
          }
          if (((x_at[Int(i_0)])) > ((float)3)) {
            count_0_next += 1;
          }
        }
      }
    });
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this, culoom::Shape().loop(i_range()).packing(x));
  }

  // A scan over 'i'.
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::HasResults | culoom::Scans,
                     /*PartBytes=*/8>;
  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.scanGridOutOfPlace(
        culoom::nest(i_range()), culoom::reducing(culoom::sumOf(count)),
        [&, &count = culoom::wrapping(count)](int, auto &x_i, auto &) {
          if (x_i > 3)
            count++;
        },
        [&](int, const auto &x_i, auto &kept_staged) {
          if (x_i > 3)
            kept_staged(kept[count++]) = x_i;
        },
        culoom::reading<culoom::Along>([&](int i) { return &x[i]; }),
        culoom::staging(kept));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      if (x[i] > 3)
        kept[count++] = x[i];
  }

  void describeResults(culoom::Results &results) {
    results.array(kept);
    results.scalar("count", count);
  }
};
// culoom-end
int keep(int n, const float *x, float *kept) {
  int count = 0;
// culoom-replaces(1): #pragma culoom map_reduce
  if (keep_loop<culoom::ThisFile> loop{count, n, x, kept};
      auto ran = culoom::start(loop, __FILE__, __LINE__,
                               culoom::Options()
                                   .pointers(loop.x, &x, loop.kept, &kept)
                                   .result(loop.count, &count))) {
    if (ran.changed(loop.count))
      count = loop.count;
  } else
  // culoom-end
  for (int i = 0; i < n; ++i)
    if (x[i] > 3)
      kept[count++] = x[i];
  return count;
}

inline void offer(float x, int i, float &best, int &at) {
  if (x > best) {
    best = x;
    at = i;
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
template <class> struct argmax_loop {
  float best;
  int at, n;
  const float *x;

  static constexpr bool ReturnsScalars = true;
  __host__ __device__ auto i_range() { return culoom::below<int>(0, n); }

  void describeArrays(culoom::Region &region) {
    region.array("x", x).reads({{/*Stride=*/1, i_range()}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this, culoom::Shape().loop(i_range()).packing(x));
  }

  static __host__ __device__ void offer_device(float x, int i, float &best,
                                               int &at) {
    if (x > best) {
      best = x;
      at = i;
    }
  }

  static __device__ void offer_device_reducing(culoom::MarkAt<1> best_mark,
                                               float x, int i, float &best,
                                               int &at) {
    if (best_mark(x > best)) {
      best = x;
      at = i;
    }
  }

  // A reduction over 'i'.
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     /*PartBytes=*/32>;
  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    culoom::Mark<1> best_mark;
    team.loop(
        i_range(),
        culoom::reducing(
            culoom::firstOf(culoom::Greater(), best_mark, best, at)),
        [&](int i, const auto &x_i) {
          offer_device_reducing(culoom::markAt(best_mark, i), x_i, i, best, at);
        },
        culoom::reading<culoom::Along>([&](int i) { return &x[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      offer_device(x[i], i, best, at);
  }

  void describeResults(culoom::Results &results) {
    results.scalar("best", best);
    results.scalar("at", at);
  }
};
// culoom-end
int argmax(int n, const float *x) {
  float best = -1;
  int at = -1;
// culoom-replaces(1): #pragma culoom map_reduce
  if (argmax_loop<culoom::ThisFile> loop{best, at, n, x};
      auto ran = culoom::start(loop, __FILE__, __LINE__,
                               culoom::Options()
                                   .writing("best", &best)
                                   .writing("at", &at)
                                   .pointers(loop.x, &x)
                                   .result(loop.best, &best)
                                   .result(loop.at, &at))) {
    if (ran.changed(loop.best))
      best = loop.best;
    if (ran.changed(loop.at))
      at = loop.at;
  } else
  // culoom-end
  for (int i = 0; i < n; ++i)
    offer(x[i], i, best, at);
  return at;
}

inline void bump(int *bins, int key) { bins[key]++; }

// culoom-begin(1): generated from the loop below; edits are lost
template <class> struct tally_loop {
  int n;
  int *bins;
  const int *keys;

  static constexpr bool NeedsScratch = false;
  __host__ __device__ auto i_range() { return culoom::below<int>(0, n); }

  void describeArrays(culoom::Region &region) {
    region.array("bins", bins).writes({{/*Stride=*/1, {0, 6}}});
    region.array("keys", keys).reads({{/*Stride=*/1, i_range()}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape().tallying(bins).loop(i_range()).packing(keys));
  }

  static __host__ __device__ void bump_device(int *bins, int key) {
    bins[key]++;
  }

  static __device__ void bump_device_reducing(
      const culoom::BinsOf<culoom::Operator::Sum, decltype(bins)> &bins_bins,
      int *bins, int key) {
    bins_bins.update(&bins[key], [&](auto &bin) { bin++; });
  }

  // A histogram over 'i'.
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasRooms>;
  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    const auto bins_bins = culoom::binsOf<culoom::Operator::Sum>(team, 0, bins);
    culoom::tally(
        [&] {
          team.loop(
              i_range(), culoom::reducing(),
              [&](int, const auto &keys_i) {
                bump_device_reducing(bins_bins, bins, keys_i);
              },
              culoom::reading<culoom::Along>([&](int i) { return &keys[i]; }));
        },
        bins_bins);
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      bump_device(bins, keys[i]);
  }

  void describeResults(culoom::Results &results) { results.array(bins); }
};
// culoom-end
void tally(int n, const int *keys, int *bins) {
// culoom-replaces(1): #pragma culoom map_reduce extent(bins[0:7])
  if (tally_loop<culoom::ThisFile> loop{n, bins, keys};
      auto fallback = culoom::tryGpu(
          loop, culoom::Options().pointers(loop.bins, &bins, loop.keys, &keys)))
  // culoom-end
  for (int i = 0; i < n; ++i)
    bump(bins, keys[i]);
}

__device__ float twice(float x) {
#if __CUDA_ARCH__ >= 800
  return x * 2;
#else
  return x + x;
#endif
}

// culoom-replaces(1): #pragma culoom coalesce
#include <culoom/coalesce.cuh>
// culoom-end
__global__ void running(int rows, int cols, float *m) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float total = 0;
  if (row < rows)
    for (int k = 0; k < cols; ++k)
      m[row * cols + k] = total += twice(m[row * cols + k]);
}
// culoom-begin(1): generated from running; edit that, and run culoom again
static __device__ __forceinline__ void running_coalesced_thread(
    const culoom::coalesce::Thread &thread,
    culoom::coalesce::Lines<4, 32, culoom::coalesce::Updates> &m_tile, int rows,
    int cols, float *m) {
  const dim3 blockDim = thread.BlockDim;
  const uint3 blockIdx = thread.BlockIdx;
  const uint3 threadIdx = thread.ThreadIdx;
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float total = 0;
  if (row < rows)
    for (int k = 0; k < cols; m_tile.leave())
#pragma unroll
      for (int pass = 0; pass < 2 && k < cols; ++pass)
#pragma unroll 4
        for (int left = m_tile.walk<1>(pass, cols - k); left > 0;
             --left, ++k, m_tile.step())
          m_tile.write(m[row * cols + k]) = total +=
              twice(m_tile.read(m[row * cols + k]));
}

static __global__ void
#if defined(__CUDA_ARCH__) && !((__CUDA_ARCH__ >= 800))
__launch_bounds__(1)
#else
__launch_bounds__(128)
#endif
    running_coalesced_kernel(
        culoom::coalesce::Mapping<culoom::coalesce::AlongX,
                                  culoom::coalesce::AlongY, 128>
            mapping,
        culoom::coalesce::RowLayout<4> m_rows, int rows, int cols, float *m) {
  __shared__
      culoom::coalesce::Lines<4, 32, culoom::coalesce::Updates>::Storage<128>
          m_shared;
  culoom::coalesce::Lines<4, 32, culoom::coalesce::Updates> m_tile(m_shared,
                                                                   m_rows);
  if (const auto thread = mapping.thread(); thread.Exists) {
    running_coalesced_thread(thread, m_tile, rows, cols, m);
  }
  __syncwarp();
  m_tile.flush();
}

static inline void running_coalesced(culoom::coalesce::Launch launch, int rows,
                                     int cols, float *m) {
  static_assert(sizeof(*m) == 4, "this has changed: run culoom again");
  if (launch.verifies())
    return culoom::coalesce::verify(launch, "running", __FILE__, __LINE__,
                                    {{"m", m}}, culoom::coalesce::Alike,
                                    [&](culoom::coalesce::Launch again) {
                                      (running_coalesced)(again, rows, cols, m);
                                    });
  using Int = culoom::Int;
  const culoom::coalesce::Bytes m_bytes(
      m, 0,
      4 * Int(cols) * culoom::lower(Int(launch.threads(0)) - 1, Int(rows) - 1) +
          4 * Int(cols) - 1);
  launch.require(Int(cols) >= 0, "the arguments don't fit the analysis");
  launch.require(4 * Int(cols) >= 32, "it wouldn't pay at these sizes");
  launch.requireAllocated(m_bytes);
  const culoom::coalesce::Mapping<culoom::coalesce::AlongX,
                                  culoom::coalesce::AlongY, 128>
      mapping(launch);
  const culoom::coalesce::RowLayout<4> m_rows(launch, m_bytes, 4 * Int(cols),
                                              {0, 4 * Int(cols) - 1});
  launch.requireAnalyzed(running_coalesced_kernel);
  if (launch.takesClone("running")) {
    running_coalesced_kernel<<<mapping.grid(), mapping.block(), 0,
                               launch.Stream>>>(mapping, m_rows, rows, cols, m);
    return;
  }
  running<<<launch.Grid, launch.Block, launch.SharedBytes, launch.Stream>>>(
      rows, cols, m);
}
static const culoom::coalesce::Enrolled
    running_coalesced_enrolled(&running_coalesced, &running);
// culoom-end

// culoom-replaces(1): #pragma culoom coalesce
// culoom-end
__global__ void total(int cols, const int *m, int *all) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = 0;
  for (int k = 0; k < cols; ++k)
    sum += m[row * cols + k];
  atomicAdd(all, sum);
}
// culoom-begin(1): generated from total; edit that, and run culoom again
static __device__ __forceinline__ void total_coalesced_thread(
    const culoom::coalesce::Thread &thread,
    culoom::coalesce::Lines<4, 32, culoom::coalesce::Reads> &m_tile, int cols,
    const int *m, int *all) {
  const dim3 blockDim = thread.BlockDim;
  const uint3 blockIdx = thread.BlockIdx;
  const uint3 threadIdx = thread.ThreadIdx;
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = 0;
  for (int k = 0; k < cols; m_tile.leave())
#pragma unroll
    for (int pass = 0; pass < 2 && k < cols; ++pass)
#pragma unroll 4
      for (int left = m_tile.walk<1>(pass, cols - k); left > 0;
           --left, ++k, m_tile.step())
        sum += m_tile.read(m[row * cols + k]);
  atomicAdd(all, sum);
}

static __global__ void __launch_bounds__(128) total_coalesced_kernel(
    culoom::coalesce::Mapping<culoom::coalesce::AlongX,
                              culoom::coalesce::AlongY, 128>
        mapping,
    culoom::coalesce::RowLayout<4> m_rows, int cols, const int *m, int *all) {
  __shared__
      culoom::coalesce::Lines<4, 32, culoom::coalesce::Reads>::Storage<128>
          m_shared;
  culoom::coalesce::Lines<4, 32, culoom::coalesce::Reads> m_tile(m_shared,
                                                                 m_rows);
  if (const auto thread = mapping.thread(); thread.Exists) {
    total_coalesced_thread(thread, m_tile, cols, m, all);
  }
}

static inline void total_coalesced(culoom::coalesce::Launch launch, int cols,
                                   const int *m, int *all) {
  static_assert(sizeof(*all) == 4 && sizeof(*m) == 4,
                "this has changed: run culoom again");
  if (launch.verifies())
    return culoom::coalesce::verify(
        launch, "total", __FILE__, __LINE__, {{"all", all}},
        culoom::coalesce::InAnyOrder, [&](culoom::coalesce::Launch again) {
          (total_coalesced)(again, cols, m, all);
        });
  using Int = culoom::Int;
  const culoom::coalesce::Bytes m_bytes(
      m, 0, 4 * Int(cols) * Int(launch.threads(0)) - 1);
  const culoom::coalesce::Bytes all_bytes(all, 0, 3);
  launch.require(Int(cols) >= 0, "the arguments don't fit the analysis");
  launch.require(4 * Int(cols) >= 32, "it wouldn't pay at these sizes");
  launch.requireApart(m_bytes, all_bytes);
  launch.requireAllocated(m_bytes);
  const culoom::coalesce::Mapping<culoom::coalesce::AlongX,
                                  culoom::coalesce::AlongY, 128>
      mapping(launch);
  const culoom::coalesce::RowLayout<4> m_rows(launch, m_bytes, 4 * Int(cols),
                                              {0, 4 * Int(cols) - 1});
  if (launch.takesClone("total")) {
    total_coalesced_kernel<<<mapping.grid(), mapping.block(), 0,
                             launch.Stream>>>(mapping, m_rows, cols, m, all);
    return;
  }
  total<<<launch.Grid, launch.Block, launch.SharedBytes, launch.Stream>>>(
      cols, m, all);
}
// culoom-end

#include <culoom/warp.cuh>
__global__ void teams(int team, int *values) {
  using Lanes = culoom::regs::Lanes<128, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(128, 1, 1), [] {
    printf("culoom: teams was rewritten for blocks of (128, 1, 1) threads\n");
  });
  culoom::regs::requireBlock(culoom::regs::isGroupWidth(team), [] {
    printf("culoom: teams was rewritten for a team that is a power of two up to 32\n");
  });
  using part_type = int[128];
  static_assert(culoom::regs::HasShape<part_type, 4, 128>, "part was laid out for another type");
  culoom::regs::Registers<part_type, culoom::regs::Layout<Lanes, 32, 4, 32, culoom::regs::Run<0, 0, 1, 0, 32>>> part_registers;
  [[maybe_unused]] const auto part = part_registers.array();
  part[threadIdx.x] = values[threadIdx.x];
  __syncwarp();
  values[threadIdx.x] = part[threadIdx.x - threadIdx.x % team].shuffle();
}

__global__ void anyBlock(int *values) {
  using Lanes = culoom::regs::Lanes<1024, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIsWholeWarps(1024), [] {
    printf("culoom: anyBlock was rewritten for blocks of whole warps along x, of up to 1024 threads\n");
  });
  using held_type = int[1024];
  static_assert(culoom::regs::HasShape<held_type, 4, 1024>, "held was laid out for another type");
  culoom::regs::Registers<held_type, culoom::regs::Layout<Lanes, 4, 4, 4, culoom::regs::Run<0, 0, 1, 0, 4>>> held_registers;
  [[maybe_unused]] const auto held = held_registers.array();
  held[threadIdx.x] = values[threadIdx.x];
  __syncwarp();
  values[threadIdx.x] += held[threadIdx.x ^ 3].shuffle<culoom::regs::Via::Xor>();
}

class Exchange {
public:
  struct Storage {
    int cell[32];
  };
  __device__ explicit Exchange(Storage &storage) : storage(storage) {}
  __device__ int rotate(int x) {
    storage.cell[threadIdx.x % 32] = x;
    __syncwarp();
    return storage.cell[(threadIdx.x + 1) % 32];
  }

private:
  Storage &storage;
};

// Exchange, for an array in registers.
template <class, class> class Exchange_for_inClass;
template <class Store2>
class Exchange_for_inClass<::Exchange, Store2> {
public:
  struct Storage {
    int cell[32];
  };
  __device__ explicit Exchange_for_inClass(culoom::regs::Ref<std::remove_cv_t<Storage>, Store2> storage) : storage(culoom::regs::placeOf(storage)) {}
  __device__ int rotate(int x) {
    storage.member([](auto &whole) { return &whole.cell; })[threadIdx.x % 32] = x;
    __syncwarp();
    return storage.member([](auto &whole) { return &whole.cell; })[(threadIdx.x + 1) % 32].shuffle();
  }

private:
  culoom::regs::Ref<std::remove_cv_t<Storage>, Store2> storage;
};

__global__ void inClass(int *values) {
  using Lanes = culoom::regs::Lanes<64, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(64, 1, 1), [] {
    printf("culoom: inClass was rewritten for blocks of (64, 1, 1) threads\n");
  });
  using storage_type = Exchange::Storage[2];
  static_assert((culoom::regs::HasShape<storage_type, 128, 2> && __builtin_offsetof(std::remove_all_extents_t<storage_type>, cell) == 0), "storage was laid out for another type");
  culoom::regs::Registers<storage_type, culoom::regs::Layout<Lanes, 32, 4, 32, culoom::regs::Run<0, 0, 1, 0, 32>>> storage_registers;
  [[maybe_unused]] const auto storage = storage_registers.array();
  auto exchange = culoom::regs::holder<Exchange_for_inClass, Exchange>(culoom::regs::placeOf(storage[threadIdx.x / 32]));
  values[threadIdx.x] = exchange.rotate(values[threadIdx.x]);
}

int main(int count, char **) {
  const int n = 64, all = n * n;
  float *a = filled<float>(all), *b = filled<float>(all, 5),
        *c = filled<float>(all);
  int *keys = filled<int>(all), *bins = filled<int>(128);
  std::vector<int> starts;
  for (int i = 0; i <= n; ++i)
    starts.push_back(i * i);

  matvec(n, n, a, b, c), show("matvec", c, all);
  strided(n, 1, n, n, 1, a, b, c), show("strided", c, all);
  causal(n, a, b, c), show("causal", c, all);
  padded(n, a, b, c), show("padded", c, all);
  sparse(n, starts.data(), a, c), show("sparse", c, all);
  centre(n, n, a, c), show("centre", c, all);
  smooth(n, a, c), show("smooth", c, all);
  show("keep", c, keep(all, a, c));
  std::printf("argmax %d\n", argmax(all, c));
  tally(all, keys, bins), show("tally", bins, 7);

  void (*const chosen)(int, int, float *) = running;
  // culoom-replaces(1): chosen<<<2, 32>>>(n, n, a);
  culoom::coalesce::through(chosen, culoom::coalesce::launch(2, 32))(n, n, a);
  // culoom-end
  show("running", a, all);
  // culoom-replaces(1): total<<<2, 32>>>(n, keys, bins);
  total_coalesced(culoom::coalesce::launch(2, 32), n, keys, bins);
  // culoom-end
  teams<<<1, 128>>>(4 * count, bins);
  anyBlock<<<1, 64 * count>>>(bins);
  inClass<<<1, 64>>>(bins);
  show("kernels", bins, 128);
}
