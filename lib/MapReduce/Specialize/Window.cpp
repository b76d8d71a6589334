//===- Window.cpp - Where a stencil's reads lie ---------------------------===//
//
// One read of an array, with its inner loops at their middle or first
// iterations, is an output's centre. The centre moves by 1 from column to
// column, and by a pitch from row to row. A tap is a read that is a few rows
// and columns from it:
//
//   in[(y + dy) * w + x + dx]  =  centre(y, x) + dy * w + dx
//
// Any such delinearization is right, since the window is filled by the same
// formula, so the search only looks for the centre that saves the most loads. A
// subscript with clamps or wraps is treated as if it had none, and the runtime
// compares addresses to see whether that was so.
//
//===----------------------------------------------------------------------===//

#include "Matchers.h"
#include "Operands.h"
#include "Plan/Heuristics.h"
#include "Plan/Rematerialize.h"
#include "culoom/Model/Division.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;
using namespace culoom;

/// Whether the model's index is the counter, and takes every value.
static bool countsByOne(const Loop &L) {
  return L.Counter && L.Stride == 1 && L.Index->Text == L.Counter->Name;
}

namespace {

class TapFinder {
public:
  TapFinder(const Region &R, const Kernel &K, const Nest &Outputs)
      : R(R), Math(R.Math), K(K), Outputs(Outputs) {}

  std::optional<Window> find() {
    llvm::MapVector<const Variable *, AccessGroup> Reads;
    for (const Access &A : R.accesses(*Outputs.back()->Repeats))
      if (mayBeTap(A))
        Reads[A.Var].push_back(&A);
    for (const AccessGroup &All : llvm::make_second_range(Reads))
      for (const Access *A : ArrayRef(All).take_front(MaxCentres))
        if (!tryCentre(*A, All, /*AtMiddle=*/true))
          tryCentre(*A, All, /*AtMiddle=*/false);
    return Best;
  }

private:
  ArrayRef<const Loop *> innerLoops(const Access &A) const {
    return ArrayRef(A.Loops).drop_front(Outputs.back()->Loops.size() + 1);
  }

  /// The window is a copy, so the kernel must not write the array. An
  /// expression with two accesses, as in an unrolled loop, has no one distance.
  bool mayBeTap(const Access &A) const {
    if (!A.Var->IsArray || A.Var->From != Variable::Captured || A.Var->Table ||
        !siteOf(R, A) || !A.isWhole() || A.Offset.dependsOnData())
      return false;
    const QualType Type = A.Type;
    return Type.isTrivialType(*R.Context) && !Type.isVolatileQualified() &&
           R.Context->getTypeAlignInChars(Type).getQuantity() <= 16 &&
           llvm::all_of(innerLoops(A),
                        [](const Loop *L) { return L->Counter; }) &&
           llvm::none_of(R.accesses(*K.Source), [&](const Access &Other) {
             return Other.Var == A.Var &&
                    (Other.IsWrite || (Other.Source == A.Source &&
                                       Other.Calls == A.Calls && &Other != &A));
           });
  }

  /// The value of \p P away from the edges, where no clamp or wrap takes
  /// effect. Adds to \p Holds the condition that \p P has that value.
  Poly usual(const Poly &P, Poly *Holds = nullptr) const {
    return Math.substitute(P, [&](const Atom &A) -> std::optional<Poly> {
      if (A.isKnown() ||
          !llvm::is_contained({Atom::Min, Atom::Max, Atom::Select, Atom::Wrap,
                               Atom::Remainder, Atom::BitAnd},
                              A.Op))
        return std::nullopt;
      std::vector<Poly> Choices;
      for (const Poly &Each :
           ArrayRef(A.Operands).drop_front(A.Op == Atom::Select))
        Choices.push_back(usual(Each));
      // (i - 1 + n) % n is usually i - 1, and so is i > 0 ? i - 1 : i.
      const bool Wraps = A.Op == Atom::Remainder;
      if (Wraps)
        Choices[1] = Choices[0] - Choices[1];
      Poly Choice =
          *std::ranges::max_element(Choices, {}, [&](const Poly &Each) {
            const Integer Shift = magnitude(Each.constantTerm());
            return std::tuple(
                llvm::count_if(Each.terms(),
                               [](const auto &Term) {
                                 return Term.second > 0 &&
                                        !Poly(Term.first, 1).isKnown();
                               }),
                -Integer((Each - Each.constantTerm()).terms().size()),
                Wraps || Shift > MaxTapDistance ? -Shift : Shift);
          });
      if (Holds && Wraps) {
        // Both choices are the remainder when they are below the divisor.
        const Poly &Divisor = A.Operands[1];
        for (const Poly &Part :
             {Math.equal(A.Operands[0], usual(A.Operands[0])),
              Math.equal(Divisor, usual(Divisor)), Math.atLeast(Choice, 0),
              Math.atLeast(Divisor, Choice + 1)})
          *Holds = Math.both(*Holds, Part);
      } else if (Holds) {
        *Holds = Math.both(*Holds, Math.equal(Poly(&A), Choice));
      }
      return Choice;
    });
  }

