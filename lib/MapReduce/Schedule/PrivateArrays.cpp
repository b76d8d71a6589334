//===- PrivateArrays.cpp - Which arrays get a private copy ----------------===//
//
// A small array that only single threads write stays in their registers. A
// private copy is in shared memory if that can hold the copies of a block's
// teams, and otherwise in scratch memory. Copies share storage by linear-scan
// allocation of their live ranges.
//
//===----------------------------------------------------------------------===//

#include "Schedule/PrivateArrays.h"
#include "Classify/Privatization.h"
#include "Plan/Heuristics.h"
#include "culoom/Syntax/Syntax.h"
#include "culoom/runtime/Contract.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Stmt.h"

using namespace clang;
using namespace culoom;

/// CUDA's limit on a thread's local memory.
static constexpr int64_t MaxLocalBytes = int64_t(512) << 10;

static int64_t bytesOf(const Region &R, const Variable &Var) {
  return R.Context->getTypeSizeInChars(Var.Type).getQuantity();
}

static bool isLarge(const Region &R, const Variable &Var) {
  return Var.Size || bytesOf(R, Var) > MaxThreadArrayBytes;
}

/// The end of a declared array's live range. A use inside a loop lasts until
/// the loop ends.
static unsigned liveUntil(const Region &R, const Variable &Var) {
  unsigned End = 0;
  for (const Access &A : R.Accesses)
    if (A.Var == &Var) {
      const auto Outermost = llvm::find_if(
          A.Loops, [&](const Loop *L) { return L->Begin > Var.DeclaredAt; });
      End = std::max(End, Outermost == A.Loops.end() ? A.Order + 1
                                                     : (*Outermost)->End);
    }
  return End;
}

/// The copy of an outer array is live for the whole output.
static void assignStorage(const Region &R, std::vector<PrivateArray> &Arrays) {
  std::vector<unsigned> FreeFrom;
  for (PrivateArray &Each : Arrays) {
    const bool IsDeclared = Each.Holds == PrivateArray::Declared;
    const auto IsFree = [&](unsigned From) {
      return IsDeclared && From <= Each.Var->DeclaredAt;
    };
    Each.Storage = llvm::find_if(FreeFrom, IsFree) - FreeFrom.begin();
    if (Each.Storage == FreeFrom.size())
      FreeFrom.emplace_back();
    FreeFrom[Each.Storage] = IsDeclared ? liveUntil(R, *Each.Var) : UINT_MAX;
  }
}

/// Whether the runtime can hold the copies of \p K, and each array of run-time
/// size has a copy.
static bool isAllocatable(const Region &R, const Kernel &K) {
  return K.Memory.PrivateArrays.size() <= culoom::detail::MaxPrivateArrays &&
         llvm::all_of(R.accesses(*K.Source), [&](const Access &A) {
           return !A.Var->Size || isPrivatized(*A.Var, K.Memory.PrivateArrays);
         });
}

void culoom::addDeclaredArrays(const Region &R, Kernel &K) {
  for (const Variable &Var : R.Variables)
    if (std::optional<PrivateArray> Copy =
            matchDeclaredArray(R, Var, *K.Work.Body))
      K.Memory.PrivateArrays.push_back(std::move(*Copy));
}

/// Keeps the borrowed arrays, and the declared arrays that are \p Wanted.
static bool keepDeclared(const Region &R, Kernel &K,
                         llvm::function_ref<bool(const Variable &)> Wanted) {
  std::erase_if(K.Memory.PrivateArrays, [&](const PrivateArray &Each) {
    return Each.Holds == PrivateArray::Declared && !Wanted(*Each.Var);
  });
  assignStorage(R, K.Memory.PrivateArrays);
  return isAllocatable(R, K);
}

/// Whether the whole team runs the declaration of \p Var.
static bool declares(ArrayRef<Segment> Parts, const Variable &Var) {
  return llvm::any_of(Parts, [&](const Segment &Part) {
    const auto *Declarations = dyn_cast<DeclStmt>(Part.Source->Source);
    return Declarations ? llvm::is_contained(Declarations->decls(), Var.Decl)
                        : declares(Part.Inner, Var);
  });
}

