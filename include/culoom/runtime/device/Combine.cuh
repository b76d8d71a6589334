//===- Combine.cuh - Tree reductions across lanes, warps and blocks -------===//
//
// Every tree here has a fixed shape and keeps its operands in thread order, so
// results repeat to the bit and an operator need not commute.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_COMBINE_CUH
#define CULOOM_RUNTIME_DEVICE_COMBINE_CUH

#include "../Range.cuh"
#include <cstring>

namespace culoom::detail {

/// The most lines that a walk along a row loads before it uses any.
inline constexpr int MostBatchLines = 8;

/// Neighbouring lanes of one warp. Their number is a power of two.
struct LaneGroup {
  unsigned Width, Lane, Mask;

  CULOOM_DEVICE explicit LaneGroup(unsigned Lanes)
      : Width(Lanes), Lane(threadIdx.x & (Lanes - 1)),
        Mask((~0u >> (WarpLanes - Lanes))
             << (threadIdx.x & (WarpLanes - Lanes))) {}
};

/// Applies a 32-bit shuffle to each word of a value.
template <class Value, class Shuffle>
CULOOM_DEVICE Value shuffled(Value Given, Shuffle Move) {
  unsigned Words[(sizeof(Value) + 3) / 4] = {};
  memcpy(Words, &Given, sizeof Given);
#pragma unroll
  for (unsigned &Word : Words)
    Word = Move(Word);
  memcpy(static_cast<void *>(&Given), Words, sizeof Given);
  return Given;
}

CULOOM_DEVICE unsigned sumInWarp(unsigned Own) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0u, Own);
#else
#pragma unroll
  for (unsigned Distance = 1; Distance < WarpLanes; Distance *= 2)
    Own += __shfl_xor_sync(~0u, Own, int(Distance));
  return Own;
#endif
}

/// Leaves the group's result in its first lane.
template <class Reducer>
CULOOM_DEVICE void combineLanes(const LaneGroup &Group, Reducer &Reduce) {
  auto Own = Reduce.get();
  for (unsigned Distance = 1; Distance < Group.Width; Distance *= 2)
    Own = Reduce.combine(Own, shuffled(Own, [&](unsigned Word) {
                           return __shfl_down_sync(Group.Mask, Word, Distance,
                                                   int(Group.Width));
                         }));
  Reduce.set(Own);
}

/// Leaves the group's result in all its lanes.
template <class Reducer>
CULOOM_DEVICE void shareInLanes(const LaneGroup &Group, Reducer &Reduce) {
  combineLanes(Group, Reduce);
  if (Group.Width > 1)
    Reduce.set(shuffled(Reduce.get(), [&](unsigned Word) {
      return __shfl_sync(Group.Mask, Word, 0, int(Group.Width));
    }));
}

CULOOM_DEVICE char *dynamicShared() {
  extern __shared__ __align__(16) char CuloomShared[];
  return CuloomShared;
}

/// All of a kernel's reductions reuse this memory, whatever their types.
template <unsigned Bytes> CULOOM_DEVICE void *sharedBytes() {
  __shared__ __align__(16) unsigned char Storage[Bytes];
  return Storage;
}

/// Passes parts between a block's warps, in a kernel whose largest part has
/// \p PartBytes. All threads must make each call.
template <unsigned PartBytes, class Part, unsigned Threads = BlockThreads>
class WarpParts {
  static constexpr unsigned Warps = Threads / WarpLanes,
                            Bytes = least((Warps + 1) * PartBytes, 4096u);
  static constexpr bool AllFit = (Warps + 1) * sizeof(Part) <= Bytes;

public:
  /// Publishes the \p Given of each warp's first lane.
  CULOOM_DEVICE explicit WarpParts(const Part &Given) : Own(Given) {
    if constexpr (AllFit) {
      if (threadIdx.x % WarpLanes == 0)
        table()[threadIdx.x / WarpLanes] = Own;
      __syncthreads();
    }
  }

  CULOOM_DEVICE Part operator[](unsigned Warp) const {
    if constexpr (AllFit)
      return table()[Warp];
    else
      return inPieces(Own, Warp * WarpLanes);
  }

  /// The first thread's \p Given.
  static CULOOM_DEVICE Part ofFirst(const Part &Given) {
    if constexpr (AllFit) {
      if (threadIdx.x == 0)
        table()[Warps] = Given;
      __syncthreads();
      return table()[Warps];
    } else {
      return inPieces(Given, 0);
    }
  }

private:
  static CULOOM_DEVICE Part *table() {
    return static_cast<Part *>(sharedBytes<Bytes>());
  }

