//===- IteratorEvaluator.h - Iterators and ranges ---------------*- C++ -*-===//
//
// A pointer or a random-access iterator is an array and a position in it.
// Algorithms and range-based loops both reach their elements through one.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_LIBRARY_ITERATOREVALUATOR_H
#define CULOOM_LIB_BUILD_LIBRARY_ITERATOREVALUATOR_H

#include "EvaluatorPart.h"

namespace culoom::build {

struct Iterator {
  /// The array, or the member of a struct that holds the elements.
  LValue At;
  clang::QualType Element;
  /// Text that can be subscripted.
  Pieces Text;
  /// Set if the array is a captured container.
  std::optional<AccessPath> Container = {};
  /// Counted from the array's start, or from At if that is inside an object.
  Poly Position = {};

  bool isInside() const { return At.IsPartial || !At.Path.empty(); }
  /// \p Spelling is the distance with its sign, such as `+ (n)`.
  void advance(const Poly &Distance, const Pieces &Spelling);
};

struct Sequence {
  Iterator Begin;
  Poly Size;
  /// The text for Size.
  Pieces Limit;
};

class IteratorEvaluator : public EvaluatorPart {
public:
  explicit IteratorEvaluator(const EvaluatorPart &Parts)
      : EvaluatorPart(Parts) {}

  /// Evaluates a pointer, or `begin()` or `end()` plus an offset.
  Iterator iterator(const clang::Expr &Argument);
  /// The elements of an array or a container, if they can be subscripted.
  /// \p Path leads to them if they are from outside the region.
  std::optional<Sequence> sequenceOf(const clang::Expr &Range,
                                     const std::optional<AccessPath> &Path);
  /// `From[Index]`, as \p E accesses it.
  LValue elementAt(const Iterator &From, const Poly &Index,
                   const clang::Expr &E);

private:
  std::optional<Sequence> rowAsSequence(const clang::Expr &Range);
  /// `v.begin()` or `std::end(v)`, for a container or an array.
  std::optional<Iterator> boundary(const clang::CallExpr &Call);
};

/// \p E without its conversions to `void *`, and copies of an iterator.
const clang::Expr &stripIteratorCasts(const clang::Expr &E);

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_LIBRARY_ITERATOREVALUATOR_H
