//===- Bind.cpp - Finding directives in the AST ---------------------------===//

#include "culoom/Frontend/CallSites.h"
#include "culoom/Syntax/Marker.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;

static bool mayRunOnDevice(const FunctionDecl &Function) {
  // Clang marks every lambda for both sides.
  if (isLambdaCallOperator(&Function)) {
    const auto *Mark = Function.getAttr<CUDADeviceAttr>();
    const auto *Around =
        dyn_cast<FunctionDecl>(Function.getParent()->getParent());
    return (Mark && !Mark->isImplicit()) || (Around && mayRunOnDevice(*Around));
  }
  return Function.hasAttr<CUDADeviceAttr>() ||
         Function.hasAttr<CUDAGlobalAttr>();
}

static bool startsWith(const Stmt *Body, const IfStmt &Marker) {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(Body);
  return Block && Block->body_front() == &Marker;
}

namespace {

class Finder : public DynamicRecursiveASTVisitor {
public:
  Finder(const SourceManager &Sources, std::deque<Directive> &Found,
         std::vector<Message> &Problems)
      : Sources(Sources), Found(Found), Problems(Problems) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *D) override {
    if (!D || Sources.isInSystemHeader(D->getLocation()))
      return true;
    const auto *Inner = dyn_cast<FunctionDecl>(D);
    const llvm::SaveAndRestore Scope(Function, Inner ? Inner : Function);
    const llvm::SaveAndRestore Outer(Around);
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool TraverseLambdaExpr(LambdaExpr *Lambda) override {
    if (FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator())
      for (FunctionDecl *Each : Generic->specializations()) {
        const llvm::SaveAndRestore<const FunctionDecl *> Scope(Function, Each);
        TraverseStmt(Each->getBody());
      }
    const llvm::SaveAndRestore<const FunctionDecl *> Scope(
        Function, Lambda->getCallOperator());
    return TraverseStmt(Lambda->getBody());
  }

  bool TraverseIfStmt(IfStmt *If) override {
    std::vector<const Expr *> Parts;
    const std::optional<unsigned> Number = markerNumber(*If, &Parts);
    if (!Number || *Number >= Found.size() || !Function || !If->getElse())
      return DynamicRecursiveASTVisitor::TraverseIfStmt(If);

    Directive &Own = Found[*Number];
    Seen.insert(&Own);
    if (Own.Name == Directive::Warp) {
      bindWarp(Own, *If, Parts);
      return TraverseStmt(If->getElse());
    }
    if (Own.Name == Directive::Coalesce) {
      bindKernel(Own, *If, Parts);
      return true;
    }
    const Stmt *Body = Own.IsOnFunction      ? Function->getBody()
                       : Own.IsOnDeclaration ? Successors.lookup(If)
                                             : If->getElse();
    if (Own.IsOnFunction)
      Anchors[&Own] = Sources.getExpansionLoc(Function->getLocation());
    if (Around)
      Around->IsValid = false;
    if (Around)
      reject(Own, Diag::NestedDirective);
    else if (mayRunOnDevice(*Function))
      reject(Own, Diag::InDeviceCode);
    else if (Own.IsOnFunction ? !startsWith(Body, *If)
                              : !Body || isa<NullStmt>(Body) ||
                                    isa<DeclStmt>(Body) != Own.IsOnDeclaration)
      reject(Own, Diag::Misplaced);
    else
      addSite(Own, {Function, Body, Parts, If});
    // The function's end restores it.
    if (Own.IsOnFunction)
      Around = &Own;
    const llvm::SaveAndRestore Inside(Around, &Own);
    return TraverseStmt(If->getElse());
  }

  bool VisitCompoundStmt(CompoundStmt *Block) override {
    for (const auto [Before, After] :
         llvm::zip(Block->body(),
                   llvm::drop_begin(Block->body(), !Block->body_empty())))
      if (isa<IfStmt>(Before))
        Successors[Before] = After;
    return true;
  }

  void bindWarp(Directive &Own, const IfStmt &Marker,
                const std::vector<const Expr *> &Parts) {
    const bool IsScoped = Own.find(Clause::Array);
    const Stmt *Body = IsScoped ? Marker.getElse() : Successors.lookup(&Marker);
    if (!Body || isa<DeclStmt>(Body) == IsScoped ||
        !mayRunOnDevice(*Function) || isLambdaCallOperator(Function))
      reject(Own, IsScoped ? Diag::WarpNotShared : Diag::WarpMisplaced);
    else
      addSite(Own, {Function, Body, Parts, &Marker});
  }

  void bindKernel(Directive &Own, const IfStmt &Marker,
                  const std::vector<const Expr *> &Parts) {
    const Stmt *Body = Function->getBody();
    if (!Function->hasAttr<CUDAGlobalAttr>() || !startsWith(Body, Marker))
      reject(Own, Diag::CoalesceMisplaced);
    else
      addSite(Own, {Function, Body, Parts, &Marker});
    Anchors[&Own] = Sources.getExpansionLoc(Function->getLocation());
  }

  /// A template's own text is no site, and a lambda may be visited twice.
  static void addSite(Directive &Own, Site New) {
    if (!New.Function->isDependentContext() &&
        std::ranges::find(Own.Sites, New.Body, &Site::Body) == Own.Sites.end())
      Own.Sites.push_back(std::move(New));
  }

  void reject(Directive &Own, Diag Why) {
    if (std::exchange(Own.IsValid, false))
      Problems.push_back({Why, Own.Loc});
  }

  llvm::SmallPtrSet<const Directive *, 8> Seen;
  /// For a directive before a declaration, a place in the declaration.
  llvm::DenseMap<const Directive *, SourceLocation> Anchors;

private:
  const SourceManager &Sources;
  std::deque<Directive> &Found;
  std::vector<Message> &Problems;
  const FunctionDecl *Function = nullptr;
  /// The directive whose region is being searched.
  Directive *Around = nullptr;
  llvm::DenseMap<const Stmt *, const Stmt *> Successors;
};

} // namespace

