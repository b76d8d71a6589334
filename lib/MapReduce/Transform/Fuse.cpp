//===- Fuse.cpp - Several nests as one ------------------------------------===//
//
// Loop fusion, greedily over the statements of a block. Nests whose outer loops
// have the same bounds can share those loops, if the fused loops would carry no
// dependence from one nest to another. The fused nest stands where the last
// nest did, so the statements between must not depend on the earlier nests.
//
//===----------------------------------------------------------------------===//

#include "Classify/Slices.h"
#include "Plan/Features.h"
#include "Plan/Heuristics.h"
#include "Transform/Proposal.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

/// The parallel loops at the top of \p K that only count, and hold nothing but
/// each other. Another nest's header can stand for theirs.
static Nest fusibleLoops(const Region &R, const Kernel &K) {
  if (!isEligible(K, Optimization::Fusion))
    return {};
  const Nest Parallel = K.parallelLoops();
  Nest Loops;
  for (const Node *N : K.Loops.Perfect) {
    const Loop &L = *N->Repeats;
    if (!llvm::is_contained(Parallel, N) || !L.Counter->Decl ||
        !L.Continues.empty() || !L.Inductions.empty() || L.Step ||
        R.isLiveAfter(*L.Counter, *K.Source) ||
        (!Loops.empty() && Loops.back()->Children[0].statements().size() > 1) ||
        !hasPureHeader(R, *N))
      break;
    Loops.push_back(N);
  }
  return Loops;
}

static bool haveSameRange(const Region &R, const Loop &First,
                          const Loop &Second) {
  return First.Low == Second.Low && First.High == Second.High &&
         First.Stride == Second.Stride &&
         First.IndexFalls == Second.IndexFalls &&
         R.Context->hasSameType(First.Counter->Type, Second.Counter->Type);
}

/// Whether the nest \p Later uses \p Name for anything but its own counters.
/// Its text will have an earlier nest's counters, which would then clash.
static bool usesName(const Region &R, const Nest &Later, StringRef Name) {
  const auto Clashes = [&](const Decl *Each) {
    const auto *Named = dyn_cast<NamedDecl>(Each);
    return Named && Named->getNameAsString() == Name &&
           llvm::none_of(Later, [&](const Node *N) {
             return N->Repeats->Counter->Decl == Named;
           });
  };
  return llvm::any_of(R.accesses(*Later[0]),
                      [&](const Access &A) {
                        return A.Var->Name == Name && !A.Var->InCall &&
                               !isCounted(A.Var, Later);
                      }) ||
         anySubStmt(*Later[0]->Source, [&](const Stmt &S) {
           if (const auto *Use = dyn_cast<DeclRefExpr>(&S))
             return Clashes(Use->getDecl());
           const auto *Declarations = dyn_cast<DeclStmt>(&S);
           return Declarations && llvm::any_of(Declarations->decls(), Clashes);
         });
}

/// Whether either statement writes a scalar that the other uses, unless the
/// scalar is a temporary of each.
static bool shareScalars(const Region &R, const Node &First,
                         const Node &Second) {
  const Slicer Left(R, First), Right(R, Second);
  for (const Access &A : R.accesses(First))
    for (const Access &B : R.accesses(Second))
      if (A.Var == B.Var && !A.Var->IsArray && (A.IsWrite || B.IsWrite) &&
          !(Left.isTemporary(*A.Var) && Right.isTemporary(*A.Var) &&
            !R.isLiveAfter(*A.Var, Second)))
        return true;
  return false;
}

static std::vector<Access> outerArrayAccesses(const Region &R, const Node &N) {
  AccessGroup Own;
  for (const Access &A : R.accesses(N))
    if (A.Var->IsArray && !isPrivateTo(*A.Var, N))
      Own.push_back(&A);
  return distinct(Own);
}

/// Rewrites \p A, an access in the loops \p From, as an access in \p To. The
/// old loops stay in its list, so that whatever varied with them still varies.
static void moveInto(const Region &R, Access &A, const Nest &From,
                     const Nest &To) {
  for (const auto [Old, New] : llvm::zip(From, To)) {
    const Poly Index(New->Repeats->Index);
    A.Offset = R.Math.substitute(A.Offset, Old->Repeats->Index, Index);
    A.Guard = R.Math.substitute(A.Guard, Old->Repeats->Index, Index);
    A.Loops.insert(llvm::find(A.Loops, Old->Repeats), New->Repeats);
  }
}

