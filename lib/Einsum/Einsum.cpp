//===- Einsum.cpp - A declaration gets its loops --------------------------===//
//
// Lowers Einstein notation to a loop nest: the output's indices are the outer
// loops, and the other indices are summed over.
//
// Before:
//
//   #pragma culoom einsum("ij,j->i")
//   void apply(Matrix a, Vector x, Result y);
//
// After, with the declaration left below:
//
//   void apply(Matrix a, Vector x, Result y) {
//     const int i_size{a.extent(0)}, j_size{a.extent(1)};
//     if (x.extent(0) != j_size || ...) CULOOM_ON_ERROR(...);
//   #pragma culoom map_reduce
//     for (int i = 0; i < i_size; ++i) {
//       float total = 0;
//       for (int j = 0; j < j_size; ++j) total += a(i, j) * x(j);
//       y(i) = total;
//     }
//   }
//
//===----------------------------------------------------------------------===//

#include "culoom/Einsum/Einsum.h"
#include "Signature.h"
#include "culoom/Basic/NameAllocator.h"
#include "culoom/Basic/Text.h"
#include "culoom/Edit/SourceRewriter.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;
using namespace culoom::einsum;

namespace {

class DefinitionWriter {
public:
  DefinitionWriter(const Directive &D, const Signature &Shape,
                   const MacroRecord &Macros, NameSource Fresh)
      : D(D), Shape(Shape), Function(*D.Sites[0].Function),
        Context(Function.getASTContext()), Text(Macros, D.Range.getBegin()),
        Fresh(Fresh) {}

  std::string write() {
    std::string Result = head() + " {\n";
    Result += sizes();
    return Result + loops() + "}\n";
  }

private:
  /// A definition in a header must be inline. Default arguments stay with the
  /// declaration.
  std::string head() {
    for (const auto [Parameter, Name] :
         llvm::zip(Function.parameters(), Shape.Names))
      Text.replace(
          Parameter->getSourceRange(),
          "[[maybe_unused]] " +
              (Parameter->getIdentifier()
                   ? Text.copy(
                         {Parameter->getBeginLoc(),
                          Parameter->DeclaratorDecl::getSourceRange().getEnd()})
                   : "culoom::Same<" +
                         Text.copy(
                             Parameter->DeclaratorDecl::getSourceRange()) +
                         "> " + Name));
    const bool IsShared =
        !Context.getSourceManager().isInMainFile(D.Range.getBegin()) &&
        !Function.isInlined() && !Function.isTemplated() &&
        !isa<LinkageSpecDecl>(D.Outermost);
    return (IsShared ? "inline " : "") +
           Text.copy(D.Outermost->getSourceRange());
  }

  std::string sizes() {
    std::string Result, Differ;
    for (const auto &[Index, Lead] : Shape.Leads)
      Result += "const " + integer() + " " +
                (Sizes[Index] = Fresh(Shape.Counters.at(Index) + "_size")) +
                " = culoom::sizeAs<" + integer() + ">(" + Lead->Size + ");\n";
    for (const Operand &Each : Shape.Operands)
      for (const auto [Place, Own] : llvm::enumerate(Each.Dimensions))
        if (Own.Broadcasts)
          Result +=
              "static_assert(" +
              (Each.Form == Operand::Array
                   ? Own.Size
                   : "std::decay_t<decltype(" + Each.Name +
                         ")>::static_extent(" + std::to_string(Place) + ")") +
              " == 1, \"this size was broadcast: run culoom again\");\n";
        else if (!Own.Size.empty() && &Own != Shape.Leads.at(Own.Index))
          Differ += (Differ.empty() ? "" : " || ") + Sizes[Own.Index] +
                    " != culoom::sizeAs<long long>(" + Own.Size + ")";
    return Result + (Differ.empty()
                         ? ""
                         : "if (" + Differ +
                               ")\nculoom::rejectSizes(__FILE__, __LINE__);\n");
  }

  std::string integer() const { return Shape.IsWide ? "long long" : "int"; }

  std::string element(const Operand &Each) {
    const auto Counter = [&](const Dimension &Own) {
      return Own.Broadcasts ? "0" : Shape.Counters.at(Own.Index);
    };
    if (Each.Form == Operand::View)
      return Each.Name + "(" + listOf(Each.Dimensions, Counter) + ")";
    if (!Shape.Returns || &Each != &Shape.Operands.back() ||
        Each.Form == Operand::Scalar)
      return Each.Name +
             listOf(
                 Each.Dimensions,
                 [&](const Dimension &Own) { return "[" + Counter(Own) + "]"; },
                 "");
    std::string Offset;
    for (const Dimension &Own : Each.Dimensions)
      Offset = Offset.empty() ? Counter(Own)
                              : "(" + Offset + ") * 1ll * " + Sizes[Own.Index] +
                                    " + " + Counter(Own);
    return Each.Name + "[" + Offset + "]";
  }

  std::string directive() const {
    if (D.Target == EinsumTarget::Host)
      return Shape.Stream.empty() ? ""
                                  : "culoom::awaitStream(" + Shape.Stream +
                                        ", __FILE__, __LINE__);\n";
    std::string Line = "#pragma culoom map_reduce";
    if (!Shape.Stream.empty() && !D.find(Clause::Stream))
      Line += " stream(" + Shape.Stream + ")";
    for (const Clause &Each : D.Clauses)
      if (Each.Name < Clause::Indices)
        Line += " " + nameOf(Each.Name).str() +
                (Each.Arguments.empty()
                     ? ""
                     : "(" + llvm::join(Each.Arguments, ", ") + ")");
    return Line + "\n";
  }

