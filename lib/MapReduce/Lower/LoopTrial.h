//===- LoopTrial.h - What the planner would make of one loop ----*- C++ -*-===//
//
// Searches and appends are lowered only where that gives a kernel: not around a
// program's time steps, and not inside a loop that is parallel already.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_LOOPTRIAL_H
#define CULOOM_LIB_MAPREDUCE_LOWER_LOOPTRIAL_H

#include "Lower/Lowering.h"
#include "culoom/Build/Build.h"

namespace culoom {

struct LoopTrial {
  std::unique_ptr<Region> Model;
  /// Whether the loop itself would be shared among threads.
  bool IsKernel = false;

  const Loop &loop() const { return *Model->Root.Repeats; }
  /// Whether each iteration has its own \p Var.
  bool isOwn(const Variable &Var) const {
    return Var.From == Variable::Local && Var.DeclaredAt >= loop().Begin;
  }
};

/// The directive that \p S would have as a subregion, and the options for a
/// model of it that is only analyzed.
Directive directiveOf(const clang::Stmt &S, const Lowering &In);
BuildOptions trialOptions(const clang::Stmt &S, const Lowering &In);

/// The model of \p S, or null. The last two are as for tryLoop.
std::unique_ptr<Region>
tryModel(const clang::Stmt &S, const Lowering &In,
         llvm::ArrayRef<const clang::Stmt *> Exits = {},
         llvm::ArrayRef<const clang::Stmt *> Ignored = {});

/// Plans \p Loop as if its \p Exits were never reached, and its \p Ignored
/// calls did nothing. Nothing if it has no model.
std::optional<LoopTrial>
tryLoop(const clang::Stmt &Loop, const Lowering &In,
        llvm::ArrayRef<const clang::Stmt *> Exits = {},
        llvm::ArrayRef<const clang::Stmt *> Ignored = {});

/// Calls \p Lower on the loops that no kernel would hold, outermost first, and
/// skips the inside of those for which it returns true. Returns whether there
/// is one. Only statements that have a part which \p IsOfInterest are visited.
bool forEachHostLoop(Lowering &In,
                     llvm::function_ref<bool(const clang::Stmt &)> IsOfInterest,
                     llvm::function_ref<bool(const clang::Stmt &)> Lower);

/// The outermost statements in \p Loop that always leave it, or that set a flag
/// on which it is left.
std::vector<const clang::Stmt *> exitsOf(const clang::Stmt &Loop);

/// A loop's header, in a form that other loops can repeat.
struct CountedHeader {
  /// The first is a statement, and the others are expressions.
  std::string Init, Test, Step;
  std::string Counter, Type;
  /// As `long`: the step, and the first value that the counter doesn't take.
  std::string Stride = {}, Limit = {};
  bool Falls = false;
  /// The counter's first value, if the header has one.
  std::string First = {};
  /// For a range-based loop, the declaration of its variable.
  std::string Prologue = {};
};
std::optional<CountedHeader> headerOf(const clang::Stmt &Loop,
                                      const LoopTrial &Trial, Lowering &In);

/// The operands of `a && b && c`, or \p Test alone.
std::vector<const clang::Expr *> conjunctsOf(const clang::Expr &Test);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_LOOPTRIAL_H
