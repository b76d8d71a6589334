//===- Stencil.cuh - Outputs that read their neighbours' input ------------===//
//
// Each output has a centre: one element of the input that it reads. A tap is a
// read of the centre of a nearby output. A block keeps in shared memory a
// window with the centres of its tile and of a margin around it.
//
// The window holds only what the loop itself reads, so it has gaps beyond the
// plane's edge and where a condition skips the centre. A tap that falls in a
// gap reads the array. Blocks with no gap run a copy of the body with no
// checks.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_STENCIL_CUH
#define CULOOM_RUNTIME_TILE_STENCIL_CUH

#include "Grid.cuh"

namespace culoom {

/// How many outputs away the taps may be, in each direction.
struct Margins {
  Int Above, Below, Before, After;
};

namespace detail {

/// What an output's taps read through. \p Locator goes from a row and a column
/// of the plane to a centre.
template <bool HasGaps, class Element, class Locator> struct Window {
  const Element *Centre;
  const bool *IsHeld;
  int Pitch;
  unsigned Row, Column;
  const Locator &Locate;

  /// \p Original is the centre that is \p Down and \p Right of this one.
  CULOOM_DEVICE Element at(Int Down, Int Right, const Element &Original) const {
    const int Offset = int(Down) * Pitch + int(Right);
    if (HasGaps && !IsHeld[Offset])
      return Original;
    return Centre[Offset];
  }

  /// As `at`, where a clamp or a wrap may lead elsewhere.
  CULOOM_DEVICE Element about(Int Down, Int Right,
                              const Element &Original) const {
    if (&Original != Locate(Row + int(Down), Column + int(Right)))
      return Original;
    return at(Down, Right, Original);
  }
};

/// \p IsLine says that a plane has one row.
template <bool IsLine> struct StencilTile {
  /// The threads side by side, the tile's columns, and the rows that a thread
  /// computes together, where the compiler can share their taps.
  static constexpr unsigned Threads = 256, Blocks = 2,
                            Abreast = IsLine ? Threads : WarpLanes,
                            Width = IsLine ? 2048 : 128, Stack = IsLine ? 1 : 4;

  unsigned Height;

  template <class PlaneNest, class RowNest, class ColumnNest, class Locator,
            class Test, class Action>
  CULOOM_DEVICE void run(PlaneNest Outer, RowNest Rows, ColumnNest Columns,
                         const Margins &Reach, Locator Centre, Test IsRead,
                         Action Body) const {
    const Planes Sizes(Outer, Rows, Columns);
    const TileBounds Bounds(Sizes, Height, Width, blockIdx.x);
    const auto Plane = iterationAt(Outer, Bounds.Plane);
    const auto Output = [&](unsigned Row, unsigned Column) {
      return Plane + iterationAt(Rows, Row) + iterationAt(Columns, Column);
    };
    const auto Locate = [&](unsigned Row, unsigned Column) {
      return Output(Row, Column).apply(Centre);
    };
    const auto Holds = [&](unsigned Row, unsigned Column) {
      return Row < unsigned(Sizes.Rows) && Column < unsigned(Sizes.Columns) &&
             Output(Row, Column).apply(IsRead);
    };

    using Element =
        std::remove_const_t<std::remove_pointer_t<decltype(Locate(0, 0))>>;
    extern __shared__ __align__(16) char WindowMemory[];
    auto *Memory = reinterpret_cast<Element *>(WindowMemory);
    const unsigned Above = unsigned(Reach.Above),
                   Before = unsigned(Reach.Before);
    const unsigned Wider = Before + unsigned(Reach.After),
                   Pitch = Width + Wider;
    const unsigned Taller = Above + unsigned(Reach.Below);
    auto *IsHeld = reinterpret_cast<bool *>(Memory + (Height + Taller) * Pitch);
    const unsigned Lines = Bounds.Rows + Taller,
                   Length = Bounds.Columns + Wider;
    bool IsFull = Bounds.Rows % Stack == 0;
#pragma unroll 1
    for (unsigned Down = threadIdx.x / Abreast; Down < Lines;
         Down += Threads / Abreast) {
      const unsigned Row = Bounds.Top + Down - Above,
                     Lane = threadIdx.x % Abreast;
      const Element *From = Locate(Row, Bounds.Left) - Before + Lane;
      Element *Into = Memory + Down * Pitch + Lane;
      const auto Fill = [&](unsigned First) {
        const bool IsRead = Holds(Row, Bounds.Left - Before + Lane + First);
        if (IsRead && Lane + First < Length)
          startCopy(Into + First, From + First);
        IsFull &= IsRead || Lane + First >= Length;
      };
#pragma unroll
      for (unsigned First = 0; First < Width; First += Abreast)
        Fill(First);
#pragma unroll 1
      for (unsigned First = Width; First < Length; First += Abreast)
        Fill(First);
    }
    awaitCopies();

    const auto Compute = [&](auto HasGaps, unsigned Down, unsigned Right) {
      const unsigned Row = Bounds.Top + Down, Column = Bounds.Left + Right;
      const int Offset = int(Down + Above) * int(Pitch) + int(Right + Before);
      Output(Row, Column)
          .apply(Body,
                 Window<decltype(HasGaps)::value, Element, decltype(Locate)>{
                     Memory + Offset, IsHeld + Offset, int(Pitch), Row, Column,
                     Locate});
    };
    if (__syncthreads_and(IsFull))
      return forEach<Width>(Bounds.Rows / Stack, Bounds.Columns,
                            [&](unsigned Group, unsigned Right) {
#pragma unroll
                              for (unsigned Down = 0; Down < Stack; ++Down)
                                Compute(std::false_type(), Group * Stack + Down,
                                        Right);
                            });
    forEach<Abreast>(Lines, Length, [&](unsigned Down, unsigned Right) {
      IsHeld[Down * Pitch + Right] =
          Holds(Bounds.Top + Down - Above, Bounds.Left + Right - Before);
    });
    __syncthreads();
    forEach<Abreast>(Bounds.Rows, Bounds.Columns,
                     [&](unsigned Down, unsigned Right) {
                       Compute(std::true_type(), Down, Right);
                     });
  }

private:
  /// Shares a rectangle among the threads, with up to \p Side in a row.
  template <unsigned Side, class Visitor>
  static CULOOM_DEVICE void forEach(unsigned Rows, unsigned Columns,
                                    Visitor Visit) {
    constexpr unsigned Step = least(Side, Threads);
#pragma unroll 1
    for (unsigned Down = threadIdx.x / Step; Down < Rows;
         Down += Threads / Step)
#pragma unroll 1
      for (unsigned Right = threadIdx.x % Step; Right < Columns; Right += Step)
        Visit(Down, Right);
  }
};

} // namespace detail

/// Launches a stencil over the last argument's array, if its window fits.
template <int Dimensions, class Name, class Loop, class Input>
bool slide(Region &Running, Name, const Loop &Work, const Planes &Sizes,
           const Margins &Reach, Input) {
  using namespace detail;
  constexpr bool IsLine = Dimensions == 1;
  using Tile = StencilTile<IsLine>;
  const Int Taller = Reach.Above + Reach.Below,
            Wider = Reach.Before + Reach.After;
  // Most taps would fall in a gap if the margins outgrew the plane.
  if (Taller + Wider == 0 || Sizes.Columns < Tuned.WindowedRow ||
      Taller >= Int(Sizes.Rows) || Wider >= Int(Sizes.Columns))
    return false;
  const auto Bytes = [&](unsigned Height) {
    return (Height + Taller) * (Tile::Width + Wider) *
           (PointeeBytes<Input> + sizeof(bool));
  };
  unsigned Height = IsLine ? 1 : Tuned.WindowRows;
  while (Height > Tile::Threads / Tile::Abreast &&
         (Bytes(Height) > MaxSharedBytes ||
          Sizes.tiles(Height, Tile::Width) < Running.processors()))
    Height /= 2;
  // Teams can share an output's taps, which matters if tiles are few.
  const Count Tiles = Sizes.tiles(Height, Tile::Width);
  if (Tiles * 8 < Running.processors() &&
      (Taller + 1) * (Wider + 1) * 8 > Tuned.LoneTileTrips)
    return false;
  return Bytes(Height) <= MaxSharedBytes &&
         launchTiles<Name>(Running, Work, Sizes, Tile{Height}, Tiles,
                           std::size_t(Bytes(Height)));
}

} // namespace culoom

#endif // CULOOM_RUNTIME_TILE_STENCIL_CUH
