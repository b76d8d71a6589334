//===- Uncollapse.cpp - A product whose outputs are numbered by one loop --===//
//
// The reverse of loop collapsing. The iterations keep their order:
//
//   for (t < m * n) {                  for (row < m) for (column < n) {
//     i = t / n, j = t % n; ...    ->    t = row * n + column, i = row, j =
//     column;
//
// Where the bound isn't known to be a multiple of n, the loop stays for the
// case that it isn't one.
//
//===----------------------------------------------------------------------===//

#include "Classify/Speculation.h"
#include "Decompose/StatementText.h"
#include "Lower/Dependences/SourceValues.h"
#include "Lower/Products/Products.h"
#include "Plan/Rematerialize.h"
#include "culoom/Edit/Provenance.h"
#include "culoom/Model/Division.h"
#include "culoom/Syntax/Syntax.h"

using namespace clang;
using namespace culoom;

/// \p S, if it divides the counter of \p L in the counter's own type.
static const BinaryOperator *divisionOf(const Stmt &S, const Loop &L,
                                        const ASTContext &Context) {
  const auto *Op = dyn_cast<BinaryOperator>(&S);
  const auto *Name =
      Op ? dyn_cast<DeclRefExpr>(Op->getLHS()->IgnoreParenImpCasts()) : nullptr;
  return Name && Name->getDecl() == L.Counter->Decl &&
                 (Op->getOpcode() == BO_Div || Op->getOpcode() == BO_Rem) &&
                 Context.hasSameUnqualifiedType(Op->getType(), L.Counter->Type)
             ? Op
             : nullptr;
}

/// Whether \p E is the one invariant or constant that \p Wanted is.
static bool isValueOf(const Expr &E, const Poly &Wanted, const Candidate &C) {
  const Expr *Bare = E.IgnoreParenImpCasts();
  if (const auto *Literal = dyn_cast<IntegerLiteral>(Bare);
      Literal && !Bare->getBeginLoc().isMacroID())
    return Wanted == Integer(Literal->getValue().getZExtValue());
  const Atom *Name = Wanted.asAtom();
  if (!Name || Name->Op != Atom::Invariant)
    return false;
  if (Name->Var)
    return Name->Var->Mentions.contains(Bare) && !Name->Var->Writes;
  return Name->Value && untagged(C.In.copy(*Bare)) == Name->Text;
}

