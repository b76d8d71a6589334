//===- Scratch.cuh - Device memory of a region's own ----------------------===//
//
// Kernels that reduce across blocks need zeroed tickets, memory for partial
// results, and memory for the scalars that they return. They leave the tickets
// zeroed, so scratch memory is kept from call to call, and a warm call costs
// only its launch:
//
//   - a region that waits borrows a cached buffer until it returns;
//   - `async` regions on one stream share a buffer, since their kernels run one
//     after another. A region holds it while it queues its kernels, so that
//     another thread's kernels don't come between them;
//   - under stream capture, and past MaxStreams, it is allocated in stream
//   order;
//   - a `workspace` is used as it is.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_SCRATCH_CUH
#define CULOOM_RUNTIME_HOST_SCRATCH_CUH

#include "../device/Schedule.cuh"
#include "Error.cuh"
#include "System.cuh"
#include "Vector.cuh"

namespace culoom::detail {

/// While it lasts, the thread may allocate and wait without ending the capture
/// of another stream.
class CaptureRelaxation {
public:
  explicit CaptureRelaxation(bool StartsNow = true) {
    if (StartsNow)
      start();
  }
  CaptureRelaxation(const CaptureRelaxation &) = delete;
  CaptureRelaxation &operator=(const CaptureRelaxation &) = delete;
  ~CaptureRelaxation() {
    if (IsRelaxed)
      cudaThreadExchangeStreamCaptureMode(&Mode);
  }

  void start() {
    if (!IsRelaxed)
      IsRelaxed = !cudaThreadExchangeStreamCaptureMode(&Mode);
  }

private:
  bool IsRelaxed = false;
  cudaStreamCaptureMode Mode = cudaStreamCaptureModeRelaxed;
};

/// Allocates in stream order, or from the caller's workspace.
class Arena {
public:
  Arena(cudaStream_t Queue, bool HasWorkspace, void *Workspace,
        std::size_t Bytes)
      : Queue(Queue), HasWorkspace(HasWorkspace),
        Next(reinterpret_cast<std::uintptr_t>(Workspace)), End(Next + Bytes) {}
  Arena(const Arena &) = delete;
  Arena &operator=(const Arena &) = delete;
  ~Arena() {
    for (void *Each : Owned)
      cudaFreeAsync(Each, Queue);
    if (!Unpooled.isEmpty())
      cudaStreamSynchronize(Queue);
    for (void *Each : Unpooled)
      cudaFree(Each);
  }

  /// Starts a CaptureRelaxation that ends with the arena.
  void relax() { Relaxed.start(); }

  /// Says which stream the memory is for, and whether the host may wait for it.
  /// Then `cudaMalloc` serves on a device that has no memory pools.
  void serve(cudaStream_t Given, bool MayWait) {
    Queue = Given;
    MayBlock = MayWait;
  }

  bool hasWorkspace() const { return HasWorkspace; }
  /// What is left of the workspace.
  std::size_t remaining() const { return End - least(End, aligned()); }

  cudaError_t allocate(std::size_t Bytes, char *&Memory) {
    if (HasWorkspace) {
      if (Bytes > remaining())
        return cudaErrorMemoryAllocation;
      Memory = reinterpret_cast<char *>(aligned());
      Next = aligned() + Bytes;
      return cudaSuccess;
    }
    relax();
    void *Fresh = nullptr;
    cudaError_t Code = cudaMallocAsync(&Fresh, Bytes, Queue);
    const bool HasPools = Code != cudaErrorNotSupported;
    if (!HasPools && MayBlock)
      Code = cudaMalloc(&Fresh, Bytes);
    if (Code || !HasPools)
      cudaGetLastError();
    if (Code)
      return meansNoDevice(Code) ? cudaErrorMemoryAllocation : Code;
    (HasPools ? Owned : Unpooled).add(Fresh);
    Memory = static_cast<char *>(Fresh);
    return cudaSuccess;
  }

private:
  std::uintptr_t aligned() const { return (Next + 15) / 16 * 16; }

  cudaStream_t Queue;
  bool HasWorkspace, MayBlock = false;
  CaptureRelaxation Relaxed{/*StartsNow=*/false};
  std::uintptr_t Next, End;
  Vector<void *> Owned, Unpooled;
};

class Scratch {
public:
  Scratch() = default;
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch() {
    if (Borrowed)
      __atomic_store_n(&Borrowed->IsFree, true, __ATOMIC_RELEASE);
  }

  cudaError_t acquire(Arena &Memory, cudaStream_t Queue, bool Waits,
                      bool IsCapturing, std::size_t ResultBytes, bool Defers) {
    if (!Memory.hasWorkspace() && !IsCapturing) {
      const cudaError_t Code = reuse(Queue, Waits);
      if (Tickets && Defers)
        Deferred = Parts + (PartBytes -= 2 * MaxResultBytes);
      if (Code || Tickets)
        return Code;
    }
    if (Waits)
      if (cudaError_t Code = Memory.allocate(ResultBytes, Result))
        return Code;
    // A region that may wait can do without, and waits after each kernel.
    if (Defers)
      if (const cudaError_t Code = Memory.allocate(2 * ResultBytes, Deferred);
          Code && !(Waits && Code == cudaErrorMemoryAllocation))
        return Code;
    // A small workspace means fewer blocks.
    const std::size_t Bytes = Memory.hasWorkspace()
                                  ? least(Memory.remaining(), FullBytes)
                                  : FullBytes;
    char *Fresh = nullptr;
    if (cudaError_t Code = Memory.allocate(Bytes, Fresh))
      return Code;
    adopt(Fresh, Bytes);
    return zeroTickets(Queue);
  }

