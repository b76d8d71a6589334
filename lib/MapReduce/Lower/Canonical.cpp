//===- Canonical.cpp - Small rewrites of syntax ---------------------------===//
//
//   if constexpr (c) a; else b;        ->  { a; }
//   auto [x, y] = p[i]; f(x, y);       ->  auto item = p[i]; f(item.x, item.y);
//   for (T x : f()) g(x);              ->  auto &&r = f(); for (T x : r) g(x);
//   for (it = im.begin(); ...)         ->  auto b = im.begin(); for (it = b;...
//   if (hit(t) && t < m) m = t;        ->  if (hit(t)) if (t < m) m = t;
//   double s = f(v);                   ->  double s = [&] { return f(v); }();
//
// The last gives the directive a statement to stand before.
//
//===----------------------------------------------------------------------===//

#include "Lower/Canonical.h"
#include "Decompose/StatementText.h"
#include "Inline/Inlinable.h"
#include "Lower/Algorithms/Algorithms.h"
#include "Lower/Iterators.h"
#include "Lower/LoopTrial.h"
#include "Lower/Steps.h"
#include "culoom/Analysis/Reductions.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace culoom;

bool culoom::resolveConstexprIfsIn(const Stmt &S, SourceRewriter &Text,
                                   const ASTContext &Context) {
  bool IsAny = false;
  anySubStmt(S, [&](const Stmt &Each) {
    const auto *If = dyn_cast<IfStmt>(&Each);
    const std::optional<const Stmt *> Taken =
        If && !If->getInit() && !If->getConditionVariable()
            ? If->getNondiscardedCase(Context)
            : std::nullopt;
    if (!Taken)
      return false;
    IsAny = true;
    replaceStatement(*If, Context, Text,
                     [&Context, Arm = *Taken](const SourceRewriter &Inner) {
                       if (!Arm)
                         return std::string("{}");
                       const std::string Copy =
                           Inner.copy(rangeWithSemicolon(*Arm, Context)
                                          .value_or(Arm->getSourceRange()));
                       return isa<CompoundStmt>(Arm) ? Copy
                                                     : "{\n" + Copy + "\n}";
                     });
    return false;
  });
  return IsAny;
}

bool culoom::resolveConstexprIfs(Lowering &In) {
  return isInTemplate(*In.At.Function) &&
         resolveConstexprIfsIn(*In.At.Body, In.Text, In.Context);
}

/// What follows the whole object to give \p Binding, such as `.second`.
static std::optional<std::string> selectorOf(const BindingDecl &Binding,
                                             size_t Index, QualType Whole) {
  if (Whole->isArrayType() || libraryClass(Whole) == "std::array")
    return "[" + std::to_string(Index) + "]";
  if (libraryClass(Whole) == "std::pair")
    return Index ? ".second" : ".first";
  const auto *Member = dyn_cast_or_null<MemberExpr>(Binding.getBinding());
  if (!Member)
    return std::nullopt;
  return "." + Member->getMemberDecl()->getNameAsString();
}

static bool nameBindingsOf(const DecompositionDecl &Whole, Lowering &In) {
  const QualType Type = Whole.getType().getNonReferenceType();
  std::map<const ValueDecl *, std::string> Selectors;
  for (const auto [Index, Each] : llvm::enumerate(Whole.bindings()))
    if (std::optional<std::string> Own = selectorOf(*Each, Index, Type))
      Selectors.emplace(Each, *Own);
  const std::optional<Token> Bracket = Lexer::findNextToken(
      Whole.bindings().back()->getLocation(), In.Context.getSourceManager(),
      In.Context.getLangOpts());
  // Only a binding can copy an array.
  if (Selectors.size() != Whole.bindings().size() || !Bracket ||
      Whole.getType()->isArrayType())
    return false;
  const std::string Name = In.fresh("item");
  In.Text.replace({Whole.getLocation(), Bracket->getLocation()}, " " + Name);
  anySubStmt(*In.At.Body, [&](const Stmt &S) {
    if (const auto *Use = dyn_cast<DeclRefExpr>(&S);
        Use && Selectors.contains(Use->getDecl()))
      In.Text.replace(S.getSourceRange(), Name + Selectors[Use->getDecl()]);
    return false;
  });
  return true;
}

