//===- Decompose.cpp - A region that is no single plan --------------------===//
//
// A top-down, greedy partition. A statement with a loop is first tried as a
// region. If that fails it stays on the host, and its children are tried. A
// called function is partitioned in the same way, once, on demand.
//
//===----------------------------------------------------------------------===//

#include "Decompose/Decompose.h"
#include "Decompose/Effects.h"
#include "Decompose/Guards.h"
#include "Decompose/Subregions.h"
#include "Decompose/Types.h"
#include "Lower/Steps.h"
#include "culoom/Syntax/Marker.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;

static bool isLoop(const Stmt &S) {
  return isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(S);
}

namespace {

/// The functions that the region calls.
class CallGraph {
public:
  CallGraph(const HostContext &Where, RegionCompiler Compile,
            Decomposition &Result)
      : Where(Where), Compile(Compile), Result(Result) {}

  CalleeSummary summaryOf(const FunctionDecl &Callee);
  /// A warning, if \p Callee has parallel loops and no clone.
  const Message *complaintAbout(const FunctionDecl &Callee) const {
    const auto Found = Complaints.find(Callee.getDefinition());
    return Found == Complaints.end() ? nullptr : &Found->second;
  }

  const HostContext &Where;
  RegionCompiler Compile;

private:
  /// Calls nest no deeper than this before they count as opaque.
  static constexpr unsigned MaxDepth = 32;

  bool isShallow(const FunctionDecl &Callee);

  Decomposition &Result;
  std::map<const FunctionDecl *, CalleeSummary> Summaries;
  std::map<const FunctionDecl *, Message> Complaints;
  unsigned Depth = 0;
};

/// Fills in one body.
class Partitioner {
public:
  /// With \p TrustsCaller no subregion is looked for: see EffectAnalysis.
  Partitioner(CallGraph &Calls, HostBody &Body, ClauseScope Clauses,
              bool TrustsCaller)
      : Calls(Calls), Body(Body), Clauses(Clauses), TrustsCaller(TrustsCaller),
        Context(Body.Function->getASTContext()),
        Analysis(*Body.Function, TrustsCaller,
                 [&Calls](const FunctionDecl &Callee) {
                   return Calls.summaryOf(Callee);
                 }) {}

  void run() {
    if (const auto *Made = dyn_cast<CXXConstructorDecl>(Body.Function);
        Made && TrustsCaller)
      for (const CXXCtorInitializer *Each : Made->inits())
        expression(Each->getInit());
    if (const auto *Block = dyn_cast<CompoundStmt>(Body.Source);
        Block && !Block->body_empty())
      if (const Directive *Own = directiveOf(*Block->body_front());
          Own && Own->IsOnFunction)
        enter(*Own, *cast<IfStmt>(Block->body_front()));
    statement(Body.Source, /*IsInBlock=*/true);
    if (Body.Launches) {
      llvm::append_range(Body.Suspended, CopiedReturns);
      return markUnescaped(Body);
    }
    // With no guards, a local or a parameter could take over a vector's buffer
    // by a swap, and free it unseen.
    if (llvm::any_of(Body.Guards,
                     [](const Guard &Each) {
                       return libraryTypeOf(Each.Var->getType()) ==
                              LibraryType::Vector;
                     }) ||
        llvm::any_of(Body.Function->parameters(), [](const ParmVarDecl *Each) {
          return Each->getType().isDestructedType() &&
                 libraryTypeOf(Each->getType()) != LibraryType::Container;
        }))
      Body.Opaque = Body.Source;
    Body.Guards.clear();
  }

private:
  void noteOpaque(const Stmt &Cause) {
    if (!Body.Opaque)
      Body.Opaque = &Cause;
    const auto *Call = dyn_cast<CallExpr>(&Cause);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (const Message *Own = Callee ? Calls.complaintAbout(*Callee) : nullptr)
      Body.Messages.push_back(
          {Own->Id, Call->getExprLoc(), Own->Arguments, Own->Notes});
    Body.Messages.push_back(
        {Diag::Explain,
         Cause.getBeginLoc(),
         {"this may touch any array, so the host gets them all first"}});
  }

  void suspend(const Stmt &S, const Stmt &Cause) {
    noteOpaque(Cause);
    Body.Suspended.push_back(&S);
  }

