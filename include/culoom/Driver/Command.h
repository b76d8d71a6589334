//===- Command.h - How one file is compiled ---------------------*- C++ -*-===//

#ifndef CULOOM_DRIVER_COMMAND_H
#define CULOOM_DRIVER_COMMAND_H

#include "culoom/Driver/Flags.h"

namespace culoom::driver {

struct Command {
  /// Absolute, and what relative paths start from.
  std::string Directory;
  std::string File;
  bool IsCuda = true;
  /// Whether the file is a header, whose functions need not all be used.
  bool IsLibrary = false;
  std::vector<Flag> Flags = {};
  /// nvcc, and its -ccbin.
  std::string Compiler = "nvcc", HostCompiler = "";
  /// The `__CUDA_ARCH__` that the user's files see, or 0 for the host's side.
  unsigned Architecture = 0;

  /// Adds flags, which may say whether the file is CUDA.
  void add(llvm::ArrayRef<Argument> Arguments, OtherFlags Others);

  /// The flags for Clang or the host compiler, with those that nvcc takes from
  /// the environment.
  std::vector<std::string> flagsFor(Flag::Reader Program) const;

  /// The file's real path.
  std::string path() const;

  bool operator==(const Command &) const = default;
};

/// Whether \p Word names nvcc, or a wrapper that is named after it.
bool isNvcc(llvm::StringRef Word);

/// The command that makes Clang parse the file's host side as nvcc would.
llvm::Expected<std::vector<std::string>> clangCommand(const Command &Compile);

/// Each `__CUDA_ARCH__` that the command compiles for, in rising order.
std::vector<unsigned> architecturesOf(const Command &Compile);

/// The directory that holds <culoom/runtime.cuh>.
std::string runtimeIncludeDirectory();

/// Whether a directory holds the toolkit's headers, or a copy of CCCL.
bool isNvidias(const llvm::Twine &Directory);

} // namespace culoom::driver

#endif // CULOOM_DRIVER_COMMAND_H
