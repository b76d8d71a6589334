//===- Callables.cpp - A name for a callable argument ---------------------===//

#include "Lower/Callables.h"
#include "culoom/Analysis/Liveness.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace culoom;

bool culoom::keepsItsValue(const VarDecl &Var, const Stmt &Scope,
                           const FunctionDecl &Function) {
  if (Var.getType()->isReferenceType())
    return false;
  if (Var.getType().isConstQualified())
    return true;
  return Var.getType()->isScalarType() && Var.hasLocalStorage() &&
         Var.getDeclContext() == &Function && isNeverChanged(Var, Scope) &&
         !usageOf(Var, Scope, Function).Escapes;
}

/// The function that \p Given names, also after `&` or a cast that picks one of
/// its overloads.
static const DeclRefExpr *functionNameIn(const Expr &Given) {
  const Expr *Bare = asWritten(Given).IgnoreParenCasts();
  if (const auto *Op = dyn_cast<UnaryOperator>(Bare);
      Op && Op->getOpcode() == UO_AddrOf)
    Bare = Op->getSubExpr()->IgnoreParens();
  const auto *Name = dyn_cast<DeclRefExpr>(Bare);
  const auto *Method =
      Name ? dyn_cast<CXXMethodDecl>(Name->getDecl()) : nullptr;
  return Name && isa<FunctionDecl>(Name->getDecl()) &&
                 !(Method && Method->isInstance())
             ? Name
             : nullptr;
}

const FunctionDecl *culoom::functionOf(const Expr &Given) {
  if (const DeclRefExpr *Name = functionNameIn(Given))
    return cast<FunctionDecl>(Name->getDecl());
  const CXXRecordDecl *Class = asWritten(Given).getType()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return nullptr;
  const auto Found = Class->lookup(
      Class->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call));
  return Found.isSingleResult() ? Found.front()->getAsFunction() : nullptr;
}

static NamedCallable nameLambda(const LambdaExpr &Lambda, bool IsCopied,
                                const std::string &Stem,
                                const FunctionDecl &Function,
                                SourceRewriter Text, Lowering &In) {
  NamedCallable Result{In.fresh(Stem)};
  const auto IsUnknown = [](const LambdaCapture &Each) {
    return Each.getCaptureKind() == LCK_StarThis || Each.isPackExpansion() ||
           (Each.capturesVariable() &&
            (!isa<VarDecl>(Each.getCapturedVar()) ||
             (Each.getCaptureKind() == LCK_ByCopy &&
              Each.getCapturedVar()->getType()->isArrayType())));
  };
  const bool IsKnown = llvm::none_of(Lambda.captures(), IsUnknown);
  for (const auto [Each, Init] :
       llvm::zip(Lambda.captures(), Lambda.capture_inits())) {
    if (!IsKnown || !Each.capturesVariable())
      continue;
    const auto &Var = *cast<VarDecl>(Each.getCapturedVar());
    const bool ByCopy = Each.getCaptureKind() == LCK_ByCopy;
    if (!Var.isInitCapture() &&
        (!ByCopy ||
         (!Lambda.isMutable() && keepsItsValue(Var, Lambda, Function))))
      continue;
    const std::string Own = In.fresh(Result.Name + "_" + Var.getNameAsString());
    std::string Value =
        Var.isInitCapture() ? Text.copy(asWritten(*Init).getSourceRange()) : "";
    anySubStmt(*Lambda.getBody(), [&](const Stmt &S) {
      if (const auto *Name = dyn_cast<DeclRefExpr>(&S);
          Name && Name->getDecl() == &Var) {
        // An inlined function's variable has another name by now.
        if (Value.empty())
          Value = untagged(Text.copy(S.getSourceRange()));
        Text.replace(S.getSourceRange(), Own);
      }
      return false;
    });
    if (!Value.empty())
      Result.Copies += (!ByCopy              ? "auto &"
                        : Lambda.isMutable() ? "auto "
                                             : "const auto ") +
                       Own + " = " + Value + ";\n";
  }
  if (IsKnown && Lambda.capture_size())
    Text.replace(Lambda.getIntroducerRange(), "[&]");
  Result.Declaration = std::string("[[maybe_unused]] ") +
                       (IsCopied || Lambda.isMutable() ? "" : "const ") +
                       "auto " + Result.Name + " = " +
                       Text.copy(Lambda.getSourceRange()) + ";\n";
  return Result;
}

std::optional<NamedCallable>
culoom::nameCallable(const Expr &Given, bool IsCopied, const std::string &Stem,
                     const FunctionDecl &Function, const SourceRewriter &Text,
                     Lowering &In) {
  const Expr &Bare = asWritten(Given);
  if (const auto *Lambda = dyn_cast<LambdaExpr>(&Bare))
    return nameLambda(*Lambda, IsCopied, Stem, Function, Text, In);
  if (const DeclRefExpr *Name = functionNameIn(Given))
    return NamedCallable{untagged(Text.copy(Name->getSourceRange()))};
  const auto *Call = dyn_cast<CallExpr>(&Bare);
  if (Call && Call->getNumArgs() == 1 && Call->getDirectCallee() &&
      Call->getDirectCallee()->isInStdNamespace() &&
      llvm::is_contained({"forward", "move", "ref", "cref"},
                         Call->getDirectCallee()->getNameAsString()))
    return nameCallable(*Call->getArg(0), IsCopied && Call->isGLValue(), Stem,
                        Function, Text, In);
  // An inlined function's parameter has the name of what it was given.
  const std::string Own = Text.copy(Bare.getSourceRange());
  if (isa_and_nonnull<ParmVarDecl>(variableIn(Bare)) &&
      &Function != In.At.Function)
    IsCopied &=
        Bare.getType()->isRecordType() && libraryClass(Bare.getType()).empty();
  else if (!Bare.getType()->isRecordType() ||
           libraryClass(Bare.getType()) == "std::function")
    return std::nullopt;
  // A callable with no state of its own to change needs no copy.
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(functionOf(Bare));
  if (variableIn(Bare) &&
      (!IsCopied ||
       (Method && Method->getParent()->isLambda() && Method->isConst())))
    return NamedCallable{Own};
  const std::string Name = In.fresh(Stem);
  return NamedCallable{Name,
                       (IsCopied || Bare.isPRValue() ? "auto " : "auto &") +
                           Name + " = " + Own + ";\n"};
}