  void add(const Effects &Found) {
    llvm::append_range(Body.Hooks, Found.Hooks);
    Body.Launches |= Found.Launches;
  }

  void expression(const Expr *Full) {
    if (!Full)
      return;
    const Effects Found = Analysis.of(*Full);
    add(Found);
    if (!Found.Opaque)
      return;
    noteOpaque(*Found.Opaque);
    Body.Hooks.push_back({Hook::Suspend, Full});
  }

  /// Returns false if the declarations are opaque or need guards, and no
  /// statements can be put around them.
  bool declare(const DeclStmt &S, bool IsInBlock) {
    Effects All;
    for (const Decl *Each : S.decls()) {
      const auto *Var = dyn_cast<VarDecl>(Each);
      if (!Var || Var->isUsableInConstantExpressions(Context))
        continue;
      Effects Own =
          Var->getInit()
              ? Analysis.of(*Var->getInit(),
                            S.isSingleDecl() ? EffectAnalysis::OnlyVariable
                                             : EffectAnalysis::OneOfVariables)
              : Effects();
      std::optional<Guard::Kind> Kind = guardFor(*Var, Analysis);
      if (Kind == Guard::Adopted && !S.isSingleDecl())
        Kind = Guard::Allocated;
      if (!IsInBlock && (Kind || Own.Opaque))
        return false;
      // An exception from a later declarator would come before the guard.
      if (Kind && Own.Launches && !S.isSingleDecl())
        Own.Opaque = Var->getInit();
      All.Opaque = All.Opaque ? All.Opaque : Own.Opaque;
      All.Launches |= Own.Launches;
      llvm::append_range(All.Hooks, Own.Hooks);
      if (Kind)
        Body.Guards.push_back({*Kind, Var, &S});
      if (Kind == Guard::Flush && Var->getType().isDestructedType() &&
          !Body.Opaque)
        Body.Opaque = &S;
    }
    add(All);
    if (All.Opaque)
      suspend(S, *All.Opaque);
    return true;
  }

  /// A result with a destructor may take a local's memory with it, past the
  /// local's guard.
  void leave(const ReturnStmt &Return) {
    const Expr *Value = Return.getRetValue();
    if (!Value)
      return;
    const auto Moved =
        std::ranges::find(Body.Guards, Return.getNRVOCandidate(), &Guard::Var);
    const bool IsVector =
        libraryTypeOf(Value->getType()) == LibraryType::Vector;
    if (IsVector && Moved != Body.Guards.end() && Moved->Does != Guard::Flush)
      return Moved->Returns.push_back(&Return);
    const Effects Found = Analysis.of(*Value, EffectAnalysis::Returned);
    add(Found);
    if (Found.Opaque)
      return suspend(Return, *Found.Opaque);
    if (Value->isPRValue() && Value->getType()->isRecordType() &&
        (Value->getType().isDestructedType() ||
         !isPlain(Value->getType(), Context)) &&
        !(IsVector && Analysis.launcherOf(*Value)))
      CopiedReturns.push_back(&Return);
  }

  /// Returns false if the header is opaque.
  bool rangeHeader(const CXXForRangeStmt &For) {
    const Expr &Range = *For.getRangeInit();
    const QualType Type = Range.getType();
    const LibraryType Kind = libraryTypeOf(Type);
    const bool IsList = libraryClass(Type) == "std::initializer_list";
    const VarDecl &Each = *For.getLoopVariable();
    Effects Found = Analysis.of(Range);
    if (Found.Opaque || guardFor(Each, Analysis) ||
        !(IsList ||
          (Range.IgnoreImplicit()->isLValue() &&
           (Type->isConstantArrayType() || Kind == LibraryType::Vector ||
            Kind == LibraryType::Container || Kind == LibraryType::View))))
      return false;
    const Effects Copy = Analysis.of(*Each.getInit());
    if (Copy.Opaque || Copy.Hooks.size() > 1 ||
        (!Copy.Hooks.empty() && Copy.Hooks[0].Does != Hook::Read))
      return false;
    if (!Copy.Hooks.empty() && !IsList)
      Found.Hooks.push_back({Hook::ReadEach, &Range});
    add(Found);
    return true;
  }

