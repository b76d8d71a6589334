//===- Splitting.cpp - Index-set splitting --------------------------------===//
//
// Where all dependences cross one iteration, the loops before and after it are
// parallel:
//
//   for (j = 0; j < n; ++j)           for (j = 0; j < n && j < k; ++j) ...
//     row[j] /= row[k];         ->    if (0 <= k && k < n) row[k] /= row[k];
//                                     for (j = max(0, k + 1); j < n; ++j) ...
//
// The order of the iterations stays, so any point is right.
//
//===----------------------------------------------------------------------===//

#include "Classify/Accumulators.h"
#include "Decompose/StatementText.h"
#include "Lower/Dependences/SourceValues.h"

using namespace clang;
using namespace culoom;

/// The counter's values at which two subscripts cross, and the counters around
/// the loop.
static std::vector<Poly> pointsOf(const Candidate &C, ArrayRef<Access> Shared) {
  constexpr size_t MaxPoints = 4;
  const Loop &L = C.loop();
  std::vector<Poly> Points;
  const auto Add = [&](const Poly &Point) {
    if (Points.size() < MaxPoints && !llvm::is_contained(Points, Point))
      Points.push_back(Point);
  };
  for (const Access &Write : Shared)
    for (const Access &Other : Shared) {
      if (!Write.IsWrite || Write.Var != Other.Var ||
          !Write.Offset.variesIn(&L))
        continue;
      const Poly Gap = Write.Offset - Other.Offset;
      const Poly Slope = Gap.strideOf(L.Index).value_or(0);
      if (Slope == 0)
        continue;
      if (const Integer Constant = Slope.asConstant().value_or(0);
          Constant && !Gap.mentions([&](const Atom &A) {
            return A.Loops.size() &&
                   A.Loops.back()->Outer.size() > L.Outer.size();
          })) {
        const Poly Rest =
            (Slope * Poly(L.Index) - Gap) * (Constant < 0 ? -1 : 1);
        Add(Constant == 1 || Constant == -1
                ? Rest
                : C.R.Math.apply(Atom::Quotient,
                                 {Rest, Constant < 0 ? -Constant : Constant}));
      }
      for (const Loop *Outer : llvm::reverse(L.Outer))
        if (Outer->Counter && Gap.variesIn(Outer))
          Add(Poly(Outer->Index));
    }
  return Points;
}

/// Whether the loop carries no dependence among the iterations in which \p Side
/// holds.
static bool isParallelWhere(const Candidate &C, std::vector<Access> Shared,
                            const Poly &Side) {
  for (Access &A : Shared)
    A.Guard = C.R.Math.both(A.Guard, Side);
  std::vector<Check> Checks;
  return !C.Nests.Deps.findCarried(Shared, C.N, {}, C.loop(), Checks) &&
         llvm::all_of(Checks, std::mem_fn(&Check::IsOfStrides));
}

std::optional<Replacement> culoom::splitIndexSet(const Candidate &C) {
  const Loop &L = C.loop();
  const std::optional<PlainHeader> Header = plainHeaderOf(C.N, C);
  if (!Header || !Header->IsDivisible || Header->Step != 1 ||
      !L.Continues.empty())
    return std::nullopt;
  AccessGroup Written;
  for (const Access &A : C.R.accesses(L))
    if (A.Var->IsArray && !isPrivateTo(*A.Var, C.N) &&
        isWrittenIn(C.R, *A.Var, C.N))
      Written.push_back(&A);
  const std::vector<Access> Shared = distinct(Written);
  const std::vector<Poly> Points = pointsOf(C, Shared);
  if (Points.empty() || findAccumulators(C.Nests, C.N, {}).Blocker ||
      isParallelWhere(C, Shared, 1))
    return std::nullopt;

  const Poly Index(L.Index);
  for (const Poly &Point : Points) {
    // An unsigned point of any other kind might be -1, and the next value 0.
    const Atom *Lone = Point.asAtom();
    const std::optional<std::string> Text = spellValue(Point, C);
    if (!Text ||
        (L.Counter->Type->isUnsignedIntegerType() &&
         Point.asConstant().value_or(-1) < 0 &&
         !(Lone && Lone->Op == Atom::Counter &&
           Lone->Loops.back()->Low.asConstant().value_or(-1) >= 0)) ||
        !isParallelWhere(C, Shared, C.R.Math.atLeast(Point, Index + 1)) ||
        !isParallelWhere(C, Shared, C.R.Math.atLeast(Index, Point + 1)))
      continue;
    const std::string &Counter = Header->Counter, &Type = Header->Type;
    const std::string First = C.In.fresh(Counter + "_first"),
                      Pivot = C.In.fresh(Counter + "_pivot"),
                      Body = " {\n" +
                             copyStatements(*C.N.Children[0].Source,
                                            C.In.Context, C.In.Text) +
                             "}\n",
                      For = tagFor(C.N.Source->getBeginLoc()) + "for (" + Type +
                            " " + Counter + " = ";
    return Replacement{
        "const " + Type + " " + First + " = " + Header->First + ", " + Pivot +
            " = static_cast<" + Type + ">(" + *Text + ");\n" + For + First +
            "; " + Header->Test + " && " + Counter + " < " + Pivot + "; ++" +
            Counter + ")" + Body + "if (" + First + " <= " + Pivot +
            ") {\nconst " + Type + " " + Counter + " = " + Pivot + ";\nif (" +
            Header->Test + ")" + Body + "}\n" + For + First + " > " + Pivot +
            " ? " + First + " : " + Pivot + " + 1; " + Header->Test + "; ++" +
            Counter + ")" + Body,
        /*IsAlwaysRight=*/true};
  }
  return std::nullopt;
}
