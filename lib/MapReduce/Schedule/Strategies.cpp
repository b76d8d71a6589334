//===- Strategies.cpp - From a statement to a kernel ----------------------===//
//
// Loop interchange and mapping to threads. The parallel loops of the outermost
// perfect nest move outwards, and are the kernel's outputs. The strategies
// differ in what an output's team then shares. Each builds a whole kernel from
// the NestInfo, so a strategy that fails leaves nothing behind.
//
//===----------------------------------------------------------------------===//

#include "Schedule/Strategies.h"
#include "Classify/Histograms.h"
#include "Classify/Snapshots.h"
#include "Classify/Speculation.h"
#include "Plan/Features.h"
#include "Plan/Rematerialize.h"
#include "Schedule/Batches.h"
#include "Schedule/PrivateArrays.h"
#include "Schedule/SharedLoops.h"
#include "Schedule/Teams.h"

using namespace culoom;

namespace {

/// What a strategy starts from.
struct ClassifiedNest {
  Classification &Nests;
  const Node &Top;
  const PerfectNest &Whole;
  const NestInfo &Info;
};

struct Strategy {
  llvm::StringLiteral Name;
  /// Whether it is for the nests that have a parallel loop, or for the others.
  bool NeedsParallelLoop;
  std::optional<Kernel> (*Try)(const ClassifiedNest &);
};

} // namespace

/// Gives each order-dependent total its position. Fails if the total's updates
/// aren't all at one place among the shared loops, or if a thread must take a
/// contiguous run of outputs, which only a shared loop can arrange.
static bool positionTotals(Kernel &K) {
  for (Accumulator &Total : K.Totals) {
    if (!Total.dependsOnOrder())
      continue;
    const Access &First = *Total.Target[0];
    const auto IsElsewhere = [&](const Access *A) {
      return llvm::any_of(K.Shared, [&](const SharedLoop &Each) {
        const Node &N = *Each.Source;
        return N.contains(*A) != N.contains(First) ||
               (A->Order < N.Begin) != (First.Order < N.Begin);
      });
    };
    if (!isEligible(K, Optimization::OrderedTotals) ||
        Total.needsContiguousRuns() || llvm::any_of(Total.Target, IsElsewhere))
      return false;
    Total.Position = K.Loops.Outputs;
    for (const SharedLoop &Each : K.Shared)
      if (Each.Source->contains(First))
        llvm::append_range(Total.Position, Each.Loops);
  }
  return true;
}

static bool isUniform(const Region &R, const Kernel &K,
                      const SharedLoop &Shared) {
  // The host can tell whether the nest's loops have trips, but not whether a
  // deeper loop is reached. So there, evaluating the bounds must be harmless.
  return Shared.Source->Guard == K.Source->Guard &&
         llvm::all_of(Shared.Loops, [&](const Node *N) {
           return hasMovableHeader(R, *N, *K.Source, /*MayLoad=*/false) &&
                  (!K.isRepeated(Shared) || !mayFault(R, *N->Repeats));
         });
}

/// Settles how the threads of \p K reach memory, and which teams it may have.
/// Returns false if a thread for each output would do better.
static bool tune(Classification &Nests, Kernel &K) {
  const TeamView Team(K);
  for (SharedLoop &Each : K.Shared) {
    if (!dependOnOrder(K.Totals) && !Each.IsSerial && !Each.Scans &&
        !dependOnOrder(Each.Accumulators))
      orderByStride(Nests.R, Each.Loops, *Each.Source);
    Each.IsUniform = isUniform(Nests.R, K, Each);
    if (!Each.Scans)
      Each.Batches =
          findBatches(Nests, Team, Each, Team.exemptions(), K.Checks);
  }
  return chooseTeams(Nests, K);
}

static Kernel kernelFor(const Node &Top, const PerfectNest &Whole,
                        KernelKind Kind) {
  return {Kind, &Top, {Whole.Loops}};
}

/// A kernel whose outputs are the parallel loops, with no work yet.
static Kernel withOutputs(const ClassifiedNest &In) {
  Kernel K = kernelFor(In.Top, In.Whole, KernelKind::PerOutput);
  K.Loops.Outputs = In.Info.Parallel;
  K.Totals = In.Info.Accumulators;
  K.Memory.KernelPromotions = In.Info.Promotions;
  K.Memory.Histograms = In.Info.Histograms;
  K.Memory.PrivateArrays = In.Info.Borrowed;
  K.Checks = In.Info.Checks;
  if (!dependOnOrder(K.Totals))
    orderByStride(In.Nests.R, K.Loops.Outputs, In.Top);
  return K;
}

/// The number of the nest's first in-order loop, or the nest's depth.
static size_t firstInOrder(const ClassifiedNest &In) {
  return In.Info.InOrder.empty() ? In.Whole.Loops.size()
                                 : In.Whole.indexOf(In.Info.InOrder.front());
}

