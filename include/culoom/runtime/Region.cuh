//===- Region.cuh - One run of a rewritten region -------------------------===//
//
// Generated code gives a struct whose fields are the region's variables, with:
//
//   NeedsScratch            whether any kernel reduces or returns scalars
//   ReturnsScalars          whether any scalar is read after the region
//   describeArrays(region)  lists the arrays, and what the proofs assumed
//   launchKernels(region)   the host's part
//   runTeam(team, name)     each kernel
//   runInOrder([watch])     the original statements, for one device thread
//   describeResults(list)   what CULOOM_VERIFY compares; older output has none
//
// All that can lead to the in-order path is settled before the first write.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_REGION_CUH
#define CULOOM_RUNTIME_REGION_CUH

#include "Bins.cuh"
#include "Entries.cuh"
#include "Error.cuh"
#include "Preflight.cuh"
#include "Scratch.cuh"
#include "Staging.cuh"
#include "Verifier.cuh"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace culoom {

class Region : public Preflight {
public:
  Region(const char *File, int Line, const Options &Clauses,
         cudaStream_t DefaultQueue, Handler OnError)
      : Preflight(File, Line, Clauses, OnError),
        Queue(Clauses.Queue ? Clauses.Queue : DefaultQueue),
        Memory(Queue, Clauses.HasWorkspace, Clauses.Workspace,
               Clauses.WorkspaceBytes) {
    Traces = detail::isSwitchedOn("CULOOM_TRACE");
    if (Traces)
      Start = std::chrono::steady_clock::now();
  }

  void cursor(void *Field, const void *Start,
              std::initializer_list<const void *> Ends) {
    Cursors.push_back({Field, Start, Ends});
  }

  /// Says that a kernel's teams each need spaces of these sizes, and that a
  /// block has at least \p Teams.
  void reserve(std::initializer_list<Int> Sizes, unsigned Teams) {
    Count Bytes = 0;
    for (const Int Each : Sizes)
      Bytes += detail::paddedBytes(Each);
    BlockBytes = detail::most(BlockBytes, Bytes * Teams);
  }
  /// Says that the in-order path on the device needs memory for an array.
  void reserveInOrder(char *&Field, Int Bytes) {
    InOrderRooms.emplace_back(&Field, detail::paddedBytes(Bytes));
  }

  template <class Name, class Loop>
  void launch(Name, Loop &Work, const Shape &Sizes) {
    if (!Sizes.Outputs)
      return;
    // The grid's totals and its teams' parts each get half the scratch.
    const std::size_t Half = Temporary.PartBytes / 32 * 16;
    detail::Schedule Chosen =
        detail::Scheduler(Sizes, Name::Flags, Name::PartBytes > 0, Processors,
                          Half / detail::most(Name::PartBytes, 1u),
                          Temporary.TicketCount,
                          Name::Flags & HasRooms ? sharedLimit() : 0)
            .choose();
    if (Name::Flags & Scans)
      Chosen = {ByBlocks, 1, detail::BlockThreads, detail::BlockThreads};
    detail::Exchange Shared{Temporary.Tickets, Temporary.Parts,
                            Temporary.Parts + Half, Temporary.Result};
    const void *Function = nullptr;
    selectKernel<Loop, Name, ByThreads>(Chosen, Function);
    selectKernel<Loop, Name, ByLanes>(Chosen, Function);
    selectKernel<Loop, Name, ByBlocks>(Chosen, Function);
    selectKernel<Loop, Name, ByColumns>(Chosen, Function);
    detail::RoomsOf<Name> Places;
    unsigned SharedBytes = 0;
    if constexpr ((Name::Flags & HasRooms) != 0)
      SharedBytes = placeRooms(Places, Sizes, Chosen, Function);
    void *Arguments[] = {&Work, &Chosen, &Shared, &Places};
    do {
      if constexpr ((Name::Flags & Scans) != 0)
        check(Shared.Pass.advance(
            Sizes.Rows * Sizes.Trips, Name::PartBytes, Temporary,
            Count(Processors) * detail::Tuned.MeetingBlocks, Queue,
            Chosen.Blocks));
      check(cudaLaunchKernel(Function, Chosen.Blocks, Chosen.BlockSize,
                             Arguments, SharedBytes, Queue));
    } while (Name::Flags & Scans && Shared.Pass.End < Sizes.Rows * Sizes.Trips);
    launched(Name::Flags & HasResults ? &Work : nullptr, sizeof Work);
  }

