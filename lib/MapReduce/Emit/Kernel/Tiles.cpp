//===- Tiles.cpp - The text of a kernel's tiled form ----------------------===//

#include "Tiles.h"
#include "Emit/Deferred.h"
#include "Emit/Ranges.h"
#include "KernelText.h"
#include "Plan/Rematerialize.h"
#include "Specialize/Operands.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

static std::string printInTile(const Emitter &Out, const Poly &Value) {
  return printValue(withShifts(Out.R.Math, Value), Out.Int);
}

/// A loop whose bounds move runs over its bounding box.
static std::string nestIn(const Emitter &Out, const Kernel &K,
                          const Nest &Loops) {
  const Contraction *Form = K.Faster.contraction();
  if (!Form || !Form->IsReshaped)
    return nestOf(Out, Loops, Out.Struct.text(), *K.Source);
  return "culoom::nest(" +
         listOf(Loops,
                [&](const Node *N) {
                  if (Form->Cover)
                    for (const auto &[Moving, Box] : Form->Cover->Boxes)
                      if (Moving == N)
                        return "culoom::spanning<" +
                               Out.Struct.spellOrExpand(
                                   N->Repeats->Counter->Type) +
                               ">(" + printInTile(Out, Box.Low) + ", " +
                               printInTile(Out, Box.High) + ")";
                  return rangeOf(Out, *N, Out.Struct.text(), *K.Source);
                }) +
         ")";
}

static std::string printGrid(const Emitter &Out, const Kernel &K,
                             const TileGrid &Grid) {
  return listOf(std::array{Grid.Planes, Grid.Rows, Grid.Columns},
                [&](const Nest &Loops) { return nestIn(Out, K, Loops); });
}

static std::string printMargins(const Emitter &Out, const Window &Input) {
  return "culoom::Margins{" +
         listOf(Input.Margins,
                [&](const Poly &Each) { return printValue(Each, Out.Int); }) +
         "}";
}

static std::vector<const Node *> statementsOf(const Node &Body) {
  std::vector<const Node *> Nodes;
  llvm::append_range(Nodes, llvm::make_pointer_range(Body.statements()));
  return Nodes;
}

namespace {

/// For each shape, writes the arguments of the tile's `run` after the grid.
class TileWriter {
public:
  TileWriter(const Emitter &Out, const Kernel &K)
      : Out(Out), K(K), Text(Out),
        Promotions(K.Faster.contraction() ? K.Faster.contraction()->Promotions
                                          : K.Memory.Promotions) {
    for (const PromotedScalar &Each : Promotions)
      Text.replaceByScalar(Each.Accesses, "tiled");
  }

  std::vector<std::string> operator()(const Contraction &Form);
  std::vector<std::string> operator()(const Stencil &Form);
  std::vector<std::string> operator()(const Permutation &Form);

  /// The statements that those arguments need first.
  std::string Before;

private:
  std::string lambda(const Nest &Loops, const std::string &Body,
                     const ParameterList &More = {}) const {
    return "[&]" + Text.over(Loops, Body, More);
  }

  /// A lambda over \p Loops for \p Value.
  std::string giving(const Nest &Loops, const std::string &Value) const {
    return lambda(Loops, "return " + Value + ";\n");
  }

  /// A lambda over \p Loops for the address \p Offset elements into \p Array.
  std::string locator(const Nest &Loops, const Variable &Array,
                      const Poly &Offset) const {
    return giving(Loops, "culoom::elementOf(" + Array.Name + ", " +
                             printValue(Offset, Out.Int) + ")");
  }

  /// A lambda over \p Loops for the address of \p Operand, which is valid at
  /// the start of \p Scope.
  std::string locator(const Nest &Loops, const TileOperand &Operand,
                      const Node &Scope) const {
    const Access &A = Operand.first();
    if (Operand.IsSpeculated)
      return giving(Loops, Out.Bounds.at(A.Var) + "(culoom::elementOf(" +
                               A.Var->Name + ", " + printInTile(Out, A.Offset) +
                               "))");
    return Operand.IsBatched
               ? giving(Loops, "&" + Text.element(Operand.Accesses, Scope))
               : locator(Loops, *A.Var, withShifts(Out.R.Math, A.Offset));
  }

  std::string statements(ArrayRef<const Node *> Nodes) const {
    return copyStatements(Text.Edited, Nodes);
  }

