//===- Kernels.cpp - From a loop nest to a kernel -------------------------===//
//
// The parallel loops of the outermost perfect nest move outwards, and are the
// kernel's outputs. Its teams then share the rest of that nest, or else the
// loops in its body. If there are none, or they are short, the parallel loops
// themselves are what the grid shares.
//
//===----------------------------------------------------------------------===//

#include "Planner.h"

using namespace clang;
using namespace culoom;

/// A loop this short is better unrolled in one thread.
static constexpr Integer FewTrips = 16;

bool Planner::isShort(const Nest &Loops) const {
  // A template's constants may be others next time.
  if (Rules.IsInTemplate && llvm::any_of(loopsOf(Loops), [](const Loop *L) {
        return !(L->High - L->Low).asConstant();
      }))
    return false;
  return Rules.Schedule.empty() &&
         constantTrips(R, Loops).value_or(FewTrips + 1) <= FewTrips;
}

static bool dependsOnOrder(ArrayRef<Accumulator> Accumulators) {
  return llvm::any_of(Accumulators, [](const Accumulator &Each) {
    return Each.Method != Accumulator::Plain;
  });
}

static std::vector<const Node *> preludesOf(const Chain &Whole, size_t From,
                                            size_t To = SIZE_MAX) {
  std::vector<const Node *> Statements;
  for (const auto &Each :
       ArrayRef(Whole.Preludes).take_front(To).drop_front(From))
    llvm::append_range(Statements, Each);
  return Statements;
}

static SharedLoop sharedLoop(const Chain &Whole, size_t From,
                             const Division &Split) {
  SharedLoop Result{Whole.Loops[From],
                    Split.Parallel,
                    Split.InOrder,
                    preludesOf(Whole, From),
                    &Whole.body(),
                    Split.Accumulators,
                    {}};
  llvm::copy_if(Whole.Loops, std::back_inserter(Result.Whole),
                [&](const Node *N) {
                  return llvm::is_contained(Split.Parallel, N) ||
                         llvm::is_contained(Split.InOrder, N);
                });
  if (Split.Parallel.empty()) {
    std::swap(Result.Loops, Result.Inner);
    Result.Accumulators.clear();
    Result.IsSerial = true;
  }
  for (Accumulator &Each : Result.Accumulators)
    Each.Position = Result.Loops;
  return Result;
}

/// Gives each total its position. Returns false if its updates have no common
/// one, or if it needs a walk in order, which only a shared loop has.
bool Planner::placeTotals(Kernel &K) const {
  for (Accumulator &Total : K.Totals) {
    if (Total.Method == Accumulator::Plain)
      continue;
    const auto Holder = [&](const Access *A) {
      return llvm::find_if(K.Shared, [&](const SharedLoop &Each) {
        return Each.Source->contains(*A);
      });
    };
    const auto First = Holder(Total.Target[0]);
    const auto IsElsewhere = [&](const Access *A) {
      return Holder(A) != First ||
             llvm::any_of(K.Shared, [&](const SharedLoop &Each) {
               return (A->Order < Each.Source->Begin) !=
                      (Total.Target[0]->Order < Each.Source->Begin);
             });
    };
    if (Total.Method == Accumulator::Restart ||
        Total.Method == Accumulator::Fold ||
        llvm::any_of(Total.Target, IsElsewhere))
      return false;
    Total.Position = K.Outputs;
    if (First != K.Shared.end())
      llvm::append_range(Total.Position, First->Loops);
  }
  return true;
}

bool Planner::shareRest(Kernel &K, const Chain &Whole, const Division &Outer,
                        std::vector<Check> &Checks) {
  // A copy of a range's element is declared where its own loop is dealt out.
  if (isShort(Outer.InOrder) || !Whole.Loops.back()->Repeats->Opening.empty())
    return false;
  const size_t From =
      llvm::find(Whole.Loops, Outer.InOrder.front()) - Whole.Loops.begin();
  K.Prelude = preludesOf(Whole, 0, From);
  K.Cells = cellsOf(*K.Source, K.Outputs, K.Source, Checks);
  const Division Inner =
      divide(Outer.InOrder, *K.Source, K.Outputs, K.Cells, K.Totals);
  llvm::append_range(Checks, Inner.Checks);
  K.Shared = {sharedLoop(Whole, From, Inner)};
  K.Splits = true;
  return true;
}

