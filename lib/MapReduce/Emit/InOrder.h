//===- InOrder.h - The text of the in-order path ----------------*- C++ -*-===//
//
// `runInOrder` is the user's statement for one device thread. It runs if a
// check fails and the host can't reach the data, and as the reference for
// CULOOM_VERIFY, for which it also tests the `extent` and `independent`
// clauses.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_INORDER_H
#define CULOOM_LIB_MAPREDUCE_EMIT_INORDER_H

#include "Results.h"

namespace culoom {

struct InOrderText {
  /// The parameter and the statements of `runInOrder`.
  std::string Parameter, Body;
  /// Statements for `describeArrays`, which reserve memory for private arrays.
  std::string Reservations;
  /// Whether the body only runs the kernel's text.
  bool UsesKernel = false;
};

/// Adds the arrays that clauses speak for to \p Results.
InOrderText emitInOrder(const Emitter &Out, ResultsWriter &Results,
                        const std::string &FirstKernel);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_INORDER_H
