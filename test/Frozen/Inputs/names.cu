// Uses each name of the runtime that the other files here don't.
#include "device.h"
#include <algorithm>
#include <array>
#include <complex>
#include <cuda/std/mdspan>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define CLEAR(p, count) memset(p, 0, (count) * sizeof *(p))
#define ROW int(blockIdx.x * blockDim.x + threadIdx.x)
#define AT(m, i, j) m[(i) * cols + (j)]

using Complex = std::complex<float>;
template <class T, int Rank>
using View = cuda::std::mdspan<T, cuda::std::dextents<int, Rank>>;

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <unsigned long sizeof_counts, class> struct histogram_loop {
  int *counts;
  int bins;
  int n;
  const unsigned int *key;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;
  using Kernel2 =
      culoom::Kernel<2, culoom::ByBlocks | culoom::Splits | culoom::HasRooms>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("counts", counts)
        .fills(Int(bins) >= 1, {{1, {0, Int(bins) - 1}}})
        .reads(
            Int(n) >= 1 &&
                Int(culoom::moduloOf(
                        culoom::Span(0, 4294967295),
                        culoom::Span((Int(bins) >= 0 ? Int(bins)
                                                     : Int(bins) + 4294967296),
                                     (Int(bins) >= 0 ? Int(bins)
                                                     : Int(bins) + 4294967296)))
                        .High) >=
                    Int(culoom::moduloOf(
                            culoom::Span(0, 4294967295),
                            culoom::Span(
                                (Int(bins) >= 0 ? Int(bins)
                                                : Int(bins) + 4294967296),
                                (Int(bins) >= 0 ? Int(bins)
                                                : Int(bins) + 4294967296)))
                            .Low),
            {{1,
              {Int(culoom::moduloOf(
                       culoom::Span(0, 4294967295),
                       culoom::Span((Int(bins) >= 0 ? Int(bins)
                                                    : Int(bins) + 4294967296),
                                    (Int(bins) >= 0 ? Int(bins)
                                                    : Int(bins) + 4294967296)))
                       .Low),
               Int(culoom::moduloOf(
                       culoom::Span(0, 4294967295),
                       culoom::Span((Int(bins) >= 0 ? Int(bins)
                                                    : Int(bins) + 4294967296),
                                    (Int(bins) >= 0 ? Int(bins)
                                                    : Int(bins) + 4294967296)))
                       .High)}}})
        .writes(
            Int(n) >= 1 &&
                Int(culoom::moduloOf(
                        culoom::Span(0, 4294967295),
                        culoom::Span((Int(bins) >= 0 ? Int(bins)
                                                     : Int(bins) + 4294967296),
                                     (Int(bins) >= 0 ? Int(bins)
                                                     : Int(bins) + 4294967296)))
                        .High) >=
                    Int(culoom::moduloOf(
                            culoom::Span(0, 4294967295),
                            culoom::Span(
                                (Int(bins) >= 0 ? Int(bins)
                                                : Int(bins) + 4294967296),
                                (Int(bins) >= 0 ? Int(bins)
                                                : Int(bins) + 4294967296)))
                            .Low),
            {{1,
              {Int(culoom::moduloOf(
                       culoom::Span(0, 4294967295),
                       culoom::Span((Int(bins) >= 0 ? Int(bins)
                                                    : Int(bins) + 4294967296),
                                    (Int(bins) >= 0 ? Int(bins)
                                                    : Int(bins) + 4294967296)))
                       .Low),
               Int(culoom::moduloOf(
                       culoom::Span(0, 4294967295),
                       culoom::Span((Int(bins) >= 0 ? Int(bins)
                                                    : Int(bins) + 4294967296),
                                    (Int(bins) >= 0 ? Int(bins)
                                                    : Int(bins) + 4294967296)))
                       .High)}}});
    region.array("key", key).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.assume(!(Int(sizeof_counts) >= 5 || Int(sizeof_counts) <= 3),
                  "a size isn't a whole number of elements");
  }

  void launchKernels(culoom::Region &region) {
    do {
      if (culoom::below<long>(0, long((bins)*sizeof_counts) / 4).Trips)
        region.launch(Kernel1(), *this,
                      culoom::Shape().loop(culoom::nest(culoom::below<long>(
                          0, long((bins)*sizeof_counts) / 4))));
    } while (false);
    region.launch(Kernel2(), *this,
                  culoom::Shape()
                      .tallying(counts)
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(key));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<long>(0, long((bins)*sizeof_counts) / 4)),
        culoom::reducing(), [&]([[maybe_unused]] long memset_index) {
          culoom::setBytes<4>((counts)[memset_index], (0));
        });
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel2) {
    const auto counts_bins =
        culoom::binsOf<culoom::Operator::Sum>(team, 0, counts);
    culoom::tally(
        [&] {
          team.loop(
              culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
              [&]([[maybe_unused]] int i, const auto &key_i) {
                counts_bins.update(&counts[key_i % bins],
                                   [&](auto &bin) { ++bin; });
              },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int i) { return &key[i]; }));
        },
        counts_bins);
  }

  __device__ void runInOrder() {
    for (long memset_index = 0; memset_index < long((bins)*sizeof_counts) / 4;
         ++memset_index)
      culoom::setBytes<4>((counts)[memset_index], (0));
    for (int i = 0; i < n; ++i)
      ++counts[key[i] % bins];
  }

  void describeResults(culoom::Results &results) { results.array(counts); }
};
// culoom-end
void histogram(int n, int bins, const unsigned *key, int *counts) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (histogram_loop<sizeof *(counts), culoom::ThisFile> loop{counts, bins, n,
                                                              key};
      culoom::run(loop, __FILE__, __LINE__)) {
    static_assert(
        culoom::sameTokens(
            CULOOM_EXPANSION(CLEAR(counts, bins)),
            "memset ( counts , 0 , ( bins ) * sizeof * ( counts ) )"),
        "the kernel was generated for another value: run culoom again");
  } else
  // culoom-end
  {
    CLEAR(counts, bins);
    for (int i = 0; i < n; ++i)
      ++counts[key[i] % bins];
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct pad_loop {
  int rows;
  short *out;
  int pitch;
  int cols;
  size_t bytes;
  const short *in;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByThreads | culoom::ByLanes | culoom::ByBlocks>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("out", out)
        .writes(Int(cols) >= 1 && Int(rows) >= 5,
                {{Int(pitch), {4, 5 * culoom::floorQuotient(Int(rows), 5) - 1}},
                 {1, {0, Int(cols) - 1}}})
        .writes(Int(bytes) >= 2 && Int(rows) >= 1,
                {{Int(pitch),
                  {0, (culoom::modulo(Int(rows), 5) == 0 ? Int(rows) - 2
                                                         : Int(rows) - 1)}},
                 {1, {0, culoom::floorQuotient(Int(bytes), 2) - 1}}})
        .fills(Int(pitch) >= Int(cols) + 1 && Int(rows) >= 1,
               {{Int(pitch), {0, Int(rows) - 1}},
                {1, {Int(cols), Int(pitch) - 1}}});
    region.array("in", in).reads(
        Int(bytes) >= 2 && Int(rows) >= 1,
        {{Int(cols),
          {0, (culoom::modulo(Int(rows), 5) == 0 ? Int(rows) - 2
                                                 : Int(rows) - 1)}},
         {1, {0, culoom::floorQuotient(Int(bytes), 2) - 1}}});
    region.assume(!(Int(rows) >= 1 && culoom::modulo(Int(bytes) + 1, 2) == 0),
                  "a size isn't a whole number of elements");
    region.require(
        !(Int(cols) >= 1 && Int(rows) >= 5) ||
            culoom::isOneToOne(
                {{Int(pitch), {4, 5 * culoom::floorQuotient(Int(rows), 5) - 1}},
                 {1, {0, Int(cols) - 1}}}),
        "the strides of out make iterations meet");
    region.require(
        !(Int(cols) >= 1 && Int(rows) >= 5 && Int(bytes) >= 2 &&
          Int(rows) >= 1) ||
            culoom::isOneToOne(
                {{Int(pitch),
                  {0,
                   culoom::higher(5 * culoom::floorQuotient(Int(rows), 5) - 1,
                                  (culoom::modulo(Int(rows), 5) == 0
                                       ? Int(rows) - 2
                                       : Int(rows) - 1))}},
                 {1,
                  {0,
                   culoom::higher(Int(cols) - 1,
                                  culoom::floorQuotient(Int(bytes), 2) - 1)}}}),
        "the strides of out make iterations meet");
    region.require(
        !(Int(cols) >= 1 && Int(rows) >= 5 && Int(pitch) >= Int(cols) + 1 &&
          Int(rows) >= 1) ||
            culoom::isOneToOne(
                {{Int(pitch),
                  {0,
                   culoom::higher(5 * culoom::floorQuotient(Int(rows), 5) - 1,
                                  Int(rows) - 1)}},
                 {1,
                  {culoom::lower(0, Int(cols)),
                   culoom::higher(Int(cols) - 1, Int(pitch) - 1)}}}),
        "the strides of out make iterations meet");
    region.require(
        !(Int(bytes) >= 2 && Int(rows) >= 1) ||
            culoom::isOneToOne(
                {{Int(pitch),
                  {0, (culoom::modulo(Int(rows), 5) == 0 ? Int(rows) - 2
                                                         : Int(rows) - 1)}},
                 {1, {0, culoom::floorQuotient(Int(bytes), 2) - 1}}}),
        "the strides of out make iterations meet");
    region.require(
        !(Int(bytes) >= 2 && Int(rows) >= 1 && Int(pitch) >= Int(cols) + 1) ||
            culoom::isOneToOne(
                {{Int(pitch),
                  {0, culoom::higher((culoom::modulo(Int(rows), 5) == 0
                                          ? Int(rows) - 2
                                          : Int(rows) - 1),
                                     Int(rows) - 1)}},
                 {1,
                  {culoom::lower(0, Int(cols)),
                   culoom::higher(culoom::floorQuotient(Int(bytes), 2) - 1,
                                  Int(pitch) - 1)}}}),
        "the strides of out make iterations meet");
    region.require(!(Int(pitch) >= Int(cols) + 1 && Int(rows) >= 1) ||
                       culoom::isOneToOne({{Int(pitch), {0, Int(rows) - 1}},
                                           {1, {Int(cols), Int(pitch) - 1}}}),
                   "the strides of out make iterations meet");
    region.require(
        !(Int(bytes) >= 2 && Int(rows) >= 1 && Int(cols) >= 1 &&
          Int(rows) >= 5) ||
            culoom::isOneToOne(
                {{Int(pitch),
                  {0, culoom::higher(
                          (culoom::modulo(Int(rows), 5) == 0 ? Int(rows) - 2
                                                             : Int(rows) - 1),
                          5 * culoom::floorQuotient(Int(rows), 5) - 1)}},
                 {1,
                  {0, culoom::higher(culoom::floorQuotient(Int(bytes), 2) - 1,
                                     Int(cols) - 1)}}}),
        "the strides of out make iterations meet");
    region.require(
        !(Int(pitch) >= Int(cols) + 1 && Int(rows) >= 1 && Int(cols) >= 1 &&
          Int(rows) >= 5) ||
            culoom::isOneToOne(
                {{Int(pitch),
                  {0, culoom::higher(Int(rows) - 1,
                                     5 * culoom::floorQuotient(Int(rows), 5) -
                                         1)}},
                 {1,
                  {culoom::lower(Int(cols), 0),
                   culoom::higher(Int(pitch) - 1, Int(cols) - 1)}}}),
        "the strides of out make iterations meet");
    region.require(!(Int(bytes) >= 2 && Int(rows) >= 1 &&
                     Int(bytes) >= 2 * Int(cols) + 2 &&
                     Int(pitch) >= Int(cols) + 1 && Int(pitch) >= 1),
                   "iterations meet in out");
    region.require(
        !(Int(pitch) >= Int(cols) + 1 && Int(rows) >= 1 && Int(bytes) >= 2) ||
            culoom::isOneToOne(
                {{Int(pitch),
                  {0, culoom::higher(Int(rows) - 1,
                                     (culoom::modulo(Int(rows), 5) == 0
                                          ? Int(rows) - 2
                                          : Int(rows) - 1))}},
                 {1,
                  {culoom::lower(Int(cols), 0),
                   culoom::higher(Int(pitch) - 1,
                                  culoom::floorQuotient(Int(bytes), 2) - 1)}}}),
        "the strides of out make iterations meet");
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, rows)))
                      .loopOfAbout(culoom::quotient(
                          Int(cols) + culoom::higher(Int(cols), 0), 2)));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, rows)), culoom::reducing(),
        [&]([[maybe_unused]] int r) {
          if (r % 5 == 4)
            do {
              team.loop(culoom::nest(culoom::below<long>(
                            0, (&out[r * pitch + cols]) - (&out[r * pitch]))),
                        culoom::reducing(),
                        [&]([[maybe_unused]] long fill_index) {
                          (&out[r * pitch])[fill_index] = (7.5);
                        });
            } while (false);
          else
            do {
              team.loop(culoom::nest(culoom::below<long>(0, long(bytes) / 2)),
                        culoom::reducing(),
                        [&]([[maybe_unused]] long memcpy_index) {
                          culoom::copyBytes<2>((&out[r * pitch])[memcpy_index],
                                               (&in[r * cols])[memcpy_index]);
                        });
            } while (false);
          team.loop(culoom::nest(
                        culoom::below<long>(0, long(2 * (pitch - cols)) / 2)),
                    culoom::reducing(),
                    [&]([[maybe_unused]] long memset_index) {
                      culoom::setBytes<2>(
                          (((out) + (r * pitch)) + (cols))[memset_index], (r));
                    });
        });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < rows; ++r) {
      if (r % 5 == 4)
        for (long fill_index = 0;
             fill_index < (&out[r * pitch + cols]) - (&out[r * pitch]);
             ++fill_index)
          (&out[r * pitch])[fill_index] = (7.5);
      else
        for (long memcpy_index = 0; memcpy_index < long(bytes) / 2;
             ++memcpy_index)
          culoom::copyBytes<2>((&out[r * pitch])[memcpy_index],
                               (&in[r * cols])[memcpy_index]);
      for (long memset_index = 0; memset_index < long(2 * (pitch - cols)) / 2;
           ++memset_index)
        culoom::setBytes<2>((((out) + (r * pitch)) + (cols))[memset_index],
                            (r));
    }
  }

  void describeResults(culoom::Results &results) { results.array(out); }
};
// culoom-end
void pad(int rows, int cols, int pitch, const short *in, short *out) {
  const size_t bytes = cols * sizeof(short);
// culoom-replaces(1): #pragma culoom map_reduce
  if (pad_loop<culoom::ThisFile> loop{rows, out, pitch, cols, bytes, in};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int r = 0; r < rows; ++r) {
    if (r % 5 == 4)
      std::fill(&out[r * pitch], &out[r * pitch + cols], 7.5);
    else
      std::memcpy((void *)&out[r * pitch], &in[r * cols], bytes);
    std::memset(out + r * pitch + cols, r, 2 * (pitch - cols));
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <unsigned long sizeof_int, class> struct privates_loop {
  int n;
  int size;
  const int *x;
  int *y;
  char *seen_room = {};
  char *row_room = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByThreads | culoom::ByLanes |
                                        culoom::ByBlocks | culoom::HasRooms>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(
        Int(size) >= 1 && Int(n) >= 1,
        {{Int(size), {0, Int(n) - 1}}, {1, {0, Int(size) - 1}}});
    region.array("y", y).fills(
        Int(size) >= 1 && Int(n) >= 1,
        {{Int(size), {0, Int(n) - 1}}, {1, {0, Int(size) - 1}}});
    region.reserveInOrder(seen_room, (80) * Int(sizeof(int)));
    region.reserveInOrder(row_room, (Int(size)) * Int(sizeof(int)));
    region.reserve({(80) * Int(sizeof(int)), (Int(size)) * Int(sizeof(int))},
                   1);
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, n)))
                      .space({(80) * Int(sizeof(int))})
                      .space({(Int(size)) * Int(sizeof(int))})
                      .loopOfAbout(80));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int i) {
          int (&seen)[2][40] =
              culoom::array<80 * sizeof(int)>(culoom::spaceOf(team, 0));
          team.loop(
              culoom::nest(culoom::below<long>(0, long(sizeof seen) / 4)),
              culoom::reducing(), [&]([[maybe_unused]] long memset_index) {
                culoom::setBytes<4>(culoom::flat(seen)[memset_index], (0));
              });
          std::array<int, 3> three;
          for (long fill_index = 0;
               fill_index < (culoom::elements<3>(three) + long(3)) -
                                culoom::elements<3>(three);
               ++fill_index)
            culoom::elements<3>(three)[fill_index] = (i);
          int *const row = culoom::filled<int, sizeof(int)>(
              culoom::spaceOf(team, 1), size, {});
          team.loop(culoom::nest(culoom::below<long>(
                        0, ((x) + ((i + 1) * size)) - ((x) + (i * size)))),
                    culoom::reducing(), [&]([[maybe_unused]] long copy_index) {
                      row[copy_index] = ((x) + (i * size))[copy_index];
                    });
          team.sync();
          if (team.leader())
            for (long value_index = 0; value_index < long(size); ++value_index)
              seen[row[value_index] & 1][row[value_index] % 40] +=
                  culoom::elements<3>(three)[row[value_index] % 3];
          team.sync();
          team.loop(culoom::nest(culoom::below<long>(
                        0, ((row + long(size)) - (1)) - (row + (1)))),
                    culoom::reducing(), [&]([[maybe_unused]] long fill_index2) {
                      (row + (1))[fill_index2] = (seen[1][7]);
                    });
          team.loop(
              culoom::nest(
                  culoom::below<size_t>(0, sizeof seen[0] / sizeof_int)),
              culoom::reducing(),
              [&]([[maybe_unused]] size_t k, auto &seen_k) { seen_k *= 3; },
              culoom::updating<culoom::Along>(
                  [&]([[maybe_unused]] size_t k) { return &seen[0][k]; }));
          team.sync();
          team.loop(
              culoom::nest(culoom::below<int>(0, size)), culoom::reducing(),
              [&]([[maybe_unused]] int k, const auto &row_k,
                  const auto &seen_k2, auto &y_k) { y_k = row_k + seen_k2; },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int k) { return &row[k]; }),
              culoom::reading(
                  [&]([[maybe_unused]] int k) { return &seen[0][k % 40]; }),
              culoom::writing<culoom::Along>(
                  [&]([[maybe_unused]] int k) { return &y[i * size + k]; }));
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i) {
      int (&seen)[2][40] =
          culoom::array<80 * sizeof(int)>(culoom::spaceAt(seen_room));
      for (long memset_index = 0; memset_index < long(sizeof seen) / 4;
           ++memset_index)
        culoom::setBytes<4>(culoom::flat(seen)[memset_index], (0));
      std::array<int, 3> three;
      for (long fill_index = 0;
           fill_index <
           (culoom::elements<3>(three) + long(3)) - culoom::elements<3>(three);
           ++fill_index)
        culoom::elements<3>(three)[fill_index] = (i);
      int *const row =
          culoom::filled<int, sizeof(int)>(culoom::spaceAt(row_room), size, {});
      for (long copy_index = 0;
           copy_index < ((x) + ((i + 1) * size)) - ((x) + (i * size));
           ++copy_index)
        row[copy_index] = ((x) + (i * size))[copy_index];
      for (long value_index = 0; value_index < long(size); ++value_index)
        seen[row[value_index] & 1][row[value_index] % 40] +=
            culoom::elements<3>(three)[row[value_index] % 3];
      for (long fill_index2 = 0;
           fill_index2 < ((row + long(size)) - (1)) - (row + (1));
           ++fill_index2)
        (row + (1))[fill_index2] = (seen[1][7]);
      for (size_t k = 0; k < sizeof seen[0] / sizeof_int; ++k)
        seen[0][k] *= 3;
      for (int k = 0; k < size; ++k)
        y[i * size + k] = row[k] + seen[0][k % 40];
    }
  }

  void describeResults(culoom::Results &results) { results.array(y); }
};
// culoom-end
void privates(int n, int size, const int *x, int *y) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (privates_loop<sizeof(int), culoom::ThisFile> loop{n, size, x, y};
      culoom::run(loop, __FILE__, __LINE__)) {
    static_assert(
        (sizeof(int)) == 4,
        "the kernel was generated for another value: run culoom again");
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    int seen[2][40];
    memset(seen, 0, sizeof seen);
    std::array<int, 3> three;
    std::fill(three.begin(), three.end(), i);
    std::vector<int> row(size);
    std::copy(x + i * size, x + (i + 1) * size, std::begin(row));
    for (int value : row)
      seen[value & 1][value % 40] += three[value % 3];
    std::fill(row.begin() + 1, row.end() - 1, seen[1][7]);
    for (size_t k = 0; k < sizeof seen[0] / sizeof(int); ++k)
      seen[0][k] *= 3;
    for (int k = 0; k < size; ++k)
      y[i * size + k] = row[k] + seen[0][k % 40];
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class b_type, class a_type, unsigned long sizeof_T, class T, class>
struct reset_loop {
  b_type b;
  unsigned long b_size;
  a_type a;
  unsigned long a_size;
  int n;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;
  using Kernel2 = culoom::Kernel<2, culoom::ByBlocks | culoom::Splits>;
  using Kernel3 = culoom::Kernel<3, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("b", b)
        .fills(Int(a_size) >= 1, {{1, {0, Int(a_size) - 1}}})
        .reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}})
        .reads(Int(n) >= 1,
               {{1, {0, culoom::floorQuotient(Int(n) + 1, 2) - 1}}});
    region.array("a", a)
        .reads(Int(a_size) >= 1, {{1, {0, Int(a_size) - 1}}})
        .fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}})
        .rereads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.assume(!(Int(sizeof_T) >= 9 || Int(sizeof_T) <= 7),
                  "a size isn't a whole number of elements");
    region.assume(!(Int(n) >= Int(b_size) + 1 ||
                    (Int(b_size) >= ((Int(2) << 62) + 1) && Int(n) >= 1)),
                  "at() might throw");
    region.assume(!(Int(n) >= Int(b_size) + 1 ||
                    (Int(n) >= 1 && Int(b_size) >= ((Int(2) << 62) + 1))),
                  "at() might throw");
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape().loop(culoom::nest(
                      culoom::below<long>(0, (a + long(a_size)) - a))));
    do {
      if (culoom::below<long>(0, long(n * sizeof_T) / 8).Trips)
        region.launch(Kernel2(), *this,
                      culoom::Shape().loop(culoom::nest(
                          culoom::below<long>(0, long(n * sizeof_T) / 8))));
    } while (false);
    region.launch(Kernel3(), *this,
                  culoom::Shape().loop(culoom::nest(culoom::below<int>(0, n))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(culoom::nest(culoom::below<long>(0, (a + long(a_size)) - a)),
              culoom::reducing(), [&]([[maybe_unused]] long copy_index) {
                b[copy_index] = a[copy_index];
              });
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel2) {
    team.loop(culoom::nest(culoom::below<long>(0, long(n * sizeof_T) / 8)),
              culoom::reducing(), [&]([[maybe_unused]] long memset_index) {
                culoom::setBytes<8>((a)[memset_index], (0));
              });
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel3) {
    team.loop(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &b_i, const auto &b_i2,
            const auto &b_i3, auto &a_i) {
          a_i +=
              culoom::greatest({b_i, T(3), b_i2}) - culoom::least({b_i, b_i3});
        },
        culoom::reading([&]([[maybe_unused]] int i) { return &b[i]; }),
        culoom::reading([&]([[maybe_unused]] int i) { return &b[n - 1 - i]; }),
        culoom::reading([&]([[maybe_unused]] int i) { return &b[i / 2]; }),
        culoom::updating([&]([[maybe_unused]] int i) { return &a[i]; }));
  }

  __device__ void runInOrder() {
    for (long copy_index = 0; copy_index < (a + long(a_size)) - a; ++copy_index)
      b[copy_index] = a[copy_index];
    for (long memset_index = 0; memset_index < long(n * sizeof_T) / 8;
         ++memset_index)
      culoom::setBytes<8>((a)[memset_index], (0));
    for (int i = 0; i < n; ++i)
      a[i] += culoom::greatest({b[i], T(3), b[n - 1 - i]}) -
              culoom::least({b[i], b[i / 2]});
  }

  void describeResults(culoom::Results &results) {
    results.array(b);
    results.array(a);
  }
};
template <class b_type, class a_type, unsigned long sizeof_T, class T, class>
struct reset_loop2 {
  b_type b;
  unsigned long b_size;
  a_type a;
  unsigned long a_size;
  int n;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;
  using Kernel2 = culoom::Kernel<2, culoom::ByBlocks | culoom::Splits>;
  using Kernel3 = culoom::Kernel<3, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("b", b)
        .fills(Int(a_size) >= 1, {{1, {0, Int(a_size) - 1}}})
        .reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}})
        .reads(Int(n) >= 1,
               {{1, {0, culoom::floorQuotient(Int(n) + 1, 2) - 1}}});
    region.array("a", a)
        .reads(Int(a_size) >= 1, {{1, {0, Int(a_size) - 1}}})
        .fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}})
        .rereads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.assume(!(Int(sizeof_T) >= 5 || Int(sizeof_T) <= 3),
                  "a size isn't a whole number of elements");
    region.assume(!(Int(n) >= Int(b_size) + 1 ||
                    (Int(b_size) >= ((Int(2) << 62) + 1) && Int(n) >= 1)),
                  "at() might throw");
    region.assume(!(Int(n) >= Int(b_size) + 1 ||
                    (Int(n) >= 1 && Int(b_size) >= ((Int(2) << 62) + 1))),
                  "at() might throw");
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape().loop(culoom::nest(
                      culoom::below<long>(0, (a + long(a_size)) - a))));
    do {
      if (culoom::below<long>(0, long(n * sizeof_T) / 4).Trips)
        region.launch(Kernel2(), *this,
                      culoom::Shape().loop(culoom::nest(
                          culoom::below<long>(0, long(n * sizeof_T) / 4))));
    } while (false);
    region.launch(Kernel3(), *this,
                  culoom::Shape().loop(culoom::nest(culoom::below<int>(0, n))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(culoom::nest(culoom::below<long>(0, (a + long(a_size)) - a)),
              culoom::reducing(), [&]([[maybe_unused]] long copy_index) {
                b[copy_index] = a[copy_index];
              });
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel2) {
    team.loop(culoom::nest(culoom::below<long>(0, long(n * sizeof_T) / 4)),
              culoom::reducing(), [&]([[maybe_unused]] long memset_index) {
                culoom::setBytes<4>((a)[memset_index], (0));
              });
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel3) {
    team.loop(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &b_i, const auto &b_i2,
            const auto &b_i3, auto &a_i) {
          a_i +=
              culoom::greatest({b_i, T(3), b_i2}) - culoom::least({b_i, b_i3});
        },
        culoom::reading([&]([[maybe_unused]] int i) { return &b[i]; }),
        culoom::reading([&]([[maybe_unused]] int i) { return &b[n - 1 - i]; }),
        culoom::reading([&]([[maybe_unused]] int i) { return &b[i / 2]; }),
        culoom::updating([&]([[maybe_unused]] int i) { return &a[i]; }));
  }

  __device__ void runInOrder() {
    for (long copy_index = 0; copy_index < (a + long(a_size)) - a; ++copy_index)
      b[copy_index] = a[copy_index];
    for (long memset_index = 0; memset_index < long(n * sizeof_T) / 4;
         ++memset_index)
      culoom::setBytes<4>((a)[memset_index], (0));
    for (int i = 0; i < n; ++i)
      a[i] += culoom::greatest({b[i], T(3), b[n - 1 - i]}) -
              culoom::least({b[i], b[i / 2]});
  }

  void describeResults(culoom::Results &results) {
    results.array(b);
    results.array(a);
  }
};
// culoom-end
template <class T> void reset(std::vector<T> &a, std::vector<T> &b, int n) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (__extension__({
        bool reset_loop_ran = false;
        if constexpr (culoom::IsExactly<T, double> &&
                      culoom::IsExactly<culoom::Capture<decltype(a.data())>,
                                        double *> &&
                      culoom::IsExactly<culoom::Capture<decltype(b.data())>,
                                        double *> &&
                      (sizeof(T)) == 8)
          if (reset_loop<culoom::Capture<decltype(b.data())>,
                         culoom::Capture<decltype(a.data())>, sizeof(T), T,
                         culoom::ThisFile>
                  loop{b.data(), b.size(), a.data(), a.size(), n};
              culoom::run(loop, __FILE__, __LINE__)) {
            reset_loop_ran = true;
          }
        if constexpr (culoom::IsExactly<T, int> &&
                      culoom::IsExactly<culoom::Capture<decltype(a.data())>,
                                        int *> &&
                      culoom::IsExactly<culoom::Capture<decltype(b.data())>,
                                        int *> &&
                      (sizeof(T)) == 4)
          if (reset_loop2<culoom::Capture<decltype(b.data())>,
                          culoom::Capture<decltype(a.data())>, sizeof(T), T,
                          culoom::ThisFile>
                  loop{b.data(), b.size(), a.data(), a.size(), n};
              culoom::run(loop, __FILE__, __LINE__)) {
            reset_loop_ran = true;
          }
        reset_loop_ran;
      })) {
    static_assert(
        (culoom::IsExactly<T, double> &&
         culoom::IsExactly<culoom::Capture<decltype(a.data())>, double *> &&
         culoom::IsExactly<culoom::Capture<decltype(b.data())>, double *> &&
         (sizeof(T)) == 8) ||
            (culoom::IsExactly<T, int> &&
             culoom::IsExactly<culoom::Capture<decltype(a.data())>, int *> &&
             culoom::IsExactly<culoom::Capture<decltype(b.data())>, int *> &&
             (sizeof(T)) == 4),
        "the kernel was generated for other types: run culoom again");
  } else
  // culoom-end
  {
    std::copy(a.cbegin(), a.cend(), b.begin());
    memset(a.data(), 0, n * sizeof(T));
    for (int i = 0; i < n; ++i)
      a[i] += std::max({b.at(i), T(3), b.at(n - 1 - i)}) -
              std::min({b[i], b[i / 2]});
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/complex.cuh>
template <class> struct correlate_loop {
  Complex total;
  int n;
  const Complex *a;
  const Complex *b;
  Complex shift;
  Complex *out;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     24>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("b", b).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("out", out)
        .fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}})
        .rereads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.mayCoincide(&a, &out);
    region.mayCoincide(&b, &out);
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape().loop(culoom::nest(culoom::below<int>(0, n))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(culoom::sumOf(total)), [&]([[maybe_unused]] int i) {
          Complex none = culoom::complexOf<std::complex<float>>(),
                  own = culoom::complexOf<std::complex<float>>(
                      culoom::lowered(cuda::std::imag(culoom::lifted(a[i]))),
                      2);
          const Complex product =
              culoom::lowered((culoom::lifted(a[i]) *
                               culoom::lifted(culoom::lowered(
                                   cuda::std::conj(culoom::lifted(b[i]))))));
          (culoom::inPlace(total) += product);
          out[i] = culoom::lowered(
              (culoom::lifted(culoom::lowered(
                   (culoom::lifted(culoom::lowered(
                        (culoom::lifted(
                             culoom::lowered((-culoom::lifted(product)))) +
                         culoom::lifted(culoom::lowered(
                             (culoom::lifted(shift) *
                              culoom::lifted(culoom::lowered(
                                  cuda::std::norm(culoom::lifted(own)))))))))) +
                    culoom::lifted(none)))) +
               culoom::lifted(culoom::complexOf<std::complex<float>>(1, 0))));
          (culoom::inPlace(out[i]) *= 2.f);
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i) {
      Complex none = culoom::complexOf<std::complex<float>>(),
              own = culoom::complexOf<std::complex<float>>(
                  culoom::lowered(cuda::std::imag(culoom::lifted(a[i]))), 2);
      const Complex product = culoom::lowered(
          (culoom::lifted(a[i]) * culoom::lifted(culoom::lowered(
                                      cuda::std::conj(culoom::lifted(b[i]))))));
      (culoom::inPlace(total) += product);
      out[i] = culoom::lowered(
          (culoom::lifted(culoom::lowered((
               culoom::lifted(culoom::lowered((
                   culoom::lifted(culoom::lowered((-culoom::lifted(product)))) +
                   culoom::lifted(culoom::lowered(
                       (culoom::lifted(shift) *
                        culoom::lifted(culoom::lowered(
                            cuda::std::norm(culoom::lifted(own)))))))))) +
               culoom::lifted(none)))) +
           culoom::lifted(culoom::complexOf<std::complex<float>>(1, 0))));
      (culoom::inPlace(out[i]) *= 2.f);
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(out);
    results.scalar("total", total, culoom::Regrouped);
    results.terms(a);
    results.terms(b);
    results.terms(out);
  }
};
// culoom-end
Complex correlate(int n, const Complex *a, const Complex *b, Complex *out,
                  Complex shift) {
  Complex total(1, 2);
// culoom-replaces(1): #pragma culoom map_reduce
  if (correlate_loop<culoom::ThisFile> loop{total, n, a, b, shift, out};
      culoom::run(loop, __FILE__, __LINE__,
                  culoom::Options()
                      .writing("total", &total)
                      .reading("shift", &shift))) {
    total = loop.total;
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    Complex none, own(a[i].imag(), 2);
    const Complex product = a[i] * std::conj(b[i]);
    total += product;
    out[i] = -product + shift * std::norm(own) + none + Complex(1, 0);
    out[i] *= 2.f;
  }
  return total;
}

