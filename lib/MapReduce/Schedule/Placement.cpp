//===- Placement.cpp - Which statements are kernels -----------------------===//
//
// A top-down, greedy partition of the region between the host and the device.
// Each loop that can be a kernel is one. A loop or a branch around kernels
// stays on the host, and so does any statement that touches no array. What is
// left runs on one thread of the device, where the arrays are.
//
//===----------------------------------------------------------------------===//

#include "Schedule/Placement.h"
#include "Plan/Heuristics.h"
#include "Schedule/Cost.h"
#include "Schedule/SharedLoops.h"
#include "Schedule/Strategies.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;
using namespace culoom;

/// Whether the host can run \p N's header or test around launches. A
/// range-based loop or a call has no counter that kernels could share.
static bool canStayOnHost(const Region &R, const Node &N) {
  return llvm::none_of(ownAccesses(R, N),
                       [](const Access *A) { return hasArrayAccess(*A); }) &&
         !isa<CXXForRangeStmt>(N.Source) &&
         !(N.Repeats && N.Repeats->isCall()) && !isFused(N);
}

/// Says where the loop \p N runs instead, and why. A statement that is no loop
/// has no \p Blocker, and gets no remark.
static void remark(Placement &Placed, Diag Id, const Node &N,
                   const std::optional<Obstacle> &Blocker) {
  if (Blocker)
    Placed.Remarks.push_back(
        {Id,
         N.Source->getBeginLoc(),
         {},
         {{Diag::Because, Blocker->Loc, {Blocker->reason()}}}});
}

static Placement launch(const Region &R, Kernel K) {
  Placement Placed;
  addChecks(Placed.Checks, K.Checks);
  if (const std::optional<Integer> Trips = constantTrips(R, K.Loops.Perfect);
      Trips && *Trips < LittleWork && K.hasNest() && !K.hasOutputs())
    Placed.Remarks.push_back({Diag::LittleWork,
                              K.Source->Source->getBeginLoc(),
                              {printInteger(*Trips)}});
  Placed.Root = makeLaunch(R, std::move(K));
  return Placed;
}

/// Keeps \p N on the host, and places each of its children.
static Placement placeChildren(Classification &Nests, const Node &N) {
  Placement Placed;
  std::vector<ProgramNode> Children;
  for (const Node &Child : N.Children) {
    Placement Own = place(Nests, Child);
    Children.push_back(std::move(Own.Root));
    addChecks(Placed.Checks, Own.Checks);
    llvm::append_range(Placed.Remarks, Own.Remarks);
    llvm::append_range(Placed.Obstacles, Own.Obstacles);
  }
  Placed.Root = makeHostControl(Nests.R, N, std::move(Children));
  return Placed;
}

/// A kernel that runs its outermost loop in order may have too few threads for
/// the loops inside. Those become the kernels instead, if that is much quicker.
static Placement launchOrHostLoop(Classification &Nests, Kernel K) {
  const Region &R = Nests.R;
  const Node &N = *K.Source;
  if (llvm::is_contained(K.parallelLoops(), &N) ||
      !hasLongLoop(Nests, Nests.perfectNestAt(N).body()) ||
      !canStayOnHost(R, N) || Nests.Rules.Schedule || Nests.Rules.IsOrdered)
    return launch(R, std::move(K));
  Placement Inner = placeChildren(Nests, N);
  const double Time = timeOf(R, Inner.Root);
  if (!Inner.Root.isParallel() || Time >= HostLoopShare * timeOf(R, K))
    return launch(R, std::move(K));
  Inner.Remarks.push_back({Diag::HostLoop, N.Source->getBeginLoc()});
  return Inner;
}

/// Whether the length of \p L changes by one in each iteration of \p Outer.
static bool shrinksOrGrows(const Loop &L, const Loop *Outer) {
  return L.Counter && Outer->Counter &&
         llvm::is_contained(
             {Poly(1), Poly(-1)},
             (L.High - L.Low).strideOf(Outer->Index).value_or(0));
}

bool culoom::isMinorPartOfStep(const Region &R, const Kernel &K) {
  const ArrayRef<const Loop *> Around = K.Source->Loops;
  const auto DepthOf = [&](const Access &A) {
    return A.Loops.size() - Around.size();
  };
  if (Around.empty() || !K.Memory.Histograms.empty() ||
      !K.Memory.Snapshots.empty() ||
      llvm::any_of(R.accesses(*K.Source),
                   [&](const Access &A) { return DepthOf(A) > 1; }))
    return false;
  return llvm::any_of(R.accesses(*Around.back()), [&](const Access &A) {
    const ArrayRef<const Loop *> Own =
        ArrayRef(A.Loops).drop_front(Around.size());
    return llvm::count_if(Own,
                          [&](const Loop *L) {
                            return L->Counter && constantTrips(R, *L).value_or(
                                                     FewTrips + 1) > FewTrips;
                          }) > 1 &&
           llvm::any_of(Own, [&](const Loop *L) {
             return shrinksOrGrows(*L, Around.back());
           });
  });
}

/// Whether \p K is one loop whose length changes by one from launch to launch,
/// as in a triangular solve. The loop is then no longer than the host loop, and
/// one block does better than a launch for each iteration.
static bool isTriangular(const Kernel &K) {
  if (K.hasOutputs() || K.Loops.Perfect.size() != 1 ||
      !K.Memory.Histograms.empty())
    return false;
  const Loop &L = *K.Source->Repeats;
  return llvm::any_of(K.Source->Loops, [&](const Loop *Outer) {
    return shrinksOrGrows(L, Outer);
  });
}

