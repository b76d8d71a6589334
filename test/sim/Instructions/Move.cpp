// Moves, selections, address conversions and special registers.

#include "Device/Block.h"
#include "Device/Decoder.h"
#include "Device/Grid.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"
#include "Support/Options.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace culoom::sim {

void copySlot(Warp &W, const Inst &I) {
  const Row &Source = W[I.Ops[1]];
  writeLanes(W, I.Ops[0], [&](unsigned Lane) { return Source[Lane]; });
}

template <typename Fn> static Handler perLane(Fn) {
  return [](Warp &W, const Inst &I) {
    writeLanes(W, I.Ops[0],
               [&](unsigned Lane) -> uint64_t { return Fn()(W, Lane); });
  };
}

template <typename Fn> static Handler uniform(Fn) {
  return [](Warp &W, const Inst &I) {
    const uint64_t Value = Fn()(W);
    writeLanes(W, I.Ops[0], [&](unsigned) { return Value; });
  };
}

template <unsigned Axis> static Handler coordinate(StringRef Name) {
  return StringSwitch<Handler>(Name)
      .Case("%tid", perLane([](Warp &W, unsigned Lane) {
              return W.Threads[Lane].Index[Axis];
            }))
      .Case("%ntid",
            uniform([](Warp &W) { return W.Launch.Config.Block[Axis]; }))
      .Case("%ctaid", uniform([](Warp &W) { return W.Owner.Index[Axis]; }))
      .Case("%nctaid",
            uniform([](Warp &W) { return W.Launch.Config.Grid[Axis]; }))
      .Default(nullptr);
}

static uint64_t multiprocessorOf(const Warp &W) {
  const Dim3 &Index = W.Owner.Index;
  const Dim3 &Shape = W.Launch.Config.Grid;
  return (Index[0] + Shape[0] * (Index[1] + uint64_t(Shape[1]) * Index[2])) %
         options().Multiprocessors;
}

Handler specialRegister(StringRef Name) {
  if (Name.consume_back(".x"))
    return coordinate<0>(Name);
  if (Name.consume_back(".y"))
    return coordinate<1>(Name);
  if (Name.consume_back(".z"))
    return coordinate<2>(Name);
  return StringSwitch<Handler>(Name)
      .Case("WARP_SZ", uniform([](Warp &) { return WarpSize; }))
      .Case("%laneid", perLane([](Warp &, unsigned L) { return L; }))
      .Case("%lanemask_eq", perLane([](Warp &, unsigned L) { return 1U << L; }))
      .Case("%lanemask_lt",
            perLane([](Warp &, unsigned L) { return (1U << L) - 1; }))
      .Case("%lanemask_le",
            perLane([](Warp &, unsigned L) { return (2U << L) - 1; }))
      .Case("%lanemask_ge",
            perLane([](Warp &, unsigned L) { return ~0U << L; }))
      .Case("%lanemask_gt",
            perLane([](Warp &, unsigned L) { return ~1U << L; }))
      .Case("%warpid", uniform([](Warp &W) { return W.Index; }))
      .Case("%nwarpid",
            uniform([](Warp &) { return MultiprocessorThreads / WarpSize; }))
      .Case("%smid", uniform([](Warp &W) { return multiprocessorOf(W); }))
      .Case("%nsmid", uniform([](Warp &) { return options().Multiprocessors; }))
      .Case("%dynamic_smem_size",
            uniform([](Warp &W) { return W.Launch.Config.DynamicShared; }))
      .Case("%reserved_smem_offset_1",
            uniform([](Warp &) { return GroupScratch.Offset; }))
      .Case("%envreg1",
            uniform([](Warp &W) { return W.Launch.Workspace >> 32; }))
      .Case("%envreg2", uniform([](Warp &W) { return W.Launch.Workspace; }))
      .Cases({"%clock", "%clock64", "%globaltimer"}, uniform([](Warp &W) {
               // A loop that watches the time is not stuck.
               ++W.Launch.Progress;
               return W.Launch.Counts.Instructions;
             }))
      .Default(nullptr);
}

Slot pack(Decoder &D, ArrayRef<Slot> Parts, unsigned Bits) {
  Handler Join = lanewise([](const Inst &I, uint64_t Low, uint64_t High) {
    return (Low & ((1ULL << I.Mode) - 1)) | High << I.Mode;
  });
  Slot Whole = Parts.back();
  for (Slot Part : reverse(Parts.drop_back())) {
    Inst &Step = D.emitTemporary(Join, {Part, Whole});
    Step.Mode = Bits;
    Whole = Step.Ops[0];
  }
  return Whole;
}

static void decodeMov(Decoder &D) {
  Type Ty = D.takeType();
  SmallVector<Slot, 4> Targets = D.targets(0, Ty);
  bool HasList = D.operand(1).Kind == ptx::OperandKind::List;
  SmallVector<Slot, 4> Sources =
      D.sources(1, HasList && Ty.Bits == 128 ? ptx::U64 : Ty);
  if (Targets.empty() || Sources.empty())
    return D.reject();
  const unsigned Bits = 8 * Ty.bytes();
  if (Targets.size() == Sources.size()) {
    for (auto [Target, Source] : zip(Targets, Sources))
      D.assign(Target, Source);
  } else if (Targets.size() == 1) {
    D.assign(Targets[0], pack(D, Sources, Bits / Sources.size()));
  } else if (Sources.size() == 1) {
    Handler Shift =
        lanewise([](const Inst &I, uint64_t Whole) { return Whole >> I.Mode; });
    for (auto [Index, Target] : enumerate(Targets))
      D.emit(Shift, {Target, Sources[0]}).Mode = Index * Bits / Targets.size();
  } else {
    D.reject();
  }
}

static void decodeCvta(Decoder &D) {
  bool FromGeneric = D.take("to");
  Space Home = D.takeSpace();
  Type Ty = D.takeType();
  Handler Run = copySlot;
  if (Home == Space::Shared && FromGeneric)
    // Another space's address must not turn into a valid shared one.
    Run = lanewise([](uint64_t Address) {
      return spaceOf(Address) == Space::Shared ? uint32_t(Address) : 1U << 31;
    });
  else if (Home == Space::Shared)
    Run = lanewise([](uint32_t Address) { return SharedWindow + Address; });
  D.emitSimple(Ty.Bits == 64 ? Run : nullptr, Ty);
}

static void decodeIsspacep(Decoder &D) {
  Space Home = D.takeSpace();
  Handler Run = lanewise([](const Inst &I, uint64_t Address) {
    return spaceOf(Address) == I.Home;
  });
  // Constant memory has no window of its own.
  D.emitSimple(Home == Space::Const ? nullptr : Run, ptx::U64).Home = Home;
}

bool decodeMove(Decoder &D) {
  if (D.opcode() == "mov") {
    decodeMov(D);
  } else if (D.opcode() == "selp") {
    Type Ty = D.takeType();
    D.emitSimple(lanewise([](uint64_t A, uint64_t B, uint64_t P) {
                   return B ^ ((A ^ B) & -(P & 1));
                 }),
                 {Ty, Ty, ptx::Pred});
  } else if (D.opcode() == "cvta") {
    decodeCvta(D);
  } else if (D.opcode() == "isspacep") {
    decodeIsspacep(D);
  } else {
    return false;
  }
  return true;
}

} // namespace culoom::sim
