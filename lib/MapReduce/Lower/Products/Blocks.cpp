//===- Blocks.cpp - Undoing the tiling of a product for a cache -----------===//
//
// The reverse of strip-mining. Each loop over blocks merges with the loop
// within a block:
//
//   for (ii = 0; ii < n; ii += B) ...                for (i = 0; i < n; ++i)
//   ...
//     for (i = ii; i < min(ii + B, n); ++i) ...  ->
//
// All the nest's stores go to one element for each output, so only the order of
// that element's terms could matter, and it stays.
//
//===----------------------------------------------------------------------===//

#include "Classify/Parallelism.h"
#include "Decompose/StatementText.h"
#include "Lower/Dependences/SourceValues.h"
#include "Lower/Products/Products.h"
#include "Plan/Heuristics.h"
#include "culoom/Edit/Provenance.h"
#include "culoom/Syntax/Syntax.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

namespace {

struct StripMined {
  const Node *Blocks, *Within;
  /// Whether the last block is cut off at the bound.
  bool IsClamped;
  /// The length of a block, as the loop within has it.
  Poly Size;
};

} // namespace

static std::optional<StripMined> pairOf(const Region &R, const Nest &Loops,
                                        const Node &Blocks,
                                        const Node &Within) {
  const Loop &Outer = *Blocks.Repeats, &Inner = *Within.Repeats;
  const auto *Start =
      countsUp(Within, /*MayReachBound=*/true)
          ? dyn_cast<DeclRefExpr>(Inner.First->IgnoreParenImpCasts())
          : nullptr;
  if (!Start || !countsUp(Blocks) || Start->getDecl() != Outer.Counter->Decl ||
      !Outer.Bound || Inner.Step || Inner.Stride != 1 ||
      !R.Context->hasSameUnqualifiedType(Outer.Counter->Type,
                                         Inner.Counter->Type) ||
      R.isLiveAfter(*Outer.Counter, *Loops[0]) ||
      R.isLiveAfter(*Inner.Counter, Within) ||
      variesIn(Outer.Low + Outer.High, Loops) || Outer.High.dependsOnData())
    return std::nullopt;
  const Poly Step = Inner.Low.strideOf(Outer.Index).value_or(0) * Outer.Stride,
             Bound = Outer.BoundValue + 1;
  std::vector<Poly> Ends = {Inner.High, Inner.High + 1};
  Inner.High.mentions([&](const Atom &A) {
    if (A.Op == Atom::Min)
      for (const Poly &Each : A.Operands)
        Ends.insert(Ends.end(), {Each, Each + 1});
    return false;
  });
  for (const Poly &End : Ends) {
    // The model has a constant step by its value, and a constant in a bound by
    // its name.
    const Poly Size = End - Inner.Low;
    if (Size != Step && (Outer.Stride == 1 || withValues(R, Size) != Step))
      continue;
    if (llvm::is_contained(
            {R.Math.min(End, Bound) - 1, R.Math.min(End - 1, Bound - 1)},
            Inner.High))
      return StripMined{&Blocks, &Within, true, Size};
    if (Inner.High == End - 1 && atFirstTrip(R, Inner.Low, Outer) == 0)
      return StripMined{&Blocks, &Within, false, Size};
  }
  return std::nullopt;
}

/// The `B` of `ii += B` or `ii = ii + B`, or null.
static const Expr *writtenStep(const Node &N) {
  const auto *Step =
      dyn_cast_or_null<BinaryOperator>(cast<ForStmt>(N.Source)->getInc());
  if (!Step || Step->getOpcode() == BO_AddAssign)
    return Step ? Step->getRHS() : nullptr;
  const auto *Sum =
      dyn_cast<BinaryOperator>(Step->getRHS()->IgnoreParenImpCasts());
  const auto *Old =
      Sum && Sum->getOpcode() == BO_Add
          ? dyn_cast<DeclRefExpr>(Sum->getLHS()->IgnoreParenImpCasts())
          : nullptr;
  return Step->getOpcode() == BO_Assign && Old &&
                 Old->getDecl() == N.Repeats->Counter->Decl
             ? Sum->getRHS()
             : nullptr;
}

