//===- Teams.cpp - The text of a kernel's general form --------------------===//

#include "Teams.h"
#include "Emit/Ranges.h"
#include "Memory.h"
#include "Plan/Rematerialize.h"
#include "Reducers.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;
using namespace culoom;

namespace {

/// A Level is the kernel itself, or the kernel of a team that is nested in it.
class TeamWriter {
public:
  TeamWriter(const Emitter &Out, const Kernel &K)
      : Out(Out), K(K), Text(Out), Reducers(Out, Text) {}

  std::string write();

private:
  void prepare(const Kernel &Level);
  void inlineHeaderVariables(const Nest &Loops);
  void allowUnused(const Node &Body);
  std::string elementVariable(const Node &N) const;
  std::string leaveOutsideTriangle(const Node &Body) const;
  std::string body(const SourceRewriter &From, const std::string &Opening,
                   ArrayRef<const Node *> Prelude, const Node &Body) const;
  std::string inOrder(const Nest &Loops, ArrayRef<const Node *> Prelude,
                      const std::string &Body) const;
  std::string batch(const SharedLoop &Shared, const BatchedAccess &Each) const;
  std::string rowLength() const;
  SourceRewriter firstPass(const SharedLoop &Shared) const;
  std::string sharedLoop(const Kernel &Level, const SharedLoop &Shared,
                         const std::string &Team);
  void segment(const Kernel &Level, const Segment &Part,
               const std::string &Team, bool IsInBlock);
  std::string output(const Kernel &Level, const std::string &Team,
                     const std::string &Declarations);

  const Emitter &Out;
  const Kernel &K;
  KernelText Text;
  ReducerWriter Reducers;
  /// The parameter that memoizes each expression between a scan's passes.
  llvm::DenseMap<const Expr *, std::string> Memos;
  /// The parameter through which each staged store goes.
  llvm::DenseMap<const Access *, std::string> Stages;
  /// For the perfect nest at the top of the kernel.
  InductionText Inductions;
};

} // namespace

static std::string leaveToLeader(const std::string &Team) {
  return "if (!" + Team + ".leader())\nreturn;\n";
}

std::string TeamWriter::write() {
  if (!K.hasNest())
    Out.assignFields(Text.Edited, *K.Source);
  if (K.isOneThread())
    return Text.Edited.copyStatement(*K.Source->Source);
  // Reads are bounded first, so that a scalar replaces the bounded read whole.
  const std::string Readers = boundReads(Out, K, Text.Edited);
  for (const PromotedScalar &Each : K.Memory.KernelPromotions)
    Text.replaceByScalar(Each.Accesses, "kept");
  for (const Snapshot &Each : K.Memory.Snapshots)
    for (const Access *A : Each.Reads)
      Text.Edited.surround(A->Source->getSourceRange(),
                           Out.Snapshots.at(A->Var) + "(", ")");
  prepare(K);
  for (const TransposedCopy &Each : K.Faster.TransposedCopies)
    for (const Access *A : Each.Accesses)
      Text.Edited.surround(A->Source->getSourceRange(),
                           Out.Transposed.at(A->Var) + "(", ")");
  for (const Accumulator &Each : K.Totals)
    Reducers.mark(Each);
  for (const PrivateArray &Each : K.Memory.PrivateArrays)
    if (Each.Holds == PrivateArray::Declared)
      declareIn(Out, Text.Edited, Each,
                "culoom::spaceOf(" + Out.Team + ", " +
                    std::to_string(Each.Storage) + ")");
  Inductions = inductionsOf(Out, K.Loops.Perfect, Text.Plain, *K.Source);

  return Readers + withHistograms(Out, K, Text, [&] {
           if (!K.hasOutputs())
             return Inductions.Before + output(K, Out.Team, Inductions.Inside);
           const std::string Body = openPrivateArrays(Out, K) +
                                    output(K, Out.Team, Inductions.Inside) +
                                    closePrivateArrays(Out, K);
           return Inductions.Before +
                  Text.loads(K.Memory.KernelPromotions, *K.Source) +
                  Reducers.declareMarks(K.Totals) + Out.Team + ".outputs(" +
                  loopsFor(Out, K.Loops.Outputs, Text.Plain, *K.Source) + ", " +
                  Reducers.reducing(K.Totals) + ", " +
                  Reducers.captures(K.Totals) +
                  Text.over(K.Loops.Outputs, Body) + rowLength() + ");\n" +
                  (K.Memory.KernelPromotions.empty()
                       ? ""
                       : leaveToLeader(Out.Team) +
                             Text.stores(K.Memory.KernelPromotions, *K.Source));
         });
}

