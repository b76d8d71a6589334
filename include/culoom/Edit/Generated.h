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
#include <set>

namespace clang {
class Decl;
namespace format {
struct FormatStyle;
} // namespace format
} // namespace clang

namespace culoom {

class MacroRecord;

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

/// New text for a range of a file, with line feeds for line ends.
struct TextEdit {
  unsigned Offset, Length;
  std::string Text;
};

/// Formats generated text and places it in one file.
class FileEditor {
public:
  static llvm::Expected<FileEditor> create(const clang::SourceManager &Sources,
                                           clang::FileID File,
                                           llvm::StringRef Path);

  /// Where text goes that is to stand before \p D and its comments.
  clang::SourceLocation placeBefore(const clang::Decl &D) const;

  void insert(clang::SourceLocation At, llvm::StringRef Remark,
              llvm::StringRef Code);
  /// Inserts \p Code, with C++ linkage, before \p Outermost, and includes the
  /// runtime's \p Header before
  /// \p TopLevel. Those are the declarations around a directive at namespace
  /// scope and at file scope.
  void define(const clang::Decl &Outermost, const clang::Decl &TopLevel,
              const MacroRecord &Macros, llvm::StringRef Header,
              llvm::StringRef Remark, std::string Code);
  /// \p Code may end in a word that the next statement continues, such as
  /// `else`. Any text will do for a directive, if its lines can be joined.
  void replaceDirective(clang::CharSourceRange Range, llvm::StringRef Code);

  /// An edit that leaves no marker, and so is made only once. Insertions at one
  /// place keep their order.
  void edit(const TextEdit &Change);

  llvm::Expected<clang::tooling::Replacements> replacements() const;

private:
  FileEditor(const clang::SourceManager &Sources, clang::FileID File,
             llvm::StringRef Path,
             std::shared_ptr<const clang::format::FormatStyle> Style);

  size_t lineStart(size_t Offset) const;
  std::string format(llvm::StringRef Code, llvm::StringRef Indent) const;

  const clang::SourceManager *Sources;
  clang::FileID File;
  std::string Path;
  llvm::StringRef Text;
  std::shared_ptr<const clang::format::FormatStyle> Style;
  /// By offset: the length replaced, and the new text.
  std::map<unsigned, std::pair<unsigned, std::string>> Changes;
  /// Each declaration may be under another #if, so each gets its headers.
  std::set<std::pair<const clang::Decl *, std::string>> Included;
};

/// The lines that include <culoom/Header>, out of reach of the user's macros at
/// \p At.
std::string includeRuntime(const MacroRecord &Macros, clang::SourceLocation At,
                           llvm::StringRef Header);

} // namespace culoom

#endif // CULOOM_EDIT_GENERATED_H
