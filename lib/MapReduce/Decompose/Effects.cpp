//===- Effects.cpp - What a host expression may touch ---------------------===//

#include "Decompose/Effects.h"
#include "Decompose/Types.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;

EffectAnalysis::EffectAnalysis(const FunctionDecl &Function, bool TrustsCaller,
                               Summarizer Summarize)
    : Function(Function), Context(Function.getASTContext()),
      TrustsCaller(TrustsCaller), Summarize(std::move(Summarize)) {}

Effects EffectAnalysis::of(const Expr &Full, Destination Goes) {
  const Expr *Top = Full.IgnoreImplicit()->IgnoreParens();
  const llvm::SaveAndRestore Fresh(
      Now, {{}, Top, Goes == Discarded ? nullptr : Top, Goes == OnlyVariable});
  visit(Full);
  if (Now.Found.Launches && Now.Fragile)
    markOpaque(*Now.Fragile);
  if (Now.Found.Opaque)
    std::erase_if(Now.Found.Hooks, [](const Hook &Each) {
      return !(Each.Callee && Each.Callee->Launches);
    });
  return std::move(Now.Found);
}

const HostBody *EffectAnalysis::launcherOf(const Expr &E) {
  const auto *Call = dyn_cast<CallExpr>(E.IgnoreImplicit()->IgnoreParens());
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  const HostBody *Clone =
      Callee && !isLibrary(*Callee) ? Summarize(*Callee).Clone : nullptr;
  return Clone && Clone->Launches ? Clone : nullptr;
}

void EffectAnalysis::markOpaque(const Expr &E) {
  if (!Now.Found.Opaque)
    Now.Found.Opaque = &E;
}

EffectAnalysis::Reach
EffectAnalysis::reachOfName(const ValueDecl &Named) const {
  if (const auto *Binding = dyn_cast<BindingDecl>(&Named))
    return reachOfName(*Binding->getDecomposedDecl()) == Private ? Private
                                                                 : Anywhere;
  const auto *Var = dyn_cast<VarDecl>(&Named);
  if (!Var || (Var->hasGlobalStorage() && Var->getType().isConstant(Context)))
    return Private;
  const bool IsOwn =
      Var->getDeclContext() == &Function && Var->hasLocalStorage();
  if (!Var->getType()->isReferenceType())
    return TrustsCaller && IsOwn ? Private : Reach::Named;
  return TrustsCaller && IsOwn && isa<ParmVarDecl>(Var) &&
                 isPlain(Var->getType().getNonReferenceType(), Context)
             ? Private
             : Anywhere;
}

EffectAnalysis::Reach EffectAnalysis::reachThrough(const Expr &Pointer) const {
  const Expr *Bare = Pointer.IgnoreParenImpCasts();
  if (Bare->getType()->isArrayType())
    return reachOf(*Bare);
  if (!isPlain(Pointer.getType()->getPointeeType(), Context))
    return Named;
  return TrustsCaller && isa<CXXThisExpr>(Bare) &&
                 !isLambdaCallOperator(&Function) &&
                 isPlain(Bare->getType()->getPointeeType(), Context)
             ? Private
             : Anywhere;
}

