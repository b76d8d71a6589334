//===- Sample.cpp - Counting sectors on a typical launch ------------------===//
//
// A cost model by simulation: offsets are evaluated for the lanes of a few
// warps, and the distinct 32-byte sectors are counted. That needs numbers.
// Constant arguments of the launches are used as they are. Otherwise a size is
// taken to be 1024, an offset 0, and data to be scattered.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sample.h"
#include "culoom/Analysis/Launches.h"
#include "culoom/Analysis/Threads.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;

static constexpr int64_t UsualSize = 1024, UsualTrips = 32, Vast = 1 << 24;
static constexpr int Warps = 8;

static int64_t scatter(uint64_t Seed) {
  return int64_t((Seed + 1) * 0x9E3779B97F4A7C15 >> 48);
}

Integer Sample::valueOf(const Atom &A, const Point &At) const {
  if (const auto Found = Values.find(&A); Found != Values.end())
    return Found->second;
  const KernelRegion &R = *M.R;
  if (A.Op == Atom::Counter) {
    for (const auto [Axis, Size] : llvm::enumerate(Shape.sizes())) {
      if (&A == M.Global[Axis])
        return At.Global[Axis];
      if (&A == R.Thread[Axis] || &A == R.Block[Axis])
        return &A == R.Block[Axis] ? At.Global[Axis] / Size
                                   : At.Global[Axis] % Size;
    }
    return At.Trips.contains(&A) ? At.Trips.at(&A) : At.OtherTrips;
  }
  if (A.Op == Atom::Invariant)
    return 0;
  std::vector<Poly> Operands;
  uint64_t Seed = 0;
  for (const Poly &Each : A.Operands) {
    Operands.emplace_back(Integer(valueOf(Each, At)));
    Seed = (Seed * 31) + uint64_t(Operands.back().constantTerm());
  }
  if (A.Op == Atom::Data) {
    if (Operands.empty())
      Seed = At.Global[0] + (At.Global[1] << 20) + (At.Global[2] << 40);
    return A.Range ? scatter(Seed) % (A.Range->High + 1) : scatter(Seed);
  }
  if (A.Op == Atom::FloorQuotient && Operands[1] == 0)
    return 0;
  return (A.Op == Atom::Wrap ? R.Math.wrap(Operands[0], *A.Range)
                             : R.Math.apply(A.Op, Operands))
      .constantTerm();
}

int64_t Sample::valueOf(const Poly &P, const Point &At) const {
  uint64_t Sum = 0;
  for (const auto &[Factors, Coefficient] : P.terms()) {
    auto Term = uint64_t(Coefficient);
    for (const Atom *A : Factors)
      Term *= uint64_t(valueOf(*A, At));
    Sum += Term;
  }
  return int64_t(Sum);
}

/// Calls \p Visit with \p P and with each operand in it.
static void forEachPart(const Poly &P,
                        llvm::function_ref<void(const Poly &)> Visit) {
  Visit(P);
  P.mentions([&](const Atom &A) {
    llvm::for_each(A.Operands, Visit);
    return false;
  });
}

