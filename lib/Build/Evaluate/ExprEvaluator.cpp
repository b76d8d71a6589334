//===- ExprEvaluator.cpp - Expressions that have a value ------------------===//

#include "Evaluate/ExprEvaluator.h"
#include "Capture/AddressTracker.h"
#include "Evaluate/Arithmetic.h"
#include "Evaluate/ConstantEvaluator.h"
#include "Evaluate/DeclEvaluator.h"
#include "Evaluate/Inliner.h"
#include "Evaluate/LValueEvaluator.h"
#include "Evaluate/PointerEvaluator.h"
#include "Evaluate/StmtEvaluator.h"
#include "Evaluate/UpdateTagger.h"
#include "Semantics/Semantics.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

static constexpr unsigned MaxExpressionDepth = 500;

static bool isFloating(const Stmt *S) {
  const auto *E = dyn_cast_or_null<Expr>(S);
  return E && E->getType()->isRealFloatingType();
}

Value ExprEvaluator::value(const Expr *E) {
  const llvm::SaveAndRestore Deeper(ExpressionDepth, ExpressionDepth + 1);
  const llvm::SaveAndRestore Copying(Pass.Referred,
                                     E->isGLValue() ? Pass.Referred : nullptr);
  if (ExpressionDepth > MaxExpressionDepth)
    refuse(Diag::TooComplex, E->getExprLoc(),
           {"an expression nested more than " +
            std::to_string(MaxExpressionDepth) + " deep"});
  if (E->getType()->isRealFloatingType() &&
      Context.getTypeSize(E->getType()) > 64)
    unsupported(*E, "'long double'", "the GPU has none: use 'double'");
  if (Pass.Refusal)
    return {unknown(E->getType())};
  if (const std::optional<Poly> Named = Constants.constant(E))
    return {*Named};
  if (const std::optional<Value> Own = semantics().evaluateValue(*E))
    return *Own;
  Value Result = compute(E);
  if (semantics().isOutlined() && !Pass.Refusal && limitsOf(E->getType()) &&
      (isa<CallExpr>(E) || llvm::any_of(E->children(), isFloating)))
    R.FloatToIntegers.push_back(
        {E, Result.Number, Calls.openCalls(), currentBody().Callee});
  return Result;
}

Value ExprEvaluator::compute(const Expr *E) {
  const QualType Type = E->getType();
  if (const auto *Parens = dyn_cast<ParenExpr>(E))
    return value(Parens->getSubExpr());
  if (const auto *Full = dyn_cast<FullExpr>(E))
    return value(Full->getSubExpr());
  if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(E)) {
    const llvm::SaveAndRestore Elsewhere(Pass.Default, {E, Frames.size()});
    const auto *Argument = dyn_cast<CXXDefaultArgExpr>(E);
    return value(Argument ? Argument->getExpr()
                          : llvm::cast<CXXDefaultInitExpr>(E)->getExpr());
  }
  if (const auto *Op = dyn_cast<ConditionalOperator>(E))
    return conditional(*Op);
  if (E->isGLValue()) {
    const LValue At = LValues.lvalue(E);
    if (Pass.Referred && At.Var)
      Pass.Referred->push_back(At.Var);
    return LValues.load(At, *E->IgnoreParens());
  }

  if (const auto *Literal = dyn_cast<IntegerLiteral>(E))
    return {Integer(Literal->getValue().getLimitedValue())};
  if (const auto *Literal = dyn_cast<FloatingLiteral>(E)) {
    SmallString<32> Buffer;
    const SourceManager &Sources = Context.getSourceManager();
    return {Arith.foreign(
        Lexer::getSpelling(Sources.getSpellingLoc(Literal->getLocation()),
                           Buffer, Sources, Context.getLangOpts())
            .str(),
        {}, Type)};
  }
  if (isa<CharacterLiteral, CXXBoolLiteralExpr>(E))
    return {integerOf(E->EvaluateKnownConstInt(Context))};
  if (isa<CXXScalarValueInitExpr, ImplicitValueInitExpr, CXXNullPtrLiteralExpr,
          GNUNullExpr>(E))
    return {limitsOf(Type) ? 0 : unknown(Type)};
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return cast(*Cast);
  if (const auto *Op = dyn_cast<UnaryOperator>(E))
    return unary(*Op);
  if (const auto *Op = dyn_cast<BinaryOperator>(E))
    return binary(*Op);
  if (referentOf(Type) != Type && semantics().isOutlined())
    unsupported(*E, "keeping a reference to a device vector's element",
                "convert it to the element's type");
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return Calls.call(*Call).Temporary;
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(E))
    return Calls.construct(*Construct);
  if (const auto *List = dyn_cast<InitListExpr>(E)) {
    if (Type->isScalarType())
      return List->getNumInits() ? value(List->getInit(0))
                                 : Value{limitsOf(Type) ? 0 : unknown(Type)};
    return Decls.aggregate(*List);
  }

  if (isa<LambdaExpr>(E))
    unsupported(*E, "a lambda that is passed on",
                "give it a name with 'auto', and call that");
  else if (isa<CXXThrowExpr>(E))
    refuse(Diag::LeavesRegion, E->getBeginLoc(), {"throw"});
  else if (isa<CXXThisExpr>(E))
    unsupported(*E, "passing 'this'", "use the members that are needed");
  else if (isa<CXXBindTemporaryExpr>(E))
    unsupported(*E, "a temporary with a destructor", "use plain values");
  else if (isa<CXXNewExpr, CXXDeleteExpr>(E))
    unsupported(*E, "allocation", "allocate before the loop");
  else
    unsupported(*E, "this expression", "compute it before the loop");
  return {unknown(Type)};
}