  /// A bound on \p L's index, without the clamp that only narrows it.
  static Poly widest(const Loop &L, bool IsHigh) {
    const Poly &Bound = IsHigh ? L.High : L.Low;
    for (const auto &[Factors, Coefficient] : Bound.terms())
      if (Factors.size() == 1 && Coefficient == 1 && !Factors[0]->isKnown() &&
          Factors[0]->Op == (IsHigh ? Atom::Min : Atom::Max))
        return Bound - Poly(Factors[0]) +
               Factors[0]->Operands[Factors[0]->Operands[0].isKnown()];
    return Bound;
  }

  /// The least or the most that \p Distance is at \p Read, if the host knows
  /// that bound.
  std::optional<Poly> extreme(Poly Distance, const Access &Read,
                              bool IsHigh) const {
    bool Slides = false;
    for (const Loop *L : llvm::reverse(innerLoops(Read))) {
      const std::optional<Poly> Stride = Distance.strideOf(L->Index);
      const std::optional<Integer> Step =
          Stride ? Stride->asConstant() : std::nullopt;
      if (!Step || magnitude(*Step) > MaxTapDilation)
        return std::nullopt;
      Slides |= *Step != 0;
      Distance = Math.substitute(Distance, L->Index,
                                 widest(*L, IsHigh == (*Step > 0)));
    }
    const std::optional<Integer> Fixed = Distance.asConstant();
    if (!Distance.isKnown() || !isSpellableInTile(R, K, Distance) ||
        (!Slides && (!Fixed || magnitude(*Fixed) > MaxTapDistance)))
      return std::nullopt;
    return Distance;
  }

  /// Half of \p P: exact if its coefficients are even, and else rounded up.
  Poly half(const Poly &P) const {
    Poly Result;
    for (const auto &[Factors, Coefficient] : P.terms()) {
      if (Coefficient % 2 && !Factors.empty())
        return Math.apply(Atom::Quotient, {P + 1, 2});
      Result = Result + Poly(Factors, Coefficient / 2);
    }
    return Result;
  }

  /// The pointer from outside the kernel that \p E starts from, or null.
  const Variable *pointerIn(const Expr *E) const {
    E = E->IgnoreParenImpCasts();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      return pointerIn(Element->getBase());
    if (const auto *Op = dyn_cast<UnaryOperator>(E))
      return pointerIn(Op->getSubExpr());
    if (const auto *Op = dyn_cast<BinaryOperator>(E))
      return Op->isAdditiveOp() ? pointerIn(Op->getLHS()) : nullptr;
    const ArrayRef<Access> All = R.accesses(*K.Source);
    const Access *Read = std::ranges::find(All, E, &Access::Source);
    if (Read == All.end() || Read->Var->IsArray || !Read->IsDirect ||
        !Read->Var->Type->isPointerType())
      return nullptr;
    if (llvm::none_of(All, [&](const Access &A) {
          return A.Var == Read->Var && A.IsWrite;
        }))
      return Read->Var;
    const Expr *Init = initializerOf(*Read->Var);
    return Init ? pointerIn(Init) : nullptr;
  }

  /// Where a loop swaps two buffers, the model names the first iteration's
  /// buffer. The pointer that \p Read goes through names the start of the
  /// current buffer, unless the region does arithmetic on pointers.
  const Variable *swappedPointer(const Access &Read) const {
    const auto IsCopy = [](const Stmt &Part) {
      const auto *Call = dyn_cast<CallExpr>(&Part);
      const auto *Op = dyn_cast<BinaryOperator>(&Part);
      return Call ? Call->getDirectCallee() &&
                        isLibrary(*Call->getDirectCallee())
             : Op ? Op->getOpcode() == BO_Assign
                  : isa<DeclRefExpr, MemberExpr, CXXThisExpr, ParenExpr,
                        ImplicitCastExpr>(Part);
    };
    const auto Moves = [&](const Access &A) {
      if (!A.IsWrite || A.Var->IsArray || !A.Var->Type->isPointerType())
        return false;
      if (A.Loops.size() > K.Source->Loops.size())
        return A.Source != nullptr;
      const Expr *Value = A.Writer      ? A.Writer
                          : A.Var->Decl ? A.Var->Decl->getInit()
                                        : nullptr;
      return Value && anySubStmt(*Value, std::not_fn(IsCopy));
    };
    return llvm::any_of(R.Accesses, Moves) ? nullptr
                                           : pointerIn(siteOf(R, Read));
  }

