//===- Transform.cpp - Loop distribution, widening and fusion -------------===//
//
// A greedy search by trial. A proposal is tried by building and planning the
// region again in the new order, and is kept if its kernels seem quicker than
// the kernels that they replace. Distribution goes first, since it may be what
// makes a refused region parallel.
//
//===----------------------------------------------------------------------===//

#include "Transform/Transform.h"
#include "Plan/Heuristics.h"
#include "Schedule/Cost.h"
#include "Transform/Proposal.h"
#include "Transform/Widen.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/Stmt.h"

using namespace clang;
using namespace culoom;

/// Two plans have different models, so kernels are matched by their source.
static std::vector<const Kernel *> kernelsOf(const Plan &P,
                                             const Proposal &Change) {
  std::vector<const Kernel *> Own;
  for (const Kernel &K : P.kernels())
    if (llvm::any_of(Change.Nests, [&](const Stmt *Whole) {
          return anySubStmt(
              *Whole, [&](const Stmt &S) { return &S == K.Source->Source; });
        }))
      Own.push_back(&K);
  return Own;
}

/// Whether each team of \p K runs a long loop in order. The outputs that are
/// left, such as batches and heads, are often too few to fill the GPU.
static bool hasFewTeams(const Region &R, const Kernel &K) {
  return !K.Loops.Serial.empty() &&
         constantTrips(R, K.Loops.Serial).value_or(FewTrips + 1) > FewTrips;
}

/// Whether the kernels \p Parts of \p New have, or can be widened to have, no
/// in-order loop around their work. The cost model doesn't see that gain, as it
/// takes every loop to be long.
static bool freesTeams(const Plan &Old, ArrayRef<const Kernel *> Whole,
                       const Plan &New, ArrayRef<const Kernel *> Parts) {
  return Whole.size() == 1 && hasFewTeams(*Old.Model, *Whole[0]) &&
         llvm::all_of(Parts, [&](const Kernel *K) {
           return K->hasNest() && K->Loops.Host.empty() &&
                  K->Source->Source == Whole[0]->Source->Source &&
                  K->Memory.Histograms.size() <=
                      Whole[0]->Memory.Histograms.size() &&
                  (K->Loops.Serial.empty() || K->Faster.Tiles ||
                   findTriangle(*New.Model, *K));
         });
}

static bool pays(const Plan &Old, const Plan &New, const Proposal &Change) {
  const auto Time = [&](const Plan &P) {
    double Total = 0;
    for (const Kernel *K : kernelsOf(P, Change))
      Total += timeOf(*P.Model, *K);
    return Total;
  };
  const std::vector<const Kernel *> Kernels = kernelsOf(New, Change);
  if (Kernels.empty())
    return false;
  if (Change.Does == Proposal::Widen)
    return llvm::any_of(Kernels, [&](const Kernel *K) {
      return isWidenedAsProposed(*New.Model, *K, Change);
    });
  if (Change.Does == Proposal::Fuse)
    return Kernels.size() == 1 && Kernels[0]->hasNest() &&
           Kernels[0]->Source->Source == Change.Nests[0] &&
           Time(New) < Time(Old);
  return Old.isRefused()
             ? !llvm::all_of(Kernels, std::mem_fn(&Kernel::isOneThread))
             : Time(New) < DistributionShare * Time(Old) ||
                   freesTeams(Old, kernelsOf(Old, Change), New, Kernels);
}

/// Whether distribution can't improve \p K: it is tiled, or its loops are all
/// parallel and too few to be a contraction, and it needs no atomics.
static bool isAtItsBest(const Region &R, const Kernel &K) {
  const std::vector<const Loop *> Parallel = loopsOf(K.parallelLoops());
  const auto IsFullyParallel = [&](const Access &A) {
    const ArrayRef<const Loop *> Own =
        ArrayRef(A.Loops).drop_front(K.Source->Loops.size());
    return Own.size() < ContractionDepth &&
           llvm::all_of(
               Own,
               [&](const Loop *L) { return llvm::is_contained(Parallel, L); });
  };
  return K.Memory.Histograms.empty() &&
         (K.Faster.Tiles ||
          llvm::all_of(R.accesses(*K.Source), IsFullyParallel));
}

