//===- Inlinable.cpp - Which calls can be written in place ----------------===//

#include "Inline/Inlinable.h"
#include "Decompose/Effects.h"
#include "Decompose/Subregions.h"
#include "Lower/Algorithms/Algorithms.h"
#include "Lower/Iterators.h"
#include "Lower/Steps.h"
#include "culoom/Frontend/CallSites.h"
#include "culoom/Syntax/Marker.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;
using namespace culoom;

bool culoom::hasReturn(const Stmt &S) {
  return isa<ReturnStmt>(S) ||
         (!isa<Expr>(S) && llvm::any_of(S.children(), [](const Stmt *Child) {
           return Child && hasReturn(*Child);
         }));
}

bool culoom::alwaysReturns(const Stmt *S) {
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(S))
    return llvm::any_of(Block->body(), alwaysReturns);
  if (const auto *If = dyn_cast_or_null<IfStmt>(S))
    return alwaysReturns(If->getThen()) && alwaysReturns(If->getElse());
  return isa_and_nonnull<ReturnStmt>(S);
}

/// Whether the statements that follow \p S are reached from one place in it.
static bool returnsByBranches(const Stmt *S, bool IsLast) {
  if (!S || isa<ReturnStmt>(S) || !hasReturn(*S))
    return true;
  if (const auto *Block = dyn_cast<CompoundStmt>(S))
    return llvm::all_of(Block->body(), [&](const Stmt *Each) {
      return returnsByBranches(Each, IsLast && Each == Block->body_back());
    });
  const auto *If = dyn_cast<IfStmt>(S);
  return If && !If->getInit() && !If->getConditionVariable() &&
         !If->isConstexpr() && !markerNumber(*If) &&
         (IsLast || alwaysReturns(If->getThen()) ||
          alwaysReturns(If->getElse())) &&
         returnsByBranches(If->getThen(), IsLast) &&
         returnsByBranches(If->getElse(), IsLast);
}

Returns culoom::returnsOf(const FunctionDecl &Callee) {
  const auto &Body = *cast<CompoundStmt>(Callee.getBody());
  if (llvm::none_of(Body.body(), [&](const Stmt *Each) {
        return hasReturn(*Each) &&
               !(Each == Body.body_back() && isa<ReturnStmt>(Each));
      }))
    return Returns::AtEnd;
  return returnsByBranches(&Body, /*IsLast=*/true) ? Returns::ByBranches
                                                   : Returns::ByJumps;
}

bool culoom::hasDestructors(const FunctionDecl &Callee) {
  const auto IsDestructed = [](const Decl *Each) {
    return isa<VarDecl>(Each) &&
           cast<VarDecl>(Each)->getType().isDestructedType();
  };
  return llvm::any_of(Callee.parameters(),
                      [&](const ParmVarDecl *Each) {
                        return IsDestructed(Each) && !isCallable(*Each);
                      }) ||
         anySubStmt(*Callee.getBody(), [&](const Stmt &S) {
           return isa<DeclStmt>(S) &&
                  llvm::any_of(cast<DeclStmt>(S).decls(), IsDestructed);
         });
}

static bool isLongLoop(const Stmt &S, const ASTContext &Context) {
  const auto *For = dyn_cast<ForStmt>(&S);
  const auto *Test =
      For ? dyn_cast_or_null<BinaryOperator>(For->getCond()) : nullptr;
  if (!Test)
    return isa<CXXForRangeStmt>(S) &&
           !isa<CXXStdInitializerListExpr>(
               cast<CXXForRangeStmt>(S).getRangeInit()->IgnoreImplicit());
  const auto Bound = Test->getRHS()->getIntegerConstantExpr(Context);
  return !Bound || !llvm::is_contained({BO_LT, BO_LE}, Test->getOpcode()) ||
         llvm::APSInt::compareValues(*Bound, llvm::APSInt::get(ShortLoop)) > 0;
}

/// Calls are followed \p Depth deep, which also ends a recursion.
static bool reaches(const FunctionDecl &Function,
                    llvm::function_ref<bool(const Stmt &)> IsWanted,
                    unsigned Depth = 3) {
  return anySubStmt(*Function.getBody(), [&](const Stmt &S) {
    const auto *Call = dyn_cast<CallExpr>(&S);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    return IsWanted(S) ||
           (Depth && Callee && !isLibrary(*Callee) && Callee->getBody() &&
            reaches(*Callee, IsWanted, Depth - 1));
  });
}

bool culoom::hasLongLoop(const FunctionDecl &Callee) {
  return reaches(Callee, [&](const Stmt &S) {
    return isLongLoop(S, Callee.getASTContext());
  });
}

bool culoom::needsLowering(const FunctionDecl &Callee) {
  return reaches(Callee, [](const Stmt &S) {
    const auto *Call = dyn_cast<CallExpr>(&S);
    const auto *Name = dyn_cast<DeclRefExpr>(&S);
    return (Call && (isAlgorithm(*Call) || isAppend(S))) ||
           (Name && isa<VarDecl>(Name->getDecl()) &&
            !Name->getDecl()->isImplicit() && Name->getType()->isRecordType() &&
            !elementOfIterator(Name->getType()).isNull());
  });
}

