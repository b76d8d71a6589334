//===- Inlinable.h - Which calls can be written in place --------*- C++ -*-===//
//
// A callee's statements go just before the statement that calls it, in the same
// block. These tests say when that changes nothing, and when it is of use.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_INLINE_INLINABLE_H
#define CULOOM_LIB_MAPREDUCE_INLINE_INLINABLE_H

#include "clang/AST/Expr.h"

namespace culoom {

/// How a callee's `return` statements can become assignments.
enum class Returns {
  AtEnd,      ///< Only its last statement is one.
  ByBranches, ///< What follows an `if` that returns can become its `else`.
  ByJumps     ///< A `goto` is needed.
};
Returns returnsOf(const clang::FunctionDecl &Callee);

/// Whether \p S has a `return` of its own function.
bool hasReturn(const clang::Stmt &S);
/// Whether no path through \p S reaches its end.
bool alwaysReturns(const clang::Stmt *S);

/// The definition that \p Call runs, if its statements mean the same in the
/// caller.
const clang::FunctionDecl *movableCallee(const clang::CallExpr &Call);

/// Whether \p Callee has a variable or a parameter with a destructor.
bool hasDestructors(const clang::FunctionDecl &Callee);

/// Whether \p Callee has a loop that is worth sharing out.
bool hasLongLoop(const clang::FunctionDecl &Callee);
/// Whether \p Callee both scales and adds to a number that outlives the call,
/// as in `seed = a * seed + c`. Only the region's own text can become a scan.
bool hidesRecurrence(const clang::FunctionDecl &Callee);
/// Whether \p Callee uses algorithms or iterators, which only a region's own
/// text may.
bool needsLowering(const clang::FunctionDecl &Callee);

/// Whether \p E is a variable, or a member of one or of `*this`. It then names
/// the same object whenever it is evaluated.
bool isNamePath(const clang::Expr &E);

/// Whether a function can hold a copy of \p S beside \p S.
bool canStandTwice(const clang::Stmt &S);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_INLINE_INLINABLE_H