  /// Adds the hooks for the parts of \p S that aren't statements. Returns false
  /// if one is opaque, and can't be suspended by itself.
  bool header(const Stmt *Init, const DeclStmt *Declared,
              std::initializer_list<const Expr *> Parts) {
    for (const Stmt *Each : {Init, static_cast<const Stmt *>(Declared)})
      if (const auto *Own = dyn_cast_or_null<DeclStmt>(Each);
          Own && !declare(*Own, /*IsInBlock=*/false))
        return false;
    expression(dyn_cast_or_null<Expr>(Init));
    // The test of `if (int n = f())` has no text of its own.
    for (const Expr *Each : llvm::drop_begin(Parts, Declared ? 1 : 0))
      expression(Each);
    return true;
  }

  /// The statements inside \p S, or nothing if \p S is opaque as a whole.
  std::optional<std::vector<const Stmt *>> open(const Stmt &S) {
    using List = std::vector<const Stmt *>;
    const auto Inner = [](bool IsKnown, List Children) {
      return IsKnown ? std::optional(std::move(Children)) : std::nullopt;
    };
    if (const auto *If = dyn_cast<IfStmt>(&S))
      return Inner(header(If->getInit(), If->getConditionVariableDeclStmt(),
                          {If->getCond()}),
                   {If->getThen(), If->getElse()});
    if (const auto *For = dyn_cast<ForStmt>(&S))
      return Inner(header(For->getInit(), For->getConditionVariableDeclStmt(),
                          {For->getCond(), For->getInc()}),
                   {For->getBody()});
    if (const auto *For = dyn_cast<CXXForRangeStmt>(&S))
      return Inner(header(For->getInit(), nullptr, {}) && rangeHeader(*For),
                   {For->getBody()});
    if (const auto *While = dyn_cast<WhileStmt>(&S))
      return Inner(header(nullptr, While->getConditionVariableDeclStmt(),
                          {While->getCond()}),
                   {While->getBody()});
    if (const auto *Do = dyn_cast<DoStmt>(&S))
      return Inner(header(nullptr, nullptr, {Do->getCond()}), {Do->getBody()});
    if (const auto *Switch = dyn_cast<SwitchStmt>(&S))
      return Inner(header(Switch->getInit(),
                          Switch->getConditionVariableDeclStmt(),
                          {Switch->getCond()}),
                   {Switch->getBody()});
    if (const auto *Catch = dyn_cast<CXXCatchStmt>(&S))
      return List{Catch->getHandlerBlock()};
    return Inner(isa<CompoundStmt, CXXTryStmt, NullStmt, BreakStmt,
                     ContinueStmt, GotoStmt>(S),
                 {S.child_begin(), S.child_end()});
  }

  const Directive *directiveOf(const Stmt &Marker) const {
    const std::optional<unsigned> Number = markerNumber(Marker);
    return Number && *Number < Calls.Where.Directives.size()
               ? &Calls.Where.Directives[*Number]
               : nullptr;
  }

  /// A called function's directive adds its clauses.
  void enter(const Directive &D, const IfStmt &Marker) {
    if (Body.Source == Calls.Where.At.Body)
      return;
    Body.Directives.push_back(&D);
    const auto At = std::ranges::find(D.Sites, &Marker, &Site::Marker);
    if (At == D.Sites.end() || !allowsHostStatements(D) || D.find(Clause::If) ||
        D.find(Clause::Stream))
      IsUnclonable = true;
    else
      Clauses = {&D, &*At};
  }

  /// A call that has parallel loops is better cloned than run on one thread. A
  /// short loop in a helper, such as one over x, y and z, is better on the
  /// host.
  bool isBetterSplit(const OutlinedRegion &Text) {
    return (Text.HasLittleWork && (Body.Clone || Clauses.IsInLoop)) ||
           llvm::any_of(Text.SerialCalls, [&](const Expr *Call) {
             return Analysis.launcherOf(*Call);
           });
  }