struct Line {
  unsigned scale, shift;
  Line operator*(const Line &first) const {
    return {scale * first.scale, scale * first.shift + shift};
  }
};

void append(Line &whole, const Line &next) { whole = next * whole; }

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct smooth_loop {
  int rows;
  int cols;
  const int *in;
  int *out;
  char *doubled_room = {};
  char *spread_room = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::HasRooms,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("in", in)
        .reads(Int(cols) >= 1 && Int(rows) >= 1,
               {{Int(cols), {0, Int(rows) - 1}},
                {1, {0, culoom::lower(398, Int(cols) - 1)}}})
        .reads(Int(cols) >= 1 && Int(rows) >= 1,
               {{Int(cols), {0, Int(rows) - 1}}, {1, {0, Int(cols) - 1}}});
    region.array("out", out)
        .fills(Int(cols) >= 1 && Int(rows) >= 1,
               {{Int(cols), {0, Int(rows) - 1}}, {1, {0, Int(cols) - 1}}});
    region.reserveInOrder(doubled_room, (400) * Int(sizeof(int)));
    region.reserveInOrder(spread_room, (Int(cols) + 2) * Int(sizeof(int)));
    region.reserve(
        {(400) * Int(sizeof(int)), (Int(cols) + 2) * Int(sizeof(int))}, 1);
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, rows)))
                      .space({(400) * Int(sizeof(int)),
                              (Int(cols) + 2) * Int(sizeof(int))})
                      .loop(culoom::nest(culoom::upTo<int>(
                          0, culoom::lower(Int(cols) - 1, 398))))
                      .packing(in)
                      .packingBytes(sizeof(int)));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    using Int = culoom::Int;
    team.outputs(
        culoom::nest(culoom::below<int>(0, rows)), culoom::reducing(),
        [&]([[maybe_unused]] int r) {
          int (&doubled)[400] =
              culoom::zeroedArray<400 * sizeof(int)>(culoom::spaceOf(team, 0)),
              total = 0;
          team.loop(
              culoom::nest(
                  culoom::upTo<int>(0, culoom::lower(Int(cols) - 1, 398))),
              culoom::reducing(),
              [&]([[maybe_unused]] int c, const auto &in_c, auto &doubled_c) {
                doubled_c = 2 * in_c;
              },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int c) { return &in[r * cols + c]; }),
              culoom::writing<culoom::Along>(
                  [&]([[maybe_unused]] int c) { return &doubled[c + 1]; }));
          team.sync();
          team.loop(
              culoom::nest(culoom::below<int>(0, 400)),
              culoom::reducing(culoom::sumOf(total)),
              [&, &total = culoom::wrapping(total)]([[maybe_unused]] int c,
                                                    const auto &doubled_c2) {
                total += doubled_c2 * (c % 3);
              },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int c) { return &doubled[c]; }));
          int *const spread = culoom::filled<int, sizeof(int)>(
              culoom::spaceOf(team, 0), cols + 2, total % 5);
          team.loop(
              culoom::nest(culoom::below<int>(0, cols)), culoom::reducing(),
              [&]([[maybe_unused]] int c, const auto &in_c2, auto &spread_c) {
                spread_c += in_c2;
              },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int c) { return &in[r * cols + c]; }),
              culoom::updating<culoom::Along>(
                  [&]([[maybe_unused]] int c) { return &spread[c + 1]; }));
          team.sync();
          team.loop(
              culoom::nest(culoom::below<size_t>(
                  2, static_cast<unsigned long>(cols + 2))),
              culoom::reducing(),
              [&]([[maybe_unused]] size_t c, const auto &spread_c2,
                  const auto &spread_c3,
                  auto &out_c) { out_c = spread_c2 - spread_c3; },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] size_t c) { return &spread[c - 2]; }),
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] size_t c) { return &spread[c]; }),
              culoom::writing<culoom::Along>([&]([[maybe_unused]] size_t c) {
                return &out[r * cols + c - 2];
              }));
        });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < rows; ++r) {
      int (&doubled)[400] =
          culoom::zeroedArray<400 * sizeof(int)>(culoom::spaceAt(doubled_room)),
          total = 0;
      for (int c = 0; c < cols && c < 399; ++c)
        doubled[c + 1] = 2 * in[r * cols + c];
      for (int c = 0; c < 400; ++c)
        total += doubled[c] * (c % 3);
      int *const spread = culoom::filled<int, sizeof(int)>(
          culoom::spaceAt(spread_room), cols + 2, total % 5);
      for (int c = 0; c < cols; ++c)
        spread[c + 1] += in[r * cols + c];
      for (size_t c = 2; c < static_cast<unsigned long>(cols + 2); ++c)
        out[r * cols + c - 2] = spread[c - 2] - spread[c];
    }
  }

  void describeResults(culoom::Results &results) { results.array(out); }
};
// culoom-end
void smooth(int rows, int cols, const int *in, int *out) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (smooth_loop<culoom::ThisFile> loop{rows, cols, in, out};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int r = 0; r < rows; ++r) {
    int doubled[400] = {0}, total = 0;
    for (int c = 0; c < cols && c < 399; ++c)
      doubled[c + 1] = 2 * in[r * cols + c];
    for (int c = 0; c < 400; ++c)
      total += doubled[c] * (c % 3);
    std::vector<int> spread(cols + 2, total % 5);
    for (int c = 0; c < cols; ++c)
      spread[c + 1] += in[r * cols + c];
    for (size_t c = 2; c < spread.size(); ++c)
      out[r * cols + c - 2] = spread[c - 2] - spread[c];
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct reverseHash_loop {
  int rows;
  int cols;
  const int *in;
  unsigned int *hashes;
  char *stack_room = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByThreads | culoom::HasRooms>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("in", in).reads(
        Int(cols) >= 1 && Int(rows) >= 1,
        {{Int(cols), {0, Int(rows) - 1}}, {1, {0, Int(cols) - 1}}});
    region.array("hashes", hashes)
        .fills(Int(rows) >= 1, {{1, {0, Int(rows) - 1}}});
    region.reserveInOrder(stack_room, (Int(cols)) * Int(sizeof(unsigned int)));
    region.reserve({(Int(cols)) * Int(sizeof(unsigned int))}, 32);
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, rows)))
                      .space({(Int(cols)) * Int(sizeof(unsigned int))}));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, rows)), culoom::reducing(),
        [&]([[maybe_unused]] int r) {
          unsigned *const stack =
              culoom::elementsIn<sizeof(unsigned int)>(culoom::spaceOf(
                  team, 0)); // NOLINT(clang-diagnostic-vla-cxx-extension)
          unsigned hash = 1;
          for (int c = 0; c < cols; ++c)
            stack[c] = hash = hash * 31 + in[r * cols + c];
          for (int c = cols - 1; c >= 0; --c)
            hash = hash * 7 ^ stack[c];
          hashes[r] = hash;
        });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < rows; ++r) {
      unsigned *const stack =
          culoom::elementsIn<sizeof(unsigned int)>(culoom::spaceAt(
              stack_room)); // NOLINT(clang-diagnostic-vla-cxx-extension)
      unsigned hash = 1;
      for (int c = 0; c < cols; ++c)
        stack[c] = hash = hash * 31 + in[r * cols + c];
      for (int c = cols - 1; c >= 0; --c)
        hash = hash * 7 ^ stack[c];
      hashes[r] = hash;
    }
  }

  void describeResults(culoom::Results &results) { results.array(hashes); }
};
// culoom-end
void reverseHash(int rows, int cols, const int *in, unsigned *hashes) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (reverseHash_loop<culoom::ThisFile> loop{rows, cols, in, hashes};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int r = 0; r < rows; ++r) {
    unsigned stack[cols]; // NOLINT(clang-diagnostic-vla-cxx-extension)
    unsigned hash = 1;
    for (int c = 0; c < cols; ++c)
      stack[c] = hash = hash * 31 + in[r * cols + c];
    for (int c = cols - 1; c >= 0; --c)
      hash = hash * 7 ^ stack[c];
    hashes[r] = hash;
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct rotate_loop {
  int rows;
  int cols;
  int *a;
  int *scratch;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByThreads | culoom::ByLanes |
                                        culoom::ByBlocks | culoom::HasRooms>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a)
        .reads(Int(cols) >= 1 && Int(rows) >= 1,
               {{Int(cols), {0, Int(rows) - 1}}, {1, {0, Int(cols) - 1}}})
        .fills(Int(cols) >= 1 && Int(rows) >= 1,
               {{Int(cols), {0, Int(rows) - 1}}, {1, {0, Int(cols) - 1}}});
    region.array("scratch", scratch)
        .fills(Int(cols) >= 1 && Int(rows) >= 1, {{1, {0, Int(cols) - 1}}})
        .rereads(Int(cols) >= 1 && Int(rows) >= 1, {{1, {0, Int(cols) - 1}}});
    region.reserve({(Int(cols)) * Int(culoom::PointeeBytes<decltype(scratch)>)},
                   1);
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(
        Kernel1(), *this,
        culoom::Shape()
            .outputs(culoom::nest(culoom::below<int>(0, rows)))
            .space({(Int(cols)) * Int(culoom::PointeeBytes<decltype(scratch)>)})
            .loop(culoom::nest(culoom::below<int>(0, cols)))
            .packing(a, scratch));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, rows)), culoom::reducing(),
        [&]([[maybe_unused]] int r) {
          const decltype(this->scratch) scratch = culoom::borrowed(
              team, 0, this->scratch, 0, culoom::below<int>(0, rows).endsAt(r));
          team.loop(
              culoom::nest(culoom::below<int>(0, cols)), culoom::reducing(),
              [&]([[maybe_unused]] int c, const auto &a_c, auto &scratch_c) {
                scratch_c = a_c + r;
              },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int c) { return &a[r * cols + c]; }),
              culoom::writing<culoom::Along>(
                  [&]([[maybe_unused]] int c) { return &scratch[c]; }));
          team.sync();
          team.loop(
              culoom::nest(culoom::below<int>(0, cols)), culoom::reducing(),
              [&]([[maybe_unused]] int c, const auto &scratch_c2, auto &a_c2) {
                a_c2 = scratch_c2;
              },
              culoom::reading([&]([[maybe_unused]] int c) {
                return &scratch[cols - 1 - c];
              }),
              culoom::writing(
                  [&]([[maybe_unused]] int c) { return &a[r * cols + c]; }));
        });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < rows; ++r) {
      for (int c = 0; c < cols; ++c)
        scratch[c] = a[r * cols + c] + r;
      for (int c = 0; c < cols; ++c)
        a[r * cols + c] = scratch[cols - 1 - c];
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(a);
    results.array(scratch);
  }
};
// culoom-end
void rotate(int rows, int cols, int *a, int *scratch) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (rotate_loop<culoom::ThisFile> loop{rows, cols, a, scratch};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int r = 0; r < rows; ++r) {
    for (int c = 0; c < cols; ++c)
      scratch[c] = a[r * cols + c] + r;
    for (int c = 0; c < cols; ++c)
      a[r * cols + c] = scratch[cols - 1 - c];
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct pingPong_loop {
  int *now;
  int *now_start;
  int *next;
  int *next_start;
  int steps;
  int n;
  int t = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = true;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("now", now_start)
        .reads(Int(n) >= 3 && Int(steps) >= 1, {{1, {0, Int(n) - 3}}})
        .reads(Int(n) >= 3 && Int(steps) >= 1, {{1, {2, Int(n) - 1}}})
        .writes(Int(n) >= 3 && Int(steps) >= 1, {{1, {1, Int(n) - 2}}});
    region.array("next", next_start)
        .reads(Int(n) >= 3 && Int(steps) >= 1, {{1, {0, Int(n) - 3}}})
        .reads(Int(n) >= 3 && Int(steps) >= 1, {{1, {2, Int(n) - 1}}})
        .writes(Int(n) >= 3 && Int(steps) >= 1, {{1, {1, Int(n) - 2}}});
    region.cursor(&now, &now_start, {&now_start, &next_start});
    region.cursor(&next, &next_start, {&now_start, &next_start});
  }

  void launchKernels(culoom::Region &region) {
    for (t = 0; t < steps; ++t) {
      region.launch(Kernel1(), *this,
                    culoom::Shape()
                        .loop(culoom::nest(culoom::below<int>(1, n - 1)))
                        .packing(now_start, next_start));
      culoom::exchange(now, next);
    }
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(1, n - 1)), culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &now_start_i,
            const auto &now_start_i2, auto &next_start_i) {
          next_start_i = (now_start_i + now_start_i2) / 2 + t;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &now[i - 1]; }),
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &now[i + 1]; }),
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &next[i]; }));
  }

  __device__ void runInOrder() {
    for (int t = 0; t < steps; ++t) {
      for (int i = 1; i < n - 1; ++i)
        next[i] = (now[i - 1] + now[i + 1]) / 2 + t;
      culoom::exchange(now, next);
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(now_start);
    results.array(next_start);
    results.scalar("now", now);
    results.scalar("next", next);
  }
};
// culoom-end
int *pingPong(int steps, int n, int *now, int *next) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (pingPong_loop<culoom::ThisFile> loop{now, now, next, next, steps, n};
      culoom::run(
          loop, __FILE__, __LINE__,
          culoom::Options().writing("now", &now).writing("next", &next))) {
    now = loop.now;
    next = loop.next;
  } else
  // culoom-end
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < n - 1; ++i)
      next[i] = (now[i - 1] + now[i + 1]) / 2 + t;
    std::swap(now, next);
  }
  return now;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct scaleRows_loop {
  int rows;
  int cols;
  float **table;
  float *sums;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::Splits,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("table", table)
        .onDevice()
        .pointsTo(table, {0, Int(cols) - 1}, true, false)
        .reads(Int(cols) >= 1 && Int(rows) >= 1, {{1, {0, Int(rows) - 1}}});
    region.array("sums", sums).fills(Int(rows) >= 1, {{1, {0, Int(rows) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, rows)))
                      .loop(culoom::nest(culoom::below<int>(0, cols))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(culoom::nest(culoom::below<int>(0, rows)), culoom::reducing(),
                 [&]([[maybe_unused]] int r) {
                   float total = 0;
                   team.loop(
                       culoom::nest(culoom::below<int>(0, cols)),
                       culoom::reducing(culoom::sumOf(total)),
                       [&]([[maybe_unused]] int c, const auto &table_c) {
                         total += table_c[c] *= 2;
                       },
                       culoom::reading<culoom::Across>(
                           [&]([[maybe_unused]] int c) { return &table[r]; }));
                   if (!team.leader())
                     return;
                   sums[r] = total;
                 });
  }

  __device__ void runInOrder() {
    for (int r = 0; r < rows; ++r) {
      float total = 0;
      for (int c = 0; c < cols; ++c)
        total += table[r][c] *= 2;
      sums[r] = total;
    }
  }

  void describeResults(culoom::Results &results) {
    results.unverifiable("it writes rows of table");
  }
};
// culoom-end
void scaleRows(int rows, int cols, float **table, float *sums) {
// culoom-replaces(1): #pragma culoom map_reduce device(table)
  if (scaleRows_loop<culoom::ThisFile> loop{rows, cols, table, sums};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int r = 0; r < rows; ++r) {
    float total = 0;
    for (int c = 0; c < cols; ++c)
      total += table[r][c] *= 2;
    sums[r] = total;
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct byPointer_loop {
  float all;
  const float *a;
  int rows;
  int cols;
  float *out;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     8>;
  using Kernel2 = culoom::Kernel<2, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a)
        .reads(Int(rows) * Int(cols) >= 1,
               {{1, {0, Int(rows) * Int(cols) - 1}}})
        .reads(Int(cols) >= 1 && Int(rows) >= 1,
               {{Int(cols), {0, Int(rows) - 1}}, {1, {0, Int(cols) - 1}}});
    region.array("out", out)
        .fills(Int(cols) >= 1 && Int(rows) >= 1,
               {{Int(cols), {0, Int(rows) - 1}}, {1, {0, Int(cols) - 1}}});
    region.mayCoincide(&a, &out);
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(Kernel1(), *this,
                  culoom::Shape().loop(culoom::nest(
                      culoom::below<long>(0, Int(rows) * Int(cols)))));
    region.launch(
        Kernel2(), *this,
        culoom::Shape().loop(culoom::nest(culoom::below<int>(0, rows))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    using Int = culoom::Int;
    team.loop(culoom::nest(culoom::below<long>(0, Int(rows) * Int(cols))),
              culoom::reducing(culoom::sumOf(all)),
              [&]([[maybe_unused]] long p_index) {
                [[maybe_unused]] auto p = culoom::stepped(
                    static_cast<const float *>(a),
                    (1) * Int(culoom::below<long>(0, Int(rows) * Int(cols))
                                  .trip(p_index)));
                all += *p;
              });
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel2) {
    team.loop(culoom::nest(culoom::below<int>(0, rows)), culoom::reducing(),
              [&]([[maybe_unused]] int r) {
                float *into = out + r * cols;
                for (const float *p = a + r * cols, *end = p + cols; p < end;
                     p++)
                  *into++ = *p + all;
              });
  }

  __device__ void runInOrder() {
    for (const float *p = a; p != a + rows * cols; ++p)
      all += *p;
    for (int r = 0; r < rows; ++r) {
      float *into = out + r * cols;
      for (const float *p = a + r * cols, *end = p + cols; p < end; p++)
        *into++ = *p + all;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(out, culoom::Steered);
    results.scalar("all", all, culoom::Regrouped);
    results.terms(a);
  }
};
// culoom-end
float byPointer(int rows, int cols, const float *a, float *out) {
  float all = 0;
// culoom-replaces(1): #pragma culoom map_reduce
  if (byPointer_loop<culoom::ThisFile> loop{all, a, rows, cols, out};
      culoom::run(loop, __FILE__, __LINE__)) {
    all = loop.all;
  } else
  // culoom-end
  {
    for (const float *p = a; p != a + rows * cols; ++p)
      all += *p;
    for (int r = 0; r < rows; ++r) {
      float *into = out + r * cols;
      for (const float *p = a + r * cols, *end = p + cols; p < end; p++)
        *into++ = *p + all;
    }
  }
  return all;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct rehash_loop {
  int rows;
  unsigned int *state;
  int cols;
  unsigned int *a;
  int phase = {};
  int round = {};
  unsigned int mixed = {};
  unsigned int any = {};
  culoom::Turned a_turned = {};

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::Serial |
                                     culoom::HasTotals | culoom::HasResults,
                                 8>;
  using Kernel2 = culoom::Kernel<2, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("state", state)
        .reads(Int(rows) >= 1, {{1, {0, Int(rows) - 1}}})
        .fills(Int(rows) >= 1, {{1, {0, Int(rows) - 1}}});
    region.array("a", a)
        .reads(Int(cols) >= 1 && Int(rows) >= 1,
               {{Int(cols), {0, Int(rows) - 1}}, {1, {0, Int(cols) - 1}}})
        .reads(Int(rows) * Int(cols) >= 1,
               {{1, {0, Int(rows) * Int(cols) - 1}}})
        .fills(Int(rows) * Int(cols) >= 1,
               {{1, {0, Int(rows) * Int(cols) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    for (phase = 0; phase < 2; ++phase) {
      mixed = 0;
      for (round = 0; round < 4; ++round) {
        any = 0;
        do {
          a_turned.update(region, a, Int(cols));
          region.launch(Kernel1(), *this,
                        culoom::Shape()
                            .outputs(culoom::nest(culoom::below<int>(0, rows)))
                            .loop(culoom::nest(culoom::below<int>(0, cols))));
        } while (false);
        mixed = mixed * 3 + any;
      }
      do {
        region.launch(
            Kernel2(), *this,
            culoom::Shape()
                .loop(culoom::nest(culoom::below<int>(0, rows * cols)))
                .packing(a));
        a_turned.forget();
      } while (false);
    }
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(culoom::nest(culoom::below<int>(0, rows)),
                 culoom::reducing(culoom::xorOf(any)),
                 [&]([[maybe_unused]] int r) {
                   unsigned hash = state[r] + mixed;
                   team.loop(culoom::nest(culoom::below<int>(0, cols)),
                             culoom::reducing(), [&]([[maybe_unused]] int c) {
                               hash = hash * 31 ^ a_turned(a[r * cols + c]);
                             });
                   if (!team.leader())
                     return;
                   state[r] = hash;
                   any ^= hash;
                 });
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel2) {
    team.loop(
        culoom::nest(culoom::below<int>(0, rows * cols)), culoom::reducing(),
        [&]([[maybe_unused]] int i, auto &a_i) { a_i += mixed; },
        culoom::updating<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &a[i]; }));
  }

  __device__ void runInOrder() {
    for (int phase = 0; phase < 2; ++phase) {
      unsigned mixed = 0;
      for (int round = 0; round < 4; ++round) {
        unsigned any = 0;
        for (int r = 0; r < rows; ++r) {
          unsigned hash = state[r] + mixed;
          for (int c = 0; c < cols; ++c)
            hash = hash * 31 ^ a[r * cols + c];
          state[r] = hash;
          any ^= hash;
        }
        mixed = mixed * 3 + any;
      }
      for (int i = 0; i < rows * cols; ++i)
        a[i] += mixed;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(state);
    results.array(a);
  }
};
// culoom-end
void rehash(int rows, int cols, unsigned *a, unsigned *state) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (rehash_loop<culoom::ThisFile> loop{rows, state, cols, a};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int phase = 0; phase < 2; ++phase) {
    unsigned mixed = 0;
    for (int round = 0; round < 4; ++round) {
      unsigned any = 0;
      for (int r = 0; r < rows; ++r) {
        unsigned hash = state[r] + mixed;
        for (int c = 0; c < cols; ++c)
          hash = hash * 31 ^ a[r * cols + c];
        state[r] = hash;
        any ^= hash;
      }
      mixed = mixed * 3 + any;
    }
    for (int i = 0; i < rows * cols; ++i)
      a[i] += mixed;
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct spread_loop {
  int n;
  int taps;
  const float *x;
  const float *w;
  float *y;
  int k = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(taps) >= 1 && Int(n) >= 1,
                               {{1, {0, Int(n) - 1}}});
    region.array("w", w).reads(Int(taps) >= 1 && Int(n) >= 1,
                               {{1, {0, Int(taps) - 1}}});
    region.array("y", y)
        .reads(Int(taps) >= 1 && Int(n) >= 1,
               {{1, {0, Int(n) + Int(taps) - 2}}})
        .fills(Int(taps) >= 1 && Int(n) >= 1,
               {{1, {0, Int(n) + Int(taps) - 2}}});
  }

  void launchKernels(culoom::Region &region) {
    if (culoom::below<int>(0, n).Trips && culoom::below<int>(0, taps).Trips)
      for (culoom::Count trip = 0; k = culoom::below<int>(0, taps).at(trip),
                         trip < culoom::below<int>(0, taps).Trips;
           ++trip)
        region.launch(
            Kernel1(), *this,
            culoom::Shape().loop(culoom::nest(culoom::below<int>(0, n))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
              [&]([[maybe_unused]] int i) { y[i + k] += x[i] * w[k]; });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      for (int k = 0; k < taps; ++k)
        y[i + k] += x[i] * w[k];
  }

  void describeResults(culoom::Results &results) {
    results.array(y, culoom::Regrouped);
    results.terms(x);
    results.terms(w);
    results.terms(y);
  }
};
// culoom-end
void spread(int n, int taps, const float *x, const float *w, float *y) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (spread_loop<culoom::ThisFile> loop{n, taps, x, w, y};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < taps; ++k)
      y[i + k] += x[i] * w[k];
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct growing_loop {
  int count;
  int *sums;
  const int *x;
  int t = {};
  int length = {};

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByThreads>;
  using Kernel2 = culoom::Kernel<2, culoom::ByBlocks | culoom::Splits, 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("sums", sums)
        .reads(Int(count) >= 1, {})
        .fills(Int(count) >= 1, {})
        .rereads(Int(count) >= 2, {})
        .fills(Int(count) >= 2, {});
    region.array("x", x).reads(Int(count) >= 2,
                               {{1, {0, 90 * Int(count) - 91}}});
  }

  void launchKernels(culoom::Region &region) {
    for (t = 0; t < count; ++t) {
      length = 90 * t;
      region.launch(Kernel1(), *this, culoom::Shape());
      region.launch(Kernel2(), *this,
                    culoom::Shape()
                        .loop(culoom::nest(culoom::below<int>(0, length)))
                        .packing(x));
    }
  }

  template <class Team> __device__ void runTeam(Team &, Kernel1) {
    sums[0] /= 2;
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel2) {
    using Int = culoom::Int;
    auto sums_kept = culoom::loadIf(Int(t) >= 1, &sums[0]);
    team.loop(
        culoom::nest(culoom::below<int>(0, length)),
        culoom::reducing(culoom::sumOf(sums_kept)),
        [&, &sums_kept = culoom::wrapping(sums_kept)](
            [[maybe_unused]] int i, const auto &x_i) { sums_kept += x_i; },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &x[i]; }));
    if (!team.leader())
      return;
    if (Int(t) >= 1)
      sums[0] = sums_kept;
  }

  __device__ void runInOrder() {
    for (int t = 0; t < count; ++t) {
      const int length = 90 * t;
      sums[0] /= 2;
      for (int i = 0; i < length; ++i)
        sums[0] += x[i];
    }
  }

  void describeResults(culoom::Results &results) { results.array(sums); }
};
// culoom-end
void growing(int count, const int *x, int *sums) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (growing_loop<culoom::ThisFile> loop{count, sums, x};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int t = 0; t < count; ++t) {
    const int length = 90 * t;
    sums[0] /= 2;
    for (int i = 0; i < length; ++i)
      sums[0] += x[i];
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct relax_loop {
  int t;
  int changed;
  int steps;
  int n;
  int *now;
  int *next;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     8>;
  using Kernel2 = culoom::Kernel<2, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("now", now)
        .reads(Int(n) >= 3 && Int(steps) >= 1, {{1, {0, Int(n) - 3}}})
        .reads(Int(n) >= 3 && Int(steps) >= 1, {{1, {1, Int(n) - 2}}})
        .reads(Int(n) >= 3 && Int(steps) >= 1, {{1, {2, Int(n) - 1}}})
        .writes(Int(n) >= 3 && Int(steps) >= 1, {{1, {1, Int(n) - 2}}});
    region.array("next", next)
        .writes(Int(n) >= 3 && Int(steps) >= 1, {{1, {1, Int(n) - 2}}})
        .rereads(Int(n) >= 3 && Int(steps) >= 1, {{1, {1, Int(n) - 2}}});
  }

  void launchKernels(culoom::Region &region) {
    for (t = 0; t < steps; ++t) {
      changed = 0;
      region.launch(Kernel1(), *this,
                    culoom::Shape()
                        .loop(culoom::nest(culoom::below<int>(1, n - 1)))
                        .packing(now, next));
      if (changed < 800)
        break;
      region.launch(Kernel2(), *this,
                    culoom::Shape()
                        .loop(culoom::nest(culoom::below<int>(1, n - 1)))
                        .packing(next, now));
    }
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(1, n - 1)),
        culoom::reducing(culoom::sumOf(changed)),
        [&, &changed = culoom::wrapping(changed)](
            [[maybe_unused]] int i, const auto &now_i, const auto &now_i2,
            const auto &now_i3, auto &next_i) {
          next_i = (now_i + now_i2 + now_i3) / 3;
          changed += next_i != now_i2;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &now[i - 1]; }),
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &now[i]; }),
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &now[i + 1]; }),
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &next[i]; }));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel2) {
    team.loop(
        culoom::nest(culoom::below<int>(1, n - 1)), culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &next_i2, auto &now_i4) {
          now_i4 = next_i2;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &next[i]; }),
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &now[i]; }));
  }

  __device__ void runInOrder() {
    for (t = 0; t < steps; ++t) {
      changed = 0;
      for (int i = 1; i < n - 1; ++i) {
        next[i] = (now[i - 1] + now[i] + now[i + 1]) / 3;
        changed += next[i] != now[i];
      }
      if (changed < 800)
        break;
      for (int i = 1; i < n - 1; ++i)
        now[i] = next[i];
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(now);
    results.array(next);
    results.scalar("t", t);
    results.scalar("changed", changed);
  }
};
// culoom-end
int relax(int steps, int n, int *now, int *next) {
  int changed = 0, t;
// culoom-replaces(1): #pragma culoom map_reduce
  if (relax_loop<culoom::ThisFile> loop{culoom::current(t), changed, steps, n,
                                        now, next};
      culoom::run(loop, __FILE__, __LINE__)) {
    t = loop.t;
    changed = loop.changed;
  } else
  // culoom-end
  for (t = 0; t < steps; ++t) {
    changed = 0;
    for (int i = 1; i < n - 1; ++i) {
      next[i] = (now[i - 1] + now[i] + now[i + 1]) / 3;
      changed += next[i] != now[i];
    }
    if (changed < 800)
      break;
    for (int i = 1; i < n - 1; ++i)
      now[i] = next[i];
  }
  return 1000 * t + changed;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct rounds_loop {
  int n;
  int count;
  int *y;
  const int *to;
  int t = {};

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("y", y).writes(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("to", to)
        .reads(Int(n) >= 1 && Int(count) >= 1 &&
                   Int(culoom::moduloOf(
                           culoom::Span(0, Int(n) + 9 * Int(count) - 10),
                           culoom::Span(Int(n), Int(n)))
                           .High) >=
                       Int(culoom::moduloOf(
                               culoom::Span(0, Int(n) + 9 * Int(count) - 10),
                               culoom::Span(Int(n), Int(n)))
                               .Low),
               {{1,
                 {Int(culoom::moduloOf(
                          culoom::Span(0, Int(n) + 9 * Int(count) - 10),
                          culoom::Span(Int(n), Int(n)))
                          .Low),
                  Int(culoom::moduloOf(
                          culoom::Span(0, Int(n) + 9 * Int(count) - 10),
                          culoom::Span(Int(n), Int(n)))
                          .High)}}},
               culoom::Loose)
        .inspectWith([&](culoom::Hull &touched) {
          for (Int t_0 = 0; t_0 <= Int(count) - 1; t_0 += 1)
            for (Int i_1 = 0; i_1 <= Int(n) - 1; i_1 += 1)
              if (true) {
                touched.add(culoom::modulo(Int(i_1) + 9 * Int(t_0), Int(n)));
              }
        });
  }

  void launchKernels(culoom::Region &region) {
    for (t = 0; t < count; ++t)
      region.launch(
          Kernel1(), *this,
          culoom::Shape().loop(culoom::nest(culoom::below<int>(0, n))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &to_i) { y[to_i] = t * n + i; },
        culoom::reading(
            [&]([[maybe_unused]] int i) { return &to[(i + 9 * t) % n]; }));
  }

  __device__ void runInOrder(culoom::Watch watch) {
    for (int t = 0; t < count; ++t)
      do {
        watch.startLoop(1);
        for (int i = 0; i < n; ++i) {
          watch.nextTrip(1);
          watch.write(1, watch.write(0, y[to[(i + 9 * t) % n]])) = t * n + i;
        }
      } while (false);
  }

  void describeResults(culoom::Results &results) {
    results.array(y);
    results.watch(y);
    results.watch(y, "i");
  }
};
// culoom-end
void rounds(int count, int n, const int *to, int *y) {
// culoom-replaces(1): #pragma culoom map_reduce independent(i) extent(y[0 : n])
  if (rounds_loop<culoom::ThisFile> loop{n, count, y, to};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int t = 0; t < count; ++t)
    for (int i = 0; i < n; ++i)
      y[to[(i + 9 * t) % n]] = t * n + i;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct convolve_loop {
  int images;
  int h;
  int w;
  int size;
  const float *weights;
  const float *in;
  float *out;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::Splits,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("weights", weights)
        .reads(Int(size) >= 1 && Int(w) >= 1 && Int(h) >= 1 && Int(images) >= 1,
               {{Int(size),
                 {(2 * Int(h) >= Int(size) + 1
                       ? 0
                       : Int(size) + 1 - Int(h) -
                             culoom::floorQuotient(Int(size) + 1, 2)),
                  (2 * Int(h) >= Int(size)
                       ? Int(size) - 1
                       : Int(h) + culoom::floorQuotient(Int(size), 2) - 1)}},
                {1,
                 {(2 * Int(w) >= Int(size) + 1
                       ? 0
                       : Int(size) + 1 - Int(w) -
                             culoom::floorQuotient(Int(size) + 1, 2)),
                  (2 * Int(w) >= Int(size)
                       ? Int(size) - 1
                       : Int(w) + culoom::floorQuotient(Int(size), 2) - 1)}}});
    region.array("in", in).reads(Int(size) >= 1 && Int(w) >= 1 && Int(h) >= 1 &&
                                     Int(images) >= 1,
                                 {{Int(h) * Int(w), {0, Int(images) - 1}},
                                  {Int(w), {0, Int(h) - 1}},
                                  {1, {0, Int(w) - 1}}});
    region.array("out", out)
        .fills(Int(w) >= 1 && Int(h) >= 1 && Int(images) >= 1,
               {{Int(h) * Int(w), {0, Int(images) - 1}},
                {Int(w), {0, Int(h) - 1}},
                {1, {0, Int(w) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    if (!culoom::slide<2>(
            region, Kernel1(), *this,
            culoom::Planes(culoom::nest(culoom::below<int>(0, images)),
                           culoom::nest(culoom::below<int>(0, h)),
                           culoom::nest(culoom::below<int>(0, w))),
            culoom::Margins{
                culoom::higher(
                    0, Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1)),
                culoom::higher(
                    0, Int(size) -
                           Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1) -
                           1),
                culoom::higher(
                    0, Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1)),
                culoom::higher(
                    0, Int(size) -
                           Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1) -
                           1)},
            in))
      region.launch(Kernel1(), *this,
                    culoom::Shape()
                        .outputs(culoom::nest(culoom::below<int>(0, images),
                                              culoom::below<int>(0, h),
                                              culoom::below<int>(0, w)))
                        .loop(culoom::nest(culoom::below<int>(0, size),
                                           culoom::below<int>(0, size))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, images), culoom::below<int>(0, h),
                     culoom::below<int>(0, w)),
        culoom::reducing(),
        [&]([[maybe_unused]] int p, [[maybe_unused]] int y,
            [[maybe_unused]] int x) {
          float sum = 0;
          team.loop(culoom::nest(culoom::below<int>(0, size),
                                 culoom::below<int>(0, size)),
                    culoom::reducing(culoom::sumOf(sum)),
                    [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
                      const int v = y + i - size / 2, u = x + j - size / 2;
                      if (v >= 0 && v < h && u >= 0 && u < w)
                        sum += weights[i * size + j] * in[(p * h + v) * w + u];
                    });
          if (!team.leader())
            return;
          out[(p * h + y) * w + x] = sum;
        });
  }

  template <class Tile> __device__ void runTile(Tile tile, Kernel1) {
    using Int = culoom::Int;
    tile.run(
        culoom::nest(culoom::below<int>(0, images)),
        culoom::nest(culoom::below<int>(0, h)),
        culoom::nest(culoom::below<int>(0, w)),
        culoom::Margins{
            culoom::higher(0,
                           Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1)),
            culoom::higher(
                0, Int(size) -
                       Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1) - 1),
            culoom::higher(0,
                           Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1)),
            culoom::higher(
                0, Int(size) -
                       Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1) - 1)},
        [&]([[maybe_unused]] int p, [[maybe_unused]] int y,
            [[maybe_unused]] int x) {
          return culoom::elementOf(in, Int(p) * Int(h) * Int(w) +
                                           Int(y) * Int(w) + Int(x));
        },
        [&]([[maybe_unused]] int p, [[maybe_unused]] int y,
            [[maybe_unused]] int x) {
          return Int(y) >= 0 && Int(h) >= Int(y) + 1 && Int(x) >= 0 &&
                 Int(w) >= Int(x) + 1 &&
                 Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1) >= 0 &&
                 Int(size) >=
                     Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1) + 1;
        },
        [&]([[maybe_unused]] int p, [[maybe_unused]] int y,
            [[maybe_unused]] int x, auto in_window) {
          [[maybe_unused]] float sum = 0;
          for (int i = 0; i < size; ++i)
            for (int j = 0; j < size; ++j) {
              const int v = y + i - size / 2, u = x + j - size / 2;
              if (v >= 0 && v < h && u >= 0 && u < w)
                sum +=
                    culoom::steady(weights[i * size + j]) *
                    in_window.at(
                        Int(i) -
                            Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1),
                        Int(j) -
                            Int((Int(size) + (((Int(size)) >> 127) & 1)) >> 1),
                        in[(p * h + v) * w + u]);
            }
          out[(p * h + y) * w + x] = sum;
        });
  }

  __device__ void runInOrder() {
    for (int p = 0; p < images; ++p)
      for (int y = 0; y < h; ++y)
        for (int x = 0; x < w; ++x) {
          float sum = 0;
          for (int i = 0; i < size; ++i)
            for (int j = 0; j < size; ++j) {
              const int v = y + i - size / 2, u = x + j - size / 2;
              if (v >= 0 && v < h && u >= 0 && u < w)
                sum += weights[i * size + j] * in[(p * h + v) * w + u];
            }
          out[(p * h + y) * w + x] = sum;
        }
  }

  void describeResults(culoom::Results &results) {
    results.array(out, culoom::Regrouped);
    results.terms(weights);
    results.terms(in);
  }
};
// culoom-end
void convolve(int images, int h, int w, int size, const float *in,
              const float *weights, float *out) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (convolve_loop<culoom::ThisFile> loop{images, h, w, size, weights, in,
                                           out};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int p = 0; p < images; ++p)
    for (int y = 0; y < h; ++y)
      for (int x = 0; x < w; ++x) {
        float sum = 0;
        for (int i = 0; i < size; ++i)
          for (int j = 0; j < size; ++j) {
            const int v = y + i - size / 2, u = x + j - size / 2;
            if (v >= 0 && v < h && u >= 0 && u < w)
              sum += weights[i * size + j] * in[(p * h + v) * w + u];
          }
        out[(p * h + y) * w + x] = sum;
      }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct dilate_loop {
  int h;
  int w;
  const unsigned char *in;
  unsigned char *out;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("in", in).reads(
        Int(w) >= 1 && Int(h) >= 1,
        {{Int(w), {0, Int(h) - 1}}, {1, {0, Int(w) - 1}}});
    region.array("out", out)
        .fills(Int(w) >= 1 && Int(h) >= 1,
               {{Int(w), {0, Int(h) - 1}}, {1, {0, Int(w) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    if (!culoom::slide<2>(
            region, Kernel1(), *this,
            culoom::Planes(culoom::nest(),
                           culoom::nest(culoom::below<int>(0, h)),
                           culoom::nest(culoom::below<int>(0, w))),
            culoom::Margins{1, 1, 2, 2}, in))
      region.launch(Kernel1(), *this,
                    culoom::Shape().loop(culoom::nest(
                        culoom::below<int>(0, h), culoom::below<int>(0, w))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(culoom::nest(culoom::below<int>(0, h), culoom::below<int>(0, w)),
              culoom::reducing(),
              [&]([[maybe_unused]] int y, [[maybe_unused]] int x) {
                unsigned char most = 0;
                for (int v = y - 1; v <= y + 1; ++v)
                  for (int dx = -2; dx <= 2; ++dx)
                    most = culoom::greater(
                        most,
                        in[culoom::clamped(v, 0, h - 1) * w +
                           culoom::lesser(culoom::greater(x + dx, 0), w - 1)]);
                out[y * w + x] = most;
              });
  }

  template <class Tile> __device__ void runTile(Tile tile, Kernel1) {
    using Int = culoom::Int;
    tile.run(
        culoom::nest(), culoom::nest(culoom::below<int>(0, h)),
        culoom::nest(culoom::below<int>(0, w)), culoom::Margins{1, 1, 2, 2},
        [&]([[maybe_unused]] int y, [[maybe_unused]] int x) {
          return culoom::elementOf(in, Int(y) * Int(w) + Int(x));
        },
        [&]([[maybe_unused]] int y, [[maybe_unused]] int x) {
          return Int(y) ==
                     culoom::lower(culoom::higher(Int(y), 0), Int(h) - 1) &&
                 Int(x) == culoom::lower(culoom::higher(Int(x), 0), Int(w) - 1);
        },
        [&]([[maybe_unused]] int y, [[maybe_unused]] int x, auto in_window) {
          [[maybe_unused]] unsigned char most = 0;
          for (int v = y - 1; v <= y + 1; ++v)
            for (int dx = -2; dx <= 2; ++dx)
              most = culoom::greater(
                  most,
                  in_window.about(
                      Int(v) - Int(y), Int(dx),
                      in[culoom::clamped(v, 0, h - 1) * w +
                         culoom::lesser(culoom::greater(x + dx, 0), w - 1)]));
          out[y * w + x] = most;
        });
  }

  __device__ void runInOrder() {
    for (int y = 0; y < h; ++y)
      for (int x = 0; x < w; ++x) {
        unsigned char most = 0;
        for (int v = y - 1; v <= y + 1; ++v)
          for (int dx = -2; dx <= 2; ++dx)
            most = culoom::greater(
                most, in[culoom::clamped(v, 0, h - 1) * w +
                         culoom::lesser(culoom::greater(x + dx, 0), w - 1)]);
        out[y * w + x] = most;
      }
  }

  void describeResults(culoom::Results &results) { results.array(out); }
};
// culoom-end
void dilate(int h, int w, const unsigned char *in, unsigned char *out) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (dilate_loop<culoom::ThisFile> loop{h, w, in, out};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) {
      unsigned char most = 0;
      for (int v = y - 1; v <= y + 1; ++v)
        for (int dx = -2; dx <= 2; ++dx)
          most = std::max(most, in[std::clamp(v, 0, h - 1) * w +
                                   std::min(std::max(x + dx, 0), w - 1)]);
      out[y * w + x] = most;
    }
}

// culoom-replaces(1): #pragma culoom coalesce using(tile)
#include <culoom/coalesce.cuh>
// culoom-end
__global__ void backwards(int rows, int cols, int *m) {
  if (ROW >= rows)
    return;
  for (int k = cols - 2; k >= 0; --k) {
    if (AT(m, ROW, k) == 99)
      break;
    if (AT(m, ROW, k + 1) % 3)
      AT(m, ROW, k) += AT(m, ROW, k + 1)++ + AT(m, ROW, cols - 1);
  }
}
// culoom-begin(1): generated from backwards; edit that, and run culoom again
static __device__ __forceinline__ void backwards_coalesced_thread(
    const culoom::coalesce::Thread &thread,
    culoom::coalesce::Lines<4, 32, culoom::coalesce::Updates> &m_tile, int rows,
    int cols, int *m) {
  const dim3 blockDim = thread.BlockDim;
  const uint3 blockIdx = thread.BlockIdx;
  const uint3 threadIdx = thread.ThreadIdx;
  if (ROW >= rows)
    return;
  for (int k = cols - 2; k >= 0; --k) {
    if (m_tile.read(AT(m, ROW, k), 30) == 99)
      break;
    if (m_tile.read(AT(m, ROW, k + 1), 31) % 3)
      m_tile.write(AT(m, ROW, k), 30) +=
          m_tile.write(AT(m, ROW, k + 1), 31)++ +
          m_tile.read(AT(m, ROW, cols - 1), culoom::coalesce::IfHeld);
  }
}

static __global__ void __launch_bounds__(128) backwards_coalesced_kernel(
    culoom::coalesce::Mapping<culoom::coalesce::AlongX,
                              culoom::coalesce::AlongY, 128>
        mapping,
    culoom::coalesce::RowLayout<4> m_rows, int rows, int cols, int *m) {
  __shared__
      culoom::coalesce::Lines<4, 32, culoom::coalesce::Updates>::Storage<128>
          m_shared;
  culoom::coalesce::Lines<4, 32, culoom::coalesce::Updates> m_tile(m_shared,
                                                                   m_rows);
  if (const auto thread = mapping.thread(); thread.Exists) {
    backwards_coalesced_thread(thread, m_tile, rows, cols, m);
  }
  __syncwarp();
  m_tile.flush();
}

static inline void backwards_coalesced(culoom::coalesce::Launch launch,
                                       int rows, int cols, int *m) {
  static_assert(
      culoom::sameTokens(CULOOM_EXPANSION(AT(m, ROW, cols - 1)),
                         "m [ ( int ( blockIdx . x * blockDim . x + threadIdx "
                         ". x ) ) * cols + ( cols - 1 ) ]") &&
          culoom::sameTokens(CULOOM_EXPANSION(AT(m, ROW, k + 1)),
                             "m [ ( int ( blockIdx . x * blockDim . x + "
                             "threadIdx . x ) ) * cols + ( k + 1 ) ]") &&
          culoom::sameTokens(CULOOM_EXPANSION(AT(m, ROW, k)),
                             "m [ ( int ( blockIdx . x * blockDim . x + "
                             "threadIdx . x ) ) * cols + ( k ) ]") &&
          culoom::sameTokens(
              CULOOM_EXPANSION(ROW),
              "int ( blockIdx . x * blockDim . x + threadIdx . x )") &&
          sizeof(*m) == 4,
      "this has changed: run culoom again");
  using Int = culoom::Int;
  const culoom::coalesce::Bytes m_bytes(
      m, culoom::lower(0, 4 * Int(cols) - 4),
      4 * Int(cols) * culoom::lower(Int(launch.threads(0)) - 1, Int(rows) - 1) +
          4 * Int(cols) - 1);
  launch.require(Int(cols) >= 0, "the arguments don't fit the analysis");
  launch.requireAllocated(m_bytes);
  const culoom::coalesce::Mapping<culoom::coalesce::AlongX,
                                  culoom::coalesce::AlongY, 128>
      mapping(launch);
  const culoom::coalesce::RowLayout<4> m_rows(launch, m_bytes, 4 * Int(cols),
                                              {0, 4 * Int(cols) - 1});
  if (launch.takesClone("backwards")) {
    backwards_coalesced_kernel<<<mapping.grid(), mapping.block(), 0,
                                 launch.Stream>>>(mapping, m_rows, rows, cols,
                                                  m);
    return;
  }
  backwards<<<launch.Grid, launch.Block, launch.SharedBytes, launch.Stream>>>(
      rows, cols, m);
}
// culoom-end

// culoom-replaces(1): #pragma culoom coalesce
#include <culoom/coalesce.cuh>
// culoom-end
__global__ void addTurned(int rows, int cols, const float *b, float *c) {
  const int col = ROW, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols)
    AT(c, row, col) += b[col * rows + row];
}
// culoom-begin(1): generated from addTurned; edit that, and run culoom again
static __device__ __forceinline__ void addTurned_coalesced_thread(
    const culoom::coalesce::Thread &thread,
    culoom::coalesce::Patch<4, 4, culoom::coalesce::Reads, 1> &b_tile, int rows,
    int cols, const float *b, float *c) {
  const dim3 blockDim = thread.BlockDim;
  const uint3 blockIdx = thread.BlockIdx;
  const uint3 threadIdx = thread.ThreadIdx;
  const int col = ROW, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols)
    AT(c, row, col) += b_tile.read(b[col * rows + row]);
}

static __global__ void __launch_bounds__(256) addTurned_coalesced_kernel(
    culoom::coalesce::Mapping<culoom::coalesce::AlongX,
                              culoom::coalesce::AlongY, 256, 4>
        mapping,
    int rows, int cols, const float *b, float *c) {
  using Int = long long;
  __shared__ culoom::coalesce::Patch<4, 4, culoom::coalesce::Reads, 1>::Storage
      b_shared;
  culoom::coalesce::Patch<4, 4, culoom::coalesce::Reads, 1> b_tile(b_shared);
  const auto b_at = [&](const culoom::coalesce::Thread &thread, unsigned) {
    return culoom::coalesce::Spot(
        b, 4 * Int(rows) * Int(thread.Global.x) + 4 * Int(thread.Global.y),
        Int(rows) >= Int(thread.Global.y) + 1 &&
            Int(cols) >= Int(thread.Global.x) + 1);
  };
  b_tile.fetch(mapping, b_at);
  __syncthreads();
#pragma unroll
  for (unsigned round = 0; round < 4; ++round)
    if (const auto thread = mapping.thread(round); thread.Exists) {
      b_tile.enter(round, thread, b_at);
      addTurned_coalesced_thread(thread, b_tile, rows, cols, b, c);
    }
}

static inline void addTurned_coalesced(culoom::coalesce::Launch launch,
                                       int rows, int cols, const float *b,
                                       float *c) {
  static_assert(
      culoom::sameTokens(CULOOM_EXPANSION(AT(c, row, col)),
                         "c [ ( row ) * cols + ( col ) ]") &&
          culoom::sameTokens(
              CULOOM_EXPANSION(ROW),
              "int ( blockIdx . x * blockDim . x + threadIdx . x )") &&
          sizeof(*b) == 4 && sizeof(*c) == 4,
      "this has changed: run culoom again");
  using Int = culoom::Int;
  const culoom::coalesce::Bytes b_bytes(
      b, 0,
      4 * Int(rows) * culoom::lower(Int(launch.threads(0)) - 1, Int(cols) - 1) +
          4 * culoom::lower(Int(launch.threads(1)) - 1, Int(rows) - 1) + 3);
  const culoom::coalesce::Bytes c_bytes(
      c, 0,
      4 * Int(cols) * culoom::lower(Int(launch.threads(1)) - 1, Int(rows) - 1) +
          4 * culoom::lower(Int(launch.threads(0)) - 1, Int(cols) - 1) + 3);
  launch.require(Int(rows) >= 0 && Int(cols) >= 0,
                 "the arguments don't fit the analysis");
  launch.requireApart(b_bytes, c_bytes);
  launch.requireAllocated(b_bytes);
  const culoom::coalesce::Mapping<culoom::coalesce::AlongX,
                                  culoom::coalesce::AlongY, 256, 4>
      mapping(launch);
  launch.require(mapping.side() >= 8, "it wouldn't pay at these sizes");
  if (launch.takesClone("addTurned")) {
    addTurned_coalesced_kernel<<<mapping.grid(), mapping.block(), 0,
                                 launch.Stream>>>(mapping, rows, cols, b, c);
    return;
  }
  addTurned<<<launch.Grid, launch.Block, launch.SharedBytes, launch.Stream>>>(
      rows, cols, b, c);
}
// culoom-end

// culoom-replaces(1): #pragma culoom coalesce
#include <culoom/coalesce.cuh>
// culoom-end
__global__ void flatTurn(int rows, int cols, const char *in, char *out) {
  if (ROW < rows * cols)
    out[ROW % cols * rows + ROW / cols] = in[ROW];
}
// culoom-begin(1): generated from flatTurn; edit that, and run culoom again
static __device__ __forceinline__ void flatTurn_coalesced_thread(
    const culoom::coalesce::Thread &thread,
    culoom::coalesce::Patch<1, 1, culoom::coalesce::Writes, 1> &out_tile,
    int rows, int cols, const char *in, char *out) {
  const dim3 blockDim = thread.BlockDim;
  const uint3 blockIdx = thread.BlockIdx;
  const uint3 threadIdx = thread.ThreadIdx;
  if (ROW < rows * cols)
    out_tile.write(out[ROW % cols * rows + ROW / cols]) = in[ROW];
}

static __global__ void __launch_bounds__(256) flatTurn_coalesced_kernel(
    culoom::coalesce::Mapping<culoom::coalesce::AlongRemainders,
                              culoom::coalesce::AlongQuotients, 256, 4>
        mapping,
    int rows, int cols, const char *in, char *out) {
  using Int = long long;
  __shared__ culoom::coalesce::Patch<1, 1, culoom::coalesce::Writes, 1>::Storage
      out_shared;
  culoom::coalesce::Patch<1, 1, culoom::coalesce::Writes, 1> out_tile(
      out_shared);
  const auto out_at = [&](const culoom::coalesce::Thread &thread, unsigned) {
    return culoom::coalesce::Spot(
        out, Int(rows) * Int(thread.Remainder) + Int(thread.Quotient), false);
  };
#pragma unroll
  for (unsigned round = 0; round < 4; ++round)
    if (const auto thread = mapping.thread(round); thread.Exists) {
      out_tile.enter(round, thread, out_at);
      flatTurn_coalesced_thread(thread, out_tile, rows, cols, in, out);
    }
  out_tile.flush(mapping, out_at);
}

static inline void flatTurn_coalesced(culoom::coalesce::Launch launch, int rows,
                                      int cols, const char *in, char *out) {
  static_assert(culoom::sameTokens(
                    CULOOM_EXPANSION(ROW),
                    "int ( blockIdx . x * blockDim . x + threadIdx . x )") &&
                    sizeof(*in) == 1 && sizeof(*out) == 1,
                "this has changed: run culoom again");
  using Int = culoom::Int;
  const culoom::coalesce::Bytes out_bytes(
      out,
      Int(rows) * culoom::higher(0, 1 - Int(cols)) +
          culoom::quotient(0, Int(cols)),
      Int(rows) * culoom::lower(
                      culoom::higher(culoom::lower(Int(launch.threads(0)) - 1,
                                                   Int(rows) * Int(cols) - 1),
                                     0),
                      Int(cols) - 1) +
          culoom::quotient(culoom::lower(Int(launch.threads(0)) - 1,
                                         Int(rows) * Int(cols) - 1),
                           Int(cols)));
  const culoom::coalesce::Bytes in_bytes(
      in, 0,
      culoom::lower(Int(launch.threads(0)) - 1, Int(rows) * Int(cols) - 1));
  launch.require(Int(cols) >= 1 && Int(rows) >= 0,
                 "the arguments don't fit the analysis");
  launch.requireApart(out_bytes, in_bytes);
  const culoom::coalesce::Mapping<culoom::coalesce::AlongRemainders,
                                  culoom::coalesce::AlongQuotients, 256, 4>
      mapping(launch, Int(cols));
  launch.require(mapping.side() >= 8, "it wouldn't pay at these sizes");
  if (launch.takesClone("flatTurn")) {
    flatTurn_coalesced_kernel<<<mapping.grid(), mapping.block(), 0,
                                launch.Stream>>>(mapping, rows, cols, in, out);
    return;
  }
  flatTurn<<<launch.Grid, launch.Block, launch.SharedBytes, launch.Stream>>>(
      rows, cols, in, out);
}
// culoom-end

// culoom-replaces(1): #pragma culoom coalesce
#include <culoom/coalesce.cuh>
// culoom-end
__global__ void volume(int nx, int ny, int nz, short *v) {
  for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < nx;
       x += blockDim.x * gridDim.x) {
    const int y = blockIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
    if (z < nz)
      v[(x * ny + y) * nz + z] = short(x - y * z);
  }
}
// culoom-begin(1): generated from volume; edit that, and run culoom again
static __device__ __forceinline__ void
volume_coalesced_thread(const culoom::coalesce::Thread &thread, int nx, int ny,
                        int nz, short *v) {
  const dim3 blockDim = thread.BlockDim;
  const uint3 blockIdx = thread.BlockIdx;
  const dim3 gridDim = thread.GridDim;
  const uint3 threadIdx = thread.ThreadIdx;
  for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < nx;
       x += blockDim.x * gridDim.x) {
    const int y = blockIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
    if (z < nz)
      v[(x * ny + y) * nz + z] = short(x - y * z);
  }
}

