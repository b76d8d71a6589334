//===- LValueEvaluator.h - Lvalues and accesses -----------------*- C++ -*-===//
//
// An lvalue is resolved to a variable, a linearized offset and a path of
// members. Each load and store appends an Access. Stores to scalars are
// forwarded to later loads; an array's elements are unknown values.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_EVALUATE_LVALUEEVALUATOR_H
#define CULOOM_LIB_BUILD_EVALUATE_LVALUEEVALUATOR_H

#include "EvaluatorPart.h"

namespace culoom::build {

class LValueEvaluator : public EvaluatorPart {
public:
  explicit LValueEvaluator(const EvaluatorPart &Parts) : EvaluatorPart(Parts) {}

  /// What \p E names. A prvalue gives a temporary.
  LValue lvalue(const clang::Expr *E);
  /// Like lvalue(), but doesn't set LValue::Origin.
  LValue locate(const clang::Expr *E);
  LValue member(const clang::MemberExpr &Member);
  /// `Pointer[Index]`, with the type of \p E.
  LValue element(const Value &Pointer, const Poly &Index, const clang::Expr &E);
  /// `&Of`.
  Value address(const LValue &Of, const clang::Expr &E);
  Value load(const LValue &From, const clang::Expr &E);
  /// \p E is the lvalue and \p Writer the assignment. Both are null for an
  /// initialization.
  void store(const LValue &Into, const Value &Given, const clang::Expr *E,
             const clang::Expr *Writer);
  /// Appends an access, and leaves the state unchanged.
  Access &record(const LValue &At, bool IsWrite, const clang::Expr *E);
  /// An access that \p Call makes, and that no expression names.
  void touch(const LValue &At, bool IsWrite, clang::QualType Type,
             const clang::CallExpr &Call);

private:
  Poly partOf(const Poly &Whole, const LValue &From, clang::QualType Type);
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_EVALUATE_LVALUEEVALUATOR_H
