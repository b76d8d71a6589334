//===- RunWalk.cuh - A warp's short rows, as one run of memory ------------===//
//
// Each thread walks a row of its own, in order. Where a warp's rows follow one
// another, the warp first copies them all to shared memory in whole vectors:
//
//   memory   | a a a b | b b c c | c d d d |
//
// Any other access goes to its array. The results are the same either way, so
// they don't depend on addresses, or on which lanes are active.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_RUNWALK_CUH
#define CULOOM_RUNTIME_DEVICE_RUNWALK_CUH

#include "AsyncCopy.cuh"
#include "RowWalk.cuh"

namespace culoom::detail {

/// A warp copies \p Bytes. The two sides have the same phase within a vector.
template <bool Fetches>
CULOOM_DEVICE void copyRun(char *Into, const char *From, unsigned Bytes) {
  const unsigned Lane = threadIdx.x % WarpLanes;
  const unsigned Head = unsigned(0 - reinterpret_cast<std::uintptr_t>(From)) %
                        VectorBytes,
                 Tail = Bytes - (Bytes - Head) % VectorBytes;
#pragma unroll 1
  for (unsigned At = Head + Lane * VectorBytes; At < Tail;
       At += WarpLanes * VectorBytes)
    if constexpr (Fetches)
      startCopy(reinterpret_cast<uint4 *>(Into + At),
                reinterpret_cast<const uint4 *>(From + At));
    else
      storeWords(Into + At, loadWords<VectorBytes>(From + At));
  if (const unsigned At = Lane < Head ? Lane : Tail + Lane - Head; At < Bytes)
    Into[At] = From[At];
}

template <class Source> class RunCursor {
  using Element = ElementOf<Source>;
  static constexpr bool IsContiguous = packedSize<Source>() > 0;

public:
  /// Takes its room from the start of [Free, End), if the whole warp is there.
  CULOOM_DEVICE RunCursor(const Source &Row, Count Trips, bool IsWarpWhole,
                          char *&Free, const char *End)
      : Row(Row) {
    if constexpr (IsContiguous) {
      Own = Trips ? const_cast<Element *>(Row.Locate(0)) : nullptr;
      if (!IsWarpWhole)
        return;
      const unsigned Lane = threadIdx.x % WarpLanes;
      const Count Pitch = __shfl_sync(~0u, unsigned(Trips), 0) *
                          Count(sizeof(Element)),
                  First = __shfl_sync(~0u, reinterpret_cast<Count>(Own), 0);
      if (!__all_sync(~0u, Trips * sizeof(Element) == Pitch &&
                               reinterpret_cast<Count>(Own) ==
                                   First + Lane * Pitch) ||
          !Pitch || WarpLanes * Pitch + VectorBytes > Count(End - Free))
        return;
      Run = reinterpret_cast<char *>(First);
      Bytes = WarpLanes * unsigned(Pitch);
      Copy = Free + First % VectorBytes;
      Free += Bytes + VectorBytes;
      Own = reinterpret_cast<Element *>(Copy +
                                        std::size_t(Lane * unsigned(Pitch)));
      if constexpr (Source::Reads)
        copyRun<true>(Copy, Run, Bytes);
    }
  }

  template <class Index> CULOOM_DEVICE decltype(auto) at(Index Trip) const {
    if constexpr (IsContiguous)
      return Own[Trip];
    else
      return *Row.Locate(Trip);
  }

  CULOOM_DEVICE void store() const {
    if constexpr (Source::Writes)
      if (Bytes)
        copyRun<false>(Run, Copy, Bytes);
  }

private:
  const Source &Row;
  Element *Own = nullptr;
  char *Run = nullptr, *Copy = nullptr;
  unsigned Bytes = 0;
};

template <class Index, class Action> struct RunWalk {
  /// Braces construct the cursors from left to right.
  template <class... Cursors>
  CULOOM_DEVICE RunWalk(Index Trips, bool IsWarpWhole, Action &Body,
                        const Cursors &...Accesses) {
    awaitCopies();
    if (IsWarpWhole)
      __syncwarp();
#pragma unroll 4
    for (Index Trip = 0; Trip < Trips; ++Trip)
      Body(Trip, Accesses.at(Trip)...);
    if (!IsWarpWhole)
      return;
    __syncwarp();
    (Accesses.store(), ...);
    __syncwarp();
  }
};

/// Runs \p Body on all of a thread's \p Trips. Its warp has \p Room bytes.
template <class Index, class Action, class... Sources>
CULOOM_DEVICE void walkRun(Index Trips, unsigned Room, Action Body,
                           const Sources &...Rows) {
  const bool IsWarpWhole = __activemask() == ~0u;
  // Another lane may have stored this one's row.
  if (IsWarpWhole)
    __syncwarp();
  [[maybe_unused]] char *Free = dynamicShared() +
                                std::size_t(threadIdx.x / WarpLanes * Room),
                        *End = Free + Room;
  RunWalk<Index, Action>{
      Trips, IsWarpWhole, Body,
      RunCursor<Sources>(Rows, Trips, IsWarpWhole, Free, End)...};
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_DEVICE_RUNWALK_CUH
