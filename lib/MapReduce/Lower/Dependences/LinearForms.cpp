//===- LinearForms.cpp - One iteration as a linear function ---------------===//
//
// Forward-mode differentiation. Each variable or element that is linear in the
// running value gets a factor and an offset, which shadow its assignments:
//
//   start[i] = end[i - 1] + wait[i];      start_factor = 1
//                                         start_offset = wait[i]
//   end[i] = 2 * start[i];                end_factor = 2 * start_factor
//                                         end_offset = 2 * start_offset
//
// Integers are computed modulo a power of two, which is exact if no step is
// narrower than the running value. Anything else that depends on the value is
// opaque, and must not lead back to it.
//
//===----------------------------------------------------------------------===//

#include "Lower/Dependences/LinearForms.h"
#include "Classify/Speculation.h"
#include "Lower/Dependences/SourceValues.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include <list>

using namespace clang;
using namespace culoom;

namespace {

/// One value that a factor may have.
struct Factor {
  std::string Text;
  std::optional<double> Value;

  bool operator==(const Factor &) const = default;
};

struct Place;

/// An expression as `Slope * value + Offset`. Empty text is 0, and other text
/// binds at least as tightly as a sum.
struct Term {
  std::string Slope, Offset;
  std::vector<Factor> Factors = {{"0", 0}};
  std::vector<const Place *> Uses = {};
  /// The condition under which it is computed from the value at all, even with
  /// a slope of 0.
  std::string Depends = "false";
};

/// A scalar or an element that depends on the running value.
struct Place {
  const Access *At;
  bool IsOpaque = false;
  /// The names of its shadows, and what they have been assigned.
  Term Held = {};
  std::vector<std::pair<const Stmt *, std::string>> Shadows = {};
  bool IsDeclaredInPlace = false;
};

class Differentiator {
public:
  Differentiator(const Candidate &C, const Node &Body,
                 const RunningValue &Value)
      : C(C), R(C.R), Body(Body), Value(Value), Type(Value.Holder->Type),
        IsReal(Type->isRealFloatingType()),
        MayRestart(IsReal &&
                   anySubStmt(*Body.Source,
                              llvm::IsaPred<IfStmt, ConditionalOperator>)) {
    Result.Number = IsReal                              ? "double"
                    : R.Context->getTypeSize(Type) > 32 ? "culoom::Count"
                                                        : "unsigned";
  }

  std::optional<LinearForm> run();

private:
  static constexpr size_t MaxFactors = 8;

  bool suits(QualType Other) const {
    const auto *Builtin = Other->getAs<BuiltinType>();
    return Builtin && !Builtin->isBooleanType() &&
           R.Context->getTypeSize(Other) <= 64 &&
           (IsReal ? Builtin->getKind() == BuiltinType::Float ||
                         Builtin->getKind() == BuiltinType::Double
                   : Builtin->isInteger() && R.Context->getTypeSize(Other) >=
                                                 R.Context->getTypeSize(Type));
  }
  Place *placeOf(const Access &A);
  Place &add(const Access &A);
  bool isTainted(const Access &A) const;
  bool isTainted(const Expr &E) const {
    return llvm::any_of(accessesIn(E, *Now, R),
                        [&](const Access *A) { return isTainted(*A); });
  }
  std::string number(const Expr &E) const {
    return Result.Number + "(" + C.In.copy(E) + ")";
  }
  template <class Function>
  std::vector<Factor> combine(ArrayRef<Factor> Left, ArrayRef<Factor> Right,
                              Function Apply);
  Term sum(const Term &Left, const Term &Right, bool Subtracts);
  std::optional<Term> scale(Term Own, const Expr &By, BinaryOperatorKind Op);
  std::optional<Term> binary(BinaryOperatorKind Op, const Expr &Left,
                             const Expr &Right);
  std::optional<Term> choice(const ConditionalOperator &Op);
  std::optional<Term> termOf(const Expr &E);
  std::optional<Term> assignedBy(const Stmt &S);
  bool shadow(const Node &N);
  void visit(const Node &N);

  const Candidate &C;
  const Region &R;
  const Node &Body;
  const RunningValue &Value;
  const QualType Type;
  const bool IsReal, MayRestart;
  std::list<Place> Places;
  /// The statement in hand, and the conditions around the expression in hand.
  const Node *Now = nullptr;
  unsigned Conditions = 0;
  bool IsCheckable = true, IsObserved = false, HasEffects = false;
  LinearForm Result;
};

} // namespace

