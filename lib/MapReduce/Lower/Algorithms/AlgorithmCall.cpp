//===- AlgorithmCall.cpp - The arguments of one algorithm -----------------===//

#include "Lower/Algorithms/AlgorithmCall.h"
#include "Lower/Callables.h"
#include "Lower/Iterators.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;
using namespace culoom;

bool culoom::takesRanges(const CallExpr &Call) {
  return isa<CXXOperatorCallExpr>(Call);
}

static bool appends(const Expr &E) {
  const auto *Call = dyn_cast<CallExpr>(&asWritten(E));
  return Call && Call->getNumArgs() == 1 &&
         libraryClass(E.getType()) == "std::back_insert_iterator";
}

static bool suits(char Letter, const Expr &E) {
  const bool IsIterator = !elementOfIterator(E.getType()).isNull();
  if (StringRef("[]sz").contains(Letter))
    return IsIterator;
  if (Letter == 'o')
    return IsIterator || appends(E);
  if (Letter == 'n')
    return E.getType()->isIntegerType();
  return !StringRef("fgp").contains(Letter) || !IsIterator;
}

static std::optional<Arguments> match(ArrayRef<const Expr *> Rest,
                                      StringRef Signature, bool TakesRanges) {
  Arguments Found;
  while (!Signature.empty()) {
    if (Rest.empty())
      return std::nullopt;
    const Expr &Next = *Rest.consume_front();
    // A whole range stands for both of its ends.
    const bool IsRange =
        TakesRanges && Next.isLValue() &&
        !elementOfRange(Next.getType()).isNull() &&
        (Signature.starts_with("[]") || Signature.starts_with("sz"));
    if (!IsRange && !suits(Signature[0], Next))
      return std::nullopt;
    Found[Signature[0]] = &Next;
    Signature = Signature.drop_front(1 + IsRange);
  }
  return Rest.empty() ? std::optional(Found) : std::nullopt;
}

std::optional<Arguments> culoom::matchArguments(const CallExpr &Call,
                                                StringRef Signatures) {
  ArrayRef<const Expr *> Given = operandsOf(Call).second;
  while (!Given.empty() && isa<CXXDefaultArgExpr>(Given.back()))
    Given = Given.drop_back();
  if (!Given.empty() &&
      StringRef(libraryClass(Given[0]->getType())).ends_with("_policy"))
    Given = Given.drop_front();
  for (const StringRef Each : llvm::split(Signatures, ' '))
    if (takesRanges(Call) || !Each.contains('p'))
      if (std::optional<Arguments> Found =
              match(Given, Each, takesRanges(Call)))
        return Found;
  return std::nullopt;
}

AlgorithmCall::AlgorithmCall(Lowering &In, const CallExpr &Call,
                             std::string Name, Arguments Own)
    : In(In), Call(Call), Name(std::move(Name)), Index(In.fresh("i")),
      Given(std::move(Own)) {
  if (has('[') && !has(']') && !has('n'))
    Input = wholeRange(argument('['), Count);
  else if (has('['))
    Input = operand(argument('['), "first");
  if (has(']'))
    Count = distance(argument('['), argument(']'), Input);
  if (has('n'))
    Count = "std::max<long>(" + value('n') + ", 0)";
  if (has('s') && takesRanges(Call) && !has('z'))
    Second = wholeRange(argument('s'), SecondCount);
  else if (has('s'))
    Second = operand(argument('s'), "second");
  if (has('z'))
    SecondCount = distance(argument('s'), argument('z'), Second);
  if (has('o'))
    Output = operand(argument('o'), "out");
}

