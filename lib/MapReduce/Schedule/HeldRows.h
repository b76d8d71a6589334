//===- HeldRows.h - Cached rows that may stay in registers -------*- C++
//-*-===//

#ifndef CULOOM_LIB_MAPREDUCE_SCHEDULE_HELDROWS_H
#define CULOOM_LIB_MAPREDUCE_SCHEDULE_HELDROWS_H

#include "Plan/Kernel.h"

namespace culoom {

/// Allows the kinds of team that only a kernel with cached rows has.
void allowHeldRows(const Region &R, Kernel &K);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_SCHEDULE_HELDROWS_H
