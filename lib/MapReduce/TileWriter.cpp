//===- TileWriter.cpp - The pieces of a tiled kernel's text ---------------===//

#include "TileShapes.h"

using namespace clang;
using namespace culoom;

static std::string nests(const Emitter &Out, const Kernel &K,
                         const TileGrid &Grid) {
  const Excerpt &Text = Out.Struct.deviceText();
  return Out.nest(Grid.Planes, Text, *K.Source) + ", " +
         Out.nest(Grid.Rows, Text, *K.Source) + ", " +
         Out.nest(Grid.Columns, Text, *K.Source);
}

std::string culoom::launchTiles(const Emitter &Out, const Kernel &K,
                                const std::string &Name, const TileGrid &Grid,
                                const std::string &Function,
                                ArrayRef<std::string> Arguments) {
  return "culoom::" + Function + "(" + Out.Running + ", " + Name +
         "(), *this, culoom::Planes(" + nests(Out, K, Grid) + "), " +
         llvm::join(Arguments, ", ") + ")";
}

std::vector<const Node *> culoom::statementsOf(const Node &Body) {
  std::vector<const Node *> Nodes;
  llvm::append_range(Nodes, llvm::make_pointer_range(Body.statements()));
  return Nodes;
}

TileWriter::TileWriter(const Emitter &Out, const Kernel &K,
                       const TileGrid &Grid)
    : Text(Out.Struct.deviceText()), Out(Out), K(K), Grid(Grid) {
  for (const Cell &Each : K.Cells)
    keep(Each.Accesses, "tiled");
}

std::string TileWriter::keep(const Slot &Accesses, const std::string &Suffix) {
  const std::string Name =
      Out.Struct.fresh(Accesses[0]->Var->Name + "_" + Suffix);
  llvm::SmallPtrSet<const Expr *, 8> Done;
  for (const Access *A : Accesses) {
    Names[A] = Name;
    if (const Expr *Site = siteOf(Out.R, *A); Done.insert(Site).second)
      Text.replace(Site->getSourceRange(), Name);
  }
  return Name;
}

std::string TileWriter::nameOf(const Access &A) const {
  return A.Var->IsArray ? Names.at(&A) : A.Var->Name;
}

void TileWriter::returnForContinue(const Node &N) {
  for (const Stmt *Each : N.Repeats->Continues)
    Text.replace(Each->getSourceRange(), "return");
}

std::string TileWriter::lambda(const Nest &Loops,
                               const std::string &More) const {
  const std::string Counters = listOf(Loops, [&](const Node *N) {
    const Variable &Counter = *N->Repeats->Counter;
    return Out.Struct.spell(Counter.Type).value_or("auto") + " " + Counter.Name;
  });
  return "[&](" + Counters + (More.empty() ? "" : ", ") + More + ") {\n";
}

std::string TileWriter::element(const Slot &Accesses, const Node &Scope) const {
  return Out.inlined(Out.Struct.deviceText(), Scope)
      .copy(Accesses[0]->Source->getSourceRange());
}

std::string TileWriter::locator(const Nest &Loops, const Slot &Accesses,
                                const Node &Scope) const {
  const Access &A = *Accesses[0];
  return isPlanned(K, A)
             ? lambda(Loops) + "return &" + element(Accesses, Scope) + ";\n}"
             : locator(Loops, *A.Var, withShifts(Out.R.Math, A.Offset));
}

std::string TileWriter::locator(const Nest &Loops, const Variable &Array,
                                const Poly &Offset) const {
  return lambda(Loops) + "return culoom::elementOf(" + Array.Name + ", " +
         printValue(Offset, Out.Int) + ");\n}";
}

std::string TileWriter::statements(ArrayRef<const Node *> Nodes) const {
  return listOf(
      Nodes,
      [&](const Node *N) {
        const auto *Declarations = dyn_cast<DeclStmt>(N->Source);
        const bool Declares =
            Declarations &&
            llvm::all_of(Declarations->decls(), llvm::IsaPred<VarDecl>);
        return (Declares ? "[[maybe_unused]] " : "") +
               Text.copyStatement(*N->Source) + "\n";
      },
      "");
}

std::string TileWriter::after(ArrayRef<const Node *> Prelude,
                              const std::string &Inner) const {
  return Prelude.empty() ? Inner : statements(Prelude) + "{\n" + Inner + "}\n";
}

std::string TileWriter::loadCells() const {
  return listOf(
      K.Cells,
      [&](const Cell &Each) {
        const std::string Element = element(Each.Accesses, *K.Source);
        return "auto " + nameOf(*Each.Accesses[0]) + " = " +
               (Each.IsTouched == 1
                    ? Element
                    : "culoom::loadIf(" +
                          printCondition(Each.IsTouched, Out.Int) + ", &" +
                          Element + ")") +
               ";\n";
      },
      "");
}

std::string TileWriter::storeCells() const {
  std::string Result;
  for (const Cell &Each : K.Cells) {
    if (Each.IsWritten != 1)
      Result += "if (" + printCondition(Each.IsWritten, Out.Int) + ")\n";
    Result += element(Each.Accesses, *K.Source) + " = " +
              nameOf(*Each.Accesses[0]) + ";\n";
  }
  return Result;
}

std::string TileWriter::kernel(const std::string &Name,
                               ArrayRef<std::string> Arguments) const {
  const std::string Type = Out.Struct.fresh("Tile"),
                    Tile = Out.Struct.fresh("tile");
  return Out.member("template <class " + Type + "> __device__ void runTile(" +
                        Type + " " + Tile + ", " + Name + ")",
                    Tile + ".run(" + nests(Out, K, Grid) + ",\n" +
                        llvm::join(Arguments, ",\n") + ");");
}
