// The kernels and variables that nvcc's start-up code registers.

#ifndef CULOOM_SIM_RUNTIME_REGISTER_H
#define CULOOM_SIM_RUNTIME_REGISTER_H

#include "Device/Module.h"
#include <optional>

namespace culoom::sim {

/// A fat binary, which is not looked into until it is needed.
class Binary {
public:
  explicit Binary(const void *Wrapper) : Wrapper(Wrapper) {}

  Module &load();
  void resetVariables();

private:
  const void *Wrapper;
  std::optional<Module> Loaded;
};

struct Kernel {
  Binary *Source = nullptr;
  const char *Name = nullptr;
  /// From `cudaFuncSetAttribute`.
  std::optional<unsigned> MaxDynamicShared;

  const Program &program() const { return Source->load().kernel(Name); }
};

/// These take what the host knows a kernel or a variable by, and return null if
/// it is none.
Kernel *findKernel(const void *Stub);
Allocation *findVariable(const void *Shadow);

/// Puts kernels' attributes and variables back as they were at the start.
void resetBinaries();

} // namespace culoom::sim

#endif
