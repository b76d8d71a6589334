//===- Dependence.cpp - Dependence testing --------------------------------===//
//
// An exact test on delinearized subscripts: isl decides whether two statement
// instances can have equal indices. Where the answer depends on the run-time
// sizes, the sizes with a dependence become a run-time check, as in loop
// versioning, provided that ordinary sizes pass it.
//
//===----------------------------------------------------------------------===//

#include "Delinearize.h"
#include "UniformSets.h"
#include "culoom/Model/Division.h"
#include "clang/AST/Decl.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace culoom;

DependenceAnalysis::DependenceAnalysis(const Region &R,
                                       llvm::ArrayRef<const Loop *> Independent)
    : R(R), Independent(Independent), Sets(std::make_unique<Solver>(R)),
      Subscripts(std::make_unique<Delinearizer>(*Sets)) {}
DependenceAnalysis::~DependenceAnalysis() = default;

/// Members of a union share their bytes, and neighbouring bit-fields may.
static bool areDifferentMembers(const Access &First, const Access &Second) {
  for (const auto &[Left, Right] : llvm::zip(First.Path, Second.Path))
    if (Left != Right)
      return !Left->getParent()->isUnion() && !Left->isBitField();
  return false;
}

/// A call of the runtime's \p Function with a box.
static Poly testOfBox(Algebra &Math, llvm::StringRef Function,
                      llvm::ArrayRef<Axis> Axes) {
  Atom Test{Atom::Foreign, {}, "", Limits{0, 1}};
  for (const Axis &Each : Axes) {
    const size_t Next = Test.Operands.size();
    Test.Text += std::string(Next ? ", " : "") + "{$" + std::to_string(Next) +
                 ", {$" + std::to_string(Next + 1) + ", $" +
                 std::to_string(Next + 2) + "}}";
    Test.Operands.insert(Test.Operands.end(),
                         {Each.Stride, Each.Low, Each.High});
  }
  Test.Text = "culoom::" + Function.str() + "({" + Test.Text + "})";
  return Math.unique(Test);
}

/// The condition that different indices are different elements, over both
/// accesses' boxes. It fails for `a[i * n + j]` if j can reach n. Nothing if
/// the innermost index has no bounds.
static std::optional<Poly> isOneToOne(Algebra &Math, Delinearizer &Subscripts,
                                      const Layout &Shape, const Access &First,
                                      llvm::ArrayRef<Poly> FirstIndices,
                                      const Access &Second,
                                      llvm::ArrayRef<Poly> SecondIndices) {
  if (Shape.Strides.size() == 1 ||
      (First.Var->Table && Shape.Strides.size() == 2 &&
       Shape.Strides[0] == rowPitch(Math)))
    return 1;
  const BoundingBox &Left =
      Subscripts.boxOf(FirstIndices, Shape, First.Guard, First.Loops);
  const BoundingBox &Right =
      Subscripts.boxOf(SecondIndices, Shape, Second.Guard, Second.Loops);
  if (Left.Happens == 0 || Right.Happens == 0)
    return 1;
  if (!Left.IsBounded.back() || !Right.IsBounded.back())
    return std::nullopt;
  std::vector<Axis> Hull;
  for (const auto &[Own, Other] : llvm::zip(Left.Axes, Right.Axes)) {
    const Poly Low = Math.min(Own.Low, Other.Low),
               High = Math.max(Own.High, Other.High);
    if (Low != High)
      Hull.push_back({Own.Stride, Low, High});
  }
  // Rows that are exactly as long as they are apart need no check.
  bool IsDense = true;
  Poly Reach = 1;
  for (const Axis &Each : llvm::reverse(Hull)) {
    IsDense &= Each.Stride == Reach;
    Reach = Reach * (Each.High - Each.Low + 1);
  }
  if (IsDense)
    return 1;
  return Math.either(Math.negate(Math.both(Left.Happens, Right.Happens)),
                     testOfBox(Math, "isOneToOne", Hull));
}

