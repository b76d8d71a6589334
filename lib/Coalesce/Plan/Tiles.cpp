//===- Tiles.cpp - Plans that go through shared memory --------------------===//
//
// Staging in shared memory, with two kinds of tile:
//
// Lines are a software cache with one line for each thread, which the warp
// fills together. They serve threads that each walk a row, or read a large
// struct. Look-up is by address, so any plan is right, and a poor plan is only
// slow. The cost comes from simulating one thread's window on the sample.
//
// A patch is the tile of a blocked transposition. It serves threads that each
// have one element, next to that of their neighbour along another axis.
//
// A written array has one tile, and all its accesses look there first.
//
//===----------------------------------------------------------------------===//

#include "Plan/Rows.h"
#include "Plan/Staging.h"
#include "culoom/Model/Division.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;

int64_t Staging::sharedBytes(unsigned Threads) const {
  constexpr int64_t Padding = 16;
  if (How == Patch)
    return (int64_t(Words) * WarpSize *
            ((int64_t(WarpSize) * Size) + std::max(Size, 4) + 4)) +
           Padding;
  const int Bank = std::max(Size, 4);
  return How == Lines ? (int64_t(Threads) *
                         (((Words * Size) + Bank - 1) / Bank | 1) * Bank) +
                            Padding
                      : 0;
}

// The counts are those of the runtime's PTX, rounded.
double Staging::instructions() const {
  constexpr double OfLookUp = 8, OfMovedWord = 4, OfPatch = 12;
  if (How == Copy)
    return 0;
  double Total = How == Lines
                     ? OfMovedWord * Sectors * SectorBytes / (WarpSize * Size)
                     : 0;
  for (const Use &Each : Uses)
    Total +=
        Each.Ref->Times * (How == Patch   ? OfPatch
                           : walkOf(Each) ? 0
                                          : OfLookUp * Each.Ref->Size / Size);
  return Total;
}

namespace {

/// Simulates one thread's window, as the runtime's Lines moves it. Of a long
/// loop only the first trips are run, and their cost is scaled up.
class Window {
public:
  Window(const Staging &S, const Setting &In)
      : S(S), In(In), Pitch(In.Typical.valueOf(S.Pitch)),
        Low(In.Typical.valueOf(S.Columns.Low)),
        Width(In.Typical.valueOf(S.Columns.High) - Low + 1) {
    for (const auto [Index, Size] : llvm::zip(At.Global, In.Typical.Busy))
      Index = Size / 2;
  }

  double sectors() {
    run(S.Uses, 0, 1);
    close();
    return Sectors;
  }

private:
  void run(ArrayRef<Staging::Use> Uses, size_t Depth, double Weight) {
    const auto LoopOf = [&](const Staging::Use &Each) {
      const std::vector<const Loop *> &Loops = Each.Ref->Of->Loops;
      return Depth < Loops.size() ? Loops[Depth] : nullptr;
    };
    while (!Uses.empty()) {
      const Loop *L = LoopOf(Uses[0]);
      const ArrayRef<Staging::Use> Body = Uses.take_while(
          [&](const Staging::Use &Each) { return LoopOf(Each) == L; });
      Uses = Uses.drop_front(Body.size());
      if (!L) {
        for (const Staging::Use &Each : Body)
          touch(Each, Weight * Each.Ref->Share);
        continue;
      }
      // What an inner loop leaves of the budget goes to this one.
      constexpr int64_t Budget = 256;
      int64_t Inner = 1;
      for (const Staging::Use &Each : Body) {
        int64_t Own = 1;
        for (const Loop *Inside :
             llvm::drop_begin(Each.Ref->Of->Loops, Depth + 1))
          Own = std::min(Own * In.Typical.tripsOf(*Inside, *Each.Ref, At),
                         Budget);
        Inner = std::max(Inner, Own);
      }
      const int64_t Trips = In.Typical.tripsOf(*L, *Body[0].Ref, At),
                    Run = std::min(Trips, std::max<int64_t>(Budget / Inner,
                                                            Depth < 3 ? 2 : 1));
      for (At.Trips[L->Index] = 0; At.Trips[L->Index] < Run;
           ++At.Trips[L->Index])
        run(Body, Depth + 1, Weight * double(Trips) / double(Run));
    }
  }