/// Whether \p E may be evaluated again in each iteration.
bool AlgorithmCall::isSteady(const Expr &E) const {
  const bool RunsUsersCode = has('f') || has('g') || has('p');
  return isPure(E) && !readsMemory(E) && !anySubStmt(E, [&](const Stmt &S) {
           if (!isa<DeclRefExpr, MemberExpr>(S))
             return isa<CXXBindTemporaryExpr>(S);
           // To move a container's elements would invalidate the iterators.
           const QualType Type = cast<Expr>(S).getType();
           if (Type->isFunctionType() || Type->isPlaceholderType() ||
               !elementOfRange(Type).isNull() ||
               (Type->isRecordType() && elementOfIterator(Type).isNull()))
             return false;
           const VarDecl *Var = variableIn(cast<Expr>(S));
           return !(isa<DeclRefExpr>(S) && !Var) &&
                  !(Var && (keepsItsValue(*Var, Call, *In.At.Function) ||
                            (Type->isRecordType() && !RunsUsersCode)));
         });
}

std::string AlgorithmCall::declare(const std::string &Type,
                                   const std::string &Stem,
                                   const std::string &Initial) {
  std::string Own = fresh(Stem);
  Setup += Type + " " + Own + " = " + Initial + ";\n";
  return Own;
}

std::string AlgorithmCall::spell(QualType Type) {
  const std::optional<std::string> Text = In.spell(Type.getUnqualifiedType());
  HasFailed |= !Text;
  return Text.value_or("");
}

std::string AlgorithmCall::bind(const Expr &E, const std::string &Stem) {
  if (isSteady(E))
    return parenthesized(In.copy(E));
  HasEagerSetup = true;
  // An iterator would outlive the temporary that it points into.
  HasFailed |= !elementOfIterator(E.getType()).isNull() &&
               anySubStmt(E, llvm::IsaPred<CXXBindTemporaryExpr>);
  return declare("const auto", Stem, In.copy(E));
}

std::string AlgorithmCall::value(char Letter) {
  std::string &Own = Names[Letter];
  if (!Own.empty())
    return Own;
  const Expr &E = argument(Letter);
  HasFailed |= isa<InitListExpr, CXXConstructExpr>(E.IgnoreImplicit()) &&
               StringRef(untagged(In.copy(E))).starts_with("{");
  // These two see a value change if it is one of the elements.
  if (llvm::is_contained({"replace", "remove"}, Name) &&
      asWritten(E).isLValue() && readsMemory(E))
    return Own = declare("const auto &", "value", In.copy(E));
  return Own = bind(E, "value");
}

std::string AlgorithmCall::variable(char Letter, const std::string &Stem) {
  HasEagerSetup |= !isSteady(argument(Letter));
  return declare("auto", Stem, In.copy(argument(Letter)));
}

Operand AlgorithmCall::operand(const Expr &First, const std::string &Stem) {
  if (appends(First)) {
    const Expr &Into = *cast<CallExpr>(asWritten(First)).getArg(0);
    HasFailed |= !isSteady(Into);
    return {In.copy(First), parenthesized(In.copy(Into)), {}, /*Appends=*/true};
  }
  const QualType Element = elementOfIterator(First.getType());
  const std::optional<RangeEnd> Start = rangeEndOf(First);
  if (!Start || Start->IsEnd || Start->IsReversed || !isPure(First)) {
    const std::string Own = bind(First, Stem);
    return {Own, Own, Element};
  }
  const std::string Range = rangeName(*Start->Range);
  SourceRewriter Text = In.Text;
  Text.replace(Start->Range->getSourceRange(), Range);
  return {parenthesized(Text.copy(First.getSourceRange())), Range, Element};
}

std::string AlgorithmCall::rangeName(const Expr &Range) {
  if (isSteady(Range))
    return parenthesized(In.copy(Range));
  for (const auto &[Earlier, Own] : Ranges)
    if (isPure(Range) && areIdentical(*Earlier, Range, In.Context))
      return Own;
  HasEagerSetup = true;
  return Ranges.emplace_back(&Range, declare("auto &", "range", In.copy(Range)))
      .second;
}

