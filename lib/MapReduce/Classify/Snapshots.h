//===- Snapshots.h - Reads ahead of the writes ------------------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_CLASSIFY_SNAPSHOTS_H
#define CULOOM_LIB_MAPREDUCE_CLASSIFY_SNAPSHOTS_H

#include "Classify/Classify.h"

namespace culoom {

/// The reads in the perfect nest at \p Top that have a carried anti-dependence,
/// and no flow dependence. With \p OnlyLags, only those at a fixed distance
/// from the writes.
std::vector<Snapshot> findSnapshots(Classification &Nests, const Node &Top,
                                    bool OnlyLags, std::vector<Check> &Checks);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_CLASSIFY_SNAPSHOTS_H
