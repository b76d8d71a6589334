//===- Launches.cpp - The kernels and blocks that run a function ----------===//
//
// Another file may launch a kernel too, so a shape found here is only a guess
// until it is checked at run time.
//
//===----------------------------------------------------------------------===//

#include "culoom/Analysis/Launches.h"
#include "culoom/Analysis/Threads.h"
#include "culoom/Syntax/Control.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"
#include <set>

using namespace clang;
using namespace culoom;

namespace {

/// Every mention of one function in the user's instantiated code.
struct References : DynamicRecursiveASTVisitor {
  explicit References(const FunctionDecl &Wanted)
      : Wanted(Wanted.getCanonicalDecl()) {
    ShouldVisitTemplateInstantiations = true;
    TraverseDecl(Wanted.getASTContext().getTranslationUnitDecl());
  }

  bool TraverseDecl(Decl *D) override {
    const auto *Inner = dyn_cast_or_null<FunctionDecl>(D);
    if (!D || (!isa<TranslationUnitDecl>(D) && isLibrary(*D)) ||
        (Inner && Inner->isDependentContext()))
      return true;
    const llvm::SaveAndRestore Scope(Function, Inner ? Inner : Function);
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool VisitCallExpr(CallExpr *Call) override {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && Callee->getCanonicalDecl() == Wanted) {
      Calls.emplace_back(Call, Function);
      Callees.insert(Call->getCallee()->IgnoreParenImpCasts());
    }
    // These launch nothing.
    if (Callee && isLibrary(*Callee) && Callee->getIdentifier() &&
        (Callee->getName().starts_with("cudaFunc") ||
         Callee->getName().starts_with("cudaOccupancy")))
      for (const Expr *Each : Call->arguments()) {
        const auto *Address = dyn_cast<UnaryOperator>(Each->IgnoreParenCasts());
        Callees.insert(
            (Address ? Address->getSubExpr() : Each)->IgnoreParenCasts());
      }
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    IsAddressTaken |= Name->getDecl()->getCanonicalDecl() == Wanted &&
                      !Callees.contains(Name);
    return true;
  }

  const FunctionDecl *Wanted, *Function = nullptr;
  std::vector<std::pair<const CallExpr *, const FunctionDecl *>> Calls;
  std::set<const Expr *> Callees;
  bool IsAddressTaken = false;
};

} // namespace

std::vector<const FunctionDecl *>
culoom::kernelsOf(const FunctionDecl &Function,
                  llvm::SetVector<const FunctionDecl *> &Between) {
  std::vector<const FunctionDecl *> Kernels;
  llvm::SetVector<const FunctionDecl *> Seen;
  Seen.insert(&Function);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    if (Seen[Next]->hasAttr<CUDAGlobalAttr>()) {
      Kernels.push_back(Seen[Next]);
      continue;
    }
    const References Found(*Seen[Next]);
    if (Found.IsAddressTaken)
      return {};
    for (const auto &[Call, Caller] : Found.Calls)
      if (Caller)
        Seen.insert(Caller);
  }
  Between.insert_range(Seen);
  return Kernels;
}

std::vector<std::pair<const CallExpr *, const FunctionDecl *>>
culoom::callsOf(const FunctionDecl &Function) {
  References Found(Function);
  if (Found.IsAddressTaken)
    Found.Calls.clear();
  return std::move(Found.Calls);
}

/// The initializer of the variable that \p E names, if it is never changed.
static const Expr *settledValue(const Expr &E) {
  const auto *Name = dyn_cast<DeclRefExpr>(&E);
  const auto *Var = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  if (!Var || isa<ParmVarDecl>(Var) || Var->getType()->isReferenceType() ||
      !Var->getInit() || anySubStmt(*Var->getInit(), [&](const Stmt &Part) {
        const auto *Inner = dyn_cast<DeclRefExpr>(&Part);
        return Inner && Inner->getDecl() == Var;
      }))
    return nullptr;
  const auto *Around = dyn_cast<FunctionDecl>(Var->getDeclContext());
  return Var->getType().isConstQualified() ||
                 (Around && !mayChange(*Var, *Around->getBody()))
             ? Var->getInit()
             : nullptr;
}

