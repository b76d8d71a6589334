//===- RowModels.h - Vectors in an array ------------------------*- C++ -*-===//
//
// A row keeps its type, so references and parameters may name it. Only its
// methods are respelled, since the table's copy holds a pointer and a size in
// its place:
//
//   grid[i][j] / grid[i].size()
//   culoom::row(grid[i])[j] / culoom::row(grid[i]).size()
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_LIBRARY_ROWMODELS_H
#define CULOOM_LIB_BUILD_LIBRARY_ROWMODELS_H

#include "EvaluatorPart.h"
#include "Library/LibraryCall.h"

namespace culoom::build {

class RowModels : public EvaluatorPart {
public:
  explicit RowModels(const EvaluatorPart &Parts) : EvaluatorPart(Parts) {}

  struct Row {
    Value Start;
    Poly Size;
  };

  /// Evaluates \p E, a vector or a string that is no variable from outside.
  /// Refuses it unless it is an element of an array from there.
  std::optional<Row> row(const clang::Expr &E);
  /// A method of such a row.
  LValue call(const LibraryCall &Site);

private:
  /// `grid[0].size()`, which bounds most loops over a grid's columns. As a
  /// variable of its own, it is known before the launch.
  std::optional<LValue> width(const LibraryCall &Site);
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_LIBRARY_ROWMODELS_H
