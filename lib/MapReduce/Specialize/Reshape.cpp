//===- Reshape.cpp - Contractions in nests that the schedule splits up ----===//
//
// The general kernel of a triangular product has no rectangle of outputs:
//
//   for (i < n) for (k < m) for (j <= i) c[i][j] += a[i][k] * a[j][k];
//
// This reads such a nest as it is written. Its outputs get a bounding box, and
// a cover that says which of them exist and which trips each takes. The kernel
// has already shown that the outputs are independent.
//
//===----------------------------------------------------------------------===//

#include "Classify/Speculation.h"
#include "Matchers.h"
#include "Operands.h"
#include "Plan/Features.h"
#include "Plan/Rematerialize.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Stmt.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;
using namespace culoom;

namespace {

/// Loops inside one another, with only declarations and conditions between.
struct Chain {
  Nest Loops;
  std::vector<const Node *> Declarations;
  /// The statements of the last loop's body, within any conditions around them.
  ArrayRef<Node> Body;
};

} // namespace

/// Whether \p N is `if (...) continue;`.
static bool isSkip(const Region &R, const Node &N) {
  const auto *If = dyn_cast<IfStmt>(N.Source);
  const Stmt *Then = If && !If->getElse() ? If->getThen() : nullptr;
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(Then);
      Block && Block->size() == 1)
    Then = Block->body_front();
  return isa_and_nonnull<ContinueStmt>(Then) &&
         llvm::none_of(R.accesses(N), std::mem_fn(&Access::IsWrite));
}

static Chain chainAt(const Region &R, const Node &Top) {
  Chain Found{{}, {}, Top};
  while (!Found.Body.empty()) {
    const Node &Last = Found.Body.back();
    const auto *If = dyn_cast<IfStmt>(Last.Source);
    const bool Descends = holdsLoop(Last) &&
                          (Last.Repeats || Last.Shape == Node::Block ||
                           (Last.Shape == Node::Branch && If &&
                            !If->getElse() && !hasWrite(ownAccesses(R, Last))));
    if (!Descends ||
        !llvm::all_of(Found.Body.drop_back(), [&](const Node &Each) {
          return isa<DeclStmt>(Each.Source) || isSkip(R, Each);
        }))
      break;
    for (const Node &Each : Found.Body.drop_back())
      if (isa<DeclStmt>(Each.Source))
        Found.Declarations.push_back(&Each);
    if (Last.Repeats)
      Found.Loops.push_back(&Last);
    Found.Body = Last.Shape == Node::Block ? Last.statements()
                                           : Last.Children[0].statements();
  }
  return Found;
}

namespace {

class Reshaper {
public:
  Reshaper(const Plan &P, const Kernel &Scheduled)
      : P(P), R(*P.Model), Scheduled(Scheduled), Top(*Scheduled.Source) {}

  std::optional<Contraction> match() && {
    Found.IsReshaped = true;
    if (!findSections() || !hasPlainLoops() || !hasIndependentOutputs() ||
        !hasPrivateScalars() || !findCover() || !findPromotions())
      return std::nullopt;
    K.Loops.Perfect = Found.Loops;
    SharedLoop &Inner = K.Shared.emplace_back();
    Inner.Source = Found.Source;
    Inner.Body = Found.Body;
    Inner.Loops = Found.Reduced;
    Inner.Whole = ArrayRef(Found.Loops).drop_until([&](const Node *N) {
      return N == Found.Source;
    });
    if (!completeContraction(P, K, Found))
      return std::nullopt;
    return std::move(Found);
  }

private:
  bool findSections();
  bool hasPlainLoops() const;
  bool hasIndependentOutputs() const;
  bool hasPrivateScalars() const;
  bool findCover();
  bool addToCover(const Poly &Condition);
  bool addBox(const Node &N);
  bool findPromotions();

  const Plan &P;
  const Region &R;
  const Kernel &Scheduled;
  const Node &Top;
  /// The kernel that the nest would have, if it were rectangular.
  Kernel K{KernelKind::PerOutput, &Top};
  Contraction Found;
  Coverage Cover;
  /// The conditions that the cover holds, and under which an output has trips.
  Poly Covered = Top.Guard, HasTrips = 1;
  /// Bounds on the inner loop's counter.
  std::optional<Poly> Low, High;
};

} // namespace

