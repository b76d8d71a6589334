//===- Grid.cuh - What all tiled kernels share ----------------------------===//
//
// A tiled kernel's outputs form planes of rows and columns. Planes, rows and
// columns are each a nest of any number of loops, numbered in 32 bits. A block
// takes one tile of one plane.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_GRID_CUH
#define CULOOM_RUNTIME_TILE_GRID_CUH

#include "../device/AsyncCopy.cuh"
#include "../device/Kernels.cuh"
#include "../host/Region.cuh"
#include "../host/Tuning.cuh"

namespace culoom {

/// The sizes of a tiled kernel's outputs.
struct Planes {
  Count Number, Rows, Columns;

  template <class PlaneNest, class RowNest, class ColumnNest>
  CULOOM_SHARED Planes(const PlaneNest &Outer, const RowNest &Down,
                       const ColumnNest &Across)
      : Number(Outer.size()), Rows(Down.size()), Columns(Across.size()) {}

  CULOOM_SHARED Count tiles(Count Height, Count Width) const {
    return Number * detail::divideUp(Rows, Height) *
           detail::divideUp(Columns, Width);
  }
};

/// The element \p Offset of an array, which may have rows.
template <class Row>
CULOOM_DEVICE const auto *elementOf(Row *Array, Int Offset) {
  return reinterpret_cast<const std::remove_all_extents_t<Row> *>(Array) +
         std::ptrdiff_t(Offset);
}

namespace detail {

inline constexpr Count MaxTileIndex = (Count(1) << 31) - 1;
inline constexpr unsigned MaxSharedBytes = 48 << 10;

/// The counters of no loops.
struct NoCounters {
  template <class Action, class... Rest>
  CULOOM_DEVICE auto apply(const Action &Act, const Rest &...Others) const {
    return Act(Others...);
  }
};

/// The counters of one iteration of a nest.
template <class Outer, class Counter> struct Iteration {
  Outer Lead;
  Counter Last;

  /// Calls \p Act with the counters, and then \p Others.
  template <class Action, class... Rest>
  CULOOM_DEVICE auto apply(const Action &Act, const Rest &...Others) const {
    return Lead.apply(Act, Last, Others...);
  }
};

CULOOM_DEVICE NoCounters iterationAt(const Point &, unsigned) { return {}; }
template <class Outer, class Counter>
CULOOM_DEVICE auto iterationAt(const Nest<Outer, Counter> &Loops,
                               unsigned Linear) {
  const unsigned Trips = unsigned(Loops.Last.Trips);
  const unsigned Row = Nest<Outer, Counter>::IsFlat ? 0 : Linear / Trips;
  const auto Lead = iterationAt(Loops.Lead, Row);
  return Iteration<std::decay_t<decltype(Lead)>, Counter>{
      Lead, Loops.Last.at(Linear - Row * Trips)};
}

/// The counters of one nest, and then of another.
template <class First> CULOOM_DEVICE First operator+(First Left, NoCounters) {
  return Left;
}
template <class First, class Outer, class Counter>
CULOOM_DEVICE auto operator+(First Left, Iteration<Outer, Counter> Right) {
  return Iteration<decltype(Left + Right.Lead), Counter>{Left + Right.Lead,
                                                         Right.Last};
}

/// Where a tile lies, and how much of it is within the plane.
struct TileBounds {
  unsigned Plane, Top, Left, Rows, Columns;

  /// Tiles are numbered down the columns of a band of \p Band rows of them.
  CULOOM_DEVICE TileBounds(const Planes &Sizes, unsigned Height, unsigned Width,
                           unsigned Number, unsigned Band = 1) {
    const unsigned Down = (unsigned(Sizes.Rows) + Height - 1) / Height;
    const unsigned Across = (unsigned(Sizes.Columns) + Width - 1) / Width;
    Plane = Number / (Down * Across);
    Number -= Plane * Down * Across;
    const unsigned First = Number / (Band * Across) * Band;
    const unsigned Tall = Band == 1 ? 1 : least(Band, Down - First);
    Number -= First * Across;
    Top = (First + Number % Tall) * Height;
    Left = Number / Tall * Width;
    Rows = least(Height, unsigned(Sizes.Rows) - Top);
    Columns = least(Width, unsigned(Sizes.Columns) - Left);
  }
};

template <class Parameter, class Name, class Tile>
__global__ void __launch_bounds__(Tile::Threads, Tile::Blocks)
    tileKernel(Parameter Given, Tile Chosen) {
  detail::unpack(Given, 0).runTile(Chosen, Name());
}

template <class Tile, class Parameter, int Number, unsigned Bits,
          unsigned Bytes>
auto *tileKernelFor(const Parameter &, Kernel<Number, Bits, Bytes>) {
  return tileKernel<Parameter, Kernel<Number, Bits, Bytes>, Tile>;
}

/// Returns false if the sizes are beyond 32 bits, or there is nothing to do.
/// Each tile gets \p Parts blocks.
template <class Name, class Loop, class Tile>
bool launchTiles(Region &Running, const Loop &Work, const Planes &Sizes,
                 const Tile &Chosen, Count Tiles, std::size_t SharedBytes = 0,
                 unsigned Parts = 1) {
  if (!Tiles || Tiles > MaxTileIndex / 4 ||
      most(Sizes.Rows, Sizes.Columns) > MaxTileIndex)
    return false;
  Running.launchGrid(
      detail::tileKernelFor<Tile>(detail::packed(Work, 0), Name()),
      {unsigned(Tiles), Parts}, Tile::Threads, SharedBytes,
      detail::packed(Work, 0), Chosen);
  return true;
}

} // namespace detail
} // namespace culoom

#endif // CULOOM_RUNTIME_TILE_GRID_CUH