/// The condition that the two accesses' boxes share no element at all, as the
/// sections of packed records do: `qkv[t * pitch + h * size + i]` and the same
/// plus `width`. Their common box wouldn't be one to one.
static Poly areApart(Algebra &Math, Delinearizer &Subscripts,
                     const Layout &Shape, const Access &First,
                     llvm::ArrayRef<Poly> FirstIndices, const Access &Second,
                     llvm::ArrayRef<Poly> SecondIndices) {
  // A few elements further on is a neighbour, and no other section.
  constexpr Integer Near = 3;
  const Poly Gap = invariantPart(First.Offset - Second.Offset);
  if (Shape.Strides.size() == 1 || First.Var->Table ||
      (Gap.asConstant() && magnitude(*Gap.asConstant()) <= Near))
    return 0;
  const BoundingBox &Left =
      Subscripts.boxOf(FirstIndices, Shape, First.Guard, First.Loops);
  const BoundingBox &Right =
      Subscripts.boxOf(SecondIndices, Shape, Second.Guard, Second.Loops);
  if (Left.Happens == 0 || Right.Happens == 0 ||
      llvm::is_contained(Left.IsBounded, false) ||
      llvm::is_contained(Right.IsBounded, false))
    return 0;
  std::vector<Axis> Differences;
  for (const auto &[Own, Other] : llvm::zip(Left.Axes, Right.Axes))
    Differences.push_back(
        {Own.Stride, Own.Low - Other.High, Own.High - Other.Low});
  return testOfBox(Math, "isNeverZero", Differences);
}

/// `i / n` and `i % n` aren't affine, but together they determine i.
static Set divisionFacts(Solver &Sets, const Poly &Offset, Instance &Left,
                         Instance &Right) {
  Set Facts = Sets.universe();
  Offset.hasAtom([&](const Atom &A) {
    if (A.Op != Atom::Remainder)
      return false;
    const auto Same = [&](const Poly &P) {
      return equal(Sets.lower(P, Left), Sets.lower(P, Right));
    };
    const Set Differ =
        (Same(Poly(&A)) & Same(Sets.R.Math.apply(Atom::Quotient, A.Operands)) &
         Same(A.Operands[1])) -
        Same(A.Operands[0]);
    Facts = Facts - Differ;
    return false;
  });
  return Facts;
}

/// The sizes that the nest was written for: each loop has several iterations,
/// and \p Across as many as it can. `a[i] = a[i - 1]` is independent for n = 1,
/// but a check that only such sizes pass would hide a refusal.
static Set typicalSizes(Solver &Sets, const Set &Both, const Access &First,
                        const Access &Second, const Loop *Across,
                        Instance &Left, Instance &Right) {
  Set Typical = Both;
  const auto Prefer = [&](const Set &Wish) {
    const Set Narrower = Typical & Wish;
    if (isProvedOccupied(Narrower & Sets.possible(Narrower, true)))
      Typical = Narrower;
  };
  for (const Access *A : {&First, &Second})
    for (const Loop *L : A->Loops)
      if (L->Counter && L->Low.isKnown() && L->High.isKnown())
        Prefer(atLeast(Sets.lower(L->High, Left),
                       Sets.lower(L->Low + L->Stride, Left)));
  // A triangle needs more than that to show its shape.
  for (const Access *A : {&First, &Second})
    for (const Loop *L : A->Loops)
      if (L->Counter && L->Low.isKnown() && L->High.isKnown() &&
          llvm::any_of(A->Loops, [&](const Loop *Inner) {
            return Inner->Low.variesIn(L) || Inner->High.variesIn(L);
          }))
        Prefer(atLeast(Sets.lower(L->High, Left),
                       Sets.lower(L->Low + 32 * L->Stride, Left)));
  // Within one outer iteration, a strided loop that starts at the outer
  // counter has several iterations too.
  for (const Loop *L : First.Loops)
    if (!Across && L->Counter && L->Stride > 1 && !L->Low.isKnown() &&
        !(L->High - L->Low).dependsOnData())
      Prefer(atLeast(Sets.lower(L->High, Left),
                     Sets.lower(L->Low + L->Stride, Left)));
  if (Across) {
    const Poly Index(Across->Index);
    Prefer(
        atLeast(Sets.lower(Index, Left), Sets.lower(Index + (1 << 20), Right)) |
        atLeast(Sets.lower(Index, Right), Sets.lower(Index + (1 << 20), Left)));
  }
  return Sets.eliminate(Typical);
}