static __global__ void __launch_bounds__(256) volume_coalesced_kernel(
    culoom::coalesce::Mapping<culoom::coalesce::AlongZ,
                              culoom::coalesce::AlongX, 256>
        mapping,
    int nx, int ny, int nz, short *v) {
  if (const auto thread = mapping.thread(); thread.Exists) {
    volume_coalesced_thread(thread, nx, ny, nz, v);
  }
}

static inline void volume_coalesced(culoom::coalesce::Launch launch, int nx,
                                    int ny, int nz, short *v) {
  const culoom::coalesce::Mapping<culoom::coalesce::AlongZ,
                                  culoom::coalesce::AlongX, 256>
      mapping(launch);
  if (launch.takesClone("volume")) {
    volume_coalesced_kernel<<<mapping.grid(), mapping.block(), 0,
                              launch.Stream>>>(mapping, nx, ny, nz, v);
    return;
  }
  volume<<<launch.Grid, launch.Block, launch.SharedBytes, launch.Stream>>>(
      nx, ny, nz, v);
}
// culoom-end

// culoom-replaces(1): #pragma culoom coalesce
#include <culoom/coalesce.cuh>
// culoom-end
__global__ void flat(int rows, int cols, const int *in, int *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int col = i / rows, row = i - col * rows;
  if (i < rows * cols)
    atomicAdd(&out[row * cols + col], in[row * cols + col]);
}
// culoom-begin(1): generated from flat; edit that, and run culoom again
static __device__ __forceinline__ void
flat_coalesced_thread(const culoom::coalesce::Thread &thread, int rows,
                      int cols, const int *in, int *out) {
  const dim3 blockDim = thread.BlockDim;
  const uint3 blockIdx = thread.BlockIdx;
  const uint3 threadIdx = thread.ThreadIdx;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int col = i / rows, row = i - col * rows;
  if (i < rows * cols)
    atomicAdd(&out[row * cols + col], in[row * cols + col]);
}

