//===- Memory.cpp - The text of histograms and private arrays -------------===//

#include "Memory.h"
#include "Emit/Ranges.h"
#include "KernelText.h"
#include "Rounding/Hoist.h"
#include "culoom/Syntax/Syntax.h"
#include "culoom/runtime/Contract.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

std::string culoom::boundReads(const Emitter &Out, const Kernel &K,
                               SourceRewriter &Text) {
  std::string Result;
  llvm::DenseMap<const Variable *, std::string> Readers;
  llvm::SmallPtrSet<const Expr *, 8> Done;
  for (const Accumulator *Each : K.accumulators())
    for (const auto &[A, Bounds] : Each->Bounded) {
      std::string &Name = Readers[A->Var];
      if (Name.empty()) {
        Name = Out.Struct.fresh(A->Var->Name + "_within");
        Result += "[[maybe_unused]] const auto " + Name +
                  " = culoom::readerWithin(" + A->Var->Name + ", " +
                  printValue(Bounds.Low, Out.Int) + ", " +
                  printValue(Bounds.High, Out.Int) + ");\n";
      }
      if (Done.insert(A->Source).second)
        Text.surround(A->Source->getSourceRange(), Name + "(&", ")");
    }
  return Result;
}

/// The assignment of \p Form, or the `if` around it that makes the comparison.
static const Stmt *wholeOf(const Region &R, const Update &Form,
                           const InlinedBody &In) {
  const Stmt *Whole = Form.Assignment;
  if (Form.Condition)
    anySubStmt(*statementOf(R, In), [&](const Stmt &S) {
      if (const auto *If = dyn_cast<IfStmt>(&S);
          If && If->getCond() == Form.Condition)
        Whole = If;
      return false;
    });
  return Whole;
}

// Each update runs on a neutral value, which is then merged into the element.
std::string culoom::withHistograms(const Emitter &Out, const Kernel &K,
                                   KernelText &Texts,
                                   llvm::function_ref<std::string()> Body) {
#define CULOOM_NAME(Name, Reducer) #Name,
  static constexpr const char *Operators[] = {
      CULOOM_REDUCTION_OPERATORS(CULOOM_NAME)};
#undef CULOOM_NAME
  std::string Before, All;
  const std::string Bin =
      K.Memory.Histograms.empty() ? "" : Out.Struct.fresh("bin");
  unsigned Number = 0;
  for (const Histogram &Each : K.Memory.Histograms) {
    const Access &First = *Each.Accesses[0];
    const std::string Name = Out.Struct.fresh(First.Var->Name + "_bins"),
                      Kind = "culoom::Operator::" +
                             std::string(Operators[Each.Updates[0]->Op]),
                      Operator = "<" + Kind + ">(";
    Before +=
        "const auto " + Name + " = " +
        (hasBins(Each) ? "culoom::binsOf" + Operator + Out.Team + ", " +
                             std::to_string(Number++) + ", " + First.Var->Name
                       : "culoom::Atomically" + Operator) +
        ");\n";
    All += hasBins(Each) ? ", " + Name : "";
    // nvcc may give a `decltype` the spelling that it has in another struct.
    const QualType Pointer = First.Var->Type;
    const std::optional<std::string> Spelled =
        hasBins(Each) && Pointer->isPointerType() &&
                Pointer->getPointeeType()->isArithmeticType()
            ? Out.Struct.spell(Pointer)
            : std::nullopt;
    const std::string Type =
        hasBins(Each)
            ? "const culoom::BinsOf<" + Kind + ", " +
                  Spelled.value_or("decltype(" + First.Var->Name + ")") + "> &"
            : "culoom::Atomically<" + Kind + ">";
    for (const Access *Write : distinctWrites(Each.Accesses)) {
      const Update *Form = Write->PartOf;
      const Stmt *Whole = wholeOf(Out.R, *Form, *Write->InBody);
      Texts.pass(*Write, Type, Name, Name);
      SourceRewriter &Text = Texts.textOf(*Write);
      SourceRewriter Inside = Text;
      for (const Expr *Mention : Form->Mentions)
        Inside.replace(Mention->getSourceRange(), Bin);
      Text.replace(
          Whole->getSourceRange(),
          Name + ".update(&" + Text.copy(Form->Target->getSourceRange()) +
              ", [&](auto &" + Bin + ") { " + Inside.copyStatement(*Whole) +
              " })" + (needsSemicolon(*Whole) ? "" : ";"));
    }
  }
  return Before + (All.empty()
                       ? Body()
                       : "culoom::tally([&] {\n" + Body() + "}" + All + ");\n");
}

