//===- Compaction.cpp - Arrays that a running count subscripts ------------===//
//
// Dependence testing for monotonic variables. A count that only grows has a
// different value at each of its steps, so these writes never collide:
//
//   if (keep(x[i])) y[n++] = x[i];
//   if (keep(x[i])) { y[n] = i; y[n + 1] = x[i]; n += 2; }
//   if (keep(y[i])) y[n++] = y[i];             in place: n is at most i
//
//===----------------------------------------------------------------------===//

#include "Classify/Scans.h"
#include "culoom/Analysis/Interval.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

namespace {

/// An integer or a pointer that a loop only increases, by constants.
struct RunningCount {
  /// The innermost loop of the scan.
  const Loop &In;
  AccessGroup Steps;
  /// The sum of the steps' constants.
  Integer Growth;
  /// Its value before the loop, and the unknown that stands for its value at
  /// the start of an iteration.
  Poly Entry, Current;
};

} // namespace

/// A count can't wrap, since it subscripts an array.
static Poly unwrapped(const Region &R, const Poly &Value) {
  return R.Math.substitute(Value, [&](const Atom &Part) -> std::optional<Poly> {
    if (Part.Op == Atom::Wrap && Part.Range->High >= INT32_MAX &&
        Part.DependsOnData)
      return unwrapped(R, Part.Operands[0]);
    return std::nullopt;
  });
}

/// What \p Step adds to its count, if that is a constant. Otherwise 0.
static Integer growthOf(const Region &R, const Access &Step) {
  if (Step.PartOf->Growth || !Step.Before || !Step.After ||
      !Step.Type->isIntegerType())
    return Step.PartOf->Growth;
  return unwrapped(R, *Step.After - *Step.Before).asConstant().value_or(0);
}

static bool implies(const Poly &Guard, const Poly &Other) {
  return llvm::all_of(conjuncts(Other), [&](const Poly &Part) {
    return llvm::is_contained(conjuncts(Guard), Part);
  });
}

static std::optional<RunningCount>
matchCount(const Region &R, const Accumulator &Count, const Loop &In) {
  const auto Carried = In.Carried.find(Count.Target[0]->Var);
  if (Carried == In.Carried.end() || Count.Method != Accumulator::Plain)
    return std::nullopt;
  RunningCount Result{In, writesOf(Count.Target), 0, Carried->second.first,
                      Carried->second.second};
  // A narrow count could wrap, and repeat a value.
  const QualType Type = Result.Steps[0]->Type;
  if (!Type->isPointerType() && R.Context->getTypeSize(Type) < 32)
    return std::nullopt;
  for (const Access *Step : Result.Steps) {
    if (growthOf(R, *Step) <= 0)
      return std::nullopt;
    Result.Growth += growthOf(R, *Step);
  }
  return Result;
}

/// Whether \p A is `out[n++]` or `*p++`. Each such access has an element of its
/// own, wherever it stands.
static bool isAppend(const Access &A, const RunningCount &Count) {
  if (!A.Source || !A.Calls.empty())
    return false;
  const Expr *Element = A.Source;
  while (const auto *Member = dyn_cast<MemberExpr>(Element))
    Element = Member->getBase()->IgnoreParenImpCasts();
  const Stmt *Index = nullptr;
  for (const Stmt *Child : Element->children())
    Index = cast<Expr>(Child)->IgnoreParenImpCasts();
  const auto *Step = dyn_cast_or_null<UnaryOperator>(Index);
  if (!Step || !Step->isPostfix() ||
      std::ranges::find(Count.Steps, Step, &Access::Writer) ==
          Count.Steps.end())
    return false;
  // The base must be the array itself, and not a pointer that moves in it.
  const Expr *Base = nullptr;
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Element))
    Base = Subscript->getBase();
  else if (const auto *Call = dyn_cast<CallExpr>(Element);
           Call && Call->getNumArgs() == 2)
    Base = Call->getArg(0);
  return Base ? A.Var->Mentions.contains(Base->IgnoreParenImpCasts())
              : isa<UnaryOperator>(Element);
}

