// Splits PTX into tokens, which are slices of the text.

#ifndef CULOOM_SIM_PTX_LEXER_H
#define CULOOM_SIM_PTX_LEXER_H

#include "llvm/ADT/StringRef.h"

namespace culoom::sim::ptx {

/// A token is a string, one punctuation mark, a directive (`.reg`), or a word
/// with all its dotted parts (`ld.global.f32`, `%tid.x`, `1.5e-3`).
class Lexer {
public:
  explicit Lexer(llvm::StringRef Text) : Rest(Text) { advance(); }

  /// The next token, which is empty at the end.
  llvm::StringRef peek() const { return Token; }
  llvm::StringRef next();
  bool atEnd() const { return Token.empty(); }

  bool take(llvm::StringRef Wanted);
  void expect(llvm::StringRef Wanted);

  /// Drops the line that the next token is on.
  void skipLine();
  /// Drops everything up to and including \p Last.
  void skipPast(llvm::StringRef Last);
  /// Takes a group in braces, and returns the text inside them.
  llvm::StringRef takeBraces();

  [[noreturn]] void unexpected() const;

private:
  void advance();

  llvm::StringRef Token;
  llvm::StringRef Rest;
};

} // namespace culoom::sim::ptx

#endif