  /// For kernels that schedule themselves. They return no scalars.
  template <class... Parameters>
  void launchGrid(void (*Function)(Parameters...), dim3 Grid, dim3 Block,
                  std::size_t SharedBytes,
                  std::common_type_t<Parameters>... Values) {
    void *Arguments[] = {static_cast<void *>(&Values)...};
    check(cudaLaunchKernel(reinterpret_cast<const void *>(Function), Grid,
                           Block, Arguments, SharedBytes, Queue));
    launched(nullptr, 0);
  }
  unsigned processors() const { return Processors; }
  /// Memory until the region ends, for what it can do without. Null if there is
  /// none.
  char *tryToAllocate(std::size_t Bytes) {
    char *Fresh = nullptr;
    if (const cudaError_t Code = Memory.allocate(Bytes, Fresh);
        Code != cudaErrorMemoryAllocation)
      check(Code);
    return Fresh;
  }

  template <class Loop> bool run(Loop &Work) {
    static_assert(sizeof(Loop) + 128 <= detail::Scratch::MaxResultBytes,
                  "the region's variables don't fit a kernel's parameters");
    if (!Clauses.IsWanted)
      return skip();
    Work.describeArrays(*this);
    if (!findDevice())
      return leaveToHost();
    checkArrays(Queue);
    detail::Staging Copies(Arrays);
    char *Buffer = nullptr;
    if (Reason.empty())
      allocate(Copies, Buffer, Loop::NeedsScratch, sizeof Work);

    if (!Reason.empty()) {
      if (hostReachesAll())
        return leaveToHost();
      prepareInOrder(Copies, Buffer, Loop::ReturnsScalars, sizeof Work);
    }
    check(Copies.copyIn(Buffer, Queue));
    for (const detail::Cursor &Each : Cursors)
      std::memcpy(Each.Field, Each.Start, sizeof(void *));
    const auto *InOrder = reinterpret_cast<const void *>(detail::inOrder<Loop>);
    if (Reason.empty()) {
      std::optional<detail::Verifier> Checker;
      if (detail::isSwitchedOn("CULOOM_VERIFY"))
        startVerifying(Checker, resultsOf(Work, 0), &Work, sizeof Work,
                       InOrder);
      Work.launchKernels(*this);
      if (Checker)
        check(Checker->compare());
      IsVerified = Checker.has_value();
    } else {
      Watch Unwatched;
      void *Arguments[] = {&Work, static_cast<void *>(&Temporary.Result),
                           &Unwatched};
      check(cudaLaunchKernel(InOrder, 1, 1, Arguments, 0, Queue));
      launched(Loop::ReturnsScalars ? &Work : nullptr, sizeof Work);
    }
    check(Copies.copyBack(Queue));
    restoreCursors();
    if (Clauses.Waits && (IsBusy || Copies.size()))
      check(cudaStreamSynchronize(Queue));
    trace(IsVerified       ? "in parallel and verified"
          : Reason.empty() ? "in parallel"
                           : "in order on the device",
          Copies.BytesIn, Copies.BytesOut);
    return true;
  }

private:
  template <class Loop>
  static auto resultsOf(Loop &Work, int)
      -> decltype(&Loop::describeResults, Results()) {
    Results Listed;
    Work.describeResults(Listed);
    return Listed;
  }
  template <class Loop> static Results resultsOf(Loop &, long) {
    Results Listed;
    Listed.unverifiable("its code is from an older culoom; run culoom again");
    return Listed;
  }

  /// Runs the region in order, or says why it can't be verified.
  void startVerifying(std::optional<detail::Verifier> &Checker, Results Listed,
                      const void *Work, std::size_t WorkBytes,
                      const void *InOrder) {
    int ReachesAll = 0;
    check(cudaDeviceGetAttribute(&ReachesAll, cudaDevAttrPageableMemoryAccess,
                                 Device));
    for (Array Each : Arrays)
      if (Each.IsAsserted && Each.isTouched() && !ReachesAll) {
        locate(Each);
        if (!Each.DeviceReaches) {
          Reason = Each.Name;
          fail(cudaErrorAssert, "the GPU can't reach an array under device");
        }
      }
    if (const char *Obstacle =
            IsCapturing ? "its stream is being captured" : Listed.Obstacle) {
      std::fprintf(stderr, "%s:%d: culoom: not verified: %s\n", File, Line,
                   Obstacle);
      return;
    }
    detail::Verifier &Own = Checker.emplace(
        File, Line, Arrays, std::move(Listed), Work, WorkBytes, Queue);
    check(Own.runInOrder(InOrder, Cursors, InOrderRooms));
  }

