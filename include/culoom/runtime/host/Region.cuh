//===- Region.cuh - One run of a rewritten region -------------------------===//
//
// The interface that generated code calls, and the choice of a path:
//
//   in parallel              all run-time checks pass
//   in order on the host     a check fails, and the host reaches the data
//   in order on the device   a check fails, and the host doesn't
//
// The path is chosen before the first write. The work is done by Device,
// DataEnvironment, Launcher and Verifier.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_REGION_CUH
#define CULOOM_RUNTIME_HOST_REGION_CUH

#include "../heap/Prefetch.cuh"
#include "../resident/DataCache.cuh"
#include "../verify/Verifier.cuh"
#include "DataEnvironment.cuh"
#include "Inspectors.cuh"
#include "Launcher.cuh"
#include "RunTimeChecks.cuh"

namespace culoom {

class Region {
public:
  Region(const detail::Site &Where, const Options &Clauses,
         cudaStream_t DefaultQueue, detail::Trace &Tracer)
      : Asked(Clauses.request()), Tracer(Tracer),
        Gpu(Where, Asked, DefaultQueue), Data(Gpu, Asked.Origins, Asked.Cache),
        Ranges(Data), Kernels(Gpu) {}

  /// Returns false if the original loop is to run. Sets \p Pending, if it isn't
  /// null, where that loop is the reference of CULOOM_VERIFY.
  template <class Loop>
  bool run(Loop &Work, detail::HostReference **Pending = nullptr) {
    static_assert(sizeof(Loop) + 128 <= detail::Scratch::MaxResultBytes,
                  "the region's variables don't fit a kernel's parameters");
    return runErased(detail::eraseType(Work), Pending);
  }

  // What `describeArrays` calls.

  /// The reference is valid until the next call.
  template <class Pointer> Array &array(const char *Name, Pointer &Field) {
    return Data.Arrays.add({Name, Field});
  }
  /// Adds an inspector, which finds offsets that data picks in an array.
  template <class Lambda> void inspect(const void *Field, const Lambda &Walk) {
    Ranges.add(Field, Walk, /*ListsRows=*/false);
  }
  /// The same for the rows that a table points to, which are RowPitch apart.
  template <class Lambda>
  void inspectRows(const void *Table, const Lambda &Walk) {
    Ranges.add(Table, Walk, /*ListsRows=*/true);
  }
  /// Lists a subregion's variables, so that its inspectors' results can be
  /// kept.
  template <class... Values> void inspectorsUse(const Values &...Variables) {
    (Ranges.dependOn(Variables), ...);
  }
  /// Adds a pointer that the region moves or swaps.
  void cursor(void *Field, const void *Start,
              std::initializer_list<const void *> Ends) {
    Data.Pointers.add({Field, Start, Ends});
  }
  /// Says that two arrays may be the same array, element for element.
  void mayCoincide(const void *Field, const void *OtherField) {
    Aliases.add({Field, OtherField});
  }
  /// Says that the region is one loop, which moves through each array by one
  /// element and reads its inputs before it stores.
  void walksUp() { Direction = 1; }
  void walksDown() { Direction = -1; }
  /// Says that a kernel reads an array through \p Reader.
  void reserveSnapshot(Snapshot &Reader, const void *Field,
                       bool IsNeeded = true) {
    if (IsNeeded)
      OldValues.reserve(&Reader, Field);
  }
  /// Unless \p Holds, iterations may conflict.
  void require(bool Holds, detail::Phrase Otherwise) {
    InOrder.require(Holds, Otherwise);
  }
  /// Unless \p Holds, the arrays' bounds are wrong too.
  void assume(bool Holds, detail::Phrase Otherwise) {
    InOrder.assume(Holds, Otherwise);
  }
  /// Says that each team of a kernel needs private arrays of these sizes, and
  /// that a block has at least \p Teams teams.
  void reserve(std::initializer_list<Int> Sizes, unsigned Teams) {
    Count Bytes = 0;
    for (const Int Each : Sizes)
      Bytes += detail::paddedBytes(Each);
    Kernels.reserve(Bytes * Teams);
  }
  /// Says that the in-order path on the device needs memory for a private
  /// array.
  void reserveInOrder(char *&Field, Int Bytes) {
    Kernels.InOrderArrays.add({&Field, detail::paddedBytes(Bytes)});
  }
  /// Says that kernels leave scalars on the device for later kernels.
  void reserveDeferred() { Kernels.reserveDeferred(); }

  // What `launchKernels` calls, itself or through tiles and transposed copies.

