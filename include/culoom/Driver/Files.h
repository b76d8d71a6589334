//===- Files.h - Reading and writing the user's files -----------*- C++ -*-===//

#ifndef CULOOM_DRIVER_FILES_H
#define CULOOM_DRIVER_FILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include <optional>

namespace culoom::driver {

/// \p Directory is by default the current one.
std::string absolutePath(const llvm::Twine &Path,
                         llvm::StringRef Directory = "");
/// With no link and no dots, as far as it exists. It identifies a file.
std::string realPath(const llvm::Twine &Path, llvm::StringRef Directory = "");
/// Relative to the current directory, if it lies below that.
std::string shownPath(llvm::StringRef Absolute);
bool isWithin(llvm::StringRef Path, llvm::StringRef Directory);
/// The deepest directory that holds both.
std::string commonDirectory(llvm::StringRef Directory, llvm::StringRef Path);

llvm::Expected<std::string> readFile(llvm::StringRef Path);

/// Replaces the file whole or not at all, and not if it holds \p Text already.
/// It keeps its mode and a link is followed. What isn't a plain file, such as a
/// pipe or "-", is written in place. If the file must hold \p Old and doesn't,
/// that is an error.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Text,
                      std::optional<llvm::StringRef> Old = std::nullopt);

/// What a command prints, on either stream, unless its status is above \p
/// Worst.
llvm::Expected<std::string> outputOf(llvm::ArrayRef<std::string> Words,
                                     int Worst = 0);

} // namespace culoom::driver

#endif // CULOOM_DRIVER_FILES_H
