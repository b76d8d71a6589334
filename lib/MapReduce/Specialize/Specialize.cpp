//===- Specialize.cpp - The specialize stage ------------------------------===//

#include "Specialize.h"
#include "Matchers.h"
#include "Operands.h"
#include "Plan/Features.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;
using namespace culoom;

/// A tile runs a loop's body with nothing but the counters, so it can't supply
/// a range's element or a library call's iterator. Only a contraction's tile
/// supplies induction variables.
static bool hasOnlyCounters(const Region &R, const Kernel &K, bool MayStep) {
  return llvm::none_of(R.Loops,
                       [&](const Loop &L) {
                         return K.Source->Begin <= L.Begin &&
                                L.End <= K.Source->End &&
                                ((!MayStep && !L.Inductions.empty()) ||
                                 L.isCall() || isa<CXXForRangeStmt>(L.Source));
                       }) &&
         llvm::none_of(llvm::concat<const Node *const>(K.Loops.Perfect,
                                                       K.Shared.front().Loops),
                       [&](const Node *N) { return needsHeader(R, *N); });
}

/// Whether one thread can compute each output of \p K, with nothing to combine
/// across outputs afterwards.
static bool canTile(const Kernel &K) {
  // In a flat kernel each iteration is an output, so the kernel must be a map.
  const SharedLoop &Main = K.Shared.front();
  return isEligible(K, Optimization::Tiles) &&
         (K.hasOutputs() || (!Main.IsSerial && Main.Accumulators.empty() &&
                             K.Memory.Promotions.empty()));
}

/// The shapes are tried in the order of the reuse that their tiles find.
static std::optional<TiledForm> match(const Plan &P, const Kernel &K) {
  const Region &R = *P.Model;
  if (K.Shared.empty() || !hasOnlyCounters(R, K, /*MayStep=*/true))
    return std::nullopt;
  if (std::optional<Contraction> Found =
          canTile(K) ? matchContraction(P, K) : std::nullopt)
    return std::move(*Found);
  if (!hasOnlyCounters(R, K, /*MayStep=*/false))
    return std::nullopt;
  if (std::optional<Contraction> Found = matchReshapedContraction(P, K))
    return std::move(*Found);
  if (!canTile(K))
    return std::nullopt;
  if (std::optional<Stencil> Found = matchStencil(P, K))
    return std::move(*Found);
  if (std::optional<Permutation> Found = matchPermutation(R, K))
    return std::move(*Found);
  return std::nullopt;
}

void culoom::specialize(Plan &P) {
  // A `schedule` clause asks for a team, which tiles would override.
  if (!P.Rules.Schedule)
    for (Kernel &K : P.kernels())
      if (std::optional<TiledForm> Form = match(P, K))
        K.Faster.Tiles = std::make_shared<TiledForm>(std::move(*Form));
  findTransposedCopies(P);
}
