//===- Output.h - The forms that a result takes -----------------*- C++ -*-===//

#ifndef CULOOM_DRIVER_OUTPUT_H
#define CULOOM_DRIVER_OUTPUT_H

#include "culoom/Driver/Tree.h"

namespace culoom::driver {

/// Pastes the runtime's headers in place of the lines that include them.
llvm::Error embedRuntime(Revision &Text);

/// Files that have no error, by real path.
using Finished = std::map<std::string, const Revision *>;

/// A unified diff, with paths from the current directory if that holds all the
/// files, and else from \p Root.
llvm::Expected<std::string> makePatch(const Finished &Files,
                                      llvm::StringRef Root);

/// The changes as clang-apply-replacements reads them.
llvm::Expected<std::string> makeFixes(const Finished &Files);

/// Writes into \p Directory a copy of the tree, without its files that aren't
/// finished.
llvm::Error writeMirror(const Tree &Source, const Finished &Files,
                        const std::string &Directory);

} // namespace culoom::driver

#endif // CULOOM_DRIVER_OUTPUT_H
