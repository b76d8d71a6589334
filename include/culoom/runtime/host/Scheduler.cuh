//===- Scheduler.cuh - From a launch's sizes to its schedule --------------===//
//
// Chooses how many threads share an output, and the grid. The choice depends on
// sizes, strides, the GPU and the kernel's code, and never on addresses, so a
// floating-point reduction is grouped alike in every run.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_SCHEDULER_CUH
#define CULOOM_RUNTIME_HOST_SCHEDULER_CUH

#include "../device/Schedule.cuh"
#include "Shape.cuh"
#include "Tuning.cuh"

namespace culoom::detail {

/// The largest power of two up to \p Amount, within [1, Limit]. The limit is
/// one too.
inline unsigned floorPowerOfTwo(Count Amount, unsigned Limit) {
  if (Amount >= Limit)
    return Limit;
  return 1u << (31 - __builtin_clz(unsigned(Amount) | 1));
}
inline unsigned ceilPowerOfTwo(Count Amount, unsigned Limit) {
  return floorPowerOfTwo(Amount ? 2 * Amount - 1 : 0, Limit);
}

/// Chooses a kernel's schedule.
class Scheduler {
public:
  /// The scratch memory holds \p MaxParts parts and \p Tickets tickets, and a
  /// block has \p Shared bytes for its teams.
  Scheduler(const Shape &Work, unsigned Flags, bool Reduces,
            unsigned Processors, Count MaxParts, Count Tickets, Count Shared)
      : Work(Work), Flags(Flags), Reduces(Reduces), Processors(Processors),
        MaxParts(MaxParts), Tickets(Tickets), Shared(Shared) {}

  Schedule chooseTeam() {
    if (Flags & Scans)
      return {ByBlocks, 1, BlockThreads, BlockThreads};
    const bool HasRows = Flags & (ByThreads | ByLanes | ByBlocks);
    if (Flags & ByColumns && (Work.IsColumnMajor || !HasRows))
      return columns();
    Row = measureRows();
    Schedule Result;
    // The grid is one team, whose warps each walk a long row.
    if (Work.Outputs == 1 && Flags & ByBlocks && !(Flags & HasRooms) &&
        Work.InnerTrips == 1 && Row.PerRow >= WarpLanes * Row.Few)
      return {ByBlocks, 1, BlockThreads, BlockThreads, 1, WarpLanes};
    if (!(Flags & ByLengths && byLengths(Result)) &&
        !(Flags & ByRegisters && byRegisters(Result)) &&
        !(Flags & ByRuns && byRuns(Result))) {
      sizeTeam(Result);
      chooseKind(Result);
    }
    return Result;
  }

  /// Whether the grid is to be one wave, so that no block runs alone at the
  /// end. That is where blocks leave partial results.
  bool needsOccupancy(const Schedule &Chosen) const {
    return Flags & (HasTotals | Scans) ||
           (Flags & Splits && Chosen.Kind & (ByBlocks | ByColumns) &&
            (Reduces || Work.Histograms));
  }

  /// Sets the blocks, their size, and a thread's chunk. \p Fitting blocks run
  /// on a multiprocessor at once.
  void sizeGrid(Schedule &Result, unsigned Fitting) {
    Resident = Fitting;
    if (Result.Kind == ByColumns)
      sizeColumnGrid(Result);
    else if (!(Flags & Scans))
      sizeRowGrid(Result);
  }

private:
  /// One output's work, counted in vectors.
  struct RowWork {
    /// The elements in a vector, and the vectors in a row and in all rows.
    Count Vector, PerRow, Vectors;
    /// The fewest vectors that are worth a thread: on a busy GPU, and in this
    /// launch.
    Count Few, Least;
    /// The size of a team's private arrays.
    Count PrivateBytes;
  };

  RowWork measureRows() const {
    const bool IsThin =
        !Reduces && Work.Outputs * Work.Rows * Work.Trips <= Tuned.ThinMap;
    const Count Vector =
        Work.ElementBytes && !IsThin ? VectorBytes / Work.ElementBytes : 1;
    const Count PerRow = divideUp(Work.Trips, Vector);
    const Count Vectors =
        PerRow * Work.Rows * divideUp(Work.InnerTrips, Count(4));
    const Count Few = Count(Tuned.FewVectors) * (Vector > 1 ? 1 : 2);
    // Work too small to occupy the GPU is spread as thinly as it can be.
    const bool IsSmall =
        Work.Outputs * Vectors < Count(Processors) * BlockThreads * Few;
    return {Vector,
            PerRow,
            Vectors,
            Few,
            IsSmall ? 1 : Few,
            Work.PrivateArrays ? Work.bytes(Work.arraysWithin(Shared)) : 0};
  }

