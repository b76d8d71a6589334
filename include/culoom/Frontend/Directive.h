//===- Directive.h - Directives, bound to the AST ---------------*- C++ -*-===//

#ifndef CULOOM_FRONTEND_DIRECTIVE_H
#define CULOOM_FRONTEND_DIRECTIVE_H

#include "culoom/Basic/Message.h"
#include <deque>

namespace clang {
class ASTContext;
class Decl;
class Expr;
class FunctionDecl;
class Preprocessor;
class Stmt;
} // namespace clang

namespace culoom {

struct Clause {
  enum Kind {
    Async,
    Device,
    Extent,
    If,
    Independent,
    Ordered,
    Schedule,
    Stream,
    Workspace,
    Reduce,
    // Of `einsum`.
    Indices,
    Init,
    Combine,
    Target,
    // Of `warp` and `coalesce`.
    Array,
    Block,
    Width,
    Using
  };

  Kind Name;
  clang::SourceLocation Loc;
  /// As written. Each `p[start:count]` of an extent is three.
  std::vector<std::string> Arguments = {};
  /// Where its arguments start in a Site's, if they are expressions.
  unsigned FirstExpression = 0;
};

llvm::StringRef nameOf(Clause::Kind Name);

/// A directive in one instantiation of its function.
struct Site {
  const clang::FunctionDecl *Function;
  const clang::Stmt *Body;
  std::vector<const clang::Expr *> Expressions;
  /// What the directive itself became. For `coalesce` that is the first
  /// statement
  /// of Body, the kernel's.
  const clang::Stmt *Marker;
};

struct Directive {
  enum Kind { MapReduce, Einsum, Warp, Coalesce };

  Kind Name = MapReduce;
  clang::SourceLocation Loc;
  /// The line, the `_Pragma` or the macro that holds it.
  clang::CharSourceRange Range;
  std::vector<Clause> Clauses = {};
  bool IsValid = true;

  std::vector<Site> Sites = {};
  /// The declarations around it at namespace scope and at file scope.
  const clang::Decl *Outermost = nullptr, *TopLevel = nullptr;

  const Clause *find(Clause::Kind Name) const;
};

/// Makes \p PP parse `#pragma culoom` into \p Found. Both lists must outlive
/// it.
void addPragmaHandler(clang::Preprocessor &PP, std::deque<Directive> &Found,
                      std::vector<Message> &Problems);

/// Finds each directive's statements. Those without any become invalid.
void bindDirectives(clang::ASTContext &Context, std::deque<Directive> &Found,
                    std::vector<Message> &Problems);

} // namespace culoom

#endif // CULOOM_FRONTEND_DIRECTIVE_H
