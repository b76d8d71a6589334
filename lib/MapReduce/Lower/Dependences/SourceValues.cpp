//===- SourceValues.cpp - Values as source text ---------------------------===//

#include "Lower/Dependences/SourceValues.h"
#include "Plan/Rematerialize.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

/// Whether a variable that the region declares, other than \p Own, may hide the
/// name that \p Spelling starts with.
static bool mayBeHidden(StringRef Spelling, const Variable *Own,
                        const Candidate &C) {
  const StringRef Name = Spelling.ltrim("(*").take_while([](char Each) {
    return isAsciiIdentifierContinue(Each) || !isASCII(Each);
  });
  return llvm::any_of(C.R.Variables, [&](const Variable &Var) {
    return &Var != Own && Var.From == Variable::Local && !Var.InCall &&
           Var.Spelling == Name && Var.DeclaredAt <= C.N.Begin &&
           !(Own && Own->From == Variable::Local &&
             Var.DeclaredAt < Own->DeclaredAt);
  });
}

static std::optional<std::string> spellName(const Atom &A, const Candidate &C) {
  const Variable *Var = A.Var;
  if (A.Op == Atom::Counter) {
    const Loop *L = A.Loops.back();
    Var = L->Counter;
    if (!llvm::is_contained(C.N.Loops, L) || !Var->Decl || A.Text != Var->Name)
      return std::nullopt;
  } else if (const auto Named =
                 std::ranges::find(C.R.Variables, A.Text, &Variable::Name);
             !Var && Named != C.R.Variables.end()) {
    Var = &*Named;
  }
  const std::string Spelling = Var ? Var->Spelling : A.Text;
  // An array's extent is spelled in terms of the generated struct.
  if (!Var && A.Value && StringRef(Spelling).starts_with("culoom::"))
    return printInteger(*A.Value);
  if (!A.IsInteger || (!Var && !A.Value) || mayBeHidden(Spelling, Var, C) ||
      StringRef(Spelling).contains("memberOf(") ||
      (Var && (!Var->Precondition.empty() ||
               (A.Op == Atom::Invariant && Var->Writes))))
    return std::nullopt;
  return "long(" + Spelling + ")";
}

/// A condition in plain arithmetic that implies the runtime's `isOneToOne`,
/// whose axes start with the longest stride.
static Poly nestsStrides(Algebra &Math, ArrayRef<Poly> Box) {
  Poly Holds = 1, Reach = 0;
  for (; !Box.empty(); Box = Box.drop_back(3)) {
    const ArrayRef<Poly> Axis = Box.take_back(3);
    Holds = Math.both(Holds, Math.atLeast(Axis[0], Reach + 1));
    Reach = Reach + Axis[0] * (Axis[2] - Axis[1]);
  }
  return Holds;
}

static std::optional<std::string> spellAtom(const Atom &A, const Candidate &C) {
  if (A.Op == Atom::Invariant || A.Op == Atom::Counter)
    return spellName(A, C);
  // These two are alternatives in a check, so a stronger condition will do.
  if (A.Op == Atom::Foreign && A.Text.starts_with("culoom::isOneToOne"))
    return spellValue(nestsStrides(C.R.Math, A.Operands), C);
  if (A.Op == Atom::Foreign && A.Text.starts_with("culoom::isNeverZero"))
    return "false";
  std::vector<std::string> Parts;
  for (const Poly &Each : A.Operands) {
    const std::optional<std::string> Own = spellValue(Each, C);
    if (!Own)
      return std::nullopt;
    Parts.push_back(parenthesized(*Own));
  }
  switch (A.Op) {
  case Atom::Quotient:
    return A.Operands[1].asConstant()
               ? std::optional(Parts[0] + " / " + Parts[1])
               : std::nullopt;
  case Atom::Min:
  case Atom::Max:
    if (Parts.size() != 2)
      return std::nullopt;
    return Parts[0] + (A.Op == Atom::Min ? " < " : " > ") + Parts[1] + " ? " +
           Parts[0] + " : " + Parts[1];
  case Atom::Select:
    return Parts[0] + " ? " + Parts[1] + " : " + Parts[2];
  case Atom::NonNegative:
    return Parts[0] + " >= 0";
  case Atom::IsZero:
    return Parts[0] + " == 0";
  case Atom::Not:
    return "!" + Parts[0];
  case Atom::And:
  case Atom::Or:
    return llvm::join(Parts, A.Op == Atom::And ? " && " : " || ");
  default:
    return std::nullopt;
  }
}

std::optional<std::string> culoom::spellValue(const Poly &Value,
                                              const Candidate &C) {
  if (const Atom *Only = Value.asAtom())
    return spellAtom(*Only, C);
  std::string Text;
  for (const auto &[Factors, Coefficient] : Value.terms()) {
    std::vector<std::string> Parts;
    if (const Integer Size = Coefficient < 0 ? -Coefficient : Coefficient;
        Size != 1 || Factors.empty())
      Parts.push_back(printInteger(Size));
    for (const Atom *Each : Factors) {
      const std::optional<std::string> Own = spellAtom(*Each, C);
      if (!Own)
        return std::nullopt;
      Parts.push_back(parenthesized(*Own));
    }
    Text += (Text.empty()      ? Coefficient < 0 ? "-" : ""
             : Coefficient < 0 ? " - "
                               : " + ") +
            llvm::join(Parts, " * ");
  }
  return Text.empty() ? "0" : Text;
}

