//===- Environment.cuh - The variables that steer a run -------------------===//
//
// A program may change them between regions, so each run reads them. It does so
// in one pass, since each `getenv` would walk all the variables.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_ENVIRONMENT_CUH
#define CULOOM_RUNTIME_HOST_ENVIRONMENT_CUH

#include "../Libc.cuh"
#include <cstring>

namespace culoom::detail {

enum class TraceMode { Off, Lines, Summary };
enum class FallbackMode { Warn, Quiet, Error, Always };

struct Environment {
  TraceMode Trace = TraceMode::Off;
  FallbackMode Fallback = FallbackMode::Warn;
  bool Verifies = false;

  static Environment read() {
    Environment Found;
    if (char **Each = ProcessVariables)
      for (; *Each; ++Each)
        if (**Each == 'C' && (*Each)[1] == 'U')
          Found.take(*Each);
    return Found;
  }

private:
  __attribute__((__cold__, __noinline__)) void take(const char *Entry) {
    const auto ValueOf = [Entry](const char *Prefix) {
      const std::size_t Length = std::strlen(Prefix);
      return std::strncmp(Entry, Prefix, Length) ? nullptr : Entry + Length;
    };
    const auto IsOn = [](const char *Value) {
      return Value && *Value && std::strcmp(Value, "0") != 0;
    };
    if (const char *Value = ValueOf("CULOOM_TRACE="); IsOn(Value))
      Trace = std::strcmp(Value, "summary") ? TraceMode::Lines : TraceMode::Summary;
    if (const char *Value = ValueOf("CULOOM_FALLBACK="))
      Fallback = !std::strcmp(Value, "quiet")    ? FallbackMode::Quiet
                 : !std::strcmp(Value, "error")  ? FallbackMode::Error
                 : !std::strcmp(Value, "always") ? FallbackMode::Always
                                                 : FallbackMode::Warn;
    Verifies |= IsOn(ValueOf("CULOOM_VERIFY="));
  }
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_ENVIRONMENT_CUH
