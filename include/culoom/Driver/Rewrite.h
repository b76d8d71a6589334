//===- Rewrite.h - One file through all passes ------------------*- C++ -*-===//

#ifndef CULOOM_DRIVER_REWRITE_H
#define CULOOM_DRIVER_REWRITE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace culoom {

struct RewriteOptions {
  /// Clang's command line, without the file.
  std::vector<std::string> Command;
  bool Explains = false;
};

/// Returns the rewritten \p Text of the file at \p Path, or nothing if there
/// was an error. Diagnostics go to standard error.
std::optional<std::string> rewriteFile(llvm::StringRef Path,
                                       llvm::StringRef Text,
                                       const RewriteOptions &Options);

} // namespace culoom

#endif // CULOOM_DRIVER_REWRITE_H
