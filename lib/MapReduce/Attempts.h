//===- Attempts.h - Planning a region several times -------------*- C++ -*-===//
//
// Distribution and fusion are tried by building the model again with its
// statements in another order. So the transform stage is a loop around the
// stages from build to specialize.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_ATTEMPTS_H
#define CULOOM_LIB_MAPREDUCE_ATTEMPTS_H

#include "Plan/Plan.h"

namespace culoom {

/// How one run of those stages differs from the others.
struct Attempt {
  LoopOrder Order = {};
  /// Whether to plan as if all work that the loop skips were harmless.
  bool MaySpeculate = false;
  /// The named constants that count as literals.
  std::set<std::string> Folded = {};
};

/// Gives nothing, and adds to the messages, if the region has no model.
using AttemptPlanner = llvm::function_ref<std::optional<Plan>(
    const Attempt &, std::vector<Message> &)>;

/// Plans the region in the order of its source, and transforms that plan. The
/// result may be refused; its messages are not yet in \p Messages.
std::optional<Plan> planAndTransform(AttemptPlanner PlanAttempt,
                                     std::vector<Message> &Messages);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_ATTEMPTS_H
