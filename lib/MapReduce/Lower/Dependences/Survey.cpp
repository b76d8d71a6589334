//===- Survey.cpp - Finding the loops to transform ------------------------===//
//
// A quick placement shows which loops stay in order. Where a transformation
// applies to one, the full planner is asked too, since distribution or a named
// constant's value may free that loop at less cost. The result stands under a
// test:
//
//   if (culoom::inParallel(condition, "what its failure means")) { new }
//   else { old }
//
//===----------------------------------------------------------------------===//

#include "Attempts.h"
#include "Decompose/Clauses.h"
#include "Decompose/StatementText.h"
#include "Lower/Dependences/Candidate.h"
#include "Lower/Hoist.h"
#include "Lower/LoopTrial.h"
#include "Lower/Products/Products.h"
#include "Lower/Steps.h"
#include "Plan/Heuristics.h"
#include "Schedule/Placement.h"
#include "Schedule/Schedule.h"
#include "Transform/Widen.h"
#include "culoom/Syntax/Syntax.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

std::string Candidate::withBody(const Node &Innermost,
                                const std::string &Body) const {
  SourceRewriter Text = In.Text;
  replaceStatement(*bodyOfLoop(*Innermost.Source), In.Context, Text,
                   [&](const SourceRewriter &) { return "{\n" + Body + "}"; });
  return copyStatements(*N.Source, In.Context, Text);
}

static bool isParallelTest(const Stmt &S) {
  return isa<IfStmt>(S) && cast<IfStmt>(S).getCond() &&
         asksIfParallel(*cast<IfStmt>(S).getCond());
}

static bool holds(const Node &Whole, const Stmt *Part) {
  if (Whole.Source == Part)
    return true;
  return llvm::any_of(Whole.Children,
                      [&](const Node &Each) { return holds(Each, Part); });
}

/// Whether one thread, of the host or of the device, runs some of \p Loop.
static bool isOnOneThread(const ProgramNode &Step, const Stmt *Loop) {
  if (Step.Children.empty())
    return (!Step.Launched || Step.Launched->isOneThread()) &&
           holds(*Step.Source, Loop);
  return llvm::any_of(Step.Children, [&](const ProgramNode &Each) {
    return isOnOneThread(Each, Loop);
  });
}

/// The kernel whose threads share \p Loop, or null.
static const Kernel *sharerOf(const ProgramNode &Root, const Stmt *Loop) {
  for (const Kernel &K : Root.kernels())
    if (llvm::is_contained(
            llvm::map_range(K.parallelLoops(), std::mem_fn(&Node::Source)),
            Loop))
      return &K;
  return nullptr;
}

/// Whether threads share \p Loop wherever its subscripts' offsets lie.
static bool isAlwaysShared(const ProgramNode &Root, const Stmt *Loop) {
  const Kernel *K = sharerOf(Root, Loop);
  return K && llvm::all_of(K->Checks, std::mem_fn(&Check::IsOfStrides));
}

namespace {

/// The transformations of one statement that has a model.
class Survey {
public:
  Survey(const Region &R, Lowering &In, std::vector<std::string> &Independent)
      : R(R), In(In), Own(directiveOf(*R.Root.Source, In)),
        Rules(readPolicy(R, Own, Own.Sites[0], /*MaySpeculate=*/false)),
        Deps(R, Rules.Independent), Nests(classify(R, Deps, Rules)),
        Independent(Independent) {}

  bool run() {
    // A blocked nest is deep enough to exhaust the solver, so merging its loops
    // precedes their placement.
    if (reshapeProducts(R.Root))
      return true;
    Quick = place(Nests, R.Root).Root;
    return !Deps.hasRunOut() &&
           (visit(R.Root) || groupSmallKernels(R, Quick, In));
  }

private:
  bool reshapeProducts(const Node &N);
  bool visit(const Node &N);
  bool transform(const Node &N);
  const ProgramNode &fullPlan();
  void apply(const Node &N, const Replacement &New);

  const Region &R;
  Lowering &In;
  const Directive Own;
  const Policy Rules;
  DependenceAnalysis Deps;
  Classification Nests;
  ProgramNode Quick;
  std::optional<Plan> Full;
  std::vector<std::string> &Independent;
};

} // namespace

const ProgramNode &Survey::fullPlan() {
  const auto PlanAttempt =
      [&](const Attempt &How,
          std::vector<Message> &Problems) -> std::optional<Plan> {
    BuildOptions Options = trialOptions(*R.Root.Source, In);
    Options.Order = How.Order;
    Options.Folded = How.Folded;
    const std::shared_ptr<Region> Model =
        buildRegion(*R.Root.Source, *In.At.Function, Options, Problems);
    if (!Model)
      return std::nullopt;
    widenLoops(*Model, How.Order);
    const Policy Asked =
        readPolicy(*Model, Own, Own.Sites[0], How.MaySpeculate);
    DependenceAnalysis Analysis(*Model, Asked.Independent);
    Classification Classes = classify(*Model, Analysis, Asked);
    return schedule(Model, Classes, Own);
  };
  if (std::vector<Message> Ignored; !Full)
    Full = planAndTransform(PlanAttempt, Ignored);
  return Full ? Full->Host.Root : Quick;
}

