//===- Folding.cpp - Named constants as literals --------------------------===//
//
// Constant folding, on trial. `out[16 * m + SIDE * r + c]` has two strides if
// SIDE is a symbol, and its check fails although the elements differ. With 4 it
// is affine. Two plans' checks are compared by evaluating them on sample sizes.
//
//===----------------------------------------------------------------------===//

#include "Transform/Folding.h"
#include "Plan/Heuristics.h"
#include "Schedule/Cost.h"
#include "culoom/Model/Division.h"
#include "llvm/Support/xxhash.h"

using namespace culoom;

static void addNames(const Poly &Value, std::set<std::string> &Names) {
  Value.mentions([&](const Atom &A) {
    if (A.Value && !A.Text.starts_with("culoom::") &&
        !A.Text.starts_with("sizeof"))
      Names.insert(A.Text);
    return false;
  });
}

std::set<std::string> culoom::constantsToFold(const Plan &Symbolic) {
  const Region &R = *Symbolic.Model;
  std::set<std::string> Names, InChecks;
  if (Symbolic.isRefused() && Symbolic.Messages[0].Id == Diag::TooComplex)
    return Names;
  for (const Access &A : R.Accesses)
    if (A.Var->IsArray && A.Var->Writes)
      addNames(A.Offset, Names);
    else if (A.IsWrite && A.PartOf && A.After && Symbolic.isRefused())
      addNames(*A.After, Names);
  for (const Check &Each : Symbolic.Requirements)
    addNames(Each.Holds, InChecks);
  const bool HasLoopInOrder =
      llvm::any_of(Symbolic.kernels(), [](const Kernel &K) {
        return !K.hasNest() || !K.Source->Loops.empty() ||
               !K.Loops.Serial.empty() || !K.Loops.Host.empty();
      });
  if (Names.empty() ||
      !(Symbolic.isRefused() || HasLoopInOrder || !InChecks.empty()))
    return {};
  // A stride means something only beside the number of trips.
  for (const Loop &L : R.Loops)
    if (L.Counter &&
        llvm::any_of(R.accesses(L),
                     [&](const Access &A) {
                       return A.IsWrite && A.Offset.variesIn(&L);
                     }) &&
        !L.Outer.empty())
      addNames(L.High - L.Low, Names);
  return Names;
}

/// The runtime's `isOneToOne`, for a stride, a low and a high index on each
/// axis.
static bool isOneToOne(llvm::ArrayRef<Integer> Box) {
  for (size_t Outer = 0; Outer < Box.size(); Outer += 3) {
    Integer Reach = 0;
    for (size_t Inner = 0; Inner < Box.size(); Inner += 3)
      if (Inner != Outer && magnitude(Box[Inner]) <= magnitude(Box[Outer]))
        Reach += magnitude(Box[Inner]) * (Box[Inner + 2] - Box[Inner + 1]);
    if (Box[Outer + 2] > Box[Outer + 1] && Reach >= magnitude(Box[Outer]))
      return false;
  }
  return true;
}

/// \p Value with this build's constants, and the sizes of one \p Sample.
static Poly evaluate(Algebra &Math, const Poly &Value, unsigned Sample) {
  static constexpr Integer Sizes[] = {2, 3, 5, 17, 100, 5000};
  return Math.substitute(Value, [&](const Atom &A) -> std::optional<Poly> {
    if (A.Op == Atom::Invariant && A.IsInteger)
      return A.Value.value_or(
          Sizes[llvm::xxh3_64bits(A.Text + "#" + std::to_string(Sample)) %
                std::size(Sizes)]);
    if (A.Op != Atom::Foreign || !A.Text.starts_with("culoom::is"))
      return std::nullopt;
    std::vector<Integer> Box;
    Box.reserve(A.Operands.size());
    for (const Poly &Each : A.Operands)
      Box.push_back(evaluate(Math, Each, Sample).asConstant().value_or(0));
    return int(A.Text.starts_with("culoom::isOneToOne") && isOneToOne(Box));
  });
}

static bool fails(const Plan &P, unsigned Sample) {
  return llvm::any_of(P.Requirements, [&](const Check &Each) {
    return evaluate(P.Model->Math, Each.Holds, Sample) == 0;
  });
}

bool culoom::gainsByFolding(const Plan &Symbolic, const Plan &Folded) {
  constexpr unsigned Samples = 64;
  if (Folded.isRefused() || Symbolic.isRefused())
    return !Folded.isRefused();
  const double Before = timeOf(*Symbolic.Model, Symbolic.Host.Root),
               After = timeOf(*Folded.Model, Folded.Host.Root);
  if (After < HostLoopShare * Before)
    return true;
  // A check that always fails leaves nothing of a quick plan.
  const auto All = llvm::seq(Samples);
  return (After <= Before ||
          llvm::all_of(All,
                       [&](unsigned Each) { return fails(Symbolic, Each); })) &&
         llvm::any_of(All, [&](unsigned Each) {
           return fails(Symbolic, Each) && !fails(Folded, Each);
         });
}
