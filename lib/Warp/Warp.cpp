//===- Warp.cpp - Shared arrays become registers and shuffles -------------===//
//
// Before:
//
//   #pragma culoom warp
//   __shared__ float row[4][32];
//   row[warp][lane] = in[i];
//   __syncwarp();
//   if (lane < 16) out[i] = row[warp][lane + 16];
//
// After, in namespace culoom::regs:
//
//   Registers<float[4][32], which lane holds what> row_registers;
//   const auto row = row_registers.array();
//   row[warp][lane] = in[i];
//   const bool taken = lane < 16;
//   const auto row_value = row[warp][lane + 16].shuffle<Via::Down>();
//   if (taken) out[i] = row_value;
//
// The stages, each with its header:
//
//   Uses         the accesses to each array
//   Footprint    a proof that one group of lanes owns each element
//   Layout       a lane and a register for each element
//   Shuffles     the cheapest shuffle for each access
//   Predication  flags that bring all lanes to each shuffle
//   Emit         the text
//
// docs/warp.md lists what is refused.
//
//===----------------------------------------------------------------------===//

#include "culoom/Warp/Warp.h"
#include "Analyze.h"
#include "Emit/Emit.h"
#include "Explain.h"
#include "culoom/Edit/SourceRewriter.h"

using namespace clang;
using namespace culoom;
using warp::WarpRewrite;

static std::optional<WarpRewrite>
rewriteFunction(llvm::ArrayRef<const Directive *> Directives,
                const MacroRecord &Macros, std::vector<Message> &Messages) {
  warp::Plan P;
  P.Macros = &Macros;
  WarpRewrite Result;
  warp::Refusal Problem = analyze(P, Directives);
  if (!Problem)
    Problem = emit(P, Macros, Result);
  if (Problem) {
    Messages.push_back(std::move(*Problem));
    return std::nullopt;
  }
  explain(P, Messages);
  return Result;
}

void culoom::rewriteWarp(ArrayRef<const Directive *> Directives,
                         const MacroRecord &Macros, FileEditor &Editor,
                         std::vector<Message> &Messages) {
  const SourceManager &Sources = Macros.PP.getSourceManager();
  std::map<SourceLocation, std::vector<const Directive *>> ByFunction;
  for (const Directive *Each : Directives)
    ByFunction[Each->Sites[0].Function->getBody()->getBeginLoc()].push_back(
        Each);
  const auto InsertBefore = [&](const Decl &D, const std::string &Code) {
    SourceLocation At = Editor.placeBefore(D);
    // `coalesce` must stay next to its kernel. Its marker is the first
    // statement.
    if (const FunctionDecl *Kernel = D.getAsFunction())
      for (const Stmt *Each : Kernel->getBody()->children())
        if (const SourceLocation Start =
                Sources.getExpansionLoc(Each->getBeginLoc());
            Sources.isBeforeInTranslationUnit(Start, At))
          At = Start.getLocWithOffset(
              1 - int(Sources.getSpellingColumnNumber(Start)));
    Editor.edit(
        {Sources.getFileOffset(At), 0,
         (Sources.getSpellingColumnNumber(At) == 1 ? "" : "\n") + Code});
  };
  // Each declaration may be under another #if, so each gets the runtime.
  for (const auto &[Place, Own] : ByFunction) {
    const std::optional<WarpRewrite> Function =
        rewriteFunction(Own, Macros, Messages);
    if (!Function)
      continue;
    if (const Decl *Top = Own[0]->TopLevel;
        Editor.claimInclude(Editor.placeBefore(*Top), "warp.cuh"))
      InsertBefore(
          *Top, includeRuntime(Macros, Editor.placeBefore(*Top), "warp.cuh"));
    if (const Decl *Around = Own[0]->Outermost; !Function->Helpers.empty())
      InsertBefore(*Around, withCxxLinkage(*Around, Function->Helpers));
    for (const TextEdit &Each : Function->Edits)
      Editor.edit(Each);
  }
}