void Survey::apply(const Node &N, const Replacement &New) {
  for (const std::string &Each : New.Reduced)
    In.Clauses += " reduce(then: " + Each + ")";
  llvm::append_range(Independent, New.Independent);
  In.UsesRuntime |= !New.IsAlwaysRight;
  In.replaceByBlock(
      *N.Source, New.IsAlwaysRight
                     ? New.Statements
                     : New.Before + "if (culoom::inParallel(" + New.Requires +
                           ", " + culoom::quoted(New.Otherwise) + ")) {\n" +
                           New.Statements + "} else {\n" +
                           copyStatements(*N.Source, In.Context, In.Text) +
                           "}");
}

bool Survey::transform(const Node &N) {
  if (!Nests.isShareableLoop(N) || N.Repeats->isCall() ||
      isAlwaysShared(Quick, N.Source) ||
      constantTrips(R, *N.Repeats).value_or(FewTrips + 1) <=
          (&N == &R.Root ? 1 : FewTrips))
    return false;
  const Candidate C{In, Nests, R, N};
  // A few parallel pieces are quicker than a wavefront or a scan.
  if (const std::optional<Replacement> Pieces = splitIndexSet(C);
      Pieces && !isAlwaysShared(fullPlan(), N.Source)) {
    apply(N, *Pieces);
    return true;
  }
  // The host is quick enough at a loop that touches no array, unless that is
  // all there is.
  if (isOnOneThread(Quick, N.Source) &&
      (hasArrayAccess(R.accesses(N)) || N.Source == In.At.Body))
    for (Transformation *Try :
         {tileWavefront, scanRecurrences, recomputeDelays, separateChains})
      if (const std::optional<Replacement> New = Try(C);
          New && isOnOneThread(fullPlan(), N.Source)) {
        apply(N, *New);
        return true;
      }
  return false;
}

/// A `schedule` clause asks for a team, and so for no tiles.
bool Survey::reshapeProducts(const Node &N) {
  if (Rules.Schedule || isParallelTest(*N.Source))
    return false;
  if (N.Repeats && !Rules.IsAsserted &&
      rangeWithSemicolon(*N.Source, In.Context))
    for (Transformation *Try :
         {mergeBlocks, unjam, uncollapse, separateReductions})
      if (const std::optional<Replacement> New = Try({In, Nests, R, N})) {
        apply(N, *New);
        return true;
      }
  bool IsAny = false;
  for (const Node &Child : N.Children)
    IsAny |= reshapeProducts(Child);
  return IsAny;
}

bool Survey::visit(const Node &N) {
  if (isParallelTest(*N.Source))
    return false;
  if (N.Repeats && transform(N))
    return true;
  // Inside a kernel, only the loops of its own nest could add threads.
  for (const Kernel &K : Quick.kernels())
    if (K.Source == &N && K.hasNest())
      return K.Loops.Host.empty() &&
             llvm::any_of(llvm::drop_begin(Nests.perfectNestAt(N).Loops),
                          [&](const Node *Inner) { return transform(*Inner); });
  bool IsAny = false;
  for (const Node &Child : N.Children)
    IsAny |= visit(Child);
  return IsAny;
}

/// Surveys the largest statements in \p S that have a model.
static bool survey(const Stmt &S, Lowering &In,
                   std::vector<std::string> &Independent) {
  // The transformations compare accesses in pairs.
  constexpr size_t MaxAccesses = 1000;
  if (isa<Expr, DeclStmt>(S) || isParallelTest(S) || isSearch(S) ||
      !anySubStmt(S, bodyOfLoop))
    return false;
  if (const std::unique_ptr<Region> Model = tryModel(S, In))
    return Model->Accesses.size() <= MaxAccesses && !Model->IsSearch &&
           Survey(*Model, In, Independent).run();
  bool IsAny = false;
  for (const Stmt *Child : S.children())
    IsAny |=
        Child && allowsHostStatements(In.D) && survey(*Child, In, Independent);
  return IsAny;
}

bool culoom::exposeParallelism(Lowering &In) {
  std::vector<std::string> Independent;
  const bool IsAny = survey(*In.At.Body, In, Independent);
  if (!Independent.empty())
    In.Clauses += " independent(" + llvm::join(Independent, ", ") + ")";
  return IsAny;
}
