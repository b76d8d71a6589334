//===- Snapshots.cpp - Reads ahead of the writes --------------------------===//
//
// Node splitting removes an anti-dependence. In
//
//   for (i = 0; i < n - 1; ++i) v[i] = v[i + 1] - v[i];
//
// no store comes before a read of `v[i + 1]`, so a copy of the array serves it.
//
//===----------------------------------------------------------------------===//

#include "Classify/Snapshots.h"
#include "Plan/Rematerialize.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

/// The loops from \p Top inwards that are around both accesses.
static ArrayRef<const Loop *>
commonLoops(const Access &First, const Access &Second, const Node &Top) {
  return ArrayRef(First.Loops)
      .take_front(std::ranges::mismatch(First.Loops, Second.Loops).in1 -
                  First.Loops.begin())
      .drop_front(Top.Loops.size());
}

/// The checks under which no run of \p First comes before a run of \p Second on
/// the same element, in another iteration of the \p Loops.
static std::optional<std::vector<Check>>
whenNeverBefore(DependenceAnalysis &Deps, const Access &First,
                const Access &Second, const Node &Top,
                ArrayRef<const Loop *> Loops) {
  std::vector<Check> Checks;
  for (const auto [Level, L] : llvm::enumerate(Loops)) {
    const DependenceResult Found =
        Deps.mayDepend(First, Second, Top, Loops.take_front(Level),
                       L->Counter ? L : nullptr, L->Counter);
    if (Found.IsPossible)
      return std::nullopt;
    addChecks(Checks, Found.Checks);
  }
  return Checks;
}

/// The condition under which \p Read needs the copy. Nothing if a copy can't
/// serve it.
static std::optional<Poly> whenNeeded(Classification &Nests, const Node &Top,
                                      const Access &Read,
                                      ArrayRef<Access> Writes,
                                      std::vector<Check> &Checks) {
  Algebra &Math = Nests.R.Math;
  Poly IsNeeded = 0;
  for (const Access &Write : Writes) {
    const ArrayRef<const Loop *> Loops = commonLoops(Write, Read, Top);
    const auto NoFlow = whenNeverBefore(Nests.Deps, Write, Read, Top, Loops);
    const DependenceResult Within =
        Write.Order < Read.Order
            ? Nests.Deps.mayDepend(Write, Read, Top, Loops, nullptr)
            : DependenceResult{false};
    if (!NoFlow || Within.IsPossible)
      return std::nullopt;
    addChecks(Checks, *NoFlow);
    addChecks(Checks, Within.Checks);
    const auto NoAnti = whenNeverBefore(
        Nests.Deps, Read, Write, Top,
        Loops.take_front(Nests.perfectNestAt(Top).Loops.size()));
    if (!NoAnti) {
      IsNeeded = 1;
      continue;
    }
    for (const Check &Each : *NoAnti)
      if (!llvm::is_contained(Checks, Each))
        IsNeeded = Math.either(IsNeeded, Math.negate(Each.Holds));
  }
  return IsNeeded;
}

/// Bounds on the subscripts of \p Reads in one run of \p Top.
static std::optional<Interval>
boundsOf(const Region &R, const AccessGroup &Reads, const Node &Top) {
  std::optional<Interval> All;
  for (const Access *A : Reads) {
    Interval Own{A->Offset, A->Offset};
    for (const Loop *L : ArrayRef(A->Loops).drop_front(Top.Loops.size())) {
      const std::optional<Poly> Stride =
          L->Counter ? A->Offset.strideOf(L->Index) : std::nullopt;
      if (!Stride)
        return std::nullopt;
      const Poly Term = *Stride * Poly(L->Index);
      Own.Low =
          Own.Low - Term + R.Math.min(*Stride * L->Low, *Stride * L->High);
      Own.High =
          Own.High - Term + R.Math.max(*Stride * L->Low, *Stride * L->High);
    }
    All = All ? Interval{R.Math.min(All->Low, Own.Low),
                         R.Math.max(All->High, Own.High)}
              : Own;
  }
  const auto IsOnHost = [&](const Poly &Value) {
    return isSpellable(Value) && !Value.variesIn(Top.Repeats) &&
           !Value.mentions([&](const Atom &Part) {
             return llvm::any_of(Part.Loops, [&](const Loop *L) {
               return !llvm::is_contained(Top.Loops, L);
             });
           });
  };
  return IsOnHost(All->Low) && IsOnHost(All->High) ? All : std::nullopt;
}

std::vector<Snapshot> culoom::findSnapshots(Classification &Nests,
                                            const Node &Top, bool OnlyLags,
                                            std::vector<Check> &Checks) {
  // Each read is compared with each write.
  constexpr size_t MaxAccesses = 64;
  const Region &R = Nests.R;
  std::vector<Snapshot> Found;
  for (const Variable &Var : R.Variables) {
    if (!Var.IsArray || !Var.Writes || Var.From != Variable::Captured ||
        Var.Table || !Var.Alternates.empty() || Var.MustStayInPlace)
      continue;
    const AccessGroup All = accessesTo(R, Var, Top);
    if (All.size() > MaxAccesses || llvm::any_of(All, [](const Access *A) {
          return A->Offset.dependsOnData();
        }))
      continue;
    std::vector<Access> Writes;
    for (const Access *Each : writesOf(All))
      Writes.push_back(*Each);
    // No copy removes an output dependence.
    if (Top.Repeats && llvm::any_of(Writes, [&](const Access &Each) {
          return Nests.Deps.mayDepend(Each, Each, Top, {}, Top.Repeats)
              .IsPossible;
        }))
      continue;
    Snapshot Own{{}, 0};
    for (const Access *Read : All) {
      if (!Read->IsDirect || Read->Source->refersToBitField() ||
          std::ranges::find(Writes, Read->Source, &Access::Source) !=
              Writes.end() ||
          (OnlyLags && llvm::any_of(Writes, [&](const Access &Write) {
             return !(Write.Offset - Read->Offset).isKnown();
           })))
        continue;
      std::vector<Check> Needed;
      const Poly IsNeeded =
          whenNeeded(Nests, Top, *Read, Writes, Needed).value_or(0);
      if (IsNeeded == 0)
        continue;
      addChecks(Checks, Needed);
      Own.Reads.push_back(Read);
      Own.IsNeeded = R.Math.either(Own.IsNeeded, IsNeeded);
    }
    if (Own.Reads.empty())
      continue;
    Own.Bounds = boundsOf(R, Own.Reads, Top);
    Found.push_back(std::move(Own));
  }
  return Found;
}
