//===- CallSites.h - Directives that move to callers ------------*- C++ -*-===//
//
// A kernel for `forAll(n, body)` needs the lambda's captures and the caller's
// types, which the helper can't name. So each statement that calls such a
// helper gets a directive of its own, under which the helper is inlined.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_FRONTEND_CALLSITES_H
#define CULOOM_FRONTEND_CALLSITES_H

#include "culoom/Frontend/Directive.h"

namespace clang {
class CallExpr;
class CUDAKernelCallExpr;
class ParmVarDecl;
} // namespace clang

namespace culoom {

/// Whether \p Parameter is a closure, a function object, a function or a
/// `std::function`.
bool isCallable(const clang::ParmVarDecl &Parameter);

/// The number of the directive in \p Found that \p Call reaches, if its callee
/// takes a callable, and has that directive or passes the callable on.
std::optional<unsigned> directiveReachedBy(const clang::CallExpr &Call,
                                           const std::deque<Directive> &Found);

/// What stands before the `<<<`. Unlike IgnoreImpCasts, this stops at a
/// template's parameter.
const clang::Expr *calleeOf(const clang::CUDAKernelCallExpr &Launch);
/// Whether \p Launch names no kernel of its own, as in a helper that takes one.
bool isIndirect(const clang::CUDAKernelCallExpr *Launch);

/// Marks the directives whose functions take callables, and appends one for
/// each statement that calls such a function outside any region. Also appends
/// one at the main file's first mention of a kernel that has `coalesce` in
/// another file, and one at each launch through a pointer in another header.
void addCallSites(clang::ASTContext &Context, std::deque<Directive> &Found);

} // namespace culoom

#endif // CULOOM_FRONTEND_CALLSITES_H
