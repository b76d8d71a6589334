//===- DataEnvironment.cuh - Makes a region's data reachable from the GPU -===//
//
// The term is OpenMP's. The steps, in order:
//
//   locate       finds which side reaches each array
//   planCopies   lays out copies of the arrays that the GPU doesn't reach
//   allocate     gets device memory for the copies
//   stagePinned  adds copies of pinned arrays that are read more than once
//   copyIn       fills the copies, and points the generated struct at them
//   copyBack     stores what the kernels wrote
//
// No step before `copyBack` writes the user's memory, so the region can still
// fall back to the original loop.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_DATAENVIRONMENT_CUH
#define CULOOM_RUNTIME_HOST_DATAENVIRONMENT_CUH

#include "../resident/DataCache.cuh"
#include "Device.cuh"
#include "Fallback.cuh"
#include "IndirectScalars.cuh"
#include "RowTables.cuh"

namespace culoom::detail {

/// Sets which sides reach an array. Without \p HasBounds, only the first
/// element is looked at.
CULOOM_COLD inline cudaError_t locateArray(Array &Each, bool HasBounds) {
  const bool HasEnds = HasBounds && Each.isTouched();
  const Int Base = Each.Base, Begin = HasEnds ? Each.begin() : Base,
            End = HasEnds ? Each.end() : Base + 1;
  const Residence First(Begin);
  if (First.Error)
    return First.Error;
  Each.DeviceReaches = First.DeviceReaches && deviceReaches(Begin, End);
  Each.HostReaches = First.HostReaches;
  Each.IsPinned = First.IsPinned;
  // Either end may lie outside the allocation, so the pointer is tried too.
  for (const Int Address : {End - 1, higher(Begin, lower(Base, End - 1))})
    if (!Each.DeviceReaches)
      Each.HostReaches &= Residence(Address).HostReaches;
  return cudaSuccess;
}

/// Finds whether the host reaches the arrays under a `device` clause too. The
/// parallel path never asks.
CULOOM_COLD inline cudaError_t locateAssertedArrays(Vector<Array> &Arrays,
                                                    bool HasBounds) {
  for (Array &Each : Arrays)
    if (Each.IsAsserted && Each.isUsed(HasBounds)) {
      if (const cudaError_t Code = locateArray(Each, HasBounds))
        return Code;
      Each.DeviceReaches = true;
    }
  return cudaSuccess;
}

/// Whether a pinned array is better copied than used in place, where each of a
/// kernel's reads crosses the bus.
CULOOM_COLD inline bool shouldCopyPinned(Array &Pinned, Vector<Array> &Arrays) {
  if (!Pinned.IsPinned || !Pinned.DeviceReaches || Pinned.IsAsserted ||
      Pinned.HasRows || Pinned.IsCached || Pinned.StaysInPlace ||
      !Pinned.isWorthCopying())
    return false;
  // An allowed alias must see the other's stores.
  for (const Array &Other : Arrays)
    if (&Other != &Pinned && (Pinned.isWritten() || Other.isWritten()) &&
        Pinned.overlaps(Other))
      return false;
  Pinned.tighten();
  return Pinned.isTouched() && Pinned.isTight();
}

class DataEnvironment {
public:
  DataEnvironment(Device &Gpu, Vector<Array> &Arrays,
                  const Vector<Origin> &Origins, DataCache *Around)
      : Arrays(Arrays), Indirect(Origins), Gpu(Gpu), Around(Around) {}

  /// Fails \p InOrder if an array needs a copy and can't have one.
  CULOOM_COLD void locate(Fallback &InOrder) {
    for (Array &Each : Arrays) {
      Each.DeviceReaches = true;
      if (Each.IsAsserted || !Each.isUsed(InOrder.HasBounds))
        continue;
      Gpu.check(locateArray(Each, InOrder.HasBounds));
      InOrder.assume(Each.DeviceReaches || !Each.StaysInPlace || Each.HasRows,
                     {Each.Name, " can't be copied"});
      // A kernel can't read the containers themselves.
      Each.DeviceReaches &= !Each.Rows.View;
      if (!InOrder.HasBounds || Each.DeviceReaches || Each.isTight())
        continue;
      // A copy over loose bounds would read what the loop doesn't.
      Each.tighten();
      if (Each.isTouched())
        Gpu.check(locateArray(Each, /*HasBounds=*/true));
      Each.DeviceReaches &= !Each.Rows.View;
      InOrder.assume(
          Each.DeviceReaches || Each.isTight(),
          {Each.Name, " has no exact bounds, so it can't be copied"});
    }
  }

  /// The user's memory from \p Begin up to \p End, as the stream's earlier work
  /// leaves it, for an inspector on the host. That is the memory itself, or a
  /// copy in \p Buffer. Null if the range is mostly outside the allocation that
  /// \p Hint points to.
  CULOOM_COLD const char *readOnHost(Int Begin, Int End, Int Hint,
                                     Vector<char> &Buffer) {
    MemoryMap Map(Begin, End);
    if (!Map.survey(Hint))
      return nullptr;
    if (Around)
      Around->prepareInspection(Begin, End);
    Gpu.wait();
    // A copy leaves managed pages where they are, and the host's loads don't.
    const Residence First(Begin);
    const bool IsManaged =
        First.IsKnown && !First.IsPinned && First.HostReaches;
    if (!Map.HasHoles && Map.hostReaches() && !IsManaged)
      return pointerTo(Begin);
    Buffer = Vector<char>(Map.size());
    InspectedBytes += Map.hostReaches() && !IsManaged ? 0 : Map.size();
    Gpu.check(IsManaged && deviceReaches(Begin, End)
                  ? copyAndWait(Buffer.begin(), pointerTo(Begin), Map.size(),
                                Gpu.queue())
                  : Map.read(Buffer.begin(), Gpu.queue()));
    return Buffer.begin();
  }

