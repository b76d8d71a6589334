#include "PTX/Lexer.h"
#include "Support/Report.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace culoom::sim::ptx {

static bool isWordCharacter(char C) {
  return isAlnum(C) || C == '_' || C == '$' || C == '%' || C == '.';
}

static bool awaitsExponentSign(StringRef Word) {
  return isDigit(Word[0]) && Word.ends_with_insensitive("e") &&
         Word.drop_back().find_first_not_of("0123456789.") == StringRef::npos;
}

static size_t tokenLength(StringRef Text) {
  if (Text[0] == '"')
    return std::min(Text.find('"', 1), Text.size() - 1) + 1;
  if (!isWordCharacter(Text[0]))
    return 1;
  size_t Length = 1;
  while (Length < Text.size()) {
    char C = Text[Length];
    if (C == '.' && Text[0] == '.')
      break;
    if (C == ':' && Text.substr(Length).starts_with("::"))
      Length += 2;
    else if (isWordCharacter(C) ||
             ((C == '-' || C == '+') &&
              awaitsExponentSign(Text.take_front(Length))))
      ++Length;
    else
      break;
  }
  return Length;
}

void Lexer::advance() {
  while (true) {
    Rest = Rest.drop_while(isSpace);
    if (Rest.starts_with("//"))
      Rest = Rest.substr(Rest.find('\n'));
    else if (Rest.starts_with("/*"))
      Rest = Rest.substr(Rest.find("*/", 2)).substr(2);
    else
      break;
  }
  Token = Rest.take_front(Rest.empty() ? 0 : tokenLength(Rest));
  Rest = Rest.drop_front(Token.size());
}

StringRef Lexer::next() {
  StringRef Taken = Token;
  if (atEnd())
    unexpected();
  advance();
  return Taken;
}

bool Lexer::take(StringRef Wanted) {
  if (Token != Wanted)
    return false;
  advance();
  return true;
}

void Lexer::expect(StringRef Wanted) {
  if (!take(Wanted))
    unexpected();
}

void Lexer::skipLine() {
  Rest = Rest.substr(Rest.find('\n'));
  advance();
}

void Lexer::skipPast(StringRef Last) {
  while (!take(Last))
    next();
}

StringRef Lexer::takeBraces() {
  const char *Begin = Token.end();
  expect("{");
  for (unsigned Depth = 1;;) {
    StringRef Taken = next();
    Depth += Taken == "{";
    if (Taken == "}" && --Depth == 0)
      return StringRef(Begin, Taken.begin() - Begin);
  }
}

void Lexer::unexpected() const {
  if (atEnd())
    unimplemented("PTX that ends early");
  unimplemented("PTX syntax at '" + Token + Rest.split('\n').first + "'");
}

} // namespace culoom::sim::ptx
