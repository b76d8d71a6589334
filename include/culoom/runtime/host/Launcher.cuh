//===- Launcher.cuh - Launches a region's kernels -------------------------===//
//
// Owns the memory that kernels need beside the user's arrays: scratch for
// reductions and scans, and the private arrays that shared memory can't hold.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_LAUNCHER_CUH
#define CULOOM_RUNTIME_HOST_LAUNCHER_CUH

#include "../device/BlockLayout.cuh"
#include "../verify/ClauseChecker.cuh"
#include "Array.cuh"
#include "Device.cuh"
#include "Region.cuh"
#include "Scheduler.cuh"

namespace culoom::detail {

/// Lays out the private arrays of a block's teams in \p Shared bytes. If they
/// don't fit, they go to \p Spill, and the grid shrinks to fit that.
inline void placePrivateArrays(BlockLayout &Placed, const Shape &Work,
                               Schedule &Chosen, Count Shared, char *Spill,
                               Count SpillBytes) {
  const Count Teams = Chosen.BlockSize / Chosen.Threads;
  const unsigned Used = Work.arraysWithin(
      Chosen.Kind & (ByColumns | ByRegisters) ? 0 : Shared / Teams);
  for (unsigned Number = 0; Number <= MaxPrivateArrays; ++Number)
    Placed.Starts[Number] = Work.bytes(least(Number, Used));
  if (const Count Bytes = Teams * Placed.Starts[MaxPrivateArrays];
      Bytes <= Shared) {
    Placed.SharedBytes = unsigned(Bytes);
  } else {
    Placed.Spill = Spill;
    Chosen.Blocks = unsigned(least(Count(Chosen.Blocks), SpillBytes / Bytes));
  }
}

/// Privatizes a histogram's bins in what is left of \p Shared bytes. Every
/// block must clear its bins and merge them, which only enough iterations pay
/// for.
inline void placeBins(BlockLayout &Placed, unsigned Number, const Array &Bins,
                      const Shape &Work, const Schedule &Chosen, Count Shared) {
  const Int Bytes = Bins.end() - Bins.begin(),
            Trips = Int(Work.Outputs) * Work.Rows * Work.Trips / Chosen.Blocks;
  if (Bytes > Int(Shared - Placed.SharedBytes) ||
      Bytes / Bins.ElementBytes * Tuned.TripsPerBin > Trips)
    return;
  Placed.Bins[Number] = {pointerTo(Bins.begin() + Bins.moved()),
                         unsigned(Bytes), Placed.SharedBytes};
  Placed.SharedBytes += unsigned(paddedBytes(Bytes));
}

class Launcher {
public:
  explicit Launcher(Device &Gpu) : Gpu(Gpu) {}

  /// Notes that some kernel's blocks each need \p Bytes of private arrays.
  void reserve(Count Bytes) { BlockBytes = most(BlockBytes, Bytes); }
  /// Notes that some kernels leave their results on the device.
  void reserveDeferred() { Defers = true; }

  /// Gets all the memory that the parallel kernels need, so that no launch can
  /// run out after the first write.
  cudaError_t allocate(bool NeedsScratch, std::size_t ResultBytes, bool Waits) {
    Arena &Memory = Gpu.memory();
    if (BlockBytes && BlockBytes > sharedLimit()) {
      const Count Limit =
          Memory.hasWorkspace() ? Memory.remaining() / 2 : MaxSpillBytes;
      SpillBytes =
          most(BlockBytes,
               least(BlockBytes * Gpu.processors() * Tuned.FullBlocks, Limit));
      if (const cudaError_t Code = Memory.allocate(SpillBytes, Spill))
        return Code;
    }
    DeferredBytes = Defers ? ResultBytes : 0;
    return NeedsScratch
               ? Temporary.acquire(Memory, Gpu.queue(), Waits,
                                   Gpu.isCapturing(), ResultBytes, Defers)
               : cudaSuccess;
  }

