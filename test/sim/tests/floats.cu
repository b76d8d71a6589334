// Floating-point instructions and libdevice give what the host computes.
// RUN: %nvcc %s -o %t && %sim %t
// ALSO-ON-GPU
#include "agree.h"
#include <algorithm>
#include <cfenv>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

using I64 = long long;
using U64 = unsigned long long;

/// Evaluates on the host in a rounding mode.
template <typename T, typename Fn>
auto rounded(int Mode, T A, T B, T C, Fn Compute) {
  const volatile T X = A, Y = B, Z = C;
  std::fesetround(Mode);
  const volatile auto Result = Compute(X, Y, Z);
  std::fesetround(FE_TONEAREST);
  return Result;
}
#define IN(Mode, Expression)                                                   \
  rounded(Mode, A, B, C,                                                       \
          []([[maybe_unused]] auto A, [[maybe_unused]] auto B,                 \
             [[maybe_unused]] auto C) { return (Expression); })

SAME(float, float, (A + B) / C);
SAME(float, float, -A *B);
SAME(double, double, (A - B) / C);
SAME(float, float, fmaf(A, B, C));
SAME(double, double, fma(A, B, C));
SAME(float, float, sqrtf(A));
SAME(double, double, sqrt(A) + 1 / B);
SAME(float, float, copysignf(fabsf(A), B != B ? 1 : B));
SAME(int, float,
     (A < B) + 2 * !(A >= B) + 4 * (A != B) + 8 * (A == C) + 16 * !(A > C));
SAME(int, double,
     (A <= B) + 2 * !(A < B) + 4 * std::isnan(A) + 8 * std::isinf(B) +
         16 * std::isfinite(C));
AGREE(float, float, fminf(A, B),
      A == B && std::signbit(B) ? B
      : A == B                  ? A
                                : std::fmin(A, B));
AGREE(double, double, fmax(A, B),
      A == B && std::signbit(A) ? B
      : A == B                  ? A
                                : std::fmax(A, B));
AGREE(float, float, __saturatef(A), A > 0 ? std::min(A, 1.F) : 0);

static float flushed(float A) {
  return std::fpclassify(A) == FP_SUBNORMAL ? std::copysign(0.F, A) : A;
}
AGREE(float, float, PTX(float, "f", "add.ftz.f32 %0, %1, %2;", "f"(A), "f"(B)),
      flushed(flushed(A) + flushed(B)));

AGREE(float, float, __fadd_rz(A, B), IN(FE_TOWARDZERO, A + B));
AGREE(float, float, __fmul_ru(A, B), IN(FE_UPWARD, A *B));
AGREE(float, float, __fdiv_rd(A, B), IN(FE_DOWNWARD, A / B));
AGREE(float, float, __fmaf_rd(A, B, C), IN(FE_DOWNWARD, std::fma(A, B, C)));
AGREE(double, double, __dadd_rd(A, B), IN(FE_DOWNWARD, A + B));
AGREE(double, double, __dsqrt_ru(A), IN(FE_UPWARD, std::sqrt(A)));

// Conversions.
SAME(float, double, float(A));
SAME(float, int, float(A));
SAME(float, U64, float(A));
SAME(double, U64, double(A));
SAME(double, I64, double(A));
SAME(float, float, floorf(A));
SAME(float, float, rintf(A));
SAME(float, float, roundf(A));
SAME(double, double, ceil(A));
SAME(double, double, trunc(A));
AGREE(float, double, __double2float_rz(A), IN(FE_TOWARDZERO, float(A)));
AGREE(float, unsigned, __uint2float_ru(A), IN(FE_UPWARD, float(A)));
AGREE(float, I64, __ll2float_rd(A), IN(FE_DOWNWARD, float(A)));
AGREE(double, U64, __ull2double_rd(A), IN(FE_DOWNWARD, double((long double)A)));
AGREE(double, U64, __ull2double_ru(A), IN(FE_UPWARD, double((long double)A)));