/// Whether \p N is better as one kernel than as its placed children, \p Inner.
/// Under a test that reads an array the children can't be launched at all.
static bool wantsOneKernel(const Region &R, const Node &N,
                           const Placement &Inner) {
  if (!Inner.Root.isParallel())
    return !N.Children.empty() && !canStayOnHost(R, N);
  if (N.Shape == Node::Block)
    return Inner.Root.kernels().size() > 1 &&
           llvm::all_of(Inner.Root.kernels(), [&](const Kernel &K) {
             return K.Source->Loops == N.Loops && isMinorPartOfStep(R, K);
           });
  return N.Shape == Node::Repeat &&
         llvm::all_of(Inner.Root.kernels(), [](const Kernel &K) {
           return !K.hasNest() || isTriangular(K);
         });
}

/// Runs the loops inside \p N in parallel from within one kernel.
static std::optional<Placement>
placeAsOneKernel(Classification &Nests, const Node &N,
                 const std::optional<Obstacle> &Blocker) {
  if (N.Shape == Node::Repeat)
    if (std::optional<Kernel> K = scheduleGridScan(Nests, N))
      return launch(Nests.R, std::move(*K));
  std::optional<Kernel> K = scheduleSingleBlock(Nests, N);
  if (!K)
    return std::nullopt;
  Placement Placed = launch(Nests.R, std::move(*K));
  remark(Placed, Diag::TeamLoop, N, Blocker);
  return Placed;
}

/// The first counted loop in \p N that walks an array, and may have many trips.
static const Loop *longLoopIn(const Region &R, const Node &N) {
  for (const Access &A : R.accesses(N))
    for (const Loop *L : llvm::drop_begin(A.Loops, N.Loops.size()))
      if (hasArrayAccess(A) && L->Counter &&
          constantTrips(R, *L).value_or(LittleWork) >= LittleWork)
        return L;
  return nullptr;
}

static Placement placeInOrder(const Region &R, const Node &N,
                              const std::optional<Obstacle> &Blocker) {
  if (!hasArrayAccess(R.accesses(N)))
    return {makeHostStmt(R, N)};
  Placement Placed{makeLaunch(R, scheduleSingleThread(N))};
  const Loop *Long = longLoopIn(R, N);
  if (!Long) {
    remark(Placed, Diag::SerialLoop, N, Blocker);
    return Placed;
  }
  Message &Said = Placed.Remarks.emplace_back(
      Message{Diag::LongSerialLoop,
              (N.Repeats ? N.Source : Long->Source)->getBeginLoc()});
  if (Blocker)
    Said.Notes.push_back({Diag::Because, Blocker->Loc, {Blocker->reason()}});
  return Placed;
}

/// Whether \p N is a generated loop around independent tiles.
static bool isWaveLoop(const Classification &Nests, const Node &N) {
  return N.Repeats &&
         llvm::any_of(Nests.Rules.Independent,
                      [&](const Loop *L) {
                        return !L->Outer.empty() &&
                               L->Outer.back() == N.Repeats;
                      }) &&
         llvm::any_of(Nests.R.ParallelTests, [&](const ParallelTest &Each) {
           return Each.Parallel &&
                  llvm::is_contained(Each.Parallel->children(), N.Source);
         });
}

/// Places a statement that is no parallel loop. If it is a loop, \p Blocker
/// says why. If \p MayScan, a scan is the last resort.
static Placement placeInside(Classification &Nests, const Node &N,
                             const std::optional<Obstacle> &Blocker,
                             bool MayScan) {
  const Region &R = Nests.R;
  Placement Inner = canStayOnHost(R, N) && !N.Children.empty()
                        ? placeChildren(Nests, N)
                        : Placement{makeHostStmt(R, N)};
  if (wantsOneKernel(R, N, Inner))
    if (std::optional<Placement> Whole = placeAsOneKernel(Nests, N, Blocker)) {
      // The checks of the dropped kernels stay, ahead of the new kernel's.
      addChecks(Inner.Checks, Whole->Checks);
      Whole->Checks = std::move(Inner.Checks);
      return std::move(*Whole);
    }
  // A refused region keeps its statements apart, for distribution to look at.
  if (Inner.Root.isParallel() || (N.Shape == Node::Block && &N == &R.Root)) {
    if (isWaveLoop(Nests, N))
      Inner.Remarks.push_back({Diag::Wavefront, N.Source->getBeginLoc()});
    else
      remark(Inner, Diag::HostLoop, N, Blocker);
    return Inner;
  }
  if (MayScan)
    if (std::optional<Kernel> K = scheduleGridScan(Nests, N))
      return launch(R, std::move(*K));
  Placement Placed = placeInOrder(
      R, N, Blocker || Inner.Obstacles.empty() ? Blocker : Inner.Obstacles[0]);
  if (Blocker)
    Placed.Obstacles.push_back(*Blocker);
  llvm::append_range(Placed.Obstacles, Inner.Obstacles);
  return Placed;
}

Placement culoom::place(Classification &Nests, const Node &N) {
  if (N.Shape != Node::Repeat)
    return placeInside(Nests, N, std::nullopt, /*MayScan=*/false);
  // A scan gives each iteration one thread, so long loops inside come first.
  const bool IsInnermost = Nests.isShareableLoop(N) &&
                           !hasLongLoop(Nests, Nests.perfectNestAt(N).body());
  std::variant<Kernel, Obstacle> Outcome = scheduleNest(Nests, N);
  if (auto *K = std::get_if<Kernel>(&Outcome))
    return launchOrHostLoop(Nests, std::move(*K));
  if (IsInnermost)
    if (std::optional<Kernel> K = scheduleGridScan(Nests, N))
      return launch(Nests.R, std::move(*K));
  return placeInside(Nests, N, std::get<Obstacle>(Outcome), !IsInnermost);
}
