//===- ManagedHeap.cuh - Large blocks of managed memory -------------------===//
//
// The heap grows by chunks, each as large as all before it, and never shrinks.
// So a program makes a logarithmic number of CUDA allocations, and `free` calls
// CUDA never: it works after `main`, in a callback, and in the child of a fork.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HEAP_MANAGEDHEAP_CUH
#define CULOOM_RUNTIME_HEAP_MANAGEDHEAP_CUH

#include "../host/Environment.cuh"
#include "Callers.cuh"
#include "Driver.cuh"
#include "PlainHeap.cuh"
#include "Residency.cuh"
#include <cstdio>
#include <cstdlib>

#pragma GCC visibility push(hidden)
namespace culoom::heap {

class ManagedHeap {
public:
  /// It needs no constructor call and has no destructor, so it serves for as
  /// long as the process lives.
  static ManagedHeap &get() {
    static ManagedHeap Only;
    return Only;
  }

  /// Runs before the constructors of the executable or library.
  void install() {
    if (IsInstalled)
      return;
    IsInstalled = true;
    registerLibrary(Address(this));
    detail::onFork([] { detail::lockMutex(&get().TableLock); },
                   [] { detail::unlockMutex(&get().TableLock); },
                   [] { get().continueInChild(); });
  }

  /// Returns null if the plain heap is to serve. \p Alignment is a power of
  /// two, and \p Caller is where the allocation function returns to.
  void *allocate(std::size_t Bytes, std::size_t Alignment, Address Caller) {
    if (Bytes < GranuleBytes || Bytes > MaxBytes || Alignment > MaxBytes ||
        __atomic_load_n(&IsOff, __ATOMIC_RELAXED) || IsBypassed)
      return nullptr;
    const Bypass Scope;
    if (!isCalledByProgram(Caller))
      return nullptr;
    const Request Wanted = {granulesFor(Bytes), granulesFor(Alignment)};
    Address Start = take(Wanted);
    if (!Start) {
      const int CallersError = *detail::errorNumber();
      Start = growAndTake(Wanted);
      *detail::errorNumber() = CallersError;
    }
    return reinterpret_cast<void *>(Start);
  }

  /// Returns 0 for a block of the plain heap.
  std::size_t sizeOf(void *Pointer) {
    if (!mayBeManaged(Pointer))
      return 0;
    const detail::LockGuard Held(TableLock);
    const Granule *Block = blockAt(Pointer);
    return Block ? Block->bytes() : 0;
  }

  /// Returns whether a managed block has the new size, at the same address.
  bool resize(void *Pointer, std::size_t Bytes) {
    const detail::LockGuard Held(TableLock);
    return Bytes >= GranuleBytes && Bytes <= MaxBytes &&
           !__atomic_load_n(&IsOff, __ATOMIC_RELAXED) &&
           Blocks.resize(blockAt(Pointer), granulesFor(Bytes));
  }

  /// Returns false for a block of the plain heap.
  bool release(void *Pointer) {
    if (!mayBeManaged(Pointer))
      return false;
    const detail::LockGuard Held(TableLock);
    Granule *Block = blockAt(Pointer);
    if (Block)
      Blocks.release(Block);
    return Block;
  }

private:
  /// In granules.
  struct Request {
    std::size_t Length, Alignment;
  };

  /// More than an address space holds, and too little to overflow.
  static constexpr std::size_t MaxBytes = std::size_t(1) << 57;
  /// Managed memory takes no pages until it is touched.
  static constexpr std::size_t FirstChunkLength = (256 << 20) / GranuleBytes;
  static constexpr int PatienceSeconds = 30;

  static std::size_t granulesFor(std::size_t Bytes) {
    return (Bytes + GranuleBytes - 1) / GranuleBytes;
  }

  /// Spares nearly all plain blocks the lock.
  static bool mayBeManaged(void *Pointer) {
    return Pointer && Address(Pointer) % GranuleBytes == 0;
  }

  Granule *blockAt(void *Pointer) const {
    Granule *Block = Blocks.find(Address(Pointer));
    if (Block && !Block->IsInUse) {
      std::fprintf(stderr,
                   "culoom: %p is freed already, or is not the start of an "
                   "allocation\n",
                   Pointer);
      std::abort();
    }
    return Block;
  }

  Address take(Request Wanted) {
    const detail::LockGuard Held(TableLock);
    return Blocks.allocate(Wanted.Length, Wanted.Alignment);
  }

