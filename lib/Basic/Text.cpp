//===- Text.cpp - Helpers for source text ---------------------------------===//

#include "culoom/Basic/Text.h"

using namespace llvm;

std::string culoom::replaceAll(StringRef Text, StringRef Old, StringRef New) {
  return join(to_vector(split(Text, Old)), New);
}

std::string culoom::disjunction(ArrayRef<std::string> Conditions) {
  return Conditions.size() == 1 ? Conditions[0]
                                : "(" + join(Conditions, ") || (") + ")";
}

size_t culoom::lineStart(StringRef Text, size_t Offset) {
  constexpr StringRef ByteOrderMark = "\xEF\xBB\xBF";
  return std::max(Text.rfind('\n', Offset) + 1,
                  Text.starts_with(ByteOrderMark) ? ByteOrderMark.size() : 0);
}

std::string culoom::withLineEndsOf(StringRef File, StringRef Lines) {
  return replaceAll(Lines, "\n", File.detectEOL() == "\r\n" ? "\r\n" : "\n");
}

std::string culoom::inWords(llvm::ArrayRef<std::string> Items) {
  return Items.size() < 2
             ? llvm::join(Items, "")
             : llvm::join(Items.drop_back(), ", ") + " and " + Items.back();
}
