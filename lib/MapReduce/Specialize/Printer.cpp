//===- Printer.cpp - Alternatives as text, for --dump ---------------------===//
//
//   kernel 1: contraction
//     rows i
//     columns j
//     reduced k
//     left a[i * n + k], along the reduced loop
//     right b[j + k * n]
//     carries acc
//
//===----------------------------------------------------------------------===//

#include "Monitor/Printer.h"
#include "Specialize.h"
#include "culoom/Model/Printer.h"

using llvm::raw_ostream;
using llvm::StringRef;
using namespace culoom;

static void printLoops(raw_ostream &OS, StringRef Role, const Nest &Loops) {
  if (!Loops.empty())
    OS << "  " << Role << " " << printCounters(Loops) << "\n";
}

static void printHead(raw_ostream &OS, StringRef Shape, const TileGrid &Grid) {
  OS << Shape << "\n";
  printLoops(OS, "planes", Grid.Planes);
  printLoops(OS, "rows", Grid.Rows);
  printLoops(OS, "columns", Grid.Columns);
}

static void printForm(raw_ostream &OS, const Contraction &Form) {
  printHead(OS, "contraction", Form.Grid);
  printLoops(OS, "reduced", Form.Reduced);
  const char *Along = ", along the reduced loop";
  OS << "  left " << printAccess(Form.Left.first())
     << (Form.LeftRunsAlong ? Along : "") << "\n";
  OS << "  right " << printAccess(Form.Right.first())
     << (Form.RightRunsAlong ? Along : "") << "\n";
  for (const Access *Each : Form.Carried)
    OS << "  carries " << printAccess(*Each) << "\n";
  if (Form.Cover) {
    OS << "  outputs where " << printPlain(Form.Cover->Exists) << "\n";
    if (Form.Cover->FirstTrip)
      OS << "  trips from " << printPlain(*Form.Cover->FirstTrip) << "\n";
    if (Form.Cover->LastTrip)
      OS << "  trips up to " << printPlain(*Form.Cover->LastTrip) << "\n";
  }
  for (const Variable *Each : Form.Speculated)
    OS << "  reads ahead in " << Each->Spelling << "\n";
  if (Form.MaySplit)
    OS << "  a sum\n";
  if (Form.Blas)
    OS << "  general matrix product"
       << (Form.Blas->Whole ? "" : ", with an epilogue") << "\n";
  if (Form.HasCheapBody)
    OS << "  cheap body\n";
  if (Form.Tensor != TensorType::None)
    OS << "  tensor cores, for "
       << (Form.Tensor == TensorType::Half ? "half" : "bfloat16") << "\n";
}

static void printForm(raw_ostream &OS, const Stencil &Form) {
  const Window &Input = Form.Input;
  printHead(OS, "stencil", Form.Grid);
  OS << "  centre " << Input.Base->Spelling << "[" << printPlain(Input.Centre)
     << "]";
  if (Input.IsRead != 1)
    OS << " if " << printPlain(Input.IsRead);
  OS << "\n  margins " << printPlain(Input.Margins[0]) << " above, "
     << printPlain(Input.Margins[1]) << " below, "
     << printPlain(Input.Margins[2]) << " before, "
     << printPlain(Input.Margins[3]) << " after\n";
  for (const Tap &Each : Input.Taps)
    OS << "  tap (" << printPlain(Each.Down) << ", " << printPlain(Each.Right)
       << ")" << (Each.IsExact ? "" : ", except at an edge") << "\n";
  for (const Access *Each : Form.Steady)
    OS << "  steady " << printAccess(*Each) << "\n";
  if (Form.UsesRegisters)
    OS << "  taps in registers\n";
}

static void printForm(raw_ostream &OS, const Permutation &Form) {
  printHead(OS, "permutation", Form.Grid);
  for (const TileOperand &Each : Form.Operands)
    OS << (llvm::is_contained(Form.Transposed, &Each.first()) ? "  transposes "
           : !Each.Writes                                     ? "  reads "
           : Each.Reads                                       ? "  updates "
                                                              : "  writes ")
       << printAccess(Each.first()) << "\n";
}

void culoom::printAlternatives(raw_ostream &OS, const Plan &P) {
  unsigned Number = 0;
  for (const Kernel &K : P.kernels()) {
    OS << "kernel " << ++Number << ": ";
    if (K.Faster.Tiles)
      std::visit([&](const auto &Form) { printForm(OS, Form); },
                 *K.Faster.Tiles);
    else
      OS << "no tiles\n";
    for (const TransposedCopy &Each : K.Faster.TransposedCopies)
      OS << "  transposed copy of " << Each.Accesses[0]->Var->Spelling
         << ", pitch " << printPlain(Each.Pitch) << "\n";
  }
}
