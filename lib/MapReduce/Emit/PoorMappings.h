//===- PoorMappings.h - Warnings of kernels that are known to be slow *- C++
//-*-===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_POORMAPPINGS_H
#define CULOOM_LIB_MAPREDUCE_EMIT_POORMAPPINGS_H

#include "Plan/Plan.h"

namespace culoom {

void warnOfPoorMappings(const Plan &P, std::vector<Message> &Messages);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_POORMAPPINGS_H