/// Whether two accesses of one iteration may share a byte.
static bool mayOverlap(const Access &First, const Access &Second) {
  return First.Var == Second.Var &&
         (First.Offset - Second.Offset).asConstant().value_or(0) == 0 &&
         (First.Path.empty() || Second.Path.empty() ||
          First.Path[0] == Second.Path[0] ||
          First.Path[0]->getParent()->isUnion());
}

Place *Differentiator::placeOf(const Access &A) {
  const auto Found = llvm::find_if(
      Places, [&](const Place &Each) { return Each.At->hasSameTarget(A); });
  return Found == Places.end() ? nullptr : &*Found;
}

Place &Differentiator::add(const Access &A) {
  Place &Own = Places.emplace_back(Place{&A});
  Own.Held.Slope = C.In.fresh(A.Var->Name + "_factor");
  Own.Held.Offset = C.In.fresh(A.Var->Name + "_offset");
  Own.Held.Depends = MayRestart ? C.In.fresh(A.Var->Name + "_depends") : "true";
  return Own;
}

bool Differentiator::isTainted(const Access &A) const {
  return llvm::is_contained(Value.Previous, &A) ||
         llvm::any_of(Places, [&](const Place &Each) {
           return mayOverlap(*Each.At, A);
         });
}

template <class Function>
std::vector<Factor> Differentiator::combine(ArrayRef<Factor> Left,
                                            ArrayRef<Factor> Right,
                                            Function Apply) {
  std::vector<Factor> All;
  for (const Factor &First : Left)
    for (const Factor &Second : Right)
      if (const Factor Own = Apply(First, Second);
          !llvm::is_contained(All, Own))
        All.push_back(Own);
  IsCheckable &= All.size() <= MaxFactors;
  All.resize(std::min(All.size(), MaxFactors));
  return All;
}

static std::string added(const std::string &Left, const std::string &Right,
                         bool Subtracts) {
  if (Right.empty() || Right == "0")
    return Left;
  if (!Subtracts && (Left.empty() || Left == "0"))
    return Right;
  return (Left.empty() ? "0" : Left) + (Subtracts ? " - " : " + ") +
         parenthesized(Right);
}

static void addAll(std::vector<Factor> &Into, ArrayRef<Factor> More) {
  for (const Factor &Each : More)
    if (!llvm::is_contained(Into, Each))
      Into.push_back(Each);
}

Term Differentiator::sum(const Term &Left, const Term &Right, bool Subtracts) {
  Term Made{added(Left.Slope, Right.Slope, Subtracts),
            added(Left.Offset, Right.Offset, Subtracts),
            combine(Left.Factors, Right.Factors,
                    [&](const Factor &First, const Factor &Second) {
                      return Factor{
                          added(First.Text, Second.Text, Subtracts),
                          First.Value && Second.Value
                              ? std::optional(*First.Value +
                                              (Subtracts ? -*Second.Value
                                                         : *Second.Value))
                              : std::nullopt};
                    }),
            Left.Uses};
  llvm::append_range(Made.Uses, Right.Uses);
  Made.Depends =
      Left.Depends == "false" ? Right.Depends
      : Right.Depends == "false"
          ? Left.Depends
          : parenthesized(Left.Depends) + " || " + parenthesized(Right.Depends);
  return Made;
}

