//===- StmtEvaluator.cpp - Statements and control flow --------------------===//

#include "Evaluate/StmtEvaluator.h"
#include "Capture/AddressTracker.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/Arithmetic.h"
#include "Evaluate/DeclEvaluator.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/Inliner.h"
#include "Evaluate/LValueEvaluator.h"
#include "Evaluate/PointerEvaluator.h"
#include "Evaluate/UpdateTagger.h"
#include "Loops/NestRestructurer.h"
#include "Semantics/Semantics.h"
#include "culoom/Syntax/Marker.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"
#include <iterator>
#include <utility>

using namespace clang;
using namespace culoom;
using namespace culoom::build;

static constexpr unsigned MaxAccesses = 20000, MaxStatementDepth = 200;

Node StmtEvaluator::startNode(const Stmt *S) {
  Node N;
  N.Source = S;
  N.InBody = &currentBody();
  N.Restructured = Nests.currentEdits();
  N.Loops = Loops;
  N.Guard = Now.Guard;
  N.Begin = N.End = R.Accesses.size();
  return N;
}

Node StmtEvaluator::synthesize(const Stmt *S, llvm::function_ref<void()> Run) {
  Node N = startNode(S);
  std::vector<Node> OuterCalls = std::exchange(Pass.PendingCalls, {});
  Run();
  N.End = R.Accesses.size();
  N.Calls = std::exchange(Pass.PendingCalls, std::move(OuterCalls));
  return N;
}

/// Moves the calls of \p Tree and of its descendants to \p Into.
static void takeCalls(Node &Tree, std::vector<Node> &Into) {
  llvm::move(Tree.Calls, std::back_inserter(Into));
  for (Node &Child : Tree.Children)
    takeCalls(Child, Into);
}

void StmtEvaluator::statementWithoutNode(const Stmt *S) {
  Node Tree = statement(S);
  takeCalls(Tree, Pass.PendingCalls);
}

Node StmtEvaluator::statement(const Stmt *S) {
  while (const auto *Attributed = dyn_cast<AttributedStmt>(S))
    S = Attributed->getSubStmt();
  // A called function's directive changes nothing that the function computes.
  if (markerNumber(*S))
    return statement(cast<IfStmt>(S)->getElse());
  Node N = startNode(S);
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  if (R.Accesses.size() > MaxAccesses)
    refuse(Diag::TooComplex, S->getBeginLoc(),
           {"more than " + std::to_string(MaxAccesses) + " accesses"});
  if (Depth > MaxStatementDepth)
    refuse(Diag::TooComplex, S->getBeginLoc(),
           {"statements nested more than " + std::to_string(MaxStatementDepth) +
            " deep"});
  if (Pass.Refusal || (N.Restructured && N.Restructured->Omitted.contains(S)))
    return N;
  if (llvm::is_contained(Pass.Options.Unreached, S)) {
    Now.Guard = 0;
    return N;
  }

  std::vector<Node> OuterCalls = std::exchange(Pass.PendingCalls, {});
  if (!semantics().evaluateStatement(*S, N))
    dispatch(S, N);
  N.End = R.Accesses.size();
  N.Calls = std::exchange(Pass.PendingCalls, std::move(OuterCalls));
  semantics().noteStatement(N);
  return N;
}

bool StmtEvaluator::staysWithin(const GotoStmt &Jump) const {
  return !Frames.empty() ||
         (!Loops.empty() &&
          hasSubStmt(*Loops.front()->Source, Jump.getLabel()->getStmt()));
}

