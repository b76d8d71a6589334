// Floating-point arithmetic. An `.approx` instruction gives the rounded exact
// result, which is within the error that PTX allows it.

#include "Instructions/FloatFormats.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"
#include "llvm/ADT/StringSwitch.h"
#include <cmath>

using namespace llvm;

namespace culoom::sim {

// Without the instruction, each lane's fused multiply-add is a library call.
#ifdef __x86_64__
#define CULOOM_SIM_WITH_FMA [[gnu::target("avx2,fma")]]
static bool hostHasFma() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#else
#define CULOOM_SIM_WITH_FMA
static bool hostHasFma() { return true; }
#endif

template <typename T>
CULOOM_SIM_WITH_FMA static void fuseWholeWarp(Row &Out, const Row &A,
                                              const Row &B, const Row &C) {
  Row Result;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Result[Lane] = toBits(std::fma(fromBits<T>(A[Lane]), fromBits<T>(B[Lane]),
                                   fromBits<T>(C[Lane])));
  Out = Result;
}

template <typename T> static void fuse(Warp &W, const Inst &I) {
  static const bool IsFast = hostHasFma();
  if (IsFast && W.Mask == AllLanes)
    return fuseWholeWarp<T>(W[I.Ops[0]], W[I.Ops[1]], W[I.Ops[2]], W[I.Ops[3]]);
  lanewise([](T A, T B, T C) { return std::fma(A, B, C); })(W, I);
}

/// `A * B + C` for narrow values, rounded to odd so that the second rounding
/// gives what a single one would.
static double fuseNarrow(double A, double B, double C) {
  const double Product = A * B;
  const double Sum = Product + C;
  const double PartOfC = Sum - Product;
  const double Error = (Product - (Sum - PartOfC)) + (C - PartOfC);
  if (!std::isfinite(Sum) || Error == 0 || toBits(Sum) & 1)
    return Sum;
  return std::nextafter(Sum, Error > 0 ? HUGE_VAL : -HUGE_VAL);
}

/// The minimum or maximum, in which -0 is less than +0.
template <typename T, bool Max, bool KeepsNaN> static Handler extremum() {
  return lanewise([](T A, T B) {
    if (std::isnan(A) || std::isnan(B))
      return std::isnan(A) == KeepsNaN ? A : B;
    bool Less = A == B ? std::signbit(A) : A < B;
    return Less == Max ? B : A;
  });
}

template <typename T> static Handler operation(Decoder &D) {
  const StringRef Opcode = D.opcode();
  if (Opcode == "min")
    return D.take("NaN") ? extremum<T, false, true>()
                         : extremum<T, false, false>();
  if (Opcode == "max")
    return D.take("NaN") ? extremum<T, true, true>()
                         : extremum<T, true, false>();
  if (Opcode == "div" && D.take("approx"))
    // It multiplies by a reciprocal, which is flushed for a huge divisor.
    return lanewise([](T A, T B) {
      return std::abs(B) > T(0x1p126) ? A * std::copysign(T(0), B) : A / B;
    });
  D.takeOneOf({"approx", "full"});
  return StringSwitch<Handler>(Opcode)
      .Case("add", lanewise([](T A, T B) { return A + B; }))
      .Case("sub", lanewise([](T A, T B) { return A - B; }))
      .Case("mul", lanewise([](T A, T B) { return A * B; }))
      .Case("div", lanewise([](T A, T B) { return A / B; }))
      .Cases({"fma", "mad"}, fuse<T>)
      .Case("rcp", lanewise([](T A) { return 1 / A; }))
      .Case("sqrt", lanewise([](T A) { return std::sqrt(A); }))
      .Case("rsqrt", lanewise([](T A) { return T(1 / std::sqrt(double(A))); }))
      .Case("sin", lanewise([](T A) { return std::sin(A); }))
      .Case("cos", lanewise([](T A) { return std::cos(A); }))
      .Case("tanh", lanewise([](T A) { return std::tanh(A); }))
      .Case("lg2", lanewise([](T A) { return std::log2(A); }))
      .Case("ex2", lanewise([](T A) { return std::exp2(A); }))
      .Default(nullptr);
}

static void decodeArithmetic(Decoder &D, Type Ty, unsigned Arity) {
  const bool Flushes = D.take("ftz");
  const bool IsNarrow = Ty.Bits < 32;
  const RoundingMode Rounding =
      takeRounding(D).value_or(RoundingMode::NearestTiesToEven);
  Handler Run = Ty == ptx::F32 ? operation<float>(D) : operation<double>(D);
  if (IsNarrow && Arity == 3)
    Run = lanewise(
        [](double A, double B, double C) { return fuseNarrow(A, B, C); });
  if (Ty.Count != 1 && !IsNarrow)
    D.reject();
  Handler Clamp = takeClamp(D, Ty != ptx::F32);

  // The seeds of double-precision division and roots have a high word only.
  auto Coarsen = [&](Slot Value) {
    if (!Flushes)
      return Value;
    Value = emitFlush(D, Value, Ty);
    if (Ty != ptx::F64)
      return Value;
    return D.compute(lanewise([](uint64_t A) {
                       bool IsNaN = std::isnan(fromBits<double>(A));
                       return (IsNaN ? 0x7fffffff : A >> 32) << 32;
                     }),
                     Value);
  };

  SmallVector<Slot, 3> Sources;
  for (unsigned Index = 1; Index <= Arity; ++Index)
    Sources.push_back(Coarsen(D.source(Index, Ty)));
  SmallVector<Slot, 2> Results;
  for (unsigned Element = 0; Element < Ty.Count; ++Element) {
    SmallVector<Slot, 3> Values = Sources;
    if (IsNarrow)
      for (Slot &Value : Values)
        Value = emitWiden(D, Value, Ty, Element);
    Slot Result = computeRounded(D, Run, Values, Rounding);
    if (Clamp)
      Result = D.compute(Clamp, Result);
    Results.push_back(IsNarrow ? emitNarrow(D, Result, Ty, Rounding) : Result);
  }
  Slot Result = Coarsen(pack(D, Results, Ty.Bits));
  D.assign(D.target(0), Result);
}

/// `abs`, `neg` and `copysign`, which touch only the sign.
static void decodeSign(Decoder &D, Type Ty) {
  uint64_t Signs = 1ULL << (Ty.Bits - 1);
  if (Ty.Count == 2)
    Signs |= Signs << Ty.Bits;
  Slot Value = D.source(1, Ty);
  if (D.take("ftz"))
    Value = emitFlush(D, Value, Ty);
  SmallVector<Slot, 4> Ops = {D.target(0), D.constant(Signs), Value};
  Handler Run = lanewise([](uint64_t Sign, uint64_t A) { return A ^ Sign; });
  if (D.opcode() == "abs")
    Run = lanewise([](uint64_t Sign, uint64_t A) { return A & ~Sign; });
  if (D.opcode() == "copysign") {
    Ops.push_back(D.source(2, Ty));
    Run = lanewise([](uint64_t Sign, uint64_t A, uint64_t B) {
      return (A & Sign) | (B & ~Sign);
    });
  }
  D.emit(Run, Ops);
}

template <typename T> static Handler classify() {
  return lanewise([](const Inst &I, T A) {
    // PTX counts zero as normal.
    const bool Answers[] = {std::isfinite(A),
                            std::isinf(A),
                            !std::isnan(A),
                            std::isnan(A),
                            std::isnormal(A) || A == 0,
                            std::fpclassify(A) == FP_SUBNORMAL};
    return Answers[I.Mode];
  });
}

bool decodeFloat(Decoder &D) {
  const StringRef Opcode = D.opcode();
  if (!D.peekType().isFloat())
    return false;
  const unsigned Arity =
      StringSwitch<unsigned>(Opcode)
          .Cases({"rcp", "sqrt", "rsqrt", "sin", "cos", "tanh", "lg2", "ex2"},
                 1)
          .Cases({"add", "sub", "mul", "div", "min", "max"}, 2)
          .Cases({"fma", "mad"}, 3)
          .Default(0);
  if (Arity) {
    decodeArithmetic(D, D.takeType(), Arity);
  } else if (is_contained({"abs", "neg", "copysign"}, Opcode)) {
    decodeSign(D, D.takeType());
  } else if (Opcode == "testp") {
    Type Ty = D.takeType();
    D.emitSimple(Ty == ptx::F32 ? classify<float>() : classify<double>(), Ty)
        .Mode = D.requireOneOf(
        {"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  } else {
    return false;
  }
  return true;
}

} // namespace culoom::sim
