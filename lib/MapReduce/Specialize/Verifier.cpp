//===- Verifier.cpp - The invariants of alternatives ----------------------===//
//
// Each function here gives the first invariant that is broken, or null.
//
//===----------------------------------------------------------------------===//

#include "Operands.h"
#include "Specialize.h"

using namespace culoom;

static const char *findFlaw(const Region &R, const Kernel &,
                            const Contraction &Form) {
  if (Form.Grid.Rows.empty() || Form.Reduced.empty() || Form.Carried.empty())
    return "a contraction has no rows, no reduced loop or no accumulator";
  if (Form.Left.Writes || Form.Right.Writes || !siteOf(R, Form.Left.first()) ||
      !siteOf(R, Form.Right.first()))
    return "a contraction's operand can't be loaded ahead";
  if (variesIn(Form.Left.first().Offset, Form.Grid.Columns) ||
      variesIn(Form.Right.first().Offset, Form.Grid.Rows))
    return "a contraction's operand differs among the outputs that share it";
  return nullptr;
}

static const char *findFlaw(const Region &R, const Kernel &K,
                            const Stencil &Form) {
  if (!Form.Input.Base || Form.Input.Taps.empty())
    return "a stencil has no window";
  if (isWritten(R, K, *Form.Input.Taps[0].Read->Var))
    return "a stencil writes the array in its window";
  if (llvm::any_of(Form.Input.Margins, std::mem_fn(&Poly::dependsOnData)))
    return "the host can't compute a window's margins";
  return nullptr;
}

static const char *findFlaw(const Region &, const Kernel &,
                            const Permutation &Form) {
  const auto IsInput = [&](const Access *A) {
    return llvm::any_of(Form.Operands, [&](const TileOperand &Each) {
      return &Each.first() == A && !Each.Writes;
    });
  };
  if (Form.Grid.Rows.empty() || Form.Transposed.empty() ||
      !llvm::all_of(Form.Transposed, IsInput))
    return "a permutation transposes something other than an input";
  return nullptr;
}

static const char *findFlaw(const Region &R, const Kernel &K) {
  for (const TransposedCopy &Each : K.Faster.TransposedCopies)
    if (K.Faster.Tiles || isWritten(R, K, *Each.Accesses[0]->Var))
      return "a kernel with a transposed copy has tiles, or writes the array";
  if (!K.Faster.Tiles)
    return nullptr;
  const TileGrid &Grid = gridOf(*K.Faster.Tiles);
  const Contraction *Product = K.Faster.contraction();
  const Nest &Outputs =
      K.hasOutputs() ? K.Loops.Outputs : K.Shared.front().Loops;
  const auto IsParallel = [&](const Node *N) {
    return llvm::is_contained(K.parallelLoops(), N);
  };
  if (Grid.Columns.empty() ||
      !(Product && Product->IsReshaped
            ? llvm::all_of(Grid.loops(), IsParallel)
            : std::ranges::is_permutation(Grid.loops(), Outputs)))
    return "a grid of tiles isn't the kernel's outputs";
  return std::visit([&](const auto &Form) { return findFlaw(R, K, Form); },
                    *K.Faster.Tiles);
}

llvm::Error culoom::verifyAlternatives(const Plan &P) {
  for (const Kernel &K : P.kernels())
    if (const char *Flaw = findFlaw(*P.Model, K))
      return llvm::createStringError(Flaw);
  return llvm::Error::success();
}
