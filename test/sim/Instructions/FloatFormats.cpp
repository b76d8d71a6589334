#include "Instructions/FloatFormats.h"
#include "Instructions/Lanewise.h"
#include "llvm/ADT/APFloat.h"
#include <cfenv>
#include <cmath>

using namespace llvm;

namespace culoom::sim {

/// TF32 is the top 19 bits of a float.
constexpr unsigned TF32Shift = 13;

static const fltSemantics &semanticsOf(Type Ty) {
  switch (Ty.Kind) {
  case TypeKind::BFloat:
    return APFloat::BFloat();
  case TypeKind::TF32:
    return APFloat::FloatTF32();
  case TypeKind::E4M3:
    return APFloat::Float8E4M3FN();
  case TypeKind::E5M2:
    return APFloat::Float8E5M2();
  default:
    return Ty.Bits == 16   ? APFloat::IEEEhalf()
           : Ty.Bits == 32 ? APFloat::IEEEsingle()
                           : APFloat::IEEEdouble();
  }
}

static const float *tabulate(Type Ty) {
  auto *Values = new float[1U << Ty.Bits];
  for (unsigned Bits = 0; Bits < 1U << Ty.Bits; ++Bits)
    Values[Bits] =
        APFloat(semanticsOf(Ty), APInt(Ty.Bits, Bits)).convertToFloat();
  return Values;
}

double widen(uint64_t Bits, Type Ty) {
  if (Ty.Kind == TypeKind::BFloat)
    return fromBits<float>(Bits << 16);
  if (Ty.Kind == TypeKind::TF32)
    return fromBits<float>(Bits >> TF32Shift << TF32Shift);
  if (Ty.Kind == TypeKind::E4M3) {
    static const float *Values = tabulate(Ty);
    return Values[uint8_t(Bits)];
  }
  if (Ty.Bits <= 16) {
    // E5M2 is the top byte of a half.
    static const float *Values = tabulate(ptx::F16);
    return Values[uint16_t(Bits << (16 - Ty.Bits))];
  }
  return Ty.Bits == 32 ? fromBits<float>(Bits) : fromBits<double>(Bits);
}

uint64_t narrow(double Value, Type Ty, RoundingMode Rounding, bool Finite) {
  const unsigned Shift = Ty.Kind == TypeKind::TF32 ? TF32Shift : 0;
  if (Ty.Bits == 64)
    return toBits(Value);
  if (std::isnan(Value))
    return maskTrailingOnes<uint64_t>(Ty.Bits - 1) >> Shift << Shift;
  APFloat Result(Value);
  bool Inexact = false;
  Result.convert(semanticsOf(Ty), Rounding, &Inexact);
  if (Finite && !Result.isFinite())
    Result = APFloat::getLargest(semanticsOf(Ty), std::signbit(Value));
  return Result.bitcastToAPInt().getZExtValue() << Shift;
}

std::optional<RoundingMode> takeRounding(Decoder &D) {
  // In the order of LLVM's enumeration.
  if (auto Index = D.takeOneOf({"rz", "rn", "rp", "rm", "rna"}))
    return RoundingMode(*Index);
  return std::nullopt;
}

/// The indirect call keeps the compiler from moving arithmetic out of the mode.
static void runRounded(Warp &W, const Inst &I) {
  std::fesetround(I.Rounding == RoundingMode::TowardZero       ? FE_TOWARDZERO
                  : I.Rounding == RoundingMode::TowardPositive ? FE_UPWARD
                                                               : FE_DOWNWARD);
  I.Inner(W, I);
  std::fesetround(FE_TONEAREST);
}

Slot computeRounded(Decoder &D, Handler Run, ArrayRef<Slot> Sources,
                    RoundingMode Rounding) {
  Inst &Step = D.emitTemporary(Run, Sources);
  if (Rounding == RoundingMode::NearestTiesToAway)
    D.reject();
  if (Rounding != RoundingMode::NearestTiesToEven) {
    Step.Inner = std::exchange(Step.Run, runRounded);
    Step.Rounding = Rounding;
  }
  return Step.Ops[0];
}

Slot emitWiden(Decoder &D, Slot Value, Type Ty, unsigned Element) {
  if (Ty == ptx::F64)
    return Value;
  if (Ty == ptx::F32)
    return D.compute(lanewise([](float A) { return double(A); }), Value);
  Inst &Step = D.emitTemporary(lanewise([](const Inst &I, uint64_t Bits) {
                                 return widen(Bits >> I.Mode, I.Ty);
                               }),
                               Value);
  Step.Ty = Ty;
  Step.Mode = Element * Ty.Bits;
  return Step.Ops[0];
}

Slot emitNarrow(Decoder &D, Slot Value, Type Ty, RoundingMode Rounding,
                bool Finite) {
  if (Ty == ptx::F64)
    return Value;
  if (Ty == ptx::F32)
    return computeRounded(D, lanewise([](double A) { return float(A); }), Value,
                          Rounding);
  Inst &Step = D.emitTemporary(lanewise([](const Inst &I, double A) {
                                 return narrow(A, I.Ty, I.Rounding, I.Mode);
                               }),
                               Value);
  Step.Ty = Ty;
  Step.Rounding = Rounding;
  Step.Mode = Finite;
  return Step.Ops[0];
}

uint64_t flushSubnormals(uint64_t Bits, Type Ty) {
  const unsigned Fraction = Ty.Kind == TypeKind::BFloat ? 7
                            : Ty.Bits == 16             ? 10
                            : Ty.Bits == 32             ? 23
                                                        : 52;
  for (unsigned Element = 0; Element < Ty.Count; ++Element) {
    const unsigned Shift = Element * Ty.Bits;
    const uint64_t Magnitude = maskTrailingOnes<uint64_t>(Ty.Bits - 1) << Shift;
    if ((Bits & Magnitude) >> (Shift + Fraction) == 0)
      Bits &= ~Magnitude;
  }
  return Bits;
}

Slot emitFlush(Decoder &D, Slot Value, Type Ty) {
  if (Ty == ptx::F32)
    return D.compute(lanewise([](uint32_t A) {
                       return A & 0x7f800000 ? A : A & 0x80000000;
                     }),
                     Value);
  Inst &Step = D.emitTemporary(lanewise([](const Inst &I, uint64_t Bits) {
                                 return flushSubnormals(Bits, I.Ty);
                               }),
                               Value);
  Step.Ty = Ty;
  return Step.Ops[0];
}

template <typename T> static Handler takeClampOf(Decoder &D) {
  if (D.take("sat"))
    return lanewise([](T A) { return A > 0 ? std::min(A, T(1)) : T(0); });
  if (D.take("relu"))
    return lanewise([](T A) { return A <= 0 ? T(0) : A; });
  return nullptr;
}

Handler takeClamp(Decoder &D, bool OnDouble) {
  return OnDouble ? takeClampOf<double>(D) : takeClampOf<float>(D);
}

} // namespace culoom::sim
