//===- Operands.cpp - What a tile can load, and from where ----------------===//

#include "Operands.h"
#include "Plan/Rematerialize.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace culoom;

/// Whether \p Call's only `return` gives an unconverted copy of \p Inner.
static bool returns(const Region &R, const Expr &Call, const Expr *Inner) {
  const auto *Direct = dyn_cast<CallExpr>(&Call);
  const FunctionDecl *Callee = Direct ? Direct->getDirectCallee() : nullptr;
  const auto *Body =
      Callee ? dyn_cast_or_null<CompoundStmt>(Callee->getBody()) : nullptr;
  const auto *Last =
      Body ? dyn_cast_or_null<ReturnStmt>(Body->body_back()) : nullptr;
  if (!Last || !Last->getRetValue() || anySubStmt(*Body, [&](const Stmt &S) {
        return isa<ReturnStmt>(S) && &S != Last;
      }))
    return false;
  const Expr *Value = Last->getRetValue()->IgnoreImplicit();
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(Value);
      Copy && Copy->getConstructor()->isCopyOrMoveConstructor())
    Value = Copy->getArg(0);
  return Value->IgnoreParenImpCasts() == Inner->IgnoreParens() &&
         R.Context->hasSameUnqualifiedType(Call.getType(), Inner->getType());
}

const Expr *culoom::siteOf(const Region &R, const Access &A) {
  if (A.IsDirect)
    return A.Source;
  if (A.Calls.empty() || A.IsWrite || !A.Source || !A.Calls[0]->isPRValue())
    return nullptr;
  for (const auto [Depth, Call] : llvm::enumerate(A.Calls))
    if (!returns(R, *Call,
                 Depth + 1 < A.Calls.size() ? A.Calls[Depth + 1] : A.Source))
      return nullptr;
  // The call is replaced by a loaded value, so any other effect of the call or
  // of its arguments would be lost.
  const bool DoesMore = llvm::any_of(R.Accesses, [&](const Access &Other) {
    return !Other.Calls.empty() && &Other != &A &&
           (Other.Var->IsArray || (Other.IsWrite && !Other.Var->InCall)) &&
           anySubStmt(*A.Calls[0],
                      [&](const Stmt &S) { return &S == Other.Calls[0]; });
  });
  return DoesMore ? nullptr : A.Calls[0];
}

static bool isBatched(const SharedLoop &Shared, const Access &A) {
  return llvm::any_of(Shared.Batches, [&](const BatchedAccess &Each) {
    return llvm::is_contained(Each.Accesses, &A);
  });
}

/// Whether the effects of \p Site, such as `*p++`, can be dropped: they move
/// induction variables that the rest of an iteration of \p L doesn't use.
static bool onlySteps(const Region &R, const Expr &Site, const Loop &L) {
  llvm::SmallPtrSet<const Variable *, 2> Moved;
  for (const Access &A : R.accesses(L))
    if (A.IsWrite && A.Source && hasSubStmt(Site, A.Source))
      Moved.insert(A.Var);
  return !Moved.empty() && !anySubStmt(Site, llvm::IsaPred<CallExpr>) &&
         llvm::none_of(R.accesses(L), [&](const Access &A) {
           return Moved.contains(A.Var) && !(L.inductionOf(A.Var) && A.Source &&
                                             hasSubStmt(Site, A.Source));
         });
}

/// Whether \p A can be loaded before the body of \p Loops runs. An array that
/// the kernel writes might change in between.
static bool canLoadAhead(const Region &R, const Kernel &K, const Access &A,
                         const Nest &Loops) {
  if (!A.Var->IsArray || A.Var->From != Variable::Captured ||
      !A.Var->Alternates.empty() || A.Var->Table || !A.isWhole() ||
      !A.Type.isTrivialType(*R.Context) || A.Loops.empty() ||
      !llvm::is_contained(loopsOf(Loops), A.Loops.back()))
    return false;
  const Expr *Site = siteOf(R, A);
  return Site &&
         (!Site->HasSideEffects(*R.Context, false) ||
          onlySteps(R, *Site, *A.Loops.back())) &&
         isSpellableInTile(R, K, A.Offset) &&
         !isHidden(R, *K.Source, A.Offset, A) && !isWritten(R, K, *A.Var);
}

/// The conjuncts of \p A's guard that \p K's statement doesn't have.
static Poly ownGuard(const Region &R, const Kernel &K, const Access &A) {
  Poly Own = 1;
  for (const Poly &Each : conjunctsBeyond(A.Guard, K.Source->Guard))
    Own = R.Math.both(Own, Each);
  return Own;
}

