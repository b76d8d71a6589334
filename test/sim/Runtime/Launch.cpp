// Launches, and what the API says about kernels.

#include "Device/Grid.h"
#include "Device/Limits.h"
#include "Runtime/Context.h"
#include "Runtime/Register.h"
#include "Support/Options.h"
#include "llvm/ADT/Sequence.h"
#include <cstring>

using namespace culoom::sim;
using namespace llvm;

namespace {

/// What stands between `<<<` and `>>>`.
struct Chevrons {
  dim3 Grid;
  dim3 Block;
  size_t Shared;
  cudaStream_t Stream;
};

} // namespace

/// A stack, since an argument may launch a kernel too. It has no destructor, so
/// it outlasts the program's static objects.
static thread_local std::array<std::optional<Chevrons>, 16> Pushed;
static thread_local size_t PushedCount = 0;

static unsigned maxDynamicShared(const Kernel &K) {
  const unsigned Static = K.program().StaticSharedBytes;
  return K.MaxDynamicShared.value_or(DefaultBlockShared -
                                     std::min(Static, DefaultBlockShared));
}

static uint64_t maxThreads(const Program &Code) {
  const ptx::Function &Declared = *Code.Kernel;
  if (auto Bound =
          Declared.MaxBlock ? Declared.MaxBlock : Declared.RequiredBlock)
    return volume(*Bound);
  return MaxBlockThreads;
}

static bool fits(const Dim3 &Size, const Dim3 &Limit) {
  return all_of(seq(3), [&](int Axis) {
    return Size[Axis] >= 1 && Size[Axis] <= Limit[Axis];
  });
}

static cudaError_t validate(const Kernel &K, const LaunchConfig &Config,
                            size_t Shared) {
  const Program &Code = K.program();
  const uint64_t Threads = volume(Config.Block);
  if (!fits(Config.Grid, MaxGrid) || !fits(Config.Block, MaxBlock) ||
      Threads > MaxBlockThreads)
    return cudaErrorInvalidConfiguration;
  // ptxas would have refused the kernel.
  if (Code.StaticSharedBytes > DefaultBlockShared)
    return cudaErrorInvalidPtx;
  if (Shared > maxDynamicShared(K) || Threads > maxThreads(Code) ||
      Code.Kernel->RequiredBlock.value_or(Config.Block) != Config.Block)
    return cudaErrorInvalidValue;
  if (Config.Cooperative &&
      volume(Config.Grid) >
          uint64_t(options().Multiprocessors) *
              occupancy(Threads, Code.StaticSharedBytes + Shared))
    return cudaErrorCooperativeLaunchTooLarge;
  return cudaSuccess;
}

