//===- Sweep.cuh - Stencils whose taps stay in registers ------------------===//
//
// For a small, constant radius. A warp takes a strip of outputs, with a lane
// for each column, and goes down its rows in straight code. The compiler then
// loads an element once for all the rows that have it as a tap, and the L1
// cache serves the neighbouring lanes. A strip's first store starts a sector.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_SWEEP_CUH
#define CULOOM_RUNTIME_TILE_SWEEP_CUH

#include "Grid.cuh"

namespace culoom {

/// Reads an element that no thread of the kernel writes. The compiler may share
/// the load between outputs, and move it past their stores.
template <class Element> CULOOM_DEVICE Element steady(const Element &Original) {
  // A pointer into a stencil's array is always to global memory.
  if constexpr (std::is_same_v<Element, float>) {
    float Loaded;
    asm("ld.global.nc.f32 %0, [%1];" : "=f"(Loaded) : "l"(&Original));
    return Loaded;
  } else if constexpr (std::is_same_v<Element, double>) {
    double Loaded;
    asm("ld.global.nc.f64 %0, [%1];" : "=d"(Loaded) : "l"(&Original));
    return Loaded;
  } else if constexpr (std::is_integral_v<Element> &&
                       !std::is_same_v<Element, bool> && sizeof(Element) <= 4) {
    unsigned Loaded;
    // NOLINTBEGIN(bugprone-branch-clone): it ignores the instructions' text
    if constexpr (sizeof(Element) == 4)
      asm("ld.global.nc.u32 %0, [%1];" : "=r"(Loaded) : "l"(&Original));
    else if constexpr (sizeof(Element) == 2)
      asm("ld.global.nc.u16 %0, [%1];" : "=r"(Loaded) : "l"(&Original));
    else
      asm("ld.global.nc.u8 %0, [%1];" : "=r"(Loaded) : "l"(&Original));
    // NOLINTEND(bugprone-branch-clone)
    return Element(Loaded);
  } else {
    return Original;
  }
}

namespace detail {

/// What an output's taps read through. The output is Row rows below Top.
template <class Element> struct StripWindow {
  const Element *Top;
  std::ptrdiff_t Pitch;
  int Row;

  /// \p Original is the centre that is \p Down and \p Right of this one. This
  /// spelling of its address is the same in all rows.
  CULOOM_DEVICE Element at(Int Down, Int Right,
                           const Element & /*Original*/) const {
    return culoom::steady((Top + (Row + int(Down)) * Pitch)[int(Right)]);
  }
  /// As `at`, where a clamp or a wrap may lead elsewhere.
  CULOOM_DEVICE Element about(Int, Int, const Element &Original) const {
    return culoom::steady(Original);
  }
};

/// \p IsLine says that a plane has one row, which is then folded into a strip.
template <bool IsLine> struct StripTile {
  static constexpr unsigned Threads = 128, Blocks = 4, Length = IsLine ? 8 : 16,
                            Height = IsLine ? 1 : Length,
                            Width = IsLine ? Length * WarpLanes : WarpLanes,
                            /// The most columns that a strip moves back.
      Slack = WarpLanes - 1;

  unsigned Across, Down, Strips;

  template <class PlaneNest, class RowNest, class ColumnNest, class Input,
            class Output, class Action>
  CULOOM_DEVICE void run(PlaneNest Outer, RowNest Rows, ColumnNest Columns,
                         Input Centre, Output Stored, Action Body) const {
    const unsigned Strip =
        blockIdx.x * (Threads / WarpLanes) + threadIdx.x / WarpLanes;
    if (Strip >= Strips)
      return;
    const unsigned Band = Strip / Across, Top = Band % Down * Height;
    const auto Plane = iterationAt(Outer, Band / Down);
    const auto At = [&](unsigned Row, unsigned Column) {
      return Plane + iterationAt(Rows, Row) + iterationAt(Columns, Column);
    };
    const auto *First = At(Top, 0).apply(Stored);
    const unsigned Shift =
        unsigned(reinterpret_cast<Count>(First) % 32 / sizeof *First);
    // A column before the first wraps around, and so is past the last.
    const unsigned Left =
        (Strip - Band * Across) * Width + threadIdx.x % WarpLanes - Shift;
    const auto Exists = [&](unsigned Step) {
      return Top + (IsLine ? 0 : Step) < unsigned(Rows.size()) &&
             Left + (IsLine ? Step * WarpLanes : 0) < unsigned(Columns.size());
    };
    const auto Place = [&](unsigned Step) {
      return IsLine ? At(0, Left + Step * WarpLanes) : At(Top + Step, Left);
    };
    using Window = StripWindow<std::remove_const_t<
        std::remove_pointer_t<decltype(Place(0).apply(Centre))>>>;
    const std::ptrdiff_t Pitch =
        IsLine ? 0 : At(1, 0).apply(Centre) - At(0, 0).apply(Centre);

    if (Exists(0) && Exists(Length - 1)) {
      const auto *Corner = Place(0).apply(Centre);
#pragma unroll
      for (unsigned Step = 0; Step < Length; ++Step)
        Place(Step).apply(
            Body, IsLine ? Window{Corner + std::size_t(Step) * WarpLanes, 0, 0}
                         : Window{Corner, Pitch, int(Step)});
      return;
    }
#pragma unroll 1
    for (unsigned Step = 0; Step < Length; ++Step)
      if (Exists(Step))
        Place(Step).apply(Body, Window{Place(Step).apply(Centre), Pitch, 0});
  }
};

} // namespace detail

/// Launches a stencil with few taps, if its rows are long enough for a warp.
template <int Dimensions, class Name, class Loop>
bool sweep(Region &Running, Name, const Loop &Work, const Planes &Sizes) {
  using namespace detail;
  using Tile = StripTile<Dimensions == 1>;
  const Count Across =
                  divideUp(Sizes.Columns + Tile::Slack, Count(Tile::Width)),
              Down = divideUp(Sizes.Rows, Count(Tile::Height)),
              Strips = Sizes.Number * Down * Across;
  return Sizes.Columns >= Tuned.WindowedRow && Strips <= MaxTileIndex &&
         launchTiles<Name>(
             Running, Work, Sizes,
             Tile{unsigned(Across), unsigned(Down), unsigned(Strips)},
             divideUp(Strips, Count(Tile::Threads / WarpLanes)));
}

} // namespace culoom

#endif // CULOOM_RUNTIME_TILE_SWEEP_CUH
