//===- Lower.cpp - The steps, and their text in the file ------------------===//
//
// The user's statement stays, and the copy goes in front of it:
//
//   if constexpr (true) { copy } else      copy
//   statement                              #if 0
//                                          declaration
//                                          #endif
//
// Later steps edit the copy in place. In a template, the condition says which
// instantiations the copy is for.
//
//===----------------------------------------------------------------------===//

#include "Decompose/CloneScope.h"
#include "Decompose/StatementText.h"
#include "Emit/Assembler.h"
#include "Inline/Inlinable.h"
#include "Lower/Steps.h"
#include "culoom/Basic/FileKind.h"
#include "culoom/Edit/Conditionals.h"
#include "culoom/MapReduce/MapReduce.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

namespace {

struct Step {
  LoweringStep *Run;
  bool Liberties::*Needs;
};

/// The text for some of a region's instantiations.
struct Version {
  std::string Text;
  std::vector<std::string> Conditions;

  std::string condition() const {
    if (llvm::is_contained(Conditions, ""))
      return "true";
    return Conditions.size() == 1
               ? Conditions[0]
               : "(" + llvm::join(Conditions, ") || (") + ")";
  }
};

struct Lowered {
  std::vector<Version> Versions;
  std::string Definitions;
  bool UsesRuntime = false;
  NameAllocator Names = {};
};

} // namespace

/// A region takes the first that applies. Each step expects the forms of the
/// steps before it to be gone.
static constexpr Step Steps[] = {{removeGotos, &Liberties::Lowers},
                                 {inlineCallableUsers, &Liberties::Lowers},
                                 {resolveConstexprIfs, &Liberties::Lowers},
                                 {lowerAlgorithms, &Liberties::Lowers},
                                 {wrapDeclaration, &Liberties::Lowers},
                                 {nameBindings, &Liberties::Lowers},
                                 {bindIterators, &Liberties::Lowers},
                                 {inlineCalls, &Liberties::Inlines},
                                 {expandRange, &Liberties::Lowers},
                                 {lowerIterators, &Liberties::Lowers},
                                 {normalizeLoops, &Liberties::Lowers},
                                 {lowerAppends, &Liberties::Lowers},
                                 {splitTests, &Liberties::Lowers},
                                 {seedExtrema, &Liberties::Lowers},
                                 {lowerSearches, &Liberties::Lowers},
                                 {exposeParallelism, &Liberties::Lowers},
                                 {joinNeighbours, &Liberties::Lowers}};

static constexpr StringRef CopyRemark =
    "generated from the statement below; edits are lost";

/// Nothing if the step changes no instantiation, or gives different text to two
/// that no condition tells apart.
static std::optional<Lowered> runStep(LoweringStep &Run, const Directive &D,
                                      const std::deque<Directive> &InUnit,
                                      const MacroRecord &Macros,
                                      const NameAllocator &Names,
                                      NameAllocator &FileNames,
                                      std::vector<Message> &Messages) {
  Lowered Result;
  bool IsChanged = false;
  std::vector<std::pair<const Site *, std::string>> Texts;
  for (const Site &At : D.Sites) {
    Lowering Own(D, At, InUnit, Macros, Names, FileNames);
    if (fixConditionals({D.IsOnFunction || D.StandsFor ? At.Body->getBeginLoc()
                                                       : D.Range.getBegin(),
                         At.Body->getEndLoc()},
                        Macros, Own.Text))
      return std::nullopt;
    IsChanged |= Run(Own);
    llvm::append_range(Messages, Own.Messages);
    Texts.emplace_back(&At, Own.result() +
                                (D.IsOnFunction ? endOfFunction(At) : ""));
    Result.Definitions += Own.Definitions;
    Result.UsesRuntime |= Own.UsesRuntime;
    Result.Names = std::move(Own.Names);
  }
  if (!IsChanged)
    return std::nullopt;
  for (auto &[At, Text] : Texts) {
    const std::string Condition = instanceCondition(D, *At, Macros);
    auto Same = llvm::find_if(Result.Versions, [&](const Version &Each) {
      return untagged(Each.Text) == untagged(Text);
    });
    if (llvm::any_of(Result.Versions, [&](const Version &Each) {
          return &Each != std::to_address(Same) &&
                 llvm::is_contained(Each.Conditions, Condition);
        }))
      return std::nullopt;
    Result.UsesRuntime |= StringRef(Condition).contains("culoom::");
    if (Same == Result.Versions.end())
      Result.Versions.push_back({std::move(Text), {Condition}});
    else if (Same->Text = mergeTags(Same->Text, Text);
             !llvm::is_contained(Same->Conditions, Condition))
      Same->Conditions.push_back(Condition);
  }
  if (D.IsOnDeclaration && Result.Versions.size() > 1)
    return std::nullopt;
  return Result;
}