/// The terms that both subscripts have, and that don't vary outside the \p
/// Fixed loops.
static Poly commonTerms(const Poly &First, const Poly &Second,
                        llvm::ArrayRef<const Loop *> Fixed) {
  Poly Common;
  for (const auto &[Factors, Coefficient] : First.terms())
    if (const auto Other = Second.terms().find(Factors);
        Other != Second.terms().end() && Other->second == Coefficient &&
        llvm::all_of(Factors, [&](const Atom *A) {
          return llvm::all_of(A->Loops, [&](const Loop *L) {
            return llvm::is_contained(Fixed, L);
          });
        }))
      Common = std::move(Common) + Poly(Factors, Coefficient);
  return Common;
}

/// Whether the iterations of \p Across differ, for \p A, only in a condition on
/// data. They then meet, which isl is slow to find in a deep nest.
static bool isRepeatedBy(const Access &A, const Loop &Across) {
  const Poly Length = Across.High - Across.Low;
  const auto IsCounter = [&](const Atom &Each) {
    return &Each == Across.Index;
  };
  return A.Guard.dependsOnData() && !A.Guard.hasAtom(IsCounter) &&
         !A.Offset.variesIn(&Across) &&
         (Length.dependsOnData() ||
          Length.asConstant().value_or(0) >= Across.Stride) &&
         llvm::none_of(A.Loops, [&](const Loop *L) {
           return A.Offset.variesIn(L) &&
                  !(L->Low.isKnown() && L->High.isKnown());
         });
}

DependenceResult DependenceAnalysis::mayDepend(
    const Access &First, const Access &Second, const Node &Scope,
    llvm::ArrayRef<const Loop *> Same, const Loop *Across, bool IsOrdered) {
  if (First.Var != Second.Var || areDifferentMembers(First, Second))
    return {false};
  if (!First.Var->IsArray)
    return {true};

  std::vector<const Loop *> Shared = Scope.Loops;
  llvm::append_range(Shared, Same);
  // Only one iteration of an independent loop can hold both accesses. The
  // loop's stride is then no part of the question, nor of its checks.
  bool IsAsserted = false;
  if (First.Var->From == Variable::Captured &&
      (First.IsWrite || Second.IsWrite))
    for (const auto [L, Other] : llvm::zip(First.Loops, Second.Loops)) {
      const bool IsShared = llvm::is_contained(Shared, L),
                 IsIndependent = llvm::is_contained(Independent, L);
      if (L != Other || !(IsShared || IsIndependent))
        break;
      if (IsIndependent && L == Across)
        return {false};
      IsAsserted |= IsIndependent;
      if (!IsShared)
        Shared.push_back(L);
    }
  if (const Poly Common =
          IsAsserted ? commonTerms(First.Offset, Second.Offset, Shared) : 0;
      Common != 0) {
    Access Left = First, Right = Second;
    Left.Offset = Left.Offset - Common;
    Right.Offset = Right.Offset - Common;
    return mayDepend(Left, Right, Scope, Same, Across, IsOrdered);
  }
  if (Across && First.Order == Second.Order && First.Offset == Second.Offset &&
      isRepeatedBy(First, *Across))
    return {true};
  // Adding an invariant to both subscripts changes nothing, so unrolled code
  // asks few questions.
  std::vector<const void *> Loops{First.Var, Across};
  for (const std::vector<const Loop *> &Each :
       {First.Loops, Second.Loops, Shared}) {
    Loops.push_back(nullptr);
    llvm::append_range(Loops, Each);
  }
  const Poly Shift = invariantPart(First.Offset);
  const auto [Known, IsNew] = Cache.try_emplace(
      {Loops, llvm::join_items(';', (First.Offset - Shift).key(),
                               (Second.Offset - Shift).key(), First.Guard.key(),
                               Second.Guard.key(), IsOrdered ? "<" : "")});
  if (IsNew)
    Known->second = solveDependence(First, Second, Shared, Across, IsOrdered);
  return Known->second;
}

namespace {

/// Checks without repeats, in the order in which they came.
struct CheckList {
  void add(llvm::ArrayRef<Check> More) {
    for (const Check &Each : More)
      if (Seen.insert(Each.Holds.key() + Each.Otherwise).second)
        All.push_back(Each);
  }

  std::vector<Check> All;
  llvm::StringSet<> Seen;
};

} // namespace

