// Integer arithmetic.

#include "Device/Decoder.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace culoom::sim {

/// A type that holds any product of two values of type T.
template <typename T>
using Wide = std::conditional_t<
    sizeof(T) == 8,
    std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
    std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

// The low bits of these do not depend on the type.
static Handler add() {
  return lanewise([](uint64_t A, uint64_t B) { return A + B; });
}
static Handler subtract() {
  return lanewise([](uint64_t A, uint64_t B) { return A - B; });
}

static int32_t saturate(int64_t Value) {
  return std::clamp<int64_t>(Value, INT32_MIN, INT32_MAX);
}

enum Part : uint8_t { Low, High, Whole };

static Handler multiply(Type Ty, Part Kept) {
  return forInteger(Ty, [&]<typename T>(T) {
    if (Kept == High)
      return lanewise(
          [](T A, T B) { return T(Wide<T>(A) * B >> 8 * sizeof(T)); });
    if (Kept == Low && sizeof(T) < 8)
      return lanewise([](uint32_t A, uint32_t B) { return uint64_t(A) * B; });
    return lanewise([](T A, T B) { return uint64_t(A) * uint64_t(B); });
  });
}

static Handler multiply24(Type Ty, Part Kept) {
  if (Kept == High)
    return lanewise([](const Inst &I, uint64_t A, uint64_t B) {
      return I.Ty.isSigned() ? SignExtend64<24>(A) * SignExtend64<24>(B) >> 16
                             : int64_t((A & 0xffffff) * (B & 0xffffff) >> 16);
    });
  if (Ty.isSigned())
    return lanewise([](uint64_t A, uint64_t B) {
      return SignExtend64<24>(A) * SignExtend64<24>(B);
    });
  return lanewise(
      [](uint64_t A, uint64_t B) { return (A & 0xffffff) * (B & 0xffffff); });
}

/// Emits `A + B` or `A - B`, with the carry flag as the statement asks.
///
/// The hardware subtracts by adding the complement, so its flag means "no
/// borrow". nvcc's 128-bit division relies on that when it reads the flag of a
/// `subc` with `addc`.
static void emitSum(Decoder &D, Type Ty, Slot A, Slot B, bool Subtracts) {
  const bool TakesCarry = is_contained({"addc", "subc", "madc"}, D.opcode());
  const bool GivesCarry = D.take("cc");
  if (!TakesCarry && !GivesCarry) {
    D.emit(Subtracts ? subtract() : add(), {D.target(0), A, B});
    return;
  }
  if (Subtracts)
    B = D.compute(lanewise([](uint64_t Value) { return ~Value; }), B);
  const Slot Carry = TakesCarry ? D.linker().carry() : D.constant(Subtracts);
  const Slot Sum = D.compute(
      lanewise([](uint64_t X, uint64_t Y, bool In) { return X + Y + In; }),
      {A, B, Carry});
  if (GivesCarry) {
    Handler Overflows =
        lanewise([](const Inst &I, uint64_t X, uint64_t Y, bool In) {
          return (__uint128_t(extend(X, I.Ty)) + extend(Y, I.Ty) + In) >>
                     I.Ty.Bits !=
                 0;
        });
    D.emit(Overflows, {D.linker().carry(), A, B, Carry}).Ty = {
        TypeKind::Unsigned, Ty.Bits};
  }
  D.assign(D.target(0), Sum);
}

static void decodeAdd(Decoder &D, Type Ty, bool Subtracts) {
  if (Ty == ptx::S32 && D.take("sat")) {
    D.emitSimple(lanewise([](const Inst &I, int32_t A, int32_t B) {
                   return saturate(I.Mode ? int64_t(A) - B : int64_t(A) + B);
                 }),
                 {Ty, Ty})
        .Mode = Subtracts;
    return;
  }
  Slot A = D.source(1, Ty);
  emitSum(D, Ty, A, D.source(2, Ty), Subtracts);
}

