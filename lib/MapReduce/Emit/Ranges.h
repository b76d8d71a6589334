//===- Ranges.h - Loop headers as run-time ranges ---------------*- C++ -*-===//
//
// `for (int i = 0; i < n; ++i)` becomes `culoom::below<int>(0, n)`. A nest's
// ranges are all evaluated before its first iteration. A range that might
// fault, such as `n / groups`, is evaluated only if the loops around it would
// reach it.
//
// Each function gives text that is valid at the start of the statement Scope.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_RANGES_H
#define CULOOM_LIB_MAPREDUCE_EMIT_RANGES_H

#include "Emitter.h"

namespace culoom {

/// The range of the loop \p N, for a place where the loops around it are known
/// to have iterations.
std::string rangeOf(const Emitter &Out, const Node &N,
                    const SourceRewriter &Text, const Node &Scope);

/// The ranges of \p Loops, each guarded if it might fault.
std::string nestOf(const Emitter &Out, const Nest &Loops,
                   const SourceRewriter &Text, const Node &Scope);

/// The same, but a lone loop's range stands for its nest.
std::string loopsFor(const Emitter &Out, const Nest &Loops,
                     const SourceRewriter &Text, const Node &Scope);

/// Fills in Out.Ranges with the loops that both the host and the device
/// measure, and returns their functions.
std::string defineRanges(Emitter &Out);

/// Host statements that store the ranges which \p K reads from fields.
std::string passRanges(const Emitter &Out, const Kernel &K);

/// Induction variable substitution for a perfect nest.
struct InductionText {
  /// Statements that save the first values, that declare each variable in an
  /// iteration, and that assign the values which the nest would leave.
  std::string Before, Inside, After;
};
InductionText inductionsOf(const Emitter &Out, const Nest &Loops,
                           const SourceRewriter &Text, const Node &Scope);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_RANGES_H