static cudaError_t launch(const void *Stub, const Chevrons &Shape,
                          void **Arguments, bool Cooperative) {
  return api([&](Context &C) {
    const Kernel *K = findKernel(Stub);
    if (!K)
      return cudaErrorInvalidDeviceFunction;
    const Program &Code = K->program();
    LaunchConfig Config{{Shape.Grid.x, Shape.Grid.y, Shape.Grid.z},
                        {Shape.Block.x, Shape.Block.y, Shape.Block.z},
                        uint32_t(Shape.Shared),
                        Cooperative,
                        std::vector<uint8_t>(Code.ParameterBytes)};
    TRY(validate(*K, Config, Shape.Shared));
    if (!Arguments && !Code.Main.Parameters.empty())
      return cudaErrorInvalidValue;
    for (auto [Index, Place] : enumerate(Code.Main.Parameters))
      std::memcpy(Config.Parameters.data() + Place.Offset, Arguments[Index],
                  Place.Size);
    return C.submit(Shape.Stream, [&C, &Code, Config = std::move(Config)] {
      Grid Launch(Code, Config);
      Launch.run();
      if (Launch.Aborted)
        C.KernelError = Launch.Aborted == Abort::Assertion
                            ? cudaErrorAssert
                            : cudaErrorLaunchFailure;
    });
  });
}

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 Grid, dim3 Block, size_t Shared,
                                     cudaStream_t Stream) {
  if (PushedCount == Pushed.size())
    unimplemented("launches nested this deeply in each other's arguments");
  Pushed[PushedCount++] = Chevrons{Grid, Block, Shared, Stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *Grid, dim3 *Block, size_t *Shared,
                                       cudaStream_t *Stream) {
  if (PushedCount == 0)
    return api([](Context &) { return cudaErrorMissingConfiguration; });
  const Chevrons &Top = *Pushed[--PushedCount];
  *Grid = Top.Grid;
  *Block = Top.Block;
  *Shared = Top.Shared;
  *Stream = Top.Stream;
  return cudaSuccess;
}

/// A kernel's handle is the address of its host stub.
cudaError_t __cudaGetKernel(cudaKernel_t *Handle, const void *Stub) {
  return give(Handle, static_cast<cudaKernel_t>(const_cast<void *>(Stub)));
}

cudaError_t cudaGetKernel(cudaKernel_t *Handle, const void *Stub) {
  return api([&](Context &) {
    return findKernel(Stub) ? __cudaGetKernel(Handle, Stub)
                            : cudaErrorInvalidDeviceFunction;
  });
}

cudaError_t __cudaLaunchKernel(cudaKernel_t Handle, dim3 Grid, dim3 Block,
                               void **Arguments, size_t Shared,
                               cudaStream_t Stream) {
  return launch(Handle, {Grid, Block, Shared, Stream}, Arguments, false);
}

cudaError_t cudaLaunchKernel(const void *Stub, dim3 Grid, dim3 Block,
                             void **Arguments, size_t Shared,
                             cudaStream_t Stream) {
  return launch(Stub, {Grid, Block, Shared, Stream}, Arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void *Stub, dim3 Grid, dim3 Block,
                                        void **Arguments, size_t Shared,
                                        cudaStream_t Stream) {
  return launch(Stub, {Grid, Block, Shared, Stream}, Arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *Config,
                                const void *Stub, void **Arguments) {
  if (!Config)
    return api([](Context &) { return cudaErrorInvalidValue; });
  bool Cooperative = false;
  for (const cudaLaunchAttribute &Attribute :
       ArrayRef(Config->attrs, Config->numAttrs)) {
    switch (Attribute.id) {
    case cudaLaunchAttributeCooperative:
      Cooperative = Attribute.val.cooperative;
      break;
    // These permit or hint, and running in order honours them.
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeAccessPolicyWindow:
      break;
    default:
      unimplemented("launch attribute " + Twine(int(Attribute.id)));
    }
  }
  return launch(Stub,
                {Config->gridDim, Config->blockDim, Config->dynamicSmemBytes,
                 Config->stream},
                Arguments, Cooperative);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *Out, const void *Stub) {
  return api([&](Context &) {
    const Kernel *K = findKernel(Stub);
    if (!K)
      return cudaErrorInvalidDeviceFunction;
    const Program &Code = K->program();
    cudaFuncAttributes Attributes = {};
    Attributes.sharedSizeBytes = Code.StaticSharedBytes;
    Attributes.localSizeBytes = Code.Main.FrameBytes;
    Attributes.maxThreadsPerBlock = int(maxThreads(Code));
    Attributes.numRegs = MultiprocessorRegisters / MultiprocessorThreads;
    Attributes.ptxVersion = int(K->Source->load().file().Target);
    Attributes.binaryVersion = Architecture;
    Attributes.maxDynamicSharedSizeBytes = int(maxDynamicShared(*K));
    Attributes.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
    return give(Out, Attributes);
  });
}

cudaError_t cudaFuncSetAttribute(const void *Stub, cudaFuncAttribute Attribute,
                                 int Value) {
  return api([&](Context &) {
    Kernel *K = findKernel(Stub);
    if (!K)
      return cudaErrorInvalidDeviceFunction;
    if (Attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
      return Value >= -1 && Value <= 100 ? cudaSuccess : cudaErrorInvalidValue;
    if (Attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
      unimplemented("cudaFuncSetAttribute of " + Twine(int(Attribute)));
    if (Value < 0 || Value + K->program().StaticSharedBytes > MaxBlockShared)
      return cudaErrorInvalidValue;
    K->MaxDynamicShared = Value;
    return cudaSuccess;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void *Stub, cudaFuncCache) {
  return api([&](Context &) {
    return findKernel(Stub) ? cudaSuccess : cudaErrorInvalidDeviceFunction;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *Blocks,
                                                          const void *Stub,
                                                          int Threads,
                                                          size_t Shared) {
  return api([&](Context &) {
    const Kernel *K = findKernel(Stub);
    if (!K)
      return cudaErrorInvalidDeviceFunction;
    if (Threads <= 0)
      return cudaErrorInvalidValue;
    if (Shared > maxDynamicShared(*K))
      return give(Blocks, 0);
    return give(Blocks, int(occupancy(Threads, K->program().StaticSharedBytes +
                                                   Shared)));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *Blocks, const void *Stub, int Threads, size_t Shared, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(Blocks, Stub, Threads,
                                                       Shared);
}

} // extern "C"