std::optional<Term> Differentiator::scale(Term Own, const Expr &By,
                                          BinaryOperatorKind Op) {
  // A narrower value is shifted as an int, by less than its width.
  if (isTainted(By) || !isPure(By) || (Op == BO_Div && !IsReal) ||
      (Op == BO_Shl && R.Context->getTypeSize(Type) <= 32 &&
       By.getIntegerConstantExpr(*R.Context).value_or(llvm::APSInt::get(32)) >=
           32))
    return std::nullopt;
  const std::string Infix = " " + BinaryOperator::getOpcodeStr(Op).str() + " ";
  for (std::string *Part : {&Own.Slope, &Own.Offset})
    if (!Part->empty())
      *Part = parenthesized(parenthesized(*Part) + Infix + number(By));
  if (!IsReal)
    return Own;

  const auto Changing = [&](const Access &Read) -> std::optional<std::string> {
    Result.Varies = true;
    return isCounted(Read.Var, C.Nests.perfectNestAt(C.N).Loops)
               ? std::optional(C.In.copy(*Read.Source))
               : std::nullopt;
  };
  Rematerializer Again{C, Body, Changing};
  const std::optional<std::string> Text = Again(By);
  Result.Varies |= Again.Loads;
  // The test evaluates the factor whatever the conditions are.
  IsCheckable &= Text && !(Conditions && (Again.Loads || mayFault(R, &By)));
  Expr::EvalResult Known;
  Factor Other{"double(" + Text.value_or("") + ")", std::nullopt};
  if (By.EvaluateAsRValue(Known, *R.Context) && Known.Val.isFloat())
    Other.Value = Known.Val.getFloat().convertToDouble();
  Own.Factors = combine(
      Own.Factors, Other, [&](const Factor &First, const Factor &Second) {
        if (First.Text == "0")
          return First;
        return Factor{First.Text == "1" && Op == BO_Mul
                          ? Second.Text
                          : parenthesized(First.Text) + Infix + Second.Text,
                      First.Value && Second.Value
                          ? std::optional(Op == BO_Mul
                                              ? *First.Value * *Second.Value
                                              : *First.Value / *Second.Value)
                          : std::nullopt};
      });
  return Own;
}

std::optional<Term> Differentiator::binary(BinaryOperatorKind Op,
                                           const Expr &Left,
                                           const Expr &Right) {
  if (Op == BO_Mul && !isTainted(Left))
    return isTainted(Right) ? binary(Op, Right, Left) : std::nullopt;
  const std::optional<Term> First = termOf(Left);
  if (First && (Op == BO_Mul || Op == BO_Div || Op == BO_Shl))
    return scale(*First, Right, Op);
  const std::optional<Term> Second =
      First && (Op == BO_Add || Op == BO_Sub) ? termOf(Right) : std::nullopt;
  return First && Second ? std::optional(sum(*First, *Second, Op == BO_Sub))
                         : std::nullopt;
}

std::optional<Term> Differentiator::choice(const ConditionalOperator &Op) {
  ++Conditions;
  std::optional<Term> Then = termOf(*Op.getTrueExpr());
  const std::optional<Term> Else = termOf(*Op.getFalseExpr());
  --Conditions;
  if (!Then || !Else || isTainted(*Op.getCond()) || !isPure(*Op.getCond()))
    return std::nullopt;
  for (std::string Term::*Part : {&Term::Slope, &Term::Offset, &Term::Depends})
    *Then.*Part = "(" + parenthesized(C.In.copy(*Op.getCond())) + " ? " +
                  parenthesized(added("0", *Then.*Part, false)) + " : " +
                  parenthesized(added("0", *Else.*Part, false)) + ")";
  addAll(Then->Factors, Else->Factors);
  llvm::append_range(Then->Uses, Else->Uses);
  return Then;
}

std::optional<Term> Differentiator::termOf(const Expr &Given) {
  const Expr &E = *Given.IgnoreParens();
  if (!isTainted(E)) {
    HasEffects |= !isPure(E);
    return E.getType()->isArithmeticType() ? std::optional(Term{"", number(E)})
                                           : std::nullopt;
  }
  if (!suits(E.getType()))
    return std::nullopt;
  for (const Access *A : accessesIn(E, *Now, R)) {
    if (A->Source != &E || !A->IsDirect)
      continue;
    if (llvm::is_contained(Value.Previous, A))
      return Term{
          Result.Number + "(1)", Value.Seed(*A), {{"1", 1}}, {}, "true"};
    const Place *Own = placeOf(*A);
    if (!Own || Own->IsOpaque || !isPure(E))
      return std::nullopt;
    return Term{Own->Held.Slope,
                Own->Held.Offset,
                Own->Held.Factors,
                {Own},
                Own->Held.Depends};
  }
  if (isa<CastExpr, FullExpr, MaterializeTemporaryExpr>(E))
    return termOf(*cast<Expr>(*E.child_begin()));
  if (const auto *Op = dyn_cast<BinaryOperator>(&E))
    return binary(Op->getOpcode(), *Op->getLHS(), *Op->getRHS());
  if (const auto *Op = dyn_cast<ConditionalOperator>(&E))
    return choice(*Op);
  if (const auto *Op = dyn_cast<UnaryOperator>(&E);
      Op && llvm::is_contained({UO_Minus, UO_Plus, UO_Not}, Op->getOpcode())) {
    const std::optional<Term> Own = termOf(*Op->getSubExpr());
    // `~x` is `-1 - x`.
    const Term From{"",
                    Op->getOpcode() == UO_Not ? Result.Number + "(-1)" : ""};
    return Own ? std::optional(sum(From, *Own, Op->getOpcode() != UO_Plus))
               : std::nullopt;
  }
  const auto *Call = dyn_cast<CallExpr>(&E);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || !isLibrary(*Callee) ||
      !llvm::is_contained({"fma", "fmaf"}, Callee->getNameAsString()))
    return std::nullopt;
  const bool Scales =
      isTainted(*Call->getArg(0)) || isTainted(*Call->getArg(1));
  const std::optional<Term> Product =
                                Scales ? binary(BO_Mul, *Call->getArg(0),
                                                *Call->getArg(1))
                                       : Term{"", number(*Call->getArg(0)) +
                                                      " * " +
                                                      number(*Call->getArg(1))},
                            Rest = termOf(*Call->getArg(2));
  return Product && Rest && isPure(E)
             ? std::optional(sum(*Product, *Rest, false))
             : std::nullopt;
}

