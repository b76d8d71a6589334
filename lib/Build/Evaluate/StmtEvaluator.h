//===- StmtEvaluator.h - Statements and control flow ------------*- C++ -*-===//
//
// If-conversion: both arms of a branch are evaluated, each under its guard, and
// the two states are merged into Select atoms. A jump sets the guard to 0.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_EVALUATE_STMTEVALUATOR_H
#define CULOOM_LIB_BUILD_EVALUATE_STMTEVALUATOR_H

#include "EvaluatorPart.h"

namespace culoom::build {

class StmtEvaluator : public EvaluatorPart {
public:
  explicit StmtEvaluator(const EvaluatorPart &Parts) : EvaluatorPart(Parts) {}

  /// Evaluates \p S, and returns its subtree.
  Node statement(const clang::Stmt *S);
  /// Evaluates a statement that the tree omits, such as the start of a `for`.
  /// Its calls count as the enclosing statement's.
  void statementWithoutNode(const clang::Stmt *S);
  /// Returns a Plain node for the effects of \p Run, with \p S as its source.
  Node synthesize(const clang::Stmt *S, llvm::function_ref<void()> Run);
  /// Evaluates \p E only for its effects.
  void discard(const clang::Expr *E);
  /// Runs \p Then where \p Condition holds and \p Else elsewhere, and merges
  /// the states.
  void fork(const Poly &Condition, llvm::function_ref<void()> Then,
            llvm::function_ref<void()> Else);
  /// Joins \p Then, the state when \p Condition holds, with the present one.
  void merge(const Poly &Condition, const State &Then);
  Value merge(const Poly &Condition, const Value &Then, const Value &Else,
              clang::QualType Type);
  /// Makes unknown all that \p Changer assigns. That is a loop, a switch, or
  /// the step of the loop \p Around.
  void forget(const clang::Stmt *Changer, const clang::Stmt *Around = nullptr);
  /// Whether leaving \p L here skips iterations that the guards still allow.
  /// `if (k > i) break;` skips none: its test holds in all later iterations.
  bool endsVaguely(const Loop &L) const;

private:
  Node startNode(const clang::Stmt *S);
  void dispatch(const clang::Stmt *S, Node &N);
  /// Makes the captures and edits that the text of \p S needs, but leaves it
  /// out of the model.
  void outlineOnly(const clang::Stmt &S);
  /// Whether \p Jump leaves none of the region's outermost loops.
  bool staysWithin(const clang::GotoStmt &Jump) const;
  void branch(const clang::IfStmt &If, Node &N);
  void switchStatement(const clang::SwitchStmt &Switch);
  void jump(const clang::Stmt &S);

  unsigned Depth = 0;
  /// The condition under which the innermost switch has been left by `break`.
  Poly Broken;
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_EVALUATE_STMTEVALUATOR_H
