//===- Provenance.h - Where a token of generated text came from -*- C++ -*-===//
//
// Emitters build text by joining strings. So that the validator can hold each
// copied token against its original, a token carries its origin with it, as a
// tag of control characters just before it. Tags come off when the text is
// placed in a file.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_EDIT_PROVENANCE_H
#define CULOOM_EDIT_PROVENANCE_H

#include "clang/Basic/SourceLocation.h"
#include <string>
#include <vector>

namespace clang {
class Decl;
} // namespace clang

namespace culoom {

/// Makes the next token stand for the token at \p Origin.
std::string tagFor(clang::SourceLocation Origin);
/// Makes the next token, which declares a name, stand for \p Original.
std::string tagFor(const clang::Decl &Original);

/// A text without its tags, and what they said.
struct TracedText {
  struct Origin {
    unsigned Offset;
    clang::SourceLocation Loc;

    bool operator==(const Origin &) const = default;
    bool operator<(const Origin &Other) const {
      return std::tie(Offset, Loc) < std::tie(Other.Offset, Other.Loc);
    }
  };

  explicit TracedText(llvm::StringRef Tagged);
  std::string tagged() const;

  std::string Text;
  /// By offset. A token may have several.
  std::vector<Origin> Origins;
};

inline std::string untagged(llvm::StringRef Text) {
  return TracedText(Text).Text;
}

/// The text that both are, with the tags of both.
std::string mergeTags(llvm::StringRef First, llvm::StringRef Second);

} // namespace culoom

#endif // CULOOM_EDIT_PROVENANCE_H
