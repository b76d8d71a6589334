//===- DeviceReference.cuh - Runs a region in order on the device ---------===//
//
// One device thread runs the original statements, on a second set of fields and
// on copies of the written arrays. So a broken clause is found before anything
// of the user's is written. That run is also the reference for data that the
// user's own loop can't reach.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_VERIFY_DEVICEREFERENCE_CUH
#define CULOOM_RUNTIME_VERIFY_DEVICEREFERENCE_CUH

#include "../host/MemoryMap.cuh"
#include "../host/Scratch.cuh"
#include "ClauseChecker.cuh"
#include "Comparer.cuh"
#include <cstdio>

namespace culoom::detail {

class DeviceReference {
public:
  /// The arrays are where the kernels find them, and their fields in \p Work.
  DeviceReference(const char *File, int Line, const Vector<Array> &Arrays,
                  const Results &Listed, const void *Work,
                  std::size_t WorkBytes, cudaStream_t Queue)
      : File(File), Line(Line), Arrays(Arrays), Listed(Listed), Queue(Queue),
        Memory(Queue, false, nullptr, 0), Work(static_cast<const char *>(Work)),
        Reference(WorkBytes), Comparison(File, Line, Listed.Epsilon) {
    Memory.serve(Queue, /*MayWait=*/true);
  }

  /// Launches \p InOrder. Like `compare`, it returns cudaErrorAssert if it has
  /// reported a fault.
  CULOOM_RARE cudaError_t runInOrder(const void *InOrder,
                                     const Vector<MovingPointer> &Pointers,
                                     const Vector<InOrderArray> &Temporaries) {
    for (const auto &[Field, Bytes] : Temporaries)
      allocate(most(Bytes, Count(16)), *Field);
    std::memcpy(Reference.begin(), Work, Reference.size());
    char *Outcome = nullptr;
    Watch Checker;
    if (!allocate(Reference.size(), Outcome) || !copyArrays(Pointers) ||
        !prepare(Checker))
      return Failure;
    void *Arguments[] = {Reference.begin(), static_cast<void *>(&Outcome),
                         &Checker};

    if (succeeds(cudaMemcpyAsync(Outcome, Work, Reference.size(),
                                 cudaMemcpyDefault, Queue)) &&
        succeeds(cudaLaunchKernel(InOrder, 1, 1, Arguments, 0, Queue)) &&
        clausesHold(Checker))
      Reference = fetch(Count(Outcome), Reference.size());
    return Failure;
  }

  /// Call it once the kernels have been launched.
  CULOOM_RARE cudaError_t compare() {
    for (const Result &Each : Listed.Terms)
      if (const Array &Own = arrayOf(Arrays, Each.Field); Own.isTouched())
        Comparison.measure(Each, Own, fetch(Own, 0).begin());
    for (const Result &Each : Listed.Written)
      if (!Failure && !accepts(Each))
        succeeds(cudaErrorAssert);
    return Failure;
  }

private:
  /// The range of some overlapping arrays, of which one is written, and the
  /// distance from them to their copy.
  struct Copy {
    Count Begin, End, Shift;
  };

  bool succeeds(cudaError_t Code) {
    Failure = Failure ? Failure : Code;
    return !Failure;
  }
  bool allocate(Count Bytes, char *&Fresh) {
    return succeeds(Memory.allocate(Bytes, Fresh));
  }
  Vector<char> fetch(Count Address, Count Bytes) {
    Vector<char> Values(Bytes);
    succeeds(copyAndWait(Values.begin(), pointerTo(Address), Bytes, Queue));
    return Values;
  }
  Vector<char> fetch(const Array &Own, Count Shift) {
    return fetch(beginOf(Own) + Shift, Own.end() - Own.begin());
  }

  static Count pointerIn(const void *Field) {
    return Count(readNumber<Count>(static_cast<const char *>(Field)));
  }
  char *referenceField(const void *Field) {
    return &Reference[static_cast<const char *>(Field) - Work];
  }

  static Count beginOf(const Array &Of) { return Of.begin() + Of.moved(); }
  static Count endOf(const Array &Of) { return Of.end() + Of.moved(); }
  static long long indexOf(const Array &In, Count Address) {
    return static_cast<long long>(
        floorQuotient(static_cast<long long>(Address - pointerIn(In.Field)),
                      In.ElementBytes));
  }
  CULOOM_RARE Count shiftOf(const Array &Of) const {
    for (const Copy &Each : Copies)
      if (Of.isTouched() && Each.Begin <= beginOf(Of) && beginOf(Of) < Each.End)
        return Each.Shift;
    return 0;
  }