  Address growAndTake(Request Wanted) {
    if (isInCudaCallback())
      return 0;
    // The process's `free` must know the block. It isn't this one in a library
    // that `dlopen` loads, nor where another module's copy of the heap serves.
    if (!Module(Address(this))
             .holds(Address(os::findSymbol(/*RTLD_DEFAULT=*/nullptr, "free"))))
      return turnOff(nullptr);
    __atomic_store_n(&HasCalledCuda, true, __ATOMIC_RELAXED);
    void *Library = Driver::load();
    // The thread that has this lock may be waiting for one of the caller's, as
    // for the loader's while a library's constructor allocates.
    detail::LockGuard Held;
    if (!Held.acquireWithin(GrowthLock, PatienceSeconds) ||
        __atomic_load_n(&IsOff, __ATOMIC_RELAXED))
      return 0;
    if (!Source.isStarted()) {
      if (const char *Obstacle = Source.start(Library))
        return turnOff(Obstacle);
      __atomic_store_n(&NeedsPrefetch, &needsPrefetch, __ATOMIC_RELEASE);
      __atomic_store_n(&FindBlock, &findBlock, __ATOMIC_RELEASE);
    }
    // Another thread may have added a chunk meanwhile.
    if (const Address Start = take(Wanted))
      return Start;

    const std::size_t Needed = Wanted.Length + Wanted.Alignment - 1;
    std::size_t Length =
        TotalLength > FirstChunkLength ? TotalLength : FirstChunkLength;
    for (; Length > Needed; Length /= 2)
      if (const Address Start = takeFromNewChunk(Wanted, Length))
        return Start;
    return takeFromNewChunk(Wanted, Needed);
  }

  Address takeFromNewChunk(Request Wanted, std::size_t Length) {
    if ((RefusedLength && Length >= RefusedLength) || Blocks.isFull())
      return 0;
    void *Records = plainHeap().AllocateZeros(BlockTable::recordsFor(Length),
                                              sizeof(Granule));
    // The extra granule allows for alignment.
    const Address Start =
        Records ? Source.allocate((Length + 1) * GranuleBytes) : 0;
    trace(Start ? "grows by" : "is refused", Length);
    if (!Start) {
      plainHeap().Release(Records);
      RefusedLength = Length;
      return 0;
    }
    TotalLength += Length;
    const detail::LockGuard Held(TableLock);
    Blocks.addChunk(granulesFor(Start) * GranuleBytes, Length,
                    static_cast<Granule *>(Records));
    return Blocks.allocate(Wanted.Length, Wanted.Alignment);
  }

  static bool needsPrefetch(PrefetchQuery &Query) {
    const detail::LockGuard Held(get().TableLock);
    return updateResidency(get().Blocks, Query);
  }

  static std::size_t findBlock(Address &Byte) {
    const detail::LockGuard Held(get().TableLock);
    const Granule *Block = get().Blocks.blockAround(Byte);
    if (!Block)
      return 0;
    Byte = Block->Start;
    return Block->bytes();
  }

  /// A child can use neither CUDA nor its parent's managed memory. It may still
  /// free those blocks, so their addresses must not go to the plain heap.
  void continueInChild() {
    IsOff |= HasCalledCuda;
    for (const BlockTable::Chunk &Each : Blocks)
      os::reserveAddresses(Each.Start, Each.Length * GranuleBytes);
    detail::unlockMutex(&TableLock);
  }

  /// Traces \p Reason, unless it is null.
  Address turnOff(const char *Reason) {
    if (!__atomic_exchange_n(&IsOff, true, __ATOMIC_RELAXED) && Reason &&
        isTraced())
      std::fprintf(stderr, "culoom: the managed heap is off: %s\n", Reason);
    return 0;
  }

  static bool isTraced() {
    return detail::Environment::read().Trace != detail::TraceMode::Off;
  }

  static void trace(const char *Event, std::size_t Length) {
    if (isTraced())
      std::fprintf(stderr, "culoom: the managed heap %s %zu KiB\n", Event,
                   Length * (GranuleBytes >> 10));
  }

  /// Never held during a CUDA call, since the driver's threads call `free`.
  pthread_mutex_t TableLock = {};
  BlockTable Blocks;

  pthread_mutex_t GrowthLock = {};
  Driver Source;
  std::size_t TotalLength = 0;
  /// CUDA isn't asked again for as much as it has refused. 0 if it never has.
  std::size_t RefusedLength = 0;

  bool IsInstalled = false, HasCalledCuda = false, IsOff = false;
};

} // namespace culoom::heap
#pragma GCC visibility pop

#endif // CULOOM_RUNTIME_HEAP_MANAGEDHEAP_CUH
