//===- Passes.h - From bound directives to edits ----------------*- C++ -*-===//

#ifndef CULOOM_DRIVER_PASSES_H
#define CULOOM_DRIVER_PASSES_H

#include "culoom/Frontend/Directive.h"
#include "clang/Tooling/Core/Replacement.h"

namespace culoom {

class MacroRecord;

struct FileEdits {
  clang::tooling::Replacements Edits;
  /// Whether the edited text must be parsed, as it is, and go through the
  /// passes again.
  bool LeavesDirectives = false;
};

/// Rewrites those of \p Directives that are valid and stand in \p File. \p Path
/// names it in the edits, and finds its `.clang-format`.
llvm::Expected<FileEdits> runPasses(const std::deque<Directive> &Directives,
                                    const MacroRecord &Macros,
                                    clang::FileID File, llvm::StringRef Path,
                                    std::vector<Message> &Messages);

} // namespace culoom

#endif // CULOOM_DRIVER_PASSES_H
