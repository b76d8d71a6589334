//===- LoopEvaluator.h - The loops of a host region -------------*- C++ -*-===//
//
// Loop summarization: the body is evaluated once, for an arbitrary iteration.
// The variables that the loop assigns are unknown in it and after it, except
// for its counter and its induction variables. A range-based loop gets a
// counter:
//
//   for (float &v : values) v *= 2;
//   for (long v_index = 0; v_index < values_size; ++v_index)
//     values[v_index] *= 2;
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_LOOPS_LOOPEVALUATOR_H
#define CULOOM_LIB_BUILD_LOOPS_LOOPEVALUATOR_H

#include "EvaluatorPart.h"
#include "clang/AST/StmtCXX.h"
#include <functional>

namespace culoom::build {

/// What each iteration of a loop runs, apart from counting.
struct Trip {
  const clang::Stmt *Body;
  const clang::Expr *TestBefore = nullptr, *TestAfter = nullptr;
  /// The header's whole step, and its parts that don't move the counter.
  const clang::Expr *Step = nullptr;
  std::vector<const clang::Expr *> Steps = {};
  /// Runs first, for example to bind the variable of a range-based loop.
  std::function<void()> Open = [] {};
  /// Runs in place of Body, if the source has no statement for it.
  std::function<void()> Instead = nullptr;
};

class LoopEvaluator : public EvaluatorPart {
public:
  explicit LoopEvaluator(const EvaluatorPart &Parts) : EvaluatorPart(Parts) {}

  /// A `for`, a `while` or a `do`.
  void loop(const clang::Stmt &S, Node &N);
  void rangeLoop(const clang::CXXForRangeStmt &For, Node &N);
  /// Makes \p N a loop from 0 to the result of \p CountTrips, with a new
  /// counter that is named after \p Name. Call repeat() next, for its body.
  Loop &addCountedLoop(const clang::Stmt &S, llvm::StringRef Name, Node &N,
                       llvm::function_ref<Poly(Loop &)> CountTrips);
  /// The text of the header of a loop from addCountedLoop().
  Pieces countedHeader(const Loop &L, const Pieces &TripCount) const;
  /// Evaluates the iterations of \p L, and leaves the state as it is after the
  /// last.
  void repeat(Loop &L, Node &N, const Trip &Parts);

private:
  /// `for (int step : {-1, 1})`.
  void listLoop(const clang::CXXForRangeStmt &For,
                const clang::InitListExpr &List, Node &N);
  /// Makes the header count up to \p Limit, and declare the loop's variable if
  /// that is \p Copied from an element.
  void respellHeader(const clang::CXXForRangeStmt &For, Loop &L,
                     const Pieces &Limit, const std::optional<Pieces> &Copied);
  Loop &openLoop(const clang::Stmt &S, Node &N);
  void runTrip(Loop &L, Node &N, const Trip &Parts);
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_LOOPS_LOOPEVALUATOR_H
