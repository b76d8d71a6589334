//===- InlineCalls.cpp - Called loops, written in place -------------------===//
//
// Source-level inline expansion. A kernel's teams, tiles and fusion work on the
// region's own text, so a callee's loops must become part of that text:
//
//   for (int i = 0; i < m; ++i)         for (int i = 0; i < m; ++i) {
//     y[i] = dot(n, a + i * n, x);  ->    const float *dot_a = a + i * n;
//                                         float dot_sum = 0;
//                                         for (int dot_k = 0; dot_k < n; ...)
//                                           dot_sum += dot_a[dot_k] * x[dot_k];
//                                         y[i] = dot_sum;
//                                       }
//
// This file chooses the calls. One that stays runs in its thread, or goes to a
// clone.
//
//===----------------------------------------------------------------------===//

#include "Inline/Expander.h"
#include "Inline/Inlinable.h"
#include "Lower/Steps.h"
#include "culoom/Analysis/Liveness.h"
#include "culoom/Frontend/CallSites.h"
#include "culoom/Syntax/Marker.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;
using namespace culoom;

/// Whether the copy of \p Callee would lose a clause.
static bool hasClauses(const FunctionDecl &Callee, const Lowering &In) {
  return anySubStmt(*Callee.getBody(), [&](const Stmt &S) {
    const std::optional<unsigned> Number = markerNumber(S);
    return Number && !In.InUnit[*Number].Clauses.empty();
  });
}

/// Whether \p Call passes a callable that no kernel could hold.
static bool passesClosure(const CallExpr &Call, const FunctionDecl &Callee) {
  for (const auto [Parameter, Each] :
       llvm::zip(Callee.parameters(), operandsOf(Call).second))
    if (const CXXRecordDecl *Class =
            asWritten(*Each).getType()->getAsCXXRecordDecl();
        isCallable(*Parameter) && (!Class || Class->isLambda()))
      return true;
  return false;
}

bool culoom::inlineCallableUsers(Lowering &In) {
  const auto Choose = [&](const CallExpr &Call,
                          const Stmt &) -> const FunctionDecl * {
    const FunctionDecl *Callee = movableCallee(Call);
    if (!Callee)
      return nullptr;
    if (In.D.StandsFor)
      return directiveReachedBy(Call, In.InUnit) ? Callee : nullptr;
    return (passesClosure(Call, *Callee) ||
            directiveReachedBy(Call, In.InUnit)) &&
                   !hasClauses(*Callee, In)
               ? Callee
               : nullptr;
  };
  Expansions All{In, Choose};
  Expander::run(All);
  // A call that stayed would run on the host, with no word.
  anySubStmt(*In.At.Body, [&](const Stmt &S) {
    const auto *Call = dyn_cast<CallExpr>(&S);
    if (!Call || All.Done.contains(Call) ||
        !directiveReachedBy(*Call, In.InUnit))
      return false;
    Message &Said = In.Messages.emplace_back(
        Message{In.D.StandsFor ? Diag::CallStays : Diag::CannotClone,
                Call->getExprLoc(),
                {Call->getDirectCallee()->getNameAsString()}});
    if (All.Obstacle)
      Said.Notes.push_back(
          {Diag::Because, All.Obstacle->Loc, {All.Obstacle->Reason}});
    return true;
  });
  return All.Count;
}

/// Whether the body of a lambda means the same where it is called.
static bool seesCaptures(const CXXMethodDecl &Operator,
                         const FunctionDecl &Caller) {
  const CXXRecordDecl &Closure = *Operator.getParent();
  return llvm::all_of(Closure.captures(), [&](const LambdaCapture &Each) {
    const auto *Var = Each.capturesVariable()
                          ? dyn_cast<VarDecl>(Each.getCapturedVar())
                          : nullptr;
    if (!Closure.getParent()->Encloses(&Caller) &&
        !Caller.Encloses(Closure.getParent()))
      return false;
    return Each.getCaptureKind() == LCK_This ||
           (Var && !Var->isInitCapture() &&
            (Each.getCaptureKind() == LCK_ByRef ||
             (Operator.isConst() && !Var->getType()->isReferenceType() &&
              isNeverChanged(*Var,
                             *Decl::castFromDeclContext(Var->getDeclContext())
                                  ->getBody()))));
  });
}

