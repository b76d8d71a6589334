//===- Hoist.h - Calls that become statements -------------------*- C++ -*-===//
//
// A call's loops go just before the statement that makes the call, in the same
// block, and a name for its value replaces it.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_HOIST_H
#define CULOOM_LIB_MAPREDUCE_LOWER_HOIST_H

#include "culoom/Edit/SourceRewriter.h"
#include "clang/AST/Expr.h"

namespace culoom {

/// A call that can run before the rest of its statement.
struct HoistableCall {
  const clang::CallExpr *Call;
  /// Whether the call is the whole statement.
  bool IsAlone = false;
  /// Whether it would overtake reads, so that it must change nothing.
  bool PassesReads = false;
  /// The pure tests that it depends on, each with its outcome.
  std::vector<std::pair<const clang::Expr *, bool>> Guards = {};
};

/// The calls in the expressions that \p S evaluates first and once. A call
/// comes after those in its arguments.
std::vector<HoistableCall> hoistableCalls(const clang::Stmt &S);

/// Returns the statements that go before \p S, and sets \p IsUsedUp if they
/// replace it. \p InLoop says whether a loop of the walk is around it.
using Hoister = llvm::function_ref<std::string(const clang::Stmt &S,
                                               bool InLoop, bool &IsUsedUp)>;

/// Applies \p Hoist to \p S and to the statements in it, innermost first.
void hoistIn(const clang::Stmt *S, bool IsInBlock, SourceRewriter &Text,
             const clang::ASTContext &Context, Hoister Hoist,
             bool InLoop = false);

/// The body of any kind of loop, or null.
const clang::Stmt *bodyOfLoop(const clang::Stmt &S);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_HOIST_H
