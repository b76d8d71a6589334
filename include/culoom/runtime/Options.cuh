//===- Options.cuh - What a region is told where it stands ----------------===//

#ifndef CULOOM_RUNTIME_OPTIONS_CUH
#define CULOOM_RUNTIME_OPTIONS_CUH

#include "Span.cuh"
#include "Vector.cuh"
#include <cstdint>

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

  /// The variable that a scalar's field is stored back to, or null.
  template <class Value>
  Options &result(Value &Field, volatile void *Variable) {
    // Of a variable that has no value yet, the compiler may have copied
    // anything, and only a true copy shows whether the loop assigns it.
    asm volatile("" : : "r"(Variable) : "memory");
    if (Variable)
      std::memcpy(const_cast<void *>(static_cast<volatile void *>(&Field)),
                  const_cast<void *>(Variable), sizeof(Value));
    return pointer(Field, Variable);
  }
  /// The function's own pointer to an array, which CULOOM_VERIFY may point at a
  /// copy while the original loop runs.
  template <class Value>
  Options &pointer(Value &Field, volatile void *Variable) {
    Origins.add(
        {const_cast<const void *>(static_cast<const volatile void *>(&Field)),
         static_cast<char *>(const_cast<void *>(Variable))});
    return *this;
  }

  struct Origin {
    const void *Field;
    char *Variable;
  };

private:
  friend class Preflight;
  friend class Region;
  friend class Startup;

  struct Scalar {
    const char *Name;
    Int Begin, End;
    bool IsWritten;
  };

  template <class Value>
  Options &add(const char *Name, Value *Variable, bool IsWritten) {
    const Int Address = reinterpret_cast<std::uintptr_t>(Variable);
    if (Variable)
      Scalars.add({Name, Address, Address + sizeof(Value), IsWritten});
    return *this;
  }

  cudaStream_t Queue = nullptr;
  void *Workspace = nullptr;
  std::size_t WorkspaceBytes = 0;
  bool HasStream = false, HasWorkspace = false, Waits = true, IsWanted = true;
  detail::Vector<Scalar> Scalars;
  detail::Vector<Origin> Origins;
};

} // namespace culoom

#endif // CULOOM_RUNTIME_OPTIONS_CUH