EffectAnalysis::Reach
EffectAnalysis::reachBeforeType(const Expr &Object) const {
  const Expr *E = Object.IgnoreParens();
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    return Name->isNonOdrUse() ? Private : reachOfName(*Name->getDecl());
  if (const auto *Cast = dyn_cast<CastExpr>(E);
      Cast && Cast->getSubExpr()->isGLValue())
    return reachOf(*Cast->getSubExpr());
  if (const auto *Member = dyn_cast<MemberExpr>(E)) {
    const ValueDecl &Declared = *Member->getMemberDecl();
    if (!isa<FieldDecl>(Declared))
      return reachOfName(Declared);
    return Declared.getType()->isReferenceType() ? Anywhere
           : Member->isArrow() ? reachThrough(*Member->getBase())
                               : reachOf(*Member->getBase());
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
    return reachThrough(*Element->getBase());
  // The result of an assignment or an increment has had its hook.
  if (const auto *Op = dyn_cast<UnaryOperator>(E))
    return Op->getOpcode() == UO_Deref    ? reachThrough(*Op->getSubExpr())
           : Op->isIncrementDecrementOp() ? Private
                                          : Anywhere;
  if (const auto *Op = dyn_cast<BinaryOperator>(E))
    return Op->isAssignmentOp() ? Private
           : Op->isCommaOp()    ? reachOf(*Op->getRHS())
                                : Anywhere;
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
    return std::max(reachOf(*Choice->getTrueExpr()),
                    reachOf(*Choice->getFalseExpr()));
  if (const auto *Call = dyn_cast<CallExpr>(E))
    if (const FunctionDecl *Callee = Call->getDirectCallee();
        Callee && Callee->isInStdNamespace() && Callee->getIdentifier() &&
        llvm::is_contained({"min", "max", "clamp"}, Callee->getName()))
      return Private;
  return isa<MaterializeTemporaryExpr, StringLiteral, PredefinedExpr,
             CXXDefaultArgExpr>(E)
             ? Private
             : Anywhere;
}

EffectAnalysis::Reach EffectAnalysis::reachOf(const Expr &Object) const {
  if (!Object.isGLValue())
    return Private;
  const Reach Found = reachBeforeType(Object);
  if (Found == Named && mayBeCached(Object.getType(), Context))
    return Anywhere;
  return Found == Anywhere && !isPlain(Object.getType(), Context) ? Named
                                                                  : Found;
}

bool EffectAnalysis::needsHook(const Expr &Object) const {
  const Reach Found = reachOf(Object);
  return Found == Anywhere ||
         (Found == Named && Object.getType().isTriviallyCopyableType(Context) &&
          mayHoldCached(Object.getType(), Context));
}

void EffectAnalysis::access(const Expr &Object, bool IsWritten) {
  if (!needsHook(Object))
    return;
  // No reference can be bound to a bit-field or to a packed member.
  if (Object.refersToBitField() || Object.refersToVectorElement() ||
      isMisaligned(Object, Context)) {
    const auto *Member = dyn_cast<MemberExpr>(Object.IgnoreParenImpCasts());
    return Member && !Member->isArrow() ? access(*Member->getBase(), IsWritten)
                                        : markOpaque(Object);
  }
  Now.Found.Hooks.push_back({IsWritten ? Hook::Update : Hook::Read, &Object});
}

void EffectAnalysis::accessLater(const Expr &Object, bool IsWritten) {
  if (needsHook(Object))
    Now.Fragile = &Object;
  access(Object, IsWritten);
}

void EffectAnalysis::visitChildren(const Expr &E) {
  for (const Stmt *Child : E.children())
    if (const auto *Operand = dyn_cast_or_null<Expr>(Child))
      visit(*Operand);
}

/// A default argument's text is elsewhere, so it can't have hooks.
void EffectAnalysis::visitUneditable(const Expr &Hidden, const Expr &Use) {
  if (const Effects Own = of(Hidden); Own.Opaque || !Own.Hooks.empty())
    markOpaque(Use);
}

/// The body runs elsewhere, and only the captures are evaluated here.
void EffectAnalysis::visitLambda(const LambdaExpr &Lambda) {
  for (const Expr *Each : Lambda.capture_inits())
    Each ? visitUneditable(*Each, Lambda) : markOpaque(Lambda);
}

void EffectAnalysis::visitTemporary(const Expr &Temporary) {
  const QualType Type = Temporary.getType();
  if (Temporary.IgnoreImplicit() == Now.Kept ||
      libraryTypeOf(Type) == LibraryType::Value)
    return;
  if (Type.isDestructedType() && !holdsPlainElements(Type, Context) &&
      libraryTypeOf(Type) != LibraryType::Stream)
    markOpaque(Temporary);
  else if (Type.isDestructedType() || mayHoldCached(Type, Context))
    Now.Fragile = &Temporary;
}

void EffectAnalysis::visit(const Expr &E) {
  if (isa<ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr,
          TypeTraitExpr, SizeOfPackExpr, SubstNonTypeTemplateParmExpr,
          OffsetOfExpr, SourceLocExpr>(E))
    return;
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return visitCall(*Call);
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(&E))
    return visitConstruction(*Construct);
  if (const auto *Lambda = dyn_cast<LambdaExpr>(&E))
    return visitLambda(*Lambda);
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(&E))
    return visitUneditable(*Default->getExpr(), E);
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(&E))
    return visitUneditable(*Default->getExpr(), E);
  if (!isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral,
           CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, GNUNullExpr,
           PredefinedExpr, DeclRefExpr, MemberExpr, CXXThisExpr, ParenExpr,
           CastExpr, UnaryOperator, BinaryOperator, ConditionalOperator,
           ArraySubscriptExpr, InitListExpr, ImplicitValueInitExpr,
           CXXScalarValueInitExpr, CXXStdInitializerListExpr, ExprWithCleanups,
           MaterializeTemporaryExpr, CXXBindTemporaryExpr,
           CXXRewrittenBinaryOperator>(E))
    return markOpaque(E);

  visitChildren(E);
  const auto *Cast = dyn_cast<CastExpr>(&E);
  const auto *Unary = dyn_cast<UnaryOperator>(&E);
  const auto *Binary = dyn_cast<BinaryOperator>(&E);
  const auto *List = dyn_cast<InitListExpr>(&E);
  if (Cast && llvm::is_contained({CK_LValueToRValue, CK_LValueToRValueBitCast},
                                 Cast->getCastKind()))
    access(*Cast->getSubExpr(), /*IsWritten=*/false);
  else if (Unary && Unary->isIncrementDecrementOp())
    accessLater(*Unary->getSubExpr(), /*IsWritten=*/true);
  // The right side of an assignment is evaluated first.
  else if (Binary && Binary->isAssignmentOp() && Binary == Now.Top)
    access(*Binary->getLHS(), /*IsWritten=*/true);
  else if (Binary && Binary->isAssignmentOp())
    accessLater(*Binary->getLHS(), /*IsWritten=*/true);
  else if (List && List->hasArrayFiller())
    visitUneditable(*List->getArrayFiller(), E);
  else if (isa<MaterializeTemporaryExpr, CXXBindTemporaryExpr>(E))
    visitTemporary(E);
}