  void touch(const Staging::Use &Use, double Weight) {
    const bool IsWrite = Use.Ref->Of->IsWrite;
    const int64_t First = In.Typical.valueOf(Use.Ref->Offset.Value, At);
    for (int Part = 0; Part < Use.Ref->Size / S.Size; ++Part) {
      const int64_t Offset = First + (int64_t(Part) * S.Size);
      if (Offset < Start || Offset >= End ||
          !(IsWrite || IsFilled || Dirty.contains(Offset))) {
        if (Use.Hint == Staging::IfHeld) {
          Sectors += Weight * In.Sectors.at(Use.Ref);
          return;
        }
        close();
        const int64_t Column = llvm::mod(Offset - Low, Pitch);
        const int64_t Line = int64_t(S.Words) * S.Size,
                      Behind = int64_t(Use.Hint + Part) % S.Words * S.Size;
        Start = Offset - (Width > Pitch ? Behind : std::min(Behind, Column));
        End =
            Width > Pitch
                ? Start + Line
                : std::min(Start + Line,
                           Offset + std::max<int64_t>(Width - Column, S.Size));
        IsFilled = !IsWrite;
        OwnWeight = Weight;
        if (IsFilled)
          Sectors +=
              Weight * WarpSize * sectorsOfRun(Start, End - Start, Pitch);
      }
      if (IsWrite)
        Dirty.insert(Offset);
    }
  }

  void close() {
    if (!Dirty.empty())
      Sectors += OwnWeight * WarpSize *
                 sectorsOfRun(*Dirty.begin(),
                              *Dirty.rbegin() - *Dirty.begin() + S.Size, Pitch);
    Dirty.clear();
  }

  const Staging &S;
  const Setting &In;
  int64_t Pitch, Low, Width, Start = 0, End = 0;
  Point At;
  std::set<int64_t> Dirty;
  bool IsFilled = false;
  double Sectors = 0, OwnWeight = 0;
};

} // namespace

static const Loop *outermostLoop(const Staging::Use &Use) {
  return Use.Ref->Of->Loops.empty() ? nullptr : Use.Ref->Of->Loops[0];
}

/// Sorts a line's uses, and finds its columns and its cost.
static void finishLine(Staging &S, const Setting &In) {
  llvm::sort(S.Uses, [](const Staging::Use &Left, const Staging::Use &Right) {
    return Left.Ref < Right.Ref;
  });
  Staging Movers = S;
  std::erase_if(Movers.Uses, [](const Staging::Use &Each) {
    return Each.Hint == Staging::IfHeld;
  });
  // Columns only trim windows, so their proofs need no checks.
  splitRows(Movers, In);
  S.Columns = Movers.Columns;
  S.Sectors = Window(S, In).sectors();
}