  /// \p Inner, in a scope of its own after \p Prelude.
  std::string after(ArrayRef<const Node *> Prelude,
                    const std::string &Inner) const {
    return Prelude.empty() ? Inner
                           : statements(Prelude) + "{\n" + Inner + "}\n";
  }

  std::string trip(const Contraction &Form);
  std::string cover(const Contraction &Form) const;

  std::string loads() { return Text.loads(Promotions, *K.Source); }
  std::string stores() { return Text.stores(Promotions, *K.Source); }

  const Emitter &Out;
  const Kernel &K;
  KernelText Text;
  const ArrayRef<PromotedScalar> Promotions;
};

/// The runtime's function for a shape, and its arguments after the grid.
struct TileCall {
  std::string Function;
  std::vector<std::string> Arguments;
  /// What must hold first, with a trailing `&&`.
  std::string Condition = {};
};

} // namespace

/// The statements of one trip. In a reshaped nest those are the body of the
/// first inner loop, without the headers of the loops in it.
std::string TileWriter::trip(const Contraction &Form) {
  if (!Form.IsReshaped)
    return after(Form.Prelude, statements(statementsOf(*Form.Body)));
  for (const Node *N : llvm::reverse(Form.Loops)) {
    const std::string Body = statements(statementsOf(N->Children[0]));
    if (N == Form.Source)
      return Body;
    Text.Edited.replace(N->Source->getSourceRange(), "{\n" + Body + "}");
  }
  llvm_unreachable("the inner loops aren't in the nest");
}

/// The argument that says which outputs exist, which trips they take, and where
/// their operands are.
std::string TileWriter::cover(const Contraction &Form) const {
  const Coverage &Cover = *Form.Cover;
  std::string Own =
      "culoom::Cover(" +
      printCondition(withShifts(Out.R.Math, Cover.Exists), Out.Int) + ")";
  if (Cover.FirstTrip)
    Own += ".from(" + printInTile(Out, *Cover.FirstTrip) + ")";
  if (Cover.LastTrip)
    Own += ".upTo(" + printInTile(Out, *Cover.LastTrip) + ")";
  Nest All = Form.Grid.loops();
  llvm::append_range(All, Form.Reduced);
  return "culoom::covering(" + giving(Form.Grid.loops(), Own) + ", " +
         locator(All, Form.Left, *Form.Source) + ", " +
         locator(All, Form.Right, *Form.Source) + ")";
}

// The opening runs twice: before the inner loops, where it hands them to
// `next`, and again before the closing, so that the closing sees its variables.
std::vector<std::string> TileWriter::operator()(const Contraction &Form) {
  const std::string Left = Text.replaceByScalar(Form.Left.Accesses, "left"),
                    Right = Text.replaceByScalar(Form.Right.Accesses, "right"),
                    Next = Out.Struct.fresh("next"),
                    Result = Out.Struct.fresh("kept");
  const std::string Carried =
      listOf(Form.Carried, [&](const Access *A) { return Text.nameOf(A); });
  for (const Node *N : Form.Loops)
    Text.returnForContinue(*N->Repeats);
  const InductionText Outer = inductionsOf(Out, K.Loops.Perfect, Text.Plain,
                                           *K.Source),
                      Inner = inductionsOf(Out, Form.Reduced, Text.Edited,
                                           *Form.Source);
  Before = Outer.Before;

  const std::string Step =
      lambda(Form.Reduced,
             Inner.Inside + (Inner.Inside.empty() ? trip(Form)
                                                  : "{\n" + trip(Form) + "}\n"),
             {{"const auto &", Left}, {"const auto &", Right}});
  const auto Section = [&](const std::string &Parameter,
                           const std::string &Rest, const std::string &Last) {
    const std::string First = Outer.Inside + loads();
    return lambda(
        Form.Grid.loops(),
        First + after(Form.OutputPrelude, statements(Form.Opening) + Rest) +
            Last,
        {{"auto", Parameter}});
  };
  // A cover's outputs may not exist, so their addresses don't wait for the
  // opening.
  const std::string Handed =
      Form.Cover
          ? Next + ".trip("
          : Next + "(" + locator(Form.Reduced, Form.Left, *Form.Source) + ", " +
                locator(Form.Reduced, Form.Right, *Form.Source) + ", ";
  std::vector<std::string> Arguments = {
      nestIn(Out, K, Form.Reduced),
      Section(Next,
              Inner.Before + "return " + Handed + Step + ", " + Carried +
                  ");\n",
              ""),
      // A reshaped nest's closing finds its elements in memory.
      Section(Result,
              Result + ".restore(" + Carried + ");\n" + Inner.After +
                  (Form.IsReshaped ? stores() : "") + statements(Form.Closing),
              Form.IsReshaped ? "" : stores())};
  if (Form.Cover)
    Arguments.push_back(cover(Form));
  return Arguments;
}

