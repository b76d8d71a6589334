//===- Walks.cpp - Loops that walk along a line ---------------------------===//
//
// Strip-mining. If a loop's accesses to a line all move by one stride, a
// strip's first trip shows how many more stay within the window. Those need no
// look-up. So the first trip must touch the extremes of what any trip touches,
// and the words that a strip writes must form one run.
//
//===----------------------------------------------------------------------===//

#include "Plan/Staging.h"
#include "culoom/Syntax/Control.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ParentMapContext.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;

/// Below this many trips in a strip, its set-up costs more than it saves.
static constexpr int ShortestStrip = 6;

static const Loop *innermostLoop(const Reference &Ref) {
  return Ref.Of->Loops.empty() ? nullptr : Ref.Of->Loops.back();
}

const Staging::Walk *Staging::walkOf(const Use &Each) const {
  const Loop *L = innermostLoop(*Each.Ref);
  const auto Found =
      std::ranges::find(Walks, L ? L->Source : nullptr, &Walk::Source);
  return Found == Walks.end() ? nullptr : &*Found;
}

/// Whether the header can be split in two, with its test in both.
static bool hasPlainHeader(const ForStmt &For, const Model &M) {
  ASTContext &Context = M.Kernel->getASTContext();
  const Expr *Test = For.getCond();
  if (!Test || !For.getInc() || For.getConditionVariable() ||
      Test->HasSideEffects(Context) || !For.getForLoc().isFileID() ||
      !For.getRParenLoc().isFileID())
    return false;
  // A `#pragma unroll` would go to the loop over strips.
  if (llvm::any_of(Context.getParents(For), [](const DynTypedNode &Each) {
        return Each.get<AttributedStmt>();
      }))
    return false;
  return !anySubStmt(*Test, [](const Stmt &Part) {
    return isa<ArraySubscriptExpr, CallExpr>(Part) ||
           (isa<MemberExpr>(Part) && cast<MemberExpr>(Part).isArrow()) ||
           (isa<UnaryOperator>(Part) &&
            cast<UnaryOperator>(Part).getOpcode() == UO_Deref);
  }) && !anySubStmt(*For.getBody(), [](const Stmt &Part) {
    return isa<BreakStmt, ReturnStmt>(Part);
  });
}

static const VarDecl *variableIn(const Expr &E) {
  const auto *Name = dyn_cast<DeclRefExpr>(E.IgnoreParenImpCasts());
  return Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
}

/// The constant that \p Step adds to \p Counter.
static std::optional<int64_t> addedBy(const Expr &Step,
                                      const VarDecl &Counter) {
  if (!mayChange(Counter, Step))
    return 0;
  if (const auto *Op = dyn_cast<UnaryOperator>(&Step);
      Op && Op->isIncrementDecrementOp() &&
      variableIn(*Op->getSubExpr()) == &Counter)
    return Op->isIncrementOp() ? 1 : -1;
  const auto *Op = dyn_cast<BinaryOperator>(&Step);
  if (Op && Op->isCommaOp()) {
    const std::optional<int64_t> Left = addedBy(*Op->getLHS(), Counter),
                                 Right = addedBy(*Op->getRHS(), Counter);
    return Left && Right ? std::optional(*Left + *Right) : std::nullopt;
  }
  if (!Op ||
      (Op->getOpcode() != BO_AddAssign && Op->getOpcode() != BO_SubAssign) ||
      variableIn(*Op->getLHS()) != &Counter)
    return std::nullopt;
  const std::optional<llvm::APSInt> Size =
      Op->getRHS()->getIntegerConstantExpr(Counter.getASTContext());
  if (!Size || Size->getSignificantBits() > 16)
    return std::nullopt;
  return Op->getOpcode() == BO_AddAssign ? Size->getExtValue()
                                         : -Size->getExtValue();
}

/// A walk with no stride, if the test of \p For compares a counter, as in `k`
/// or `k + 3`, with a bound that the counter nears by a constant step.
static std::optional<Staging::Walk> headerOf(const ForStmt &For) {
  const auto *Test =
      dyn_cast<BinaryOperator>(For.getCond()->IgnoreParenImpCasts());
  if (!Test || (!Test->isRelationalOp() && Test->getOpcode() != BO_NE) ||
      Test->getLHS()->getType()->isFloatingType())
    return std::nullopt;
  const auto Changes = [&](const Stmt &Part) {
    const VarDecl *Var =
        isa<DeclRefExpr>(Part) ? variableIn(cast<Expr>(Part)) : nullptr;
    return Var &&
           (mayChange(*Var, *For.getBody()) || mayChange(*Var, *For.getInc()));
  };
  const bool IsLeft = anySubStmt(*Test->getLHS(), Changes);
  const Expr *Moving = IsLeft ? Test->getLHS() : Test->getRHS(),
             *Fixed = IsLeft ? Test->getRHS() : Test->getLHS();
  const auto *Sum = dyn_cast<BinaryOperator>(Moving->IgnoreParenImpCasts());
  const VarDecl *Counter = variableIn(
      Sum && Sum->isAdditiveOp() && !anySubStmt(*Sum->getRHS(), Changes)
          ? *Sum->getLHS()
          : *Moving);
  if (!Counter || mayChange(*Counter, *For.getBody()) ||
      anySubStmt(*Fixed, Changes))
    return std::nullopt;
  const int64_t Step = addedBy(*For.getInc(), *Counter).value_or(0);
  const bool MustRise =
      (Test->getOpcode() == BO_LT || Test->getOpcode() == BO_LE) == IsLeft;
  if (Step == 0 || (Test->isRelationalOp() && MustRise != (Step > 0)))
    return std::nullopt;
  return Staging::Walk{&For, 0, Step > 0 ? Moving : Fixed,
                       Step > 0 ? Fixed : Moving, std::abs(Step)};
}

