#include "Device/Decoder.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"

using namespace llvm;
using culoom::sim::ptx::OperandKind;

namespace culoom::sim {

Decoder::Decoder(Linker &Link, const ptx::Statement &Statement)
    : Link(Link), Statement(Statement), Modifiers(Statement.Modifiers) {}

bool Decoder::take(StringRef Modifier) {
  auto *Found = find(Modifiers, Modifier);
  if (Found == Modifiers.end())
    return false;
  Modifiers.erase(Found);
  return true;
}

std::optional<unsigned> Decoder::takeOneOf(ArrayRef<StringRef> Choices) {
  for (auto [Index, Choice] : enumerate(Choices))
    if (take(Choice))
      return Index;
  return std::nullopt;
}

unsigned Decoder::requireOneOf(ArrayRef<StringRef> Choices) {
  std::optional<unsigned> Index = takeOneOf(Choices);
  Rejected |= !Index;
  return Index.value_or(0);
}

StringRef Decoder::takePrefixed(StringRef Prefix) {
  for (StringRef Modifier : Modifiers)
    if (Modifier.starts_with(Prefix) && take(Modifier))
      return Modifier;
  return {};
}

Type Decoder::peekType() const {
  for (StringRef Modifier : Modifiers)
    if (std::optional<Type> Ty = ptx::parseType(Modifier))
      return *Ty;
  return {};
}

Type Decoder::takeType() {
  for (StringRef Modifier : Modifiers)
    if (std::optional<Type> Ty = ptx::parseType(Modifier); Ty && take(Modifier))
      return *Ty;
  reject();
  return ptx::U32;
}

Space Decoder::takeSpace() {
  for (StringRef Modifier : Modifiers)
    if (auto Home = ptx::parseSpace(Modifier); Home && take(Modifier))
      return *Home;
  return Space::Generic;
}

const ptx::Operand &Decoder::operand(unsigned Index) {
  if (Index >= std::min(operandCount(), 64U)) {
    static const auto *Missing = new ptx::Operand;
    reject();
    return *Missing;
  }
  UsedOperands |= 1ULL << Index;
  return Statement.Operands[Index];
}

Slot Decoder::named(const ptx::Operand &Value) {
  auto Add = [&](Slot Base, uint64_t Offset) {
    return compute(lanewise([](uint64_t A, uint64_t B) { return A + B; }),
                   {Base, constant(Offset)});
  };
  std::optional<Symbol> Found = lookup(Value.Name);
  if (!Found)
    return compute(specialRegister(Value.Name), {});
  switch (Found->Kind) {
  case Symbol::Register:
    return Value.Value ? Add(Found->Value, Value.Value) : Found->Value;
  case Symbol::Address:
    return constant(Found->Value + Value.Value);
  case Symbol::FrameAddress:
    return Add(Link.frame(), Found->Value + Value.Value);
  case Symbol::Label:
    break;
  }
  reject();
  return temporary();
}

Slot Decoder::source(const ptx::Operand &Value, Type Ty) {
  if (Value.Kind == OperandKind::Name && Value.Negated)
    return compute(lanewise([](bool P) { return !P; }), {named(Value)});
  if (Value.Kind == OperandKind::Name)
    return named(Value);
  // Inline assembly often has braces around a lone value.
  if (Value.Kind == OperandKind::List && Value.Items.size() == 1)
    return source(Value.Items[0], Ty);
  if (Value.Kind == OperandKind::List || Value.Kind == OperandKind::Address)
    reject();
  return constant(literalBits(Value, Ty));
}

Slot Decoder::target(const ptx::Operand &Value) {
  if (Value.Kind == OperandKind::List && Value.Items.size() == 1)
    return target(Value.Items[0]);
  std::optional<Symbol> Found = lookup(Value.Name);
  if (Value.Kind == OperandKind::Name && Found &&
      Found->Kind == Symbol::Register) {
    Link.Products.erase(Found->Value);
    return Found->Value;
  }
  Rejected |= Value.Name != "_";
  return temporary();
}

static ArrayRef<ptx::Operand> itemsOf(const ptx::Operand &Value) {
  return Value.Kind == OperandKind::List ? ArrayRef(Value.Items)
                                         : ArrayRef(Value);
}

SmallVector<Slot, 4> Decoder::sources(unsigned Index, Type Ty) {
  if (Ty.Bits == 128)
    return targets(Index, Ty);
  SmallVector<Slot, 4> Slots;
  for (const ptx::Operand &Item : itemsOf(operand(Index)))
    Slots.push_back(source(Item, Ty));
  return Slots;
}

SmallVector<Slot, 4> Decoder::targets(unsigned Index, Type Ty) {
  SmallVector<Slot, 4> Slots;
  for (const ptx::Operand &Item : itemsOf(operand(Index)))
    Slots.push_back(target(Item));
  if (Ty.Bits == 128 && Slots.size() == 1)
    Slots.push_back(operand(Index).Name == "_" ? temporary() : Slots[0] + 1);
  return Slots;
}

void Decoder::address(unsigned Index, Inst &Access) {
  const ptx::Operand &Value = operand(Index);
  std::optional<Symbol> Found = Value.Name.empty()
                                    ? Symbol{Symbol::Address, 0, Access.Home}
                                    : lookup(Value.Name);
  if (Value.Kind != OperandKind::Address || !Value.Items.empty() || !Found ||
      Found->Kind == Symbol::Label)
    return reject();
  Access.Offset = Value.Value;
  if (Found->Kind == Symbol::Register) {
    Access.Base = Found->Value;
    return;
  }
  bool InFrame = Found->Kind == Symbol::FrameAddress;
  Access.Base = InFrame ? Link.frame() : constant(0);
  Access.Offset += Found->Value;
  if (Found->Home == Space::Shared && Access.Home == Space::Generic)
    Access.Home = Space::Shared;
}

uint64_t Decoder::literal(unsigned Index) {
  const ptx::Operand &Value = operand(Index);
  Rejected |= Value.Kind != OperandKind::Integer;
  return Value.Value;
}

Inst &Decoder::emit(Handler Run, ArrayRef<Slot> Ops) {
  Rejected |= !Run;
  LastComputed = NoSlot;
  Inst &Step = Steps.emplace_back();
  Step.Run = Run;
  Step.Ops.assign(Ops);
  return Step;
}

Inst &Decoder::emitTemporary(Handler Run, ArrayRef<Slot> Sources) {
  Inst &Step = emit(Run, temporary());
  append_range(Step.Ops, Sources);
  LastComputed = Step.Ops[0];
  return Step;
}

Inst &Decoder::emitSimple(Handler Run, ArrayRef<Type> SourceTypes) {
  SmallVector<Slot, 5> Ops = {target(0)};
  for (auto [Index, Ty] : enumerate(SourceTypes))
    Ops.push_back(source(Index + 1, Ty));
  return emit(Run, Ops);
}

void Decoder::assign(Slot Target, Slot Value) {
  if (Value == std::exchange(LastComputed, NoSlot))
    Steps.back().Ops[0] = Target;
  else
    emit(copySlot, {Target, Value});
}

void Decoder::dispatch() {
  for (auto *Family :
       {decodeMove, decodeLoadStore, decodeControl, decodeCompare,
        decodeConvert, decodeFloat, decodeInteger, decodeBits, decodeAtomic,
        decodeCollective, decodeMatrix})
    if (Family(*this))
      return;
  reject();
}

static void reportUnknown(Warp &W, const Inst &) {
  unimplemented("a PTX instruction" + W.where(W.firstLane()));
}

void Decoder::decode(std::vector<Inst> &Out) {
  Slot Guard = Statement.Guard ? target(*Statement.Guard) : NoSlot;
  if (Rejected)
    Guard = NoSlot;
  dispatch();
  if (Rejected || !Modifiers.empty() ||
      unsigned(std::popcount(UsedOperands)) != operandCount()) {
    Steps.clear();
    emit(reportUnknown);
  }
  if (Steps.empty())
    emit([](Warp &, const Inst &) {});
  Steps.back().Counted = true;

  // An early step may overwrite the predicate that guards the later ones.
  if (Guard != NoSlot && Steps.size() > 1) {
    Inst &Save = Out.emplace_back();
    Save.Run = copySlot;
    Save.Ops = {temporary(), Guard};
    Guard = Save.Ops[0];
  }
  for (Inst &Step : Steps) {
    Step.Guard = Guard;
    Step.GuardNegated = Statement.Guard && Statement.Guard->Negated;
    Step.Text = Statement.Text;
    Out.push_back(std::move(Step));
  }
}

} // namespace culoom::sim
