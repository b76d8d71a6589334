//===- runtime.cpp - The host's side of the runtime, built once -----------===//
//
// For programs that are built with CULOOM_LINK_RUNTIME. This is plain C++17,
// and needs the CUDA Toolkit's headers.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LINK_RUNTIME
#define CULOOM_LINK_RUNTIME
#endif

#pragma GCC diagnostic ignored "-Wshadow"
#ifndef __CUDA_ARCH__
#include "runtime/host/HostSide.cuh"
#endif
