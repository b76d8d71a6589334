//===- Kernel.h - How a statement runs on the device ------------*- C++ -*-===//
//
// A kernel gives each iteration of its output loops to a team of threads. The
// team shares the iterations of its shared loops, and any loop inside a shared
// loop runs in order in one thread:
//
//   for (r ...) {                  output loop
//     float total = 0;             every thread of the team
//     for (c ...) total += ...;    shared loop, with an accumulator
//     sums[r] = total;             the team's leader
//   }
//
// A plain map, a lone reduction or a scan has no output loops: the grid is one
// team.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_PLAN_KERNEL_H
#define CULOOM_LIB_MAPREDUCE_PLAN_KERNEL_H

#include "Plan/Alternatives.h"
#include "Plan/Patterns.h"

namespace culoom {

struct Kernel;

enum class KernelKind {
  SingleThread, ///< One thread runs the statement as it is written.
  SingleBlock,  ///< One block runs the statement, and shares the loops in it.
  Flat,         ///< The grid shares a perfect nest: a map or a reduction.
  GridScan,     ///< The grid scans a perfect nest.
  PerOutput,    ///< Each iteration of the output loops has a team.
  Nested        ///< A group of lanes runs each iteration of a shared loop.
};

/// An element that each iteration of a shared loop touches. A thread loads or
/// stores it for several iterations at once.
struct BatchedAccess {
  /// Where the neighbouring element is used: nowhere, in the next iteration, or
  /// by the next output.
  enum Direction { Scattered, Along, Across };

  AccessGroup Accesses;
  bool Reads, Writes;
  Direction Runs = Scattered;
  /// The storage of the cached row that it walks, if that may be in registers.
  std::optional<unsigned> HeldRow = {};
};

/// A perfect nest whose iterations are dealt out to the threads of a team.
struct SharedLoop {
  /// The statement that it replaces.
  const Node *Source = nullptr;
  /// Neighbouring lanes take neighbouring iterations of the last loop.
  Nest Loops = {};
  /// The other loops of the nest, which each thread runs in order.
  Nest Inner = {};
  /// Loops and Inner, in the order of the source.
  Nest Whole = {};
  /// Declarations from between the nest's loops.
  std::vector<const Node *> Prelude = {};
  const Node *Body = nullptr;
  std::vector<Accumulator> Accumulators = {};
  std::vector<BatchedAccess> Batches = {};
  /// Promoted for this loop alone.
  std::vector<PromotedScalar> Promotions = {};
  /// Whether its iterations must run in order, in one thread.
  bool IsSerial = false;
  /// Whether its bounds are the same for all outputs, and known to the host.
  bool IsUniform = true;
  std::optional<Scan> Scans = {};
  /// How a group of lanes runs one iteration, or null if one thread does.
  std::shared_ptr<const Kernel> Nested = {};
};

/// A statement of an output's body, and the threads that run it.
struct Segment {
  /// Team stands for a shared loop.
  enum Runner { Everyone, Leader, Team };

