//===- Tiles.cuh - Kernels that work on tiles -----------------------------===//

#ifndef CULOOM_RUNTIME_TILES_CUH
#define CULOOM_RUNTIME_TILES_CUH

#include "Region.cuh"

#endif // CULOOM_RUNTIME_TILES_CUH
