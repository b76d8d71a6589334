// Logic, shifts and bit fields.

#include "Device/Decoder.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace culoom::sim {

static uint64_t lowOnes(uint64_t Count) {
  return maskTrailingOnes<uint64_t>(std::min<uint64_t>(Count, 64));
}

static uint64_t unsignedValue(const Inst &I, uint64_t Bits) {
  return Bits & lowOnes(I.Ty.Bits);
}

static uint64_t extractField(const Inst &I, uint64_t A, uint8_t Start,
                             uint8_t Length) {
  if (Length == 0)
    return 0;
  const unsigned Top = I.Ty.Bits - 1;
  const unsigned Kept =
      Start > Top ? 0 : std::min<unsigned>(Length, Top + 1 - Start);
  const uint64_t Field = Kept ? A >> Start & lowOnes(Kept) : 0;
  bool Negative =
      I.Ty.isSigned() && (A >> std::min<unsigned>(Start + Length - 1, Top) & 1);
  return Negative ? Field | ~lowOnes(Kept) : Field;
}

static uint64_t insertField(uint64_t Field, uint64_t Into, uint8_t Start,
                            uint8_t Length) {
  if (Start >= 64)
    return Into;
  const uint64_t Mask = lowOnes(Length) << Start;
  return (Into & ~Mask) | (Field << Start & Mask);
}

static uint32_t findTopBit(const Inst &I, uint64_t A) {
  uint64_t Value = extend(A, I.Ty);
  if (I.Ty.isSigned() && int64_t(Value) < 0)
    Value = ~Value;
  if (Value == 0)
    return ~0U;
  return I.Mode ? I.Ty.Bits - 1 - Log2_64(Value) : Log2_64(Value);
}

static uint32_t findNthSet(uint32_t Mask, uint32_t Base, int32_t Offset) {
  if (Offset == 0)
    return Base < 32 && hasBit(Mask, Base) ? Base : ~0U;
  const int Step = Offset > 0 ? 1 : -1;
  for (uint32_t Bit = Base; Bit < 32; Bit += Step) {
    Offset -= hasBit(Mask, Bit) ? Step : 0;
    if (Offset == 0)
      return Bit;
  }
  return ~0U;
}

static uint32_t permuteBytes(uint32_t A, uint32_t B, uint32_t Selectors) {
  const uint64_t Bytes = uint64_t(B) << 32 | A;
  uint32_t Result = 0;
  for (unsigned Index = 0; Index < 4; ++Index, Selectors >>= 4) {
    uint32_t Byte = Bytes >> 8 * (Selectors & 7) & 0xff;
    if (Selectors & 8)
      Byte = Byte & 0x80 ? 0xff : 0;
    Result |= Byte << 8 * Index;
  }
  return Result;
}

static uint32_t lookUpTable(uint32_t A, uint32_t B, uint32_t C, uint8_t Table) {
  uint32_t Result = 0;
  for (unsigned Entry = 0; Entry < 8; ++Entry)
    if (hasBit(Table, Entry))
      Result |=
          (Entry & 4 ? A : ~A) & (Entry & 2 ? B : ~B) & (Entry & 1 ? C : ~C);
  return Result;
}

/// The amount of a `.clamp` (mode 1) or `.wrap` instruction.
static unsigned limited(const Inst &I, uint32_t Amount) {
  return I.Mode ? std::min(Amount, 32U) : Amount % 32;
}

static Handler shiftRight(Type Ty) {
  return forInteger(Ty, []<typename T>(T) {
    return lanewise([](T A, uint32_t Amount) {
      constexpr uint32_t Top = 8 * sizeof(T) - 1;
      if constexpr (std::is_signed_v<T>)
        return T(A >> std::min(Amount, Top));
      else
        return Amount > Top ? T(0) : T(A >> Amount);
    });
  });
}

static Handler funnelShift(bool Right) {
  if (Right)
    return lanewise([](const Inst &I, uint32_t A, uint64_t B, uint32_t Amount) {
      return (B << 32 | A) >> limited(I, Amount);
    });
  return lanewise([](const Inst &I, uint32_t A, uint64_t B, uint32_t Amount) {
    return (B << 32 | A) << limited(I, Amount) >> 32;
  });
}

