//===- Contraction.cuh - Matrix products and their like -------------------===//
//
// Each output runs one nest of trips, and each trip reads an element of two
// inputs. The left input is the same for all columns, and the right one for all
// rows. The choice of tile depends on sizes alone, so that results repeat.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_CONTRACTION_CUH
#define CULOOM_RUNTIME_TILE_CONTRACTION_CUH

#include "Registers.cuh"
#include "TensorCores.cuh"

namespace culoom {

/// What is known about a contraction.
enum ContractionFlag : unsigned {
  LeftAlongTrips = 1,  ///< Trips, not rows, are neighbours in the left input.
  RightAlongTrips = 2, ///< Likewise for columns, in the right input.
  CheapTrips = 4,      ///< A trip is a few instructions.
  OneWordKept = 8,     ///< An output carries one register.
  SumsHalves = 16,     ///< A trip adds a product of two halves to a float.
  SumsBfloats = 32,    ///< Likewise, of two bfloat16.
};

namespace detail {

inline constexpr unsigned SmallSpan = 64, LargeSpan = 128;

template <unsigned Span, unsigned Flags> struct ContractionTile {
  static constexpr bool UsesTensorCores = Flags & (SumsHalves | SumsBfloats);
  static constexpr unsigned Threads =
                                UsesTensorCores ? TensorThreads : 2 * Span,
                            Blocks = 2;

  unsigned Band;

  template <class PlaneNest, class RowNest, class ColumnNest, class TripNest,
            class Opening, class Closing>
  CULOOM_DEVICE void run(PlaneNest Outer, RowNest Rows, ColumnNest Columns,
                         TripNest Trips, Opening Open, Closing Close) const {
    constexpr bool Left = Flags & LeftAlongTrips,
                   Right = Flags & RightAlongTrips;
#if __CUDA_ARCH__ >= 800
    constexpr bool HasBfloatCores = true;
#else
    constexpr bool HasBfloatCores = false;
#endif
    const Planes Sizes(Outer, Rows, Columns);
    const auto TileAt = [&](unsigned Side, unsigned Number) {
      const TileBounds Bounds(Sizes, Side, Side, Number, Band);
      return Product<decltype(iterationAt(Outer, 0)), RowNest, ColumnNest,
                     TripNest, Opening, Closing>{
          Bounds, iterationAt(Outer, Bounds.Plane), Rows, Columns, Trips, Open,
          Close};
    };
    if constexpr (!UsesTensorCores)
      multiplyInRegisters<Span, Left, Right,
                          !(Flags & CheapTrips) ? 1
                          : Span == LargeSpan   ? 16
                                                : 4>(TileAt(Span, blockIdx.x));
    // A template may be built with doubles where the analysis saw floats.
    else if constexpr (std::is_same_v<decltype(TileAt(0, 0).start(0, 0)),
                                      CarriedScalars<float>> &&
                       (Flags & SumsHalves || HasBfloatCores))
      multiplyOnTensorCores<Span, Left, Right, bool(Flags & SumsBfloats)>(
          TileAt(Span, blockIdx.x));
    else
      // A small tile takes as many threads.
      for (unsigned Number = blockIdx.x;
           Number < Sizes.tiles(SmallSpan, SmallSpan); Number += gridDim.x) {
        multiplyInRegisters<SmallSpan, Left, Right, 4>(
            TileAt(SmallSpan, Number));
        __syncthreads();
      }
  }
};

template <unsigned Span, unsigned Flags, class Name, class Loop>
bool launchContraction(Region &Running, const Loop &Work, const Planes &Sizes) {
  return launchTiles<Name>(Running, Work, Sizes,
                           ContractionTile<Span, Flags>{Tuned.TileBand},
                           Sizes.tiles(Span, Span));
}

} // namespace detail

/// The type of a pointer into a table's rows.
template <class Table>
using RowPointer = decltype(&(*std::declval<Table>())[0]);

/// Launches a contraction of the last two arguments' arrays, if tiles suit it.
template <unsigned Flags, class Name, class Loop, class Left, class Right>
bool contract(Region &Running, Name, const Loop &Work, const Planes &Sizes,
              Count Trips, Left, Right) {
  using namespace detail;
  const Count Processors = Running.processors();
  const Count Small = Sizes.tiles(SmallSpan, SmallSpan);
  // Teams can share a long sum among blocks, which tiles don't.
  if (least(Sizes.Rows, Sizes.Columns) < Tuned.TiledSide ||
      Trips < Tuned.TiledTrips || Trips > MaxTileIndex ||
      (Small * 8 < Processors && Trips > Tuned.LoneTileTrips))
    return false;
  if constexpr (Flags & CheapTrips && Flags & OneWordKept &&
                most(PointeeBytes<Left>, PointeeBytes<Right>) <= 4) {
    // Large tiles must fill the GPU, and not lie mostly past the edges.
    const Count Large = Sizes.tiles(LargeSpan, LargeSpan);
    if (Large * 100 >= Processors * Tuned.LargeTiles && Large * 3 <= Small)
      return launchContraction<LargeSpan, Flags, Name>(Running, Work, Sizes);
  }
  return launchContraction<SmallSpan, Flags, Name>(Running, Work, Sizes);
}

} // namespace culoom

#endif // CULOOM_RUNTIME_TILE_CONTRACTION_CUH
