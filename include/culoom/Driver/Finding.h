//===- Finding.h - Diagnostics that outlive a parse -------------*- C++ -*-===//
//
// A Finding is placed in the user's own text, whatever was stripped from it or
// added to it for the parse. So findings from several parses compare equal, and
// one form serves the terminal and the editor.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_DRIVER_FINDING_H
#define CULOOM_DRIVER_FINDING_H

#include "culoom/Basic/Message.h"
#include "culoom/Driver/Revision.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <set>

namespace culoom::driver {

struct Place {
  /// The file's name as it is shown, and its real path. Both are empty for a
  /// finding with no place.
  std::string Name, Path;
  std::shared_ptr<const std::string> Text;
  unsigned Offset = 0;
};

struct Finding {
  Severity Level;
  Place At;
  std::string Text;
  std::vector<Finding> Notes = {};
  /// In the file of At.
  std::vector<Change> Fixes = {};
  /// Absent for Clang's own errors.
  std::optional<Diag> Id = {};
  Detail ShownFrom = Detail::None;
  /// As in Message.
  double Saving = 0;

  /// Equal for findings that say the same.
  using Key = std::tuple<std::string, unsigned, std::string>;
  Key key() const { return {At.Path, At.Offset, Text}; }
};

Finding makeFinding(const Message &From,
                    llvm::function_ref<Place(clang::SourceLocation)> Locate);
Finding makeFinding(Diag Id, Place At, std::vector<std::string> Arguments = {});
Finding makeFinding(llvm::Error Failure);

/// Whether any is as bad as \p Level.
bool anyOf(llvm::ArrayRef<Finding> Findings, Severity Level);

/// Prints findings to standard error in Clang's form, each once.
class Reporter {
public:
  Detail Explains = Detail::None;
  bool WarningsAreErrors = false;

  /// Returns whether there is no error among them.
  bool report(llvm::ArrayRef<Finding> Findings);

private:
  std::set<Finding::Key> Shown;
};

} // namespace culoom::driver

#endif // CULOOM_DRIVER_FINDING_H
