// What the API says about the device, and about errors.

#include "Device/Limits.h"
#include "Runtime/Context.h"
#include "Runtime/Register.h"
#include "Support/Options.h"
#include <dlfcn.h>

using namespace culoom::sim;
using namespace llvm;

static cudaDeviceProp properties() {
  cudaDeviceProp P = {};
  copy(StringRef("Simulated NVIDIA H100"), P.name);
  P.major = Architecture / 10;
  P.minor = Architecture % 10;
  P.multiProcessorCount = options().Multiprocessors;
  P.warpSize = WarpSize;
  P.maxThreadsPerBlock = MaxBlockThreads;
  copy(MaxBlock, P.maxThreadsDim);
  copy(MaxGrid, P.maxGridSize);
  P.maxThreadsPerMultiProcessor = MultiprocessorThreads;
  P.maxBlocksPerMultiProcessor = MultiprocessorBlocks;
  P.regsPerBlock = P.regsPerMultiprocessor = MultiprocessorRegisters;
  P.sharedMemPerBlock = DefaultBlockShared;
  P.sharedMemPerBlockOptin = MaxBlockShared;
  P.sharedMemPerMultiprocessor = MultiprocessorShared;
  P.reservedSharedMemPerBlock = ReservedBlockShared;
  P.totalGlobalMem = DeviceBytes;
  P.totalConstMem = 64 << 10;
  P.memPitch = MaxPitch;
  P.textureAlignment = 512;
  P.l2CacheSize = 50 << 20;
  P.memoryBusWidth = 5120;
  P.asyncEngineCount = 3;
  P.unifiedAddressing = P.canMapHostMemory = P.hostRegisterSupported = 1;
  P.canUseHostPointerForRegisteredMem = P.memoryPoolsSupported = 1;
  P.managedMemory = P.concurrentManagedAccess = 1;
  P.concurrentKernels = P.cooperativeLaunch = P.streamPrioritiesSupported = 1;
  P.globalL1CacheSupported = P.localL1CacheSupported = P.ECCEnabled = 1;
  return P;
}

static int attribute(cudaDeviceAttr Wanted) {
  const cudaDeviceProp P = properties();
  const std::pair<cudaDeviceAttr, int> Values[] = {
      {cudaDevAttrComputeCapabilityMajor, P.major},
      {cudaDevAttrComputeCapabilityMinor, P.minor},
      {cudaDevAttrMultiProcessorCount, P.multiProcessorCount},
      {cudaDevAttrWarpSize, P.warpSize},
      {cudaDevAttrMaxThreadsPerBlock, P.maxThreadsPerBlock},
      {cudaDevAttrMaxBlockDimX, P.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, P.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, P.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, P.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, P.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, P.maxGridSize[2]},
      {cudaDevAttrMaxThreadsPerMultiProcessor, P.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, P.maxBlocksPerMultiProcessor},
      {cudaDevAttrMaxRegistersPerBlock, P.regsPerBlock},
      {cudaDevAttrMaxRegistersPerMultiprocessor, P.regsPerMultiprocessor},
      {cudaDevAttrMaxSharedMemoryPerBlock, P.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, P.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor,
       P.sharedMemPerMultiprocessor},
      {cudaDevAttrReservedSharedMemoryPerBlock, P.reservedSharedMemPerBlock},
      {cudaDevAttrTotalConstantMemory, P.totalConstMem},
      {cudaDevAttrMaxPitch, P.memPitch},
      {cudaDevAttrTextureAlignment, P.textureAlignment},
      {cudaDevAttrL2CacheSize, P.l2CacheSize},
      {cudaDevAttrGlobalMemoryBusWidth, P.memoryBusWidth},
      {cudaDevAttrAsyncEngineCount, P.asyncEngineCount},
      {cudaDevAttrUnifiedAddressing, P.unifiedAddressing},
      {cudaDevAttrCanMapHostMemory, P.canMapHostMemory},
      {cudaDevAttrHostRegisterSupported, P.hostRegisterSupported},
      {cudaDevAttrCanUseHostPointerForRegisteredMem,
       P.canUseHostPointerForRegisteredMem},
      {cudaDevAttrMemoryPoolsSupported, P.memoryPoolsSupported},
      {cudaDevAttrManagedMemory, P.managedMemory},
      {cudaDevAttrConcurrentManagedAccess, P.concurrentManagedAccess},
      {cudaDevAttrConcurrentKernels, P.concurrentKernels},
      {cudaDevAttrCooperativeLaunch, P.cooperativeLaunch},
      {cudaDevAttrStreamPrioritiesSupported, P.streamPrioritiesSupported},
      {cudaDevAttrEccEnabled, P.ECCEnabled},
      {cudaDevAttrIntegrated, P.integrated},
      {cudaDevAttrClusterLaunch, P.clusterLaunch},
      {cudaDevAttrHostNativeAtomicSupported, P.hostNativeAtomicSupported},
      {cudaDevAttrPageableMemoryAccess, P.pageableMemoryAccess},
      {cudaDevAttrPageableMemoryAccessUsesHostPageTables,
       P.pageableMemoryAccessUsesHostPageTables},
      {cudaDevAttrDirectManagedMemAccessFromHost,
       P.directManagedMemAccessFromHost},
      {cudaDevAttrComputeMode, cudaComputeModeDefault},
      {cudaDevAttrKernelExecTimeout, 0},
      {cudaDevAttrClockRate, 1980000},
      {cudaDevAttrMemoryClockRate, 2619000}};
  for (auto [Attribute, Value] : Values)
    if (Attribute == Wanted)
      return Value;
  unimplemented("cudaDeviceGetAttribute of " + Twine(int(Wanted)));
}

