//===- Expander.h - The text of one inlined call ----------------*- C++ -*-===//
//
// The callee's locals get new names. A parameter is replaced by its argument if
// that has the same value throughout, and otherwise becomes a variable.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_INLINE_EXPANDER_H
#define CULOOM_LIB_MAPREDUCE_INLINE_EXPANDER_H

#include "Decompose/CloneScope.h"
#include "Lower/Hoist.h"
#include "Lower/Lowering.h"
#include "culoom/Syntax/Names.h"

namespace culoom {

/// What all the expansions in one instantiation of a region share.
struct Expansions {
  /// Returns the definition to put in place of \p Call, which is in \p S, or
  /// null.
  using Chooser = llvm::function_ref<const clang::FunctionDecl *(
      const clang::CallExpr &Call, const clang::Stmt &S)>;

  Lowering &In;
  Chooser Choose;
  llvm::SmallPtrSet<const clang::CallExpr *, 8> Done = {};
  unsigned Count = 0;
  /// Why the last call that was chosen stays.
  std::optional<CloneObstacle> Obstacle = {};
};

class Expander {
public:
  /// Expands the calls in the region's own text.
  static void run(Expansions &All);

private:
  struct Call {
    const clang::CallExpr &Source;
    const CloneScope &Scope;
    /// The variable of `v = f(v, x)`, or null. It then stands for both the
    /// parameter and the result.
    const clang::VarDecl *Target;
  };

  Expander(Expansions &All, const clang::FunctionDecl &Function,
           const Expander *Outer, SourceRewriter &Text)
      : All(All), In(All.In), Function(Function), Outer(Outer), Text(Text) {}

  void statement(const clang::Stmt *S, bool IsInBlock);
  std::string hoist(const clang::Stmt &S, bool InLoop, bool &IsUsedUp);
  bool isExpanding(const clang::FunctionDecl &Callee) const;
  bool canReachSealed(const clang::CallExpr &Call,
                      const clang::FunctionDecl &Callee,
                      const CloneScope &Scope) const;
  bool isInvariant(const clang::Expr &Object) const;

  // Bindings.cpp
  std::string nameFor(llvm::StringRef Own);
  std::string referenceTo(const clang::ValueDecl &Field,
                          const CloneScope &Scope);
  bool canSubstitute(const clang::ParmVarDecl &Parameter,
                     const clang::Expr &Argument) const;
  std::string bindObject(const clang::Expr *Object, const CloneScope &Scope);
  std::optional<std::string> bindCallable(const clang::ParmVarDecl &Parameter,
                                          const clang::Expr &Argument);
  std::optional<std::string> bindParameters(const Call &From);
  std::string meaningOf(const NameUse &Use, const std::string &Meaning,
                        std::string &Statements);
  std::string editNames(const CloneScope &Scope);
  void editMembers(const CloneScope &Scope);
  std::string renamed(llvm::StringRef Clause) const;

  /// Returns the statements, and sets Value.
  std::optional<std::string> expand(const Call &From);
  void keepDirectives();
  std::string endingInReturn(const Call &From);
  std::string assignment(const clang::ReturnStmt &Return);
  std::string branches(llvm::ArrayRef<const clang::Stmt *> Statements);
  std::string withJumps();

  Expansions &All;
  Lowering &In;
  const clang::FunctionDecl &Function;
  /// The text that holds the call, or null for the region's own.
  const Expander *Outer;
  SourceRewriter &Text;
  /// What the new names start with, and what replaces the call.
  std::string Stem, Value;
  /// An expression for the object of a method.
  std::string Self = "*this";
  std::map<const clang::NamedDecl *, std::string> Renamed, Substituted, Sealed;
  /// Whether Self is from outside the region, and the parameters that are.
  bool HasInvariantSelf = true;
  llvm::SmallPtrSet<const clang::ValueDecl *, 4> Invariant;
  /// The callee's regions, which stay regions at a call site.
  std::vector<std::pair<const Directive *, const clang::Stmt *>> Regions;
};

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_INLINE_EXPANDER_H