/// Makes the edits within statements, before any statement is copied.
void TeamWriter::prepare(const Kernel &Level) {
  for (const PromotedScalar &Each : Level.Memory.Promotions)
    Text.replaceByScalar(Each.Accesses, "kept");
  if (&Level == &K)
    inlineHeaderVariables(K.Loops.Outputs);
  for (const SharedLoop &Shared : Level.Shared) {
    for (const PromotedScalar &Each : Shared.Promotions)
      Text.replaceByScalar(Each.Accesses, "kept");
    for (const BatchedAccess &Each : Shared.Batches)
      Text.replaceByScalar(Each.Accesses,
                           Shared.Loops.back()->Repeats->Counter->Name);
    for (const Accumulator &Each : Shared.Accumulators)
      if (Shared.Scans &&
          llvm::any_of(Shared.Scans->Recurrences, [&](const auto &Form) {
            return llvm::is_contained(Each.Updates, Form.get());
          })) {
        Text.replaceByScalar(Each.Target, "carry");
        Text.Edited.surround(Each.Updates[0]->Assignment->getSourceRange(),
                             Text.nameOf(Each.Target[0]) + " = ", "");
      }
    for (const Expr *Each : Out.Rounding.memoizedIn(Shared))
      Text.Edited.surround(Each->getSourceRange(),
                           (Memos[Each] = Out.Struct.fresh("once")) + "(", ")");
    if (Shared.Scans)
      for (const Access *A : Shared.Scans->Staged)
        Text.Edited.surround(
            A->Source->getSourceRange(),
            (Stages[A] = Out.Struct.fresh(A->Var->Name + "_staged")) + "(",
            ")");
    inlineHeaderVariables(Shared.Loops);
    if (Shared.Nested)
      prepare(*Shared.Nested);
    else if (Shared.Inner.empty())
      Text.returnForContinue(*Shared.Body->Loops.back());
    for (const Accumulator &Each : Shared.Accumulators)
      Reducers.mark(Each);
    if (!Shared.Batches.empty())
      allowUnused(*Shared.Body);
  }
  if (Level.Work.Body && Level.hasNest() && Level.Loops.Serial.empty())
    Text.returnForContinue(*Level.Work.Body->Loops.back());
}

/// The headers of \p Loops go away, so the variables that they declare, like
/// the `end` of `for (int i = 0, end = n; ...)`, are replaced by their values.
void TeamWriter::inlineHeaderVariables(const Nest &Loops) {
  for (const Node *N : Loops)
    for (const Access &A : Out.R.accesses(*N->Repeats))
      if (A.Source && A.IsDirect && A.Var != N->Repeats->Counter &&
          initializerOf(*A.Var) && A.Var->DeclaredAt >= N->Begin &&
          A.Var->DeclaredAt < N->Repeats->Begin)
        Text.Edited.replace(
            A.Source->getSourceRange(),
            Out.inlined(Text.Plain, *N).copy(A.Source->getSourceRange()));
}

/// A variable that only went into a batched access's address is now unused.
void TeamWriter::allowUnused(const Node &Body) {
  const auto IsOnlyInAddresses = [&](const Variable &Var) {
    return llvm::all_of(Out.R.accesses(Body), [&](const Access &A) {
      return A.Var != &Var || !A.Source ||
             llvm::any_of(Text.replacedAccesses(), [&](const Access *Replaced) {
               return anySubStmt(*Replaced->Source, [&](const Stmt &Part) {
                 return &Part == A.Source;
               });
             });
    });
  };
  for (const Node &Each : Body.statements())
    if (Body.Shape == Node::Fused || Each.Shape == Node::Block)
      allowUnused(Each);
    else if (isa<DeclStmt>(Each.Source) &&
             llvm::any_of(Out.R.accesses(Each), [&](const Access &Made) {
               return !Made.Source && IsOnlyInAddresses(*Made.Var);
             }))
      allowUnusedIn(Text.Edited, *Each.Source);
}

