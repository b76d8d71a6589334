//===- HostReference.cuh - Holds the kernels against the user's loop ------===//
//
// The kernels run on copies, and their stores go to a snapshot. Then the region
// says that it didn't run, so the user's own loop does, and the two are
// compared when its statement ends. The program goes on with the loop's
// results.
//
// Device memory gets a mirror on the host, and the function's pointer to it
// points there while the loop runs.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_VERIFY_HOSTREFERENCE_CUH
#define CULOOM_RUNTIME_VERIFY_HOSTREFERENCE_CUH

#include "../host/Options.cuh"
#include "../host/Scratch.cuh"
#include "../host/Staging.cuh"
#include "Comparer.cuh"

namespace culoom::detail {

/// Whether this thread is in a user's loop that is a reference. A region in a
/// function that it calls stays on the host too.
inline thread_local bool IsInReference = false;

class HostReference {
public:
  /// \p Located are the region's arrays, with the sides that reach each.
  CULOOM_RARE HostReference(const char *File, int Line, Vector<Array> Located,
                            Results Listed, Vector<Origin> Origins,
                            cudaStream_t Queue)
      : Comparison(File, Line, Listed.Epsilon), Arrays(std::move(Located)),
        Listed(std::move(Listed)), Origins(std::move(Origins)), Queue(Queue) {}
  CULOOM_RARE HostReference(HostReference &&) = default;
  CULOOM_RARE ~HostReference() = default;

  /// Lays out the copies. Returns false if the loop can't run on the host.
  CULOOM_RARE bool plan() {
    for (const Result &Each : Listed.Written)
      if (Each.Name && !variableOf(Each.Field))
        return false;
    for (Array &Each : Arrays) {
      if (Each.HasRows)
        return false;
      Each.DeviceReaches &= Each.HostReaches;
      for (const Array &Other : Arrays)
        Each.DeviceReaches &= !(Other.isWritten() && Each.overlaps(Other));
      Each.DeviceReaches &= !Each.isWritten();
    }
    Copies = Staging(Arrays);
    if (Copies.survey(/*ReadsAll=*/true))
      return false;
    for (const Staging::Segment &Each : Copies.Segments)
      for (const Array *Member : Each.Members)
        if (!Each.Map.hostReaches() && !variableOf(Member->Field))
          return false;
    return true;
  }

  /// Takes the snapshots. Call it before the kernels.
  CULOOM_RARE cudaError_t prepare() {
    if (const cudaError_t Code = cudaStreamSynchronize(Queue))
      return Code;
    // Another thread's region may write between this one's elements.
    static pthread_mutex_t OneAtATime{};
    Exclusive.acquire(OneAtATime);
    for (const Result &Each : Listed.Terms)
      if (const Array &Own = arrayOf(Arrays, Each.Field); Own.isTouched())
        if (MemoryMap Map(Own.begin(), Own.end()); Map.survey(Own.Base)) {
          Vector<char> Values(Map.size());
          if (const cudaError_t Code = Map.read(Values.begin(), Queue))
            return Code;
          Comparison.measure(Each, Own, Values.begin());
        }
    for (Staging::Segment &Each : Copies.Segments) {
      Each.Diverted = Vector<char>(Each.Map.size());
      if (const cudaError_t Code = Each.Map.read(Each.Diverted.begin(), Queue))
        return Code;
      Mirror &Own = Mirrors.add({});
      if (Each.Map.hostReaches())
        continue;
      Own.Bytes = Vector<char>(Each.Map.size() + Alignment);
      Own.Start =
          Own.Bytes.begin() +
          (Count(Each.Map.Begin) - Count(Own.Bytes.begin())) % Alignment;
      std::memcpy(Own.Start, Each.Diverted.begin(), Each.Map.size());
    }
    return cudaSuccess;
  }

  /// Keeps the fields of \p Work, and lets the user's loop start.
  CULOOM_RARE void handOver(const void *Work, std::size_t Bytes) {
    Fields = Vector<char>(Bytes);
    std::memcpy(Fields.begin(), Work, Bytes);
    FieldsAt = Count(Work);
    pointVariables(/*AtMirrors=*/true);
    IsInReference = true;
  }

  /// Call it after the user's loop. Returns cudaErrorAssert if it has reported
  /// a difference.
  CULOOM_RARE cudaError_t compare() {
    IsInReference = false;
    pointVariables(/*AtMirrors=*/false);
    Arena Unused(Queue, false, nullptr, 0);
    Unused.relax();
    bool Agrees = true;
    for (const Result &Each : Listed.Written)
      if (Agrees)
        Agrees = Each.Name
                     ? Comparison.accepts(Each, nullptr,
                                          &Fields[Count(Each.Field) - FieldsAt],
                                          variableOf(Each.Field))
                     : acceptsArray(Each);
    const cudaError_t Code = storeMirrors();
    return Code || Agrees ? Code : cudaErrorAssert;
  }

  Staging Copies;

private:
  /// A segment's copy on the host, at the same alignment. Start is null if it
  /// needs none.
  struct Mirror {
    Vector<char> Bytes;
    char *Start = nullptr;
  };
  static constexpr Count Alignment = 256;

  CULOOM_RARE char *variableOf(const void *Field) const {
    for (const Origin &Each : Origins)
      if (Each.Field == Field)
        return Each.Variable;
    return nullptr;
  }

  CULOOM_RARE void pointVariables(bool AtMirrors) {
    const Mirror *Own = Mirrors.begin();
    for (const Staging::Segment &Each : Copies.Segments) {
      for (const Array *Member : Each.Members)
        if (Own->Start) {
          const Count Pointer =
              Member->Base +
              (AtMirrors ? Count(Own->Start) - Count(Each.Map.Begin) : 0);
          std::memcpy(variableOf(Member->Field), &Pointer, sizeof Pointer);
        }
      ++Own;
    }
  }

  CULOOM_RARE bool acceptsArray(const Result &Wanted) const {
    const Mirror *Own = Mirrors.begin();
    for (const Staging::Segment &Each : Copies.Segments) {
      for (const Array *Member : Each.Members)
        if (Member->Field == Wanted.Field) {
          Vector<char> Now(Own->Start ? 0 : Each.Map.size());
          if (!Own->Start)
            Each.Map.read(Now.begin(), Queue);
          const std::size_t Offset = Each.offsetOf(Member->begin());
          return Comparison.accepts(Wanted, Member, &Each.Diverted[Offset],
                                    (Own->Start ? Own->Start : Now.begin()) +
                                        Offset);
        }
      ++Own;
    }
    return true;
  }

  CULOOM_RARE cudaError_t storeMirrors() {
    const Mirror *Own = Mirrors.begin();
    for (Staging::Segment &Each : Copies.Segments) {
      Each.Diverted = {};
      for (const Array *Member : Each.Members)
        if (Own->Start && Member->isWritten())
          if (const cudaError_t Code = Staging::store(
                  Each, *Member, Own->Start + Each.offsetOf(Member->begin()),
                  Queue))
            return Code;
      ++Own;
    }
    return cudaStreamSynchronize(Queue);
  }

  LockGuard Exclusive;
  Comparer Comparison;
  Vector<Array> Arrays;
  Results Listed;
  Vector<Origin> Origins;
  cudaStream_t Queue;
  /// One for each segment.
  Vector<Mirror> Mirrors;
  /// The kernels' scalars, and the address of the struct that they were in.
  Vector<char> Fields;
  Count FieldsAt = 0;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_VERIFY_HOSTREFERENCE_CUH
