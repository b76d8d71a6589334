//===- Tiles.cuh - Kernels that work on tiles -----------------------------===//
//
// A loop of a known shape gets a second kernel, `runTile`, and a call that
// launches it: `contract`, `permute`, `slide` or `sweep`. Where the sizes don't
// suit, the call gives false and the teams run instead.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_TILES_CUH
#define CULOOM_RUNTIME_TILE_TILES_CUH

#include "Contraction.cuh"
#include "Permutation.cuh"
#include "Stencil.cuh"
#include "Sweep.cuh"

#endif // CULOOM_RUNTIME_TILE_TILES_CUH
