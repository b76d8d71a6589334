//===- Agree.h - Many units, one text for each file -------------*- C++ -*-===//

#ifndef CULOOM_DRIVER_AGREE_H
#define CULOOM_DRIVER_AGREE_H

#include "culoom/Driver/Rewrite.h"

namespace culoom::driver {

struct FileResult {
  Revision Text;
  std::vector<Finding> Findings = {};
  std::vector<Span> Directives = {};
};

/// By real path. A unit's own file has its general findings.
using Results = std::map<std::string, FileResult>;

/// Joins what the units propose. If \p IsForAllUnits, each text is to serve
/// units that weren't read as well, so it must not lose generated code.
Results agree(llvm::ArrayRef<Outcome> Outcomes, bool IsForAllUnits);

/// How the units of a run are worked through.
struct Workers {
  /// Zero for all cores.
  unsigned Threads = 1;
  /// Is called in the caller's thread, for each unit in order.
  std::function<void(size_t Done, size_t Total, const Outcome &)> OnDone =
      nullptr;

  std::vector<Outcome> run(size_t Count,
                           llvm::function_ref<Outcome(size_t)> Work) const;
};

} // namespace culoom::driver

#endif // CULOOM_DRIVER_AGREE_H