void EffectAnalysis::passToShallow(const FunctionDecl &Callee,
                                   Arguments Given) {
  for (const auto [Parameter, Each] : llvm::zip(Callee.parameters(), Given))
    if (const QualType Type = Parameter->getType(); Type->isReferenceType())
      accessLater(*Each, !Type.getNonReferenceType().isConstQualified());
}

void EffectAnalysis::visitConstruction(const CXXConstructExpr &Construct) {
  visitChildren(Construct);
  const CXXConstructorDecl &Callee = *Construct.getConstructor();
  const Arguments Given(Construct.getArgs(), Construct.getNumArgs());
  if (Callee.isTrivial()) {
    if (!Given.empty())
      access(*Given[0], /*IsWritten=*/false);
  } else if (isLibrary(Callee)) {
    if (!libraryConstructor(Construct))
      markOpaque(Construct);
  } else if (!Construct.getType().isDestructedType() &&
             Summarize(Callee).IsShallow) {
    passToShallow(Callee, Given);
  } else {
    markOpaque(Construct);
  }
}

/// Whether it matters when \p E is evaluated. A library's `v[i]` has no effect.
static bool mayChangeState(const Expr &E) {
  return anySubStmt(E, [](const Stmt &S) {
    const auto *Call = dyn_cast<CallExpr>(&S);
    const auto *Unary = dyn_cast<UnaryOperator>(&S);
    const auto *Binary = dyn_cast<BinaryOperator>(&S);
    return (Call && !(Call->getDirectCallee() &&
                      isLibrary(*Call->getDirectCallee()))) ||
           (Unary && Unary->isIncrementDecrementOp()) ||
           (Binary && Binary->isAssignmentOp());
  });
}