  /// For rows whose lengths are data. Only if they are few does each get a
  /// block.
  bool byLengths(Schedule &Result) const {
    const Count Fill = Count(Processors) * Tuned.FullBlocks;
    if (Work.Outputs <= Fill) {
      Result = {ByBlocks, 1, BlockThreads, BlockThreads, 1, WarpLanes};
      return true;
    }
    Result.Kind = ByLengths;
    Result.Width = floorPowerOfTwo(
        Work.Outputs / (Fill * BlockThreads / WarpLanes), WarpLanes);
    Result.Grains = Tuned.SparseTrips;
    return true;
  }

  /// A row fills more than half of its team's registers, in whole vectors.
  bool byRegisters(Schedule &Result) const {
    constexpr Count PerThread = Count(HeldLines) * HeldVector;
    if (Row.Least == 1 || Work.Trips % HeldVector ||
        Work.Trips <= 2 * PerThread ||
        Work.Trips > least(BlockThreads * PerThread, Count(Tuned.HeldRow)))
      return false;
    Result.Kind = ByRegisters;
    Result.Threads =
        ceilPowerOfTwo(divideUp(Work.Trips, PerThread), BlockThreads);
    return true;
  }

  /// Lanes would spread over the sectors of short rows that aren't whole
  /// vectors.
  bool byRuns(Schedule &Result) const {
    const Count Bytes = Work.Trips * Work.TripBytes;
    if (Row.Vector == 1 || !Work.HasKnownTrips ||
        Work.Rows * Work.InnerTrips > 1 || Work.Trips % Row.Vector == 0 ||
        Work.Trips == 1 || Bytes > least(Tuned.RunRowBytes, MostRunRowBytes) ||
        Work.Outputs < Count(Processors) * WarpLanes)
      return false;
    Result.Kind = ByRuns;
    Result.BlockSize = BlockThreads / 2;
    // Each of a few runs starts at its own phase within a vector.
    Result.RunBytes = unsigned(WarpLanes * Bytes) + 8 * VectorBytes;
    return true;
  }

  /// Sets the threads that would best share an output, whatever is allowed.
  void sizeTeam(Schedule &Result) const {
    // Neighbouring lanes should at least cover a sector together.
    const Count Sector = Row.Vector > 1 ? 2 : 8;
    Result.Width = most(
        ceilPowerOfTwo(divideUp(Row.PerRow, Row.Few), WarpLanes),
        floorPowerOfTwo(least(Work.Trips / Row.Vector, Sector), WarpLanes));
    const Count ToFillGpu = divideUp(
        Count(Processors) * Tuned.FullBlocks * BlockThreads, Work.Outputs);
    Result.Threads =
        most(Result.Width,
             least(ceilPowerOfTwo(ToFillGpu, BlockThreads),
                   floorPowerOfTwo(Row.Vectors / Row.Least, BlockThreads)));
    // Long rows would leave the last few warps running alone.
    Result.Threads =
        most(Result.Threads,
             floorPowerOfTwo(Row.Vectors / Tuned.ManyVectors, BlockThreads));

    Result.InnerLanes = ceilPowerOfTwo(
        divideUp(Work.InnerTrips, Count(Tuned.NestedTrips)), WarpLanes);
    // A block of larger teams has fewer of them, and so fewer private arrays.
    const unsigned ToFitArrays = ceilPowerOfTwo(
        divideUp(Row.PrivateBytes * BlockThreads, Count(Tuned.PrivateBytes)),
        BlockThreads);
    if (const unsigned Fewest = most(Result.InnerLanes, ToFitArrays);
        Fewest > Result.Threads) {
      Result.Threads = Fewest;
      Result.Width = most(Result.Width,
                          ceilPowerOfTwo(Row.PerRow, least(Fewest, WarpLanes)));
    }
  }

  /// Clamps the team's size to the kinds that the kernel allows, and sets its
  /// kind.
  void chooseKind(Schedule &Result) const {
    if (Flags & Forced || Work.Outputs == 1)
      Result.Threads = BlockThreads;
    if (!(Flags & (ByThreads | ByLanes)))
      Result.Threads = most(Result.Threads, WarpLanes);
    else if (!(Flags & ByBlocks))
      Result.Threads = least(Result.Threads, Flags & ByLanes ? WarpLanes : 1u);
    Result.Width = least(Result.Width, Result.Threads);

    if (Result.Threads == 1 && Flags & ByThreads)
      Result.Kind = ByThreads;
    else if (Result.Threads <= WarpLanes && Flags & ByLanes)
      Result.Kind = ByLanes;
    else
      Result.Kind = ByBlocks;

    // A long row leaves room for few blocks, whose threads must fill the
    // multiprocessor.
    if (Flags & ByWideBlocks && Result.Threads == BlockThreads &&
        Row.PrivateBytes * (WideThreads / BlockThreads) > Shared) {
      Result.Kind = ByWideBlocks;
      Result.Threads = WideThreads;
    }
  }

