//===- Passes.cpp - From bound directives to edits ------------------------===//

#include "culoom/Driver/Passes.h"
#include "culoom/Coalesce/Coalesce.h"
#include "culoom/Edit/SourceRewriter.h"
#include "culoom/Einsum/Einsum.h"
#include "culoom/MapReduce/MapReduce.h"
#include "culoom/Warp/Warp.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace culoom;

static constexpr size_t MaxDirectives = 5000;

llvm::Expected<FileEdits>
culoom::runPasses(const std::deque<Directive> &Directives,
                  const std::deque<Directive> &InUnit,
                  const MacroRecord &Macros, FileID File,
                  const PassOptions &Options, std::vector<Message> &Messages) {
  const SourceManager &Sources = Macros.PP.getSourceManager();
  std::map<Directive::Kind, std::vector<const Directive *>> Of;
  for (const Directive &Each : Directives)
    if (Each.IsValid && Sources.getFileID(Each.Range.getBegin()) == File)
      Of[Each.Name].push_back(&Each);
  if (Of.empty())
    return FileEdits();
  if (Directives.size() > MaxDirectives) {
    Messages.push_back({Diag::TooManyDirectives,
                        Directives[MaxDirectives].Loc,
                        {std::to_string(MaxDirectives)}});
    return FileEdits();
  }
  if (const StringRef Text = Sources.getBufferData(File);
      Text.take_until([](char C) { return C == '\n'; })
          .rtrim('\r')
          .contains('\r')) {
    Messages.push_back({Diag::LoneReturns, Of.begin()->second[0]->Loc});
    return FileEdits();
  }
  llvm::Expected<FileEditor> Editor =
      FileEditor::create(Macros, File, Options.Path);
  if (!Editor)
    return Editor.takeError();

  // `coalesce` must see a kernel as `warp` leaves it, and `einsum` writes loops
  // for `map_reduce`.
  const auto Steps =
      lowerRegions(Of[Directive::MapReduce], InUnit, Macros, *Editor, Messages);
  const bool LeavesDirectives =
      !Steps.empty() || Of.contains(Directive::Einsum) ||
      (Of.contains(Directive::Warp) && Of.contains(Directive::Coalesce));
  // Text from `warp` has no markers and stays in the file, so a later run
  // inserts below it. It goes first, so that this run gives the same order.
  rewriteWarp(Of[Directive::Warp], Macros, *Editor, Messages);
  expandEinsum(Of[Directive::Einsum], Macros, *Editor, Messages);
  if (!LeavesDirectives) {
    rewriteMapReduce(Of[Directive::MapReduce], InUnit, Macros, *Editor,
                     Options.Dump, Messages);
    rewriteCoalesce(Of[Directive::Coalesce], Macros, *Editor, Messages);
  }
  llvm::Expected<std::vector<FileChange>> Edits = Editor->changes();
  if (!Edits)
    return Edits.takeError();
  for (const FileChange &Each : *Edits)
    if (!Each.New.Crossings.empty()) {
      Messages.push_back({Diag::InternalError,
                          Each.New.Crossings.front(),
                          {"two edits of this code cross each other"}});
      return FileEdits();
    }
  return FileEdits{std::move(*Edits), LeavesDirectives, Steps};
}