/// A line for \p Lead and for the references at a small constant distance from
/// it, which are removed from \p Rest.
static std::optional<Staging> lineFor(const Reference &Lead,
                                      std::vector<const Reference *> &Rest,
                                      Staging S, const Setting &In,
                                      int LineBytes) {
  const std::optional<Poly> Pitch = pitchOf(Lead, In);
  const Poly Column =
      dividePolynomials(Lead.Offset.Value, Pitch.value_or(0)).Remainder;
  int64_t Step = 0, Travel = 0;
  for (const Loop *L : Lead.Of->Loops)
    if (Lead.Offset.Value.variesIn(L)) {
      Step = In.Typical.valueOf(factorOf(Column, L->Index).value_or(0));
      Travel += std::abs(Step) * (In.Typical.tripsOf(*L, Lead, {}) - 1);
    }
  const auto DistanceOf = [&](const Reference &Ref) {
    return (Ref.Offset.Value - Lead.Offset.Value).asConstant();
  };
  Integer Low = 0, High = Lead.Size;
  const Integer Reach =
      Step ? LineBytes / 2 : In.Typical.valueOf(Pitch.value_or(0));
  std::erase_if(Rest, [&](const Reference *Ref) {
    const std::optional<Integer> Distance = DistanceOf(*Ref);
    if (Ref != &Lead &&
        (!Distance || Ref->Alignment < S.Size ||
         std::max(High, *Distance + Ref->Size) - std::min(Low, *Distance) >
             std::max<Integer>(Reach, Lead.Size)))
      return false;
    Low = std::min(Low, *Distance);
    High = std::max(High, *Distance + Ref->Size);
    S.Uses.push_back({Ref});
    return true;
  });
  if (!Pitch)
    return std::nullopt;

  S.Pitch = *Pitch;
  Staging Probe = S;
  splitRows(Probe, In);
  int64_t Width =
      In.Typical.valueOf(Probe.Columns.High - Probe.Columns.Low) + 1;
  // Where threads share a row, a window holds only the thread's own part.
  const Poly &Row = Probe.Uses[0].Row;
  if (llvm::any_of(variablesOf(Column), [&](const Atom *Part) {
        return Part->Op == Atom::Counter && !isTrip(*Part) &&
               !Row.mentions([&](const Atom &A) { return &A == Part; });
      }))
    Width = std::min(Width, Travel + int64_t(High - Low));
  if (Width < S.Size ||
      (!In.IsForced &&
       std::min(Width, In.Typical.valueOf(S.Pitch)) < SectorBytes))
    return std::nullopt;
  // A struct is best held whole, and the mask of written words has 64 bits.
  S.Words = int(
      !Step && Width <= std::min(2 * LineBytes, 64 * S.Size)
          ? Width / S.Size
          : std::min<int64_t>({Width / S.Size, LineBytes / S.Size, WarpSize}));
  for (Staging::Use &Each : S.Uses) {
    const Integer Distance = *DistanceOf(*Each.Ref);
    Each.Hint = int(
        Step < 0 ? std::max<Integer>(S.Words - ((High - Distance) / S.Size), 0)
                 : (Distance - Low) / S.Size % S.Words);
  }
  finishLine(S, In);
  return S;
}

/// Whether no other thread touches the rows of \p S, if its checks pass.
static bool keepsToOwnRow(Staging &S, const Setting &In) {
  Staging Whole = S;
  if (!splitRows(Whole, In) ||
      !llvm::all_of(Whole.Uses, [&](const Staging::Use &Each) {
        return Each.Row == Whole.Uses[0].Row &&
               (Each.Row - Poly(In.M.Global[0])).isKnown();
      }))
    return false;
  S.Checks = Whole.Checks;
  require(S.Pitch - (Whole.Columns.High - Whole.Columns.Low + 1), S.Checks);
  require(1 - Poly(In.M.Threads[1]) * Poly(In.M.Threads[2]), S.Checks);
  return true;
}

static Obstacle whyNoDelay(Staging &S, const Setting &In) {
  const SourceLocation Loc = S.Uses[0].Ref->Of->Loc;
  if (In.Does.NoDelays)
    return In.Does.NoDelays;
  if (In.Does.ReturnsEarly)
    return because(Loc, "a thread that returns while others still cooperate "
                        "couldn't write its tile back");
  if (In.Does.HasBarrier && !keepsToOwnRow(S, In))
    return because(Loc, "after a barrier, another thread may expect to see "
                        "what this one wrote");
  return std::nullopt;
}

/// Adds the array's other accesses to \p S, since they must see its pending
/// stores.
static void adoptRest(Staging &S) {
  for (const Reference &Ref : S.Of->References)
    if (std::ranges::find(S.Uses, &Ref, &Staging::Use::Ref) == S.Uses.end())
      S.Uses.push_back({&Ref, Staging::IfHeld});
}