bool Planner::shareInnerLoops(Kernel &K, const Chain &Whole,
                              std::vector<Check> &Checks) {
  K.Body = &Whole.body();
  K.Prelude = preludesOf(Whole, 0);
  std::vector<Chain> Candidates;
  std::vector<const Node *> Loops;
  for (const Node &Each : K.Body->statements()) {
    if (Each.Shape != Node::Repeat || whyNotShareable(Each))
      continue;
    const Chain Inner = chainAt(Each);
    // Each thread has its own copy of a local array and of a counter.
    const bool WritesOwnCopy =
        llvm::any_of(R.accesses(Each),
                     [&](const Access &A) {
                       return A.IsWrite && A.Var->IsArray &&
                              A.Var->From == Variable::Local &&
                              A.Var->DeclaredAt < Each.Begin;
                     }) ||
        llvm::any_of(Inner.Loops, [&](const Node *N) {
          return R.isLiveAfter(*N->Repeats->Counter, Each);
        });
    if (WritesOwnCopy || isShort(Inner.Loops))
      continue;
    Candidates.push_back(Inner);
    Loops.push_back(&Each);
  }
  // After a `continue` nothing would store a cell.
  if (Whole.Loops.back()->Repeats->Continues.empty())
    K.Cells = cellsOf(*K.Source, K.Outputs, Loops, Checks);

  for (const Chain &Inner : Candidates) {
    const Division Split =
        divide(Inner.Loops, *K.Source, K.Outputs, K.Cells, K.Totals);
    llvm::append_range(Checks, Split.Checks);
    K.Shared.push_back(sharedLoop(Inner, 0, Split));
  }
  if (!llvm::all_of(K.Shared, std::mem_fn(&SharedLoop::IsSerial)))
    std::erase_if(K.Shared, std::mem_fn(&SharedLoop::IsSerial));
  return !K.Shared.empty() && assignRunners(K, Checks);
}

/// Decides who runs each statement of an output's body. Returns false if one
/// statement would need both the leader alone and everyone.
bool Planner::assignRunners(Kernel &K, std::vector<Check> &Checks) {
  const auto IsKept = [&](const Access &A) {
    return llvm::any_of(llvm::concat<Cell>(K.Cells, K.TotalCells),
                        [&](const Cell &Each) {
                          return llvm::is_contained(Each.Accesses, &A);
                        });
  };
  const auto IsMemory = [&](const Access &A) {
    return A.Var->IsArray && A.Var->From != Variable::Local && !IsKept(A);
  };
  const auto IsTotal = [&](const Access &A) {
    return llvm::any_of(K.Totals, [&](const Accumulator &Each) {
      return llvm::is_contained(Each.Target, &A) ||
             llvm::any_of(Each.Payload, [&](const Access *Along) {
               return Along->hasSameTarget(A);
             });
    });
  };
  const Node *Last = K.Shared.back().Source;
  const bool IsSerial = K.Shared.back().IsSerial;
  for (const Node &Each : K.Body->statements()) {
    Segment &Part = K.Segments.emplace_back(&Each);
    const ArrayRef<Access> Own = R.accesses(Each);
    if (std::ranges::find(K.Shared, &Each, &SharedLoop::Source) !=
        K.Shared.end())
      Part.RunBy = Segment::Team;
    else if (&Each > Last || llvm::any_of(Own, [&](const Access &A) {
               return A.IsWrite && (IsMemory(A) || IsTotal(A));
             }))
      Part.RunBy = Segment::Leader;
    if (Part.RunBy == Segment::Leader && &Each < Last &&
        (isa<DeclStmt>(Each.Source) ||
         anySubStmt(
             *Each.Source,
             [&](const Stmt &Inner) {
               return K.Chain.back()->Repeats->Continues.contains(&Inner);
             }) ||
         llvm::any_of(
             Own,
             [&](const Access &A) {
               const bool IsInside = A.Var->From == Variable::Local &&
                                     A.Var->DeclaredAt >= Each.Begin;
               return A.IsWrite && !IsMemory(A) && !IsInside &&
                      (IsTotal(A)
                           ? !A.PartOf
                           : A.Var->IsArray || R.isLiveAfter(*A.Var, Each));
             })))
      return false;

    for (const Access &A : Own)
      for (const Access &Earlier : R.accesses(K.Source->Begin, Each.Begin)) {
        if (IsSerial || Part.NeedsSync || !IsMemory(A) || !IsMemory(Earlier) ||
            !(A.IsWrite || Earlier.IsWrite))
          continue;

        const Meeting Found =
            Ask.canMeet(A, Earlier, *K.Source, loopsOf(K.Outputs), nullptr);
        Part.NeedsSync = Found.IsPossible;
        llvm::append_range(Checks, Found.Checks);
      }
  }
  // Blocks can't wait for each other, but the last to finish can go on.
  K.Splits = K.Shared.size() == 1 &&
             llvm::none_of(K.Segments, [&](const Segment &Part) {
               return Part.NeedsSync &&
                      (Part.Source <= Last || K.Shared[0].Accumulators.empty());
             });
  return true;
}

