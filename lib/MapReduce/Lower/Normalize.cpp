//===- Normalize.cpp - Counted loops in other spellings -------------------===//
//
// Loop normalization. A loop gets a header that starts, tests and steps its
// counter, and does nothing else:
//
//   while (i < n && x[i] != 0)        const auto i_first = i, k_first = k;
//     y[k++] = x[i++];           ->   for (i = i_first; i < n; ++i) {
//                                       if (!(x[i] != 0)) break;
//                                       y[k_first + (i - i_first)] = x[i];
//                                     }
//                                     k = k_first + (i - i_first);
//
//===----------------------------------------------------------------------===//

#include "Decompose/StatementText.h"
#include "Lower/Hoist.h"
#include "Lower/LoopTrial.h"
#include "Lower/Steps.h"
#include "culoom/Syntax/Control.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

namespace {

/// The one place where a loop moves a variable, at the end of each iteration.
struct Stepping {
  const VarDecl *Var;
  const Expr *Step;
  /// Whether it is in the body, and whether it is a statement there.
  bool IsInBody = false, IsStatement = false;

  const UnaryOperator *unit() const { return dyn_cast<UnaryOperator>(Step); }
};

} // namespace

/// The variable that \p E adds to or subtracts from.
static const VarDecl *steppedBy(const Expr &E) {
  const auto *Unit = dyn_cast<UnaryOperator>(&E);
  const auto *Op = dyn_cast<BinaryOperator>(&E);
  const auto *Sum = Op && Op->getOpcode() == BO_Assign
                        ? dyn_cast<BinaryOperator>(&asWritten(*Op->getRHS()))
                        : nullptr;
  const VarDecl *Var = nullptr;
  if (Unit && Unit->isIncrementDecrementOp())
    Var = variableIn(*Unit->getSubExpr());
  else if (Sum ? Sum->isAdditiveOp() &&
                     variableIn(*Sum->getLHS()) == variableIn(*Op->getLHS())
               : Op && llvm::is_contained({BO_AddAssign, BO_SubAssign},
                                          Op->getOpcode()))
    Var = variableIn(*Op->getLHS());
  return Var && Var->hasLocalStorage() && !(Op && readsMemory(*Op->getRHS())) &&
                 (Var->getType()->isIntegerType() ||
                  Var->getType()->isPointerType())
             ? Var
             : nullptr;
}

static bool mayJump(const Stmt &S) {
  return anySubStmt(S, llvm::IsaPred<BreakStmt, ContinueStmt, ReturnStmt,
                                     GotoStmt, CXXThrowExpr>);
}

/// The postfix steps that evaluating \p S always takes.
static void addPostfixSteps(const Stmt &S, std::vector<const Expr *> &Steps) {
  const auto *Op = dyn_cast<BinaryOperator>(&S);
  if (!isa<Expr, DeclStmt>(S) ||
      isa<ConditionalOperator, LambdaExpr, UnaryExprOrTypeTraitExpr>(S) ||
      (Op && Op->isLogicalOp()))
    return;
  if (isa<UnaryOperator>(S) && cast<UnaryOperator>(S).isPostfix())
    Steps.push_back(cast<Expr>(&S));
  for (const Stmt *Child : S.children())
    if (Child)
      addPostfixSteps(*Child, Steps);
}

