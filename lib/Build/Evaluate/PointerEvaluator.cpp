//===- PointerEvaluator.cpp - Casts, choices and rows ---------------------===//

#include "Evaluate/PointerEvaluator.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/StmtEvaluator.h"
#include "Semantics/Semantics.h"
#include "culoom/Syntax/Syntax.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

/// Nested choices double the accesses at each level.
static constexpr unsigned MaxChoices = 64;

static QualType elementOf(const Variable &Array) {
  if (!Array.Element.isNull())
    return Array.Element;
  return Array.IsArray ? QualType(Array.Type->getPointeeOrArrayElementType(), 0)
                       : Array.Type;
}

static bool isPlainElement(QualType Type) {
  return !Type->isIncompleteType() && Type->isObjectType() &&
         !Type->isArrayType() && !Type->isPointerType();
}

bool PointerEvaluator::retype(Variable &Array, QualType Element) {
  if (!elementOf(Array)->isVoidType() || Array.From != Variable::Captured ||
      Captures.keyOf(&Array).isPointee() || !isPlainElement(Element))
    return false;
  Array.Element =
      Context.getQualifiedType(Element.getUnqualifiedType(),
                               Array.Type->getPointeeType().getQualifiers());
  Array.Address =
      "static_cast<" +
      spellCanonical(Context.getPointerType(Array.Element), Context) + ">(" +
      Array.Spelling + ")";
  return true;
}

/// The result is an array of its own, so the run-time checks see if it overlaps
/// another view of the same memory.
std::optional<Value> PointerEvaluator::captureCast(const CastExpr &Cast) {
  const Expr *Operand = Cast.getSubExpr()->IgnoreParenCasts();
  const auto *Call = dyn_cast<CXXMemberCallExpr>(Operand);
  const bool IsData =
      Call && isLibrary(*Call->getMethodDecl()) &&
      Call->getMethodDecl()->getNameAsString() == "data" &&
      !Call->getImplicitObjectArgument()->getType()->isPointerType();
  std::optional<AccessPath> Path =
      Captures.pathTo(IsData ? *Call->getImplicitObjectArgument() : *Operand);
  const QualType To = Cast.getType().getUnqualifiedType();
  if (!Path || Path->Key.isThis() || Known.CapturedWhole.contains(Path->Key) ||
      !(IsData || Path->Type->isPointerType() || Path->Type->isArrayType()) ||
      !isPlainElement(To->getPointeeType()) || !isa<ExplicitCastExpr>(Cast))
    return std::nullopt;
  Pass.CastPointers.emplace_back(Path->Key, Cast.getBeginLoc());
  const std::string Type = spellCanonical(To, Context);
  Variable &Array = *Captures.capture(AccessPath{
      Path->Key.property(Type), Path->Name + "_cast",
      "((" + Type + ")" + Path->Spelling + (IsData ? ".data())" : ")"),
      Path->Precondition, To, nullptr, nullptr, Cast.getBeginLoc()});
  respell(Cast.getSourceRange(), {Captures.fieldText(Array)});
  return Value{0, &Array};
}

Value PointerEvaluator::cast(const CastExpr &Cast) {
  const QualType Wanted = Cast.getType()->getPointeeType();
  const Expr &Source = *Cast.getSubExpr()->IgnoreParenCasts();
  const QualType Own =
      Source.getType()->isPointerType() || Source.getType()->isArrayType()
          ? QualType(Source.getType()->getPointeeOrArrayElementType(), 0)
          : Wanted;
  if (!Wanted->isVoidType() && !Own->isVoidType() &&
      !Context.hasSameUnqualifiedType(Own, Wanted))
    if (const std::optional<Value> View = captureCast(Cast))
      return *View;
  Value Given = Exprs.value(Cast.getSubExpr());
  if (Wanted->isVoidType() ||
      (Given.Array && !isChoice(Given.Array) && !Wanted->isArrayType() &&
       (Context.hasSameUnqualifiedType(elementOf(*Given.Array), Wanted) ||
        retype(*Given.Array, Wanted))))
    return Given;
  unsupported(Cast, "this cast of a pointer",
              "cast before the loop, into a variable");
  return {unknown(Cast.getType())};
}

std::optional<Value> PointerEvaluator::choose(const Poly &Condition,
                                              const Value &Then,
                                              const Value &Else) {
  const auto IsPlain = [&](const Variable *Array) {
    return Array && Array->IsArray && Array->RowLength == 1 &&
           Array->Alternates.empty() &&
           (Array->From == Variable::Captured || isChoice(Array));
  };
  if (!semantics().isOutlined() || !IsPlain(Then.Array) ||
      !IsPlain(Else.Array) || StandIns.size() == MaxChoices)
    return std::nullopt;
  Variable &Either = StandIns.emplace_back();
  Either.IsArray = true;
  Either.Type = Context.VoidPtrTy;
  Choices[&Either] = {Condition, Then, Else};
  return Value{0, &Either};
}

Value PointerEvaluator::forEachChoice(
    const LValue &At, QualType Type,
    llvm::function_ref<Value(const LValue &)> Visit) {
  const Choice Either = Choices.at(At.Var);
  const auto Take = [&](const Value &Start) {
    LValue Own = At;
    Own.Var = Start.Array;
    Own.Offset = Start.Number + At.Offset;
    Own.ThroughReference = true;
    Own.NamedBy = nullptr;
    return Now.Guard == 0 ? Value{unknown(Type)} : Visit(Own);
  };
  Value Then, Else;
  Stmts.fork(
      Either.Condition, [&] { Then = Take(Either.Then); },
      [&] { Else = Take(Either.Else); });
  return Stmts.merge(Either.Condition, Then, Else, Type);
}

bool PointerEvaluator::isInTable(const LValue &At) const {
  return semantics().isOutlined() && At.Var && At.IsElement &&
         At.Path.empty() && !At.IsPartial && Captures.hasPath(At.Var) &&
         !At.Var->Table && At.Var->Container != ContainerKind::DeviceVector;
}

Value PointerEvaluator::rowOf(const LValue &At, QualType Type) {
  AccessPath Path = Captures.pathOf(At.Var);
  Path.Key = Path.Key.rows();
  Path.Name += "_rows";
  Path.Type = Type;
  Variable &Rows = Captures.captureAs(Path);
  Rows.IsArray = true;
  Rows.Table = At.Var;
  return {At.Offset * rowPitch(Math), &Rows};
}
