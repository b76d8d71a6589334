//===- Classify.h - What may run in parallel --------------------*- C++ -*-===//
//
// In:  a region, its dependence analysis and the clauses.
// Out: a LoopInfo for each loop, and on request a NestInfo for each nest.
//
// This stage decides what is legal, and scheduling decides what is fast. The
// other headers of this folder answer the scheduler's narrower questions, such
// as which inner loops are parallel once an element is in a register.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_CLASSIFY_CLASSIFY_H
#define CULOOM_LIB_MAPREDUCE_CLASSIFY_CLASSIFY_H

#include "Plan/Obstacle.h"
#include "Plan/Patterns.h"
#include "Plan/Policy.h"

namespace culoom {

/// Loops that are directly inside one another, with nothing but declarations
/// between them, and whose bounds don't depend on each other.
struct PerfectNest {
  Nest Loops;
  /// For each loop, the declarations in its body before the next loop.
  std::vector<std::vector<const Node *>> Preludes;

  const Node &body() const { return Loops.back()->Children[0]; }
  size_t indexOf(const Node *N) const {
    return llvm::find(Loops, N) - Loops.begin();
  }
  /// The declarations in the loops numbered \p From up to \p To.
  std::vector<const Node *> preludes(size_t From, size_t To = SIZE_MAX) const;
};

/// What a loop's form allows, whatever its body does.
struct LoopInfo {
  /// Why its iterations can't be dealt out to threads.
  std::optional<Obstacle> Unshareable = {};
  /// Why it can't be a kernel's outermost loop. Set if Unshareable is.
  std::optional<Obstacle> Unlaunchable = {};
  /// The perfect nest that it starts. Empty if it is unshareable.
  PerfectNest Whole = {};
};

/// Which loops of a perfect nest can run in parallel, and on what terms.
struct NestInfo {
  /// Both are in the order of the source.
  Nest Parallel = {}, InOrder = {};
  /// Why the first loop of InOrder is there.
  std::optional<Obstacle> Blocker = {};
  /// The patterns without which the parallel loops would carry a dependence.
  std::vector<Accumulator> Accumulators = {};
  std::vector<PromotedScalar> Promotions = {};
  std::vector<Histogram> Histograms = {};
  std::vector<PrivateArray> Borrowed = {};
  std::vector<Check> Checks = {};
  /// Only a nest whose loops are then all parallel has these.
  std::vector<Snapshot> Snapshots = {};
};

/// A region's loops, and what the legality tests need to answer questions.
class Classification {
public:
  const Region &R;
  DependenceAnalysis &Deps;
  const Policy Rules;

  Classification(const Region &R, DependenceAnalysis &Deps, Policy Rules,
                 std::map<const Node *, LoopInfo> Loops)
      : R(R), Deps(Deps), Rules(std::move(Rules)), Loops(std::move(Loops)) {}

  const LoopInfo &loopAt(const Node &N) const { return Loops.at(&N); }
  bool isShareableLoop(const Node &N) const {
    return N.Shape == Node::Repeat && !loopAt(N).Unshareable;
  }
  /// The perfect nest that the shareable loop \p Top starts.
  const PerfectNest &perfectNestAt(const Node &Top) const {
    return loopAt(Top).Whole;
  }

  /// Whether there is a \p Hazard, and the policy doesn't wave it through. The
  /// first such hazard is logged for Plan::Unspeculated. No test reads the log.
  bool forbidsSpeculation(const std::optional<Obstacle> &Hazard);
  const std::optional<Obstacle> &firstHazard() const { return FirstHazard; }

private:
  const std::map<const Node *, LoopInfo> Loops;
  std::optional<Obstacle> FirstHazard;
};

/// \p R and \p Deps must outlive the result.
Classification classify(const Region &R, DependenceAnalysis &Deps,
                        Policy Rules);

/// Classifies the perfect nest at the shareable loop \p Top, within one
/// iteration of the loops around it. This is done on request because the
/// dependence tests share one budget, which the inner nests of a finished
/// kernel must not use up.
NestInfo classifyNest(Classification &Nests, const Node &Top);

/// Classifies every nest, and prints the results.
void print(llvm::raw_ostream &OS, Classification &Nests);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_CLASSIFY_CLASSIFY_H