/// Joins the two arms of `flag ? b[x] : b[y]`, if the flag is invariant.
static void mergeArms(const Region &R, const Kernel &K,
                      std::vector<TileOperand> &All) {
  for (size_t Second = 1; Second < All.size(); ++Second)
    for (TileOperand &Then : MutableArrayRef(All).take_front(Second)) {
      const TileOperand &Else = All[Second];
      const Poly Flag = ownGuard(R, K, Then.first());
      if (!Then.IsSpeculated || !Else.IsSpeculated || Then.Merged ||
          Then.first().Var != Else.first().Var ||
          Then.Accesses.size() + Else.Accesses.size() > 2 || !Flag.isKnown() ||
          !isSpellableInTile(R, K, Flag) ||
          isHidden(R, *K.Source, Flag, Then.first()) ||
          ownGuard(R, K, Else.first()) != R.Math.negate(Flag))
        continue;
      Access Either = Then.first();
      Either.Offset = Flag * Either.Offset + (1 - Flag) * Else.first().Offset;
      Either.Guard = K.Source->Guard;
      Then.Merged = std::make_shared<Access>(std::move(Either));
      Then.Accesses.push_back(&Else.first());
      Then.IsSpeculated = false;
      All.erase(All.begin() + std::ptrdiff_t(Second));
      return mergeArms(R, K, All);
    }
}

std::vector<TileOperand> culoom::operandsOf(const Region &R, const Kernel &K,
                                            bool MaySpeculate) {
  const SharedLoop &Main = K.Shared.front();
  std::vector<TileOperand> All;
  All.reserve(Main.Batches.size() + 1);
  for (const BatchedAccess &Each : Main.Batches)
    All.push_back({Each.Accesses, Each.Reads, Each.Writes, /*IsBatched=*/true});
  const Loop &Innermost = *Main.Whole.back()->Repeats;
  // Under a guard the element might not exist.
  const auto IsSure = [&](const Access *A) {
    return MaySpeculate
               ? A->Guard == K.Source->Guard
               : A->Guard == Innermost.Guard && A->Loops.back() == &Innermost;
  };
  AccessGroup Others;
  for (const Access &A : R.accesses(*Main.Source->Repeats))
    if (!isBatched(Main, A) && canLoadAhead(R, K, A, Main.Whole) &&
        (MaySpeculate || IsSure(&A)))
      Others.push_back(&A);
  for (const AccessGroup &Group : groupsOf(Others))
    All.push_back({Group, /*Reads=*/true, /*Writes=*/false, /*IsBatched=*/false,
                   llvm::none_of(Group, IsSure)});
  mergeArms(R, K, All);
  return All;
}

std::vector<Poly> culoom::conjunctsBeyond(const Poly &Guard,
                                          const Poly &Given) {
  std::vector<Poly> Own = conjuncts(Guard);
  const std::vector<Poly> Known = conjuncts(Given);
  std::erase_if(Own, [&](const Poly &Each) {
    return Each == 1 || llvm::is_contained(Known, Each);
  });
  return Own;
}

bool culoom::isWritten(const Region &R, const Kernel &K, const Variable &Var) {
  return llvm::any_of(R.accesses(*K.Source), [&](const Access &A) {
    return A.Var == &Var && A.IsWrite;
  });
}

bool culoom::isContiguous(const Access &A, const Node &N) {
  const std::optional<Poly> Step = stepOf(A, *N.Repeats);
  return Step == 1 || Step == -1;
}

const Node *culoom::storeDirection(const Region &R, const Kernel &K,
                                   const Nest &Loops) {
  for (const Access &A : R.accesses(*K.Source))
    if (A.IsWrite && A.Var->From == Variable::Captured)
      for (const Node *N : Loops)
        if (isContiguous(A, *N))
          return N;
  return nullptr;
}

bool culoom::needsHeader(const Region &R, const Node &N) {
  return !isa<ForStmt>(N.Source) || N.Repeats->HasOtherSteps ||
         llvm::any_of(R.accesses(*N.Repeats), [&](const Access &A) {
           return A.Var != N.Repeats->Counter &&
                  !N.Repeats->inductionOf(A.Var) && !A.Var->InCall &&
                  A.Var->From == Variable::Local &&
                  A.Var->DeclaredAt >= N.Begin &&
                  A.Var->DeclaredAt < N.Repeats->Begin;
         });
}
