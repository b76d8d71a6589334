//===- Verify.cuh - A clone against its kernel ----------------------------===//
//
// Under CULOOM_VERIFY. The allocations that the kernel writes are saved, the
// clone runs, and what it changed is put back. Then the kernel runs as it was
// written, and the program goes on with its results.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_COALESCE_VERIFY_CUH
#define CULOOM_RUNTIME_COALESCE_VERIFY_CUH

#include "../host/Error.cuh"
#include "CloneLaunch.cuh"
#include <cmath>

namespace culoom::coalesce {

/// Whether two runs must agree. Atomics may take another order.
enum Agreement { Alike, InAnyOrder };

/// An array that a kernel writes.
struct Output {
  template <class Element>
  Output(const char *Name, Element *Array)
      : Name(Name), Base(reinterpret_cast<std::uintptr_t>(Array)) {
    using Plain = std::remove_cv_t<std::remove_all_extents_t<Element>>;
    if constexpr (std::is_same_v<Plain, double> ||
                  std::is_same_v<Plain, double2>)
      RealBytes = sizeof(double);
    else if constexpr (std::is_same_v<Plain, float> ||
                       std::is_same_v<Plain, float2> ||
                       std::is_same_v<Plain, float3> ||
                       std::is_same_v<Plain, float4>)
      RealBytes = sizeof(float);
  }
  /// A `__device__` variable.
  template <class Variable>
  Output(const char *Name, Launch &Given, Variable &Symbol)
      : Output(Name, static_cast<const Variable *>(Given.addressOf(Symbol))) {
    Bytes = sizeof(Variable);
  }

  const char *Name;
  Int Base;
  /// The size of its floating-point numbers, and its own. Each is 0 if unknown.
  unsigned RealBytes = 0;
  Count Bytes = 0;
};

} // namespace culoom::coalesce

namespace culoom::detail {

class CloneComparison {
public:
  CloneComparison(const coalesce::Launch &Given, const Site &Where,
                  const char *Kernel)
      : Given(Given), Where(Where), Kernel(Kernel) {}

  using Runner = void (*)(const void *, const coalesce::Launch &);

  CULOOM_COLD void run(std::initializer_list<coalesce::Output> Outputs,
                       coalesce::Agreement Must, Runner Call,
                       const void *Launcher) {
    coalesce::Launch Own = Given;
    Own.IsCompared = true;
    if (const char *Reason = findRanges(Outputs)) {
      Given.skipVerification(Kernel, Reason);
      return Call(Launcher, Own);
    }
    Where.check(cudaDeviceSynchronize());
    const Vector<char> Before = contents();
    bool TookClone = false;
    Own.TookClone = &TookClone;
    const float CloneTime = timed(Call, Launcher, Own);
    if (!TookClone)
      return;
    const Vector<char> Cloned = contents();
    restore(Before, Cloned);
    Own.IsReference = true;
    const float KernelTime = timed(Call, Launcher, Own);
    compare(Before, Cloned, contents(), Must);
    if (Environment::read().Trace == TraceMode::Lines)
      std::fprintf(stderr,
                   "culoom: %s: verified; the clone took %.3f ms, and the "
                   "kernel %.3f ms\n",
                   Kernel, double(CloneTime), double(KernelTime));
  }

private:
  struct Range {
    coalesce::Output Of;
    Int Begin;
    /// Its size, and its place among the contents.
    Count Bytes, Start;
  };

  /// Returns why there can be no comparison, or null.
  const char *findRanges(std::initializer_list<coalesce::Output> Outputs) {
    constexpr Count MostBytes = Count(2) << 30;
    cudaStreamCaptureStatus Status = cudaStreamCaptureStatusNone;
    if (!coalesce::Launch::succeeds(
            cudaStreamIsCapturing(Given.Stream, &Status)) ||
        Status != cudaStreamCaptureStatusNone)
      return "its stream is captured, or unusable";
    for (const coalesce::Output &Each : Outputs) {
      if (!Each.Base)
        continue;
      const Span Whole = Each.Bytes
                             ? Span(Each.Base, Each.Base + Each.Bytes - 1)
                             : allocationOf(Each.Base, Span(1, 0));
      if (Whole.High < Whole.Low)
        return "an array's allocation is unknown";
      bool IsNew = true;
      for (Range &Old : Ranges)
        if (Old.Begin == Whole.Low) {
          IsNew = false;
          Old.Of.RealBytes =
              Old.Of.RealBytes == Each.RealBytes ? Each.RealBytes : 0;
        }
      const Count Bytes = Count(Whole.High - Whole.Low + 1);
      if (IsNew)
        Ranges.add(
            {Each, Whole.Low, Bytes, std::exchange(Total, Total + Bytes)});
    }
    return Total > MostBytes ? "its arrays' allocations are too large"
                             : nullptr;
  }

