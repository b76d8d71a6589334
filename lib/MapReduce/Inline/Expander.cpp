//===- Expander.cpp - The text of one inlined call ------------------------===//

#include "Inline/Expander.h"
#include "Decompose/StatementText.h"
#include "Inline/Inlinable.h"
#include "Lower/Canonical.h"
#include "culoom/Edit/Conditionals.h"
#include "culoom/Syntax/Marker.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace culoom;

static constexpr unsigned MaxExpansions = 64;

void Expander::run(Expansions &All) {
  Lowering &In = All.In;
  Expander(All, *In.At.Function, nullptr, In.Text)
      .statement(In.At.Body, In.D.IsOnDeclaration || In.D.StandsFor);
}

void Expander::statement(const Stmt *S, bool IsInBlock) {
  hoistIn(S, IsInBlock, Text, In.Context,
          [&](const Stmt &Each, bool InLoop, bool &IsUsedUp) {
            return hoist(Each, InLoop, IsUsedUp);
          });
}

bool Expander::isExpanding(const FunctionDecl &Callee) const {
  return &Function == &Callee || (Outer && Outer->isExpanding(Callee));
}

/// The `v` of a statement `v = f(v, x)`, if nothing else in the call sees `v`.
static const VarDecl *targetOf(const Stmt &S, const CallExpr &Call,
                               const FunctionDecl &Callee) {
  const Expr *Whole = isa<Expr>(S) ? cast<Expr>(S).IgnoreImplicit() : nullptr;
  const auto *Plain = dyn_cast_or_null<BinaryOperator>(Whole);
  const auto *Overloaded = dyn_cast_or_null<CXXOperatorCallExpr>(Whole);
  if (!(Plain && Plain->getOpcode() == BO_Assign) &&
      !(Overloaded && Overloaded->getOperator() == OO_Equal &&
        Overloaded->getDirectCallee()->isTrivial()))
    return nullptr;
  const VarDecl *Var =
      variableIn(Plain ? *Plain->getLHS() : *Overloaded->getArg(0));
  if (!Var || !Var->hasLocalStorage() || Var->getType()->isReferenceType() ||
      &asWritten(Plain ? *Plain->getRHS() : *Overloaded->getArg(1)) != &Call ||
      !Var->getASTContext().hasSameUnqualifiedType(Var->getType(),
                                                   Call.getType()) ||
      countMentions(Call, *Var) != 1 || countMentions(*Callee.getBody(), *Var))
    return nullptr;
  return Var;
}

/// The statements of the calls in \p S, whose values replace them.
std::string Expander::hoist(const Stmt &S, bool InLoop, bool &IsUsedUp) {
  const SourceManager &Sources = In.Context.getSourceManager();
  // A callee's region is seen to when it is parsed as a region.
  if (llvm::any_of(Regions, [&](const auto &Each) {
        return Sources.isPointWithin(S.getBeginLoc(),
                                     Each.second->getBeginLoc(),
                                     Each.second->getEndLoc());
      }))
    return "";
  // A bare `independent` would come to mean a callee's loops.
  const Clause *Asserted = In.D.find(Clause::Independent);
  const bool IsAsserted =
      Asserted && Asserted->Arguments.empty() && !InLoop && !Outer;
  std::string Before;
  for (const HoistableCall &Found : hoistableCalls(S)) {
    const CallExpr &Source = *Found.Call;
    const FunctionDecl *Callee = All.Choose(Source, S);
    if (!Callee || isExpanding(*Callee) || All.Count == MaxExpansions ||
        (Callee->getReturnType()->isVoidType() && !Found.IsAlone) ||
        (IsAsserted && (hasLongLoop(*Callee) || needsLowering(*Callee))) ||
        (Found.PassesReads && !In.D.StandsFor && !isPure(Source)))
      continue;
    auto Scope =
        scopeOfClone(*Callee, In.D, In.At, In.Macros, /*IsInPlace=*/true);
    const auto *Own = std::get_if<CloneScope>(&Scope);
    if (!Own)
      All.Obstacle = std::get<CloneObstacle>(Scope);
    if (!Own || !canReachSealed(Source, *Callee, *Own))
      continue;
    SourceRewriter CalleeText(In.Macros, In.D.Range.getBegin());
    Expander Inner(All, *Callee, this, CalleeText);
    const VarDecl *Target = targetOf(S, Source, *Callee);
    const std::optional<std::string> Statements =
        Inner.expand({Source, *Own, Target});
    // Under a condition, only an expression can take the call's place.
    if (!Statements || (!Found.Guards.empty() && !Statements->empty()))
      continue;
    ++All.Count;
    All.Done.insert(&Source);
    Before += *Statements;
    Text.replace(Source.getSourceRange(), Inner.Value);
    IsUsedUp = (Found.IsAlone && !Statements->empty()) ||
               (Target &&
                untagged(Inner.Value) == untagged(Inner.Substituted[Target]));
    if (Found.IsAlone && Statements->empty())
      Text.surround(Source.getSourceRange(), "(void)", "");
  }
  return Before.empty() && IsUsedUp ? "\n" : Before;
}