/// Declares the variable of a range-based loop, if it is a copy of the element.
std::string TeamWriter::elementVariable(const Node &N) const {
  return !N.Repeats->CopiesElement
             ? ""
             : "[[maybe_unused]] " +
                   assemble(Out.R.Edits.loopText(*N.Repeats).Declaration,
                            Text.Plain) +
                   ";\n";
}

/// Ends an iteration of a widened loop around \p Body that the loop's own
/// header doesn't have.
std::string TeamWriter::leaveOutsideTriangle(const Node &Body) const {
  const auto L = llvm::find_if(Body.Loops, std::mem_fn(&Loop::IsWidened));
  if (L == Body.Loops.end())
    return "";
  const NestEdits &Own = *K.Source->Restructured;
  const Expr *Part = Own.Start ? Own.Start : Own.Widened->getCond();
  const std::string Copy = Text.Plain.copy(Part->getSourceRange());
  const Variable &Counter = *(*L)->Counter;
  return "if (" +
         (Own.Start ? Counter.Name + " < static_cast<" +
                          Out.Struct.spellOrExpand(Counter.Type) + ">("
                    : "!(") +
         Copy +
         (K.Shared[0].Inner.empty() ? "))\nreturn;\n" : "))\ncontinue;\n");
}

/// The statements of \p Body, after \p Opening and the \p Prelude's
/// declarations.
std::string TeamWriter::body(const SourceRewriter &From,
                             const std::string &Opening,
                             ArrayRef<const Node *> Prelude,
                             const Node &Body) const {
  const ArrayRef<const Node *> Outside = Prelude.take_until([](const Node *N) {
    return llvm::any_of(N->Loops, std::mem_fn(&Loop::IsWidened));
  });
  const std::string Result =
      Opening + copyStatements(From, Outside) + leaveOutsideTriangle(Body) +
      copyStatements(From, Prelude.drop_front(Outside.size()));
  // A body keeps its braces after other declarations, whose names it may reuse.
  if (Body.Shape == Node::Fused)
    return Result + listOf(
                        Body.Children,
                        [&](const Node &Each) {
                          return From.copyStatement(*Each.Source) + "\n";
                        },
                        "");
  return Result + (Result.empty() ? From.copyBody(*Body.Source)
                                  : From.copyStatement(*Body.Source) + "\n");
}

/// \p Body inside loops that keep their own headers.
std::string TeamWriter::inOrder(const Nest &Loops,
                                ArrayRef<const Node *> Prelude,
                                const std::string &Body) const {
  std::string Result = Body;
  for (const Node *N : llvm::reverse(Loops)) {
    SourceRewriter Header = Text.Plain;
    for (const Node *Each : Prelude)
      Header = Out.inlined(Header, *Each, N->Repeats->Begin);
    if (N->Repeats->isCall()) {
      Header.replace(N->Children[0].Source->getSourceRange(),
                     "{\n" + Result + "}\n");
      Result = Header.copy(N->Source->getSourceRange());
      continue;
    }
    const auto *For = dyn_cast<ForStmt>(N->Source);
    if (!N->Repeats->Inductions.empty())
      Result = "{\n" + Result + "}\n";
    Result =
        Header.copy({N->Source->getBeginLoc(),
                     For ? For->getRParenLoc()
                         : cast<CXXForRangeStmt>(N->Source)->getRParenLoc()}) +
        " {\n" + Result + "}\n";
  }
  return Result;
}

/// The text of a scan's first pass, which has only the updates.
SourceRewriter TeamWriter::firstPass(const SharedLoop &Shared) const {
  SourceRewriter Result = Text.Edited;
  omit(Result, *Shared.Body->Source, Shared.Scans->Omitted);
  for (const auto &[Statement, Update] : Shared.Scans->Reduced)
    Result.replace(Statement->getSourceRange(),
                   Text.Edited.copy(Update->getSourceRange()) +
                       (needsSemicolon(*Statement) ? "" : ";"));
  return Result;
}

