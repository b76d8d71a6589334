//===- Operators.cpp - Reductions by associative operators ----------------===//
//
//   s += x;   s = x + s - y;   s = c ? s + x : s;   s = fma(a, b, s);   ++s;
//
// One walk serves built-in numbers and the toolkit's classes (half, bfloat16,
// complex, and the elements of a device vector). It follows the path from the
// assigned value down to the target, on which every operator must be of one
// kind and no conversion may lose anything.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"
#include "culoom/Syntax/Syntax.h"

using namespace clang;
using namespace culoom;
using namespace culoom::reductions;

static std::optional<Update::Kind> kindOf(BinaryOperatorKind Op) {
  switch (Op) {
  case BO_Add:
  case BO_Sub:
    return Update::Sum;
  case BO_Mul:
    return Update::Product;
  case BO_And:
    return Update::BitAnd;
  case BO_Or:
    return Update::BitOr;
  case BO_Xor:
    return Update::BitXor;
  case BO_LAnd:
    return Update::All;
  case BO_LOr:
    return Update::Any;
  default:
    return std::nullopt;
  }
}

/// Whether the target's operators are a library's overloads.
static bool isObject(const Update &Form) {
  return Form.Target->getType()->isRecordType();
}

/// Notes that the running value is converted to \p Step on its way.
static void passThrough(Update &Form, QualType Step,
                        const ASTContext &Context) {
  const QualType Type = Form.Target->getType();
  if (Form.Op >= Update::All)
    return;
  if (!Step->isArithmeticType() ||
      Type->isRealFloatingType() != Step->isRealFloatingType())
    Form.Flaw = "it is truncated to an integer at every step";
  else if (Context.getTypeSize(Step) < Context.getTypeSize(Type) ||
           (Step->isBooleanType() && !Type->isBooleanType()))
    Form.Flaw = "it is converted to a narrower type at every step";
}

/// `flag ^= 2` sets the flag whatever it was, so the order matters.
static void checkOperand(Update &Form, const Expr *Operand) {
  if (Form.Target->getType()->isBooleanType() && Form.Op == Update::BitXor &&
      !bare(Operand)->getType()->isBooleanType())
    Form.Flaw = "it is converted to bool at every step";
}

/// Whether \p E is the target, combined with other values by Form.Op alone.
static bool folds(Update &Form, const Expr *E, const ASTContext &Context) {
  E = E->IgnoreParens();
  const bool IsBuiltIn = !isObject(Form);
  if (IsBuiltIn) {
    passThrough(Form, E->getType(), Context);
    if (isa<CastExpr, FullExpr>(E))
      return folds(Form, cast<Expr>(*E->child_begin()), Context);
  }
  if (areAlike(E, Form.Target)) {
    Form.Mentions.push_back(E);
    return true;
  }
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
    return IsBuiltIn && folds(Form, Choice->getTrueExpr(), Context) &&
           folds(Form, Choice->getFalseExpr(), Context);
  if (const auto *Call = dyn_cast<CallExpr>(E); Call && IsBuiltIn)
    return Form.Op == Update::Sum &&
           llvm::is_contained({"fma", "fmaf"}, libraryName(*Call)) &&
           folds(Form, Call->getArg(2), Context);

  const std::optional<Operation> Op = operationIn(*E, Context);
  if (!Op || !Op->Infix || kindOf(*Op->Infix) != Form.Op ||
      !(IsBuiltIn ||
        (Op->IsLibrary &&
         Context.hasSameUnqualifiedType(E->getType(), Form.Target->getType()))))
    return false;
  for (const auto &[Inner, Other] :
       {std::pair(Op->Left, Op->Right), std::pair(Op->Right, Op->Left)}) {
    Update Attempt = Form;
    // `s = x - s` negates the accumulator.
    if ((Inner == Op->Left || Op->Infix != BO_Sub) &&
        folds(Attempt, Inner, Context)) {
      Form = std::move(Attempt);
      checkOperand(Form, Other);
      return true;
    }
  }
  return false;
}

