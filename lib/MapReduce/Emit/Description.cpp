//===- Description.cpp - The text of footprints and checks ----------------===//
//
//   region.array("x", x).reads({{/*Stride=*/1, i_range()}});
//   region.mayCoincide(&x, &y);
//   region.require(k >= n, "iterations meet in y");
//
//===----------------------------------------------------------------------===//

#include "Footprint/Footprint.h"
#include "Host.h"
#include "Steering.h"

using llvm::StringRef;
using namespace culoom;

/// The function that gives the values of \p A, or nothing.
static std::string rangeFor(const Emitter &Out, const Axis &A) {
  for (const auto &[L, Name] : Out.Ranges)
    if (L->Low == A.Low && L->High == A.High && L->Stride == 1 &&
        !L->countsDown() && Out.P.Assumptions.empty())
      return Name + "()";
  return "";
}

static std::string printAxis(const Emitter &Out, const Axis &A) {
  const Atom *Name = A.Stride.asAtom();
  const std::string Range = rangeFor(Out, A);
  return "{" +
         (Name && Name->Var && Name->Var->Type->isBuiltinType() &&
                  Name->Op == Atom::Invariant
              ? Name->Text
              : printValue(A.Stride, Out.Int)) +
         ", " +
         (Range.empty() ? "{" + printValue(A.Low, Out.Int) + ", " +
                              printValue(A.High, Out.Int) + "}"
                        : Range) +
         "}";
}

static std::string printBox(const Emitter &Out, const AccessBox &Each) {
  static constexpr const char *Verbs[] = {"reads", "rereads", "writes",
                                          "fills"};
  // An empty axis, or a loop with no trips, needs no condition of its own.
  std::vector<Axis> Axes = Each.Axes;
  const auto IsFor = [&](const Poly &Part, const Axis &A) {
    return Part == Out.R.Math.atLeast(A.High, A.Low);
  };
  bool IsImplied = true;
  for (const Poly &Part : conjuncts(Each.Happens)) {
    if (llvm::any_of(Axes, [&](const Axis &A) { return IsFor(Part, A); }))
      continue;
    const auto *const Around =
        llvm::find_if(Out.Ranges, [&](const auto &Named) {
          const Axis Still{0, Named.first->Low, Named.first->High};
          return IsFor(Part, Still) && !rangeFor(Out, Still).empty();
        });
    IsImplied &= Around != Out.Ranges.end() && Each.Effect < AccessBox::Writes;
    if (IsImplied)
      Axes.insert(Axes.begin(), {0, Around->first->Low, Around->first->High});
  }
  IsImplied &= !Each.Axes.empty();
  std::string Listed = listOf(IsImplied ? Axes : Each.Axes,
                              [&](const Axis &A) { return printAxis(Out, A); });
  if (!Listed.empty())
    Listed.insert(1, "/*Stride=*/");
  return "." + std::string(Verbs[Each.Effect]) + "(" +
         (IsImplied
              ? ""
              : "/*If=*/" + printCondition(Each.Happens, Out.Int) + ", ") +
         "{" + Listed + (Each.IsTight ? "})" : "}, culoom::Loose)");
}

