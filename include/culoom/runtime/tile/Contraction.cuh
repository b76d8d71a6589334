//===- Contraction.cuh - Matrix products and their like -------------------===//
//
// Each output runs one nest of trips, and each trip reads an element of two
// inputs. The left input is the same for all columns, and the right one for all
// rows. If there are too few tiles to fill the GPU, blocks share a long sum
// (split-K). Those choices depend on sizes alone, so that results repeat.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_CONTRACTION_CUH
#define CULOOM_RUNTIME_TILE_CONTRACTION_CUH

#include "Epilogue.cuh"
#include "Registers.cuh"
#include "Strided.cuh"
#include "TensorCores.cuh"
#ifdef CULOOM_CUBLAS
#include "Cublas.cuh"
#endif

namespace culoom {

/// What is known about a contraction.
enum ContractionFlag : unsigned {
  LeftAlongTrips = 1,   ///< Trips, not rows, are neighbours in the left input.
  RightAlongTrips = 2,  ///< Likewise for columns, in the right input.
  CheapTrips = 4,       ///< A trip is a few instructions.
  OneWordKept = 8,      ///< An output carries one register.
  SumsHalves = 16,      ///< A trip adds a product of two halves to a float.
  SumsBfloats = 32,     ///< Likewise, of two bfloat16.
  SumsTrips = 64,       ///< An output carries a sum, which may be regrouped.
  LeftEitherWay = 128,  ///< The launch compares the left input's strides.
  RightEitherWay = 256, ///< Likewise for the right input.
};

namespace detail {

inline constexpr unsigned SmallSpan = 64, LargeSpan = 128;

/// The size of a part of a shared sum. A template may be built with doubles
/// where the analysis saw floats, and then the first block takes all.
template <unsigned Flags>
inline constexpr unsigned SumBytes = Flags & OneWordKept ? 4 : 8;

template <unsigned Span, unsigned Flags> struct ContractionTile {
  static constexpr bool UsesTensorCores = Flags & (SumsHalves | SumsBfloats);
  static constexpr unsigned Threads =
                                UsesTensorCores ? TensorThreads : 2 * Span,
                            Blocks = 2,
                            SharedBytes =
                                UsesTensorCores ? TensorBytes<Span> : 0;

  unsigned Band;
  SumParts Parts;

  template <class PlaneNest, class RowNest, class ColumnNest, class TripNest,
            class Opening, class Closing, class Shape = Rectangle>
  CULOOM_DEVICE void run(PlaneNest Outer, RowNest Rows, ColumnNest Columns,
                         TripNest Trips, Opening Open, Closing Close,
                         Shape Part = {}) const {
    constexpr bool Left = Flags & LeftAlongTrips,
                   Right = Flags & RightAlongTrips;
#if __CUDA_ARCH__ >= 800
    constexpr bool HasBfloatCores = true;
#else
    constexpr bool HasBfloatCores = false;
#endif
    const Planes Sizes(Outer, Rows, Columns);
    using State =
        decltype(productAt<false>(detail::anyValue<TileBounds>(), Outer, Rows,
                                  Columns, Trips, Open, Close, Part)
                     .start(0, 0));
    constexpr bool MaySplit = Span == SmallSpan && Flags & SumsTrips &&
                              sizeof(State) <= SumBytes<Flags>;
    if (Span == SmallSpan && !MaySplit && blockIdx.y)
      return;
    const auto TileAt = [&](unsigned Side, unsigned Number) {
      const TileBounds Bounds(Sizes, Side, Side, Number, Band);
      auto Tile = productAt<MaySplit>(Bounds, Outer, Rows, Columns, Trips, Open,
                                      Close, Part);
      if (MaySplit && Parts.Memory) {
        Tile.FirstTrip = blockIdx.y * Parts.Trips;
        Tile.EndTrip = least(Tile.EndTrip, Tile.FirstTrip + Parts.Trips);
        Tile.Partial = static_cast<State *>(Parts.Memory) +
                       blockIdx.y * Sizes.tiles(1, 1) + cornerOf(Bounds, Sizes);
      }
      return Tile;
    };
    if constexpr (!UsesTensorCores)
      multiplyInRegisters<Span, Left, Right,
                          !(Flags & CheapTrips) ? 1
                          : Span == LargeSpan   ? 16
                                                : 4>(TileAt(Span, blockIdx.x));
    else if constexpr (std::is_same_v<State, CarriedScalars<float>> &&
                       (Flags & SumsHalves || HasBfloatCores))
      multiplyOnTensorCores<Span, Left, Right, bool(Flags & SumsBfloats)>(
          TileAt(Span, blockIdx.x));
    else
      // A small tile takes as many threads.
      for (unsigned Number = blockIdx.x;
           Number < Sizes.tiles(SmallSpan, SmallSpan); Number += gridDim.x) {
        multiplyInRegisters<SmallSpan, Left, Right, 4, SharedBytes>(
            TileAt(SmallSpan, Number));
        __syncthreads();
      }
  }
};

template <unsigned Span, unsigned Flags, class Name, class Loop>
bool launchContraction(Region &Running, const Loop &Work, const Planes &Sizes,
                       const SumParts &Parts = {}) {
  using Tile = ContractionTile<Span, Flags>;
  return launchTiles<Name>(Running, Work, Sizes, Tile{Tuned.TileBand, Parts},
                           Sizes.tiles(Span, Span), Tile::SharedBytes,
                           Parts.Number);
}

/// Cuts a sum into enough parts to fill the GPU, as far as the scratch memory
/// holds them.
inline SumParts splitSum(const Region &Running, const Planes &Sizes,
                         Count Trips, Count Bytes) {
  const Buffer Scratch = Running.scratch();
  const Count Wanted =
      least(least(Count(Running.processors()) * Tuned.SplitBlocks /
                      Sizes.tiles(SmallSpan, SmallSpan),
                  Trips / Tuned.SplitTrips),
            Scratch.Bytes / (Sizes.tiles(1, 1) * Bytes));
  if (Wanted < 2)
    return {};
  const Count Share = divideUp(Trips, Wanted * SliceTrips) * SliceTrips;
  return {Scratch.First, unsigned(divideUp(Trips, Share)), unsigned(Share)};
}

/// Whether large tiles end sooner. The busiest multiprocessor sets the time.
inline bool prefersLargeTiles(const Planes &Sizes, Count Processors) {
  constexpr Count Ratio =
      Count(LargeSpan / SmallSpan) * (LargeSpan / SmallSpan);
  return divideUp(Sizes.tiles(LargeSpan, LargeSpan), Processors) * Ratio *
             Tuned.LargeTileCost <=
         divideUp(Sizes.tiles(SmallSpan, SmallSpan), Processors) * 100;
}

template <unsigned Flags, class Name, class Loop, class Left, class Right>
bool contractOnTiles(Region &Running, const Loop &Work, const Planes &Sizes,
                     Count Trips, [[maybe_unused]] const Left &First,
                     [[maybe_unused]] const Right &Second) {
  if constexpr ((Flags & (LeftEitherWay | RightEitherWay)) != 0) {
    // Neighbouring lanes follow the smaller stride.
    constexpr bool IsLeft = Flags & LeftEitherWay;
    constexpr unsigned Across =
                           Flags & ~(IsLeft ? LeftEitherWay : RightEitherWay),
                       Along =
                           Across | (IsLeft ? LeftAlongTrips : RightAlongTrips);
    const Steps &Step = IsLeft ? First.Step : Second.Step;
    return magnitude(Step.Column) <= magnitude(Step.Row)
               ? contractOnTiles<Along, Name>(Running, Work, Sizes, Trips,
                                              First, Second)
               : contractOnTiles<Across, Name>(Running, Work, Sizes, Trips,
                                               First, Second);
  } else {
    const Count Processors = Running.processors(),
                Small = Sizes.tiles(SmallSpan, SmallSpan);
    if constexpr ((Flags & SumsTrips) != 0)
      if (const SumParts Parts =
              splitSum(Running, Sizes, Trips, SumBytes<Flags>);
          Parts.Memory) {
        launchContraction<SmallSpan, Flags, Name>(Running, Work, Sizes, Parts);
        launchEpilogue<void, SumBytes<Flags>, Name>(Running, Work, Sizes,
                                                    Parts);
        return true;
      }
    // Teams can share any long reduction among blocks.
    if (Small * 8 < Processors && Trips > Tuned.LoneTileTrips)
      return false;
    if constexpr (Flags & CheapTrips && Flags & OneWordKept &&
                  most(InputBytes<Left>, InputBytes<Right>) <= 4)
      if (prefersLargeTiles(Sizes, Processors))
        return launchContraction<LargeSpan, Flags, Name>(Running, Work, Sizes);
    return launchContraction<SmallSpan, Flags, Name>(Running, Work, Sizes);
  }
}

} // namespace detail

/// The type of a pointer into a table's rows.
template <class Table>
using RowPointer = decltype(&(*std::declval<Table>())[0]);

/// Launches a contraction of two arrays, if tiles suit it. Each is a pointer or
/// is `strided`.
template <unsigned Flags, class Name, class Loop, class Left, class Right>
bool contract(Region &Running, Name, const Loop &Work, const Planes &Sizes,
              Count Trips, Left First, Right Second) {
  using namespace detail;
  return Sizes.Number && least(Sizes.Rows, Sizes.Columns) >= Tuned.TiledSide &&
         Trips >= Tuned.TiledTrips && Trips < MaxTileIndex &&
         contractOnTiles<Flags, Name>(Running, Work, Sizes, Trips, First,
                                      Second);
}

/// The same for a general matrix product, which may go to cuBLAS.
template <unsigned Flags, class Name, class Loop, class Left, class Right,
          class Output>
bool contract(Region &Running, Name, const Loop &Work, const Planes &Sizes,
              Count Trips, Left First, Right Second,
              [[maybe_unused]] const detail::Gemm<Output> &Whole) {
#ifdef CULOOM_CUBLAS
  if (detail::multiplyWithCublas<Name>(Running, Work, Sizes, Trips, First,
                                       Second, Whole))
    return true;
#endif
  return culoom::contract<Flags>(Running, Name(), Work, Sizes, Trips, First,
                                 Second);
}

} // namespace culoom

#endif // CULOOM_RUNTIME_TILE_CONTRACTION_CUH