/// Sets Term, FusedFactors and Growth, for a sum of built-in numbers.
static void describeTerm(Update &Sum) {
  if (const auto *Step = dyn_cast<UnaryOperator>(Sum.Assignment)) {
    Sum.Growth = Step->isIncrementOp();
    return;
  }
  const auto IsTarget = [&](const Expr *E) {
    return llvm::is_contained(Sum.Mentions, E->IgnoreParenImpCasts());
  };
  const auto *Add = cast<BinaryOperator>(Sum.Assignment);
  bool IsConverted = false;
  if (Add->getOpcode() == BO_Assign) {
    const Expr *Value = Add->getRHS()->IgnoreParens();
    if (const auto *Call = dyn_cast<CallExpr>(Value);
        Call && IsTarget(Call->getArg(2)))
      Sum.FusedFactors = {Call->getArg(0), Call->getArg(1)};
    Add = dyn_cast<BinaryOperator>(Value->IgnoreParenImpCasts());
    IsConverted = Add != Value;
  }
  if (!Add || (Add->getOpcode() != BO_Add && Add->getOpcode() != BO_AddAssign))
    return;
  const bool Leads = IsTarget(Add->getLHS());
  if (!IsConverted && (Leads || IsTarget(Add->getRHS())))
    Sum.Term = Leads ? Add->getRHS() : Add->getLHS();
  if (const auto *Amount = dyn_cast<IntegerLiteral>(
          (Leads ? Add->getRHS() : Add->getLHS())->IgnoreParenImpCasts());
      Amount && (Leads || IsTarget(Add->getRHS())))
    Sum.Growth = Amount->getValue().getLimitedValue();
}

/// Returns \p Form if the target's type has its operator.
static std::optional<Update> accept(Update Form) {
  const QualType Type = Form.Target->getType();
  if (isObject(Form)) {
    const bool IsNumber =
        isNumberClass(Type) || referentOf(Type)->isArithmeticType();
    return IsNumber && Form.Op <= Update::Product ? std::optional(Form)
                                                  : std::nullopt;
  }
  // `p += n` and `++p` count elements, as a compaction's output does.
  if (Type->isPointerType() && Form.Op == Update::Sum &&
      Form.Mentions.size() == 1)
    Form.Flaw.clear();
  else if (!isPlainNumber(Type))
    return std::nullopt;
  if (Type->isBooleanType() && Form.Op <= Update::Product)
    Form.Flaw = "it is converted to bool at every step";
  if (Form.Op == Update::Sum)
    describeTerm(Form);
  return Form;
}

std::optional<Update> reductions::matchFold(Update Form, const Expr &Value,
                                            const ASTContext &Context) {
  if (areAlike(&Value, Form.Target))
    return std::nullopt;
  for (const Update::Kind Kind :
       {Update::Sum, Update::Product, Update::BitAnd, Update::BitOr,
        Update::BitXor, Update::All, Update::Any}) {
    Form.Op = Kind;
    if (Update Attempt = Form; folds(Attempt, &Value, Context))
      return accept(std::move(Attempt));
  }
  return std::nullopt;
}

std::optional<Update> reductions::matchCompound(Update Form,
                                                const Operation &Op,
                                                const ASTContext &Context) {
  const std::optional<Update::Kind> Kind =
      kindOf(BinaryOperator::getOpForCompoundAssignment(*Op.Infix));
  if (!Kind)
    return std::nullopt;
  Form.Op = *Kind;
  if (const auto *BuiltIn = dyn_cast<CompoundAssignOperator>(Form.Assignment))
    passThrough(Form, BuiltIn->getComputationResultType(), Context);
  checkOperand(Form, Op.Right);
  return accept(std::move(Form));
}

std::optional<Update> reductions::matchIncrement(Update Form) {
  if (isObject(Form) && !referentOf(Form.Target->getType())->isArithmeticType())
    return std::nullopt;
  return accept(std::move(Form));
}
