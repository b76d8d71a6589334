//===- CallSites.cpp - Directives that move to callers --------------------===//

#include "culoom/Frontend/CallSites.h"
#include "culoom/Basic/FileKind.h"
#include "culoom/Syntax/Marker.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ParentMap.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"
#include <set>

using namespace clang;
using namespace culoom;

bool culoom::isCallable(const ParmVarDecl &Parameter) {
  const QualType Type = Parameter.getType().getNonReferenceType();
  if (Type->isFunctionType() || Type->isFunctionPointerType() ||
      libraryClass(Type) == "std::function")
    return true;
  // A matrix has an operator() too, but its parameter has a class of its own.
  const auto *Function = dyn_cast<FunctionDecl>(Parameter.getDeclContext());
  const FunctionDecl *Pattern =
      Function ? Function->getTemplateInstantiationPattern() : nullptr;
  const unsigned Index = Parameter.getFunctionScopeIndex();
  const bool IsDeduced = Pattern && (Index >= Pattern->getNumParams() ||
                                     Pattern->getParamDecl(Index)
                                         ->getType()
                                         .getNonPackExpansionType()
                                         .getNonReferenceType()
                                         ->isTemplateTypeParmType());
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class && Class->hasDefinition() && !isLibrary(*Class) &&
         (IsDeduced || Class->isLambda()) &&
         !Class
              ->lookup(
                  Parameter.getASTContext().DeclarationNames.getCXXOperatorName(
                      OO_Call))
              .empty();
}

/// The callable parameters that \p S names.
static SmallVector<const ParmVarDecl *> callablesIn(const Stmt &S,
                                                    const FunctionDecl &Of) {
  SmallVector<const ParmVarDecl *> Found;
  anySubStmt(S, [&](const Stmt &Part) {
    const auto *Name = dyn_cast<DeclRefExpr>(&Part);
    const auto *Own = Name ? dyn_cast<ParmVarDecl>(Name->getDecl()) : nullptr;
    if (Own && Own->getDeclContext() == &Of && isCallable(*Own))
      Found.push_back(Own);
    return false;
  });
  return Found;
}

/// A closure has no name. A header's kernel would have to serve the function
/// objects of all the files that include it.
static bool needsCallSites(const ParmVarDecl &Callable, const Directive &D) {
  const SourceManager &Sources = Callable.getASTContext().getSourceManager();
  const CXXRecordDecl *Class =
      Callable.getType().getNonReferenceType()->getAsCXXRecordDecl();
  return Class && !isLibrary(*Class) &&
         (Class->isLambda() ||
          (kindOfFile(Sources.getFilename(D.Range.getBegin())) ==
               FileKind::Header &&
           Sources.isBeforeInTranslationUnit(D.Range.getBegin(),
                                             Class->getLocation())));
}

static std::optional<unsigned> reachedWithin(const CallExpr &Call,
                                             const std::deque<Directive> &Found,
                                             unsigned Depth) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Depth || !Callee ||
      llvm::none_of(Callee->parameters(),
                    [](auto *Each) { return isCallable(*Each); }) ||
      isLibrary(*Callee) || !Callee->getBody(Callee))
    return std::nullopt;
  std::optional<unsigned> Reached;
  anySubStmt(*Callee->getBody(), [&](const Stmt &S) {
    if (const std::optional<unsigned> Number = markerNumber(S);
        Number && *Number < Found.size() && Found[*Number].TakesCallable)
      Reached = Number;
    else if (const auto *Inner = dyn_cast<CallExpr>(&S);
             Inner && !callablesIn(S, *Callee).empty())
      Reached = reachedWithin(*Inner, Found, Depth - 1);
    return Reached.has_value();
  });
  return Reached;
}

std::optional<unsigned>
culoom::directiveReachedBy(const CallExpr &Call,
                           const std::deque<Directive> &Found) {
  constexpr unsigned MaxWrappers = 4;
  return reachedWithin(Call, Found, MaxWrappers);
}

