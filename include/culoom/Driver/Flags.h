//===- Flags.h - Compiler flags, from nvcc's spelling to Clang's -*- C++
//-*-===//

#ifndef CULOOM_DRIVER_FLAGS_H
#define CULOOM_DRIVER_FLAGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace culoom {

/// Keeps what changes the meaning of the source, in Clang's spelling. Flags
/// that nvcc doesn't have are taken to be Clang's.
llvm::Expected<std::vector<std::string>>
translateFlags(llvm::ArrayRef<std::string> Given);

/// The flags that make Clang parse a CUDA file's host side as nvcc would, with
/// the toolkit of the nvcc on PATH unless \p Translated names another.
llvm::Expected<std::vector<std::string>>
clangCommand(llvm::ArrayRef<std::string> Translated);

/// The directory that holds <culoom/runtime.cuh>.
std::string runtimeIncludeDirectory();

} // namespace culoom

#endif // CULOOM_DRIVER_FLAGS_H
