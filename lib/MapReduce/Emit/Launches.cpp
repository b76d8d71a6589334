//===- Launches.cpp - The text of the host's program ----------------------===//
//
// The user's text stays for host statements, branches and loops, and a launch
// replaces each kernel's statement:
//
//   for (int t = 0; t < steps; ++t)
//     region.launch(Kernel1(), *this, culoom::Shape().loop(...));
//
//===----------------------------------------------------------------------===//

#include "Deferred.h"
#include "Host.h"
#include "Kernel/Memory.h"
#include "Kernel/Tiles.h"
#include "Ranges.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;

/// A guess at the iterations of loops whose bounds change from output to
/// output. A loop that data bounds is taken to walk a row of a sparse matrix.
static Poly estimate(const Region &R, const Nest &Loops) {
  constexpr int SparseRow = 32;
  Poly Trips = 1;
  for (const Loop *L : loopsOf(Loops)) {
    const Interval Width = intervalOf(R, L->High - L->Low + 1);
    Trips = Trips * (Width.IsBounded
                         ? R.Math.apply(Atom::Quotient,
                                        {R.Math.max(Width.Low, 0) + Width.High,
                                         2 * L->Stride})
                         : SparseRow);
  }
  return Trips;
}

/// The sizes from which the runtime picks a team and a grid.
static std::string shape(const Emitter &Out, const Kernel &K) {
  const SourceRewriter &Text = Out.Struct.text();
  std::string Result = "culoom::Shape()";
  if (K.isOneThread())
    return Result;
  if (K.hasOutputs())
    Result +=
        ".outputs(" + loopsFor(Out, K.Loops.Outputs, Text, *K.Source) + ")";
  std::map<unsigned, std::string> ByStorage;
  for (const PrivateArray &Each : K.Memory.PrivateArrays)
    ByStorage[Each.Storage] +=
        (ByStorage[Each.Storage].empty()
             ? Each.Holds == PrivateArray::Cached ? ".cache({" : ".space({"
             : ", ") +
        privateBytes(Out, Each);
  for (const std::string &Sizes : llvm::make_second_range(ByStorage))
    Result += Sizes + "})";
  for (const Histogram &Each : K.Memory.Histograms)
    if (hasBins(Each))
      Result += ".tallying(" + Each.Accesses[0]->Var->Name + ")";
  if (K.Shared.empty())
    return Result;
  const SharedLoop &Main = K.Shared.front();
  Result += Main.IsUniform
                ? ".loop(" + loopsFor(Out, Main.Loops, Text, *K.Source) + ")"
                : ".loopOfAbout(" +
                      printValue(estimate(Out.R, Main.Loops), Out.Int) + ")";
  if (const auto Deep = llvm::find_if(
          K.Shared, [](const SharedLoop &Each) { return Each.Nested; });
      Deep != K.Shared.end())
    Result +=
        ".around(" +
        printValue(estimate(Out.R, Deep->Nested->Shared[0].Loops), Out.Int) +
        ")";
  llvm::SetVector<const Variable *> Packed, Unnamed;
  for (const BatchedAccess &Each : Main.Batches)
    if (const Variable *Var = Each.Accesses[0]->Var;
        Each.Runs == BatchedAccess::Along)
      (Var->From == Variable::Local || Var->Table ? Unnamed : Packed)
          .insert(Var);
  if (!Packed.empty())
    Result += ".packing(" + listOf(Packed, std::mem_fn(&Variable::Name)) + ")";
  for (const Variable *Var : Unnamed)
    Result += ".packingBytes(" + elementBytes(Out, *Var) + ")";
  if (K.Teams.Strides)
    Result += ".strides(" + printValue(K.Teams.Strides->first, Out.Int) + ", " +
              printValue(K.Teams.Strides->second, Out.Int) + ")";
  return Result;
}

/// Runs the next statement only if the nest gets \p Depth loops deep.
static std::string ifReached(const Emitter &Out, const Kernel &K,
                             size_t Depth) {
  if (Depth == 0)
    return "";
  return "if (" +
         listOf(
             ArrayRef(K.Loops.Perfect).take_front(Depth),
             [&](const Node *N) {
               return rangeOf(Out, *N, Out.Struct.text(), *K.Source) + ".Trips";
             },
             " && ") +
         ")\n";
}

/// Assigns the values that the nest would leave in its live counters and
/// induction variables.
static std::string lastCounters(const Emitter &Out, const Kernel &K) {
  std::string Text;
  for (const auto [Depth, N] : llvm::enumerate(K.Loops.Perfect)) {
    const Variable &Counter = *N->Repeats->Counter;
    if (!Out.R.isLiveAfter(Counter, *K.Source))
      continue;
    const SourceRewriter &Host = Out.Struct.text();
    Text.insert(0, ifReached(Out, K, Depth) + Counter.Name + " = " +
                       rangeOf(Out, *N, Host, *K.Source) + ".after();\n");
  }
  return !K.hasNest()
             ? Text
             : inductionsOf(Out, K.Loops.Perfect, Out.Struct.text(), *K.Source)
                       .After +
                   Text;
}