static void writeDeclaration(const Directive &D, const Version &Copy,
                             FileEditor &Editor) {
  std::string Text = Copy.Text + "#if 0\n";
  if (Copy.condition() != "true")
    Text.insert(0, "static_assert(" + Copy.condition() +
                       ", \"the region was generated for other types: run "
                       "culoom again\");\n");
  if (D.StandsFor)
    Editor.insertBefore(D.Loc, CopyRemark, Text);
  else
    Editor.replaceDirective(D.Range, Text);
  Editor.insertAfter(D.Sites[0].Body->getEndLoc(), "generated", "#endif\n");
}

static void write(const Directive &D, const Lowered &Copy, FileEditor &Editor) {
  const Site &First = D.Sites[0];
  const ASTContext &Context = First.Function->getASTContext();
  if (Copy.UsesRuntime || !Copy.Definitions.empty())
    Editor.define(*D.Outermost, *D.TopLevel,
                  ArrayRef<StringRef>{"loops.cuh"}.take_front(Copy.UsesRuntime),
                  "generated", Copy.Definitions);
  if (const std::optional<SourceRange> Whole =
          rangeWithSemicolon(*First.Body, Context);
      D.IsGenerated && Whole && Copy.Versions.size() == 1) {
    const std::string &Text = Copy.Versions[0].Text;
    return Editor.replaceGenerated({D.Range.getBegin(), Whole->getEnd()},
                                   D.IsOnDeclaration ||
                                           StringRef(Text).starts_with("#")
                                       ? Text
                                       : "{\n" + Text + "}");
  }
  if (D.IsOnDeclaration)
    return writeDeclaration(D, Copy.Versions[0], Editor);

  std::string Text;
  for (const Version &Each : Copy.Versions)
    Text += (Text.empty() ? "if constexpr (" : " else if constexpr (") +
            Each.condition() + ") {\n" + Each.Text + "}";
  // If a constant condition led to the `return`, nvcc would warn that the
  // original statements are unreachable.
  if (D.IsOnFunction)
    Text = "if (bool " +
           NameAllocator().fresh("inlined",
                                 [&](StringRef Name) {
                                   return isSpelledIn(Context.Idents, Name);
                                 }) +
           " = true) {\n" + Text + "\n}";
  if (D.StandsFor)
    Editor.insertBefore(D.Loc, CopyRemark, Text + " else");
  else
    writeCopy(D, Text, Editor);
}

/// Other units instantiate a header's template, and must get the same text.
static bool isInHeaderTemplate(const Directive &D) {
  const FunctionDecl &Function = *D.Sites[0].Function;
  return isInTemplate(Function) &&
         kindOfFile(Function.getASTContext().getSourceManager().getFilename(
             D.Range.getBegin())) == FileKind::Header;
}

std::vector<std::pair<SourceLocation, Liberties>>
culoom::lowerRegions(ArrayRef<const Directive *> Directives,
                     const std::deque<Directive> &InUnit,
                     const MacroRecord &Macros, FileEditor &Editor,
                     std::vector<Message> &Messages) {
  std::vector<std::pair<SourceLocation, Liberties>> Taken;
  NameAllocator Names, FileNames;
  for (const Directive *D : Directives) {
    if (D->Allowed.MovesToCallers && !D->StandsFor && !D->IsGenerated) {
      Editor.replaceDirective(D->Range, "");
      Messages.push_back({Diag::Explain,
                          D->Loc,
                          {"the function takes a callable, so each call that "
                           "this unit makes gets kernels of its own"}});
      Taken.emplace_back(D->Loc, Liberties{.MovesToCallers = true});
      continue;
    }
    const Stmt &Body = *D->Sites[0].Body;
    if (std::vector<Message> Ignored;
        !canReplace(*D, Ignored) ||
        (D->IsOnFunction && Body.getBeginLoc().isMacroID()))
      continue;
    const size_t Old = Messages.size();
    // The first step leaves no label, so its copy can stand beside the
    // original.
    for (const auto &[Run, Needs] : ArrayRef(Steps).take_front(
             D->IsGenerated || canStandTwice(Body) ? std::size(Steps) : 1)) {
      if (!(D->Allowed.*Needs) ||
          (D->StandsFor && Run != inlineCallableUsers) ||
          (Needs == &Liberties::Inlines && !D->IsGenerated &&
           isInHeaderTemplate(*D)))
        continue;
      if (std::optional<Lowered> Copy =
              runStep(*Run, *D, InUnit, Macros, Names, FileNames, Messages)) {
        write(*D, *Copy, Editor);
        Taken.emplace_back(D->Loc, Liberties()).second.*Needs = true;
        // The copy of a declaration leaves its names in the user's block.
        if (D->IsOnDeclaration)
          Names = std::move(Copy->Names);
        break;
      }
      if (D->StandsFor) {
        if (Messages.size() == Old)
          Messages.push_back({Diag::InstancesDisagree, D->Loc});
        break;
      }
    }
    for (Message &Each : llvm::drop_begin(Messages, Old))
      Each.Directive = D->Loc;
  }
  return Taken;
}
