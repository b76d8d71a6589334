//===- Placement.h - Which statements are kernels ---------------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_SCHEDULE_PLACEMENT_H
#define CULOOM_LIB_MAPREDUCE_SCHEDULE_PLACEMENT_H

#include "Classify/Classify.h"
#include "Plan/Program.h"

namespace culoom {

/// The program for one statement. It is a value, so a caller can compare it
/// with another way to run the statement and drop the loser.
struct Placement {
  ProgramNode Root = {};
  std::vector<Check> Checks = {};
  /// For the user, on loops that are slower than they may look.
  std::vector<Message> Remarks = {};
  /// Why loops aren't kernels, outermost first. Complete only if Root has no
  /// parallel kernel.
  std::vector<Obstacle> Obstacles = {};
};

/// Whether \p K has at most one loop, in a step of a factorization: a host loop
/// that also holds a triangular nest. One block then runs it in less time than
/// a launch of its own would add.
bool isMinorPartOfStep(const Region &R, const Kernel &K);

Placement place(Classification &Nests, const Node &N);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_SCHEDULE_PLACEMENT_H