/// The statements that replace \p Shared. They end in a brace if the loop has
/// promoted scalars, and otherwise in a semicolon.
std::string TeamWriter::sharedLoop(const Kernel &Level,
                                   const SharedLoop &Shared,
                                   const std::string &Team) {
  const InductionText Own =
      Level.Work.Body
          ? inductionsOf(Out, Shared.Whole, Text.Edited, *Shared.Source)
          : InductionText{"", Inductions.Inside, ""};
  const std::string Iterations =
      (Shared.Nested || Shared.Scans ? nestOf : loopsFor)(
          Out, Shared.Loops, Text.Edited, *Shared.Source);
  std::string Result = Own.Before +
                       Text.loads(Shared.Promotions, *Shared.Source) +
                       Reducers.declareMarks(Shared.Accumulators);
  const auto Call = [&](const char *Method) {
    return Team + "." + Method + "(" + Iterations + ", " +
           Reducers.reducing(Shared.Accumulators) + ", " +
           Reducers.captures(Shared.Accumulators);
  };

  ParameterList Parameters, Copies;
  std::string Batches;
  for (const BatchedAccess &Each : Shared.Batches) {
    const std::string Name = Text.nameOf(Each.Accesses[0]);
    Parameters.emplace_back(Each.Writes ? "auto &" : "const auto &", Name);
    Copies.emplace_back("auto &", Name);
    Batches += batch(Shared, Each);
  }
  for (const Expr *Each : Out.Rounding.memoizedIn(Shared)) {
    Copies.push_back(Parameters.emplace_back("auto &", Memos.at(Each)));
    Batches +=
        ", culoom::once<" +
        spellCanonical(Each->getType().getUnqualifiedType(), *Out.R.Context) +
        ">()";
  }
  if (Shared.Scans)
    for (const Access *A : Shared.Scans->Staged) {
      Copies.push_back(Parameters.emplace_back("auto &", Stages.at(A)));
      Batches += ", culoom::staging(" + A->Var->Name + ")";
    }
  const std::string Opening =
      Own.Inside + (llvm::is_contained(Shared.Loops, Shared.Whole.back())
                        ? elementVariable(*Shared.Whole.back())
                        : "");
  const auto Trip = [&](const SourceRewriter &From,
                        const ParameterList &Taken) {
    return Text.over(Shared.Loops,
                     inOrder(Shared.Inner, Shared.Prelude,
                             body(From, Opening, Shared.Prelude, *Shared.Body)),
                     Taken);
  };
  if (Shared.Nested) {
    const std::string Lanes = Out.Struct.fresh("lanes");
    Result += Call("loopOfTeams") +
              Text.over(Shared.Loops, output(*Shared.Nested, Lanes, Own.Inside),
                        Parameters, {{"auto &", Lanes}}) +
              ")";
  } else if (Shared.Scans) {
    for (const Accumulator &Each :
         ArrayRef(Shared.Accumulators)
             .take_back(Shared.Scans->Recurrences.size()))
      Result += "auto " + Text.nameOf(Each.Target[0]) +
                " = culoom::loadFirst(" + Iterations +
                batch(Shared, {Each.Target, true, false}) + ");\n";
    Result += Call(!Level.scansGrid()        ? "scan"
                   : Shared.Scans->IsInPlace ? "scanGrid"
                                             : "scanGridOutOfPlace") +
              Trip(firstPass(Shared), Copies) + ", [&]" +
              Trip(Text.Edited, Parameters) + Batches + ")";
  } else {
    Result += Call("loop") + Trip(Text.Edited, Parameters) + Batches + ")";
  }
  Result += ";\n" + Own.After;
  if (!Shared.Promotions.empty())
    Result += "if (" + Team + ".leader()) {\n" +
              Text.stores(Shared.Promotions, *Shared.Source) + "}\n";
  return Result;
}

/// Edits one statement of an output's body for the threads that run it. Unless
/// it \p IsInBlock, as under an `if` with no braces, it must stay one
/// statement.
void TeamWriter::segment(const Kernel &Level, const Segment &Part,
                         const std::string &Team, bool IsInBlock) {
  const Stmt &Source = *Part.Source->Source;
  const std::string Sync = Part.NeedsSync ? Team + ".sync();\n" : "";
  for (const Segment &Each : Part.Inner)
    segment(Level, Each, Team, Part.Source->Shape == Node::Block);
  if (Part.RunBy == Segment::Team) {
    const SharedLoop &Shared =
        *std::ranges::find(Level.Shared, Part.Source, &SharedLoop::Source);
    std::string Loop = Sync + sharedLoop(Level, Shared, Team);
    if (!IsInBlock || !Shared.Promotions.empty())
      Loop = "do {\n" + Loop + "} while (false);\n";
    Text.Edited.replace(
        Source.getSourceRange(),
        StringRef(Loop).drop_back(needsSemicolon(Source) ? 2 : 1).str());
  } else if (IsInBlock) {
    Text.Edited.surround(Source.getSourceRange(),
                         Sync + (Part.RunBy == Segment::Leader
                                     ? "if (" + Team + ".leader())\n"
                                     : ""),
                         "");
  } else if (Part.RunBy == Segment::Leader || Part.NeedsSync) {
    Text.Edited.surround(Source.getSourceRange(),
                         "if (" + Sync +
                             (Part.RunBy == Segment::Leader
                                  ? "!" + Team + ".leader()"
                                  : "false") +
                             ") {} else ",
                         "");
  }
}

