//===- LoopTrial.cpp - What the planner would make of one loop ------------===//

#include "Lower/LoopTrial.h"
#include "Decompose/Clauses.h"
#include "Lower/Hoist.h"
#include "Lower/Iterators.h"
#include "Lower/Steps.h"
#include "Schedule/Placement.h"
#include "culoom/Build/Build.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;
using namespace culoom;

Directive culoom::directiveOf(const Stmt &S, const Lowering &In) {
  return directiveFor(S, *In.At.Function, {&In.D, &In.At, &S != In.At.Body});
}

BuildOptions culoom::trialOptions(const Stmt &S, const Lowering &In) {
  const Directive Own = directiveOf(S, In);
  BuildOptions Options;
  Options.Destination = In.D.Outermost->getBeginLoc();
  Options.KeepsMacro = [](SourceLocation) { return true; };
  addClauses(Own, Own.Sites[0], Options);
  return Options;
}

std::unique_ptr<Region> culoom::tryModel(const Stmt &S, const Lowering &In,
                                         ArrayRef<const Stmt *> Exits,
                                         ArrayRef<const Stmt *> Ignored) {
  BuildOptions Options = trialOptions(S, In);
  Options.Unreached = Exits;
  Options.Ignored = Ignored;
  std::vector<Message> Problems;
  return buildRegion(S, *In.At.Function, Options, Problems);
}

std::optional<LoopTrial> culoom::tryLoop(const Stmt &Loop, const Lowering &In,
                                         ArrayRef<const Stmt *> Exits,
                                         ArrayRef<const Stmt *> Ignored) {
  LoopTrial Result{tryModel(Loop, In, Exits, Ignored)};
  if (!Result.Model)
    return std::nullopt;
  const Directive Own = directiveOf(Loop, In);
  const Region &R = *Result.Model;
  const Policy Rules = readPolicy(R, Own, Own.Sites[0], /*MaySpeculate=*/false);
  DependenceAnalysis Deps(R, Rules.Independent);
  Classification Nests = classify(R, Deps, Rules);
  const Placement Placed = place(Nests, R.Root);
  Result.IsKernel = Placed.Root.Launched && Placed.Root.Launched->hasNest();
  return Result;
}

bool culoom::forEachHostLoop(
    Lowering &In, llvm::function_ref<bool(const Stmt &)> IsOfInterest,
    llvm::function_ref<bool(const Stmt &)> Lower) {
  bool IsAny = false;
  const auto Visit = [&](const Stmt &S, const auto &Recurse) -> void {
    if (isa<Expr, DeclStmt>(S) || !anySubStmt(S, IsOfInterest))
      return;
    if (const Stmt *Body = bodyOfLoop(S)) {
      // A search's own loop is for the iteration that leaves.
      if (isSearch(S))
        return;
      if (Lower(S)) {
        IsAny = true;
        return;
      }
      if (anySubStmt(*Body, [&](const Stmt &Inner) {
            return bodyOfLoop(Inner) && anySubStmt(Inner, IsOfInterest);
          }))
        if (const std::optional<LoopTrial> Whole = tryLoop(S, In);
            Whole && Whole->IsKernel)
          return;
    }
    for (const Stmt *Child : S.children())
      if (Child)
        Recurse(*Child, Recurse);
  };
  if (allowsHostStatements(In.D))
    Visit(*In.At.Body, Visit);
  return IsAny;
}

namespace {

/// Finds the ways out of one loop.
struct ExitFinder {
  const Stmt &Loop;
  llvm::SmallPtrSet<const VarDecl *, 2> Flags = {};
  std::vector<const Stmt *> Exits = {};

  /// Whether \p S has a `continue` or a `break` that stays within the loop.
  static bool jumpsWithin(const Stmt &S, bool IsInner) {
    return isa<ContinueStmt>(S) || (IsInner && isa<BreakStmt>(S)) ||
           (!bodyOfLoop(S) &&
            llvm::any_of(S.children(), [&](const Stmt *Child) {
              return Child && jumpsWithin(*Child, IsInner);
            }));
  }

