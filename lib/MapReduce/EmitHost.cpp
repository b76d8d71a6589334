//===- EmitHost.cpp - The text of the checks and the launches -------------===//

#include "Emit.h"
#include "Tiling.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

static std::string touch(const Touch &Each, StringRef Int) {
  static constexpr const char *Verbs[] = {"reads", "rereads", "writes",
                                          "fills"};
  return "\n." + std::string(Verbs[Each.Effect]) + "(" +
         printCondition(Each.Happens, Int) + ", {" +
         listOf(Each.Axes,
                [&](const Axis &A) {
                  return "{" + printValue(A.Stride, Int) + ", {" +
                         printValue(A.Low, Int) + ", " +
                         printValue(A.High, Int) + "}}";
                }) +
         (Each.IsTight ? "})" : "}, culoom::Loose)");
}

static std::string enumeration(const Enumeration &Walk, const std::string &Hull,
                               const std::string &Int) {
  std::string Text;
  for (const auto &[Counter, First, Last, Step] : Walk.Levels)
    Text += "for (" + Int + " " + Counter + " = " + printValue(First, Int) +
            "; " + Counter + (Step > 0 ? " <= " : " >= ") +
            printValue(Last, Int) + "; " + Counter +
            " += " + printInteger(Step) + ")\n";
  Text += "if (" + printCondition(Walk.Guard, Int) + ") {\n";
  for (const Poly &Offset : Walk.Offsets)
    Text += Hull + ".add(" + printValue(Offset, Int) + ");\n";
  return Text + "}\n";
}

std::string culoom::emitDescription(const Emitter &Out) {
  std::string Text, Hull;
  for (const ArrayUse &Use : Out.P.Arrays) {
    Text += Out.Running + ".array(" + quoted(Use.Var->Spelling) + ", " +
            Use.Var->Name + ")" + (Use.IsOnDevice ? ".onDevice()" : "");
    if (Use.Rows)
      Text += ".pointsTo(" + Use.Var->Name + ", {" +
              printValue(Use.Columns.Low, Out.Int) + ", " +
              printValue(Use.Columns.High, Out.Int) + "}, " +
              (Use.Rows->Writes ? "true, " : "false, ") +
              (Out.P.IsAsserted ? "true)" : "false)");
    for (const Touch &Each : Use.Touched.Touches)
      Text += touch(Each, Out.Int);
    if (!Use.Touched.Enumerations.empty()) {
      Hull = Hull.empty() ? Out.Struct.fresh("touched") : Hull;
      Text += "\n.inspectWith([&](culoom::Hull &" + Hull + ") {\n";
      for (const Enumeration &Walk : Use.Touched.Enumerations)
        Text += enumeration(Walk, Hull, Out.Int);
      Text += "})";
    }
    Text += ";\n";
  }
  for (const Variable &Var : Out.R.Variables)
    if (Var.StartsIn) {
      std::vector<const Variable *> Ends;
      if (Var.IsLiveOut)
        Ends = Var.EndsIn->Alternates.empty()
                   ? std::vector<const Variable *>{Var.EndsIn}
                   : Var.EndsIn->Alternates.getArrayRef().vec();
      Text +=
          Out.Running + ".cursor(&" + Var.Name + ", &" + Var.StartsIn->Name +
          ", {" +
          listOf(Ends, [](const Variable *End) { return "&" + End->Name; }) +
          "});\n";
    }
  for (const auto &[First, Second] : Out.P.Twins)
    Text += Out.Running + ".mayCoincide(&" + First->Name + ", &" +
            Second->Name + ");\n";
  for (const auto &[Verb, Checks] :
       {std::pair(".assume(", &Out.P.Assumptions),
        std::pair(".require(", &Out.P.Requirements)})
    for (const Check &Each : *Checks)
      Text += Out.Running + Verb + printCondition(Each.Holds, Out.Int) + ", " +
              quoted(Each.Otherwise) + ");\n";
  return Text;
}

