//===- StatementText.h - Edits to a copy of a region ------------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_DECOMPOSE_STATEMENTTEXT_H
#define CULOOM_LIB_MAPREDUCE_DECOMPOSE_STATEMENTTEXT_H

#include "culoom/Edit/Generated.h"
#include "culoom/Edit/SourceRewriter.h"
#include "culoom/Frontend/Directive.h"

namespace culoom {

/// The tokens of \p S with its semicolon. A macro may hold the semicolon, or
/// more than the statement, and then there is no such range.
std::optional<clang::SourceRange>
rangeWithSemicolon(const clang::Stmt &S, const clang::ASTContext &Context);

/// \p Write gives a block, or if \p S has a rangeWithSemicolon, any statements.
void replaceStatement(const clang::Stmt &S, const clang::ASTContext &Context,
                      SourceRewriter &Text, SourceRewriter::Writer Write);

/// The statements of a block, or \p S itself, with the edits of
/// replaceStatement.
std::string copyStatements(const clang::Stmt &S,
                           const clang::ASTContext &Context,
                           const SourceRewriter &Text);

/// The object of a member access, as an lvalue: `*p` for the `p` of `p->x`.
std::string copyObject(const clang::Expr &Base, const SourceRewriter &Text);

/// What keeps the copy of a function's body from running on into the original.
std::string endOfFunction(const Site &At);

/// Puts \p Text, an `if` statement that holds a copy of the region, in front of
/// the region's own statements.
void writeCopy(const Directive &D, const std::string &Text, FileEditor &Editor);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_DECOMPOSE_STATEMENTTEXT_H
