//===- Libraries.cpp - Whose code a declaration is ------------------------===//
//
// The standard library and the toolkit are known by their names. Any other
// library that is found through -isystem is unknown, so a side-effect analysis
// reads the bodies of its device functions. A pure function is then as good as
// the toolkit's `__hadd`, and an impure function is analyzed like the user's.
//
//===----------------------------------------------------------------------===//

#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/Path.h"

using namespace clang;
using namespace culoom;

static bool isInSystemHeader(const Decl &D) {
  return D.getLocation().isInvalid() ||
         D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation());
}

StringRef culoom::outermostNamespace(const Decl &D) {
  StringRef Name;
  for (const DeclContext *Scope = D.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope))
      Name = Space->getName();
  return Name;
}

static StringRef folderOf(const Decl &D) {
  const SourceManager &Sources = D.getASTContext().getSourceManager();
  return llvm::sys::path::parent_path(
      Sources.getFilename(Sources.getFileLoc(D.getLocation())));
}

/// Whether \p D is the compiler's, the standard library's or the toolkit's.
static bool isWellKnown(const Decl &D) {
  if (D.getLocation().isInvalid() ||
      llvm::is_contained({"std", "__gnu_cxx", "cuda", "thrust", "cub",
                          "cooperative_groups", "nvcuda", "nv", "culoom"},
                         outermostNamespace(D)))
    return true;
  // One name each from the toolkit's headers, Clang's and culoom's prelude.
  ASTContext &Context = D.getASTContext();
  return llvm::any_of(
      std::array{"dim3", "__cuda_builtin_threadIdx_t", "__culoom_same"},
      [&](StringRef Name) {
        const auto Found =
            Context.getTranslationUnitDecl()->lookup(&Context.Idents.get(Name));
        StringRef Rest = folderOf(D);
        return Found.empty() || (Rest.consume_front(folderOf(*Found.front())) &&
                                 (Rest.empty() || Rest == "/crt"));
      });
}

bool culoom::isThirdPartyFunction(const Decl &D) {
  const FunctionDecl *Function = D.getAsFunction();
  return Function && Function->getMostRecentDecl()->hasAttr<CUDADeviceAttr>() &&
         isInSystemHeader(D) && !Function->getBuiltinID() && !isWellKnown(D);
}

/// Whether a function of the toolkit's involves other threads, or has effects.
static bool reachesOut(const FunctionDecl &Function) {
  const std::string Name = Function.getQualifiedNameAsString();
  return llvm::any_of(
      std::array{"sync", "shfl", "ballot", "activemask", "__any", "__all",
                 "fence", "barrier", "atomic", "clock", "printf", "nvvm",
                 "ptx::", "cub::", "cooperative_groups::", "nvcuda::"},
      [&](StringRef Part) { return StringRef(Name).contains(Part); });
}

namespace {

/// Searches a call tree for effects that the arguments don't show: mutable
/// globals, thread indices, barriers, assembly and indirect calls.
class EffectFinder {
public:
  bool findsIn(const FunctionDecl &Function) {
    if (Function.isTrivial() || !Seen.insert(&Function).second)
      return false;
    if (Function.getBuiltinID() ||
        (isInSystemHeader(Function) && !isThirdPartyFunction(Function)))
      return reachesOut(Function);
    const FunctionDecl *Definition = nullptr;
    const Stmt *Body = Function.getBody(Definition);
    if (!Body)
      return !Function.isDefaulted();
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition);
    return findsIn(*Body) ||
           (Constructor && llvm::any_of(Constructor->inits(),
                                        [&](const CXXCtorInitializer *Each) {
                                          return findsIn(*Each->getInit());
                                        }));
  }

private:
  bool findsIn(const Stmt &Whole) {
    return anySubStmt(Whole, [&](const Stmt &S) {
      if (const auto *Name = dyn_cast<DeclRefExpr>(&S))
        return isOutside(*Name->getDecl());
      if (const auto *Member = dyn_cast<MemberExpr>(&S))
        return isOutside(*Member->getMemberDecl());
      if (const auto *Call = dyn_cast<CallExpr>(&S))
        return !Call->getDirectCallee();
      if (const auto *Made = dyn_cast<CXXConstructExpr>(&S))
        return findsIn(*Made->getConstructor());
      if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(&S))
        return findsIn(*Default->getExpr());
      if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(&S))
        return findsIn(*Default->getExpr());
      // `threadIdx.x` is a property.
      return isa<AsmStmt, PseudoObjectExpr>(S);
    });
  }

  bool isOutside(const ValueDecl &Named) {
    if (const auto *Function = dyn_cast<FunctionDecl>(&Named))
      return findsIn(*Function);
    const auto *Var = dyn_cast<VarDecl>(&Named);
    return Var && Var->hasGlobalStorage() &&
           !(Var->getType().isConstant(Var->getASTContext()) &&
             Var->getAnyInitializer());
  }

  llvm::SmallPtrSet<const FunctionDecl *, 16> Seen;
};

} // namespace

bool culoom::isLibrary(const Decl &D) {
  const auto *Function = dyn_cast<FunctionDecl>(&D);
  // A builtin is declared where it is first used.
  if ((Function && Function->isImplicit() && Function->getBuiltinID()) ||
      outermostNamespace(D) == "culoom")
    return true;
  return isInSystemHeader(D) && !(Function && isThirdPartyFunction(D) &&
                                  EffectFinder().findsIn(*Function));
}

bool culoom::asksIfParallel(const Stmt &S) {
  const auto *Call = dyn_cast<CallExpr>(&S);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getIdentifier() &&
         Callee->getName() == "inParallel" &&
         outermostNamespace(*Callee) == "culoom";
}

// Clang also takes constexpr functions for device functions, and has its own
// std::min and std::max for the device. nvcc does neither.
bool culoom::isDeviceCallable(const FunctionDecl &Function) {
  const auto *Mark = Function.getMostRecentDecl()->getAttr<CUDADeviceAttr>();
  if (Function.isInStdNamespace() && Function.getIdentifier() &&
      llvm::is_contained({"min", "max"}, Function.getName()))
    return false;
  return (Mark && !Mark->isImplicit()) || Function.isTrivial() ||
         Function.isImplicit() ||
         (Function.isDefaulted() && !Function.isUserProvided());
}
