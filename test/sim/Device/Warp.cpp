#include "Device/Warp.h"
#include "Device/Block.h"
#include "Device/Grid.h"
#include "Support/Options.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace culoom::sim {

/// How often a read sees the same before its warp gives way to other warps.
constexpr uint64_t RepeatsToYieldWarp = 16;
/// The same, before its lanes give way to the rest of their own warp. That ends
/// the lockstep that old `volatile` code relies on, so it is the last resort.
constexpr uint64_t RepeatsToYieldLanes = 4096;

Warp::Warp(Grid &Launch, Block &Owner, unsigned Index)
    : Launch(Launch), Owner(Owner), Index(Index),
      Code(Launch.Kernel.Code.data()) {
  Row Poison;
  Poison.fill(poison());
  Registers.assign(Launch.Kernel.Slots, Poison);
  for (auto [Register, Value] : Launch.Kernel.Constants)
    Registers[Register].fill(Value);
  Registers[Launch.Kernel.Main.Frame].fill(LocalWindow);

  const Dim3 &Shape = Launch.Config.Block;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    uint64_t Linear = Index * WarpSize + Lane;
    Present |= LaneMask(Linear < volume(Shape)) << Lane;
    Threads[Lane].Index = delinearize(Linear, Shape);
  }
}

void Warp::reset() {
  const Routine &Main = Launch.Kernel.Main;
  Live = Group = Present;
  Ready = Yielded = Held = Meeting = AtBarrier = 0;
  Position = Main.Entry;
  RegroupAt = 0;
  Polls.clear();
  for (Thread &Each : Threads) {
    Each.Stack.resize(Main.FrameBytes);
    if (Main.FrameBytes)
      fillWithPoison(Each.Stack.data(), Main.FrameBytes);
    Each.Calls.clear();
    Each.Copies.clear();
  }
}

void Warp::leaveGroup(LaneMask Lanes, uint32_t Target) {
  for (unsigned Lane : bitsOf(Lanes))
    Positions[Lane] = Target;
  Group &= ~Lanes;
  RegroupAt = 0;
}

void Warp::holdBack(LaneMask Lanes) {
  Held = Lanes;
  RegroupAt = 0;
}

/// Picks the lanes to run, and returns false if there are none.
bool Warp::regroup() {
  if (!Ready && !Yielded && !Held) {
    RegroupAt = Group ? ~0U : 0;
    return Group != 0;
  }
  Ready |= Group;
  leaveGroup(Group, Position);
  if (!(Ready & ~Yielded))
    return false;
  if (!(Ready & ~Yielded & ~Held))
    Held = 0;
  Position = RegroupAt = ~0U;
  for (unsigned Lane : bitsOf(Ready & ~Yielded & ~Held)) {
    uint32_t Own = Positions[Lane];
    if (Own < Position) {
      RegroupAt = std::exchange(Position, Own);
      Group = 0;
    }
    if (Own == Position)
      Group |= 1U << Lane;
    else
      RegroupAt = std::min(RegroupAt, Own);
  }
  Ready &= ~Group;
  return true;
}

LaneMask Warp::passesGuard(const Inst &I) {
  const Row &Predicate = Registers[I.Guard];
  LaneMask True = 0;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    True |= LaneMask(Predicate[Lane] & 1) << Lane;
  return Group & (I.GuardNegated ? ~True : True);
}

Pause Warp::run(uint64_t Budget) {
  uint64_t &Executed = Launch.Counts.Instructions;
  for (; Budget; --Budget) {
    if (Position >= RegroupAt) {
      if (std::exchange(IsSpinning, false))
        return Pause::Spinning;
      if (Launch.Aborted)
        return Pause::Done;
      if (!regroup()) {
        if (std::exchange(Yielded, 0))
          return Pause::Spinning;
        return Live ? Pause::Blocked : Pause::Done;
      }
    }
    const Inst &I = Code[Position++];
    Current = &I;
    Executed += I.Counted;
    Mask = I.Guard == NoSlot ? Group : passesGuard(I);
    if (Mask)
      I.Run(*this, I);
  }
  return Pause::Preempted;
}