/// The new value, if \p S is one assignment or declaration.
std::optional<Term> Differentiator::assignedBy(const Stmt &S) {
  if (const auto *Declared = dyn_cast<DeclStmt>(&S)) {
    const auto *Var = Declared->isSingleDecl()
                          ? dyn_cast<VarDecl>(Declared->getSingleDecl())
                          : nullptr;
    return Var && Var->hasInit() && !Var->getType()->isReferenceType()
               ? termOf(*Var->getInit())
               : std::nullopt;
  }
  const Expr *E =
      isa<Expr>(S) ? cast<Expr>(S).IgnoreImplicit()->IgnoreParens() : nullptr;
  if (const auto *Step = dyn_cast_or_null<UnaryOperator>(E);
      Step && Step->isIncrementDecrementOp()) {
    const std::optional<Term> Old = termOf(*Step->getSubExpr());
    return Old ? std::optional(sum(*Old, {"", "1"}, Step->isDecrementOp()))
               : std::nullopt;
  }
  const auto *Op = dyn_cast_or_null<BinaryOperator>(E);
  if (!Op || !Op->isAssignmentOp() || !isPure(*Op->getLHS()))
    return std::nullopt;
  const auto *Compound = dyn_cast<CompoundAssignOperator>(Op);
  if (!Compound)
    return termOf(*Op->getRHS());
  return suits(Compound->getComputationResultType())
             ? binary(
                   BinaryOperator::getOpForCompoundAssignment(Op->getOpcode()),
                   *Op->getLHS(), *Op->getRHS())
             : std::nullopt;
}

/// Returns false unless \p N makes one place linear in the running value.
bool Differentiator::shadow(const Node &N) {
  // An induction variable may step in it too, as in `h = 31 * h + *p++`.
  AccessGroup Writes;
  for (const Access &A : R.accesses(N))
    if (A.IsWrite && !A.Var->InCall && !C.loop().inductionOf(A.Var))
      Writes.push_back(&A);
  Now = &N;
  if (N.Shape != Node::Plain || Writes.size() != 1 || !suits(Writes[0]->Type) ||
      (Writes[0]->Source && !Writes[0]->IsDirect))
    return false;
  const Access &Write = *Writes[0];
  const bool IsDeclaration = isa<DeclStmt>(N.Source);
  const std::optional<Term> New = assignedBy(*N.Source);
  Place *Own = placeOf(Write);
  if (!New || (Own ? Own->IsOpaque : isTainted(Write)) ||
      (Write.Source && Write.Source->refersToBitField()))
    return false;
  if (!Own) {
    Own = &add(Write);
    Own->IsDeclaredInPlace = IsDeclaration;
    // Where the assignment is skipped, the shadows need the old value. Only the
    // running element is known to have one.
    Own->IsOpaque = Conditions && !IsDeclaration;
    if (Own->IsOpaque)
      return false;
  }
  if (!Conditions || IsDeclaration)
    Own->Held.Factors.clear();
  addAll(Own->Held.Factors, New->Factors);
  llvm::append_range(Own->Held.Uses, New->Uses);
  const std::string Head = IsDeclaration ? Result.Number + " " : "";
  Own->Shadows.emplace_back(
      N.Source, Head + Own->Held.Slope + " = " + added("0", New->Slope, false) +
                    ";\n" + Head + Own->Held.Offset + " = " +
                    added("0", New->Offset, false) + ";\n");
  if (MayRestart)
    Own->Shadows.back().second += (IsDeclaration ? "bool " : "") +
                                  Own->Held.Depends + " = " + New->Depends +
                                  ";\n";
  IsObserved |= Own != &Places.front();
  Result.Tainted.push_back(&Write);
  return true;
}

