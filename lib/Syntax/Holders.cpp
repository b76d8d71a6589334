//===- Holders.cpp - Objects that hold storage ----------------------------===//

#include "culoom/Syntax/Holders.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ParentMap.h"

using namespace clang;
using namespace culoom;

static bool names(const Stmt &S, const ValueDecl &Wanted) {
  const auto *Name = dyn_cast<DeclRefExpr>(&S);
  return Name && Name->getDecl() == &Wanted;
}

const CXXCtorInitializer *
culoom::bindingOf(const CXXConstructorDecl &Constructor, unsigned Parameter) {
  const auto *Defined =
      cast_or_null<CXXConstructorDecl>(Constructor.getDefinition());
  if (!Defined || isLibrary(*Defined) || Defined->isCopyOrMoveConstructor() ||
      Parameter >= Defined->getNumParams())
    return nullptr;
  const ParmVarDecl &Given = *Defined->getParamDecl(Parameter);
  for (const CXXCtorInitializer *Each : Defined->inits())
    if (Each->isMemberInitializer() &&
        Each->getMember()->getType()->isPointerOrReferenceType() &&
        Given.getType()->isPointerOrReferenceType() &&
        anySubStmt(*Each->getInit(),
                   [&](const Stmt &Part) { return names(Part, Given); }))
      return Each;
  return nullptr;
}

const Expr *culoom::withoutSelfCast(const Expr *E) {
  const auto *Call = dyn_cast<CXXMemberCallExpr>(E->IgnoreParenImpCasts());
  const CXXMethodDecl *Method = Call ? Call->getMethodDecl() : nullptr;
  const auto *Body =
      dyn_cast_or_null<CompoundStmt>(Method ? Method->getBody() : nullptr);
  const auto *Return = Body && Body->size() == 1
                           ? dyn_cast<ReturnStmt>(Body->body_back())
                           : nullptr;
  if (!Return || !Return->getRetValue() || !Call->isLValue() ||
      Call->getNumArgs() ||
      // Only then is the method's object at the start of the whole.
      Call->getImplicitObjectArgument()->getType()->isPointerType())
    return E;
  const Expr &Whole = *Call->getImplicitObjectArgument()->IgnoreParenImpCasts();
  const auto *Cast =
      dyn_cast<ExplicitCastExpr>(Return->getRetValue()->IgnoreParenImpCasts());
  const auto *Self =
      Cast && Cast->getCastKind() == CK_LValueBitCast
          ? dyn_cast<UnaryOperator>(Cast->getSubExpr()->IgnoreParenImpCasts())
          : nullptr;
  const ASTContext &Context = Method->getASTContext();
  return Self && Self->getOpcode() == UO_Deref &&
                 isa<CXXThisExpr>(Self->getSubExpr()->IgnoreParenImpCasts()) &&
                 Context.getTypeSize(Self->getType()) ==
                     Context.getTypeSize(Whole.getType())
             ? &Whole
             : E;
}

std::optional<std::vector<const CXXMemberCallExpr *>>
culoom::callsOn(const VarDecl &Object, const Stmt &Body) {
  std::vector<const CXXMemberCallExpr *> Calls;
  size_t Mentions = 0;
  const bool IsCaptured = anySubStmt(Body, [&](const Stmt &Part) {
    if (const auto *Call = dyn_cast<CXXMemberCallExpr>(&Part);
        Call && Call->getMethodDecl() &&
        names(*Call->getImplicitObjectArgument()->IgnoreParenImpCasts(),
              Object))
      Calls.push_back(Call);
    Mentions += names(Part, Object);
    return names(Part, Object) &&
           cast<DeclRefExpr>(Part).refersToEnclosingVariableOrCapture();
  });
  return !IsCaptured && Mentions == Calls.size() ? std::optional(Calls)
                                                 : std::nullopt;
}

static const CXXConstructExpr *asConstruction(const Expr &E) {
  const Expr *Bare = E.IgnoreParens()->IgnoreImplicit()->IgnoreParens();
  if (const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(Bare))
    Bare = Cast->getSubExpr()->IgnoreImplicit();
  return dyn_cast<CXXConstructExpr>(Bare);
}

const CXXConstructExpr *culoom::constructionOf(const CXXMemberCallExpr &Call) {
  const Expr &Object = *Call.getImplicitObjectArgument();
  const auto *Name = dyn_cast<DeclRefExpr>(Object.IgnoreParenImpCasts());
  if (!Name)
    return asConstruction(Object);
  const auto *Var = dyn_cast<VarDecl>(Name->getDecl());
  const auto *Home =
      Var ? dyn_cast<FunctionDecl>(Var->getDeclContext()) : nullptr;
  return Home && Var->hasLocalStorage() && !isa<ParmVarDecl>(Var) &&
                 Var->hasInit() && Var->getType()->isRecordType() &&
                 callsOn(*Var, *Home->getBody())
             ? asConstruction(*Var->getInit())
             : nullptr;
}

/// Whether \p Method only reads \p Field, and uses `this` only for members.
static bool leavesAlone(const FunctionDecl &Method, const FieldDecl &Field) {
  if (!Method.getBody())
    return !Method.isUsed() || Method.isTrivial();
  const ParentMap Parents(Method.getBody());
  return !anySubStmt(*Method.getBody(), [&](const Stmt &Part) {
    if (isa<CXXThisExpr>(Part))
      return !isa_and_nonnull<MemberExpr>(
          Parents.getParentIgnoreParenImpCasts(const_cast<Stmt *>(&Part)));
    const auto *Member = dyn_cast<MemberExpr>(&Part);
    if (!Member || Member->getMemberDecl() != &Field)
      return false;
    const auto *Read = dyn_cast_or_null<ImplicitCastExpr>(
        Parents.getParentIgnoreParens(&Part));
    return !Read || !(Read->isPRValue() || Read->getType().isConstQualified());
  });
}

bool culoom::isSettled(const FieldDecl &Field) {
  if (Field.getType()->isReferenceType() || Field.getType().isConstQualified())
    return true;
  return llvm::all_of(Field.getParent()->decls(), [&](const Decl *Each) {
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Each))
      return llvm::all_of(
          Template->specializations(),
          [&](const FunctionDecl *Own) { return leavesAlone(*Own, Field); });
    return !isa<CXXMethodDecl>(Each) ||
           leavesAlone(*cast<CXXMethodDecl>(Each), Field);
  });
}
