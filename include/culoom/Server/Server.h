//===- Server.h - The language server ---------------------------*- C++ -*-===//

#ifndef CULOOM_SERVER_SERVER_H
#define CULOOM_SERVER_SERVER_H

#include "culoom/Driver/Flags.h"

namespace culoom::driver {

/// Serves on standard input and output, and returns the exit status. \p Build
/// holds the database for all files, or is empty. \p Extra goes after its
/// flags.
int serve(llvm::ArrayRef<Argument> Extra, llvm::StringRef Build,
          llvm::StringRef Version, int ClientProcess);

} // namespace culoom::driver

#endif // CULOOM_SERVER_SERVER_H
