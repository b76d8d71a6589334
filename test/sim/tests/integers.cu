// Integer instructions give what the host computes.
// RUN: %nvcc %s -o %t && %sim %t
// ALSO-ON-GPU
#include "agree.h"
#include <algorithm>

using I16 = int16_t;
using U32 = unsigned;
using I64 = long long;
using U64 = unsigned long long;
using I128 = __int128;
using U128 = unsigned __int128;

#define PTX3(Opcode)                                                           \
  PTX(U32, "r", Opcode " %0, %1, %2, %3;", "r"(A), "r"(B), "r"(C))
#define PTX2(Opcode) PTX(U32, "r", Opcode " %0, %1, %2;", "r"(A), "r"(B))

SAME(U32, U32, A *B + C - (A ^ ~B));
SAME(U64, U64, A *B + (C | 5) - (A & B));
SAME(int, int, B == 0 || B == -1 ? 0 : A / B ^ A % B * 1U);
SAME(U32, U32, B == 0 ? 0 : A / B * 3 + A % B + C / 7);
SAME(I64, I64, B == 0 || B == -1 ? 0 : A / B ^ A % B ^ C / 10);
SAME(U64, U64, B == 0 ? 0 : A / B * 3 + A % B);
SAME(I16, I16, B == 0 ? I16(A >> 3) : I16(A / B + (A < C ? A : C)));
SAME(int, int8_t, A *B + uint8_t(C));
SAME(I64, int, I64(A) * B + U32(C));
SAME(U64, U32, U64(A) * B + C);
SAME(int, int, (A < B) + 2 * (U32(A) < U32(B)) + 4 * (A >= C && B != C));
SAME(int, I64, (A <= B) + 2 * (U64(A) > U64(B)) + 4 * (A == C || B > C));
SAME(int, int, (A >> (B & 31)) ^ int(U32(A) << (C & 31)));
SAME(U64, I64,
     U64(A >> (B & 63)) + (U64(A) >> (C & 63)) + (U64(A) << (B & 63)));

// Carry chains.
SAME(U64, U64, U64(((U128(A) << 64 | B) + (U128(C) << 64 | A)) >> 64));
SAME(U64, U64, U64(((U128(A) << 64 | B) - (U128(C) << 64 | A)) >> 64));
SAME(U64, U64, U64((U128(A) << 64 | B) * (U128(C) << 64 | A) >> 60));
SAME(U64, U64, C == 0 ? 0 : U64((U128(A) << 64 | B) / C));
AGREE(U32, U32,
      PTX(U32, "r",
          "{.reg .u32 t; mad.lo.cc.u32 t, %1, %2, %3; madc.hi.u32 %0, %1, %2, "
          "0;}",
          "r"(A), "r"(B), "r"(C)),
      (U64(A) * B + C) >> 32);

AGREE(int, int, __mulhi(A, B), I64(A) * B >> 32);
AGREE(U32, U32, __umulhi(A, B), U64(A) * B >> 32);
AGREE(I64, I64, __mul64hi(A, B), I128(A) * B >> 64);
AGREE(U64, U64, __umul64hi(A, B), U128(A) * B >> 64);
AGREE(U32, U32, __umul24(A, B), (A & 0xffffff) * (B & 0xffffff));
AGREE(int, U32, __mul24(A, B), I64(int(A << 8) >> 8) * (int(B << 8) >> 8));
AGREE(U32, int, __sad(A, B, C), std::abs(I64(A) - B) + C);
AGREE(int, int, min(A, max(B, C)), std::min(A, std::max(B, C)));
AGREE(U64, U64, min(A, max(B, C)), std::min(A, std::max(B, C)));
AGREE(int, int, abs(A | 1), std::abs(A | 1));
AGREE(int, int, PTX2("add.sat.s32"),
      std::clamp<I64>(I64(A) + B, INT32_MIN, INT32_MAX));
AGREE(int, int, PTX(int, "r", "cvt.sat.s8.s32 %0, %1;", "r"(A)),
      std::clamp(A, -128, 127));
AGREE(U32, I64, PTX(U32, "r", "cvt.sat.u32.s64 %0, %1;", "l"(A)),
      std::clamp<I64>(A, 0, UINT32_MAX));

