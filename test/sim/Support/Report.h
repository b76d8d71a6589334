// Everything that leaves the simulator: faults, counters and kernels' output.

#ifndef CULOOM_SIM_SUPPORT_REPORT_H
#define CULOOM_SIM_SUPPORT_REPORT_H

#include "llvm/ADT/Twine.h"
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace culoom::sim {

using Dim3 = std::array<uint32_t, 3>;

inline uint64_t volume(const Dim3 &Size) {
  return uint64_t(Size[0]) * Size[1] * Size[2];
}

struct Counters {
  uint64_t Instructions = 0;
  uint64_t LoadRequests = 0;
  uint64_t LoadSectors = 0;
  uint64_t StoreRequests = 0;
  uint64_t StoreSectors = 0;
  uint64_t SharedRequests = 0;
  uint64_t SharedWavefronts = 0;
  uint64_t LocalRequests = 0;
  uint64_t Shuffles = 0;
  uint64_t Atomics = 0;
  uint64_t Mmas = 0;
};

struct LaunchStats {
  std::string Kernel;
  std::string Symbol;
  Dim3 Grid;
  Dim3 Block;
  uint64_t SharedBytes;
  Counters Counts;
};

struct Stats {
  std::vector<LaunchStats> Launches;
  uint64_t HostToDeviceBytes = 0;
  uint64_t DeviceToHostBytes = 0;
  uint64_t Allocations = 0;
  uint64_t Synchronizations = 0;
  uint64_t MigratedBytes = 0;
  uint64_t DevicePageFaults = 0;
  uint64_t Prefetches = 0;
};

Stats &stats();

/// Writes the file that `--stats` names, if any.
void writeStats();

/// Holds a kernel's output until the host next waits, as CUDA does.
void printFromDevice(llvm::StringRef Text);
void flushDeviceOutput();

/// Ends the process because the program did something wrong.
[[noreturn]] void fault(const llvm::Twine &Message);

/// Ends the process because the simulator cannot tell what a GPU would do.
[[noreturn]] void unimplemented(const llvm::Twine &Message);

std::string hex(uint64_t Value);

} // namespace culoom::sim

#endif
