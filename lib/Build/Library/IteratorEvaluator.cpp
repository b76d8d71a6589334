//===- IteratorEvaluator.cpp - Iterators and ranges -----------------------===//

#include "Library/IteratorEvaluator.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/Arithmetic.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/LValueEvaluator.h"
#include "Library/ContainerModels.h"
#include "Library/RowModels.h"
#include "Semantics/Semantics.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

/// Whether \p E names the same array all through a loop: it follows no pointer
/// that the region could move.
static bool isSteady(const Expr &E) {
  const auto *Member = dyn_cast<MemberExpr>(E.IgnoreParenImpCasts());
  return Member ? !Member->isArrow() && isSteady(*Member->getBase())
                : isa<DeclRefExpr>(E.IgnoreParenImpCasts());
}

std::optional<Sequence>
IteratorEvaluator::sequenceOf(const Expr &Range,
                              const std::optional<AccessPath> &Path) {
  const QualType Type = Path && !Path->Key.isThis() && isContainer(Path->Type)
                            ? Path->Type
                            : Range.getType();
  if (!Path && isRow(Type) && !Containers.localVector(Range) && isPure(Range))
    return rowAsSequence(Range);
  if ((!Path && !isSteady(Range)) || isMdspan(Type) ||
      !(Type->isConstantArrayType() || isContainer(Type)))
    return std::nullopt;
  Sequence All;
  All.Begin.Text = {Range.getSourceRange()};
  All.Begin.Element = Type->isArrayType()
                          ? Context.getAsArrayType(Type)->getElementType()
                          : elementOf(Type, Context);
  if (Path && !Type->isArrayType()) {
    All.Begin.At = {&Containers.elementsOf(*Path), true};
    Captures.mention(*All.Begin.At.Var, Range);
    Variable &Count =
        Containers.property(*Path, "size()", Context.UnsignedLongTy);
    All.Begin.Container = Path;
    All.Limit = {Captures.fieldText(Count)};
    All.Size = current(Now, Count).Held.Number;
    return All;
  }
  if (Variable *Own = Containers.localVector(Range);
      Own && Containers.hasSteadySize(*Own)) {
    All.Begin.At = {Own, true};
    All.Limit = {Own->Size->getSourceRange()};
    All.Size = *Own->Length;
    return All;
  }

  if (isStdArray(Type)) {
    All.Begin.At = Containers.innerArray(Range, nullptr, All.Begin.Text);
    All.Size = sizeOfStdArray(Type);
  } else if (Type->isArrayType()) {
    const LValue &Whole = All.Begin.At = LValues.lvalue(&Range);
    All.Size = Integer(Context.getAsConstantArrayType(Type)->getZExtSize());
    if (Whole.Var && Whole.Var->From == Variable::Captured &&
        Whole.Path.empty() && !Whole.IsPartial) {
      const Poly Total = Whole.IsElement ? semantics().sizeIn(Type, *Whole.Var)
                                         : Whole.Var->Length.value_or(0);
      if (Total == 0)
        return std::nullopt;
      // The length is the named factor of the total that a row's size lacks.
      const Poly Row = semantics().sizeIn(All.Begin.Element, *Whole.Var);
      for (const Atom *Factor : Total.terms().begin()->first)
        if (!Row.hasAtom([&](const Atom &A) { return &A == Factor; }))
          All.Size = Poly(Factor);
    }
  } else {
    return std::nullopt;
  }
  All.Begin.Position = All.Begin.isInside() ? 0 : All.Begin.At.Offset;
  All.Limit = {All.Size.asConstant() ? printInteger(*All.Size.asConstant())
                                     : All.Size.asAtom()->Text};
  return All;
}

std::optional<Sequence> IteratorEvaluator::rowAsSequence(const Expr &Range) {
  const std::optional<RowModels::Row> Own = RowModels(*this).row(Range);
  if (!Own)
    return std::nullopt;
  const Pieces Text{"culoom::row(", Range.getSourceRange(), ")"};
  Sequence All{
      {{Own->Start.Array, true}, elementOf(Range.getType(), Context), Text},
      Own->Size,
      Text};
  All.Begin.Position = Own->Start.Number;
  All.Begin.Text.emplace_back(".data()");
  All.Limit.emplace_back(".size()");
  return All;
}

