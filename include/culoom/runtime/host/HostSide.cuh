//===- HostSide.cuh - The definitions of the host's side ------------------===//

#ifndef CULOOM_RUNTIME_HOST_HOSTSIDE_CUH
#define CULOOM_RUNTIME_HOST_HOSTSIDE_CUH

#include "../trace/Report.cuh"
#include "DirectRun.cuh"
#include "Execution.cuh"

namespace culoom::detail {

// NOLINTBEGIN(misc-definitions-in-headers): see CULOOM_HOST.

CULOOM_HOST bool execute(const ErasedLoop &Loop, const Site &Where,
                         const Request &Asked, cudaStream_t DefaultQueue,
                         Trace &Tracer, HostReference **Pending) {
  if (DirectRun::mayTry(Asked, Tracer.settings()) &&
      DirectRun(Where, Asked, DefaultQueue).run(Loop))
    return true;
  return runInGeneral(Loop, Where, Asked, DefaultQueue, Tracer, Pending);
}

CULOOM_HOST void closeBounds(Execution &Run) { Run.closeBounds(); }
CULOOM_HOST void listRows(Execution &Run) { Run.listRows(); }
CULOOM_HOST void checkRows(Execution &Run) { Run.checkRows(); }

CULOOM_HOST cudaError_t conclude(HostReference *Pending) {
  const cudaError_t Code = Pending->compare();
  delete Pending;
  return Code;
}

// NOLINTEND(misc-definitions-in-headers)

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_HOSTSIDE_CUH