void StmtEvaluator::dispatch(const Stmt *S, Node &N) {
  if (const auto *Block = dyn_cast<CompoundStmt>(S)) {
    Nests.block(*Block, N);
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
    if (Decls.declareAlias(*Declarations))
      return;
    for (const Decl *Each : Declarations->decls())
      if (const auto *Var = dyn_cast<VarDecl>(Each))
        Decls.declare(*Var);
      else if (!isa<TypedefNameDecl, StaticAssertDecl, UsingDecl,
                    UsingDirectiveDecl>(Each))
        unsupported(*S, "this declaration", "move it to namespace scope");
  } else if (const auto *E = dyn_cast<Expr>(S)) {
    discard(E);
  } else if (const auto *If = dyn_cast<IfStmt>(S)) {
    branch(*If, N);
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(S)) {
    switchStatement(*Switch);
  } else if (isa<BreakStmt, ContinueStmt>(S)) {
    jump(*S);
  } else if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
    Calls.returnStatement(*Return);
  } else if (const auto *Jump = dyn_cast<GotoStmt>(S);
             isa<LabelStmt>(S) || (Jump && staysWithin(*Jump))) {
    unsupported(*S, "this label or 'goto'",
                "jump only forwards, from the region's own text to a label in "
                "a block around the 'goto'; or use 'if'");
  } else if (isa<GotoStmt, IndirectGotoStmt>(S)) {
    refuse(Diag::LeavesRegion, S->getBeginLoc(), {"goto"});
  } else if (!isa<NullStmt>(S)) {
    unsupported(*S, "this statement", "move it out of the loop");
  }
}

void StmtEvaluator::discard(const Expr *E) {
  if (const auto *Full = dyn_cast<FullExpr>(E))
    E = Full->getSubExpr();
  E = E->IgnoreParens();
  if (const auto *Comma = dyn_cast<BinaryOperator>(E);
      Comma && Comma->isCommaOp()) {
    discard(Comma->getLHS());
    discard(Comma->getRHS());
    return;
  }
  std::optional<Update> Form = Updates.recognize(*E, Pass.Options.Reductions);
  const unsigned Begin = R.Accesses.size();
  {
    const llvm::SaveAndRestore Unused(Pass.Discarded, E);
    const llvm::SaveAndRestore Seeded(Pass.SeededMentions);
    if (Form && Form->Form == Update::ByIndex)
      Pass.SeededMentions = Form->Mentions;
    if (referentOf(E->getType()) != E->getType() && isa<CallExpr>(E))
      Calls.call(*llvm::cast<CallExpr>(E));
    else if (E->isGLValue() && !isa<ConditionalOperator>(E))
      LValues.lvalue(E);
    else
      Exprs.value(E);
  }
  if (Form)
    Updates.tag(std::move(*Form), Begin);
}

void StmtEvaluator::outlineOnly(const Stmt &S) {
  const unsigned Begin = R.Accesses.size();
  const size_t Updates = R.Updates.size(), Assumptions = R.Assumptions.size(),
               Conversions = R.FloatToIntegers.size(),
               OldLoops = R.Loops.size();
  statement(&S);
  R.Accesses.resize(Begin);
  R.Updates.resize(Updates);
  R.Assumptions.resize(Assumptions);
  R.FloatToIntegers.resize(Conversions);
  for (Loop &Each : llvm::drop_begin(R.Loops, OldLoops))
    Each.Begin = Each.End = Begin;
  for (Variable &Each : R.Variables)
    Each.DeclaredAt = std::min(Each.DeclaredAt, Begin);
}

void StmtEvaluator::branch(const IfStmt &If, Node &N) {
  N.Shape = Node::Branch;
  if (If.isConsteval())
    return unsupported(If, "'if consteval'", "remove it");
  if (If.isConstexpr() && semantics().isOutlined() && Frames.empty() &&
      isInTemplate(Function))
    return unsupported(If, "'if constexpr' of a template",
                       "make it a plain 'if', or move it outside the region");
  if (If.getInit())
    statementWithoutNode(If.getInit());
  if (const VarDecl *Tested = If.getConditionVariable())
    Decls.declare(*Tested);

  std::optional<Update> Form = Updates.recognize(If, {});
  const bool IsByIndex = Form && Form->Form == Update::ByIndex;
  const unsigned Begin = R.Accesses.size();
  Poly Test;
  {
    const llvm::SaveAndRestore Seeded(Pass.SeededMentions);
    if (IsByIndex)
      Pass.SeededMentions = Form->Mentions;
    Test = Exprs.condition(If.getCond());
  }
  semantics().noteBranch(If, Test);
  const auto Arm = [&](const Stmt *S) {
    if (S)
      N.Children.push_back(statement(S));
  };
  if (asksIfParallel(*If.getCond()) &&
      cast<CallExpr>(If.getCond())->getNumArgs() && If.getElse() &&
      !Pass.Refusal) {
    R.ParallelTests.back().Parallel = If.getThen();
    R.ParallelTests.back().InOrder = If.getElse();
    const State Before = Now;
    outlineOnly(*If.getElse());
    Now = Before;
    return Arm(If.getThen());
  }
  fork(
      IsByIndex ? unknown(Context.BoolTy) : Test, [&] { Arm(If.getThen()); },
      [&] { Arm(If.getElse()); });
  if (Form)
    Updates.tag(std::move(*Form), Begin);
}

