//===- Verdict.h - A plan in one line ----------------------------*- C++
//-*-===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_VERDICT_H
#define CULOOM_LIB_MAPREDUCE_EMIT_VERDICT_H

#include "Plan/Plan.h"

namespace culoom {

/// The pattern, the parallel loops, the launches and the copies.
std::string verdictOn(const Plan &P);
/// A sentence that says what \p K does.
std::string commentOn(const Kernel &K);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_VERDICT_H