/// The trips of a loop whose bounds change from output to output. One that data
/// bounds is taken to be a row of a sparse matrix.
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

static std::string shape(const Emitter &Out, const Kernel &K) {
  const Excerpt &Text = Out.Struct.hostText();
  std::string Result = "culoom::Shape()";
  if (K.Chain.empty())
    return Result;
  if (!K.Outputs.empty())
    Result += ".outputs(" + Out.nest(K.Outputs, Text, *K.Source) + ")";
  const SharedLoop &Main = K.Shared.front();
  Result += Main.IsUniform
                ? ".loop(" + Out.nest(Main.Loops, Text, *K.Source) + ")"
                : ".loopOfAbout(" +
                      printValue(estimate(Out.R, Main.Loops), Out.Int) + ")";
  llvm::SetVector<const Variable *> Packed;
  for (const Stream &Each : Main.Streams)
    if (Each.Runs == Stream::Along)
      Packed.insert(Each.Accesses[0]->Var);
  if (!Packed.empty())
    Result += ".packing(" + listOf(Packed, std::mem_fn(&Variable::Name)) + ")";
  if (K.Strides)
    Result += ".strides(" + printValue(K.Strides->first, Out.Int) + ", " +
              printValue(K.Strides->second, Out.Int) + ")";
  return Result;
}

/// Runs the next statement only if the nest gets \p Depth loops deep.
static std::string ifReached(const Emitter &Out, const Kernel &K,
                             size_t Depth) {
  if (Depth == 0)
    return "";
  return "if (" +
         listOf(
             ArrayRef(K.Chain).take_front(Depth),
             [&](const Node *N) {
               return Out.range(*N, Out.Struct.hostText(), *K.Source) +
                      ".Trips";
             },
             " && ") +
         ")\n";
}

/// Leaves in the nest's counters what the loops would have.
static std::string lastCounters(const Emitter &Out, const Kernel &K) {
  std::string Text;
  for (const auto [Depth, N] : llvm::enumerate(K.Chain)) {
    const Variable &Counter = *N->Repeats->Counter;
    if (!Out.R.isLiveAfter(Counter, *K.Source))
      continue;
    const Excerpt &Host = Out.Struct.hostText();
    Text.insert(0, ifReached(Out, K, Depth) + Counter.Name + " = " +
                       Out.range(*N, Host, *K.Source) + ".after();\n");
  }
  return K.Chain.empty()
             ? Text
             : Out.stepping(K.Chain, Out.Struct.hostText(), *K.Source).After +
                   Text;
}

std::string culoom::emitLaunches(const Emitter &Out,
                                 ArrayRef<std::string> Names) {
  Excerpt Text = Out.Struct.hostText();
  Out.assignFields(Text);
  const Stmt &Root = *Out.R.Root.Source;
  for (const auto [K, Name] : llvm::zip(Out.P.Kernels, Names)) {
    const Stmt &Source = *K.Source->Source;
    const std::string Sizes = shape(Out, K);
    // An inner bound such as `width / heads` may be undefined in an empty nest.
    const bool MayTrap =
        StringRef(Sizes).find_first_of("/%") != StringRef::npos;
    std::string Launch =
        ifReached(Out, K, MayTrap ? K.Chain.size() : 0) +
        (K.Tiles ? "if (!" + K.Tiles->launch(Out, K, Name) + ")\n" : "") +
        Out.Running + ".launch(" + Name + "(), *this, " + Sizes + ")";
    const std::string After = lastCounters(Out, K);
    if (&Source == &Root)
      return Launch + ";\n" + After;
    // One statement must replace one, and may be followed by a semicolon.
    if (!After.empty() || MayTrap || K.Tiles)
      Launch = "do {\n" + Launch + ";\n" + After + "} while (false)";
    Text.replace(Source.getSourceRange(),
                 Launch + (needsSemicolon(Source) ? "" : ";"));
  }
  return Text.copyBody(Root);
}
