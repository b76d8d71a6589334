//===- HeldRows.cpp - Cached rows that may stay in registers --------------===//
//
// Scalar replacement of an array. If every loop of an output walks the whole
// row in step, each thread touches the same elements in all of them, and can
// keep those in registers. A thread past the row's end repeats one of its
// iterations and drops the result, so an iteration must have no effect that
// can't be dropped.
//
//===----------------------------------------------------------------------===//

#include "Schedule/HeldRows.h"
#include "Plan/Features.h"
#include "Plan/Heuristics.h"
#include "culoom/runtime/Contract.h"

using namespace culoom;

static const BatchedAccess *batchOf(const SharedLoop &Shared, const Access &A) {
  const auto Found =
      llvm::find_if(Shared.Batches, [&](const BatchedAccess &Each) {
        return llvm::is_contained(Each.Accesses, &A);
      });
  return Found == Shared.Batches.end() ? nullptr : &*Found;
}

static bool mayRepeatIterations(const Region &R, const Kernel &K,
                                const SharedLoop &Shared) {
  return !dependOnOrder(Shared.Accumulators) &&
         llvm::all_of(R.accesses(*Shared.Source), [&](const Access &A) {
           return !A.IsWrite || batchOf(Shared, A) ||
                  isAccumulated(A, Shared.Accumulators) ||
                  isPrivateTo(*A.Var, *Shared.Source) ||
                  (!A.Var->IsArray && !K.isTotal(A));
         });
}

/// Whether \p A is the element of \p Row that its iteration's number gives.
static bool walksInStep(const Region &R, const Kernel &K,
                        const PrivateArray &Row, const Access &A) {
  return llvm::any_of(K.Shared, [&](const SharedLoop &Each) {
    const Loop &L = *Each.Loops[0]->Repeats;
    return batchOf(Each, A) && stepOf(A, L) == 1 &&
           atFirstTrip(R, A.Offset, L) == Row.Start;
  });
}

static bool fitsRegisters(const Region &R, const Kernel &K) {
  const std::vector<PrivateArray> &Rows = K.Memory.PrivateArrays;
  uint64_t Bytes = 0;
  for (const PrivateArray &Row : Rows) {
    const AccessGroup Own = accessesTo(R, *Row.Var, *K.Source);
    Bytes += sizeInBytes(R, Own[0]->Type);
    if (Row.Count != Rows[0].Count || !llvm::all_of(Own, [&](const Access *A) {
          return walksInStep(R, K, Row, *A);
        }))
      return false;
  }
  return Rows.size() <= detail::MaxHeldRows && Bytes <= MaxHeldBytes &&
         llvm::all_of(K.Shared, [&](const SharedLoop &Each) {
           return Each.IsUniform && !Each.IsSerial && Each.Loops.size() == 1 &&
                  !Each.Batches.empty() &&
                  tripCount(R, *Each.Loops[0]->Repeats) == Rows[0].Count &&
                  mayRepeatIterations(R, K, Each);
         });
}

void culoom::allowHeldRows(const Region &R, Kernel &K) {
  if (K.Memory.PrivateArrays.empty() || !K.Teams.ByBlocks ||
      !isEligible(K, Optimization::HeldRows))
    return;
  K.Teams.ByWideBlocks = true;
  K.Teams.ByRegisters = fitsRegisters(R, K);
  if (!K.Teams.ByRegisters)
    return;
  for (SharedLoop &Shared : K.Shared)
    for (BatchedAccess &Each : Shared.Batches)
      for (const PrivateArray &Row : K.Memory.PrivateArrays)
        if (Each.Accesses[0]->Var == Row.Var)
          Each.HeldRow = Row.Storage;
}