/// The steps in \p Body that could as well stand in the header.
static std::vector<Stepping> stepsIn(const Stmt &Body) {
  std::vector<const Stmt *> Statements{&Body};
  if (const auto *Block = dyn_cast<CompoundStmt>(&Body))
    Statements.assign(Block->body_begin(), Block->body_end());
  std::vector<Stepping> Found;
  // A `continue` would skip a step in the body, but not one in the header.
  const auto Continues = [](const Stmt &S, const auto &Recurse) -> bool {
    return isa<ContinueStmt>(S) ||
           (!bodyOfLoop(S) &&
            llvm::any_of(S.children(), [&](const Stmt *Child) {
              return Child && Recurse(*Child, Recurse);
            }));
  };
  for (const auto [Index, Each] : llvm::enumerate(Statements)) {
    const ArrayRef<const Stmt *> Later =
        ArrayRef(Statements).drop_front(Index + 1);
    if (Continues(*Each, Continues))
      break;
    std::vector<const Expr *> Steps;
    const Expr *Whole =
        isa<Expr>(Each) ? cast<Expr>(Each)->IgnoreParenImpCasts() : nullptr;
    if (Whole && steppedBy(*Whole))
      Steps = {Whole};
    else
      addPostfixSteps(*Each, Steps);
    for (const Expr *Step : Steps) {
      const VarDecl *Var = steppedBy(*Step);
      const auto IsFixed = [&](const Stmt &Part) {
        const VarDecl *Used =
            isa<DeclRefExpr>(Part) ? variableIn(cast<Expr>(Part)) : nullptr;
        return !Used || Used == Var ||
               (!mayChange(*Used, Body) &&
                Used->getLocation() < Body.getBeginLoc());
      };
      if (Var && countMentions(*Each, *Var) == countMentions(*Step, *Var) &&
          Var->getLocation() < Body.getBeginLoc() &&
          !anySubStmt(*Step, std::not_fn(IsFixed)) &&
          llvm::none_of(ArrayRef(Statements).take_front(Index),
                        [&](const Stmt *S) { return mayChange(*Var, *S); }) &&
          llvm::none_of(Later, [&](const Stmt *S) {
            return countMentions(*S, *Var) || mayJump(*S);
          }))
        Found.push_back({Var, Step, /*IsInBody=*/true, Step == Whole});
    }
  }
  return Found;
}

/// Whether \p Test compares \p Counter with what \p Loop doesn't change.
static bool isBound(const Expr &Test, const VarDecl &Counter,
                    const Stmt &Loop) {
  const auto *Op = dyn_cast<BinaryOperator>(&asWritten(Test));
  if (!Op || !Op->isComparisonOp() || !countMentions(Test, Counter) ||
      !isPure(Test))
    return false;
  return !anySubStmt(Test, [&](const Stmt &S) {
    const auto *E = dyn_cast<Expr>(&S);
    const VarDecl *Var = isa<DeclRefExpr>(S) ? variableIn(*E) : nullptr;
    if (Var)
      return Var != &Counter && Var->getType()->isScalarType() &&
             mayChange(*Var, *bodyOfLoop(Loop));
    return E && isa<ArraySubscriptExpr, UnaryOperator, CallExpr>(E) &&
           readsMemory(*E) && countMentions(S, Counter);
  });
}

/// `while (n--)` and `while (n-- > 0)`.
static const VarDecl *countsDown(const Expr &Test) {
  const Expr *E = &asWritten(Test);
  if (const auto *Op = dyn_cast<BinaryOperator>(E);
      Op && Op->getOpcode() == BO_GT)
    E = &asWritten(*Op->getLHS());
  const auto *Step = dyn_cast<UnaryOperator>(E);
  return Step && Step->getOpcode() == UO_PostDec &&
                 Step->getType()->isIntegerType()
             ? steppedBy(*Step)
             : nullptr;
}

namespace {

class Normalizer {
public:
  Normalizer(const Stmt &Loop, const LoopParts &Parts, Lowering &In)
      : Loop(Loop), Parts(Parts), In(In) {}

  /// With \p MayBreak, a test of data becomes a `break`. Returns whether the
  /// loop is rewritten.
  bool run(bool MayBreak);

private:
  std::string startOf(const VarDecl &Var);
  bool substitute(const Stepping &Follower, const Stepping &Leader);
  void write(const std::string &Start, const std::string &Test,
             const std::string &Breaks);

  const Stmt &Loop;
  const LoopParts Parts;
  Lowering &In;
  std::vector<std::string> Steps;
  std::map<const VarDecl *, std::string> Starts;
  std::string Before, After;
};

} // namespace

