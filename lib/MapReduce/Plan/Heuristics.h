//===- Heuristics.h - The constants that planning is tuned by ---*- C++ -*-===//
//
// No result depends on these values: they trade speed of the output, or of the
// tool, against something else. The constants that choose a launch's shape at
// run time are in the runtime's Tuning.cuh.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_PLAN_HEURISTICS_H
#define CULOOM_LIB_MAPREDUCE_PLAN_HEURISTICS_H

#include "culoom/Model/Poly.h"
#include <cstddef>
#include <cstdint>

namespace culoom {

// Loops.
/// Fewer parallel iterations than this can't pay for a launch.
inline constexpr Integer LittleWork = 256;
/// A loop with at most this many trips is better unrolled in one thread.
inline constexpr Integer FewTrips = 16;
/// Lanes whose elements are at most this far apart still share cache lines.
inline constexpr Integer SmallStride = 8;
/// The weights of a load and of a store, when the lanes' loop is chosen. A
/// scattered store costs more than a scattered load.
inline constexpr int LoadWeight = 2, StoreWeight = 3;

// Memory.
/// More batched accesses in one loop would take too many registers.
inline constexpr size_t MaxBatches = 12;
/// A block of columns holds each thread's partial results in shared memory.
inline constexpr unsigned MaxColumnPartBytes = 160;
/// The largest array that is left to a thread's registers and stack.
inline constexpr int64_t MaxThreadArrayBytes = 1024;
/// A kernel that fused more nests would run out of registers.
inline constexpr size_t MaxFusedNests = 6;
/// A value that a scan memoizes takes a register for each iteration that a
/// thread holds.
inline constexpr size_t MaxMemoized = 4;
/// The bytes that a thread holds in registers for each position of its rows.
inline constexpr uint64_t MaxHeldBytes = 8;
/// The stores that a compaction stages in shared memory, and the size of each.
inline constexpr size_t MaxStagedStores = 2;
inline constexpr uint64_t MaxStagedBytes = 8;

// Tiles.
/// A thread of a contraction holds 32 outputs or more in its registers, and two
/// vectors of each operand.
inline constexpr uint64_t MaxCarriedBytes = 16, MaxOperandBytes = 8;
/// A contraction's body with more operations gains nothing from unrolling.
inline constexpr unsigned FewOperations = 12;
/// The farthest that a stencil's lone tap may be from the centre, and the
/// longest step of a loop of taps.
inline constexpr Integer MaxTapDistance = 16, MaxTapDilation = 2;
/// A stencil whose taps span no more rows and columns than this keeps them in
/// registers.
inline constexpr Integer MaxRegisterSpan = 5;
/// A window for fewer taps gains nothing. A loop of taps counts as this many.
inline constexpr unsigned FewTaps = 3;
/// The bytes of a permutation's iteration that fit in shared memory, even if a
/// template's floats turn out to be doubles.
inline constexpr uint64_t MaxTransposedBytes = 48;

// The cost model, in steps of one thread.
/// The trips of a loop whose length is unknown.
inline constexpr double UsualTrips = 256;
inline constexpr double LaunchSteps = 100, SyncSteps = 30;
/// The threads that run at once: on the device, and in one block.
inline constexpr double BusyThreads = 1 << 15, BlockThreads = 256;
/// How much quicker tiles make a contraction, and how much slower contended
/// atomics make a kernel.
inline constexpr double TileReuse = 8, AtomicDelay = 32;
/// A loop moves to the host, or a nest is distributed, if that leaves less than
/// this share of the time.
inline constexpr double HostLoopShare = 0.5, DistributionShare = 0.9;
/// A nest this deep may be a contraction once it is distributed.
inline constexpr size_t ContractionDepth = 3;

// The tool's own time.
/// Dependences are tested for pairs of accesses, so an element with more
/// different guards than this is taken to be touched unconditionally.
inline constexpr size_t MaxGuards = 4;
/// The replacements of variables by their initializers in one expression.
inline constexpr int MaxReplacements = 32;
/// Only this many of an array's reads are tried as a stencil's centre.
inline constexpr size_t MaxCentres = 32;
/// Distribution tests each pair of a nest's statements.
inline constexpr size_t MaxDistributedStatements = 32;
/// Each round of distribution looks one loop further into the nests that the
/// round before left whole.
inline constexpr int MaxDistributionRounds = 3;

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_PLAN_HEURISTICS_H