Offer coalesce::offerLines(const Array &Of, const Setting &In, int LineBytes) {
  if (In.Does.NoBranches)
    return {{}, In.Does.NoBranches};
  std::vector<const Reference *> Rest = candidatesOf(Of, In);
  Offer Made;
  while (!Rest.empty()) {
    const Reference &Lead = *Rest[0];
    Staging Blank{Staging::Lines, &Of};
    Blank.Size = Lead.Alignment;
    for (const Reference &Ref : Of.References)
      if (Of.IsWritten)
        Blank.Size = std::min(Blank.Size, Ref.Alignment);
    std::optional<Staging> Own = lineFor(Lead, Rest, Blank, In, LineBytes);
    if (!Own || Own->Sectors >= In.costOf(*Own)) {
      if (!Made.WhyNot)
        Made.WhyNot = because(Lead.Of->Loc, "a thread touches too short a run "
                                            "of neighbouring elements");
      continue;
    }
    // Loops that run one after the other can reuse a line.
    const auto Free = llvm::find_if(Made.Stagings, [&](const Staging &Old) {
      return Old.Pitch == Own->Pitch && Old.Size == Own->Size &&
             llvm::none_of(Old.Uses, [&](const Staging::Use &Each) {
               return llvm::is_contained(
                   llvm::map_range(Own->Uses, outermostLoop),
                   outermostLoop(Each));
             });
    });
    if (Free != Made.Stagings.end()) {
      Free->Words = std::max(Free->Words, Own->Words);
      llvm::append_range(Free->Uses, Own->Uses);
    } else if (!Of.IsWritten || Made.Stagings.empty()) {
      Made.Stagings.push_back(std::move(*Own));
    }
  }
  for (Staging &S : Made.Stagings) {
    if (Of.IsWritten)
      adoptRest(S);
    finishLine(S, In);
    S.Walks = findWalks(S, In);
    if (const Obstacle Why = Of.IsWritten ? whyNoDelay(S, In) : std::nullopt)
      return {{}, Why};
    if (!In.IsForced) {
      require(S.Columns.High - S.Columns.Low + 1 - SectorBytes, S.Pays);
      require(S.Pitch - SectorBytes, S.Pays);
    }
  }
  return Made;
}

/// \p P in terms of a mapping's own axes, if it then needs no slow division.
/// All loops but \p Held are in their first trip.
static std::optional<Poly> inAxes(const Poly &P, const Setting &In,
                                  const Loop *Held) {
  Algebra &Math = In.M.R->Math;
  const Poly X(In.M.Global[0]);
  const auto Axis = [&](const char *Name) {
    Atom Own{Atom::Counter, {}, Name};
    Own.Loops = In.M.Global[0]->Loops;
    return Math.unique(Own);
  };
  Poly Plain = Math.substitute(P, [&](const Atom &A) -> std::optional<Poly> {
    if (isTrip(A) && A.Loops.front() != Held)
      return 0;
    if (In.Threads.Lanes > AlongZ &&
        A.Operands == std::vector{X, In.Threads.Period} &&
        (A.Op == Atom::Quotient || A.Op == Atom::Remainder))
      return Axis(A.Op == Atom::Quotient ? "Quotient" : "Remainder");
    return std::nullopt;
  });
  if (Plain.mentions([](const Atom &A) {
        return A.Op >= Atom::Quotient && A.Op <= Atom::FloorQuotient &&
               !A.isKnown() && !A.Operands[1].asConstant();
      }))
    return std::nullopt;
  return Plain;
}

