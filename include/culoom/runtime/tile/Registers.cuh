//===- Registers.cuh - A contraction with register tiling -----------------===//
//
// A block of 2 * Span threads has Span by Span outputs, a warp 32 by Span / 2,
// and a thread 8 by Span / 16, in squares of 4. One slice of each input is used
// while the next arrives. Each output takes its trips in the loop's own order.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_REGISTERS_CUH
#define CULOOM_RUNTIME_TILE_REGISTERS_CUH

#include "Product.cuh"

namespace culoom::detail {

template <unsigned Span> struct RegisterFragment {
  static constexpr unsigned Height = 8, Width = Span / 16, LaneRows = 4,
                            Columns = Span / 2, Pitch = Columns + 1;

  static CULOOM_DEVICE unsigned top() { return threadIdx.x / 64 * 32; }
  static CULOOM_DEVICE unsigned left() {
    return threadIdx.x / 32 % 2 * Columns;
  }
  static CULOOM_DEVICE unsigned laneRow() { return threadIdx.x / 8 % 4; }
  static CULOOM_DEVICE unsigned row(unsigned Item, unsigned Line) {
    return Item / 4 * 16 + Line * 4 + Item % 4;
  }
  static CULOOM_DEVICE unsigned column(unsigned Item) {
    return Item / 4 * 32 + threadIdx.x % 8 * 4 + Item % 4;
  }
};

/// A slice has a line for each trip. The padding spreads a transposed vector
/// over the banks.
template <unsigned Positions, unsigned Trips, bool IsAlongDepth>
struct RegisterSlice {
  static constexpr bool AlongDepth = IsAlongDepth, IsTransposed = AlongDepth,
                        Pads = false;
  static constexpr unsigned Span = Positions, Depth = Trips, Threads = 2 * Span,
                            Vector = 4, Line = AlongDepth ? 2 : Span / Vector,
                            Size = Depth * (Span + Vector);

  static CULOOM_DEVICE unsigned offset(unsigned Position, unsigned Trip) {
    return Trip * (Span + Vector) + Position;
  }
};

/// \p Unrolled trips are written out together. If the launch has \p
/// DynamicBytes of shared memory, the slices are there.
template <unsigned Span, bool LeftAlongDepth, bool RightAlongDepth,
          int Unrolled, unsigned DynamicBytes = 0, class Problem>
CULOOM_DEVICE void multiplyInRegisters(Problem Tile) {
  using Fragment = RegisterFragment<Span>;
  if (!Tile.template narrow<Fragment>())
    return;
  using First = typename Problem::template Element<true>;
  using Second = typename Problem::template Element<false>;
  using State = decltype(Tile.start(0, 0));
  constexpr unsigned Depth = most(sizeof(First), sizeof(Second)) > 4 ? 8 : 16;
  using LeftSlice = RegisterSlice<Span, Depth, LeftAlongDepth>;
  using RightSlice = RegisterSlice<Span, Depth, RightAlongDepth>;
  constexpr unsigned Size = LeftSlice::Size;
  constexpr unsigned Bytes =
      most((sizeof(First) + sizeof(Second)) * 2 * Size,
           Span / 16 * sizeof(State) * Fragment::LaneRows * Fragment::Pitch);
  void *Memory = dynamicShared();
  if constexpr (Bytes > DynamicBytes)
    Memory = sharedBytes<Bytes>();
  auto *Lefts = static_cast<First *>(Memory);
  auto *Rights = reinterpret_cast<Second *>(Lefts + 2 * std::size_t(Size));

  State Sums[Fragment::Height][Fragment::Width];
  Tile.template begin<Fragment>(Sums);
  auto Left = Tile.template operand<LeftSlice, true>();
  auto Right = Tile.template operand<RightSlice, false>();

  const auto Step = [&](bool IsSure, unsigned Buffer, unsigned Base,
                        unsigned Trip) {
    const auto Row = [](unsigned Item) {
      return Fragment::top() + Fragment::row(Item, Fragment::laneRow());
    };
    const auto Column = [](unsigned Item) {
      return Fragment::left() + Fragment::column(Item);
    };
    Bundle<First, 4> OfRows[Fragment::Height / 4];
    Bundle<Second, 4> OfColumns[Fragment::Width / 4];
#pragma unroll
    for (unsigned Down = 0; Down < Fragment::Height; Down += 4)
      OfRows[Down / 4] = *reinterpret_cast<const Bundle<First, 4> *>(
          Lefts + Buffer + LeftSlice::offset(Row(Down), Trip));
#pragma unroll
    for (unsigned Across = 0; Across < Fragment::Width; Across += 4)
      OfColumns[Across / 4] = *reinterpret_cast<const Bundle<Second, 4> *>(
          Rights + Buffer + RightSlice::offset(Column(Across), Trip));
#pragma unroll
    for (unsigned Down = 0; Down < Fragment::Height; ++Down)
#pragma unroll
      for (unsigned Across = 0; Across < Fragment::Width; ++Across)
        if (IsSure || Tile.takes(Row(Down), Column(Across), Base + Trip))
          Tile.step(Row(Down), Column(Across), Base + Trip, Sums[Down][Across],
                    OfRows[Down / 4].Item[Down % 4],
                    OfColumns[Across / 4].Item[Across % 4]);
  };

  const unsigned Trips = Tile.trips();
#pragma unroll 1
  for (unsigned Next = 0, Free = 0; Next < Trips + Depth;
       Next += Depth, Free = Size - Free) {
    if (Next < Trips) {
      Left.fetch({Tile}, Lefts + Free, Next);
      Right.fetch({Tile}, Rights + Free, Next);
    }
    if (Unrolled > 1 && Next && Next <= Trips &&
        Tile.areSure(Next - Depth, Next)) {
#pragma unroll Unrolled
      for (unsigned Trip = 0; Trip < Depth; ++Trip)
        Step(true, Size - Free, Next - Depth, Trip);
    } else if (Next) {
#pragma unroll 1
      for (unsigned Trip = 0; Trip < least(Depth, Trips + Depth - Next); ++Trip)
        Step(false, Size - Free, Next - Depth, Trip);
    }
    Left.commit(Lefts + Free, Next);
    Right.commit(Rights + Free, Next);
    awaitCopies();
    __syncthreads();
  }
  Tile.template finish<Fragment>(Sums, Memory);
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_TILE_REGISTERS_CUH
