//===- Purity.cpp - Whether code may move or repeat -----------------------===//

#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace culoom;

/// Whether the lvalue \p E is, or lies in, a variable that \p Scope declares.
static bool isOwnedBy(const Expr &E, SourceRange Scope) {
  const Expr *Bare = E.IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<MemberExpr>(Bare))
    return !Member->isArrow() && isOwnedBy(*Member->getBase(), Scope);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Bare))
    return Element->getBase()
               ->IgnoreParenImpCasts()
               ->getType()
               ->isArrayType() &&
           isOwnedBy(*Element->getBase(), Scope);
  const auto *Name = dyn_cast<DeclRefExpr>(Bare);
  const auto *Var = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  if (!Var)
    return Bare->isPRValue();
  const SourceManager &Sources = Var->getASTContext().getSourceManager();
  return Var->hasLocalStorage() && !Var->getType()->isReferenceType() &&
         Sources.isPointWithin(Sources.getExpansionLoc(Var->getLocation()),
                               Sources.getExpansionLoc(Scope.getBegin()),
                               Sources.getExpansionLoc(Scope.getEnd()));
}

/// These take a container that isn't const, and only point into it.
static bool onlyLocates(const FunctionDecl &Callee) {
  return llvm::is_contained({"operator[]", "operator*", "operator->", "at",
                             "data", "front", "back", "begin", "end", "rbegin",
                             "rend", "get", "min", "max", "move", "forward"},
                            Callee.getNameAsString());
}

static bool isPureWithin(const Stmt &Whole, SourceRange Scope, unsigned Depth);

static bool isPureCall(const FunctionDecl *Callee, const Expr *Object,
                       ArrayRef<const Expr *> Arguments, SourceRange Scope,
                       unsigned Depth) {
  if (!Callee || !Depth || Callee->isNoReturn())
    return false;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
      Method && Method->isVirtual())
    return false;
  if (!isLibrary(*Callee) && !Callee->isTrivial()) {
    const FunctionDecl *Definition = Callee->getDefinition();
    const auto *Made = dyn_cast_or_null<CXXConstructorDecl>(Definition);
    return Definition && Definition->getBody() &&
           isPureWithin(*Definition->getBody(), Definition->getSourceRange(),
                        Depth - 1) &&
           (!Made || llvm::all_of(Made->inits(), [&](const auto *Each) {
             return isPureWithin(*Each->getInit(), Made->getSourceRange(),
                                 Depth - 1);
           }));
  }
  if (onlyLocates(*Callee))
    return true;
  if (Object && !cast<CXXMethodDecl>(Callee)->isConst() &&
      !isOwnedBy(*Object, Scope))
    return false;
  for (const auto [Parameter, Each] :
       llvm::zip(Callee->parameters(), Arguments))
    if (const QualType Type = Parameter->getType();
        (Type->isLValueReferenceType() || Type->isPointerType()) &&
        !Type->getPointeeType().isConstQualified() &&
        (Type->isPointerType()
             ? !isa<CXXConstructorDecl>(Callee) &&
                   !llvm::is_contained({"next", "prev", "distance"},
                                       Callee->getNameAsString())
             : !isOwnedBy(*Each, Scope)))
      return false;
  // Of the C library, only the functions that the device has too.
  return isa<CXXMethodDecl>(Callee) || Callee->isOverloadedOperator() ||
         ((Callee->isInStdNamespace() || Callee->getBuiltinID() ||
           isDeviceCallable(*Callee) || Callee->hasAttr<ConstAttr>() ||
           Callee->hasAttr<PureAttr>()) &&
          !Callee->isVariadic() && !Callee->getReturnType()->isVoidType() &&
          llvm::none_of(Arguments, [](const Expr *Each) {
            const CXXRecordDecl *Class = Each->getType()->getAsCXXRecordDecl();
            return Class && Class->isLambda();
          }));
}

