//===- Evaluator.cpp - One pass over a region -----------------------------===//

#include "Evaluator.h"
#include "Semantics/Semantics.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

/// The base only stores references to the parts, which are made after it.
Evaluator::Evaluator(PassState &Pass)
    : EvaluatorPart(Pass,
                    {TheStmts, TheUpdates, TheDecls, TheExprs, TheConstants,
                     TheArith, TheLValues, ThePointers, TheCalls, TheAddresses,
                     TheCaptures, TheHostLoops, TheHeaders, TheInductions,
                     TheNests, TheContainers, TheIterators, TheLibrary}) {}

Summary Evaluator::summarize() const {
  Summary Result = Pass.Learned;
  if (Pass.HasMisread) {
    Result = {};
    Result.CapturedWhole = Pass.Learned.CapturedWhole;
    return Result;
  }
  const auto Add = [&](const Stmt *S, llvm::ArrayRef<Access> Accesses) {
    for (const Access &A : Accesses)
      if (A.IsWrite)
        Result.Writes[S]
            .try_emplace(Captures.keyOf(A.Var), true)
            .first->second &= A.PartOf && A.PartOf->Form == Update::ByIndex;
  };
  Add(nullptr, R.Accesses);
  for (const Variable &Var : R.Variables)
    if (Var.From == Variable::Captured && Var.Writes && !Var.IsArray)
      Result.Assigned.push_back(Captures.pathOf(&Var));
  for (const Variable &Var : R.Variables)
    for (const Variable *Other : Var.Alternates)
      if (Other->Writes)
        Result.Writes[nullptr][Captures.keyOf(&Var)] = false;
  for (const auto &[S, Begin, End] : Pass.Spans)
    Add(S, R.accesses(Begin, End));
  return Result;
}

std::optional<Message> Evaluator::build(const Stmt &Body, bool FollowsOrder) {
  Pass.RegionStart = Body.getBeginLoc();
  for (const Expr *E : Pass.Options.Arrays)
    Captures.noteClausePointer(*E);
  for (const AccessPath &Path : Known.Assigned)
    Captures.capture(Path);
  // Clauses come first, while each variable still has its value on entry.
  for (const Expr *E : Pass.Options.Values)
    R.ClauseValues.push_back(Arith.unwrap(Exprs.value(E).Number));
  R.Accesses.clear();
  Pass.PendingCalls.clear();
  semantics().enter(Body);
  if (FollowsOrder) {
    // The text in its original order must compile once outlined, too.
    Nests.dryRun([&] { Stmts.statement(&Body); });
    Nests.followOrder(Pass.Options.Order);
  }
  R.Root = Stmts.statement(&Body);
  semantics().finish(Body);
  return Pass.Refusal;
}
