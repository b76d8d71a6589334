//===- Candidate.h - A loop that a dependence keeps in order ----*- C++ -*-===//
//
// Each transformation proves itself on the region's model, and proposes new
// text for one loop.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_DEPENDENCES_CANDIDATE_H
#define CULOOM_LIB_MAPREDUCE_LOWER_DEPENDENCES_CANDIDATE_H

#include "Classify/Classify.h"
#include "Lower/Lowering.h"
#include "Plan/Program.h"

namespace culoom {

struct Candidate {
  Lowering &In;
  Classification &Nests;
  const Region &R;
  const Node &N;

  const Loop &loop() const { return *N.Repeats; }
  /// The loop, with \p Body in the place of the body of \p Innermost.
  std::string withBody(const Node &Innermost, const std::string &Body) const;
};

struct Replacement {
  std::string Statements;
  /// Whether they are right even if arrays overlap. If not, the in-order path
  /// keeps the loop.
  bool IsAlwaysRight = false;
  /// Statements for before the choice between the two, what the choice
  /// requires, and what its failure means.
  std::string Before = {}, Requires = "true", Otherwise = {};
  /// The running values that `culoom::then` updates, and the counters of the
  /// loops that are proved independent.
  std::vector<std::string> Reduced = {}, Independent = {};
};

using Transformation = std::optional<Replacement>(const Candidate &);
Transformation tileWavefront, scanRecurrences, recomputeDelays, separateChains,
    splitIndexSet;

/// Puts neighbouring statements that are to share a launch into a block.
/// Returns whether there are any.
bool groupSmallKernels(const Region &R, const ProgramNode &Step, Lowering &In);

/// The constant distance in iterations from \p Write to a later \p Read of its
/// element, or 0.
Integer distanceOf(const Access &Write, const Access &Read, const Candidate &C);

/// The headers of the loops that take every \p Distance-th iteration, if they
/// may run one after the other. Each starts at the variable \p First.
std::optional<std::string> chainHeader(const Candidate &C, Integer Distance,
                                       const std::string &First);
/// Assertions of the named constants on which distanceOf may rest.
std::string pinDistances(const Candidate &C);

/// Up to this many chains, each is a scan of its own.
inline constexpr Integer FewChains = 4;

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_DEPENDENCES_CANDIDATE_H