/// A private field is read through a reference that is declared before the
/// directive. So the object must be the same one throughout the region.
bool Expander::canReachSealed(const CallExpr &Call, const FunctionDecl &Callee,
                              const CloneScope &Scope) const {
  if (Scope.Sealed.empty())
    return true;
  const Expr *Object = operandsOf(Call).first;
  if (!Object || !isInvariant(*Object) ||
      !(cast<CXXMethodDecl>(Callee).isConst() || In.D.StandsFor ||
        (hidesRecurrence(Callee) && !hasLongLoop(Callee))))
    return false;
  return !anySubStmt(*Callee.getBody(), [&](const Stmt &S) {
    const auto *Member = dyn_cast<MemberExpr>(&S);
    return Member && Scope.Sealed.contains(Member->getMemberDecl()) &&
           !(isa<FieldDecl>(Member->getMemberDecl()) &&
             isa<CXXThisExpr>(Member->getBase()->IgnoreImpCasts()));
  });
}

/// Whether \p Object names, in this text, an object from outside the region.
bool Expander::isInvariant(const Expr &Object) const {
  const Expr *Root = Object.IgnoreParenImpCasts();
  if (!isa<CXXThisExpr>(Root) &&
      (Object.getType()->isPointerType() || !isNamePath(*Root)))
    return false;
  while (const auto *Member = dyn_cast<MemberExpr>(Root))
    Root = Member->getBase()->IgnoreParenImpCasts();
  const auto *Name = dyn_cast<DeclRefExpr>(Root);
  if (!Name)
    return HasInvariantSelf;
  return Outer ? Invariant.contains(Name->getDecl())
               : In.Context.getSourceManager().isBeforeInTranslationUnit(
                     Name->getDecl()->getLocation(), In.At.Body->getBeginLoc());
}

/// At a call site, the callee's directives go with its statements.
void Expander::keepDirectives() {
  for (const Directive &Each : In.InUnit)
    if (const auto At =
            std::ranges::find(Each.Sites, &Function, &Site::Function);
        At != Each.Sites.end() && !Each.StandsFor &&
        Each.Name == Directive::MapReduce)
      Regions.emplace_back(&Each, At->Body);
}

/// The statements, for a callee whose only `return` is its last statement.
std::string Expander::endingInReturn(const Call &From) {
  const auto &Body = *cast<CompoundStmt>(Function.getBody());
  const auto *Return = dyn_cast<ReturnStmt>(Body.body_back());
  for (const Stmt *Each : llvm::drop_end(Body.body(), Return != nullptr))
    statement(Each, /*IsInBlock=*/true);
  std::string Last;
  if (const Expr *Result = Return ? Return->getRetValue() : nullptr) {
    bool IsUsedUp = false;
    Last = hoist(*Return, /*InLoop=*/true, IsUsedUp);
    Value = Text.copy(Result->getSourceRange());
    const VarDecl *Named = variableIn(*Result);
    const bool HasType = In.Context.hasSameUnqualifiedType(
        asWritten(*Result).getType(), Function.getReturnType());
    if (Result->getType()->isVoidType()) {
      Last += Value + ";\n";
    } else if (soleResultOf(Function) && isPure(Body) && Last.empty() &&
               Result->getType()->isScalarType() &&
               !StringRef(untagged(Value)).starts_with("{")) {
      Value = HasType
                  ? parenthesized(Value)
                  : "static_cast<" + From.Scope.ReturnType + ">(" + Value + ")";
    } else if (!HasType ||
               !(Renamed.contains(Named) ||
                 (From.Target &&
                  untagged(Value) == untagged(Substituted[From.Target])))) {
      const std::string Own = nameFor("result");
      Last += "[[maybe_unused]] " + From.Scope.ReturnType + " " + Own + " = " +
              Value + ";\n";
      Value = Own;
    }
  }
  if (Return)
    Text.replace(rangeWithSemicolon(*Return, In.Context)
                     .value_or(Return->getSourceRange()),
                 "");
  const std::string Statements = Text.copyBody(Body);
  return (StringRef(Statements).trim().empty() ? "" : Statements) + Last;
}

/// What takes the place of \p Return, where the result is a variable.
std::string Expander::assignment(const ReturnStmt &Return) {
  const Expr *Result = Return.getRetValue();
  if (!Result)
    return "";
  bool IsUsedUp = false;
  std::string Before = hoist(Return, /*InLoop=*/true, IsUsedUp);
  const std::string Own = Text.copy(Result->getSourceRange());
  if (untagged(Own) == untagged(Value))
    return Before;
  return Before + (Value.empty() ? "" : Value + " = ") + Own + ";\n";
}

