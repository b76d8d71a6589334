//===- Generated.h - Generated text in the user's file ----------*- C++ -*-===//
//
// Generated text stands between marker comments, which carry the format's
// version:
//
//   // culoom-begin(1): a remark          // culoom-replaces(1): the directive
//   ...                                   ...
//   // culoom-end                         // culoom-end
//
// A file is always rewritten from its text with those taken out again, so a
// second run changes nothing, and a later release can regenerate it.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_EDIT_GENERATED_H
#define CULOOM_EDIT_GENERATED_H

#include "clang/Tooling/Core/Replacement.h"
#include <map>

namespace clang {
class Decl;
namespace format {
struct FormatStyle;
} // namespace format
} // namespace clang

namespace culoom {

/// A file as the user wrote it.
struct Stripped {
  std::string Text;
  /// The offsets in Text after each cut, and their lines in the whole file.
  std::vector<std::pair<unsigned, unsigned>> Lines;
  /// If the markers are broken: how, and the offset in Text.
  std::string Problem;
  unsigned ProblemOffset = 0;
};
Stripped stripGenerated(llvm::StringRef File);

/// Formats generated text and places it in the main file.
class FileEditor {
public:
  static llvm::Expected<FileEditor> create(const clang::SourceManager &Sources,
                                           llvm::StringRef Path);

  /// Where text goes that is to stand before \p D and its comments.
  clang::SourceLocation placeBefore(const clang::Decl &D) const;

  void insert(clang::SourceLocation At, llvm::StringRef Remark,
              llvm::StringRef Code);
  /// \p Code ends in a word that the next statement continues, such as `else`.
  void replaceDirective(clang::CharSourceRange Range, llvm::StringRef Code);

  llvm::Expected<clang::tooling::Replacements> replacements() const;

private:
  FileEditor(const clang::SourceManager &Sources, llvm::StringRef Path,
             std::shared_ptr<const clang::format::FormatStyle> Style);

  size_t lineStart(size_t Offset) const;
  std::string format(llvm::StringRef Code, llvm::StringRef Indent) const;

  const clang::SourceManager *Sources;
  std::string Path;
  llvm::StringRef Text;
  std::shared_ptr<const clang::format::FormatStyle> Style;
  /// By offset: the length replaced, and the new text.
  std::map<unsigned, std::pair<unsigned, std::string>> Changes;
};

} // namespace culoom

#endif // CULOOM_EDIT_GENERATED_H