static __global__ void __launch_bounds__(256) flat_coalesced_kernel(
    culoom::coalesce::Mapping<culoom::coalesce::AlongQuotients,
                              culoom::coalesce::AlongRemainders, 256>
        mapping,
    int rows, int cols, const int *in, int *out) {
  if (const auto thread = mapping.thread(); thread.Exists) {
    flat_coalesced_thread(thread, rows, cols, in, out);
  }
}

static inline void flat_coalesced(culoom::coalesce::Launch launch, int rows,
                                  int cols, const int *in, int *out) {
  using Int = culoom::Int;
  const culoom::coalesce::Mapping<culoom::coalesce::AlongQuotients,
                                  culoom::coalesce::AlongRemainders, 256>
      mapping(launch, Int(rows));
  if (launch.takesClone("flat")) {
    flat_coalesced_kernel<<<mapping.grid(), mapping.block(), 0,
                            launch.Stream>>>(mapping, rows, cols, in, out);
    return;
  }
  flat<<<launch.Grid, launch.Block, launch.SharedBytes, launch.Stream>>>(
      rows, cols, in, out);
}
// culoom-end

// culoom-replaces(1): #pragma culoom coalesce
#include <culoom/coalesce.cuh>
// culoom-end
__global__ void unseen(int cols, int *m) {
// culoom-begin(1): generated: neighbouring lanes touch neighbouring elements
const uint3 threadIdx =
    culoom::coalesce::swappedInBlock<culoom::coalesce::AlongY>();
// culoom-end
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  m[row * cols + blockIdx.y * blockDim.y + threadIdx.y] += int(row);
}

