//===- Overruns.cpp - Reads that run over into another warp's part --------===//
//
// Warp-synchronous reductions often leave out the test of the lane:
//
//   volatile float *s;  s[tid] += s[tid + 16];
//
// The last 16 lanes read the next warp's part, and their results are never
// used. If nothing in the kernel orders one warp after another, that read has
// no defined value, so any register will do.
//
//===----------------------------------------------------------------------===//

#include "Overruns.h"
#include "culoom/Syntax/Syntax.h"

using namespace clang;
using namespace culoom;
using namespace culoom::warp;

static bool isVolatileRead(const Access &A) {
  return !A.IsWrite && A.Origin && A.Origin->getType().isVolatileQualified();
}

/// Whether \p Part is assembly, or calls what may be a fence, an atomic or a
/// wait.
static bool maySignal(const Stmt &Part) {
  const auto *Call = dyn_cast<CallExpr>(&Part);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee)
    return Call || isa<AsmStmt>(Part);
  if (!isLibrary(*Callee))
    return !Callee->hasBody() && !Callee->isTrivial();
  const std::string Name = Callee->getQualifiedNameAsString();
  return llvm::any_of(
      std::array{"atomic", "fence", "barrier", "latch", "semaphore", "pipeline",
                 "cooperative_groups", "cub::"},
      [&](StringRef Word) { return StringRef(Name).contains(Word); });
}

static bool mayOrderWarps(const KernelRegion &R) {
  const auto MaySpin = [&](const Loop *L) {
    return L->Break || llvm::any_of(R.Tests, [&](const BranchTest &Each) {
             return Each.Source == L->Source &&
                    Each.Condition.mentions([&](const Atom &A) {
                      return A.Op == Atom::Data && Poly(&A).variesIn(L);
                    });
           });
  };
  const auto Signals = [](const FunctionDecl *Each) {
    return !isLibrary(*Each) && anySubStmt(*Each->getBody(), maySignal);
  };
  return llvm::any_of(R.Barriers, std::mem_fn(&Barrier::IsBlockWide)) ||
         llvm::any_of(R.Accesses,
                      [&](const Access &A) {
                        return isVolatileRead(A) &&
                               llvm::any_of(A.Loops, MaySpin);
                      }) ||
         llvm::any_of(R.Inlined, Signals);
}

void warp::dropOverruns(Footprint &F, int Size) {
  if (F.Of.IsScoped || mayOrderWarps(F.R))
    return;
  constexpr int Nobody = -1;
  std::vector<int> Writers(Size / F.WordBytes, Nobody);
  for (const BlockAccess &T : F.Accesses)
    for (const auto [Thread, Own] : llvm::enumerate(T.Threads))
      if (T.Made->IsWrite)
        allWords(F, T, Own, [&](int Word) {
          Writers[Word] = int(Thread / WarpSize);
          return true;
        });
  for (BlockAccess &T : F.Accesses) {
    const auto WriterFor = [&](size_t Thread) {
      const ThreadAccess &Own = T.Threads[Thread];
      return Own.isExact() ? Writers[Own.First / F.WordBytes] : Nobody;
    };
    for (size_t Thread = 0;
         isVolatileRead(*T.Made) && Thread < T.Threads.size(); ++Thread) {
      const size_t Warp = Thread / WarpSize;
      ThreadAccess &Own = T.Threads[Thread];
      // Other lanes make the same shift within the warp.
      const auto IsShifted = [&](size_t Other) {
        return WriterFor(Other) == int(Warp) &&
               T.Threads[Other].First - Own.First ==
                   (int(Other) - int(Thread)) * T.Bytes;
      };
      if (WriterFor(Thread) == Nobody || WriterFor(Thread) == int(Warp) ||
          llvm::none_of(
              llvm::seq(Warp * WarpSize,
                        std::min((Warp + 1) * WarpSize, T.Threads.size())),
              IsShifted))
        continue;
      Own.Last = Own.First - 1;
      if (F.Of.Overrun.isInvalid())
        F.Of.Overrun = T.Made->Loc;
    }
  }
}