static std::optional<Replacement>
uncollapseLoop(const Candidate &C, const Node &N, const Poly &Width) {
  const Region &R = C.R;
  const Loop &L = *N.Repeats;
  const Poly Index(L.Index), Row = R.Math.fresh({Atom::Invariant}),
                             Column = R.Math.fresh({Atom::Invariant});
  const auto Follows = [&](const Poly &Offset, const Poly &Part) {
    const Poly Split =
        R.Math.substitute(Offset, [&](const Atom &A) -> std::optional<Poly> {
          if ((A.Op == Atom::Quotient || A.Op == Atom::Remainder) &&
              A.Operands == std::vector{Index, Width})
            return A.Op == Atom::Quotient ? Row : Column;
          if (A.Op == Atom::Quotient && A.Operands[0] == Index &&
              dividePolynomials(A.Operands[1], Width).Remainder == 0)
            return Row;
          return &A == L.Index ? std::optional(Row * Width + Column)
                               : std::nullopt;
        });
    return Split.mentions([&](const Atom &A) { return &A == Part.asAtom(); });
  };
  const Poly Uneven = R.Math.apply(Atom::Remainder, {L.High + 1, Width});
  const std::optional<std::string> Type =
      C.In.spell(L.Counter->Type.getUnqualifiedType());
  const std::optional<std::string> IsPositive = spellValue(
      R.Math.either(R.Math.atLeast(Width, 1), R.Math.atLeast(0, L.High + 1)),
      C);
  if (!Type || !IsPositive ||
      N.Guard.mentions([&](const Atom &A) { return &A == Uneven.asAtom(); }) ||
      !holdsProduct(R, N, [&](const Poly &Left, const Poly &Right) {
        return Follows(Left, Row) && !Follows(Left, Column) &&
               Follows(Right, Column);
      }))
    return std::nullopt;

  const std::string Counter = L.Counter->Decl->getNameAsString(),
                    RowName = C.In.fresh(Counter + "_row"),
                    ColumnName = C.In.fresh(Counter + "_column");
  SourceRewriter Text = C.In.Text;
  std::string Divisor;
  anySubStmt(*N.Children[0].Source, [&](const Stmt &S) {
    const BinaryOperator *Op = divisionOf(S, L, C.In.Context);
    const auto *Product =
        Op ? dyn_cast<BinaryOperator>(Op->getRHS()->IgnoreParens()) : nullptr;
    if (Op && isValueOf(*Op->getRHS(), Width, C) &&
        (C.In.Context.hasSameUnqualifiedType(
             Op->getRHS()->IgnoreImpCasts()->getType(), Op->getType()) ||
         Width.asConstant())) {
      Divisor = C.In.copy(*Op->getRHS());
      Text.replace(Op->getSourceRange(),
                   Op->getOpcode() == BO_Div ? RowName : ColumnName);
    } else if (Product && Op->getOpcode() == BO_Div &&
               Product->getOpcode() == BO_Mul &&
               Op->getType()->isSignedIntegerType()) {
      // t / (m * n) is t / n / m.
      for (const auto &[Own, Other] :
           {std::pair(Product->getRHS(), Product->getLHS()),
            {Product->getLHS(), Product->getRHS()}})
        if (isValueOf(*Own, Width, C)) {
          Text.replace(Op->getSourceRange(),
                       "(" + RowName + " / " +
                           parenthesized(C.In.copy(*Other)) + ")");
          break;
        }
    }
    return false;
  });
  if (Divisor.empty())
    return std::nullopt;

  const std::string Bound = parenthesized(C.In.copy(*L.Bound)),
                    Body = copyStatements(*N.Children[0].Source, C.In.Context,
                                          Text);
  const PolyDivision Whole = dividePolynomials(L.High + 1, Width);
  const std::optional<std::string> Rows =
      Whole.Remainder == 0 ? spellValue(Whole.Quotient, C) : std::nullopt;
  Text = C.In.Text;
  replaceStatement(*N.Source, C.In.Context, Text, [&](const SourceRewriter &) {
    return "{\n" +
           headerFor(N, *Type, RowName, "0",
                     Rows ? "static_cast<" + *Type + ">(" + *Rows + ")"
                          : Bound + " / " + Divisor) +
           "\n" + headerFor(N, *Type, ColumnName, "0", Divisor) +
           " {\n[[maybe_unused]] const " + *Type + " " + Counter + " = " +
           RowName + " * " + Divisor + " + " + ColumnName + ";\n" + Body +
           "}\n}";
  });
  const std::string New = copyStatements(*C.N.Source, C.In.Context, Text);
  if (Rows)
    return Replacement{New, /*IsAlwaysRight=*/false, "", *IsPositive,
                       "the width of a row is negative"};
  return Replacement{"if (" + Divisor + " > 0 && " + Bound + " % " + Divisor +
                         " == 0) {\n" + New + "} else {\n" +
                         copyStatements(*C.N.Source, C.In.Context, C.In.Text) +
                         "}\n",
                     /*IsAlwaysRight=*/true};
}

std::optional<Replacement> culoom::uncollapse(const Candidate &C) {
  for (const Node *N : loopsFrom(C.N)) {
    const Loop &L = *N->Repeats;
    if (!countsUp(*N) || !L.Bound || L.Step || L.Stride != 1 || L.Low != 0 ||
        !L.High.isKnown() || C.R.isLiveAfter(*L.Counter, *N) ||
        !isMovable(C.R, *L.Bound, C.N, {}) || mayFault(C.R, L) ||
        !C.In.Context.hasSameUnqualifiedType(L.Bound->getType(),
                                             L.Counter->Type))
      continue;
    std::vector<Poly> Widths;
    for (const Access &A : C.R.accesses(*N))
      A.Offset.mentions([&](const Atom &Part) {
        if ((Part.Op == Atom::Quotient || Part.Op == Atom::Remainder) &&
            Part.Operands[0] == Poly(L.Index) && Part.Operands[1].isKnown() &&
            !llvm::is_contained(Widths, Part.Operands[1]))
          Widths.push_back(Part.Operands[1]);
        return false;
      });
    for (const Poly &Width : Widths)
      if (std::optional<Replacement> New = uncollapseLoop(C, *N, Width))
        return New;
  }
  return std::nullopt;
}