bool Reshaper::findSections() {
  const Chain Outer = chainAt(R, Top);
  Nest &Outputs = K.Loops.Outputs;
  Found.Loops = Outer.Loops;
  const Node *Inner = llvm::find_if(Outer.Body, holdsLoop);
  if (Inner == Outer.Body.end()) {
    // One perfect nest, whose stores tell its outputs from its inner loops.
    for (const Node *N : Outer.Loops)
      (llvm::any_of(R.accesses(Top),
                    [&](const Access &A) {
                      return A.IsWrite && A.Offset.variesIn(N->Repeats);
                    })
           ? Outputs
           : Found.Reduced)
          .push_back(N);
  } else {
    const Chain Rest = Inner->Repeats ? chainAt(R, *Inner) : Chain();
    if (llvm::any_of(Rest.Body, holdsLoop))
      return false;
    Outputs = Outer.Loops;
    Found.Reduced = Rest.Loops;
    llvm::append_range(Found.Loops, Rest.Loops);
    Found.IsInBody = true;
    for (const Node &Each : Outer.Body)
      if (&Each > Inner)
        Found.Closing.push_back(&Each);
      // The cover stands for a skip that nothing with an effect comes before.
      else if (&Each < Inner &&
               !(isSkip(R, Each) && llvm::none_of(
                                        R.accesses(Top.Begin, Each.Begin),
                                        [](const Access &A) {
                                          return A.IsWrite && A.Var->IsArray;
                                        })))
        Found.Opening.push_back(&Each);
  }
  if (Outputs.size() < 2 || Found.Reduced.empty())
    return false;
  Found.Source = Found.Reduced[0];
  Found.Body = &Found.Loops.back()->Children[0];
  for (const Node *Each : Outer.Declarations)
    if (!llvm::is_contained(Each->Loops, Found.Source->Repeats))
      Found.OutputPrelude.push_back(Each);
  return true;
}

/// The loops' headers go away, and their counters and the declarations between
/// them come to share a scope.
bool Reshaper::hasPlainLoops() const {
  llvm::StringSet<> Names;
  for (const Node *N : Found.Loops)
    if (const Loop &L = *N->Repeats;
        !L.Counter || L.Break || L.EndsVaguely || L.IsWidened ||
        !L.HasPlainHeader || needsHeader(R, *N) ||
        R.isLiveAfter(*L.Counter, *N) || !Names.insert(L.Counter->Name).second)
      return false;
  for (const Node *N : Found.OutputPrelude)
    for (const Decl *Each : cast<DeclStmt>(N->Source)->decls())
      if (const auto *Named = dyn_cast<NamedDecl>(Each);
          !Named || !Names.insert(Named->getNameAsString()).second)
        return false;
  return true;
}

bool Reshaper::hasIndependentOutputs() const {
  const Nest Parallel = Scheduled.parallelLoops();
  const auto Combines = [&](const Accumulator *Each) {
    return llvm::any_of(Each->Position, [&](const Node *N) {
      return llvm::is_contained(K.Loops.Outputs, N);
    });
  };
  return llvm::all_of(
             K.Loops.Outputs,
             [&](const Node *N) { return llvm::is_contained(Parallel, N); }) &&
         llvm::none_of(Scheduled.accumulators(), Combines);
}

/// A tile runs the declarations outside the innermost body again for each
/// output and each trip. So any other scalar must get its value within one
/// trip, or in an output's opening.
bool Reshaper::hasPrivateScalars() const {
  const int Output = int(K.Loops.Outputs.back()->Repeats->Begin),
            Trip = int(Found.Body->Begin);
  return llvm::all_of(R.accesses(Top), [&](const Access &A) {
    const Variable &Var = *A.Var;
    if (Var.InCall || isCounted(&Var, Found.Loops) || !isWrittenIn(R, Var, Top))
      return true;
    if (Var.IsArray)
      return Var.From == Variable::Captured;
    if (A.IsWrite)
      return !R.isLiveAfter(Var, Top);
    return (Var.From == Variable::Local && Var.Writes == 1 && Var.Decl &&
            Var.Decl->hasInit()) ||
           A.AssignedSince >= Trip ||
           (A.AssignedSince >= Output &&
            A.AssignedSince < int(Found.Source->Begin));
  });
}