void StmtEvaluator::fork(const Poly &Condition, llvm::function_ref<void()> Then,
                         llvm::function_ref<void()> Else) {
  State Before = Now;
  const Poly Guard = Before.Guard, ThenGuard = Math.both(Guard, Condition),
             ElseGuard = Math.both(Guard, Math.negate(Condition));
  Now.Guard = ThenGuard;
  Then();
  const State AfterThen = std::exchange(Now, std::move(Before));
  Now.Guard = ElseGuard;
  Else();
  const bool Jumped = AfterThen.Guard != ThenGuard || Now.Guard != ElseGuard;
  merge(Condition, AfterThen);
  if (!Jumped)
    Now.Guard = Guard;
}

void StmtEvaluator::merge(const Poly &Condition, const State &Then) {
  if (Then.Guard == 0)
    return;
  if (Now.Guard == 0) {
    Now = Then;
    return;
  }
  Now.Guard = Math.either(Then.Guard, Now.Guard);
  for (const auto &[Var, Bound] : Then.Scalars)
    if (Var->From != Variable::Local && !Now.Scalars.contains(Var))
      Now.Scalars[Var] = current(Now, *Var);
  for (auto &[Var, Bound] : Now.Scalars) {
    if (Var->From == Variable::Local && !Then.Scalars.contains(Var))
      continue;
    const Binding Other = current(Then, *Var);
    Bound = {merge(Condition, Other.Held, Bound.Held, Var->Type),
             std::min(Other.AssignedSince, Bound.AssignedSince)};
  }
}

Value StmtEvaluator::merge(const Poly &Condition, const Value &Then,
                           const Value &Else, QualType Type) {
  if (Then.Array != Else.Array) {
    Addresses.expose(Then);
    Addresses.expose(Else);
    const std::optional<Value> Either = Pointers.choose(Condition, Then, Else);
    return Either ? *Either : Value{unknown(Type)};
  }
  if (Then.Number == Else.Number)
    return {Then.Number, Then.Array,
            Then.Row == Else.Row ? Then.Row : std::nullopt};
  if (Then.Array || limitsOf(Type))
    return {Math.select(Condition, Then.Number, Else.Number), Then.Array};
  return {Arith.foreign("$0 != 0 ? $1 : $2",
                        {Condition, Then.Number, Else.Number}, Type)};
}

void StmtEvaluator::forget(const Stmt *Changer, const Stmt *Around) {
  for (const Variable &Var : R.Variables) {
    if (Var.IsArray || !Known.writesIn(Changer).contains(Captures.keyOf(&Var)))
      continue;
    // Each part of a distributed nest has a variable for the same declaration.
    if (const Variable *Latest = Captures.find(Captures.keyOf(&Var));
        Var.From == Variable::Local && Latest && Latest != &Var)
      continue;
    Binding Bound = current(Now, Var);
    const std::pair Key(Around ? Around : Changer, Captures.keyOf(&Var));
    if (Known.Redirected.contains(Key)) {
      Addresses.expose(Bound.Held);
      Bound.Held.Array = nullptr;
    } else if (Known.Swapped.contains(Key)) {
      continue;
    }
    Bound.Held.Row.reset();
    Bound.Held.Number =
        unknown(Bound.Held.Array ? Context.getPointerDiffType() : Var.Type);
    Now.Scalars[&Var] = Bound;
  }
}

/// Whether \p S has a `return`, or a `continue` of a loop around it.
static bool jumpsOut(const Stmt &S) {
  if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S))
    return anySubStmt(S, llvm::IsaPred<ReturnStmt>);
  return isa<ReturnStmt, ContinueStmt>(S) ||
         llvm::any_of(S.children(), [](const Stmt *Child) {
           return Child && !isa<LambdaExpr>(Child) && jumpsOut(*Child);
         });
}

