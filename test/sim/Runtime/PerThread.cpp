// With `--default-stream per-thread`, the headers call each function that takes
// a stream by another name. Each is the plain one, with stream 0 redefined.

#include "Runtime/Context.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace culoom::sim;

extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void **,
                                          size_t, cudaStream_t);

template <auto *Function, typename... Parameters>
static cudaError_t callPerThread(Parameters... Arguments) {
  const llvm::SaveAndRestore Scope(thisThread().DefaultsToOwnStream, true);
  return Function(Arguments...);
}

// An indirect function needs no list of parameters.
#define PER_THREAD(Name, Suffix)                                               \
  extern "C" decltype(&(Name)) resolve##Name() { return callPerThread<Name>; } \
  extern "C" [[gnu::ifunc("resolve" #Name)]] decltype(Name) Name##Suffix;

PER_THREAD(__cudaLaunchKernel, _ptsz)
PER_THREAD(cudaEventRecord, _ptsz)
PER_THREAD(cudaEventRecordWithFlags, _ptsz)
PER_THREAD(cudaFreeAsync, _ptsz)
PER_THREAD(cudaGraphLaunch, _ptsz)
PER_THREAD(cudaLaunchCooperativeKernel, _ptsz)
PER_THREAD(cudaLaunchHostFunc, _ptsz)
PER_THREAD(cudaLaunchKernel, _ptsz)
PER_THREAD(cudaLaunchKernelExC, _ptsz)
PER_THREAD(cudaMallocAsync, _ptsz)
PER_THREAD(cudaMallocFromPoolAsync, _ptsz)
PER_THREAD(cudaMemPrefetchAsync, _ptsz)
PER_THREAD(cudaMemcpy2DAsync, _ptsz)
PER_THREAD(cudaMemcpy3DAsync, _ptsz)
PER_THREAD(cudaMemcpyAsync, _ptsz)
PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz)
PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz)
PER_THREAD(cudaMemset2DAsync, _ptsz)
PER_THREAD(cudaMemsetAsync, _ptsz)
PER_THREAD(cudaStreamBeginCapture, _ptsz)
PER_THREAD(cudaStreamEndCapture, _ptsz)
PER_THREAD(cudaStreamGetFlags, _ptsz)
PER_THREAD(cudaStreamGetId, _ptsz)
PER_THREAD(cudaStreamGetPriority, _ptsz)
PER_THREAD(cudaStreamIsCapturing, _ptsz)
PER_THREAD(cudaStreamQuery, _ptsz)
PER_THREAD(cudaStreamSynchronize, _ptsz)
PER_THREAD(cudaStreamWaitEvent, _ptsz)
PER_THREAD(cudaMemcpy, _ptds)
PER_THREAD(cudaMemcpy2D, _ptds)
PER_THREAD(cudaMemcpy3D, _ptds)
PER_THREAD(cudaMemcpyFromSymbol, _ptds)
PER_THREAD(cudaMemcpyToSymbol, _ptds)
PER_THREAD(cudaMemset, _ptds)
PER_THREAD(cudaMemset2D, _ptds)
#if CUDART_VERSION >= 12050
PER_THREAD(cudaGetDriverEntryPointByVersion, _ptsz)
#else
PER_THREAD(cudaGetDriverEntryPoint, _ptsz)
#endif
#if CUDART_VERSION >= 12080
PER_THREAD(cudaStreamGetDevice, _ptsz)
#endif
