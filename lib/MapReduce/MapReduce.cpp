//===- MapReduce.cpp - Host loops become kernels --------------------------===//
//
// Before:
//
//   float sum(int n, const float *x, float total) {
//   #pragma culoom map_reduce
//     for (int i = 0; i < n; ++i) total += x[i];
//
// After:
//
//   template <class> struct sum_loop {
//     int n; const float *x; float total;
//     ... which elements it touches, its launches, its kernels
//   };
//   float sum(int n, const float *x, float total) {
//     if (sum_loop<ThisFile> loop{n, x, total};
//         auto ran = culoom::start(loop, ...)) {
//       if (ran.changed(loop.total)) total = loop.total;
//     } else
//     for (int i = 0; i < n; ++i) total += x[i];
//
// A template's instantiations share a struct where their text is the same.
// docs/map_reduce.md lists what is refused.
//
//===----------------------------------------------------------------------===//

#include "culoom/MapReduce/MapReduce.h"
#include "Attempts.h"
#include "Classify/Classify.h"
#include "Decompose/Rewrite.h"
#include "Decompose/Subregions.h"
#include "Defer/Defer.h"
#include "Emit/Assembler.h"
#include "Emit/Explain.h"
#include "Emit/Payoff.h"
#include "Emit/Verdict.h"
#include "Footprint/Footprint.h"
#include "Lower/Algorithms/Algorithms.h"
#include "Monitor/Monitor.h"
#include "Rounding/Reconcile.h"
#include "Schedule/Schedule.h"
#include "Specialize/Specialize.h"
#include "Transform/Widen.h"
#include "culoom/Build/Build.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/ScopeExit.h"

using namespace clang;
using namespace culoom;

static BuildOptions buildOptions(const Directive &D, const Site &At,
                                 const StructPlace &Place, const Attempt &How) {
  BuildOptions Options;
  addClauses(D, At, Options);
  Options.Prefix = Place.Prefix;
  Options.Destination = Place.Destination;
  Options.Order = How.Order;
  Options.Folded = How.Folded;
  Options.KeepsMacro = [&](SourceLocation Token) {
    return Place.Macros.holdsAt(Token, Place.Destination) &&
           Place.Macros.holdsAt(Token, Place.CallSite);
  };
  Options.Caller = Place.Caller;
  Options.Self = Place.Self;
  return Options;
}

/// The stages, for a directive in one instantiation of its function.
///
/// The first stage, parse, has made \p D while Clang read the file (Frontend/).
/// The last, validate, needs all of the file's new text, so the driver runs it
/// after every pass (Driver/).
static std::optional<OutlinedRegion> compile(const Directive &D, const Site &At,
                                             const StructPlace &Place,
                                             std::optional<Stage> Dump,
                                             std::vector<Message> &Messages) {
  Monitor Checks(D, At, Dump, Messages);
  const auto PlanAttempt =
      [&](const Attempt &How,
          std::vector<Message> &Problems) -> std::optional<Plan> {
    const std::shared_ptr<Region> Model = buildRegion(
        *At.Body, *At.Function, buildOptions(D, At, Place, How), Problems);
    if (!Model || !Checks.afterBuild(*Model))
      return std::nullopt;
    widenLoops(*Model, How.Order);
    const Policy Rules = readPolicy(*Model, D, At, How.MaySpeculate);
    DependenceAnalysis Deps(*Model, Rules.Independent);
    Classification Nests = classify(*Model, Deps, Rules);
    Plan P = schedule(Model, Nests, D);
    if (!Checks.afterSchedule(P))
      return std::nullopt;
    // These two come before transform, which ranks whole plans: a footprint may
    // refuse a plan, and tiles lower its cost.
    if (P.Host.Root.isParallel()) {
      findFootprints(P, Deps, D);
      specialize(P);
      if (!Checks.afterFootprint(P) || !Checks.afterSpecialize(P))
        return std::nullopt;
    }
    blameEffortLimit(P, Deps, D);
    return P;
  };

  std::optional<Plan> P = planAndTransform(PlanAttempt, Messages);
  if (!P || !Checks.afterTransform(*P))
    return std::nullopt;
  const llvm::scope_exit Unseal([&, Old = Messages.size()] {
    for (Message &Each : llvm::drop_begin(Messages, Old))
      P->Model->Sealed.unseal(Each);
  });
  if (P->isRefused()) {
    llvm::append_range(Messages, P->Messages);
    return std::nullopt;
  }
  const Reconciliation Rounding = reconcile(*P, Place.Prefix);
  llvm::append_range(Messages, P->Messages);
  checkScheduleClause(*P, D, Messages);
  const Deferral Deferred =
      deferResults(*P->Model, P->Host, D.find(Clause::Async) != nullptr);
  llvm::append_range(P->Host.HostLocals, Deferred.Locals);

  std::optional<OutlinedRegion> Text =
      emit(*P, Rounding, Deferred, D, At, Place, Messages);
  if (Text) {
    Checks.afterEmit(*Text);
    explain(*P, D, Messages);
    explain(Deferred, Messages);
    if (D.IsOnTrial)
      estimatePayoff(*P, D, At, Messages);
    describeForHost(*P, *Text);
  }
  return Text;
}

/// Whether a refusal would stand however the region were decomposed.
static bool isFinal(const Message &Refusal) {
  return llvm::is_contained({Diag::NotAnArray, Diag::NotALoopCounter,
                             Diag::NoSuchReduction, Diag::ClauseNotKnown,
                             Diag::TooComplex, Diag::InternalError,
                             Diag::PreprocessorLine, Diag::SharedByHostThreads},
                            Refusal.Id);
}

