//===- MacroRecord.h - What macros expanded to ------------------*- C++ -*-===//
//
// The AST has only the result of a macro, and a copy of the user's text has
// only its name. This record relates the two. It tells whether the name still
// means the same where a copy stands, and has the tokens to use if it doesn't.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_EDIT_MACRORECORD_H
#define CULOOM_EDIT_MACRORECORD_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/iterator_range.h"
#include <map>
#include <set>
#include <string>
#include <vector>

namespace clang {
class IdentifierInfo;
class MacroInfo;
class Preprocessor;
} // namespace clang

namespace culoom {

/// What the macros in the user's files expanded to.
class MacroRecord {
public:
  struct Expansion {
    clang::SourceLocation End;
    std::vector<std::string> Tokens;
    std::vector<clang::SourceLocation> Locations;
    /// The user's macros that the expansion went through.
    std::vector<
        std::pair<const clang::IdentifierInfo *, const clang::MacroInfo *>>
        Definitions;
    /// Whether another compiler might give other tokens.
    bool UsesSystemMacros = false;
  };

  /// An `#if` or `#elif` that was evaluated.
  struct Test {
    clang::SourceLocation Loc;
    std::string Condition;
    bool Holds;
    /// The `#if`, and its `#endif`.
    clang::SourceRange Whole;
  };

  /// Starts to record. This must outlive the parse.
  explicit MacroRecord(clang::Preprocessor &PP);
  MacroRecord(const MacroRecord &) = delete;

  /// The outermost expansions that start in a range of one file.
  auto within(clang::SourceLocation Begin, clang::SourceLocation End) const {
    return llvm::make_range(Expansions.lower_bound(Begin),
                            Expansions.lower_bound(End));
  }

  /// The outermost expansion whose text holds \p Loc, if there is one.
  const Expansion *around(clang::SourceLocation Loc) const;
  /// Whether the user's macros in \p Whole have the same definitions at \p Loc.
  bool holdsAt(const Expansion &Whole, clang::SourceLocation Loc) const;
  /// As above, for the expansion that \p Token comes from. True if there is
  /// none.
  bool holdsAt(clang::SourceLocation Token, clang::SourceLocation Loc) const;

  /// The definition of \p Name at \p Loc, if it is a macro of the user's there.
  const clang::MacroInfo *usersMacroAt(llvm::StringRef Name,
                                       clang::SourceLocation Loc) const;
  /// The user's macros that are defined at \p Loc.
  std::vector<std::string> definedAt(clang::SourceLocation Loc) const;

  /// Conditions for a static_assert at \p At, that the user's macros in \p
  /// Analyzed still expand as they did. Expansions that start in \p Free are
  /// left unchecked.
  std::vector<std::string>
  staticChecks(llvm::ArrayRef<clang::SourceRange> Analyzed,
               const std::set<clang::SourceLocation> &Free,
               clang::SourceLocation At) const;

  clang::Preprocessor &PP;
  std::map<clang::SourceLocation, Expansion> Expansions;
  /// Each token's place in its expansion.
  llvm::DenseMap<clang::SourceLocation, unsigned> Places;
  /// What conditionals left out.
  std::vector<clang::SourceRange> Skipped;
  std::vector<Test> Tests;
  /// Whether the user's files saw `__CUDA_ARCH__`.
  bool IsOfDevice = false;
};

} // namespace culoom

#endif // CULOOM_EDIT_MACRORECORD_H
