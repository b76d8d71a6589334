//===- BlockLayout.cuh - Where a block's private arrays and bins lie ------===//
//
// A block's dynamic shared memory holds its teams' private arrays, and then its
// histograms' bins. Private arrays that don't fit spill to global memory. Row
// caches and bins that don't fit are left out, and the kernel uses the user's
// array.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_BLOCKLAYOUT_CUH
#define CULOOM_RUNTIME_DEVICE_BLOCKLAYOUT_CUH

#include "../Contract.h"
#include "../Support.cuh"

namespace culoom::detail {

/// The Launcher fills this in, and passes it to the kernel.
struct BlockLayout {
  /// Global memory for all teams' private arrays. Null if they are in shared
  /// memory.
  char *Spill = nullptr;
  /// The offsets of one team's private arrays, and then of their end. A row
  /// cache that was left out has no bytes.
  Count Starts[MaxPrivateArrays + 1] = {};

  /// The bytes of a histogram that each block privatizes, and the offset of the
  /// block's bins in shared memory.
  struct BinWindow {
    char *Begin = nullptr;
    unsigned Bytes = 0, Offset = 0;
  } Bins[MaxHistograms];
  unsigned SharedBytes = 0;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_DEVICE_BLOCKLAYOUT_CUH
