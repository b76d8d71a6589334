//===- Arithmetic.cpp - C++'s arithmetic on polynomials -------------------===//

#include "Evaluate/Arithmetic.h"
#include "Evaluate/PointerEvaluator.h"
#include "Semantics/Semantics.h"
#include "culoom/Model/Division.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

/// Past these limits, a value is too large to reason about or to print.
static constexpr unsigned MaxTerms = 64, MaxAtomSize = 400;

Poly Arithmetic::foldConstants(const Poly &Given) {
  if (!semantics().hasRunTimeChecks() ||
      Given.hasAtom([](const Atom &A) { return !A.isKnown(); }))
    return Given;
  std::vector<const Atom *> Used;
  const bool InTemplate = isInTemplate(Function);
  Poly Result =
      Math.substitute(Given, [&](const Atom &A) -> std::optional<Poly> {
        if (!A.Value || InTemplate)
          return std::nullopt;
        Used.push_back(&A);
        return *A.Value;
      });
  if (!Result.asConstant())
    return Given;
  R.FoldedConstants.insert_range(Used);
  return Result;
}

static Integer largestCoefficient(const Poly &P) {
  Integer Largest = 0;
  for (const auto &[Factors, Coefficient] : P.terms())
    Largest = std::max(Largest, magnitude(Coefficient));
  return Largest;
}

/// Whether wrapping would be an accident, and could be checked for.
static bool isIndexLike(const Atom &Wrap) {
  return !Wrap.DependsOnData &&
         largestCoefficient(Wrap.Operands[0]) < (Integer(1) << 28);
}

Poly Arithmetic::unwrap(const Poly &Given, bool IsAddress) {
  if (!semantics().hasRunTimeChecks())
    return Given;
  return Math.substitute(Given, [&](const Atom &A) -> std::optional<Poly> {
    // Addresses wrap at 64 bits too.
    const bool IsHarmless =
        IsAddress && A.Op == Atom::Wrap && A.Range->size() >> 64;
    if (A.Op != Atom::Wrap || !(IsHarmless || isIndexLike(A)))
      return Poly(&A);
    Poly Inner = unwrap(A.Operands[0], IsHarmless);
    if (!IsHarmless)
      assume(Inner, *A.Range, "an index wraps");
    return Inner;
  });
}

Poly Arithmetic::forComparison(const Poly &Given) {
  const Atom *A = Given.asAtom();
  if (!semantics().hasRunTimeChecks() || Pass.InLoopTest || !A ||
      A->Op != Atom::Wrap || A->Range->Low < 0)
    return unwrap(Given);
  Poly Inner = unwrap(A->Operands[0]);
  const bool MayBeNegative =
      llvm::any_of(Inner.terms(),
                   [](const auto &Term) { return Term.second < 0; }) ||
      Inner.hasAtom([](const Atom &Factor) {
        return !Factor.Range || Factor.Range->Low < 0;
      });
  const Atom *Only = Inner.asAtom();
  const bool IsConversion =
      Only && Only->Range && Only->Range->size() <= A->Range->size();
  if (!isIndexLike(*A) && !IsConversion)
    return Given;
  if (!IsConversion)
    assume(Inner, {MayBeNegative ? -A->Range->size() : 0, A->Range->High},
           "an index wraps");
  if (!MayBeNegative)
    return Inner;
  return Math.select(Math.atLeast(Inner, 0), Inner, Inner + A->Range->size());
}

Poly Arithmetic::compare(BinaryOperatorKind Op, const Poly &Left,
                         const Poly &Right) {
  const Poly First = forComparison(Left), Second = forComparison(Right);
  switch (Op) {
  case BO_LT:
    return Math.atLeast(Second, First + 1);
  case BO_LE:
    return Math.atLeast(Second, First);
  case BO_GT:
    return Math.atLeast(First, Second + 1);
  case BO_GE:
    return Math.atLeast(First, Second);
  case BO_EQ:
    return Math.equal(First, Second);
  default:
    return Math.negate(Math.equal(First, Second));
  }
}

