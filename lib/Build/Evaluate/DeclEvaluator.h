//===- DeclEvaluator.h - Local variables and initializers -------*- C++ -*-===//
//
// Each evaluation of a declaration makes a new Variable. A reference makes
// none: it is another name for the lvalue that it is bound to.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_EVALUATE_DECLEVALUATOR_H
#define CULOOM_LIB_BUILD_EVALUATE_DECLEVALUATOR_H

#include "EvaluatorPart.h"
#include "culoom/Syntax/Shadowing.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace culoom::build {

class DeclEvaluator : public EvaluatorPart {
public:
  explicit DeclEvaluator(const EvaluatorPart &Parts) : EvaluatorPart(Parts) {}

  void declare(const clang::VarDecl &Decl);
  /// Binds \p Decl to \p Referent, or makes a variable with the value \p
  /// Initial. Both are null if there is no initializer.
  void initialize(const clang::VarDecl &Decl, const LValue *Referent,
                  const Value *Initial);
  /// A default member initializer stays in its class, so one that needs an edit
  /// is written out: `Pair p{i}` becomes `Pair p{i, usual}`.
  Value aggregate(const clang::InitListExpr &List);
  /// Gives distinct names to the locals of \p Body that hide each other.
  void renameShadowsIn(const clang::Stmt &Body);

  /// Declares a reference to a container or to an object that holds one, if it
  /// is from outside the region, or one of two containers from there.
  bool declareAlias(const clang::DeclStmt &Statement);

private:
  /// `T a[n]`, or a std::vector of numbers that is given its size. Returns
  /// false for any other declaration.
  bool declareSized(const clang::VarDecl &Decl);
  void reserveStack(const Variable &Var);
  /// Whether the accesses from \p Begin on would give the same value at any
  /// time.
  bool isSteadySince(unsigned Begin) const;
  /// A static or constexpr variable on the device needs a constant expression.
  /// One whose initializer isn't that, or no longer is in the output, becomes a
  /// plain `const`. Its initializer made the accesses from \p Begin on.
  void demoteToConst(const clang::VarDecl &Decl, unsigned Begin, bool IsEdited);

  Renaming Shadows;
  /// The constants that aren't constant expressions in the output.
  llvm::SmallPtrSet<const clang::Decl *, 4> Relaxed;
  /// Counts the omitted items of braced lists that need an edit.
  unsigned Unwritten = 0;
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_EVALUATE_DECLEVALUATOR_H
