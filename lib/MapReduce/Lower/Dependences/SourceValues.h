//===- SourceValues.h - Values as source text -------------------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_DEPENDENCES_SOURCEVALUES_H
#define CULOOM_LIB_MAPREDUCE_LOWER_DEPENDENCES_SOURCEVALUES_H

#include "Lower/Dependences/Candidate.h"

namespace culoom {

/// C++ in `long` or `bool` for \p Value, at the loop of \p C. Nothing if it
/// rests on data, or on a name that may mean something else there.
std::optional<std::string> spellValue(const Poly &Value, const Candidate &C);

/// The header of a `for` that counts one variable by a constant.
struct PlainHeader {
  std::string Counter, Type;
  /// The first value, with the counter's type, and the test.
  std::string First, Test;
  /// Negative if the counter falls.
  Integer Step;
  /// Whether the test also fails past the end, and the counter is dead after
  /// the loop. Other loops may then take its iterations.
  bool IsDivisible;
};
std::optional<PlainHeader> plainHeaderOf(const Node &N, const Candidate &C);

/// The reads and writes that \p E makes, among those of \p Scope.
AccessGroup accessesIn(const clang::Expr &E, const Node &Scope,
                       const Region &R);

/// Forward substitution: writes an expression of a loop's body so that it can
/// stand at the start of any iteration.
struct Rematerializer {
  const Candidate &C;
  const Node &Body;
  /// The text for a read of a scalar that the loop assigns, or of a counter.
  /// Nothing fails the substitution.
  llvm::function_ref<std::optional<std::string>(const Access &)> Changing;
  /// Set once an expression has read an array.
  bool Loads = false;

  std::optional<std::string> operator()(const clang::Expr &E);
};

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_DEPENDENCES_SOURCEVALUES_H
