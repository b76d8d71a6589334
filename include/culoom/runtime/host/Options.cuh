//===- Options.cuh - The clauses and variables that a region is given -----===//

#ifndef CULOOM_RUNTIME_HOST_OPTIONS_CUH
#define CULOOM_RUNTIME_HOST_OPTIONS_CUH

#include "../Span.cuh"
#include "Vector.cuh"
#include <cstdint>

namespace culoom {
namespace detail {

/// The bytes of a scalar that the region uses and a pointer could also reach.
struct ExposedScalar {
  const char *Name;
  Int Begin, End;
  bool IsWritten;
};

/// The user's variable that a field of the generated struct stands for.
struct Origin {
  char *Field, *Variable;
  /// The size of a `p->x`, which the runtime loads. For other variables, 0.
  std::size_t IndirectBytes;
};

class DataCache;

/// What Options has collected.
struct Request {
  cudaStream_t Queue = nullptr;
  void *Workspace = nullptr;
  std::size_t WorkspaceBytes = 0;
  bool HasStream = false, HasWorkspace = false;
  /// False under `async`.
  bool Waits = true;
  bool HasResults = true, HasIndirectScalars = false;
  /// The `if` clause.
  bool IsWanted = true;
  /// The data of the region around this one, if that keeps any on the device.
  DataCache *Cache = nullptr;
  SmallVector<ExposedScalar, 8> Scalars;
  SmallVector<Origin, 16> Origins;
};

} // namespace detail

/// The clauses that are evaluated where the loop stands, and the variables that
/// pointers could reach.
class Options {
public:
  Options() {} // NOLINT(modernize-use-equals-default): that zeroes the buffers.

  Options &onStream(cudaStream_t Given) {
    Asked.Queue = Given;
    Asked.HasStream = true;
    return *this;
  }
  /// For a subregion. \p Around is a DataRegion.
  template <class Outer> Options &within(Outer &Around) {
    Around.lend(Asked);
    return *this;
  }
  /// For a subregion none of whose kernels returns a scalar.
  Options &withoutResults() {
    Asked.HasResults = false;
    return *this;
  }
  Options &withoutWaiting() {
    Asked.Waits = false;
    return *this;
  }
  Options &withWorkspace(void *Memory, std::size_t Bytes) {
    Asked.Workspace = Memory;
    Asked.WorkspaceBytes = Bytes;
    Asked.HasWorkspace = true;
    return *this;
  }
  Options &onlyIf(bool Condition) {
    Asked.IsWanted = Condition;
    return *this;
  }
  template <class Value> Options &reading(const char *Name, Value *Variable) {
    return add(Name, Variable, sizeof(Value), false);
  }
  template <class Value> Options &writing(const char *Name, Value *Variable) {
    return add(Name, Variable, sizeof(Value), true);
  }
  /// For a member, which may be packed, so that no typed pointer leads to it.
  Options &reading(const char *Name, const volatile void *Member,
                   std::size_t Bytes) {
    return add(Name, Member, Bytes, false);
  }
  Options &writing(const char *Name, const volatile void *Member,
                   std::size_t Bytes) {
    return add(Name, Member, Bytes, true);
  }

  /// The variable that a scalar's field is stored back to, or null.
  template <class Value>
  Options &result(Value &Field, const volatile void *Variable) {
    // Of a variable that has no value yet, the compiler may have copied
    // anything, and only a true copy shows whether the loop assigns it.
    asm volatile("" : : "r"(Variable) : "memory");
    if (Variable)
      std::memcpy(bytesAt(&Field), bytesAt(Variable), sizeof(Value));
    return pointer(Field, Variable);
  }
  /// The function's own pointer to an array, which CULOOM_VERIFY may point at a
  /// copy while the original loop runs.
  template <class Value>
  Options &pointer(Value &Field, const volatile void *Variable) {
    Asked.Origins.add({bytesAt(&Field), bytesAt(Variable), 0});
    return *this;
  }
  /// `pointer`, for each pair of arguments.
  template <class Value, class... Pairs>
  Options &pointers(Value &Field, const volatile void *Variable,
                    Pairs &&...Rest) {
    if constexpr (sizeof...(Rest) == 0)
      return pointer(Field, Variable);
    else
      return pointer(Field, Variable).pointers(Rest...);
  }
  /// The address of `p->x`, or null. The region fills the field from there, and
  /// stores it back if it is a result.
  template <class Value>
  Options &fetching(Value &Field, const volatile void *Member) {
    Asked.Origins.add({bytesAt(&Field), bytesAt(Member), sizeof(Value)});
    Asked.HasIndirectScalars = true;
    return *this;
  }

  const detail::Request &request() const { return Asked; }

private:
  static char *bytesAt(const volatile void *Object) {
    return static_cast<char *>(const_cast<void *>(Object));
  }

  Options &add(const char *Name, const volatile void *Variable,
               std::size_t Bytes, bool IsWritten) {
    const Int Address = reinterpret_cast<std::uintptr_t>(Variable);
    if (Variable)
      Asked.Scalars.add({Name, Address, Address + Bytes, IsWritten});
    return *this;
  }

  detail::Request Asked;
};

} // namespace culoom

#endif // CULOOM_RUNTIME_HOST_OPTIONS_CUH