  CULOOM_RARE bool copyArrays(const Vector<MovingPointer> &Pointers) {
    for (const Array &Written : Arrays) {
      if (!Written.isWritten() || shiftOf(Written))
        continue;
      Copy Own{beginOf(Written), endOf(Written), 0};
      for (std::size_t Round = 0; Round < Arrays.size(); ++Round)
        for (const Array &Each : Arrays)
          if (Each.isTouched() && beginOf(Each) < Own.End &&
              Own.Begin < endOf(Each))
            Own = {least(Own.Begin, beginOf(Each)), most(Own.End, endOf(Each)),
                   0};
      char *Fresh = nullptr;
      const Count Skew = Own.Begin % 256;
      if (!allocate(Own.End - Own.Begin + Skew, Fresh) ||
          !succeeds(
              cudaMemcpyAsync(Fresh + Skew, reinterpret_cast<void *>(Own.Begin),
                              Own.End - Own.Begin, cudaMemcpyDefault, Queue)))
        return false;
      Own.Shift = Count(Fresh + Skew) - Own.Begin;
      Copies.add(Own);
      Comparison.Shifts.add(Own.Shift);
    }
    for (const Array &Each : Arrays) {
      const Count Moved = pointerIn(Each.Field) + shiftOf(Each);
      std::memcpy(referenceField(Each.Field), &Moved, sizeof Moved);
    }
    for (const MovingPointer &Each : Pointers)
      std::memcpy(referenceField(Each.Field), referenceField(Each.Start),
                  sizeof(Count));
    return true;
  }

  CULOOM_RARE bool prepare(Watch &Checker) {
    for (const auto &[Field, Loop, GrainBytes] : Listed.CheckedArrays) {
      const Array &Own = arrayOf(Arrays, Field);
      CheckedArray &Each = CheckedArrays.add({});
      if (!Own.isTouched())
        continue;
      Each.Begin = beginOf(Own) + shiftOf(Own);
      Each.End = endOf(Own) + shiftOf(Own);
      Each.GrainBytes = GrainBytes;
      const Count Bytes =
          (Each.End - Each.Begin) / GrainBytes * 2 * sizeof(Count);
      char *Stamps = nullptr;
      if (Loop && !(allocate(Bytes, Stamps) &&
                    succeeds(cudaMemsetAsync(Stamps, 0, Bytes, Queue))))
        return false;
      Each.Stamps = reinterpret_cast<Count *>(Stamps);
    }
    char *Fresh = nullptr;
    const Count Bytes = CheckedArrays.size() * sizeof(CheckedArray);
    if (Bytes && allocate(Bytes, Fresh))
      succeeds(cudaMemcpyAsync(Fresh, CheckedArrays.begin(), Bytes,
                               cudaMemcpyDefault, Queue));
    Checker.CheckedArrays = reinterpret_cast<CheckedArray *>(Fresh);
    return !Failure;
  }

  CULOOM_RARE bool clausesHold(const Watch &Checker) {
    const CheckedArray *Next = Checker.CheckedArrays;
    for (const Results::Check &Each : Listed.CheckedArrays) {
      CheckedArray Found;
      std::memcpy(&Found, fetch(Count(Next++), sizeof Found).begin(),
                  sizeof Found);
      if (Failure || !Found.IsBroken)
        continue;
      const Array &Own = arrayOf(Arrays, Each.Field);
      const long long Index = indexOf(Own, Found.Address - shiftOf(Own));
      if (Found.Earlier)
        std::fprintf(stderr,
                     "%s:%d: culoom: independent is false: iterations %llu and "
                     "%llu of the loop over %s, counted from 0, meet in "
                     "%s[%lld]\n",
                     File, Line, Found.Earlier - Found.RunStart,
                     Found.Iteration - Found.RunStart, Each.Loop, Own.Name,
                     Index);
      else
        std::fprintf(stderr, "%s:%d: culoom: %s[%lld] is outside its extent\n",
                     File, Line, Own.Name, Index);
      Failure = cudaErrorAssert;
    }
    return !Failure;
  }

  CULOOM_RARE bool accepts(const Result &Each) {
    if (Each.Name)
      return Comparison.accepts(Each, nullptr,
                                static_cast<const char *>(Each.Field),
                                referenceField(Each.Field));
    const Array &Own = arrayOf(Arrays, Each.Field);
    if (!Own.isTouched())
      return true;
    const Vector<char> Got = fetch(Own, 0), Wanted = fetch(Own, shiftOf(Own));
    return Failure ||
           Comparison.accepts(Each, &Own, Got.begin(), Wanted.begin());
  }

  const char *File;
  int Line;
  const Vector<Array> &Arrays;
  const Results &Listed;
  cudaStream_t Queue;
  Arena Memory;
  const char *Work;
  /// The fields of the run in order.
  Vector<char> Reference;
  Vector<Copy> Copies;
  Vector<CheckedArray> CheckedArrays;
  Comparer Comparison;
  cudaError_t Failure = cudaSuccess;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_VERIFY_DEVICEREFERENCE_CUH
