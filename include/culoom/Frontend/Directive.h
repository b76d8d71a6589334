//===- Directive.h - Directives, bound to the AST ---------------*- C++ -*-===//
//
// The parse stage. While Clang preprocesses, a pragma handler reads each
// directive's clauses and leaves a marker statement. After the parse, binding
// finds the markers in the AST, once for each instantiation.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_FRONTEND_DIRECTIVE_H
#define CULOOM_FRONTEND_DIRECTIVE_H

#include "culoom/Basic/Message.h"
#include "culoom/Basic/UserNames.h"
#include "llvm/ADT/ArrayRef.h"
#include <deque>
#include <optional>

namespace clang {
class ASTContext;
class Decl;
class Expr;
class FunctionDecl;
class Preprocessor;
class Stmt;
} // namespace clang

namespace culoom {

/// A clause as written. What a pass decides by is in Directive's typed fields.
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
    Regroup,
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
  /// Each `p[start:count]` of an extent is three arguments.
  std::vector<std::string> Arguments = {};
  /// Where the arguments start in Site::Expressions, if they are expressions.
  unsigned FirstExpression = 0;
};

/// The argument of `schedule`: the threads that share one output.
enum class ScheduleKind { Thread, Warp, Block, Grid };
/// The argument of `using`.
enum class Remedy { Swap, Tile, Copy };
/// The argument of `target`.
enum class EinsumTarget { Host, Device };

llvm::StringRef nameOf(Clause::Kind Name);
llvm::StringRef nameOf(ScheduleKind Schedule);
llvm::StringRef nameOf(Remedy Which);

/// An expression in a clause. Site::expression gives its AST.
struct ClauseExpr {
  std::string Text;
  unsigned Index;
};

/// One `p` of a `device` clause, or one `p[start:count]` of an `extent` clause.
struct ArrayAssertion {
  struct Section {
    ClauseExpr Start, Count;
  };

  clang::SourceLocation Loc;
  ClauseExpr Pointer;
  /// Absent for `device`.
  std::optional<Section> Extent;
};

/// One `v` of `reduce(f: v, ...)`. Both names are without white space.
struct ReductionAssertion {
  clang::SourceLocation Loc;
  std::string Function, Accumulator;
};

/// A directive in one instantiation of its function.
struct Site {
  const clang::FunctionDecl *Function;
  const clang::Stmt *Body;
  std::vector<const clang::Expr *> Expressions;
  /// The `if` that the directive became. Before a function it is the first
  /// statement of Body, the function's body.
  const clang::Stmt *Marker;

  const clang::Expr *expression(const ClauseExpr &Of) const {
    return Expressions[Of.Index];
  }
  /// The arguments of a clause that holds only expressions.
  llvm::ArrayRef<const clang::Expr *> expressions(const Clause &Of) const {
    return llvm::ArrayRef(Expressions)
        .slice(Of.FirstExpression, Of.Arguments.size());
  }
};

/// The source-level steps that `map_reduce` may take before it plans a region.
/// The driver withdraws a step that makes the region's diagnostics worse.
struct Liberties {
  bool Lowers = false, Inlines = false;
  /// Whether the kernels are made where the function is called.
  bool MovesToCallers = false;

  bool operator==(const Liberties &) const = default;
};

struct Directive {
  enum Kind { MapReduce, Einsum, Warp, Coalesce };

  Kind Name = MapReduce;
  clang::SourceLocation Loc;
  /// The line, the `_Pragma` or the macro that holds it.
  clang::CharSourceRange Range;
  std::vector<Clause> Clauses = {};
  bool IsValid = true;
  /// Whether it is a `map_reduce` before a function's definition.
  bool IsOnFunction = false;
  /// Whether it is a `map_reduce` before a declaration, which must stay in its
  /// block.
  bool IsOnDeclaration = false;
  /// Whether the function's loops call one of its parameters, and whether no
  /// kernel beside the function could serve all the arguments. See CallSites.h.
  bool TakesCallable = false, NeedsCallSites = false;
  /// Set if no pragma stands here: the statement calls a function that takes a
  /// callable, or launches a kernel, and that has the directive with this
  /// number.
  std::optional<unsigned> StandsFor = {};
  /// Whether that statement launches through a pointer, in a header that has
  /// nothing else to do with the kernel.
  bool IsAtPointerLaunch = false;
  /// Whether the result is a build's own copy, so that such headers may change.
  bool IsInCopy = false;
  /// What the rounds of the passes have renamed in its file.
  UserNames *Renamed = nullptr;
  /// Whether an earlier round of the passes wrote it.
  bool IsGenerated = false;
  /// Whether --suggest is trying it, and so wants to know if it would pay.
  bool IsOnTrial = false;
  Liberties Allowed = {};

  std::optional<ScheduleKind> Schedule = {};
  std::optional<Remedy> Using = {};
  EinsumTarget Target = EinsumTarget::Device;
  /// Both in the order of the source.
  std::vector<ArrayAssertion> Arrays = {};
  std::vector<ReductionAssertion> Reductions = {};

  std::vector<Site> Sites = {};
  /// The declarations around it at namespace scope and at file scope.
  const clang::Decl *Outermost = nullptr, *TopLevel = nullptr;

  const Clause *find(Clause::Kind Name) const;
};

llvm::StringRef nameOf(Directive::Kind Name);

/// Makes \p PP parse `#pragma culoom` into \p Found. Both lists must outlive
/// \p PP.
void addPragmaHandler(clang::Preprocessor &PP, std::deque<Directive> &Found,
                      std::vector<Message> &Problems);

/// Finds each directive's statements. A directive with no statement becomes
/// invalid.
void bindDirectives(clang::ASTContext &Context, std::deque<Directive> &Found,
                    std::vector<Message> &Problems);

} // namespace culoom

#endif // CULOOM_FRONTEND_DIRECTIVE_H