static cudaError_t forDevice(int Device, function_ref<cudaError_t()> Body) {
  return api(
      [&](Context &) { return Device == 0 ? Body() : cudaErrorInvalidDevice; });
}

/// The real library has the texts of errors, and needs no driver for them.
static const char *askRealLibrary(const char *Function, cudaError_t Error) {
  static void *Library =
      dlopen(CULOOM_SIM_REAL_CUDART, RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
  void *Found = Library ? dlsym(Library, Function) : nullptr;
  if (!Found)
    unimplemented(Twine(Function) + " without " CULOOM_SIM_REAL_CUDART);
  return reinterpret_cast<const char *(*)(cudaError_t)>(Found)(Error);
}

extern "C" {

cudaError_t cudaGetDeviceCount(int *Out) {
  return api([&](Context &) { return give(Out, 1); });
}

cudaError_t cudaGetDevice(int *Out) {
  return api([&](Context &) { return give(Out, 0); });
}

cudaError_t cudaSetDevice(int Device) {
  return forDevice(Device, [] { return cudaSuccess; });
}

/// The flags choose how the host waits, and whether to map pinned memory.
cudaError_t cudaSetDeviceFlags(unsigned Flags) {
  return api([&](Context &) {
    return Flags & ~cudaDeviceMask ? cudaErrorInvalidValue : cudaSuccess;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *Out, int Device) {
  return forDevice(Device, [&] { return give(Out, properties()); });
}

cudaError_t cudaDeviceGetAttribute(int *Out, cudaDeviceAttr Wanted,
                                   int Device) {
  return forDevice(Device, [&] { return give(Out, attribute(Wanted)); });
}

cudaError_t cudaDeviceReset() {
  locked([](Context &C) {
    C.waitForAll();
    C.reset();
  });
  return api([](Context &) {
    Memory::get().releaseAll();
    resetBinaries();
    return cudaSuccess;
  });
}

cudaError_t cudaRuntimeGetVersion(int *Out) {
  return give(Out, CUDART_VERSION);
}

cudaError_t cudaDriverGetVersion(int *Out) {
  return give(Out, options().NoDevice ? 0 : CUDART_VERSION);
}

cudaError_t cudaPeekAtLastError() {
  // Having no driver, or a failed context, is never cleared.
  TRY(api([](Context &) { return cudaSuccess; }));
  return thisThread().LastError;
}

cudaError_t cudaGetLastError() {
  const cudaError_t Last = cudaPeekAtLastError();
  thisThread().LastError = cudaSuccess;
  return Last;
}

const char *cudaGetErrorName(cudaError_t Error) {
  return askRealLibrary(__func__, Error);
}

const char *cudaGetErrorString(cudaError_t Error) {
  return askRealLibrary(__func__, Error);
}

} // extern "C"