bool culoom::pruneDeclaredArrays(const Region &R, Kernel &K) {
  return keepDeclared(R, K, [&](const Variable &Var) {
    return declares(K.Work.Segments, Var) &&
           (isLarge(R, Var) ||
            llvm::any_of(K.Shared, [&](const SharedLoop &Each) {
              return isWrittenIn(R, Var, *Each.Source);
            }));
  });
}

bool culoom::addThreadArrays(const Region &R, Kernel &K) {
  addDeclaredArrays(R, K);
  return keepDeclared(R, K,
                      [&](const Variable &Var) { return isLarge(R, Var); }) &&
         !K.Memory.PrivateArrays.empty();
}

/// The number of shared loops in which an access to \p Var passes \p Test.
static long countPasses(const Region &R, const Kernel &K, const Variable &Var,
                        llvm::function_ref<bool(const Access *)> Test) {
  return llvm::count_if(K.Shared, [&](const SharedLoop &Each) {
    return llvm::any_of(accessesTo(R, Var, *Each.Source), Test);
  });
}

void culoom::addCachedRows(const Classification &Nests, Kernel &K) {
  const Region &R = Nests.R;
  std::vector<PrivateArray> &Arrays = K.Memory.PrivateArrays;
  if (!K.Loops.Serial.empty() || K.Shared[0].IsSerial ||
      Nests.Rules.Schedule == ScheduleKind::Thread)
    return;
  for (const Variable &Var : R.Variables) {
    if (!Var.IsArray || Arrays.size() >= culoom::detail::MaxPrivateArrays ||
        isPrivatized(Var, Arrays) ||
        countPasses(R, K, Var, [](const Access *) { return true; }) < 2 ||
        llvm::any_of(accessesTo(R, Var, *K.Source), [&](const Access *A) {
          return isRow(A->Type) || K.isPromoted(*A) ||
                 isAtomic(*A, K.Memory.Histograms);
        }))
      continue;
    std::optional<PrivateArray> Row =
        matchCachedRow(R, Var, *K.Source, K.Loops.Outputs, *K.Work.Body);
    // The copy must save a pass over global memory.
    const long Passes =
        countPasses(R, K, Var, [](const Access *A) { return A->IsWrite; }) +
        countPasses(R, K, Var, [](const Access *A) { return !A->IsWrite; });
    if (Row && Passes > Row->Loads + Row->Stores)
      Arrays.push_back(std::move(*Row));
  }
  assignStorage(R, Arrays);
}

void culoom::checkLocalArrays(const Region &R, const ProgramNode &Root,
                              std::vector<Message> &Messages) {
  std::vector<PrivateArray> Copies;
  for (const Kernel &K : Root.kernels())
    llvm::append_range(Copies, K.Memory.PrivateArrays);
  for (const Variable &Var : R.Variables)
    if (Var.Size && !isPrivatized(Var, Copies))
      Messages.push_back({Diag::Unsupported,
                          Var.Decl->getLocation(),
                          {"an array of run-time size outside a parallel loop",
                           "declare it before the directive"}});

  // The in-order path has all the other arrays on one stack. The parts of a
  // distributed nest have several variables for one declaration.
  llvm::SmallPtrSet<const VarDecl *, 8> Counted;
  for (const PrivateArray &Each : Copies)
    Counted.insert(Each.Var->Decl);
  int64_t Bytes = 0;
  for (const Variable &Var : R.Variables) {
    if (Var.From != Variable::Local || Var.InCall ||
        !Var.Type->isConstantArrayType() || !Var.Decl->hasLocalStorage() ||
        !Counted.insert(Var.Decl).second)
      continue;
    Bytes += bytesOf(R, Var);
    if (Bytes > MaxLocalBytes)
      return Messages.push_back(
          {Diag::TooComplex,
           Var.Decl->getLocation(),
           {"more than 512 KB of local variables in a thread"}});
  }
}
