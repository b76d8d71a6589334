//===- Seeds.cpp - A minimum that starts from "none yet" ------------------===//
//
//   for (...) if (ok[i] && (best < 0 || x[i] < x[best])) best = i;
//
// The first candidate is taken whatever it is, even a NaN. So a search finds
// that one, and the loop is then a plain minimum:
//
//   bool seeded = !(best < 0);
//   if (!seeded) for (...) if (ok[i]) { best = i; seeded = true; break; }
//   for (...) if (ok[i] && (seeded && x[i] < x[best])) best = i;
//
//===----------------------------------------------------------------------===//

#include "Decompose/StatementText.h"
#include "Lower/Hoist.h"
#include "Lower/Iterators.h"
#include "Lower/LoopTrial.h"
#include "Lower/Probe.h"
#include "Lower/Steps.h"
#include "Plan/Nest.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace culoom;

namespace {

/// `if (... && (IsNone || ranking)) { assignments }`.
struct Choice {
  const IfStmt *If;
  const BinaryOperator *Either;
  std::vector<const BinaryOperator *> Assignments = {};

  const Expr &isNone() const { return *Either->getLHS(); }
};

} // namespace

static std::optional<Choice> matchChoice(const Stmt &S) {
  const auto *If = dyn_cast<IfStmt>(&S);
  if (!If || If->getElse() || If->getInit() || !isPure(*If->getCond()))
    return std::nullopt;
  const auto *Either =
      dyn_cast<BinaryOperator>(&asWritten(*conjunctsOf(*If->getCond()).back()));
  if (!Either || Either->getOpcode() != BO_LOr)
    return std::nullopt;
  Choice Found{If, Either};
  std::vector<const Stmt *> Arm{If->getThen()};
  if (const auto *Block = dyn_cast<CompoundStmt>(If->getThen()))
    Arm.assign(Block->body_begin(), Block->body_end());
  for (const Stmt *Each : Arm) {
    if (!isa<Expr>(Each))
      return std::nullopt;
    for (const Expr *Part : commaParts(*cast<Expr>(Each))) {
      const auto *Op = dyn_cast<BinaryOperator>(Part);
      if (!Op || Op->getOpcode() != BO_Assign || !variableIn(*Op->getLHS()) ||
          !isPure(*Op->getRHS()))
        return std::nullopt;
      Found.Assignments.push_back(Op);
    }
  }
  return Found;
}

/// Whether \p E is a sum of natural numbers and of counters that rise from one,
/// or subscripts a container in \p Loop.
static bool isNatural(const Expr &E, const Stmt &Loop,
                      const ASTContext &Context) {
  const Expr &Bare = *E.IgnoreParenCasts();
  if (const auto Value = Bare.getIntegerConstantExpr(Context))
    return Value->isNonNegative();
  if (const auto *Sum = dyn_cast<BinaryOperator>(&Bare))
    return Sum->getOpcode() == BO_Add &&
           isNatural(*Sum->getLHS(), Loop, Context) &&
           isNatural(*Sum->getRHS(), Loop, Context);
  const VarDecl *Var = variableIn(Bare);
  return Var && anySubStmt(Loop, [&](const Stmt &S) {
           if (const auto *Op = dyn_cast<CXXOperatorCallExpr>(&S))
             return Op->getOperator() == OO_Subscript &&
                    variableIn(*Op->getArg(1)) == Var &&
                    !elementOfRange(Op->getArg(0)->getType()).isNull();
           const auto *For = dyn_cast<ForStmt>(&S);
           const Expr *First = For ? firstValueIn(*For, Var) : nullptr;
           const auto *Step =
               First ? dyn_cast_or_null<UnaryOperator>(For->getInc()) : nullptr;
           return Step && Step->isIncrementOp() &&
                  !countMentions(*First, *Var) &&
                  isNatural(*First, Loop, Context);
         });
}

/// Whether the assignments make `at < 0`, `at == -1`, `!found` or `first`
/// false.
static bool endsNone(const Choice &Own, const Stmt &Loop,
                     const ASTContext &Context) {
  const Expr *Test = &asWritten(Own.isNone());
  const auto *Not = dyn_cast<UnaryOperator>(Test);
  const auto *Compared = dyn_cast<BinaryOperator>(Test);
  if (Not && Not->getOpcode() != UO_LNot)
    return false;
  const VarDecl *Var = variableIn(Not        ? *Not->getSubExpr()
                                  : Compared ? *Compared->getLHS()
                                             : *Test);
  const auto Assignment =
      llvm::find_if(Own.Assignments, [&](const BinaryOperator *Each) {
        return variableIn(*Each->getLHS()) == Var;
      });
  if (Assignment == Own.Assignments.end() || !Var->getType()->isIntegerType())
    return false;
  const Expr &New = *(*Assignment)->getRHS();
  if (bool IsSet = false; !Compared)
    return New.EvaluateAsBooleanCondition(IsSet, Context) &&
           IsSet == (Not != nullptr);
  const auto Bound = Compared->getRHS()->getIntegerConstantExpr(Context);
  return Bound && isNatural(New, Loop, Context) &&
         ((Compared->getOpcode() == BO_LT && Bound->isZero()) ||
          (Compared->getOpcode() == BO_EQ && Bound->isAllOnes()));
}