  bool setsFlag(const Stmt &S) const {
    const auto *Op = dyn_cast<BinaryOperator>(&S);
    return Op && Op->getOpcode() == BO_Assign &&
           Flags.contains(variableIn(*Op->getLHS())) &&
           isLiteralArithmetic(*Op->getRHS());
  }

  /// \p IsInner says that a `break` would end another loop or a `switch`.
  bool leaves(const Stmt *S, bool IsInner) const {
    if (!S)
      return false;
    if (const auto *Block = dyn_cast<CompoundStmt>(S)) {
      for (const Stmt *Each : Block->body())
        if (leaves(Each, IsInner) || jumpsWithin(*Each, IsInner))
          return leaves(Each, IsInner);
      return false;
    }
    if (const auto *If = dyn_cast<IfStmt>(S))
      return leaves(If->getThen(), IsInner) && leaves(If->getElse(), IsInner);
    if (const auto *Jump = dyn_cast<GotoStmt>(S))
      return !anySubStmt(Loop, [&](const Stmt &Each) {
        return &Each == Jump->getLabel()->getStmt();
      });
    const Expr *E = isa<Expr>(S) ? cast<Expr>(S)->IgnoreImplicit() : nullptr;
    const auto *Call = dyn_cast_or_null<CallExpr>(E);
    return isa<ReturnStmt>(S) || (isa<BreakStmt>(S) && !IsInner) ||
           isa_and_nonnull<CXXThrowExpr>(E) || setsFlag(*S) ||
           (Call && Call->getDirectCallee() &&
            Call->getDirectCallee()->isNoReturn());
  }

  void add(const Stmt *S, bool IsInner) {
    if (!S)
      return;
    if (leaves(S, IsInner))
      return Exits.push_back(S->stripLabelLikeStatements());
    if (const auto *If = dyn_cast<IfStmt>(S)) {
      add(If->getThen(), IsInner);
      add(If->getElse(), IsInner);
    } else if (const Stmt *Body = bodyOfLoop(*S)) {
      add(Body, /*IsInner=*/true);
    } else if (const auto *Block = dyn_cast<CompoundStmt>(S)) {
      // What follows the last `continue` is reached only on the way out.
      ArrayRef<const Stmt *> Tail(Block->body_begin(), Block->size());
      while (llvm::any_of(
          Tail, [&](const Stmt *Each) { return jumpsWithin(*Each, IsInner); }))
        add(Tail.consume_front(), IsInner);
      const bool Leaves = llvm::any_of(
          Tail, [&](const Stmt *Each) { return leaves(Each, IsInner); });
      for (const Stmt *Each : Tail)
        Leaves ? Exits.push_back(Each) : add(Each, IsInner);
    }
  }
};

} // namespace

std::vector<const Stmt *> culoom::exitsOf(const Stmt &Loop) {
  ExitFinder Finder{Loop};
  const Stmt *Body = bodyOfLoop(Loop);
  if (const auto *Block = dyn_cast<CompoundStmt>(Body))
    for (const Stmt *Each : Block->body())
      if (const auto *If = dyn_cast<IfStmt>(Each);
          If && Finder.leaves(If->getThen(), false)) {
        const Expr *Test = &asWritten(*If->getCond());
        while (isa<UnaryOperator>(Test) &&
               cast<UnaryOperator>(Test)->getOpcode() == UO_LNot)
          Test = &asWritten(*cast<UnaryOperator>(Test)->getSubExpr());
        if (const VarDecl *Flag = variableIn(*Test))
          Finder.Flags.insert(Flag);
      }
  Finder.add(Body, /*IsInner=*/false);
  return Finder.Exits;
}

std::vector<const Expr *> culoom::conjunctsOf(const Expr &Test) {
  const auto *Op = dyn_cast<BinaryOperator>(Test.IgnoreParenImpCasts());
  if (!Op || Op->getOpcode() != BO_LAnd)
    return {&Test};
  std::vector<const Expr *> Parts = conjunctsOf(*Op->getLHS());
  llvm::append_range(Parts, conjunctsOf(*Op->getRHS()));
  return Parts;
}

