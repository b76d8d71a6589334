//===- Execution.cuh - One run of a rewritten region ----------------------===//
//
// Chooses a path:
//
//   in parallel              all run-time checks pass
//   in order on the host     a check fails, and the host reaches the data
//   in order on the device   a check fails, and the host doesn't
//
// The path is chosen before the first write. The work is done by Device,
// DataEnvironment, Launcher and Verifier.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_EXECUTION_CUH
#define CULOOM_RUNTIME_HOST_EXECUTION_CUH

#include "../heap/Prefetch.cuh"
#include "../resident/DataCache.cuh"
#include "../trace/Report.cuh"
#include "../verify/Verifier.cuh"
#include "DataEnvironment.cuh"
#include "Inspectors.cuh"
#include "LaunchingRegion.cuh"
#include "RunTimeChecks.cuh"

namespace culoom::detail {

class Execution final : LaunchingRegion {
public:
  CULOOM_COLD Execution(const Site &Where, const Request &Asked,
                        cudaStream_t DefaultQueue, Trace &Tracer)
      : LaunchingRegion(Where, Asked, DefaultQueue), Tracer(Tracer),
        Settings(Tracer.settings()),
        Data(Gpu, Arrays, Asked.Origins, Asked.Cache), Ranges(Data) {}
  CULOOM_COLD ~Execution() = default;

  CULOOM_COLD bool run(const ErasedLoop &Loop, HostReference **Pending) {
    if (!Asked.IsWanted)
      return skip();
    if (IsInReference)
      return false;
    if (Gpu.open())
      Gpu.load(Loop.InOrder);
    if (Gpu.failure())
      InOrder.require(false, Gpu.describeFailure());
    if (!Gpu.isOpen() && Gpu.isAbsent())
      return leaveToHost();
    Gpu.check(Data.Indirect.fetch(Gpu.queue(), /*MayWait=*/!Gpu.isCapturing()));
    Loop.DescribeArrays(Loop.Work, *this);
    if (!Gpu.isOpen()) {
      if (!Data.hostCanReadAll())
        fail(Gpu.failure(), "the host can't reach all the data");
      return leaveToHost();
    }

    // Rows are read from the host's memory.
    if (Asked.Cache && !canUseCache())
      Asked.Cache->flush();
    check();
    if (Asked.Cache && !InOrder.isNeeded() && canUseCache())
      (Cache = Asked.Cache)->reserve(Arrays);
    Data.planCopies();
    if (!InOrder.isNeeded())
      allocate(Loop);
    if (Asked.Cache && (!Cache || InOrder.isNeeded()))
      bypassCache();
    if (!InOrder.isNeeded()) {
      if (!runInParallel(Loop, Pending))
        return false;
    } else if (prefersHost()) {
      return leaveToHost();
    } else {
      runInOrderOnDevice(Loop);
    }
    if (Loop.ReturnsScalars && !Data.Indirect.isEmpty())
      Gpu.check(
          Data.Indirect.storeBack(Loop.ListResults(Loop.Work), Gpu.queue()));
    return true;
  }

  /// CULOOM_VERIFY copies all within the bounds, and so wants exact ones.
  void closeBounds() {
    Ranges.closeBounds(Asked.Scalars, Settings.Verifies, InOrder);
  }
  CULOOM_COLD void listRows() {
    bool IsAnyWritten = false;
    for (const Array &Each : Arrays)
      IsAnyWritten |= Each.isWritten() || Each.Rows.IsWritten;
    // Fetching a table would make an `async` region wait.
    const bool ChecksAsserted =
        IsAnyWritten && Asked.Waits && !InOrder.isNeeded();
    const bool HasBounds = InOrder.HasBounds;
    for (Array &Each : Arrays)
      if (HasBounds && Each.HasRows && Each.isTouched() &&
          (Each.packsRows() || ChecksAsserted))
        Gpu.check(Data.Rows.add(
            Each, Gpu.queue(),
            [&](RowExtents &Extents) {
              Ranges.inspectRows(Each, Extents, InOrder);
            },
            InOrder));
  }
  void checkRows() { Data.Rows.check(Arrays, Asked.Scalars, InOrder); }

private:
  void addInspector(ErasedInspector Next) override {
    Ranges.add(std::move(Next));
  }
  void addInspected(const void *Variable, std::size_t Bytes) override {
    Ranges.dependOn(Variable, Bytes);
  }
  void cursor(void *Field, const void *Start,
              std::initializer_list<const void *> Ends) override {
    Data.Pointers.add({Field, Start, Ends});
  }
  void reserveSnapshot(Snapshot &Reader, const void *Field,
                       bool IsNeeded) override {
    if (IsNeeded)
      OldValues.reserve(&Reader, Field);
  }
  void reserveInOrder(char *&Field, Int Bytes) override {
    Kernels.InOrderArrays.add({&Field, paddedBytes(Bytes)});
  }

