//===- Scan.cuh - Prefix scans, by decoupled look-back --------------------===//
//
// A scan is a loop that reads what it has accumulated. A team takes a tile of
// trips at a time, and holds its elements in registers. In a first run, each
// thread makes only the updates, on its vectors. The team then computes the
// exclusive prefix of each vector. In a second run, each thread runs the whole
// body from that prefix.
//
// The grid's blocks take tiles in order. A tile publishes its aggregate, and
// then its inclusive prefix, which it finds by looking back to a tile that has
// a prefix. It adds the aggregates between from left to right, so how far it
// had to look changes no bit. This is Merrill and Garland's decoupled
// look-back.
//
// In a compaction in place, a tile overwrites what earlier tiles read. There a
// tile publishes with release order, and looks back with acquire order.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_SCAN_CUH
#define CULOOM_RUNTIME_DEVICE_SCAN_CUH

#include "RowWalk.cuh"
#include "Schedule.cuh"
#include "StagedStores.cuh"

namespace culoom {

/// The element of \p Access in a loop's first trip, or zero if there is no
/// trip.
template <class LoopNest, class Source>
CULOOM_DEVICE auto loadFirst(const LoopNest &Loops, const Source &Access) {
  using Element = std::decay_t<decltype(*Access.Locate(Loops.Last.at(0)))>;
  return Loops.Last.Trips ? *Access.Locate(Loops.Last.at(0)) : Element();
}

namespace detail {

/// A team's tiles are shorter than the grid's, so that short rows fill them.
template <bool IsGrid, class Part, class... Sources>
CULOOM_SHARED constexpr int scanLines() {
  constexpr int Vector = vectorLength<Sources...>();
  constexpr int Bytes =
      int(sizeof(Part)) / Vector +
      (0 + ... +
       (IsStaged<ElementOf<Sources>> ? 0 : int(sizeof(ElementOf<Sources>))));
  constexpr int Most = IsGrid ? MostScanTrips : MostScanTrips / 2;
  return most(1, (Bytes <= 12   ? Most
                  : Bytes <= 24 ? Most / 2
                                : FewestScanTrips) /
                     Vector);
}

/// What tiles have published. Each 32 bits of a sum share a 64-bit word with
/// its kind, so the sum itself needs no fence. With \p Orders, what a block did
/// before it published comes before what a later tile's block does after it
/// looked back.
template <bool Orders, class Part> class TileStates {
  static constexpr unsigned Length = (sizeof(Part) + 3) / 4;

public:
  enum Kind : unsigned { Missing, Aggregate, Prefix };

  CULOOM_DEVICE explicit TileStates(Count *Words) : Words(Words) {}

  CULOOM_DEVICE void publish(Count Tile, Kind Holds, const Part &Sum) const {
    unsigned Own[Length] = {};
    memcpy(Own, &Sum, sizeof Sum);
    if constexpr (Orders)
      __threadfence();
#pragma unroll
    for (unsigned Word = 0; Word < Length; ++Word)
      asm volatile(
          "st.relaxed.gpu.b64 [%0], %1;" ::"l"(Words + Tile * Length + Word),
          "l"(Count(Holds) << 32 | Own[Word])
          : "memory");
  }

  /// Returns, in all of a warp's lanes, the sum of the tiles before \p Tile.
  template <class Reducer>
  CULOOM_DEVICE Part lookBack(Count Tile, Reducer &Reduce, Part Sum) const {
    // Each lane keeps a tile of each window of 32. In the farthest window the
    // warp waits for a prefix, which the tiles before it don't depend on.
    constexpr int Windows = sizeof(Part) <= 8 ? 4 : sizeof(Part) <= 16 ? 2 : 1;
    Uninitialized<Part> Own[Windows];
    unsigned Known = 0;
    int Farthest = 0;
#pragma unroll
    for (int Window = 0; Window < Windows; ++Window) {
      Own[Window].Value = Sum;
      if (Known)
        continue;
      Farthest = Window;
      // Tile 0 always has a prefix, so no window is wholly before it.
      const Count Back =
          Count(Window + 1) * WarpLanes - threadIdx.x % WarpLanes;
      Kind Holds = Aggregate;
      do {
        if (Back <= Tile)
          Holds = read(Tile - Back, Own[Window].Value);
        Known = __ballot_sync(~0u, Holds == Prefix);
      } while (__any_sync(~0u, Holds == Missing) ||
               (Window == Windows - 1 && !Known));
    }
#pragma unroll
    for (int Window = Windows - 1; Window >= 0; --Window) {
      if (Window > Farthest)
        continue;
      const auto Of = [&](int Lane) {
        return shuffled(Own[Window].Value, [&](unsigned Word) {
          return __shfl_sync(~0u, Word, Lane);
        });
      };
      int From = 0;
      if (Window == Farthest)
        Sum = Of((From = 32 - __clz(int(Known))) - 1);
#ifdef __NVCC__ // Clang can't, and would warn.
#pragma unroll 4
#endif
      for (; From < int(WarpLanes); ++From)
        Sum = Reduce.combine(Sum, Of(From));
    }
    if constexpr (Orders) {
      __threadfence();
      __syncwarp();
    }
    return Sum;
  }

  CULOOM_DEVICE Kind read(Count Tile, Part &Sum) const {
    unsigned Own[Length], Kinds = 0;
    bool IsTorn = false;
#pragma unroll
    for (unsigned Word = 0; Word < Length; ++Word) {
      Count Both;
      asm volatile("ld.relaxed.gpu.b64 %0, [%1];"
                   : "=l"(Both)
                   : "l"(Words + Tile * Length + Word)
                   : "memory");
      IsTorn |= Word > 0 && Kinds != unsigned(Both >> 32);
      Kinds = unsigned(Both >> 32);
      Own[Word] = unsigned(Both);
    }
    memcpy(static_cast<void *>(&Sum), Own, sizeof Sum);
    return IsTorn ? Missing : Kind(Kinds);
  }

private:
  Count *Words;
};

/// The first run gets copies of the elements, so that its stores have no
/// effect. It gets the memos themselves, which carry values to the second run.
template <class Element>
CULOOM_DEVICE std::conditional_t<IsMemo<Element>, Element &, Element>
forFirstRun(Element &Own) {
  return Own;
}

/// Scans \p Length trips, which may be none, of the \p Remaining that the loop
/// has left, with a lane group. \p Link takes the group's aggregate, and
/// returns its exclusive prefix.
template <bool IsGrid, int Vector, int Lines, class Reducer, class Updates,
          class Action, class Linker, class... Cursors>
CULOOM_DEVICE void
scanChunk(const LaneGroup &Group, int Length, int Remaining, Reducer &Reduce,
          const typename Reducer::Part &Identity, Updates Update, Action Body,
          Linker Link, Cursors... Accesses) {
  using Part = typename Reducer::Part;
  const int Pitch = int(Group.Width) * Vector, Own = int(Group.Lane) * Vector;
  const auto Up = [&](const Part &Given, unsigned Distance) {
    return shuffled(Given, [&](unsigned Word) {
      return __shfl_up_sync(Group.Mask, Word, Distance, int(Group.Width));
    });
  };
  Part Sum = Identity;
  Uninitialized<Part> Before[Lines];

  // Most of a grid's chunks are full, and have code of their own with no tests.
  const auto RunUpdates = [&](auto Fullness) {
    constexpr bool IsFull = decltype(Fullness)::value;
    if constexpr (IsFull)
      (Accesses.start(Group), ...);
#pragma unroll
    for (int Line = 0; Line < Lines; ++Line) {
      [[maybe_unused]] const int Position = Line * Pitch + Own;
      Before[Line].Value = Identity;
      if constexpr (IsFull)
        (Accesses.fetch(Line, Position), ...);
      else
        (Accesses.fetchEdge(Line, Position, Length - Position), ...);
    }
    if constexpr (IsFull)
      (Accesses.unpack(Group), ...);
#pragma unroll
    for (int Line = 0; Line < Lines; ++Line) {
      if (!IsFull && Line * Pitch >= Length)
        break;
      const int Position = Line * Pitch + Own;
      Reduce.set(Identity);
#pragma unroll
      for (int Item = 0; Item < Vector; ++Item)
        if (IsFull || Position + Item < Length)
          [&](auto &&...Copies) {
            Update(Position + Item, Copies...);
          }(forFirstRun(Accesses.Values[Line][Item])...);
      Part Inclusive = Reduce.get();
      for (unsigned Distance = 1; Distance < Group.Width; Distance *= 2)
        if (const Part Left = Up(Inclusive, Distance); Group.Lane >= Distance)
          Inclusive = Reduce.combine(Left, Inclusive);
      const Part Left = Up(Inclusive, 1);
      Before[Line].Value = Group.Lane ? Reduce.combine(Sum, Left) : Part(Sum);
      Sum = Reduce.combine(Sum, shuffled(Inclusive, [&](unsigned Word) {
                             return __shfl_sync(Group.Mask, Word,
                                                int(Group.Width - 1),
                                                int(Group.Width));
                           }));
    }
  };
  const auto RunBody = [&](auto Fullness, const Part &Start) {
    constexpr bool IsFull = decltype(Fullness)::value;
#pragma unroll
    for (int Line = 0; Line < Lines; ++Line) {
      if (!IsFull && Line * Pitch >= Length)
        break;
      const int Position = Line * Pitch + Own;
      Reduce.set(Reduce.combine(Start, Before[Line].Value));
#pragma unroll
      for (int Item = 0; Item < Vector; ++Item)
        if (IsFull || Position + Item < Length)
          Body(Position + Item, Accesses.Values[Line][Item]...);
      if constexpr (IsFull)
        (Accesses.storeLine(Line, Position), ...);
      else
        (Accesses.store(Line, Position, Length - Position), ...);
      (storeStaged(Accesses.Values[Line]), ...);
    }
  };

  const std::bool_constant<IsGrid> MayBeFull{};
  const bool IsFull =
      IsGrid && Remaining >= Lines * Pitch +
                                 ((Accesses.readsAhead() || ...) ? Vector : 0);
  IsFull ? RunUpdates(MayBeFull) : RunUpdates(std::false_type());
  const Part Start = Link(Sum);
  IsFull ? RunBody(MayBeFull, Start) : RunBody(std::false_type(), Start);
}

/// Scans tiles with \p Threads threads. \p Next gives each tile's first trip,
/// until that reaches \p End. \p Join takes a tile's aggregate, and returns its
/// exclusive prefix.
template <bool IsBlock, bool IsGrid, unsigned PartBytes, class LoopNest,
          class Reducer, class Updates, class Action, class TileSource,
          class Joiner, class... Sources>
CULOOM_DEVICE void scanTiles(unsigned Threads, const LoopNest &Loops, Count End,
                             Reducer &Reduce, Updates &Update, Action &Body,
                             TileSource Next, Joiner Join,
                             const Sources &...Rows) {
  using Part = typename Reducer::Part;
  using Index = typename LoopNest::Index;
  constexpr int Vector = vectorLength<Sources...>(),
                Lines = scanLines<IsGrid, Part, Sources...>();
  const LaneGroup Group(IsBlock ? WarpLanes : Threads);
  const unsigned Warp = IsBlock ? threadIdx.x / WarpLanes : 0,
                 Share = Group.Width * Vector * Lines,
                 TileTrips = Threads * Vector * Lines;
  Reduce.clear();
  const Part Identity = Reduce.get();

#pragma unroll 1
  for (Count Tile = Next(TileTrips); Tile < End; Tile = Next(TileTrips)) {
    const Count Begin = least(Tile + Count(Warp) * Share, End);
    const auto Link = [&](const Part &Own) {
      if constexpr (IsBlock) {
        const WarpParts<PartBytes, Part> ByWarp(Own);
        Part Earlier = Identity, Sum = Identity;
        for (unsigned Each = 0; Each < Threads / WarpLanes; ++Each) {
          Earlier = Each == Warp ? Sum : Earlier;
          Sum = Reduce.combine(Sum, ByWarp[Each]);
        }
        return Reduce.combine(Join(Tile, TileTrips, Sum), Earlier);
      } else {
        // In place, a lane overwrites what others have read.
        __syncwarp(Group.Mask);
        return Join(Tile, TileTrips, Own);
      }
    };
    const auto At = [&](auto &Run) {
      return [&](int Position, auto &...Values) {
        Loops.visit(Begin + Position,
                    [&](auto... Counters) { Run(Counters..., Values...); });
      };
    };
    scanChunk<IsGrid, Vector, Lines>(
        Group, int(least(End - Begin, Count(Share))),
        int(least(End - Begin, Count(Share + Vector))), Reduce, Identity,
        At(Update), At(Body), Link,
        RowCursor<Vector, Lines, Index, Sources>(Rows, Index(Begin))...);
  }
}

/// A scan by one team, which leaves the result in all its threads.
template <bool IsBlock, unsigned PartBytes, class LoopNest, class Reducer,
          class Updates, class Action, class... Sources>
CULOOM_DEVICE void scanInTeam(unsigned Threads, const LoopNest &Loops,
                              Reducer &Reduce, Updates &Update, Action &Body,
                              const Sources &...Accesses) {
  using Part = typename Reducer::Part;
  Part Running = Reduce.get();
  Count Done = 0;
  scanTiles<IsBlock, false, PartBytes>(
      Threads, Loops, Loops.size(), Reduce, Update, Body,
      [&](unsigned Trips) { return (Done += Trips) - Trips; },
      [&](Count, unsigned, const Part &Sum) {
        const Part Before = Running;
        Running = Reduce.combine(Running, Sum);
        if constexpr (IsBlock)
          __syncthreads();
        return Before;
      },
      inRow(Accesses, Loops.Last)...);
  Reduce.set(Running);
}

/// Returns whether this thread has the result. It is in the last block to
/// finish, since the others read the start values that the result replaces.
template <bool IsInPlace, unsigned PartBytes, class LoopNest, class Reducer,
          class Updates, class Action, class... Sources>
CULOOM_DEVICE bool scanInGrid(const ScanPass &Pass, const LoopNest &Loops,
                              Reducer &Reduce, Updates &Update, Action &Body,
                              const Sources &...Accesses) {
  using Part = typename Reducer::Part;
  using States = TileStates<IsInPlace, Part>;
  __shared__ unsigned Ticket;
  Part Running = Reduce.get();
  const States All(Pass.States + 1);
  unsigned Taken = 0, TileTrips = 1;
  scanTiles<true, true, PartBytes>(
      BlockThreads, Loops, Pass.End, Reduce, Update, Body,
      [&](unsigned Trips) {
        TileTrips = Trips;
        if (threadIdx.x == 0)
          Ticket = Pass.States ? unsigned(atomicAdd(Pass.States, Count(1)))
                               : Taken++;
        __syncthreads();
        return Pass.Begin + Count(Ticket) * Trips;
      },
      [&](Count Trip, unsigned Trips, const Part &Sum) {
        const Count Tile = (Trip - Pass.Begin) / Trips;
        Part Before = Running;
        if (threadIdx.x < WarpLanes) {
          if (Pass.States && Tile > 0) {
            if (threadIdx.x == 0)
              All.publish(Tile, States::Aggregate, Sum);
            Before = All.lookBack(Tile, Reduce, Sum);
          } else if (Tile == 0 && Pass.Begin > 0) {
            Before = *static_cast<const Part *>(Pass.Carry);
          }
          Running = Reduce.combine(Before, Sum);
          if (threadIdx.x == 0 && Pass.States)
            All.publish(Tile, States::Prefix, Running);
        }
        return WarpParts<PartBytes, Part>::ofFirst(Before);
      },
      inRow(Accesses, Loops.Last)...);
  if (threadIdx.x)
    return false;
  if (Pass.States) {
    __threadfence();
    if (atomicAdd(Pass.States, Count(1) << 32) >> 32 != gridDim.x - 1)
      return false;
    __threadfence();
    All.read((Pass.End - Pass.Begin - 1) / TileTrips, Running);
    *static_cast<Part *>(Pass.Carry) = Running;
  }
  Reduce.set(Running);
  return true;
}

} // namespace detail
} // namespace culoom

#endif // CULOOM_RUNTIME_DEVICE_SCAN_CUH
