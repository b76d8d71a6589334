//===- Text.h - Helpers for source text -------------------------*- C++ -*-===//

#ifndef CULOOM_BASIC_TEXT_H
#define CULOOM_BASIC_TEXT_H

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace culoom {

template <class Range, class Printer>
std::string listOf(const Range &Items, Printer Print,
                   llvm::StringRef Between = ", ") {
  return llvm::join(llvm::map_to_vector(Items, Print), Between);
}

/// \p Text with \p New in place of each \p Old.
std::string replaceAll(llvm::StringRef Text, llvm::StringRef Old,
                       llvm::StringRef New);

/// `(a) || (b)`, or just `a` for a single condition.
std::string disjunction(llvm::ArrayRef<std::string> Conditions);

/// `a, b and c`.
std::string inWords(llvm::ArrayRef<std::string> Items);

/// Where the line around \p Offset starts, after any byte order mark.
size_t lineStart(llvm::StringRef Text, size_t Offset);

/// \p Lines with the line ends that \p File has.
std::string withLineEndsOf(llvm::StringRef File, llvm::StringRef Lines);

} // namespace culoom

#endif // CULOOM_BASIC_TEXT_H