static std::string printInspector(const Enumeration &Walk,
                                  const std::string &Hull,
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

static std::string printSteps(llvm::ArrayRef<InspectorStep> Steps,
                              const std::string &Parameter,
                              const std::string &Int) {
  std::string Text;
  for (const InspectorStep &Each : Steps) {
    const std::string &Name = Each.Name;
    const auto Body = [&] {
      return ") {\n" + printSteps(Each.Body, Parameter, Int) + "}\n";
    };
    switch (Each.Does) {
    case InspectorStep::For:
      Text += "for (" + Int + " " + Name + " = " + printValue(Each.Value, Int) +
              "; " + Name + (Each.Stride > 0 ? " <= " : " >= ") +
              printValue(Each.Last, Int) + "; " + Name +
              " += " + printInteger(Each.Stride) + Body();
      break;
    case InspectorStep::Forever:
      Text += "for (;;" + Body();
      break;
    case InspectorStep::BreakUnless:
      Text += "if (!(" + printCondition(Each.Value, Int) + "))\nbreak;\n";
      break;
    case InspectorStep::If:
      Text += "if (" + printCondition(Each.Value, Int) + Body();
      break;
    case InspectorStep::Block:
      Text += "{\n" + printSteps(Each.Body, Parameter, Int) + "}\n";
      break;
    case InspectorStep::Declare:
      Text += "[[maybe_unused]] " + Int + " " + Name + " = " +
              printValue(Each.Value, Int) + ";\n";
      break;
    case InspectorStep::Add:
      Text += Name + " += " + printValue(Each.Value, Int) + ";\n";
      break;
    case InspectorStep::Touch:
      Text += Parameter + ".touch(" + printValue(Each.Value, Int) + ");\n";
      break;
    }
  }
  return Text;
}

static std::string describeInspector(const Emitter &Out, const Inspector &Each,
                                     const std::string &Parameter) {
  std::string Text =
      Out.Running +
      (Each.Array->Table ? ".inspectRows(&" + Each.Array->Table->Name
                         : ".inspect(&" + Each.Array->Name) +
      ", [&](culoom::Inspection &" + Parameter + ") {\n";
  for (const auto &[Source, Reader] : Each.Sources)
    Text += "const auto " + Reader + " = " + Parameter + ".reader(" +
            Source->Name + ");\n";
  return Text + printSteps(Each.Steps, Parameter, Out.Int) + "});\n";
}

/// An array on the device with no bounds has one known element, its first, for
/// the test of overlap.
static AccessBox firstElementOf(const Region &R, const Variable &Array) {
  return {Array.Writes ? AccessBox::Writes : AccessBox::Reads,
          R.Math.unique(
              {Atom::Foreign, {}, Array.Name + " != nullptr", Limits{0, 1}}),
          {}};
}

/// \p Hull is the inspectors' parameter, which is named on first use.
static std::string describeArray(const Emitter &Out, const ArrayUse &Use,
                                 std::string &Hull) {
  std::string Text =
      Out.Running + ".array(" + Out.quoted(Use.Var->Spelling) + ", " +
      Use.Var->Name + ")" + (Use.IsOnDevice ? ".onDevice()" : "") +
      (Use.Var->MustStayInPlace ? ".inPlace()" : "") +
      (!Use.IsOnDevice && isReused(Out.R, *Use.Var) ? ".reused()" : "");
  if (Use.Rows && !Use.IsOnDevice)
    Text += (Use.holdsContainers() ? ".holdsRows(" : ".pointsToRows(") +
            Use.Var->Name +
            (Use.writesRows() ? ", /*Writes=*/true" : ", /*Writes=*/false") +
            (Use.UnboundedRow ? ", culoom::Loose)" : ")") +
            (Use.Rows->MustStayInPlace ? ".inPlace()" : "") +
            (Out.R.IsSearch ? ".searchesRows()" : "");
  else if (Use.Rows)
    Text += ".pointsTo(" + Use.Var->Name + ", {" +
            printValue(Use.Columns.Low, Out.Int) + ", " +
            printValue(Use.Columns.High, Out.Int) + "}, " +
            (Use.writesRows() ? "/*Writes=*/true, " : "/*Writes=*/false, ") +
            (Out.P.Rules.IsAsserted ? "/*IsAsserted=*/true)"
                                    : "/*IsAsserted=*/false)");
  for (const AccessBox &Each : Use.Touched.Boxes)
    Text += printBox(Out, Each);
  if (Use.IsOnDevice && Use.Touched.Unbounded)
    Text += printBox(Out, firstElementOf(Out.R, *Use.Var));
  else if (Use.IsInspected || Use.Touched.Unbounded)
    Text +=
        std::string(Use.WritesByData ? "\n.writesByData(" : "\n.readsByData(") +
        (Use.IsInspected ? ")" : "culoom::Loose)");
  if (!Use.Touched.Enumerations.empty()) {
    Hull = Hull.empty() ? Out.Struct.fresh("touched") : Hull;
    Text += "\n.inspectWith([&](culoom::Hull &" + Hull + ") {\n";
    for (const Enumeration &Walk : Use.Touched.Enumerations)
      Text += printInspector(Walk, Hull, Out.Int);
    Text += "})";
  }
  return Text + ";\n";
}

/// A captured pointer that the region moves must follow its array to the device
/// and back.
static std::string describePointer(const Emitter &Out, const Variable &Var) {
  std::vector<const Variable *> Ends;
  if (Var.IsLiveOut)
    Ends = Var.EndsIn->Alternates.empty()
               ? std::vector<const Variable *>{Var.EndsIn}
               : Var.EndsIn->Alternates.getArrayRef().vec();
  return Out.Running + ".cursor(&" + Var.Name + ", &" + Var.StartsIn->Name +
         ", {" +
         listOf(Ends, [](const Variable *End) { return "&" + End->Name; }) +
         "});\n";
}

std::string culoom::emitDescription(const Emitter &Out) {
  std::string Text, Hull;
  for (const HostValue &Each : Out.Rounding.HostValues)
    Text += Each.Field + " = static_cast<" + typeOfField(Out.R, Each) + ">(" +
            printValue(Each.Value, Out.Int) + ");\n";
  for (const ArrayUse &Use : Out.P.Data.Arrays)
    Text += describeArray(Out, Use, Hull);
  const std::string Inspection =
      Out.P.Data.Inspectors.empty() ? "" : Out.Struct.fresh("inspection");
  for (const Inspector &Each : Out.P.Data.Inspectors)
    Text += describeInspector(Out, Each, Inspection);
  for (const Variable &Var : Out.R.Variables)
    if (Var.StartsIn)
      Text += describePointer(Out, Var);
  for (const auto &[First, Second] : Out.P.Data.AllowedAliases)
    Text += Out.Running + ".mayCoincide(&" + First->Name + ", &" +
            Second->Name + ");\n";
  if (const int Direction = Out.P.Data.Direction)
    Text += Out.Running + (Direction > 0 ? ".walksUp();\n" : ".walksDown();\n");
  for (const Kernel &K : Out.P.kernels())
    for (const Snapshot &Each : K.Memory.Snapshots) {
      const Variable *Var = Each.Reads[0]->Var;
      Text +=
          Out.Running + ".reserveSnapshot(" + Out.Snapshots.at(Var) + ", &" +
          Var->Name +
          (Each.IsNeeded == 1 ? ""
                              : ", " + printCondition(Each.IsNeeded, Out.Int)) +
          ");\n";
    }
  // Checks from different models of the region are equal only as text.
  for (const auto &[Verb, Checks] :
       {std::pair(".assume(", &Out.P.Assumptions),
        std::pair(".require(", &Out.P.Requirements)})
    for (const Check &Each : *Checks)
      if (const std::string Line = Out.Running + Verb +
                                   printCondition(Each.Holds, Out.Int) + ", " +
                                   Out.quoted(Each.Otherwise) + ");\n";
          !StringRef(Text).contains(Line))
        Text += Line;
  return Text;
}

std::string culoom::emitInspectorKey(const Emitter &Out) {
  if (Out.P.Data.Inspectors.empty())
    return "";
  const auto Fields =
      llvm::make_filter_range(Out.R.Variables, [](const Variable &Var) {
        return Var.From == Variable::Captured && !Var.Table;
      });
  return Out.Running + ".inspectorsUse(" +
         listOf(Fields, std::mem_fn(&Variable::Name)) + ");\n";
}
