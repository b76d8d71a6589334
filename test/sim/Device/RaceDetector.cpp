#include "Device/RaceDetector.h"
#include "Device/Lanes.h"

namespace culoom::sim {

void RaceDetector::splitIntoBytes() {
  std::vector<Cell> Bytes(Cells.size() * 4);
  for (size_t Index = 0; Index < Bytes.size(); ++Index)
    Bytes[Index] = Cells[Index / 4];
  Cells = std::move(Bytes);
  CellShift = 0;
}

std::optional<RaceDetector::Conflict>
RaceDetector::access(unsigned Warp, Kind What, uint32_t Offset, uint32_t Size) {
  constexpr unsigned ConflictsWith[] = {1 << Write | 1 << AtomicWrite,
                                        1 << Read | 1 << Write |
                                            1 << AtomicRead | 1 << AtomicWrite,
                                        1 << Write, 1 << Read | 1 << Write};
  if (Size < 4 && CellShift)
    splitIntoBytes();
  const WarpMask Self = 1U << Warp;
  const uint32_t End = (Offset + Size) >> CellShift;
  for (uint32_t Index = Offset >> CellShift; Index < End; ++Index) {
    Cell &Here = Cells[Index];
    for (unsigned Earlier : bitsOf(ConflictsWith[What])) {
      const Record &Past = Here[Earlier];
      if (Past.Time < LastFullBarrier)
        continue;
      for (unsigned Other : bitsOf(Past.Warps & ~Self))
        if (Known[Warp][Other] <= Past.Time)
          return Conflict{Other, Earlier == Write || Earlier == AtomicWrite};
    }
    Record &Own = Here[What];
    Own = {Now, Own.Time == Now ? Own.Warps | Self : Self};
  }
  return std::nullopt;
}

void RaceDetector::merge(Clock &Into, const Clock &From) {
  for (unsigned Warp = 0; Warp < MaxBlockWarps; ++Warp)
    Into[Warp] = std::max(Into[Warp], From[Warp]);
}

void RaceDetector::fullBarrier() {
  LastFullBarrier = ++Now;
  Flags.clear();
}

void RaceDetector::partialBarrier(WarpMask Arrived, WarpMask Waiting) {
  Clock Joint = {};
  ++Now;
  for (unsigned Warp : bitsOf(Arrived)) {
    merge(Joint, Known[Warp]);
    Joint[Warp] = Now;
  }
  for (unsigned Warp : bitsOf(Waiting))
    merge(Known[Warp], Joint);
}

void RaceDetector::release(unsigned Warp, uint64_t Flag) {
  if (FencedAt[Warp] <= LastFullBarrier)
    return;
  Clock &Published = Flags[Flag];
  merge(Published, Known[Warp]);
  Published[Warp] = FencedAt[Warp];
}

void RaceDetector::acquire(unsigned Warp, uint64_t Flag) {
  if (auto Published = Flags.find(Flag); Published != Flags.end())
    merge(Known[Warp], Published->second);
}

} // namespace culoom::sim
