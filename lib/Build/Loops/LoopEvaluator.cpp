//===- LoopEvaluator.cpp - The loops of a host region ---------------------===//

#include "Loops/LoopEvaluator.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/Arithmetic.h"
#include "Evaluate/DeclEvaluator.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/LValueEvaluator.h"
#include "Evaluate/StmtEvaluator.h"
#include "Library/IteratorEvaluator.h"
#include "Loops/InductionFinder.h"
#include "Loops/LoopHeaders.h"
#include "Loops/NestRestructurer.h"
#include "culoom/Syntax/Syntax.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

static constexpr unsigned MaxLoopDepth = 16;

Loop &LoopEvaluator::openLoop(const Stmt &S, Node &N) {
  if (Loops.size() >= MaxLoopDepth)
    refuse(
        Diag::TooComplex, S.getBeginLoc(),
        {"loops nested more than " + std::to_string(MaxLoopDepth) + " deep"});
  Loop &L = R.Loops.emplace_back();
  L.Source = &S;
  L.Outer = Loops;
  L.Guard = Now.Guard;
  N.Shape = Node::Repeat;
  N.Repeats = &L;
  return L;
}

void LoopEvaluator::loop(const Stmt &S, Node &N) {
  const auto *For = dyn_cast<ForStmt>(&S);
  const auto *While = dyn_cast<WhileStmt>(&S);
  const auto *Do = dyn_cast<DoStmt>(&S);
  if ((For && For->getConditionVariable()) ||
      (While && While->getConditionVariable()))
    return unsupported(S, "a declaration in a loop's test",
                       "declare the variable before the loop");
  if (For && For->getInit())
    Stmts.statementWithoutNode(For->getInit());

  Loop &L = openLoop(S, N);
  const State Entry = Now;
  const size_t OldAccesses = R.Accesses.size(),
               OldAssumptions = R.Assumptions.size(),
               OldCalls = Pass.PendingCalls.size();
  const Expr *Counts = nullptr;
  if (!For || !Headers.countPointer(*For, L))
    L.WhyNotCounted =
        For ? Headers.countInteger(*For, L, Counts) : "it isn't a 'for' loop";
  // An assumption that depends on data can't be checked before the launch.
  if (L.Counter &&
      llvm::any_of(llvm::drop_begin(R.Assumptions, OldAssumptions),
                   [&](const Assumption &Each) {
                     return Each.Value.dependsOnData() ||
                            (Each.Value.variesIn(&L) &&
                             (L.Low.dependsOnData() || L.High.dependsOnData()));
                   })) {
    L.Counter = nullptr;
    L.WhyNotCounted = "its counter might wrap on bounds that come from data";
  }

  Trip Parts{For ? For->getBody() : While ? While->getBody() : Do->getBody()};
  if (!L.Counter) {
    Now = Entry;
    R.Accesses.resize(OldAccesses);
    R.Assumptions.resize(OldAssumptions);
    Pass.PendingCalls.resize(OldCalls);
    Parts.TestBefore = For     ? For->getCond()
                       : While ? While->getCond()
                               : nullptr;
    Parts.TestAfter = Do ? Do->getCond() : nullptr;
  }
  if (For && For->getInc())
    for (const Expr *Each : commaParts(*For->getInc()))
      if (!L.Counter || !Counts || Each != Counts->IgnoreParenImpCasts()) {
        Parts.Step = For->getInc();
        Parts.Steps.push_back(Each);
      }
  repeat(L, N, Parts);
}

