// The runtime's tuning constants, for the sweep.
#pragma once

#include <culoom/runtime/host/Tuning.cuh>

#include <iterator>

namespace bench {

struct Knob {
  const char *Name;
  unsigned *Value;
  /// A regular expression for the rows that it can affect.
  const char *Rows;
};

#define KNOB(Name, Rows) {#Name, &culoom::detail::Tuned.Name, Rows}
inline const Knob Knobs[] = {
    KNOB(FullBlocks, "^(row sums|matvec|softmax|layer norm) "),
    KNOB(CombiningBlocks, "^(sum|dot|max|argmax|row sums) [0-9]"),
    KNOB(ColumnBlocks, "^column sums "),
    KNOB(StridingBlocks, "^(row sums|column sums|softmax|layer norm) "),
    KNOB(FewVectors, "^(sum|dot|row sums|softmax|saxpy) [0-9]"),
    KNOB(ManyVectors, "^(sum|dot|row sums|softmax) [0-9]"),
    KNOB(ReduceChunk, "^(sum|dot|max|argmax|row sums) [0-9]"),
    KNOB(MapChunk, "^saxpy "),
    KNOB(ThinMap, "^saxpy "),
    KNOB(HeldRow, "^(softmax|layer norm) "),
    KNOB(RunRowBytes, "^row sums "),
    KNOB(SparseTrips, "^CSR "),
    KNOB(TileColumns, "^column sums "),
    KNOB(ColumnChunk, "^column sums "),
    KNOB(FewTrips, "^column sums "),
    KNOB(PrivateBytes, "^(softmax|layer norm) "),
    KNOB(NestedTrips, "^nearest "),
    KNOB(TripsPerBin, "^histogram "),
    KNOB(TiledSide, "^(half )?product "),
    KNOB(TiledTrips, "^(half )?product "),
    KNOB(LoneTileTrips, "^(half )?product "),
    KNOB(SplitBlocks, "^(half )?product "),
    KNOB(SplitTrips, "^(half )?product "),
    KNOB(LargeTileCost, "^(half )?product "),
    KNOB(TileBand, "^(half )?product "),
    KNOB(PermutedPlane, "^transpose "),
    KNOB(WindowedRow, "^(stencil|convolution) "),
    KNOB(WindowRows, "^(stencil|convolution) "),
};
#undef KNOB

static_assert(std::size(Knobs) * sizeof(unsigned) ==
                  sizeof(culoom::detail::Tuning),
              "every tuning constant needs its line here");

} // namespace bench
