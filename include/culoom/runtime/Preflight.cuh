//===- Preflight.cuh - Whether a region may run in parallel ---------------===//

#ifndef CULOOM_RUNTIME_PREFLIGHT_CUH
#define CULOOM_RUNTIME_PREFLIGHT_CUH

#include "Environment.cuh"
#include "Options.cuh"
#include "Rows.cuh"
#include <cstdio>
#include <string>

namespace culoom {

/// Holds a region's arrays, and checks what the proofs assumed of them.
class Preflight {
public:
  using Handler = void (*)(cudaError_t, const char *, int);

  template <class Pointer> Array &array(const char *Name, Pointer &Field) {
    return Arrays.emplace_back(Name, Field);
  }

  /// Says that two arrays may be the same one, element for element.
  void mayCoincide(const void *Field, const void *OtherField) {
    Twins.emplace_back(Field, OtherField);
  }

  /// Unless \p Holds, iterations may conflict.
  void require(bool Holds, const char *Otherwise) {
    if (!Holds && Reason.empty())
      Reason = Otherwise;
  }

  /// Unless \p Holds, the description of the arrays is wrong too.
  void assume(bool Holds, const char *Otherwise) {
    require(Holds, Otherwise);
    IsDescribed &= Holds;
  }

  const Array &arrayOf(const void *Field) const {
    return detail::arrayOf(Arrays, Field);
  }

  void check(cudaError_t Code) const {
    if (Code) {
      OnError(Code, File, Line);
      std::abort();
    }
  }

protected:
  Preflight(const char *File, int Line, const Options &Clauses, Handler OnError)
      : File(File), Line(Line), Clauses(Clauses), OnError(OnError) {}

  void fail(cudaError_t Code, const char *Problem) const {
    std::fprintf(stderr, "%s:%d: culoom: %s%s%s\n", File, Line, Problem,
                 Reason.empty() ? "" : ": ", Reason.c_str());
    check(Code);
  }

  /// Finds out which sides reach the memory at both ends of an array.
  void locate(Array &Each) const {
    const bool HasEnds = IsDescribed && Each.isTouched();
    Each.DeviceReaches = Each.HostReaches = true;
    for (const Int Address : {HasEnds ? Each.begin() : Int(Each.Base),
                              HasEnds ? Each.end() - 1 : Int(Each.Base)}) {
      const auto *Pointer = reinterpret_cast<void *>(std::uintptr_t(Address));
      cudaPointerAttributes Found{};
      check(cudaPointerGetAttributes(&Found, Pointer));
      Each.DeviceReaches &= Found.type != cudaMemoryTypeUnregistered &&
                            Found.devicePointer == Pointer;
      Each.HostReaches &= Found.type != cudaMemoryTypeDevice;
    }
  }

  void checkArrays(cudaStream_t Queue) {
    require(!detail::fallbackIs("always"), "CULOOM_FALLBACK is always");
    for (Array &Each : Arrays) {
      if (IsDescribed && !Each.isPlausible())
        Each.tighten();
      assume(Each.isPlausible(), "a subscript is out of range");
    }
    for (Array &Each : Arrays) {
      Each.DeviceReaches = true;
      if (Each.IsAsserted || !(IsDescribed ? Each.isTouched() : Each.Base))
        continue;
      locate(Each);
      if (IsDescribed && !Each.DeviceReaches && !Each.isTight()) {
        Each.tighten();
        if (Each.isTouched())
          locate(Each);
        if (!Each.DeviceReaches && !Each.isTight())
          giveUp(Each.Name, "has no exact bounds, so it can't be copied", "");
      }
    }
    if (IsDescribed)
      checkOverlaps();
    if (IsDescribed && Reason.empty() && Clauses.Waits)
      check(detail::findOverlappingRows(Arrays, Queue, Reason));
  }

  void giveUp(const char *Name, const char *Problem, const char *Other) {
    assume(false, (std::string(Name) + " " + Problem + Other).c_str());
  }

  bool coincide(const Array &First, const Array &Second) const {
    for (const auto &[Left, Right] : Twins)
      if (Left == First.Field && Right == Second.Field)
        return First.Base == Second.Base &&
               First.ElementBytes == Second.ElementBytes;
    return false;
  }

  void checkOverlaps() {
    for (auto First = Arrays.begin(); First != Arrays.end(); ++First)
      for (auto Second = std::next(First); Second != Arrays.end(); ++Second) {
        if (!(First->isWritten() || Second->isWritten()) ||
            !First->overlaps(*Second) || coincide(*First, *Second))
          continue;
        First->tighten();
        Second->tighten();
        if (First->overlaps(*Second) && Reason.empty())
          Reason = std::string(First->Name) + " overlaps " + Second->Name;
      }
    // A kernel has its own copy of a scalar, also on the in-order path.
    for (const Options::Scalar &Value : Clauses.Scalars) {
      for (const Array &Each : Arrays)
        if ((Value.IsWritten || Each.isWritten()) &&
            Each.overlaps(Value.Begin, Value.End)) {
          giveUp(Value.Name, "lies in ", Each.Name);
          HasAliasedScalar = true;
        }
      for (const Options::Scalar &Other : Clauses.Scalars)
        if (&Other != &Value && Value.IsWritten && Value.Begin < Other.End &&
            Other.Begin < Value.End) {
          giveUp(Value.Name, "is also ", Other.Name);
          HasAliasedScalar = true;
        }
    }
  }

  const char *File;
  int Line;
  const Options &Clauses;
  Handler OnError;
  std::list<Array> Arrays;
  std::vector<std::pair<const void *, const void *>> Twins;
  /// Why the region runs in order. Empty if it doesn't.
  std::string Reason;
  bool IsDescribed = true, HasAliasedScalar = false;
};

} // namespace culoom

#endif // CULOOM_RUNTIME_PREFLIGHT_CUH