std::vector<std::string> TileWriter::operator()(const Stencil &Form) {
  const Window &Input = Form.Input;
  Text.returnForContinue(*Form.Outputs.back()->Repeats);
  const std::string Through = Out.Struct.fresh(Input.Base->Name + "_window");
  for (const Tap &Each : Input.Taps)
    Text.Edited.surround(siteOf(Out.R, *Each.Read)->getSourceRange(),
                         Through + (Each.IsExact ? ".at(" : ".about(") +
                             printValue(Each.Down, Out.Int) + ", " +
                             printValue(Each.Right, Out.Int) + ", ",
                         ")");
  for (const Access *A : Form.Steady)
    Text.Edited.surround(A->Source->getSourceRange(), "culoom::steady(", ")");
  std::string Body = statements(statementsOf(Form.Outputs.back()->Children[0]));
  for (const Node *N : llvm::reverse(ArrayRef(Form.Outputs).drop_back()))
    Body = after(
        ArrayRef<const Node *>(statementsOf(N->Children[0])).drop_back(), Body);
  const Nest Loops = Form.Grid.loops();
  const std::string Centre = locator(Loops, *Input.Base, Input.Centre),
                    Whole = lambda(Loops, loads() + Body + stores(),
                                   {{"auto", Through}});
  if (Form.UsesRegisters)
    return {Centre,
            Form.Store ? locator(Loops, *Form.Store->Var,
                                 withShifts(Out.R.Math, Form.Store->Offset))
                       : Centre,
            Whole};
  return {printMargins(Out, Input), Centre,
          giving(Loops, printCondition(Input.IsRead, Out.Int)), Whole};
}

std::vector<std::string> TileWriter::operator()(const Permutation &Form) {
  const SharedLoop &Map = K.Shared.front();
  const Nest Loops = Form.Grid.loops();
  Text.returnForContinue(*K.Loops.Perfect.back()->Repeats);
  ParameterList Parameters;
  std::vector<std::string> Arguments(1);
  for (const TileOperand &Each : Form.Operands) {
    Parameters.emplace_back(Each.Writes ? "auto &" : "const auto &",
                            Text.replaceByScalar(Each.Accesses, "item"));
    Arguments.push_back(
        std::string(llvm::is_contained(Form.Transposed, &Each.first())
                        ? "culoom::reading<culoom::Across>("
                    : !Each.Writes ? "culoom::reading("
                    : Each.Reads   ? "culoom::updating("
                                   : "culoom::writing(") +
        locator(Loops, Each, *K.Source) + ")");
  }
  Arguments[0] =
      lambda(Loops, after(Map.Prelude, statements(statementsOf(*Map.Body))),
             Parameters);
  return Arguments;
}

std::string culoom::emitTiledKernel(const Emitter &Out, const Kernel &K,
                                    const std::string &Name) {
  TileWriter Writer(Out, K);
  const std::vector<std::string> Arguments =
      std::visit(Writer, *K.Faster.Tiles);
  const std::string Type = Out.Struct.fresh("Tile"),
                    Tile = Out.Struct.fresh("tile");
  return Out.member("template <class " + Type + "> __device__ void runTile(" +
                        Type + " " + Tile + ", " + Name + ")",
                    Out.Deferred->prologue() + Writer.Before + Tile + ".run(" +
                        printGrid(Out, K, gridOf(*K.Faster.Tiles)) + ",\n" +
                        llvm::join(Arguments, ",\n") + ");");
}

static std::string printLayout(const Emitter &Out, const MatrixLayout &Of) {
  return "culoom::strided(" + Of.Array->Name + ", " +
         printValue(Of.First, Out.Int) + ", {" +
         listOf(Of.Steps,
                [&](const Poly &Each) { return printValue(Each, Out.Int); }) +
         "}" +
         (Of.IsEven == 1 ? "" : ", " + printCondition(Of.IsEven, Out.Int)) +
         ")";
}

