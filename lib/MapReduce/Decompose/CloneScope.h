//===- CloneScope.h - A callee's names, seen from its caller ----*- C++ -*-===//
//
// A clone is a lambda at the start of the region, so that it sees whatever the
// region does, even in a class that is still being defined. Its body is the
// callee's text. A prologue gives the callee's other names their meanings:
//
//   auto norm_clone = [&](const Vector<float> &self) -> float {
//     using T = float;              // a template's parameter, a member type
//     constexpr int Lanes = 4;      // a constant of the class
//     using ::blas::square;         // a name from the callee's namespace
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_DECOMPOSE_CLONESCOPE_H
#define CULOOM_LIB_MAPREDUCE_DECOMPOSE_CLONESCOPE_H

#include "culoom/Edit/MacroRecord.h"
#include "culoom/Frontend/Directive.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"
#include <variant>

namespace culoom {

struct CloneScope {
  /// The types of the clone's parameters and result. The object of a method has
  /// SelfType, which is otherwise empty.
  std::string SelfType, ReturnType;
  std::vector<std::string> ParameterTypes;
  std::string Prologue;
  /// For each name that the prologue declares, text that can replace it.
  llvm::StringMap<std::string> Meanings;
  /// For each member that the caller may not name, a constant expression for a
  /// pointer to it.
  llvm::MapVector<const clang::ValueDecl *, std::string> Sealed;
};

/// Why a function has no clone.
struct CloneObstacle {
  clang::SourceLocation Loc;
  std::string Reason;
};

/// If \p IsInPlace, the callee's statements are to replace a call, and so the
/// prologue isn't needed.
std::variant<CloneScope, CloneObstacle>
scopeOfClone(const clang::FunctionDecl &Callee, const Directive &D,
             const Site &At, const MacroRecord &Macros, bool IsInPlace = false);

/// \p Type where the region stands, if it can be named there.
std::optional<std::string> spellAtRegion(clang::QualType Type,
                                         const Directive &D, const Site &At,
                                         const MacroRecord &Macros);

/// A constant condition that holds only in the instantiation \p At. Empty if
/// the function is no template, or its parameters can't be named.
std::string instanceCondition(const Directive &D, const Site &At,
                              const MacroRecord &Macros);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_DECOMPOSE_CLONESCOPE_H