  Vector<char> contents() const {
    Vector<char> All(Total);
    for (const Range &Each : Ranges)
      Where.check(copyAndWait(&All[Each.Start], pointerTo(Each.Begin),
                              Each.Bytes, Given.Stream));
    return All;
  }

  /// Writes nothing outside what has changed, since the rest may be the host's.
  void restore(const Vector<char> &Old, const Vector<char> &New) const {
    for (const Range &Each : Ranges) {
      Count First = Each.Start, End = First + Each.Bytes;
      while (First < End && Old[First] == New[First])
        ++First;
      while (First < End && Old[End - 1] == New[End - 1])
        --End;
      if (First < End)
        Where.check(copyAndWait(pointerTo(Each.Begin + (First - Each.Start)),
                                &Old[First], End - First, Given.Stream));
    }
  }

  float timed(Runner Call, const void *Launcher,
              const coalesce::Launch &Own) const {
    cudaEvent_t Events[2] = {};
    for (cudaEvent_t &Each : Events)
      Where.check(cudaEventCreate(&Each));
    Where.check(cudaEventRecord(Events[0], Given.Stream));
    Call(Launcher, Own);
    Where.check(cudaEventRecord(Events[1], Given.Stream));
    // A kernel's own fault is left for the program to find.
    float Milliseconds = 0;
    if (!cudaEventSynchronize(Events[1]))
      Where.check(cudaEventElapsedTime(&Milliseconds, Events[0], Events[1]));
    for (cudaEvent_t Each : Events)
      cudaEventDestroy(Each);
    return Milliseconds;
  }

  /// The first byte of a number that differs by more than rounding would
  /// explain, or \p Bytes. nvcc may fuse other operations in the clone than in
  /// the kernel.
  template <class Real>
  static Count findDifference(const char *Before, const char *Got,
                              const char *Wanted, Count Bytes) {
    const auto Load = [](const char *From) {
      Real Value;
      std::memcpy(&Value, From, sizeof Value);
      return double(Value);
    };
    double Largest = 0;
    for (Count At = 0; At + sizeof(Real) <= Bytes; At += sizeof(Real))
      if (std::memcmp(Before + At, Wanted + At, sizeof(Real)) != 0 &&
          std::isfinite(Load(Wanted + At)))
        Largest = most(Largest, std::fabs(Load(Wanted + At)));
    const double Slack =
        Largest * (sizeof(Real) == sizeof(float) ? 0x1p-12 : 0x1p-26);
    for (Count At = 0; At + sizeof(Real) <= Bytes; At += sizeof(Real))
      if (const double Left = Load(Got + At), Right = Load(Wanted + At);
          Left != Right && !(std::isnan(Left) && std::isnan(Right)) &&
          !(std::fabs(Left - Right) <= Slack))
        return At;
    return Bytes;
  }

  void compare(const Vector<char> &Before, const Vector<char> &Cloned,
               const Vector<char> &Wanted, coalesce::Agreement Must) const {
    for (const Range &Each : Ranges) {
      const char *Old = &Before[Each.Start], *Got = &Cloned[Each.Start],
                 *Right = &Wanted[Each.Start];
      Count At = 0;
      if (Each.Of.RealBytes)
        At = (Each.Of.RealBytes == sizeof(float)
                  ? findDifference<float>
                  : findDifference<double>)(Old, Got, Right, Each.Bytes);
      else
        while (At < Each.Bytes && Got[At] == Right[At])
          ++At;
      if (At == Each.Bytes)
        continue;
      std::fprintf(stderr,
                   "%s:%d: culoom: %s's clone and the kernel differ at byte "
                   "%lld of %s%s\n",
                   Where.File, Where.Line, Kernel,
                   static_cast<long long>(Each.Begin + At - Each.Of.Base),
                   Each.Of.Name,
                   Must == coalesce::Alike
                       ? ""
                       : ", as the order of its atomics may explain");
      return Where.check(Must == coalesce::Alike ? cudaErrorAssert
                                                 : cudaSuccess);
    }
  }

  const coalesce::Launch &Given;
  Site Where;
  const char *Kernel;
  Vector<Range> Ranges;
  Count Total = 0;
};

} // namespace culoom::detail

namespace culoom::coalesce {

/// Static, since each source file may have its own CULOOM_ON_ERROR.
template <class Launcher>
static void verify(const Launch &Given, const char *Kernel, const char *File,
                   int Line, std::initializer_list<Output> Outputs,
                   Agreement Must, const Launcher &Again) {
  detail::CloneComparison(Given, {File, Line, detail::raise}, Kernel)
      .run(
          Outputs, Must,
          [](const void *Erased, const Launch &Own) {
            (*static_cast<const Launcher *>(Erased))(Own);
          },
          &Again);
}

} // namespace culoom::coalesce

#endif // CULOOM_RUNTIME_COALESCE_VERIFY_CUH
