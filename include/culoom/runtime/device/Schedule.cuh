//===- Schedule.cuh - How a launch divides its work -----------------------===//
//
// A kernel's flags say which kinds of team it allows. At each launch the
// Scheduler chooses a Schedule within those, and Team follows it. The host's
// side includes this, so it is plain C++.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_SCHEDULE_CUH
#define CULOOM_RUNTIME_DEVICE_SCHEDULE_CUH

#include "../Support.cuh"

namespace culoom {

/// What a kernel allows and needs. Those that start with `By` are the kinds of
/// team.
enum KernelFlag : unsigned {
  ByThreads = 1,      ///< One thread an output.
  ByLanes = 2,        ///< Up to a warp, along the row.
  ByBlocks = 4,       ///< A block, along the row.
  ByColumns = 8,      ///< A column of a block, with lanes across the outputs.
  Splits = 16,        ///< Several blocks may share an output.
  Forced = 32,        ///< The team is as large as its kind allows.
  Serial = 64,        ///< A team is one thread, so that its loop is in order.
  HasTotals = 128,    ///< Something is accumulated over all outputs.
  HasResults = 256,   ///< The leader's scalars go back to the host.
  Scans = 512,        ///< The grid runs one scan.
  HasRooms = 1024,    ///< It has private arrays or privatized bins.
  Fused = 2048,       ///< It has several nests, and needs many registers.
  OnlyScalars = 4096, ///< One thread computes a few scalars, and no loop.
  /// A thread an output, whose warp copies its rows as one run. It needs no
  /// flag in generated code.
  ByRuns = 8192,
  ByLengths = 16384,    ///< Up to a warp, as each warp finds its rows to need.
  ByRegisters = 32768,  ///< Up to a block, with the cached rows in registers.
  ByWideBlocks = 65536, ///< A block of WideThreads, for a long cached row.
  ByAnyTeam = ByThreads | ByLanes | ByBlocks | Splits,
};

/// Names one of a region's kernels. \p Bytes is at least the size of what a
/// thread accumulates.
template <int Number, unsigned Bits, unsigned Bytes = 0> struct Kernel {
  static constexpr unsigned Flags = Bits, PartBytes = Bytes;
};

/// Names a kernel for statements that follow their operands to the device.
template <int Number>
using ScalarKernel = Kernel<Number, ByThreads | HasResults | OnlyScalars>;

namespace detail {

using TeamKind = KernelFlag;
inline constexpr TeamKind TeamKinds[] = {ByThreads,   ByLanes,     ByBlocks,
                                         ByColumns,   ByRuns,      ByLengths,
                                         ByRegisters, ByWideBlocks};

/// \p Flags, with the kinds of team that follow from them.
constexpr unsigned withImpliedKinds(unsigned Flags) {
  const bool MayUseRuns =
      Flags & ByThreads && Flags & ByLanes && !(Flags & HasRooms);
  return MayUseRuns ? Flags | ByRuns : Flags;
}

/// A kernel's parameters are at most this large, and its results are a copy.
inline constexpr std::size_t MaxResultBytes = 4096;

/// More would leave a thread under 80 registers, and it would spill.
inline constexpr unsigned WideThreads = 768;
template <TeamKind Kind>
inline constexpr unsigned MostThreads =
    Kind == ByWideBlocks ? WideThreads : BlockThreads;
/// The most lanes that transpose together.
inline constexpr unsigned Quad = 4;
/// Of a row in registers, a thread has this many lines of this many elements.
inline constexpr unsigned HeldLines = 8, HeldVector = 4;
/// A thread's trips in a tile of a grid's scan.
inline constexpr int FewestScanTrips = 4, MostScanTrips = 32;

struct Schedule {
  TeamKind Kind = ByThreads;
  unsigned Blocks = 1, BlockSize = BlockThreads;
  unsigned Threads = 1; ///< A team's threads in one block.
  unsigned Parts = 1;   ///< The blocks that share an output.
  /// The lanes that walk a row together, the columns in a block, or for
  /// ByLengths a warp's outputs.
  unsigned Width = 1;
  unsigned Grains = 1;     ///< A thread's trips in one chunk.
  unsigned InnerLanes = 1; ///< The lanes of a nested team.
  unsigned RunBytes = 0;   ///< A warp's shared memory, for ByRuns.
};

/// What one launch of a grid's scan works on.
struct ScanPass {
  Count Begin = 0, End = 0;
  /// Zero at the launch: a word with the next tile's number in its low half and
  /// the finished blocks in its high half, and then each tile's state. Null if
  /// one block takes all.
  Count *States = nullptr;
  /// The sum of the earlier launches.
  void *Carry = nullptr;
};

/// Global memory in which a kernel's blocks combine their partial results, and
/// leave the scalars that the host reads.
struct KernelScratch {
  /// Counters of the blocks that have finished: the first for the grid's
  /// totals, then one for each team.
  unsigned *Tickets;
  /// Each block's part of the grid's totals, and of its team's reduction.
  char *Totals, *Parts;
  /// Receives the leader's copy of the generated struct.
  void *Result;
  ScanPass Pass = {};
};

/// Pads a row of outputs so that no quad of lanes straddles two rows.
CULOOM_SHARED Count paddedColumns(Count Columns, unsigned Width) {
  return Width < Quad ? Columns : (Columns + Quad - 1) / Quad * Quad;
}

} // namespace detail
} // namespace culoom

#endif // CULOOM_RUNTIME_DEVICE_SCHEDULE_CUH
