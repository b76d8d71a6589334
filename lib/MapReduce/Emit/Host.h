//===- Host.h - The text that runs on the host ------------------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_HOST_H
#define CULOOM_LIB_MAPREDUCE_EMIT_HOST_H

#include "Emitter.h"

namespace culoom {

/// The statements of `describeArrays`: footprints, aliases and run-time checks.
std::string emitDescription(const Emitter &Out);

/// One more for a subregion, by which its inspectors' results are memoized.
std::string emitInspectorKey(const Emitter &Out);

/// The statements of `launchKernels`, which follow the plan's Program. \p Names
/// are the kernels' types.
std::string emitLaunches(const Emitter &Out, llvm::ArrayRef<std::string> Names);

struct CallText {
  /// The struct's variable, with and without its initializer.
  std::string Variable, Name;
  /// The last argument, with its comma, and the statements after a run on the
  /// GPU.
  std::string Options, After;
  /// Names for the outcome, and for its negation.
  std::string Outcome, Fallback;
};
/// For a subregion, \p Data names the DataRegion around it.
CallText emitCall(const Emitter &Out, const Directive &D,
                  const std::string &Data);

/// The calls on `culoom::Options` for the clauses that act at run time.
std::string clauseOptions(const Directive &D);

/// Statements that make a subregion's scalars current on the host. A reference
/// may name an element of an array that is on the device.
std::string emitAnnouncements(const Region &R, const std::string &Data);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_HOST_H