Operand AlgorithmCall::wholeRange(const Expr &Range, std::string &Length) {
  const std::string Own = rangeName(Range);
  Length = lengthOfRange(Own, Range.getType());
  return {Range.getType()->isArrayType() ? Own : Own + ".begin()", Own,
          elementOfRange(Range.getType())};
}

std::string AlgorithmCall::distance(const Expr &First, const Expr &Last,
                                    const Operand &Start) {
  const std::optional<RangeEnd> From = rangeEndOf(First), To = rangeEndOf(Last);
  if (From && To && !From->IsEnd && To->IsEnd &&
      (isSteady(Last) || (isPure(Last) && !From->IsReversed)) &&
      areIdentical(*From->Range, *To->Range, In.Context))
    return lengthOfRange(rangeName(*To->Range), To->Range->getType());
  // `x + n` is n past `x`, whatever `x` is.
  const Expr &End = asWritten(Last);
  const auto *Plain = dyn_cast<BinaryOperator>(&End);
  const auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(&End);
  if (((Plain && Plain->getOpcode() == BO_Add) ||
       (Overloaded && Overloaded->getOperator() == OO_Plus)) &&
      isPure(First) &&
      areIdentical(First, Plain ? *Plain->getLHS() : *Overloaded->getArg(0),
                   In.Context))
    return "long(" +
           bind(Plain ? *Plain->getRHS() : *Overloaded->getArg(1), "count") +
           ")";
  return "(" + bind(Last, "last") + " - " + Start.First + ")";
}

std::string AlgorithmCall::operatorOf(char Letter, StringRef Default) const {
  if (!has(Letter))
    return Default.str();
  const std::string Class = libraryClass(argument(Letter).getType());
  return llvm::StringSwitch<const char *>(Class)
      .Case("std::plus", "+")
      .Cases({"std::minus", "std::negate"}, "-")
      .Case("std::multiplies", "*")
      .Case("std::divides", "/")
      .Case("std::modulus", "%")
      .Case("std::equal_to", "==")
      .Case("std::not_equal_to", "!=")
      .Case("std::less", "<")
      .Case("std::less_equal", "<=")
      .Case("std::greater", ">")
      .Case("std::greater_equal", ">=")
      .Case("std::logical_and", "&&")
      .Case("std::logical_or", "||")
      .Case("std::logical_not", "!")
      .Case("std::bit_and", "&")
      .Case("std::bit_or", "|")
      .Case("std::bit_xor", "^")
      .Case("std::bit_not", "~")
      .Case("std::identity", " ")
      .Default("");
}

std::string AlgorithmCall::nameOf(char Letter) {
  std::string &Own = Names[Letter];
  if (!Own.empty())
    return Own;
  const std::optional<NamedCallable> Named =
      nameCallable(argument(Letter), /*IsCopied=*/true, Name + "_op",
                   *In.At.Function, In.Text, In);
  if (!Named)
    return Own = declare("const auto", "op", In.copy(argument(Letter)));
  Setup += Named->Copies;
  HasEagerSetup |= !Named->Copies.empty();
  Lambdas += Named->Declaration;
  return Own = Named->Name;
}

