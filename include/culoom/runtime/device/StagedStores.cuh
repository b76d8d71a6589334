//===- StagedStores.cuh - A compaction's stores, side by side -------------===//
//
// In `if (x[i] > 0) y[kept++] = x[i]`, a lane's elements are neighbours, so
// each store of a warp would touch all the sectors of its line. Instead the
// body notes the address and the value. The warp lists these in shared memory,
// in the loop's order, and neighbouring lanes store neighbouring entries.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_STAGEDSTORES_CUH
#define CULOOM_RUNTIME_DEVICE_STAGEDSTORES_CUH

#include "BatchedAccess.cuh"

namespace culoom {

template <class Element> struct Slot;

namespace detail {

/// At most one store of one iteration.
template <class Value> struct StagedStore {
  Value *Address;
  Value Held;

  CULOOM_DEVICE Value &operator()(Value &Element) {
    Address = &Element;
    return Held;
  }
  /// An append's place, which is null past the room.
  CULOOM_DEVICE Value &operator()(const Slot<Value> &Appended) {
    Address = Appended.Place;
    return Held;
  }
};

template <class Element> inline constexpr bool IsStaged = false;
template <class Value>
inline constexpr bool IsStaged<StagedStore<Value>> = true;

/// All of a warp's lanes call this, after a line.
template <class Element, int Vector>
CULOOM_DEVICE void storeStaged(const Element (&)[Vector]) {}
template <class Value, int Vector>
CULOOM_DEVICE void storeStaged(const StagedStore<Value> (&Own)[Vector]) {
  constexpr unsigned Room = WarpLanes * least(Vector, 4);
  const unsigned Lane = threadIdx.x % WarpLanes;
  __shared__ Value *AllAddresses[BlockThreads / WarpLanes][Room];
  __shared__ Uninitialized<Value> AllValues[BlockThreads / WarpLanes][Room];
  Value **Addresses = AllAddresses[threadIdx.x / WarpLanes];
  Uninitialized<Value> *Values = AllValues[threadIdx.x / WarpLanes];
  unsigned Before = 0, Total = 0;
#pragma unroll
  for (const StagedStore<Value> &Each : Own) {
    const unsigned Lanes = __ballot_sync(~0u, Each.Address != nullptr);
    Before += __popc(Lanes & ((1u << Lane) - 1));
    Total += __popc(Lanes);
  }
#pragma unroll 1
  for (unsigned Done = 0; Done < Total; Done += Room) {
    unsigned At = Before - Done;
#pragma unroll
    for (const StagedStore<Value> &Each : Own) {
      if (Each.Address && (Vector <= 4 || At < Room)) {
        Addresses[At] = Each.Address;
        Values[At].Value = Each.Held;
      }
      At += Each.Address != nullptr;
    }
    __syncwarp();
    // Each store of the warp but its first starts a sector.
    const int Phase =
        int(reinterpret_cast<Count>(Addresses[0]) % 32 / sizeof(Value));
#pragma unroll 1
    for (int Entry = int(Lane) - Phase; Entry < int(least(Total - Done, Room));
         Entry += WarpLanes)
      if (Entry >= 0)
        *Addresses[Entry] = Values[Entry].Value;
    __syncwarp();
  }
}

} // namespace detail

/// A batched access for a grid's scan, through which the body stores into \p
/// Array.
template <class Pointer> CULOOM_DEVICE auto staging(Pointer /*Array*/) {
  using Value = detail::FlatElement<Pointer>;
  return detail::makeBatchedAccess<Scattered, false, false>(
      [](auto...) -> detail::StagedStore<Value> * { return nullptr; });
}

} // namespace culoom

#endif // CULOOM_RUNTIME_DEVICE_STAGEDSTORES_CUH