std::string Normalizer::startOf(const VarDecl &Var) {
  std::string &Name = Starts[&Var];
  if (Name.empty()) {
    Name = In.fresh(Var.getNameAsString() + "_first");
    Before += "const auto " + Name + " = " + Var.getNameAsString() + ";\n";
  }
  return Name;
}

/// Induction variable substitution, which lets a kernel load vectors.
bool Normalizer::substitute(const Stepping &Follower, const Stepping &Leader) {
  const VarDecl &Var = *Follower.Var;
  const auto IsWide = [&](QualType Type) {
    return Type->isPointerType() || (Type->isSignedIntegerType() &&
                                     !In.Context.isPromotableIntegerType(Type));
  };
  if (Parts.Init || !Follower.unit() || !Leader.unit() ||
      !IsWide(Var.getType()) || !IsWide(Leader.Var->getType()) ||
      countMentions(*Parts.Test, Var) ||
      (!Follower.IsInBody && mayChange(Var, *Parts.Body)) ||
      anySubStmt(*Parts.Body,
                 llvm::IsaPred<ReturnStmt, GotoStmt, CXXThrowExpr, LambdaExpr>))
    return false;
  std::string Value =
      startOf(Var) +
      (Follower.unit()->isIncrementOp() == Leader.unit()->isIncrementOp()
           ? " + ("
           : " - (") +
      Leader.Var->getNameAsString() + " - " + startOf(*Leader.Var) + ")";
  const bool Converts =
      Var.getType()->isIntegerType() &&
      !In.Context.hasSameType(Var.getType(), Leader.Var->getType());
  Value = (Converts ? "static_cast<" +
                          spellCanonical(Var.getType(), In.Context) + ">("
                    : "(") +
          Value + ")";
  anySubStmt(*Parts.Body, [&](const Stmt &S) {
    if (isa<DeclRefExpr>(S) && variableIn(cast<Expr>(S)) == &Var)
      In.Text.replace(S.getSourceRange(), Value);
    return false;
  });
  After += Var.getNameAsString() + " = " + Value + ";\n";
  return true;
}

void Normalizer::write(const std::string &Start, const std::string &Test,
                       const std::string &Breaks) {
  std::string Text = tagFor(Loop.getBeginLoc()) + "for (" + Start + " " + Test +
                     "; " + llvm::join(Steps, ", ") + ") {\n" + Breaks +
                     copyStatements(*Parts.Body, In.Context, In.Text) + "}\n";
  if (&Loop == In.At.Body && !In.D.IsOnFunction)
    In.Before += std::exchange(Before, "");
  if (Before.empty() && After.empty())
    replaceStatement(Loop, In.Context, In.Text,
                     [Text](const SourceRewriter &) { return Text; });
  else
    In.replaceByBlock(Loop, Before + Text + After);
}