void StmtEvaluator::switchStatement(const SwitchStmt &Switch) {
  const auto *Block = dyn_cast<CompoundStmt>(Switch.getBody());
  if (!Block || Switch.getInit() || Switch.getConditionVariable())
    return unsupported(Switch, "this form of 'switch'",
                       "write it as 'switch (value) { case ... }'");
  const Poly Chosen = Arith.forComparison(Exprs.value(Switch.getCond()).Number);
  const auto Matches = [&](const SwitchCase &Label) {
    const auto *Case = dyn_cast<CaseStmt>(&Label);
    if (Case && Case->getRHS())
      unsupported(Label, "a range of cases", "use 'if'");
    return Case ? Math.equal(Chosen, Exprs.value(Case->getLHS()).Number) : 0;
  };
  Poly NoCase = 1;
  bool HasDefault = false;
  for (const SwitchCase *Label = Switch.getSwitchCaseList(); Label;
       Label = Label->getNextSwitchCase()) {
    NoCase = Math.both(NoCase, Math.negate(Matches(*Label)));
    HasDefault |= isa<DefaultStmt>(Label);
  }

  const unsigned Begin = R.Accesses.size();
  const State Before = Now;
  // Without a default, a value that no case has leaves the switch at once.
  const llvm::SaveAndRestore Outer(
      Broken, HasDefault ? 0 : Math.both(Before.Guard, NoCase));
  Now.Guard = 0;
  Pass.Breakable.push_back(nullptr);
  for (const Stmt *S : Block->body()) {
    while (const auto *Label = dyn_cast<SwitchCase>(S)) {
      State Entered = Before;
      const Poly Taken = isa<CaseStmt>(Label) ? Matches(*Label) : NoCase;
      Entered.Guard = Math.both(Before.Guard, Taken);
      merge(Taken, Entered);
      S = Label->getSubStmt();
    }
    statementWithoutNode(S);
  }
  Pass.Breakable.pop_back();
  Pass.Spans.emplace_back(&Switch, Begin, R.Accesses.size());
  for (const Access &A : R.accesses(Begin, R.Accesses.size()))
    if (A.Writer && !A.Var->IsArray && A.Var->Type->isPointerType() &&
        (A.Var->From != Variable::Local || A.Var->DeclaredAt < Begin))
      refuse(Diag::UnknownPointer, A.Loc);
  const Poly Reached = Math.either(Broken, Now.Guard);
  Now = Before;
  forget(&Switch);
  if (jumpsOut(Switch))
    Now.Guard =
        Math.both(Now.Guard,
                  semantics().isOutlined() ? Reached : unknown(Context.BoolTy));
}

bool StmtEvaluator::endsVaguely(const Loop &L) const {
  if (!L.Counter || Now.Guard.dependsOnData())
    return false;
  return !Now.Guard.variesIn(&L) || Loops.back() != &L ||
         llvm::any_of(conjuncts(Now.Guard), [&](const Poly &Part) {
           if (!Part.variesIn(&L))
             return false;
           const Atom &A = *Part.asAtom();
           return A.Op != Atom::NonNegative ||
                  A.Operands[0].strideOf(L.Index) != (L.IndexFalls ? -1 : 1);
         });
}

void StmtEvaluator::jump(const Stmt &S) {
  const bool Breaks = isa<BreakStmt>(S);
  const auto Target = llvm::find_if(llvm::reverse(Pass.Breakable),
                                    [&](const Loop *L) { return L || Breaks; });
  if (Target == Pass.Breakable.rend())
    return refuse(Diag::LeavesRegion, S.getBeginLoc(),
                  {Breaks ? "break" : "continue"});
  if (Loop *L = *Target; L && Breaks) {
    L->Break = &S;
    L->EndsVaguely |= endsVaguely(*L);
  } else if (L) {
    L->Continues.insert(&S);
  } else {
    Broken = Math.either(Broken, Now.Guard);
  }
  Now.Guard = 0;
}
