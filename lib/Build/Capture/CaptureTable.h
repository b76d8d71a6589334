//===- CaptureTable.h - Variables, by their keys ----------------*- C++ -*-===//
//
// Closure conversion with scalar replacement of aggregates. An object from
// outside the region isn't copied to the device. Each member that the region or
// a callee uses is captured as a separate variable.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_CAPTURE_CAPTURETABLE_H
#define CULOOM_LIB_BUILD_CAPTURE_CAPTURETABLE_H

#include "EvaluatorPart.h"
#include "culoom/Basic/NameAllocator.h"
#include "clang/AST/StmtCXX.h"
#include <map>
#include <set>
#include <tuple>

namespace culoom::build {

class CaptureTable : public EvaluatorPart {
public:
  explicit CaptureTable(const EvaluatorPart &Parts) : EvaluatorPart(Parts) {}

  /// Appends a variable to the region, whether captured or local.
  Variable &add(const VariableKey &Key);
  /// Forgets the key of a variable that is about to be erased.
  void remove(const Variable &Var);
  /// The latest variable with \p Key, or null.
  Variable *find(const VariableKey &Key) const;
  const VariableKey &keyOf(const Variable *Var) const;
  bool hasPath(const Variable *Var) const;
  const AccessPath &pathOf(const Variable *Var) const;
  void setPath(const Variable &Var, const AccessPath &Path);
  /// The access path of an expression, if it starts outside the region.
  std::optional<AccessPath> pathTo(const clang::Expr &Given);
  /// The same for the range of \p For. If its class's `begin` and `end` only
  /// pass on those of a member, that member is the range.
  std::optional<AccessPath> pathToRange(const clang::CXXForRangeStmt &For);
  /// The variable from outside the region that \p E names, if it names one.
  Variable *capture(const clang::Expr &E);
  Variable *capture(const AccessPath &Path);
  /// Finds or adds a variable, without the checks and the array's sizes that
  /// capture() adds.
  Variable &captureAs(const AccessPath &Path);
  /// A C array's first dimension, which goes by name like any constant.
  Variable &rowCountOf(const Variable &Array);
  /// Notes that \p E is to read as the field of \p Var.
  void mention(Variable &Var, const clang::Expr &E);
  /// How the current body names the field of \p Var, which a callee's locals
  /// may hide.
  std::string fieldText(Variable &Var);
  /// The source text of \p E.
  std::string spell(const clang::Expr &E) const;
  /// An identifier like \p Wanted. It is new to the file, so that no local
  /// hides it, unless it is the variable's original \p Spelling.
  std::string freshName(llvm::StringRef Wanted, llvm::StringRef Spelling);
  /// Whether names mean what they do where the region stands.
  bool isInFunction() const;
  void noteClausePointer(const clang::Expr &E);
  /// Whether a clause names the pointer. It may lead to device memory, so the
  /// host must not follow it.
  bool isClausePointer(const VariableKey &Key) const;
  /// Notes that a lambda captures \p Var by value here.
  void noteLambdaCopy(const Variable &Var, clang::SourceLocation Loc);
  size_t countLambdaCopies() const;
  void truncateLambdaCopies(size_t Count);
  /// Makes the checks that need all of the region's accesses.
  void checkCaptures();

private:
  /// \p IsWritten says that the region's function names the member itself.
  std::optional<AccessPath>
  pathThrough(AccessPath Path, const clang::FieldDecl &Field, bool IsWritten);

  std::map<VariableKey, Variable *> ByKey;
  llvm::DenseMap<const Variable *, VariableKey> Keys;
  std::map<const Variable *, AccessPath> Paths;
  llvm::DenseMap<const Variable *, Variable *> RowCounts;
  std::set<VariableKey> ClausePointers;
  NameAllocator Names;
  /// The variables that lambdas copy, each with the number of earlier accesses.
  std::vector<std::tuple<const Variable *, unsigned, clang::SourceLocation>>
      Copies;
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_CAPTURE_CAPTURETABLE_H
