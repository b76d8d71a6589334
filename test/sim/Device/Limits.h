// The simulated device, an H100.

#ifndef CULOOM_SIM_DEVICE_LIMITS_H
#define CULOOM_SIM_DEVICE_LIMITS_H

#include "Support/Report.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>

namespace culoom::sim {

constexpr unsigned Architecture = 90;
constexpr uint64_t DeviceBytes = 80ULL << 30;

constexpr unsigned WarpSize = 32;
constexpr unsigned MaxBlockThreads = 1024;
constexpr unsigned MaxBlockWarps = MaxBlockThreads / WarpSize;
constexpr Dim3 MaxBlock = {1024, 1024, 64};
constexpr Dim3 MaxGrid = {0x7fffffff, 65535, 65535};
constexpr unsigned BarrierCount = 16;
constexpr unsigned MaxStackBytes = 512 << 10;
constexpr uint64_t MaxPitch = 0x7fffffff;

constexpr unsigned MultiprocessorThreads = 2048;
constexpr unsigned MultiprocessorBlocks = 32;
constexpr unsigned MultiprocessorRegisters = 65536;
constexpr unsigned MultiprocessorShared = 228 << 10;
constexpr unsigned DefaultBlockShared = 48 << 10;
constexpr unsigned MaxBlockShared = 227 << 10;
constexpr unsigned ReservedBlockShared = 1 << 10;

/// How many blocks fit on a multiprocessor. Registers never limit it: PTX does
/// not say how many a kernel needs.
inline unsigned occupancy(uint64_t Threads, uint64_t SharedBytes) {
  if (Threads > MaxBlockThreads || SharedBytes > MaxBlockShared)
    return 0;
  return std::min<uint64_t>(
      {MultiprocessorBlocks,
       MultiprocessorThreads / llvm::alignTo(Threads, WarpSize),
       MultiprocessorShared /
           llvm::alignTo(SharedBytes + ReservedBlockShared, 128)});
}

} // namespace culoom::sim

#endif
