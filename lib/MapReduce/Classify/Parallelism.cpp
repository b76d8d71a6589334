//===- Parallelism.cpp - Loop-carried dependences, and promotion ----------===//
//
// A loop is parallel if each scalar that it writes is private or an
// accumulator, and no array element that one iteration writes is touched by
// another iteration.
//
// Scalar promotion turns an element into a scalar. In
//
//   for (i ...) for (k ...) y[i] += a[i][k];
//
// `y[i]` is a register while k runs, and so can be an accumulator of that loop.
//
//===----------------------------------------------------------------------===//

#include "Classify/Parallelism.h"
#include "Classify/Accumulators.h"
#include "Classify/CalledUpdates.h"
#include "Classify/Speculation.h"
#include "Plan/Rematerialize.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

std::optional<Obstacle>
culoom::findConflictAmong(Classification &Nests,
                          ArrayRef<const Access *> Accesses, const Loop &Across,
                          const Node &Scope, const Nest &Same,
                          std::vector<Check> &Checks) {
  const std::vector<Access> Distinct = distinct(Accesses);
  const std::optional<CarriedDependence> Carried =
      Nests.Deps.findCarried(Distinct, Scope, loopsOf(Same), Across, Checks);
  if (!Carried)
    return std::nullopt;
  const auto [Write, Other] = *Carried;
  Obstacle Conflict{Obstacle::ArrayConflict, Write->Loc, Write->Var->Spelling,
                    Other->IsWrite ? "write" : "read"};
  if (Other != Write)
    Conflict.Other = Other->Loc;
  Conflict.IsMisaligned =
      Write->PartOf && isMisaligned(*Write->Source, *Nests.R.Context);
  // All iterations of a loop in which the write stands still do meet.
  std::vector<std::string> Moving;
  for (const Loop *L : llvm::drop_begin(Write->Loops, Across.Outer.size()))
    if (Write->Offset.variesIn(L) && L->Counter && L->Counter->Decl &&
        !L->Counter->InCall)
      Moving.push_back(L->Counter->Spelling);
  if (!Moving.empty() &&
      !(Across.Outer.empty() && Write->Offset.variesIn(&Across)))
    Conflict.Counters = "(" + llvm::join(Moving, ", ") + ")";
  return Conflict;
}

std::optional<Obstacle>
culoom::findConflict(Classification &Nests, const Node &Across,
                     const Node &Scope, const Nest &Same,
                     const Exemptions &Exempt, std::vector<Check> &Checks) {
  // `independent` speaks of one run of the loop. It doesn't allow moving the
  // loop outside an in-order loop.
  if (Nests.Rules.isIndependent(Across) &&
      llvm::all_of(Across.Loops, [&](const Loop *Outer) {
        return llvm::is_contained(Scope.Loops, Outer) ||
               llvm::is_contained(loopsOf(Same), Outer);
      }))
    return std::nullopt;
  AccessGroup Shared;
  for (const Access &A : Nests.R.accesses(*Across.Repeats))
    if (A.Var->IsArray && !isPrivateTo(*A.Var, Across) &&
        !isPromoted(A, Exempt.Promotions) && !Exempt.Accesses.contains(&A))
      Shared.push_back(&A);
  return findConflictAmong(Nests, Shared, *Across.Repeats, Scope, Same, Checks);
}

bool culoom::isIsolated(Classification &Nests, const AccessGroup &Group,
                        const Node &Within, const Node &Scope, const Nest &Same,
                        const Exemptions &Exempt, std::vector<Check> &Checks) {
  const bool IsWritten = hasWrite(Group);
  AccessGroup Others;
  for (const Access &A : Nests.R.accesses(Within))
    if (A.Var == Group[0]->Var && (IsWritten || A.IsWrite) &&
        !Exempt.Accesses.contains(&A) && !llvm::is_contained(Group, &A))
      Others.push_back(&A);
  std::vector<Check> Needed;
  for (const Access &Other : distinct(Others))
    for (const Access &Own : distinct(Group)) {
      const DependenceResult Found =
          Nests.Deps.mayDepend(Own, Other, Scope, loopsOf(Same), nullptr);
      if (Found.IsPossible)
        return false;
      llvm::append_range(Needed, Found.Checks);
    }
  llvm::append_range(Checks, Needed);
  return true;
}