/// Whether \p Body, which has the loop \p Sum, does the same for the whole sum
/// as for its parts: `s = 0; ...; c += s`, or `s = c; ...; c = s`.
static bool addsParts(const Region &R, const Node &Body, const Node &Sum,
                      const AccessGroup &Element) {
  const ArrayRef<Node> Statements = Body.statements();
  const auto *Declared = Statements.size() == 3 && &Statements[1] == &Sum
                             ? dyn_cast<DeclStmt>(Statements[0].Source)
                             : nullptr;
  const auto *Part = Declared && Declared->isSingleDecl()
                         ? dyn_cast<VarDecl>(Declared->getSingleDecl())
                         : nullptr;
  const auto *Store = Part && Part->hasInit()
                          ? dyn_cast<BinaryOperator>(Statements[2].Source)
                          : nullptr;
  const auto *Stored =
      Store ? dyn_cast<DeclRefExpr>(Store->getRHS()->IgnoreParenImpCasts())
            : nullptr;
  if (!Stored || Stored->getDecl() != Part ||
      !R.Context->hasSameUnqualifiedType(Part->getType(), Element[0]->Type) ||
      Element.size() != 2 ||
      Element[1]->Source != Store->getLHS()->IgnoreParens())
    return false;
  const Expr *Start = Part->getInit()->IgnoreParenImpCasts();
  if (Store->getOpcode() == BO_Assign)
    return Element[0]->Source == Start;
  Expr::EvalResult Zero;
  return Store->getOpcode() == BO_AddAssign &&
         Part->getType()->isRealFloatingType() && isLiteralArithmetic(*Start) &&
         !Start->getBeginLoc().isMacroID() &&
         Part->getInit()->EvaluateAsRValue(Zero, *R.Context) &&
         Zero.Val.getFloat().isZero() &&
         llvm::all_of(R.accesses(Sum), [&](const Access &A) {
           return A.Var->Decl != Part ||
                  (A.PartOf && A.PartOf->Op == Update::Sum &&
                   A.PartOf->Flaw.empty() && !A.PartOf->IsObserved &&
                   llvm::is_contained(A.PartOf->Mentions, A.Source));
         });
}

/// The accesses to the one element that an iteration writes. Empty if it writes
/// more, or a scalar that outlives it.
static AccessGroup soleElement(const Candidate &C, const Nest &Loops,
                               const Node &Body) {
  AccessGroup Element;
  for (const Access &A : C.R.accesses(C.N))
    if (A.Var->IsArray && isWrittenIn(C.R, *A.Var, C.N)) {
      if (!Body.contains(A) || A.Offset.dependsOnData() ||
          (!Element.empty() && !A.hasSameTarget(*Element[0])))
        return {};
      Element.push_back(&A);
    } else if (A.IsWrite && !isCounted(A.Var, Loops) &&
               !isPrivateTo(*A.Var, Body) &&
               !(isPrivateTo(*A.Var, C.N) && A.Var->Writes == 1)) {
      return {};
    }
  return Element;
}

/// Finds the declarations that only lead to the bounds within a block, such as
/// `end = min(ii + B, n)`. Fails if anything else uses a block's counter.
static std::optional<std::vector<const Node *>>
boundDeclarations(const Candidate &C, const Nest &Loops,
                  ArrayRef<StripMined> Pairs) {
  llvm::SmallPtrSet<const Variable *, 8> OfBlocks;
  llvm::SmallPtrSet<const Access *, 32> Dropped;
  for (const StripMined &Each : Pairs) {
    OfBlocks.insert(Each.Blocks->Repeats->Counter);
    Dropped.insert_range(ownAccesses(C.R, *Each.Blocks));
    Dropped.insert_range(ownAccesses(C.R, *Each.Within));
  }
  const auto Uses = [&](const Access &A) {
    return OfBlocks.contains(A.Var) && !Dropped.contains(&A);
  };
  std::vector<const Node *> Found;
  for (const Node *N : Loops)
    for (const Node &Each : N->Children[0].statements())
      if (isa<DeclStmt>(Each.Source) &&
          llvm::any_of(C.R.accesses(Each), Uses)) {
        Found.push_back(&Each);
        for (const Access &A : C.R.accesses(Each)) {
          Dropped.insert(&A);
          if (A.IsWrite)
            OfBlocks.insert(A.Var);
        }
      }
  if (llvm::any_of(C.R.accesses(C.N), Uses))
    return std::nullopt;
  return Found;
}

