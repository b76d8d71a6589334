//===- Rewrite.h - One unit through all passes ------------------*- C++ -*-===//

#ifndef CULOOM_DRIVER_REWRITE_H
#define CULOOM_DRIVER_REWRITE_H

#include "culoom/Basic/Stage.h"
#include "culoom/Driver/Unit.h"
#include "llvm/ADT/StringSet.h"
#include <functional>

namespace culoom::driver {

using FileFilter = std::function<bool(llvm::StringRef RealPath)>;

struct Selection {
  FileFilter Files;
  /// Which directives of those files to rewrite. By default, all.
  std::function<bool(const Located &)> Directives = nullptr;
  /// Whether a directive in another file gets a warning.
  bool WarnsOfOthers = false;
  /// Whether the new text is formatted, which a dry run can skip.
  bool Formats = true;
  /// Off only to try directives one at a time, which are validated together.
  bool Validates = true;
  /// The stage of `map_reduce` whose result is printed.
  std::optional<Stage> Dump = {};
  /// Whether `map_reduce` is to say what a region would save.
  bool Estimates = false;
  /// Whether the results serve this unit alone. Otherwise a header that many
  /// programs may share must not come to need the runtime.
  bool AreCopies = false;
};

/// What one unit would make of one file.
struct Proposal {
  Draft File;
  std::vector<Span> Directives = {};
  std::vector<Finding> Findings = {};
  /// The identifiers of the new text that the unit didn't have.
  llvm::StringSet<> NewNames = {};
};

struct Outcome {
  /// The unit's own file, as a real path.
  std::string Main;
  std::map<std::string, Proposal> Files = {};
  /// Findings that concern none of those files.
  std::vector<Finding> General = {};
};

Outcome rewrite(Unit &Parsed, const Selection &Wanted);

} // namespace culoom::driver

#endif // CULOOM_DRIVER_REWRITE_H