/// Leaves out the statements in \p N that use the \p Scalars. Returns false if
/// one of those does anything but update them.
static bool dropUpdates(const Node &N,
                        const std::set<const Variable *> &Scalars,
                        const Region &R, SourceRewriter &Text) {
  const auto IsListed = [&](const Access &A) {
    return Scalars.contains(A.Var);
  };
  if (llvm::none_of(R.accesses(N), IsListed))
    return true;
  if (isa<Expr, IfStmt>(N.Source) && !jumpsOut(N) &&
      llvm::all_of(R.accesses(N), [&](const Access &A) {
        return !A.IsWrite || A.Var->InCall || IsListed(A);
      })) {
    replaceStatement(*N.Source, *R.Context, Text,
                     [](const SourceRewriter &) { return std::string("{}"); });
    return true;
  }
  return !N.Children.empty() &&
         llvm::none_of(ownAccesses(R, N),
                       [&](const Access *A) { return IsListed(*A); }) &&
         llvm::all_of(N.Children, [&](const Node &Child) {
           return dropUpdates(Child, Scalars, R, Text);
         });
}

static bool seed(const Stmt &Loop, Lowering &In) {
  std::optional<Choice> Own;
  const auto IsChoice = [&](const Stmt &S) {
    return (Own = matchChoice(S)) && endsNone(*Own, Loop, In.Context);
  };
  if (!isa<ForStmt>(Loop) || !anySubStmt(Loop, IsChoice) || !Own)
    return false;
  // The search runs the loop's text a second time, without its other updates.
  // Nothing else may see what the choice assigns.
  const std::optional<LoopTrial> Trial = tryLoop(Loop, In);
  if (!Trial || !Trial->loop().Counter || !Trial->loop().First ||
      !exitsOf(Loop).empty())
    return false;
  const Region &R = *Trial->Model;
  const auto IsAssigned = [&](const Variable &Var) {
    return llvm::any_of(Own->Assignments, [&](const BinaryOperator *Each) {
      return variableIn(*Each->getLHS()) == Var.Decl;
    });
  };
  std::set<const Variable *> Others;
  for (const Variable &Var : R.Variables) {
    if (!Var.Writes || Var.From == Variable::Local) {
      if (Var.Decl && IsAssigned(Var))
        return false;
    } else if (IsAssigned(Var)) {
      if (Var.IsNamedInCall || countMentions(Loop, *Var.Decl) !=
                                   countMentions(*Own->Either, *Var.Decl) + 1)
        return false;
    } else if (Var.IsArray || Var.MayAlias) {
      return false;
    } else if (llvm::any_of(R.Accesses,
                            [&](const Access &A) {
                              return A.Var == &Var && !A.IsWrite &&
                                     A.AssignedSince < 0;
                            }) ||
               (Var.IsLiveOut && &Var != Trial->loop().Counter)) {
      Others.insert(&Var);
    }
  }
  SourceRewriter Text = In.Text;
  if (!dropUpdates(R.Root, Others, R, Text))
    return false;

  const std::string Seeded = In.fresh("seeded");
  allowUnused(Loop, Text);
  Text.replace(Own->Either->getSourceRange(), "true");
  replaceStatement(
      *Own->If->getThen(), In.Context, Text, [&](const SourceRewriter &) {
        return "{\n" +
               copyStatements(*Own->If->getThen(), In.Context, In.Text) +
               Seeded + " = true;\nbreak;\n}";
      });
  anySubStmt(Loop, [&](const Stmt &S) {
    const Stmt *Body = bodyOfLoop(S);
    if (Body && anySubStmt(*Body, [&](const Stmt &Inner) {
          return bodyOfLoop(Inner) && hasSubStmt(Inner, Own->If);
        }))
      replaceStatement(
          *Body, In.Context, Text, [&, Body](const SourceRewriter &Inner) {
            return "{\n" + copyStatements(*Body, In.Context, Inner) + "if (" +
                   Seeded + ")\nbreak;\n}";
          });
    return false;
  });
  const std::string Search = copyStatements(Loop, In.Context, Text),
                    IsNone = In.copy(Own->isNone());
  In.Text.replace(Own->Either->getSourceRange(),
                  Seeded + " && " +
                      parenthesized(In.copy(*Own->Either->getRHS())));
  In.replaceByBlock(Loop, "bool " + Seeded + " = !(" + IsNone + ");\nif (!" +
                              Seeded + ") {\n" + Search + "}\n" +
                              copyStatements(Loop, In.Context, In.Text));
  return true;
}

bool culoom::seedExtrema(Lowering &In) {
  return forEachHostLoop(
      In, [](const Stmt &S) { return matchChoice(S).has_value(); },
      [&](const Stmt &Loop) { return seed(Loop, In); });
}