/// Whether \p Call stands where a reduction's pattern would have an operator:
/// `v = f(v, x)`, or `if (f(x[i], x[at])) at = i`.
static bool hidesUpdate(const CallExpr &Call, const Stmt &S) {
  const auto *If = dyn_cast<IfStmt>(&S);
  const Stmt *Arm = If ? If->getThen() : &S;
  if (const auto *Block = dyn_cast<CompoundStmt>(Arm); Block && Block->size())
    Arm = Block->body_front();
  const auto *Op =
      isa<Expr>(Arm)
          ? dyn_cast<BinaryOperator>(cast<Expr>(Arm)->IgnoreImplicit())
          : nullptr;
  const VarDecl *Target =
      Op && Op->getOpcode() == BO_Assign ? variableIn(*Op->getLHS()) : nullptr;
  if (!Target || &asWritten(If ? *If->getCond() : *Op->getRHS()) != &Call ||
      Call.getNumArgs() !=
          2U + (Call.getDirectCallee()->getOverloadedOperator() == OO_Call))
    return false;
  return If ? countMentions(Call, *Target) == 1
            : llvm::any_of(Call.arguments(), [&](const Expr *Each) {
                return variableIn(*Each) == Target;
              });
}

/// Whether \p Call is in a loop of \p Body that holds no other loop.
static bool isInInnermostLoop(const CallExpr &Call, const Stmt &Body) {
  return anySubStmt(Body, [&](const Stmt &S) {
    const Stmt *Inside = bodyOfLoop(S);
    return Inside && !anySubStmt(*Inside, bodyOfLoop) &&
           hasSubStmt(*Inside, &Call);
  });
}

/// Whether a `reduce` clause names the function of \p Call.
static bool isAsserted(const CallExpr &Call, const Directive &D) {
  const Expr *Object = operandsOf(Call).first;
  const VarDecl *Named = Object ? variableIn(*Object) : nullptr;
  return llvm::any_of(D.Reductions, [&](const ReductionAssertion &Each) {
    const StringRef Asserted = Each.Function;
    return isa<CXXOperatorCallExpr>(Call)
               ? !Named || Asserted == Named->getName() ||
                     Call.getDirectCallee()->getOverloadedOperator() != OO_Call
               : Asserted.contains(Call.getDirectCallee()->getNameAsString());
  });
}

static bool isWorthInlining(const CallExpr &Call, const FunctionDecl &Callee,
                            const Stmt &S, const Lowering &In) {
  const Returns Form = returnsOf(Callee);
  if (isAsserted(Call, In.D) || Form == Returns::ByJumps ||
      anySubStmt(
          *Callee.getBody(),
          [](const Stmt &Each) { return markerNumber(Each).has_value(); }) ||
      (isLambdaCallOperator(&Callee) &&
       !seesCaptures(cast<CXXMethodDecl>(Callee), *In.At.Function)))
    return false;
  if (In.D.Allowed.Lowers && needsLowering(Callee))
    return true;
  if (hasDestructors(Callee))
    return false;
  // These are the callables that an algorithm or a call site has named.
  const Expr *Object = operandsOf(Call).first;
  const VarDecl *Named = Object ? variableIn(*Object) : nullptr;
  if (In.D.IsGenerated && Callee.getOverloadedOperator() == OO_Call && Named &&
      Named->isLocalVarDecl())
    return true;
  if (hidesUpdate(Call, S) && isPure(Call))
    return true;
  const QualType Result = Callee.getReturnType();
  return Form == Returns::AtEnd && !isa<ReturnStmt>(S) &&
         (Result->isVoidType() || Result->isScalarType()) &&
         (hasLongLoop(Callee) ||
          (In.D.Allowed.Lowers && hidesRecurrence(Callee) &&
           isInInnermostLoop(Call, *In.At.Body)));
}

/// A lambda between a region's loops would keep the loops from being one plan.
static void dropUnusedLambdas(const Expansions &All) {
  Lowering &In = All.In;
  anySubStmt(*In.At.Body, [&](const Stmt &S) {
    const auto *Declared = dyn_cast<DeclStmt>(&S);
    const auto *Var = Declared && Declared->isSingleDecl()
                          ? dyn_cast<VarDecl>(Declared->getSingleDecl())
                          : nullptr;
    if (Var && Var->getInit() && isa<LambdaExpr>(asWritten(*Var->getInit())) &&
        countMentions(*In.At.Body, *Var) ==
            llvm::count_if(All.Done,
                           [&](const CallExpr *Each) {
                             return Each->getNumArgs() &&
                                    isa<CXXOperatorCallExpr>(Each) &&
                                    variableIn(*Each->getArg(0)) == Var;
                           }) &&
        llvm::any_of(All.Done, [&](const CallExpr *Each) {
          return countMentions(*Each, *Var);
        }))
      In.Text.replace(S.getSourceRange(), "");
    return false;
  });
}

bool culoom::inlineCalls(Lowering &In) {
  const auto Choose = [&](const CallExpr &Call, const Stmt &S) {
    const FunctionDecl *Callee = movableCallee(Call);
    return Callee && isWorthInlining(Call, *Callee, S, In) ? Callee : nullptr;
  };
  Expansions All{In, Choose};
  if (!In.D.IsOnDeclaration)
    Expander::run(All);
  dropUnusedLambdas(All);
  return All.Count;
}
