//===- Obstacle.h - Why a loop isn't parallel -------------------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_PLAN_OBSTACLE_H
#define CULOOM_LIB_MAPREDUCE_PLAN_OBSTACLE_H

#include "culoom/Basic/Message.h"
#include <optional>

namespace culoom {

struct Obstacle {
  enum Kind {
    ArrayConflict,    ///< A loop-carried dependence through the array Subject.
    CarriedScalar,    ///< A loop-carried dependence through the scalar Subject.
    BadReduction,     ///< Regrouping the updates of Subject changes the result.
    OrderedReduction, ///< `ordered` forbids regrouping the updates of Subject.
    EarlyExit,        ///< A `break`.
    NotCounted,       ///< The number of trips isn't known on entry.
    UnboundedArrays,  ///< A private array's size has no upper bound.
    Speculation,      ///< Work that Subject makes the loop skip might fault.
    Restructured      ///< A nest inside is distributed or fused.
  };

  Kind Cause;
  clang::SourceLocation Loc;
  /// The words that complete the cause's text in Messages.def.
  std::string Subject = {}, Detail = {};
  /// For an ArrayConflict: the other access, unless the write conflicts with
  /// itself, and whether only its alignment keeps the write from being atomic.
  std::optional<clang::SourceLocation> Other = {};
  bool IsMisaligned = false;
  /// The arguments that `independent` would need, in parentheses.
  std::string Counters = {};

  /// A clause such as "each iteration needs the value ...".
  std::string reason() const;
  /// The error for a region that has no parallel loop.
  Message refusal() const;

  bool operator==(const Obstacle &) const = default;
};

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_PLAN_OBSTACLE_H
