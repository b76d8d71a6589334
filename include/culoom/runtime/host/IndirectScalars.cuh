//===- IndirectScalars.cuh - Scalars that are reached through a pointer ---===//
//
// The `p` of `p->x` may point to device memory, or to nothing if the loop never
// evaluates it. So the runtime reads and writes `x`, and the function doesn't.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_INDIRECTSCALARS_CUH
#define CULOOM_RUNTIME_HOST_INDIRECTSCALARS_CUH

#include "../verify/Results.cuh"
#include "MemoryMap.cuh"
#include "Options.cuh"

namespace culoom::detail {

class IndirectScalars {
public:
  explicit IndirectScalars(const Vector<Origin> &Origins) : Origins(Origins) {}

  /// Fills the fields. Device memory is read only if it \p MayWait.
  CULOOM_COLD cudaError_t fetch(cudaStream_t Queue, bool MayWait) {
    // Most members share a page with the one before, and need no calls.
    Int HostPage = -1;
    for (const Origin &Each : Origins) {
      if (!Each.IndirectBytes || !Each.Variable)
        continue;
      const Int Address = Count(Each.Variable);
      Fetched &Own = All.add({&Each,
                              {Address, Address + Each.IndirectBytes},
                              Vector<char>(Each.IndirectBytes)});
      if (pageOf(Address) == HostPage && pageOf(Own.Map.End - 1) == HostPage)
        Own.Map.takeAsHost();
      else
        Own.Map.survey(Address);
      if (Own.Map.hostReaches() && !Own.Map.HasHoles)
        HostPage = pageOf(Address);
      IsAnyOnDevice |= !Own.Map.hostReaches();
      IsAnyMissing |= Own.Map.HasHoles;
      if (IsAnyOnDevice && !MayWait)
        return cudaErrorStreamCaptureUnsupported;
      if (const cudaError_t Code = Own.Map.read(Own.Old.begin(), Queue))
        return Code;
      std::memcpy(Each.Field, Own.Old.begin(), Each.IndirectBytes);
    }
    return cudaSuccess;
  }

  bool isEmpty() const { return All.isEmpty(); }

  /// Stores the results that have changed.
  CULOOM_COLD cudaError_t storeBack(const Results &Listed,
                                    cudaStream_t Queue) const {
    for (const Fetched &Own : All)
      for (const Result &Each : Listed.Written) {
        const char *Now = Own.Source->Field;
        if (!Each.Name || Each.Field != Now ||
            !Each.differs(Now, Own.Old.begin()))
          continue;
        cudaError_t Code =
            Own.Map.write(Own.Map.Begin, Now, Own.Map.size(), Queue);
        if (!Code && !Own.Map.hostReaches())
          Code = cudaStreamSynchronize(Queue);
        if (Code)
          return Code;
      }
    return cudaSuccess;
  }

  bool IsAnyOnDevice = false, IsAnyMissing = false;

private:
  struct Fetched {
    const Origin *Source;
    MemoryMap Map;
    Vector<char> Old;
  };

  const Vector<Origin> &Origins;
  Vector<Fetched> All;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_INDIRECTSCALARS_CUH
