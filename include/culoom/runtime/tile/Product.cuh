//===- Product.cuh - One tile of a contraction ----------------------------===//
//
// The user's statements come as two functions of an output's counters:
//
//   [&](int i, int j, auto next) {
//     float acc = 0;
//     return next([&](int k) { return &a[i * depth + k]; },
//                 [&](int k) { return &b[k * n + j]; },
//                 [&](int k, auto &a_k, auto &b_k) { acc += a_k * b_k; }, acc);
//   },
//   [&](int i, int j, auto kept) {
//     float acc = 0;
//     kept.restore(acc);
//     c[i * n + j] = acc;
//   }
//
// With a cover, the addresses come with that, and the first function ends in
// `next.trip`, which takes the rest.
//
// What stands before `next` writes no memory, so it is run again for each
// address and each trip, and the compiler drops what that doesn't need.
//
// A position past the plane's edge stands for one within the tile, and repeats
// its work up to the last function. So that reads only the loop's own elements.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_PRODUCT_CUH
#define CULOOM_RUNTIME_TILE_PRODUCT_CUH

#include "../device/Tuple.cuh"
#include "Operand.cuh"

namespace culoom::detail {

/// A multiple of every slice's trips.
inline constexpr unsigned SliceTrips = 32;

/// Leaves the block's largest of each value in all its threads.
template <unsigned Size>
CULOOM_DEVICE void maximizeInBlock(int (&Values)[Size]) {
  __shared__ int ByWarp[BlockThreads / WarpLanes][Size];
#pragma unroll
  for (unsigned Each = 0; Each < Size; ++Each) {
#pragma unroll
    for (int Distance = 1; Distance < int(WarpLanes); Distance *= 2)
      Values[Each] =
          most(Values[Each], __shfl_xor_sync(~0u, Values[Each], Distance));
    if (threadIdx.x % WarpLanes == 0)
      ByWarp[threadIdx.x / WarpLanes][Each] = Values[Each];
  }
  __syncthreads();
  for (unsigned Warp = 0; Warp < blockDim.x / WarpLanes; ++Warp)
#pragma unroll
    for (unsigned Each = 0; Each < Size; ++Each)
      Values[Each] = most(Values[Each], ByWarp[Warp][Each]);
}

/// The promoted scalars that an output carries from trip to trip. Generated
/// code calls `restore`.
template <class... Values> struct CarriedScalars {
  Tuple<Values...> Held;

  CULOOM_DEVICE void save(const Values &...Variables) {
    Held.assign(detail::tie(Variables...));
  }
  CULOOM_DEVICE void restore(Values &...Variables) const {
    detail::tie(Variables...).assign(Held);
  }
};

/// TakeStart, TakeAddress and TakeStep are passed as `next`. They get an
/// output's start values, get an input's address, and run one trip.
struct TakeStart {
  template <class Left, class Right, class Step, class... Values>
  CULOOM_DEVICE auto operator()(Left, Right, Step Body,
                                Values &...Variables) const {
    return trip(Body, Variables...);
  }
  template <class Step, class... Values>
  CULOOM_DEVICE auto trip(Step, Values &...Variables) const {
    CarriedScalars<Values...> Start;
    Start.save(Variables...);
    return Start;
  }
};
template <bool IsLeft, class Trip> struct TakeAddress {
  Trip Counters;

  template <class Left, class Right, class... Rest>
  CULOOM_DEVICE auto operator()(Left InLeft, Right InRight,
                                const Rest &...) const {
    if constexpr (IsLeft)
      return Counters.apply(InLeft);
    else
      return Counters.apply(InRight);
  }
};
template <class State, class Trip, class First, class Second> struct TakeStep {
  State &Carried;
  Trip Counters;
  First FromLeft;
  Second FromRight;

  template <class Left, class Right, class Step, class... Values>
  CULOOM_DEVICE void operator()(Left, Right, Step Body,
                                Values &...Variables) const {
    trip(Body, Variables...);
  }
  template <class Step, class... Values>
  CULOOM_DEVICE void trip(Step Body, Values &...Variables) const {
    Carried.restore(Variables...);
    Counters.apply(Body, FromLeft, FromRight);
    Carried.save(Variables...);
  }
};

/// Where the blocks that share a sum leave their parts: a dense batch of
/// matrices for each part.
struct SumParts {
  /// Null if the sum isn't shared.
  void *Memory = nullptr;
  unsigned Number = 1, Trips = 0;
};

/// Rows and columns are counted from the tile's corner, and trips from its
/// first. Blocks may share the sum if it \p MaySplit.
template <bool MaySplit, class PlaneCounters, class RowNest, class ColumnNest,
          class TripNest, class Opening, class Closing, class Shape>
struct Product {
  static constexpr bool IsEven = TripNest::IsFlat,
                        IsRagged = !std::is_same_v<Shape, Rectangle>;

