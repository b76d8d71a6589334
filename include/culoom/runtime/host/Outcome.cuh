//===- Outcome.cuh - What is left of a run while its statement lasts ------===//

#ifndef CULOOM_RUNTIME_HOST_OUTCOME_CUH
#define CULOOM_RUNTIME_HOST_OUTCOME_CUH

#include "../device/Kernels.cuh"
#include "Region.cuh"

namespace culoom {

/// Ends CULOOM_VERIFY's check, and the trace, when the original loop has run.
class Verdict {
public:
  Verdict() = default;
  Verdict(const Verdict &) = delete;
  Verdict &operator=(const Verdict &) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): CULOOM_ON_ERROR may throw.
  ~Verdict() noexcept(false) {
    if (!Reference)
      return;
    if (const cudaError_t Code = detail::conclude(Reference))
      Where.OnError(Code, Where.File, Where.Line);
  }

  /// Takes over the check of \p Inner, whose scope ends before the original
  /// loop starts.
  void adopt(Verdict &Inner) {
    std::swap(Reference, Inner.Reference);
    Where = Inner.Where;
    Tracer.swap(Inner.Tracer);
  }

protected:
  explicit Verdict(const detail::Site &Where) : Where(Where), Tracer(Where) {}

  detail::HostReference *Reference = nullptr;
  detail::Site Where;
  detail::Trace Tracer;
};

/// Is true if the region ran on the GPU.
template <class Loop> class Outcome : public Verdict {
public:
  Outcome(Loop &Work, const detail::Site &Place, const Options &Clauses,
          cudaStream_t DefaultQueue)
      : Verdict(Place), Work(Work) {
    if constexpr (detail::ScalarsReturnFrom<Loop>)
      std::memcpy(Initial, static_cast<void *>(&Work), sizeof Work);
    HasRun = detail::execute(detail::eraseType(Work), Place, Clauses.request(),
                             DefaultQueue, Tracer, &Reference);
  }

  explicit operator bool() const { return HasRun; }

  /// Whether a field is to be stored back. A variable that the loop didn't
  /// assign may be read-only, or another thread may have assigned it.
  template <class Value> bool changed(const Value &Field) const {
    const char *Now = reinterpret_cast<const char *>(&Field),
               *Old = Initial + (Now - reinterpret_cast<const char *>(&Work));
    if constexpr (std::is_class_v<Value>) {
      Results Listed;
      Work.describeResults(Listed);
      for (const detail::Result &Each : Listed.Written)
        if (Each.Field == Now)
          return Each.differs(Now, Old);
    }
    return std::memcmp(Now, Old, sizeof Field) != 0;
  }

private:
  Loop &Work;
  char Initial[detail::ScalarsReturnFrom<Loop> ? sizeof(Loop) : 1];
  bool HasRun;
};

/// Is true if the region didn't run on the GPU.
template <class Loop> class Fallback : Outcome<Loop> {
public:
  using Outcome<Loop>::Outcome;
  explicit operator bool() const {
    return !static_cast<const Outcome<Loop> &>(*this);
  }
};

} // namespace culoom

#endif // CULOOM_RUNTIME_HOST_OUTCOME_CUH