  template <class Name, class Loop>
  void launch(Name, Loop &Work, const Shape &Sizes) {
    Kernels.launch<Name>(Work, Sizes, Data.Arrays);
  }
  /// As `launch`, without a wait. If the kernel leaves a copy of \p Work on the
  /// device, points \p Latest to the copy and sets each of \p IsPending.
  template <class Name, class Loop, class... Flags>
  void launchDeferred(Name, Loop &Work, const Shape &Sizes, const void *&Latest,
                      Flags &...IsPending) {
    if (const void *Copy =
            Kernels.launch<Name>(Work, Sizes, Data.Arrays, /*MayDefer=*/true)) {
      Latest = Copy;
      ((IsPending = true), ...);
    }
  }
  /// Waits, and returns that copy in host memory.
  const void *fetchDeferred() { return Kernels.fetchDeferred(); }
  /// Copies the \p Elements that the next kernel reads through \p Reader.
  void takeSnapshot(Snapshot &Reader,
                    Span Elements = detail::Snapshots::everything()) {
    OldValues.take(&Reader, Elements, Data.Arrays, Gpu);
  }
  /// For a kernel that has chosen its grid, and returns no scalars.
  template <class... Parameters>
  void launchGrid(void (*Function)(Parameters...), dim3 Grid, dim3 Block,
                  std::size_t SharedBytes,
                  std::common_type_t<Parameters>... Values) {
    void *Arguments[] = {static_cast<void *>(&Values)...};
    Kernels.launchGrid(reinterpret_cast<const void *>(Function), Grid, Block,
                       SharedBytes, Arguments);
  }
  unsigned processors() const { return Gpu.processors(); }
  const Array &arrayOf(const void *Field) const {
    return detail::arrayOf(Data.Arrays, Field);
  }
  /// Whether a table's rows are evenly spaced, as a tile takes them to be.
  bool hasEvenRows(const void *Table) const {
    return arrayOf(Table).Rows.AreEven;
  }
  /// Optional device memory until the region ends. Null if there is none.
  char *tryToAllocate(std::size_t Bytes) { return Gpu.tryToAllocate(Bytes); }

private:
  bool runErased(const detail::ErasedLoop &Loop,
                 detail::HostReference **Pending) {
    if (!Asked.IsWanted)
      return skip();
    if (detail::IsInReference)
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
      (Cache = Asked.Cache)->reserve(Data.Arrays);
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

  /// Locates the arrays, and checks what the proofs assumed of them.
  void check() {
    InOrder.require(!detail::fallbackIs("always"), "CULOOM_FALLBACK is always");
    Ranges.closeBounds(Asked.Scalars, InOrder);
    detail::checkBounds(Data.Arrays, InOrder);
    Data.locate(InOrder);
    listRows();
    if (InOrder.HasBounds) {
      // The verifier moves the arrays itself.
      if (Direction && detail::isSwitchedOn("CULOOM_VERIFY"))
        Direction = 0;
      detail::checkOverlaps(Data.Arrays, Aliases, Direction, OldValues,
                            InOrder);
      detail::checkScalars(Asked.Scalars, Data.Arrays, InOrder);
    }
    Data.Rows.check(Data.Arrays, Asked.Scalars, InOrder);
  }

  void listRows() {
    bool IsAnyWritten = false;
    for (const Array &Each : Data.Arrays)
      IsAnyWritten |= Each.isWritten() || Each.Rows.IsWritten;
    // Fetching a table would make an `async` region wait.
    const bool ChecksAsserted =
        IsAnyWritten && Asked.Waits && !InOrder.isNeeded();
    const bool HasBounds = InOrder.HasBounds;
    for (Array &Each : Data.Arrays)
      if (HasBounds && Each.HasRows && Each.isTouched() &&
          (Each.packsRows() || ChecksAsserted))
        Gpu.check(Data.Rows.add(
            Each, Gpu.queue(),
            [&](detail::RowExtents &Extents) {
              Ranges.inspectRows(Each, Extents, InOrder);
            },
            InOrder));
  }

  /// The cache holds no rows, and has its own stream.
  bool canUseCache() const {
    for (const Array &Each : Data.Arrays)
      if (Each.HasRows)
        return false;
    return !Gpu.hasTemporaryQueue();
  }

  /// A subregion that needn't wait shares its scratch as an `async` region
  /// does.
  bool usesStreamScratch() const { return Cache && !Asked.HasResults; }

  /// Makes a subregion run as a lone region would.
  void bypassCache() {
    Asked.Cache->flush();
    if (!std::exchange(Cache, nullptr))
      return;
    for (Array &Each : Data.Arrays)
      Each.IsCached = false;
    if (InOrder.HasBounds)
      Data.planCopies();
  }

  /// Gets the parallel path's memory. Running out is one more failed check.
  void allocate(const detail::ErasedLoop &Loop) {
    cudaError_t Code = Data.allocate(InOrder);
    if (!Code && !InOrder.isNeeded())
      Code = OldValues.allocate(Data.Arrays, Gpu, InOrder);
    if (!Code && !InOrder.isNeeded())
      Code = Kernels.allocate(Loop.NeedsScratch, Loop.Bytes,
                              Asked.Waits && !usesStreamScratch());
    if (Code == cudaErrorMemoryAllocation)
      InOrder.require(false, "there is not enough device memory");
    else
      Gpu.check(Code);
  }

  /// Returns false if the original loop is to run as well, as a reference.
  bool runInParallel(const detail::ErasedLoop &Loop,
                     detail::HostReference **Pending) {
    if (detail::isSwitchedOn("CULOOM_VERIFY"))
      if (detail::Verifier Checker(Gpu, Data, Loop, Kernels.InOrderArrays);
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
    detail::prefetchFromHeap(Data.Arrays, Gpu);
    if (Cache)
      Cache->upload(Data.Arrays, Tracer, Cached);
    Data.copyIn(Data.Copies);
    OldValues.take(nullptr, detail::Snapshots::everything(), Data.Arrays, Gpu);
    Loop.LaunchKernels(Loop.Work, *this);
    // Borrowed scratch memory may go to another thread once this region ends.
    LeavesWaiting = Cache && !Cache->commit(Data.Arrays) &&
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

  void runInOrderOnDevice(const detail::ErasedLoop &Loop) {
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

  void finish(const char *Verified = "") {
    Data.copyBack(Data.Copies);
    if (Asked.Waits &&
        ((Kernels.isBusy() && !LeavesWaiting) || Data.Copies.size() ||
         Data.PinnedCopies.size() || Data.Rows.size()))
      Gpu.wait();
    endTrace(Data.Copies, Verified);
  }

  /// The original loop must come after the stream's earlier work.
  bool leaveToHost() {
    if (Asked.Cache)
      Asked.Cache->flush();
    refuseFallbackIfAsked();
    if (Gpu.isOpen())
      Gpu.wait();
    startInOrder("in order on the host");
    return false;
  }

  /// For a false `if` clause, which starts the GPU only to wait for a stream.
  bool skip() {
    if ((Asked.HasStream || !Asked.Waits) && Gpu.open())
      Gpu.wait();
    Tracer.startInOrder("in order on the host", "the if clause is false",
                        /*IsUnwanted=*/false);
    return false;
  }

  void refuseFallbackIfAsked() const {
    if (detail::fallbackIs("error"))
      fail(cudaErrorNotSupported,
           "the region would run in order, and CULOOM_FALLBACK is error");
  }
  void fail(cudaError_t Code, const char *Problem) const {
    Gpu.site().fail(Code, Problem, InOrder.Reason);
  }

  void startInOrder(const char *Path) {
    Tracer.startInOrder(Path, InOrder.Reason,
                        !Gpu.isAbsent() && !detail::fallbackIs("always"));
  }
  void endTrace(const detail::Staging &Copies, const char *Verified) {
    const detail::Staging &Pinned = Data.PinnedCopies;
    noteUploads(Data.Copies);
    noteUploads(Pinned);
    Tracer.end(
        {Kernels.launches(), Kernels.serialLaunches(),
         Copies.BytesIn + Pinned.BytesIn + Data.Rows.BytesIn + Cached.BytesIn,
         Copies.BytesOut + Pinned.BytesOut + Data.Rows.BytesOut +
             Data.InspectedBytes},
        Verified);
  }
  void noteUploads(const detail::Staging &Copies) const {
    for (const detail::Staging::Segment &Each : Copies.Segments)
      if (Each.NeedsOldValues)
        Tracer.noteUpload(Each.Members[0]->Name, Each.Map.Begin,
                          Each.Map.size());
  }

  const detail::Request &Asked;
  detail::Trace &Tracer;
  detail::Device Gpu;
  detail::DataEnvironment Data;
  detail::Inspectors Ranges;
  detail::Launcher Kernels;
  detail::Vector<detail::AllowedAlias> Aliases;
  detail::Snapshots OldValues;
  int Direction = 0;
  detail::Fallback InOrder;
  /// Set while a subregion uses the data of the region around it.
  detail::DataCache *Cache = nullptr;
  detail::RunCounts Cached;
  /// Whether the region around this one waits for the kernels, when it must.
  bool LeavesWaiting = false;
};

} // namespace culoom

#endif // CULOOM_RUNTIME_HOST_REGION_CUH