/// Whether data decides if any of \p Writes happens, in one iteration of the
/// \p Fixed loops of \p Top.
static bool isDecidedByData(const AccessGroup &Writes, const Node &Top,
                            ArrayRef<const Loop *> Fixed) {
  const auto IsByData = [&](const Access *A) {
    return (A->Guard != Top.Guard && A->Guard.dependsOnData()) ||
           llvm::any_of(A->Loops, [&](const Loop *L) {
             return !llvm::is_contained(Fixed, L) &&
                    (L->Low.dependsOnData() || L->High.dependsOnData());
           });
  };
  const auto IsCertain = [&](const Access *A) {
    return !IsByData(A) && A->Guard == Top.Guard &&
           A->Loops.size() <= Fixed.size();
  };
  return llvm::any_of(Writes, IsByData) && llvm::none_of(Writes, IsCertain);
}

std::vector<PromotedScalar>
culoom::findPromotions(Classification &Nests, const Node &Top,
                       const Nest &Outputs, ArrayRef<const Node *> WrittenIn,
                       const Exemptions &Exempt, std::vector<Check> &Checks) {
  const Region &R = Nests.R;
  std::vector<const Loop *> Fixed = Top.Loops;
  llvm::append_range(Fixed, loopsOf(Outputs));
  AccessGroup Candidates;
  for (const Access &A : R.accesses(Top))
    if (A.Var->IsArray && A.Var->From == Variable::Captured && !A.IsPartial &&
        !isPromoted(A, Exempt.Promotions) && !Exempt.Accesses.contains(&A) &&
        llvm::none_of(A.Loops, [&](const Loop *L) {
          return A.Offset.variesIn(L) && !llvm::is_contained(Fixed, L);
        }))
      Candidates.push_back(&A);

  const auto IsWanted = [&](const Access *Write) {
    return llvm::any_of(WrittenIn,
                        [&](const Node *N) { return N->contains(*Write); });
  };
  const auto HasAddress = [&](const Access *A) {
    if (const std::optional<LentElement> Lent = lentElementOf(R, *A))
      return isMovable(R, *Lent->Argument, Top, Outputs);
    return A->IsDirect && !A->Source->refersToBitField() &&
           isMovable(R, *A->Source, Top, Outputs);
  };
  std::vector<PromotedScalar> Promotions;
  for (const AccessGroup &Group : groupsOf(Candidates)) {
    const AccessGroup Writes = writesOf(Group);
    if (llvm::none_of(Writes, IsWanted) || !llvm::all_of(Group, HasAddress))
      continue;
    // The element may not exist unless the loop touches it, so the load and the
    // store need exact conditions.
    const std::optional<Poly> Touched =
        Nests.Deps.whenAnyHappens(Group, Top, loopsOf(Outputs));
    const std::optional<Poly> Written =
        Nests.Deps.whenAnyHappens(Writes, Top, loopsOf(Outputs));
    if (Touched && Written && isSpellable(*Touched) && isSpellable(*Written) &&
        !Nests.forbidsSpeculation(whyNotHoisted(R, Group, Top)) &&
        isIsolated(Nests, Group, Top, Top, Outputs, Exempt, Checks))
      Promotions.push_back(
          {Group, *Touched, *Written, isDecidedByData(Writes, Top, Fixed)});
  }
  return Promotions;
}

NestInfo culoom::findParallelLoops(Classification &Nests, const Nest &Loops,
                                   const Node &Scope, const Nest &Same,
                                   const Exemptions &Exempt) {
  NestInfo Result;
  Result.InOrder = Loops;
  CarriedScalars Scalars = findAccumulators(Nests, *Loops.front(), Exempt);
  Result.Blocker = std::move(Scalars.Blocker);
  if (Result.Blocker)
    return Result;
  Result.Accumulators = std::move(Scalars.Accumulators);

  // Where ties go by position, no loop may move outside an in-order loop.
  const bool KeepsOrder =
      dependOnOrder(Result.Accumulators) || dependOnOrder(Exempt.Totals);
  // A parallel loop is fixed for the later tests, which may clear a loop that
  // failed before it. So the search goes on to a fixed point.
  Nest Fixed = Same;
  for (bool Grew = true; Grew;) {
    Grew = false;
    Result.Blocker.reset();
    for (const Node *N : Nest(Result.InOrder)) {
      if (KeepsOrder && Result.Blocker)
        break;
      if (std::optional<Obstacle> Conflict =
              findConflict(Nests, *N, Scope, Fixed, Exempt, Result.Checks)) {
        if (!Result.Blocker)
          Result.Blocker = std::move(Conflict);
        continue;
      }
      Fixed.push_back(N);
      llvm::erase(Result.InOrder, N);
      Grew = Result.Blocker.has_value();
    }
  }
  llvm::copy_if(Loops, std::back_inserter(Result.Parallel), [&](const Node *N) {
    return !llvm::is_contained(Result.InOrder, N);
  });
  return Result;
}
