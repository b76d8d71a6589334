// Loads, stores and asynchronous copies.

#include "Device/Access.h"
#include "Device/Decoder.h"
#include "Device/Grid.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"
#include "Support/Options.h"
#include <cstring>

using namespace llvm;

namespace culoom::sim {

template <typename T> static uint64_t read(const uint8_t *Bytes) {
  T Value;
  std::memcpy(&Value, Bytes, sizeof Value);
  return toBits(Value);
}

template <typename T> static void load(Warp &W, const Inst &I) {
  const Row Addresses = addressesOf(W, I);
  const uint32_t Size = sizeof(T) * I.Ops.size();
  const Pointers Found =
      resolve(W, {W.Mask, I.Home, Direction::Load, Size, I.Order}, Addresses);
  size_t Offset = 0;
  for (Slot Target : I.Ops) {
    writeLanes(W, Target,
               [&](unsigned Lane) { return read<T>(Found[Lane] + Offset); });
    Offset += sizeof(T);
  }
  if (I.Order != Ordering::Plain)
    W.poll(I, digestOf(W, Addresses, W[I.Ops[0]]), /*IsAtomic=*/false);
}

/// A kernel's parameter by its name, which is the same for all lanes.
template <typename T> static void loadParameter(Warp &W, const Inst &I) {
  const uint8_t *Bytes = resolveOne(W, W.firstLane(), I.Offset,
                                    uint32_t(sizeof(T) * I.Ops.size()));
  for (Slot Target : I.Ops) {
    const uint64_t Value = read<T>(Bytes);
    writeLanes(W, Target, [&](unsigned) { return Value; });
    Bytes += sizeof(T);
  }
}

template <typename T> static void store(Warp &W, const Inst &I) {
  const uint32_t Size = sizeof(T) * I.Ops.size();
  const Pointers Found = resolve(
      W, {W.Mask, I.Home, Direction::Store, Size, I.Order}, addressesOf(W, I));
  size_t Offset = 0;
  for (Slot Source : I.Ops) {
    const Row &Values = W[Source];
    for (unsigned Lane : bitsOf(W.Mask)) {
      const T Value = T(Values[Lane]);
      std::memcpy(Found[Lane] + Offset, &Value, sizeof Value);
    }
    Offset += sizeof(T);
  }
}

template <typename Fn> static Handler forElement(Type Ty, Fn Make) {
  return forIntegerOrByte(
      {Ty.isSigned() ? TypeKind::Signed : TypeKind::Unsigned,
       uint8_t(std::min(64U, 8 * Ty.bytes()))},
      Make);
}

/// Takes the hints for the caches, which change nothing here.
static void takeCacheHints(Decoder &D) {
  if (D.take("L2::cache_hint"))
    D.source(D.operandCount() - 1, ptx::U64);
  D.takePrefixed("L1::");
  while (!D.takePrefixed("L2::").empty())
    continue;
  D.takeOneOf({"ca", "cs", "lu", "wb", "wt"});
  D.take("nc");
}

Ordering takeOrdering(Decoder &D) {
  takeCacheHints(D);
  D.take("weak");
  D.take("mmio");
  D.takeOneOf({"cta", "cluster", "gpu", "sys"});
  if (const auto Kind =
          D.takeOneOf({"relaxed", "acquire", "release", "acq_rel"}))
    return Ordering(unsigned(Ordering::Atomic) + *Kind);
  return D.takeOneOf({"volatile", "cg", "cv"}) ? Ordering::Volatile
                                               : Ordering::Plain;
}

unsigned takeVectorWidth(Decoder &D) {
  return 1U << D.takeOneOf({"", "v2", "v4", "v8"}).value_or(0);
}

static void decodeAccess(Decoder &D, bool Stores) {
  const Type Ty = D.takeType();
  const Space Home = D.takeSpace();
  const unsigned Width = takeVectorWidth(D);
  SmallVector<Slot, 4> Values = Stores ? D.sources(1, Ty) : D.targets(0, Ty);
  if (Values.size() != (Ty.Bits == 128 ? 2 : Width) || Ty.bytes() * Width > 16)
    D.reject();

  Inst &Step = D.emit(forElement(Ty,
                                 [&]<typename T>(T) -> Handler {
                                   return Stores ? store<T> : load<T>;
                                 }),
                      Values);
  Step.Home = Home;
  Step.Order = takeOrdering(D);
  D.address(Stores ? 0 : 1, Step);
  if (!Stores && Home == Space::Param && spaceOf(Step.Offset) == Space::Param)
    Step.Run = forElement(
        Ty, []<typename T>(T) -> Handler { return loadParameter<T>; });
}

/// `Ops` are the global address and how many bytes to read from it. The rest of
/// the `Mode` bytes are zero. The target is poison until the wait.
static void startCopy(Warp &W, const Inst &I) {
  const Row Targets = addressesOf(W, I);
  const Row &Sources = W[I.Ops[0]];
  const Row &Sizes = W[I.Ops[1]];
  LaneMask Reading = 0;
  for (unsigned Lane : bitsOf(W.Mask)) {
    if (uint32_t(Sizes[Lane]) > I.Mode)
      W.fault(Lane, "cp.async reads more bytes than it writes");
    if (uint32_t(Sizes[Lane]) && Sources[Lane] % I.Mode)
      W.fault(Lane, "cp.async from " + hex(Sources[Lane]) + ": misaligned");
    Reading |= LaneMask(uint32_t(Sizes[Lane]) != 0) << Lane;
  }
  // An aligned piece is in one sector, so its first byte stands for it.
  const Pointers From =
      resolve(W, {Reading, Space::Global, Direction::Load, 1}, Sources);
  const Pointers To =
      resolve(W, {W.Mask, Space::Shared, Direction::Store, I.Mode}, Targets);
  for (unsigned Lane : bitsOf(W.Mask)) {
    Thread &Own = W.Threads[Lane];
    PendingCopy Copy{uint32_t(Targets[Lane]), I.Mode, Own.CommittedGroups, {}};
    if (const uint32_t Size = Sizes[Lane]) {
      if (resolveOne(W, Lane, Sources[Lane] + Size - 1, 1) !=
          From[Lane] + Size - 1)
        W.fault(Lane, "cp.async out of bounds");
      std::memcpy(Copy.Bytes.data(), From[Lane], Size);
    }
    fillWithPoison(To[Lane], I.Mode);
    Own.Copies.push_back(Copy);
  }
}

static void commitCopies(Warp &W, const Inst &) {
  for (unsigned Lane : bitsOf(W.Mask))
    ++W.Threads[Lane].CommittedGroups;
}

/// Completes all committed groups but the last `Mode` ones.
static void awaitCopies(Warp &W, const Inst &I) {
  for (unsigned Lane : bitsOf(W.Mask)) {
    Thread &Own = W.Threads[Lane];
    auto Done = Own.Copies.begin();
    for (;
         Done != Own.Copies.end() && Own.CommittedGroups - Done->Group > I.Mode;
         ++Done)
      std::memcpy(resolveOne(W, Lane, SharedWindow + Done->Address, Done->Size,
                             Direction::Store),
                  Done->Bytes.data(), Done->Size);
    Own.Copies.erase(Own.Copies.begin(), Done);
  }
}

static void decodeAsyncCopy(Decoder &D) {
  if (D.take("commit_group")) {
    D.emit(commitCopies);
    return;
  }
  if (D.take("wait_group")) {
    D.emit(awaitCopies).Mode = D.literal(0);
    return;
  }
  if (D.take("wait_all")) {
    D.emit(commitCopies);
    D.emit(awaitCopies);
    return;
  }
  const unsigned Operands = D.operandCount() - D.take("L2::cache_hint");
  if (Operands != D.operandCount())
    D.source(Operands, ptx::U64);
  D.takePrefixed("L2::");
  D.requireOneOf({"ca", "cg"});
  const uint64_t Size = D.literal(2);
  if (D.takeSpace() != Space::Shared || D.takeSpace() != Space::Global ||
      !is_contained({4, 8, 16}, int(Size)))
    return D.reject();

  Inst From;
  D.address(1, From);
  Slot Source =
      D.compute(lanewise([](uint64_t A, uint64_t B) { return A + B; }),
                {From.Base, D.constant(From.Offset)});
  Slot Read = Operands > 3 ? D.source(3, ptx::U32) : D.constant(Size);
  // In place of a size, a predicate says whether to read nothing.
  std::optional<Symbol> Named =
      Operands > 3 ? D.lookup(D.operand(3).Name) : std::nullopt;
  if (Named && Named->IsPredicate)
    Read = D.compute(
        lanewise([](bool Skip, uint32_t All) { return Skip ? 0 : All; }),
        {Read, D.constant(Size)});
  Inst &Step = D.emit(startCopy, {Source, Read});
  Step.Home = Space::Shared;
  Step.Mode = Size;
  D.address(0, Step);
}

bool decodeLoadStore(Decoder &D) {
  const StringRef Opcode = D.opcode();
  if (Opcode == "ld" || Opcode == "ldu" || Opcode == "st") {
    decodeAccess(D, Opcode == "st");
  } else if (Opcode == "cp" && D.take("async")) {
    decodeAsyncCopy(D);
  } else if (Opcode == "prefetch" || Opcode == "prefetchu") {
    D.takeSpace();
    D.takePrefixed("L");
    D.operand(0);
  } else {
    return false;
  }
  return true;
}

} // namespace culoom::sim