/// A kernel in which each output has a body. The in-order loops up to the last
/// parallel loop, and at least the first, become serial loops around the body.
/// Any deeper loops of the nest are statements of the body.
static std::optional<Kernel> withOutputBodies(const ClassifiedNest &In) {
  Kernel K = withOutputs(In);
  LoopMapping &Loops = K.Loops;
  const size_t From = firstInOrder(In);
  const size_t Last =
      std::min(std::max(From, In.Whole.indexOf(In.Info.Parallel.back())),
               In.Whole.Loops.size() - 1);
  Loops.Perfect.resize(Last + 1);
  llvm::copy_if(
      Loops.Perfect, std::back_inserter(Loops.Serial),
      [&](const Node *N) { return llvm::is_contained(In.Info.InOrder, N); });
  K.Work.Body = &Loops.Perfect.back()->Children[0];
  Loops.Prelude = In.Whole.preludes(0, std::min(From, Last));
  if (Loops.Serial.empty())
    return K;
  Loops.SerialPrelude = In.Whole.preludes(From, Last);
  // A copy of a range's element is declared only where its loop is dealt out.
  if (Loops.Perfect.back()->Repeats->CopiesElement)
    return std::nullopt;
  return K;
}

/// Whether an iteration has an array that only the runtime can provide. Only a
/// kernel with output bodies has such arrays.
static bool needsPrivateArrays(const ClassifiedNest &In) {
  return !In.Info.Borrowed.empty() ||
         llvm::any_of(In.Nests.R.accesses(In.Top), [&](const Access &A) {
           return A.Var->Size && isPrivateTo(*A.Var, In.Top);
         });
}

/// A kernel whose one shared loop is the nest's in-order loops. They may be
/// parallel now that an output's element is in a register.
static std::optional<Kernel> withRestOfNest(const ClassifiedNest &In) {
  if (In.Info.InOrder.empty() || needsPrivateArrays(In) ||
      isShort(In.Nests, In.Info.InOrder) ||
      In.Whole.Loops.back()->Repeats->CopiesElement)
    return std::nullopt;
  Kernel K = withOutputs(In);
  K.Loops.Prelude = In.Whole.preludes(0, firstInOrder(In));
  Exemptions Exempt = TeamView(K).exemptions();
  K.Memory.Promotions = findPromotions(In.Nests, In.Top, K.Loops.Outputs,
                                       &In.Top, Exempt, K.Checks);
  Exempt.Promotions = K.Memory.Promotions;
  const NestInfo Rest = findParallelLoops(In.Nests, In.Info.InOrder, In.Top,
                                          K.Loops.Outputs, Exempt);
  llvm::append_range(K.Checks, Rest.Checks);
  K.Shared = {makeSharedLoop(In.Whole, firstInOrder(In), Rest)};
  K.Teams.SpansBlocks = !K.Shared[0].IsSerial;
  return K;
}

static std::optional<Kernel> finish(const ClassifiedNest &In, Kernel K) {
  if (!positionTotals(K) || !tune(In.Nests, K))
    return std::nullopt;
  return K;
}

/// A team reduces or scans the nest's in-order loops, here k:
///   for (i ...) for (k ...) y[i] += a[i][k];
static std::optional<Kernel> shareRest(const ClassifiedNest &In) {
  std::optional<Kernel> K = withRestOfNest(In);
  if (!K)
    return std::nullopt;
  if (K->Shared[0].IsSerial) {
    if (firstInOrder(In) + In.Info.InOrder.size() != In.Whole.Loops.size() ||
        hasLongLoop(In.Nests, In.Whole.body()))
      return std::nullopt;
    std::optional<SharedLoop> Scanned =
        makeScan(In.Nests, TeamView(*K), K->Shared[0], K->Checks);
    if (!Scanned)
      return std::nullopt;
    K->Shared[0] = std::move(*Scanned);
  }
  return finish(In, std::move(*K));
}

/// A team shares the loops in an output's body, here c:
///   for (r ...) { s = 0; for (c ...) s += x[r][c]; y[r] = s; }
static std::optional<Kernel> shareBody(const ClassifiedNest &In) {
  std::optional<Kernel> K = withOutputBodies(In);
  if (!K || !buildTeam(In.Nests, *K))
    return std::nullopt;
  return finish(In, std::move(*K));
}

/// One thread runs the in-order loops, and loads their elements in batches:
///   for (i ...) for (k ...) y[i] = f(y[i], a[i][k]);
static std::optional<Kernel> runRestSerially(const ClassifiedNest &In) {
  std::optional<Kernel> K = withRestOfNest(In);
  return K ? finish(In, std::move(*K)) : std::nullopt;
}

/// Each thread is a team, and gets its large arrays from the runtime:
///   for (i ...) { float t[4096]; ... }
static std::optional<Kernel> privatizePerThread(const ClassifiedNest &In) {
  std::optional<Kernel> K = withOutputBodies(In);
  if (!K || !addThreadArrays(In.Nests.R, *K) || !positionTotals(*K))
    return std::nullopt;
  K->Teams.ByThreads = true;
  return K;
}

