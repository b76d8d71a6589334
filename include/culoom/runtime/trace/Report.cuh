//===- Report.cuh - Prints and sums what a Trace has noted ----------------===//

#ifndef CULOOM_RUNTIME_TRACE_REPORT_CUH
#define CULOOM_RUNTIME_TRACE_REPORT_CUH

#include "Summary.cuh"

namespace culoom::detail {

/// A region is warned of once its runs in order have taken this long in all.
inline constexpr double LongMilliseconds = 250;
/// What an element adds to that if the run is untimed. So a million elements
/// are long.
inline constexpr double ElementMilliseconds = LongMilliseconds / 1e6;

inline void printRun(const Trace::Run &Ended, const RunCounts &Counts,
                     const char *Verified) {
  const char *Path = Ended.InOrderPath;
  char Serial[40] = "";
  if (!Path && !Counts.SerialLaunches) {
    Path = Counts.CublasCalls ? "in parallel with cuBLAS" : "in parallel";
  } else if (!Path && Counts.SerialLaunches == Counts.Launches) {
    Path = "on one GPU thread";
  } else if (!Path) {
    Path = "partly on one GPU thread";
    std::snprintf(Serial, sizeof Serial, " (%llu of one thread)",
                  Counts.SerialLaunches);
  }
  const bool HasReason = !Ended.Reason.isEmpty();
  const auto &[First, Second, Third, Fourth] = Ended.Reason.Parts;
  std::fprintf(stderr,
               "%s:%d: culoom: %s%s%s%s%s%s%s%s, %llu launches%s, %llu bytes "
               "in, %llu bytes out, %.3f ms\n",
               Ended.Where.File, Ended.Where.Line, Path, Verified,
               HasReason ? " (" : "", First, Second, Third, Fourth,
               HasReason ? ")" : "", Counts.Launches, Serial, Counts.BytesIn,
               Counts.BytesOut, Counts.Milliseconds);
}

inline void warnIfLong(const Trace::Run &Ended) {
  const double Time = milliseconds() - Ended.InOrderStart +
                      double(Ended.UntimedElements) * ElementMilliseconds;
  if (!summary().passesLimit(Ended.Where, Time, LongMilliseconds))
    return;
  const auto &[First, Second, Third, Fourth] = Ended.Reason.Parts;
  std::fprintf(stderr,
               "%s:%d: culoom: warning: this region is slow, because it runs "
               "%s: %s%s%s%s (CULOOM_FALLBACK=quiet hides this)\n",
               Ended.Where.File, Ended.Where.Line, Ended.InOrderPath, First,
               Second, Third, Fourth);
}

// NOLINTBEGIN(misc-definitions-in-headers): see CULOOM_HOST.

CULOOM_HOST void Trace::start(const Site &Where) {
  Current.Where = Where;
  Current.Settings = Environment::read();
  if (Current.Settings.Trace != TraceMode::Off)
    Current.Start = milliseconds();
}

CULOOM_HOST void Trace::startInOrder(const char *Path, const Phrase &Reason,
                                     bool IsUnwanted) {
  Current.InOrderPath = Path;
  Current.Reason = Reason;
  Current.MayWarn = IsUnwanted && settings().Fallback != FallbackMode::Quiet;
  if (Current.MayWarn)
    Current.InOrderStart = milliseconds();
}

CULOOM_HOST void Trace::noteUpload(const char *Name, Int Address,
                                   std::size_t Bytes) const {
  if (settings().Trace == TraceMode::Summary)
    summary().addUpload(Current.Where, Name, Address, Bytes);
}

CULOOM_HOST void Trace::end(RunCounts Counts, const char *Verified) {
  const Run Ended = std::exchange(Current, {});
  const TraceMode Mode = Ended.Settings.Trace;
  if (Mode != TraceMode::Off)
    Counts.Milliseconds = milliseconds() - Ended.Start;
  if (Mode == TraceMode::Lines)
    printRun(Ended, Counts, Verified);
  else if (Mode == TraceMode::Summary)
    summary().addRun(Ended.Where, Counts, Ended.Reason);
  if (Ended.MayWarn)
    warnIfLong(Ended);
}

CULOOM_HOST void Trace::endHostStatements(const RunCounts &Counts) {
  const Run Ended = std::exchange(Current, {});
  if (Ended.Settings.Trace == TraceMode::Lines)
    std::fprintf(
        stderr,
        "%s:%d: culoom: host statements, %llu bytes in, %llu bytes out\n",
        Ended.Where.File, Ended.Where.Line, Counts.BytesIn, Counts.BytesOut);
  else if (Ended.Settings.Trace == TraceMode::Summary)
    summary().addRun(Ended.Where, Counts, {});
}

// NOLINTEND(misc-definitions-in-headers)

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_TRACE_REPORT_CUH
