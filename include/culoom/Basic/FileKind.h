//===- FileKind.h - What a file's name says about it ------------*- C++ -*-===//

#ifndef CULOOM_BASIC_FILEKIND_H
#define CULOOM_BASIC_FILEKIND_H

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

namespace culoom {

enum class FileKind { Cuda, Host, Header, Other };

inline FileKind kindOfFile(llvm::StringRef Path) {
  return llvm::StringSwitch<FileKind>(llvm::sys::path::extension(Path))
      .Case(".cu", FileKind::Cuda)
      .Cases({".c", ".cc", ".cpp", ".cxx", ".c++", ".C"}, FileKind::Host)
      .Cases({".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".inc",
              ".ipp", ".tpp", ".tcc"},
             FileKind::Header)
      .Default(FileKind::Other);
}

} // namespace culoom

#endif // CULOOM_BASIC_FILEKIND_H
