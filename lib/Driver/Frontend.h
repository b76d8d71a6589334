//===- Frontend.h - Setting Clang up for a file -----------------*- C++ -*-===//

#ifndef CULOOM_LIB_DRIVER_FRONTEND_H
#define CULOOM_LIB_DRIVER_FRONTEND_H

#include "Preamble.h"
#include "culoom/Driver/Command.h"
#include "culoom/Driver/Draft.h"
#include "clang/Lex/Lexer.h"

namespace clang {
class CompilerInstance;
class DiagnosticConsumer;
} // namespace clang

namespace culoom::driver {

/// A compiler for the command. If there are \p Files, it reads their rewritten
/// text in place of what is on disk, and adds a draft for each other file that
/// names culoom. Diagnostics go to \p Listener, even if this fails. It starts
/// from \p Saved, if there is one.
llvm::Expected<std::unique_ptr<clang::CompilerInstance>>
makeCompiler(const Command &Compile, Drafts *Files,
             clang::DiagnosticConsumer &Listener,
             const Preamble *Saved = nullptr);

/// The absolute name of the user's file that each #include names, by the real
/// path of the including file and the offset of the `#`.
using IncludedNames = std::map<std::pair<std::string, unsigned>, std::string>;
IncludedNames preprocess(const Command &Compile);

/// The tokens of a text that ends in a null character, as they are written.
struct RawTokens {
  explicit RawTokens(llvm::StringRef Text);

  /// Returns false at the end.
  bool next() {
    Raw.LexFromRawLexer(Current);
    return Current.isNot(clang::tok::eof);
  }
  unsigned end() { return Raw.getCurrentBufferOffset(); }
  unsigned begin() { return end() - Current.getLength(); }
  llvm::StringRef spelling() { return Raw.getBuffer().slice(begin(), end()); }

  clang::Lexer Raw;
  clang::Token Current;
};

} // namespace culoom::driver

#endif // CULOOM_LIB_DRIVER_FRONTEND_H