static std::string printScale(const Emitter &Out, const Scale &Of) {
  return (Of.IsNegative ? "-" : "") +
         (Of.Factors.empty()
              ? "1"
              : listOf(
                    Of.Factors,
                    [&](const Expr *E) {
                      return (E->getType()->isRecordType() ? "float("
                                                           : "double(") +
                             Out.Struct.text().copy(E->getSourceRange()) + ")";
                    },
                    " * "));
}

static std::string printGemm(const Emitter &Out, const Gemm &Form) {
  std::string Text = "culoom::gemm(" + printScale(Out, Form.OfTerms);
  if (const auto &Whole = Form.Whole)
    Text += ", " + printLayout(Out, Whole->Target) + ", " +
            printScale(Out, Whole->Alpha) +
            (Whole->Beta ? ", " + printScale(Out, *Whole->Beta) : "");
  return Text + ")";
}

static TileCall callFor(const Emitter &Out, const Kernel &K,
                        const Contraction &Form) {
  std::vector<std::string> Flags;
  for (const auto &[IsSet, Flag] :
       {std::pair(Form.CarriesOneWord, "OneWordKept"),
        {Form.LeftRunsAlong && !Form.LeftMayTurn, "LeftAlongTrips"},
        {Form.RightRunsAlong && !Form.RightMayTurn, "RightAlongTrips"},
        {Form.LeftMayTurn, "LeftEitherWay"},
        {Form.RightMayTurn, "RightEitherWay"},
        {Form.MaySplit, "SumsTrips"},
        {Form.HasCheapBody, "CheapTrips"},
        {Form.Tensor == TensorType::Half, "SumsHalves"},
        {Form.Tensor == TensorType::Bfloat, "SumsBfloats"}})
    if (IsSet)
      Flags.push_back(std::string("culoom::") + Flag);
  std::string Condition;
  for (const Variable *Each : Form.Speculated)
    Condition += Out.Bounds.at(Each) + ".update(" + Out.Running + ", " +
                 Each->Name + ") && ";
  const auto Operand = [&](const TileOperand &Each) {
    const Variable &Array = *Each.first().Var;
    if (Array.Table)
      Condition += Out.Running + ".hasEvenRows(&" + Array.Table->Name + ") && ";
    return Array.Table
               ? "culoom::RowPointer<decltype(" + Array.Table->Name + ")>()"
               : Array.Name;
  };
  std::vector<std::string> Arguments = {nestIn(Out, K, Form.Reduced) +
                                        ".size()"};
  if (Form.Layouts)
    for (const MatrixLayout &Each : *Form.Layouts)
      Arguments.push_back(printLayout(Out, Each));
  else
    Arguments.insert(Arguments.end(),
                     {Operand(Form.Left), Operand(Form.Right)});
  if (Form.Blas)
    Arguments.push_back(printGemm(Out, *Form.Blas));
  return {"contract<" + (Flags.empty() ? "0" : llvm::join(Flags, " | ")) + ">",
          Arguments, Condition};
}

static TileCall callFor(const Emitter &Out, const Kernel &,
                        const Stencil &Form) {
  if (Form.UsesRegisters)
    return {"sweep<" + std::to_string(Form.Grid.Rows.size() + 1) + ">", {}};
  return {"slide<" + std::to_string(Form.Grid.Rows.size() + 1) + ">",
          {printMargins(Out, Form.Input), Form.Input.Base->Name}};
}

static TileCall callFor(const Emitter &, const Kernel &,
                        const Permutation &Form) {
  TileCall Call{"permute", {}};
  for (const TileOperand &Each : Form.Operands)
    if (Each.Reads)
      Call.Arguments.push_back(Each.first().Var->Name);
  return Call;
}

std::string culoom::emitTiledLaunch(const Emitter &Out, const Kernel &K,
                                    const std::string &Name) {
  const TileCall Call = std::visit(
      [&](const auto &Form) { return callFor(Out, K, Form); }, *K.Faster.Tiles);
  const std::string Launch =
      "culoom::" + Call.Function + "(" + Out.Running + ", " + Name +
      "(), *this, culoom::Planes(" +
      printGrid(Out, K, gridOf(*K.Faster.Tiles)) + ")" +
      listOf(
          Call.Arguments, [](const std::string &Each) { return ", " + Each; },
          "") +
      ")";
  return Call.Condition.empty() ? Launch : "(" + Call.Condition + Launch + ")";
}
