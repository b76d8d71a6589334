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

#include "culoom/Edit/Provenance.h"
#include "llvm/Support/Error.h"
#include <map>
#include <memory>
#include <set>

namespace clang {
class CompoundStmt;
class Decl;
class SourceManager;
namespace format {
struct FormatStyle;
} // namespace format
} // namespace clang

namespace culoom {

class MacroRecord;

inline constexpr llvm::StringRef MarkerStart = "// culoom-",
                                 BeginMarker = "// culoom-begin(",
                                 EndMarker = "// culoom-end";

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

/// A TextEdit as it goes into the file.
struct FileChange {
  unsigned Offset, Length;
  TracedText New;
};

/// Formats generated text and places it in one file.
class FileEditor {
public:
  /// \p Path finds the file's `.clang-format`. Without a path the text is left
  /// unformatted, which saves time in a dry run.
  static llvm::Expected<FileEditor> create(const MacroRecord &Macros,
                                           clang::FileID File,
                                           std::optional<llvm::StringRef> Path);

  /// Where text goes that is to stand before \p D and its comments.
  clang::SourceLocation placeBefore(const clang::Decl &D) const;

  void insert(clang::SourceLocation At, llvm::StringRef Remark,
              llvm::StringRef Code);
  /// Inserts \p Code before the first statement of \p Block.
  void insertInBlock(const clang::CompoundStmt &Block, llvm::StringRef Remark,
                     llvm::StringRef Code);
  /// Inserts \p Code, with C++ linkage, before \p Outermost, and includes the
  /// runtime's \p Headers before \p TopLevel. These are the declarations around
  /// a directive at namespace scope and at file scope.
  void define(const clang::Decl &Outermost, const clang::Decl &TopLevel,
              llvm::ArrayRef<llvm::StringRef> Headers, llvm::StringRef Remark,
              std::string Code);
  /// \p Code may end in a word that the next statement continues, such as
  /// `else`. Any text will do for a directive, if its lines can be joined.
  void replaceDirective(clang::CharSourceRange Range, llvm::StringRef Code);

  /// Inserts \p Code, indented alike, before the statement at \p At.
  void insertBefore(clang::SourceLocation At, llvm::StringRef Remark,
                    llvm::StringRef Code);
  /// Inserts \p Code after the token at \p Last, and any comment on its line.
  void insertAfter(clang::SourceLocation Last, llvm::StringRef Remark,
                   llvm::StringRef Code);
  /// Replaces statements that lie between markers already.
  void replaceGenerated(clang::SourceRange Tokens, llvm::StringRef Code);

  /// An edit that leaves no marker, and so is made only once. Insertions at one
  /// place keep their order.
  void edit(const TextEdit &Change);

  /// The changes, by offset. Fails if two overlap.
  llvm::Expected<std::vector<FileChange>> changes() const;

  /// Whether \p Header must be included at \p At, which the caller then does.
  bool claimInclude(clang::SourceLocation At, llvm::StringRef Header);

private:
  FileEditor(const MacroRecord &Macros, clang::FileID File,
             std::shared_ptr<const clang::format::FormatStyle> Style);

  size_t aboveComments(size_t Offset) const;
  size_t afterToken(clang::SourceLocation Last) const;
  llvm::StringRef indentAt(size_t Offset) const;
  bool isIncludedAbove(size_t Offset, llvm::StringRef Header) const;
  void insertAt(size_t Offset, llvm::StringRef Remark, llvm::StringRef Code,
                llvm::StringRef Indent);
  std::string format(llvm::StringRef Code, llvm::StringRef Indent) const;
  std::string shielded(llvm::StringRef Code, unsigned Offset) const;
  void add(const TextEdit &Change);

  const MacroRecord *Macros;
  const clang::SourceManager *Sources;
  clang::FileID File;
  llvm::StringRef Text;
  std::shared_ptr<const clang::format::FormatStyle> Style;
  /// The file's semicolons and braces, after which a declaration may start.
  mutable std::vector<clang::SourceLocation> Starts;
  /// By offset: the length replaced, and the new text.
  std::map<unsigned, std::pair<unsigned, std::string>> Changes;
  /// Each declaration may be under another #if, so each gets its headers.
  /// Where each of the runtime's headers is known to be in force.
  std::map<std::string, std::vector<clang::SourceLocation>> Included;
};

/// The lines that include <culoom/Header>, out of reach of the user's macros at
/// \p At.
std::string includeRuntime(const MacroRecord &Macros, clang::SourceLocation At,
                           llvm::StringRef Header);

/// \p Code, which is to stand at \p At, with a user's macro undefined around
/// each line that uses its name for something else.
std::string shieldFromMacros(llvm::StringRef Code, const MacroRecord &Macros,
                             clang::SourceLocation At);

/// The lines that undefine a macro for a while, and the line that restores it.
std::string hideMacro(llvm::StringRef Name);
std::string restoreMacro(llvm::StringRef Name);

/// \p Code, which is to stand next to \p Beside, outside any `extern "C"`.
/// Templates and overloads need C++ linkage.
std::string withCxxLinkage(const clang::Decl &Beside, const std::string &Code);

} // namespace culoom

#endif // CULOOM_EDIT_GENERATED_H