  bool trySubregion(const Stmt &S) {
    if (&S == Calls.Where.At.Body && Calls.Where.Refusal) {
      Refusals.emplace(&S, *Calls.Where.Refusal);
      return false;
    }
    const auto *E = dyn_cast<Expr>(&S);
    const auto *Call = E ? dyn_cast<CallExpr>(E->IgnoreImplicit()) : nullptr;
    const bool IsAlgorithm = Call && Call->getDirectCallee() &&
                             isLibrary(*Call->getDirectCallee()) &&
                             Analysis.of(*E).Opaque;
    if (TrustsCaller || isa<DeclStmt, ReturnStmt, CXXCatchStmt>(S) ||
        !(E ? IsAlgorithm
            : anySubStmt(S,
                         [](const Stmt &Each) {
                           return isa<ForStmt, CXXForRangeStmt>(Each);
                         })) ||
        anySubStmt(S, [&](const Stmt &Each) {
          const Directive *Inner = directiveOf(Each);
          return Inner && !Inner->IsOnFunction;
        }))
      return false;
    std::vector<Message> Messages;
    std::optional<Subregion> Made = compileSubregion(
        S, Body, Clauses, Calls.Where, Calls.Compile,
        [this](const OutlinedRegion &Text) { return isBetterSplit(Text); },
        Messages);
    if (!Made) {
      if (const auto Error =
              llvm::find_if(Messages, std::mem_fn(&Message::isError));
          Error != Messages.end())
        Refusals.emplace(&S, *Error);
      return false;
    }
    llvm::append_range(Body.Messages, Messages);
    Body.Subregions.push_back(std::move(*Made));
    return Body.Launches = true;
  }

  /// Says why a loop isn't a kernel. That is a warning where the user may well
  /// expect one: only a limitation keeps a loop over arrays on the host.
  void explainHostLoop(const Stmt &Loop, bool HasLaunches, bool TouchesArrays) {
    const auto Found = Refusals.find(&Loop);
    if (((Found == Refusals.end() || IsInSearch) && !HasLaunches) ||
        (HasLaunches && isScaffolding(Loop)))
      return;
    if (HasLaunches && isSearch(Loop))
      return Body.Messages.push_back(
          {Diag::Explain,
           Loop.getBeginLoc(),
           {"the loop is a search: kernels take chunks of growing size, and "
            "the host runs the iteration that leaves"}});
    Message Said{HasLaunches ? Diag::HostLoop : Diag::RunsOnHost,
                 Loop.getBeginLoc()};
    if (Found != Refusals.end() && Found->second.Id != Diag::NoLoop) {
      const Message &Why = Found->second;
      Said.Notes.push_back(
          {Diag::Because,
           Why.Loc,
           {"it is no kernel: " +
            (Why.isLimitation() ? Why.text() : Why.reason())}});
      if (!HasLaunches && (Why.isLimitation() || Why.Id == Diag::SkippedText))
        Said.Id = Diag::LeftOnHost;
      // Such a loop may well walk the rows of a matrix, and not time steps.
      if (HasLaunches && Why.Id == Diag::UnknownPointer)
        Said = {Diag::LaunchesOften, Said.Loc, {Why.advice()}, Said.Notes};
      if (!HasLaunches && !Body.Refusal && isa<ForStmt, CXXForRangeStmt>(Loop))
        Body.Refusal = Why;
    }
    if (HasLaunches || TouchesArrays)
      Body.Messages.push_back(std::move(Said));
  }

  void statement(const Stmt *S, bool IsInBlock) {
    if (!S)
      return;
    if (const Directive *Inner = directiveOf(*S)) {
      if (Inner->IsOnFunction)
        return;
      const llvm::SaveAndRestore Outer(Clauses);
      enter(*Inner, *cast<IfStmt>(S));
      return statement(cast<IfStmt>(S)->getElse(), IsInBlock);
    }
    if (const Stmt *Bare = S->stripLabelLikeStatements(); Bare != S)
      return statement(Bare, IsInBlock);
    if (!IsInBlock)
      Body.Unbraced.insert(S);
    if (trySubregion(*S))
      return;
    if (const auto *E = dyn_cast<Expr>(S))
      return expression(E);
    if (const auto *Return = dyn_cast<ReturnStmt>(S))
      return leave(*Return);
    if (const auto *Declared = dyn_cast<DeclStmt>(S);
        Declared && declare(*Declared, IsInBlock))
      return;

    const size_t Hooks = Body.Hooks.size();
    const bool Launched = std::exchange(Body.Launches, false);
    if (const auto Children = open(*S)) {
      const llvm::SaveAndRestore InLoop(Clauses.IsInLoop,
                                        Clauses.IsInLoop || isLoop(*S));
      const llvm::SaveAndRestore Searching(IsInSearch,
                                           IsInSearch || isSearch(*S));
      for (const Stmt *Child : *Children)
        statement(Child, isa<CompoundStmt, CXXTryStmt, CXXCatchStmt>(S));
    } else {
      Body.Hooks.resize(Hooks, {Hook::Read, nullptr});
      suspend(*S, *S);
    }
    if (isLoop(*S))
      explainHostLoop(*S, Body.Launches, Body.Hooks.size() > Hooks);
    Body.Launches |= Launched;
  }

public:
  /// Whether the body has a directive that only its own function can run.
  bool IsUnclonable = false;

private:
  CallGraph &Calls;
  HostBody &Body;
  ClauseScope Clauses;
  const bool TrustsCaller;
  const ASTContext &Context;
  EffectAnalysis Analysis;
  /// The host runs one iteration of a search, so its loops need no remark.
  bool IsInSearch = false;
  /// Why each statement that was tried is no subregion.
  std::map<const Stmt *, Message> Refusals;
  /// The returns that need the host to have all data, if the body launches.
  std::vector<const Stmt *> CopiedReturns;
};

} // namespace