/// Whether each trip of \p L touches the words of \p Ref by way of \p Other, if
/// any trip has \p Ref.
static bool isCoveredBy(const Reference &Ref, const Reference &Other,
                        const Loop &L) {
  return Other.Offset.Value == Ref.Offset.Value && Other.Size == Ref.Size &&
         llvm::all_of(Other.Guard, [&](const Condition &Each) {
           if (Each.Exact.variesIn(&L))
             return Each.Tests == &L &&
                    !Each.Exact.mentions([&](const Atom &A) {
                      return A.Op == Atom::Data && Poly(&A).variesIn(&L);
                    });
           return std::ranges::find(Ref.Guard, Each.Exact, &Condition::Exact) !=
                  Ref.Guard.end();
         });
}

/// The words by which \p Uses, all that \p S has in \p L, move in a trip. 0 if
/// they don't move as one.
static int strideOf(ArrayRef<Staging::Use> Uses, const Staging &S,
                    const Loop &L) {
  const auto AnchorOf = [&](const Staging::Use &Each) {
    return Each.Ref->Offset.Value - Poly(Integer(Each.Hint) * S.Size);
  };
  const Integer
      Bytes =
          AnchorOf(Uses[0]).strideOf(L.Index).value_or(0).asConstant().value_or(
              0),
      Distance = std::max(Bytes, -Bytes);
  const Reference *Store = nullptr;
  for (const Staging::Use &Each : Uses) {
    const Reference &Ref = *Each.Ref;
    if (Each.Hint == Staging::IfHeld || innermostLoop(Ref) != &L ||
        AnchorOf(Each) != AnchorOf(Uses[0]) ||
        (!Ref.IsExact && !Ref.Offset.Conversions.empty()) ||
        llvm::none_of(Uses, [&](const Staging::Use &Other) {
          return (Other.Ref->Of->IsWrite || !Ref.Of->IsWrite) &&
                 isCoveredBy(Ref, *Other.Ref, L);
        }))
      return 0;
    if (Ref.Of->IsWrite && (Ref.Size != Distance ||
                            (Store && Store->Offset.Value != Ref.Offset.Value)))
      return 0;
    if (Ref.Of->IsWrite)
      Store = &Ref;
  }
  return Bytes % S.Size == 0 &&
                 Distance * ShortestStrip <= Integer(S.Words) * S.Size
             ? int(Bytes / S.Size)
             : 0;
}

static std::optional<Staging::Walk> walkIn(const ForStmt &For, const Staging &S,
                                           const Setting &In) {
  // A statement is several loops if its function is called twice.
  llvm::MapVector<const Loop *, std::vector<Staging::Use>> Inside;
  for (const Reference &Ref : S.Of->References) {
    const auto L = std::ranges::find(Ref.Of->Loops, &For, &Loop::Source);
    const auto Use = std::ranges::find(S.Uses, &Ref, &Staging::Use::Ref);
    if (L == Ref.Of->Loops.end())
      continue;
    // An expression is redirected for all the references that it stands for.
    if (llvm::any_of(S.Uses, [&](const Staging::Use &Each) {
          return Each.Ref->Of->Source == Ref.Of->Source &&
                 Each.Ref->Of->Calls == Ref.Of->Calls &&
                 (Use == S.Uses.end() || Each.Hint != Use->Hint);
        }))
      return std::nullopt;
    if (Use != S.Uses.end())
      Inside[*L].push_back(*Use);
  }
  std::optional<Staging::Walk> Found = headerOf(For);
  for (const auto &[L, Uses] : Inside) {
    const int Stride =
        Found && L->Index &&
                In.Typical.tripsOf(*L, *Uses[0].Ref, {}) >= ShortestStrip
            ? strideOf(Uses, S, *L)
            : 0;
    if (!Stride || (Found->Stride && Found->Stride != Stride))
      return std::nullopt;
    Found->Stride = Stride;
    Found->Reads |= llvm::any_of(
        Uses, [](const Staging::Use &Each) { return !Each.Ref->Of->IsWrite; });
  }
  return Found;
}

std::vector<Staging::Walk> coalesce::findWalks(const Staging &S,
                                               const Setting &In) {
  llvm::SetVector<const ForStmt *> Loops;
  for (const Staging::Use &Each : S.Uses)
    if (const Loop *L = innermostLoop(*Each.Ref);
        L && S.Words <= WarpSize && isa<ForStmt>(L->Source))
      Loops.insert(cast<ForStmt>(L->Source));
  std::vector<Staging::Walk> Found;
  for (const ForStmt *For : Loops)
    if (const std::optional<Staging::Walk> Own =
            hasPlainHeader(*For, In.M) ? walkIn(*For, S, In) : std::nullopt)
      Found.push_back(*Own);
  return Found;
}