/// When a thread may make \p Ref. Conditions on data are taken to hold.
static std::optional<Poly> whenMade(const Reference &Ref, const Setting &In,
                                    const Loop *Held) {
  const auto IsThreads = [](const Atom &A) { return !isTrip(A); };
  Algebra &Math = In.M.R->Math;
  Poly Holds = 1;
  for (const Condition &Each : Ref.Guard) {
    // An element that a loop doesn't move is read if any trip reads it.
    if (Each.Exact.dependsOnData() ||
        (Each.Exact.mentions(isTrip) && !Ref.Offset.Value.mentions(isTrip))) {
      if (dependsOnCounter(Each.Exact, IsThreads))
        return std::nullopt;
      continue;
    }
    // `k != n` holds again after the last trip, and its facts don't.
    Poly Own = Each.Exact;
    if (llvm::any_of(Each.Facts, [&](const Poly &Fact) {
          return llvm::is_contained(Ref.Facts, Fact);
        })) {
      Own = 1;
      for (const Poly &Fact : Each.Facts)
        Own = Math.both(Own, Math.atLeast(Fact, 0));
    } else if (Each.Tests) {
      return std::nullopt;
    }
    const std::optional<Poly> Part = inAxes(Own, In, Held);
    if (!Part)
      return std::nullopt;
    Holds = Math.both(Holds, *Part);
  }
  return Holds;
}

Offer coalesce::offerPatches(const Array &Of, const Setting &In) {
  constexpr int LargestElement = 16, MostTrips = 4;
  Mapping Transposed = In.Threads;
  std::swap(Transposed.Lanes, Transposed.Warps);
  Offer Made;
  for (const Reference *Lead : candidatesOf(Of, In)) {
    const Poly &Offset = Lead->Offset.Value;
    // The patch holds the first few trips of the innermost loop that moves the
    // element.
    const Loop *Held = nullptr;
    int64_t Trips = 1, AllTrips = 1;
    for (const Loop *L : Lead->Of->Loops)
      if (Offset.variesIn(L)) {
        Held = L;
        AllTrips *= Trips = In.Typical.tripsOf(*L, *Lead, {});
      }
    const std::optional<Poly> Plain = inAxes(Offset, In, Held);
    if (!Plain || Offset.dependsOnData() || Trips > MostTrips ||
        AllTrips > Trips || Lead->Size > LargestElement ||
        llvm::any_of(Made.Stagings, [&](const Staging &Old) {
          return Of.IsWritten || Old.Offset == Plain;
        }))
      continue;
    Staging S{Staging::Patch, &Of, {}, Lead->Size, Lead->Alignment, int(Trips)};
    S.Offset = *Plain;
    bool IsValid = true;
    double Read = 0, Written = 0;
    for (const Reference &Ref : Of.References) {
      const bool IsAlike = Ref.Size == S.Size && Ref.Alignment == S.Alignment;
      IsValid &= IsAlike || !Of.IsWritten;
      if (Ref.Offset.Value != Offset || !IsAlike || !Ref.IsEditable ||
          !Ref.IsBounded)
        continue;
      const std::optional<Poly> When =
          Ref.Of->IsWrite ? 0 : whenMade(Ref, In, Held);
      IsValid &= When && Ref.IsExact;
      S.IsRead = In.M.R->Math.either(S.IsRead, When.value_or(0));
      double &Share = Ref.Of->IsWrite ? Written : Read;
      Share = std::max(Share, Ref.Share * double(Trips));
      S.Uses.push_back({&Ref, Held ? Staging::IfHeld : 0});
    }
    S.Sectors =
        (Read + Written) * In.Typical.sectors(Offset, *Lead, Transposed);
    // Lanes that already share elements need no tile to reuse them.
    if (!IsValid || S.Sectors > (Read + Written) * In.Sectors.at(Lead) / 2)
      continue;
    const size_t Own = S.Uses.size();
    if (Of.IsWritten)
      adoptRest(S);
    for (const Staging::Use &Each : llvm::drop_begin(S.Uses, Own))
      S.Sectors += In.costOf(*Each.Ref);
    Made.Stagings.push_back(std::move(S));
  }
  return Made;
}
