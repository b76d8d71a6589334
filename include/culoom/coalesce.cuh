//===- coalesce.cuh - What a clone made by `coalesce` includes --*- C++ -*-===//
//
// A clone runs the user's statements as they were written. A Mapping decides
// which of the original's threads each of its threads is, and a strided access
// `m[i]` becomes `tile.read(m[i])`, which goes by the element's address.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_COALESCE_CUH
#define CULOOM_COALESCE_CUH

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#include "runtime/StaticChecks.cuh"
#include "runtime/coalesce/CloneLaunch.cuh"
#include "runtime/coalesce/Mapping.cuh"
#include "runtime/coalesce/PointerLaunch.cuh"
#include "runtime/coalesce/RowTile.cuh"
#include "runtime/coalesce/TransposedCopy.cuh"
#include "runtime/coalesce/TransposingTile.cuh"
#include "runtime/coalesce/Verify.cuh"
#pragma GCC diagnostic pop

namespace culoom::coalesce {

/// What stood between `<<<` and `>>>`. Static, since each source file may have
/// its own default stream.
static inline Launch launch(dim3 Grid, dim3 Block, std::size_t SharedBytes = 0,
                            cudaStream_t Stream = nullptr) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  return {Grid, Block, SharedBytes, Stream ? Stream : cudaStreamPerThread};
#else
  return {Grid, Block, SharedBytes, Stream ? Stream : cudaStreamLegacy};
#endif
}

} // namespace culoom::coalesce

#endif // CULOOM_COALESCE_CUH
