// One translation unit's PTX, loaded on the device.

#ifndef CULOOM_SIM_DEVICE_MODULE_H
#define CULOOM_SIM_DEVICE_MODULE_H

#include "Device/Memory.h"
#include "Device/Program.h"
#include "llvm/ADT/StringMap.h"

namespace culoom::sim {

class Module {
public:
  /// Parses the declarations, and allocates the variables.
  explicit Module(llvm::StringRef Text);

  const ptx::File &file() const { return File; }
  const ptx::Function *function(llvm::StringRef Name) const {
    return Functions.lookup(Name);
  }
  Allocation *variable(llvm::StringRef Name) const {
    return Variables.lookup(Name);
  }
  uint64_t addressOf(const ptx::Function &Function) const;

  /// The address of a function, or of a global or constant variable.
  std::optional<uint64_t> addressOf(llvm::StringRef Name) const;

  /// Decodes a kernel the first time that it is asked for.
  const Program &kernel(llvm::StringRef Name);

  /// Gives every variable its initial value.
  void initialize();

private:
  ptx::File File;
  llvm::StringMap<const ptx::Function *> Functions;
  llvm::StringMap<Allocation *> Variables;
  llvm::StringMap<Program> Kernels;
};

/// The bits of a literal as a value of type \p Ty.
uint64_t literalBits(const ptx::Operand &Literal, Type Ty);

} // namespace culoom::sim

#endif