/// What a team does for one output. \p Declarations are of the nest's induction
/// variables.
std::string TeamWriter::output(const Kernel &Level, const std::string &Team,
                               const std::string &Declarations) {
  const std::string Loads = Text.loads(Level.Memory.Promotions, *Level.Source),
                    Stores =
                        Text.stores(Level.Memory.Promotions, *Level.Source);
  const std::string Prelude = copyStatements(Text.Edited, Level.Loops.Prelude);
  if (!Level.Work.Body)
    return Prelude + Loads + sharedLoop(Level, Level.Shared[0], Team) +
           (Stores.empty() ? "" : leaveToLeader(Team) + Stores);

  const ArrayRef<Segment> Epilogue =
      ArrayRef(Level.Work.Segments)
          .drop_front(
              std::min(Level.Work.Epilogue, Level.Work.Segments.size()));
  for (const Segment &Part :
       ArrayRef(Level.Work.Segments).drop_back(Epilogue.size()))
    segment(Level, Part, Team, /*IsInBlock=*/true);
  if (Epilogue.size() == 1 && Stores.empty() &&
      isa<Expr>(Epilogue[0].Source->Source))
    segment(Level, {Epilogue[0].Source, Segment::Leader, Epilogue[0].NeedsSync},
            Team, /*IsInBlock=*/true);
  else if (!Epilogue.empty())
    Text.Edited.surround(
        Epilogue[0].Source->Source->getSourceRange(),
        (llvm::any_of(Epilogue, std::mem_fn(&Segment::NeedsSync))
             ? Team + ".sync();\n"
             : "") +
            leaveToLeader(Team),
        "");

  const std::string Opening =
      !Level.hasNest()
          ? ""
          : Declarations + elementVariable(*Level.Loops.Perfect.back());
  const std::string Inside =
      Level.Loops.Serial.empty()
          ? body(Text.Edited, Opening + Prelude + Loads, {}, *Level.Work.Body)
          : Prelude + Loads +
                inOrder(Level.Loops.Serial, Level.Loops.SerialPrelude,
                        body(Text.Edited, Opening, Level.Loops.SerialPrelude,
                             *Level.Work.Body));
  return Inside + (Stores.empty() ? ""
                   : Epilogue.empty()
                       ? "if (" + Team + ".leader()) {\n" + Stores + "}\n"
                       : Stores);
}

/// The argument that gives a batched access's address in any iteration.
std::string TeamWriter::batch(const SharedLoop &Shared,
                              const BatchedAccess &Each) const {
  static constexpr const char *Layouts[] = {
      "<culoom::Scattered", "<culoom::Along", "<culoom::Across"};
  const std::string Arguments =
      Each.HeldRow
          ? Layouts[Each.Runs] + (", " + std::to_string(*Each.HeldRow) + ">")
      : Each.Runs == BatchedAccess::Scattered
          ? ""
          : Layouts[Each.Runs] + std::string(">");
  return std::string(!Each.Writes ? ", culoom::reading"
                     : Each.Reads ? ", culoom::updating"
                                  : ", culoom::writing") +
         Arguments + "([&]" +
         Text.over(Shared.Loops,
                   "return &" + Text.element(Each.Accesses, *Shared.Source) +
                       ";\n") +
         ")";
}

/// The argument that gives the trips of an output's main loop, if teams are
/// sized by them.
std::string TeamWriter::rowLength() const {
  if (!K.Teams.ByLengths)
    return "";
  return ", [&]" +
         Text.over(K.Loops.Outputs, "return culoom::Count(" +
                                        rangeOf(Out, *K.Shared[0].Loops[0],
                                                Text.Plain, *K.Source) +
                                        ".Trips);\n");
}

std::string culoom::emitTeamKernel(const Emitter &Out, const Kernel &K) {
  return TeamWriter(Out, K).write();
}
