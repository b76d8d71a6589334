//===- Trace.cuh - Reports one run of a region ----------------------------===//
//
// A run may print its line for CULOOM_TRACE=1, add to the table of
// CULOOM_TRACE=summary, and warn that it was in order for long.
//
// A run on the host lasts until the original loop has ended. So its Trace
// outlives the Region, and ends in its destructor.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TRACE_TRACE_CUH
#define CULOOM_RUNTIME_TRACE_TRACE_CUH

#include "../Span.cuh"
#include "../host/Environment.cuh"
#include "../host/Error.cuh"
#include <utility>

namespace culoom::detail {

/// What one run of a region did, or the sum of many.
struct RunCounts {
  /// SerialLaunches are those in which one thread had all the work.
  Count Launches = 0, SerialLaunches = 0;
  Count BytesIn = 0, BytesOut = 0;
  /// The launches that were calls of cuBLAS.
  Count CublasCalls = 0;
  double Milliseconds = 0;
};

/// Report.cuh defines the members.
class Trace {
public:
  struct Run {
    Site Where;
    Environment Settings;
    double Start = 0, InOrderStart = 0;
    /// Null, and Reason is empty, if the region passed its checks.
    const char *InOrderPath = nullptr;
    Phrase Reason;
    bool MayWarn = false;
    Count UntimedElements = 0;
  };

  /// Reports nothing, unless it is swapped with another.
  Trace() = default;
  explicit Trace(const Site &Where) { start(Where); }
  Trace(const Trace &) = delete;
  Trace &operator=(const Trace &) = delete;
  ~Trace() {
    if (Current.InOrderPath)
      end({});
  }

  void swap(Trace &Other) noexcept { std::swap(Current, Other.Current); }

  /// The environment when the run started.
  const Environment &settings() const { return Current.Settings; }
  /// Whether `end` has anything to do.
  bool isActive() const {
    return settings().Trace != TraceMode::Off || Current.InOrderPath;
  }

  /// Says that the region's statements are about to run in order. \p
  /// IsUnwanted says that there is a GPU, and the user didn't ask for this.
  CULOOM_HOST void startInOrder(const char *Path, const Phrase &Reason,
                                bool IsUnwanted);
  /// For a run in order that the host doesn't wait for, and so can't time.
  void estimateFrom(Count Elements) { Current.UntimedElements = Elements; }

  CULOOM_HOST void noteUpload(const char *Name, Int Address,
                              std::size_t Bytes) const;

  /// \p Verified ends the path's name under CULOOM_VERIFY.
  CULOOM_HOST void end(RunCounts Counts, const char *Verified = "");

  /// For a region with host statements, whose subregions report their own runs.
  /// Its time would count theirs again.
  CULOOM_HOST void endHostStatements(const RunCounts &Counts);

private:
  CULOOM_HOST void start(const Site &Where);

  Run Current;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_TRACE_TRACE_CUH
