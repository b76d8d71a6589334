//===- Callables.h - A name for a callable argument -------------*- C++ -*-===//
//
// A lambda that is passed on gets a name, so that it can be called and then
// inlined. Its copies of variables become variables themselves:
//
//   [scale](float v) { ... }  ->  const auto op_scale = scale;
//                                 auto op = [&](float v) { ... op_scale ... };
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_CALLABLES_H
#define CULOOM_LIB_MAPREDUCE_LOWER_CALLABLES_H

#include "Lower/Lowering.h"

namespace culoom {

struct NamedCallable {
  /// What a call starts with.
  std::string Name;
  /// The copies of captured variables, and the declaration of Name.
  std::string Copies = {}, Declaration = {};
};

/// \p Given is in \p Function, whose text is \p Text. If \p IsCopied, the
/// callee takes it by value. Nothing for a function that only the run decides.
std::optional<NamedCallable>
nameCallable(const clang::Expr &Given, bool IsCopied, const std::string &Stem,
             const clang::FunctionDecl &Function, const SourceRewriter &Text,
             Lowering &In);

/// The function that a call of \p Given runs, if it has only one. For a generic
/// lambda that is the template's text.
const clang::FunctionDecl *functionOf(const clang::Expr &Given);

/// Whether a copy of \p Var, made in \p Scope, equals it until the scope's end.
bool keepsItsValue(const clang::VarDecl &Var, const clang::Stmt &Scope,
                   const clang::FunctionDecl &Function);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_CALLABLES_H