__device__ int table[40][3][24];

// culoom-replaces(1): #pragma culoom coalesce using(copy)
#include <culoom/coalesce.cuh>
// culoom-end
__global__ void inVariable(int *out) {
  for (int k = 0; k < 24; ++k)
    out[blockIdx.x * 40 + threadIdx.x] += ++table[threadIdx.x][blockIdx.x][k];
}
// culoom-begin(1): generated from inVariable; edit that, and run culoom again
static __device__ __forceinline__ void
inVariable_coalesced_thread(culoom::coalesce::CopyView<4, 4, true> &table_row,
                            int *out) {
  for (int k = 0; k < 24; ++k)
    out[blockIdx.x * 40 + threadIdx.x] +=
        ++table_row.write(table[threadIdx.x][blockIdx.x][k]);
}

static __global__ void __launch_bounds__(40)
    inVariable_coalesced_kernel(culoom::coalesce::CopyView<4, 4> table_copy,
                                int *out) {
  using Int = long long;
  const auto thread = culoom::coalesce::ownThread();
  auto table_row = table_copy.inRow(Int(thread.ThreadIdx.x));
  inVariable_coalesced_thread(table_row, out);
}

static inline void inVariable_coalesced(culoom::coalesce::Launch launch,
                                        int *out) {
  static_assert(sizeof(*out) == 4 && sizeof(::table) == 11520,
                "this has changed: run culoom again");
  using Int = culoom::Int;
  const culoom::coalesce::Bytes table_bytes(launch.addressOf(::table), 0,
                                            288 * Int(launch.Block.x) +
                                                96 * Int(launch.Grid.x) - 289);
  const culoom::coalesce::Bytes out_bytes(
      out, 0, 4 * Int(launch.Block.x) + 160 * Int(launch.Grid.x) - 161);
  launch.require(Int(launch.Block.x) + 40 * Int(launch.Grid.x) <= 4294967336,
                 "the arguments don't fit the analysis");
  launch.requireApart(table_bytes, out_bytes);
  launch.requireAllocated(table_bytes);
  launch.requireBlock(40, 0);
  culoom::coalesce::Copy<4, 4, culoom::coalesce::Updates> table_copy(
      launch, table_bytes, 288, {0, Int(launch.Block.x) - 1},
      {0, 96 * Int(launch.Grid.x) - 1});
  if (launch.takesClone("inVariable")) {
    table_copy.fetch();
    inVariable_coalesced_kernel<<<launch.Grid, launch.Block, launch.SharedBytes,
                                  launch.Stream>>>(table_copy.view(), out);
    table_copy.flush();
    return;
  }
  inVariable<<<launch.Grid, launch.Block, launch.SharedBytes, launch.Stream>>>(
      out);
}
// culoom-end

__device__ void put(int (&row)[32], int lane, int value) { row[lane] = value; }

#include <culoom/warp.cuh>
// put, for an array in registers.
template <class Store1>
static __device__ __forceinline__ void put_for_registers(culoom::regs::Ref<int[32], Store1> row, int lane, int value) { row[lane] = value; }

__global__ void registers(const int *in, int *out) {
  using Lanes = culoom::regs::Lanes<32, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(32, 1, 1), [] {
    printf("culoom: registers was rewritten for blocks of (32, 1, 1) threads\n");
  });
  using ring_type = int[32];
  using halves_type = int[64];
  static_assert(culoom::regs::HasShape<ring_type, 4, 32>, "ring was laid out for another type");
  culoom::regs::Registers<ring_type, culoom::regs::Layout<Lanes, 32, 4, 0, culoom::regs::Run<0, 0, 1, 0, 32>>> ring_registers;
  [[maybe_unused]] const auto ring = ring_registers.array();
  static_assert(culoom::regs::HasShape<halves_type, 4, 64>, "halves was laid out for another type");
  culoom::regs::Registers<halves_type, culoom::regs::Layout<Lanes, 1, 4, 2,
      culoom::regs::Run<0, 0, 1, 0, 1>, culoom::regs::Run<1, 1, 1, 0, 1>>> halves_registers;
  [[maybe_unused]] const auto halves = halves_registers.array();
  const int t = threadIdx.x;
  put_for_registers(ring, t, in[t]);
  culoom::regs::cast<int2 *>(halves.data())[t] = make_int2(in[t], t);
  __syncwarp();
  const bool taken = !!(t % 3);
  const auto ring_value_place = ring[(t + blockIdx.x + 5) % 32];
    auto ring_value = ring_value_place.shuffle();
    if (taken) ring_value *= in[t + 32];
    ring_value_place.send(taken, ring_value);
  __syncwarp();
  const bool taken2 = t < 20;
  const auto ring_value2 = ring[(t + 1) % 32].shuffle<culoom::regs::Via::Down>();
    if (taken2) out[t] = ring_value2 * halves[2 * t + 1].own() + halves[2 * t].own();
  const auto ring_value3 = ring[((t % 2) ? short(in[t]) & 31 : 0)].shuffle();
  out[t + 32] = t % 2 ? ring_value3 : 0;
}

#include <culoom/warp.cuh>
__global__ void guardedIndex(const unsigned char *from, int *out) {
  using Lanes = culoom::regs::Lanes<32, 1, 1, 32>;
  culoom::regs::requireBlock(culoom::regs::blockIs(32, 1, 1), [] {
    printf("culoom: guardedIndex was rewritten for blocks of (32, 1, 1) threads\n");
  });
  using ring_type = int[32];
  static_assert(culoom::regs::HasShape<ring_type, 4, 32>, "ring was laid out for another type");
  culoom::regs::Registers<ring_type, culoom::regs::Layout<Lanes, 32, 4, 0, culoom::regs::Run<0, 0, 1, 0, 32>>> ring_registers;
  [[maybe_unused]] const auto ring = ring_registers.array();
  const int t = threadIdx.x;
  ring[t] = 3 * t;
  const bool taken = t < 20;
  const auto ring_value = ring[culoom::regs::when(taken, [&] { return from[t]; })].shuffle();
    if (taken) out[t] = ring_value;
}

#ifdef ORIGINAL
void project(View<const float, 2> x, View<const float, 2> w,
             View<float, 2> out) {
  for (int i = 0; i < x.extent(0); ++i)
    for (int j = 0; j < w.extent(0); ++j) {
      out(i, j) = 0;
      for (int k = 0; k < w.extent(1); ++k)
        out(i, j) += x(i, k) * w(j, k);
    }
}
template <class T> void lengths(View<const T, 2> x, View<T, 1> out) {
  for (int i = 0; i < x.extent(0); ++i) {
    out(i) = 0;
    for (int k = 0; k < x.extent(1); ++k)
      out(i) += x(i, k);
  }
}
float largest(View<const float, 2> x) {
  return *std::max_element(x.data_handle(), x.data_handle() + x.size());
}
#else
// culoom-replaces(1): #pragma culoom einsum("ij->") init(-1) combine(fmaxf)
#include <culoom/einsum.cuh>
// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class total_type, class operand_type, class operand_stride_0_type,
          class>
struct largest_loop {
  total_type total;
  int i_size;
  int j_size;
  operand_type operand;
  operand_stride_0_type operand_stride_0;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("operand", operand)
        .reads(Int(j_size) >= 1 && Int(i_size) >= 1,
               {{Int(operand_stride_0), {0, Int(i_size) - 1}},
                {1, {0, Int(j_size) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, i_size),
                                         culoom::below<int>(0, j_size)))
                      .packing(operand));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, i_size),
                     culoom::below<int>(0, j_size)),
        culoom::reducing(culoom::maximumOf(total)),
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j,
            const auto &operand_j) { total = fmaxf(total, operand_j); },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
              return &operand[operand_stride_0 * (i) + (j)];
            }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < i_size; ++i)
      for (int j = 0; j < j_size; ++j)
        total = fmaxf(total, operand[operand_stride_0 * (i) + (j)]);
  }

  void describeResults(culoom::Results &results) {
    results.scalar("total", total);
  }
};
// culoom-end
float largest([[maybe_unused]] culoom::Same<View<const float, 2>> operand) {
  const int i_size = culoom::sizeAs<int>(operand.extent(0));
  const int j_size = culoom::sizeAs<int>(operand.extent(1));
  using Total = float;
  Total result{};
  Total total = Total(-1);
// culoom-replaces(1): #pragma culoom map_reduce
  if (largest_loop<culoom::Capture<decltype(total)>,
                   culoom::Capture<decltype(operand.data_handle())>,
                   culoom::Capture<decltype(operand.stride(0))>,
                   culoom::ThisFile>
          loop{total, i_size, j_size, operand.data_handle(), operand.stride(0)};
      culoom::run(loop, __FILE__, __LINE__)) {
    total = loop.total;
    static_assert(
        culoom::IsLike<culoom::Capture<decltype(operand.data_handle())>,
                       const float *> &&
            culoom::IsLike<culoom::Capture<decltype(operand.stride(0))>, int> &&
            culoom::IsLike<culoom::Capture<decltype(total)>, float> &&
            culoom::IsLike<
                typename std::decay_t<decltype(operand)>::layout_type,
                cuda::std::layout_right>,
        "the kernel was generated for other types: run culoom again");
  } else
  // culoom-end
  for (int i = 0; i < i_size; ++i)
    for (int j = 0; j < j_size; ++j)
      total = fmaxf(total, operand(i, j));
  result = total;
  return result;
}
// culoom-end
float largest(View<const float, 2>);
// culoom-replaces(1): #pragma culoom einsum("ik,jk->ij")
#include <culoom/einsum.cuh>
// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class x_type, class x_stride_0_type, class w_type,
          class w_stride_0_type, class out_type, class out_stride_0_type,
          class Total, class>
