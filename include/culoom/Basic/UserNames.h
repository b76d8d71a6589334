//===- UserNames.h - The names that the user knows --------------*- C++ -*-===//
//
// Where a function is written in place, its variable `i` becomes `dot_i`.
// Messages and traces must still say `i`.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_BASIC_USERNAMES_H
#define CULOOM_BASIC_USERNAMES_H

#include "llvm/ADT/StringMap.h"
#include <string>

namespace culoom {

class UserNames {
public:
  void note(llvm::StringRef Generated, llvm::StringRef Own) {
    Originals.try_emplace(Generated, restore(Own));
  }
  /// \p Text, with the user's name for each generated one.
  std::string restore(llvm::StringRef Text) const;

private:
  llvm::StringMap<std::string> Originals;
};

} // namespace culoom

#endif // CULOOM_BASIC_USERNAMES_H
