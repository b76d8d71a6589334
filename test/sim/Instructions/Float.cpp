// Floating-point arithmetic. An `.approx` instruction gives the rounded exact
// result, which is within the error that PTX allows it.
//
// Under a seed that varies rounding, it gives either neighbour of the exact
// result, and a `mul` and an `add` with no rounding modifier may be fused, as
// ptxas may fuse them.

#include "Instructions/FloatFormats.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"
#include "Support/Options.h"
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

/// Faithful rounding. As on a GPU, the same operands give the same result.
static float roundEitherWay(double Exact) {
  const auto Nearest = float(Exact);
  const uint64_t Choice =
      (toBits(Exact) + options().Seed.value_or(0)) * 0x9e3779b97f4a7c15 >> 63;
  if (Nearest == Exact || !std::isnormal(Nearest) || Choice)
    return Nearest;
  return std::nextafter(Nearest, Exact > Nearest ? HUGE_VALF : -HUGE_VALF);
}

static Slot emitNegation(Decoder &D, Slot Value, Type Ty) {
  return D.compute(lanewise([](uint64_t Sign, uint64_t A) { return A ^ Sign; }),
                   {D.constant(1ULL << (Ty.Bits - 1)), Value});
}

/// Fuses an `add` or `sub` with the `mul` behind an operand, three times in
/// four, so that two copies of one expression can differ.
static std::optional<Slot> emitFused(Decoder &D, Type Ty,
                                     ArrayRef<Slot> Sources) {
  const auto &Products = D.linker().Products;
  const unsigned First = randomness()() % 2;
  for (const unsigned Side : {First, 1 - First}) {
    const auto Found = Products.find(D.source(1 + Side, Ty));
    if (Found == Products.end() || randomness()() % 4 == 0)
      continue;
    auto [Left, Right] = Found->second;
    Slot Addend = Sources[1 - Side];
    if (D.opcode() == "sub") {
      Slot &Subtracted = Side ? Left : Addend;
      Subtracted = emitNegation(D, Subtracted, Ty);
    }
    return D.compute(Ty == ptx::F32 ? fuse<float> : fuse<double>,
                     {Left, Right, Addend});
  }
  return std::nullopt;
}

/// Copies a factor, whose register may change before the product is used.
static Slot emitKept(Decoder &D, Slot Value) {
  return D.emit(copySlot, {D.linker().fresh(), Value}).Ops[0];
}

static void decodeArithmetic(Decoder &D, Type Ty, unsigned Arity) {
  const bool Flushes = D.take("ftz");
  const bool IsNarrow = Ty.Bits < 32;
  const std::optional<RoundingMode> Stated = takeRounding(D);
  const RoundingMode Rounding =
      Stated.value_or(RoundingMode::NearestTiesToEven);
  const bool MayVary = options().variesRounding() && !Stated && !IsNarrow;
  const bool IsPerturbed =
      MayVary && Ty == ptx::F32 && (D.has("approx") || D.has("full"));
  Handler Run = Ty == ptx::F32 && !IsPerturbed ? operation<float>(D)
                                               : operation<double>(D);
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
  std::optional<std::pair<Slot, Slot>> Factors;
  if (MayVary && D.opcode() == "mul" && !Clamp && !D.isGuarded())
    Factors = {emitKept(D, Sources[0]), emitKept(D, Sources[1])};
  const std::optional<Slot> Fused =
      MayVary && is_contained({"add", "sub"}, D.opcode())
          ? emitFused(D, Ty, Sources)
          : std::nullopt;
  SmallVector<Slot, 2> Results;
  for (unsigned Element = 0; Element < Ty.Count; ++Element) {
    SmallVector<Slot, 3> Values = Sources;
    if (IsNarrow || IsPerturbed)
      for (Slot &Value : Values)
        Value = emitWiden(D, Value, Ty, Element);
    Slot Result = Fused ? *Fused : computeRounded(D, Run, Values, Rounding);
    if (IsPerturbed)
      Result = D.compute(
          lanewise([](double Exact) { return roundEitherWay(Exact); }), Result);
    if (Clamp)
      Result = D.compute(Clamp, Result);
    Results.push_back(IsNarrow ? emitNarrow(D, Result, Ty, Rounding) : Result);
  }
  Slot Result = Coarsen(pack(D, Results, Ty.Bits));
  const Slot Target = D.target(0);
  D.assign(Target, Result);
  if (Factors)
    D.linker().Products[Target] = *Factors;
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