struct project_loop {
  int i_size;
  int j_size;
  int k_size;
  x_type x;
  x_stride_0_type x_stride_0;
  w_type w;
  w_stride_0_type w_stride_0;
  out_type out;
  out_stride_0_type out_stride_0;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::Splits,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(
        Int(k_size) >= 1 && Int(j_size) >= 1 && Int(i_size) >= 1,
        {{Int(x_stride_0), {0, Int(i_size) - 1}}, {1, {0, Int(k_size) - 1}}});
    region.array("w", w).reads(
        Int(k_size) >= 1 && Int(j_size) >= 1 && Int(i_size) >= 1,
        {{Int(w_stride_0), {0, Int(j_size) - 1}}, {1, {0, Int(k_size) - 1}}});
    region.array("out", out)
        .fills(Int(j_size) >= 1 && Int(i_size) >= 1,
               {{Int(out_stride_0), {0, Int(i_size) - 1}},
                {1, {0, Int(j_size) - 1}}});
    region.require(
        !(Int(j_size) >= 1 && Int(i_size) >= 1) ||
            culoom::isOneToOne({{Int(out_stride_0), {0, Int(i_size) - 1}},
                                {1, {0, Int(j_size) - 1}}}),
        "the strides of out make iterations meet");
  }

  void launchKernels(culoom::Region &region) {
    if (!culoom::contract<culoom::OneWordKept | culoom::LeftAlongTrips |
                          culoom::RightAlongTrips | culoom::CheapTrips>(
            region, Kernel1(), *this,
            culoom::Planes(culoom::nest(),
                           culoom::nest(culoom::below<int>(0, i_size)),
                           culoom::nest(culoom::below<int>(0, j_size))),
            culoom::nest(culoom::below<int>(0, k_size)).size(), x, w))
      region.launch(Kernel1(), *this,
                    culoom::Shape()
                        .outputs(culoom::nest(culoom::below<int>(0, i_size),
                                              culoom::below<int>(0, j_size)))
                        .loop(culoom::nest(culoom::below<int>(0, k_size)))
                        .packing(x, w));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, i_size),
                     culoom::below<int>(0, j_size)),
        culoom::reducing(),
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
          Total total = Total(0);
          team.loop(
              culoom::nest(culoom::below<int>(0, k_size)),
              culoom::reducing(culoom::sumOf(total)),
              [&]([[maybe_unused]] int k, const auto &x_k, const auto &w_k) {
                total += x_k * w_k;
              },
              culoom::reading<culoom::Along>([&]([[maybe_unused]] int k) {
                return &x[x_stride_0 * (i) + (k)];
              }),
              culoom::reading<culoom::Along>([&]([[maybe_unused]] int k) {
                return &w[w_stride_0 * (j) + (k)];
              }));
          if (!team.leader())
            return;
          out[out_stride_0 * (i) + (j)] = total;
        });
  }

  template <class Tile> __device__ void runTile(Tile tile, Kernel1) {
    tile.run(
        culoom::nest(), culoom::nest(culoom::below<int>(0, i_size)),
        culoom::nest(culoom::below<int>(0, j_size)),
        culoom::nest(culoom::below<int>(0, k_size)),
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j, auto next) {
          [[maybe_unused]] Total total = Total(0);
          return next(
              [&]([[maybe_unused]] int k) {
                return &x[x_stride_0 * (i) + (k)];
              },
              [&]([[maybe_unused]] int k) {
                return &w[w_stride_0 * (j) + (k)];
              },
              [&]([[maybe_unused]] int k, const auto &x_left,
                  const auto &w_right) { total += x_left * w_right; },
              total);
        },
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j, auto kept) {
          [[maybe_unused]] Total total = Total(0);
          kept.restore(total);
          out[out_stride_0 * (i) + (j)] = total;
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < i_size; ++i)
      for (int j = 0; j < j_size; ++j) {
        Total total = Total(0);
        for (int k = 0; k < k_size; ++k)
          total += x[x_stride_0 * (i) + (k)] * w[w_stride_0 * (j) + (k)];
        out[out_stride_0 * (i) + (j)] = total;
      }
  }

  void describeResults(culoom::Results &results) {
    results.array(out, culoom::Regrouped);
    results.terms(x);
    results.terms(w);
  }
};
// culoom-end
void project([[maybe_unused]] View<const float, 2> x,
             [[maybe_unused]] View<const float, 2> w,
             [[maybe_unused]] View<float, 2> out) {
  const int i_size = culoom::sizeAs<int>(x.extent(0));
  const int j_size = culoom::sizeAs<int>(w.extent(0));
  const int k_size = culoom::sizeAs<int>(x.extent(1));
  if (k_size != culoom::sizeAs<long long>(w.extent(1)) ||
      i_size != culoom::sizeAs<long long>(out.extent(0)) ||
      j_size != culoom::sizeAs<long long>(out.extent(1)))
    culoom::rejectSizes(__FILE__, __LINE__);
  using Total = culoom::ElementOf<decltype(out)>;
// culoom-replaces(1): #pragma culoom map_reduce
  if (project_loop<culoom::Capture<decltype(x.data_handle())>,
                   culoom::Capture<decltype(x.stride(0))>,
                   culoom::Capture<decltype(w.data_handle())>,
                   culoom::Capture<decltype(w.stride(0))>,
                   culoom::Capture<decltype(out.data_handle())>,
                   culoom::Capture<decltype(out.stride(0))>, Total,
                   culoom::ThisFile>
          loop{i_size, j_size, k_size, x.data_handle(), x.stride(0),
               w.data_handle(), w.stride(0), out.data_handle(), out.stride(0)};
      culoom::run(loop, __FILE__, __LINE__)) {
    static_assert(
        culoom::IsLike<Total, float> &&
            culoom::IsLike<culoom::Capture<decltype(out.data_handle())>,
                           float *> &&
            culoom::IsLike<culoom::Capture<decltype(out.stride(0))>, int> &&
            culoom::IsLike<culoom::Capture<decltype(w.data_handle())>,
                           const float *> &&
            culoom::IsLike<culoom::Capture<decltype(w.stride(0))>, int> &&
            culoom::IsLike<culoom::Capture<decltype(x.data_handle())>,
                           const float *> &&
            culoom::IsLike<culoom::Capture<decltype(x.stride(0))>, int> &&
            culoom::IsLike<typename std::decay_t<decltype(out)>::layout_type,
                           cuda::std::layout_right> &&
            culoom::IsLike<typename std::decay_t<decltype(w)>::layout_type,
                           cuda::std::layout_right> &&
            culoom::IsLike<typename std::decay_t<decltype(x)>::layout_type,
                           cuda::std::layout_right>,
        "the kernel was generated for other types: run culoom again");
  } else
  // culoom-end
  for (int i = 0; i < i_size; ++i)
    for (int j = 0; j < j_size; ++j) {
      Total total = Total(0);
      for (int k = 0; k < k_size; ++k)
        total += x(i, k) * w(j, k);
      out(i, j) = total;
    }
}
// culoom-end
void project(View<const float, 2> x, View<const float, 2> w,
             View<float, 2> out);
// culoom-replaces(1): #pragma culoom einsum("ik->i")
#include <culoom/einsum.cuh>
// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class x_type, class x_stride_0_type, class out_type, class Total,
          class>
