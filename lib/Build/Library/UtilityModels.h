//===- UtilityModels.h - Small standard functions ---------------*- C++ -*-===//
//
// Pairs, and the functions of <utility> and <iterator> that work on references.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_LIBRARY_UTILITYMODELS_H
#define CULOOM_LIB_BUILD_LIBRARY_UTILITYMODELS_H

#include "EvaluatorPart.h"
#include "Library/LibraryCall.h"

namespace culoom::build {

class UtilityModels : public EvaluatorPart {
public:
  explicit UtilityModels(const EvaluatorPart &Parts) : EvaluatorPart(Parts) {}

  /// `std::size(a)` for a C array.
  std::optional<LValue> arraySize(const LibraryCall &Site);
  /// `std::move` and `std::forward`, which nvcc has for the device.
  std::optional<LValue> referenceCast(const LibraryCall &Site);
  /// `std::swap` on scalars and plain structs.
  std::optional<LValue> swapValues(const LibraryCall &Site);
  /// Returns false, before any effect, unless it is a plain `std::pair`'s.
  bool constructPair(const clang::CXXConstructExpr &Construct);
  std::optional<LValue> makePair(const LibraryCall &Site);
  /// `culoom::opaque(x)`, which counts as data, and `culoom::skipTo(first, x)`,
  /// which counts as `first`.
  std::optional<LValue> disguised(const LibraryCall &Site);
  /// `culoom::inParallel()`, which holds wherever the plan runs.
  std::optional<LValue> inParallel(const LibraryCall &Site);

private:
  void passByValue(llvm::ArrayRef<const clang::Expr *> Arguments);
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_LIBRARY_UTILITYMODELS_H