  /// The dynamic shared memory that a block may have, less what its reductions
  /// take.
  Count sharedLimit() const {
    int Bytes = 0;
    check(cudaDeviceGetAttribute(
        &Bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, Device));
    return Count(Bytes) - StaticSharedBytes;
  }

  /// Returns the bytes of dynamic shared memory.
  unsigned placeRooms(detail::Rooms &Places, const Shape &Sizes,
                      detail::Schedule &Chosen, const void *Function) const {
    // Columns meet in static shared memory.
    const Count Limit = sharedLimit() / (Chosen.Kind == ByColumns ? 4 : 1);
    Places.placeSpaces(Sizes, Chosen, Limit, Spare, SpareBytes);
    for (unsigned Number = 0; Number < Sizes.Tallies; ++Number)
      if (const Array &Each = arrayOf(Sizes.Tallied[Number]); Each.isTouched())
        Places.placeBins(Number, Each.begin() + Each.moved(),
                         Each.end() + Each.moved(), Each.ElementBytes, Sizes,
                         Chosen, Limit);
    // Always the same size, since other host threads may be launching the
    // kernel too.
    if (Places.SharedBytes > StaticSharedBytes)
      check(cudaFuncSetAttribute(
          Function, cudaFuncAttributeMaxDynamicSharedMemorySize, int(Limit)));
    return Places.SharedBytes;
  }

  /// Points the cursors back from the copies to the arrays. Swapped ones are at
  /// the start of theirs.
  void restoreCursors() {
    for (const detail::Cursor &Each : Cursors)
      for (const Array &End : Arrays)
        if (std::count(Each.Ends.begin(), Each.Ends.end(), End.Field) &&
            (Each.Ends.size() == 1 ||
             !std::memcmp(Each.Field, End.Field, sizeof(void *)))) {
          End.restore(Each.Field);
          break;
        }
  }

  template <class Loop, class Name, detail::TeamKind Kind>
  static void selectKernel(const detail::Schedule &Chosen,
                           const void *&Function) {
    if constexpr (Name::Flags & Kind)
      if (Chosen.Kind == Kind)
        Function =
            reinterpret_cast<const void *>(detail::kernel<Loop, Name, Kind>);
  }

  void trace(const char *Path, std::size_t BytesIn = 0,
             std::size_t BytesOut = 0) const {
    if (!Traces)
      return;
    const std::chrono::duration<double, std::milli> Time =
        std::chrono::steady_clock::now() - Start;
    std::fprintf(stderr,
                 "%s:%d: culoom: %s%s%s%s, %u launches, %zu bytes in, %zu "
                 "bytes out, %.3f ms\n",
                 File, Line, Path, Reason.empty() ? "" : " (", Reason.c_str(),
                 Reason.empty() ? "" : ")", Launches, BytesIn, BytesOut,
                 Time.count());
  }

  /// Returns whether there is a device.
  bool findDevice() {
    int Found = 0;
    const cudaError_t Code = cudaGetDevice(&Device);
    if (detail::meansNoDevice(Code)) {
      Reason = "there is no GPU";
      return false;
    }
    check(Code);
    check(
        cudaDeviceGetAttribute(&Found, cudaDevAttrMultiProcessorCount, Device));
    Processors = unsigned(Found);
    HasDevice = true;
    Memory.relax();
    if (Queue != cudaStreamLegacy) {
      cudaStreamCaptureStatus Status = cudaStreamCaptureStatusNone;
      check(cudaStreamIsCapturing(Queue, &Status));
      IsCapturing = Status != cudaStreamCaptureStatusNone;
    }
    if (IsCapturing && Clauses.Waits)
      fail(cudaErrorStreamCaptureUnsupported,
           "only an async region can run under stream capture");
    return true;
  }

  /// The `if` clause is false.
  bool skip() {
    if ((Clauses.HasStream || !Clauses.Waits) && findDevice())
      check(cudaStreamSynchronize(Queue));
    Reason = "the if clause is false";
    trace("in order on the host");
    return false;
  }

