//===- Footprint.cpp - The elements that a region touches -----------------===//
//
// Array section analysis: a bounding box for each access, from isl's projection
// of the iteration domain. A copy must read nothing beyond the addresses that
// the loop touches, so a box whose corners may be untouched gets an
// enumeration.
//
//===----------------------------------------------------------------------===//

#include "Delinearize.h"
#include "UniformSets.h"

using namespace culoom;

/// A comparison of a vague value with data is a condition on data like any
/// other.
static bool hasVagueTest(const Poly &Guard) {
  const auto IsData = [](const Atom &Part) {
    return Part.Op == Atom::Data && !Part.IsVague;
  };
  return Guard.mentions([&](const Atom &Test) {
    return llvm::any_of(Test.Operands, [&](const Poly &Each) {
      return Each.hasAtom(std::mem_fn(&Atom::IsVague)) &&
             (!Each.mentions(IsData) ||
              (Test.Op != Atom::IsZero && Test.Op != Atom::NonNegative));
    });
  }) || Guard.hasAtom(std::mem_fn(&Atom::IsVague));
}

bool culoom::isVague(const Access &A) {
  const auto IsVague = [](const Atom &Part) { return Part.IsVague; };
  return hasVagueTest(A.Guard) || A.Offset.mentions(IsVague) ||
         llvm::any_of(A.Loops, [&](const Loop *L) {
           return L->EndsVaguely || (L->Counter && (L->Low.mentions(IsVague) ||
                                                    L->High.mentions(IsVague)));
         });
}

namespace {

struct DataRemover {
  Algebra &Math;
  std::map<std::pair<const Atom *, bool>, Poly> Done = {};

  /// Each test of data goes whichever way makes \p Condition \p Wanted.
  Poly apply(const Poly &Condition, bool Wanted) {
    if (!Condition.dependsOnData())
      return Condition;
    const std::pair Key(Condition.asAtom(), Wanted);
    if (!Done.contains(Key))
      Done.emplace(Key, rebuild(*Key.first, Wanted));
    return Done.at(Key);
  }

  Poly rebuild(const Atom &A, bool Wanted) {
    if (A.Op == Atom::Not)
      return Math.negate(apply(A.Operands[0], !Wanted));
    if (A.Op == Atom::And || A.Op == Atom::Or)
      return Math.apply(
          A.Op, {apply(A.Operands[0], Wanted), apply(A.Operands[1], Wanted)});
    return int(Wanted);
  }
};

} // namespace

Poly culoom::withoutData(Algebra &Math, const Poly &Condition) {
  return DataRemover{Math}.apply(Condition, true);
}

/// Whether the host can run the loop's header.
static bool hasBounds(const Loop *L) {
  return L->Counter && !L->Low.dependsOnData() && !L->High.dependsOnData();
}

/// Nothing if the subscript, or a loop that matters to it, depends on data.
static std::optional<Enumeration> enumerate(Algebra &Math,
                                            llvm::ArrayRef<const Loop *> Loops,
                                            const Poly &Guard,
                                            std::vector<Poly> Offsets) {
  Enumeration Result{{}, withoutData(Math, Guard), std::move(Offsets)};
  const auto Rename = [&](const Atom *Old, const Poly &New) {
    Result.Guard = Math.substitute(Result.Guard, Old, New);
    for (Poly &Offset : Result.Offsets)
      Offset = Math.substitute(Offset, Old, New);
    for (Enumeration::Level &Inner : Result.Levels) {
      Inner.First = Math.substitute(Inner.First, Old, New);
      Inner.Last = Math.substitute(Inner.Last, Old, New);
    }
  };
  if (llvm::any_of(Result.Offsets, std::mem_fn(&Poly::dependsOnData)))
    return std::nullopt;
  for (const Loop *L : llvm::reverse(Loops)) {
    const auto Varies = [&](const Poly &P) { return P.variesIn(L); };
    const bool Steers =
        Varies(Result.Guard) ||
        llvm::any_of(Result.Levels, [&](const Enumeration::Level &Inner) {
          return Varies(Inner.First) || Varies(Inner.Last);
        });
    const bool Matters = Steers || llvm::any_of(Result.Offsets, Varies);
    if (!hasBounds(L)) {
      if (Matters)
        return std::nullopt;
      continue;
    }
    // Along a line, only the ends can be lowest or highest.
    if (!Steers && (!Matters || (L->Stride == 1 && Result.Offsets.size() == 1 &&
                                 Result.Offsets[0].strideOf(L->Index)))) {
      Result.Guard = Math.both(Math.atLeast(L->High, L->Low), Result.Guard);
      if (Matters)
        Result.Offsets = {
            Math.substitute(Result.Offsets[0], L->Index, L->Low),
            Math.substitute(Result.Offsets[0], L->Index, L->High)};
      continue;
    }
    const std::string Name =
        L->Index->Text + "_" + std::to_string(L->Outer.size());
    Rename(L->Index, Math.unique({Atom::Invariant, {}, Name}));
    Result.Levels.insert(Result.Levels.begin(),
                         {Name, L->IndexFalls ? L->High : L->Low,
                          L->IndexFalls ? L->Low : L->High,
                          L->IndexFalls ? -L->Stride : L->Stride});
  }
  return Result;
}

