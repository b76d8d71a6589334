//===- TeamChoice.cpp - The kinds of team that could win ------------------===//
//
// The sizes are known only at the launch, so the runtime picks the team. Each
// kind costs an instantiation of the kernel, and this rules out the kinds that
// can't win. Lanes should follow the smaller stride:
//
//   for (r) for (c) s += a[r * n + c];    rows: a team's lanes take the c's
//   for (c) for (r) s += a[r * n + c];    columns: neighbouring lanes take
//                                         neighbouring outputs
//
//===----------------------------------------------------------------------===//

#include "Classify/Speculation.h"
#include "Plan/Features.h"
#include "Plan/Heuristics.h"
#include "Plan/Rematerialize.h"
#include "Schedule/Batches.h"
#include "Schedule/HeldRows.h"
#include "Schedule/Teams.h"

using namespace culoom;

namespace {

/// An access's steps from one output to the next, and along the shared loop.
struct Strides {
  Poly Across, Along;
};

} // namespace

/// The strides of an access that varies in both directions: the first with a
/// small stride along the loop, or else the last.
static std::optional<Strides> mainStrides(const Region &R, const Kernel &K) {
  if (!K.hasOutputs())
    return std::nullopt;
  const SharedLoop &Main = K.Shared.front();
  const Loop &Outer = *K.Loops.Outputs.back()->Repeats,
             &Inner = *Main.Loops.back()->Repeats;
  std::optional<Strides> Found;
  for (const Access &A : R.accesses(*Main.Source)) {
    if (A.Var->From != Variable::Captured || !A.Offset.variesIn(&Outer) ||
        !A.Offset.variesIn(&Inner) || !stepOf(A, Outer) || !stepOf(A, Inner))
      continue;
    Found = Strides{*stepOf(A, Outer), *stepOf(A, Inner)};
    if (isSmallStride(Found->Along))
      break;
  }
  return Found;
}

static bool mayUseColumns(const Region &R, const Kernel &K) {
  return isEligible(K, Optimization::Columns) &&
         partBytes(R, K) <= MaxColumnPartBytes && toleratesIdleThreads(R, K);
}

/// Whether the main loop's length is data, which the device can read before an
/// output's statements, as in `for (k = start[r]; k < start[r + 1]; ++k)`.
static bool mayMeasureRows(const Region &R, const Kernel &K) {
  const Node &Main = *K.Shared.front().Loops[0];
  const Loop &L = *Main.Repeats;
  const auto Moves = [&](const clang::Expr *E) {
    return E && isMovable(R, *E, *K.Source, K.Loops.Outputs, /*MayLoad=*/true);
  };
  return isEligible(K, Optimization::Lengths) &&
         (L.High - L.Low).dependsOnData() && Main.Guard == K.Source->Guard &&
         !L.Step && !L.isCall() && Moves(L.First) && Moves(L.Bound) &&
         llvm::none_of(
             K.Loops.Perfect,
             [](const Node *N) { return !N->Repeats->Inductions.empty(); }) &&
         llvm::all_of(
             K.Shared,
             [](const SharedLoop &Each) {
               return Each.Loops.size() == 1 && !Each.IsSerial &&
                      llvm::none_of(
                          Each.Accumulators,
                          std::mem_fn(&Accumulator::needsContiguousRuns));
             }) &&
         llvm::none_of(
             R.accesses(K.Source->Begin, L.Begin), [&](const Access &A) {
               return A.Var->IsArray && !A.IsWrite &&
                      isWrittenIn(R, *A.Var, *K.Source) && !K.isPromoted(A);
             });
}

static void force(TeamChoice &Teams, ScheduleKind Wanted) {
  Teams.IsForced = true;
  Teams.ByLanes = Wanted == ScheduleKind::Warp;
  Teams.ByBlocks = !Teams.ByLanes;
  Teams.SpansBlocks &= Wanted == ScheduleKind::Grid;
}

bool culoom::chooseTeams(const Classification &Nests, Kernel &K) {
  const std::optional<ScheduleKind> Forced = Nests.Rules.Schedule;
  const SharedLoop &Main = K.Shared.front();
  TeamChoice &Teams = K.Teams;
  // Batches are all that a serial loop gains from a team.
  if (Main.IsSerial && Main.Batches.empty())
    return false;
  if (K.Kind == KernelKind::SingleBlock ||
      (K.Kind == KernelKind::Flat && Main.Accumulators.empty())) {
    Teams.ByBlocks = true;
    return true;
  }
  const bool IsSerial = Main.IsSerial || Forced == ScheduleKind::Thread;
  if (Forced && !IsSerial) {
    force(Teams, *Forced);
    return true;
  }

  // Where neither stride is known to be small, both layouts are kept.
  const std::optional<Strides> Steps = mainStrides(Nests.R, K);
  const bool WantsColumns =
                 Steps && !isSmallStride(Steps->Along) && !Main.Nested,
             WantsRows = !WantsColumns || !isSmallStride(Steps->Across);
  Teams.ByColumns = WantsColumns && mayUseColumns(Nests.R, K);
  if (!WantsRows && !Teams.ByColumns && !Forced &&
      K.Memory.PrivateArrays.empty())
    return false;
  const bool HasRows = WantsRows || !Teams.ByColumns;
  Teams.ByThreads = HasRows && (IsSerial || K.hasOutputs());
  Teams.ByLanes = HasRows && !IsSerial && K.hasOutputs();
  Teams.ByBlocks = HasRows && !IsSerial;
  Teams.IsSerial = IsSerial;
  Teams.SpansBlocks &= !IsSerial;
  if (Teams.ByColumns && HasRows)
    Teams.Strides = {Steps->Across, Steps->Along};
  if (Teams.ByLanes && mayMeasureRows(Nests.R, K)) {
    Teams.ByLengths = true;
    Teams.ByThreads = Teams.ByLanes = false;
  }
  allowHeldRows(Nests.R, K);
  return true;
}