/// The handler of an opcode that has no modifier but its type.
static Handler plainHandler(StringRef Opcode, Type Ty) {
  return StringSwitch<Handler>(Opcode)
      .Case("and", lanewise([](uint64_t A, uint64_t B) { return A & B; }))
      .Case("or", lanewise([](uint64_t A, uint64_t B) { return A | B; }))
      .Case("xor", lanewise([](uint64_t A, uint64_t B) { return A ^ B; }))
      .Case("not", lanewise([](uint64_t A) { return ~A; }))
      .Case("cnot", lanewise([](const Inst &I, uint64_t A) {
              return unsignedValue(I, A) == 0;
            }))
      .Case("shl", lanewise([](uint64_t A, uint32_t Amount) {
              return Amount < 64 ? A << Amount : 0;
            }))
      .Case("shr", shiftRight(Ty))
      .Case("popc", lanewise([](const Inst &I, uint64_t A) {
              return std::popcount(unsignedValue(I, A));
            }))
      .Case("clz", lanewise([](const Inst &I, uint64_t A) {
              return I.Ty.Bits - std::bit_width(unsignedValue(I, A));
            }))
      .Case("brev", lanewise([](const Inst &I, uint64_t A) {
              return reverseBits(A) >> (64 - I.Ty.Bits);
            }))
      .Case("bfe", lanewise([](const Inst &I, uint64_t A, uint8_t B,
                               uint8_t C) { return extractField(I, A, B, C); }))
      .Case("bfi", lanewise([](uint64_t A, uint64_t B, uint8_t C, uint8_t E) {
              return insertField(A, B, C, E);
            }))
      .Case("fns", lanewise([](uint32_t A, uint32_t B, int32_t C) {
              return findNthSet(A, B, C);
            }))
      .Case("prmt", lanewise([](uint32_t A, uint32_t B, uint32_t C) {
              return permuteBytes(A, B, C);
            }))
      .Case("lop3", lanewise([](uint32_t A, uint32_t B, uint32_t C, uint8_t E) {
              return lookUpTable(A, B, C, E);
            }))
      .Default(nullptr);
}

bool decodeBits(Decoder &D) {
  const StringRef Opcode = D.opcode();
  const unsigned Sources = StringSwitch<unsigned>(Opcode)
                               .Cases({"not", "cnot", "popc", "clz"}, 1)
                               .Cases({"brev", "bfind"}, 1)
                               .Cases({"and", "or", "xor", "shl", "shr"}, 2)
                               .Cases({"bmsk", "szext"}, 2)
                               .Cases({"bfe", "fns", "prmt", "shf"}, 3)
                               .Cases({"bfi", "lop3"}, 4)
                               .Default(0);
  if (Sources == 0)
    return false;
  const Type Ty = D.takeType();
  Handler Run = plainHandler(Opcode, Ty);
  unsigned Mode = 0;
  if (Opcode == "bfind") {
    Mode = D.take("shiftamt");
    Run = lanewise([](const Inst &I, uint64_t A) { return findTopBit(I, A); });
  } else if (!Run) {
    Mode = D.requireOneOf({"wrap", "clamp"});
  }
  if (Opcode == "shf")
    Run = funnelShift(D.requireOneOf({"l", "r"}));
  if (Opcode == "bmsk")
    Run = lanewise([](const Inst &I, uint32_t Start, uint32_t Length) {
      return lowOnes(limited(I, Length)) << limited(I, Start);
    });
  if (Opcode == "szext")
    Run = lanewise([](const Inst &I, uint32_t A, uint32_t Length) {
      return extractField(I, A, 0, limited(I, Length));
    });
  Inst &Step = D.emitSimple(Run, SmallVector<Type, 4>(Sources, Ty));
  Step.Ty = Ty;
  Step.Mode = Mode;
  return true;
}

} // namespace culoom::sim