  /// Schedules and launches a kernel of the generated struct \p Work. If its
  /// results stay on the device, returns their address.
  const void *launch(ErasedKernel &Table, void *Work, std::size_t Bytes,
                     const Shape &Sizes, const Vector<Array> &Arrays,
                     bool MayDefer) {
    if (!Sizes.Outputs)
      return nullptr;
    const unsigned Flags = Table.Flags;
    // Double buffering: other blocks may still be loading the last results when
    // the leader stores the new ones.
    char *Deferred = MayDefer ? Temporary.Deferred : nullptr;
    if (Deferred)
      Latest = Deferred += Latest == Deferred ? Bytes : 0;
    // Half the scratch is for the grid's totals, and half for its teams' parts.
    const std::size_t Half = Temporary.PartBytes / 32 * 16;
    Scheduler Planner(Sizes, Flags, Table.PartBytes > 0, Gpu.processors(),
                      Half / most(Table.PartBytes, 1u), Temporary.TicketCount,
                      Flags & HasRooms ? sharedLimit() : 0);
    Schedule Chosen = Planner.chooseTeam();
    unsigned Number = 0;
    while (TeamKinds[Number] != Chosen.Kind)
      ++Number;
    const void *Function = Table.Functions[Number];
    const unsigned Resident =
        Planner.needsOccupancy(Chosen) ? occupancy(Table, Number) : 0;
    Planner.sizeGrid(Chosen, Resident);

    KernelScratch Memory{Temporary.Tickets, Temporary.Parts,
                         Temporary.Parts + Half,
                         Deferred ? Deferred : Temporary.Result};
    // A kernel that has no rooms takes an empty struct in its place.
    alignas(BlockLayout) char Placed[sizeof(BlockLayout)];
    Placed[0] = 0;
    const unsigned SharedBytes =
        Flags & HasRooms
            ? (new (Placed)
                   BlockLayout(layOutBlock(Sizes, Arrays, Chosen, Function)))
                  ->SharedBytes
            : Chosen.BlockSize / WarpLanes * Chosen.RunBytes;
    void *Arguments[] = {Work, &Chosen, &Memory, Placed};
    const Count Trips = Sizes.Rows * Sizes.Trips;
    do {
      if (Flags & Scans)
        Chosen.Blocks =
            advanceScan(Memory.Pass, Trips, Table.PartBytes, Resident);
      Gpu.check(cudaLaunchKernel(Function, Chosen.Blocks, Chosen.BlockSize,
                                 Arguments, SharedBytes, Gpu.queue()));
    } while (Flags & Scans && Memory.Pass.End < Trips);
    noteLaunch(/*IsSerial=*/!(Flags & OnlyScalars) && Sizes.Outputs == 1 &&
               (Chosen.Threads * Chosen.Parts == 1 ||
                (Trips == 1 && Sizes.InnerTrips == 1)));
    if (Flags & HasResults && !Deferred)
      fetchResults(Work, Bytes);
    return Deferred;
  }

  /// Waits, and returns a copy in host memory of the last deferred results.
  const void *fetchDeferred() {
    void *Copy = Temporary.HostReachesResult ? Temporary.Result : Fetched;
    Gpu.check(cudaMemcpyAsync(Copy, Latest, DeferredBytes,
                              cudaMemcpyDeviceToHost, Gpu.queue()));
    Gpu.wait();
    IsBusy = false;
    return Copy;
  }

  /// Launches a kernel that has chosen its grid, and returns no scalars.
  void launchGrid(const void *Function, dim3 Grid, dim3 Block,
                  std::size_t SharedBytes, void **Arguments) {
    if (SharedBytes > UsualSharedBytes)
      Gpu.check(cudaFuncSetAttribute(
          Function, cudaFuncAttributeMaxDynamicSharedMemorySize,
          int(SharedBytes)));
    Gpu.check(cudaLaunchKernel(Function, Grid, Block, Arguments, SharedBytes,
                               Gpu.queue()));
    noteLaunch(/*IsSerial=*/Grid.x * Grid.y * Grid.z == 1 &&
               Block.x * Block.y * Block.z == 1);
  }

  /// Gets the memory that `launchInOrder` needs.
  void allocateInOrder(bool ReturnsScalars, std::size_t ResultBytes) {
    for (const auto &[Field, Bytes] : InOrderArrays)
      Gpu.check(Gpu.memory().allocate(most(Bytes, Count(16)), *Field));
    if (ReturnsScalars)
      Gpu.check(Gpu.memory().allocate(ResultBytes, Temporary.Result));
    Temporary.HostReachesResult = false;
  }

  /// Runs the original statements in one device thread.
  void launchInOrder(const ErasedLoop &Loop) {
    Watch Unchecked;
    void *Arguments[] = {Loop.Work, static_cast<void *>(&Temporary.Result),
                         &Unchecked};
    launchGrid(Loop.InOrder, 1, 1, 0, Arguments);
    if (Loop.ReturnsScalars)
      fetchResults(Loop.Work, Loop.Bytes);
  }

  Buffer scratch() const { return {Temporary.Parts, Temporary.PartBytes}; }
  void noteCublasCall() {
    noteLaunch(/*IsSerial=*/false);
    ++CublasCalls;
  }

  Count cublasCalls() const { return CublasCalls; }
  Count launches() const { return Launches; }
  /// The launches in which one thread had all the work.
  Count serialLaunches() const { return SerialLaunches; }
  /// Whether a kernel was launched that the host hasn't waited for.
  bool isBusy() const { return IsBusy; }