  unsigned *Tickets = nullptr;
  char *Parts = nullptr, *Result = nullptr;
  /// Device memory for two copies of the generated struct, or null.
  char *Deferred = nullptr;
  std::size_t TicketCount = 0, PartBytes = 0;
  bool HostReachesResult = false;

private:
  static constexpr std::size_t FullBytes = std::size_t(4) << 20,
                               MaxTickets = 4096;
  static constexpr int MaxStreams = 16;

  struct Entry {
    /// The default stream's id, which names a device until it is reset.
    unsigned long long Context;
    unsigned long long Stream; ///< The stream that owns it, if Result is null.
    char *Memory, *Result;
    bool IsFree;
    Entry *Next;
  };
  /// Has no destructor, since regions may run in static destructors.
  struct Cache {
    pthread_mutex_t Lock;
    Entry *First;
  };
  static Cache &cache() {
    static Cache Shared{};
    return Shared;
  }

  void adopt(char *Memory, std::size_t Bytes) {
    TicketCount = least(Bytes / 64 * 4, MaxTickets);
    Tickets = reinterpret_cast<unsigned *>(Memory);
    Parts = Memory + TicketCount * sizeof(unsigned);
    PartBytes = Bytes - TicketCount * sizeof(unsigned);
  }

  cudaError_t zeroTickets(cudaStream_t Queue) const {
    return TicketCount ? cudaMemsetAsync(Tickets, 0,
                                         TicketCount * sizeof(unsigned), Queue)
                       : cudaSuccess;
  }

  /// Takes memory from the cache, adding to it if it may.
  cudaError_t reuse(cudaStream_t Queue, bool Waits) {
    // While a blocking stream is captured, the legacy stream is unusable.
    cudaStreamCaptureStatus Status = cudaStreamCaptureStatusNone;
    if (Queue != cudaStreamLegacy &&
        cudaStreamIsCapturing(cudaStreamLegacy, &Status)) {
      cudaGetLastError();
      return cudaSuccess;
    }
    Entry Wanted{0, 0, nullptr, nullptr, false, nullptr};
    if (cudaError_t Code = cudaStreamGetId(cudaStreamLegacy, &Wanted.Context))
      return Code;
    if (!Waits)
      if (cudaError_t Code = cudaStreamGetId(Queue, &Wanted.Stream))
        return Code;

    // Entries are never removed, so the search needs no lock.
    for (Entry *Each = __atomic_load_n(&cache().First, __ATOMIC_ACQUIRE); Each;
         Each = Each->Next)
      if (Each->Context == Wanted.Context && Each->Stream == Wanted.Stream &&
          Waits == bool(Each->Result) &&
          __atomic_exchange_n(&Each->IsFree, false, __ATOMIC_ACQUIRE)) {
        take(*Each);
        return cudaSuccess;
      }
    return add(Wanted, Queue, Waits);
  }

  CULOOM_COLD cudaError_t add(Entry Wanted, cudaStream_t Queue, bool Waits) {
    const LockGuard Guard(cache().Lock);
    int Streams = 0;
    for (const Entry *Each = cache().First; Each; Each = Each->Next)
      Streams += Each->Context == Wanted.Context && !Each->Result;
    if (!Waits && Streams >= MaxStreams)
      return cudaSuccess;
    // A system that maps no host memory gets by without the cache.
    if (cudaError_t Code = fill(Wanted, Queue, Waits))
      return Code != cudaErrorMemoryAllocation && meansNoDevice(Code)
                 ? cudaSuccess
                 : Code;
    Wanted.Next = cache().First;
    take(*new Entry(Wanted));
    __atomic_store_n(&cache().First, Borrowed, __ATOMIC_RELEASE);
    return cudaSuccess;
  }

  cudaError_t fill(Entry &Fresh, cudaStream_t Queue, bool Waits) {
    void *Memory = nullptr, *Mapped = nullptr;
    cudaError_t Code = cudaMalloc(&Memory, FullBytes);
    if (!Code && Waits)
      Code = cudaHostAlloc(&Mapped, MaxResultBytes, cudaHostAllocMapped);
    if (!Code) {
      adopt(static_cast<char *>(Memory), FullBytes);
      Code = zeroTickets(Queue);
    }
    // The next borrower may be on another stream.
    if (!Code && Waits)
      Code = cudaStreamSynchronize(Queue);
    if (Code) {
      Tickets = nullptr;
      cudaFree(Memory);
      cudaFreeHost(Mapped);
      cudaGetLastError();
    }
    Fresh.Memory = static_cast<char *>(Memory);
    Fresh.Result = static_cast<char *>(Mapped);
    return Code;
  }

  void take(Entry &Cached) {
    adopt(Cached.Memory, FullBytes);
    Borrowed = &Cached;
    Result = Cached.Result;
    HostReachesResult = Cached.Result;
  }

  Entry *Borrowed = nullptr;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_SCRATCH_CUH
