//===- Iterators.h - Iterators of contiguous containers ---------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_ITERATORS_H
#define CULOOM_LIB_MAPREDUCE_LOWER_ITERATORS_H

#include "clang/AST/Expr.h"

namespace culoom {

/// The element of a pointer, or of a forward or reverse iterator into
/// contiguous memory. Null for any other type.
clang::QualType elementOfIterator(clang::QualType Type);
/// The element of a C array or of a contiguous container, or null.
clang::QualType elementOfRange(clang::QualType Type);
/// The number of elements of \p Range, as a `long`.
std::string lengthOfRange(const std::string &Range, clang::QualType Type);

/// A call such as `v.begin()`, `v.crend()` or `std::end(a)`.
struct RangeEnd {
  const clang::Expr *Range;
  bool IsEnd, IsReversed;
};
std::optional<RangeEnd> rangeEndOf(const clang::Expr &E);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_ITERATORS_H