  void refuseFallbackIfAsked() const {
    if (detail::fallbackIs("error"))
      fail(cudaErrorNotSupported,
           "the region would run in order, and CULOOM_FALLBACK is error");
  }

  bool leaveToHost() {
    refuseFallbackIfAsked();
    if (HasDevice)
      check(cudaStreamSynchronize(Queue));
    trace("in order on the host");
    return false;
  }

  /// Gets the memory that is still missing. Running out sets the reason.
  void allocate(const detail::Staging &Copies, char *&Buffer, bool NeedsScratch,
                std::size_t ResultBytes) {
    cudaError_t Code = cudaSuccess;
    if (Copies.size() && !Buffer)
      Code = Memory.allocate(Copies.size(), Buffer);
    if (!Code && Reason.empty() && BlockBytes && BlockBytes > sharedLimit()) {
      const Count Room =
          Memory.hasWorkspace() ? Memory.room() / 2 : MaxSpareBytes;
      SpareBytes =
          detail::most(BlockBytes, detail::least(BlockBytes * Processors *
                                                     detail::Tuned.FullBlocks,
                                                 Room));
      Code = Memory.allocate(SpareBytes, Spare);
    }
    if (!Code && NeedsScratch)
      Code = Temporary.acquire(Memory, Queue, Clauses.Waits, IsCapturing,
                               ResultBytes);
    IsOutOfMemory = Code == cudaErrorMemoryAllocation;
    require(!IsOutOfMemory, "there is not enough device memory");
    if (!IsOutOfMemory)
      check(Code);
  }

  bool hostReachesAll() {
    if (!Clauses.Waits && !HasAliasedScalar)
      return false;
    bool Reaches = !IsCapturing;
    for (Array &Each : Arrays) {
      if (Each.IsAsserted && (IsDescribed ? Each.isTouched() : Each.Base)) {
        locate(Each);
        Each.DeviceReaches = true;
      }
      Reaches &= Each.HostReaches && !Each.Rows;
    }
    return Reaches;
  }

  void prepareInOrder(const detail::Staging &Copies, char *&Buffer,
                      bool NeedsResult, std::size_t ResultBytes) {
    refuseFallbackIfAsked();
    bool IsPossible = !HasAliasedScalar;
    for (const Array &Each : Arrays)
      IsPossible &= IsDescribed || Each.DeviceReaches;
    if (!IsPossible)
      fail(cudaErrorInvalidValue,
           "neither the host nor the device can reach all the data");
    allocate(Copies, Buffer, false, 0);
    if (IsOutOfMemory)
      check(cudaErrorMemoryAllocation);
    for (const auto &[Field, Bytes] : InOrderRooms)
      check(Memory.allocate(detail::most(Bytes, Count(16)), *Field));
    if (NeedsResult)
      check(Memory.allocate(ResultBytes, Temporary.Result));
    Temporary.HostReachesResult = false;
  }

  /// Notes a launch, and waits for its results if \p Results isn't null.
  void launched(void *Results, std::size_t Bytes) {
    ++Launches;
    IsBusy = !Results;
    if (!Results)
      return;
    if (!Temporary.HostReachesResult)
      check(cudaMemcpyAsync(Results, Temporary.Result, Bytes,
                            cudaMemcpyDeviceToHost, Queue));
    check(cudaStreamSynchronize(Queue));
    if (Temporary.HostReachesResult)
      std::memcpy(Results, Temporary.Result, Bytes);
  }

  cudaStream_t Queue;
  detail::Arena Memory;
  detail::Scratch Temporary;

  std::vector<detail::Cursor> Cursors;
  bool IsOutOfMemory = false, HasDevice = false, IsCapturing = false,
       IsBusy = false, IsVerified = false, Traces;
  unsigned Processors = 0, Launches = 0;
  int Device = 0;

  static constexpr Count StaticSharedBytes = 8192, MaxSpareBytes = Count(256)
                                                                   << 20;
  /// The spaces of one block, and scratch memory for them if shared memory is
  /// too small.
  Count BlockBytes = 0, SpareBytes = 0;
  char *Spare = nullptr;
  std::vector<std::pair<char **, Count>> InOrderRooms;
  std::chrono::steady_clock::time_point Start;
};

} // namespace culoom

#endif // CULOOM_RUNTIME_REGION_CUH