/// Whether \p S, in a callee, means the same in its caller's block, where only
/// the names of its locals are edited.
static bool canMove(const Stmt &S, bool KeepsThis) {
  if (const auto *Declared = dyn_cast<DeclStmt>(&S))
    return llvm::all_of(Declared->decls(), [](const Decl *Each) {
      const auto *Var = dyn_cast<VarDecl>(Each);
      return Var ? Var->hasLocalStorage()
                 : isa<TypedefNameDecl, StaticAssertDecl>(Each);
    });
  if (const auto *Lambda = dyn_cast<LambdaExpr>(&S))
    return KeepsThis ||
           llvm::none_of(Lambda->captures(),
                         std::mem_fn(&LambdaCapture::capturesThis));
  const auto *Name = dyn_cast<DeclRefExpr>(&S);
  return !(Name && !Name->hasQualifier() && Name->getDecl()->getIdentifier() &&
           isa<CXXMethodDecl>(Name->getDecl())) &&
         !isa<LabelStmt, SourceLocExpr>(S) &&
         !(isa<PredefinedExpr>(S) && cast<PredefinedExpr>(S).getIdentKind() !=
                                         PredefinedIdentKind::PrettyFunction);
}

/// Whether each `this` in \p Body is followed to its object at once.
static bool onlyFollowsThis(const Stmt &Body) {
  int Unfollowed = 0;
  anySubStmt(Body, [&](const Stmt &S) {
    const auto *Member = dyn_cast<MemberExpr>(&S);
    const auto *Op = dyn_cast<UnaryOperator>(&S);
    Unfollowed += isa<CXXThisExpr>(S);
    Unfollowed -=
        Member && isa<CXXThisExpr>(Member->getBase()->IgnoreImpCasts());
    Unfollowed -=
        Op && Op->getOpcode() == UO_Deref && isa<CXXThisExpr>(Op->getSubExpr());
    return false;
  });
  return Unfollowed == 0;
}

const FunctionDecl *culoom::movableCallee(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || isLibrary(*Callee) || !Callee->getBody(Callee) ||
      isa<CUDAKernelCallExpr>(Call))
    return nullptr;
  const auto *Body = dyn_cast<CompoundStmt>(Callee->getBody());
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  const auto [Object, Given] = operandsOf(Call);
  const bool KeepsThis = isLambdaCallOperator(Callee) ||
                         (Object && isa<CXXThisExpr>(Object->IgnoreImpCasts()));
  if (!Body || Body->body_empty() || (Method && Method->isVirtual()) ||
      Callee->getReturnType()->isReferenceType() ||
      !canRedirect(Call, Object, Given) ||
      !(isLambdaCallOperator(Callee) || onlyFollowsThis(*Body)) ||
      anySubStmt(*Body, [&](const Stmt &S) { return !canMove(S, KeepsThis); }))
    return nullptr;
  // A temporary that an argument points into would die too early.
  for (const auto [Parameter, Each] : llvm::zip(Callee->parameters(), Given))
    if (!isCallable(*Parameter) &&
        anySubStmt(*Each, llvm::IsaPred<CXXBindTemporaryExpr>))
      return nullptr;
  return Object && anySubStmt(*Object, llvm::IsaPred<CXXBindTemporaryExpr>)
             ? nullptr
             : Callee;
}

bool culoom::isNamePath(const Expr &E) {
  const auto *Member = dyn_cast<MemberExpr>(&E);
  if (!Member)
    return isa<DeclRefExpr>(E) && isa<VarDecl>(cast<DeclRefExpr>(E).getDecl());
  const Expr &Base = *Member->getBase()->IgnoreParenImpCasts();
  return Member->isArrow() ? isa<CXXThisExpr>(Base) : isNamePath(Base);
}

bool culoom::canStandTwice(const Stmt &Whole) {
  return !anySubStmt(Whole, [](const Stmt &S) {
    const auto *Declared = dyn_cast<DeclStmt>(&S);
    return isa<LabelStmt>(S) ||
           (Declared && llvm::any_of(Declared->decls(), [](const Decl *Each) {
              return isa<VarDecl>(Each) && cast<VarDecl>(Each)->isStaticLocal();
            }));
  });
}

/// The member or the variable from outside its function that \p S names, or
/// null.
static const ValueDecl *stateIn(const Stmt &S) {
  if (const auto *Member = dyn_cast<MemberExpr>(&S))
    return isNamePath(*Member) ? Member->getMemberDecl() : nullptr;
  const auto *Name = dyn_cast<DeclRefExpr>(&S);
  const auto *Var = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  return Var && (Var->getType()->isReferenceType() || Var->isFileVarDecl() ||
                 Name->refersToEnclosingVariableOrCapture())
             ? Var
             : nullptr;
}

bool culoom::hidesRecurrence(const FunctionDecl &Callee) {
  std::set<const ValueDecl *> Assigned, Scaled, Added;
  anySubStmt(*Callee.getBody(), [&](const Stmt &S) {
    const auto *Op = dyn_cast<BinaryOperator>(&S);
    if (!Op || !Op->getType()->isArithmeticType())
      return false;
    if (Op->isAssignmentOp())
      Assigned.insert(stateIn(*Op->getLHS()->IgnoreParens()));
    const BinaryOperatorKind Kind =
        Op->isCompoundAssignmentOp()
            ? BinaryOperator::getOpForCompoundAssignment(Op->getOpcode())
            : Op->getOpcode();
    anySubStmt(*Op, [&](const Stmt &Part) {
      if (Kind == BO_Mul || Kind == BO_Div || Kind == BO_Shl)
        Scaled.insert(stateIn(Part));
      else if (BinaryOperator::isAdditiveOp(Kind))
        Added.insert(stateIn(Part));
      return false;
    });
    return false;
  });
  return llvm::any_of(Assigned, [&](const ValueDecl *Each) {
    return Each && Scaled.contains(Each) && Added.contains(Each);
  });
}