/// What to say of a region that is refused both whole and in parts. If a part
/// is parallel, the errors of the parts say why the others can't stand beside
/// it. Otherwise those of the whole are the more exact, unless they blame what
/// could be a host statement.
static std::vector<Message> bestRefusal(const Directive &D,
                                        std::vector<Message> OfWhole,
                                        const Attempted &Parts) {
  const bool SaysNothing =
      OfWhole.empty() || OfWhole[0].Id == Diag::NoLoop ||
      (allowsHostStatements(D) &&
       !isa<ForStmt, CXXForRangeStmt>(D.Sites[0].Body) &&
       llvm::is_contained({Diag::InputOutput, Diag::UnseenCall,
                           Diag::HostOnlyCall, Diag::LeavesRegion,
                           Diag::NotCounted},
                          OfWhole[0].Id));
  if (Parts.HasParallelPart)
    return Parts.Messages;
  if (const std::optional<Message> Own =
          whyNotLowered(D, OfWhole.empty() ? SourceLocation() : OfWhole[0].Loc))
    return {*Own};
  if (SaysNothing && Parts.Refusal)
    OfWhole = {*Parts.Refusal};
  else if (OfWhole.empty())
    OfWhole = {{Diag::NoLoop, D.Loc}};
  OfWhole[0] = blameFold(D, OfWhole[0]);
  llvm::append_range(OfWhole, Parts.Messages);
  return OfWhole;
}

namespace {

/// A directive's statement as one region.
struct WholeRegion {
  std::optional<AssembledRegion> Text;
  std::vector<Message> Messages;
  /// Whether a called function's loops would run in order outside any map.
  bool HasSerialCalls = false;
};

} // namespace

/// Only a statement of a block can never be followed by an `else`.
static bool isInBlock(const Site &At) {
  return anySubStmt(*At.Function->getBody(), [&](const Stmt &Part) {
    return isa<CompoundStmt>(Part) &&
           llvm::is_contained(Part.children(), At.Marker);
  });
}

static WholeRegion compileWhole(const Directive &D, const MacroRecord &Macros,
                                const FileEditor &Editor, NameAllocator &Names,
                                std::optional<Stage> Dump) {
  WholeRegion Result;
  const SourceLocation Destination = Editor.placeBefore(*D.Outermost);
  Assembler Structs(*D.Sites[0].Function, Names);
  for (const Site &At : D.Sites) {
    std::optional<OutlinedRegion> Text = compile(
        D, At, {Macros, Destination, D.Range.getBegin(), Structs.nextPrefix()},
        Dump, Result.Messages);
    if (!Text)
      return Result;
    Result.HasSerialCalls |= !Text->SerialCalls.empty();
    if (!Structs.add(std::move(*Text))) {
      Result.Messages.push_back({Diag::InstancesDisagree, D.Loc});
      return Result;
    }
  }
  Result.Text =
      Structs.assemble({D.Outermost}, /*NeedsElse=*/!isInBlock(D.Sites[0]));
  return Result;
}

void culoom::rewriteMapReduce(ArrayRef<const Directive *> Directives,
                              const std::deque<Directive> &InUnit,
                              const MacroRecord &Macros, FileEditor &Editor,
                              std::optional<Stage> Dump,
                              std::vector<Message> &Messages) {
  const auto CompilePart = [&](const Directive &Part, const StructPlace &Place,
                               std::vector<Message> &Own) {
    return compile(Part, Part.Sites[0], Place, Dump, Own);
  };
  NameAllocator Names;
  for (const Directive *D : Directives) {
    const llvm::scope_exit Attribute([&, Old = Messages.size()] {
      for (Message &Each : llvm::drop_begin(Messages, Old))
        Each.Directive = D->Loc;
    });
    if (D->StandsFor || !canReplace(*D, Messages))
      continue;
    if (D->IsOnDeclaration) {
      Messages.push_back(
          whyNotLowered(*D).value_or(Message{Diag::NoLoop, D->Loc}));
      continue;
    }
    NameAllocator WithWhole = Names;
    WholeRegion Whole = D->IsOnFunction
                            ? WholeRegion()
                            : compileWhole(*D, Macros, Editor, WithWhole, Dump);
    const auto Refusal =
        llvm::find_if(Whole.Messages, std::mem_fn(&Message::isError));
    Attempted Parts;
    if ((!Whole.Text || Whole.HasSerialCalls) &&
        llvm::none_of(Whole.Messages, isFinal))
      Parts = rewriteDecomposed(
          *D, InUnit, Macros, CompilePart,
          Refusal == Whole.Messages.end() ? nullptr : &*Refusal,
          /*NeedsClones=*/Whole.Text.has_value(), Names, Editor);
    if (Parts.IsRewritten) {
      mergeVerdicts(*D, Parts.Messages);
      llvm::append_range(Messages, Parts.Messages);
      continue;
    }
    Names = std::move(WithWhole);
    if (!Whole.Text) {
      llvm::append_range(Messages, bestRefusal(*D, Whole.Messages, Parts));
      continue;
    }
    llvm::append_range(Messages, Whole.Messages);
    const Definition &Struct = Whole.Text->Struct;
    Editor.define(*Struct.Before, *D->TopLevel,
                  {Struct.UsesHostComplex ? "complex.cuh" : "runtime.cuh"},
                  "generated from the loop below; edits are lost", Struct.Text);
    // The user's statement follows, as the path that runs in order.
    Editor.replaceDirective(D->Range, Whole.Text->Call);
  }
}