  /// Generated code fills this.
  Vector<InOrderArray> InOrderArrays;

private:
  /// The most static shared memory that a kernel's reductions take.
  static constexpr Count StaticSharedBytes = 8192;
  /// What a kernel gets without opting in.
  static constexpr Count UsualSharedBytes = 48 << 10;
  /// More dynamic shared memory than this, with the static, may pass that.
  static constexpr Count UnaskedSharedBytes = 4096;
  static constexpr Count MaxSpillBytes = Count(256) << 20;

  /// The blocks of BlockThreads that a multiprocessor runs at once.
  unsigned occupancy(ErasedKernel &Table, unsigned Number) const {
    Count Known = __atomic_load_n(&Table.Occupancies[Number], __ATOMIC_RELAXED);
    if (const Count Question = Count(Gpu.number()) + 1;
        Known >> 32 != Question) {
      int Blocks = 0;
      Gpu.check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
          &Blocks, Table.Functions[Number], BlockThreads, 0));
      Known = Question << 32 | unsigned(most(Blocks, 1));
      __atomic_store_n(&Table.Occupancies[Number], Known, __ATOMIC_RELAXED);
    }
    return unsigned(Known);
  }

  /// The dynamic shared memory that a block may have.
  Count sharedLimit() const {
    return Count(Gpu.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) -
           StaticSharedBytes;
  }

  CULOOM_COLD BlockLayout layOutBlock(const Shape &Sizes,
                                      const Vector<Array> &Arrays,
                                      Schedule &Chosen,
                                      const void *Function) const {
    // Column teams combine in static shared memory, with a part for each
    // thread.
    const Count Limit = sharedLimit() / (Chosen.Kind == ByColumns ? 4 : 1);
    BlockLayout Placed;
    placePrivateArrays(Placed, Sizes, Chosen, Limit, Spill, SpillBytes);
    for (unsigned Number = 0; Number < Sizes.Histograms; ++Number)
      if (const Array &Bins = arrayOf(Arrays, Sizes.HistogramFields[Number]);
          Bins.isTouched())
        placeBins(Placed, Number, Bins, Sizes, Chosen, Limit);
    // Always the limit and not this launch's size, since other host threads may
    // be launching the kernel too.
    if (Placed.SharedBytes > UnaskedSharedBytes)
      Gpu.check(cudaFuncSetAttribute(
          Function, cudaFuncAttributeMaxDynamicSharedMemorySize, int(Limit)));
    return Placed;
  }

  /// Moves \p Pass on to as many of a scan's \p Trips as the scratch memory has
  /// tile states for, and clears the states. Returns the blocks to launch.
  unsigned advanceScan(ScanPass &Pass, Count Trips, Count PartBytes,
                       unsigned Resident) const {
    constexpr Count SmallTile = Count(BlockThreads) * FewestScanTrips,
                    LargeTile = Count(BlockThreads) * MostScanTrips;
    const Count Head = PartBytes + sizeof(Count), StateBytes = 2 * PartBytes,
                Available = Temporary.PartBytes;
    const Count Capacity = (Available - least(Available, Head)) / StateBytes *
                           SmallTile / LargeTile * LargeTile;
    if (Trips <= LargeTile || !Capacity) {
      Pass.End = Trips;
      return 1;
    }
    Pass = {Pass.End, least(Trips, Pass.End + Capacity),
            reinterpret_cast<Count *>(Temporary.Parts + PartBytes),
            Temporary.Parts};
    const Count Length = Pass.End - Pass.Begin;
    Gpu.check(cudaMemsetAsync(
        Pass.States, 0,
        sizeof(Count) + divideUp(Length, SmallTile) * StateBytes, Gpu.queue()));
    return unsigned(
        least(divideUp(Length, LargeTile), Count(Gpu.processors()) * Resident));
  }

  void noteLaunch(bool IsSerial) {
    ++Launches;
    SerialLaunches += IsSerial;
    IsBusy = true;
  }

  /// Waits, and overwrites the generated struct with the kernel's copy of it.
  void fetchResults(void *Work, std::size_t Bytes) {
    if (!Temporary.HostReachesResult)
      Gpu.check(cudaMemcpyAsync(Work, Temporary.Result, Bytes,
                                cudaMemcpyDeviceToHost, Gpu.queue()));
    Gpu.wait();
    IsBusy = false;
    if (Temporary.HostReachesResult)
      std::memcpy(Work, Temporary.Result, Bytes);
  }

  Device &Gpu;
  Scratch Temporary;
  /// The private arrays of one block, in the kernel that needs the most.
  Count BlockBytes = 0;
  char *Spill = nullptr;
  Count SpillBytes = 0;
  Count Launches = 0, SerialLaunches = 0, CublasCalls = 0;
  bool IsBusy = false, Defers = false;
  /// The last deferred results, and their copy where no pinned memory is at
  /// hand.
  const char *Latest = nullptr;
  std::size_t DeferredBytes = 0;
  alignas(64) char Fetched[MaxResultBytes];
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_LAUNCHER_CUH