void Sample::guessSizes(ArrayRef<const CUDAKernelCallExpr *> Launches) {
  const auto Guess = [&](const Poly &P, int64_t Size) {
    P.mentions([&](const Atom &A) {
      if (A.Op == Atom::Invariant)
        Values.try_emplace(&A, Size);
      return false;
    });
  };
  const auto IsX = [&](const Atom &A) {
    return &A == M.Global[0] || &A == M.R->Thread[0];
  };
  const auto AddPeriod = [&](const Poly &Period) {
    if (Period.isKnown() && Period != 1 && !llvm::is_contained(Periods, Period))
      Periods.push_back(Period);
  };
  // Strides and divisors are sizes, and so is what bounds a counter.
  for (const Reference *Ref : All)
    forEachPart(Ref->Offset.Value, [&](const Poly &Part) {
      for (const Atom *Each : variablesOf(Part)) {
        Guess(factorOf(Part, Each).value_or(0), UsualSize);
        if (!llvm::is_contained({Atom::Quotient, Atom::Remainder,
                                 Atom::FloorQuotient, Atom::BitAnd},
                                Each->Op))
          continue;
        Guess(Each->Operands[1], UsualSize);
        if (Each->Operands[0].hasAtom(IsX))
          AddPeriod(Each->Operands[1] + int(Each->Op == Atom::BitAnd));
      }
    });
  for (const Reference *Ref : All)
    for (const Condition &Each : Ref->Guard)
      for (const Poly &Fact : Each.Facts)
        for (const auto &[Factors, Coefficient] : Fact.terms())
          if (Coefficient > 0 && !Fact.isKnown())
            Guess(Poly(Factors, 1),
                  !Periods.empty() && Factors.size() == 1 && Fact.hasAtom(IsX)
                      ? UsualSize * UsualSize
                      : UsualSize);
  for (const Reference *Ref : All)
    if (dependsOnCounter(Ref->Offset.Value,
                         [&](const Atom &A) { return &A == M.R->Block[0]; }))
      AddPeriod(blockSize(*M.R, 0));

  // An argument is the largest that any launch gives.
  std::map<const Atom *, int64_t> Given;
  const auto Take = [&](const Atom &A) {
    const auto *Parameter =
        dyn_cast_or_null<ParmVarDecl>(A.Var ? A.Var->Decl : nullptr);
    if (Parameter && A.IsInteger && !Given.contains(&A))
      for (const CUDAKernelCallExpr *Launch : Launches) {
        const int64_t Value =
            sizeOf(*Launch->getArg(Parameter->getFunctionScopeIndex()), 0,
                   *M.R->Context)
                .value_or(Values.contains(&A) ? Values[&A] : 0);
        int64_t &Largest = Given.try_emplace(&A, Value).first->second;
        Largest = std::max(Largest, Value);
      }
    return false;
  };
  for (const Reference *Ref : All) {
    Ref->Offset.Value.mentions(Take);
    for (const Condition &Each : Ref->Guard)
      Each.Exact.mentions(Take);
  }
  for (const auto &[A, Value] : Given)
    Values[A] = Value;
}

static bool mentionsAxis(const Model &M, const Poly &P, unsigned Axis) {
  return P.mentions([&](const Atom &A) {
    return &A == M.Global[Axis] || &A == M.R->Thread[Axis] ||
           &A == M.R->Block[Axis];
  });
}

void Sample::guessGrid(ArrayRef<const CUDAKernelCallExpr *> Launches) {
  for (const auto [Axis, Size] : llvm::enumerate(Shape.sizes())) {
    int64_t Launched = Launches.empty() ? Vast : 1;
    for (const CUDAKernelCallExpr *Launch : Launches)
      Launched = std::max(
          Launched,
          std::min(sizeOf(*Launch->getConfig()->getArg(0), Axis, *M.R->Context)
                       .value_or(Vast),
                   Vast) *
              Size);
    // Binary search for the first thread that fails a guard which thread 0
    // passes.
    int64_t Most = 0;
    for (const Reference *Ref : All) {
      if (!mentionsAxis(M, Ref->Offset.Value, Axis))
        continue;
      const auto Passes = [&](int64_t Index) {
        Point First{{Vast, Vast, Vast}}, Own = First;
        First.Global[Axis] = 0;
        Own.Global[Axis] = Index;
        return llvm::all_of(Ref->Guard, [&](const Condition &Each) {
          return Each.Exact.dependsOnData() ||
                 llvm::all_of(Each.Facts, [&](const Poly &Fact) {
                   return valueOf(Fact, First) < 0 || valueOf(Fact, Own) >= 0;
                 });
        });
      };
      const auto Indices = llvm::seq<int64_t>(0, std::min(Launched, Vast));
      const int64_t End =
          std::partition_point(Indices.begin(), Indices.end(), Passes) -
          Indices.begin();
      Most =
          std::max(Most, End < Vast                      ? End
                         : Axis == 0 && !Periods.empty() ? UsualSize * UsualSize
                                                         : UsualSize);
    }
    Busy[Axis] = std::max<int64_t>(Most, 1);
    const int64_t Blocks = int64_t(
        llvm::divideCeil(Launched < Vast ? Launched : Busy[Axis], Size));
    Values[gridSize(*M.R, Axis).asAtom()] = Blocks;
    Values[M.Threads[Axis]] = Blocks * Size;
  }
}