void Differentiator::visit(const Node &N) {
  const auto IsAnyTainted = [&](const AccessGroup &Accesses) {
    return llvm::any_of(Accesses,
                        [&](const Access *A) { return isTainted(*A); });
  };
  if (N.Shape == Node::Block ||
      (N.Shape == Node::Branch && !IsAnyTainted(ownAccesses(R, N)))) {
    Conditions += N.Shape == Node::Branch;
    for (const Node &Child : N.Children)
      visit(Child);
    Conditions -= N.Shape == Node::Branch;
    return;
  }
  const auto All = llvm::make_pointer_range(R.accesses(N));
  if (!IsAnyTainted({All.begin(), All.end()}) || shadow(N))
    return;
  IsObserved = true;
  for (const Access *A : All) {
    if (!A->IsWrite || A->Var->InCall || isCounted(A->Var, {&C.N}))
      continue;
    Result.Tainted.push_back(A);
    if (!placeOf(*A))
      Places.push_back({A});
    for (Place &Each : Places)
      Each.IsOpaque |= mayOverlap(*Each.At, *A);
  }
}

std::optional<LinearForm> Differentiator::run() {
  const Access &Holder = *Value.Holder;
  if (!suits(Type))
    return std::nullopt;
  const bool IsElement = !Value.Previous.empty();
  Place &State = add(Holder);
  State.Held.Factors = {IsElement ? Factor{"0", 0} : Factor{"1", 1}};
  const AccessGroup Own = accessesTo(R, *Holder.Var, Body);
  const Access &Earliest = **llvm::find_if(
      Own, [&](const Access *A) { return A->hasSameTarget(Holder); });
  const bool StartsAfresh = Earliest.IsWrite && Earliest.Guard == Body.Guard &&
                            Earliest.Loops == Body.Loops;
  Result.Declarations =
      Result.Number + " " + State.Held.Slope +
      (IsElement ? " = 0, " : " = 1, ") + State.Held.Offset + " = " +
      (IsElement && !StartsAfresh ? number(*Holder.Source) : "0") + ";\n";
  visit(Body);
  Result.IsUnobserved = !IsObserved && !IsElement;
  if (State.IsOpaque || (HasEffects && !Result.IsUnobserved))
    return std::nullopt;

  llvm::SetVector<const Place *> Needed;
  Needed.insert(&State);
  for (size_t Next = 0; Next < Needed.size(); ++Next) {
    const Place &Each = *Needed[Next];
    Needed.insert_range(Each.Held.Uses);
    llvm::append_range(Result.Shadows, Each.Shadows);
    if (MayRestart && !Each.IsDeclaredInPlace)
      Result.Declarations += "bool " + Each.Held.Depends +
                             (Next || IsElement ? " = false;\n" : " = true;\n");
    if (Next && !Each.IsDeclaredInPlace)
      Result.Declarations += Result.Number + " " + Each.Held.Slope + " = 0, " +
                             Each.Held.Offset + " = 0;\n";
  }
  Result.Factor = MayRestart ? State.Held.Depends + " ? " + State.Held.Slope +
                                   " : culoom::Afresh"
                             : State.Held.Slope;
  Result.Offset = State.Held.Offset;
  std::vector<std::string> Open;
  for (const Factor &Each :
       IsReal ? State.Held.Factors : std::vector<Factor>()) {
    IsCheckable &= !Each.Value || std::abs(*Each.Value) <= 1;
    if (!llvm::is_contained({"0", "1", "0 - 1"}, Each.Text))
      Open.push_back(Each.Text);
  }
  if (IsCheckable || !IsReal)
    Result.Factors = Open;
  return Result;
}

std::optional<LinearForm> culoom::linearFormOf(const Candidate &C,
                                               const Node &Body,
                                               const RunningValue &Value) {
  return Differentiator(C, Body, Value).run();
}
