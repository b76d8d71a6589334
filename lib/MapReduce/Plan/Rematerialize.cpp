//===- Rematerialize.cpp - Computing a value somewhere else ---------------===//
//
// Rematerialization by forward substitution: a variable that is assigned once
// stands for its initializer. In
//
//   for (i ...) { int row = i * n; for (j ...) y[row + j] = 0; }
//
// the address `&y[i * n + j]` can be computed before the body that declares
// `row`.
//
//===----------------------------------------------------------------------===//

#include "Plan/Rematerialize.h"
#include "Plan/Heuristics.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/MathExtras.h"

using namespace clang;
using namespace culoom;

const Expr *culoom::initializerOf(const Variable &Var) {
  if (Var.From != Variable::Local || Var.Writes != 1 || Var.IsArray ||
      Var.InCall || !Var.Type->isScalarType() ||
      Var.Decl->isCXXForRangeDecl() || Var.Decl->getType()->isReferenceType())
    return nullptr;
  const Expr *Init = Var.Decl->getInit();
  if (const auto *List = dyn_cast_or_null<InitListExpr>(Init))
    return List->getNumInits() ? List->getInit(0) : nullptr;
  return Init;
}

namespace {

/// Tests expressions for one destination: the start of Scope, where only the
/// counters of Given are known.
struct Destination {
  const Region &R;
  const Node &Scope;
  const Nest &Given;

  bool accepts(const Expr &E, bool MayLoad) const {
    if (int Left = MaxReplacements; expandsTooFar(E, Left))
      return false;
    return !anySubStmt(E, [&](const Stmt &Part) {
      return needsDeclaration(Part) || mayHaveEffects(Part) ||
             changesValue(Part, E, MayLoad) || isUnboundReference(Part);
    });
  }

private:
  /// Whether the substitution takes more than \p Left replacements. Each
  /// variable that is used twice doubles their number.
  bool expandsTooFar(const Expr &E, int &Left) const {
    return anySubStmt(E, [&](const Stmt &Part) {
      const auto *Name = dyn_cast<DeclRefExpr>(&Part);
      if (!Name)
        return false;
      const auto Var =
          std::ranges::find(R.Variables, Name->getDecl(), &Variable::Decl);
      const Expr *Init =
          Var != R.Variables.end() && Var->DeclaredAt >= Scope.Begin
              ? initializerOf(*Var)
              : nullptr;
      if (!Init)
        return false;
      --Left;
      return Left < 0 || expandsTooFar(*Init, Left);
    });
  }

  bool namesLocal(const Stmt &Part, bool OnlyObjects) const {
    const auto *Name = dyn_cast<DeclRefExpr>(&Part);
    return Name && llvm::any_of(R.Variables, [&](const Variable &Var) {
             return Var.Decl == Name->getDecl() && isPrivateTo(Var, Scope) &&
                    !(OnlyObjects && Var.Type->isScalarType());
           });
  }

  /// An array's name and the operand of `sizeof` are no accesses, so nothing
  /// replaces them. They would name a variable that isn't declared yet.
  bool needsDeclaration(const Stmt &Part) const {
    return namesLocal(Part, /*OnlyObjects=*/true) ||
           (isa<UnaryExprOrTypeTraitExpr>(Part) &&
            anySubStmt(Part,
                       [&](const Stmt &Inner) {
                         return namesLocal(Inner, /*OnlyObjects=*/false);
                       }) &&
            llvm::none_of(R.Variables, [&](const Variable &Var) {
              return Var.Mentions.contains(cast<Expr>(&Part));
            }));
  }

  bool mayHaveEffects(const Stmt &Part) const {
    const auto *Call = dyn_cast<CallExpr>(&Part);
    return Call && Call->getDirectCallee() &&
           !isLibrary(*Call->getDirectCallee()) && !R.PureCalls.contains(Call);
  }

  /// Whether \p Part writes, or reads a value that differs at the destination.
  bool changesValue(const Stmt &Part, const Expr &Whole, bool MayLoad) const {
    for (const Access &A : R.accesses(Scope)) {
      if (A.Source != &Part || (A.Source == &Whole && A.Var->IsArray))
        continue;
      if (A.IsWrite || (A.Var->IsArray && !MayLoad))
        return true;
      if (!isWrittenIn(R, *A.Var, Scope))
        continue;
      if (!A.IsDirect)
        return true;
      const auto Counts = [&](const Loop &L) { return L.Counter == A.Var; };
      if (llvm::any_of(Given,
                       [&](const Node *N) { return Counts(*N->Repeats); }))
        continue;
      const Expr *Init = initializerOf(*A.Var);
      if (!Init || llvm::any_of(R.Loops, Counts) || !accepts(*Init, MayLoad))
        return true;
    }
    return false;
  }

  /// The model sees through a reference, but its name has a scope. Only the
  /// variable of a range-based loop can be rebuilt, from the loop's range and
  /// its counter.
  bool isUnboundReference(const Stmt &Part) const {
    const auto *Name = dyn_cast<DeclRefExpr>(&Part);
    const auto Found =
        R.References.find(Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr);
    if (Found == R.References.end())
      return false;
    const Loop *Over = Found->second;
    return !Over ||
           llvm::none_of(
               llvm::concat<const Loop *const>(Scope.Loops, loopsOf(Given)),
               [&](const Loop *L) { return L->Source == Over->Source; }) ||
           anySubStmt(*cast<CXXForRangeStmt>(Over->Source)->getRangeInit(),
                      [&](const Stmt &Range) {
                        return isa<DeclRefExpr>(Range) &&
                               !accepts(cast<Expr>(Range), /*MayLoad=*/true);
                      });
  }
};

} // namespace