void Planner::shareAll(Kernel &K, const Chain &Whole, const Division &Outer) {
  Kernel Flat;
  Flat.Source = K.Source;
  Flat.Chain = K.Chain;
  Flat.Cells = K.TotalCells;
  Flat.Shared = {sharedLoop(Whole, 0, Outer)};
  Flat.Splits = true;
  K = std::move(Flat);
}

std::optional<Kernel> Planner::plan(const Node &Top, std::vector<Check> &Checks,
                                    Message &Obstacle) {
  std::optional<Message> Unfit = whyNotShareable(Top);
  if (!Unfit && !hasMovableHeader(Top, Top, /*MayLoad=*/false))
    Unfit = {Diag::NotCounted,
             Top.Source->getBeginLoc(),
             {"it reads its bound from an array, which may be on the device"}};
  if (Unfit) {
    Obstacle = *Unfit;
    return std::nullopt;
  }
  const Chain Whole = chainAt(Top);
  std::vector<Check> Needed;
  Kernel K;
  K.Source = &Top;
  K.Chain = Whole.Loops;
  Promoted = {};
  K.TotalCells = cellsOf(Top, {}, &Top, Needed);
  const Division Outer = divide(Whole.Loops, Top, {}, K.TotalCells, {});
  if (Outer.Parallel.empty()) {
    Obstacle = *Outer.Obstacle;
    return std::nullopt;
  }
  llvm::append_range(Needed, Outer.Checks);
  K.Outputs = Outer.Parallel;
  K.Totals = Outer.Accumulators;
  Promoted = K.TotalCells;

  // The checks of an attempt that fails are dropped with it.
  std::vector<Check> Inner;
  const bool KeepsOrder = dependsOnOrder(K.Totals);
  if (!KeepsOrder)
    orderByStride(K.Outputs, Top);
  const auto Finish = [&] {
    for (SharedLoop &Each : K.Shared) {
      if (!KeepsOrder && !Each.IsSerial && !dependsOnOrder(Each.Accumulators))
        orderByStride(Each.Loops, *Each.Source);
      Each.IsUniform = Each.Source->Guard == Top.Guard &&
                       llvm::all_of(Each.Loops, [&](const Node *N) {
                         return hasMovableHeader(*N, Top, /*MayLoad=*/false);
                       });
      findStreams(K, Each, Inner);
    }
    return chooseTeams(K);
  };
  const bool HasTeams =
      (Outer.InOrder.empty() ? shareInnerLoops(K, Whole, Inner)
                             : shareRest(K, Whole, Outer, Inner)) &&
      placeTotals(K) && Finish();
  if (!HasTeams) {
    Inner.clear();
    shareAll(K, Whole, Outer);
    Finish();
  }
  for (const Check &Each : llvm::concat<Check>(Needed, Inner))
    if (!llvm::is_contained(Checks, Each))
      Checks.push_back(Each);
  Made = Checks;
  return K;
}
