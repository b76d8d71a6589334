//===- Batches.cpp - Loads and stores for several iterations --------------===//
//
// Unrolling with hoisted loads. A thread loads the elements of several
// iterations, runs the user's body on the copies, and stores them. That keeps
// several loads in flight, and contiguous elements move as one vector.
//
//===----------------------------------------------------------------------===//

#include "Schedule/Batches.h"
#include "Plan/Heuristics.h"
#include "Plan/Rematerialize.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

bool culoom::isSmallStride(const std::optional<Poly> &Step) {
  const std::optional<Integer> Size = Step ? Step->asConstant() : std::nullopt;
  return Size && *Size != 0 && -SmallStride <= *Size && *Size <= SmallStride;
}

/// Whether every iteration of \p L may make \p A. In `all = all && x[i] > 0` a
/// thread's own copy of `all` decides, so any iteration may read `x[i]`. An
/// element that data picks may then not exist.
static bool isUnconditional(const Region &R, const Access &A, const Loop &L) {
  if (A.Guard == L.Guard)
    return true;
  return !A.Offset.dependsOnData() &&
         llvm::any_of(R.Updates, [&](const Update &Each) {
           if ((Each.Op != Update::All && Each.Op != Update::Any) ||
               A.Order <= Each.Begin || A.Order >= Each.End)
             return false;
           const Access &First = R.Accesses[Each.Begin];
           return First.PartOf == &Each && First.Guard == L.Guard &&
                  conjuncts(A.Guard).size() == conjuncts(L.Guard).size() + 1;
         });
}

/// Whether device code can hold a copy of an element in an array of registers.
static bool isPlainValue(QualType Type, const ASTContext &Context) {
  return Type.isTrivialType(Context) ||
         (isNumberClass(Type) && libraryClass(Type) != "std::complex" &&
          Type.isTriviallyCopyableType(Context));
}

/// The loops whose counters are known where a batch is loaded.
static Nest knownLoops(const Kernel &K, const SharedLoop &Shared) {
  Nest Given = K.Loops.Outputs;
  llvm::append_range(Given, Shared.Loops);
  return Given;
}

/// Whether an iteration of \p Shared runs a loop. A batch would repeat that
/// loop's text for each of its iterations.
static bool hasInnerLoop(const Region &R, const Kernel &K,
                         const SharedLoop &Shared) {
  const std::vector<const Loop *> Given = loopsOf(knownLoops(K, Shared));
  return !Shared.Inner.empty() ||
         llvm::any_of(R.accesses(*Shared.Source->Repeats),
                      [&](const Access &A) {
                        return !A.Loops.empty() &&
                               A.Loops.back()->Begin >= Shared.Body->Begin &&
                               !llvm::is_contained(Given, A.Loops.back());
                      });
}

/// Whether a copy can stand for \p Group's element. Each iteration must touch
/// the element, and write it if any does. Its address must be known before the
/// body, and no other access may need the element in memory.
static bool canBatch(Classification &Nests, const Kernel &K,
                     const SharedLoop &Shared, const AccessGroup &Group,
                     const Exemptions &Exempt, std::vector<Check> &Checks) {
  const Region &R = Nests.R;
  const Node &Top = *Shared.Source;
  const bool Writes = hasWrite(Group);
  const Nest Given = knownLoops(K, Shared);
  if (!Group[0]->isWhole() || !isPlainValue(Group[0]->Type, *R.Context) ||
      llvm::none_of(Group,
                    [&](const Access *A) {
                      return A->IsWrite == Writes &&
                             isUnconditional(R, *A,
                                             *Shared.Loops.back()->Repeats);
                    }) ||
      !llvm::all_of(Group, [&](const Access *A) {
        return A->IsDirect && isMovable(R, *A->Source, Top, Given);
      }))
    return false;
  // In a serial loop a later iteration of the batch may need the stored value.
  if (Writes && Shared.IsSerial) {
    Exemptions Inside{K.Memory.Promotions, {}, Exempt.Accesses};
    llvm::append_range(Inside.Promotions, Shared.Promotions);
    for (const Node *N : Shared.Loops)
      if (findConflict(Nests, *N, *K.Source, K.Loops.Outputs, Inside, Checks))
        return false;
  }
  return isIsolated(Nests, Group, Top, K.Work.Body ? Top : *K.Source,
                    K.Loops.Outputs, Exempt, Checks);
}