void LoopEvaluator::runTrip(Loop &L, Node &N, const Trip &Parts) {
  const State Start = Now;
  L.Begin = R.Accesses.size();
  Parts.Open();
  if (Parts.TestBefore) {
    L.Test = Exprs.condition(Parts.TestBefore);
    Now.Guard = Math.both(Now.Guard, *L.Test);
  }
  N.Children.clear();
  N.Children.push_back(Parts.Instead
                           ? Stmts.synthesize(Parts.Body, Parts.Instead)
                           : Stmts.statement(Parts.Body));
  Nests.fuse(L, N.Children[0]);
  const unsigned BodyEnd = R.Accesses.size();

  // The step is also reached by `continue`.
  if (!L.Continues.empty() || Now.Guard == 0) {
    Now = Start;
    Stmts.forget(L.Source);
  }
  for (const Expr *Each : Parts.Steps)
    Stmts.discard(Each);
  if (Parts.Step)
    Pass.Spans.emplace_back(Parts.Step, BodyEnd, R.Accesses.size());
  if (Parts.TestAfter)
    Exprs.condition(Parts.TestAfter);
  L.End = R.Accesses.size();
  Pass.Spans.emplace_back(L.Source, L.Begin, Parts.Step ? BodyEnd : L.End);
}

void LoopEvaluator::repeat(Loop &L, Node &N, const Trip &Parts) {
  const llvm::SaveAndRestore OuterSeeds(Pass.Seeds);
  for (const Variable &Var : R.Variables)
    if (Known.writesOnlyByIndex(L.Source, Captures.keyOf(&Var)))
      Pass.Seeds.try_emplace(&Var, current(Now, Var).Held);
  const auto Forget = [&] {
    Stmts.forget(L.Source);
    if (Parts.Step)
      Stmts.forget(Parts.Step, L.Source);
  };
  const State Entry = Now;
  Loops.push_back(&L);
  Pass.Breakable.push_back(&L);
  Forget();
  const std::vector<Stride> Strides =
      Inductions.probe(L, [&] { runTrip(L, N, Parts); });
  if (!Strides.empty())
    Inductions.advance(Entry, Strides, Inductions.tripNumber(L, Poly(L.Index)));
  const State Start = Now;
  for (const auto &[Var, Bound] : Start.Scalars)
    if (Bound.Held.Number.variesIn(&L) && Var != L.Counter &&
        !L.inductionOf(Var))
      L.Carried[Var] = {current(Entry, *Var).Held.Number, Bound.Held.Number};
  runTrip(L, N, Parts);
  Inductions.learnStrides(L, Start);
  Inductions.followPointers(L, Start);
  L.HasOtherSteps =
      llvm::any_of(R.accesses(N.Children[0].End, L.End), [&](const Access &A) {
        return A.Var->IsArray ||
               (A.IsWrite && !A.Var->InCall && !L.inductionOf(A.Var));
      });
  Loops.pop_back();
  Pass.Breakable.pop_back();

  Now = Start;
  Forget();
  if (!Strides.empty() && !L.Break)
    Inductions.advance(
        Entry, Strides,
        Math.max(Inductions.tripNumber(L, L.IndexFalls ? L.Low : L.High) + 1,
                 0));
  if (L.Counter)
    Now.Scalars[L.Counter].Held = {L.Stride == 1 && !L.Break &&
                                           !L.countsDown() && !L.Step
                                       ? Math.max(L.Low, L.High + 1)
                                       : unknown(L.Counter->Type, !L.Break)};
  if (!Frames.empty() && Frames.back().Returned && L.Break)
    Now.Guard = Math.both(Now.Guard, unknown(Context.BoolTy));
}

Loop &
LoopEvaluator::addCountedLoop(const Stmt &S, StringRef Name, Node &N,
                              llvm::function_ref<Poly(Loop &)> CountTrips) {
  Loop &L = openLoop(S, N);
  Headers.addHiddenCounter(L, Name, CountTrips(L));
  return L;
}

Pieces LoopEvaluator::countedHeader(const Loop &L,
                                    const Pieces &TripCount) const {
  const std::string &Name = L.Counter->Name;
  Pieces Header{"for (long " + Name + " = 0; " + Name + " < "};
  llvm::append_range(Header, TripCount);
  Header.emplace_back("; ++" + Name + ")");
  return Header;
}