/// Proposes for the outermost loops in \p N that are not yet \p Tried, and adds
/// those loops to the set.
static void findDistributions(const Plan &P, DependenceAnalysis &Deps,
                              const Node &N, std::set<const Stmt *> &Tried,
                              std::vector<Proposal> &Found) {
  const Kernel *K = P.Host.kernelAt(N);
  if (N.Shape == Node::Distributed || (K && isAtItsBest(*P.Model, *K)))
    return;
  if (N.Shape == Node::Repeat && Tried.insert(N.Source).second)
    if (std::optional<Proposal> Own = proposeDistribution(*P.Model, Deps, N))
      return Found.push_back(std::move(*Own));
  if (!K || !K->hasNest())
    for (const Node &Child : N.Children)
      findDistributions(P, Deps, Child, Tried, Found);
}

static void findFusions(const Region &R, DependenceAnalysis &Deps,
                        const ProgramNode &N, std::vector<Proposal> &Found) {
  if (N.Does == ProgramNode::Distribution)
    return;
  if (N.Does == ProgramNode::HostBlock)
    llvm::append_range(Found, proposeFusions(R, Deps, N));
  for (const ProgramNode &Child : N.Children)
    findFusions(R, Deps, Child, Found);
}

namespace {

/// The best plan so far, and the changes that led to it.
struct Candidate {
  Plan Best;
  std::vector<Proposal> Accepted = {};
};

} // namespace

static LoopOrder orderOf(ArrayRef<Proposal> Accepted, ArrayRef<Proposal> More) {
  LoopOrder Order;
  for (const Proposal &Each : llvm::concat<const Proposal>(Accepted, More))
    if (Each.Does == Proposal::Fuse)
      Order.Fusions.push_back(Each.Fused);
    else if (Each.Does == Proposal::Distribute)
      Order.Distributions[Each.Nests[0]] = Each.Parts;
    else {
      // A nest that isn't distributed is its own only part.
      Order.Distributions.try_emplace(Each.Nests[0], 1);
      Order.Widenings[{Each.Nests[0], Each.Part}] = Each.Widened;
    }
  return Order;
}

/// Tries all of \p Proposals in one plan, and again without the losers, until
/// each remaining proposal pays.
static Candidate improve(Candidate Current, std::vector<Proposal> Proposals,
                         Replanner PlanInOrder) {
  const Plan &Old = Current.Best;
  while (!Proposals.empty()) {
    std::optional<Plan> Trial =
        PlanInOrder(orderOf(Current.Accepted, Proposals));
    if (!Trial || (Trial->isRefused() && !Old.isRefused()))
      break;
    if (std::erase_if(Proposals, [&](const Proposal &Each) {
          return !pays(Old, *Trial, Each);
        }))
      continue;
    Trial->Drafts = Old.Drafts;
    Trial->Drafts.push_back(Old.Model);
    llvm::append_range(Current.Accepted, Proposals);
    return {std::move(*Trial), std::move(Current.Accepted)};
  }
  return Current;
}

Plan culoom::transform(Plan First, Replanner PlanInOrder) {
  // Each trial would run into the same limit.
  if (!First.Messages.empty() && First.Messages[0].Id == Diag::TooComplex)
    return First;

  Candidate Current{std::move(First)};
  std::set<const Stmt *> Tried;
  for (int Round = 0; Round < MaxDistributionRounds; ++Round) {
    const Plan &P = Current.Best;
    std::vector<Proposal> Found;
    DependenceAnalysis Deps(*P.Model, P.Rules.Independent);
    findDistributions(P, Deps, P.Model->Root, Tried, Found);
    if (Found.empty())
      break;
    Current = improve(std::move(Current), std::move(Found), PlanInOrder);
  }
  if (!Current.Best.isRefused()) {
    std::vector<Proposal> Found = proposeWidenings(Current.Best);
    Current = improve(std::move(Current), std::move(Found), PlanInOrder);
  }
  if (const Plan &P = Current.Best; !P.isRefused()) {
    std::vector<Proposal> Found;
    DependenceAnalysis Deps(*P.Model);
    findFusions(*P.Model, Deps, P.Host.Root, Found);
    Current = improve(std::move(Current), std::move(Found), PlanInOrder);
  }
  for (const Proposal &Each : Current.Accepted)
    llvm::append_range(Current.Best.Requirements, Each.Checks);
  return std::move(Current.Best);
}