  const Node *Source;
  Runner RunBy = Everyone;
  /// Whether the team waits before it, as it may touch memory that another
  /// thread has touched.
  bool NeedsSync = false;
  /// Its children, if it has a shared loop inside. Everyone runs its header.
  std::vector<Segment> Inner = {};
};

/// The role of each loop of the perfect nest at the top of a kernel. A loop in
/// none of the roles belongs to the first shared loop.
struct LoopMapping {
  /// All the loops, in the order of the source.
  Nest Perfect = {};
  /// Neighbouring teams take neighbouring iterations of the last loop.
  Nest Outputs = {};
  /// The host runs these loops, with a launch for each iteration.
  Nest Host = {};
  /// Each team runs these loops in order, around the output's body.
  Nest Serial = {};
  /// Declarations from between the loops: outside and inside the serial loops.
  std::vector<const Node *> Prelude = {}, SerialPrelude = {};
};

/// The statements that a team runs for one output.
struct TeamWork {
  /// Null if the one shared loop is the rest of the perfect nest.
  const Node *Body = nullptr;
  std::vector<Segment> Segments;
  /// The segments from this index on are left to the leader.
  size_t Epilogue = SIZE_MAX;
};

/// The memory that a kernel doesn't simply use in place.
struct KernelMemory {
  /// Promoted for one output, and for the whole kernel.
  std::vector<PromotedScalar> Promotions, KernelPromotions;
  std::vector<Histogram> Histograms;
  std::vector<PrivateArray> PrivateArrays;
  std::vector<Snapshot> Snapshots;
};

/// The kinds of team from which the runtime picks, by the sizes.
struct TeamChoice {
  bool ByThreads = false, ByLanes = false, ByBlocks = false, ByColumns = false;
  /// Whether each warp sizes its teams by its rows' lengths, which are data.
  bool ByLengths = false;
  /// For cached rows: a team with the rows in registers, and a block with more
  /// threads.
  bool ByRegisters = false, ByWideBlocks = false;
  /// Whether several blocks may share one output.
  bool SpansBlocks = false;
  /// Whether a `schedule` clause chose the team.
  bool IsForced = false;
  /// Whether one thread runs all iterations of the shared loops.
  bool IsSerial = false;
  /// The main access's strides across the outputs and along the shared loop, if
  /// they decide between rows and columns at run time.
  std::optional<std::pair<Poly, Poly>> Strides;
};

struct Kernel {
  KernelKind Kind = KernelKind::SingleThread;
  const Node *Source = nullptr;
  LoopMapping Loops = {};
  TeamWork Work = {};
  /// In the order of the source. The first sets the size of the teams.
  std::vector<SharedLoop> Shared = {};
  /// Accumulated over all outputs.
  std::vector<Accumulator> Totals = {};
  KernelMemory Memory = {};
  TeamChoice Teams = {};
  /// The first write to a scalar that is needed after the kernel, or null.
  const Access *FirstResult = nullptr;
  /// The run-time checks under which its loops are parallel.
  std::vector<Check> Checks = {};
  /// The name of the strategy that made it. Only dumps use this.
  llvm::StringRef Strategy = {};
  /// From the specialize stage.
  Alternatives Faster = {};

  bool isOneThread() const { return Kind == KernelKind::SingleThread; }
  bool scansGrid() const { return Kind == KernelKind::GridScan; }
  /// Whether Source is a perfect nest whose iterations are dealt out.
  bool hasNest() const {
    return !isOneThread() && Kind != KernelKind::SingleBlock;
  }
  bool hasOutputs() const {
    return Kind == KernelKind::PerOutput || Kind == KernelKind::Nested;
  }
  bool hasResults() const { return FirstResult; }
  /// The number of loops around an output's body, host loops included.
  size_t bodyDepth() const {
    return Source->Loops.size() + Loops.Perfect.size();
  }

  /// Whether the last loop of the perfect nest has a `continue`.
  bool continues() const {
    return hasNest() && !Loops.Perfect.back()->Repeats->Continues.empty();
  }
  /// Whether an in-order loop of the output's body is around \p Inner.
  bool isRepeated(const SharedLoop &Inner) const {
    return Inner.Source->Loops.size() > bodyDepth();
  }

  /// Whether \p A is promoted for an output or for the whole kernel.
  bool isPromoted(const Access &A) const;
  bool isTotal(const Access &A) const { return isAccumulated(A, Totals); }
  /// The loops whose iterations run side by side.
  Nest parallelLoops() const;
  /// All accumulators, also of histograms and nested teams.
  std::vector<const Accumulator *> accumulators() const;
};

/// At least the size of what a thread of \p K accumulates at one time.
unsigned partBytes(const Region &R, const Kernel &K);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_PLAN_KERNEL_H