std::optional<Iterator> IteratorEvaluator::boundary(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call);
  if (!Callee || !Callee->getIdentifier() || !isLibrary(*Callee) ||
      Call.getNumArgs() != (Member ? 0 : 1) ||
      !llvm::is_contained({"begin", "cbegin", "end", "cend"},
                          Callee->getName()))
    return std::nullopt;
  const Expr &Range =
      *(Member ? Member->getImplicitObjectArgument() : Call.getArg(0))
           ->IgnoreParenImpCasts();
  std::optional<Sequence> All = sequenceOf(Range, Captures.pathTo(Range));
  if (!All || All->Begin.Element->isArrayType())
    return std::nullopt;
  Iterator Result = All->Begin;
  if (Callee->getName().ends_with("end")) {
    All->Limit.insert(All->Limit.begin(), "+ long(");
    All->Limit.emplace_back(")");
    Result.advance(All->Size, All->Limit);
  }
  return Result;
}

void Iterator::advance(const Poly &Distance, const Pieces &Spelling) {
  Position = Position + Distance;
  Text.insert(Text.begin(), "(");
  Text.emplace_back(" ");
  llvm::append_range(Text, Spelling);
  Text.emplace_back(")");
}

Iterator IteratorEvaluator::iterator(const Expr &Argument) {
  const Expr &E = stripIteratorCasts(Argument);
  const auto *Call = dyn_cast<CallExpr>(&E);
  if (std::optional<Iterator> Edge = Call ? boundary(*Call) : std::nullopt)
    return *Edge;

  const auto *Plain = dyn_cast<BinaryOperator>(&E);
  const auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(&E);
  const Expr *Base = nullptr, *Distance = nullptr;
  bool Adds = false;
  if (Plain && Plain->isAdditiveOp()) {
    Base = Plain->getLHS();
    Distance = Plain->getRHS();
    Adds = Plain->getOpcode() == BO_Add;
  } else if (Overloaded && Overloaded->getNumArgs() == 2 &&
             llvm::is_contained({OO_Plus, OO_Minus},
                                Overloaded->getOperator())) {
    Base = Overloaded->getArg(0);
    Distance = Overloaded->getArg(1);
    Adds = Overloaded->getOperator() == OO_Plus;
  }
  const QualType Pointee = E.getType()->getPointeeType();
  if (Base && limitsOf(Distance->getType()) &&
      (Plain ? !Pointee->isArrayType()
             : isLibrary(*Overloaded->getDirectCallee()))) {
    Iterator Result = iterator(*Base);
    Result.advance(
        Arith.unwrap(Exprs.value(Distance).Number, /*IsAddress=*/true) *
            (Adds ? 1 : -1),
        {Adds ? "+ (" : "- (", Distance->getSourceRange(), ")"});
    return Result;
  }

  if (Pointee.isNull() || Pointee->isIncompleteType()) {
    unsupported(
        E, "this pointer or iterator",
        "use a pointer of the elements' type, or begin() plus an offset");
    return {};
  }
  Iterator Result{{},
                  Context.getBaseElementType(Pointee),
                  {Pointee->isArrayType() ? "culoom::flat(" : "(",
                   E.getSourceRange(), ")"}};
  if (const Expr *Array = E.IgnoreParenImpCasts();
      Array->getType()->isArrayType()) {
    Result.At = LValues.lvalue(Array);
  } else {
    const Value Pointer = Exprs.value(&E);
    Result.At = {Pointer.Array, true, Pointer.Number};
  }
  if (!Result.At.Var)
    refuse(Diag::UnknownPointer, E.getExprLoc());
  else if (!Result.At.Var->IsArray && !Result.isInside())
    unsupported(E, "filling or copying a part of a variable", "assign to it");
  Result.Position = Result.isInside() ? 0 : Result.At.Offset;
  return Result;
}

LValue IteratorEvaluator::elementAt(const Iterator &From, const Poly &Index,
                                    const Expr &E) {
  if (From.Container)
    return Containers.subscript(*From.Container, From.Position + Index, E);
  LValue At = From.At;
  if (At.Var && !From.isInside())
    return {At.Var, true,
            From.Position + Index * semantics().sizeIn(From.Element, *At.Var)};
  At.IsPartial = true;
  At.Part.reset();
  return At;
}

const Expr &build::stripIteratorCasts(const Expr &E) {
  const Expr *Inner = E.IgnoreParens();
  if (const auto *Cast = dyn_cast<CastExpr>(Inner);
      Cast &&
      (Cast->getType()->isVoidPointerType() ||
       (Cast->getType()->isRecordType() && isa<ImplicitCastExpr>(Cast))))
    return stripIteratorCasts(*Cast->getSubExpr());
  if (const auto *Made = dyn_cast<MaterializeTemporaryExpr>(Inner))
    return stripIteratorCasts(*Made->getSubExpr());
  return *Inner;
}