  std::string loops() {
    const Operand &Output = Shape.Operands.back();
    const std::string Type = Fresh("Total"), Total = Fresh("total");
    std::string Result = "using " + Type + " = ";
    if (!Shape.Returns)
      Result += "culoom::ElementOf<decltype(" + Output.Name + ")>;\n";
    else if (const std::string Whole = Text.copy(
                 Function.getFunctionTypeLoc().getReturnLoc().getSourceRange());
             Output.Form == Operand::Scalar)
      Result += Whole + ";\n" + Type + " " + Output.Name + "{};\n";
    else
      Result +=
          "typename " + Whole + "::value_type;\n" + Whole + " " + Output.Name +
          "(std::size_t(1)" +
          listOf(
              Output.Dimensions,
              [&](const Dimension &Own) { return " * " + Sizes[Own.Index]; },
              "") +
          ");\n";

    const Clause *Init = D.find(Clause::Init),
                 *Combine = D.find(Clause::Combine);
    const std::string Values = listOf(
        ArrayRef(Shape.Operands).drop_back(),
        [&](const Operand &Each) {
          if (Combine ||
              (!Each.Element.isNull() && !Output.Element.isNull() &&
               Context.hasSameUnqualifiedType(Each.Element, Output.Element)))
            return element(Each);
          const std::string Factor = Fresh(Each.Name + "_factor");
          Result += "using " + Factor + " = culoom::FactorOf<" + Type +
                    ", decltype(" + Each.Name + ")>;\n";
          return Factor + "(" + element(Each) + ")";
        },
        Combine ? ", " : " * ");

    std::string Seen, Outer, Inner;
    for (const Operand *Each : llvm::concat<const Operand *>(
             std::array{&Output},
             llvm::make_pointer_range(ArrayRef(Shape.Operands))))
      for (const Dimension &Own : Each->Dimensions)
        if (const std::string &Name = Shape.Counters.at(Own.Index);
            !llvm::is_contained(Seen, Own.Index)) {
          Seen += Own.Index;
          (Each == &Output ? Outer : Inner) +=
              "for (" + integer() + " " + Name + " = 0; " + Name + " < " +
              Sizes[Own.Index] + "; ++" + Name + ")\n";
        }
    // With nothing to sum there is no zero to add, which would turn -0 into 0.
    const bool Accumulates = Init || Combine || !Inner.empty();
    const std::string Start = Type + " " + Total + " = " + Type + "(" +
                              (Init          ? Init->Arguments[0]
                               : Accumulates ? "0"
                                             : Values) +
                              ");\n",
                      Step =
                          !Accumulates
                              ? ""
                              : Inner + Total +
                                    (Combine
                                         ? " = " + Combine->Arguments[0] + "(" +
                                               Total + ", " + Values + ")"
                                         : " += " + Values) +
                                    ";\n",
                      Store = element(Output) + " = " + Total + ";\n";
    if (Seen.empty())
      Result += Start + Step + Store;
    else if (Outer.empty() && Output.Form == Operand::Scalar)
      Result += Start + directive() + Step + Store;
    else
      Result += directive() + Outer + "{\n" + Start + Step + Store + "}\n";
    return Result + (Shape.Returns ? "return " + Output.Name + ";\n" : "");
  }

  const Directive &D;
  const Signature &Shape;
  const FunctionDecl &Function;
  const ASTContext &Context;
  SourceRewriter Text;
  NameSource Fresh;
  /// For each index, the name of its size.
  std::map<char, std::string> Sizes;
};

} // namespace

void culoom::expandEinsum(ArrayRef<const Directive *> Directives,
                          const MacroRecord &Macros, FileEditor &Editor,
                          std::vector<Message> &Messages) {
  for (const Directive *D : Directives) {
    const FunctionDecl &Function = *D->Sites[0].Function;
    NameAllocator Names;
    for (const ParmVarDecl *Each : Function.parameters())
      Names.reserve(Each->getName());
    Names.reserveAll(
        SourceRewriter(Macros, D->Range.getBegin())
            .identifiersIn({D->Range.getBegin(), Function.getEndLoc()}));
    const auto Fresh = [&](const std::string &Wanted) {
      return Names.fresh(Wanted, [&](StringRef Name) {
        return Macros.PP.getIdentifierInfo(Name)->hadMacroDefinition();
      });
    };

    Signature Shape;
    if (std::optional<Message> Problem = readSignature(*D, Fresh, Shape)) {
      Messages.push_back(std::move(*Problem));
      continue;
    }
    std::string Definition = DefinitionWriter(*D, Shape, Macros, Fresh).write();
    const SourceLocation Top = Editor.placeBefore(*D->TopLevel);
    const std::string Include = Editor.claimInclude(Top, "einsum.cuh")
                                    ? includeRuntime(Macros, Top, "einsum.cuh")
                                    : "";
    if (D->TopLevel == D->Outermost)
      Definition.insert(0, Include);
    else if (!Include.empty())
      Editor.insert(Top, "generated", Include);
    Editor.replaceDirective(D->Range, Definition);
  }
}