std::optional<Replacement> culoom::mergeBlocks(const Candidate &C) {
  const Region &R = C.R;
  Nest Loops = loopsFrom(C.N);
  const Node &Body = Loops.back()->Children[0];
  const Node *Sum = llvm::find_if(Body.statements(), holdsLoop);
  if (Sum != Body.statements().end() && Sum->Repeats)
    Loops.push_back(Sum);
  std::vector<StripMined> Pairs;
  for (const auto [Depth, Blocks] : llvm::enumerate(Loops))
    for (const Node *Within : ArrayRef(Loops).drop_front(Depth + 1))
      if (const std::optional<StripMined> Found =
              pairOf(R, Loops, *Blocks, *Within))
        Pairs.push_back(*Found);
  if (Pairs.empty() || Loops.size() < Pairs.size() + ContractionDepth)
    return std::nullopt;
  const AccessGroup Element = soleElement(C, Loops, Body);
  const auto Dropped = boundDeclarations(C, Loops, Pairs);
  if (Element.empty() || !Dropped)
    return std::nullopt;

  // One loop may carry a dependence, with the loop over its blocks.
  llvm::SmallPtrSet<const Node *, 8> Merged, Carrying;
  for (const StripMined &Each : Pairs)
    if (!Merged.insert(Each.Blocks).second ||
        !Merged.insert(Each.Within).second)
      return std::nullopt;
  for (const Node *N : Loops) {
    const auto Pair = std::ranges::find(Pairs, N, &StripMined::Blocks);
    const Node *Own = Pair == Pairs.end() ? N : Pair->Within;
    if (!Element[0]->Offset.variesIn(Own->Repeats))
      Carrying.insert(Own);
    else if (std::vector<Check> Checks;
             !N->Repeats->Counter ||
             findConflictAmong(C.Nests, Element, *N->Repeats, C.N, {},
                               Checks) ||
             !llvm::all_of(Checks, std::mem_fn(&Check::IsOfStrides)))
      return std::nullopt;
    if (Pair != Pairs.end() && Own == Sum &&
        (C.Nests.Rules.IsOrdered || !addsParts(R, Body, *Sum, Element)))
      return std::nullopt;
  }
  if (Carrying.size() != 1)
    return std::nullopt;

  // What stands between the loops ran only if there was a block.
  std::vector<std::string> Reached;
  std::string Pins;
  SourceRewriter Text = C.In.Text;
  for (const Node *Each : *Dropped)
    Text.replace(Each->Source->getSourceRange(), "");
  for (const auto &[Blocks, Within, IsClamped, Length] : Pairs) {
    const Loop &Outer = *Blocks->Repeats;
    const std::optional<std::string> Type =
        C.In.spell(Outer.Counter->Type.getUnqualifiedType());
    const Expr *Step = writtenStep(*Blocks);
    const std::optional<std::string> Wanted = spellValue(Length, C);
    if (!Type || !Step || !Wanted)
      return std::nullopt;
    const std::string Size = parenthesized(C.In.copy(*Step));
    if (const std::string Pin = "static_assert(long" + ("(" + Size + ") == ") +
                                *Wanted +
                                ", \"the region was generated for another "
                                "block size: run culoom again\");\n";
        Step->isIntegerConstantExpr(*R.Context) &&
        !StringRef(untagged(Pins)).contains(untagged(Pin)))
      Pins += Pin;
    std::string Bound = C.In.copy(*Outer.Bound);
    Reached.push_back("static_cast<" + *Type + ">(" + C.In.copy(*Outer.First) +
                      ") < " + parenthesized(Bound));
    if (!IsClamped)
      Bound = "(" + parenthesized(Bound) + " + " + Size + " - 1) / " + Size +
              " * " + Size;
    const auto HeaderOf = [](const Node *N) {
      return SourceRange(N->Source->getBeginLoc(),
                         cast<ForStmt>(N->Source)->getRParenLoc());
    };
    Text.replace(HeaderOf(Blocks), "");
    Text.replace(HeaderOf(Within),
                 headerFor(*Within, *Type,
                           Within->Repeats->Counter->Decl->getNameAsString(),
                           C.In.copy(*Outer.First), Bound));
  }
  return Replacement{Pins + "if (" + llvm::join(Reached, " && ") + ") {\n" +
                     copyStatements(*C.N.Source, C.In.Context, Text) + "}\n"};
}