/// Makes the snapshots that \p K reads, and the transposed copies that aren't
/// current.
static std::string updateCopies(const Emitter &Out, const Kernel &K) {
  std::string Text;
  for (const Snapshot &Each : K.Memory.Snapshots) {
    const Variable *Var = Each.Reads[0]->Var;
    Text +=
        Out.Running + ".takeSnapshot(" + Out.Snapshots.at(Var) +
        (Each.Bounds ? ", {" + printValue(Each.Bounds->Low, Out.Int) + ", " +
                           printValue(Each.Bounds->High, Out.Int) + "}"
                     : "") +
        ");\n";
  }
  for (const TransposedCopy &Each : K.Faster.TransposedCopies) {
    const Variable *Var = Each.Accesses[0]->Var;
    Text += Out.Transposed.at(Var) + ".update(" + Out.Running + ", " +
            Var->Name + ", " + printValue(Each.Pitch, Out.Int) + ");\n";
  }
  return Text;
}

/// Invalidates the transposed copies of the arrays that \p K may write.
static std::string forgetCopies(const Emitter &Out, const Kernel &K) {
  std::string Text;
  for (const ArrayUse &Use : Out.P.Data.Arrays)
    if (Out.Transposed.contains(Use.Var) &&
        llvm::any_of(Out.R.accesses(*K.Source), [&](const Access &A) {
          return A.IsWrite && Out.P.Data.mayAlias(A.Var, Use.Var);
        }))
      Text += Out.Transposed.at(Use.Var) + ".forget();\n";
  return Text;
}

/// The launch of \p K, whose type is \p Name. If \p IsAlone that is a list of
/// statements, and otherwise one statement without its semicolon.
static std::string launch(const Emitter &Out, const Kernel &K,
                          const std::string &Name, bool IsAlone) {
  const llvm::SaveAndRestore Old(Out.Struct.text());
  applyNestEdits(Out.Struct.text(), *K.Source);
  const std::string Sizes = shape(Out, K);
  std::string Before = Out.Deferred->waitBefore(K.Source) + passRanges(Out, K),
              After = lastCounters(Out, K);
  Before += updateCopies(Out, K);
  After += forgetCopies(Out, K);
  Before +=
      ifReached(Out, K, K.Loops.Host.empty() ? 0 : K.Loops.Perfect.size());
  for (const Node *N : K.Loops.Host) {
    const std::string Trip = Out.Struct.fresh("trip"),
                      Range = rangeOf(Out, *N, Out.Struct.text(), *K.Source);
    Before += "for (culoom::Count " + Trip + " = 0; " +
              N->Repeats->Counter->Name + " = " + Range + ".at(" + Trip +
              "), " + Trip + " < " + Range + ".Trips; ++" + Trip + ")\n";
  }
  const std::string Launch =
      Before +
      (K.Faster.Tiles ? "if (!" + emitTiledLaunch(Out, K, Name) + ")\n" : "") +
      Out.Deferred->launch(K, Name, Sizes);
  if (IsAlone)
    return Launch + ";\n" + After;
  return Before.empty() && After.empty() && !K.Faster.Tiles
             ? Launch
             : "do {\n" + Launch + ";\n" + After + "} while (false)";
}

/// Replaces the kernels within \p Step by their launches. If \p Step itself is
/// replaced and \p IsAlone, returns its statements and leaves \p Text as it is.
static std::optional<std::string>
placeLaunches(const Emitter &Out, const ProgramNode &Step,
              ArrayRef<std::string> Names, SourceRewriter &Text, bool IsAlone) {
  std::string Own;
  switch (Step.Does) {
  case ProgramNode::Launch:
    Own = launch(Out, *Step.Launched, Names[Out.P.Host.indexOf(*Step.Launched)],
                 IsAlone);
    break;
  case ProgramNode::Distribution:
    for (const ProgramNode &Part : Step.Children) {
      SourceRewriter PartText = Text;
      applyNestEdits(PartText, *Part.Source);
      Out.assignFields(PartText, *Part.Source);
      Out.Deferred->editHostCode(PartText, *Part.Source);
      const std::optional<std::string> Whole =
          placeLaunches(Out, Part, Names, PartText, /*IsAlone=*/true);
      Own +=
          Whole ? *Whole : PartText.copyStatement(*Part.Source->Source) + "\n";
    }
    Own = IsAlone ? Own : "do {\n" + Own + "} while (false)";
    break;
  case ProgramNode::HostStmt:
  case ProgramNode::HostBlock:
  case ProgramNode::HostBranch:
  case ProgramNode::HostLoop:
    for (const ProgramNode &Child : Step.Children)
      placeLaunches(Out, Child, Names, Text, /*IsAlone=*/false);
    return std::nullopt;
  }
  if (IsAlone)
    return Own;
  // Fused nests run where the last of them stands.
  const Node &N = *Step.Source;
  const Stmt *Place = N.Source;
  if (N.Restructured && N.Restructured->Fuses)
    for (const auto &Nest : N.Restructured->Fuses->Nests)
      Text.replace((Place = Nest[0])->getSourceRange(), "");
  Text.replace(Place->getSourceRange(),
               Own + (needsSemicolon(*Place) ? "" : ";"));
  return std::nullopt;
}

std::string culoom::emitLaunches(const Emitter &Out,
                                 ArrayRef<std::string> Names) {
  SourceRewriter Text = Out.Struct.text();
  for (const ParallelTest &Each : Out.R.ParallelTests)
    if (Each.InOrder)
      Text.replace(Each.InOrder->getSourceRange(), "{}");
  Out.assignFields(Text, Out.R.Root);
  Out.Deferred->editHostCode(Text, Out.R.Root);
  const std::optional<std::string> Whole =
      placeLaunches(Out, Out.P.Host.Root, Names, Text, /*IsAlone=*/true);
  return (Whole ? *Whole : Text.copyBody(*Out.R.Root.Source)) +
         Out.Deferred->waitBefore(nullptr);
}
