//===- Batches.h - Loads and stores for several iterations ------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_SCHEDULE_BATCHES_H
#define CULOOM_LIB_MAPREDUCE_SCHEDULE_BATCHES_H

#include "Schedule/TeamView.h"

namespace culoom {

/// Whether lanes that are \p Step elements apart still share cache lines.
bool isSmallStride(const std::optional<Poly> &Step);

/// The elements that a thread of \p Team can load before several iterations of
/// \p Shared, and store after them.
std::vector<BatchedAccess> findBatches(Classification &Nests,
                                       const TeamView &Team,
                                       const SharedLoop &Shared,
                                       const Exemptions &Exempt,
                                       std::vector<Check> &Checks);

/// The stores of the grid's scan \p Scanned that may wait until a warp has run
/// several iterations.
AccessGroup findStagedStores(const Region &R, const Kernel &K,
                             const SharedLoop &Scanned);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_SCHEDULE_BATCHES_H
