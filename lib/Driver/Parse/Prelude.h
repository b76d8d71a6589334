//===- Prelude.h - What nvcc knows, and Clang doesn't ------------*- C++
//-*-===//

#ifndef CULOOM_LIB_DRIVER_PARSE_PRELUDE_H
#define CULOOM_LIB_DRIVER_PARSE_PRELUDE_H

#include "llvm/ADT/StringRef.h"

namespace clang {
class TagDecl;
} // namespace clang

namespace culoom::driver {

inline constexpr llvm::StringRef PreludePath = "/culoom/prelude.h";

/// A header with what nvcc's implicit headers declare, and Clang's lack.
llvm::StringRef prelude();

/// Lets `__shared__` variables have \p Defined as their type, if it is one that
/// CUDA means for that. nvcc doesn't run its constructor there, and Clang
/// refuses all but an empty one.
void allowInSharedMemory(clang::TagDecl &Defined);

} // namespace culoom::driver

#endif // CULOOM_LIB_DRIVER_PARSE_PRELUDE_H