Poly Arithmetic::truth(const Value &Given, QualType Type) {
  if (Given.Array && (Given.Array->Table || Pointers.isChoice(Given.Array) ||
                      !Given.Array->Alternates.empty() ||
                      (!semantics().isOutlined() && Given.Number != 0)))
    return unknown(Context.BoolTy);
  if (Given.Array && Given.Array->From == Variable::Captured &&
      (Given.Array->Type->isPointerType() || !Given.Array->Address.empty()))
    return Math.unique(
        {Atom::Foreign, {}, Given.Array->Name + " != nullptr", Limits{0, 1}});
  if (Given.Array)
    return 1;
  if (!limitsOf(Type))
    return foreign("$0 != 0", {Given.Number}, Context.BoolTy);
  if (const Atom *A = Given.Number.asAtom();
      A && (A->isCondition() || (A->Range && A->Range->size() == 2)))
    return Given.Number;
  return compare(BO_NE, Given.Number, 0);
}

Poly Arithmetic::foreign(std::string Format, std::vector<Poly> Operands,
                         QualType Type) {
  const auto AnyOperand = [&](llvm::function_ref<bool(const Atom &)> Test) {
    return llvm::any_of(Operands,
                        [&](const Poly &P) { return P.hasAtom(Test); });
  };
  if (AnyOperand([](const Atom &A) { return A.DependsOnData && !A.IsVague; })) {
    Poly Result = unknown(Type);
    if (Type->isArithmeticType())
      R.Computations.try_emplace(Result.asAtom(),
                                 Atom{Atom::Foreign, std::move(Operands),
                                      std::move(Format), limitsOf(Type),
                                      limitsOf(Type).has_value()});
    return Result;
  }
  if (!Type->isArithmeticType() || AnyOperand([](const Atom &A) {
        return A.IsVague || A.Size > MaxAtomSize;
      }))
    return unknown(Type, /*IsVague=*/true);
  const std::optional<Limits> Range = limitsOf(Type);
  return Math.unique({Atom::Foreign, std::move(Operands), std::move(Format),
                      Range, Range.has_value()});
}

/// A template's parameter goes by its name, which is the same text in every
/// instantiation.
static std::string nameOf(QualType Type, bool MayUseParameters) {
  const auto *Parameter = Type->getAs<SubstTemplateTypeParmType>();
  if (Parameter && MayUseParameters && Type->isRealFloatingType())
    return Parameter->getReplacedParameter()->getNameAsString();
  if (const EnumDecl *Enum = Type->getAsEnumDecl())
    Type = Enum->getIntegerType();
  return Type.getCanonicalType().getUnqualifiedType().getAsString(
      PrintingPolicy(LangOptions()));
}

std::string Arithmetic::operandText(unsigned Index, const Poly &Operand,
                                    QualType Type) const {
  std::string Slot = "$" + std::to_string(Index);
  if (!limitsOf(Type) || Operand.asConstant())
    return Slot;
  return "(" + (Type->isBooleanType() ? "bool" : nameOf(Type, false)) + ")(" +
         Slot + ")";
}

/// Removes a wrap that is redundant before a wrap to \p Type.
static Poly seeThrough(const Poly &Given, const Limits &Type) {
  const Atom *A = Given.asAtom();
  if (A && A->Op == Atom::Wrap && A->Range->size() >= Type.size())
    return A->Operands[0];
  return Given;
}

Poly Arithmetic::convert(const Poly &Given, QualType From, QualType To) {
  if (Context.hasSameUnqualifiedType(From, To))
    return Given;
  if (To->isBooleanType())
    return truth({Given}, From);
  const std::optional<Limits> Old = limitsOf(From), New = limitsOf(To);
  if (Old && New)
    return New->contains(*Old) ? Given
                               : Math.wrap(seeThrough(Given, *New), *New);
  // A call's result may keep the name of the callee's own parameter.
  const auto *Parameter = To->getAs<SubstTemplateTypeParmType>();
  const Decl *Owner = Parameter ? Parameter->getAssociatedDecl() : nullptr;
  const bool InOwnTemplate =
      Frames.empty() && !Function.getDeclContext()->isRecord() &&
      (declaresSameEntity(Owner, &Function) ||
       declaresSameEntity(Owner, Function.getPrimaryTemplate()));
  return foreign("(" + nameOf(To, InOwnTemplate) + ")" +
                     operandText(0, Given, From),
                 {Given}, To);
}

