//===- Callers.cpp - What a function is called with -----------------------===//
//
// Interprocedural constant propagation, on demand and to a small depth.
//
//===----------------------------------------------------------------------===//

#include "culoom/Analysis/Callers.h"
#include "culoom/Analysis/Launches.h"
#include "culoom/Syntax/Control.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ParentMap.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/Builtins.h"

using namespace clang;
using namespace culoom;

static constexpr unsigned MaxDepth = 6;

/// What \p Var starts with: its initializer, or each call's argument. Empty if
/// it may change.
static std::vector<const Expr *> sourcesOf(const VarDecl &Var) {
  const auto *Function = dyn_cast<FunctionDecl>(Var.getDeclContext());
  if (Var.getType()->isScalarType() && !Var.getType().isConstQualified() &&
      (!Function || !Function->getBody() ||
       mayChange(Var, *Function->getBody())))
    return {};
  const auto *Parameter = dyn_cast<ParmVarDecl>(&Var);
  if (!Parameter || !Function)
    return Var.hasInit() ? std::vector{Var.getInit()}
                         : std::vector<const Expr *>();
  std::vector<const Expr *> Arguments;
  for (const auto &[Call, Caller] : callsOf(*Function))
    if (const unsigned Index =
            Parameter->getFunctionScopeIndex() +
            (isa<CXXOperatorCallExpr>(Call) && isa<CXXMethodDecl>(Function));
        Index < Call->getNumArgs())
      Arguments.push_back(Call->getArg(Index));
  return Arguments;
}

static std::optional<int64_t>
largest(const Expr &Given, const ASTContext &Context, unsigned Depth);

static std::optional<int64_t> largestAmong(ArrayRef<const Expr *> All,
                                           const ASTContext &Context,
                                           unsigned Depth) {
  std::optional<int64_t> Most;
  for (const Expr *Each : All) {
    const std::optional<int64_t> Own = largest(*Each, Context, Depth);
    if (!Own)
      return std::nullopt;
    Most = std::max(Most, Own);
  }
  return Most;
}

static std::optional<int64_t>
largest(const Expr &Given, const ASTContext &Context, unsigned Depth) {
  if (Depth > MaxDepth || Given.isValueDependent())
    return std::nullopt;
  if (Expr::EvalResult Result; Given.EvaluateAsInt(Result, Context))
    return Result.Val.getInt().tryExtValue();
  const Expr *E = Given.IgnoreParenCasts();
  if (const auto *Name = dyn_cast<DeclRefExpr>(E);
      Name && isa<VarDecl>(Name->getDecl()))
    return largestAmong(sourcesOf(*cast<VarDecl>(Name->getDecl())), Context,
                        Depth + 1);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
    return largestAmong({Choice->getLHS(), Choice->getRHS()}, Context, Depth);
  const auto *Op = dyn_cast<BinaryOperator>(E);
  const auto Left = Op ? largest(*Op->getLHS(), Context, Depth) : std::nullopt,
             Right =
                 Left ? largest(*Op->getRHS(), Context, Depth) : std::nullopt;
  if (!Right || std::abs(*Left) > INT32_MAX || std::abs(*Right) > INT32_MAX)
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

std::optional<int64_t> culoom::largestValue(const Expr &E,
                                            const ASTContext &Context) {
  return largest(E, Context, 0);
}

std::optional<int64_t> culoom::largestValue(const VarDecl &Var) {
  return largestAmong(sourcesOf(Var), Var.getASTContext(), 0);
}

/// The variable that an address is taken from, as in `v.data() + 1`, or null.
static const VarDecl *rootOf(const Expr &Address) {
  const VarDecl *Root = nullptr;
  anySubStmt(Address, [&](const Stmt &Part) {
    const auto *Name = dyn_cast<DeclRefExpr>(&Part);
    Root = Name && !Name->getType()->isArithmeticType()
               ? dyn_cast<VarDecl>(Name->getDecl())
               : nullptr;
    return Root != nullptr;
  });
  return Root;
}

static bool isGivenToCuda(const VarDecl &Var) {
  const auto *Function = dyn_cast<FunctionDecl>(Var.getDeclContext());
  return Function && Function->getBody() &&
         anySubStmt(*Function->getBody(), [&](const Stmt &Part) {
           const auto *Call = dyn_cast<CallExpr>(&Part);
           const FunctionDecl *Callee =
               Call ? Call->getDirectCallee() : nullptr;
           return Callee && Callee->getIdentifier() && Call->getNumArgs() &&
                  rootOf(*Call->getArg(0)) == &Var &&
                  llvm::is_contained({"cudaMalloc", "cudaMallocManaged",
                                      "cudaMallocAsync", "cudaMallocPitch"},
                                     Callee->getName());
         });
}

static Home homeOf(const VarDecl &Var, unsigned Depth) {
  const QualType Type = Var.getType();
  if (Var.hasAttr<HIPManagedAttr>() || isGivenToCuda(Var) ||
      libraryClass(Type.getNonReferenceType()) == "thrust::device_vector")
    return Home::Device;
  if (!Type->isPointerOrReferenceType())
    return Type->isArrayType() || libraryClass(Type) == "std::array"
               ? Home::Fixed
           : libraryClass(Type) == "std::vector" ? Home::Heap
                                                 : Home::Unknown;
  std::optional<Home> Common;
  for (const Expr *Each : sourcesOf(Var)) {
    const Expr *Bare = Each->IgnoreParenCasts();
    const auto *Call = dyn_cast<CallExpr>(Bare);
    const VarDecl *Root = rootOf(*Bare);
    const Home Own =
        isa<CXXNewExpr>(Bare) ||
                (Call &&
                 llvm::is_contained({Builtin::BImalloc, Builtin::BIcalloc},
                                    Call->getBuiltinCallee()))
            ? Home::Heap
        : Root && Depth < MaxDepth ? homeOf(*Root, Depth + 1)
                                   : Home::Unknown;
    Common = Common.value_or(Own) == Own ? Own : Home::Unknown;
  }
  return Common.value_or(Home::Unknown);
}

Home culoom::homeOf(const VarDecl &Var) { return ::homeOf(Var, 0); }

const Stmt *culoom::loopAround(const Stmt &S, const FunctionDecl &Function) {
  const ParentMap Parents(Function.getBody());
  const Stmt *Around = Parents.getParent(&S);
  while (Around && !isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Around))
    Around = Parents.getParent(Around);
  return Around;
}

static bool isCalledInLoop(const FunctionDecl &Function, unsigned Depth) {
  return Depth < MaxDepth && llvm::any_of(
                                 callsOf(Function),
                                 [&](const auto &Each) {
                                   const auto &[Call, Caller] = Each;
                                   return Caller && Caller->getBody() &&
                                          (loopAround(*Call, *Caller) ||
                                           isCalledInLoop(*Caller, Depth + 1));
                                 });
}

bool culoom::isCalledInLoop(const FunctionDecl &Function) {
  return ::isCalledInLoop(Function, 0);
}