std::string AlgorithmCall::apply(char Letter, ArrayRef<std::string> Values,
                                 StringRef Default) {
  std::vector<std::string> Operands(Values.begin(), Values.end());
  const auto Convert = [&](std::string &Each, QualType Type) {
    Each =
        "static_cast<" + spell(Type.getNonReferenceType()) + ">(" + Each + ")";
  };
  const std::string Op = operatorOf(Letter, Default);
  if (Op.empty()) {
    const Expr &Bare = asWritten(argument(Letter));
    const auto *Address = dyn_cast<UnaryOperator>(&Bare);
    if (const auto *Member = Address && Bare.getType()->isMemberPointerType()
                                 ? dyn_cast<DeclRefExpr>(Address->getSubExpr())
                                 : nullptr)
      return parenthesized(Operands[0]) + "." +
             Member->getDecl()->getNameAsString() +
             (isa<FieldDecl>(Member->getDecl()) ? "" : "()");
    // The bare name may have other overloads.
    if (const FunctionDecl *Chosen = functionOf(Bare);
        Chosen && isa<ExplicitCastExpr>(Bare) && !isa<CXXMethodDecl>(Chosen))
      for (auto [Each, Parameter] : llvm::zip(Operands, Chosen->parameters()))
        if (Parameter->getType()->isArithmeticType())
          Convert(Each, Parameter->getType());
    return nameOf(Letter) + "(" + llvm::join(Operands, ", ") + ")";
  }

  // `std::plus<int>` converts to int, and `std::plus<>` converts nothing.
  QualType Type;
  if (const auto Own = has(Letter)
                           ? templateArgumentsOf(argument(Letter).getType())
                           : ArrayRef<TemplateArgument>();
      !Own.empty() && Own[0].getAsType()->isArithmeticType())
    Type = Own[0].getAsType();
  const auto Differs = [&](QualType Other) {
    return !Other.isNull() && !In.Context.hasSameUnqualifiedType(Other, Type);
  };
  const bool Converts =
      !Type.isNull() && (Differs(Input.Element) || Differs(Second.Element) ||
                         has('p') || (has('g') && Letter == 'f') ||
                         (has('i') && Differs(argument('i').getType())) ||
                         In.Context.isPromotableIntegerType(Type));
  for (std::string &Each : Operands)
    Converts ? Convert(Each, Type) : void(Each = parenthesized(Each));
  std::string Result = Operands.size() == 1
                           ? Op + Operands[0]
                           : Operands[0] + " " + Op + " " + Operands[1];
  if (Converts && In.Context.isPromotableIntegerType(Type) &&
      StringRef("+-*/%&|^~").contains(Op))
    Convert(Result, Type);
  return Result;
}

std::string AlgorithmCall::key(const std::string &At) {
  return has('p') ? apply('p', Input.at(At)) : Input.at(At);
}

/// Whether the analysis can tell from \p Function's one expression what it
/// does.
static bool showsItsOperation(const FunctionDecl *Function) {
  const Expr *Result = Function ? soleResultOf(*Function) : nullptr;
  const auto *Op =
      Result ? dyn_cast<BinaryOperator>(&asWritten(*Result)) : nullptr;
  return Op && Op->getOpcode() != BO_Rem && variableIn(*Op->getLHS()) &&
         variableIn(*Op->getRHS());
}

void AlgorithmCall::assertAssociative(char Letter,
                                      const std::string &Accumulator,
                                      QualType Type) {
  const std::string Op = operatorOf(Letter, "+");
  const bool IsNumber = Type->isArithmeticType() || isNumberClass(Type);
  if (Op.empty() ? !IsNumber || !showsItsOperation(functionOf(argument(Letter)))
                 : !IsNumber)
    Clauses += " reduce(" + (Op.empty() ? nameOf(Letter) : Op) + ": " +
               Accumulator + ")";
}

void AlgorithmCall::loop(const std::string &Body, const std::string &First,
                         const std::string &End) {
  const bool IsBlock = StringRef(Body).contains('\n');
  Loops += tagFor(Call.getBeginLoc()) + "for (long " + Index + " = " + First +
           "; " + Index + " < " + (End.empty() ? Count : End) + "; ++" + Index +
           (IsBlock ? ") {\n" + Body + "\n}\n" : ")\n" + Body + "\n");
}

std::string AlgorithmCall::store(const std::string &At,
                                 const std::string &Stored) const {
  return Output.Appends ? Output.Array + ".push_back(" + Stored + ");"
                        : Output.at(At) + " = " + Stored + ";";
}

std::string AlgorithmCall::pairOf(const std::string &First,
                                  const std::string &Other,
                                  StringRef RangesType) const {
  return takesRanges(Call) ? "std::ranges::" + RangesType.str() + "{" + First +
                                 ", " + Other + "}"
                           : "std::make_pair(" + First + ", " + Other + ")";
}