/// The check under which the writes \p Counted trail the \p Reads of the same
/// array. A tile loads its batch before any later tile writes, and the count
/// grows no faster than the reads advance. An iteration may overwrite its own
/// element, so it must read first.
static std::optional<Check> whenTrailing(const Region &R,
                                         const RunningCount &Count,
                                         const AccessGroup &Counted,
                                         const AccessGroup &Reads,
                                         ArrayRef<BatchedAccess> Batches) {
  const Loop &L = Count.In;
  const Poly First = R.Math.substitute(Reads[0]->Offset, L.Index, L.Low);
  const bool IsBatched = llvm::any_of(Batches, [&](const BatchedAccess &Each) {
    return Each.Accesses == Reads && !Each.Writes;
  });
  if (!IsBatched || stepOf(*Reads[0], L) != 1 || L.IndexFalls ||
      Count.Growth > 1 || Count.Steps[0]->Loops.back() != &L ||
      !Count.Entry.isKnown() || !First.isKnown() ||
      !llvm::all_of(Counted, [&](const Access *A) {
        return A->IsWrite && A->Offset == Count.Current &&
               A->Order > Reads.back()->Order;
      }))
    return std::nullopt;
  return Check{R.Math.atLeast(First, Count.Entry),
               Reads[0]->Var->Spelling +
                   " is written ahead of where it is read"};
}

/// Whether each of \p Accesses lies among the values that one step passes over,
/// as in `++n; y[n] = a; if (c) { ++n; y[n] = b; }`. No two steps pass over the
/// same value.
static bool followSteps(const Region &R, const RunningCount &Count,
                        const AccessGroup &Accesses) {
  const auto AreWithin = [&](const Poly &Base) {
    return Base.isKnown() && llvm::all_of(Accesses, [&](const Access *A) {
             return llvm::any_of(Count.Steps, [&](const Access *Step) {
               const Integer Place =
                   unwrapped(R, A->Offset - Base - *Step->Before)
                       .asConstant()
                       .value_or(-1);
               return Place >= 0 && Place < growthOf(R, *Step) &&
                      implies(A->Guard, Step->Guard) &&
                      ArrayRef(A->Loops).take_front(Step->Loops.size()) ==
                          ArrayRef(Step->Loops);
             });
           });
  };
  if (!Count.Steps[0]->Type->isIntegerType() ||
      !llvm::all_of(Count.Steps, [](const Access *Step) {
        return Step->Before.has_value();
      }))
    return false;
  // The access with the lowest place gives the base.
  return llvm::any_of(Accesses, [&](const Access *A) {
    return llvm::any_of(Count.Steps, [&](const Access *Step) {
      return AreWithin(unwrapped(R, A->Offset - *Step->Before));
    });
  });
}

/// Whether an iteration takes all of the count's steps or none, once each.
static bool stepsTogether(const RunningCount &Count) {
  return llvm::all_of(Count.Steps, [&](const Access *A) {
    return A->Guard == Count.Steps[0]->Guard && A->Loops.back() == &Count.In;
  });
}

