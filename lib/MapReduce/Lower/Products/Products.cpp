//===- Products.cpp - What the transformations of products share ----------===//

#include "Lower/Products/Products.h"
#include "Plan/Heuristics.h"
#include "culoom/Edit/Provenance.h"

using namespace clang;
using namespace culoom;

Nest culoom::loopsFrom(const Node &Top) {
  Nest Loops = {&Top};
  while (true) {
    const ArrayRef<Node> Body = Loops.back()->Children[0].statements();
    if (Body.empty() || !Body.back().Repeats ||
        !llvm::all_of(Body.drop_back(), [](const Node &Each) {
          return isa<DeclStmt>(Each.Source);
        }))
      return Loops;
    Loops.push_back(&Body.back());
  }
}

bool culoom::countsUp(const Node &N, bool MayReachBound) {
  const Loop &L = *N.Repeats;
  const auto *For = dyn_cast<ForStmt>(N.Source);
  const auto *Declared =
      For ? dyn_cast_or_null<DeclStmt>(For->getInit()) : nullptr;
  return For && (!Declared || Declared->isSingleDecl()) && L.Counter &&
         L.Counter->Decl && L.First &&
         (L.Comparison == Loop::Below ||
          (MayReachBound && L.Comparison == Loop::UpTo)) &&
         L.HasPlainHeader && !L.HasOtherSteps && L.Inductions.empty() &&
         !L.Break && L.Continues.empty() && !L.Counter->IsNamedInCall &&
         !L.Counter->MayAlias && !L.Counter->IsLiveOut;
}

std::string culoom::headerFor(const Node &N, const std::string &Type,
                              const std::string &Counter,
                              const std::string &First,
                              const std::string &Bound) {
  return tagFor(N.Source->getBeginLoc()) + "for (" + Type + " " + Counter +
         " = " + First + "; " + Counter + " < " + parenthesized(Bound) +
         "; ++" + Counter + ")";
}

bool culoom::holdsProduct(
    const Region &R, const Node &Scope,
    llvm::function_ref<bool(const Poly &, const Poly &)> Differ) {
  AccessGroup Reads;
  for (const Access &A : R.accesses(Scope))
    if (!A.IsWrite && A.Var->IsArray && A.Var->From == Variable::Captured &&
        !A.Offset.dependsOnData() && Reads.size() < MaxCentres &&
        A.Loops.size() > Scope.Loops.size() + 1)
      Reads.push_back(&A);
  return llvm::any_of(Reads, [&](const Access *Left) {
    return llvm::any_of(Reads, [&](const Access *Right) {
      const Loop *Sum = Left->Loops.back();
      return Sum->Counter &&
             constantTrips(R, *Sum).value_or(FewTrips + 1) > FewTrips &&
             Left->Offset.variesIn(Sum) && Right->Offset.variesIn(Sum) &&
             Differ(Left->Offset, Right->Offset);
    });
  });
}
