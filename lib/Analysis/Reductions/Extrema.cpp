//===- Extrema.cpp - Minima and maxima, with their indices ----------------===//
//
// Spellings that look alike differ on NaN and on ties:
//
//   if (x > m) m = x;        a NaN is never taken; the first of equals stays
//   m = x >= m ? x : m;      a NaN is never taken; the last of equals stays
//   m = m > x ? m : x;       a NaN is taken, and so is whatever follows it
//   m = std::max(m, x);      as the first
//   m = std::max(x, m);      as the third
//   m = fmaxf(m, x);         a NaN never stays; either zero may
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

using namespace clang;
using namespace culoom;
using namespace culoom::reductions;

/// Whether every value of \p From is a value of \p To.
static bool embeds(QualType From, QualType To, const ASTContext &Context) {
  if (!From->isArithmeticType() || !To->isArithmeticType())
    return false;
  const auto Digits = [&](QualType Of) {
    if (Of->isRealFloatingType())
      return llvm::APFloat::semanticsPrecision(
          Context.getFloatTypeSemantics(Of));
    return Context.getIntWidth(Of) - Of->isSignedIntegerType();
  };
  return Digits(From) <= Digits(To) &&
         (To->isRealFloatingType() ||
          (From->isIntegerType() &&
           (To->isSignedIntegerType() || !From->isSignedIntegerType())));
}

/// A candidate must keep its rank when it becomes the accumulator. With an
/// `int m`, `if (x > m) m = x` takes 2.7 and then 2.2 again.
static void checkCompared(Update &Form, QualType Compared,
                          const ASTContext &Context) {
  const QualType Type = Form.Target->getType();
  if (!Context.hasSameUnqualifiedType(Compared, Type) &&
      !(embeds(Type, Compared, Context) &&
        embeds(bare(Form.Candidate)->getType(), Type, Context)))
    Form.Flaw = "a candidate is converted after it is compared";
}

/// Whether \p Op ranks the candidate against the target. The candidate is taken
/// if \p Op holds, or with \p Unless if it doesn't.
static bool ranks(Update &Form, const BinaryOperator &Op, bool Unless,
                  const ASTContext &Context) {
  const QualType Type = Form.Target->getType();
  for (const bool CandidateLeads : {true, false}) {
    const Expr *New = CandidateLeads ? Op.getLHS() : Op.getRHS();
    const Expr *Old = CandidateLeads ? Op.getRHS() : Op.getLHS();
    const std::vector<const Expr *> Mentions =
        placesReplaced(New, Old, Form.Target, Form.Candidate);
    if (Mentions.empty())
      continue;
    const BinaryOperatorKind Kind = Op.getOpcode();
    const bool IsGreater = (Kind == BO_GT || Kind == BO_GE) == CandidateLeads;
    const bool IsStrict = Kind == BO_GT || Kind == BO_LT;
    Form.Op = IsGreater != Unless ? Update::Maximum : Update::Minimum;
    Form.LastWins = IsStrict == Unless;
    llvm::append_range(Form.Mentions, Mentions);
    if (areAlike(Old, Form.Target)) {
      Form.Form = Unless ? Update::Refusal : Update::Comparison;
      checkCompared(Form, New->getType(), Context);
      return true;
    }
    Form.Form = Update::ByIndex;
    Form.Rank = Old;
    if (!Type->isIntegerType() || Unless ||
        !bare(Form.Candidate)->getType()->isIntegerType() ||
        Context.getTypeSize(Type) < Context.getTypeSize(Context.IntTy))
      Form.Flaw = "it is ranked by a function of itself, and isn't an index";
    return true;
  }
  return false;
}

/// The target becomes \p Candidate if \p Test holds, or \p Unless it does. In
/// the first case the ranking may be one conjunct of several.
static std::optional<Update> matchTest(Update Form, const Expr *Test,
                                       const Expr *Candidate, bool Unless,
                                       const ASTContext &Context) {
  if (!isPlainNumber(Form.Target->getType()))
    return std::nullopt;
  Form.Condition = Test;
  Form.Candidate = Candidate;
  for (std::vector<const Expr *> Parts{Test}; !Parts.empty();) {
    const auto *Op = dyn_cast<BinaryOperator>(bare(Parts.back()));
    Parts.pop_back();
    if (Op && Op->getOpcode() == BO_LAnd && !Unless) {
      Parts.push_back(Op->getLHS());
      Parts.push_back(Op->getRHS());
    } else if (Op && Op->isRelationalOp() &&
               ranks(Form, *Op, Unless, Context)) {
      return Form;
    }
  }
  return std::nullopt;
}

static std::optional<Update> matchCall(Update Form, const CallExpr &Call,
                                       const ASTContext &Context) {
  const QualType Type = Form.Target->getType();
  StringRef Name = libraryName(Call);
  const bool IgnoresNaN = Name.consume_front("f");
  if (IgnoresNaN)
    Name.consume_back("f");
  if ((Name != "min" && Name != "max") || Call.getNumArgs() != 2 ||
      !isPlainNumber(Type))
    return std::nullopt;
  const bool Leads = areAlike(Call.getArg(0), Form.Target);
  if (!Leads && !areAlike(Call.getArg(1), Form.Target))
    return std::nullopt;
  Form.Op = Name == "min" ? Update::Minimum : Update::Maximum;
  Form.Mentions.push_back(bare(Call.getArg(!Leads)));
  Form.Candidate = Call.getArg(Leads);
  // CUDA's global min and max are fmin and fmax, but those of std compare.
  const DeclContext *Scope = Call.getDirectCallee()->getDeclContext();
  if (!IgnoresNaN && !Scope->getRedeclContext()->isTranslationUnit()) {
    Form.Form = Leads ? Update::Comparison : Update::Refusal;
    Form.LastWins = !Leads;
  }
  // Rounding keeps the order of values, which is all that fmax looks at.
  if (Form.Form != Update::Operator || !Type->isRealFloatingType() ||
      !Call.getType()->isRealFloatingType() ||
      !embeds(Type, Call.getType(), Context))
    checkCompared(Form, Call.getType(), Context);
  return Form;
}

