//===- Stencil.cpp - Matching stencils and convolutions -------------------===//

#include "Matchers.h"
#include "Operands.h"
#include "Plan/Heuristics.h"
#include "Plan/Rematerialize.h"

using namespace clang;
using namespace culoom;

/// Whether no store of \p K can change what \p A reads. A window's kernel asks
/// that only of a weight, which is the same for all outputs.
static bool isSteady(const Plan &P, const Kernel &K, const Stencil &Found,
                     const Access &A) {
  const Region &R = *P.Model;
  return A.Var->IsArray &&
         llvm::none_of(
             Found.Input.Taps,
             [&](const Tap &Each) { return Each.Read->Source == A.Source; }) &&
         !A.Offset.dependsOnData() &&
         llvm::all_of(A.Loops,
                      [](const Loop *L) {
                        return L->Low.isKnown() && L->High.isKnown();
                      }) &&
         A.Var->From == Variable::Captured && A.IsDirect && A.isWhole() &&
         A.Type->isArithmeticType() && !A.Type.isVolatileQualified() &&
         (Found.UsesRegisters || !variesIn(A.Offset, Found.Outputs)) &&
         llvm::none_of(R.accesses(*K.Source), [&](const Access &Other) {
           return Other.IsWrite &&
                  (Other.Var == A.Var || P.Data.mayAlias(Other.Var, A.Var));
         });
}

/// Only speed depends on the answer, so a named constant may change.
static bool hasFewTaps(const Region &R, const Window &Input) {
  const auto IsShort = [&](const Poly &Before, const Poly &After) {
    return withValues(R, Before + After)
               .asConstant()
               .value_or(MaxRegisterSpan) < MaxRegisterSpan;
  };
  return IsShort(Input.Margins[0], Input.Margins[1]) &&
         IsShort(Input.Margins[2], Input.Margins[3]) &&
         (!Input.Row || Input.Centre.strideOf(Input.Row->Repeats->Index));
}

std::optional<Stencil> culoom::matchStencil(const Plan &P, const Kernel &K) {
  const Region &R = *P.Model;
  const Nest &Parallel = !K.hasOutputs() ? K.Shared[0].Loops : K.Loops.Outputs;
  Stencil Found;
  Found.Outputs = ArrayRef(K.Loops.Perfect).take_front(Parallel.size());
  if (!std::ranges::is_permutation(Found.Outputs, Parallel))
    return std::nullopt;
  std::optional<Window> Input = findWindow(R, K, Found.Outputs);
  if (!Input)
    return std::nullopt;
  Found.Input = std::move(*Input);
  for (const Node *N : Found.Outputs)
    (N == Found.Input.Column ? Found.Grid.Columns
     : N == Found.Input.Row  ? Found.Grid.Rows
                             : Found.Grid.Planes)
        .push_back(N);
  Found.UsesRegisters = hasFewTaps(R, Found.Input);
  for (const Access &A : R.accesses(*Found.Outputs.back()->Repeats))
    if (!Found.Store && A.IsWrite && A.Var->From == Variable::Captured &&
        !A.Var->Table && A.Var->Alternates.empty() &&
        A.Loops.back() == Found.Outputs.back()->Repeats &&
        stepOf(A, *Found.Input.Column->Repeats) == 1 &&
        isSpellableInTile(R, K, A.Offset) &&
        !isHidden(R, *K.Source, A.Offset, A))
      Found.Store = &A;
  llvm::SmallPtrSet<const Expr *, 8> Seen;
  for (const Access &A : R.accesses(*Found.Outputs.back()->Repeats))
    if (isSteady(P, K, Found, A) && Seen.insert(A.Source).second)
      Found.Steady.push_back(&A);
  return Found;
}