std::optional<PlainHeader> culoom::plainHeaderOf(const Node &N,
                                                 const Candidate &C) {
  const Loop &L = *N.Repeats;
  const auto *For = dyn_cast<ForStmt>(N.Source);
  if (!For || !L.Counter || !L.Counter->Decl ||
      L.Index->Text != L.Counter->Name || !L.HasPlainHeader ||
      L.HasOtherSteps || L.Counter->IsNamedInCall || L.Counter->MayAlias ||
      C.In.Context.getTypeSize(L.Counter->Type) < 32 ||
      (L.First && !isPure(*L.First)))
    return std::nullopt;
  const auto *Declared = dyn_cast_or_null<DeclStmt>(For->getInit());
  const std::optional<std::string> Type =
      C.In.spell(L.Counter->Type.getUnqualifiedType());
  if (!Type || (Declared && !Declared->isSingleDecl() &&
                (!L.First || anySubStmt(*L.First, llvm::IsaPred<DeclRefExpr>))))
    return std::nullopt;
  const std::string Counter = L.Counter->Decl->getNameAsString();
  const bool IsCountdown = L.Comparison == Loop::Countdown;
  return PlainHeader{
      Counter,
      *Type,
      "static_cast<" + *Type + ">(" +
          (L.First ? C.In.copy(*L.First) : Counter) + ")" +
          (IsCountdown ? " - 1" : ""),
      C.In.copy(*For->getCond()),
      L.countsDown() ? -L.Stride : L.Stride,
      !IsCountdown && L.Inductions.empty() &&
          (!Declared || Declared->isSingleDecl()) &&
          (L.First || !For->getInit()) &&
          (Declared || !C.R.isLiveAfter(*L.Counter, N)) &&
          (!L.countsDown() || L.Counter->Type->isSignedIntegerType()) &&
          !anySubStmt(*For->getCond(), [](const Stmt &S) {
            return isa<BinaryOperator>(S) &&
                   cast<BinaryOperator>(S).isEqualityOp();
          })};
}

AccessGroup culoom::accessesIn(const Expr &E, const Node &Scope,
                               const Region &R) {
  llvm::SmallPtrSet<const Stmt *, 16> Parts;
  anySubStmt(E, [&](const Stmt &S) {
    Parts.insert(&S);
    return false;
  });
  AccessGroup Found;
  for (const Access &A : R.accesses(Scope))
    if (Parts.contains(A.Calls.empty() ? A.Source : A.Calls[0]) &&
        !A.Var->InCall)
      Found.push_back(&A);
  return Found;
}

std::optional<std::string> Rematerializer::operator()(const Expr &E) {
  // Each variable that is used twice doubles the text.
  constexpr size_t MaxLength = 20000;
  const Region &R = C.R;
  SourceRewriter Text = C.In.Text;
  llvm::SmallPtrSet<const Stmt *, 8> Replaced;
  for (const Access *A : accessesIn(E, Body, R)) {
    const Variable &Var = *A->Var;
    Loads |= Var.IsArray;
    if (A->IsWrite ||
        (Var.IsArray && (isWrittenIn(R, Var, C.N) || isPrivateTo(Var, C.N))))
      return std::nullopt;
    if (Var.IsArray || !isWrittenIn(R, Var, C.N))
      continue;
    const Expr *Init = isPrivateTo(Var, Body) ? initializerOf(Var) : nullptr;
    std::optional<std::string> Own = Init ? (*this)(*Init) : Changing(*A);
    const std::optional<std::string> Type =
        C.In.spell(Var.Type.getUnqualifiedType());
    if (!Own || !Type || !A->IsDirect || !A->isWhole() ||
        Own->size() > MaxLength)
      return std::nullopt;
    Text.replace(A->Source->getSourceRange(),
                 Init ? "static_cast<" + *Type + ">(" + *Own + ")"
                      : parenthesized(*Own));
    Replaced.insert(A->Source);
  }
  // A reference, a constant or a type of the body's has no access.
  const bool NamesLocal = anySubStmt(E, [&](const Stmt &S) {
    const auto *Name = dyn_cast<DeclRefExpr>(&S);
    return Name && !Replaced.contains(Name) &&
           anySubStmt(*Body.Source, [&](const Stmt &Each) {
             return isa<DeclStmt>(Each) &&
                    llvm::is_contained(cast<DeclStmt>(Each).decls(),
                                       Name->getDecl());
           });
  });
  return NamesLocal || !isPure(E)
             ? std::nullopt
             : std::optional(Text.copy(E.getSourceRange()));
}
