//===- Patterns.h - The pieces of reduction patterns ------------*- C++ -*-===//

#ifndef CULOOM_LIB_ANALYSIS_REDUCTIONS_PATTERNS_H
#define CULOOM_LIB_ANALYSIS_REDUCTIONS_PATTERNS_H

#include "culoom/Analysis/Reductions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

namespace culoom {

namespace reductions {

/// \p E without parentheses and implicit conversions.
const clang::Expr *bare(const clang::Expr *E);
/// The same, and without the implicit copies of objects.
const clang::Expr *bareObject(const clang::Expr *E);

/// Structural equality of two expressions. An expression with an assignment in
/// it equals nothing.
bool areAlike(const clang::Expr *Left, const clang::Expr *Right);

/// If \p Left is \p Right with \p New in place of \p Old, the places of \p Old
/// in \p Right. Otherwise nothing.
std::vector<const clang::Expr *> placesReplaced(const clang::Expr *Left,
                                                const clang::Expr *Right,
                                                const clang::Expr *Old,
                                                const clang::Expr *New);

/// An operator, a function or a method, applied to two values.
struct Operation {
  /// As a `reduce` clause would name it.
  std::string Name;
  const clang::Expr *Left, *Right;
  /// Set for an infix operator, built in or overloaded.
  std::optional<clang::BinaryOperatorKind> Infix = {};
  /// Whether it is a library's function, and so trusted to mean what it says.
  bool IsLibrary = false;
};
std::optional<Operation> operationIn(const clang::Expr &E,
                                     const clang::ASTContext &Context);

/// The name of the library's free function that \p Call calls, or nothing.
llvm::StringRef libraryName(const clang::CallExpr &Call);

/// An update of \p Target by \p Assignment, of no kind yet.
Update startUpdate(const clang::Expr &Assignment, const clang::Expr &Target);

// The three families of patterns. Each completes \p Form, or gives nothing.

/// Operators.cpp: \p Value is the target and other operands, joined by one
/// associative operator.
std::optional<Update> matchFold(Update Form, const clang::Expr &Value,
                                const clang::ASTContext &Context);
/// \p Op is `+=` or its like.
std::optional<Update> matchCompound(Update Form, const Operation &Op,
                                    const clang::ASTContext &Context);
std::optional<Update> matchIncrement(Update Form);

/// Extrema.cpp: \p Value chooses between the target and a candidate.
std::optional<Update> matchChoice(Update Form, const clang::Expr &Value,
                                  const clang::ASTContext &Context);
std::optional<Update> matchGuardedChoice(const clang::IfStmt &If,
                                         const clang::ASTContext &Context);

/// Asserted.cpp: \p E applies a function that is said or shown to be
/// associative.
std::optional<Update> matchAsserted(const clang::Expr &E,
                                    AssertedReductions Asserted,
                                    const clang::ASTContext &Context);

/// Memberwise.cpp: whether \p Call, on two objects of \p Type, joins each
/// number of one with the same number of the other.
bool isMemberwise(const clang::CallExpr &Call, clang::QualType Type,
                  bool IsInPlace, const clang::ASTContext &Context);

/// Whether \p Type is built in, and has the arithmetic of reals or integers.
inline bool isPlainNumber(clang::QualType Type) {
  return Type->isArithmeticType() && !Type->isAnyComplexType() &&
         !Type->isEnumeralType();
}

} // namespace reductions

} // namespace culoom

#endif // CULOOM_LIB_ANALYSIS_REDUCTIONS_PATTERNS_H
