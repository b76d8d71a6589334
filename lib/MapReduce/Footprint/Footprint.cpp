//===- Footprint.cpp - The footprint stage --------------------------------===//
//
// Array region analysis: each array gets the boxes that its accesses touch, or
// the section that an `extent` clause asserts. Inspectors find the rest.
// Each pair of arrays is then
// tested for whether the kernels would be right if the two were one array.
//
//===----------------------------------------------------------------------===//

#include "Footprint.h"
#include "Classify/Aliases.h"
#include "Inspectors.h"
#include "Rounding/RoundedAtoms.h"
#include "Schedule/Schedule.h"

using namespace culoom;

/// Whether \p Walk does floating-point arithmetic on a counter, as in
/// `x[int(i * step)]`.
static bool roundsCounters(const Enumeration &Walk) {
  const auto IsCounter = [&](const Atom &A) {
    return std::ranges::find(Walk.Levels, A.Text,
                             &Enumeration::Level::Counter) != Walk.Levels.end();
  };
  const auto Rounds = [&](const Poly &Value) {
    return Value.mentions([&](const Atom &A) {
      return isRounded(A) && Poly(&A).mentions(IsCounter);
    });
  };
  return Rounds(Walk.Guard) || llvm::any_of(Walk.Offsets, Rounds) ||
         llvm::any_of(Walk.Levels, [&](const Enumeration::Level &Each) {
           return Rounds(Each.First) || Rounds(Each.Last);
         });
}

/// An inspector on the host may round otherwise than the device, and so miss an
/// element. Such an access may then touch all of its box, as if its subscript
/// came from data.
static Footprint withoutRounding(Footprint Found) {
  if (llvm::any_of(Found.Enumerations, roundsCounters)) {
    Found.Enumerations.clear();
    for (AccessBox &Each : Found.Boxes)
      Each.IsTight = true;
  }
  return Found;
}

static Footprint footprintOf(const Region &R, DependenceAnalysis &Deps,
                             const Variable &Var,
                             const ArrayAssertions &Given) {
  const auto Asserted = Given.Extents.find(&Var);
  if (Asserted == Given.Extents.end())
    return withoutRounding(Deps.footprintOf(Var));
  Footprint Result;
  for (const Axis &Range : Asserted->second)
    Result.Boxes.push_back({Var.Writes ? AccessBox::Writes : AccessBox::Reads,
                            R.Math.atLeast(Range.High, Range.Low),
                            {Range}});
  return Result;
}

/// The union of the footprints of buffers that a loop swaps, since either
/// buffer may play either role. A buffer that the model fills may be the other
/// buffer in fact, so no box counts as filled or as written before it is read.
static Footprint sharedFootprint(const Region &R, DependenceAnalysis &Deps,
                                 const Variable &Var,
                                 const ArrayAssertions &Given) {
  Footprint Result;
  const bool IsWritten =
      llvm::any_of(Var.Alternates, std::mem_fn(&Variable::Writes));
  for (const Variable *Each : Var.Alternates) {
    const Footprint Own = footprintOf(R, Deps, *Each, Given);
    for (AccessBox Part : Own.Boxes) {
      Part.Effect = IsWritten && Part.Effect >= AccessBox::Writes
                        ? AccessBox::Writes
                        : AccessBox::Reads;
      Result.Boxes.push_back(Part);
    }
    llvm::append_range(Result.Enumerations, Own.Enumerations);
    for (const Access &A : Own.Open)
      Result.Open.emplace_back(A).Var = &Var;
    Result.Unbounded = Own.Unbounded ? Own.Unbounded : Result.Unbounded;
    Result.Vague = Own.Vague ? Own.Vague : Result.Vague;
  }
  if (Result.Vague)
    Result.Enumerations.clear();
  return Result;
}

/// Bounds on the subscripts within the rows of a table. Where there are none,
/// only a row's first element is known.
static Interval columnsOf(const Region &R, const Variable &Rows) {
  std::optional<Interval> All;
  for (const Access &A : R.Accesses)
    if (A.Var == &Rows || Rows.Alternates.contains(A.Var)) {
      Interval Own = intervalOf(
          R, R.Math.substitute(A.Offset, rowPitch(R.Math).asAtom(), 0));
      Own = Own.IsBounded ? Own : Interval{0, 0};
      All = All ? Interval{R.Math.min(All->Low, Own.Low),
                           R.Math.max(All->High, Own.High)}
                : Own;
    }
  return All.value_or(Interval{0, -1});
}

/// Whether a distributed nest in \p N uses both arrays. The distribution was
/// proved legal for distinct arrays, so they must not alias.
static bool areDistributedTogether(const Region &R, const Node &N,
                                   const Variable &First,
                                   const Variable &Second) {
  if (N.Shape != Node::Distributed)
    return llvm::any_of(N.Children, [&](const Node &Child) {
      return areDistributedTogether(R, Child, First, Second);
    });
  return !accessesTo(R, First, N).empty() && !accessesTo(R, Second, N).empty();
}

static ArrayUse describe(const Plan &P, DependenceAnalysis &Deps,
                         const Variable &Var) {
  const Region &R = *P.Model;
  const ArrayAssertions &Given = P.Rules.Arrays;
  ArrayUse Use{&Var};
  Use.IsOnDevice = Given.OnDevice.contains(&Var) ||
                   Var.Container == ContainerKind::DeviceVector;
  Use.HasExtent = Given.Extents.contains(&Var);
  Use.Touched = Var.Alternates.empty() ? footprintOf(R, Deps, Var, Given)
                                       : sharedFootprint(R, Deps, Var, Given);
  if (const auto Rows = std::ranges::find(R.Variables, &Var, &Variable::Table);
      Rows != R.Variables.end() && !accessesTo(R, *Rows, R.Root).empty()) {
    Use.Rows = &*Rows;
    Use.IsOnDevice &= !Use.holdsContainers();
    Use.Columns = columnsOf(R, *Rows);
  }
  return Use;
}