/// Adds a condition on the outputs, or a bound on the one inner loop.
bool Reshaper::addToCover(const Poly &Condition) {
  if (!isSpellableInTile(R, K, Condition) ||
      isHidden(R, Top, Condition, R.Accesses[Found.Body->End - 1]))
    return false;
  if (!variesIn(Condition, Found.Reduced)) {
    HasTrips = R.Math.both(HasTrips, Condition);
  } else {
    const Loop &Inner = *Found.Reduced[0]->Repeats;
    const Atom *Test = Condition.asAtom();
    if (Found.Reduced.size() > 1 || Inner.Stride != 1 || Inner.IndexFalls ||
        !Test || Test->Op != Atom::NonNegative)
      return false;
    const Poly Slope = Test->Operands[0].strideOf(Inner.Index).value_or(0),
               Rest = Test->Operands[0] - Slope * Poly(Inner.Index);
    if (Slope == 1)
      Low = Low ? R.Math.max(*Low, -Rest) : -Rest;
    else if (Slope == -1)
      High = High ? R.Math.min(*High, Rest) : Rest;
    else
      return false;
  }
  Covered = R.Math.both(Covered, Condition);
  return true;
}

/// The box around a band, both of whose ends move, would be mostly empty.
bool Reshaper::addBox(const Node &N) {
  const Loop &L = *N.Repeats;
  const bool LowMoves = variesIn(L.Low, Found.Loops),
             HighMoves = variesIn(L.High, Found.Loops);
  if (!LowMoves && !HighMoves)
    return hasMovableHeader(R, N, Top, /*MayLoad=*/false) &&
           (&N == &Top || !mayFault(R, L));
  const Interval Moving = intervalOf(R, LowMoves ? L.Low : L.High);
  const Interval Box{LowMoves ? Moving.Low : L.Low,
                     HighMoves ? Moving.High : L.High};
  const Poly Index(L.Index);
  if (LowMoves == HighMoves || !Moving.IsBounded || L.Step || L.Stride != 1 ||
      sizeInBytes(R, L.Counter->Type) < 4 ||
      (L.IndexFalls && llvm::is_contained(Found.Reduced, &N)) ||
      llvm::any_of(std::array{Box.Low, Box.High}, [&](const Poly &End) {
        return !isSpellableInTile(R, K, End) || !End.isKnown() ||
               isHidden(R, R.Root, End, R.Accesses[Found.Body->End - 1]);
      }))
    return false;
  Cover.Boxes.emplace_back(&N, Box);
  const Poly Inside =
      LowMoves ? R.Math.atLeast(Index, L.Low) : R.Math.atLeast(L.High, Index);
  if (!Found.IsInBody || llvm::is_contained(Found.Reduced, &N))
    return addToCover(Inside);
  Cover.Exists = R.Math.both(Cover.Exists, Inside);
  return isSpellableInTile(R, K, Inside);
}