static BatchedAccess::Direction directionOf(const Access &A, const Kernel &K,
                                            const Loop &Lanes) {
  const std::optional<Poly> Step = stepOf(A, Lanes);
  if (Step == 1)
    return BatchedAccess::Along;
  if (Step && K.hasOutputs() &&
      stepOf(A, *K.Loops.Outputs.back()->Repeats) == 1)
    return BatchedAccess::Across;
  return BatchedAccess::Scattered;
}

std::vector<BatchedAccess> culoom::findBatches(Classification &Nests,
                                               const TeamView &Team,
                                               const SharedLoop &Shared,
                                               const Exemptions &Exempt,
                                               std::vector<Check> &Checks) {
  const Region &R = Nests.R;
  if (hasInnerLoop(R, Team.K, Shared))
    return {};
  AccessGroup Candidates;
  for (const Access &A : R.accesses(*Shared.Source->Repeats))
    if (Team.isShared(A) && A.Source && !isPromoted(A, Shared.Promotions) &&
        !Exempt.Accesses.contains(&A))
      Candidates.push_back(&A);

  const Loop &Lanes = *Shared.Loops.back()->Repeats;
  std::vector<BatchedAccess> Batches;
  bool MayUseVectors = true;
  for (const AccessGroup &Group : groupsOf(Candidates)) {
    const Access &First = *Group[0];
    const bool IsBatched =
        Batches.size() < MaxBatches &&
        canBatch(Nests, Team.K, Shared, Group, Exempt, Checks);
    // With vectors, neighbouring lanes are several iterations apart. That would
    // spread any other access that was coalesced.
    const std::optional<Poly> Step = stepOf(First, Lanes);
    MayUseVectors &= !isSmallStride(Step) || (IsBatched && Step == 1);
    if (IsBatched)
      Batches.push_back({Group,
                         !(First.IsWrite && isUnconditional(R, First, Lanes)),
                         hasWrite(Group), directionOf(First, Team.K, Lanes)});
  }
  for (BatchedAccess &Each : Batches)
    if (Each.Runs == BatchedAccess::Along && !MayUseVectors)
      Each.Runs = BatchedAccess::Scattered;
  return Batches;
}

// The store is all that the body does with its array, so nothing misses it.
AccessGroup culoom::findStagedStores(const Region &R, const Kernel &K,
                                     const SharedLoop &Scanned) {
  const auto IsBatched = [&](const Access *A) {
    return llvm::any_of(Scanned.Batches, [&](const BatchedAccess &Each) {
      return llvm::is_contained(Each.Accesses, A);
    });
  };
  AccessGroup Staged;
  for (const Access &A : R.accesses(*Scanned.Body))
    if (Staged.size() < MaxStagedStores && A.IsWrite && A.Var->IsArray &&
        A.Var->From == Variable::Captured && !A.Var->Table &&
        A.Var->Alternates.empty() && A.IsDirect && A.isWhole() &&
        A.Offset.dependsOnData() && A.Type->isScalarType() &&
        !A.Type.isVolatileQualified() &&
        sizeInBytes(R, A.Type) <= MaxStagedBytes &&
        A.Loops.back() == Scanned.Loops.back()->Repeats && !K.isPromoted(A) &&
        !IsBatched(&A) &&
        llvm::all_of(
            accessesTo(R, *A.Var, *Scanned.Body), [&](const Access *Other) {
              return Other == &A || (!Other->IsWrite && IsBatched(Other));
            }))
      Staged.push_back(&A);
  return Staged;
}