int64_t Sample::tripsOf(const Loop &L, const Reference &Ref, Point At) const {
  At.Trips[L.Index] = 0;
  std::optional<int64_t> Trips;
  for (const Condition &Each : Ref.Guard)
    for (const Poly &Fact : Each.Facts) {
      const int64_t Step = -valueOf(factorOf(Fact, L.Index).value_or(0));
      if (Step <= 0 || Fact.dependsOnData())
        continue;
      const int64_t Slack = valueOf(Fact, At),
                    Own = Slack < 0 ? 0 : (Slack / Step) + 1;
      Trips = std::min(Trips.value_or(Own), Own);
    }
  return std::clamp<int64_t>(Trips.value_or(UsualTrips), 1, Vast);
}

void Sample::count(Reference &Ref) const {
  constexpr int Threads = 16;
  double Trips = 0, Active = 0;
  for (int Each = 0; Each < Threads; ++Each) {
    Point At;
    for (const auto [Axis, Size] : llvm::enumerate(Busy))
      At.Global[Axis] = Size *
                            (2 * (Each * int64_t(4 * Axis + 1) % Threads) + 1) /
                            (int64_t(2) * Threads) |
                        int64_t(Size / Threads > Threads);
    double Product = 1;
    for (const Loop *L : Ref.Of->Loops) {
      const int64_t Own = tripsOf(*L, Ref, At);
      Product *= double(Own);
      At.Trips[L->Index] = Own / 2;
    }
    Trips += Product;
    Active += llvm::all_of(Ref.Guard, [&](const Condition &Part) {
      return Part.Exact.isKnown() || Part.Exact.dependsOnData() ||
             Part.Exact.mentions(isTrip) || valueOf(Part.Plain.Value, At);
    });
  }
  Ref.Share = std::max(Active, 0.5) / Threads;
  Ref.Times = Ref.Share * Trips / Threads;
}

/// The compiler loads an element once if nothing is stored in between, and
/// moves the members of a vector together.
static void shareInstruction(MutableArrayRef<Reference> Earlier,
                             Reference &Ref) {
  Ref.Moved = Ref.Size;
  Reference *First = nullptr;
  for (Reference &Old : llvm::reverse(Earlier)) {
    const bool IsInVector =
        Ref.InVector && Old.InVector && Old.Of->Guard == Ref.Of->Guard &&
        Old.Offset.Value - *Old.InVector == Ref.Offset.Value - *Ref.InVector;
    if (Old.Of->IsWrite != Ref.Of->IsWrite ? !IsInVector
                                           : Ref.Of->IsWrite && !IsInVector)
      break;
    if (Old.Of->IsWrite != Ref.Of->IsWrite || Old.Of->Loops != Ref.Of->Loops)
      continue;
    if (Old.Offset.Value == Ref.Offset.Value && Old.Size == Ref.Size) {
      Ref.Times = 0;
      Ref.Moved = Old.Moved;
      return;
    }
    if (IsInVector)
      First = &Old;
  }
  if (!First)
    return;
  Ref.Times = 0;
  Ref.Moved = First->Moved + Ref.Size;
  for (Reference &Old : Earlier)
    if (&Old >= First && Old.InVector &&
        Old.Offset.Value - *Old.InVector == Ref.Offset.Value - *Ref.InVector)
      Old.Moved = Ref.Moved;
}

Sample::Sample(Model &M, ArrayRef<const CUDAKernelCallExpr *> Launches,
               std::optional<BlockShape> Named)
    : M(M) {
  for (const Array &Each : M.Arrays)
    llvm::append_range(All, llvm::make_pointer_range(Each.References));
  const auto Uses = [&](unsigned Axis) {
    return llvm::any_of(All, [&](const Reference *Ref) {
      return Ref->Offset.Value.mentions([&](const Atom &A) {
        return &A == M.Global[Axis] || &A == M.R->Thread[Axis];
      });
    });
  };
  Shape = Named.value_or(Uses(2)   ? BlockShape{8, 8, 4}
                         : Uses(1) ? BlockShape{16, 16}
                                   : BlockShape{256});
  LargestBlock = Named ? Named->threads() : 0;
  for (const CUDAKernelCallExpr *Launch : Launches) {
    std::array<unsigned, 3> Sizes = {};
    for (const auto [Axis, Size] : llvm::enumerate(Sizes))
      Size = std::clamp<int64_t>(
          sizeOf(*Launch->getConfig()->getArg(1), Axis, *M.R->Context)
              .value_or(0),
          0, MaxBlockThreads + 1);
    const BlockShape Own{Sizes[0], Sizes[1], Sizes[2]};
    if (!Named && Own.threads() > LargestBlock &&
        Own.threads() <= MaxBlockThreads) {
      Shape = Own;
      LargestBlock = Own.threads();
    }
  }
  for (const auto [Axis, Size] : llvm::enumerate(Shape.sizes()))
    Values[blockSize(*M.R, Axis).asAtom()] = Size;
  guessSizes(Launches);
  guessGrid(Launches);

  for (Array &Each : M.Arrays)
    for (Reference &Ref : Each.References) {
      count(Ref);
      shareInstruction(MutableArrayRef(Each.References.data(), &Ref), Ref);
    }
}

