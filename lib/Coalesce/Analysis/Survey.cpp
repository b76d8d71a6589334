//===- Survey.cpp - Whether a kernel's threads depend on each other -------===//
//
// A walk of the call graph. Threads that share nothing but global memory can be
// given to other warps and blocks, as long as each still sees its own
// coordinates. So this searches all the code that a kernel reaches for anything
// else that ties a thread to its place. A library's function is assumed to,
// unless it is known not to.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Survey.h"
#include "Analysis/Copyable.h"
#include "culoom/Edit/Conditionals.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;

static bool containsAny(StringRef Text, ArrayRef<StringRef> Words) {
  return llvm::any_of(Words,
                      [&](StringRef Word) { return Text.contains(Word); });
}

namespace {

class Surveyor {
public:
  Surveyor(const FunctionDecl &Kernel, const MacroRecord &Macros,
           SourceLocation Place, Survey &Found)
      : Kernel(Kernel), Macros(Macros), Place(Place), Found(Found) {}

  void walkKernel() {
    enter(Kernel);
    bool HasReturned = false;
    for (const Stmt *Each : Kernel.getBody()->children()) {
      Cooperating.erase(&Kernel);
      walk(Each, Kernel, true);
      HasReturned |= anySubStmt(*Each, llvm::IsaPred<ReturnStmt>);
      Found.ReturnsEarly |= HasReturned && Cooperating.contains(&Kernel);
    }
  }

private:
  static void object(Obstacle &First, SourceLocation Loc, const Twine &Why) {
    if (!First)
      First = because(Loc, Why.str());
  }

  void cooperates(const Stmt &S, const FunctionDecl &In, const Twine &What) {
    object(Found.NoMoves, S.getBeginLoc(),
           What + " may tie a thread to its warp or its block");
    Cooperating.insert(&In);
  }

  void signals(const Stmt &S, const FunctionDecl &In, const Twine &What) {
    cooperates(S, In, What);
    object(Found.NoDelays, S.getBeginLoc(),
           What + " may rely on earlier stores having reached memory");
  }

  void enter(const FunctionDecl &Function) {
    Found.Functions.insert(&Function);
    if (const std::optional<Message> Problem = pinOutcomes(
            writtenAs(Function).getSourceRange(), Macros, Place, Found.Pins))
      object(Found.NoClone, Problem->Loc,
             "this preprocessor line may mean something else at the clone: "
             "define macros outside the function, and leave them defined");
  }

  void libraryCall(const Expr &E, const FunctionDecl &Callee,
                   const FunctionDecl &In) {
    const std::string Full = Callee.getQualifiedNameAsString(),
                      Quoted = "'" + Callee.getNameAsString() + "'";
    const StringRef Name = Full;
    const DeclContext *Home = Callee.getEnclosingNamespaceContext();
    Found.HasAtomics |= Name.contains("atomic");
    Found.ReachesOutside |=
        llvm::is_contained({"printf", "malloc", "free"}, Name) ||
        containsAny(Name, {"clock", "surf"});
    if (containsAny(Name, {"activemask", "coalesced_"}))
      object(Found.NoBranches, E.getBeginLoc(),
             Quoted + " shows which lanes run together");
    if (containsAny(Name, {"fence", "barrier", "semaphore", "latch"}) ||
        (Name.contains("atomic") && !Name.starts_with("atomic")))
      return signals(E, In, Quoted);
    const bool IsPlain =
        Home->isTranslationUnit()
            ? !containsAny(Name, {"sync", "shfl", "ballot", "vote", "__any",
                                  "__all", "activemask", "clock", "printf",
                                  "cluster", "__nvvm", "sleep", "pipeline"}) &&
                  !Name.starts_with("cuda")
            : Name.starts_with("std::") || Name.starts_with("cuda::std::") ||
                  Name.starts_with("thrust::");
    if (IsPlain)
      return;
    cooperates(E, In, Quoted);
    Found.HasBarrier |=
        !Home->isTranslationUnit() || Name.starts_with("__sync");
  }