  /// Tries \p A as the centre, in the middle or the first iteration of its
  /// inner loops. Returns false if \p A is never read in that iteration.
  bool tryCentre(const Access &A, const AccessGroup &All, bool AtMiddle) {
    Window Found;
    Found.Base = A.Var->Alternates.empty() ? A.Var : swappedPointer(A);
    Found.IsRead = Found.Base ? 1 : 0;
    // The host has tested the conditions around the kernel.
    for (const Poly &Each : conjuncts(A.Guard))
      if (!llvm::is_contained(conjuncts(K.Source->Guard), Each))
        Found.IsRead = Math.both(Found.IsRead, Each);
    Found.Centre = usual(A.Offset, &Found.IsRead);
    for (const Loop *L : llvm::reverse(innerLoops(A))) {
      if (!countsByOne(*L) || L->Break || L->EndsVaguely)
        return true;
      const Poly Low = widest(*L, false);
      const Poly Trip = AtMiddle ? Low + half(widest(*L, true) - Low) : Low;
      Found.Centre = Math.substitute(Found.Centre, L->Index, Trip);
      Found.IsRead = Math.both(
          Math.substitute(Found.IsRead, L->Index, Trip),
          Math.both(Math.atLeast(Trip, L->Low), Math.atLeast(L->High, Trip)));
    }
    if (Found.IsRead == 0)
      return false;
    if (!isSpellableInTile(R, K, Found.Centre) ||
        !isSpellableInTile(R, K, Found.IsRead))
      return true;

    const auto StepIn = [&](const Node *N) {
      const Loop &L = *N->Repeats;
      return countsByOne(L) && !L.IndexFalls
                 ? Found.Centre.strideOf(L.Index).value_or(0)
                 : 0;
    };
    const auto Column =
        llvm::find_if(Outputs, [&](const Node *N) { return StepIn(N) == 1; });
    if (Column == Outputs.end())
      return true;
    Found.Column = *Column;
    bool HasRows = false;
    for (const Node *N : llvm::reverse(Outputs))
      if (N != *Column && StepIn(N) != 0) {
        HasRows = true;
        Found.Row = N;
        tryPitch(Found, StepIn(N), A, All);
      }
    if (!HasRows)
      tryPitch(Found, 0, A, All);
    return true;
  }

  /// Finds which of \p All are taps if rows are \p Pitch apart, and keeps the
  /// window if it is the best so far.
  void tryPitch(Window Found, const Poly &Pitch, const Access &Centre,
                const AccessGroup &All) {
    const std::vector<Poly> Needed = conjuncts(Centre.Guard);
    llvm::StringSet<> Places;
    unsigned Saved = 0, Covered = 0;
    Integer Spread = 0;
    for (const Access *A : All) {
      const Poly Offset = usual(A->Offset);
      const auto [Down, Right] = dividePolynomials(Offset - Found.Centre, Pitch,
                                                   QuotientRounding::Nearest);
      const std::optional<Poly> Ends[] = {
          extreme(Down, *A, false), extreme(Down, *A, true),
          extreme(Right, *A, false), extreme(Right, *A, true)};
      // An accessor's value has no address for the runtime to compare.
      if ((!A->IsDirect && Offset != A->Offset) ||
          llvm::is_contained(Ends, std::nullopt) ||
          !isSpellableInTile(R, K, Down) || !isSpellableInTile(R, K, Right) ||
          isHidden(R, *K.Source, Down, *A) || isHidden(R, *K.Source, Right, *A))
        continue;
      for (const auto [Side, Margin] : llvm::enumerate(Found.Margins))
        Margin = Math.max(Margin, Side % 2 ? *Ends[Side] : -*Ends[Side]);
      Found.Taps.push_back({A, Down, Right, Offset == A->Offset});
      if (Places.insert(Offset.key()).second)
        Saved += Down.isKnown() && Right.isKnown() ? 1 : FewTaps;
      Covered += llvm::all_of(Needed, [&](const Poly &Each) {
        return Each == 1 || llvm::is_contained(conjuncts(A->Guard), Each);
      });
      Spread +=
          magnitude(Down.constantTerm()) + magnitude(Right.constantTerm());
    }
    // A centre that is read whenever the taps are leaves the fewest gaps.
    const std::tuple Score(Saved, Covered,
                           Found.Row ? Found.Row->Loops.size() : 0, -Spread);
    if (Saved < FewTaps || (Best && Score <= BestScore))
      return;
    Best = std::move(Found);
    BestScore = Score;
  }

  const Region &R;
  Algebra &Math;
  const Kernel &K;
  const Nest &Outputs;
  std::optional<Window> Best;
  std::tuple<unsigned, unsigned, size_t, Integer> BestScore;
};

} // namespace

std::optional<Window> culoom::findWindow(const Region &R, const Kernel &K,
                                         const Nest &Outputs) {
  std::optional<Window> Found = TapFinder(R, K, Outputs).find();
  if (!Found)
    return std::nullopt;
  std::vector<Poly *> All = {&Found->Centre, &Found->IsRead};
  llvm::append_range(All, llvm::make_pointer_range(Found->Margins));
  for (Tap &Each : Found->Taps)
    All.insert(All.end(), {&Each.Down, &Each.Right});
  for (Poly *Each : All)
    *Each = withShifts(R.Math, *Each);
  return Found;
}