/// Whether an element of \p Array may change in an iteration of \p L. Another
/// array from outside may be the same one, which matters if a read follows its
/// write.
static bool mayChangeUnder(const Region &R, const Loop &L,
                           const Variable &Array) {
  return llvm::any_of(R.accesses(L), [&](const Access &Write) {
    if (!Write.IsWrite || Write.Var == &Array)
      return Write.IsWrite;
    const size_t Depth = L.Outer.size() + 1;
    const unsigned From =
        Write.Loops.size() > Depth ? Write.Loops[Depth]->Begin : Write.Order;
    return Write.Var->IsArray && Write.Var->From == Variable::Captured &&
           Array.From == Variable::Captured &&
           llvm::any_of(R.accesses(From, L.End),
                        [&](const Access &Read) { return Read.Var == &Array; });
  });
}

void LoopEvaluator::respellHeader(const CXXForRangeStmt &For, Loop &L,
                                  const Pieces &Limit,
                                  const std::optional<Pieces> &Copied) {
  Pieces TripCount{"long("};
  llvm::append_range(TripCount, Limit);
  TripCount.emplace_back(")");
  Pieces Header = countedHeader(L, TripCount);
  if (Copied) {
    const VarDecl &Named = *For.getLoopVariable();
    Pieces Opening{SourceRange(Named.getBeginLoc(), Named.getLocation()),
                   " = "};
    llvm::append_range(Opening, *Copied);
    L.CopiesElement = true;
    R.Edits.setLoopText(L, {{}, Opening});
    Header.emplace_back(" if (");
    llvm::append_range(Header, Opening);
    Header.emplace_back("; false) {} else");
  }
  respell({For.getForLoc(), For.getRParenLoc()}, Header);
}

/// Whether \p L may change what the accesses from \p Begin up to \p End read.
static bool mayChange(const Region &R, const Loop &L, unsigned Begin,
                      unsigned End) {
  return llvm::any_of(R.accesses(Begin, End), [&](const Access &Read) {
    return !(Read.Var->From == Variable::Local &&
             Read.Var->DeclaredAt >= Begin) &&
           llvm::any_of(R.accesses(L), [&](const Access &Write) {
             return Write.IsWrite &&
                    (Write.Var == Read.Var ||
                     (Read.Var->IsArray && Write.Var->IsArray &&
                      Write.Var->From == Variable::Captured));
           });
  });
}

// Each iteration evaluates the whole list, and selects its own item. So the
// subscripts that an item leads to stay affine.
void LoopEvaluator::listLoop(const CXXForRangeStmt &For,
                             const InitListExpr &List, Node &N) {
  const VarDecl &Named = *For.getLoopVariable();
  const QualType Item = List.getInit(0)->getType(),
                 Own = Named.getType().getNonReferenceType();
  if (!Context.hasSameUnqualifiedType(Item, Own) &&
      !(Item->isArithmeticType() && Own->isArithmeticType()))
    return unsupported(For, "converting the elements of a range",
                       "give the variable the elements' type");
  Loop &L = addCountedLoop(For, Named.getName(), N,
                           [&](Loop &) { return Integer(List.getNumInits()); });
  respellHeader(For, L, {std::to_string(List.getNumInits())},
                Pieces{"culoom::itemOf(", List.getSourceRange(),
                       ", " + L.Counter->Name + ")"});
  unsigned ListEnd = 0;
  Trip Parts{For.getBody()};
  Parts.Open = [&] {
    Value Picked;
    for (const auto [Index, Each] : llvm::enumerate(List.inits())) {
      const Value Next = Exprs.value(Each);
      Picked = Index ? Stmts.merge(Math.equal(Poly(L.Index), Integer(Index)),
                                   Next, Picked, Item)
                     : Next;
    }
    if (Item->isArithmeticType())
      Picked.Number = Arith.convert(Picked.Number, Item, Own);
    ListEnd = R.Accesses.size();
    Decls.initialize(Named, nullptr, &Picked);
  };
  repeat(L, N, Parts);
  if (!Pass.Refusal && mayChange(R, L, L.Begin, ListEnd))
    unsupported(List, "a braced list whose items the loop may change",
                "copy the items into constants before the loop");
}

