//===- Parallelism.h - Loop-carried dependences, and promotion --*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_CLASSIFY_PARALLELISM_H
#define CULOOM_LIB_MAPREDUCE_CLASSIFY_PARALLELISM_H

#include "Classify/Classify.h"

namespace culoom {

/// The accesses whose loop-carried dependences a pattern has already removed.
struct Exemptions {
  /// Elements that are in registers, and so count as scalars.
  std::vector<PromotedScalar> Promotions = {};
  /// Accumulators that are combined further out.
  std::vector<Accumulator> Totals = {};
  /// Accesses that are atomic, privatized, or part of a scan.
  llvm::SmallPtrSet<const Access *, 8> Accesses = {};

  void add(llvm::ArrayRef<Histogram> Histograms) {
    for (const Histogram &Each : Histograms)
      Accesses.insert_range(Each.Accesses);
  }
  void add(llvm::ArrayRef<Snapshot> Snapshots) {
    for (const Snapshot &Each : Snapshots)
      Accesses.insert_range(Each.Reads);
  }
};

// A query covers one run of Scope, and one iteration of each of the Same loops.
// If it finds no dependence, it adds what the proof rests on to Checks.

/// A dependence among \p Accesses that \p Across carries.
std::optional<Obstacle>
findConflictAmong(Classification &Nests,
                  llvm::ArrayRef<const Access *> Accesses, const Loop &Across,
                  const Node &Scope, const Nest &Same,
                  std::vector<Check> &Checks);

/// A dependence through any array that the loop \p Across carries.
std::optional<Obstacle> findConflict(Classification &Nests, const Node &Across,
                                     const Node &Scope, const Nest &Same,
                                     const Exemptions &Exempt,
                                     std::vector<Check> &Checks);

/// Whether \p Group has no dependence with any other access in \p Within, so
/// that a copy can stand for its element.
bool isIsolated(Classification &Nests, const AccessGroup &Group,
                const Node &Within, const Node &Scope, const Nest &Same,
                const Exemptions &Exempt, std::vector<Check> &Checks);

/// The elements that can be in a register for one iteration of \p Outputs,
/// which are loops of the nest \p Top. An element is worth it only if one of
/// the statements \p WrittenIn writes it.
std::vector<PromotedScalar>
findPromotions(Classification &Nests, const Node &Top, const Nest &Outputs,
               llvm::ArrayRef<const Node *> WrittenIn, const Exemptions &Exempt,
               std::vector<Check> &Checks);

/// Partitions \p Loops, which are part of one perfect nest, into parallel loops
/// that can all move outwards and in-order loops. Of the patterns, the result
/// lists only the accumulators.
NestInfo findParallelLoops(Classification &Nests, const Nest &Loops,
                           const Node &Scope, const Nest &Same,
                           const Exemptions &Exempt);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_CLASSIFY_PARALLELISM_H