bool CallGraph::isShallow(const FunctionDecl &Callee) {
  HostBody Trial{&Callee, Callee.getBody()};
  Partitioner(*this, Trial, {&Where.D, nullptr}, /*TrustsCaller=*/true).run();
  return Trial.Hooks.empty() && !Trial.Opaque && Trial.Directives.empty();
}

CalleeSummary CallGraph::summaryOf(const FunctionDecl &Declared) {
  const FunctionDecl *Callee = nullptr;
  if (!Declared.hasBody(Callee) || !Callee->getBody() || Depth == MaxDepth)
    return {};
  // A recursive call finds this empty summary, and so is opaque.
  const auto [Entry, IsNew] = Summaries.try_emplace(Callee);
  if (!IsNew || Callee == Where.At.Function)
    return Entry->second;
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  const bool IsShallow = isShallow(*Callee);
  if (isa<CXXConstructorDecl>(Callee))
    return Entry->second = {IsShallow};

  auto Scope = scopeOfClone(*Callee, Where.D, Where.At, Where.Macros);
  const auto *Obstacle = std::get_if<CloneObstacle>(&Scope);
  HostBody &Body =
      Result.Bodies.emplace_back(HostBody{Callee, Callee->getBody()});
  Body.Clone = Obstacle ? CloneScope() : std::move(std::get<CloneScope>(Scope));
  Partitioner Parts(*this, Body, {&Where.D, nullptr}, /*TrustsCaller=*/false);
  Parts.run();
  if (Obstacle && Body.Launches && Body.Directives.empty())
    Complaints.emplace(
        Callee, Message{Diag::CannotClone,
                        {},
                        {Callee->getNameAsString()},
                        {{Diag::Because, Obstacle->Loc, {Obstacle->Reason}}}});
  const bool IsUseful =
      !Obstacle && !Parts.IsUnclonable &&
      (Body.Launches || (!Body.Opaque && Body.Directives.empty()));
  // A closure's type can't be named, so no check would notice another one in a
  // template's other instantiations.
  return Entry->second = {IsShallow &&
                              (!isLambdaCallOperator(Callee) || !Obstacle),
                          IsUseful ? &Body : nullptr};
}

Decomposition culoom::decompose(const HostContext &Where,
                                RegionCompiler Compile) {
  Decomposition Result;
  HostBody &Own =
      Result.Bodies.emplace_back(HostBody{Where.At.Function, Where.At.Body});
  CallGraph Calls(Where, Compile, Result);
  Partitioner(Calls, Own, {&Where.D, &Where.At}, /*TrustsCaller=*/false).run();
  return Result;
}

static void addInCallOrder(const HostBody &Body,
                           std::vector<const HostBody *> &Order) {
  if (llvm::is_contained(Order, &Body))
    return;
  for (const Hook &Each : Body.Hooks)
    if (Each.Callee)
      addInCallOrder(*Each.Callee, Order);
  Order.push_back(&Body);
}

std::vector<const HostBody *> Decomposition::inCallOrder() const {
  std::vector<const HostBody *> Order;
  addInCallOrder(Bodies.front(), Order);
  return Order;
}