Poly ExprEvaluator::condition(const Expr *E) {
  return Arith.truth(value(E), E->getType());
}

Value ExprEvaluator::cast(const CastExpr &Cast) {
  const Expr *Operand = Cast.getSubExpr();
  const QualType From = Operand->getType(), To = Cast.getType();
  switch (Cast.getCastKind()) {
  case CK_LValueToRValue:
  case CK_NoOp:
  case CK_UserDefinedConversion:
    return value(Operand);
  case CK_ConstructorConversion: {
    Value Made = value(Operand);
    auto &All = currentBody().Constructions;
    if (auto *Own =
            All.find(dyn_cast<CXXConstructExpr>(Operand->IgnoreImplicit()));
        Own != All.end())
      Own->second.Written = &Cast;
    return Made;
  }
  case CK_ToVoid:
    Stmts.discard(Operand);
    return {};
  case CK_NullToPointer:
    return {unknown(To)};
  case CK_ArrayToPointerDecay:
    return LValues.address(LValues.lvalue(Operand), *Operand);
  case CK_IntegralToBoolean:
  case CK_FloatingToBoolean:
  case CK_PointerToBoolean:
    return {condition(Operand)};
  case CK_IntegralCast:
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
  case CK_FloatingCast:
    return {Arith.convert(value(Operand).Number, From, To)};
  case CK_BitCast:
    if (semantics().isOutlined() && To->isPointerType())
      return Pointers.cast(Cast);
    [[fallthrough]];
  default:
    unsupported(Cast, "a cast of a pointer or of a class",
                "cast before the loop, into a variable");
    return {unknown(To)};
  }
}

Value ExprEvaluator::unary(const UnaryOperator &Op) {
  const Expr *Operand = Op.getSubExpr();
  const QualType Type = Op.getType();
  switch (Op.getOpcode()) {
  case UO_Plus:
  case UO_Extension:
    return value(Operand);
  case UO_Minus:
    if (limitsOf(Type))
      return {Arith.applyToIntegers(BO_Sub, 0, value(Operand).Number, Type)};
    return {Arith.foreign("-$0", {value(Operand).Number}, Type)};
  case UO_Not:
    return {Arith.applyToIntegers(BO_Sub, -1, value(Operand).Number, Type)};
  case UO_LNot:
    return {Math.negate(condition(Operand))};
  case UO_AddrOf:
    Addresses.keepArrayType(*Operand);
    return LValues.address(LValues.lvalue(Operand), *Operand);
  case UO_PostInc:
  case UO_PostDec: {
    Value Old;
    increment(Op, Old);
    return Old;
  }
  default:
    unsupported(Op, "this operator", "compute it before the loop");
    return {unknown(Type)};
  }
}

