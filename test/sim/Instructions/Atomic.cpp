// Atomics and fences. Memory is sequentially consistent here, so a fence
// matters only to the search for races.

#include "Device/Access.h"
#include "Device/Block.h"
#include "Device/Grid.h"
#include "Instructions/FloatFormats.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"
#include "Support/Options.h"
#include <cmath>
#include <cstring>

using namespace llvm;

namespace culoom::sim {
namespace {

enum Operation : uint8_t { Add, Min, Max, And, Or, Xor, Inc, Dec, Exch, Cas };

/// An `mbarrier` object. Its layout is opaque to programs.
struct ArrivalBarrier {
  uint64_t Expected : 20, Pending : 20, Phase : 24;
};
enum BarrierOperation : uint8_t { Initialize, CountArrival, TestPhase };

} // namespace

static uint64_t updateFloat(Operation Op, Type Ty, uint64_t Old, uint64_t Value,
                            bool InGlobal) {
  if (Ty == ptx::F32 && Op == Add) {
    // Global memory's adder flushes subnormals, and shared memory's does not.
    auto Flush = [&](uint64_t Bits) {
      return InGlobal ? flushSubnormals(Bits, Ty) : Bits;
    };
    return Flush(
        toBits(fromBits<float>(Flush(Old)) + fromBits<float>(Flush(Value))));
  }
  uint64_t New = 0;
  for (unsigned Shift = 0; Shift < 8 * Ty.bytes(); Shift += Ty.Bits) {
    const double A = widen(Old >> Shift, Ty);
    const double B = widen(Value >> Shift, Ty);
    New |= narrow(Op == Add   ? A + B
                  : Op == Min ? std::fmin(A, B)
                              : std::fmax(A, B),
                  Ty)
           << Shift;
  }
  return New;
}

static uint64_t updateInteger(Operation Op, Type Ty, uint64_t Old,
                              uint64_t Value) {
  Old = extend(Old, Ty);
  Value = extend(Value, Ty);
  const bool Less = Ty.isSigned() ? int64_t(Old) < int64_t(Value) : Old < Value;
  switch (Op) {
  case Add:
    return Old + Value;
  case Min:
    return Less ? Old : Value;
  case Max:
    return Less ? Value : Old;
  case And:
    return Old & Value;
  case Or:
    return Old | Value;
  case Xor:
    return Old ^ Value;
  case Inc:
    return Less ? Old + 1 : 0;
  case Dec:
    return Old == 0 || Old > Value ? Value : Old - 1;
  default:
    return Value;
  }
}

/// `Ops` are lists of one length: the results, the new values, and for `cas`
/// the expected ones.
static void updateLane(Warp &W, const Inst &I, unsigned Lane, uint8_t *Bytes,
                       bool InGlobal) {
  const auto Op = Operation(I.Mode);
  const size_t Width = I.Ops.size() / (Op == Cas ? 3 : 2);
  const size_t Size = I.Ty.bytes();
  std::array<uint64_t, 8> Old = {};
  bool Applies = true;
  for (size_t Index = 0; Index < Width; ++Index) {
    std::memcpy(&Old[Index], Bytes + Index * Size, Size);
    if (Op == Cas)
      Applies &= extend(Old[Index], I.Ty) ==
                 extend(W[I.Ops[2 * Width + Index]][Lane], I.Ty);
  }
  for (size_t Index = 0; Index < Width && Applies; ++Index) {
    const uint64_t Value = W[I.Ops[Width + Index]][Lane];
    const uint64_t New =
        I.Ty.isFloat() ? updateFloat(Op, I.Ty, Old[Index], Value, InGlobal)
                       : updateInteger(Op, I.Ty, Old[Index], Value);
    W.Launch.Progress += std::memcmp(&New, &Old[Index], Size) != 0;
    std::memcpy(Bytes + Index * Size, &New, Size);
  }
  for (size_t Index = 0; Index < Width; ++Index)
    W[I.Ops[Index]][Lane] = Old[Index];
}

static void update(Warp &W, const Inst &I) {
  const Row Addresses = addressesOf(W, I);
  const uint32_t Size = I.Ty.bytes() * I.Ops.size() / (I.Mode == Cas ? 3 : 2);
  const Pointers Found =
      resolve(W, {W.Mask, I.Home, Direction::Update, Size, I.Order}, Addresses);
  // Nothing promises that the lowest lane goes first.
  const unsigned First = options().Seed ? randomness()() % WarpSize : 0;
  for (unsigned Turn : bitsOf(std::rotr(W.Mask, int(First)))) {
    const unsigned Lane = (First + Turn) % WarpSize;
    updateLane(W, I, Lane, Found[Lane],
               I.Home != Space::Shared &&
                   spaceOf(Addresses[Lane]) == Space::Global);
  }
}

/// Only an atomic whose result is used can be what a loop waits on.
static void updateAndPoll(Warp &W, const Inst &I) {
  const Row Addresses = addressesOf(W, I);
  update(W, I);
  W.poll(I, digestOf(W, Addresses, W[I.Ops[0]]),
         /*IsAtomic=*/I.Mode == Cas || I.Mode == Exch);
}

static void decodeUpdate(Decoder &D, bool HasResult) {
  const Type Ty = D.takeType();
  const auto Op = Operation(D.requireOneOf(
      {"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"}));
  D.take("noftz");
  const unsigned Width = Ty.Bits == 128 ? 2 : takeVectorWidth(D);
  const unsigned FirstValue = HasResult ? 2 : 1;

  SmallVector<Slot, 4> Ops =
      HasResult ? D.targets(0, Ty) : SmallVector<Slot, 4>(Width, D.temporary());
  if (Op == Cas)
    Ops.append(D.sources(FirstValue + 1, Ty));
  Ops.append(D.sources(FirstValue, Ty));
  if (Ops.size() != size_t(Width) * (Op == Cas ? 3 : 2) ||
      (Ty.isFloat() && Op > Max))
    D.reject();
  Inst &Step = D.emit(HasResult ? updateAndPoll : update, Ops);
  Step.Ty = Ty.Bits == 128 ? ptx::U64 : Ty;
  Step.Mode = Op;
  Step.Home = D.takeSpace();
  Step.Order = std::max(takeOrdering(D), Ordering::Atomic);
  D.address(FirstValue - 1, Step);
}

/// `Ops` are the result, and a count or an earlier arrival's result.
static void useBarrier(Warp &W, const Inst &I) {
  const Row Addresses = addressesOf(W, I);
  const Pointers Found =
      resolve(W,
              {W.Mask, I.Home,
               I.Mode == TestPhase ? Direction::Load : Direction::Update,
               sizeof(ArrivalBarrier), I.Order},
              Addresses);
  for (unsigned Lane : bitsOf(W.Mask)) {
    const uint32_t Given = W[I.Ops[1]][Lane];
    ArrivalBarrier State = {Given, Given, 0};
    if (I.Mode != Initialize)
      std::memcpy(&State, Found[Lane], sizeof State);
    W[I.Ops[0]][Lane] =
        I.Mode == TestPhase ? State.Phase != Given : State.Phase;
    if (I.Mode == TestPhase)
      continue;
    if (I.Mode == CountArrival && Given > State.Pending)
      W.fault(Lane, "more arrivals at an mbarrier than it expects");
    if (I.Mode == CountArrival)
      State.Pending -= Given;
    if (State.Pending == 0)
      State = {State.Expected, State.Expected, State.Phase + 1U};
    std::memcpy(Found[Lane], &State, sizeof State);
    ++W.Launch.Progress;
  }
  if (I.Mode == TestPhase)
    W.poll(I, digestOf(W, Addresses, W[I.Ops[0]]), /*IsAtomic=*/false);
}

static void decodeBarrier(Decoder &D) {
  const auto Op = BarrierOperation(std::min<unsigned>(
      D.requireOneOf({"init", "arrive", "test_wait", "try_wait"}), TestPhase));
  const unsigned Address = Op == Initialize ? 0 : 1;
  D.takeType();
  Inst &Step =
      D.emit(useBarrier,
             {Address ? D.target(0) : D.temporary(),
              D.operandCount() > Address + 1
                  ? D.source(Address + 1, Op == TestPhase ? ptx::U64 : ptx::U32)
                  : D.constant(1)});
  Step.Mode = Op;
  Step.Home = D.takeSpace();
  Step.Order = Op == TestPhase ? Ordering::Acquire : Ordering::Release;
  D.address(Address, Step);
}

/// `Mode` says whether its scope has other blocks.
static void fence(Warp &W, const Inst &I) {
  W.Owner.Races.fence(W.Index);
  if (!W.Launch.Races || !I.Mode)
    return;
  if (acquires(I.Order))
    W.Launch.Races->acquire(W.Owner.Number);
  if (releases(I.Order))
    W.Launch.Races->release(W.Owner.Number);
}

bool decodeAtomic(Decoder &D) {
  const StringRef Opcode = D.opcode();
  if (Opcode == "atom" || Opcode == "red") {
    decodeUpdate(D, Opcode == "atom");
  } else if (Opcode == "mbarrier") {
    decodeBarrier(D);
  } else if (Opcode == "fence" || Opcode == "membar") {
    D.takeOneOf({"sc", "acq_rel"});
    Inst &Step = D.emit(fence);
    Step.Order = D.take("acquire")   ? Ordering::Acquire
                 : D.take("release") ? Ordering::Release
                                     : Ordering::AcquireRelease;
    Step.Mode = D.requireOneOf({"cta", "cluster", "gl", "gpu", "sys"}) >= 2;
  } else {
    return false;
  }
  return true;
}

} // namespace culoom::sim