bool culoom::isMovable(const Region &R, const Expr &E, const Node &Scope,
                       const Nest &Given, bool MayLoad) {
  return Destination{R, Scope, Given}.accepts(E, MayLoad);
}

/// Whether a printed atom would have no value, or a stale value: it comes from
/// memory, or is the first value of a variable that the region assigns.
static bool isUnavailable(const Atom &A) {
  return A.Op == Atom::Data || (A.Var && A.Var->Writes);
}

/// A loop with a run-time step is indexed by the iteration's number, which no
/// variable holds.
static bool isIterationNumber(const Atom &A) {
  return A.Op == Atom::Counter && A.Text != A.Loops[0]->Counter->Name;
}

bool culoom::hasMovableHeader(const Region &R, const Node &N, const Node &Scope,
                              bool MayLoad) {
  const Loop &L = *N.Repeats;
  const auto Moves = [&](const Expr *E) {
    return isMovable(R, *E, Scope, {}, MayLoad);
  };
  for (const Expr *Part : {L.First, L.Base, L.Bound, L.Step})
    if (Part && !Moves(Part))
      return false;
  for (const Induction &Each : L.Inductions)
    if (!isSpellable(Each.Step) || (Each.First && !Moves(Each.First)))
      return false;
  // Other variables that the header declares are replaced by their values.
  for (const Access &A : R.accesses(N.Begin, L.Begin))
    if (A.IsWrite && A.Var != L.Counter && !A.Var->InCall &&
        !(L.inductionOf(A.Var) && L.inductionOf(A.Var)->First) &&
        !(initializerOf(*A.Var) && Moves(initializerOf(*A.Var))))
      return false;
  // A bound with no expression is printed from the model.
  return L.Bound || !L.BoundValue.mentions([&](const Atom &A) {
    return isUnavailable(A) || isIterationNumber(A) ||
           (A.Op == Atom::Counter &&
            !llvm::is_contained(Scope.Loops, A.Loops[0]));
  });
}

bool culoom::isSpellable(const Poly &Value) {
  return !Value.mentions([](const Atom &A) {
    return isUnavailable(A) || isIterationNumber(A) ||
           (A.Op == Atom::Foreign && !A.Operands.empty());
  });
}

static bool isDivision(const Atom &A) {
  return A.Op == Atom::Quotient || A.Op == Atom::FloorQuotient ||
         A.Op == Atom::Remainder;
}

/// The logarithm of a divisor, if it is whole.
static std::optional<unsigned> shiftOf(const Atom &Division) {
  const Integer Divisor = Division.Operands[1].asConstant().value_or(0);
  if (Divisor <= 0 || Divisor > INT32_MAX || !llvm::isPowerOf2_32(Divisor))
    return std::nullopt;
  return llvm::Log2_32(Divisor);
}

bool culoom::isSpellableInTile(const Region &R, const Kernel &K,
                               const Poly &Value) {
  return !Value.mentions([&](const Atom &A) {
    if (isDivision(A))
      return !shiftOf(A);
    if (A.Op != Atom::Counter)
      return isUnavailable(A) || A.Op == Atom::Foreign;
    return isIterationNumber(A) ||
           accessesTo(R, *A.Loops[0]->Counter, *K.Source).empty();
  });
}

Poly culoom::withShifts(Algebra &Math, const Poly &Value) {
  return Math.substitute(Value, [&](const Atom &A) -> std::optional<Poly> {
    if (!isDivision(A))
      return std::nullopt;
    const Poly Amount = withShifts(Math, A.Operands[0]),
               &Divisor = A.Operands[1];
    // A shift rounds down, so C++'s quotient first biases a negative dividend.
    std::string Text = "($0)";
    if (A.Op != Atom::FloorQuotient)
      Text = "($0 + ((($0) >> 127) & " +
             printInteger(*Divisor.asConstant() - 1) + "))";
    const Poly Quotient = Math.unique(
        {Atom::Foreign, {Amount}, Text + " >> " + std::to_string(*shiftOf(A))});
    return A.Op == Atom::Remainder ? Amount - Quotient * Divisor : Quotient;
  });
}

static bool isInHeader(const Stmt &S, const Loop &L) {
  const auto *For = dyn_cast<ForStmt>(L.Source);
  return For && For->getInit() == &S;
}

bool culoom::isHidden(const Region &R, const Node &Scope, const Poly &Value,
                      const Access &Read) {
  // A counter is harmless if the atom means it, or if its scope is a loop that
  // the read is outside of.
  const auto Hides = [&](const Stmt &Declaration, const NamedDecl &Named,
                         const Atom &A) {
    return A.Text == Named.getNameAsString() &&
           llvm::none_of(R.Loops, [&](const Loop &L) {
             return L.Counter && L.Counter->Decl == &Named &&
                    (L.Index == &A ||
                     (!Read.isIn(&L) && isInHeader(Declaration, L)));
           });
  };
  return !Value.asConstant() && anySubStmt(*Scope.Source, [&](const Stmt &S) {
    const auto *Declarations = dyn_cast<DeclStmt>(&S);
    return Declarations &&
           llvm::any_of(Declarations->decls(), [&](const Decl *Each) {
             const auto *Named = dyn_cast<NamedDecl>(Each);
             return Named && Value.mentions([&](const Atom &A) {
               return Hides(S, *Named, A);
             });
           });
  });
}