std::optional<CarriedDependence> DependenceAnalysis::findCarried(
    llvm::ArrayRef<Access> Accesses, const Node &Scope,
    llvm::ArrayRef<const Loop *> Same, const Loop &Across,
    std::vector<Check> &Checks) {
  // The summary of a sparse set touches elements that no member does, so its
  // checks may fail needlessly. Up to this many pairs are compared singly.
  constexpr size_t TooManyPairs = 1024;
  CheckList Needed;
  const auto Compare =
      [&](const UniformSet &Writes,
          const UniformSet &Others) -> std::optional<CarriedDependence> {
    const size_t Pairs = Writes.Members.size() * Others.Members.size();
    if (Pairs > 1)
      if (const DependenceResult Found =
              mayDepend(Writes.Summary, Others.Summary, Scope, Same, &Across);
          !Found.IsPossible && (Found.Checks.empty() || Pairs > TooManyPairs ||
                                (Writes.IsDense && Others.IsDense))) {
        Needed.add(Found.Checks);
        return std::nullopt;
      }
    for (const Access *Write : Writes.Members)
      for (const Access *Other : Others.Members) {
        if (&Writes == &Others && Other->Order < Write->Order)
          continue;
        const DependenceResult Found =
            mayDepend(*Write, *Other, Scope, Same, &Across);
        if (Found.IsPossible)
          return CarriedDependence{Write, Other};
        Needed.add(Found.Checks);
      }
    return std::nullopt;
  };

  for (const Access &Each : Accesses)
    if (Each.IsWrite && isRepeatedBy(Each, Across) &&
        mayDepend(Each, Each, Scope, Same, &Across).IsPossible)
      return CarriedDependence{&Each, &Each};
  const std::vector<UniformSet> Groups =
      uniformSetsOf(*Sets, llvm::to_vector(llvm::make_pointer_range(Accesses)));
  llvm::DenseMap<const Variable *, std::vector<const UniformSet *>> ByArray;
  for (const UniformSet &Each : Groups)
    ByArray[Each.Summary.Var].push_back(&Each);
  for (const UniformSet &Writes : Groups) {
    if (!Writes.Summary.IsWrite)
      continue;
    for (const UniformSet *Others : ByArray[Writes.Summary.Var])
      if (!Others->Summary.IsWrite ||
          Others->Summary.Order >= Writes.Summary.Order)
        if (const std::optional<CarriedDependence> Found =
                Compare(Writes, *Others))
          return Found;
  }
  llvm::append_range(Checks, Needed.All);
  return std::nullopt;
}

DependenceResult DependenceAnalysis::mayRunBackwards(const Access &First,
                                                     const Access &Second,
                                                     const Node &Scope,
                                                     const Loop &Across,
                                                     const Poly &Time) {
  if (First.Var != Second.Var || areDifferentMembers(First, Second))
    return {false};
  return solveDependence(First, Second, Scope.Loops, &Across,
                         /*IsOrdered=*/true, &Time);
}

bool DependenceAnalysis::hasRunOut() { return Sets->hasRunOut(); }

static Poly largerOf(const Poly &Left, const Poly &Right) {
  const Atom *First = Left.asAtom(), *Second = Right.asAtom();
  return Second && (!First || First->Size < Second->Size) ? Right : Left;
}

