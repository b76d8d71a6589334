//===- LaunchingRegion.cuh - The part of a run that launches kernels ------===//

#ifndef CULOOM_RUNTIME_HOST_LAUNCHINGREGION_CUH
#define CULOOM_RUNTIME_HOST_LAUNCHINGREGION_CUH

#include "Launcher.cuh"
#include "MemoryMap.cuh"
#include "Region.cuh"

namespace culoom::detail {

/// What Execution and DirectRun share.
class LaunchingRegion : protected Region {
protected:
  LaunchingRegion(const Site &Where, const Request &Asked,
                  cudaStream_t DefaultQueue)
      : Asked(Asked), Gpu(Where, Asked, DefaultQueue), Kernels(Gpu) {}
  ~LaunchingRegion() = default;

  const Request &Asked;
  Device Gpu;
  Launcher Kernels;

private:
  void reserve(std::initializer_list<Int> Sizes, unsigned Teams) final {
    Count Bytes = 0;
    for (const Int Each : Sizes)
      Bytes += paddedBytes(Each);
    Kernels.reserve(Bytes * Teams);
  }
  void reserveDeferred() final { Kernels.reserveDeferred(); }
  const void *launchTeams(ErasedKernel &Table, void *Work, std::size_t Bytes,
                          const Shape &Sizes, bool MayDefer) final {
    return Kernels.launch(Table, Work, Bytes, Sizes, Arrays, MayDefer);
  }
  void launchFunction(const void *Function, dim3 Grid, dim3 Block,
                      std::size_t SharedBytes, void **Arguments) final {
    Kernels.launchGrid(Function, Grid, Block, SharedBytes, Arguments);
  }
  const void *fetchDeferred() final { return Kernels.fetchDeferred(); }
  unsigned processors() const final { return Gpu.processors(); }
  bool canReadAll(const Array &Whole) const final {
    return !Whole.IsAsserted || deviceReaches(Whole.begin(), Whole.end());
  }
  char *tryToAllocate(std::size_t Bytes) final {
    return Gpu.tryToAllocate(Bytes);
  }
  char *temporary(std::size_t Bytes) final {
    if (Bytes > Temporary.Bytes) {
      char *Fresh = tryToAllocate(Bytes);
      if (!Fresh)
        return nullptr;
      Temporary = {Fresh, Bytes};
    }
    return Temporary.First;
  }
  Buffer scratch() const final { return Kernels.scratch(); }
  cudaStream_t queue() const final { return Gpu.queue(); }
  const Site &site() const final { return Gpu.site(); }
  void noteCublasCall() final { Kernels.noteCublasCall(); }

  Buffer Temporary;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_LAUNCHINGREGION_CUH