bool Normalizer::run(bool MayBreak) {
  if (const VarDecl *Counter = countsDown(*Parts.Test)) {
    if (Parts.Init || Parts.Step || mayChange(*Counter, *Parts.Body))
      return false;
    write(Counter->getNameAsString() + " = " + startOf(*Counter) + ";",
          In.copy(*Parts.Test), "");
    return true;
  }
  std::vector<Stepping> All;
  for (const Expr *Each :
       Parts.Step ? commaParts(*Parts.Step) : std::vector<const Expr *>())
    if (All.push_back({steppedBy(*Each), Each}); !All.back().Var)
      return false;
  if (!Parts.Step)
    All = stepsIn(*Parts.Body);
  const std::vector<const Expr *> Tests = conjunctsOf(*Parts.Test);
  const auto Leader = llvm::find_if(All, [&](const Stepping &Each) {
    return isBound(*Tests[0], *Each.Var, Loop);
  });
  if (Leader == All.end())
    return false;
  const VarDecl &Counter = *Leader->Var;
  const auto FirstOnData = llvm::find_if_not(
      Tests, [&](const Expr *Each) { return isBound(*Each, Counter, Loop); });
  const auto *For = dyn_cast<ForStmt>(&Loop);
  const bool IsStarted = Counter.getType()->isPointerType() ||
                         (For && firstValueIn(*For, &Counter));
  if ((FirstOnData != Tests.end()) != MayBreak || (!IsStarted && Parts.Init) ||
      (IsStarted && Parts.Step && !MayBreak))
    return false;

  std::string Test, Breaks;
  for (const Expr *Each : llvm::make_range(Tests.begin(), FirstOnData))
    Test += (Test.empty() ? "" : " && ") + In.copy(*Each);
  for (const Expr *Each : llvm::make_range(FirstOnData, Tests.end()))
    Breaks += "if (!" + parenthesized(In.copy(*Each)) + ")\nbreak;\n";
  for (const Stepping &Each : All) {
    const std::string Step = In.copy(*Each.Step);
    if (&Each == &*Leader || !substitute(Each, *Leader))
      Steps.push_back(Step);
    if (Each.IsStatement)
      replaceStatement(*Each.Step, In.Context, In.Text,
                       [](const SourceRewriter &) { return ""; });
    else if (Each.IsInBody)
      In.Text.replace(Each.Step->getSourceRange(),
                      In.copy(*Each.unit()->getSubExpr()));
  }
  write(Parts.Init ? In.Text.copyStatement(*Parts.Init)
        : IsStarted
            ? ";"
            : Counter.getNameAsString() + " = " + startOf(Counter) + ";",
        Test, Breaks);
  return true;
}

static std::optional<LoopParts> testedFirst(const Stmt &S) {
  const std::optional<LoopParts> Parts = partsOf(S);
  return Parts && Parts->Test && !Parts->Declares && !isa<DoStmt>(S)
             ? Parts
             : std::nullopt;
}

/// Whether the data in \p Parts' test is what a search looks for. In a solver's
/// `while (k < limit && error > tolerance)` it is the result of the body.
static bool mayBeSearch(const LoopParts &Parts) {
  const std::vector<const Expr *> Tests = conjunctsOf(*Parts.Test);
  const bool Stores = anySubStmt(*Parts.Body, [](const Stmt &S) {
    const auto *Op = dyn_cast<BinaryOperator>(&S);
    return (Op && Op->isAssignmentOp() && readsMemory(*Op->getLHS())) ||
           (isa<CallExpr>(S) && !isPure(S));
  });
  return Tests.size() > 1 && isPure(*Parts.Test) &&
         (readsMemory(*Parts.Test)
              ? !anySubStmt(
                    *Parts.Body,
                    [](const Stmt &S) { return bodyOfLoop(S) != nullptr; })
              : !Stores && llvm::any_of(Tests, [](const Expr *Each) {
                  return !isa<BinaryOperator>(asWritten(*Each));
                }));
}

bool culoom::normalizeLoops(Lowering &In) {
  // A loop's new text holds a copy of its body, so a loop around one that
  // changes waits for the next round.
  const auto Visit = [&](const Stmt &S, const auto &Recurse) -> bool {
    bool IsAny = false;
    for (const Stmt *Child : S.children())
      if (Child && !isa<Expr>(Child))
        IsAny |= Recurse(*Child, Recurse);
    const std::optional<LoopParts> Parts = testedFirst(S);
    return IsAny ||
           (Parts && Normalizer(S, *Parts, In).run(/*MayBreak=*/false));
  };
  const bool IsChanged = Visit(*In.At.Body, Visit);
  const auto IsSearch = [](const Stmt &S) {
    const std::optional<LoopParts> Parts = testedFirst(S);
    return Parts && mayBeSearch(*Parts);
  };
  return IsChanged || forEachHostLoop(In, IsSearch, [&](const Stmt &S) {
           return IsSearch(S) &&
                  Normalizer(S, *partsOf(S), In).run(/*MayBreak=*/true);
         });
}