  /// Broadcasts \p Thread's part, which is too large for the buffer.
  static CULOOM_DEVICE Part inPieces(Part Given, unsigned Thread) {
    auto *Whole = reinterpret_cast<unsigned char *>(&Given);
    for (unsigned Done = 0; Done < sizeof(Part); Done += Bytes) {
      const unsigned Length = least(Bytes, unsigned(sizeof(Part)) - Done);
      if (threadIdx.x == Thread)
        memcpy(sharedBytes<Bytes>(), Whole + Done, Length);
      __syncthreads();
      memcpy(Whole + Done, sharedBytes<Bytes>(), Length);
      __syncthreads();
    }
    return Given;
  }

  Part Own;
};

/// Leaves the block's result in all its threads, which are at most \p Threads.
template <unsigned PartBytes, unsigned Threads, class Reducer>
CULOOM_DEVICE void shareInBlock(Reducer &Reduce) {
  using Part = typename Reducer::Part;
  combineLanes(LaneGroup(WarpLanes), Reduce);
  const WarpParts<PartBytes, Part, Threads> ByWarp(Reduce.get());
  Part Total = ByWarp[0];
#pragma unroll
  for (unsigned Warp = 1; Warp < Threads / WarpLanes; ++Warp)
    if (Warp < blockDim.x / WarpLanes)
      Total = Reduce.combine(Total, ByWarp[Warp]);
  Reduce.set(Total);
  __syncthreads();
}

/// With the block laid out in rows of \p Columns threads, leaves each column's
/// result in all its threads.
template <unsigned PartBytes, class Reducer>
CULOOM_DEVICE void shareInColumns(unsigned Columns, Reducer &Reduce) {
  using Part = typename Reducer::Part;
  if (Columns == blockDim.x)
    return;
  auto *ByThread = static_cast<Part *>(sharedBytes<BlockThreads * PartBytes>());
  const unsigned Column = threadIdx.x & (Columns - 1);
  ByThread[threadIdx.x] = Reduce.get();
  __syncthreads();
  for (unsigned Distance = Columns; Distance < blockDim.x; Distance *= 2) {
    if (((threadIdx.x - Column) & (2 * Distance - 1)) == 0)
      ByThread[threadIdx.x] = Reduce.combine(ByThread[threadIdx.x],
                                             ByThread[threadIdx.x + Distance]);
    __syncthreads();
  }
  Reduce.set(ByThread[Column]);
  __syncthreads();
}

/// Where the blocks that share some outputs leave their parts.
struct PartialResults {
  void *Parts;      ///< A row of parts for each block.
  unsigned *Ticket; ///< Counts arrivals. Zero before, and again after.
  unsigned Block, Blocks;
};

/// Publishes the block's row of \p Columns results. The last block to arrive
/// gets true, and its threads then hold all the rows, combined in order into
/// one part a thread.
template <class Reducer>
CULOOM_DEVICE bool publishPart(const PartialResults &Place, unsigned Columns,
                               Reducer &Reduce) {
  using Part = typename Reducer::Part;
  Part *Parts = static_cast<Part *>(Place.Parts);
  if (threadIdx.x < Columns) {
    Parts[Place.Block * Columns + threadIdx.x] = Reduce.get();
    if (Columns > 1)
      __threadfence();
  }
  if (Columns > 1)
    __syncthreads();
  bool IsLast = false;
  if (threadIdx.x == 0) {
    __threadfence();
    IsLast = atomicInc(Place.Ticket, Place.Blocks - 1) == Place.Blocks - 1;
    if (IsLast)
      __threadfence();
  }
  if (!__syncthreads_or(IsLast))
    return false;

  const unsigned Rows = blockDim.x / Columns, Row = threadIdx.x / Columns;
  const unsigned Share = divideUp(Place.Blocks, Rows);
  const unsigned Step = Reducer::InOrder ? 1 : Rows;
  const unsigned End =
      Reducer::InOrder ? least(Place.Blocks, (Row + 1) * Share) : Place.Blocks;
  Reduce.clear();
  Part Own = Reduce.get();
  // The rest of the grid has ended, so the loads of a batch must overlap.
  constexpr unsigned Batch = sizeof(Part) <= 8 ? 8 : sizeof(Part) <= 32 ? 4 : 1;
  const Part *Column = Parts + threadIdx.x % Columns;
#pragma unroll 1
  for (unsigned From = Reducer::InOrder ? Row * Share : Row; From < End;
       From += Batch * Step) {
    Uninitialized<Part> Loaded[Batch];
#pragma unroll
    for (unsigned Each = 0; Each < Batch; ++Each)
      Loaded[Each].Value =
          Column[std::size_t(least(From + Each * Step, End - 1) * Columns)];
#pragma unroll
    for (unsigned Each = 0; Each < Batch; ++Each)
      if (From + Each * Step < End)
        Own = Reduce.combine(Own, Loaded[Each].Value);
  }
  Reduce.set(Own);
  return true;
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_DEVICE_COMBINE_CUH