struct lengths_loop {
  int i_size;
  int k_size;
  x_type x;
  x_stride_0_type x_stride_0;
  out_type out;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::Splits,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(
        Int(k_size) >= 1 && Int(i_size) >= 1,
        {{Int(x_stride_0), {0, Int(i_size) - 1}}, {1, {0, Int(k_size) - 1}}});
    region.array("out", out)
        .fills(Int(i_size) >= 1, {{1, {0, Int(i_size) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, i_size)))
                      .loop(culoom::nest(culoom::below<int>(0, k_size)))
                      .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, i_size)), culoom::reducing(),
        [&]([[maybe_unused]] int i) {
          Total total = Total(0);
          team.loop(
              culoom::nest(culoom::below<int>(0, k_size)),
              culoom::reducing(culoom::sumOf(total)),
              [&, &total = culoom::wrapping(total)](
                  [[maybe_unused]] int k, const auto &x_k) { total += x_k; },
              culoom::reading<culoom::Along>([&]([[maybe_unused]] int k) {
                return &x[x_stride_0 * (i) + (k)];
              }));
          if (!team.leader())
            return;
          out[(i)] = total;
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < i_size; ++i) {
      Total total = Total(0);
      for (int k = 0; k < k_size; ++k)
        total += x[x_stride_0 * (i) + (k)];
      out[(i)] = total;
    }
  }

  void describeResults(culoom::Results &results) { results.array(out); }
};
// culoom-end
template <class T>
void lengths([[maybe_unused]] View<const T, 2> x,
             [[maybe_unused]] View<T, 1> out) {
  const int i_size = culoom::sizeAs<int>(x.extent(0));
  const int k_size = culoom::sizeAs<int>(x.extent(1));
  if (i_size != culoom::sizeAs<long long>(out.extent(0)))
    culoom::rejectSizes(__FILE__, __LINE__);
  using Total = culoom::ElementOf<decltype(out)>;
// culoom-replaces(1): #pragma culoom map_reduce
  if (lengths_loop<culoom::Capture<decltype(x.data_handle())>,
                   culoom::Capture<decltype(x.stride(0))>,
                   culoom::Capture<decltype(out.data_handle())>, Total,
                   culoom::ThisFile>
          loop{i_size, k_size, x.data_handle(), x.stride(0), out.data_handle()};
      culoom::run(loop, __FILE__, __LINE__)) {
    static_assert(
        culoom::IsLike<Total, int> &&
            culoom::IsLike<culoom::Capture<decltype(out.data_handle())>,
                           int *> &&
            culoom::IsLike<culoom::Capture<decltype(x.data_handle())>,
                           const int *> &&
            culoom::IsLike<culoom::Capture<decltype(x.stride(0))>, int> &&
            culoom::IsLike<typename std::decay_t<decltype(out)>::layout_type,
                           cuda::std::layout_right> &&
            culoom::IsLike<typename std::decay_t<decltype(x)>::layout_type,
                           cuda::std::layout_right>,
        "the kernel was generated for other types: run culoom again");
  } else
  // culoom-end
  for (int i = 0; i < i_size; ++i) {
    Total total = Total(0);
    for (int k = 0; k < k_size; ++k)
      total += x(i, k);
    out(i) = total;
  }
}
// culoom-end
template <class T> void lengths(View<const T, 2> x, View<T, 1> out);
#endif

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct narrowProduct_loop {
  int n;
  const __nv_bfloat16 *a;
  const __nv_bfloat16 *b;
  float *c;

  static constexpr bool NeedsScratch = true, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByColumns | culoom::Splits, 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a).reads(
        Int(n) >= 1, {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}});
    region.array("b", b).reads(
        Int(n) >= 1, {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}});
    region.array("c", c).fills(
        Int(n) >= 1, {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    if (!culoom::contract<culoom::OneWordKept | culoom::LeftAlongTrips |
                          culoom::CheapTrips | culoom::SumsBfloats>(
            region, Kernel1(), *this,
            culoom::Planes(culoom::nest(),
                           culoom::nest(culoom::below<int>(0, n)),
                           culoom::nest(culoom::below<int>(0, n))),
            culoom::nest(culoom::below<int>(0, n)).size(), a, b))
      region.launch(Kernel1(), *this,
                    culoom::Shape()
                        .outputs(culoom::nest(culoom::below<int>(0, n),
                                              culoom::below<int>(0, n)))
                        .loop(culoom::nest(culoom::below<int>(0, n)))
                        .packing(a));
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
              [&]([[maybe_unused]] int k, const auto &a_k, const auto &b_k) {
                sum += float(a_k) * float(b_k);
              },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int k) { return &a[i * n + k]; }),
              culoom::reading<culoom::Across>(
                  [&]([[maybe_unused]] int k) { return &b[k * n + j]; }));
          if (!team.leader())
            return;
          c[i * n + j] = sum;
        });
  }

  template <class Tile> __device__ void runTile(Tile tile, Kernel1) {
    tile.run(
        culoom::nest(), culoom::nest(culoom::below<int>(0, n)),
        culoom::nest(culoom::below<int>(0, n)),
        culoom::nest(culoom::below<int>(0, n)),
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j, auto next) {
          [[maybe_unused]] float sum = 0;
          return next([&]([[maybe_unused]] int k) { return &a[i * n + k]; },
                      [&]([[maybe_unused]] int k) { return &b[k * n + j]; },
                      [&]([[maybe_unused]] int k, const auto &a_left,
                          const auto &b_right) {
                        sum += float(a_left) * float(b_right);
                      },
                      sum);
        },
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j, auto kept) {
          [[maybe_unused]] float sum = 0;
          kept.restore(sum);
          c[i * n + j] = sum;
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        float sum = 0;
        for (int k = 0; k < n; ++k)
          sum += float(a[i * n + k]) * float(b[k * n + j]);
        c[i * n + j] = sum;
      }
  }

  void describeResults(culoom::Results &results) {
    results.array(c, culoom::Regrouped);
    results.terms(a);
    results.terms(b);
  }
};
// culoom-end
void narrowProduct(int n, const __nv_bfloat16 *a, const __nv_bfloat16 *b,
                   float *c) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (narrowProduct_loop<culoom::ThisFile> loop{n, a, b, c};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < n; ++k)
        sum += float(a[i * n + k]) * float(b[k * n + j]);
      c[i * n + j] = sum;
    }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct operators_loop {
  unsigned int product;
  int some;
  int every;
  int odd;
  int low;
  int high;
  bool all;
  bool any;
  int n;
  const int *x;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Forced | culoom::HasResults,
                     64>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.assume(Int(n) >= 0, "an index wraps");
  }

  void launchKernels(culoom::Region &region) {
    region.launch(
        Kernel1(), *this,
        culoom::Shape().loop(culoom::nest(culoom::countdown<size_t>(n, 0))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::countdown<size_t>(n, 0)),
        culoom::reducing(culoom::productOf(product), culoom::orOf(some),
                         culoom::andOf(every), culoom::xorOf(odd),
                         culoom::minimumOf(low), culoom::maximumOf(high),
                         culoom::allOf(all), culoom::anyOf(any)),
        [&]([[maybe_unused]] size_t i, const auto &x_i) {
          product *= x_i | 1;
          some |= x_i;
          every &= x_i | 64;
          odd ^= x_i;
          low = culoom::lesser(low, x_i);
          high = culoom::greater(high, x_i);
          all = all && x_i < 1000;
          any = any || x_i == 7;
        },
        culoom::reading([&]([[maybe_unused]] size_t i) { return &x[i]; }));
  }

  __device__ void runInOrder() {
    for (size_t i = n; i-- > 0;) {
      product *= x[i] | 1;
      some |= x[i];
      every &= x[i] | 64;
      odd ^= x[i];
      low = culoom::lesser(low, x[i]);
      high = culoom::greater(high, x[i]);
      all = all && x[i] < 1000;
      any = any || x[i] == 7;
    }
  }

  void describeResults(culoom::Results &results) {
    results.scalar("product", product);
    results.scalar("some", some);
    results.scalar("every", every);
    results.scalar("odd", odd);
    results.scalar("low", low);
    results.scalar("high", high);
    results.scalar("all", all);
    results.scalar("any", any);
  }
};
// culoom-end
int operators(int n, const int *x, cudaStream_t queue) {
  unsigned product = 1;
  int some = 0, every = -1, odd = 0, low = 99, high = -99;
  bool all = true, any = false;
// culoom-replaces(1): #pragma culoom map_reduce schedule(block) stream(queue) if (n > 2)
  if (operators_loop<culoom::ThisFile> loop{product, some, every, odd, low,
                                            high, all, any, n, x};
      culoom::run(loop, __FILE__, __LINE__,
                  culoom::Options()
                      .onStream(queue)
                      .onlyIf(bool(n > 2))
                      .writing("low", &low)
                      .writing("high", &high))) {
    product = loop.product;
    some = loop.some;
    every = loop.every;
    odd = loop.odd;
    low = loop.low;
    high = loop.high;
    all = loop.all;
    any = loop.any;
  } else
  // culoom-end
  for (size_t i = n; i-- > 0;) {
    product *= x[i] | 1;
    some |= x[i];
    every &= x[i] | 64;
    odd ^= x[i];
    low = std::min(low, x[i]);
    high = std::max(high, x[i]);
    all = all && x[i] < 1000;
    any = any || x[i] == 7;
  }
  return product % 999 + some + every + odd + low + high + all + any;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct buckets_loop {
  int n;
  int *bits;
  const int *key;
  int *both;
  int *either;
  int *low;
  int *high;
  long long *wide;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasRooms>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("bits", bits).writes(true, {{1, {0, 99}}});
    region.array("key", key).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("both", both).writes(true, {{1, {0, 99}}});
    region.array("either", either).writes(true, {{1, {0, 99}}});
    region.array("low", low).writes(true, {{1, {0, 99}}});
    region.array("high", high).writes(true, {{1, {0, 99}}});
    region.array("wide", wide).writes(true, {{1, {0, 99}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .tallying(bits)
                      .tallying(both)
                      .tallying(either)
                      .tallying(low)
                      .tallying(high)
                      .tallying(wide)
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(key));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    const auto bits_bins =
        culoom::binsOf<culoom::Operator::BitXor>(team, 0, bits);
    const auto both_bins =
        culoom::binsOf<culoom::Operator::BitAnd>(team, 1, both);
    const auto either_bins =
        culoom::binsOf<culoom::Operator::BitOr>(team, 2, either);
    const auto low_bins =
        culoom::binsOf<culoom::Operator::Minimum>(team, 3, low);
    const auto high_bins =
        culoom::binsOf<culoom::Operator::Maximum>(team, 4, high);
    const auto wide_bins =
        culoom::binsOf<culoom::Operator::Product>(team, 5, wide);
    culoom::tally(
        [&] {
          team.loop(
              culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
              [&]([[maybe_unused]] int i, const auto &key_i) {
                bits_bins.update(&bits[key_i], [&](auto &bin) { bin ^= i; });
                both_bins.update(&both[key_i], [&](auto &bin) { bin &= ~i; });
                either_bins.update(&either[key_i],
                                   [&](auto &bin) { bin |= i; });
                low_bins.update(&low[key_i], [&](auto &bin) {
                  bin = culoom::lesser(bin, -i);
                });
                high_bins.update(&high[key_i], [&](auto &bin) {
                  bin = culoom::greater(bin, i);
                });
                wide_bins.update(&wide[key_i],
                                 [&](auto &bin) { bin *= i % 3 - 1 | 1; });
              },
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int i) { return &key[i]; }));
        },
        bits_bins, both_bins, either_bins, low_bins, high_bins, wide_bins);
  }

  __device__ void runInOrder(culoom::Watch watch) {
    for (int i = 0; i < n; ++i) {
      watch.write(0, bits[key[i]]) ^= i;
      watch.write(1, both[key[i]]) &= ~i;
      watch.write(2, either[key[i]]) |= i;
      watch.write(3, low[key[i]]) =
          culoom::lesser(watch.read(3, low[key[i]]), -i);
      watch.write(4, high[key[i]]) =
          culoom::greater(watch.read(4, high[key[i]]), i);
      watch.write(5, wide[key[i]]) *= i % 3 - 1 | 1;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(bits);
    results.array(both);
    results.array(either);
    results.array(low);
    results.array(high);
    results.array(wide);
    results.watch(bits);
    results.watch(both);
    results.watch(either);
    results.watch(low);
    results.watch(high);
    results.watch(wide);
  }
};
// culoom-end
void buckets(int n, const int *key, int *bits, int *both, int *either, int *low,
             int *high, long long *wide) {
// culoom-replaces(1): #pragma culoom map_reduce extent(bits[0 : 100], both[0 : 100], either[0 : 100], low[0 : 100], high[0 : 100], wide[0 : 100])
  if (buckets_loop<culoom::ThisFile> loop{n, bits, key, both, either, low, high,
                                          wide};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    bits[key[i]] ^= i;
    both[key[i]] &= ~i;
    either[key[i]] |= i;
    low[key[i]] = std::min(low[key[i]], -i);
    high[key[i]] = std::max(high[key[i]], i);
    wide[key[i]] *= i % 3 - 1 | 1;
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct subscripts_loop {
  int n;
  const int *x;
  int by;
  int *y;
  int *z;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;
  using Kernel2 = culoom::Kernel<2, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x)
        .reads(Int(n) >= 1 &&
                   Int(culoom::quotientOf(culoom::Span(0, Int(n) - 1),
                                          culoom::Span(Int(by), Int(by)))
                           .High) >=
                       Int(culoom::quotientOf(culoom::Span(0, Int(n) - 1),
                                              culoom::Span(Int(by), Int(by)))
                               .Low),
               {{1,
                 {Int(culoom::quotientOf(culoom::Span(0, Int(n) - 1),
                                         culoom::Span(Int(by), Int(by)))
                          .Low),
                  Int(culoom::quotientOf(culoom::Span(0, Int(n) - 1),
                                         culoom::Span(Int(by), Int(by)))
                          .High)}}},
               culoom::Loose)
        .reads(Int(n) >= 1 &&
                   Int(culoom::moduloOf(culoom::Span(0, Int(n) - 1),
                                        culoom::Span(Int(by), Int(by)))
                           .High) >=
                       Int(culoom::moduloOf(culoom::Span(0, Int(n) - 1),
                                            culoom::Span(Int(by), Int(by)))
                               .Low),
               {{1,
                 {Int(culoom::moduloOf(culoom::Span(0, Int(n) - 1),
                                       culoom::Span(Int(by), Int(by)))
                          .Low),
                  Int(culoom::moduloOf(culoom::Span(0, Int(n) - 1),
                                       culoom::Span(Int(by), Int(by)))
                          .High)}}},
               culoom::Loose)
        .reads(Int(n) >= 1 &&
                   Int(culoom::commonBitsOf(culoom::Span(0, Int(n) - 1),
                                            culoom::Span(Int(by), Int(by)))
                           .High) >=
                       Int(culoom::commonBitsOf(culoom::Span(0, Int(n) - 1),
                                                culoom::Span(Int(by), Int(by)))
                               .Low),
               {{1,
                 {Int(culoom::commonBitsOf(culoom::Span(0, Int(n) - 1),
                                           culoom::Span(Int(by), Int(by)))
                          .Low),
                  Int(culoom::commonBitsOf(culoom::Span(0, Int(n) - 1),
                                           culoom::Span(Int(by), Int(by)))
                          .High)}}},
               culoom::Loose)
        .reads(
            Int(n) >= 1 &&
                Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                         culoom::Span(Int(by), Int(by)))
                        .High) >=
                    Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                             culoom::Span(Int(by), Int(by)))
                            .Low),
            {{1,
              {(Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                         culoom::Span(Int(by), Int(by)))
                        .Low) >= 0 &&
                        Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                                 culoom::Span(Int(by), Int(by)))
                                .Low) <= 1
                    ? 0
                    : (Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                                culoom::Span(Int(by), Int(by)))
                               .Low) <= -1
                           ? Int(culoom::mergedBitsOf(
                                     culoom::Span(0, Int(n) - 1),
                                     culoom::Span(Int(by), Int(by)))
                                     .Low) +
                                 culoom::floorQuotient(
                                     1 - Int(culoom::mergedBitsOf(
                                                 culoom::Span(0, Int(n) - 1),
                                                 culoom::Span(Int(by), Int(by)))
                                                 .Low),
                                     2)
                           : Int(culoom::mergedBitsOf(
                                     culoom::Span(0, Int(n) - 1),
                                     culoom::Span(Int(by), Int(by)))
                                     .Low) -
                                 culoom::floorQuotient(
                                     Int(culoom::mergedBitsOf(
                                             culoom::Span(0, Int(n) - 1),
                                             culoom::Span(Int(by), Int(by)))
                                             .Low) +
                                         1,
                                     2))),
               (Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                         culoom::Span(Int(by), Int(by)))
                        .High) <= 1 &&
                        Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                                 culoom::Span(Int(by), Int(by)))
                                .High) >= -1 &&
                        Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                                 culoom::Span(Int(by), Int(by)))
                                .Low) <= -1
                    ? 0
                    : (Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                                culoom::Span(Int(by), Int(by)))
                               .High) <= -2
                           ? -culoom::floorQuotient(
                                 -Int(culoom::mergedBitsOf(
                                          culoom::Span(0, Int(n) - 1),
                                          culoom::Span(Int(by), Int(by)))
                                          .High),
                                 2)
                           : culoom::floorQuotient(
                                 Int(culoom::mergedBitsOf(
                                         culoom::Span(0, Int(n) - 1),
                                         culoom::Span(Int(by), Int(by)))
                                         .High),
                                 2)))}}},
            culoom::Loose)
        .reads(Int(n) >= 1 &&
                   Int(culoom::floorQuotientOf(
                           culoom::Span(0, Int(n) - 1),
                           culoom::Span(culoom::powerOfTwo(Int(by)),
                                        culoom::powerOfTwo(Int(by))))
                           .High) >=
                       Int(culoom::floorQuotientOf(
                               culoom::Span(0, Int(n) - 1),
                               culoom::Span(culoom::powerOfTwo(Int(by)),
                                            culoom::powerOfTwo(Int(by))))
                               .Low),
               {{1,
                 {Int(culoom::floorQuotientOf(
                          culoom::Span(0, Int(n) - 1),
                          culoom::Span(culoom::powerOfTwo(Int(by)),
                                       culoom::powerOfTwo(Int(by))))
                          .Low),
                  Int(culoom::floorQuotientOf(
                          culoom::Span(0, Int(n) - 1),
                          culoom::Span(culoom::powerOfTwo(Int(by)),
                                       culoom::powerOfTwo(Int(by))))
                          .High)}}},
               culoom::Loose)
        .reads(Int(n) >= 1 &&
                   Int(culoom::powerOfTwoOf(
                           culoom::Span(
                               Int(culoom::moduloOf(culoom::Span(0, Int(n) - 1),
                                                    culoom::Span(4, 4))
                                       .Low),
                               Int(culoom::moduloOf(culoom::Span(0, Int(n) - 1),
                                                    culoom::Span(4, 4))
                                       .High)))
                           .High) >=
                       Int(culoom::powerOfTwoOf(
                               culoom::Span(Int(culoom::moduloOf(
                                                    culoom::Span(0, Int(n) - 1),
                                                    culoom::Span(4, 4))
                                                    .Low),
                                            Int(culoom::moduloOf(
                                                    culoom::Span(0, Int(n) - 1),
                                                    culoom::Span(4, 4))
                                                    .High)))
                               .Low),
               {{1,
                 {Int(culoom::powerOfTwoOf(
                          culoom::Span(
                              Int(culoom::moduloOf(culoom::Span(0, Int(n) - 1),
                                                   culoom::Span(4, 4))
                                      .Low),
                              Int(culoom::moduloOf(culoom::Span(0, Int(n) - 1),
                                                   culoom::Span(4, 4))
                                      .High)))
                          .Low),
                  Int(culoom::powerOfTwoOf(
                          culoom::Span(
                              Int(culoom::moduloOf(culoom::Span(0, Int(n) - 1),
                                                   culoom::Span(4, 4))
                                      .Low),
                              Int(culoom::moduloOf(culoom::Span(0, Int(n) - 1),
                                                   culoom::Span(4, 4))
                                      .High)))
                          .High)}}},
               culoom::Loose)
        .reads(Int(n) >= 1, {{1,
                              {culoom::powerOfTwo(Int(by)),
                               culoom::powerOfTwo(Int(by)) +
                                   culoom::floorQuotient(Int(n) + 1, 2) - 1}}})
        .reads(
            Int(n) >= 1 &&
                Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                         culoom::Span(Int(by), Int(by)))
                        .High) >=
                    Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                             culoom::Span(Int(by), Int(by)))
                            .Low),
            {{1,
              {Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                        culoom::Span(Int(by), Int(by)))
                       .Low) -
                   culoom::floorQuotient(
                       Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                                culoom::Span(Int(by), Int(by)))
                               .Low) +
                           1,
                       2),
               culoom::floorQuotient(
                   Int(culoom::mergedBitsOf(culoom::Span(0, Int(n) - 1),
                                            culoom::Span(Int(by), Int(by)))
                           .High),
                   2)}}},
            culoom::Loose)
        .reads(Int(n) >= 2, {{1, {0, culoom::floorQuotient(Int(n), 2) - 1}}})
        .inspectWith([&](culoom::Hull &touched) {
          for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1)
            if (true) {
              touched.add(culoom::quotient(Int(i_0), Int(by)));
            }
          for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1)
            if (true) {
              touched.add(culoom::modulo(Int(i_0), Int(by)));
            }
          for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1)
            if (true) {
              touched.add(((Int(i_0)) & (Int(by))));
            }
          for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1)
            if (true) {
              touched.add(culoom::quotient(((Int(i_0)) | (Int(by))), 2));
            }
          for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1)
            if (true) {
              touched.add(
                  culoom::floorQuotient(Int(i_0), culoom::powerOfTwo(Int(by))));
            }
          for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1)
            if (true) {
              touched.add(culoom::powerOfTwo(culoom::modulo(Int(i_0), 4)));
            }
          for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1)
            if (true) {
              touched.add(culoom::floorQuotient(((Int(i_0)) ^ (Int(by))), 2));
            }
        });
    region.array("y", y).fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("z", z).writes(
        Int(n) >= 2, {{1, {1, 2 * culoom::floorQuotient(Int(n), 2) - 1}}});
    region.mayCoincide(&y, &z);
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(y));
    do {
      if (culoom::below<int>(0, n / 2).Trips)
        region.launch(
            Kernel2(), *this,
            culoom::Shape().loop(culoom::nest(culoom::below<int>(0, n / 2))));
    } while (false);
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &x_i, const auto &x_i2,
            const auto &x_i3, const auto &x_i4, const auto &x_i5,
            const auto &x_i6, const auto &x_i7, const auto &x_i8, auto &y_i) {
          y_i = x_i + x_i2 + x_i3 + x_i4 + x_i5 + x_i6 + x_i7 + x_i8;
        },
        culoom::reading([&]([[maybe_unused]] int i) { return &x[i / by]; }),
        culoom::reading([&]([[maybe_unused]] int i) { return &x[i % by]; }),
        culoom::reading([&]([[maybe_unused]] int i) { return &x[i & by]; }),
        culoom::reading(
            [&]([[maybe_unused]] int i) { return &x[(i | by) / 2]; }),
        culoom::reading([&]([[maybe_unused]] int i) { return &x[i >> by]; }),
        culoom::reading([&]([[maybe_unused]] int i) { return &x[1 << i % 4]; }),
        culoom::reading(
            [&]([[maybe_unused]] int i) { return &x[(1 << by) + i / 2]; }),
        culoom::reading(
            [&]([[maybe_unused]] int i) { return &x[(i ^ by) >> 1]; }),
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &y[i]; }));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel2) {
    using Int = culoom::Int;
    team.loop(
        culoom::nest(culoom::below<int>(0, n / 2)), culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &x_i9) {
          [[maybe_unused]] auto k =
              culoom::stepped(static_cast<int>(1),
                              (2) * Int(culoom::below<int>(0, n / 2).trip(i)));
          z[k] = x_i9;
        },
        culoom::reading([&]([[maybe_unused]] int i) { return &x[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      y[i] = x[i / by] + x[i % by] + x[i & by] + x[(i | by) / 2] + x[i >> by] +
             x[1 << i % 4] + x[(1 << by) + i / 2] + x[(i ^ by) >> 1];
    for (int i = 0, k = 1; i < n / 2; ++i, k += 2)
      z[k] = x[i];
  }

  void describeResults(culoom::Results &results) {
    results.array(y);
    results.array(z);
  }
};
// culoom-end
void subscripts(int n, int by, const int *x, int *y, int *z) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (subscripts_loop<culoom::ThisFile> loop{n, x, by, y, z};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  {
    for (int i = 0; i < n; ++i)
      y[i] = x[i / by] + x[i % by] + x[i & by] + x[(i | by) / 2] + x[i >> by] +
             x[1 << i % 4] + x[(1 << by) + i / 2] +
             x[(i ^ by) >> 1];
    for (int i = 0, k = 1; i < n / 2; ++i, k += 2)
      z[k] = x[i];
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct stepping_loop {
  int k;
  int n;
  const int *x;
  int *y;

  static constexpr bool NeedsScratch = false, ReturnsScalars = true;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(
        Int(n) >= 1, {{1,
                       {Int(n) + 1 - 2 * culoom::floorQuotient(Int(n) + 1, 2),
                        Int(n) - 1}}});
    region.array("y", y).writes(
        Int(n) >= 1,
        {{1, {Int(k), Int(k) + 2 * culoom::floorQuotient(Int(n) + 1, 2) - 2}}});
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(
        Kernel1(), *this,
        culoom::Shape().loop(culoom::nest(culoom::downTo<int>(n - 1, 0, 2))));
    k = culoom::stepped(k, (2) * Int(culoom::downTo<int>(n - 1, 0, 2).Trips));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    using Int = culoom::Int;
    const auto k_first = k;
    team.loop(
        culoom::nest(culoom::downTo<int>(n - 1, 0, 2)), culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &x_i) {
          [[maybe_unused]] auto k = culoom::stepped(
              k_first, (2) * Int(culoom::downTo<int>(n - 1, 0, 2).trip(i)));
          {
            y[k] = x_i;
            k += 2;
          }
        },
        culoom::reading([&]([[maybe_unused]] int i) { return &x[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = n - 1; i >= 0; i -= 2) {
      y[k] = x[i];
      k += 2;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(y);
    results.scalar("k", k);
  }
};
// culoom-end
int stepping(int n, const int *x, int *y) {
  int k = 1;
// culoom-replaces(1): #pragma culoom map_reduce
  if (stepping_loop<culoom::ThisFile> loop{k, n, x, y};
      culoom::run(loop, __FILE__, __LINE__)) {
    k = loop.k;
  } else
  // culoom-end
  for (int i = n - 1; i >= 0; i -= 2) {
    y[k] = x[i];
    k += 2;
  }
  return k;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct folds_loop {
  Line whole;
  Line other;
  int n;
  const unsigned int *x;
  unsigned int *bits;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByBlocks | culoom::Splits | culoom::HasResults,
                     80>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("bits", bits).fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.mayCoincide(&x, &bits);
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape().loop(culoom::nest(culoom::below<int>(0, n))));
  }

  template <class self_type>
  static __host__ __device__ Line operator_device(
      [[maybe_unused]] self_type &&self, [[maybe_unused]] const Line &first) {
    return {self.scale * first.scale, self.scale * first.shift + self.shift};
  }

  static __host__ __device__ void append_device(Line &whole, const Line &next) {
    whole = operator_device(next, whole);
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    auto whole_mark = culoom::foldWith([&](auto left, auto right) {
      append_device(left, right);
      return left;
    });
    auto other_mark = culoom::foldWith([&](auto left2, auto right2) {
      left2 = operator_device(right2, left2);
      return left2;
    });
    team.loop(
        culoom::nest(culoom::below<int>(0, n)),
        culoom::reducing(culoom::foldOf(whole_mark, whole),
                         culoom::foldOf(other_mark, other)),
        [&]([[maybe_unused]] int i, const auto &x_i) {
          whole_mark(whole, {x_i | 1, 2});
          other_mark(other, Line{3, x_i});
          float real = float(x_i);
          culoom::copyBytes<(sizeof real)>(*(&bits[i]), *(&real));
        },
        culoom::reading([&]([[maybe_unused]] int i) { return &x[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i) {
      append_device(whole, {x[i] | 1, 2});
      other = operator_device(Line{3, x[i]}, other);
      float real = float(x[i]);
      culoom::copyBytes<(sizeof real)>(*(&bits[i]), *(&real));
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(bits);
    results.scalar("whole", whole)
        .member(".scale", [](auto &value) { return &value.scale; })
        .member(".shift", [](auto &value) { return &value.shift; })
        .folded();
    results.scalar("other", other)
        .member(".scale", [](auto &value) { return &value.scale; })
        .member(".shift", [](auto &value) { return &value.shift; })
        .folded();
  }
};
// culoom-end
unsigned folds(int n, const unsigned *x, unsigned *bits) {
  Line whole{3, 5}, other{1, 1};
// culoom-replaces(1): #pragma culoom map_reduce reduce(append : whole) reduce(* : other)
  if (folds_loop<culoom::ThisFile> loop{whole, other, n, x, bits};
      culoom::run(loop, __FILE__, __LINE__,
                  culoom::Options()
                      .writing("whole", &whole)
                      .writing("other", &other))) {
    whole = loop.whole;
    other = loop.other;
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    append(whole, {x[i] | 1, 2});
    other = Line{3, x[i]} * other;
    float real = float(x[i]);
    memcpy(&bits[i], &real, sizeof real);
  }
  return whole.scale + whole.shift + other.shift;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct scans_loop {
  int last;
  int kept;
  int rows;
  int cols;
  int *x;
  int *held;

  static constexpr bool NeedsScratch = true, ReturnsScalars = true;
  using Kernel1 =
      culoom::Kernel<1, culoom::ByThreads | culoom::ByLanes | culoom::ByBlocks,
                     8>;
  using Kernel2 = culoom::Kernel<2, culoom::ByBlocks | culoom::Scans, 24>;
  using Kernel3 =
      culoom::Kernel<3, culoom::ByBlocks | culoom::HasResults | culoom::Scans,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x).writes(Int(rows) * Int(cols) >= 1,
                                {{1, {0, Int(rows) * Int(cols) - 1}}});
    region.array("held", held)
        .fills(Int(rows) * Int(cols) >= 1,
               {{1, {0, Int(rows) * Int(cols) - 1}}});
    region.mayCoincide(&x, &held);
    region.require(!(Int(cols) >= 2 && Int(rows) >= 1) ||
                       culoom::isOneToOne({{Int(cols), {0, Int(rows) - 1}},
                                           {1, {1, Int(cols) - 1}}}),
                   "the strides of x make iterations meet");
    region.require(Int(kept) <= 0, "x is written ahead of where it is read");
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .outputs(culoom::nest(culoom::below<int>(0, rows)))
                      .loop(culoom::nest(culoom::below<int>(1, cols)))
                      .packing(x));
    region.launch(Kernel2(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, rows * cols)))
                      .packing(x, held));
    region.launch(Kernel3(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, rows * cols)))
                      .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.outputs(
        culoom::nest(culoom::below<int>(0, rows)), culoom::reducing(),
        [&]([[maybe_unused]] int r) {
          auto x_carry =
              culoom::loadFirst(culoom::nest(culoom::below<int>(1, cols)),
                                culoom::reading([&]([[maybe_unused]] int c) {
                                  return &x[r * cols + c - 1];
                                }));
          team.scan(
              culoom::nest(culoom::below<int>(1, cols)),
              culoom::reducing(culoom::sumOf(x_carry)),
              [&, &x_carry = culoom::wrapping(x_carry)](
                  [[maybe_unused]] int c, [[maybe_unused]] auto &x_c) {
                x_carry = x_c += x_carry;
              },
              [&]([[maybe_unused]] int c, auto &x_c) {
                x_carry = x_c += x_carry;
              },
              culoom::updating<culoom::Along>(
                  [&]([[maybe_unused]] int c) { return &x[r * cols + c]; }));
        });
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel2) {
    culoom::Mark<1> last_mark;
    team.scanGrid(
        culoom::nest(culoom::below<int>(0, rows * cols)),
        culoom::reducing(culoom::lastOf(culoom::Unranked(), last_mark, last)),
        [&]([[maybe_unused]] int i, [[maybe_unused]] auto &x_i,
            [[maybe_unused]] auto &held_i) {
          if (x_i % 7 == 0)
            (last_mark(true, i), last = i);
          ;
        },
        [&]([[maybe_unused]] int i, const auto &x_i, auto &held_i) {
          if (x_i % 7 == 0)
            (last_mark(true, i), last = i);
          held_i = last;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &x[i]; }),
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &held[i]; }));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel3) {
    team.scanGrid(
        culoom::nest(culoom::below<int>(0, rows * cols)),
        culoom::reducing(culoom::sumOf(kept)),
        [&, &kept = culoom::wrapping(kept)]([[maybe_unused]] int i,
                                            [[maybe_unused]] auto &x_i2) {
          [[maybe_unused]] const int value = x_i2;
          if (value % 3)
            kept++;
        },
        [&]([[maybe_unused]] int i, const auto &x_i2) {
          const int value = x_i2;
          if (value % 3)
            x[kept++] = value;
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &x[i]; }));
  }

  __device__ void runInOrder(culoom::Watch watch) {
    for (int r = 0; r < rows; ++r)
      for (int c = 1; c < cols; ++c)
        watch.write(0, x[r * cols + c]) += watch.read(0, x[r * cols + c - 1]);
    for (int i = 0; i < rows * cols; ++i) {
      if (watch.read(0, x[i]) % 7 == 0)
        last = i;
      held[i] = last;
    }
    for (int i = 0; i < rows * cols; ++i) {
      const int value = watch.read(0, x[i]);
      if (value % 3)
        watch.write(0, x[kept++]) = value;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(x);
    results.array(held);
    results.scalar("kept", kept);
    results.watch(x);
  }
};
// culoom-end
int scans(int rows, int cols, int *x, int *held) {
  int kept = 0, last = -1;
// culoom-replaces(1): #pragma culoom map_reduce extent(x[0 : rows * cols])
  if (scans_loop<culoom::ThisFile> loop{last, kept, rows, cols, x, held};
      culoom::run(loop, __FILE__, __LINE__)) {
    kept = loop.kept;
  } else
  // culoom-end
  {
    for (int r = 0; r < rows; ++r)
      for (int c = 1; c < cols; ++c)
        x[r * cols + c] += x[r * cols + c - 1];
    for (int i = 0; i < rows * cols; ++i) {
      if (x[i] % 7 == 0)
        last = i;
      held[i] = last;
    }
    for (int i = 0; i < rows * cols; ++i) {
      const int value = x[i];
      if (value % 3)
        x[kept++] = value;
    }
  }
  return kept;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct passes_loop {
  int n;
  int *top;
  const int *a;
  int *b;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 =
      culoom::Kernel<1,
                     culoom::ByThreads | culoom::ByLanes | culoom::ByBlocks |
                         culoom::Fused | culoom::HasRooms,
                     8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("top", top)
        .fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}})
        .rereads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
    region.array("a", a).reads(
        Int(n) >= 1, {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}});
    region.array("b", b).fills(
        Int(n) >= 1, {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(
        Kernel1(), *this,
        culoom::Shape()
            .outputs(culoom::nest(culoom::below<int>(0, n)))
            .cache({(Int(n)) * Int(culoom::PointeeBytes<decltype(a)>)})
            .loop(culoom::nest(culoom::below<int>(0, n)))
            .packing(a));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    using Int = culoom::Int;
    team.outputs(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int i) {
          const decltype(this->a) a =
              culoom::cached(team, 0, this->a, Int(n) * Int(i), Int(n));
          {
            if (team.leader())
              top[i] = 0;
            do {
              team.sync();
              auto top_kept = top[i];
              team.loop(
                  culoom::nest(culoom::below<int>(0, n)),
                  culoom::reducing(culoom::sumOf(top_kept)),
                  [&, &top_kept = culoom::wrapping(top_kept)](
                      [[maybe_unused]] int j, const auto &a_j) {
                    top_kept += a_j;
                  },
                  culoom::reading<culoom::Along>(
                      [&]([[maybe_unused]] int j) { return &a[i * n + j]; }));
              if (team.leader()) {
                top[i] = top_kept;
              }
            } while (false);
          }
          team.sync();
          team.loop(
              culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
              [&]([[maybe_unused]] int c, const auto &top_c, const auto &a_c,
                  auto &b_c) { b_c = top_c - a_c; },
              culoom::reading<culoom::Across>(
                  [&]([[maybe_unused]] int c) { return &top[i]; }),
              culoom::reading<culoom::Along>(
                  [&]([[maybe_unused]] int c) { return &a[i * n + c]; }),
              culoom::writing<culoom::Along>(
                  [&]([[maybe_unused]] int c) { return &b[i * n + c]; }));
        });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; i++) {
      top[i] = 0;
      for (int j = 0; j < n; j++)
        top[i] += a[i * n + j];
    }
    for (int r = 0; r < n; r++)
      for (int c = 0; c < n; c++)
        b[r * n + c] = top[r] - a[r * n + c];
  }

  void describeResults(culoom::Results &results) {
    results.array(top);
    results.array(b);
  }
};
// culoom-end
void passes(int n, const int *a, int *b, int *top) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (passes_loop<culoom::ThisFile> loop{n, top, a, b};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  {
    for (int i = 0; i < n; i++) {
      top[i] = 0;
      for (int j = 0; j < n; j++)
        top[i] += a[i * n + j];
    }
    for (int r = 0; r < n; r++)
      for (int c = 0; c < n; c++)
        b[r * n + c] = top[r] - a[r * n + c];
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct scores_loop {
  int n;
  int size;
  const int *a;
  int *score;
  int *best;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1,
                                 culoom::ByThreads | culoom::ByLanes |
                                     culoom::ByBlocks | culoom::HasRooms,
                                 8>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("a", a).reads(
        Int(size) >= 1 && Int(n) >= 1,
        {{Int(size), {0, Int(n) - 1}}, {1, {0, Int(size) - 1}}});
    region.array("score", score)
        .writes(Int(n) >= 1, {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}},
                culoom::Loose)
        .rereads(Int(n) >= 1, {{Int(n), {0, Int(n) - 1}}, {1, {0, Int(n) - 1}}},
                 culoom::Loose)
        .inspectWith([&](culoom::Hull &touched) {
          for (Int t_0 = 0; t_0 <= Int(n) - 1; t_0 += 1)
            if (Int(t_0) >= 0) {
              touched.add(Int(n) * Int(t_0));
              touched.add(Int(n) * Int(t_0) + Int(t_0));
            }
        });
    region.array("best", best).fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    using Int = culoom::Int;
    region.launch(
        Kernel1(), *this,
        culoom::Shape()
            .outputs(culoom::nest(culoom::below<int>(0, n)))
            .cache({(Int(n)) * Int(culoom::PointeeBytes<decltype(score)>)})
            .loopOfAbout(culoom::quotient(Int(n) + 1, 2))
            .around(
                culoom::quotient(Int(size) + culoom::higher(Int(size), 0), 2)));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    using Int = culoom::Int;
    team.outputs(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int t) {
          const decltype(this->score) score = culoom::buffered(
              team, 0, this->score, Int(t) * Int(n), Int(t) + 1);
          int top = 0;
          team.loopOfTeams(
              culoom::nest(culoom::upTo<int>(0, t)),
              culoom::reducing(culoom::maximumOf(top)),
              [&](auto &lanes, [[maybe_unused]] int s) {
                int value = 0;
                lanes.loop(
                    culoom::nest(culoom::below<int>(0, size)),
                    culoom::reducing(culoom::sumOf(value)),
                    [&, &value = culoom::wrapping(value)](
                        [[maybe_unused]] int i, const auto &a_i,
                        const auto &a_i2) { value += a_i * a_i2; },
                    culoom::reading<culoom::Along>([&]([[maybe_unused]] int i) {
                      return &a[t * size + i];
                    }),
                    culoom::reading<culoom::Along>([&]([[maybe_unused]] int i) {
                      return &a[s * size + i];
                    }));
                if (!lanes.leader())
                  return;
                score[t * n + s] = value;
                top = culoom::greater(top, value);
              });
          team.sync();
          team.loop(
              culoom::nest(culoom::upTo<int>(0, t)), culoom::reducing(),
              [&]([[maybe_unused]] int s, auto &score_s) { score_s -= top; },
              culoom::updating<culoom::Along>(
                  [&]([[maybe_unused]] int s) { return &score[t * n + s]; }));
          if (team.leader())
            best[t] = top;
          culoom::flush(team, this->score, score, Int(t) * Int(n), Int(t) + 1);
        });
  }

  __device__ void runInOrder() {
    for (int t = 0; t < n; ++t) {
      int top = 0;
      for (int s = 0; s <= t; ++s) {
        int value = 0;
        for (int i = 0; i < size; ++i)
          value += a[t * size + i] * a[s * size + i];
        score[t * n + s] = value;
        top = culoom::greater(top, value);
      }
      for (int s = 0; s <= t; ++s)
        score[t * n + s] -= top;
      best[t] = top;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(score);
    results.array(best);
  }
};
// culoom-end
void scores(int n, int size, const int *a, int *score, int *best) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (scores_loop<culoom::ThisFile> loop{n, size, a, score, best};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int t = 0; t < n; ++t) {
    int top = 0;
    for (int s = 0; s <= t; ++s) {
      int value = 0;
      for (int i = 0; i < size; ++i)
        value += a[t * size + i] * a[s * size + i];
      score[t * n + s] = value;
      top = std::max(top, value);
    }
    for (int s = 0; s <= t; ++s)
      score[t * n + s] -= top;
    best[t] = top;
  }
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct unawaited_loop {
  int n;
  int *x;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("x", x)
        .onDevice()
        .reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}})
        .fills(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(x));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int i, auto &x_i) { x_i += i; },
        culoom::updating<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &x[i]; }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      x[i] += i;
  }

  void describeResults(culoom::Results &results) { results.array(x); }
};
// culoom-end
void unawaited(int n, int *x, void *room, size_t bytes) {
// culoom-replaces(1): #pragma culoom map_reduce device(x) async workspace(room, bytes)
  if (unawaited_loop<culoom::ThisFile> loop{n, x}; culoom::run(
          loop, __FILE__, __LINE__,
          culoom::Options().withoutWaiting().withWorkspace(room, bytes))) {
  } else
  // culoom-end
  for (int i = 0; i < n; ++i)
    x[i] += i;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct counters_loop {
  int i;
  int n;
  const unsigned char *key;
  int *x;

  static constexpr bool NeedsScratch = false, ReturnsScalars = true;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("key", key)
        .reads(
            Int(n) >= 1 &&
                Int(culoom::wrappedOf(culoom::Span(0, 3 * Int(n) - 3),
                                      culoom::Span(0, 4294967295))
                        .High) +
                        2 * culoom::floorQuotient(
                                Int(culoom::wrappedOf(
                                        culoom::Span(0, 3 * Int(n) - 3),
                                        culoom::Span(0, 4294967295))
                                        .Low) +
                                    1,
                                2) >=
                    2 * Int(culoom::wrappedOf(culoom::Span(0, 3 * Int(n) - 3),
                                              culoom::Span(0, 4294967295))
                                .Low) +
                        1,
            {{1, {0, 3 * Int(n) - 3}}}, culoom::Loose)
        .inspectWith([&](culoom::Hull &touched) {
          for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1)
            if (culoom::modulo(Int(std::uint32_t(3 * Int(i_0))), 2) != 0) {
              touched.add(3 * Int(i_0));
            }
        });
    region.array("x", x)
        .reads(
            Int(n) >= 1 &&
                Int(culoom::wrappedOf(culoom::Span(0, 3 * Int(n) - 3),
                                      culoom::Span(0, 4294967295))
                        .High) +
                        2 * culoom::floorQuotient(
                                Int(culoom::wrappedOf(
                                        culoom::Span(0, 3 * Int(n) - 3),
                                        culoom::Span(0, 4294967295))
                                        .Low) +
                                    1,
                                2) >=
                    2 * Int(culoom::wrappedOf(culoom::Span(0, 3 * Int(n) - 3),
                                              culoom::Span(0, 4294967295))
                                .Low) +
                        1,
            {{1, {0, Int(n) - 1}}}, culoom::Loose)
        .writes(
            Int(n) >= 1 &&
                Int(culoom::wrappedOf(culoom::Span(0, 3 * Int(n) - 3),
                                      culoom::Span(0, 4294967295))
                        .High) +
                        2 * culoom::floorQuotient(
                                Int(culoom::wrappedOf(
                                        culoom::Span(0, 3 * Int(n) - 3),
                                        culoom::Span(0, 4294967295))
                                        .Low) +
                                    1,
                                2) >=
                    2 * Int(culoom::wrappedOf(culoom::Span(0, 3 * Int(n) - 3),
                                              culoom::Span(0, 4294967295))
                                .Low) +
                        1,
            {{1, {0, Int(n) - 1}}}, culoom::Loose)
        .inspectWith([&](culoom::Hull &touched) {
          for (Int i_0 = 0; i_0 <= Int(n) - 1; i_0 += 1)
            if (culoom::modulo(Int(std::uint32_t(3 * Int(i_0))), 2) != 0) {
              touched.add(Int(i_0));
            }
        });
    region.assume(
        !(Int(n) >= 87 &&
          Int(culoom::wrappedOf(culoom::Span(0, 3 * Int(n) - 3),
                                culoom::Span(0, 4294967295))
                  .High) +
                  2 * culoom::floorQuotient(
                          Int(culoom::wrappedOf(culoom::Span(0, 3 * Int(n) - 3),
                                                culoom::Span(0, 4294967295))
                                  .Low) +
                              1,
                          2) >=
              2 * Int(culoom::wrappedOf(culoom::Span(0, 3 * Int(n) - 3),
                                        culoom::Span(0, 4294967295))
                          .Low) +
                  1),
        "an index wraps");
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape().loop(culoom::nest(culoom::below<int>(0, n))));
    i = culoom::below<int>(0, n).after();
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
              [&]([[maybe_unused]] int i) {
                if (3u * i % 2)
                  x[i] += key[(unsigned char)(3 * i)];
              });
  }

  __device__ void runInOrder() {
    for (i = 0; i < n; ++i)
      if (3u * i % 2)
        x[i] += key[(unsigned char)(3 * i)];
  }

  void describeResults(culoom::Results &results) {
    results.array(x);
    results.scalar("i", i);
  }
};
// culoom-end
int counters(int n, int *x, const unsigned char *key) {
  int i;
// culoom-replaces(1): #pragma culoom map_reduce
  if (counters_loop<culoom::ThisFile> loop{culoom::current(i), n, key, x};
      culoom::run(loop, __FILE__, __LINE__)) {
    i = loop.i;
  } else
  // culoom-end
  for (i = 0; i < n; ++i)
    if (3u * i % 2)
      x[i] += key[(unsigned char)(3 * i)];
  return i;
}

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class Cell, class> struct number_loop {
  int n;
  Cell *cells;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("cells", cells)
        .reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}})
        .writes(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape().loop(culoom::nest(culoom::below<int>(0, n))));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
              [&]([[maybe_unused]] int i) { cells[i].value += i; });
  }

  __device__ void runInOrder() {
    for (int i = 0; i < n; ++i)
      cells[i].value += i;
  }

  void describeResults(culoom::Results &results) {
    results.array(cells).member(".value",
                                [](auto &value2) { return &value2.value; });
  }
};
// culoom-end
template <class Cell> void number(int n, Cell *cells) {
// culoom-replaces(1): #pragma culoom map_reduce
  if (number_loop<Cell, culoom::ThisFile> loop{n, cells};
      culoom::run(loop, __FILE__, __LINE__)) {
    static_assert(culoom::isNamed<Cell>("Later"),
                  "the kernel was generated for other types: run culoom again");
  } else
  // culoom-end
  for (int i = 0; i < n; ++i)
    cells[i].value += i;
}