std::optional<Update> reductions::matchChoice(Update Form, const Expr &Value,
                                              const ASTContext &Context) {
  const QualType Type = Form.Target->getType();
  const Expr *E = bare(&Value);
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(E);
      Cast && Context.hasSameUnqualifiedType(Cast->getType(), Type))
    E = bare(Cast->getSubExpr());
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return matchCall(std::move(Form), *Call, Context);
  const auto *Choice = dyn_cast<ConditionalOperator>(E);
  if (!Choice)
    return std::nullopt;
  const Expr *Kept = Choice->getFalseExpr(), *Candidate = Choice->getTrueExpr();
  const bool Unless = areAlike(Candidate, Form.Target);
  if (Unless)
    std::swap(Kept, Candidate);
  if (!areAlike(Kept, Form.Target))
    return std::nullopt;
  Form.Mentions.push_back(bare(Kept));
  if (!embeds(Type, Choice->getType(), Context))
    Form.Flaw = "the choice converts it";
  return matchTest(std::move(Form), Choice->getCond(), Candidate, Unless,
                   Context);
}

namespace {
/// Of a number, or of an object by its bytes.
struct Assignment {
  const Expr *Whole, *Left, *Right;
};
} // namespace

/// Whether \p S consists of plain assignments, which go into \p List.
static bool listAssignments(const Stmt *S, std::vector<Assignment> &List) {
  if (const auto *Block = dyn_cast<CompoundStmt>(S))
    return llvm::all_of(Block->body(), [&](const Stmt *Child) {
      return listAssignments(Child, List);
    });
  const Expr *E = isa<Expr>(S) ? bare(cast<Expr>(S)) : nullptr;
  const auto *Op = dyn_cast_or_null<BinaryOperator>(E);
  const auto *Copy = dyn_cast_or_null<CXXOperatorCallExpr>(E);
  if (Op && Op->isCommaOp())
    return listAssignments(Op->getLHS(), List) &&
           listAssignments(Op->getRHS(), List);
  if (Op && Op->getOpcode() == BO_Assign)
    List.push_back({E, Op->getLHS(), Op->getRHS()});
  else if (Copy && Copy->getOperator() == OO_Equal &&
           Copy->getDirectCallee()->isTrivial())
    List.push_back({E, Copy->getArg(0), Copy->getArg(1)});
  else
    return isa<NullStmt>(S);
  return true;
}

std::optional<Update>
reductions::matchGuardedChoice(const IfStmt &If, const ASTContext &Context) {
  std::vector<Assignment> Assignments;
  if (If.getElse() || If.isConstexpr() ||
      !listAssignments(If.getThen(), Assignments))
    return std::nullopt;
  for (const Assignment &Own : Assignments) {
    Update Form = startUpdate(*Own.Whole, *Own.Left);
    for (const Assignment &Other : Assignments)
      if (&Other != &Own)
        Form.Payload.push_back(bare(Other.Left));
    if (auto Found = matchTest(std::move(Form), If.getCond(), Own.Right,
                               /*Unless=*/false, Context))
      return Found;
  }
  return std::nullopt;
}

bool culoom::absorbPayload(Update &Form, const Stmt &Before,
                           const ASTContext &Context) {
  std::vector<Assignment> Assignments;
  std::vector<const Expr *> Payload;
  const auto *If = dyn_cast<IfStmt>(&Before);
  if (!listAssignments(If ? If->getThen() : &Before, Assignments) ||
      Assignments.empty() || (If && (If->getElse() || If->getInit())))
    return false;
  const Expr *Test = If ? If->getCond() : nullptr;
  if (!If) {
    const auto *Choice =
        dyn_cast<ConditionalOperator>(bare(Assignments[0].Right));
    if (Assignments.size() > 1 || !Choice ||
        !areAlike(Choice->getFalseExpr(), Assignments[0].Left) ||
        (!Choice->getType()->isIntegerType() &&
         !Context.hasSameUnqualifiedType(Choice->getType(),
                                         Assignments[0].Whole->getType())))
      return false;
    Test = Choice->getCond();
    Payload = {bare(Choice->getFalseExpr())};
  }
  for (const Assignment &Each : Assignments)
    Payload.push_back(bare(Each.Left));

  // The payload must change exactly when the accumulator takes a candidate. For
  // max() on integers a tie can't be seen, so either `>` or `>=` will do.
  const std::optional<Update> Earlier =
      matchTest(startUpdate(*Form.Assignment, *Form.Target), Test,
                Form.Candidate, /*Unless=*/false, Context);
  const bool IgnoresTies = !Form.Condition && Form.Payload.empty() &&
                           Form.Target->getType()->isIntegerType();
  const auto *Comparison = dyn_cast<BinaryOperator>(bare(Test));
  if (!Earlier || Earlier->Form != Update::Comparison ||
      Earlier->Op != Form.Op || !Earlier->Flaw.empty() ||
      !(IgnoresTies || (Form.Form == Update::Comparison &&
                        Earlier->LastWins == Form.LastWins)) ||
      !(Form.Condition ? areAlike(Test, Form.Condition)
                       : Comparison->isRelationalOp()))
    return false;
  Form.Form = Update::Comparison;
  Form.LastWins = Earlier->LastWins;
  llvm::append_range(Form.Mentions, Earlier->Mentions);
  llvm::append_range(Form.Payload, Payload);
  return true;
}
