//===- PassState.h - What a pass's parts share ------------------*- C++ -*-===//

#ifndef CULOOM_LIB_BUILD_PASSSTATE_H
#define CULOOM_LIB_BUILD_PASSSTATE_H

#include "Summary.h"
#include "Values.h"
#include "culoom/Build/Build.h"
#include <map>
#include <tuple>

namespace culoom::build {

class Semantics;

/// A function that is being inlined.
struct Frame {
  const clang::FunctionDecl *Callee;
  /// The scope of its locals.
  VariableKey Key;
  /// The number of loops around the call.
  size_t LoopDepth;
  LValue This = {};
  const clang::Expr *Call = nullptr;
  /// The merged states of the `return` statements so far.
  std::optional<State> Returned = {};
  LValue Result = {};
  InlinedBody *Text = nullptr;
  /// The objects from outside the region that parameters stand for. Null is
  /// `this`.
  std::map<const clang::VarDecl *, AccessPath> Objects = {};
  /// The size of its local variables.
  uint64_t Bytes = 0;
};

/// State that only one part uses is private to that part instead.
struct PassState {
  PassState(Region &R, const clang::FunctionDecl &Function,
            const BuildOptions &Options, Summary &Known)
      : R(R), Function(Function), Options(Options), Known(Known) {}

  Region &R;
  const clang::FunctionDecl &Function;
  const BuildOptions &Options;
  /// From the earlier passes, and from this pass.
  Summary &Known;
  Summary Learned;
  Semantics *Rules = nullptr;
  clang::SourceLocation RegionStart;
  std::optional<Message> Refusal;
  /// Whether a variable was captured in the wrong form. The pass is then
  /// repeated, and its refusal ignored.
  bool HasMisread = false;

  State Now;
  /// The enclosing loops and calls, outermost first.
  std::vector<const Loop *> Loops;
  std::vector<Frame> Frames;
  /// The targets of `break`. Null is a switch.
  std::vector<Loop *> Breakable;
  llvm::DenseMap<const clang::VarDecl *, LValue> Locals;
  /// Those of them that are references to objects from outside the region.
  std::map<const clang::VarDecl *, AccessPath> Aliases;
  /// For each captured pointer, the arrays that it is pointed into. Null is an
  /// unknown one.
  std::map<const Variable *, llvm::SetVector<Variable *>> PointerTargets;
  /// The pointers that are captured once more, with a cast.
  std::vector<std::pair<VariableKey, clang::SourceLocation>> CastPointers;
  /// The text that replaces the variable of a range-based loop.
  llvm::DenseMap<const clang::VarDecl *, Pieces> Elements;
  /// The range of accesses of each loop and switch, for Summary::Writes.
  std::vector<std::tuple<const clang::Stmt *, unsigned, unsigned>> Spans;
  /// Node::Calls of the statement that is being evaluated.
  std::vector<Node> PendingCalls;
  /// Running totals, which tell whether a subexpression needed an edit or used
  /// a field.
  unsigned Edits = 0, FieldUses = 0;

  // The context of the current expression, each set for a scope.

  /// The expression whose value isn't used.
  const clang::Expr *Discarded = nullptr;
  /// The variable whose initializer is being evaluated.
  const clang::VarDecl *Declaring = nullptr;
  /// The innermost default argument or member initializer, and the number of
  /// frames there.
  std::pair<const clang::Expr *, size_t> Default = {};
  /// An argument that a library function takes by reference, and its stand-in
  /// by value.
  const clang::Expr *CopiedArgument = nullptr;
  /// While a reference is being bound, collects LValue::Candidates.
  std::vector<const Variable *> *Referred = nullptr;
  /// The value of each ByIndex target before its loop, and the mentions that
  /// read as that value.
  llvm::DenseMap<const Variable *, Value> Seeds;
  llvm::ArrayRef<const clang::Expr *> SeededMentions;
  /// In a loop's test, wrapping is assumed away.
  bool InLoopTest = false;
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_PASSSTATE_H
