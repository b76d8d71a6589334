//===- Passes.h - From bound directives to edits ----------------*- C++ -*-===//

#ifndef CULOOM_DRIVER_PASSES_H
#define CULOOM_DRIVER_PASSES_H

#include "culoom/Basic/Stage.h"
#include "culoom/Edit/Generated.h"
#include "culoom/Frontend/Directive.h"

namespace culoom {

class MacroRecord;

struct FileEdits {
  std::vector<FileChange> Edits;
  /// Whether the edited text must be parsed, as it is, and go through the
  /// passes again.
  bool LeavesDirectives = false;
  /// The `map_reduce` directives that took a source-level step, and its kind.
  std::vector<std::pair<clang::SourceLocation, Liberties>> Steps = {};
};

struct PassOptions {
  /// Finds the file's `.clang-format`. With none, new text is left unformatted.
  std::optional<llvm::StringRef> Path;
  std::optional<Stage> Dump = {};
};

/// Rewrites those of \p Directives, a part of \p InUnit, that are valid and
/// stand in \p File.
llvm::Expected<FileEdits> runPasses(const std::deque<Directive> &Directives,
                                    const std::deque<Directive> &InUnit,
                                    const MacroRecord &Macros,
                                    clang::FileID File,
                                    const PassOptions &Options,
                                    std::vector<Message> &Messages);

} // namespace culoom

#endif // CULOOM_DRIVER_PASSES_H