/// An iteration that takes the steps has a count of its own, as it has a
/// counter of its own. So this puts Growth times the counter in the count's
/// place, which makes \p Counted fit for a dependence test.
static std::optional<std::vector<Access>>
withCounterForCount(const Region &R, const RunningCount &Count,
                    const AccessGroup &Counted, const Nest &Loops) {
  const Loop &L = Count.In;
  const auto Unwrap = [&](const Atom &Part) -> std::optional<Poly> {
    if (Part.Op == Atom::Wrap &&
        (Part.Operands[0] - Count.Current).asConstant())
      return Part.Operands[0];
    return std::nullopt;
  };
  std::vector<Access> Affine;
  for (const Access *A : Counted) {
    Access &Own = Affine.emplace_back(*A);
    Own.Offset =
        R.Math.substitute(R.Math.substitute(A->Offset, Unwrap),
                          Count.Current.asAtom(), Poly(L.Index) * Count.Growth);
    Own.Guard = 1;
    const Poly Rest = R.Math.substitute(A->Offset, Count.Current.asAtom(), 0);
    if (!implies(A->Guard, Count.Steps[0]->Guard) || L.Stride != 1 ||
        !Own.Offset.strideOf(L.Index) ||
        Own.Offset.strideOf(L.Index) != Affine[0].Offset.strideOf(L.Index) ||
        llvm::any_of(Loops,
                     [&](const Node *N) { return Rest.variesIn(N->Repeats); }))
      return std::nullopt;
  }
  return Affine;
}

/// Whether one iteration's elements in \p Affine may reach the next
/// iteration's.
static bool outgrowsStride(const Region &R, ArrayRef<Access> Affine,
                           const Loop &L) {
  const auto Within = [&](const Access &A) {
    return intervalOf(R, R.Math.substitute(A.Offset, L.Index, 0));
  };
  for (const Access &First : Affine)
    for (const Access &Second : Affine) {
      const Poly Slack = *First.Offset.strideOf(L.Index) -
                         (Within(First).High - Within(Second).Low);
      if (Slack.asConstant().value_or(0) <= 0)
        return true;
    }
  return false;
}

static bool areDisjoint(Classification &Nests, const RunningCount &Count,
                        const AccessGroup &Counted, const Nest &Loops,
                        std::vector<Check> &Checks) {
  const std::optional<std::vector<Access>> Affine =
      withCounterForCount(Nests.R, Count, Counted, Loops);
  // In a nest the count outgrows the last loop's range, which the dependence
  // test relies on. So each iteration must keep within its own stride.
  return Affine &&
         !(Loops.size() > 1 && outgrowsStride(Nests.R, *Affine, Count.In)) &&
         !findConflictAmong(Nests,
                            llvm::to_vector(llvm::make_pointer_range(*Affine)),
                            Count.In, *Loops.back(), {}, Checks);
}

Compaction culoom::proveCompaction(Classification &Nests,
                                   const ScanCandidate &Found,
                                   const AccessGroup &Accesses,
                                   ArrayRef<BatchedAccess> Batches,
                                   std::vector<Check> &Checks) {
  for (const Accumulator &Each : Found.Accumulators) {
    const std::optional<RunningCount> Count =
        matchCount(Nests.R, Each, *Found.Loops.back()->Repeats);
    if (!Count)
      continue;
    if (!stepsTogether(*Count) && followSteps(Nests.R, *Count, Accesses))
      return Compaction::Disjoint;
    const auto IsAppend = [&](const Access *A) { return isAppend(*A, *Count); };
    const auto IsCount = [&](const Atom &Part) {
      return Poly(&Part) == Count->Current;
    };
    AccessGroup Counted, Others;
    for (const Access *A : Accesses)
      (IsAppend(A) || A->Offset.mentions(IsCount) ? Counted : Others)
          .push_back(A);

    const std::optional<Check> Trails =
        Others.empty()
            ? std::nullopt
            : whenTrailing(Nests.R, *Count, Counted, Others, Batches);
    const bool OnlyAppends = llvm::all_of(Counted, IsAppend);
    if ((!Others.empty() && !Trails) ||
        (!OnlyAppends && !stepsTogether(*Count)))
      continue;
    if (Trails)
      Checks.push_back(*Trails);
    if (!OnlyAppends &&
        !areDisjoint(Nests, *Count, Counted, Found.Loops, Checks))
      return Compaction::Unproved;
    return Trails ? Compaction::InPlace : Compaction::Disjoint;
  }
  return Compaction::Unproved;
}