  TileBounds Bounds;
  PlaneCounters Plane;
  RowNest Rows;
  ColumnNest Columns;
  TripNest Trips;
  Opening Open;
  Closing Close;
  Shape Part;
  /// The tile's trips, and those that all its outputs take.
  unsigned FirstTrip, EndTrip, SureFirst = 0, SureEnd = 0;
  /// If the sum is shared: where this block's part of the tile's corner goes.
  void *Partial = nullptr;

  /// Maps a position past the edge to one in the tile's first vector, at the
  /// same offset within the vector, so that the load can still be a wide one.
  static CULOOM_DEVICE unsigned within(unsigned Position, unsigned Size) {
    return Position < Size ? Position : least(Position % 8, Size - 1);
  }
  CULOOM_DEVICE auto output(unsigned Row, unsigned Column) const {
    return Plane + iterationAt(Rows, Bounds.Top + within(Row, Bounds.Rows)) +
           iterationAt(Columns, Bounds.Left + within(Column, Bounds.Columns));
  }
  CULOOM_DEVICE unsigned trips() const { return EndTrip - FirstTrip; }
  CULOOM_DEVICE bool isPart() const { return MaySplit && Partial; }

  CULOOM_DEVICE auto cover([[maybe_unused]] unsigned Row,
                           [[maybe_unused]] unsigned Column) const {
    if constexpr (IsRagged)
      return output(Row, Column).apply(Part.Covers);
    else
      return Cover(true);
  }
  /// Whether all outputs take these trips.
  CULOOM_DEVICE bool areSure(unsigned First, unsigned End) const {
    return !IsRagged ||
           (SureFirst <= FirstTrip + First && FirstTrip + End <= SureEnd);
  }
  CULOOM_DEVICE bool takes(unsigned Row, unsigned Column, unsigned Trip) const {
    const auto Own = cover(Row, Column);
    if constexpr (std::is_same_v<decltype(Own), const Cover>)
      return Own.Exists;
    else
      return Own.Exists && Own.First <= int(FirstTrip + Trip) &&
             int(FirstTrip + Trip) <= Own.Last;
  }

  /// Drops the trips that no output takes. Returns false if no output exists.
  /// All threads must call it.
  template <class Fragment> CULOOM_DEVICE bool narrow() {
    if constexpr (IsRagged) {
      // The trips that any output takes, and that all take. Negation makes each
      // a maximum.
      constexpr int None = -int(MaxTileIndex);
      int Ends[4] = {None, None, None, None};
      bool Any = false, All = true;
#pragma unroll
      for (unsigned Down = 0; Down < Fragment::Height; ++Down)
#pragma unroll
        for (unsigned Across = 0; Across < Fragment::Width; ++Across) {
          const TripCover Own =
              cover(Fragment::top() + Fragment::row(Down, Fragment::laneRow()),
                    Fragment::left() + Fragment::column(Across));
          Any |= Own.Exists;
          All &= Own.Exists;
          Ends[0] = most(Ends[0], Own.Exists ? -Own.First : None);
          Ends[1] = most(Ends[1], Own.Exists ? Own.Last : None);
          Ends[2] = most(Ends[2], Own.First);
          Ends[3] = most(Ends[3], -Own.Last);
        }
      if (!__syncthreads_or(Any))
        return false;
      SureEnd = __syncthreads_and(All) ? EndTrip : 0;
      if constexpr (!std::is_same_v<decltype(cover(0, 0)), Cover>) {
        maximizeInBlock(Ends);
        // A first trip that starts a slice keeps the loads aligned.
        EndTrip = least(EndTrip, unsigned(Ends[1] + 1));
        FirstTrip =
            least(most(FirstTrip, unsigned(-Ends[0]) / SliceTrips * SliceTrips),
                  EndTrip);
        SureFirst = unsigned(Ends[2]);
        SureEnd = least(SureEnd, unsigned(1 - Ends[3]));
      }
    }
    return true;
  }

  template <bool IsLeft> struct Locator {
    const Product &Whole;

    CULOOM_DEVICE auto operator()(unsigned Position, unsigned Trip) const {
      const auto Counters = iterationAt(Whole.Trips, Whole.FirstTrip + Trip);
      const auto Output =
          Whole.output(IsLeft ? Position : 0, IsLeft ? 0 : Position);
      if constexpr (!IsRagged)
        return detail::guarded(Output.apply(
            Whole.Open, TakeAddress<IsLeft, decltype(Counters)>{Counters}));
      else if constexpr (IsLeft)
        return (Output + Counters).apply(Whole.Part.InLeft);
      else
        return (Output + Counters).apply(Whole.Part.InRight);
    }
  };
  template <bool IsLeft>
  using Element = std::remove_const_t<std::remove_pointer_t<
      decltype(detail::anyValue<Locator<IsLeft>>()(0, 0).Address)>>;