/// Whether \p S is a whole statement of \p Parent, and no part of its header.
static bool isStatementOf(const Stmt &S, const Stmt &Parent) {
  if (const auto *If = dyn_cast<IfStmt>(&Parent))
    return If->getThen() == &S || If->getElse() == &S;
  if (const auto *Do = dyn_cast<DoStmt>(&Parent))
    return Do->getBody() == &S;
  if (isa<Expr, DeclStmt, ReturnStmt>(Parent))
    return false;
  return isa<CompoundStmt>(Parent) ||
         llvm::to_vector(Parent.children()).back() == &S;
}

namespace {

class CallFinder : public ConstDynamicRecursiveASTVisitor {
public:
  CallFinder(const SourceManager &Sources, std::deque<Directive> &Found)
      : Sources(Sources), Found(Found) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(const Decl *D) override {
    if (!D || Sources.isInSystemHeader(D->getLocation()))
      return true;
    const auto *Inner = dyn_cast<FunctionDecl>(D);
    const llvm::SaveAndRestore Scope(Function, Inner ? Inner : Function);
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool TraverseLambdaExpr(const LambdaExpr *Lambda) override {
    if (FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator())
      for (const FunctionDecl *Each : Generic->specializations()) {
        const llvm::SaveAndRestore Scope(Function, Each);
        TraverseStmt(Each->getBody());
      }
    const llvm::SaveAndRestore<const FunctionDecl *> Scope(
        Function, Lambda->getCallOperator());
    return TraverseStmt(Lambda->getBody());
  }

  /// A call in the arguments is inlined along with this call.
  bool TraverseStmt(const Stmt *S) override {
    const auto *Call = dyn_cast_or_null<CallExpr>(S);
    const std::optional<unsigned> Number =
        Call && Function && Function->getBody() &&
                !Function->isDependentContext()
            ? directiveReachedBy(*Call, Found)
            : std::nullopt;
    if (!Number)
      return ConstDynamicRecursiveASTVisitor::TraverseStmt(S);
    if (callablesIn(*Call, *Function).empty() && !isInRegion(*Call))
      add(*Call, *Number);
    return true;
  }

private:
  bool isInRegion(const Stmt &Call) const {
    return llvm::any_of(Found, [&](const Directive &Each) {
      return !Each.StandsFor && Each.Name == Directive::MapReduce &&
             !Each.Sites.empty() &&
             Sources.isPointWithin(
                 Sources.getExpansionLoc(Call.getBeginLoc()),
                 Each.Range.getBegin(),
                 Sources.getExpansionLoc(Each.Sites[0].Body->getEndLoc()));
    });
  }

  void add(const Stmt &Call, unsigned Number) {
    const ParentMap Parents(Function->getBody());
    const Stmt *S = &Call;
    while (Parents.getParent(S) && !isStatementOf(*S, *Parents.getParent(S)))
      S = Parents.getParent(S);
    // A constructor's initializer is in no statement.
    if (!Parents.getParent(S))
      return;
    const SourceLocation Start = Sources.getExpansionLoc(S->getBeginLoc());
    auto Own = std::ranges::find(Found, Start, &Directive::Loc);
    Directive &D = Own == Found.end() ? Found.emplace_back() : *Own;
    D.Loc = Start;
    D.Range = CharSourceRange::getCharRange(Start, Start);
    D.IsOnDeclaration = isa<DeclStmt>(S);
    D.StandsFor = Number;
    if (!llvm::is_contained(llvm::map_range(D.Sites, std::mem_fn(&Site::Body)),
                            S))
      D.Sites.push_back({Function, S, {}, nullptr});
  }

  const SourceManager &Sources;
  std::deque<Directive> &Found;
  const FunctionDecl *Function = nullptr;
};

} // namespace

const Expr *culoom::calleeOf(const CUDAKernelCallExpr &Launch) {
  const Expr *Callee = Launch.getCallee();
  while (const auto *Cast = dyn_cast<ImplicitCastExpr>(Callee))
    Callee = Cast->getSubExpr();
  return Callee;
}

bool culoom::isIndirect(const CUDAKernelCallExpr *Launch) {
  const Expr *Callee = calleeOf(*Launch);
  return isa<SubstNonTypeTemplateParmExpr>(Callee) ||
         (!Launch->getDirectCallee() && !Callee->isTypeDependent() &&
          !isa<OverloadExpr>(Callee->IgnoreParens()));
}

namespace {

struct LaunchFinder : DynamicRecursiveASTVisitor {
  explicit LaunchFinder(ASTContext &Context)
      : Sources(Context.getSourceManager()) {
    ShouldVisitTemplateInstantiations = true;
    TraverseDecl(Context.getTranslationUnitDecl());
  }
  bool TraverseDecl(Decl *D) override {
    return !D || (!isa<TranslationUnitDecl>(D) && isLibrary(*D)) ||
           DynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool VisitCUDAKernelCallExpr(CUDAKernelCallExpr *Call) override {
    const SourceLocation At =
        Sources.getExpansionLoc(Call->getConfig()->getBeginLoc());
    if (isIndirect(Call) && !Sources.isWrittenInMainFile(At))
      Indirect.insert(At);
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    const SourceLocation At = Sources.getExpansionLoc(Name->getBeginLoc());
    if (const auto *Kernel = dyn_cast<FunctionDecl>(Name->getDecl());
        Kernel && Kernel->hasAttr<CUDAGlobalAttr>() && Kernel->getBody() &&
        Sources.isWrittenInMainFile(At)) {
      SourceLocation &Known =
          First.try_emplace(Kernel->getBody()->getBeginLoc(), At).first->second;
      Known = std::min(Known, At);
    }
    return true;
  }

  const SourceManager &Sources;
  /// The main file's first mention of each kernel, by the kernel's definition.
  std::map<SourceLocation, SourceLocation> First;
  /// The launches through pointers in headers.
  std::set<SourceLocation> Indirect;
};

} // namespace

/// A header's text must not depend on the files that include it, so a file that
/// launches its kernel gets a clone of its own.
static void addLaunchSites(ASTContext &Context, std::deque<Directive> &Found) {
  const SourceManager &Sources = Context.getSourceManager();
  std::optional<LaunchFinder> Launches;
  for (const unsigned Number : llvm::seq(unsigned(Found.size()))) {
    Directive &Written = Found[Number];
    if (!Written.IsValid || Written.Name != Directive::Coalesce ||
        Written.Sites.empty())
      continue;
    if (!Launches)
      Launches.emplace(Context);
    const auto StandIn = [&](SourceLocation At) -> Directive & {
      Directive &Own = Found.emplace_back(Written);
      Own.Range = CharSourceRange::getCharRange(At, At);
      Own.StandsFor = Number;
      return Own;
    };
    for (const SourceLocation At : Launches->Indirect)
      if (!Sources.isWrittenInSameFile(At, Written.Range.getBegin()))
        StandIn(At).IsAtPointerLaunch = true;

    const Stmt &Body = *Written.Sites[0].Function->getBody();
    const auto First = Launches->First.find(Body.getBeginLoc());
    // A clone must not be made before `warp` has rewritten the kernel.
    if (Sources.isWrittenInMainFile(Written.Range.getBegin()) ||
        First == Launches->First.end() ||
        llvm::any_of(Found, [&](const Directive &Each) {
          return Each.Name == Directive::Warp &&
                 Body.getSourceRange().fullyContains(Each.Loc);
        }))
      continue;
    StandIn(First->second);
    Written.NeedsCallSites = true;
  }
}

void culoom::addCallSites(ASTContext &Context, std::deque<Directive> &Found) {
  addLaunchSites(Context, Found);
  for (Directive &Each : Found)
    if (Each.IsValid && Each.Name == Directive::MapReduce)
      for (const Site &At : Each.Sites)
        for (const ParmVarDecl *Own : callablesIn(*At.Body, *At.Function)) {
          Each.TakesCallable = true;
          Each.NeedsCallSites |= needsCallSites(*Own, Each);
        }
  if (llvm::any_of(Found, std::mem_fn(&Directive::TakesCallable)))
    CallFinder(Context.getSourceManager(), Found)
        .TraverseDecl(Context.getTranslationUnitDecl());
}
