//===- Effects.h - What a host expression may touch -------------*- C++ -*-===//
//
// A mod-ref analysis of one full-expression. It names each access that could
// meet an array on the device, and leaves the addresses to the run. Whatever it
// doesn't know is opaque: it may touch, move or free anything.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_DECOMPOSE_EFFECTS_H
#define CULOOM_LIB_MAPREDUCE_DECOMPOSE_EFFECTS_H

#include "Decompose/HostBody.h"
#include "clang/AST/ExprCXX.h"

namespace culoom {

/// What is known of a function of the user's.
struct CalleeSummary {
  /// Whether it touches only the objects that its arguments name, and not what
  /// those point to. The hooks can then stand at the call.
  bool IsShallow = false;
  /// Its clone, if it has one that is of use.
  const HostBody *Clone = nullptr;
};

struct Effects {
  std::vector<Hook> Hooks;
  /// The first part that may do anything. If there is one, the expression must
  /// be suspended, and Hooks has only the calls that go to clones with
  /// subregions.
  const clang::Expr *Opaque = nullptr;
  /// Whether it calls a clone that has subregions.
  bool Launches = false;
};

class EffectAnalysis {
public:
  using Summarizer = std::function<CalleeSummary(const clang::FunctionDecl &)>;

  /// If \p TrustsCaller, the caller of \p Function sees to the objects that it
  /// passes by reference.
  EffectAnalysis(const clang::FunctionDecl &Function, bool TrustsCaller,
                 Summarizer Summarize);

  /// Where the value of a full-expression goes.
  enum Destination { Discarded, Returned, OnlyVariable, OneOfVariables };
  Effects of(const clang::Expr &Full, Destination Goes = Discarded);

  /// The `b` of `std::vector<int> a = b`, or null.
  const clang::Expr *copiedVector(const clang::Expr &Initializer) const;

  /// The clone with subregions that \p E calls for its value, or null.
  const HostBody *launcherOf(const clang::Expr &E);

  /// Where an object may be. Only the last needs a hook.
  enum Reach { Private, Named, Anywhere };
  Reach reachOf(const clang::Expr &Object) const;

private:
  using Arguments = llvm::ArrayRef<const clang::Expr *>;

  Reach reachOfName(const clang::ValueDecl &Named) const;
  Reach reachThrough(const clang::Expr &Pointer) const;
  Reach reachBeforeType(const clang::Expr &Object) const;

  void visit(const clang::Expr &E);
  void visitChildren(const clang::Expr &E);
  void visitUneditable(const clang::Expr &Hidden, const clang::Expr &Use);
  void visitLambda(const clang::LambdaExpr &Lambda);
  void visitTemporary(const clang::Expr &Temporary);
  void visitConstruction(const clang::CXXConstructExpr &Construct);
  void visitCall(const clang::CallExpr &Call);
  void userCall(const clang::CallExpr &Call, const clang::Expr *Object,
                Arguments Given);
  void passToShallow(const clang::FunctionDecl &Callee, Arguments Given);

  // LibraryEffects.cpp. Each returns false if the call is opaque.
  bool libraryFunction(const clang::FunctionDecl &Callee, Arguments Given);
  bool libraryMethod(const clang::CallExpr &Call, const clang::Expr &Object,
                     Arguments Given);
  bool libraryConstructor(const clang::CXXConstructExpr &Construct);
  bool assignVector(const clang::CallExpr &Call);
  bool passToLibrary(const clang::FunctionDecl &Callee, Arguments Given,
                     bool AllowsUserTypes);
  bool passContainer(const clang::Expr &Whole, bool IsWritten);

  bool needsHook(const clang::Expr &Object) const;
  void access(const clang::Expr &Object, bool IsWritten);
  /// The same for an object that is passed by reference, and so is accessed
  /// only once all the other arguments have been evaluated.
  void accessLater(const clang::Expr &Object, bool IsWritten);
  void markOpaque(const clang::Expr &E);

  const clang::FunctionDecl &Function;
  const clang::ASTContext &Context;
  const bool TrustsCaller;
  Summarizer Summarize;

  /// The state of the current full-expression.
  struct Progress {
    Effects Found;
    const clang::Expr *Top = nullptr;
    /// The temporary that lives on in a variable.
    const clang::Expr *Kept = nullptr;
    /// Whether that variable's guard comes next.
    bool IsGuarded = false;
    /// A part that a launch in the same expression would make wrong: a hook
    /// that comes before its access, or a temporary that the launch may cache.
    const clang::Expr *Fragile = nullptr;
  } Now;
};

/// Whether \p Call can be written as a plain call, with its object and its
/// default arguments among the others. Those are evaluated in no fixed order.
bool canRedirect(const clang::CallExpr &Call, const clang::Expr *Object,
                 llvm::ArrayRef<const clang::Expr *> Given);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_DECOMPOSE_EFFECTS_H
