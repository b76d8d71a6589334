//===- Semantics.h - How host code and kernels differ -----------*- C++ -*-===//
//
// The evaluator knows C++, and asks this interface about all that depends on
// the kind of model: a host region, one block of a kernel, or a whole grid.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_SEMANTICS_SEMANTICS_H
#define CULOOM_LIB_BUILD_SEMANTICS_SEMANTICS_H

#include "EvaluatorPart.h"
#include "Library/LibraryCall.h"

namespace culoom::build {

class Semantics : public EvaluatorPart {
public:
  explicit Semantics(const EvaluatorPart &Parts) : EvaluatorPart(Parts) {}
  virtual ~Semantics() = default;

  /// Whether the text moves to the device. It then needs edits, works on
  /// copies, and may call only what the device has.
  virtual bool isOutlined() const { return false; }
  /// Whether Region::Assumptions are checked, so that the model may add to
  /// them.
  virtual bool hasRunTimeChecks() const { return false; }
  /// Whether a returned const reference is an lvalue, and not a copy.
  virtual bool followsConstReferences() const { return false; }

  /// Called before and after the body is evaluated.
  virtual void enter(const clang::Stmt &Body) = 0;
  virtual void finish(const clang::Stmt &Body) = 0;

  // Each of these gets the first try, and returns false or nothing to leave the
  // construct to the evaluator.
  virtual bool evaluateStatement(const clang::Stmt &S, Node &N) = 0;
  virtual std::optional<Poly> evaluateConstant(const clang::Expr &E,
                                               bool IsMacro, bool HasName) = 0;
  virtual std::optional<Value> evaluateValue(const clang::Expr &) {
    return std::nullopt;
  }
  virtual std::optional<LValue> evaluateLValue(const clang::Expr &) {
    return std::nullopt;
  }
  virtual std::optional<Value> evaluateAddress(const LValue &) {
    return std::nullopt;
  }
  virtual std::optional<Value> evaluateLoad(const LValue &, clang::QualType) {
    return std::nullopt;
  }
  virtual std::optional<LValue> evaluateCall(const clang::CallExpr &) {
    return std::nullopt;
  }
  virtual std::optional<LValue> evaluateLibraryCall(const LibraryCall &) {
    return std::nullopt;
  }

  /// The size of \p Type in the unit of the offsets into \p Array.
  virtual Poly sizeIn(clang::QualType Type, const Variable &Array) = 0;
  /// What \p E names if its pointer leads to no known array.
  virtual LValue unknownElement(const clang::Expr &E) = 0;
  /// What a reference parameter is bound to.
  virtual LValue passByReference(const LValue &At, const clang::Expr &) {
    return At;
  }
  /// Evaluates a member's initializer, and returns true, if the methods are to
  /// see its value.
  virtual bool bindMember(const clang::CXXConstructExpr &,
                          const clang::CXXCtorInitializer &) {
    return false;
  }
  /// Called when \p L assigns \p Pointer an address in another array.
  virtual void redirectPointer(const Loop &L, const Variable &Pointer) = 0;

  /// Called before an lvalue of the given array type is subscripted.
  virtual void noteRow(LValue &, clang::QualType) {}
  virtual void noteStatement(const Node &) {}
  virtual void noteBranch(const clang::Stmt &, const Poly &) {}
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_SEMANTICS_SEMANTICS_H
