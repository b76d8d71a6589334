//===- Lowering.h - One source-level step on one region ---------*- C++ -*-===//
//
// A kernel's teams, tiles and fusion work on plain loops in the region's own
// text. So whatever stands for such a loop is first written out as one. Each
// step edits a copy of the region, which keeps the directive and is parsed
// again. Run in order, the copy computes what the original does.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_LOWERING_H
#define CULOOM_LIB_MAPREDUCE_LOWER_LOWERING_H

#include "culoom/Basic/NameAllocator.h"
#include "culoom/Edit/SourceRewriter.h"
#include "culoom/Frontend/Directive.h"
#include "clang/AST/Expr.h"

namespace culoom {

/// What a step works on: one instantiation of a region.
class Lowering {
public:
  Lowering(const Directive &D, const Site &At,
           const std::deque<Directive> &InUnit, const MacroRecord &Macros,
           NameAllocator Names, NameAllocator &FileNames);

  /// A local name that the unit doesn't spell.
  std::string fresh(const std::string &Stem);
  /// The same for a name at namespace scope.
  std::string freshGlobal(const std::string &Stem);
  /// \p Type where the region stands, if it can be named there.
  std::optional<std::string> spell(clang::QualType Type) const;
  std::string copy(const clang::Stmt &S) const {
    return Text.copy(S.getSourceRange());
  }
  /// Replaces \p S by a block of \p Statements.
  void replaceByBlock(const clang::Stmt &S, const std::string &Statements);

  /// Whether \p S is the whole region, and an expression, a declaration or a
  /// `return`. The directive then goes only to the loops that come out of it.
  bool isLoneStatement(const clang::Stmt &S) const;
  /// \p Statement under the directive, which the region as a whole then lacks.
  std::string underDirective(const std::string &Statement,
                             const std::string &Clauses = "",
                             bool KeepsIndependent = true);
  /// The region's new text.
  std::string result() const;

  const Directive &D;
  const Site &At;
  const std::deque<Directive> &InUnit;
  const MacroRecord &Macros;
  clang::ASTContext &Context;
  SourceRewriter Text;
  NameAllocator Names;

  /// Statements for before the directive, and clauses to add to it.
  std::string Before, Clauses;
  /// Text for before the function, and whether that needs <culoom/loops.cuh>.
  std::string Definitions;
  bool UsesRuntime = false;
  std::vector<Message> Messages;

private:
  NameAllocator &FileNames;
  bool HasPlacedDirective = false;
};

/// Returns whether it changed the region.
using LoweringStep = bool(Lowering &);

/// The line of \p D, written from its clauses. \p Rename edits their arguments.
std::string
printDirective(const Directive &D, bool KeepsIndependent,
               llvm::function_ref<std::string(llvm::StringRef)> Rename);

/// \p Expression, in parentheses unless it is a name, a number or a postfix
/// expression.
std::string parenthesized(const std::string &Expression);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_LOWERING_H
