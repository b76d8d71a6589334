//===- Team.cuh - The threads that share one output -----------------------===//
//
// A generated kernel is written once, for any team:
//
//   team.outputs(nest(rows), reducing(), [&](int r) {
//     float total = 0;                       // every thread of the team
//     team.loop(nest(cols), reducing(sumOf(total)), body, accesses...);
//     if (team.leader())                     // one thread, with the result
//       sums[r] = total;
//   });
//
// Without `outputs` the whole grid is one team. A team that spans blocks runs
// one loop, and after it only the leader has the result. `accesses` are
// described in BatchedAccess.cuh, and `reducing` in Reducers.cuh.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_TEAM_CUH
#define CULOOM_RUNTIME_DEVICE_TEAM_CUH

#include "BlockLayout.cuh"
#include "ColumnWalk.cuh"
#include "HeldRows.cuh"
#include "Reducers.cuh"
#include "RunWalk.cuh"
#include "Scan.cuh"
#include "Schedule.cuh"

namespace culoom::detail {

/// \p MayPeel says that the grid has no totals, which loop peeling would
/// regroup. \p PartBytes is the size of the kernel's largest partial result.
template <TeamKind Kind, bool MayPeel, unsigned PartBytes> class Team {
  static constexpr bool HasBlock = Kind & (ByBlocks | ByWideBlocks | ByColumns),
                        IsOneThread = Kind & (ByThreads | ByRuns);
  template <class Reducer>
  static constexpr bool Fits =
      Reducer::IsEmpty || sizeof(typename Reducer::Part) <= PartBytes;

public:
  static constexpr bool HasPrivateArrays = !(Kind & (ByColumns | ByRegisters)),
                        HoldsRows = Kind == ByRegisters;

  CULOOM_DEVICE Team(const Schedule &Chosen, const KernelScratch &Memory,
                     const BlockLayout *Placed = nullptr)
      : Chosen(Chosen), Memory(Memory), Placed(Placed),
        Threads(Chosen.Threads) {
    if constexpr (HasBlock) {
      // Blocks that run together take neighbouring memory.
      if (Kind == ByColumns) {
        const unsigned Teams = gridDim.x / Chosen.Parts;
        TeamNumber = blockIdx.x % Teams;
        Part = blockIdx.x / Teams;
      } else {
        TeamNumber = blockIdx.x / Chosen.Parts;
        Part = blockIdx.x % Chosen.Parts;
      }
    }
    IsLeader = leads();
  }

  CULOOM_DEVICE bool leader() const { return IsLeader; }

  /// Orders the team's earlier memory accesses before its later ones.
  CULOOM_DEVICE void sync() const {
    if (spansWarps())
      __syncthreads();
    else if constexpr (!IsOneThread)
      __syncwarp(LaneGroup(Threads).Mask);
  }

  /// Runs \p Body for this team's share of \p Loops. \p Totals are accumulated
  /// over all outputs, and end in the grid's one leader.
  /// \p Length gives the trips of an output's loop, where those are data.
  template <class LoopNest, class Reducer, class Action,
            class Measure = std::nullptr_t>
  CULOOM_DEVICE void outputs(const LoopNest &Given, Reducer Totals, Action Body,
                             [[maybe_unused]] Measure Length = {}) {
    static_assert(!Reducer::InOrder && Fits<Reducer>);
    const auto Loops = asNest(Given);
    if (blockIdx.x || threadIdx.x)
      Totals.clear();
    if constexpr (Kind == ByColumns) {
      visitColumns(Loops, Body);
    } else if constexpr (Kind == ByLengths) {
      visitByLengths(Loops, Body, Length);
    } else {
      const unsigned PerBlock = HasBlock ? 1 : quotient(blockDim.x, size());
      const Count Step = Count(gridDim.x / parts()) * PerBlock;
      const Count Size = Loops.size();
#pragma unroll 1
      for (Count Output = HasBlock ? TeamNumber
                                   : Count(blockIdx.x) * PerBlock +
                                         quotient(threadIdx.x, size());
           Output < Size; Output += Step) {
        IsLeader = leads();
        Loops.visit(Output, Body);
      }
    }
    if constexpr (!Reducer::IsEmpty)
      IsLeader = finishBlocks(
          {Memory.Totals, Memory.Tickets, blockIdx.x, gridDim.x}, Totals);
  }

  /// Shares the iterations of \p Loops among the team. \p Body takes the
  /// counters, then the element of each of \p Accesses.
  template <class LoopNest, class Reducer, class Action, class... Sources>
  CULOOM_DEVICE void loop(const LoopNest &Given, Reducer Reduce, Action Body,
                          Sources... Accesses) {
    static_assert(Fits<Reducer>);
    const auto Loops = asNest(Given);
    if (!IsLeader)
      Reduce.clear();
    if constexpr (Kind == ByColumns)
      walkColumns(Loops, Reduce, Body, Accesses...);
    else if constexpr (Kind & (ByRuns | ByLengths | ByRegisters) &&
                       decltype(Loops)::IsFlat)
      walkFlat(Loops.Last, Reduce, Body, Accesses...);
    else
      walkRows(Loops, Reduce, Body, Accesses...);
    if constexpr (!Reducer::IsEmpty)
      finish(Reduce);
  }

  /// As `loop`, with a nested team of lanes for each iteration. \p Body takes
  /// that team, then the counters.
  template <class LoopNest, class Reducer, class Action>
  CULOOM_DEVICE void loopOfTeams(const LoopNest &Loops, Reducer Reduce,
                                 Action Body) {
    static_assert(Fits<Reducer> && !Reducer::InOrder && Kind != ByColumns);
    if (!IsLeader)
      Reduce.clear();
    Schedule Inner;
    Inner.Threads = Inner.Width = least(Chosen.InnerLanes, size());
    Inner.Grains = 4 * VectorBytes;
    Team<ByLanes, false, PartBytes> Lanes(Inner, Memory);
    const unsigned Groups = quotient(size(), Inner.Threads);
    const Count Size = Loops.size();
#pragma unroll 1
    for (Count Trip = Part * Groups + quotient(rank(), Inner.Threads);
         Trip < Size; Trip += Count(parts()) * Groups)
      Loops.visit(Trip, [&](auto... Counters) { Body(Lanes, Counters...); });
    if constexpr (!Reducer::IsEmpty)
      finish(Reduce);
  }

  /// A prefix scan: \p Body reads the accumulators that it updates. \p Update
  /// has only the body's updates, and gets copies of the accessed elements.
  template <class LoopNest, class Reducer, class Updates, class Action,
            class... Sources>
  CULOOM_DEVICE void scan(const LoopNest &Loops, Reducer Reduce,
                          [[maybe_unused]] Updates Update, Action Body,
                          Sources... Accesses) {
    if constexpr (IsOneThread) {
      auto Nothing = reducing();
      walkRows(Loops, Nothing, Body, Accesses...);
    } else {
      scanInTeam<HasBlock, PartBytes>(size(), Loops, Reduce, Update, Body,
                                      Accesses...);
    }
  }
  /// As `scan`, by all the grid's blocks.
  template <class LoopNest, class Reducer, class Updates, class Action,
            class... Sources>
  CULOOM_DEVICE void scanGrid(const LoopNest &Loops, Reducer Reduce,
                              Updates Update, Action Body,
                              Sources... Accesses) {
    static_assert(Fits<Reducer>);
    IsLeader = scanInGrid<true, PartBytes>(Memory.Pass, Loops, Reduce, Update,
                                           Body, Accesses...);
  }
  /// As `scanGrid`, without the fences that a compaction in place needs. No
  /// iteration may write what an earlier one has read.
  template <class LoopNest, class Reducer, class Updates, class Action,
            class... Sources>
  CULOOM_DEVICE void scanGridOutOfPlace(const LoopNest &Loops, Reducer Reduce,
                                        Updates Update, Action Body,
                                        Sources... Accesses) {
    static_assert(Fits<Reducer>);
    IsLeader = scanInGrid<false, PartBytes>(Memory.Pass, Loops, Reduce, Update,
                                            Body, Accesses...);
  }

  /// The number of the team's threads in this block.
  CULOOM_DEVICE unsigned size() const { return IsOneThread ? 1 : Threads; }
  CULOOM_DEVICE unsigned rank() const {
    if constexpr (Kind == ByColumns)
      return quotient(threadIdx.x, Chosen.Width);
    else
      return HasBlock ? threadIdx.x : threadIdx.x & (size() - 1);
  }

  CULOOM_DEVICE Count privateBytes(unsigned Number) const {
    return Placed->Starts[Number + 1] - Placed->Starts[Number];
  }
  CULOOM_DEVICE char *privateArray(unsigned Number) const {
    const Count Bytes = Placed->Starts[MaxPrivateArrays];
    // A block's size need not be a power of two.
    const unsigned Teams =
                       Kind == ByWideBlocks ? 1 : quotient(blockDim.x, size()),
                   Own =
                       Kind == ByWideBlocks ? 0 : quotient(threadIdx.x, size());
    char *Block = Placed->Spill
                      ? Placed->Spill + Count(blockIdx.x) * Teams * Bytes
                      : dynamicShared();
    return Block + Own * Bytes + Placed->Starts[Number];
  }
  /// Loads a row cache that is in registers, or stores it.
  template <bool Loads, class Element>
  CULOOM_DEVICE void moveRow(unsigned Number, const Element *Row,
                             unsigned Length) {
    Held.template move<Loads>(Number, const_cast<Element *>(Row),
                              {rank(), Threads, Length});
  }
  CULOOM_DEVICE const BlockLayout::BinWindow &bins(unsigned Number) const {
    return Placed->Bins[Number];
  }

private:
  /// nvcc can't know that the divisor is a power of two.
  static CULOOM_DEVICE unsigned quotient(unsigned Amount, unsigned PowerOfTwo) {
    return Amount >> (31 - __clz(int(PowerOfTwo)));
  }

  CULOOM_DEVICE unsigned parts() const { return HasBlock ? Chosen.Parts : 1; }

  CULOOM_DEVICE bool spansWarps() const {
    return HasBlock || (Kind == ByRegisters && Threads > WarpLanes);
  }

  CULOOM_DEVICE bool leads() const {
    return Active && Part == 0 && rank() == 0;
  }

  /// Gives each column of the block an output. The last dimension is padded to
  /// whole quads. Threads past the end must still reach the barriers, so they
  /// repeat the last output without effect. That output belongs to their block,
  /// so no other block changes what they read.
  template <class LoopNest, class Action>
  CULOOM_DEVICE void visitColumns(const LoopNest &Loops, Action &Body) {
    using Index = typename LoopNest::Index;
    const Count Columns = Loops.Last.Trips, Rows = Loops.Lead.size();
    const Count Pitch = paddedColumns(Columns, Chosen.Width);
    const Count Step = Count(gridDim.x / Chosen.Parts) * Chosen.Width;
#pragma unroll 1
    for (Count First = Count(TeamNumber) * Chosen.Width; First < Rows * Pitch;
         First += Step) {
      const Count Linear = First + (threadIdx.x & (Chosen.Width - 1));
      const Count Row = LoopNest::IsFlat ? 0 : Linear / Pitch;
      const Count Column = Linear - Row * Pitch;
      Active = Row < Rows && Column < Columns;
      InFullQuad =
          Active && Chosen.Width >= Quad && (Column | (Quad - 1)) < Columns;
      IsLeader = leads();
      Loops.Lead.visit(least(Row, Rows - 1), Body,
                       Loops.Last.at(Index(Active ? Column : Columns - 1)));
    }
  }

  /// A warp takes some outputs at a time, and sizes their teams by their mean
  /// length. One long row among short ones so gets many lanes.
  template <class LoopNest, class Action, class Measure>
  CULOOM_DEVICE void visitByLengths(const LoopNest &Loops, Action &Body,
                                    Measure Length) {
    constexpr Count Longest = 1 << 20;
    const unsigned Lane = threadIdx.x % WarpLanes, Share = Chosen.Width;
    const Count Size = Loops.size(), Warps = BlockThreads / WarpLanes;
#pragma unroll 1
    for (Count First = (blockIdx.x * Warps + threadIdx.x / WarpLanes) * Share;
         First < Size; First += gridDim.x * Warps * Share) {
      const unsigned Rows = unsigned(least(Size - First, Count(Share)));
      unsigned Trips = 0;
      if (Lane < Rows)
        Loops.visit(First + Lane, [&](auto... Counters) {
          Trips = unsigned(least(Length(Counters...), Longest));
        });
      const unsigned Wanted =
          most(quotient(sumInWarp(Trips), Share * Chosen.Grains),
               quotient(WarpLanes, Share));
      Threads = least(1u << (31 - __clz(int(Wanted))), WarpLanes);
#pragma unroll 1
      for (unsigned Row = quotient(Lane, Threads); Row < Rows;
           Row += quotient(WarpLanes, Threads)) {
        IsLeader = leads();
        Loops.visit(First + Row, Body);
      }
    }
  }

  /// The walks that need no chunks.
  template <class Counter, class Reducer, class Action, class... Sources>
  CULOOM_DEVICE void walkFlat(const Range<Counter> &Loop,
                              [[maybe_unused]] Reducer &Reduce, Action &Body,
                              const Sources &...Accesses) {
    using Index = typename Range<Counter>::Index;
    const auto Step = [&](Index Trip, auto &...Values) {
      Body(Loop.at(Trip), Values...);
    };
    if constexpr (Kind == ByRuns) {
      walkRun(Loop.Trips, Chosen.RunBytes, Step, inRow(Accesses, Loop)...);
    } else if constexpr (Kind == ByRegisters) {
      walkHeld(Held, {rank(), Threads, unsigned(Loop.Trips)}, Reduce, Step,
               inRow(Accesses, Loop)...);
    } else {
      static_assert(!Reducer::InOrder);
      walkStrided(rank(), Threads, Loop.Trips, Step, inRow(Accesses, Loop)...);
    }
  }

  /// Cuts each row of \p Loops into chunks, and distributes them among
  /// \p Walkers: cyclically, or in contiguous blocks if \p InOrder. Calls
  /// \p Walk with a chunk's first trip, its length and the counters of its row.
  /// A walker has \p Grain lanes.
  template <bool InOrder, class LoopNest, class Action>
  CULOOM_DEVICE void distribute(const LoopNest &Loops, unsigned Walker,
                                unsigned Walkers, unsigned Grain,
                                Action Walk) const {
    using Index = typename LoopNest::Index;
    using Unit = std::conditional_t<LoopNest::IsFlat, Index, Count>;
    const Index Length = Grain * Chosen.Grains;
    const Index Trips = Loops.Last.Trips;
    const Index PerRow =
        Trips <= Length ? Index(Trips > 0) : divideUp(Trips, Length);
    const Unit Chunks = Unit(Loops.Lead.size()) * PerRow;
    const Unit Share = InOrder ? divideUp(Chunks, Unit(Walkers)) : 0;
    const Unit End = InOrder ? least(Chunks, (Walker + 1) * Share) : Chunks;
#pragma unroll 1
    for (Unit Chunk = InOrder ? Walker * Share : Walker; Chunk < End;
         Chunk += InOrder ? 1 : Walkers) {
      const Unit Row = LoopNest::IsFlat ? 0
                       : PerRow == 1    ? Chunk
                                        : Chunk / PerRow;
      const Index Begin = Index(Chunk - Row * PerRow) * Length;
      Loops.Lead.visit(Row, [&](auto... Lead) {
        Walk(Begin, least(Length, Trips - Begin), Lead...);
      });
    }
  }

  template <class LoopNest, class Reducer, class Action, class... Sources>
  CULOOM_DEVICE void walkRows(const LoopNest &Loops, Reducer &Reduce,
                              Action &Body, const Sources &...Accesses) const {
    using Index = typename LoopNest::Index;
    // Shuffles are quicker with a mask that is a constant.
    const LaneGroup Group(IsOneThread                    ? 1
                          : HasBlock && LoopNest::IsFlat ? WarpLanes
                                                         : Chosen.Width);
    const unsigned PerBlock = IsOneThread ? 1 : quotient(Threads, Group.Width);
    const auto EndLine = [&](int Line, bool IsLast) {
      if constexpr (!IsOneThread)
        Reduce.endLine(Group, Line, IsLast);
    };
    const auto Walk = [&](Index Begin, Index Length, auto... Lead) {
      walkRow<Reducer::IsEmpty && MayPeel>(
          Group, Begin, Length, Loops.Last.Trips, Chosen.Grains,
          [&](Index Trip, auto &...Values) {
            Body(Lead..., Loops.Last.at(Trip), Values...);
          },
          EndLine, inRow(Accesses, Loops.Last, Lead...)...);
    };
    distribute<Reducer::InOrder>(
        Loops, Part * PerBlock + quotient(rank(), Group.Width),
        parts() * PerBlock, Group.Width, Walk);
    Reduce.endWalk(Group);
  }

  template <class LoopNest, class Reducer, class Action, class... Sources>
  CULOOM_DEVICE void walkColumns(const LoopNest &Loops, Reducer &, Action &Body,
                                 const Sources &...Accesses) const {
    using Index = typename LoopNest::Index;
    const LaneGroup Group(least(Chosen.Width, WarpLanes));
    const auto Walk = [&](Index Begin, Index Length, auto... Lead) {
      walkColumn(
          Group, Active, InFullQuad, Begin, Length,
          [&](Index Trip, auto &...Values) {
            Body(Lead..., Loops.Last.at(Trip), Values...);
          },
          inRow(Accesses, Loops.Last, Lead...)...);
    };
    distribute<Reducer::InOrder>(Loops, Part * Chosen.Threads + rank(),
                                 Chosen.Parts * Chosen.Threads, 1, Walk);
  }

  /// Combines the parts of whole blocks. Returns whether this thread leads the
  /// code after the loop.
  template <class Reducer>
  static CULOOM_DEVICE bool finishBlocks(const PartialResults &Place,
                                         Reducer &Reduce) {
    shareInBlock<PartBytes, MostThreads<Kind>>(Reduce);
    if (Place.Blocks > 1) {
      if (!publishPart(Place, 1, Reduce))
        return false;
      shareInBlock<PartBytes, MostThreads<Kind>>(Reduce);
    }
    return threadIdx.x == 0;
  }

  template <class Reducer> CULOOM_DEVICE void finish(Reducer &Reduce) {
    if constexpr (Kind & (ByLanes | ByLengths | ByRegisters)) {
      if constexpr (Kind == ByRegisters)
        if (spansWarps())
          return shareInBlock<PartBytes, BlockThreads>(Reduce);
      shareInLanes(LaneGroup(Threads), Reduce);
    } else if constexpr (HasBlock) {
      const unsigned Columns = Kind == ByColumns ? Chosen.Width : 1;
      const PartialResults Place{
          Memory.Parts + Count(TeamNumber) * Chosen.Parts * Columns *
                             sizeof(typename Reducer::Part),
          Memory.Tickets + 1 + TeamNumber, Part, Chosen.Parts};
      if constexpr (Kind != ByColumns) {
        IsLeader = finishBlocks(Place, Reduce);
      } else {
        shareInColumns<PartBytes>(Columns, Reduce);
        const bool IsLast =
            Chosen.Parts == 1 || publishPart(Place, Columns, Reduce);
        if (IsLast && Chosen.Parts > 1)
          shareInColumns<PartBytes>(Columns, Reduce);
        IsLeader = IsLast && Active && rank() == 0;
      }
    }
  }

  const Schedule &Chosen;
  const KernelScratch &Memory;
  const BlockLayout *Placed;
  std::conditional_t<HoldsRows, HeldRows, bool> Held;
  unsigned Threads, TeamNumber = 0, Part = 0;
  bool Active = true, InFullQuad = false, IsLeader;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_DEVICE_TEAM_CUH