/// Reports an array that may need a copy which can't be made. \p First is its
/// first access.
static void checkCopyable(const ArrayUse &Use, const Access &First,
                          const Directive &D, std::vector<Message> &Messages) {
  if (Use.IsOnDevice)
    return;
  const std::string &Name = Use.Var->Spelling;
  if (const Access *Unbounded = Use.Touched.Unbounded)
    Messages.push_back({Diag::NoExtent, Unbounded->Loc, {Name}});
  else if (const Access *Vague = Use.Touched.Vague)
    Messages.push_back({Diag::VagueExtent, Vague->Loc, {Name}});
  else if (Use.UnboundedRow)
    Messages.push_back({Diag::NoRowExtent, Use.UnboundedRow->Loc, {Name}});
  if (D.find(Clause::Async))
    Messages.push_back({Diag::AsyncHostArray, First.Loc, {Name}});
}

/// If rows are written, the runtime reads their pointers to test them for
/// overlap, and `async` forbids waiting for that.
static void checkRows(Plan &P, const Access &First, const Variable &Rows,
                      const Directive &D) {
  if (D.find(Clause::Async) && Rows.Writes && !P.Rules.IsAsserted)
    P.Messages.push_back({Diag::AsyncRows, First.Loc, {Rows.Spelling}});
}

static bool mayBeOneArray(const Plan &P, DependenceAnalysis &Deps,
                          const Variable &First, const Variable &Second) {
  const Region &R = *P.Model;
  if (R.IsSearch || (!R.ParallelTests.empty() && First.Writes && Second.Writes))
    return false;
  return llvm::all_of(P.kernels(),
                      [&](const Kernel &K) {
                        return toleratesAlias(R, Deps, K, First, Second,
                                              P.Requirements);
                      }) &&
         !areDistributedTogether(R, R.Root, First, Second);
}

/// See Transfers::Direction.
static int directionOfWalk(const Plan &P) {
  const Region &R = *P.Model;
  if (P.kernels().size() != 1 || R.Loops.size() != 1 ||
      !R.ParallelTests.empty() ||
      llvm::any_of(R.Variables, std::mem_fn(&Variable::StartsIn)))
    return 0;
  const Kernel &K = P.kernels()[0];
  if (K.Kind != KernelKind::Flat || !K.Memory.Snapshots.empty())
    return 0;
  const Loop &L = R.Loops[0];
  std::optional<Poly> Step;
  std::map<const Variable *, Poly> Stored;
  bool HasInput = false;
  for (const Access &A : R.Accesses) {
    if (!A.Var->IsArray || A.Var->From != Variable::Captured)
      continue;
    Step = Step ? Step : stepOf(A, L);
    if (!Step || stepOf(A, L) != Step || A.Var->Table ||
        A.Var->MustStayInPlace || A.Guard != L.Guard ||
        P.Rules.Arrays.Extents.contains(A.Var) ||
        (!A.Var->Writes && !Stored.empty()))
      return 0;
    HasInput |= !A.Var->Writes;
    if (A.IsWrite)
      Stored.emplace(A.Var, A.Offset);
  }
  if (!HasInput || Stored.empty() ||
      llvm::any_of(R.Accesses, [&](const Access &A) {
        return Stored.contains(A.Var) && A.Offset != Stored.at(A.Var);
      }))
    return 0;
  return Step == 1 ? 1 : Step == -1 ? -1 : 0;
}

void culoom::findFootprints(Plan &P, DependenceAnalysis &Deps,
                            const Directive &D) {
  const Region &R = *P.Model;
  AccessGroup FirstAccesses;
  for (const Variable &Var : R.Variables) {
    if (!Var.IsArray || Var.From != Variable::Captured)
      continue;
    const auto First = llvm::find_if(R.Accesses, [&](const Access &A) {
      return A.Var == &Var || Var.Alternates.contains(A.Var);
    });
    if (First == R.Accesses.end())
      continue;
    if (Var.Table) {
      checkRows(P, *First, Var, D);
      continue;
    }
    ArrayUse Use = describe(P, Deps, Var);
    FirstAccesses.push_back(&*First);
    // Arrays that are only read may overlap in any way, and need no entry.
    for (const ArrayUse &Earlier : P.Data.Arrays)
      if ((Var.Writes || Earlier.Var->Writes) &&
          mayBeOneArray(P, Deps, *Earlier.Var, Var))
        P.Data.AllowedAliases.emplace_back(Earlier.Var, &Var);
    P.Data.Arrays.push_back(std::move(Use));
  }
  P.Data.Direction = directionOfWalk(P);
  P.Assumptions = Deps.assumptions();
  planInspectors(P, Deps);
  for (const auto &[Use, First] : llvm::zip(P.Data.Arrays, FirstAccesses))
    checkCopyable(Use, *First, D, P.Messages);
  checkAsyncClause(P, D);
}

bool culoom::isReused(const Region &R, const Variable &Array) {
  return llvm::any_of(R.Accesses, [&](const Access &A) {
    return A.Var == &Array && !A.IsWrite &&
           llvm::any_of(A.Loops, [&](const Loop *L) {
             return !A.Offset.mentions(
                 [&](const Atom &Each) { return &Each == L->Index; });
           });
  });
}
