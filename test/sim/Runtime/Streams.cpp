// Streams, events and host waits.

#include "Runtime/Context.h"
#include "Support/Report.h"

using namespace culoom::sim;
using namespace llvm;

constexpr int HighestPriority = -5;

static cudaError_t withStream(cudaStream_t Handle,
                              function_ref<cudaError_t(Stream &)> Body) {
  return api([&](Context &C) {
    Stream *Found = C.stream(Handle);
    return Found ? Body(*Found) : cudaErrorInvalidResourceHandle;
  });
}

/// Finds an event whose completion the host may ask about.
static cudaError_t findObservable(Context &C, cudaEvent_t Handle,
                                  Event *&Found) {
  Found = C.Events.find(Handle);
  if (!Found)
    return cudaErrorInvalidResourceHandle;
  if (!Found->Capturing)
    return C.checkUnsafeCall();
  Found->Capturing->Invalidated = true;
  return cudaErrorCapturedEvent;
}

/// Work that was put off is "not ready" once, and done when asked again.
static cudaError_t query(Context &C, Ticket Work) {
  const bool WasDone = C.isDone(Work);
  TRY(C.wait(Work));
  return WasDone ? cudaSuccess : cudaErrorNotReady;
}

/// Makes a stream wait for an event that a capture recorded.
static cudaError_t joinCapture(Stream &Waiter, const Event &Awaited) {
  if (Waiter.IsLegacy) {
    Awaited.Capturing->Invalidated = true;
    return cudaErrorStreamCaptureImplicit;
  }
  if (!Waiter.isCaptured()) {
    Waiter.Capturing = Awaited.Capturing;
    Waiter.Follows.clear();
  }
  if (Waiter.Capturing != Awaited.Capturing) {
    Waiter.Capturing->Invalidated = Awaited.Capturing->Invalidated = true;
    return cudaErrorStreamCaptureMerge;
  }
  Waiter.Follows |= Awaited.Follows;
  return cudaSuccess;
}