  void takeSnapshot(Snapshot &Reader, Span Elements) override {
    OldValues.take(&Reader, Elements, Arrays, Gpu);
  }
  /// Locates the arrays, and checks what the proofs assumed of them.
  CULOOM_COLD void check() {
    InOrder.require(Settings.Fallback != FallbackMode::Always,
                    "CULOOM_FALLBACK is always");
    runIfAsked(&Array::CloseBounds);
    checkBounds(Arrays, InOrder);
    Data.locate(InOrder);
    runIfAsked(&Array::ListRows);
    if (InOrder.HasBounds) {
      // The verifier moves the arrays itself.
      if (Direction && Settings.Verifies)
        Direction = 0;
      checkOverlaps(Arrays, Aliases, Direction, OldValues, InOrder);
      checkScalars(Asked.Scalars, Arrays, InOrder);
    }
    runIfAsked(&Array::CheckRows);
  }

  void runIfAsked(void (*Array::*Step)(Execution &)) {
    for (const Array &Each : Arrays)
      if (Each.*Step)
        return (Each.*Step)(*this);
  }

  /// The cache holds no rows, and has its own stream.
  CULOOM_COLD bool canUseCache() const {
    for (const Array &Each : Arrays)
      if (Each.HasRows)
        return false;
    return !Gpu.hasTemporaryQueue();
  }

  /// A subregion that needn't wait shares its scratch as an `async` region
  /// does.
  bool usesStreamScratch() const { return Cache && !Asked.HasResults; }

  /// Makes a subregion run as a lone region would.
  CULOOM_COLD void bypassCache() {
    Asked.Cache->flush();
    if (!std::exchange(Cache, nullptr))
      return;
    for (Array &Each : Arrays)
      Each.IsCached = false;
    if (InOrder.HasBounds)
      Data.planCopies();
  }

  /// Gets the parallel path's memory. Running out is one more failed check.
  CULOOM_COLD void allocate(const ErasedLoop &Loop) {
    cudaError_t Code = Data.allocate(InOrder);
    if (!Code && !InOrder.isNeeded())
      Code = OldValues.allocate(Arrays, Gpu, InOrder);
    if (!Code && !InOrder.isNeeded())
      Code = Kernels.allocate(Loop.NeedsScratch, Loop.Bytes,
                              Asked.Waits && !usesStreamScratch());
    if (Code == cudaErrorMemoryAllocation)
      InOrder.require(false, "there is not enough device memory");
    else
      Gpu.check(Code);
  }

  /// Returns false if the original loop is to run as well, as a reference.
  CULOOM_COLD bool runInParallel(const ErasedLoop &Loop,
                                 HostReference **Pending) {
    if (Settings.Verifies)
      if (Verifier Checker(Gpu, Data, Loop, Kernels.InOrderArrays);
          Checker.isPossible()) {
        if (Pending)
          *Pending = Checker.runBeforeHost(*this, Asked.Origins);
        if (Pending && *Pending) {
          endTrace((*Pending)->Copies, " and verified on the host");
          return false;
        }
        Data.copyIn(Data.Copies);
        Checker.runWithDevice(*this);
        finish(" and verified on the device");
        return true;
      }
    Data.stagePinned();
    prefetchFromHeap(Arrays, Gpu);
    if (Cache)
      Cache->upload(Arrays, Tracer, Cached);
    Data.copyIn(Data.Copies);
    OldValues.take(nullptr, allOffsets(), Arrays, Gpu);
    Loop.LaunchKernels(Loop.Work, *this);
    // Borrowed scratch memory may go to another thread once this region ends.
    LeavesWaiting = Cache && !Cache->commit(Arrays) &&
                    (!Loop.NeedsScratch || usesStreamScratch()) &&
                    Gpu.attribute(cudaDevAttrConcurrentManagedAccess);
    finish();
    return true;
  }

