// Runs one warp.
//
// Each lane has its own position. The runnable lanes at the lowest position are
// the group, which executes in lockstep and takes in other lanes as it reaches
// them. A lane that is not runnable has exited, or waits for other lanes at a
// `.sync` instruction, or waits at a barrier.

#ifndef CULOOM_SIM_DEVICE_WARP_H
#define CULOOM_SIM_DEVICE_WARP_H

#include "Device/Lanes.h"
#include "Device/Program.h"
#include "llvm/ADT/DenseMap.h"

namespace culoom::sim {

class Block;
class Grid;

/// Why a warp or a block has stopped running.
enum class Pause {
  Done,
  /// Every lane that is left waits for another.
  Blocked,
  /// It waits in a loop for memory to change.
  Spinning,
  /// It could go on.
  Preempted
};

/// A `cp.async` whose bytes have not arrived.
struct PendingCopy {
  uint32_t Address;
  uint32_t Size;
  uint32_t Group;
  std::array<uint8_t, 16> Bytes;
};

struct Call {
  const Inst *Site;
  const Routine *Callee;
  uint32_t CallerStackBytes;
  /// The callee's registers, if it was active already.
  std::vector<uint64_t> Saved;
};

/// What one thread has besides registers.
struct Thread {
  Dim3 Index = {};
  std::vector<uint8_t> Stack;
  std::vector<Call> Calls;
  std::vector<PendingCopy> Copies;
  uint32_t CommittedGroups = 0;
};

/// As in `(1, 0, 0)`.
std::string describe(const Dim3 &Point);

class Warp {
public:
  Warp(Grid &Launch, Block &Owner, unsigned Index);

  /// Starts the kernel over, for another block.
  void reset();
  /// Runs for at most \p Budget steps.
  Pause run(uint64_t Budget);
  /// Keeps \p Lanes from running, until the next call or until no other can.
  void holdBack(LaneMask Lanes);

  Row &operator[](Slot Register) { return Registers[Register]; }
  unsigned firstLane() const { return std::countr_zero(Mask); }
  LaneMask live() const { return Live; }
  uint32_t positionOf(const Inst &I) const { return &I - Code; }

  /// Sends some of the executing lanes to \p Target.
  void jump(LaneMask Lanes, uint32_t Target);
  /// Ends the executing lanes.
  void exit();
  /// Makes each executing lane wait for those in its mask, the last operand.
  /// Then `I.Inner` runs for each complete set. Its lanes may have come to
  /// different instructions of one kind: see `waitingAt`.
  void meet(const Inst &I);
  /// Makes the executing lanes wait at a block-wide barrier.
  void waitAtBarrier(const Inst &I);
  /// Whether every live lane is at a barrier.
  bool hasArrived() const { return Live && AtBarrier == Live; }
  void leaveBarrier();
  const Inst &waitingAt(unsigned Lane) const { return *WaitingAt[Lane]; }

  /// Notes a read that may see another thread's write, with a digest of its
  /// addresses and values. One that keeps seeing the same gives way to others.
  void poll(const Inst &I, uint64_t Digest, bool IsAtomic);

  /// The kernel, block, thread and instruction, as the end of a message.
  std::string where(unsigned Lane) const;
  [[noreturn]] void fault(unsigned Lane, const llvm::Twine &Message) const;
  /// Says what each waiting lane waits for.
  std::string describeWaits() const;

  Grid &Launch;
  Block &Owner;
  const unsigned Index;
  /// The lanes that execute the current instruction.
  LaneMask Mask = 0;
  PerLane<Thread> Threads;

private:
  struct Poll {
    uint64_t Digest = 0;
    uint64_t Repeats = 0;
  };

  bool regroup();
  void leaveGroup(LaneMask Lanes, uint32_t Target);
  LaneMask passesGuard(const Inst &I);
  void completeMeetings();

  const Inst *Code;
  const Inst *Current = nullptr;
  std::vector<Row> Registers;
  LaneMask Present = 0;

  LaneMask Live = 0;
  LaneMask Group = 0;
  /// Runnable, but not in the group.
  LaneMask Ready = 0;
  /// Ready, but letting the other lanes go first.
  LaneMask Yielded = 0;
  /// The same, by the seed's choice.
  LaneMask Held = 0;
  LaneMask Meeting = 0;
  LaneMask AtBarrier = 0;
  bool IsSpinning = false;

  uint32_t Position = 0;
  /// The group is chosen anew when it gets to this position.
  uint32_t RegroupAt = 0;
  /// For the lanes outside the group.
  PerLane<uint32_t> Positions = {};
  PerLane<const Inst *> WaitingAt = {};
  PerLane<LaneMask> Awaited = {};
  llvm::SmallDenseMap<const Inst *, Poll, 8> Polls;
};

} // namespace culoom::sim

#endif
