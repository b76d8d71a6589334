//===- Purity.h - Whether code may move or repeat ---------------*- C++ -*-===//

#ifndef CULOOM_SYNTAX_PURITY_H
#define CULOOM_SYNTAX_PURITY_H

#include "clang/AST/Expr.h"

namespace culoom {

/// Whether \p S changes nothing but its own locals. Called functions are
/// followed. A library's function is known by its signature.
bool isPure(const clang::Stmt &S);

/// Whether \p E reads an element of an array or a container, follows a pointer
/// other than `this`, or calls a function of the user's.
bool readsMemory(const clang::Expr &E);

/// How often \p S names \p Named.
unsigned countMentions(const clang::Stmt &S, const clang::ValueDecl &Named);

/// The variable that \p E names, whatever conversions and copies surround it.
const clang::VarDecl *variableIn(const clang::Expr &E);

/// \p E without the conversions, copies, temporaries and parentheses around it.
const clang::Expr &asWritten(const clang::Expr &E);

/// Whether two expressions are the same, token for token and name for name.
bool areIdentical(const clang::Expr &Left, const clang::Expr &Right,
                  const clang::ASTContext &Context);

} // namespace culoom

#endif // CULOOM_SYNTAX_PURITY_H
