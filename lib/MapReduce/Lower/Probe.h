//===- Probe.h - The part of a search that finds its exit -------*- C++ -*-===//
//
// A backward slice of a loop's exits. It runs all iterations at once, so it
// also runs some that the loop never reaches. It must therefore need nothing
// that an earlier iteration stores, and be harmless whatever it reads.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_PROBE_H
#define CULOOM_LIB_MAPREDUCE_LOWER_PROBE_H

#include "Lower/LoopTrial.h"

namespace culoom {

struct Probe {
  /// Copies of the scalars that it changes, and the loop's step and body.
  std::string Copies, Step, Body;
  /// What must hold before it runs, after ` && `.
  std::string Conditions;
};

/// \p OnExit takes the place of each of the \p Exits.
std::optional<Probe> sliceExits(const clang::Stmt &Loop, const LoopTrial &Trial,
                                llvm::ArrayRef<const clang::Stmt *> Exits,
                                const std::string &OnExit, Lowering &In);

/// Whether the loop has no effect unless it is left.
bool onlySearches(const LoopTrial &Trial);

/// Marks the declarations in \p Body, since a copy may drop their uses.
void allowUnused(const clang::Stmt &Body, SourceRewriter &Text);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_PROBE_H