bool Reshaper::findCover() {
  if (Found.Body->Begin == Found.Body->End ||
      !llvm::all_of(Found.Loops, [&](const Node *N) { return addBox(*N); }))
    return false;
  // The conditions before the inner loops are dropped from the text.
  for (const Poly &Each : conjunctsBeyond(Found.Source->Guard, Top.Guard)) {
    if (!isSpellableInTile(R, K, Each) ||
        isHidden(R, Top, Each, R.Accesses[Found.Body->End - 1]))
      return false;
    Cover.Exists = R.Math.both(Cover.Exists, Each);
    Covered = R.Math.both(Covered, Each);
  }
  // The conditions within them stay. The cover repeats those of all stores, so
  // that tiles skip work.
  std::optional<std::vector<Poly>> Common;
  for (const Access &A : R.accesses(*Found.Source->Repeats))
    if (A.IsWrite && (A.Var->IsArray || !isPrivateTo(*A.Var, *Found.Source)) &&
        !isCounted(A.Var, Found.Loops)) {
      const std::vector<Poly> Own = conjunctsBeyond(A.Guard, Covered);
      std::erase_if(
          Common ? *Common : Common.emplace(Own),
          [&](const Poly &Each) { return !llvm::is_contained(Own, Each); });
    }
  for (const Poly &Each : Common.value_or(std::vector<Poly>()))
    addToCover(Each);

  const Node &Inner = *Found.Reduced[0];
  const auto Own = std::ranges::find(Cover.Boxes, &Inner,
                                     &decltype(Cover.Boxes)::value_type::first);
  const Interval Box = Own == Cover.Boxes.end()
                           ? Interval{Inner.Repeats->Low, Inner.Repeats->High}
                           : Own->second;
  // An output of a perfect nest does nothing but take its trips.
  if (!Found.IsInBody)
    Cover.Exists = R.Math.both(Cover.Exists, std::exchange(HasTrips, 1));
  if (Low || High || HasTrips != 1) {
    if (Found.Reduced.size() > 1 || Inner.Repeats->Stride != 1 ||
        !isSpellableInTile(R, K, Box.Low + Box.High))
      return false;
    if (Low)
      Cover.FirstTrip = *Low - Box.Low;
    if (High || HasTrips != 1)
      Cover.LastTrip =
          R.Math.select(HasTrips, High.value_or(Box.High) - Box.Low, -1);
    HasTrips = R.Math.both(
        HasTrips, R.Math.atLeast(R.Math.min(High.value_or(Box.High), Box.High),
                                 R.Math.max(Low.value_or(Box.Low), Box.Low)));
  }
  if (Cover.Exists != 1 || Cover.limitsTrips() || !Cover.Boxes.empty())
    Found.Cover = Cover;
  return true;
}

/// Each array that the inner loops write must have one element for an output,
/// and no other access until they end.
bool Reshaper::findPromotions() {
  const ArrayRef<Access> Before = R.accesses(Top.Begin, Found.Source->End);
  for (const Access &Write : R.accesses(*Found.Source)) {
    if (!Write.IsWrite || !Write.Var->IsArray || Write.Var->InCall ||
        isPromoted(Write, K.Memory.Promotions))
      continue;
    const Variable &Var = *Write.Var;
    PromotedScalar Own{{}, HasTrips, HasTrips, /*MayStay=*/true};
    bool IsSurelyTouched = false;
    for (const Access &A : Before) {
      if (A.Var != &Var)
        continue;
      const std::vector<Poly> Beyond = conjunctsBeyond(
          A.Guard, Found.Source->contains(A) ? Covered : Found.Source->Guard);
      if (!A.hasSameTarget(Write) || !A.IsDirect || !A.isWhole() ||
          !llvm::all_of(Beyond, std::mem_fn(&Poly::dependsOnData)) ||
          !isMovable(R, *A.Source, Top, K.Loops.Outputs) ||
          (!Found.Source->contains(A) &&
           llvm::none_of(Found.Opening,
                         [&](const Node *N) { return N->contains(A); })))
        return false;
      Own.Accesses.push_back(&A);
      IsSurelyTouched |= Beyond.empty();
      Own.MayStay &= !(A.IsWrite && Beyond.empty());
      if (!Found.Source->contains(A)) {
        if (!Beyond.empty())
          return false;
        Own.IsTouched = 1;
        Own.IsWritten = A.IsWrite ? 1 : Own.IsWritten;
      }
    }
    if (variesIn(Write.Offset, Found.Reduced) || !Var.Alternates.empty() ||
        llvm::any_of(P.Data.Arrays, [&](const ArrayUse &Other) {
          return Other.Var != &Var && P.Data.mayAlias(&Var, Other.Var);
        }))
      return false;
    // Under a condition on data, an element may be read if its whole range can.
    if (!IsSurelyTouched) {
      if (Var.Table || P.Rules.Arrays.Extents.contains(&Var))
        return false;
      Found.Speculated.insert(&Var);
    }
    K.Memory.Promotions.push_back(std::move(Own));
  }
  return true;
}

std::optional<Contraction> culoom::matchReshapedContraction(const Plan &P,
                                                            const Kernel &K) {
  if (!isEligible(K, Optimization::ReshapedTiles) || !K.Source->Repeats)
    return std::nullopt;
  return Reshaper(P, K).match();
}