/// Gives a variable to each binding from before the region.
static bool nameOuterBindings(Lowering &In) {
  std::map<const BindingDecl *, std::string> Names;
  anySubStmt(*In.At.Body, [&](const Stmt &S) {
    const auto *Use = dyn_cast<DeclRefExpr>(&S);
    const auto *Binding = Use ? dyn_cast<BindingDecl>(Use->getDecl()) : nullptr;
    if (!Binding || !In.Context.getSourceManager().isBeforeInTranslationUnit(
                        Binding->getLocation(), In.At.Body->getBeginLoc()))
      return false;
    std::string &Name = Names[Binding];
    if (Name.empty()) {
      Name = In.fresh(Binding->getNameAsString());
      const bool IsFixed =
          Use->getType()->isScalarType() &&
          Binding->getDecomposedDecl()->getType().isConstQualified() &&
          Use->getType().isConstQualified();
      In.Before += (IsFixed ? "const auto " : "auto &") + Name + " = " +
                   In.copy(S) + ";\n";
    }
    In.Text.replace(S.getSourceRange(), Name);
    return false;
  });
  return !Names.empty();
}

bool culoom::nameBindings(Lowering &In) {
  bool IsAny = !In.D.IsOnDeclaration && nameOuterBindings(In);
  anySubStmt(*In.At.Body, [&](const Stmt &S) {
    if (const auto *Declared = dyn_cast<DeclStmt>(&S);
        Declared && !In.D.IsOnDeclaration)
      if (const auto *Whole =
              dyn_cast<DecompositionDecl>(*Declared->decl_begin()))
        IsAny |= nameBindingsOf(*Whole, In);
    return false;
  });
  return IsAny;
}

bool culoom::expandRange(Lowering &In) {
  const auto *For = dyn_cast<CXXForRangeStmt>(In.At.Body);
  if (!For || For->getInit() || isa<DecompositionDecl>(For->getLoopVariable()))
    return false;
  const Expr &Range = *For->getRangeInit();
  const VarDecl &Each = *For->getLoopVariable(),
                &First = *cast<VarDecl>(For->getBeginStmt()->getSingleDecl());
  if (elementOfIterator(First.getType()).isNull() ||
      !isa<CXXMemberCallExpr>(asWritten(*First.getInit())) ||
      isa<CXXStdInitializerListExpr>(Range.IgnoreImplicit()) ||
      (isNamePath(*Range.IgnoreParenImpCasts()) &&
       !elementOfRange(Range.getType()).isNull()) ||
      tryModel(*For, In, exitsOf(*For)))
    return false;
  const std::string Stem = Each.getNameAsString(),
                    Whole = In.fresh(Stem + "_range");
  In.Before += "auto &&" + Whole + " = " + In.copy(Range) + ";\n";
  if (!elementOfRange(Range.getType()).isNull()) {
    In.Text.replace(Range.getSourceRange(), Whole);
    return true;
  }
  const std::string Begin = In.fresh(Stem + "_begin"),
                    End = In.fresh(Stem + "_end"), At = In.fresh(Stem + "_at");
  In.Before += "const auto " + Begin + " = " + Whole + ".begin(), " + End +
               " = " + Whole + ".end();\n";
  replaceStatement(
      *For, In.Context, In.Text, [=, &In, &Each](const SourceRewriter &Inner) {
        return tagFor(For->getBeginLoc()) + "for (auto " + At + " = " + Begin +
               "; " + At + " != " + End + "; ++" + At + ") {\n" +
               Inner.copy({Each.getBeginLoc(), Each.getLocation()}) + " = *" +
               At + ";\n" + copyStatements(*For->getBody(), In.Context, Inner) +
               "}";
      });
  return true;
}

/// Whether \p S may move a container's elements: it calls a function of the
/// user's that has effects, or a container's method that isn't an access.
static bool mayMoveElements(const Stmt &S) {
  return anySubStmt(S, [](const Stmt &Each) {
    const auto *Call = dyn_cast<CallExpr>(&Each);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (!Callee || !isLibrary(*Callee))
      return Call && !(Callee && (Callee->isTrivial() || isPure(*Call)));
    return !isPure(*Call) &&
           llvm::any_of(Call->children(), [](const Stmt *Part) {
             const auto *Member = dyn_cast<MemberExpr>(Part);
             const QualType Type =
                 (Member ? Member->getBase() : cast<Expr>(Part))->getType();
             return Type->isRecordType() &&
                    !Type.isTriviallyCopyableType(
                        Type->getAsRecordDecl()->getASTContext());
           });
  });
}

