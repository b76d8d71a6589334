//===- LinearForms.h - One iteration as a linear function -------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_DEPENDENCES_LINEARFORMS_H
#define CULOOM_LIB_MAPREDUCE_LOWER_DEPENDENCES_LINEARFORMS_H

#include "Lower/Dependences/Candidate.h"

namespace culoom {

/// A value that each iteration computes from the one before.
struct RunningValue {
  /// The scalar or the element that ends up holding it, and for an element the
  /// reads of the one before.
  const Access *Holder;
  AccessGroup Previous = {};
  /// What such a read adds, beside the running value.
  std::function<std::string(const Access &)> Seed = nullptr;
};

/// The statements that compute an iteration's `Factor * value + Offset`, beside
/// the user's.
struct LinearForm {
  /// The type that they compute in, and the two results.
  std::string Number, Factor, Offset;
  /// For the start of the body, and for before each of the user's assignments.
  std::string Declarations;
  std::vector<std::pair<const clang::Stmt *, std::string>> Shadows;
  /// Whether those assignments are all that uses the value, so that their
  /// shadows replace them.
  bool IsUnobserved = false;
  /// The writes that depend on the value.
  AccessGroup Tainted;

  /// What a floating-point factor may be, as text for the start of an
  /// iteration. Nothing if there is no such text, or a constant is out of
  /// range.
  std::optional<std::vector<std::string>> Factors;
  /// Whether those differ between iterations, or read arrays.
  bool Varies = false;
};

/// Nothing unless \p Body, of the perfect nest of \p C, is linear in \p Value.
std::optional<LinearForm> linearFormOf(const Candidate &C, const Node &Body,
                                       const RunningValue &Value);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_DEPENDENCES_LINEARFORMS_H
