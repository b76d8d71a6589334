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

static std::string nestIn(const Emitter &Out, const Kernel &K,
                          const Nest &Loops) {
  return nestOf(Out, Loops, Out.Struct.text(), *K.Source);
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
  TileWriter(const Emitter &Out, const Kernel &K) : Out(Out), K(K), Text(Out) {
    for (const PromotedScalar &Each : K.Memory.Promotions)
      Text.replaceByScalar(Each.Accesses, "tiled");
  }

  std::vector<std::string> operator()(const Contraction &Form);
  std::vector<std::string> operator()(const Stencil &Form);
  std::vector<std::string> operator()(const Permutation &Form);

private:
  /// The start of a lambda whose parameters are the counters of \p Loops, and
  /// then \p More.
  std::string lambda(const Nest &Loops, const std::string &More = "") const {
    return "[&](" + Text.counters(Loops) + (More.empty() ? "" : ", ") + More +
           ") {\n";
  }

  /// A lambda over \p Loops for the address \p Offset elements into \p Array.
  std::string locator(const Nest &Loops, const Variable &Array,
                      const Poly &Offset) const {
    return lambda(Loops) + "return culoom::elementOf(" + Array.Name + ", " +
           printValue(Offset, Out.Int) + ");\n}";
  }

  /// A lambda over \p Loops for the address of \p Operand, which is valid at
  /// the start of \p Scope.
  std::string locator(const Nest &Loops, const TileOperand &Operand,
                      const Node &Scope) const {
    const Access &A = Operand.first();
    return Operand.IsBatched
               ? lambda(Loops) + "return &" +
                     Text.element(Operand.Accesses, Scope) + ";\n}"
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

  std::string loads() { return Text.loads(K.Memory.Promotions, *K.Source); }
  std::string stores() { return Text.stores(K.Memory.Promotions, *K.Source); }

  const Emitter &Out;
  const Kernel &K;
  KernelText Text;
};

/// The runtime's function for a shape, and its arguments after the grid.
struct TileCall {
  std::string Function;
  std::vector<std::string> Arguments;
  /// What must hold first, with a trailing `&&`.
  std::string Condition = {};
};

} // namespace

// The opening runs twice: before the inner loops, where it hands them to
// `next`, and again before the closing, so that the closing sees its variables.
std::vector<std::string> TileWriter::operator()(const Contraction &Form) {
  const std::string Left = Text.replaceByScalar(Form.Left.Accesses, "left"),
                    Right = Text.replaceByScalar(Form.Right.Accesses, "right"),
                    Next = Out.Struct.fresh("next"),
                    Result = Out.Struct.fresh("kept");
  const std::string Carried =
      listOf(Form.Carried, [&](const Access *A) { return Text.nameOf(A); });
  Text.returnForContinue(*K.Loops.Perfect.back()->Repeats);
  if (Form.IsInBody)
    Text.returnForContinue(*Form.Reduced.back()->Repeats);

  const std::string Step =
      lambda(Form.Reduced, "const auto &" + Left + ", const auto &" + Right) +
      after(Form.Prelude, statements(statementsOf(*Form.Body))) + "}";
  const auto Section = [&](const std::string &Parameter,
                           const std::string &Rest) {
    return lambda(Form.Grid.loops(), "auto " + Parameter) + loads() +
           after(Form.OutputPrelude, statements(Form.Opening) + Rest);
  };
  const std::string Reduced = nestIn(Out, K, Form.Reduced),
                    LeftAt = locator(Form.Reduced, Form.Left, *Form.Source),
                    RightAt = locator(Form.Reduced, Form.Right, *Form.Source);
  return {Reduced,
          Section(Next, "return " + Next + "(" + LeftAt + ", " + RightAt +
                            ", " + Step + ", " + Carried + ");\n") +
              "}",
          Section(Result, Result + ".restore(" + Carried + ");\n" +
                              statements(Form.Closing)) +
              stores() + "}"};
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
  for (const Access *A : Form.Weights)
    Text.Edited.surround(A->Source->getSourceRange(), "culoom::steady(", ")");
  std::string Body = statements(statementsOf(Form.Outputs.back()->Children[0]));
  for (const Node *N : llvm::reverse(ArrayRef(Form.Outputs).drop_back()))
    Body = after(
        ArrayRef<const Node *>(statementsOf(N->Children[0])).drop_back(), Body);
  const Nest Loops = Form.Grid.loops();
  return {printMargins(Out, Input), locator(Loops, *Input.Base, Input.Centre),
          lambda(Loops) + "return " + printCondition(Input.IsRead, Out.Int) +
              ";\n}",
          lambda(Loops, "auto " + Through) + loads() + Body + stores() + "}"};
}