bool culoom::bindIterators(Lowering &In) {
  std::vector<const CXXMemberCallExpr *> Calls;
  anySubStmt(*In.At.Body, [&](const Stmt &S) {
    const auto *Call = dyn_cast<CXXMemberCallExpr>(&S);
    const Expr *Object =
        Call ? Call->getImplicitObjectArgument()->IgnoreParenImpCasts()
             : nullptr;
    if (Call && !Call->getNumArgs() && Call->getMethodDecl() &&
        !isLibrary(*Call->getMethodDecl()) && Call->getType()->isRecordType() &&
        !elementOfIterator(Call->getType()).isNull() &&
        (isa<CXXThisExpr>(Object) ||
         (isNamePath(*Object) && !Object->getType()->isPointerType())) &&
        !anySubStmt(*Object, [&](const Stmt &Part) {
          return isa<DeclRefExpr>(Part) &&
                 In.At.Body->getBeginLoc() <
                     cast<DeclRefExpr>(Part).getDecl()->getLocation();
        }))
      Calls.push_back(Call);
    return false;
  });
  if (Calls.empty() || In.D.IsOnDeclaration || mayMoveElements(*In.At.Body))
    return false;
  std::map<std::string, std::string> Names;
  for (const CXXMemberCallExpr *Each : Calls) {
    const std::string Text = In.copy(*Each);
    std::string &Name = Names[untagged(Text)];
    if (Name.empty()) {
      Name = In.fresh(Each->getMethodDecl()->getNameAsString() + "_at");
      In.Before += "const auto " + Name + " = " + Text + ";\n";
    }
    In.Text.replace(Each->getSourceRange(), Name);
  }
  return true;
}

/// Whether \p S is a call that may assign to one of its arguments.
static bool hasOutParameter(const Stmt &S) {
  const auto *Call = dyn_cast<CallExpr>(&S);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && !isLibrary(*Callee) && !isPure(*Call) &&
         llvm::any_of(Callee->parameters(), [](const ParmVarDecl *Each) {
           const QualType Target = Each->getType()->getPointeeType();
           return !Target.isNull() && !Target.isConstQualified();
         });
}

bool culoom::splitTests(Lowering &In) {
  bool IsAny = false;
  anySubStmt(*In.At.Body, [&](const Stmt &S) {
    const auto *If = dyn_cast<IfStmt>(&S);
    const auto *Both =
        If && !If->getInit() && !If->getConditionVariable()
            ? dyn_cast<BinaryOperator>(&asWritten(*If->getCond()))
            : nullptr;
    if (!Both || Both->getOpcode() != BO_LAnd || !isPure(*Both->getRHS()) ||
        !anySubStmt(*Both->getLHS(), hasOutParameter) ||
        !matchUpdate(S, In.Context))
      return false;
    IsAny = true;
    replaceStatement(
        S, In.Context, In.Text, [=, &In](const SourceRewriter &Inner) {
          return "{\nif (" + Inner.copy(Both->getLHS()->getSourceRange()) +
                 ") {\nif (" + Inner.copy(Both->getRHS()->getSourceRange()) +
                 ") {\n" + copyStatements(*If->getThen(), In.Context, Inner) +
                 "}\n}\n}";
        });
    return false;
  });
  return IsAny;
}

bool culoom::wrapDeclaration(Lowering &In) {
  const auto *Declared = dyn_cast<DeclStmt>(In.At.Body);
  const auto *Var = Declared && Declared->isSingleDecl()
                        ? dyn_cast<VarDecl>(Declared->getSingleDecl())
                        : nullptr;
  if (!Var || !Var->getInit() || Var->isConstexpr())
    return false;
  // The outermost call, since braces and constructors have no value to return.
  const CallExpr *Call = nullptr;
  anySubStmt(*Var->getInit(), [&](const Stmt &S) {
    const auto *Own = dyn_cast<CallExpr>(&S);
    if (Own && Own->isPRValue() && Own->getDirectCallee() &&
        !isa<CXXConversionDecl>(Own->getDirectCallee()) &&
        (!isLibrary(*Own->getDirectCallee()) || isAlgorithm(*Own)))
      Call = Own;
    return Call != nullptr;
  });
  if (!Call)
    return false;
  const Expr &Init = asWritten(*Var->getInit());
  const Expr &Whole = Init.getType()->isArithmeticType() &&
                              !isa<InitListExpr>(Init) &&
                              !Var->getType()->isReferenceType()
                          ? Init
                          : *Call;
  In.Text.replace(
      Whole.getSourceRange(),
      "[&] {" + In.underDirective("return " + In.copy(Whole) + ";") + "}()");
  return true;
}