/// Whether two nests can share their first \p Depth loops.
static bool canFuse(const Region &R, DependenceAnalysis &Deps, Nest First,
                    Nest Second, size_t Depth, std::vector<Check> &Checks) {
  First.resize(Depth);
  Second.resize(Depth);
  const Node &Left = *First[0], &Right = *Second[0];
  for (const auto [Own, Other] : llvm::zip(First, Second))
    if (!haveSameRange(R, *Own->Repeats, *Other->Repeats) ||
        usesName(R, Second, Own->Repeats->Counter->Name))
      return false;
  if (Left.Guard != Right.Guard || shareScalars(R, Left, Right))
    return false;

  const std::vector<const Loop *> Fused = loopsOf(First);
  const std::vector<Access> Earlier = outerArrayAccesses(R, Left);
  for (Access &B : outerArrayAccesses(R, Right)) {
    moveInto(R, B, Second, First);
    for (const Access &A : Earlier)
      for (size_t Level = 0; Level < Depth && (A.IsWrite || B.IsWrite);
           ++Level) {
        const DependenceResult Found = Deps.mayDepend(
            A, B, Left, ArrayRef(Fused).take_front(Level), Fused[Level]);
        if (Found.IsPossible)
          return false;
        llvm::append_range(Checks, Found.Checks);
      }
  }
  return true;
}

namespace {

/// Nests that can all share their first Depth loops.
struct Run {
  std::vector<Nest> Nests;
  size_t Depth;
  std::vector<Check> Checks = {};

  /// Adds \p Next if it reuses an array, and keeps as many loops as it can.
  bool tryAdd(const Region &R, DependenceAnalysis &Deps, const Nest &Next) {
    if (Nests.size() >= MaxFusedNests ||
        llvm::none_of(Nests, [&](const Nest &Each) {
          return shareArrays(R, *Each[0], *Next[0]);
        }))
      return false;
    for (size_t Shared = std::min(Depth, Next.size()); Shared > 0; --Shared) {
      std::vector<Check> Needed;
      // With fewer shared loops, the earlier nests are tested again.
      if (llvm::all_of(Nests, [&](const Nest &Each) {
            return canFuse(R, Deps, Each, Next, Shared, Needed) &&
                   (Shared == Depth || &Each == Nests.data() ||
                    canFuse(R, Deps, Nests[0], Each, Shared, Needed));
          })) {
        addChecks(Checks, Needed);
        Depth = Shared;
        Nests.push_back(Next);
        return true;
      }
    }
    return false;
  }

  /// Whether the nests can move down past \p N.
  bool canPass(const Region &R, const Node &N) const {
    return !hasArrayAccess(R.accesses(N)) && N.Children.empty() &&
           !jumpsOut(N) && llvm::none_of(Nests, [&](const Nest &Each) {
             return shareScalars(R, *Each[0], N);
           });
  }

  Proposal propose() const {
    Proposal Result{Proposal::Fuse};
    Result.Checks = Checks;
    for (const Nest &Loops : Nests) {
      Result.Nests.push_back(Loops[0]->Source);
      auto &Headers = Result.Fused.Nests.emplace_back();
      auto &Counters = Result.Fused.Counters.emplace_back();
      for (const Node *N : ArrayRef(Loops).take_front(Depth)) {
        Headers.push_back(cast<ForStmt>(N->Source));
        Counters.push_back(N->Repeats->Counter->Decl);
      }
    }
    return Result;
  }
};

} // namespace

std::vector<Proposal> culoom::proposeFusions(const Region &R,
                                             DependenceAnalysis &Deps,
                                             const ProgramNode &Block) {
  std::vector<Run> Runs;
  bool IsOpen = false;
  for (const ProgramNode &N : Block.Children) {
    const Nest Loops = N.Launched ? fusibleLoops(R, *N.Launched) : Nest();
    if (Loops.empty()) {
      IsOpen = IsOpen && Runs.back().canPass(R, *N.Source);
    } else if (!IsOpen || !Runs.back().tryAdd(R, Deps, Loops)) {
      Runs.push_back({{Loops}, Loops.size()});
      IsOpen = true;
    }
  }
  std::vector<Proposal> Found;
  for (const Run &Each : Runs)
    if (Each.Nests.size() > 1)
      Found.push_back(Each.propose());
  return Found;
}
