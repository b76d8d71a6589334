//===- Chains.cpp - Dependences with a constant stride --------------------===//
//
// Cycle shrinking by the greatest common divisor. If every distance is a
// multiple of d, the iterations form d chains that never meet:
//
//   for (i = 64; i < n; ++i)          for (chain = 0; chain < 64; ++chain)
//     y[i] = f(y[i - 64]);      ->      for (i = 64 + chain; i < n; i += 64)
//                                         y[i] = f(y[i - 64]);
//
//===----------------------------------------------------------------------===//

#include "Classify/Accumulators.h"
#include "Decompose/StatementText.h"
#include "Lower/Dependences/SourceValues.h"
#include <numeric>

using namespace clang;
using namespace culoom;

Integer culoom::distanceOf(const Access &Write, const Access &Read,
                           const Candidate &C) {
  const Poly Step = stepOf(Write, C.loop()).value_or(0),
             Gap = Write.Offset - Read.Offset;
  if (Write.Var != Read.Var || Step == 0)
    return 0;
  if (Gap == Step)
    return 1;
  const Integer Elements =
      C.R.Math
          .substitute(Gap,
                      [](const Atom &A) {
                        return A.Value ? std::optional<Poly>(*A.Value)
                                       : std::nullopt;
                      })
          .asConstant()
          .value_or(0);
  const Integer Stride = Step.asConstant().value_or(0);
  return Stride && Elements % Stride == 0 ? Elements / Stride : 0;
}

std::string culoom::pinDistances(const Candidate &C) {
  std::set<std::string> Pins;
  for (const Access &Write : C.R.accesses(C.N))
    for (const Access &Read : C.R.accesses(C.N))
      if (const Poly Gap = Write.Offset - Read.Offset;
          Write.IsWrite && Write.Var->IsArray && distanceOf(Write, Read, C) &&
          stepOf(Write, C.loop()) != Gap)
        Gap.mentions([&](const Atom &A) {
          if (A.Value)
            Pins.insert("static_assert(" +
                        spellValue(Poly(&A), C).value_or(A.Text) +
                        " == " + printInteger(*A.Value) +
                        ", \"the region was generated for another stride: run "
                        "culoom again\");\n");
          return false;
        });
  return std::accumulate(Pins.begin(), Pins.end(), std::string());
}

/// The greatest common divisor of the distances of the loop's dependences,
/// or 1.
static Integer commonDistance(const Candidate &C) {
  long Common = 0;
  for (const Access &Write : C.R.accesses(C.N))
    for (const Access &Other : C.R.accesses(C.N)) {
      if (!Write.IsWrite || !Write.Var->IsArray || Write.Var != Other.Var ||
          isPrivateTo(*Write.Var, C.N))
        continue;
      // An inner loop's counter would add other distances.
      const bool IsUniform =
          stepOf(Write, C.loop()).value_or(0).asConstant().value_or(0) &&
          Write.Loops.size() == C.N.Loops.size() + 1;
      if (const Integer Distance = IsUniform ? distanceOf(Write, Other, C) : 0)
        Common = std::gcd(Common, long(Distance));
      else if (const DependenceResult Found =
                   C.Nests.Deps.mayDepend(Write, Other, C.N, {}, &C.loop());
               Found.IsPossible || !Found.Checks.empty())
        return 1;
    }
  return Common ? Common : 1;
}

std::optional<std::string> culoom::chainHeader(const Candidate &C,
                                               Integer Distance,
                                               const std::string &First) {
  const std::optional<PlainHeader> Header = plainHeaderOf(C.N, C);
  const CarriedScalars Scalars = findAccumulators(C.Nests, C.N, {});
  if (!Header || !Header->IsDivisible || Scalars.Blocker ||
      dependOnOrder(Scalars.Accumulators) || commonDistance(C) != Distance)
    return std::nullopt;
  return tagFor(C.N.Source->getBeginLoc()) + "for (" + Header->Type + " " +
         Header->Counter + " = " + First + "; " + Header->Test + "; " +
         Header->Counter + (Header->Step > 0 ? " += " : " -= ") +
         printInteger(Distance * C.loop().Stride) + ")";
}

std::optional<Replacement> culoom::separateChains(const Candidate &C) {
  const Integer Distance = commonDistance(C);
  const std::optional<PlainHeader> Own = plainHeaderOf(C.N, C);
  if (Distance <= FewChains || !Own)
    return std::nullopt;
  const std::string Chain = C.In.fresh("chain"),
                    First = C.In.fresh(Own->Counter + "_first");
  const std::optional<std::string> Header = chainHeader(
      C, Distance,
      First + " + " + (Own->Step == 1 ? "" : printInteger(Own->Step) + " * ") +
          Chain);
  if (!Header || C.In.D.find(Clause::Independent))
    return std::nullopt;
  Replacement New{
      pinDistances(C) + "const " + Own->Type + " " + First + " = " +
      Own->First + ";\n" + tagFor(C.N.Source->getBeginLoc()) + "for (int " +
      Chain + " = 0; " + Chain + " < " + printInteger(Distance) + "; ++" +
      Chain + ")\n" + *Header + " {\n" +
      copyStatements(*C.N.Children[0].Source, C.In.Context, C.In.Text) + "}\n"};
  New.Independent = {Chain};
  return New;
}