extern "C" {

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *Out, unsigned Flags,
                                         int Priority) {
  return api([&](Context &C) {
    if (!Out || Flags > cudaStreamNonBlocking)
      return cudaErrorInvalidValue;
    return give(
        Out, C.createStream(Flags, std::clamp(Priority, HighestPriority, 0)));
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *Out, unsigned Flags) {
  return cudaStreamCreateWithPriority(Out, Flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *Out) {
  return cudaStreamCreateWithPriority(Out, cudaStreamDefault, 0);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *Least, int *Greatest) {
  return api([&](Context &) {
    // Either may be null.
    give(Least, 0);
    give(Greatest, HighestPriority);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t Handle) {
  return api([&](Context &C) {
    const Stream *Found = C.Streams.find(Handle);
    if (!Found)
      return cudaErrorInvalidResourceHandle;
    // The legacy stream still has to wait for what is queued here.
    if (Found->isBlocking())
      C.complete(Found->Last);
    C.Streams.erase(Handle);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t Handle, unsigned *Out) {
  return withStream(Handle, [&](Stream &S) { return give(Out, S.Flags); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t Handle, int *Out) {
  return withStream(Handle, [&](Stream &S) { return give(Out, S.Priority); });
}

cudaError_t cudaStreamGetId(cudaStream_t Handle, unsigned long long *Out) {
  return api([&](Context &C) {
    Stream *Found = nullptr;
    TRY(C.prepareUncaptured(Handle, Found));
    return give(Out, Found->Id);
  });
}

cudaError_t cudaStreamGetDevice(cudaStream_t Handle, int *Out) {
  return withStream(Handle, [&](Stream &) { return give(Out, 0); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t Handle) {
  return api([&](Context &C) {
    Stream *Found = nullptr;
    TRY(C.prepareUncaptured(Handle, Found));
    TRY(C.checkUnsafeCall());
    ++stats().Synchronizations;
    return C.wait(*Found);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t Handle) {
  return api([&](Context &C) {
    Stream *Found = nullptr;
    TRY(C.prepareUncaptured(Handle, Found));
    TRY(C.checkUnsafeCall());
    TRY(query(C, Found->Last));
    return C.wait(*Found);
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api([&](Context &C) {
    if (C.invalidateCaptures([](const Stream &) { return true; }))
      return cudaErrorStreamCaptureUnsupported;
    ++stats().Synchronizations;
    return C.waitForAll();
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t Handle, cudaEvent_t Awaited,
                                unsigned Flags) {
  return api([&](Context &C) {
    if (Flags != cudaEventWaitDefault)
      unimplemented("cudaStreamWaitEvent with flags");
    Stream *Waiter = nullptr;
    TRY(C.prepare(Handle, Waiter));
    const Event *Found = C.Events.find(Awaited);
    if (!Found)
      return cudaErrorInvalidResourceHandle;
    if (Found->isCaptured())
      return joinCapture(*Waiter, *Found);
    if (Found->Capturing)
      return cudaErrorInvalidValue;
    if (Waiter->isCaptured() && Found->Last) {
      Waiter->Capturing->Invalidated = true;
      return cudaErrorStreamCaptureIsolation;
    }
    return C.submit(Handle, nullptr, Found->Last);
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t Handle, cudaHostFn_t Function,
                               void *Argument) {
  return api([&](Context &C) {
    return Function ? C.submit(Handle, [=] { Function(Argument); })
                    : cudaErrorInvalidValue;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *Out, unsigned Flags) {
  return api([&](Context &C) {
    Event Created;
    Created.Flags = Flags;
    return Out ? give(Out, C.Events.add(Created)) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaEventCreate(cudaEvent_t *Out) {
  return cudaEventCreateWithFlags(Out, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t Handle) {
  return api([&](Context &C) {
    return C.Events.erase(Handle) ? cudaSuccess
                                  : cudaErrorInvalidResourceHandle;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t Recorded, cudaStream_t Handle) {
  return api([&](Context &C) {
    Event *Found = C.Events.find(Recorded);
    if (!Found)
      return cudaErrorInvalidResourceHandle;
    Stream *Source = nullptr;
    TRY(C.prepare(Handle, Source));
    if (Source->isCaptured()) {
      Found->Capturing = Source->Capturing;
      Found->Follows = Source->Follows;
      return cudaSuccess;
    }
    Found->When = std::make_shared<Event::Time>();
    TRY(C.submit(Handle,
                 [When = Found->When] { *When = Event::Time::clock::now(); }));
    Found->Last = Source->Last;
    Found->Capturing = nullptr;
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t Recorded, cudaStream_t Handle,
                                     unsigned Flags) {
  if (Flags != cudaEventRecordDefault)
    unimplemented("cudaEventRecordWithFlags with flags");
  return cudaEventRecord(Recorded, Handle);
}

cudaError_t cudaEventQuery(cudaEvent_t Handle) {
  return api([&](Context &C) {
    Event *Found = nullptr;
    TRY(findObservable(C, Handle, Found));
    return query(C, Found->Last);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t Handle) {
  return api([&](Context &C) {
    Event *Found = nullptr;
    TRY(findObservable(C, Handle, Found));
    ++stats().Synchronizations;
    return C.wait(Found->Last);
  });
}

cudaError_t cudaEventElapsedTime(float *Out, cudaEvent_t Start,
                                 cudaEvent_t End) {
  return api([&](Context &C) {
    const Event *From = C.Events.find(Start);
    const Event *To = C.Events.find(End);
    for (const Event *Each : {From, To})
      if (!Each || !Each->Last || Each->Flags & cudaEventDisableTiming)
        return cudaErrorInvalidResourceHandle;
    if (!C.isDone(From->Last) || !C.isDone(To->Last))
      return cudaErrorNotReady;
    std::chrono::duration<float, std::milli> Elapsed = *To->When - *From->When;
    return give(Out, Elapsed.count());
  });
}

} // extern "C"
