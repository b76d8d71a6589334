//===- Canonical.h - Small rewrites of syntax -------------------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_CANONICAL_H
#define CULOOM_LIB_MAPREDUCE_LOWER_CANONICAL_H

#include "culoom/Edit/SourceRewriter.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace culoom {

/// Replaces each `if constexpr` in \p S by the arm that this instantiation
/// takes. Returns whether there is one.
bool resolveConstexprIfsIn(const clang::Stmt &S, SourceRewriter &Text,
                           const clang::ASTContext &Context);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_CANONICAL_H
