//===- KernelSemantics.h - What blocks and grids share ----------*- C++ -*-===//
//
// Conservative approximation. Nothing is checked before a kernel runs, so its
// model makes no assumptions. Nothing is outlined, so little is refused: what
// the model can't follow is an unknown value, or an access to
// KernelRegion::Memory.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_SEMANTICS_KERNELSEMANTICS_H
#define CULOOM_LIB_BUILD_SEMANTICS_KERNELSEMANTICS_H

#include "Semantics/Semantics.h"
#include "culoom/Analysis/Threads.h"
#include "culoom/Syntax/Control.h"

namespace culoom::build {

class KernelSemantics : public Semantics {
public:
  KernelSemantics(const EvaluatorPart &Parts, KernelRegion &Kernel)
      : Semantics(Parts), Kernel(Kernel) {}

  void enter(const clang::Stmt &) override;
  bool evaluateStatement(const clang::Stmt &S, Node &N) override;
  std::optional<Poly> evaluateConstant(const clang::Expr &E, bool IsMacro,
                                       bool HasName) override;
  std::optional<Value> evaluateValue(const clang::Expr &E) override;
  std::optional<LValue> evaluateLValue(const clang::Expr &E) override;
  std::optional<Value> evaluateLoad(const LValue &From,
                                    clang::QualType Type) override;
  std::optional<LValue> evaluateCall(const clang::CallExpr &Call) override;
  LValue passByReference(const LValue &At,
                         const clang::Expr &Argument) override;
  bool bindMember(const clang::CXXConstructExpr &Made,
                  const clang::CXXCtorInitializer &Initializer) override;
  void finish(const clang::Stmt &) override;
  Poly sizeIn(clang::QualType Type, const Variable &) override;
  LValue unknownElement(const clang::Expr &) override;
  std::optional<Value> evaluateAddress(const LValue &Of) override;
  void redirectPointer(const Loop &, const Variable &Pointer) override;
  void noteRow(LValue &Array, clang::QualType Type) override;
  void noteStatement(const Node &N) override;
  void noteBranch(const clang::Stmt &S, const Poly &Condition) override;

protected:
  Poly bytesIn(clang::QualType Type) const;
  /// Memory that the threads of a block share, or that outlives them.
  LValue staticVariable(const clang::VarDecl &Decl);
  /// Stops tracking a variable that may change through a pointer.
  void markEscaped(const Variable &Var);
  /// Models \p S as writing anywhere in \p Array, or in any memory.
  void touchMemory(const clang::Stmt &S, Variable *Array = nullptr);
  /// Models \p S as writing any memory, and every variable that it names.
  void havoc(const clang::Stmt &S);
  /// A structured binding's names are some memory, which may be \p Init itself.
  void bindStructured(const clang::Expr &Init);
  void assembly(const clang::GCCAsmStmt &Asm);
  Poly threadRank() const;
  /// A member of `threadIdx`, `blockIdx`, `blockDim` or `gridDim`.
  std::optional<Poly> coordinate(const clang::Expr &E);
  void kernelLoop(const clang::Stmt &S, Node &N);
  /// Runs the body and the step once.
  void trip(const LoopParts &Parts, Loop &L, Node &N);
  Poly loopTest(const LoopParts &Parts, const Loop &L);
  /// Evaluates the test and one iteration, which stands for all iterations.
  void anyTrip(const LoopParts &Parts, Loop &L, Node &N);

  /// Makes the atoms for `threadIdx` and `blockIdx`. \p Across is the loop over
  /// threads.
  virtual void addIndices(unsigned Axis, const Loop &Across) = 0;
  /// Evaluates the test, the body and the step of a loop. Returns whether the
  /// state is then exact.
  virtual bool runIterations(const LoopParts &Parts, Loop &L, Node &N) = 0;
  /// A query such as `thread_rank`, on a cooperative group of the given size.
  virtual std::optional<Poly> groupQuery(llvm::StringRef,
                                         std::optional<Integer>) {
    return std::nullopt;
  }
  /// Whether the members of an object are captured as in a host region.
  virtual bool capturesMembersOf(const clang::Expr &) const { return false; }
  /// The kernel's argument, or its member, that an lvalue names or holds a copy
  /// of. Null if any part of the argument may change.
  virtual Variable *argumentAt(const LValue &, const clang::Expr &) {
    return nullptr;
  }
  virtual bool fencesTouchMemory() const { return false; }

  KernelRegion &Kernel;
  std::optional<ThreadEvaluator> Threads;

private:
  /// What made the object whose method is running, or null.
  const clang::CXXConstructExpr *currentObject() const;

  /// The members of each holder, as its constructor last set them.
  std::map<std::pair<const clang::CXXConstructExpr *, const clang::FieldDecl *>,
           LValue>
      Bound;
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_SEMANTICS_KERNELSEMANTICS_H
