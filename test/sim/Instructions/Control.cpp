// Branches, calls and the ways in which a thread ends.

#include "Device/Decoder.h"
#include "Device/Grid.h"
#include "Device/Warp.h"
#include "Instructions/Instructions.h"
#include "Support/Options.h"
#include <cstdio>
#include <cstring>

using namespace llvm;

namespace culoom::sim {

static void branch(Warp &W, const Inst &I) { W.jump(W.Mask, I.Targets[0]); }

static void branchByIndex(Warp &W, const Inst &I) {
  for (unsigned Lane : bitsOf(W.Mask)) {
    const uint32_t Index = W[I.Ops[0]][Lane];
    if (Index >= I.Targets.size())
      W.fault(Lane, "a branch index of " + Twine(Index) + " is out of bounds");
    W.jump(1U << Lane, I.Targets[Index]);
  }
}

static void exitLanes(Warp &W, const Inst &) { W.exit(); }

static void trap(Warp &W, const Inst &) {
  if (!W.Launch.Aborted)
    std::fprintf(stderr, "culoom-sim: note: a kernel trapped%s\n",
                 W.where(W.firstLane()).c_str());
  W.Launch.Aborted = Abort::Trap;
  W.exit();
}

static void copyValues(Thread &Own, ArrayRef<Span> To, uint64_t ToFrame,
                       ArrayRef<Span> From, uint64_t FromFrame) {
  uint8_t *Target = Own.Stack.data() + (ToFrame - LocalWindow);
  const uint8_t *Source = Own.Stack.data() + (FromFrame - LocalWindow);
  for (auto [Into, OutOf] : zip(To, From))
    std::memcpy(Target + Into.Offset, Source + OutOf.Offset,
                std::min(Into.Size, OutOf.Size));
}

/// `Ops` are the caller's frame and the callee's address.
static void call(Warp &W, const Inst &I) {
  const auto &Callees = W.Launch.Kernel.Callees;
  for (unsigned Lane : bitsOf(W.Mask)) {
    const uint64_t Address = W[I.Ops[1]][Lane];
    auto Found = Callees.find(Address);
    if (Found == Callees.end())
      W.fault(Lane, "a call of " + hex(Address) + ", which is no function");
    const Routine &Callee = Found->second;
    Thread &Own = W.Threads[Lane];

    Call Record{&I, &Callee, uint32_t(Own.Stack.size()), {}};
    if (any_of(reverse(Own.Calls),
               [&](const Call &Outer) { return Outer.Callee == &Callee; }))
      for (Slot Register = Callee.Frame; Register < Callee.EndSlot; ++Register)
        Record.Saved.push_back(W[Register][Lane]);
    Own.Calls.push_back(std::move(Record));

    // No frame is empty, so endless recursion overflows.
    const uint64_t Start = alignTo(Own.Stack.size() + 1, 64);
    if (Start + Callee.FrameBytes > MaxStackBytes)
      W.fault(Lane, "stack overflow");
    Own.Stack.resize(Start + Callee.FrameBytes);
    fillWithPoison(Own.Stack.data() + Start, Callee.FrameBytes);
    copyValues(Own, Callee.Parameters, LocalWindow + Start, I.Arguments,
               W[I.Ops[0]][Lane]);
    W[Callee.Frame][Lane] = LocalWindow + Start;
    W.jump(1U << Lane, Callee.Entry);
  }
}

static void returnToCaller(Warp &W, const Inst &) {
  for (unsigned Lane : bitsOf(W.Mask)) {
    Thread &Own = W.Threads[Lane];
    const Call &Record = Own.Calls.back();
    const Routine &Callee = *Record.Callee;
    const uint64_t Frame = W[Callee.Frame][Lane];
    for (auto [Index, Value] : enumerate(Record.Saved))
      W[Callee.Frame + Index][Lane] = Value;
    copyValues(Own, Record.Site->Results, W[Record.Site->Ops[0]][Lane],
               Callee.Results, Frame);
    Own.Stack.resize(Record.CallerStackBytes);
    W.jump(1U << Lane, W.positionOf(*Record.Site) + 1);
    Own.Calls.pop_back();
  }
}

Inst makeJump(uint32_t Target) {
  Inst Jump;
  Jump.Run = branch;
  Jump.Leaves = true;
  Jump.Targets = {Target};
  return Jump;
}

Inst makeReturn(bool FromKernel) {
  Inst Return;
  Return.Run = FromKernel ? exitLanes : returnToCaller;
  Return.Leaves = true;
  return Return;
}

static const ptx::Label *findLabel(Decoder &D, StringRef Name) {
  std::optional<Symbol> Found = D.lookup(Name);
  if (Found && Found->Kind == Symbol::Label)
    return &D.linker().label(*Found);
  D.reject();
  return nullptr;
}

static void emitBranch(Decoder &D, Handler Run, ArrayRef<Slot> Ops,
                       ArrayRef<StringRef> Labels) {
  Inst &Step = D.emit(Run, Ops);
  Step.Leaves = true;
  for (StringRef Name : Labels)
    if (const ptx::Label *Target = findLabel(D, Name))
      Step.Targets.push_back(Target->Position);
}

static SmallVector<Span, 0> frameSpans(Decoder &D, const ptx::Operand &List) {
  SmallVector<Span, 0> Spans;
  for (const ptx::Operand &Item : List.Items) {
    std::optional<Symbol> Found = D.lookup(Item.Name);
    if (Found && Found->Kind == Symbol::FrameAddress)
      Spans.push_back({uint32_t(Found->Value), Found->Size});
    else
      D.reject();
  }
  return Spans;
}

/// `call (results), callee, (arguments), prototype`; only the callee is a must.
static void decodeCall(Decoder &D) {
  unsigned Next = 0;
  auto TakeList = [&] {
    bool IsThere = Next < D.operandCount() &&
                   D.operand(Next).Kind == ptx::OperandKind::List;
    return IsThere ? frameSpans(D, D.operand(Next++)) : SmallVector<Span, 0>();
  };
  SmallVector<Span, 0> Results = TakeList();
  const ptx::Operand &Callee = D.operand(Next++);
  SmallVector<Span, 0> Arguments = TakeList();

  Linker &Link = D.linker();
  const bool IsIndirect = Next < D.operandCount();
  if (IsIndirect) {
    D.operand(Next);
    Link.requireAll();
  }
  Inst &Step = IsIndirect || Link.require(Callee.Name)
                   ? D.emit(call, {Link.frame(), D.source(Callee, ptx::U64)})
                   : D.emit(builtinFunction(Callee.Name), Link.frame());
  Step.Arguments = std::move(Arguments);
  Step.Results = std::move(Results);
}

bool decodeControl(Decoder &D) {
  const StringRef Opcode = D.opcode();
  if (is_contained({"bra", "brx", "call", "ret"}, Opcode))
    D.take("uni");
  if (Opcode == "bra") {
    emitBranch(D, branch, {}, D.operand(0).Name);
  } else if (Opcode == "brx" && D.take("idx")) {
    if (const ptx::Label *List = findLabel(D, D.operand(1).Name))
      emitBranch(D, branchByIndex, D.source(0, ptx::U32), List->Targets);
  } else if (Opcode == "call") {
    decodeCall(D);
  } else if (Opcode == "exit" || (Opcode == "ret" && D.linker().inKernel())) {
    D.emit(exitLanes).Leaves = true;
  } else if (Opcode == "ret") {
    // The lanes of a call rejoin at the function's end, and return together.
    D.emit(branch) = makeJump(D.linker().endPosition());
  } else if (Opcode == "trap") {
    D.emit(trap).Leaves = true;
  } else if (Opcode == "nanosleep") {
    D.source(0, D.takeType());
  } else if (Opcode == "griddepcontrol") {
    // Launches never overlap, so there is nothing to wait for.
    D.requireOneOf({"wait", "launch_dependents"});
  } else {
    return false;
  }
  return true;
}

} // namespace culoom::sim