std::optional<int64_t> culoom::sizeOf(const Expr &Given, unsigned Axis,
                                      const ASTContext &Context) {
  if (Given.isValueDependent())
    return std::nullopt;
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(&Given))
    return sizeOf(*Default->getExpr(), Axis, Context);
  if (Expr::EvalResult Result; Given.EvaluateAsInt(Result, Context))
    return Result.Val.getInt().getExtValue();
  const Expr *E = Given.IgnoreParenCasts();
  if (const Expr *Init = settledValue(*E))
    return sizeOf(*Init, Axis, Context);
  if (const auto *Made = dyn_cast<CXXConstructExpr>(E);
      Made && Made->getConstructor()->getParent()->getName() == "dim3")
    return sizeOf(*Made->getArg(Made->getNumArgs() == 3 ? Axis : 0), Axis,
                  Context);
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    if (const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl()))
      return sizeOf(*Member->getBase(), Field->getFieldIndex(), Context);
  const auto *Op = dyn_cast<BinaryOperator>(E);
  const auto Left = Op ? sizeOf(*Op->getLHS(), 0, Context) : std::nullopt,
             Right = Op ? sizeOf(*Op->getRHS(), 0, Context) : std::nullopt;
  if (!Left || !Right || std::abs(*Left) > INT32_MAX ||
      std::abs(*Right) > INT32_MAX)
    return std::nullopt;
  switch (Op->getOpcode()) {
  case BO_Add:
    return *Left + *Right;
  case BO_Sub:
    return *Left - *Right;
  case BO_Mul:
    return *Left * *Right;
  case BO_Div:
    return *Right ? std::optional(*Left / *Right) : std::nullopt;
  default:
    return std::nullopt;
  }
}

std::optional<BlockShape> culoom::shapeOf(ArrayRef<const Expr *> Sizes,
                                          const ASTContext &Context) {
  std::array<unsigned, 3> Values = {1, 1, 1};
  for (const auto [Size, Value] : llvm::zip(Sizes, Values)) {
    Expr::EvalResult Result;
    if (!Size->EvaluateAsInt(Result, Context) || Result.Val.getInt() < 1 ||
        Result.Val.getInt() > MaxBlockThreads)
      return std::nullopt;
    Value = Result.Val.getInt().getZExtValue();
  }
  const BlockShape Shape{Values[0], Values[1], Values[2]};
  if (Sizes.size() > Values.size() || Shape.threads() > MaxBlockThreads)
    return std::nullopt;
  return Shape;
}

std::vector<BlockShape> culoom::wholeWarpShapes(const FunctionDecl &Kernel) {
  constexpr unsigned WarpSize = 32;
  const ASTContext &Context = Kernel.getASTContext();
  int64_t Most = MaxBlockThreads;
  if (const auto *Bounds = Kernel.getAttr<CUDALaunchBoundsAttr>())
    Most = std::min(
        Most, sizeOf(*Bounds->getMaxThreads(), 0, Context).value_or(Most));
  for (const auto &[Call, Caller] : References(Kernel).Calls)
    if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(Call))
      for (const unsigned Axis : {0, 1, 2})
        if (const std::optional<int64_t> Size =
                sizeOf(*Launch->getConfig()->getArg(1), Axis, Context);
            Size && (Axis ? *Size != 1 : *Size % WarpSize != 0))
          return {};
  std::vector<BlockShape> Shapes;
  for (unsigned Threads = WarpSize; Threads <= Most; Threads += WarpSize)
    Shapes.push_back({Threads});
  return Shapes;
}

std::string culoom::findShapes(const FunctionDecl &Kernel,
                               std::vector<BlockShape> &Shapes) {
  const References Found(Kernel);
  if (Found.IsAddressTaken)
    return "its address is taken";
  for (const auto &[Call, Caller] : Found.Calls) {
    const auto *Launch = dyn_cast<CUDAKernelCallExpr>(Call);
    std::array<unsigned, 3> Sizes = {};
    for (const auto [Axis, Size] : llvm::enumerate(Sizes)) {
      const std::optional<int64_t> Given =
          Launch ? sizeOf(*Launch->getConfig()->getArg(1), Axis,
                          Kernel.getASTContext())
                 : std::nullopt;
      if (!Given)
        return "a launch computes it at run time";
      Size = std::clamp<int64_t>(*Given, 0, MaxBlockThreads + 1);
    }
    const BlockShape Shape{Sizes[0], Sizes[1], Sizes[2]};
    if (Shape.threads() == 0 || Shape.threads() > MaxBlockThreads)
      return "a launch asks for no threads, or for more than 1024";
    if (!llvm::is_contained(Shapes, Shape))
      Shapes.push_back(Shape);
  }

  return Shapes.empty() ? "this file doesn't launch it" : "";
}