  /// Whether the host, and not one device thread, runs the loop in order. An
  /// `async` region stays in its stream if a kernel can give the right result.
  bool prefersHost() {
    if (!Asked.Waits && !InOrder.HasAliasedScalar && !Gpu.failure())
      return false;
    return Data.hostReachesAll(InOrder.HasBounds) && !Gpu.isCapturing();
  }

  CULOOM_COLD void runInOrderOnDevice(const ErasedLoop &Loop) {
    refuseFallbackIfAsked();
    if (Gpu.failure())
      fail(Gpu.failure(), "the host can't reach all the data");
    if (InOrder.HasBounds)
      Gpu.check(Data.allocate(InOrder));
    if (InOrder.HasAliasedScalar ||
        !(InOrder.HasBounds || Data.deviceReachesAll()))
      fail(cudaErrorInvalidValue,
           "neither the host nor the device can reach all the data");
    Kernels.allocateInOrder(Loop.ReturnsScalars, Loop.Bytes);
    Data.copyIn(Data.Copies);
    // The stream's earlier work is no part of this run's time.
    if (Asked.Waits)
      Gpu.wait();
    else if (InOrder.HasBounds)
      Tracer.estimateFrom(Data.elements());
    startInOrder("in order on the device");
    Kernels.launchInOrder(Loop);
    finish();
  }

  CULOOM_COLD void finish(const char *Verified = "") {
    Data.copyBack(Data.Copies);
    if (Asked.Waits &&
        ((Kernels.isBusy() && !LeavesWaiting) || Data.Copies.size() ||
         Data.PinnedCopies.size() || Data.Rows.size()))
      Gpu.wait();
    endTrace(Data.Copies, Verified);
  }

  /// The original loop must come after the stream's earlier work.
  CULOOM_COLD bool leaveToHost() {
    if (Asked.Cache)
      Asked.Cache->flush();
    refuseFallbackIfAsked();
    if (Gpu.isOpen())
      Gpu.wait();
    startInOrder("in order on the host");
    return false;
  }

  /// For a false `if` clause, which starts the GPU only to wait for a stream.
  CULOOM_COLD bool skip() {
    if ((Asked.HasStream || !Asked.Waits) && Gpu.open())
      Gpu.wait();
    Tracer.startInOrder("in order on the host", "the if clause is false",
                        /*IsUnwanted=*/false);
    return false;
  }

  void refuseFallbackIfAsked() const {
    if (Settings.Fallback == FallbackMode::Error)
      fail(cudaErrorNotSupported,
           "the region would run in order, and CULOOM_FALLBACK is error");
  }
  void fail(cudaError_t Code, const char *Problem) const {
    Gpu.site().fail(Code, Problem, InOrder.Reason);
  }

  void startInOrder(const char *Path) {
    Tracer.startInOrder(Path, InOrder.Reason,
                        !Gpu.isAbsent() &&
                            Settings.Fallback != FallbackMode::Always);
  }
  CULOOM_COLD void endTrace(const Staging &Copies, const char *Verified) {
    const Staging &Pinned = Data.PinnedCopies;
    noteUploads(Data.Copies);
    noteUploads(Pinned);
    Tracer.end(
        {Kernels.launches(), Kernels.serialLaunches(),
         Copies.BytesIn + Pinned.BytesIn + Data.Rows.BytesIn + Cached.BytesIn,
         Copies.BytesOut + Pinned.BytesOut + Data.Rows.BytesOut +
             Data.InspectedBytes,
         Kernels.cublasCalls()},
        Verified);
  }
  CULOOM_COLD void noteUploads(const Staging &Copies) const {
    for (const Staging::Segment &Each : Copies.Segments)
      if (Each.NeedsOldValues)
        Tracer.noteUpload(Each.Members[0]->Name, Each.Map.Begin,
                          Each.Map.size());
  }

  Trace &Tracer;
  const Environment Settings;
  DataEnvironment Data;
  Inspectors Ranges;
  Snapshots OldValues;
  /// Set while a subregion uses the data of the region around it.
  DataCache *Cache = nullptr;
  RunCounts Cached;
  /// Whether the region around this one waits for the kernels, when it must.
  bool LeavesWaiting = false;
};

CULOOM_COLD inline bool runInGeneral(const ErasedLoop &Loop, const Site &Where,
                                     const Request &Asked,
                                     cudaStream_t DefaultQueue, Trace &Tracer,
                                     HostReference **Pending) {
  return Execution(Where, Asked, DefaultQueue, Tracer).run(Loop, Pending);
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_EXECUTION_CUH