  void call(const Expr &E, const FunctionDecl *Callee, const FunctionDecl &In,
            bool IsCopied) {
    if (Callee && (isLibrary(*Callee) || Callee->getBuiltinID()))
      return libraryCall(E, *Callee, In);
    if (E.isInstantiationDependent() || (Callee && Callee->isTrivial()))
      return;
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    if (!Callee || !Callee->hasBody(Callee) || isa<CUDAKernelCallExpr>(E) ||
        (Method && Method->isVirtual()))
      return signals(E, In, "a call to unseen code");
    // A lambda's body is walked where the lambda is written.
    if (Lambdas.contains(Callee->getParent()))
      return;
    if (!Found.Functions.contains(Callee)) {
      enter(*Callee);
      Open.insert(Callee);
      if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Callee))
        for (const CXXCtorInitializer *Each : Constructor->inits())
          walk(Each->getInit(), *Callee, false);
      walk(Callee->getBody(), *Callee, true);
      Open.erase(Callee);
    }
    if (Open.contains(Callee))
      return signals(E, In, "recursion");
    if (Cooperating.contains(Callee))
      Cooperating.insert(&In);
    if (!Found.Coordinates.contains(Callee))
      return;
    Found.Coordinates[&In];
    if (!IsCopied || !isRedirectable(E, Kernel, Macros))
      object(Found.NoMoves, E.getBeginLoc(),
             "'" + Callee->getNameAsString() +
                 "' reads the thread's position, and culoom copies only plain "
                 "functions that are defined before the kernel");
  }

  void name(const DeclRefExpr &Name, const FunctionDecl &In, bool IsCopied) {
    const auto *Var = dyn_cast<VarDecl>(Name.getDecl());
    if (!Var || !Var->getIdentifier())
      return;
    if (const StringRef *Builtin = llvm::find(CoordinateNames, Var->getName());
        Builtin != std::end(CoordinateNames) && isLibrary(*Var)) {
      Found.Coordinates[&In].insert(
          static_cast<Coordinate>(Builtin - CoordinateNames));
      if (!IsCopied || Name.hasQualifier())
        object(Found.NoMoves, Name.getBeginLoc(),
               "a clone can't give '" + Var->getName() +
                   "' another value here");
    } else if (Var->hasAttr<CUDASharedAttr>()) {
      object(Found.NoMoves, Name.getBeginLoc(),
             "shared memory ties a thread to its block");
      if (Shared.insert(Var).second && !Var->getType()->isIncompleteType())
        Found.SharedBytes += int64_t(llvm::alignTo(
            Var->getASTContext().getTypeSize(Var->getType()) / 8, 16));
    } else if (Var->isStaticLocal() && &In == &Kernel &&
               !Var->getType().isConstant(Var->getASTContext())) {
      object(Found.NoClone, Var->getLocation(),
             "a clone would have a static variable of its own");
    }
  }

  /// \p IsCopied says whether names in \p S can reach a copy's own variables.
  void walk(const Stmt *S, const FunctionDecl &In, bool IsCopied) {
    if (!S)
      return;
    if (const auto *E = dyn_cast<Expr>(S);
        E && !E->getType().isNull() && E->getType().isVolatileQualified()) {
      signals(*S, In, "a volatile access");
      object(Found.NoBranches, S->getBeginLoc(),
             "a volatile access may rely on lanes running in step");
    }
    if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
      Lambdas.insert(Lambda->getLambdaClass());
      for (const Expr *Captured : Lambda->capture_inits())
        walk(Captured, In, IsCopied);
      IsCopied &= Lambda->getCaptureDefault() != LCD_None;
      for (const ParmVarDecl *Each : Lambda->getCallOperator()->parameters())
        walk(Each->getInit(), In, false);
      FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator();
      if (!Generic)
        return walk(Lambda->getBody(), In, IsCopied);
      for (const FunctionDecl *Each : Generic->specializations())
        walk(Each->getBody(), In, IsCopied);
      return;
    }
    if (const auto *Name = dyn_cast<DeclRefExpr>(S))
      name(*Name, In, IsCopied);
    else if (const auto *Call = dyn_cast<CallExpr>(S))
      call(*Call, Call->getDirectCallee(), In, IsCopied);
    else if (const auto *Made = dyn_cast<CXXConstructExpr>(S))
      call(*Made, Made->getConstructor(), In, false);
    else if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(S))
      call(*Bound, Bound->getTemporary()->getDestructor(), In, false);
    else if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(S))
      walk(Argument->getExpr(), In, false);
    else if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(S))
      walk(Member->getExpr(), In, false);
    else if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(S))
      walk(Opaque->getSourceExpr(), In, IsCopied);
    else if (const auto *List = dyn_cast<InitListExpr>(S))
      walk(List->getArrayFiller(), In, false);
    else if (isa<AsmStmt, AtomicExpr, CXXNewExpr, CXXDeleteExpr,
                 CXXInheritedCtorInitExpr>(S))
      signals(*S, In, "this code");
    if (const auto *Declarations = dyn_cast<DeclStmt>(S))
      for (const Decl *Each : Declarations->decls())
        if (const auto *Var = dyn_cast<VarDecl>(Each);
            Var && Var->getType().isDestructedType())
          signals(*S, In, "a destructor");
    // A function that is only named may be called by a library.
    const auto *Call = dyn_cast<CallExpr>(S);
    for (const Stmt *Child : S->children()) {
      const auto *Part = dyn_cast_or_null<Expr>(Child);
      const auto *Named =
          Part ? dyn_cast<DeclRefExpr>(Part->IgnoreParenImpCasts()) : nullptr;
      // A template argument may name the callee by its address.
      if (Call && Child == Call->getCallee() && Call->getDirectCallee() &&
          isa<UnaryOperator>(Part->IgnoreParenImpCasts()))
        continue;
      if (!Named || !isa<FunctionDecl>(Named->getDecl()))
        walk(Child, In, IsCopied);
      else if (!Call || Child != Call->getCallee())
        signals(*Child, In, "a function's address");
    }
  }

  const FunctionDecl &Kernel;
  const MacroRecord &Macros;
  SourceLocation Place;
  Survey &Found;
  /// The functions that are being walked, and those in which threads cooperate.
  std::set<const FunctionDecl *> Open, Cooperating;
  std::set<const DeclContext *> Lambdas;
  std::set<const VarDecl *> Shared;
};

} // namespace