void Warp::jump(LaneMask Lanes, uint32_t Target) {
  if (Lanes == Group) {
    Position = Target;
    return;
  }
  leaveGroup(Lanes, Target);
  Ready |= Lanes;
}

void Warp::exit() {
  Live &= ~Mask;
  Group &= ~Mask;
  RegroupAt = 0;
  ++Launch.Progress;
  completeMeetings();
}

void Warp::meet(const Inst &I) {
  const LaneMask Arriving = Mask;
  const Row &Masks = Registers[I.Ops.back()];
  for (unsigned Lane : bitsOf(Arriving)) {
    Awaited[Lane] = Masks[Lane];
    WaitingAt[Lane] = &I;
    if (!hasBit(Awaited[Lane], Lane))
      fault(Lane, "lane " + Twine(Lane) + " is outside its own .sync mask " +
                      hex(Awaited[Lane]));
  }
  Meeting |= Arriving;
  completeMeetings();
  if (Arriving & Meeting)
    leaveGroup(Arriving & Meeting, Position);
}

void Warp::completeMeetings() {
  for (LaneMask Left = Meeting; Left;) {
    const unsigned First = std::countr_zero(Left);
    const Inst &I = *WaitingAt[First];
    const LaneMask Members = Awaited[First] & Live;
    LaneMask Agreeing = 0;
    for (unsigned Lane : bitsOf(Members & Meeting)) {
      const Inst &Own = *WaitingAt[Lane];
      if ((Awaited[Lane] & Live) == Members && Own.Inner == I.Inner &&
          Own.Mode == I.Mode)
        Agreeing |= 1U << Lane;
    }
    Left &= ~Agreeing;
    if (Agreeing != Members)
      continue;
    Mask = Members;
    Current = &I;
    I.Inner(*this, I);
    Meeting &= ~Members;
    if (Members & ~Group) {
      Ready |= Members & ~Group;
      RegroupAt = 0;
    }
  }
}

void Warp::waitAtBarrier(const Inst &I) {
  for (unsigned Lane : bitsOf(Mask))
    WaitingAt[Lane] = &I;
  AtBarrier |= Mask;
  leaveGroup(Mask, Position);
}

void Warp::leaveBarrier() { Ready |= std::exchange(AtBarrier, 0); }

void Warp::poll(const Inst &I, uint64_t Digest, bool IsAtomic) {
  ++Launch.Polls;
  Poll &Last = Polls[&I];
  if (Last.Digest != Digest) {
    Last = {Digest, 0};
    ++Launch.Progress;
    return;
  }
  if (++Last.Repeats % RepeatsToYieldWarp != 0)
    return;
  RegroupAt = 0;
  if (IsAtomic || Last.Repeats >= RepeatsToYieldLanes)
    Yielded |= Group;
  else
    IsSpinning = true;
}

std::string describe(const Dim3 &Point) {
  return formatv("({0}, {1}, {2})", Point[0], Point[1], Point[2]);
}

static std::string describe(const Inst &I) {
  SmallVector<StringRef> Words;
  SplitString(I.Text, Words);
  return join(Words, " ");
}

std::string Warp::where(unsigned Lane) const {
  const Inst *At = hasBit(AtBarrier, Lane) ? WaitingAt[Lane] : Current;
  return formatv("\n  in {0}\n  block {1}, thread {2}\n  at {3}",
                 Launch.Kernel.Name, describe(Owner.Index),
                 describe(Threads[Lane].Index), describe(*At));
}

void Warp::fault(unsigned Lane, const Twine &Message) const {
  sim::fault(Message + where(Lane));
}

std::string Warp::describeWaits() const {
  MapVector<const Inst *, LaneMask> Waits;
  for (unsigned Lane : bitsOf(Meeting | AtBarrier))
    Waits[WaitingAt[Lane]] |= 1U << Lane;
  std::string Text;
  for (auto [At, Lanes] : Waits)
    Text +=
        formatv("\n  warp {0}, lanes {1:x8}: {2}", Index, Lanes, describe(*At));
  return Text;
}

} // namespace culoom::sim