static void decodeMultiply(Decoder &D, Type Ty) {
  auto Kept = Part(D.requireOneOf({"lo", "hi", "wide"}));
  Handler Run =
      D.opcode().ends_with("24") ? multiply24(Ty, Kept) : multiply(Ty, Kept);
  Inst &Product = D.emitTemporary(Run, {D.source(1, Ty), D.source(2, Ty)});
  Product.Ty = Ty;
  if (D.opcode().starts_with("mul"))
    D.assign(D.target(0), Product.Ops[0]);
  else
    emitSum(D, Ty, Product.Ops[0], D.source(3, Ty), /*Subtracts=*/false);
}

/// Division by zero gives all ones, as the hardware's sequence does.
template <typename T> static Handler binary(StringRef Opcode) {
  constexpr bool Signed = std::is_signed_v<T>;
  return StringSwitch<Handler>(Opcode)
      .Case("min", lanewise([](T A, T B) { return std::min(A, B); }))
      .Case("max", lanewise([](T A, T B) { return std::max(A, B); }))
      .Case("div", lanewise([](T A, T B) {
              if (Signed && B == T(-1))
                return T(-uint64_t(A));
              return B == 0 ? T(-1) : T(A / B);
            }))
      .Case("rem", lanewise([](T A, T B) {
              if (Signed && B == T(-1))
                return T(0);
              return B == 0 ? T(-1) : T(A % B);
            }))
      .Default(nullptr);
}

static void decodeDotProduct(Decoder &D, Type First) {
  Type Second = D.takeType();
  const unsigned Terms = D.opcode() == "dp4a" ? 4 : 2;
  const unsigned Skipped = Terms == 2 ? 2 * D.requireOneOf({"lo", "hi"}) : 0;
  Handler Element = lanewise([](const Inst &I, uint32_t Word) {
    return extend(Word >> I.Mode, I.Ty);
  });
  auto Extract = [&](unsigned Operand, Type Ty, unsigned Bits, unsigned Index) {
    Inst &Step = D.emitTemporary(Element, D.source(Operand, Ty));
    Step.Ty = {Ty.Kind, uint8_t(Bits)};
    Step.Mode = Bits * Index;
    return Step.Ops[0];
  };
  Slot Sum = D.source(3, First);
  for (unsigned Term = 0; Term < Terms; ++Term)
    Sum = D.compute(
        lanewise([](uint32_t A, uint32_t B, uint32_t C) { return A * B + C; }),
        {Extract(1, First, 32 / Terms, Term),
         Extract(2, Second, 8, Skipped + Term), Sum});
  D.assign(D.target(0), Sum);
}

bool decodeInteger(Decoder &D) {
  const StringRef Opcode = D.opcode();
  if (!is_contained({"add", "addc", "sub", "subc", "mul", "mul24", "mad",
                     "mad24", "madc", "div", "rem", "min", "max", "abs", "neg",
                     "sad", "dp4a", "dp2a"},
                    Opcode))
    return false;
  const Type Ty = D.takeType();
  if (!Ty.isInteger() || Ty.Count != 1) {
    D.reject();
  } else if (Opcode.starts_with("add") || Opcode.starts_with("sub")) {
    decodeAdd(D, Ty, Opcode.starts_with("sub"));
  } else if (Opcode.starts_with("mul") || Opcode.starts_with("mad")) {
    decodeMultiply(D, Ty);
  } else if (Opcode.starts_with("dp")) {
    decodeDotProduct(D, Ty);
  } else if (Opcode == "neg") {
    D.emitSimple(lanewise([](uint64_t A) { return -A; }), Ty);
  } else if (Opcode == "abs") {
    D.emitSimple(lanewise([](const Inst &I, uint64_t A) {
                   return int64_t(extend(A, I.Ty)) < 0 ? -A : A;
                 }),
                 Ty)
        .Ty = Ty;
  } else if (Opcode == "sad") {
    Handler Run = forInteger(Ty, []<typename T>(T) {
      return lanewise([](T A, T B, uint64_t C) {
        return C + uint64_t(std::max(A, B)) - uint64_t(std::min(A, B));
      });
    });
    D.emitSimple(Run, {Ty, Ty, Ty});
  } else {
    D.emitSimple(
        forInteger(Ty, [&]<typename T>(T) { return binary<T>(Opcode); }),
        {Ty, Ty});
  }
  return true;
}

} // namespace culoom::sim