static Obstacle whyNoClone(const FunctionDecl &Kernel) {
  const FunctionDecl &Written = writtenAs(Kernel);
  if (!hasPlainHead(Written) || Written.getBody()->getEndLoc().isMacroID() ||
      Written.getBody()->getBeginLoc().isMacroID() ||
      Kernel.hasAttr<CUDAClusterDimsAttr>() || !instanceCondition(Kernel))
    return because(Kernel.getLocation(),
                   "culoom clones only a plain function or template: no "
                   "specialization, friend, qualified name, pack or cluster");
  for (const ParmVarDecl *Each : Kernel.parameters())
    if ((!Each->getIdentifier() && Each->getLocation().isMacroID()) ||
        Each->hasAttr<CUDAGridConstantAttr>() ||
        !Each->getType().isTriviallyCopyableType(Kernel.getASTContext()))
      return because(Each->getLocation(),
                     "to be passed on, a parameter must be "
                     "trivially copyable and not be __grid_constant__");
  return std::nullopt;
}

Survey coalesce::survey(const FunctionDecl &Kernel, const MacroRecord &Macros,
                        SourceLocation Place) {
  Survey Found;
  Found.NoClone = whyNoClone(Kernel);
  Surveyor(Kernel, Macros, Place, Found).walkKernel();
  return Found;
}
