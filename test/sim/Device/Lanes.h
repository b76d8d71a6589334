// Sets of lanes, and a value for each lane.

#ifndef CULOOM_SIM_DEVICE_LANES_H
#define CULOOM_SIM_DEVICE_LANES_H

#include "Device/Limits.h"
#include <array>
#include <bit>
#include <cstdint>

namespace culoom::sim {

using LaneMask = uint32_t;
constexpr LaneMask AllLanes = ~0U;

template <typename T> using PerLane = std::array<T, WarpSize>;
using Row = PerLane<uint64_t>;

/// The indices of the set bits of a mask, lowest first.
struct BitRange {
  uint32_t Left;

  BitRange begin() const { return *this; }
  static BitRange end() { return {0}; }
  unsigned operator*() const { return std::countr_zero(Left); }
  void operator++() { Left &= Left - 1; }
  bool operator==(const BitRange &) const = default;
};

inline BitRange bitsOf(uint32_t Mask) { return {Mask}; }
inline bool hasBit(uint32_t Mask, unsigned Bit) { return Mask >> Bit & 1; }

} // namespace culoom::sim

#endif
