//===- Rounding.cpp - Which results regrouping can move -------------------===//
//
// A statement passes the latitude of what it reads to what it writes. Past a
// branch or an integer, a small change may become a large one.
//
//===----------------------------------------------------------------------===//

#include "Planner.h"
#include "Verify.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;
using namespace culoom;

static bool holdsFloats(QualType Type) {
  const auto *Element = Type->getBaseElementTypeUnsafe();
  const RecordDecl *Record = Element->getAsRecordDecl();
  return Element->isFloatingType() || isNumberClass(QualType(Element, 0)) ||
         (Record && llvm::any_of(Record->fields(), [](const FieldDecl *Field) {
            return holdsFloats(Field->getType());
          }));
}

namespace {

class Spreader {
public:
  explicit Spreader(const Plan &P) : R(*P.Model) {
    for (const Kernel &K : P.Kernels)
      start(K, *K.Source);
    while (std::exchange(HasGrown, false))
      spread(R.Root);
  }

  Rounding Found;

private:
  void raise(const Variable *Var, Latitude To) {
    if (Latitude &Own = Found.Moved[Var]; Own < To) {
      Own = To;
      HasGrown = true;
      for (const Variable *Other : Var->Alternates)
        raise(Other, To);
    }
  }

  void regroup(const Access &Target, const Update &Form, const Node &Whole) {
    if (Form.Op == Update::Custom)
      Found.Folded.insert(Target.Var);
    if ((Form.Op > Update::Product && Form.Op != Update::Custom) ||
        !holdsFloats(Target.Type))
      return;
    raise(Target.Var, Latitude::Regrouped);
    for (const Access &A : R.accesses(Whole))
      if (A.Var->IsArray && !A.IsWrite)
        Found.Terms.insert(A.Var);
  }

  void start(const Kernel &K, const Node &Whole) {
    const auto Accumulate = [&](ArrayRef<Accumulator> Accumulators) {
      for (const Accumulator &Each : Accumulators)
        for (const Update *Form : Each.Updates)
          regroup(*Each.Target[0], *Form, Whole);
    };
    Accumulate(K.Totals);
    for (const SharedLoop &Each : K.Shared) {
      Accumulate(Each.Accumulators);
      if (Each.Nested)
        start(*Each.Nested, Whole);
    }
    for (const Tally &Each : K.Tallies)
      regroup(*Each.Accesses[0], *Each.Updates[0], Whole);
    for (const Access &A : R.accesses(Whole))
      if (A.PartOf && A.IsWrite && !K.Phases.empty())
        regroup(A, *A.PartOf, Whole);
  }

  void spread(const Node &N) {
    Latitude Read = Latitude::Exact;
    for (const Access *A : ownAccesses(R, N))
      if (!A->IsWrite)
        Read = std::max(Read, Found.Moved[A->Var]);
    if (Read != Latitude::Exact) {
      const bool Steers = N.Shape != Node::Plain;
      for (const Access &A : Steers && !N.Loops.empty() && jumpsOut(N)
                                 ? R.accesses(*N.Loops.back())
                                 : R.accesses(N))
        if (A.IsWrite)
          raise(A.Var,
                Steers || !holdsFloats(A.Type) ? Latitude::Steered : Read);
    }
    for (const Node &Child : N.Children)
      spread(Child);
  }

  const Region &R;
  bool HasGrown = false;
};

} // namespace

Rounding culoom::findRounding(const Plan &P) { return Spreader(P).Found; }
