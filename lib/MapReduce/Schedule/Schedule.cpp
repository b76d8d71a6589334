//===- Schedule.cpp - Where each statement runs ---------------------------===//
//
// From the outside in:
//
//   Placement     which statements are kernels, and which stay on the host
//   Strategies    which loops of a kernel's nest are outputs, and which shared
//   Teams         who runs each statement of an output's body
//   SharedLoops   how a team runs one loop
//
// This file makes a plan of the result, and reports what can't be emitted.
//
//===----------------------------------------------------------------------===//

#include "Schedule/Schedule.h"
#include "Defer/Defer.h"
#include "Schedule/HostLocals.h"
#include "Schedule/Placement.h"
#include "Schedule/PrivateArrays.h"

using namespace culoom;

/// The first obstacle, with the others as notes.
static Message refusalOf(llvm::ArrayRef<Obstacle> Obstacles,
                         const Directive &D) {
  if (Obstacles.empty())
    return {Diag::NoLoop, D.Loc};
  Message Refusal = Obstacles.front().refusal();
  for (const Obstacle &Other : Obstacles.drop_front())
    if (Other != Obstacles.front())
      Refusal.Notes.push_back(
          {Diag::Because, Other.Loc, {"in another loop, " + Other.reason()}});
  return Refusal;
}

Plan culoom::schedule(std::shared_ptr<Region> Model, Classification &Nests,
                      const Directive &D) {
  const Region &R = *Model;
  Plan P;
  P.Model = std::move(Model);
  P.Rules = Nests.Rules;
  if (!checkLoopClauses(R, D, P.Messages)) {
    P.Host.Root = makeHostStmt(R, R.Root);
    return P;
  }

  Placement Placed = place(Nests, R.Root);
  P.Host.Root = std::move(Placed.Root);
  P.Requirements = std::move(Placed.Checks);
  for (const ParallelTest &Each : R.ParallelTests)
    if (Each.Requires != 1)
      P.Requirements.push_back({Each.Requires, Each.Otherwise});
  P.Unspeculated = Nests.firstHazard();
  if (!P.Host.Root.isParallel()) {
    P.Messages.push_back(refusalOf(Placed.Obstacles, D));
    return P;
  }

  llvm::append_range(P.Messages, Placed.Remarks);
  P.Host.HostLocals = findHostLocals(R, P.Host.Root, P.Messages);
  for (Kernel &K : P.kernels()) {
    K.FirstResult = findFirstResult(R, K, P.Host.HostLocals);
    for (const Accumulator *Each : K.accumulators())
      addChecks(P.Requirements, Each->Checks);
  }
  checkLocalArrays(R, P.Host.Root, P.Messages);
  checkArrayClauses(R, D, P.Messages);
  return P;
}

void culoom::checkAsyncClause(Plan &P, const Directive &D) {
  if (!D.find(Clause::Async))
    return;
  for (const Access *Result : awaitedResults(
           *P.Model, P.Host, deferResults(*P.Model, P.Host, /*IsAsync=*/true)))
    P.Messages.push_back(
        {Diag::AsyncScalar, Result->Loc, {Result->Var->Spelling}});
}

void culoom::blameEffortLimit(Plan &P, DependenceAnalysis &Deps,
                              const Directive &D) {
  if (P.isRefused() && Deps.hasRunOut())
    P.Messages = {{Diag::TooComplex,
                   D.Loc,
                   {"its subscripts and conditions take too long to compare"}}};
}

void culoom::forceInOrder(Plan &Speculative, const Obstacle &Hazard) {
  if (Speculative.isRefused())
    return;
  Speculative.Requirements.push_back(
      {0, "work that the loop skips might fault in parallel"});
  Speculative.Messages = {{Diag::AlwaysInOrder,
                           Hazard.Loc,
                           {Hazard.reason(), Hazard.refusal().advice()}}};
}

void culoom::checkScheduleClause(const Plan &P, const Directive &D,
                                 std::vector<Message> &Messages) {
  // Any kernel can give each output one thread.
  if (!D.Schedule || D.Schedule == ScheduleKind::Thread ||
      llvm::any_of(P.kernels(), [&](const Kernel &K) {
        return K.Teams.IsForced &&
               (K.Teams.SpansBlocks || D.Schedule != ScheduleKind::Grid);
      }))
    return;
  Messages.push_back({Diag::ScheduleImpossible,
                      D.find(Clause::Schedule)->Loc,
                      {nameOf(*D.Schedule).str()}});
}
