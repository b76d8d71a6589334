//===- PoorMappings.cpp - Warnings of kernels that are known to be slow ---===//
//
// Two faults cost an order of magnitude, and show in the subscripts alone: a
// product whose reuse no tile finds, and a long loop whose lanes are a row
// apart.
//
//===----------------------------------------------------------------------===//

#include "PoorMappings.h"
#include "Plan/Heuristics.h"
#include "Schedule/Batches.h"
#include "Specialize/Operands.h"
#include "clang/AST/Stmt.h"

using namespace clang;
using namespace culoom;

static bool isLong(const Region &R, const Loop &L) {
  return L.Counter && constantTrips(R, L).value_or(FewTrips + 1) > FewTrips;
}

static ArrayRef<const Loop *> loopsWithin(const Kernel &K, const Access &A) {
  return ArrayRef(A.Loops).drop_front(K.Source->Loops.size());
}

/// A parallel loop in which \p Moving moves and \p Still doesn't, or null.
static const Loop *reuseOf(const Region &R, const Kernel &K,
                           const Access &Moving, const Access &Still) {
  for (const Loop *L : loopsOf(K.parallelLoops()))
    if (isLong(R, *L) && Moving.isIn(L) && Moving.Offset.variesIn(L) &&
        !Still.Offset.variesIn(L))
      return L;
  return nullptr;
}

static std::string whyUntiled(const Plan &P, const Kernel &K,
                              const Access &Left, const Access &Right) {
  const Region &R = *P.Model;
  if (P.Rules.Schedule)
    return "remove the schedule clause";
  for (const Accumulator *Each : K.accumulators())
    if (llvm::any_of(Each->Position, [&](const Node *N) {
          return Left.Offset.variesIn(N->Repeats) !=
                 Right.Offset.variesIn(N->Repeats);
        }))
      return "store the products in an array, and update '" +
             Each->Target[0]->Var->Spelling +
             "' from that in a nest of its own";
  for (const Access *Operand : {&Left, &Right})
    if (isWritten(R, K, *Operand->Var))
      return "write the results to another array than '" +
             Operand->Var->Spelling + "'";
    else if (sizeInBytes(R, Operand->Type) > MaxOperandBytes ||
             !Operand->isWhole())
      return "keep the factors from '" + Operand->Var->Spelling +
             "' in an array of numbers of at most 8 bytes";
  return "give the product a nest of its own: two loops over the outputs, and "
         "in them a loop that updates one scalar";
}

static std::optional<Message> findUntiledProduct(const Plan &P,
                                                 const Kernel &K) {
  const Region &R = *P.Model;
  AccessGroup Reads;
  for (const Access &A : R.accesses(*K.Source))
    if (!A.IsWrite && A.Var->IsArray && A.Var->From == Variable::Captured &&
        !A.Offset.dependsOnData() &&
        loopsWithin(K, A).size() + 1 >= ContractionDepth &&
        Reads.size() < MaxCentres)
      Reads.push_back(&A);
  for (const auto [Number, Left] : llvm::enumerate(Reads))
    for (const Access *Right : ArrayRef(Reads).drop_front(Number + 1)) {
      // The loop that both follow is a sum's, so no store follows it.
      const bool SharesSum =
          Right->isIn(Left->Loops.back()) &&
          llvm::any_of(loopsWithin(K, *Left), [&](const Loop *L) {
            return isLong(R, *L) && Left->Offset.variesIn(L) &&
                   Right->Offset.variesIn(L) &&
                   llvm::none_of(R.accesses(*L), [&](const Access &A) {
                     return A.IsWrite && A.Offset.variesIn(L);
                   });
          });
      if (SharesSum && reuseOf(R, K, *Left, *Right) &&
          reuseOf(R, K, *Right, *Left))
        return Message{
            Diag::UntiledProduct,
            Left->Loc,
            {"'" + Left->Var->Spelling +
                 (Left->Var == Right->Var ? ""
                                          : "' and '" + Right->Var->Spelling) +
                 "'",
             whyUntiled(P, K, *Left, *Right)}};
    }
  return std::nullopt;
}

/// In a flat kernel, the lanes always take the last of the shared loops.
static std::optional<Message> findScatteredAccess(const Region &R,
                                                  const Kernel &K) {
  if (K.Kind != KernelKind::Flat || K.Shared[0].IsSerial)
    return std::nullopt;
  const Loop &Lanes = *K.Shared[0].Loops.back()->Repeats;
  for (const Access &A : R.accesses(*K.Source)) {
    const std::optional<Poly> Step = stepOf(A, Lanes);
    const bool IsCopied = llvm::any_of(
        K.Faster.TransposedCopies, [&](const TransposedCopy &Each) {
          return llvm::is_contained(Each.Accesses, &A);
        });
    if (A.Var->From == Variable::Captured && isLong(R, Lanes) && Step &&
        Step != 0 && !isSmallStride(Step) && !IsCopied &&
        llvm::any_of(loopsWithin(K, A), [&](const Loop *L) {
          return isLong(R, *L) && isSmallStride(stepOf(A, *L));
        }))
      return Message{Diag::ScatteredAccess,
                     A.Loc,
                     {A.Var->Spelling, A.IsWrite ? "store" : "load",
                      Lanes.Counter->Spelling}};
  }
  return std::nullopt;
}

void culoom::warnOfPoorMappings(const Plan &P, std::vector<Message> &Messages) {
  for (const Kernel &K : P.kernels()) {
    if (K.Faster.Tiles || !K.hasNest() || K.Shared.empty())
      continue;
    if (std::optional<Message> Product = findUntiledProduct(P, K))
      Messages.push_back(std::move(*Product));
    else if (std::optional<Message> Scattered =
                 findScatteredAccess(*P.Model, K))
      Messages.push_back(std::move(*Scattered));
  }
}