/// The grid is one team, and shares the parallel loops themselves:
///   for (i ...) y[i] = f(x[i]);
static std::optional<Kernel> shareWholeNest(const ClassifiedNest &In) {
  if (needsPrivateArrays(In))
    return std::nullopt;
  Kernel K = kernelFor(In.Top, In.Whole, KernelKind::Flat);
  K.Shared = {makeSharedLoop(In.Whole, 0, In.Info)};
  K.Memory.Promotions = In.Info.Promotions;
  K.Memory.Histograms = In.Info.Histograms;
  K.Memory.Snapshots = In.Info.Snapshots;
  K.Teams.SpansBlocks = true;
  K.Checks = In.Info.Checks;
  return finish(In, std::move(K));
}

/// The host runs the fewest inner loops that leave the others parallel, here k:
///   for (i ...) for (k ...) y[i + k] += x[i] * w[k];
static std::optional<Kernel> moveLoopsToHost(const ClassifiedNest &In) {
  std::optional<std::vector<Check>> Checks =
      whenInterchangeable(In.Nests, In.Top);
  if (!Checks)
    return std::nullopt;
  const llvm::ArrayRef<const Node *> Loops = In.Whole.Loops;
  for (size_t Kept = Loops.size() - 1; Kept > 0; --Kept) {
    const Nest Host = Loops.drop_front(Kept);
    const NestInfo Rest =
        findParallelLoops(In.Nests, Loops.take_front(Kept), In.Top, Host, {});
    if (!Rest.InOrder.empty())
      continue;
    Kernel K = kernelFor(In.Top, In.Whole, KernelKind::Flat);
    K.Loops.Host = Host;
    K.Shared = {makeSharedLoop(In.Whole, 0, Rest)};
    orderByStride(In.Nests.R, K.Shared[0].Loops, In.Top);
    K.Teams.SpansBlocks = K.Teams.ByBlocks = true;
    K.Checks = std::move(*Checks);
    llvm::append_range(K.Checks, Rest.Checks);
    return K;
  }
  return std::nullopt;
}

/// In the order of preference: the more loops run in parallel, the earlier.
static constexpr Strategy Strategies[] = {
    {"shared-rest", true, shareRest},
    {"shared-body", true, shareBody},
    {"serial-rest", true, runRestSerially},
    {"thread-arrays", true, privatizePerThread},
    {"whole-nest", true, shareWholeNest},
    {"host-loops", false, moveLoopsToHost}};

std::variant<Kernel, Obstacle> culoom::scheduleNest(Classification &Nests,
                                                    const Node &Top) {
  if (const std::optional<Obstacle> &Unfit = Nests.loopAt(Top).Unlaunchable)
    return *Unfit;
  const NestInfo Info = classifyNest(Nests, Top);
  const bool HasParallelLoop = !Info.Parallel.empty();
  for (const Strategy &Each : Strategies)
    if (Info.Snapshots.empty() ? Each.NeedsParallelLoop == HasParallelLoop
                               : Each.Try == shareWholeNest)
      if (std::optional<Kernel> K =
              Each.Try({Nests, Top, Nests.perfectNestAt(Top), Info})) {
        K->Strategy = Each.Name;
        return std::move(*K);
      }
  // shareWholeNest takes any parallel nest that needs no private array.
  return HasParallelLoop
             ? Obstacle{Obstacle::UnboundedArrays, Top.Source->getBeginLoc()}
             : *Info.Blocker;
}

std::optional<Kernel> culoom::scheduleGridScan(Classification &Nests,
                                               const Node &Top) {
  if (Nests.loopAt(Top).Unlaunchable)
    return std::nullopt;
  const PerfectNest &Whole = Nests.perfectNestAt(Top);
  Kernel K = kernelFor(Top, Whole, KernelKind::GridScan);
  K.Memory.Promotions = findPromotions(Nests, Top, {}, &Top, {}, K.Checks);
  std::optional<SharedLoop> Scanned =
      makeScan(Nests, TeamView(K), makeSharedLoop(Whole, 0, {{}, Whole.Loops}),
               K.Checks);
  if (!Scanned) {
    K.Memory.Snapshots = findSnapshots(Nests, Top, /*OnlyLags=*/true, K.Checks);
    if (!K.Memory.Snapshots.empty())
      Scanned = makeScan(Nests, TeamView(K),
                         makeSharedLoop(Whole, 0, {{}, Whole.Loops}), K.Checks);
  }
  if (!Scanned)
    return std::nullopt;
  Scanned->Scans->Staged = findStagedStores(Nests.R, K, *Scanned);
  K.Shared = {std::move(*Scanned)};
  K.Teams.ByBlocks = true;
  K.Strategy = "scan";
  return K;
}

std::optional<Kernel> culoom::scheduleSingleBlock(Classification &Nests,
                                                  const Node &N) {
  Kernel K{KernelKind::SingleBlock, &N};
  K.Work.Body = &N;
  if (holdsRestructured(N) || jumpsOut(N) || !buildTeam(Nests, K) ||
      K.Shared[0].IsSerial || !tune(Nests, K))
    return std::nullopt;
  K.Strategy = "inner-loops";
  return K;
}

Kernel culoom::scheduleSingleThread(const Node &N) {
  Kernel K{KernelKind::SingleThread, &N};
  K.Teams.ByThreads = true;
  K.Strategy = "in-order";
  return K;
}
