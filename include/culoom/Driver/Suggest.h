//===- Suggest.h - Where a directive would pay ------------------*- C++ -*-===//

#ifndef CULOOM_DRIVER_SUGGEST_H
#define CULOOM_DRIVER_SUGGEST_H

#include "culoom/Driver/Agree.h"

namespace culoom::driver {

struct Suggestion {
  /// Its fix adds the directive.
  Finding Remark;
  /// The directive's name.
  llvm::StringRef Name;
  /// In the user's file: where the code ends that it is for, and the function
  /// around it.
  unsigned End, FunctionBegin, FunctionEnd;
};

/// The directives that one unit would take, each alone, in the \p Wanted files.
/// It returns early once \p IsStopped.
std::vector<Suggestion> suggest(Unit &Parsed, const FileFilter &Wanted,
                                llvm::function_ref<bool()> IsStopped = nullptr);

/// What is left of a unit after it is parsed.
struct Reader {
  Command Compile;
  Drafts Files;
  std::set<std::string> Read;
};

/// Keeps those suggestions that all \p Readers take together, with no warning
/// or error that isn't in \p Before.
void confirm(std::vector<Suggestion> &Suggestions,
             llvm::ArrayRef<Reader> Readers, const Results &Before,
             const Workers &Pool);

} // namespace culoom::driver

#endif // CULOOM_DRIVER_SUGGEST_H