/// The first value that \p Counter doesn't take, by a test such as `i + 1 < n`.
static std::optional<std::string> limitBy(const Expr &Test,
                                          const VarDecl &Counter, bool Falls,
                                          const Lowering &In) {
  const auto *Op = dyn_cast<BinaryOperator>(&asWritten(Test));
  if (!Op || !Op->isComparisonOp())
    return std::nullopt;
  const bool Leads = countMentions(*Op->getLHS(), Counter);
  const Expr &Own = asWritten(Leads ? *Op->getLHS() : *Op->getRHS()),
             &Bound = Leads ? *Op->getRHS() : *Op->getLHS();
  if (countMentions(Bound, Counter))
    return std::nullopt;
  std::string Limit = "long(" + In.copy(Bound) + ")";
  if (Op->getOpcode() == BO_LE || Op->getOpcode() == BO_GE)
    Limit = "culoom::past(" + Limit + (Falls ? ", -1)" : ", 1)");
  if (variableIn(Own) == &Counter)
    return Limit;
  const auto *Sum = dyn_cast<BinaryOperator>(&Own);
  if (!Sum || !Sum->isAdditiveOp() || variableIn(*Sum->getLHS()) != &Counter ||
      countMentions(Own, Counter) > 1)
    return std::nullopt;
  return Limit + (Sum->getOpcode() == BO_Add ? " - long(" : " + long(") +
         In.copy(*Sum->getRHS()) + ")";
}

static std::optional<CountedHeader> headerOfRange(const CXXForRangeStmt &For,
                                                  Lowering &In) {
  const Expr &Range = *For.getRangeInit()->IgnoreParenImpCasts();
  const VarDecl &Each = *For.getLoopVariable();
  if (For.getInit() || !Range.isLValue() || !isPure(Range) ||
      readsMemory(Range) || elementOfRange(Range.getType()).isNull() ||
      isa<DecompositionDecl>(Each))
    return std::nullopt;
  const std::string Name = In.fresh(Each.getNameAsString() + "_index"),
                    Own = parenthesized(In.copy(Range)),
                    Length = lengthOfRange(Own, Range.getType());
  return CountedHeader{
      "long " + Name + " = 0;",
      Name + " < " + Length,
      "++" + Name,
      Name,
      "long",
      "1",
      Length,
      false,
      "0",
      "[[maybe_unused]] " +
          In.Text.copy({Each.getBeginLoc(), Each.getLocation()}) + " = " + Own +
          "[" + Name + "];\n"};
}

std::optional<CountedHeader>
culoom::headerOf(const Stmt &Source, const LoopTrial &Trial, Lowering &In) {
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(&Source))
    return headerOfRange(*Range, In);
  const auto *For = dyn_cast<ForStmt>(&Source);
  const Loop &L = Trial.loop();
  if (!For || !For->getInc() || !L.Counter || !L.Counter->Decl)
    return std::nullopt;
  const std::optional<std::string> Type =
      In.spell(L.Counter->Type.getUnqualifiedType());
  CountedHeader Result{For->getInit() ? In.Text.copyStatement(*For->getInit())
                                      : ";",
                       In.copy(*For->getCond()), In.copy(*For->getInc()),
                       L.Counter->Decl->getNameAsString(), Type.value_or("")};
  Result.Falls = L.countsDown();
  Result.Stride =
      (Result.Falls ? "-" : "") +
      (L.Step ? "long(" + In.copy(*L.Step) + ")" : printInteger(L.Stride));
  Result.First = L.First ? In.copy(*L.First) : "";
  for (const Expr *Each : conjunctsOf(*For->getCond())) {
    const std::optional<std::string> Own =
        limitBy(*Each, *L.Counter->Decl, Result.Falls, In);
    if (!Own || !Type)
      return std::nullopt;
    Result.Limit = Result.Limit.empty()
                       ? *Own
                       : std::string("culoom::") +
                             (Result.Falls ? "greater(" : "lesser(") +
                             Result.Limit + ", " + *Own + ")";
  }
  return Result;
}
