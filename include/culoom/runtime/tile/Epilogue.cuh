//===- Epilogue.cuh - What a contraction does around its sum --------------===//
//
// Where blocks share a sum, or cuBLAS computes it, this kernel follows. Each
// output starts as the loop would, adds the parts in a fixed order, and runs
// the statements after the sum.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_EPILOGUE_CUH
#define CULOOM_RUNTIME_TILE_EPILOGUE_CUH

#include "Product.cuh"

namespace culoom::detail {

/// The parts are numbers of the type \p Number, or if that is void of the
/// output's own type, which then has at most \p MostBytes.
template <class Number, unsigned MostBytes> struct EpilogueTile {
  static constexpr unsigned Threads = BlockThreads, Blocks = 2,
                            Warps = Threads / WarpLanes;

  SumParts Parts;

  /// With many parts, a block's warps share one row of outputs.
  CULOOM_SHARED unsigned height() const {
    return Parts.Number > Warps ? 1 : 4 * Warps;
  }

  template <class PlaneNest, class RowNest, class ColumnNest, class TripNest,
            class Opening, class Closing, class Shape = Rectangle>
  CULOOM_DEVICE void run(PlaneNest Outer, RowNest Rows, ColumnNest Columns,
                         TripNest Trips, Opening Open, Closing Close,
                         Shape Part = {}) const {
    const Planes Sizes(Outer, Rows, Columns);
    const TileBounds Bounds(Sizes, height(), WarpLanes, blockIdx.x);
    const auto Tile = productAt<false>(Bounds, Outer, Rows, Columns, Trips,
                                       Open, Close, Part);
    using Value = decltype(Tile.start(0, 0).Held.Head);
    using Stored = std::conditional_t<std::is_void_v<Number>, Value, Number>;
    if constexpr (sizeof(Stored) <= MostBytes) {
      const unsigned Warp = threadIdx.x / WarpLanes,
                     Column = threadIdx.x % WarpLanes;
      const Count Outputs = Sizes.Number * Sizes.Rows * Sizes.Columns;
      const auto SumOf = [&](unsigned Row, unsigned First, unsigned Step) {
        const Stored *Own = static_cast<const Stored *>(Parts.Memory) +
                            cornerOf(Bounds, Sizes) + Row * Sizes.Columns +
                            Column;
        Stored Sum = Own[First * Outputs];
#pragma unroll 8
        for (unsigned Each = First + Step; Each < Parts.Number; Each += Step)
          Sum += Own[Each * Outputs];
        return Sum;
      };
      const auto Finish = [&](unsigned Row, Stored Sum) {
        auto Carried = Tile.start(Row, Column);
        Carried.Held.Head += Value(Sum);
        Tile.output(Row, Column).apply(Close, Carried);
      };
      if (height() > 1) {
#pragma unroll 1
        for (unsigned Row = Warp; Row < Bounds.Rows; Row += Warps)
          if (Tile.exists(Row, Column))
            Finish(Row, SumOf(Row, 0, 1));
        return;
      }
      auto *ByWarp =
          static_cast<Stored *>(sharedBytes<Threads * sizeof(Stored)>());
      const bool Exists = Tile.exists(0, Column);
      if (Exists)
        ByWarp[threadIdx.x] = SumOf(0, Warp, Warps);
      __syncthreads();
      if (Warp || !Exists)
        return;
      Stored Sum = ByWarp[Column];
#pragma unroll
      for (unsigned Each = 1; Each < Warps; ++Each)
        Sum += ByWarp[Each * WarpLanes + Column];
      Finish(0, Sum);
    }
  }
};

template <class Number, unsigned MostBytes, class Name, class Loop>
void launchEpilogue(Region &Running, const Loop &Work, const Planes &Sizes,
                    const SumParts &Parts) {
  const EpilogueTile<Number, MostBytes> Tile{Parts};
  launchTiles<Name>(Running, Work, Sizes, Tile,
                    Sizes.tiles(Tile.height(), WarpLanes));
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_TILE_EPILOGUE_CUH