bool culoom::canRedirect(const CallExpr &Call, const Expr *Object,
                         ArrayRef<const Expr *> Given) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Call.getDirectCallee());
  const auto *Op = dyn_cast<CXXOperatorCallExpr>(&Call);
  if (isa_and_nonnull<CXXConversionDecl>(Method) ||
      isa<UserDefinedLiteral>(Call) ||
      (Op && llvm::is_contained({OO_Arrow, OO_PlusPlus, OO_MinusMinus},
                                Op->getOperator())) ||
      (!Object && isa<MemberExpr>(Call.getCallee()->IgnoreParenImpCasts())))
    return false;
  if (Object && !Method->isConst() && Object->isXValue())
    return false;
  const auto Changes = [](const Expr *Each) { return mayChangeState(*Each); };
  if ((Object && Changes(Object) && llvm::any_of(Given, Changes)) ||
      (Op && !Object && llvm::count_if(Given, Changes) > 1))
    return false;
  return llvm::all_of(Given, [](const Expr *Each) {
    const auto *Default = dyn_cast<CXXDefaultArgExpr>(Each);
    return !Default || isLiteralArithmetic(*Default->getExpr());
  });
}

void EffectAnalysis::userCall(const CallExpr &Call, const Expr *Object,
                              Arguments Given) {
  const FunctionDecl &Callee = *Call.getDirectCallee();
  const CalleeSummary Summary = Summarize(Callee);
  const bool Launches = Summary.Clone && Summary.Clone->Launches;
  // `p->f()` has no expression for the object that a hook could surround.
  if (Summary.IsShallow && !Launches &&
      !(Object && Object->getType()->isPointerType() &&
        reachThrough(*Object) == Anywhere)) {
    if (Object)
      accessLater(*Object, !cast<CXXMethodDecl>(Callee).isConst());
    return passToShallow(Callee, Given);
  }
  if (!Summary.Clone || !canRedirect(Call, Object, Given))
    return markOpaque(Call);
  Now.Found.Hooks.push_back({Hook::Redirect, &Call, Summary.Clone});
  Now.Found.Launches |= Launches;
  // A parameter dies with no guard.
  for (const ParmVarDecl *Each : Callee.parameters())
    if (Launches && mayHoldCached(Each->getType(), Context))
      markOpaque(Call);
}

/// Whether the object's class decides at run time which function is called.
static bool isDynamicCall(const CallExpr &Call) {
  const auto *Method = cast<CXXMethodDecl>(Call.getDirectCallee());
  const auto *Member = dyn_cast<MemberExpr>(Call.getCallee()->IgnoreParens());
  return Method->isVirtual() && !(Member && Member->hasQualifier()) &&
         Method->getDevirtualizedMethod(operandsOf(Call).first,
                                        /*IsAppleKext=*/false) != Method;
}

void EffectAnalysis::visitCall(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (!Callee || isa<CUDAKernelCallExpr>(Call) ||
      (Method && (isDynamicCall(Call) || isa<CXXDestructorDecl>(Method) ||
                  Method->isExplicitObjectMemberFunction()))) {
    markOpaque(Call);
    return visitChildren(Call);
  }
  // A failed `assert` ends the process, and nothing sees the arrays again.
  if (Callee->getIdentifier() && Callee->getName() == "__assert_fail")
    return;
  const auto [Object, Given] = operandsOf(Call);
  const bool Assigns = Method && isa<CXXOperatorCallExpr>(Call) &&
                       (Method->isCopyAssignmentOperator() ||
                        Method->isMoveAssignmentOperator());
  if (Assigns && assignVector(Call))
    return;
  visitChildren(Call);
  if (Assigns && Method->isTrivial()) {
    accessLater(*Given[0], /*IsWritten=*/false);
    &Call == Now.Top ? access(*Object, /*IsWritten=*/true)
                     : accessLater(*Object, /*IsWritten=*/true);
  } else if (!isLibrary(*Callee)) {
    userCall(Call, Object, Given);
  } else if (!(Object ? libraryMethod(Call, *Object, Given)
                      : libraryFunction(*Callee, Given))) {
    markOpaque(Call);
  }
}
