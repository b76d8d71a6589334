//===- UserNames.cpp - The names that the user knows ----------------------===//

#include "culoom/Basic/UserNames.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

std::string culoom::UserNames::restore(StringRef Text) const {
  const auto IsInName = [](char Each) {
    return isAlnum(Each) || Each == '_' || !isASCII(Each);
  };
  std::string Result;
  while (!Text.empty()) {
    const StringRef Word =
        IsInName(Text[0]) ? Text.take_while(IsInName) : Text.take_front();
    const auto Found = Originals.find(Word);
    Result += Found == Originals.end() ? Word : StringRef(Found->second);
    Text = Text.drop_front(Word.size());
  }
  return Result;
}
