//===- Callers.h - What a function is called with ----------------*- C++
//-*-===//
//
// Guesses from the calls in this unit. Other units may call with anything, so
// no proof may rest on these.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_ANALYSIS_CALLERS_H
#define CULOOM_ANALYSIS_CALLERS_H

#include "clang/AST/Decl.h"

namespace culoom {

/// The largest value that the code in sight gives \p E, if it shows one.
std::optional<int64_t> largestValue(const clang::Expr &E,
                                    const clang::ASTContext &Context);
std::optional<int64_t> largestValue(const clang::VarDecl &Var);

enum class Home {
  Unknown,
  Fixed, ///< A static or automatic array.
  Heap,
  Device ///< Device or managed memory.
};
/// Where the array is that \p Var names or points to.
Home homeOf(const clang::VarDecl &Var);

/// The innermost loop around \p S in \p Function, or null.
const clang::Stmt *loopAround(const clang::Stmt &S,
                              const clang::FunctionDecl &Function);
/// Whether some chain of calls to \p Function stands in a loop.
bool isCalledInLoop(const clang::FunctionDecl &Function);

} // namespace culoom

#endif // CULOOM_ANALYSIS_CALLERS_H
