//===- Footprint.cpp - Which elements a region touches --------------------===//

#include "Solver.h"

using namespace culoom;

static bool isVague(const Access &A) {
  const auto IsVague = [](const Atom &Part) { return Part.IsVague; };
  return A.Guard.mentions(IsVague) || A.Offset.mentions(IsVague) ||
         llvm::any_of(A.Loops, [&](const Loop *L) {
           return L->EndsVaguely || (L->Counter && (L->Low.mentions(IsVague) ||
                                                    L->High.mentions(IsVague)));
         });
}

/// \p Condition, with each test of data taken to go whichever way makes it
/// \p Wanted.
static Poly withoutData(Algebra &Math, const Poly &Condition, bool Wanted) {
  if (!Condition.dependsOnData())
    return Condition;
  const Atom &A = *Condition.asAtom();
  if (A.Op == Atom::Not)
    return Math.negate(withoutData(Math, A.Operands[0], !Wanted));
  if (A.Op == Atom::And || A.Op == Atom::Or)
    return Math.apply(A.Op, {withoutData(Math, A.Operands[0], Wanted),
                             withoutData(Math, A.Operands[1], Wanted)});
  return int(Wanted);
}

/// Nothing if the subscript, or a loop that matters to it, depends on data.
static std::optional<Enumeration> enumerate(const Region &R, const Access &A) {
  Algebra &Math = R.Math;
  Enumeration Result{{}, withoutData(Math, A.Guard, true), {A.Offset}};
  const auto Rename = [&](const Atom *Old, const Poly &New) {
    Result.Guard = Math.substitute(Result.Guard, Old, New);
    for (Poly &Offset : Result.Offsets)
      Offset = Math.substitute(Offset, Old, New);
    for (Enumeration::Level &Inner : Result.Levels) {
      Inner.First = Math.substitute(Inner.First, Old, New);
      Inner.Last = Math.substitute(Inner.Last, Old, New);
    }
  };
  if (A.Offset.dependsOnData())
    return std::nullopt;
  for (const Loop *L : llvm::reverse(A.Loops)) {
    const auto Varies = [&](const Poly &P) { return P.variesIn(L); };
    const bool Steers =
        Varies(Result.Guard) ||
        llvm::any_of(Result.Levels, [&](const Enumeration::Level &Inner) {
          return Varies(Inner.First) || Varies(Inner.Last);
        });
    const bool Matters = Steers || llvm::any_of(Result.Offsets, Varies);
    if (!L->Counter || L->Low.dependsOnData() || L->High.dependsOnData()) {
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

/// An array's accesses without repeats. Writes to one element from both arms of
/// a branch count as one, which comes where the later does.
static std::vector<std::pair<Access, const Access *>>
distinctAccesses(const Region &R, const Variable &Array) {
  std::vector<std::pair<Access, const Access *>> Result;
  for (const Access &A : R.Accesses) {
    if (A.Var != &Array)
      continue;
    Access Joined = A;
    bool IsRepeat = false;
    for (size_t Index = Result.size(); Index-- > 0 && !IsRepeat;) {
      const Access &Earlier = Result[Index].first;
      if (Earlier.IsWrite != A.IsWrite || !Earlier.hasSameTarget(A) ||
          Earlier.Loops != A.Loops)
        continue;
      const Poly Either = R.Math.either(Earlier.Guard, Joined.Guard);
      IsRepeat = Either == Earlier.Guard;
      if (!IsRepeat && A.IsWrite) {
        Joined.Guard = Either;
        Result.erase(Result.begin() + Index);
      }
    }
    if (!IsRepeat)
      Result.emplace_back(Joined, &A);
  }
  return Result;
}

bool Queries::covers(const Access &Write, const Access &Read) {
  Sets->restart();
  const auto Common = std::ranges::mismatch(Write.Loops, Read.Loops).in1;
  const llvm::ArrayRef<const Loop *> Shared(Write.Loops.data(),
                                            Common - Write.Loops.begin());
  Instance Reading{0, Shared}, Writing{1, Shared};
  const Layout Shape = Sets->layoutOf({&Write.Offset, &Read.Offset});
  Set Supplied = Sets->universe();
  for (const auto &[Own, Other] :
       llvm::zip(Sets->split(Write.Offset, Shape, Write.Guard, Write.Loops),
                 Sets->split(Read.Offset, Shape, Read.Guard, Read.Loops)))
    Supplied = Supplied &
               equal(Sets->lower(Own, Writing), Sets->lower(Other, Reading));
  Supplied = Supplied & Sets->domain(Write.Guard, Write.Loops, Writing);
  if (Writing.UsesData || Writing.IsApproximate)
    return false;
  Supplied = Sets->eliminate(
      Supplied, [](llvm::StringRef Name) { return !Name.ends_with("@1"); });
  const Set Missing = Sets->domain(Read.Guard, Read.Loops, Reading) - Supplied;
  return isProvedEmpty(Missing & Sets->possible(Missing));
}

Footprint Queries::footprintOf(const Variable &Array) {
  Footprint Result;
  const auto Accesses = distinctAccesses(R, Array);
  for (const auto &[A, Original] : Accesses) {
    Solver::Box Found =
        Sets->boxOf(A.Offset, Sets->layoutOf({&A.Offset}), A.Guard, A.Loops);
    if (Found.Happens == 0)
      continue;
    Touch Box{A.IsWrite ? Touch::Writes : Touch::Reads, Found.Happens,
              Found.Axes};
    std::erase_if(Box.Axes, [](const Axis &Each) {
      return Each.Low == 0 && Each.High == 0;
    });

    const bool IsBounded = !llvm::is_contained(Found.IsBounded, false);
    if (Array.Length && (!IsBounded || A.Offset.dependsOnData())) {
      Box.Axes = {{1, 0, *Array.Length - 1}};
    } else if (!IsBounded) {
      Result.Unbounded = Result.Unbounded ? Result.Unbounded : Original;
      continue;
    } else if (isVague(A)) {
      Box.IsTight = false;
      Result.Vague = Original;
    } else if (!Found.ReachesCorners) {
      if (const std::optional<Enumeration> Walk = enumerate(R, A)) {
        Box.IsTight = false;
        if (!llvm::is_contained(Result.Enumerations, *Walk))
          Result.Enumerations.push_back(*Walk);
      }
    } else if (A.IsWrite && A.isWhole() && Found.IsFull && !Found.UsesData) {
      Box.Effect = Touch::Fills;
    }

    if (!A.IsWrite && llvm::any_of(Accesses, [&](const auto &Other) {
          const Access &Write = Other.first;
          return Write.IsWrite && Write.isWhole() && Write.Order < A.Order &&
                 covers(Write, A);
        }))
      Box.Effect = Touch::Rereads;
    if (!llvm::is_contained(Result.Touches, Box))
      Result.Touches.push_back(std::move(Box));
  }
  if (Result.Vague)
    Result.Enumerations.clear();
  return Result;
}

std::optional<Poly>
Queries::whenAnyHappens(llvm::ArrayRef<const Access *> Accesses,
                        const Node &Scope, llvm::ArrayRef<const Loop *> Given) {
  Sets->restart();
  std::vector<const Loop *> Around = Scope.Loops;
  llvm::append_range(Around, Given);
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
    if (A->Guard == Scope.Guard && A->Loops.size() == Around.size())
      return 1;
    Instance At;
    Any = Any | Sets->eliminate(Sets->domain(A->Guard, A->Loops, At), Keeps);
    if (At.IsApproximate || isVague(*A))
      return std::nullopt;
  }
  return Sets->toCondition(Any, Sets->eliminate(Reached, Keeps));
}