static const Decl *childAround(const DeclContext &Scope, SourceLocation Loc) {
  const SourceManager &Sources = Scope.getParentASTContext().getSourceManager();
  for (const Decl *Child : Scope.decls()) {
    const CharSourceRange Range =
        Sources.getExpansionRange(Child->getSourceRange());
    if (!Child->isImplicit() && Range.isValid() &&
        Sources.isWrittenInSameFile(Range.getBegin(), Loc) &&
        Sources.isPointWithin(Loc, Range.getBegin(), Range.getEnd()))
      return Child;
  }
  return nullptr;
}

static void findEnclosing(Directive &D, SourceLocation Start,
                          const ASTContext &Context) {
  D.Outermost = D.TopLevel =
      childAround(*Context.getTranslationUnitDecl(), Start);
  while (isa_and_nonnull<NamespaceDecl>(D.Outermost) ||
         (isa_and_nonnull<LinkageSpecDecl>(D.Outermost) &&
          cast<LinkageSpecDecl>(D.Outermost)->hasBraces()))
    D.Outermost = childAround(*cast<DeclContext>(D.Outermost), Start);
}

/// The declaration that starts with the first token after a directive.
static const Decl *declarationAfter(const DeclContext &Scope,
                                    const Directive &D) {
  const ASTContext &Context = Scope.getParentASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  if (const Decl *Around = childAround(Scope, D.Range.getBegin()))
    return isa<NamespaceDecl, LinkageSpecDecl>(Around)
               ? declarationAfter(*cast<DeclContext>(Around), D)
               : nullptr;
  for (const Decl *Child : Scope.decls())
    if (const SourceLocation Start =
            Sources.getExpansionLoc(Child->getBeginLoc());
        !Child->isImplicit() && Start.isValid() &&
        Sources.isWrittenInSameFile(Start, D.Range.getEnd()) &&
        D.Range.getEnd() <= Start) {
      const StringRef Between = Lexer::getSourceText(
          CharSourceRange::getCharRange(D.Range.getEnd(), Start), Sources,
          Context.getLangOpts());
      return Between.contains("#") && Between.contains("culoom einsum")
                 ? nullptr
                 : Child;
    }
  return nullptr;
}

static void bindEinsum(Directive &D, const ASTContext &Context,
                       Finder &Search) {
  D.Outermost = declarationAfter(*Context.getTranslationUnitDecl(), D);
  const Decl *Declared = D.Outermost;
  if (const auto *Linkage = dyn_cast_or_null<LinkageSpecDecl>(Declared);
      Linkage && !Linkage->hasBraces())
    Declared = *Linkage->decls_begin();
  const FunctionDecl *Function = Declared ? Declared->getAsFunction() : nullptr;
  if (!Function || Function->isDefined() || isa<CXXMethodDecl>(Function) ||
      mayRunOnDevice(*Function))
    return Search.reject(D, Diag::EinsumMisplaced);
  D.TopLevel = childAround(
      *Context.getTranslationUnitDecl(),
      Context.getSourceManager().getExpansionLoc(Function->getLocation()));
  D.IsValid = !Function->isInvalidDecl();
  D.Sites = {{Function, nullptr, {}, nullptr}};
}

void culoom::bindDirectives(ASTContext &Context, std::deque<Directive> &Found,
                            std::vector<Message> &Problems) {
  if (Found.empty())
    return;
  const SourceManager &Sources = Context.getSourceManager();
  Finder Search(Sources, Found, Problems);
  Search.TraverseDecl(Context.getTranslationUnitDecl());
  for (Directive &Each : Found) {
    const SourceLocation Start =
        Search.Anchors.lookup_or(&Each, Each.Range.getBegin());
    if (Each.IsValid && Each.Name == Directive::Einsum)
      bindEinsum(Each, Context, Search);
    if (!Each.IsValid || Each.Name == Directive::Einsum)
      continue;
    findEnclosing(Each, Start, Context);

    // Clang drops code that has an error, and has reported that error already.
    if (Context.getDiagnostics().hasErrorOccurred() && Each.Outermost &&
        Each.Sites.empty())
      Each.IsValid = false;
    else if (!Search.Seen.contains(&Each) || !Each.Outermost)
      Search.reject(Each, Each.Name == Directive::Warp ? Diag::WarpMisplaced
                          : Each.Name == Directive::Coalesce
                              ? Diag::CoalesceMisplaced
                              : Diag::Misplaced);
    else if (Each.Sites.empty())
      Search.reject(Each, Diag::NotInstantiated);
    else if (Sources.getExpansionLoc(Each.Sites[0].Body->getBeginLoc()) ==
             Each.Range.getBegin())
      Search.reject(Each, Diag::DirectiveInMacro);
  }
  const size_t Written = Found.size();
  addCallSites(Context, Found);
  for (Directive &Each : llvm::drop_begin(Found, Written))
    findEnclosing(Each, Each.Range.getBegin(), Context);
}