std::vector<Point> Sample::warp(const Mapping &Threads, int Number) const {
  std::vector<Point> Lanes;
  const auto Add = [&](const std::array<int64_t, 3> &Global) {
    if (std::ranges::equal(Global, Busy, std::less()))
      Lanes.push_back({Global, {}, Number});
  };
  if (Threads.How != Mapping::Regridded) {
    const std::array<unsigned, 3> Sizes = Shape.sizes();
    const std::array<int, 3> Order = {Threads.Lanes, Threads.Lanes == AlongX,
                                      Threads.Lanes == AlongZ ? 1 : 2};
    for (const int First : {Number * WarpSize, 0}) {
      const unsigned Start = First % llvm::alignTo(Shape.threads(), WarpSize);
      for (unsigned Rank = Start;
           Rank < std::min(Start + WarpSize, Shape.threads()); ++Rank) {
        std::array<int64_t, 3> Global = {};
        for (unsigned Rest = Rank; const int Axis : Order) {
          const int64_t Size = Sizes[Axis];
          Global[Axis] =
              (Number % std::max<int64_t>(Busy[Axis] / Size, 1) * Size) +
              (Rest % Size);
          Rest /= Size;
        }
        Add(Global);
      }
      if (!Lanes.empty())
        break;
    }
    return Lanes;
  }

  const int64_t Period = std::max<int64_t>(valueOf(Threads.Period), 1);
  const auto Extents = [&](const std::array<int64_t, 3> &Of) {
    return std::array{Of[0], Of[1], Of[2], (Of[0] + Period - 1) / Period,
                      std::min(Of[0], Period)};
  };
  const std::array Sizes = Extents(Busy),
                   Launched = Extents({Values.at(M.Threads[0]),
                                       Values.at(M.Threads[1]),
                                       Values.at(M.Threads[2])});
  const int64_t Width = std::min<int64_t>(
      int64_t(llvm::PowerOf2Ceil(Launched[Threads.Lanes])), WarpSize);
  for (int Lane = 0; Lane < WarpSize; ++Lane) {
    std::array<int64_t, 5> Place = {};
    for (const auto [Index, Size] : llvm::zip(Place, Sizes))
      Index = Number % Size;
    Place[Threads.Lanes] =
        (Number % std::max<int64_t>(Sizes[Threads.Lanes] / Width, 1) * Width) +
        (Lane % Width);
    Place[Threads.Warps] =
        (Number * (WarpSize / Width) % Sizes[Threads.Warps]) + (Lane / Width);
    if (Threads.Lanes > AlongZ)
      Place[0] = (Place[AlongQuotients] * Period) + Place[AlongRemainders];
    if (Place[AlongRemainders] < Period)
      Add({Place[0], Place[1], Place[2]});
  }
  return Lanes;
}

double Sample::sectors(const Poly &Offset, const Reference &Ref,
                       const Mapping &Threads) const {
  size_t Sectors = 0, Lanes = 0;
  for (int Number = 0; Number < Warps; ++Number) {
    std::set<int64_t> Touched;
    for (const Point &At : warp(Threads, Number)) {
      Touched.insert(llvm::divideFloorSigned(valueOf(Offset, At), SectorBytes));
      ++Lanes;
    }
    Sectors += Touched.size();
  }
  // An element takes a request for each aligned piece.
  return double(Sectors) * WarpSize / double(std::max<size_t>(Lanes, 1)) *
         Ref.Size / Ref.Alignment;
}