/// Adds enumerations for accesses in the same loops, all of which have bounds.
/// Many accesses with long guards share one enumeration, which then computes
/// the guards' common parts once.
static void enumerateAll(Algebra &Math, llvm::ArrayRef<const Access *> Accesses,
                         std::vector<Enumeration> &Into) {
  constexpr size_t FewAccesses = 4, FewAtoms = 16;
  const auto Add = [&](const Poly &Guard, std::vector<Poly> Offsets) {
    const Enumeration Walk =
        *enumerate(Math, Accesses[0]->Loops, Guard, std::move(Offsets));
    if (!llvm::is_contained(Into, Walk))
      Into.push_back(Walk);
  };
  if (Accesses.size() <= FewAccesses ||
      llvm::all_of(Accesses, [](const Access *A) {
        const Atom *Guard = A->Guard.asAtom();
        return !Guard || Guard->Size <= FewAtoms;
      })) {
    for (const Access *A : Accesses)
      Add(A->Guard, {A->Offset});
    return;
  }
  constexpr Integer Far = Integer(1) << 100;
  DataRemover Remover{Math};
  Poly Any = 0, Low = Far, High = -Far;
  for (const Access *A : Accesses) {
    const Poly Guard = Remover.apply(A->Guard, true);
    Any = Math.either(Any, Guard);
    Low = Math.min(Low, Math.select(Guard, A->Offset, Far));
    High = Math.max(High, Math.select(Guard, A->Offset, -Far));
  }
  Add(Any, {Low, High});
}

/// Replaces many loose boxes by one for each effect and set of strides.
static void mergeLoose(Algebra &Math, std::vector<AccessBox> &Boxes) {
  constexpr int FewBoxes = 8;
  if (std::ranges::count(Boxes, false, &AccessBox::IsTight) <= FewBoxes)
    return;
  std::vector<AccessBox> Merged;
  for (const AccessBox &Each : Boxes) {
    const auto Alike = llvm::find_if(Merged, [&](const AccessBox &Other) {
      return !Each.IsTight && !Other.IsTight && Each.Effect == Other.Effect &&
             std::ranges::equal(Each.Axes, Other.Axes, {}, &Axis::Stride,
                                &Axis::Stride);
    });
    if (Alike == Merged.end()) {
      Merged.push_back(Each);
      continue;
    }
    Alike->Happens = Math.either(Alike->Happens, Each.Happens);
    for (const auto &[Hull, Own] : llvm::zip(Alike->Axes, Each.Axes)) {
      Hull.Low = Math.min(Hull.Low, Own.Low);
      Hull.High = Math.max(Hull.High, Own.High);
    }
  }
  Boxes = std::move(Merged);
}

/// Whether \p Write has \p Read's subscript and loops, and happens whenever
/// \p Read does.
static bool plainlyCovers(Algebra &Math, const Access &Write,
                          const Access &Read) {
  return Write.Offset == Read.Offset && Write.Loops == Read.Loops &&
         Math.either(Write.Guard, Read.Guard) == Write.Guard;
}

namespace {

struct Use {
  Access What;
  /// For a uniform set, the order of its last member.
  unsigned Last;
  bool IsPlainReread = false;
};

} // namespace

