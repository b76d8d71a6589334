//===- DirectRun.cuh - The short way to a launch --------------------------===//
//
// An `async` region on device memory has nothing to locate, copy or wait for,
// and its time on the host is all overhead. This tries it with plain checks. If
// there is any doubt it does nothing, and Execution starts afresh.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_DIRECTRUN_CUH
#define CULOOM_RUNTIME_HOST_DIRECTRUN_CUH

#include "LaunchingRegion.cuh"
#include "RunTimeChecks.cuh"

namespace culoom::detail {

class DirectRun final : LaunchingRegion {
public:
  static bool mayTry(const Request &Asked, const Environment &Settings) {
    return !Asked.Waits && Asked.IsWanted && !Asked.Cache &&
           !Asked.HasIndirectScalars && !Settings.Verifies &&
           Settings.Trace == TraceMode::Off &&
           Settings.Fallback != FallbackMode::Always;
  }

  DirectRun(const Site &Where, const Request &Asked, cudaStream_t DefaultQueue)
      : LaunchingRegion(Where, Asked, DefaultQueue) {
    KeepsBoxes = false;
  }

  /// Returns whether the kernels were launched.
  bool run(const ErasedLoop &Loop) {
    Loop.DescribeArrays(Loop.Work, *this);
    if (!IsPlain || !InOrder.HasBounds || !areApart())
      return false;
    checkScalars(Asked.Scalars, Arrays, InOrder);
    if (InOrder.isNeeded() || !Gpu.open())
      return false;
    Gpu.load(Loop.InOrder);
    if (Gpu.failure())
      return false;
    if (const cudaError_t Code =
            Kernels.allocate(Loop.NeedsScratch, Loop.Bytes, /*Waits=*/false)) {
      Gpu.check(Code == cudaErrorMemoryAllocation ? cudaSuccess : Code);
      return false;
    }
    Loop.LaunchKernels(Loop.Work, *this);
    return true;
  }

private:
  /// Whether all arrays are under `device`, and no bounds of a written one meet
  /// another's.
  bool areApart() const {
    struct Extent {
      std::uintptr_t Begin, End;
      const Array *Of;
    } Seen[InlineArrays * 2], *Last = Seen;
    for (const Array &Each : Arrays) {
      if (!Each.IsAsserted || Each.IsOpen || Each.HasRows ||
          Last == Seen + InlineArrays * 2)
        return false;
      if (!Each.isTouched())
        continue;
      if (!Each.findNearBytes(Last->Begin, Last->End) ||
          Each.Base & (Each.Alignment - 1))
        return false;
      Last->Of = &Each;
      for (const Extent *Other = Seen; Other != Last; ++Other)
        if (Other->Begin < Last->End && Last->Begin < Other->End &&
            (Each.isWritten() || Other->Of->isWritten()) &&
            !isAllowedAlias(Aliases, *Other->Of, Each))
          return false;
      ++Last;
    }
    return true;
  }

  void addInspector(ErasedInspector) override { IsPlain = false; }
  void addInspected(const void *, std::size_t) override {}
  void cursor(void *, const void *,
              std::initializer_list<const void *>) override {
    IsPlain = false;
  }
  void reserveSnapshot(Snapshot &, const void *, bool IsNeeded) override {
    IsPlain &= !IsNeeded;
  }
  void takeSnapshot(Snapshot &, Span) override {}
  void reserveInOrder(char *&, Int) override {}

  bool IsPlain = true;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_DIRECTRUN_CUH
