//===- CalledUpdates.cpp - Accumulators in called functions ---------------===//

#include "Classify/CalledUpdates.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace culoom;

/// Whether \p Body has a preprocessor line other than a pragma.
static bool hasDirective(const Stmt &Body, const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  const SourceLocation End = Sources.getExpansionLoc(Body.getEndLoc());
  bool FollowsHash = false;
  for (SourceLocation Loc = Sources.getExpansionLoc(Body.getBeginLoc());
       Loc < End;) {
    const std::optional<Token> Next =
        Lexer::findNextToken(Loc, Sources, Context.getLangOpts());
    if (!Next || Next->is(tok::eof))
      break;
    if (FollowsHash && !(Next->is(tok::raw_identifier) &&
                         Next->getRawIdentifier() == "pragma"))
      return true;
    FollowsHash = Next->is(tok::hash);
    Loc = Next->getLocation();
  }
  return false;
}

/// A function that the device can call as it is may not bear copying: it may
/// test `__CUDA_ARCH__`, or use private members that can have no keys.
static bool canBeCloned(const Region &R, const InlinedBody &Body) {
  const Stmt &Text = *Body.Callee->getBody();
  if (!isDeviceCallable(*Body.Callee))
    return true;
  return !hasDirective(Text, *R.Context) &&
         llvm::all_of(Body.PrivateAccesses, [&](const MemberExpr *Each) {
           return R.Sealed.canReach(*cast<FieldDecl>(Each->getMemberDecl()));
         });
}

/// A lambda of the region's has one text for all its calls. So they must agree
/// on the target, and the counters around them must be in the lambda's scope.
static bool isEditableInLambda(const Region &R, const Access &A,
                               const Node &Top) {
  return llvm::all_of(R.accesses(Top),
                      [&](const Access &Other) {
                        return Other.Source != A.Source ||
                               (Other.Var == A.Var && Other.Path == A.Path);
                      }) &&
         llvm::all_of(
             ArrayRef(A.Loops).drop_front(Top.Loops.size()),
             [&](const Loop *L) { return hasSubStmt(*L->Source, A.Source); });
}

bool culoom::isEditable(const Region &R, const Access &A, const Node &Top) {
  if (A.Calls.empty() || !A.Source)
    return A.IsDirect;
  const InlinedBody *Body = &R.Bodies[0];
  if (A.InBody == Body)
    return isEditableInLambda(R, A, Top);
  for (const Expr *Call : A.Calls) {
    // A call in a default argument is in no caller's text.
    if (!hasSubStmt(Body->Callee ? *Body->Callee->getBody() : *R.Root.Source,
                    Call))
      return false;
    Body = Body->Calls.lookup(dyn_cast<CallExpr>(Call));
    if (!Body || !canBeCloned(R, *Body))
      return false;
  }
  return hasSubStmt(*Body->Callee->getBody(), A.Source);
}

/// \p E without parentheses, added qualifiers, and the load of a pointer.
static const Expr *stripped(const Expr *E) {
  E = E->IgnoreParens();
  const auto *Cast = dyn_cast<ImplicitCastExpr>(E);
  return Cast && (Cast->getCastKind() == CK_NoOp ||
                  (Cast->getCastKind() == CK_LValueToRValue &&
                   E->getType()->isPointerType()))
             ? stripped(Cast->getSubExpr())
             : E;
}

/// The operand of \p E if \p E applies \p Op, and otherwise null.
static const Expr *operandOf(const Expr *E, UnaryOperatorKind Op) {
  const auto *Unary = dyn_cast<UnaryOperator>(stripped(E));
  return Unary && Unary->getOpcode() == Op ? stripped(Unary->getSubExpr())
                                           : nullptr;
}

/// The arguments of \p Call, each with its parameter in the definition.
static auto bindingsOf(const CallExpr &Call, const FunctionDecl &Definition) {
  return llvm::zip(ArrayRef(Call.getArgs(), Call.getNumArgs())
                       .take_back(Definition.getNumParams()),
                   Definition.parameters());
}

static const FunctionDecl *definitionOf(const CallExpr *Call) {
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && !isLibrary(*Callee) ? Callee->getDefinition() : nullptr;
}

static bool names(const Stmt *S, const ParmVarDecl &Parameter) {
  const auto *Name = dyn_cast_or_null<DeclRefExpr>(S);
  return Name && Name->getDecl() == &Parameter;
}

/// Whether \p Parameter is only loaded from, stored to, or passed on to another
/// such parameter. `&cell - grid` would show that the element has moved.
static bool isOnlyAccessed(const Region &R, const FunctionDecl &Definition,
                           const ParmVarDecl &Parameter) {
  const bool IsPointer = Parameter.getType()->isPointerType();
  if (!IsPointer && !Parameter.getType()->isLValueReferenceType())
    return false;
  int Others = 0;
  anySubStmt(*Definition.getBody(), [&](const Stmt &S) {
    const auto *E = dyn_cast<Expr>(&S);
    Others += names(E, Parameter);
    if (isa<DeclRefExpr, UnaryOperator>(S) &&
        names(IsPointer ? operandOf(E, UO_Deref) : E, Parameter))
      Others -= llvm::any_of(R.Accesses,
                             [&](const Access &A) { return A.Source == E; });
    const auto *Call = dyn_cast<CallExpr>(&S);
    if (const FunctionDecl *Next = definitionOf(Call))
      for (const auto [Argument, Inner] : bindingsOf(*Call, *Next))
        Others -= names(stripped(Argument), Parameter) &&
                  Inner->getType()->isPointerType() == IsPointer &&
                  isOnlyAccessed(R, *Next, *Inner);
    return false;
  });
  return Others == 0;
}

std::optional<LentElement> culoom::lentElementOf(const Region &R,
                                                 const Access &A) {
  if (A.Calls.empty() || !A.Source || !A.Type->isArithmeticType())
    return std::nullopt;
  const Expr *Pointer = operandOf(A.Source, UO_Deref);
  LentElement Lent{Pointer ? Pointer : A.Source, Pointer != nullptr};
  for (const Expr *Each : llvm::reverse(A.Calls)) {
    const auto *Call = dyn_cast<CallExpr>(Each);
    const FunctionDecl *Definition = definitionOf(Call);
    if (!Definition)
      return std::nullopt;
    const Expr *Given = nullptr;
    for (const auto [Argument, Parameter] : bindingsOf(*Call, *Definition))
      if (names(Lent.Argument, *Parameter) &&
          Parameter->getType()->isPointerType() == Lent.IsPointer &&
          isOnlyAccessed(R, *Definition, *Parameter))
        Given = stripped(Argument);
    if (!Given)
      return std::nullopt;
    Lent.Argument = Given;
  }
  if (const Expr *Element =
          Lent.IsPointer ? operandOf(Lent.Argument, UO_AddrOf) : nullptr)
    Lent = {Element, false};
  // A reference of the region's has other uses, which would keep the element.
  if (isa<CXXDefaultArgExpr>(Lent.Argument) ||
      (!Lent.IsPointer &&
       !isa<ArraySubscriptExpr, MemberExpr, CXXOperatorCallExpr>(
           Lent.Argument) &&
       !operandOf(Lent.Argument, UO_Deref)))
    return std::nullopt;
  return Lent;
}