std::string culoom::openPrivateArrays(const Emitter &Out, const Kernel &K) {
  std::string Result;
  for (const PrivateArray &Each : K.Memory.PrivateArrays) {
    const std::string Start = "const decltype(this->" + Each.Var->Name + ") " +
                              Each.Var->Name + " = culoom::",
                      Arguments = "(" + Out.Team + ", " +
                                  std::to_string(Each.Storage) + ", this->" +
                                  Each.Var->Name + ", " +
                                  printValue(Each.Start, Out.Int) + ", ";
    if (Each.Holds == PrivateArray::Cached)
      Result += Start + (Each.Loads ? "cached" : "buffered") + Arguments +
                printValue(Each.Count, Out.Int) + ");\n";
    else if (Each.Holds == PrivateArray::Borrowed)
      Result += Start + "borrowed" + Arguments +
                listOf(
                    K.Loops.Outputs,
                    [&](const Node *N) {
                      return rangeOf(Out, *N, Out.Struct.text(), *K.Source) +
                             ".endsAt(" + N->Repeats->Counter->Name + ")";
                    },
                    " && ") +
                ");\n";
  }
  return Result;
}

std::string culoom::closePrivateArrays(const Emitter &Out, const Kernel &K) {
  std::string Result;
  for (const PrivateArray &Each : K.Memory.PrivateArrays)
    if (Each.Stores)
      Result += "culoom::flush" +
                (K.Teams.ByRegisters ? "<" + std::to_string(Each.Storage) + ">"
                                     : "") +
                "(" + Out.Team + ", this->" + Each.Var->Name + ", " +
                Each.Var->Name + ", " + printValue(Each.Start, Out.Int) + ", " +
                printValue(Each.Count, Out.Int) + ");\n";
  return Result;
}

static QualType elementOf(const Variable &Var) {
  return Var.Size ? Var.Element
                  : Var.Decl->getASTContext().getBaseElementType(Var.Type);
}

std::string culoom::elementBytes(const Emitter &Out, const Variable &Var) {
  if (Var.Table)
    return "culoom::PointeeBytes<culoom::RowPointer<decltype(" +
           Var.Table->Name + ")>>";
  if (Var.From != Variable::Local)
    return "culoom::PointeeBytes<decltype(" + Var.Name + ")>";
  const std::optional<std::string> Type = Out.Struct.spell(elementOf(Var));
  return Type ? "sizeof(" + *Type + ")"
              : std::to_string(Out.R.Context->getTypeSizeInChars(elementOf(Var))
                                   .getQuantity());
}

std::string culoom::privateBytes(const Emitter &Out, const PrivateArray &Of) {
  return "(" + printValue(Of.Most, Out.Int) + ") * " + Out.Int + "(" +
         elementBytes(Out, *Of.Var) + ")";
}

void culoom::declareIn(const Emitter &Out, SourceRewriter &Text,
                       const PrivateArray &Own, const std::string &Memory) {
  const Variable &Var = *Own.Var;
  const VarDecl &Decl = *Var.Decl;
  const std::string Bytes = elementBytes(Out, Var);
  if (!Var.Size) {
    const SourceRange Declarator(
        Decl.getLocation(), Decl.DeclaratorDecl::getSourceRange().getEnd());
    Text.replace(Decl.getLocation(), "(&" + Var.Name + ")");
    Text.replace({Decl.getLocation(), Decl.getEndLoc()},
                 Text.copy(Declarator) +
                     " = culoom::" + (Own.Loads ? "zeroedArray<" : "array<") +
                     printValue(Own.Count, Out.Int) + " * " + Bytes + ">(" +
                     Memory + ")");
    return;
  }
  const std::string Pointer = "culoom::elementsIn<" + Bytes + ">(" + Memory;
  if (Var.Type->isArrayType())
    return Text.replace({Decl.getLocation(), Decl.getEndLoc()},
                        "*const " + Var.Name + " = " + Pointer + ")");
  const std::string Type =
      Out.Struct.spell(Var.Element)
          .value_or(spellCanonical(Var.Element, *Out.R.Context));
  Text.replace(Decl.getTypeSourceInfo()->getTypeLoc().getSourceRange(), Type);
  Text.replace(
      {Decl.getLocation(), Decl.getEndLoc()},
      "*const " + Var.Name + " = culoom::filled<" + Type + ", " + Bytes + ">(" +
          Memory + ", " + Text.copy(Var.Size->getSourceRange()) + ", " +
          (Var.Filler ? Text.copy(Var.Filler->getSourceRange()) : "{}") + ")");
}