DependenceResult
DependenceAnalysis::solveDependence(const Access &First, const Access &Second,
                                    llvm::ArrayRef<const Loop *> Shared,
                                    const Loop *Across, bool IsOrdered,
                                    const Poly *Falling) {
  const Layout Shape = layoutOf({&First.Offset, &Second.Offset});
  const std::vector<Poly> Own = Subscripts->split(First.Offset, Shape,
                                                  First.Guard, First.Loops),
                          Other = Subscripts->split(Second.Offset, Shape,
                                                    Second.Guard, Second.Loops);
  // The sizes for which the indices can be equal. Nothing if they can for all
  // typical sizes.
  const auto FindConflicts = [&]() -> std::optional<Poly> {
    Instance Left{0, Shared}, Right{1, Shared};
    Set Conflicts = divisionFacts(*Sets, First.Offset, Left, Right);
    for (const auto &[One, Another] : llvm::zip(Own, Other))
      Conflicts = Conflicts &
                  equal(Sets->lower(One, Left), Sets->lower(Another, Right));
    Set Both = Sets->domain(First.Guard, First.Loops, Left) &
               Sets->domain(Second.Guard, Second.Loops, Right);
    if (Across)
      Both = Both - equal(Sets->lower(Poly(Across->Index), Left),
                          Sets->lower(Poly(Across->Index), Right));
    if (IsOrdered) {
      const Poly Time = Poly(Across->Index) * (Across->IndexFalls ? -1 : 1);
      Both = Both & atLeast(Sets->lower(Time, Right), Sets->lower(Time, Left));
    }
    Conflicts = Conflicts & Both;
    if (Falling)
      Conflicts = Conflicts & atLeast(Sets->lower(*Falling, Left),
                                      Sets->lower(*Falling + 1, Right));
    if (isProvedEmpty(Conflicts & Sets->possible(Conflicts)))
      return 0;
    // Some sizes have a dependence. A check pays if a typical size has none.
    const Set When = Sets->eliminate(Conflicts);
    const Set Free =
        typicalSizes(*Sets, Both, First, Second, Across, Left, Right) - When;
    if (!isProvedOccupied(Free & Sets->possible(Free, /*InThisBuild=*/true)))
      return std::nullopt;
    return Sets->toCondition(When, Sets->universe());
  };
  std::optional<Poly> When;
  Sets->solve(largerOf(First.Guard, Second.Guard),
              [&] { return (When = FindConflicts()).has_value(); });
  if (!When)
    return {true};

  DependenceResult Result{false};
  const std::string &Name = First.Var->Spelling;
  if (*When != 0)
    Result.Checks.push_back(
        {R.Math.negate(*When), "iterations meet in " + Name});
  const std::optional<Poly> Distinct =
      isOneToOne(R.Math, *Subscripts, Shape, First, Own, Second, Other);
  if (!Distinct)
    return {true};
  if (*Distinct != 1) {
    Result.Checks.push_back(
        {*Distinct, "the strides of " + Name + " make iterations meet", true});
    const Poly Apart =
        areApart(R.Math, *Subscripts, Shape, First, Own, Second, Other);
    for (Check &Each : Result.Checks)
      Each.Holds = R.Math.either(Each.Holds, Apart);
  }
  return Result;
}

std::vector<Check> DependenceAnalysis::assumptions() {
  Algebra &Math = R.Math;
  CheckList Left;
  llvm::StringSet<> Seen;
  for (const Assumption &Each : R.Assumptions) {
    std::string Key = Each.Value.key() + "," + Each.Guard.key() + "," +
                      printInteger(Each.Range.Low) + "," +
                      printInteger(Each.Range.High);
    if (!Each.Loops.empty())
      Key += "," + std::to_string(Each.Loops.back()->Begin) + "," +
             std::to_string(Each.Loops.size());
    if (!Seen.insert(Key).second)
      continue;

    std::optional<Poly> Condition;
    Sets->solve(Each.Guard, [&] {
      Instance At;
      const Affine Value = Sets->lower(Each.Value, At);
      const Set Fits = atLeast(Value, Sets->constant(Each.Range.Low)) &
                       atLeast(Sets->constant(Each.Range.High), Value);
      const Set Domain = Sets->domain(Each.Guard, Each.Loops, At);
      const Set Fails = Sets->eliminate(Domain - Fits);
      Condition = Sets->toCondition(Fails, Sets->universe());
      // A check that fails whenever the loop runs is of no use.
      return !At.IsRough || !isProvedEmpty(Sets->eliminate(Domain) - Fails);
    });
    const Layout Shape = layoutOf({&Each.Value});
    Poly Holds = Math.negate(Condition.value_or(1));
    if (Holds != 1 && (!Condition || Shape.Strides.size() > 1)) {
      const BoundingBox &Values = Subscripts->boxOf(
          Subscripts->split(Each.Value, Shape, Each.Guard, Each.Loops), Shape,
          Each.Guard, Each.Loops);
      Poly Low, High;
      for (const Axis &Part : Values.Axes) {
        Low = Low + Math.min(Part.Stride * Part.Low, Part.Stride * Part.High);
        High = High + Math.max(Part.Stride * Part.Low, Part.Stride * Part.High);
      }
      Holds = Math.either(Math.negate(Values.Happens),
                          Math.both(Math.atLeast(Low, Each.Range.Low),
                                    Math.atLeast(Each.Range.High, High)));
    }
    if (Holds != 1)
      Left.add(Check{Holds, Each.Otherwise});
  }
  return Left.All;
}
