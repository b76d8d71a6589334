//===- Syntax.cpp - Small questions about the AST -------------------------===//

#include "culoom/Analysis/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace culoom;

bool culoom::isLibrary(const Decl &Decl) {
  return Decl.getLocation().isInvalid() ||
         Decl.getASTContext().getSourceManager().isInSystemHeader(
             Decl.getLocation());
}

// Clang also takes constexpr functions for device functions, and nvcc doesn't.
bool culoom::isDeviceCallable(const FunctionDecl &Function) {
  const auto *Mark = Function.getMostRecentDecl()->getAttr<CUDADeviceAttr>();
  return (Mark && !Mark->isImplicit()) || Function.isTrivial() ||
         Function.isImplicit() ||
         (Function.isDefaulted() && !Function.isUserProvided());
}

bool culoom::isInTemplate(const FunctionDecl &Function) {
  for (const DeclContext *Scope = &Function; Scope;
       Scope = Scope->getParent()) {
    const auto *Enclosing = dyn_cast<FunctionDecl>(Scope);
    if (Enclosing && Enclosing->isTemplateInstantiation())
      return true;
  }
  return false;
}

bool culoom::isLiteralArithmetic(const Expr &E) {
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return Call->getBuiltinCallee() &&
           Call->getDirectCallee()->getName().starts_with("__builtin");
  return !isa<DeclRefExpr, MemberExpr, SubstNonTypeTemplateParmExpr,
              CXXThisExpr>(E) &&
         llvm::all_of(E.children(), [](const Stmt *Child) {
           return isa_and_nonnull<Expr>(Child) &&
                  isLiteralArithmetic(*cast<Expr>(Child));
         });
}

bool culoom::holdsPointer(const RecordDecl &Record) {
  const auto Holds = [&](QualType Type) {
    Type = Record.getASTContext().getBaseElementType(Type);
    const RecordDecl *Inner = Type->getAsRecordDecl();
    return Type->isPointerOrReferenceType() || (Inner && holdsPointer(*Inner));
  };
  const auto *Class = dyn_cast<CXXRecordDecl>(&Record);
  return llvm::any_of(
             Record.fields(),
             [&](const FieldDecl *Field) { return Holds(Field->getType()); }) ||
         (Class && Class->hasDefinition() &&
          llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
            return Holds(Base.getType());
          }));
}

std::string culoom::spellGlobal(const NamedDecl &Decl) {
  PrintingPolicy Policy = Decl.getASTContext().getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  std::string Text = "::";
  llvm::raw_string_ostream Out(Text);
  Decl.getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
  return Text;
}

bool culoom::anySubStmt(const Stmt &S,
                        llvm::function_ref<bool(const Stmt &)> Test) {
  return Test(S) || llvm::any_of(S.children(), [&](const Stmt *Child) {
           return Child && anySubStmt(*Child, Test);
         });
}
