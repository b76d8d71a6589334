//===- Shadowing.cpp - One meaning for each name in a region --------------===//
//
// Alpha-renaming. The emitters sink declarations, substitute initializers and
// print lengths wherever they need them. In
//
//   int gain = k * i;
//   for (int k = 0; k < n; ++k) y[k] = gain;
//
// `gain` may move into the loop only once the counter is called `k_inner`.
//
//===----------------------------------------------------------------------===//

#include "culoom/Syntax/Shadowing.h"
#include "culoom/Basic/NameAllocator.h"
#include "culoom/Syntax/Names.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;
using namespace culoom;

bool culoom::isGeneratedMember(StringRef Name) {
  return llvm::is_contained(
      {"HasRevealedTypes", "NeedsScratch", "ReturnsScalars", "describeArrays",
       "describeResults", "launchKernels", "runInOrder", "runTeam", "runTile"},
      Name);
}

static bool isLoop(const Stmt &S) {
  return isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(S);
}

/// Whether one member of the region's struct can hold \p First and then
/// \p Second. A constant can't be a member that is assigned.
static bool canShareField(const NamedDecl &First, const NamedDecl &Second) {
  const ASTContext &Context = First.getASTContext();
  const auto *One = dyn_cast<VarDecl>(&First),
             *Other = dyn_cast<VarDecl>(&Second);
  return One && Other &&
         Context.hasSameUnqualifiedType(One->getType(), Other->getType()) &&
         !One->isUsableInConstantExpressions(Context) &&
         !Other->isUsableInConstantExpressions(Context);
}

namespace {

class ScopeWalker : public NameVisitor {
public:
  struct Local {
    const NamedDecl *Decl;
    bool Hides;
    /// Whether a loop starts in the local's scope. The local may then be a
    /// kernel's input, and so a member of the struct.
    bool PrecedesLoop = false;
  };

  bool dataTraverseStmtPre(const Stmt *S) override {
    if (isLoop(*S))
      for (const size_t Each : InScope)
        Locals[Each].PrecedesLoop = true;
    if (opensScope(*S))
      Starts.push_back(InScope.size());
    return true;
  }

  bool dataTraverseStmtPost(const Stmt *S) override {
    if (opensScope(*S))
      InScope.resize(Starts.pop_back_val());
    return true;
  }

  /// The variables that a lambda from before the region uses become members
  /// too.
  bool VisitCXXOperatorCallExpr(const CXXOperatorCallExpr *Call) override {
    const auto *Callee = dyn_cast_or_null<CXXMethodDecl>(Call->getCalleeDecl());
    if (!Callee || !Callee->getParent()->isLambda() || !Callee->hasBody())
      return true;
    forEachName(*Callee->getBody(), [&](const NameUse &Use) {
      if (!Own.contains(Use.Target->getLocation()) && becomesBareName(Use) &&
          !Callee->Encloses(Use.Target->getDeclContext()))
        Outside.insert(Use.spelling());
    });
    return true;
  }

  void visitName(const NameUse &Use) override {
    if (Use.How == NameUse::Declared &&
        Own.insert(Use.Target->getLocation()).second) {
      Locals.push_back({Use.Target, llvm::any_of(InScope, [&](size_t Each) {
                          return Locals[Each].Decl->getDeclName() ==
                                 Use.Target->getDeclName();
                        })});
      InScope.push_back(Locals.size() - 1);
    } else if (!Own.contains(Use.Target->getLocation()) &&
               becomesBareName(Use)) {
      Outside.insert(Use.spelling());
    }
  }

  std::vector<Local> Locals;
  llvm::StringSet<> Outside;

private:
  static bool opensScope(const Stmt &S) {
    return isLoop(S) || isa<CompoundStmt, IfStmt, SwitchStmt, LambdaExpr>(S);
  }

  /// `this->n` becomes the field `n`.
  static bool becomesBareName(const NameUse &Use) {
    const auto *Member = dyn_cast_or_null<MemberExpr>(Use.Value);
    return Member ? isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts())
                  : Use.How == NameUse::Unqualified;
  }

  /// The region's declarations. They go by location, since an instantiation's
  /// types may name the template's declarations.
  llvm::DenseSet<SourceLocation> Own;
  std::vector<size_t> InScope;
  SmallVector<size_t> Starts;
};

} // namespace

Renaming culoom::renameShadows(const Stmt &Body) {
  ScopeWalker Scopes;
  Scopes.TraverseStmt(&Body);
  Renaming Result;
  llvm::StringMap<const NamedDecl *> Members;
  NameAllocator Allocator;
  for (const auto &[Decl, Hides, PrecedesLoop] : Scopes.Locals) {
    const StringRef Name = Decl->getName();
    if (!Hides && !Scopes.Outside.contains(Name) && !isGeneratedMember(Name)) {
      if (!PrecedesLoop)
        continue;
      if (const auto [First, IsNew] = Members.try_emplace(Name, Decl);
          IsNew || canShareField(*First->second, *Decl))
        continue;
    }
    const IdentifierTable &Unit = Decl->getASTContext().Idents;
    Result[Decl] =
        Allocator.fresh(Name.rtrim('_').str() + "_inner",
                        [&](StringRef New) { return isSpelledIn(Unit, New); });
  }
  return Result;
}
