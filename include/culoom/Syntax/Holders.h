//===- Holders.h - Objects that hold storage ---------------------*- C++
//-*-===//
//
// A holder keeps a reference or a pointer that its constructor is given, as
// CUB's collectives keep their TempStorage:
//
//   struct Exchange {
//     Storage &Room;
//     Exchange(Storage &Given) : Room(Given) {}
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_SYNTAX_HOLDERS_H
#define CULOOM_SYNTAX_HOLDERS_H

#include "clang/AST/ExprCXX.h"

namespace culoom {

/// The initializer that keeps a constructor's parameter in a reference or a
/// pointer, or null.
const clang::CXXCtorInitializer *
bindingOf(const clang::CXXConstructorDecl &Constructor, unsigned Parameter);

/// The `storage` of `storage.Alias()`, if that method only casts `*this` to
/// another type. Otherwise \p E.
const clang::Expr *withoutSelfCast(const clang::Expr *E);

/// The calls whose object is \p Object in \p Body, if nothing else mentions it.
std::optional<std::vector<const clang::CXXMemberCallExpr *>>
callsOn(const clang::VarDecl &Object, const clang::Stmt &Body);

/// What made the object of \p Call, if that is a temporary, or a local variable
/// that only receives calls.
const clang::CXXConstructExpr *
constructionOf(const clang::CXXMemberCallExpr &Call);

/// Whether the methods of its class leave \p Field as the constructor's
/// initializer set it.
bool isSettled(const clang::FieldDecl &Field);

} // namespace culoom

#endif // CULOOM_SYNTAX_HOLDERS_H