  void sizeRowGrid(Schedule &Result) const {
    Count Teams = Work.Outputs;
    if (Result.Kind == ByLengths) {
      Result.Blocks = blocks(
          divideUp(Teams, Count(Result.Width) * BlockThreads / WarpLanes), 1);
      return;
    }
    const Count Chunk = Reduces ? Tuned.ReduceChunk : Tuned.MapChunk;
    if (Result.Kind == ByRegisters) {
      if (Result.Threads > WarpLanes)
        Result.BlockSize = Result.Threads;
      Teams = divideUp(Teams, Count(Result.BlockSize / Result.Threads));
    } else if (Result.Kind & (ByBlocks | ByWideBlocks)) {
      Result.BlockSize = Result.Threads;
      const Count Each = Row.Vectors / Result.Threads;
      Result.Parts = split(Teams, 1, Tuned.CombiningBlocks,
                           Each / (Reduces ? Row.Few : Row.Least),
                           Each / (Reduces ? Tuned.ManyVectors : Chunk));
    } else {
      // A kernel without outputs of its own is one team.
      if (Teams == 1 && !(Flags & HasTotals))
        Result.BlockSize = Result.Threads;
      while (Result.BlockSize > WarpLanes &&
             Result.BlockSize / Result.Threads * Row.PrivateBytes >
                 Tuned.PrivateBytes)
        Result.BlockSize /= 2;
      Teams = divideUp(Teams, Count(Result.BlockSize / Result.Threads));
    }
    const Count Share =
        divideUp(Row.Vectors, Count(Result.Threads) * Result.Parts);
    Result.Grains =
        unsigned(Row.Vector) *
        unsigned(least(Share < Row.Few ? most(Share, Count(1))
                                       : divideUp(Share, Row.Few) * Row.Few,
                       Chunk));
    Result.Blocks = blocks(Teams, Result.Parts);
  }

  Schedule columns() const {
    Schedule Result;
    Result.Kind = ByColumns;
    const Count Items = Work.Rows * Work.Trips;
    // A block is as wide as it can be while all its threads have enough to do.
    Result.Threads =
        Flags & Serial ? 1
                       : most(floorPowerOfTwo(Items / Tuned.FewTrips,
                                              BlockThreads / Tuned.TileColumns),
                              BlockThreads / ceilPowerOfTwo(paddedOutputs(),
                                                            BlockThreads));
    Result.Width = BlockThreads / Result.Threads;
    return Result;
  }

  void sizeColumnGrid(Schedule &Result) const {
    const Count Items = Work.Rows * Work.Trips;
    const Count Teams = divideUp(paddedOutputs(), Count(Result.Width));
    const Count Each = Items / Result.Threads;
    Result.Parts = split(Teams, Result.Width, Tuned.ColumnBlocks,
                         Each / Tuned.ColumnChunk, Each / Tuned.FewTrips);
    Result.Grains =
        ceilPowerOfTwo(divideUp(Items, Count(Result.Threads) * Result.Parts),
                       Tuned.ColumnChunk);
    Result.Blocks = blocks(Teams, Result.Parts);
  }

  Count paddedOutputs() const {
    return Work.Outputs / Work.Columns *
           paddedColumns(Work.Columns, Work.Outputs < 3 ? 1 : Quad);
  }

  /// The blocks in one wave, with at most \p Wanted on a multiprocessor.
  Count wave(unsigned Wanted) const {
    return Count(Processors) * (Resident ? least(Wanted, Resident) : Wanted);
  }

  /// How many blocks share each of \p Teams. With \p Possible blocks each would
  /// have a little work, and with \p Busy blocks each would have plenty.
  unsigned split(Count Teams, Count Columns, unsigned PerProcessor,
                 Count Possible, Count Busy) const {
    if (!(Flags & Splits))
      return 1;
    Count Parts =
        most(Busy, least(Possible, divideUp(Count(Processors), Teams)));
    if (Flags & Forced)
      Parts = most(Parts, Count(2));
    Count Limit = Work.Histograms ? wave(Tuned.FullBlocks) : MaxBlocks;
    if (Reduces) {
      Limit = least(Limit, least(wave(PerProcessor), MaxParts / Columns));
      if (Teams >= Tickets)
        return 1;
    }
    return unsigned(most(least(Parts, Limit / Teams), Count(1)));
  }

  unsigned blocks(Count Teams, unsigned Parts) const {
    if (Parts > 1)
      return unsigned(Teams * Parts);
    const Count Limit =
        Flags & HasTotals
            ? least(wave(Tuned.CombiningBlocks), Tickets ? MaxParts : 1)
            : Count(Processors) *
                  (Work.Histograms ? Tuned.FullBlocks : Tuned.StridingBlocks);
    return unsigned(most(least(Teams, Limit), Count(1)));
  }

  static constexpr Count MaxBlocks = Count(1) << 23;
  /// The runs of a block then fit in the shared memory that any kernel gets.
  static constexpr unsigned MostRunRowBytes = 320;

  const Shape &Work;
  unsigned Flags;
  bool Reduces;
  unsigned Processors;
  Count MaxParts, Tickets, Shared;
  RowWork Row = {};
  unsigned Resident = 0;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_SCHEDULER_CUH
