// Every access of a kernel to memory is checked and counted here.

#ifndef CULOOM_SIM_DEVICE_ACCESS_H
#define CULOOM_SIM_DEVICE_ACCESS_H

#include "Device/Warp.h"

namespace culoom::sim {

enum class Direction : uint8_t { Load, Store, Update };

/// One warp-level access.
struct Request {
  LaneMask Lanes;
  Space Home;
  Direction Way;
  /// For each lane, and also the alignment.
  uint32_t Size;
  Ordering Order = Ordering::Plain;
  bool Counted = true;
};

using Pointers = PerLane<uint8_t *>;

/// The address operand of \p I, for every lane.
Row addressesOf(Warp &W, const Inst &I);

/// Finds the bytes that each lane touches, or reports a fault.
Pointers resolve(Warp &W, const Request &What, const Row &Addresses);

/// The same for one lane and a generic address, without counting.
uint8_t *resolveOne(Warp &W, unsigned Lane, uint64_t Address, uint32_t Size,
                    Direction Way = Direction::Load);

/// A digest for `Warp::poll`, of what the executing lanes read and where.
uint64_t digestOf(const Warp &W, const Row &Addresses, const Row &Values);

} // namespace culoom::sim

#endif