struct Later {
  int value;
};

struct Bucket {
  int count, total;
};

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class> struct tally_loop {
  int n;
  Bucket *all;
  const int *key;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("all", all).writes(true, {{1, {0, 99}}});
    region.array("key", key).reads(Int(n) >= 1, {{1, {0, Int(n) - 1}}});
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, n)))
                      .packing(key));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    const auto all_bins = culoom::Atomically<culoom::Operator::Sum>();
    const auto all_bins2 = culoom::Atomically<culoom::Operator::Sum>();
    team.loop(
        culoom::nest(culoom::below<int>(0, n)), culoom::reducing(),
        [&]([[maybe_unused]] int i, const auto &key_i) {
          all_bins.update(&all[key_i].count, [&](auto &bin) { bin++; });
          all_bins2.update(&all[key_i].total, [&](auto &bin) { bin += i; });
        },
        culoom::reading<culoom::Along>(
            [&]([[maybe_unused]] int i) { return &key[i]; }));
  }

  __device__ void runInOrder(culoom::Watch watch) {
    for (int i = 0; i < n; ++i) {
      watch.write(0, all[key[i]].count)++;
      watch.write(0, all[key[i]].total) += i;
    }
  }

  void describeResults(culoom::Results &results) {
    results.array(all)
        .member(".count", [](auto &value) { return &value.count; })
        .member(".total", [](auto &value) { return &value.total; });
    results.watch(all);
  }
};
// culoom-end
void tally(int n, const int *key, Bucket *all) {
// culoom-replaces(1): #pragma culoom map_reduce extent(all[0 : 100])
  if (tally_loop<culoom::ThisFile> loop{n, all, key};
      culoom::run(loop, __FILE__, __LINE__)) {
  } else
  // culoom-end
  for (int i = 0; i < n; ++i) {
    all[key[i]].count++;
    all[key[i]].total += i;
  }
}

#define SIDE 16
int grid[SIDE][SIDE];

// culoom-begin(1): generated from the loop below; edits are lost
#include <culoom/runtime.cuh>
template <class grid_type, unsigned long grid_rows, class>
struct fillGrid_loop {
  grid_type grid;

  static constexpr bool NeedsScratch = false, ReturnsScalars = false;
  using Kernel1 = culoom::Kernel<1, culoom::ByBlocks | culoom::Splits>;

  void describeArrays(culoom::Region &region) {
    using Int = culoom::Int;
    region.array("grid", grid)
        .fills(Int(SIDE) >= 1,
               {{Int(culoom::Extent<decltype(grid), 0>), {0, Int(SIDE) - 1}},
                {1, {0, Int(SIDE) - 1}}});
    region.require(
        Int(SIDE) <= 0 ||
            culoom::isOneToOne(
                {{Int(culoom::Extent<decltype(grid), 0>), {0, Int(SIDE) - 1}},
                 {1, {0, Int(SIDE) - 1}}}),
        "the strides of grid make iterations meet");
  }

  void launchKernels(culoom::Region &region) {
    region.launch(Kernel1(), *this,
                  culoom::Shape()
                      .loop(culoom::nest(culoom::below<int>(0, SIDE),
                                         culoom::below<int>(0, SIDE)))
                      .packing(grid));
  }

  template <class Team> __device__ void runTeam(Team &team, Kernel1) {
    team.loop(
        culoom::nest(culoom::below<int>(0, SIDE), culoom::below<int>(0, SIDE)),
        culoom::reducing(),
        [&]([[maybe_unused]] int i, [[maybe_unused]] int j, auto &grid_j) {
          grid_j = i - 2 * j;
        },
        culoom::writing<culoom::Along>(
            [&]([[maybe_unused]] int i, [[maybe_unused]] int j) {
              return &grid[i][j];
            }));
  }

  __device__ void runInOrder() {
    for (int i = 0; i < SIDE; ++i)
      for (int j = 0; j < SIDE; ++j)
        grid[i][j] = i - 2 * j;
  }

  void describeResults(culoom::Results &results) { results.array(grid); }
};
// culoom-end
void fillGrid() {
// culoom-replaces(1): #pragma culoom map_reduce
  if (fillGrid_loop<culoom::Capture<decltype(grid)>,
                    std::extent_v<std::remove_reference_t<decltype(grid)>>,
                    culoom::ThisFile>
          loop{grid};
      culoom::run(loop, __FILE__, __LINE__)) {
    static_assert(culoom::IsLike<culoom::Capture<decltype(grid)>, int (*)[16]>,
                  "the kernel was generated for other types: run culoom again");
  } else
  // culoom-end
  for (int i = 0; i < SIDE; ++i)
    for (int j = 0; j < SIDE; ++j)
      grid[i][j] = i - 2 * j;
}

int main() {
  const int n = 32, all = n * n;
  const auto x = randoms<int>(all, 0, 99);
  const auto real = randoms<float>(all, 1, 9);
  std::vector<int> y = x, z = x;
  std::vector<float> out(all);
  const auto show = [&](const char *name) {
    print(name, y);
    print(name, z);
    print(name, out);
  };

  histogram(all, n, randoms<unsigned>(all, 0, 999).data(), y.data());
  std::vector<short> padded(n * (n + 3));
  pad(n, n, n + 3, randoms<short>(all, 0, 999).data(), padded.data());
  print("padded", padded);
  privates(n, n, x.data(), z.data());
  std::printf("%g\n", byPointer(n, n, real.data(), out.data()));
  show("bulk");

  std::vector<Complex> a(n, {1, 2}), b(n, {3, -1}), c(n);
  std::printf("%g\n", correlate(n, &a[0], &b[0], &c[0], {1, 3}).imag());
  print("complex", c);

  smooth(n, n, x.data(), y.data());
  rotate(n, n, y.data(), z.data());
  pingPong(3, all, y.data(), z.data());
  growing(5, x.data(), y.data());
  convolve(1, n, n, 3, real.data(), real.data(), out.data());
  show("private");

  auto words = randoms<unsigned>(256 * 100, 0, 999);
  std::vector<unsigned> state(256, 1);
  rehash(256, 100, words.data(), state.data());
  std::printf("%u\n", folds(256, words.data(), state.data()));
  print("state", state);
  std::vector<unsigned char> image(all);
  dilate(n, n, randoms<unsigned char>(all, 0, 255).data(), image.data());
  print("image", image);

  const View<const float, 2> square(real.data(), n, n);
  project(square, square, View<float, 2>(out.data(), n, n));
  lengths(View<const int, 2>(x.data(), n, n), View<int, 1>(y.data(), n));
  std::printf("%g\n", largest(square));
  show("einsum");

  const auto narrow = randoms<__nv_bfloat16>(all, 1, 9);
  narrowProduct(n, narrow.data(), narrow.data(), out.data());
  std::printf("%d\n", operators(all, x.data(), nullptr));
  std::vector<long long> wide(100, 3);
  buckets(all, x.data(), &y[0], &y[100], &y[200], &y[300], &y[400], &wide[0]);
  print("wide", wide);
  show("operators");

  subscripts(500, 3, x.data(), y.data(), z.data());
  std::printf("%d\n", stepping(400, x.data(), &y[500]));
  show("subscripts");
  std::printf("%d\n", scans(n, n, y.data(), z.data()));
  show("scans");
  passes(n, x.data(), y.data(), z.data());
  show("passes");
  scores(n, n, x.data(), y.data(), z.data());
  show("scores");

  std::vector<double> left(all, 2), right(all);
  reset(left, right, all);
  print("reset", left);
  reset(y, z, all);
  std::vector<Bucket> tallies(100);
  tally(all, x.data(), tallies.data());
  print("tallies", tallies);
  fillGrid();
  print("grid", grid, SIDE);
  reverseHash(n, n, x.data(), state.data());
  print("hashes", state);
  spread(all - 2, 3, real.data(), real.data(), out.data());
  std::printf("%d\n", relax(3, all, y.data(), z.data()));
  std::vector<int> to(n);
  for (int i = 0; i < n; ++i)
    to[i] = i * 7 % n;
  rounds(3, n, to.data(), y.data());
  std::printf("%d\n", counters(80, z.data(), image.data()));
  std::vector<Later> later(n, {1});
  number(n, later.data());
  print("later", later);
  const Remote<float> matrix(real);
  const Remote<float *> rowsOf({matrix.data + n, matrix.data});
  scaleRows(2, n, rowsOf.data, out.data());
  print("matrix", matrix.read());
  show("host loops");

  const Remote<int> remote(x);
  const Remote<char> room(std::vector<char>(2000));
  unawaited(all, remote.data, room.data, 2000);
  print("unawaited", remote.read());

  const int rows = 77, cols = 75, size = rows * cols;
  const Device<float> f("f", size), g("gg", size);
  const Device<int> m("m", size), in("in", size);
  // culoom-replaces(1): backwards<<<blocks(rows, 20), 20>>>(rows, cols, m);
  backwards_coalesced(culoom::coalesce::launch(blocks(rows, 20), 20), rows,
                      cols, m);
  // culoom-end
  // culoom-replaces(1): addTurned<<<dim3(5, 5), dim3(16, 16)>>>(rows, cols, f, g);
  addTurned_coalesced(culoom::coalesce::launch(dim3(5, 5), dim3(16, 16)), rows,
                      cols, f, g);
  // culoom-end
  // culoom-replaces(1): flatTurn<<<blocks(size, 256), 256>>>(
  flatTurn_coalesced(culoom::coalesce::launch(blocks(size, 256), 256),
  // culoom-end
  rows, cols, Device<char>("bytes", size),
                                       Device<char>("turned", size));
  // culoom-replaces(1): volume<<<dim3(2, 3, 20), dim3(16, 1, 2)>>>(
  volume_coalesced(culoom::coalesce::launch(dim3(2, 3, 20), dim3(16, 1, 2)),
  // culoom-end
  rows, 3, 39,
                                             Device<short>("v", rows * 3 * 39));
  // culoom-replaces(1): flat<<<blocks(size, 100), 100>>>(rows, cols, in, m);
  flat_coalesced(culoom::coalesce::launch(blocks(size, 100), 100), rows, cols,
                 in, m);
  // culoom-end
  int width = cols, *cells = m;
  void *arguments[] = {&width, static_cast<void *>(&cells)};
  require(cudaLaunchKernel(unseen, dim3(10, 5), dim3(7, 15), arguments));
  // culoom-replaces(1): inVariable<<<3, 40>>>(m);
  inVariable_coalesced(culoom::coalesce::launch(3, 40), m);
  // culoom-end
  registers<<<1, 32>>>(in, Device<int>("registers", 64));
  guardedIndex<<<1, 32>>>(Device<unsigned char>("from", 20, 0, 31),
                          Device<int>("guarded", 32));
}