LValue ExprEvaluator::increment(const UnaryOperator &Op, Value &Old) {
  const Expr *Operand = Op.getSubExpr()->IgnoreParens();
  const QualType Type = Operand->getType();
  const QualType Wide = Context.isPromotableIntegerType(Type)
                            ? Context.getPromotedIntegerType(Type)
                            : Type;
  const unsigned Begin = R.Accesses.size();
  const LValue At = LValues.lvalue(Operand);
  Old = LValues.load(At, *Operand);
  Value New = Arith.apply(Op.isIncrementOp() ? BO_Add : BO_Sub, Old, Wide, {1},
                          Context.IntTy, Wide);
  if (!Type->isPointerType())
    New.Number = Arith.convert(New.Number, Wide, Type);
  LValues.store(At, New, Operand, &Op);
  Updates.tagObserved(Op, Begin);
  return At;
}

LValue ExprEvaluator::assignment(const BinaryOperator &Op) {
  const Expr *Left = Op.getLHS()->IgnoreParens();
  const unsigned Begin = R.Accesses.size();
  Value New = value(Op.getRHS());
  const LValue At = LValues.lvalue(Left);
  if (const auto *Compound = dyn_cast<CompoundAssignOperator>(&Op)) {
    const QualType Type = Left->getType(),
                   Wide = Compound->getComputationLHSType(),
                   Result = Compound->getComputationResultType();
    Value Old = LValues.load(At, *Left);
    if (!Type->isPointerType())
      Old.Number = Arith.convert(Old.Number, Type, Wide);
    New =
        Arith.apply(BinaryOperator::getOpForCompoundAssignment(Op.getOpcode()),
                    Old, Wide, New, Op.getRHS()->getType(), Result);
    if (!Type->isPointerType())
      New.Number = Arith.convert(New.Number, Result, Type);
  }
  LValues.store(At, New, Left, &Op);
  Updates.tagObserved(Op, Begin);
  return At;
}

Value ExprEvaluator::binary(const BinaryOperator &Op) {
  if (Op.isCommaOp()) {
    Stmts.discard(Op.getLHS());
    return value(Op.getRHS());
  }
  if (Op.isLogicalOp()) {
    const bool IsAnd = Op.getOpcode() == BO_LAnd;
    const Poly Left = condition(Op.getLHS());
    Poly Right;
    Stmts.fork(
        IsAnd ? Left : Math.negate(Left),
        [&] { Right = condition(Op.getRHS()); }, [] {});
    return {IsAnd ? Math.both(Left, Right) : Math.either(Left, Right)};
  }
  const QualType LeftType = Op.getLHS()->getType(),
                 RightType = Op.getRHS()->getType();
  if (LeftType->isPointerType() && Op.isEqualityOp())
    for (const auto &[Own, Other] : {std::pair(Op.getLHS(), Op.getRHS()),
                                     std::pair(Op.getRHS(), Op.getLHS())})
      if (Other->IgnoreParenImpCasts()->isNullPointerConstant(
              Context, Expr::NPC_NeverValueDependent)) {
        const Poly IsSet = condition(Own);
        return {Op.getOpcode() == BO_NE ? IsSet : Math.negate(IsSet)};
      }
  const Value Left = value(Op.getLHS()), Right = value(Op.getRHS());
  if (LeftType->isPointerType() && RightType->isPointerType()) {
    if (!semantics().isOutlined())
      return {unknown(Op.getType())};
    // Copies of the arrays on the device would give another answer.
    if (!Left.Array || Left.Array != Right.Array ||
        (Left.Array->Table &&
         (Left.Number - Right.Number).mentions([&](const Atom &A) {
           return &A == rowPitch(Math).asAtom();
         })))
      unsupported(Op, "comparing pointers into different arrays",
                  "compare them before the loop");
  }
  return Arith.apply(Op.getOpcode(), Left, LeftType, Right, RightType,
                     Op.getType());
}

Value ExprEvaluator::conditional(const ConditionalOperator &Op) {
  Poly Test = condition(Op.getCond());
  if (!Pass.SeededMentions.empty())
    Test = unknown(Context.BoolTy);
  Value Then, Else;
  Stmts.fork(
      Test, [&] { Then = value(Op.getTrueExpr()); },
      [&] { Else = value(Op.getFalseExpr()); });
  return Stmts.merge(Test, Then, Else, Op.getType());
}