  template <class Slice, bool IsLeft> CULOOM_DEVICE auto operand() const {
    return Operand<Slice, Locator<IsLeft>>({*this}, trips(), IsEven);
  }

  CULOOM_DEVICE auto start(unsigned Row, unsigned Column) const {
    return output(Row, Column).apply(Open, TakeStart());
  }

  template <class State, class First, class Second>
  CULOOM_DEVICE void step(unsigned Row, unsigned Column, unsigned Trip,
                          State &Carried, First Left, Second Right) const {
    const auto Counters = iterationAt(Trips, FirstTrip + Trip);
    output(Row, Column)
        .apply(Open, TakeStep<State, decltype(Counters), First, Second>{
                         Carried, Counters, Left, Right});
  }

  CULOOM_DEVICE bool exists(unsigned Row, unsigned Column) const {
    return Row < Bounds.Rows && Column < Bounds.Columns &&
           cover(Row, Column).Exists;
  }

  /// Passes a warp's results through \p Memory, so that neighbouring lanes
  /// finish neighbouring columns, in one copy of the user's statements.
  /// \p Fragment says which outputs a thread has:
  ///
  ///   Height, Width       its rows and columns
  ///   top(), left()       its warp's corner
  ///   LaneRows, laneRow() the rows of lanes in a warp, and which it is in
  ///   row(item, lane row), column(item)
  ///   Columns, Pitch      the warp's columns, without and with padding
  template <class Fragment, class State>
  CULOOM_DEVICE void
  finish(const State (&Sums)[Fragment::Height][Fragment::Width],
         void *Memory) const {
    State *Slab = static_cast<State *>(Memory) + threadIdx.x / WarpLanes *
                                                     Fragment::LaneRows *
                                                     Fragment::Pitch;
#pragma unroll 1
    for (unsigned Item = 0; Item < Fragment::Height; ++Item) {
#pragma unroll
      for (unsigned Down = 0; Down < Fragment::Height; ++Down)
        if (Down == Item)
#pragma unroll
          for (unsigned Across = 0; Across < Fragment::Width; ++Across)
            Slab[Fragment::laneRow() * Fragment::Pitch +
                 Fragment::column(Across)] = Sums[Down][Across];
      __syncwarp();
#pragma unroll 1
      for (unsigned Line = 0; Line < Fragment::LaneRows; ++Line)
#pragma unroll
        for (unsigned First = 0; First < Fragment::Columns;
             First += WarpLanes) {
          const unsigned Own = First + threadIdx.x % WarpLanes;
          const unsigned Row = Fragment::top() + Fragment::row(Item, Line);
          const unsigned Column = Fragment::left() + Own;
          if (!exists(Row, Column))
            continue;
          const State &Sum = Slab[Line * Fragment::Pitch + Own];
          if (isPart())
            static_cast<State *>(Partial)[Row * Columns.size() + Column] = Sum;
          else
            output(Row, Column).apply(Close, Sum);
        }
      __syncwarp();
    }
  }

  template <class Fragment, class State>
  CULOOM_DEVICE void
  begin(State (&Sums)[Fragment::Height][Fragment::Width]) const {
#pragma unroll
    for (unsigned Down = 0; Down < Fragment::Height; ++Down)
#pragma unroll
      for (unsigned Across = 0; Across < Fragment::Width; ++Across) {
        const unsigned Row = Fragment::top() +
                             Fragment::row(Down, Fragment::laneRow()),
                       Column = Fragment::left() + Fragment::column(Across);
        State &Own = Sums[Down][Across] = State();
        if constexpr (MaySplit)
          Own.Held.Head = Arithmetic<decltype(Own.Held.Head)>::zero();
        if (!isPart() && cover(Row, Column).Exists)
          Own = start(Row, Column);
      }
  }
};

/// The tile at \p Bounds, with all trips.
template <bool MaySplit, class PlaneNest, class RowNest, class ColumnNest,
          class TripNest, class Opening, class Closing, class Shape>
CULOOM_DEVICE auto productAt(const TileBounds &Bounds, PlaneNest Outer,
                             RowNest Rows, ColumnNest Columns, TripNest Trips,
                             Opening Open, Closing Close, Shape Part) {
  return Product<MaySplit, decltype(iterationAt(Outer, 0)), RowNest, ColumnNest,
                 TripNest, Opening, Closing, Shape>{
      Bounds, iterationAt(Outer, Bounds.Plane),
      Rows,   Columns,
      Trips,  Open,
      Close,  Part,
      0,      unsigned(Trips.size())};
}

/// Where a tile's corner is in a dense batch of matrices.
CULOOM_DEVICE Count cornerOf(const TileBounds &Bounds, const Planes &Sizes) {
  return (Bounds.Plane * Sizes.Rows + Bounds.Top) * Sizes.Columns + Bounds.Left;
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_TILE_PRODUCT_CUH
