//===- Widen.cpp - Triangular loops over their bounding box ---------------===//
//
// Interchange of a triangular nest, by a bounding box and a guard. Here only h
// can have teams, since t carries the sum and the bound of u needs t:
//
//   for (h) for (t < n) for (u <= t) for (i) y[h][u][i] += a[h][t][u] * ...;
//
// Once the nest is rectangular, h, u and i are outputs and t is a reduction:
//
//   for (h) for (t < n) for (u < n) for (i) if (u <= t) y[h][u][i] += ...;
//
// The same iterations run in the same order, so no dependence test is needed.
//
//===----------------------------------------------------------------------===//

#include "Transform/Widen.h"
#include "Classify/Speculation.h"
#include "Plan/Rematerialize.h"
#include "clang/AST/Stmt.h"

using namespace clang;
using namespace culoom;

/// The loop that ends \p Body, if only declarations come before it.
static const Node *loopEnding(const Node &Body) {
  const ArrayRef<Node> Statements = Body.statements();
  const bool Ends =
      !Statements.empty() && Statements.back().Shape == Node::Repeat &&
      llvm::all_of(Statements.drop_back(),
                   [](const Node &Each) { return isa<DeclStmt>(Each.Source); });
  return Ends ? &Statements.back() : nullptr;
}

/// Whether one end of \p L moves, and has bounds. The box around a band, both
/// of whose ends move, would be mostly empty.
static bool isTriangular(const Region &R, const Loop &L) {
  if (!L.Counter || !isa<ForStmt>(L.Source) || !L.First || !L.Bound || L.Step ||
      L.Stride != 1 || L.IndexFalls || !L.Inductions.empty() || L.Break ||
      mayFault(R, L) || L.Low.isKnown() == L.High.isKnown())
    return false;
  // The guard is a copy of the header's text, which can't name a variable that
  // the header declares, other than the counter.
  const auto *Start = dyn_cast<DeclStmt>(cast<ForStmt>(L.Source)->getInit());
  const Poly &Moving = L.Low.isKnown() ? L.High : L.Low;
  const Interval Box = intervalOf(R, Moving);
  return Start && Start->isSingleDecl() && !Moving.dependsOnData() &&
         isSpellable(Moving) && Box.IsBounded && isSpellable(Box.Low) &&
         isSpellable(Box.High);
}

/// The position of \p Part in the distributed nest in \p Within that has it.
static std::optional<size_t> numberOfPart(const Node &Within,
                                          const Node &Part) {
  for (const auto [Number, Child] : llvm::enumerate(Within.Children))
    if (&Child == &Part && Within.Shape == Node::Distributed)
      return Number;
    else if (const std::optional<size_t> Found = numberOfPart(Child, Part))
      return Found;
  return std::nullopt;
}

const Node *culoom::findTriangle(const Region &R, const Kernel &K) {
  const Node *Inner =
      K.Loops.Serial.empty() ? nullptr : loopEnding(*K.Work.Body);
  return Inner && isTriangular(R, *Inner->Repeats) ? Inner : nullptr;
}

std::vector<Proposal> culoom::proposeWidenings(const Plan &P) {
  const Region &R = *P.Model;
  std::vector<Proposal> Found;
  for (const Kernel &K : P.kernels()) {
    const Node *Inner = findTriangle(R, K);
    const std::optional<size_t> Part = numberOfPart(R.Root, *K.Source);
    if (!Inner || K.Faster.Tiles || (K.Source->Restructured && !Part))
      continue;
    Proposal &Own = Found.emplace_back(Proposal{Proposal::Widen});
    Own.Nests = {K.Source->Source};
    Own.Part = Part.value_or(0);
    Own.Widened = Inner->Source;
  }
  return Found;
}

static void widen(Region &R, Node &N, NestEdits &Edits) {
  Loop &L = *const_cast<Loop *>(N.Repeats);
  const Poly Index(L.Index);
  const bool StartMoves = !L.Low.isKnown();
  const Poly Inside =
      StartMoves ? R.Math.atLeast(Index, L.Low) : R.Math.atLeast(L.High, Index);
  Edits.Widened = cast<ForStmt>(L.Source);
  L.IsWidened = true;
  if (StartMoves) {
    Edits.Start = std::exchange(L.First, nullptr);
    L.Low = intervalOf(R, L.Low).Low;
  } else {
    L.Bound = nullptr;
    L.Comparison = Loop::UpTo;
    L.BoundValue = L.High = intervalOf(R, L.High).High;
  }

  for (Access &A : MutableArrayRef(R.Accesses).slice(L.Begin, L.End - L.Begin))
    if (A.Var->IsArray || A.Var->From != Variable::Local ||
        A.Var->DeclaredAt < L.Begin)
      A.Guard = R.Math.both(A.Guard, Inside);
  for (Assumption &Each : R.Assumptions)
    if (llvm::is_contained(Each.Loops, &L))
      Each.Guard = R.Math.both(Each.Guard, Inside);
}

static void widenWithin(Region &R, Node &N, const Stmt *Wanted,
                        NestEdits &Edits) {
  if (N.Repeats && N.Source == Wanted && isTriangular(R, *N.Repeats))
    return widen(R, N, Edits);
  for (Node &Child : N.Children)
    widenWithin(R, Child, Wanted, Edits);
}

static void widenParts(Region &R, Node &N, const LoopOrder &Order) {
  for (const auto [Number, Child] : llvm::enumerate(N.Children))
    if (const auto Found = Order.Widenings.find({N.Source, Number});
        N.Shape == Node::Distributed && Found != Order.Widenings.end())
      widenWithin(R, Child, Found->second,
                  *const_cast<NestEdits *>(Child.Restructured));
    else
      widenParts(R, Child, Order);
}

void culoom::widenLoops(Region &R, const LoopOrder &Order) {
  if (!Order.Widenings.empty())
    widenParts(R, R.Root, Order);
}

bool culoom::isWidenedAsProposed(const Region &R, const Kernel &K,
                                 const Proposal &Change) {
  const auto IsWidened = [](const Node *N) { return N->Repeats->IsWidened; };
  if (numberOfPart(R.Root, *K.Source) != Change.Part ||
      K.Source->Source != Change.Nests[0] || K.Work.Body ||
      K.Shared.size() != 1 || K.Faster.Tiles || !K.Memory.Histograms.empty())
    return false;
  // The guard must come before all that the widened loop declares.
  const SharedLoop &Rest = K.Shared[0];
  return !Rest.Scans && !Rest.Nested &&
         llvm::any_of(K.hasOutputs() ? K.Loops.Outputs : Rest.Loops,
                      IsWidened) &&
         llvm::none_of(K.Loops.Prelude, [](const Node *N) {
           return llvm::any_of(N->Loops, std::mem_fn(&Loop::IsWidened));
         });
}