  /// The inspectors' results from earlier subregions, or null.
  Vector<InspectionRecord> *inspections() const {
    return Around ? &Around->Inspections : nullptr;
  }

  /// Call it after the alias checks, which may tighten bounds.
  void planCopies() { Copies = Staging(Arrays); }

  /// Does nothing if the copies have their memory. If an array's bounds lie
  /// mostly outside its memory, gives up on all copies and fails \p InOrder.
  CULOOM_COLD cudaError_t allocate(Fallback &InOrder) {
    if (Rows.size() && !Rows.Buffer)
      if (const cudaError_t Code =
              Gpu.memory().allocate(Rows.size(), Rows.Buffer))
        return Code;
    if (!Copies.size() || Copies.Buffer)
      return cudaSuccess;
    const Array *Sparse = Copies.survey();
    if (!Sparse)
      return Gpu.memory().allocate(Copies.size(), Copies.Buffer);
    InOrder.assume(false, {Sparse->Name, " has bounds far outside its memory"});
    for (Array &Each : Arrays)
      if (!Each.DeviceReaches)
        Gpu.check(locateArray(Each, /*HasBounds=*/false));
    Copies = {};
    return cudaSuccess;
  }

  /// Call it once the region has all the memory that it needs. These copies
  /// only save time, so without memory for them the arrays are used in place.
  CULOOM_COLD void stagePinned() {
    // The caller sized a workspace for the copies that are needed.
    if (Gpu.memory().hasWorkspace())
      return;
    Staging Wanted(Arrays, shouldCopyPinned);
    if (!Wanted.size() || Gpu.attribute(cudaDevAttrIntegrated) ||
        Wanted.survey())
      return;
    Wanted.Buffer = Gpu.tryToAllocate(Wanted.size());
    if (Wanted.Buffer)
      PinnedCopies = std::move(Wanted);
  }

  /// \p Through is Copies, except when CULOOM_VERIFY copies other arrays.
  CULOOM_COLD void copyIn(Staging &Through) {
    Gpu.check(Through.copyIn(Gpu.queue()));
    Gpu.check(PinnedCopies.copyIn(Gpu.queue()));
    Gpu.check(Rows.copyIn(Gpu.queue()));
    for (const MovingPointer &Each : Pointers)
      std::memcpy(Each.Field, Each.Start, sizeof(void *));
  }
  CULOOM_COLD void copyBack(Staging &Through) {
    Gpu.check(Through.copyBack(Gpu.queue()));
    Gpu.check(PinnedCopies.copyBack(Gpu.queue()));
    Gpu.check(Rows.copyBack(Gpu.queue()));
    for (const MovingPointer &Each : Pointers)
      restore(Each);
  }

  /// Whether the original loop could run on the host. Rows under `device`
  /// are taken to be out of its reach.
  CULOOM_COLD bool hostReachesAll(bool HasBounds) {
    Gpu.check(locateAssertedArrays(Arrays, HasBounds));
    bool Reaches = !Indirect.IsAnyOnDevice && Rows.hostReachesAll();
    for (const Array &Each : Arrays)
      Reaches &= Each.HostReaches && !(Each.HasRows && Each.IsAsserted);
    return Reaches;
  }

  /// The same question when CUDA can't be asked. A GPU that worked before a
  /// fork, or before the exit began, may have left pointers to its memory.
  CULOOM_COLD bool hostCanReadAll() const {
    const auto IsReadable = [](Int Address) {
      return readableUntil(Address, Address + 1) > Address;
    };
    for (const Array &Each : Arrays)
      if (Each.Base && (Each.isTouched() || Each.IsOpen) &&
          !IsReadable(Each.Base) &&
          !(Each.isTouched() && IsReadable(Each.begin())))
        return false;
    return true;
  }

  CULOOM_COLD bool deviceReachesAll() const {
    for (const Array &Each : Arrays)
      if (!Each.DeviceReaches)
        return false;
    return Rows.deviceReachesAll();
  }

  /// The elements within the arrays' bounds.
  CULOOM_COLD Count elements() const {
    Count Total = 0;
    for (const Array &Each : Arrays)
      Total += Count(Each.length());
    return Total;
  }

  // Generated code fills these two.
  Vector<Array> &Arrays;
  Vector<MovingPointer> Pointers;

  IndirectScalars Indirect;
  Staging Copies, PinnedCopies;
  RowTables Rows;
  /// What `readOnHost` has copied from the GPU.
  std::size_t InspectedBytes = 0;

private:
  /// Turns a pointer into a copy back into a pointer into the array. A pointer
  /// that may end in several arrays was swapped, so it equals one's start.
  CULOOM_COLD void restore(const MovingPointer &Pointer) const {
    const void *Null = nullptr;
    bool StartsInArray = false;
    for (const Array &Each : Arrays)
      StartsInArray |= Each.Field == Pointer.Start;
    if (!std::memcmp(Pointer.Field, static_cast<const void *>(&Null),
                     sizeof Null) ||
        (!StartsInArray &&
         !std::memcmp(Pointer.Field, Pointer.Start, sizeof Null)))
      return;
    for (const void *End : Pointer.Ends)
      if (Pointer.Ends.size() == 1 ||
          !std::memcmp(Pointer.Field, End, sizeof(void *))) {
        for (const Array &Each : Arrays)
          if (Each.Field == End)
            Each.restore(Pointer.Field);
        return;
      }
  }

  Device &Gpu;
  /// The data of the region around this one, or null.
  DataCache *Around;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_DATAENVIRONMENT_CUH
