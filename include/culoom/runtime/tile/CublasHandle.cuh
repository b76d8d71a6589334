//===- CublasHandle.cuh - Handles that regions borrow ---------------------===//
//
// A handle is dear to make, and serves one thread at a time. So a call borrows
// a free one of its device, and gives it the region's stream and scratch
// memory. Handles last until the process ends, since regions may run in static
// destructors.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_CUBLASHANDLE_CUH
#define CULOOM_RUNTIME_TILE_CUBLASHANDLE_CUH

#include "../Libc.cuh"
#include "../host/Region.cuh"
#include <cublas_v2.h>

namespace culoom::detail {

class CublasHandle {
public:
  /// Is false if there is none to be had.
  explicit CublasHandle(Region &Running) {
    // cuBLAS asks for this alignment, and may fail with less than this size.
    constexpr Count Alignment = 256, LeastBytes = 16 << 10;
    const Buffer Scratch = Running.scratch();
    const Count Skipped =
        (0 - reinterpret_cast<Count>(Scratch.First)) % Alignment;
    if (Scratch.Bytes < Skipped + LeastBytes || !borrow(Running))
      return;
    // The stream comes first, since setting it resets the workspace.
    if (cublasSetStream(Own->Handle, Running.queue()) ||
        cublasSetWorkspace(Own->Handle, Scratch.First + Skipped,
                           Scratch.Bytes - Skipped))
      giveBack();
  }
  CublasHandle(const CublasHandle &) = delete;
  CublasHandle &operator=(const CublasHandle &) = delete;
  ~CublasHandle() { giveBack(); }

  explicit operator bool() const { return Own; }
  cublasHandle_t get() const { return Own->Handle; }

private:
  struct Entry {
    int Device;
    /// The default stream's id, which names a device until it is reset.
    unsigned long long Context;
    cublasHandle_t Handle;
    bool IsFree;
    Entry *Next;
  };
  struct Pool {
    pthread_mutex_t Lock;
    Entry *First;
  };
  static Pool &pool() {
    static Pool Shared{};
    return Shared;
  }

  bool borrow(Region &Running) {
    Entry Wanted{};
    Running.site().check(cudaGetDevice(&Wanted.Device));
    // While a blocking stream is captured, the legacy stream is unusable. The
    // device's newest handles then serve.
    cudaStreamCaptureStatus Status = cudaStreamCaptureStatusNone;
    const bool HasLegacy = !cudaStreamIsCapturing(cudaStreamLegacy, &Status);
    if (HasLegacy)
      Running.site().check(cudaStreamGetId(cudaStreamLegacy, &Wanted.Context));
    else
      cudaGetLastError();

    const LockGuard Guard(pool().Lock);
    bool HasContext = HasLegacy;
    for (Entry *Each = pool().First; Each && !Own; Each = Each->Next) {
      if (Each->Device == Wanted.Device && !std::exchange(HasContext, true))
        Wanted.Context = Each->Context;
      if (Each->Device == Wanted.Device && Each->Context == Wanted.Context &&
          std::exchange(Each->IsFree, false))
        Own = Each;
    }
    // Making a handle may wait for the device, which would end a capture.
    if (!Own && HasLegacy && !cudaStreamIsCapturing(Running.queue(), &Status) &&
        Status == cudaStreamCaptureStatusNone && create(Wanted.Handle)) {
      Wanted.Next = pool().First;
      Own = pool().First = new Entry(Wanted);
    }
    return Own;
  }

  static bool create(cublasHandle_t &Fresh) {
    if (cublasCreate(&Fresh)) {
      cudaGetLastError();
      return false;
    }
    // The default mode never narrows a float. This keeps the parts of a sum in
    // its own type too.
    if (!cublasSetMathMode(Fresh,
                           CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION))
      return true;
    cublasDestroy(Fresh);
    return false;
  }

  void giveBack() {
    const LockGuard Guard(pool().Lock);
    if (Own)
      std::exchange(Own, nullptr)->IsFree = true;
  }

  Entry *Own = nullptr;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_TILE_CUBLASHANDLE_CUH