static bool isPureWithin(const Stmt &Whole, SourceRange Scope, unsigned Depth) {
  return !anySubStmt(Whole, [&](const Stmt &S) {
    if (const auto *Op = dyn_cast<BinaryOperator>(&S))
      return Op->isAssignmentOp() && !isOwnedBy(*Op->getLHS(), Scope);
    if (const auto *Op = dyn_cast<UnaryOperator>(&S))
      return Op->isIncrementDecrementOp() &&
             !isOwnedBy(*Op->getSubExpr(), Scope);
    if (const auto *Made = dyn_cast<CXXConstructExpr>(&S))
      return !isPureCall(Made->getConstructor(), nullptr,
                         {Made->getArgs(), Made->getNumArgs()}, Scope, Depth);
    if (const auto *Call = dyn_cast<CallExpr>(&S)) {
      const auto [Object, Given] = operandsOf(*Call);
      return !isPureCall(Call->getDirectCallee(), Object, Given, Scope, Depth);
    }
    return isa<CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, AsmStmt, AtomicExpr>(
               S) ||
           (isa<Expr>(S) && !cast<Expr>(S).getType().isNull() &&
            cast<Expr>(S).getType().isVolatileQualified());
  });
}

bool culoom::isPure(const Stmt &S) {
  constexpr unsigned MaxCallDepth = 6;
  return isPureWithin(S, S.getSourceRange(), MaxCallDepth);
}

bool culoom::readsMemory(const Expr &E) {
  return anySubStmt(E, [](const Stmt &S) {
    if (const auto *Call = dyn_cast<CallExpr>(&S)) {
      const FunctionDecl *Callee = Call->getDirectCallee();
      // A row of a vector of vectors is no element.
      return !Callee || !isLibrary(*Callee) ||
             (Call->isGLValue() && libraryClass(Call->getType()).empty());
    }
    const auto *Op = dyn_cast<UnaryOperator>(&S);
    const auto *Member = dyn_cast<MemberExpr>(&S);
    return (isa<ArraySubscriptExpr>(S) &&
            !cast<Expr>(S).getType()->isArrayType()) ||
           (Op && Op->getOpcode() == UO_Deref) ||
           (Member && Member->isArrow() &&
            !isa<CXXThisExpr>(Member->getBase()->IgnoreImpCasts()));
  });
}

unsigned culoom::countMentions(const Stmt &S, const ValueDecl &Named) {
  unsigned Count = 0;
  anySubStmt(S, [&](const Stmt &Part) {
    const auto *Name = dyn_cast<DeclRefExpr>(&Part);
    Count += Name && Name->getDecl() == &Named;
    return false;
  });
  return Count;
}

const Expr &culoom::asWritten(const Expr &E) {
  const Expr *Bare = &E;
  for (const Expr *Last = nullptr; Bare != Last;) {
    Last = Bare;
    Bare = Bare->IgnoreImplicit()->IgnoreParens();
    if (const auto *Made = dyn_cast<CXXConstructExpr>(Bare);
        Made && Made->getNumArgs() && Made->getParenOrBraceRange().isInvalid())
      Bare = Made->getArg(0);
    else if (const auto *Call = dyn_cast<CXXMemberCallExpr>(Bare);
             Call &&
             isa_and_nonnull<CXXConversionDecl>(Call->getMethodDecl()) &&
             Call->getSourceRange() ==
                 Call->getImplicitObjectArgument()->getSourceRange())
      Bare = Call->getImplicitObjectArgument();
  }
  return *Bare;
}

const VarDecl *culoom::variableIn(const Expr &E) {
  const auto *Name = dyn_cast<DeclRefExpr>(&asWritten(E));
  return Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
}

bool culoom::areIdentical(const Expr &Left, const Expr &Right,
                          const ASTContext &Context) {
  llvm::FoldingSetNodeID First, Second;
  asWritten(Left).Profile(First, Context, /*Canonical=*/true);
  asWritten(Right).Profile(Second, Context, /*Canonical=*/true);
  return First == Second;
}
