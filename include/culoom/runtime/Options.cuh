//===- Options.cuh - What a region is told where it stands ----------------===//

#ifndef CULOOM_RUNTIME_OPTIONS_CUH
#define CULOOM_RUNTIME_OPTIONS_CUH

#include "Span.cuh"
#include <cstdint>
#include <vector>

namespace culoom {

/// The clauses that are evaluated where the loop stands, and the variables that
/// pointers could reach.
class Options {
public:
  Options &onStream(cudaStream_t Given) {
    Queue = Given;
    HasStream = true;
    return *this;
  }
  Options &withoutWaiting() {
    Waits = false;
    return *this;
  }
  Options &withWorkspace(void *Memory, std::size_t Bytes) {
    Workspace = Memory;
    WorkspaceBytes = Bytes;
    HasWorkspace = true;
    return *this;
  }
  Options &onlyIf(bool Condition) {
    IsWanted = Condition;
    return *this;
  }
  template <class Value> Options &reading(const char *Name, Value *Variable) {
    return add(Name, Variable, false);
  }
  template <class Value> Options &writing(const char *Name, Value *Variable) {
    return add(Name, Variable, true);
  }

private:
  friend class Preflight;
  friend class Region;

  struct Scalar {
    const char *Name;
    Int Begin, End;
    bool IsWritten;
  };

  template <class Value>
  Options &add(const char *Name, Value *Variable, bool IsWritten) {
    const Int Address = reinterpret_cast<std::uintptr_t>(Variable);
    if (Variable)
      Scalars.push_back({Name, Address, Address + sizeof(Value), IsWritten});
    return *this;
  }

  cudaStream_t Queue = nullptr;
  void *Workspace = nullptr;
  std::size_t WorkspaceBytes = 0;
  bool HasStream = false, HasWorkspace = false, Waits = true, IsWanted = true;
  std::vector<Scalar> Scalars;
};

} // namespace culoom

#endif // CULOOM_RUNTIME_OPTIONS_CUH
