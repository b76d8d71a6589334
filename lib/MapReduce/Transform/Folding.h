//===- Folding.h - Named constants as literals ------------------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_TRANSFORM_FOLDING_H
#define CULOOM_LIB_MAPREDUCE_TRANSFORM_FOLDING_H

#include "Plan/Plan.h"

namespace culoom {

/// The named constants whose values might give a better plan than \p Symbolic.
std::set<std::string> constantsToFold(const Plan &Symbolic);

/// Whether \p Folded is accepted, is much quicker, or passes its checks, where
/// \p Symbolic doesn't.
bool gainsByFolding(const Plan &Symbolic, const Plan &Folded);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_TRANSFORM_FOLDING_H
