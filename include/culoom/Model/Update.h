//===- Update.h - One statement of a reduction ------------------*- C++ -*-===//

#ifndef CULOOM_MODEL_UPDATE_H
#define CULOOM_MODEL_UPDATE_H

#include "culoom/Model/Poly.h"
#include "culoom/runtime/Contract.h"

namespace clang {
class Expr;
} // namespace clang

namespace culoom {

/// A statement that combines an accumulator, its target, with new values:
/// `sum += x[i]`, or `if (x[i] > best) { best = x[i]; at = i; }`. Whether a
/// loop reduces into the target also depends on the loop's other accesses.
struct Update {
  /// Sum, Product, BitAnd, BitOr, BitXor, All (`&&`), Any (`||`), Minimum and
  /// Maximum. From All on, an operand may go unevaluated or unused. Custom is
  /// associative by a `reduce` clause, by its library's word, or member by
  /// member.
#define CULOOM_ENUMERATOR(Name, Reducer) Name,
  enum Kind { CULOOM_REDUCTION_OPERATORS(CULOOM_ENUMERATOR) Custom };
#undef CULOOM_ENUMERATOR
  /// How a minimum or a maximum chooses, which decides what a NaN does.
  enum Spelling {
    Operator,   ///< Also fmin and fmax, which ignore NaN and either zero.
    Comparison, ///< The candidate is taken when Condition holds.
    Refusal,    ///< The candidate is taken unless Condition holds, so a NaN is.
    ByIndex     ///< `if (x[i] > x[best]) best = i`.
  };

  Kind Op;
  Spelling Form = Operator;
  /// Whether a candidate that ties replaces the accumulator.
  bool LastWins = false;
  const clang::Expr *Target = nullptr;
  /// The assignment to the target.
  const clang::Expr *Assignment = nullptr;
  /// Null if std::min or std::max makes the comparison.
  const clang::Expr *Condition = nullptr;
  /// The new value of a minimum, a maximum or a Custom operation.
  const clang::Expr *Candidate = nullptr;
  /// For ByIndex, the side of the comparison that mentions the target.
  const clang::Expr *Rank = nullptr;
  /// The mentions of the target that are part of the pattern. Any other mention
  /// reads the running value.
  std::vector<const clang::Expr *> Mentions = {};
  /// The other lvalues that are assigned with a candidate, such as its index.
  std::vector<const clang::Expr *> Payload = {};
  /// The t of `s += t`, `s = s + t` and `s = t + s`. Otherwise null.
  const clang::Expr *Term = nullptr;
  /// The a and b of `s = fma(a, b, s)`. Otherwise empty.
  std::vector<const clang::Expr *> FusedFactors = {};
  /// The literal that `n++`, `n += 2` or `n = n + 2` adds. Otherwise 0.
  Integer Growth = 0;
  /// Whether the update's own value is used, as in `out[n++]`.
  bool IsObserved = false;
  /// Whether a Custom operation is also known to be commutative.
  bool Commutes = false;
  /// Why regrouping would change the result, as for an `int` plus a `float`.
  /// Empty for a true reduction.
  std::string Flaw = {};
  /// The statement's range in the region's list of accesses.
  unsigned Begin = 0, End = 0;
};

} // namespace culoom

#endif // CULOOM_MODEL_UPDATE_H