/// An array's accesses without repeats. Writes to one element from both arms of
/// a branch count as one, which comes where the later does.
static std::vector<Use> distinctAccesses(const Region &R,
                                         const Variable &Array) {
  constexpr size_t LookBack = 64;
  std::map<std::pair<std::vector<const Loop *>, std::string>, std::vector<Use>>
      ByElement;
  for (const Access &A : R.Accesses) {
    if (A.Var != &Array)
      continue;
    std::vector<Use> &Own = ByElement[{A.Loops, A.Offset.key()}];
    Use Joined{A, A.Order};
    bool IsRepeat = false;
    for (size_t Index = Own.size(), Left = LookBack;
         Index-- > 0 && Left-- > 0 && !IsRepeat;) {
      const Access &Earlier = Own[Index].What;
      Joined.IsPlainReread |= !A.IsWrite && Earlier.IsWrite &&
                              Earlier.isWhole() &&
                              plainlyCovers(R.Math, Earlier, A);
      if (Earlier.IsWrite != A.IsWrite || !Earlier.hasSameTarget(A))
        continue;
      const Poly Either = R.Math.either(Earlier.Guard, Joined.What.Guard);
      IsRepeat = Either == Earlier.Guard;
      if (!IsRepeat && A.IsWrite) {
        Joined.What.Guard = Either;
        Own.erase(Own.begin() + Index);
      }
    }
    if (!IsRepeat)
      Own.push_back(std::move(Joined));
  }
  std::vector<Use> Result;
  for (const std::vector<Use> &Own : llvm::make_second_range(ByElement))
    llvm::append_range(Result, Own);
  std::ranges::sort(Result, {}, &Use::Last);
  return Result;
}

/// \p Uses, with each dense uniform set replaced by its summary.
static std::vector<Use> rollUp(Solver &Sets, llvm::ArrayRef<Use> Uses) {
  std::vector<Use> Result;
  for (const bool IsReread : {false, true}) {
    std::vector<const Access *> Alike;
    for (const Use &Each : Uses)
      if (Each.IsPlainReread == IsReread)
        Alike.push_back(&Each.What);
    for (const UniformSet &Each : uniformSetsOf(Sets, Alike))
      if (Each.IsDense)
        Result.push_back({Each.Summary, Each.Members.back()->Order, IsReread});
      else
        for (const Access *A : Each.Members)
          Result.push_back({*A, A->Order, IsReread});
  }
  std::ranges::sort(Result, {}, &Use::Last);
  return Result;
}

bool DependenceAnalysis::covers(const Access &Write, const Access &Read) {
  if (plainlyCovers(R.Math, Write, Read))
    return true;
  const auto Common = std::ranges::mismatch(Write.Loops, Read.Loops).in1;
  const llvm::ArrayRef<const Loop *> Shared(Write.Loops.data(),
                                            Common - Write.Loops.begin());
  const Layout Shape = layoutOf({&Write.Offset, &Read.Offset});
  const std::vector<Poly> Written = Subscripts->split(Write.Offset, Shape,
                                                      Write.Guard, Write.Loops),
                          Wanted = Subscripts->split(Read.Offset, Shape,
                                                     Read.Guard, Read.Loops);
  bool Covers = false;
  Sets->solve(Read.Guard, [&] {
    Instance Reading{0, Shared}, Writing{1, Shared};
    Set Supplied = Sets->universe();
    for (const auto &[Own, Other] : llvm::zip(Written, Wanted))
      Supplied = Supplied &
                 equal(Sets->lower(Own, Writing), Sets->lower(Other, Reading));
    Supplied = Supplied & Sets->domain(Write.Guard, Write.Loops, Writing);
    Covers = false;
    if (!Writing.UsesData && !Writing.IsApproximate) {
      Supplied = Sets->eliminate(
          Supplied, [](llvm::StringRef Name) { return !Name.ends_with("@1"); });
      const Set Missing =
          Sets->domain(Read.Guard, Read.Loops, Reading) - Supplied;
      Covers = isProvedEmpty(Missing & Sets->possible(Missing));
    }
    // Privatizing a local array is worth an exact attempt. For a captured array
    // the answer only saves an upload.
    return Covers || Read.Var->From == Variable::Captured;
  });
  return Covers;
}

