//===- Environment.cuh - The variables that steer a run -------------------===//
//
// A program may change them between regions, and `getenv` walks all variables.
// So a thread keeps what it read, while the list of variables has the same
// pointers. Setting or unsetting one changes those.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_ENVIRONMENT_CUH
#define CULOOM_RUNTIME_HOST_ENVIRONMENT_CUH

#include "../Libc.cuh"
#include <cstdlib>
#include <cstring>

namespace culoom::detail {

enum class TraceMode { Off, Lines, Summary };
enum class FallbackMode { Warn, Quiet, Error, Always };

struct Environment {
  TraceMode Trace = TraceMode::Off;
  FallbackMode Fallback = FallbackMode::Warn;
  bool Verifies = false;

  static Environment read() {
    const Memo &Last = memo();
    if (Last.List && Last.List == ProcessVariables &&
        !std::memcmp(static_cast<const void *>(Last.List),
                     static_cast<const void *>(Last.Entries), Last.Bytes))
      return {Last.Trace, Last.Fallback, Last.Verifies};
    return readAgain();
  }

private:
  struct Memo {
    static constexpr std::size_t Room = 256;

    /// Null if there are too many variables.
    char **List;
    char *Entries[Room];
    std::size_t Bytes;
    TraceMode Trace;
    FallbackMode Fallback;
    bool Verifies;
  };
  static Memo &memo() {
    static thread_local Memo Own;
    return Own;
  }

  __attribute__((__cold__, __noinline__)) static Environment readAgain() {
    const auto IsOn = [](const char *Value) {
      return Value && *Value && std::strcmp(Value, "0") != 0;
    };
    const auto Is = [](const char *Value, const char *Wanted) {
      return Value && !std::strcmp(Value, Wanted);
    };
    const char *Traced = std::getenv("CULOOM_TRACE"),
               *InOrder = std::getenv("CULOOM_FALLBACK");
    Memo &Last = memo();
    Last.Trace = Is(Traced, "summary") ? TraceMode::Summary
                 : IsOn(Traced)        ? TraceMode::Lines
                                       : TraceMode::Off;
    Last.Fallback = Is(InOrder, "quiet")    ? FallbackMode::Quiet
                    : Is(InOrder, "error")  ? FallbackMode::Error
                    : Is(InOrder, "always") ? FallbackMode::Always
                                            : FallbackMode::Warn;
    Last.Verifies = IsOn(std::getenv("CULOOM_VERIFY"));
    Last.List = nullptr;
    for (std::size_t At = 0; ProcessVariables && !Last.List && At < Memo::Room;
         ++At) {
      Last.Entries[At] = ProcessVariables[At];
      Last.Bytes = (At + 1) * sizeof(char *);
      Last.List = Last.Entries[At] ? nullptr : ProcessVariables;
    }
    return {Last.Trace, Last.Fallback, Last.Verifies};
  }
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_ENVIRONMENT_CUH