Poly Arithmetic::applyToIntegers(BinaryOperatorKind Op, Poly Left, Poly Right,
                                 QualType Type) {
  if (!limitsOf(Type))
    return unknown(Type, !Left.dependsOnData() && !Right.dependsOnData());
  const Limits Range = *limitsOf(Type);
  const auto IsLarge = [](const Atom &A) { return A.Size > MaxAtomSize; };
  if (Left.hasAtom(IsLarge) || Right.hasAtom(IsLarge))
    return unknown(Type, !Left.dependsOnData() && !Right.dependsOnData());
  bool Wraps = Range.Low == 0;
  if (Op == BO_Shl) {
    Right = foldConstants(Right);
    // `(x << 24) >> 24` extends a sign, where `row << 4` only multiplies.
    Wraps |= Right.asConstant() >= Context.getIntWidth(Type) / 2;
    Op = BO_Mul;
    Right = Math.apply(Atom::PowerOfTwo, {Right});
  }

  if (Op == BO_Add || Op == BO_Sub || Op == BO_Mul) {
    if (Wraps) {
      Left = seeThrough(Left, Range);
      Right = seeThrough(Right, Range);
    }
    const auto Degree = [](const Poly &P) {
      return P.terms().empty() ? 0 : P.terms().begin()->first.size();
    };
    // Coefficients, and the values computed at run time, must fit 128 bits.
    constexpr Integer Huge = Integer(1) << 62;
    const bool IsTooLarge =
        Op == BO_Mul &&
        (Left.terms().size() * Right.terms().size() > MaxTerms ||
         Degree(Left) + Degree(Right) > 8 ||
         largestCoefficient(Left) >
             Huge / std::max<Integer>(largestCoefficient(Right), 1));
    if (IsTooLarge)
      return foreign(
          "(" + nameOf(Type, false) +
              ")((unsigned long long)($0) * (unsigned long long)($1))",
          {Left, Right}, Type);
    const Poly Exact = Op == BO_Add   ? Left + Right
                       : Op == BO_Sub ? Left - Right
                                      : Left * Right;
    return Wraps ? Math.wrap(Exact, Range) : Exact;
  }

  // `(i + 1) / 2` is an index, where `(i * 31 + seed) % n` may well be a hash.
  for (Poly *Operand : {&Left, &Right})
    if (const Atom *A = Operand->asAtom();
        A && A->Op == Atom::Wrap &&
        (A->Operands[0] - A->Operands[0].constantTerm()).asAtom() &&
        A->Range->size() > INT32_MAX)
      *Operand = forComparison(*Operand);
  Right = foldConstants(Right);
  switch (Op) {
  case BO_Div:
  case BO_Rem:
    return Math.apply(Op == BO_Div ? Atom::Quotient : Atom::Remainder,
                      {Left, Right});
  case BO_Shr:
    return Math.apply(Atom::FloorQuotient,
                      {Left, Math.apply(Atom::PowerOfTwo, {Right})});
  default:
    Left = foldConstants(Left);
    if (Left.asConstant())
      std::swap(Left, Right);
    return Math.apply(Op == BO_And  ? Atom::BitAnd
                      : Op == BO_Or ? Atom::BitOr
                                    : Atom::BitXor,
                      {Left, Right});
  }
}

Value Arithmetic::apply(BinaryOperatorKind Op, const Value &Left,
                        QualType LeftType, const Value &Right,
                        QualType RightType, QualType Type) {
  if (Type->isPointerType()) {
    const bool Leads = LeftType->isPointerType();
    const Value &Pointer = Leads ? Left : Right, &Index = Leads ? Right : Left;
    if (!Pointer.Array)
      return {unknown(Type)};
    const Poly Distance =
        unwrap(Index.Number, /*IsAddress=*/true) *
        semantics().sizeIn(Type->getPointeeType(), *Pointer.Array);
    return {Op == BO_Add ? Pointer.Number + Distance
                         : Pointer.Number - Distance,
            Pointer.Array, Pointer.Row};
  }
  const bool AreIntegers =
      LeftType->isPointerType() || (limitsOf(LeftType) && limitsOf(RightType));
  if (AreIntegers && Op != BO_Cmp && BinaryOperator::isComparisonOp(Op))
    return {compare(Op, Left.Number, Right.Number)};
  if (LeftType->isPointerType())
    return {LeftType->getPointeeType()->isArrayType()
                ? unknown(Type, /*IsVague=*/true)
                : Left.Number - Right.Number};
  if (AreIntegers)
    return {applyToIntegers(Op, Left.Number, Right.Number, Type)};
  return {foreign(operandText(0, Left.Number, LeftType) + " " +
                      BinaryOperator::getOpcodeStr(Op).str() + " " +
                      operandText(1, Right.Number, RightType),
                  {Left.Number, Right.Number}, Type)};
}
