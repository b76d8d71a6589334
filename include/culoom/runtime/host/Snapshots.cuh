//===- Snapshots.cuh - Copies for reads ahead of the writes ---------------===//
//
// In `v[i] = v[i + 1] - v[i]` another thread may store `v[i + 1]` first, so
// that read goes to a copy from before the launch. The same serves an input
// that turns out to overlap an output, ahead of it.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_SNAPSHOTS_CUH
#define CULOOM_RUNTIME_HOST_SNAPSHOTS_CUH

#include "Array.cuh"
#include "Device.cuh"
#include "Fallback.cuh"
#include "MemoryMap.cuh"
#include "Region.cuh"

namespace culoom::detail {

class Snapshots {
public:
  /// Without a \p Reader, all reads of the array go to the copy.
  CULOOM_COLD void reserve(Snapshot *Reader, const void *Field) {
    for (const Copy &Each : All)
      if (Each.Reader == Reader && Each.Field == Field)
        return;
    All.add({Reader, Field, nullptr});
  }

  CULOOM_COLD cudaError_t allocate(Vector<Array> &Arrays, Device &Gpu,
                                   Fallback &InOrder) {
    for (Copy &Each : All) {
      const Array &Source = arrayOf(Arrays, Each.Field);
      if (!Source.isTouched())
        continue;
      // Bounds under `device` may run past the allocation.
      InOrder.require(!Source.IsAsserted ||
                          deviceReaches(Source.begin(), Source.end()),
                      {Source.Name, " can't be copied"});
      if (InOrder.isNeeded())
        break;
      if (const cudaError_t Code = Gpu.memory().allocate(
              Source.end() - Source.begin() + Phases, Each.Memory))
        return Code;
    }
    return cudaSuccess;
  }

  /// Copies the elements within \p Wanted, once the array is on the device.
  CULOOM_COLD void take(Snapshot *Reader, Span Wanted, Vector<Array> &Arrays,
                        Device &Gpu) {
    for (const Copy &Each : All) {
      if (Each.Reader != Reader || !Each.Memory)
        continue;
      const Array &Source = arrayOf(Arrays, Each.Field);
      const Int Moved = Source.moved(), Origin = Source.begin() + Moved,
                Begin =
                    higher(Source.begin(), Source.address(Wanted.Low)) + Moved,
                End = lower(Source.end(), Source.address(Wanted.High + 1)) +
                      Moved,
                Distance = divideUp(Int(Count(Each.Memory)) - Origin % Phases,
                                    Phases) *
                               Phases +
                           Origin % Phases - Origin;
      if (Begin < End)
        Gpu.check(cudaMemcpyAsync(pointerTo(Begin + Distance), pointerTo(Begin),
                                  End - Begin, cudaMemcpyDefault, Gpu.queue()));
      if (Reader)
        Reader->Distance = std::uintptr_t(Distance);
      else
        Source.relocate(Moved + Distance);
    }
  }

  bool isEmpty() const { return All.isEmpty(); }

private:
  /// A copy has its array's address modulo this, and so any alignment of its
  /// elements.
  static constexpr Int Phases = 256;

  struct Copy {
    Snapshot *Reader;
    const void *Field;
    char *Memory;
  };
  Vector<Copy> All;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_SNAPSHOTS_CUH
