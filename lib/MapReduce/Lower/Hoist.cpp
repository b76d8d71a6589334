//===- Hoist.cpp - Calls that become statements ---------------------------===//

#include "Lower/Hoist.h"
#include "Decompose/StatementText.h"
#include "culoom/Syntax/Control.h"
#include "culoom/Syntax/Marker.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;
using namespace culoom;

/// Whether \p E only prints, as `std::cout << "sum: " << n` does.
static bool onlyPrints(const Expr &E) {
  const auto *Op = dyn_cast<CXXOperatorCallExpr>(&asWritten(E));
  if (!Op || Op->getOperator() != OO_LessLess || !Op->getDirectCallee() ||
      !isLibrary(*Op->getDirectCallee()))
    return isPure(E);
  return onlyPrints(*Op->getArg(0)) && isPure(*Op->getArg(1));
}

static void addCalls(const Expr &E, HoistableCall Where,
                     std::vector<HoistableCall> &Calls) {
  // \p Later is sequenced after \p First.
  const auto AddAfter = [&](const Expr &First, const Expr &Later,
                            std::optional<bool> Outcome = {}) {
    HoistableCall Own = Where;
    if (Outcome ? !isPure(First) : !onlyPrints(First))
      return;
    Own.PassesReads |= Outcome || !isa<DeclRefExpr>(asWritten(First));
    if (Outcome)
      Own.Guards.emplace_back(&First, *Outcome);
    addCalls(Later, Own, Calls);
  };
  const auto *Op = dyn_cast<BinaryOperator>(&E);
  const auto *Call = dyn_cast<CallExpr>(&E);
  const auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(&E);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(&E)) {
    addCalls(*Choice->getCond(), Where, Calls);
    AddAfter(*Choice->getCond(), *Choice->getTrueExpr(), true);
    AddAfter(*Choice->getCond(), *Choice->getFalseExpr(), false);
  } else if (Op && Op->isAssignmentOp()) {
    addCalls(*Op->getRHS(), Where, Calls);
    AddAfter(*Op->getRHS(), *Op->getLHS());
  } else if (Op && (Op->isLogicalOp() || Op->isCommaOp() || Op->isShiftOp())) {
    addCalls(*Op->getLHS(), Where, Calls);
    AddAfter(*Op->getLHS(), *Op->getRHS(),
             Op->isLogicalOp() ? std::optional(Op->getOpcode() == BO_LAnd)
                               : std::nullopt);
  } else if (Overloaded && Overloaded->isAssignmentOp()) {
    addCalls(*Overloaded->getArg(1), Where, Calls);
  } else if (Call &&
             (operandsOf(*Call).first ||
              (Overloaded && Overloaded->getOperator() == OO_LessLess))) {
    const Expr &First =
        Overloaded ? *Call->getArg(0) : *operandsOf(*Call).first;
    addCalls(First, Where, Calls);
    for (const Expr *Each :
         llvm::drop_begin(Call->arguments(), bool(Overloaded)))
      AddAfter(First, *Each);
  } else if (const auto *List = dyn_cast<InitListExpr>(&E)) {
    Where.PassesReads |= List->getNumInits() > 1;
    for (const Expr *Each : List->inits())
      if (addCalls(*Each, Where, Calls); !isPure(*Each))
        break;
  } else if (Op || Call ||
             isa<ParenExpr, CastExpr, UnaryOperator, ExprWithCleanups,
                 MaterializeTemporaryExpr, CXXBindTemporaryExpr, MemberExpr,
                 ArraySubscriptExpr, CXXConstructExpr,
                 CXXRewrittenBinaryOperator>(E)) {
    for (const Stmt *Child : E.children())
      addCalls(*cast<Expr>(Child), Where, Calls);
  }
  Where.Call = Call;
  if (Call)
    Calls.push_back(std::move(Where));
}

static void addCalls(const DeclStmt &S, std::vector<HoistableCall> &Calls) {
  HoistableCall Where{};
  for (const Decl *Each : S.decls()) {
    const auto *Var = dyn_cast<VarDecl>(Each);
    if (!Var || !Var->hasLocalStorage() || !Var->getInit() ||
        Var->isUsableInConstantExpressions(Var->getASTContext()))
      continue;
    addCalls(*Var->getInit(), Where, Calls);
    Where.PassesReads = true;
    if (!isPure(*Var->getInit()))
      break;
  }
  // `a = 1, b = f(a)` needs the `a` that the statement declares.
  std::erase_if(Calls, [&](const HoistableCall &Found) {
    return llvm::any_of(S.decls(), [&](const Decl *Each) {
      const auto *Var = dyn_cast<VarDecl>(Each);
      return Var && (countMentions(*Found.Call, *Var) ||
                     llvm::any_of(Found.Guards, [&](const auto &Guard) {
                       return countMentions(*Guard.first, *Var);
                     }));
    });
  });
}

std::vector<HoistableCall> culoom::hoistableCalls(const Stmt &S) {
  std::vector<HoistableCall> Calls;
  const auto *Full = dyn_cast<Expr>(&S);
  if (const auto *Declared = dyn_cast<DeclStmt>(&S))
    addCalls(*Declared, Calls);
  else if (const auto *Return = dyn_cast<ReturnStmt>(&S))
    Full = Return->getRetValue();
  else if (const auto *If = dyn_cast<IfStmt>(&S);
           If && !If->getInit() && !If->getConditionVariable() &&
           !If->isConstexpr() && !markerNumber(S))
    Full = If->getCond();
  if (Full)
    addCalls(*Full, {}, Calls);
  for (HoistableCall &Each : Calls)
    Each.IsAlone = Full == &S && Each.Call == Full->IgnoreImplicit();
  return Calls;
}

const Stmt *culoom::bodyOfLoop(const Stmt &S) {
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(&S))
    return Range->getBody();
  const std::optional<LoopParts> Parts = partsOf(S);
  return Parts ? Parts->Body : nullptr;
}

void culoom::hoistIn(const Stmt *S, bool IsInBlock, SourceRewriter &Text,
                     const ASTContext &Context, Hoister Hoist, bool InLoop) {
  if (!S)
    return;
  if (isa<CompoundStmt, AttributedStmt, CXXTryStmt>(S)) {
    for (const Stmt *Child : S->children())
      hoistIn(Child, IsInBlock || isa<CompoundStmt>(S), Text, Context, Hoist,
              InLoop);
  } else if (const auto *If = dyn_cast<IfStmt>(S)) {
    for (const Stmt *Arm : {If->getThen(), If->getElse()})
      hoistIn(Arm, /*IsInBlock=*/false, Text, Context, Hoist, InLoop);
  } else if (const Stmt *Body = bodyOfLoop(*S)) {
    hoistIn(Body, /*IsInBlock=*/false, Text, Context, Hoist, /*InLoop=*/true);
  }
  bool IsUsedUp = false;
  const std::string Before = Hoist(*S, InLoop, IsUsedUp);
  if (Before.empty())
    return;
  const std::string Whole =
      StringRef(Before + (IsUsedUp ? "" : Text.copyStatement(*S)))
          .rtrim()
          .str();
  const bool IsBare = IsInBlock && rangeWithSemicolon(*S, Context);
  replaceStatement(*S, Context, Text, [=](const SourceRewriter &) {
    return IsBare ? Whole : "{\n" + Whole + "\n}";
  });
}
