//===- PointerEvaluator.h - Casts, choices and rows -------------*- C++ -*-===//
//
// A pointer's value is an offset into one array. These pointers get an array
// that the source doesn't name:
//
//   (const float *)bytes    the captured pointer, with another type
//   odd ? a : b             a choice: each access through it is one access to
//                           either array, under the condition or its negation
//   table[i]                all of a table's rows, RowPitch apart
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_EVALUATE_POINTEREVALUATOR_H
#define CULOOM_LIB_BUILD_EVALUATE_POINTEREVALUATOR_H

#include "EvaluatorPart.h"
#include <deque>

namespace culoom::build {

class PointerEvaluator : public EvaluatorPart {
public:
  explicit PointerEvaluator(const EvaluatorPart &Parts)
      : EvaluatorPart(Parts) {}

  /// A cast from one pointer type to another.
  Value cast(const clang::CastExpr &Cast);

  /// A pointer that is \p Then if \p Condition holds, and otherwise \p Else.
  std::optional<Value> choose(const Poly &Condition, const Value &Then,
                              const Value &Else);
  bool isChoice(const Variable *Array) const { return Choices.contains(Array); }
  /// Calls \p Visit with each element that \p At may be, under its condition,
  /// and merges the values of \p Type that it returns.
  Value forEachChoice(const LValue &At, clang::QualType Type,
                      llvm::function_ref<Value(const LValue &)> Visit);

  /// Whether \p At is a whole element of an array from outside.
  bool isInTable(const LValue &At) const;
  /// The start of the row that \p At points to or holds. \p Type is a pointer
  /// to the row's elements.
  Value rowOf(const LValue &At, clang::QualType Type);

private:
  struct Choice {
    Poly Condition;
    Value Then, Else;
  };

  /// Gives a captured `void *` the type that the region uses it with.
  bool retype(Variable &Array, clang::QualType Element);
  std::optional<Value> captureCast(const clang::CastExpr &Cast);

  /// They stand for the choices, and are no variables of the region's.
  std::deque<Variable> StandIns;
  llvm::DenseMap<const Variable *, Choice> Choices;
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_EVALUATE_POINTEREVALUATOR_H
