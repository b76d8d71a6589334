#include "Device/Block.h"
#include "Device/Grid.h"
#include "Support/Options.h"
#include "llvm/ADT/ArrayRef.h"
#include <numeric>

using namespace llvm;

namespace culoom::sim {

/// The most steps in a warp's turn, without and with a seed.
constexpr uint64_t LongTurn = 1 << 20;
constexpr uint64_t SeededTurn = 256;

static std::vector<Block::Region> layOutShared(const Grid &Launch) {
  std::vector<Block::Region> Regions = {
      {{DynamicSharedStart, Launch.Config.DynamicShared}, 0}};
  auto Add = [&](const Span &Addresses) {
    Regions.push_back({Addresses, uint32_t(alignTo(Regions.back().end(), 16) +
                                           Addresses.Offset % 16)});
  };
  Add(GroupScratch);
  for_each(Launch.Kernel.SharedVariables, Add);
  return Regions;
}

Block::Block(Grid &Launch)
    : Regions(layOutShared(Launch)), Shared(Regions.back().end()),
      Races(Shared.size()), Launch(Launch) {
  while (Warps.size() * WarpSize < volume(Launch.Config.Block))
    Warps.emplace_back(Launch, *this, Warps.size());
}

const Block::Region &Block::regionNear(uint32_t Address) const {
  for (const Region &Each : reverse(Regions))
    if (uint64_t(Address) + SharedGapBytes / 2 >= Each.Addresses.Offset)
      return Each;
  return Regions.front();
}

void Block::reset(uint64_t Linear) {
  Number = Linear;
  Index = delinearize(Linear, Launch.Config.Grid);
  fillWithPoison(Shared.data(), Shared.size());
  Races.fullBarrier();
  Barriers = {};
  Live = maskTrailingOnes<WarpMask>(Warps.size());
  Blocked = 0;
  for (Warp &W : Warps)
    W.reset();
}

/// Counts a warp whose lanes are all at a barrier, if it is the same one.
void Block::arrive(Warp &W) {
  const unsigned First = std::countr_zero(W.live());
  const Inst &I = W.waitingAt(First);
  const uint32_t Which = W[I.Ops[1]][First];
  for (unsigned Lane : bitsOf(W.live())) {
    const Inst &Own = W.waitingAt(Lane);
    if (uint32_t(W[Own.Ops[1]][Lane]) != Which || Own.Mode != I.Mode ||
        (&Own != &I && (I.Mode & Aligned)))
      W.fault(Lane, "stuck barrier: the lanes of a warp are at different "
                    "barriers" +
                        W.describeWaits());
  }
  const uint32_t Threads = W[I.Ops[2]][First];
  if (Which >= BarrierCount || Threads % WarpSize != 0)
    W.fault(First, "there is no barrier " + Twine(Which) + " for " +
                       Twine(Threads) + " threads");
  Barriers[Which].Arrived |= 1U << W.Index;
  Barriers[Which].Threads = Threads;
  if ((I.Mode & ~Aligned) == Arrive) {
    W.leaveBarrier();
    Blocked &= ~(1U << W.Index);
  }
}

/// Gives the threads at a `bar.red` their results.
void Block::reduce(WarpMask Participants) {
  auto ForEachThread = [&](auto Visit) {
    for (unsigned Member : bitsOf(Participants))
      for (unsigned Lane : bitsOf(Warps[Member].live()))
        Visit(Warps[Member], Warps[Member].waitingAt(Lane), Lane);
  };
  unsigned Threads = 0;
  unsigned True = 0;
  ForEachThread([&](Warp &W, const Inst &I, unsigned Lane) {
    ++Threads;
    True += W[I.Ops[3]][Lane] & 1;
  });
  ForEachThread([&](Warp &W, const Inst &I, unsigned Lane) {
    unsigned Mode = I.Mode & ~Aligned;
    W[I.Ops[0]][Lane] = Mode == Count ? True
                        : Mode == All ? True == Threads
                                      : True != 0;
  });
}

void Block::completeBarriers() {
  for (Barrier &Each : Barriers) {
    // As on the hardware, a barrier does not wait for warps that have exited.
    bool HasAll = !(Live & ~Each.Arrived);
    bool HasEnough =
        Each.Threads && std::popcount(Each.Arrived) * WarpSize >= Each.Threads;
    if (!Each.Arrived || !(HasAll || HasEnough))
      continue;
    WarpMask Waiting = 0;
    bool Reduces = false;
    for (unsigned Member : bitsOf(Each.Arrived & Blocked)) {
      Warp &W = Warps[Member];
      if (!W.hasArrived())
        continue;
      // After `bar.arrive`, a warp may be waiting at another barrier.
      unsigned Lane = std::countr_zero(W.live());
      const Inst &I = W.waitingAt(Lane);
      if (&Barriers[uint32_t(W[I.Ops[1]][Lane])] != &Each)
        continue;
      Waiting |= 1U << Member;
      Reduces |= (I.Mode & ~Aligned) >= Count;
    }
    if (Reduces)
      reduce(Waiting);
    if (Waiting == Live)
      Races.fullBarrier();
    else
      Races.partialBarrier(Each.Arrived, Waiting);
    for (unsigned Member : bitsOf(Waiting))
      Warps[Member].leaveBarrier();
    Blocked &= ~Waiting;
    Each = {};
  }
}

void Block::reportStuck() const {
  std::string Waits;
  for (const Warp &W : Warps)
    Waits += W.describeWaits();
  const Warp &First = Warps[std::countr_zero(Live)];
  First.fault(std::countr_zero(First.live()),
              "stuck barrier: every thread waits for one that cannot come" +
                  Waits);
}

Pause Block::run() {
  const bool Seeded = options().Seed.has_value();
  std::array<uint8_t, MaxBlockWarps> Turns;
  MutableArrayRef<uint8_t> Order(Turns.data(), Warps.size());
  std::iota(Order.begin(), Order.end(), 0);
  if (Seeded)
    llvm::shuffle(Order.begin(), Order.end(), randomness());

  WarpMask Spinning = 0;
  for (unsigned Member : Order) {
    const WarpMask Self = 1U << Member;
    if (!(Live & ~Blocked & Self))
      continue;
    Warp &W = Warps[Member];
    if (options().splitsWarps())
      W.holdBack(randomness()() % 2 ? randomness()() : 0);
    Pause Why = W.run(Seeded ? 1 + randomness()() % SeededTurn : LongTurn);
    if (Launch.Aborted)
      return Pause::Done;
    if (Why == Pause::Spinning)
      Spinning |= Self;
    if (Why == Pause::Done)
      Live &= ~Self;
    if (Why == Pause::Blocked)
      Blocked |= Self;
    if (Why == Pause::Blocked && W.hasArrived())
      arrive(W);
    if (Why == Pause::Blocked || Why == Pause::Done)
      completeBarriers();
  }
  if (!Live)
    return Pause::Done;
  if (Live == Blocked)
    reportStuck();
  return Spinning ? Pause::Spinning : Pause::Preempted;
}

} // namespace culoom::sim