static U32 dot(int A, int B, U32 Sum) {
  for (int Shift = 0; Shift < 32; Shift += 8)
    Sum += int8_t(A >> Shift) * int8_t(B >> Shift);
  return Sum;
}
AGREE(U32, int, __dp4a(A, B, C), dot(A, B, C));
AGREE(U32, U32, __dp2a_hi(A, B, C),
      C + (A & 0xffff) * (B >> 16 & 0xff) + (A >> 16) * (B >> 24));

// Bits.
static U64 reversed(U64 A) {
  U64 Result = 0;
  for (int Bit = 0; Bit < 64; ++Bit)
    Result = Result << 1 | (A >> Bit & 1);
  return Result;
}
AGREE(int, U64, __popcll(A) + 100 * __popc(A),
      __builtin_popcountll(A) + 100 * __builtin_popcount(A));
AGREE(int, U32, __clz(A), A ? __builtin_clz(A) : 32);
AGREE(int, U64, __clzll(A), A ? __builtin_clzll(A) : 64);
AGREE(int, U64, __ffsll(A) + 100 * __ffs(A),
      __builtin_ffsll(A) + 100 * __builtin_ffs(A));
AGREE(U64, U64, __brevll(A) + __brev(B), reversed(A) + (reversed(B) >> 32));
AGREE(U32, U32, __funnelshift_l(A, B, C), (U64(B) << 32 | A) << C % 32 >> 32);
AGREE(U32, U32, __funnelshift_rc(A, B, C),
      (U64(B) << 32 | A) >> std::min(C, 32U));
AGREE(U32, U32, PTX2("shl.b32"), B < 32 ? A << B : 0);
AGREE(int, int, PTX2("shr.s32"), A >> std::min(U32(B), 31U));
AGREE(U32, U32,
      PTX(U32, "r", "lop3.b32 %0, %1, %2, %3, 0xd8;", "r"(A), "r"(B), "r"(C)),
      (C & B) | (~C & A));
AGREE(U32, U32, PTX2("bmsk.wrap.b32"), ((1ULL << B % 32) - 1) << A % 32);
AGREE(U32, U32, __fns(A, 0, 2), __builtin_ffs(A &(A - 1)) - 1);
AGREE(int, int, PTX(int, "r", "bfind.s32 %0, %1;", "r"(A)),
      A == 0 || A == -1 ? -1 : 31 - __builtin_clz(A < 0 ? ~A : A));

static U32 permuted(U32 A, U32 B, U32 C) {
  U32 Result = 0;
  for (int Byte = 0; Byte < 4; ++Byte, C >>= 4) {
    const auto Picked = int8_t((C & 4 ? B : A) >> 8 * (C & 3));
    Result |= U32(uint8_t(C & 8 ? Picked >> 7 : Picked)) << 8 * Byte;
  }
  return Result;
}
AGREE(U32, U32, PTX3("prmt.b32"), permuted(A, B, C));

static U32 field(U32 A, U32 Start, U32 Length, bool Signed) {
  const bool Fill =
      Signed && Length && A >> std::min(Start + Length - 1, 31U) & 1;
  U32 Result = 0;
  for (U32 Bit = 0; Bit < 32; ++Bit)
    Result |= (Bit < Length && Start + Bit < 32 ? A >> (Start + Bit) & 1 : Fill)
              << Bit;
  return Result;
}
AGREE(U32, U32, (B &= 255, C &= 255, PTX3("bfe.u32")),
      field(A, B & 255, C & 255, false));
AGREE(U32, U32, (B &= 255, C &= 255, PTX3("bfe.s32")),
      field(A, B & 255, C & 255, true));
AGREE(U32, U32,
      PTX(U32, "r", "bfi.b32 %0, %1, %2, %3, 5;", "r"(A), "r"(B), "r"(C % 32)),
      (B & ~(31U << C % 32)) | (A & 31) << C % 32);

// The guard is also the first result.
AGREE(int, int,
      PTX(int, "r",
          "{.reg .pred p, q; setp.ne.s32 p, %3, 0; mov.pred q, 0; @p "
          "setp.lt.s32 p|q, %1, %2; selp.s32 %0, 1, 0, q;}",
          "r"(A), "r"(B), "r"(C)),
      C != 0 && A >= B);
AGREE(U32, int, PTX2("set.le.u32.s32"), A <= B ? ~0U : 0);
AGREE(int, int, PTX3("slct.s32.s32"), C >= 0 ? A : B);

int main() { return runCases(); }
