// Instructions in which threads wait for each other: shuffles, votes, warp
// reductions and barriers.

#include "Device/Block.h"
#include "Device/Decoder.h"
#include "Device/Grid.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"
#include "Support/Options.h"

using namespace llvm;
using culoom::sim::ptx::Pred;
using culoom::sim::ptx::U32;

namespace culoom::sim {

// The operands of a meeting are a result, a predicate result, the sources and
// the mask. Each lane has those of the instruction that it came to.

static uint64_t &operandOf(Warp &W, unsigned Lane, unsigned Index) {
  return W[W.waitingAt(Lane).Ops[Index]][Lane];
}

static Row gatherValues(Warp &W) {
  Row Values;
  for (unsigned Lane : bitsOf(W.Mask))
    Values[Lane] = operandOf(W, Lane, 2);
  return Values;
}

static void giveAll(Warp &W, uint64_t Result) {
  for (unsigned Lane : bitsOf(W.Mask))
    operandOf(W, Lane, 0) = Result;
}

static void shuffle(Warp &W, const Inst &I) {
  enum { Up, Down, Butterfly, Indexed };
  const Row Values = gatherValues(W);
  const uint64_t Poison = poison();
  for (unsigned Lane : bitsOf(W.Mask)) {
    const int Self = int(Lane);
    const int Operand = int(operandOf(W, Lane, 3) & 31);
    const uint64_t Control = operandOf(W, Lane, 4);
    const int Segment = int(Control >> 8 & 31);
    const int Limit = (Self & Segment) | (int(Control & 31) & ~Segment);
    const int Source = I.Mode == Up     ? Self - Operand
                       : I.Mode == Down ? Self + Operand
                       : I.Mode == Butterfly
                           ? Self ^ Operand
                           : (Self & Segment) | (Operand & ~Segment);
    const bool InRange = I.Mode == Up ? Source >= Limit : Source <= Limit;
    const unsigned From = InRange ? Source : Lane;
    operandOf(W, Lane, 0) = hasBit(W.Mask, From) ? Values[From] : Poison;
    operandOf(W, Lane, 1) = InRange;
  }
}

static void vote(Warp &W, const Inst &I) {
  LaneMask True = 0;
  for (unsigned Lane : bitsOf(W.Mask))
    True |= LaneMask(operandOf(W, Lane, 2) & 1) << Lane;
  const uint64_t Results[] = {True == W.Mask, True != 0,
                              True == W.Mask || True == 0, True};
  giveAll(W, Results[I.Mode]);
}

static void match(Warp &W, const Inst &I) {
  const Row Values = gatherValues(W);
  for (unsigned Lane : bitsOf(W.Mask)) {
    LaneMask Same = 0;
    for (unsigned Other : bitsOf(W.Mask))
      Same |= LaneMask(extend(Values[Lane] ^ Values[Other], I.Ty) == 0)
              << Other;
    const bool WantsAll = I.Mode == 1;
    operandOf(W, Lane, 0) = WantsAll && Same != W.Mask ? 0 : Same;
    operandOf(W, Lane, 1) = Same == W.Mask;
  }
}

static void reduce(Warp &W, const Inst &I) {
  const Row Values = gatherValues(W);
  auto Total = int64_t(extend(Values[W.firstLane()], I.Ty));
  for (unsigned Lane : bitsOf(W.Mask & (W.Mask - 1))) {
    const auto Value = int64_t(extend(Values[Lane], I.Ty));
    const int64_t Results[] = {Total + Value,          std::min(Total, Value),
                               std::max(Total, Value), Total & Value,
                               Total | Value,          Total ^ Value};
    Total = Results[I.Mode];
  }
  giveAll(W, Total);
}

static void meet(Warp &W, const Inst &I) { W.meet(I); }

static void meetToShuffle(Warp &W, const Inst &I) {
  ++W.Launch.Counts.Shuffles;
  W.meet(I);
}

static void decodeMeeting(Decoder &D, Handler Inner, unsigned Sources,
                          ArrayRef<StringRef> Modes) {
  const Type Ty = D.takeType();
  SmallVector<Slot, 4> Ops = D.targets(0);
  if (Ops.size() == 1)
    Ops.push_back(D.temporary());
  if (!D.take("sync") || Ops.size() != 2 || Ty.isFloat())
    D.reject();
  for (unsigned Index = 1; Index <= Sources; ++Index)
    Ops.push_back(D.source(Index, Inner == vote ? Pred : Ty));
  Ops.push_back(D.source(Sources + 1, U32));
  Inst &Step = D.emit(Inner == shuffle ? meetToShuffle : meet, Ops);
  Step.Inner = Inner;
  Step.Ty = Ty;
  Step.Mode = D.requireOneOf(Modes);
}

/// Under a seed the lanes sometimes see themselves as two separate groups.
static void activeMask(Warp &W, const Inst &I) {
  LaneMask Part = W.Mask;
  if (options().Seed && randomness()() % 2)
    Part &= randomness()();
  writeLanes(W, I.Ops[0], [&](unsigned Lane) {
    return hasBit(Part, Lane) ? Part : W.Mask & ~Part;
  });
}

static void decodeBarrier(Decoder &D) {
  if (D.take("warp")) {
    D.requireOneOf({"sync"});
    D.emit(meet, D.source(0, U32)).Inner = [](Warp &, const Inst &) {};
    return;
  }
  D.take("cta");
  unsigned Mode = D.requireOneOf({"sync", "arrive", "red"});
  const bool Reduces = Mode == Count;
  if (Reduces) {
    Mode += D.requireOneOf({"popc", "and", "or"});
    D.takeType();
  }
  if (D.take("aligned") || D.opcode() == "bar")
    Mode |= Aligned;
  const unsigned First = Reduces;
  const bool HasThreads = D.operandCount() > (Reduces ? 3U : 1U);
  D.emit([](Warp &W, const Inst &I) { W.waitAtBarrier(I); },
         {Reduces ? D.target(0) : D.temporary(), D.source(First, U32),
          HasThreads ? D.source(First + 1, U32) : D.constant(0),
          Reduces ? D.source(D.operandCount() - 1, Pred) : D.constant(0)})
      .Mode = Mode;
}

bool decodeCollective(Decoder &D) {
  const StringRef Opcode = D.opcode();
  if (Opcode == "shfl")
    decodeMeeting(D, shuffle, 3, {"up", "down", "bfly", "idx"});
  else if (Opcode == "vote")
    decodeMeeting(D, vote, 1, {"all", "any", "uni", "ballot"});
  else if (Opcode == "match")
    decodeMeeting(D, match, 1, {"any", "all"});
  else if (Opcode == "redux")
    decodeMeeting(D, reduce, 1, {"add", "min", "max", "and", "or", "xor"});
  else if (Opcode == "activemask" && D.take("b32"))
    D.emitSimple(activeMask, {});
  else if (Opcode == "bar" || Opcode == "barrier")
    decodeBarrier(D);
  else
    return false;
  return true;
}

} // namespace culoom::sim