void LoopEvaluator::rangeLoop(const CXXForRangeStmt &For, Node &N) {
  const Expr &Range = *For.getRangeInit()->IgnoreParenImpCasts();
  const VarDecl &Named = *For.getLoopVariable();
  if (const auto *List =
          dyn_cast<CXXStdInitializerListExpr>(Range.IgnoreImplicit());
      List && !For.getInit() && !isa<DecompositionDecl>(Named))
    return listLoop(
        For, *cast<InitListExpr>(List->getSubExpr()->IgnoreImplicit()), N);
  const unsigned RangeBegin = R.Accesses.size();
  std::optional<Sequence> All =
      For.getInit() || isa<DecompositionDecl>(Named)
          ? std::nullopt
          : Iterators.sequenceOf(Range, Captures.pathToRange(For));
  if (!All)
    return unsupported(
        For, "this range-based 'for'",
        "loop over a named array, vector or span, or over an index");
  const QualType Element = All->Begin.Element;
  Loop &L = addCountedLoop(For, Named.getName(), N,
                           [&](Loop &) { return All->Size; });
  const unsigned RangeEnd = R.Accesses.size();
  Pieces Text = All->Begin.Text;
  Text.emplace_back("[" + L.Counter->Name + "]");

  // A copy can be modelled as a reference if neither it nor the element
  // changes.
  const QualType Own = Named.getType();
  const bool IsProxy =
      referentOf(Own.getNonReferenceType()) != Own.getNonReferenceType();
  const bool IsAlias =
      IsProxy ||
      (Context.hasSameUnqualifiedType(Own.getNonReferenceType(), Element) &&
       (Own->isReferenceType() || !Known.CopyingLoops.contains(&For)));

  const bool IsCopy = !IsProxy && !(IsAlias && Own->isReferenceType());
  if (IsCopy && !IsAlias &&
      !(Own.getNonReferenceType()->isScalarType() && Element->isScalarType()) &&
      !Context.hasSameUnqualifiedType(Own, Element))
    return unsupported(For, "converting the elements of a range",
                       "give the variable the elements' type");
  respellHeader(For, L, All->Limit,
                IsAlias ? std::nullopt : std::optional(Text));

  LValue At;
  Trip Parts{For.getBody()};
  Parts.Open = [&] {
    At = Iterators.elementAt(All->Begin, Poly(L.Index), Range);
    if (IsAlias) {
      Pass.Locals[&Named] = At;
      Pass.Elements[&Named] = Text;
      R.References[&Named] = &L;
      return;
    }
    if (At.Var)
      LValues.record(At, /*IsWrite=*/false, nullptr).Loc = Named.getLocation();
    const Value Copied{unknown(Own.getNonReferenceType())};
    Decls.initialize(Named, nullptr, &Copied);
  };
  repeat(L, N, Parts);
  // The text names the row again in each iteration.
  if (At.Var && At.Var->Table && !Pass.Refusal &&
      mayChange(R, L, RangeBegin, RangeEnd) &&
      llvm::any_of(R.accesses(RangeBegin, RangeEnd), [&](const Access &A) {
        return A.Var != At.Var->Table &&
               (A.Var->IsArray ||
                Known.writesIn(&For).contains(Captures.keyOf(A.Var)));
      }))
    unsupported(Range, "a row whose subscript the loop may change",
                "bind the row to a reference before the loop");
  if (IsCopy && IsAlias && At.Var && mayChangeUnder(R, L, *At.Var))
    Pass.Learned.CopyingLoops.insert(&For);
}
