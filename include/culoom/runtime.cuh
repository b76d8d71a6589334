//===- runtime.cuh - What rewritten sources include -----------------------===//
//
// Stored output must compile against every later release. So these stay as they
// are:
//
//   - the names in namespace culoom, and the members that generated code calls;
//   - the members that it calls on objects of culoom::detail, whose types it
//     never names: detail::Team (`team`), detail::CarriedScalars (`kept`), the
//     tiles (`tile`), a stencil's window, and what `spaceOf` and `write`
//     return.
//
// test/Frozen checks that. The rest of culoom::detail is free to change.
//
// Users' macros are in force here, so the runtime has no identifier in capitals
// alone, not even `T` or `N`. Generated code hides the other macros.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_CUH
#define CULOOM_RUNTIME_CUH

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#ifdef __clang__
// The runtime's requests to unroll are hints, which Clang can't always follow.
#pragma clang diagnostic ignored "-Wpass-failed"
#endif
#include "runtime/Objects.cuh"
#include "runtime/StaticChecks.cuh"
#include "runtime/device/Histograms.cuh"
#include "runtime/device/Library.cuh"
#include "runtime/device/LoneTeam.cuh"
#include "runtime/host/Error.cuh"
#include "runtime/host/Outcome.cuh"
#include "runtime/host/TransposedCopy.cuh"
#include "runtime/tile/Tiles.cuh"
#ifdef CULOOM_DEFINES_HOST
#include "runtime/host/HostSide.cuh"
#endif
#pragma GCC diagnostic pop

#ifdef CULOOM_MANAGED_HEAP
#include "managed_heap.cuh"
#endif

namespace culoom {

namespace detail {
/// Static, as its callers are, since each source file may have its own default
/// stream and its own CULOOM_ON_ERROR.
static inline cudaStream_t defaultStream() {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  return cudaStreamPerThread;
#else
  return cudaStreamLegacy;
#endif
}
} // namespace detail

/// Runs a region on the GPU. The outcome is false, with nothing written, if the
/// original loop is to run instead. It must last until that loop has ended.
template <class Loop>
static Outcome<Loop> start(Loop &Work, const char *File, int Line,
                           const Options &Clauses = {}) {
  return {Work, {File, Line, detail::raise}, Clauses, detail::defaultStream()};
}

/// As `start`, but true if the original loop is to run.
template <class Loop>
static Fallback<Loop> tryGpu(Loop &Work, const Options &Clauses = {},
                             const char *File = __builtin_FILE(),
                             int Line = __builtin_LINE()) {
  return {Work, {File, Line, detail::raise}, Clauses, detail::defaultStream()};
}

/// The same for source that keeps no outcome. Its original loop isn't timed.
template <class Loop>
static bool run(Loop &Work, const char *File, int Line,
                const Options &Clauses = {}) {
  const detail::Site Where{File, Line, detail::raise};
  detail::Trace Tracer(Where);
  return detail::execute(detail::eraseType(Work), Where, Clauses.request(),
                         detail::defaultStream(), Tracer, nullptr);
}

namespace {
/// Differs in each source file, and so makes a template's instances its own.
struct ThisFile;
} // namespace

} // namespace culoom

#endif // CULOOM_RUNTIME_CUH