Footprint DependenceAnalysis::footprintOf(const Variable &Array) {
  constexpr size_t RecentWrites = 8;
  Footprint Result;
  const std::vector<Use> Uses = rollUp(*Sets, distinctAccesses(R, Array));
  std::vector<const Use *> Writes;
  llvm::MapVector<std::vector<const Loop *>, std::vector<const Access *>,
                  std::map<std::vector<const Loop *>, unsigned>>
      Loose;
  for (const Use &Each : Uses) {
    const Access &A = Each.What, *Original = &R.Accesses[A.Order];
    if (A.IsWrite && A.isWhole())
      Writes.push_back(&Each);
    const bool HasBounds =
        !A.Offset.dependsOnData() && llvm::all_of(A.Loops, hasBounds);
    const std::optional<Enumeration> Walk =
        HasBounds ? std::nullopt
                  : enumerate(R.Math, A.Loops, A.Guard, {A.Offset});
    const Layout Shape = layoutOf({&A.Offset});
    const bool IsVague = isVague(A);
    const BoundingBox &Found = Subscripts->boxOf(
        Subscripts->split(A.Offset, Shape, A.Guard, A.Loops), Shape, A.Guard,
        A.Loops, HasBounds || Walk || IsVague);
    if (Found.Happens == 0)
      continue;
    AccessBox Box{A.IsWrite ? AccessBox::Writes : AccessBox::Reads,
                  Found.Happens, Found.Axes};
    std::erase_if(Box.Axes, [](const Axis &Each) {
      return Each.Low == 0 && Each.High == 0;
    });

    const bool IsBounded = !llvm::is_contained(Found.IsBounded, false);
    if (Array.Length && (!IsBounded || A.Offset.dependsOnData())) {
      Box.Axes = {{1, 0, *Array.Length - 1}};
    } else if (!IsBounded) {
      Result.Unbounded = Result.Unbounded ? Result.Unbounded : Original;
      Result.Open.push_back(A);
      continue;
    } else if (IsVague || (Found.IsRough && !HasBounds && !Walk)) {
      Box.IsTight = false;
      Result.Vague = Original;
    } else if (!Found.ReachesCorners) {
      Box.IsTight = !HasBounds && !Walk;
      if (HasBounds)
        Loose[A.Loops].push_back(&A);
      else if (Walk && !llvm::is_contained(Result.Enumerations, *Walk))
        Result.Enumerations.push_back(*Walk);
    } else if (A.IsWrite && A.isWhole() && Found.IsFull && !Found.UsesData) {
      Box.Effect = AccessBox::Fills;
    }

    if (Each.IsPlainReread ||
        (!A.IsWrite &&
         llvm::any_of(llvm::ArrayRef(Writes).take_back(RecentWrites),
                      [&](const Use *Write) {
                        return Write->Last < A.Order && covers(Write->What, A);
                      })))
      Box.Effect = AccessBox::Rereads;
    if (!llvm::is_contained(Result.Boxes, Box))
      Result.Boxes.push_back(std::move(Box));
  }
  if (Result.Vague) {
    Result.Enumerations.clear();
    return Result;
  }
  for (const auto &[Loops, Accesses] : Loose)
    enumerateAll(R.Math, Accesses, Result.Enumerations);
  mergeLoose(R.Math, Result.Boxes);
  return Result;
}

std::optional<Poly>
DependenceAnalysis::whenAnyHappens(llvm::ArrayRef<const Access *> Accesses,
                                   const Node &Scope,
                                   llvm::ArrayRef<const Loop *> Given) {
  std::vector<const Loop *> Around = Scope.Loops;
  llvm::append_range(Around, Given);
  for (const Access *A : Accesses) {
    if (A->Guard == Scope.Guard && A->Loops.size() == Around.size())
      return 1;
    if (isVague(*A))
      return std::nullopt;
  }
  const auto Find = [&]() -> std::optional<Poly> {
    Instance Outside;
    const Set Reached = Sets->domain(Scope.Guard, Around, Outside);
    std::vector<std::string> Kept;
    for (const Loop *L : Around)
      if (L->Counter)
        Kept.push_back(Sets->nameOf({L->Index}, Outside));
    const auto Keeps = [&](llvm::StringRef Name) {
      return llvm::is_contained(Kept, Name);
    };
    Set Any = Sets->nothing();
    for (const Access *A : Accesses) {
      Instance At;
      Any = Any | Sets->eliminate(Sets->domain(A->Guard, A->Loops, At), Keeps);
      if (At.IsApproximate || !Any.get())
        return std::nullopt;
    }
    return Sets->toCondition(Any, Sets->eliminate(Reached, Keeps));
  };
  std::optional<Poly> When;
  Sets->solve(Accesses.back()->Guard,
              [&] { return (When = Find()).has_value(); });
  return When;
}
