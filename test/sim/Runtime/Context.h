// The state behind the runtime API: streams, their work, and errors.
//
// Work runs when it is submitted. Under a seed it runs as late as CUDA allows,
// when the host waits for it or for work that follows it, so that a missing
// wait or a missing dependence between streams gives a wrong result.

#ifndef CULOOM_SIM_RUNTIME_CONTEXT_H
#define CULOOM_SIM_RUNTIME_CONTEXT_H

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include <chrono>
#include <cuda_runtime_api.h>
#include <functional>
#include <map>
#include <memory>
#include <thread>

/// Returns from the function if a step fails.
#define TRY(Step)                                                              \
  if (cudaError_t Failure = (Step))                                            \
  return Failure

namespace culoom::sim {

using Action = std::function<void()>;
/// Names submitted work. Later work has a higher ticket, and 0 is no work.
using Ticket = uint64_t;

/// Work in an order that respects its dependences.
using Graph = std::vector<Action>;

struct Capture {
  Graph Nodes;
  cudaStreamCaptureMode Mode;
  std::thread::id Thread;
  uint64_t OriginStream;
  bool Invalidated = false;
  bool Ended = false;
};

/// A point in a stream, which an event can keep.
struct Progress {
  Ticket Last = 0;
  std::shared_ptr<Capture> Capturing;
  /// The captured nodes that precede this point.
  llvm::BitVector Follows;

  bool isCaptured() const { return Capturing && !Capturing->Ended; }
};

struct Stream : Progress {
  uint64_t Id = 0;
  unsigned Flags = cudaStreamDefault;
  int Priority = 0;
  bool IsLegacy = false;

  /// Whether it and the legacy stream wait for each other.
  bool isBlocking() const { return !(Flags & cudaStreamNonBlocking); }
};

struct Event : Progress {
  using Time = std::chrono::steady_clock::time_point;

  unsigned Flags = cudaEventDefault;
  /// Set by the work that records the event, which may outlive it.
  std::shared_ptr<Time> When;
};

struct Pool {
  uint64_t ReleaseThreshold = 0;
};

/// Owns objects, and gives the program handles that are checked on each use.
/// A handle is a number that is never given out again.
template <typename T, typename Handle> class Handles {
public:
  Handle add(T Object) {
    Objects.emplace(Next += 16, std::move(Object));
    return reinterpret_cast<Handle>(Next);
  }
  T *find(Handle Given) {
    auto Found = Objects.find(reinterpret_cast<uintptr_t>(Given));
    return Found == Objects.end() ? nullptr : &Found->second;
  }
  bool erase(Handle Given) {
    return Objects.erase(reinterpret_cast<uintptr_t>(Given));
  }
  void clear() { Objects.clear(); }
  auto begin() { return Objects.begin(); }
  auto end() { return Objects.end(); }

private:
  std::map<uintptr_t, T> Objects;
  uintptr_t Next = 0x1000;
};

/// What each host thread has of its own.
struct HostThread {
  cudaError_t LastError = cudaSuccess;
  cudaStreamCaptureMode CaptureMode = cudaStreamCaptureModeGlobal;
  cudaStream_t OwnStream = nullptr;
  /// Set during a `_ptsz` or `_ptds` call.
  bool DefaultsToOwnStream = false;
};

HostThread &thisThread();

class Context {
public:
  Context();

  /// Null if the handle is not valid.
  Stream *stream(cudaStream_t Handle);
  cudaStream_t createStream(unsigned Flags, int Priority);

  /// Queues or captures work.
  cudaError_t submit(cudaStream_t Handle, Action Work, Ticket After = 0);
  /// Checks that a stream can take work now.
  cudaError_t prepare(cudaStream_t Handle, Stream *&Found);
  /// The same for a call that cannot be captured.
  cudaError_t prepareUncaptured(cudaStream_t Handle, Stream *&Found);

  bool isDone(Ticket Work) const { return !Pending.contains(Work); }
  /// Runs the work and all that it follows.
  void complete(Ticket Wanted);
  /// These are host waits: they run the work, and return a kernel's failure.
  cudaError_t wait(Ticket Work);
  cudaError_t wait(Stream &Awaited);
  cudaError_t waitForAll();

  /// Whether the legacy stream would wait for a stream that is capturing.
  bool legacyMeetsCapture();
  /// Fails if a capture forbids this thread a call that may synchronize.
  cudaError_t checkUnsafeCall();
  /// Invalidates the captures of the streams that \p Applies to.
  bool invalidateCaptures(llvm::function_ref<bool(const Stream &)> Applies);

  void reset();
  uint64_t freshId() { return ++LastId; }

  Handles<Stream, cudaStream_t> Streams;
  Handles<Event, cudaEvent_t> Events;
  Handles<Graph, cudaGraph_t> Graphs;
  Handles<std::shared_ptr<const Graph>, cudaGraphExec_t> Executables;
  Handles<Pool, cudaMemPool_t> Pools;
  cudaMemPool_t DefaultPool = nullptr;
  uint64_t DeviceAllocations = 0;

  /// A kernel's failure. No more work runs, and once the host has waited every
  /// call returns it.
  cudaError_t KernelError = cudaSuccess;
  cudaError_t StickyError = cudaSuccess;

private:
  struct Work {
    Action Run;
    llvm::SmallVector<Ticket, 2> After;
  };

  cudaError_t observe();

  std::map<Ticket, Work> Pending;
  Ticket LastTicket = 0;
  uint64_t LastId = 0;
  cudaStream_t Legacy = nullptr;
};

/// Runs \p Body alone among the host's threads.
void locked(llvm::function_ref<void(Context &)> Body);

/// Does a call of the API: the same, unless there is no driver or the context
/// has failed. Records an error as the thread's last.
cudaError_t api(llvm::function_ref<cudaError_t(Context &)> Body);

/// Stores a result for the caller, who may have passed null.
template <typename T> cudaError_t give(T *Out, std::type_identity_t<T> Value) {
  if (!Out)
    return cudaErrorInvalidValue;
  *Out = Value;
  return cudaSuccess;
}

} // namespace culoom::sim

#endif
