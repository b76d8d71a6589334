//===- Inliner.h - Calls to the user's functions ----------------*- C++ -*-===//
//
// Inlining: the body of a function, a method or a lambda is evaluated at each
// call, with its parameters bound to the arguments. The body's tree goes into
// Node::Calls. A callee that is given an object from outside the region is
// specialized for that object: see InlinedBody.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_EVALUATE_INLINER_H
#define CULOOM_LIB_BUILD_EVALUATE_INLINER_H

#include "EvaluatorPart.h"
#include "llvm/ADT/StringMap.h"

namespace culoom::build {

class Inliner : public EvaluatorPart {
public:
  explicit Inliner(const EvaluatorPart &Parts) : EvaluatorPart(Parts) {}

  /// Evaluates any call, by the semantics, by a library model or by inlining.
  LValue call(const clang::CallExpr &Call);
  Value construct(const clang::CXXConstructExpr &Construct);
  /// Adds to InlinedBody::Constructions.
  void noteConstruction(const clang::CXXConstructExpr &Construct,
                        Construction How);
  /// A lambda of the region's stays where it is, and sees the variables around
  /// it by reference.
  void declareLambda(const clang::VarDecl &Decl,
                     const clang::LambdaExpr &Lambda);
  void returnStatement(const clang::ReturnStmt &Return);
  /// The object of the method that is being inlined.
  LValue self(const clang::Expr &E);
  /// The calls that are being inlined, outermost first.
  std::vector<const clang::Expr *> openCalls() const;

private:
  /// Refuses a constructor of the host's that can have no device version.
  void checkConstructor(const clang::CXXConstructExpr &Construct);
  LValue invoke(const clang::FunctionDecl &Callee, const clang::Expr *Object,
                llvm::ArrayRef<const clang::Expr *> Arguments,
                const clang::Expr &E);
  /// Whether a lambda from before the region still means what its text says.
  bool admitLambda(const clang::Expr &Object);
  InlinedBody &bodyFor(const Frame &Callee, bool TakesSelf);
  LValue objectOf(const clang::Expr &Object, const clang::Expr &Call);
  /// A library function without a model, which is trusted to touch only its
  /// arguments.
  LValue opaqueCall(const clang::FunctionDecl &Callee, const LValue &This,
                    const clang::Expr *Object,
                    llvm::ArrayRef<const clang::Expr *> Arguments,
                    const clang::Expr &E);

  unsigned InlinedCalls = 0;
  /// InlinedBody::Specialization, for each binding of objects to parameters.
  llvm::StringMap<unsigned> Specializations{{"", 0}};
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_EVALUATE_INLINER_H