template <typename T> T saturated(long double A, T IfNaN) {
  using Limits = std::numeric_limits<T>;
  return A != A ? IfNaN
                : T(std::clamp<long double>(A, Limits::min(), Limits::max()));
}
AGREE(int, float, __float2int_rn(A), saturated<int>(std::rint(A), 0));
AGREE(unsigned, float, __float2uint_ru(A),
      saturated<unsigned>(std::ceil(A), 0));
AGREE(int, double, __double2int_rd(A),
      saturated<int>(std::floor(A), INT32_MIN));
AGREE(I64, float, __float2ll_rz(A), saturated<I64>(A, INT64_MIN));
AGREE(U64, double, __double2ull_rz(A), saturated<U64>(A, 1ULL << 63));

// CUDA's headers have their own code for the host.
#define H(Value) __float2half(Value)
#define BF(Value) __float2bfloat16(Value)
SAME(float, float, __float2half_rn(A));
SAME(float, float, __float2half_rz(A));
SAME(float, float, __float2half_rd(A));
SAME(float, float, __float2half_ru(A));
SAME(float, double, __double2half(A));
SAME(float, float, __float2bfloat16_rn(A));
SAME(float, float, __float2bfloat16_rz(A));
SAME(float, I64, __ll2bfloat16_rn(A));
SAME(float, int, __int2half_rn(A));
SAME(int, float, __half2int_rz(H(A)));
SAME(float, float, __high2float(__floats2half2_rn(A, B)));
SAME(float, float, float(__nv_fp8_e4m3(A)));
SAME(float, float, float(__nv_fp8_e5m2(A)));
SAME(float, float, float2(__nv_fp8x2_e4m3(make_float2(A, B))).y);
SAME(float, float, __hadd(H(A), H(B)));
SAME(float, float, __hneg(__hmul(H(A), __habs(H(B)))));
SAME(float, float, __hsub(BF(A), BF(B)));
SAME(float, float, __hmax(H(A), H(B)));
SAME(int, float, __hlt(H(A), H(B)) + 2 * __hgeu(BF(A), BF(B)));
AGREE(float, float, __hfma(H(A), H(B), H(C)),
      __double2half(double(H(A)) * double(H(B)) + double(H(C))));
AGREE(float, float,
      __high2float(__hmul2(__floats2half2_rn(C, A), __floats2half2_rn(A, B))),
      __hmul(H(A), H(B)));
AGREE(float, float,
      __low2float(__hadd2(__floats2bfloat162_rn(A, C),
                          __floats2bfloat162_rn(B, A))),
      __hadd(BF(A), BF(B)));
AGREE(float, float,
      __high2float(__hgt2(__floats2half2_rn(B, A), __floats2half2_rn(A, B))),
      __hgt(H(A), H(B)));
// The product lies halfway between two values, so the tiny addend decides.
AGREE(float, float, __hfma(BF(A == 1 ? 1.0625F : 0), BF(1.0625F), BF(1e-30F)),
      A == 1 ? 1.1328125F : float(BF(1e-30F)));

// The bounds are those that CUDA states, and one more for the host's error.
NEAR(float, 3, expf(A), std::exp(A));
NEAR(float, 2, logf(A), std::log(A));
NEAR(float, 3, sinf(A), std::sin(A));
NEAR(float, 5, tanf(A), std::tan(A));
NEAR(float, 3, tanhf(A), std::tanh(A));
NEAR(float, 3, erff(A), std::erf(A));
NEAR(float, 5, powf(A, B), std::pow(A, B));
NEAR(float, 4, atan2f(A, B), std::atan2(A, B));
NEAR(float, 3, rsqrtf(A), 1 / std::sqrt(A));
NEAR(float, 0, fmodf(A, B), std::fmod(A, B));
NEAR(double, 2, exp(A), std::exp(A));
NEAR(double, 2, log(A), std::log(A));
NEAR(double, 3, cos(A), std::cos(A));
NEAR(double, 2, tanh(A), std::tanh(A));
NEAR(double, 3, pow(A, B), std::pow(A, B));
NEAR(double, 3, rsqrt(A), 1 / std::sqrt(A));
NEAR(double, 3, cbrt(A), double(std::cbrt((long double)A)));
NEAR(double, 3, hypot(A / 2, B / 2), std::hypot(A / 2, B / 2));

int main() { return runCases(); }
