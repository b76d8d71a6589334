// Stream capture, and the graphs that it makes.

#include "Runtime/Context.h"
#include "Support/Report.h"

using namespace culoom::sim;

static bool isMode(cudaStreamCaptureMode Mode) {
  return unsigned(Mode) <= cudaStreamCaptureModeRelaxed;
}

static cudaError_t captureStatus(Context &C, const Stream *Asked,
                                 cudaStreamCaptureStatus *Out) {
  if (!Asked)
    return cudaErrorInvalidResourceHandle;
  if (Asked->IsLegacy && C.legacyMeetsCapture())
    return cudaErrorStreamCaptureImplicit;
  if (!Asked->isCaptured())
    return give(Out, cudaStreamCaptureStatusNone);
  return give(Out, Asked->Capturing->Invalidated
                       ? cudaStreamCaptureStatusInvalidated
                       : cudaStreamCaptureStatusActive);
}

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t Handle,
                                   cudaStreamCaptureMode Mode) {
  return api([&](Context &C) {
    Stream *Origin = C.stream(Handle);
    if (!Origin)
      return cudaErrorInvalidResourceHandle;
    if (!isMode(Mode))
      return cudaErrorInvalidValue;
    if (Origin->IsLegacy)
      return cudaErrorStreamCaptureUnsupported;
    if (Origin->isCaptured())
      return cudaErrorIllegalState;
    Origin->Capturing = std::make_shared<Capture>(
        Capture{{}, Mode, std::this_thread::get_id(), Origin->Id});
    Origin->Follows.clear();
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t Handle, cudaGraph_t *Out) {
  return api([&](Context &C) {
    Stream *Origin = C.stream(Handle);
    if (!Origin)
      return cudaErrorInvalidResourceHandle;
    give(Out, nullptr);
    if (!Origin->isCaptured())
      return cudaErrorIllegalState;
    Capture &Done = *Origin->Capturing;
    if (Done.OriginStream != Origin->Id) {
      Done.Invalidated = true;
      return cudaErrorStreamCaptureUnmatched;
    }
    if (Done.Mode != cudaStreamCaptureModeRelaxed &&
        Done.Thread != std::this_thread::get_id())
      return cudaErrorStreamCaptureWrongThread;
    Done.Ended = true;
    if (Done.Invalidated)
      return cudaErrorStreamCaptureInvalidated;
    if (Origin->Follows.count() != Done.Nodes.size())
      return cudaErrorStreamCaptureUnjoined;
    return give(Out, C.Graphs.add(std::move(Done.Nodes)));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t Handle,
                                  cudaStreamCaptureStatus *Out) {
  return api(
      [&](Context &C) { return captureStatus(C, C.stream(Handle), Out); });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *Mode) {
  return api([&](Context &) {
    if (!Mode || !isMode(*Mode))
      return cudaErrorInvalidValue;
    std::swap(*Mode, thisThread().CaptureMode);
    return cudaSuccess;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *Out, cudaGraph_t Handle,
                                 unsigned long long Flags) {
  return api([&](Context &C) {
    if (Flags != 0)
      unimplemented("cudaGraphInstantiate with flags");
    const Graph *Found = C.Graphs.find(Handle);
    if (!Found || !Out)
      return cudaErrorInvalidValue;
    return give(Out, C.Executables.add(std::make_shared<Graph>(*Found)));
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *Out,
                                          cudaGraph_t Handle,
                                          unsigned long long Flags) {
  return cudaGraphInstantiate(Out, Handle, Flags);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t Executable, cudaStream_t Handle) {
  return api([&](Context &C) {
    const auto *Found = C.Executables.find(Executable);
    if (!Found)
      return cudaErrorInvalidValue;
    Stream *Target = nullptr;
    TRY(C.prepareUncaptured(Handle, Target));
    return C.submit(Handle, [&C, Nodes = *Found] {
      for (const Action &Node : *Nodes)
        if (Node && !C.KernelError)
          Node();
    });
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t Handle) {
  return api([&](Context &C) {
    return C.Graphs.erase(Handle) ? cudaSuccess : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t Handle) {
  return api([&](Context &C) {
    return C.Executables.erase(Handle) ? cudaSuccess : cudaErrorInvalidValue;
  });
}

} // extern "C"
