// Tensor-core fragments have the layouts that PTX states.
// RUN: %nvcc %s -o %t && %sim %t
// ALSO-ON-GPU
#include "check.h"
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ int left(int Row, int K) { return (Row * 7 + K * K) % 11 - 5; }
__device__ int right(int K, int Column) {
  return (K * 3 + Column * Column) % 13 - 6;
}
__device__ int start(int Row, int Column) { return Row - 2 * Column; }

/// Element I of this lane's fragment of the sums, after \p Depth terms.
__device__ int sum(int I, int Depth) {
  const int Row = threadIdx.x / 4 + I / 2 * 8,
            Column = threadIdx.x % 4 * 2 + I % 2;
  int Total = start(Row, Column);
  for (int K = 0; K < Depth; ++K)
    Total += left(Row, K) * right(K, Column);
  return Total;
}

/// Fills the registers of an m16n8 product whose elements have type T.
template <typename T> struct Fragments {
  static constexpr int Packed = 4 / sizeof(T);
  unsigned A[4], B[2];

  __device__ Fragments() {
    const int Group = threadIdx.x / 4, First = threadIdx.x % 4 * Packed;
    T OfA[4][Packed], OfB[2][Packed];
    for (int I = 0; I < Packed; ++I) {
      OfA[0][I] = T(left(Group, First + I));
      OfA[1][I] = T(left(Group + 8, First + I));
      OfA[2][I] = T(left(Group, First + I + 4 * Packed));
      OfA[3][I] = T(left(Group + 8, First + I + 4 * Packed));
      OfB[0][I] = T(right(First + I, Group));
      OfB[1][I] = T(right(First + I + 4 * Packed, Group));
    }
    memcpy(A, OfA, sizeof A);
    memcpy(B, OfB, sizeof B);
  }
};

#define PRODUCT(T, Sum, Constraint, Form)                                      \
  {                                                                            \
    const Fragments<T> F;                                                      \
    Sum D[4] = {Sum(sum(0, 0)), Sum(sum(1, 0)), Sum(sum(2, 0)),                \
                Sum(sum(3, 0))};                                               \
    asm("mma.sync.aligned." Form                                               \
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"     \
        : Constraint(D[0]), Constraint(D[1]), Constraint(D[2]),                \
          Constraint(D[3])                                                     \
        : "r"(F.A[0]), "r"(F.A[1]), "r"(F.A[2]), "r"(F.A[3]), "r"(F.B[0]),     \
          "r"(F.B[1]));                                                        \
    for (int I = 0; I < 4; ++I)                                                \
      VERIFY(D[I] == sum(I, 8 * F.Packed));                                    \
  }

__global__ void products() {
  PRODUCT(__half, float, "+f", "m16n8k16.row.col.f32.f16.f16.f32")
  PRODUCT(__nv_bfloat16, float, "+f", "m16n8k16.row.col.f32.bf16.bf16.f32")
  PRODUCT(float, float, "+f", "m16n8k8.row.col.f32.tf32.tf32.f32")
  PRODUCT(signed char, int, "+r", "m16n8k32.row.col.s32.s8.s8.s32")

  const Fragments<__half> F;
  __half Halves[4] = {sum(0, 0), sum(1, 0), sum(2, 0), sum(3, 0)};
  unsigned Pairs[2];
  memcpy(Pairs, Halves, sizeof Pairs);
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, "
      "{%4}, {%0, %1};"
      : "+r"(Pairs[0]), "+r"(Pairs[1])
      : "r"(F.A[0]), "r"(F.A[1]), "r"(F.B[0]));
  memcpy(Halves, Pairs, sizeof Pairs);
  for (int I = 0; I < 4; ++I)
    VERIFY(int(Halves[I]) == sum(I, 8));

  double D[2] = {double(sum(0, 0)), double(sum(1, 0))};
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, "
      "{%0, %1};"
      : "+d"(D[0]), "+d"(D[1])
      : "d"(double(left(threadIdx.x / 4, threadIdx.x % 4))),
        "d"(double(right(threadIdx.x % 4, threadIdx.x / 4))));
  VERIFY(D[0] == sum(0, 4) && D[1] == sum(1, 4));
}

__global__ void transfers() {
  __shared__ __align__(16) unsigned short Tile[16][8];
  const unsigned Lane = threadIdx.x, Row = Lane / 4, Column = Lane % 4 * 2;
  for (unsigned I = Lane; I < 128; I += 32)
    Tile[I / 8][I % 8] = I;
  __syncwarp();
  const unsigned Address = __cvta_generic_to_shared(Tile[Lane % 16]);
  unsigned Plain[2], Turned[2], Moved;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
               : "=r"(Plain[0]), "=r"(Plain[1])
               : "r"(Address)
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(Turned[0]), "=r"(Turned[1])
               : "r"(Address)
               : "memory");
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;"
               : "=r"(Moved)
               : "r"(Plain[1]));
  VERIFY(Plain[1] ==
         (Tile[8 + Row][Column] | Tile[8 + Row][Column + 1] << 16U));
  VERIFY(Turned[0] == (Tile[Column][Row] | Tile[Column + 1][Row] << 16U));
  VERIFY(Moved == Turned[1]);
  __syncwarp();
  asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%2], {%0, %1};" ::"r"(
                   Turned[0]),
               "r"(Turned[1]), "r"(Address)
               : "memory");
  __syncwarp();
  VERIFY(Tile[8 + Row][Column] == 64 + 8 * Column + Row);
}

int main() {
  RUN(products<<<1, 32>>>());
  RUN(transfers<<<1, 32>>>());
  return verdict();
}