/// \p Statements without their returns: what follows an `if` that may return
/// goes into the arm that doesn't.
std::string Expander::branches(ArrayRef<const Stmt *> Statements) {
  std::string Result;
  for (; !Statements.empty() && !hasReturn(*Statements[0]);
       Statements.consume_front()) {
    statement(Statements[0], /*IsInBlock=*/true);
    Result += Text.copy(rangeWithSemicolon(*Statements[0], In.Context)
                            .value_or(Statements[0]->getSourceRange())) +
              "\n";
  }
  if (Statements.empty())
    return Result;
  const Stmt *First = Statements.consume_front();
  if (const auto *Return = dyn_cast<ReturnStmt>(First))
    return Result + assignment(*Return);
  const auto GoOn = [&](const Stmt *Arm) {
    std::vector<const Stmt *> All;
    if (const auto *Block = dyn_cast_or_null<CompoundStmt>(Arm))
      llvm::append_range(All, Block->body());
    else if (Arm)
      All.push_back(Arm);
    if (!alwaysReturns(Arm))
      llvm::append_range(All, Statements);
    return branches(All);
  };
  const auto *If = dyn_cast<IfStmt>(First);
  if (!If)
    return Result + GoOn(First);
  bool IsUsedUp = false;
  Result += hoist(*If, /*InLoop=*/true, IsUsedUp);
  const std::string Test = Text.copy(If->getCond()->getSourceRange()),
                    Then = GoOn(If->getThen()), Else = GoOn(If->getElse());
  if (Then.empty())
    return Result + "if (!" + parenthesized(Test) + ") {\n" + Else + "}\n";
  return Result + "if (" + Test + ") {\n" + Then +
         (Else.empty() ? "" : "} else {\n" + Else) + "}\n";
}

/// The body as a block, which each early `return` leaves by a `goto`.
std::string Expander::withJumps() {
  const auto &Body = *cast<CompoundStmt>(Function.getBody());
  std::string Label;
  const auto Replace = [&](const Stmt &S, const auto &Recurse) -> void {
    if (const auto *Return = dyn_cast<ReturnStmt>(&S)) {
      std::string Own = assignment(*Return);
      if (Return != Body.body_back())
        Own +=
            "goto " + (Label.empty() ? Label = nameFor("end") : Label) + ";\n";
      return replaceStatement(
          S, In.Context, Text,
          [Own](const SourceRewriter &) { return "{\n" + Own + "}"; });
    }
    for (const Stmt *Child : S.children())
      if (Child && hasReturn(*Child))
        Recurse(*Child, Recurse);
  };
  Replace(Body, Replace);
  hoistIn(&Body, /*IsInBlock=*/true, Text, In.Context,
          [&](const Stmt &S, bool InLoop, bool &IsUsedUp) {
            return isa<ReturnStmt>(S) ? "" : hoist(S, InLoop, IsUsedUp);
          });
  for (const auto &[Own, Region] : Regions)
    Text.surround(
        rangeWithSemicolon(*Region, In.Context)
            .value_or(Region->getSourceRange()),
        "\n" +
            printDirective(*Own, /*KeepsIndependent=*/true,
                           [&](StringRef Clause) { return renamed(Clause); }) +
            "\n",
        "");
  return Text.copy(Body.getSourceRange()) + "\n" +
         (Label.empty() ? "" : Label + ":;\n");
}

std::optional<std::string> Expander::expand(const Call &From) {
  const Expr *Object = operandsOf(From.Source).first;
  const auto &Body = *cast<CompoundStmt>(Function.getBody());
  const VarDecl *Named = Object ? variableIn(*Object) : nullptr;
  Stem = Function.getIdentifier() ? Function.getName()
         : Named                  ? Named->getName()
                                  : "call";
  if (In.D.StandsFor)
    keepDirectives();
  const Returns Form = returnsOf(Function);
  const QualType Type = Function.getReturnType();
  const bool NeedsBlock =
      Form == Returns::ByJumps || !Regions.empty() || hasDestructors(Function);
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if ((NeedsBlock || Form == Returns::ByBranches) && Class && !From.Target &&
      !Class->hasDefaultConstructor())
    return std::nullopt;

  fixConditionals(Body.getSourceRange(), In.Macros, Text);
  resolveConstexprIfsIn(Body, Text, In.Context);
  std::string Statements = bindObject(Object, From.Scope);
  const std::optional<std::string> Parameters = bindParameters(From);
  if (!Parameters)
    return std::nullopt;
  Statements += *Parameters;
  Statements += editNames(From.Scope);
  if (!NeedsBlock && Form == Returns::AtEnd)
    return Statements + endingInReturn(From);

  std::string Result;
  if (From.Target)
    Value = Substituted[From.Target];
  else if (!Type->isVoidType())
    Result = "[[maybe_unused]] " + From.Scope.ReturnType + " " +
             (Value = nameFor("result")) + "{};\n";
  if (!NeedsBlock)
    return Result + Statements + branches({Body.body_begin(), Body.size()});
  return Result + "{\n" + Statements + withJumps() + "}\n";
}