std::vector<std::string> TileWriter::operator()(const Permutation &Form) {
  const SharedLoop &Map = K.Shared.front();
  const Nest Loops = Form.Grid.loops();
  Text.returnForContinue(*K.Loops.Perfect.back()->Repeats);
  std::vector<std::string> Parameters, Arguments(1);
  for (const TileOperand &Each : Form.Operands) {
    Parameters.push_back((Each.Writes ? "auto &" : "const auto &") +
                         Text.replaceByScalar(Each.Accesses, "item"));
    Arguments.push_back(
        std::string(llvm::is_contained(Form.Transposed, &Each.first())
                        ? "culoom::reading<culoom::Across>("
                    : !Each.Writes ? "culoom::reading("
                    : Each.Reads   ? "culoom::updating("
                                   : "culoom::writing(") +
        locator(Loops, Each, *K.Source) + ")");
  }
  Arguments[0] = lambda(Loops, llvm::join(Parameters, ", ")) +
                 after(Map.Prelude, statements(statementsOf(*Map.Body))) + "}";
  return Arguments;
}

std::string culoom::emitTiledKernel(const Emitter &Out, const Kernel &K,
                                    const std::string &Name) {
  const std::vector<std::string> Arguments =
      std::visit(TileWriter(Out, K), *K.Faster.Tiles);
  const std::string Type = Out.Struct.fresh("Tile"),
                    Tile = Out.Struct.fresh("tile");
  return Out.member("template <class " + Type + "> __device__ void runTile(" +
                        Type + " " + Tile + ", " + Name + ")",
                    Out.Deferred->prologue() + Tile + ".run(" +
                        printGrid(Out, K, gridOf(*K.Faster.Tiles)) + ",\n" +
                        llvm::join(Arguments, ",\n") + ");");
}

static TileCall callFor(const Emitter &Out, const Kernel &K,
                        const Contraction &Form) {
  std::vector<std::string> Flags;
  for (const auto &[IsSet, Flag] :
       {std::pair(Form.CarriesOneWord, "OneWordKept"),
        {Form.LeftRunsAlong, "LeftAlongTrips"},
        {Form.RightRunsAlong, "RightAlongTrips"},
        {Form.HasCheapBody, "CheapTrips"},
        {Form.Tensor == TensorType::Half, "SumsHalves"},
        {Form.Tensor == TensorType::Bfloat, "SumsBfloats"}})
    if (IsSet)
      Flags.push_back(std::string("culoom::") + Flag);
  std::string Condition;
  const auto Operand = [&](const TileOperand &Each) {
    const Variable &Array = *Each.first().Var;
    if (Array.Table)
      Condition += Out.Running + ".hasEvenRows(&" + Array.Table->Name + ") && ";
    return Array.Table
               ? "culoom::RowPointer<decltype(" + Array.Table->Name + ")>()"
               : Array.Name;
  };
  return {"contract<" + (Flags.empty() ? "0" : llvm::join(Flags, " | ")) + ">",
          {nestIn(Out, K, Form.Reduced) + ".size()", Operand(Form.Left),
           Operand(Form.Right)},
          Condition};
}

static TileCall callFor(const Emitter &Out, const Kernel &,
                        const Stencil &Form) {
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
  const std::string Launch = "culoom::" + Call.Function + "(" + Out.Running +
                             ", " + Name + "(), *this, culoom::Planes(" +
                             printGrid(Out, K, gridOf(*K.Faster.Tiles)) +
                             "), " + llvm::join(Call.Arguments, ", ") + ")";
  return Call.Condition.empty() ? Launch : "(" + Call.Condition + Launch + ")";
}
