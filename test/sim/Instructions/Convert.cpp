// `cvt`. Whatever involves a floating-point type goes through double.

#include "Instructions/FloatFormats.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"
#include <cmath>

using namespace llvm;

namespace culoom::sim {

static uint64_t clampTo(__int128_t Value, Type Ty) {
  if (Ty.isSigned())
    return std::clamp<__int128_t>(Value, minIntN(Ty.Bits), maxIntN(Ty.Bits));
  return std::clamp<__int128_t>(Value, 0, maxUIntN(Ty.Bits));
}

static uint64_t toInteger(double Whole, Type Ty, bool FromDouble) {
  if (std::isnan(Whole))
    return FromDouble || Ty.Bits == 64 ? extend(1ULL << (Ty.Bits - 1), Ty) : 0;
  if (std::abs(Whole) < 0x1p63)
    return clampTo(int64_t(Whole), Ty);
  return clampTo(__int128_t(std::clamp(Whole, -0x1p64, 0x1p64)), Ty);
}

/// A double that rounds to a narrower format as the integer does.
static double toStickyDouble(uint64_t Value, bool Signed) {
  const bool Negative = Signed && int64_t(Value) < 0;
  uint64_t Magnitude = Negative ? -Value : Value;
  if (Magnitude >> 53 && Magnitude & 0x7ff)
    Magnitude = (Magnitude & ~0x7ffULL) | 0x800;
  return Negative ? -double(Magnitude) : double(Magnitude);
}

static Handler extension(Type Ty) {
  return forIntegerOrByte(
      Ty, []<typename T>(T) { return lanewise([](T A) { return A; }); });
}

static Slot integerToInteger(Decoder &D, Type To, Type From) {
  Slot Value = D.compute(extension(From), D.source(1, From));
  if (D.take("sat")) {
    Inst &Step = D.emitTemporary(
        lanewise([](const Inst &I, uint64_t A) {
          return clampTo(I.Mode ? __int128_t(int64_t(A)) : __int128_t(A), I.Ty);
        }),
        Value);
    Step.Ty = To;
    Step.Mode = From.isSigned();
    return Step.Ops[0];
  }
  // The register may be wider than the result's type.
  bool Fits = To.Bits == 64 || (To.Bits > From.Bits && !From.isSigned());
  return Fits ? Value : D.compute(extension(To), Value);
}

static Slot integerToDouble(Decoder &D, Type To, Type From,
                            RoundingMode Rounding) {
  Slot Value = D.source(1, From);
  if (From == ptx::S32)
    return D.compute(lanewise([](int32_t A) { return double(A); }), Value);
  Value = D.compute(extension(From), Value);
  if (From.Bits < 64)
    return D.compute(lanewise([](int64_t A) { return double(A); }), Value);
  if (To != ptx::F64)
    return D.compute(
        From.isSigned()
            ? lanewise([](uint64_t A) { return toStickyDouble(A, true); })
            : lanewise([](uint64_t A) { return toStickyDouble(A, false); }),
        Value);
  // The compiler's own unsigned conversion is right only to nearest.
  Handler Run = From.isSigned()
                    ? lanewise([](int64_t A) { return double(A); })
                    : lanewise([](int64_t A) {
                        auto Half = int64_t(uint64_t(A) >> 1);
                        return A >= 0 ? double(A) : 2 * double(Half | (A & 1));
                      });
  return computeRounded(D, Run, Value, Rounding);
}

static Handler takeWholeRounding(Decoder &D) {
  if (D.take("rni"))
    return lanewise([](double A) { return std::nearbyint(A); });
  if (D.take("rzi"))
    return lanewise([](double A) { return std::trunc(A); });
  if (D.take("rmi"))
    return lanewise([](double A) { return std::floor(A); });
  if (D.take("rpi"))
    return lanewise([](double A) { return std::ceil(A); });
  return nullptr;
}

static Slot convertFloats(Decoder &D, Type To, Type From) {
  const bool Flushes = D.take("ftz");
  const bool Finite = D.take("satfinite");
  const RoundingMode Rounding =
      takeRounding(D).value_or(RoundingMode::NearestTiesToEven);
  Handler ToWhole = takeWholeRounding(D);
  Handler Clamp = takeClamp(D, /*OnDouble=*/true);

  SmallVector<Slot, 2> Results;
  for (unsigned Element = 0; Element < To.Count; ++Element) {
    Slot Value = NoSlot;
    if (From.isFloat()) {
      // Of two sources, the first becomes the high element.
      Value = D.source(From.Count == 1 ? To.Count - Element : 1, From);
      if (Flushes && From == ptx::F32)
        Value = emitFlush(D, Value, From);
      Value = emitWiden(D, Value, From, From.Count == 1 ? 0 : Element);
    } else {
      Value = integerToDouble(D, To, From, Rounding);
    }
    if (ToWhole)
      Value = D.compute(ToWhole, Value);
    if (To.isFloat()) {
      if (Clamp)
        Value = D.compute(Clamp, Value);
      Value = emitNarrow(D, Value, To, Rounding, Finite);
      Results.push_back(Flushes && To == ptx::F32 ? emitFlush(D, Value, To)
                                                  : Value);
      continue;
    }
    Inst &Step = D.emitTemporary(lanewise([](const Inst &I, double A) {
                                   return toInteger(A, I.Ty, I.Mode);
                                 }),
                                 Value);
    Step.Ty = To;
    Step.Mode = From == ptx::F64;
    Results.push_back(Step.Ops[0]);
  }
  return pack(D, Results, To.Bits);
}

bool decodeConvert(Decoder &D) {
  if (D.opcode() != "cvt")
    return false;
  const Type To = D.takeType();
  const Type From = D.takeType();
  Slot Result = To.isFloat() || From.isFloat() ? convertFloats(D, To, From)
                                               : integerToInteger(D, To, From);
  D.assign(D.target(0), Result);
  return true;
}

} // namespace culoom::sim
