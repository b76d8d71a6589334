// Every kind of memory, call and atomic works, also without optimization.
// RUN: %nvcc %s -o %t && %sim %t
// RUN: %sim --seed 1 %t
// RUN: %nvcc -G %s -o %t.debug && %sim %t.debug
// ALSO-ON-GPU
#include "check.h"
#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>

__device__ int Table[4] = {10, 20, 30};
__device__ int *Second = &Table[1];
__constant__ float Weights[3] = {0.5F, -2};
__managed__ int Both = 7;

__global__ void variables() {
  VERIFY(Table[threadIdx.x] == (threadIdx.x < 3 ? 10 + 10 * threadIdx.x : 0));
  VERIFY(*Second == 20 &&
         Weights[threadIdx.x % 2 + 1] == (threadIdx.x % 2 ? 9 : -2));
  atomicAdd(&Both, 1);
}

struct Record {
  signed char Tag;
  short Values[9];
  double Weight;
};

__device__ __noinline__ Record bumped(Record Copy, int Index) {
  ++Copy.Values[Index];
  return Copy;
}

__device__ __noinline__ int valueAt(const Record &Given, int Index) {
  return Given.Values[Index];
}

__global__ void parameters(char First, const __grid_constant__ Record Given) {
  const int Index = threadIdx.x;
  VERIFY(First == 'x' && Given.Tag == -3 && Given.Weight == 0.25);
  VERIFY(Given.Values[Index] == -Index && valueAt(Given, Index) == -Index);
  VERIFY(bumped(Given, Index).Values[4] == (Index == 4 ? -3 : -4));
}

__device__ __noinline__ int exchangeThrough(int *Pointer, int Value) {
  const int Old = *Pointer;
  *Pointer = Value;
  return Old;
}

/// The lanes of one access are in three different spaces.
__global__ void generic(int *Global) {
  extern __shared__ int Dynamic[];
  int Local[32];
  const int Lane = threadIdx.x;
  for (int &Each : Local)
    Each = 2;
  Dynamic[Lane] = 1;
  int *Pointers[] = {Global + Lane, Dynamic + Lane, Local + Lane};
  int *Own = Pointers[Lane % 3];
  VERIFY(exchangeThrough(Own, 50) == Lane % 3 && *Own == 50);
  VERIFY(!!__isGlobal(Own) == (Lane % 3 == 0) &&
         !!__isShared(Own) == (Lane % 3 == 1));
}

__device__ __noinline__ int fibonacci(int N) {
  return N < 2 ? N : fibonacci(N - 1) + fibonacci(N - 2);
}

struct Shape {
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  __device__ int area() const override { return 4; }
};
struct Triangle : Shape {
  __device__ int area() const override { return 3; }
};
__device__ __noinline__ int areaOf(const Shape &Any) { return Any.area(); }

__global__ void calls() {
  const int Lane = threadIdx.x;
  const int Wanted[] = {0, 1, 1, 2, 3, 5, 8, 13};
  VERIFY(fibonacci(Lane % 8) == Wanted[Lane % 8]);
  const Square Four;
  const Triangle Three;
  const Shape *Shapes[] = {&Three, &Four};
  VERIFY(areaOf(*Shapes[Lane % 2]) == 3 + Lane % 2);
  int Chosen = 0;
  asm("{ list: .branchtargets zero, one, two;\n"
      "brx.idx %1, list;\n"
      "zero: add.s32 %0, %0, 1;\n"
      "one: add.s32 %0, %0, 10;\n"
      "two: add.s32 %0, %0, 100; }"
      : "+r"(Chosen)
      : "r"(Lane % 3));
  VERIFY(Chosen == (Lane % 3 == 0 ? 111 : Lane % 3 == 1 ? 110 : 100));
}

__global__ void loads(int4 *Data) {
  const int Lane = threadIdx.x;
  asm volatile("st.cs.v4.s32 [%0], {%1, -2, 0x8081, 4};" ::"l"(Data + Lane),
               "r"(Lane)
               : "memory");
  const int *Words = &Data[Lane].x;
  VERIFY(__ldcg(Data + Lane).z == 0x8081 && __ldcv(Words) == Lane);
  VERIFY(*reinterpret_cast<const volatile signed char *>(Words + 2) == -127);
  VERIFY(*reinterpret_cast<const volatile unsigned short *>(Words + 1) ==
         0xfffe);
  int Value = 0;
  asm volatile("ld.acquire.gpu.s32 %0, [%1+12];"
               : "=r"(Value)
               : "l"(Words)
               : "memory");
  VERIFY(Value == 4);
  asm volatile("ld.global.nc.L1::no_allocate.L2::128B.s32 %0, [%1+512];"
               : "=r"(Value)
               : "l"(__cvta_generic_to_global(Words)));
  VERIFY(Value == 0);
  asm volatile("griddepcontrol.wait;");
}

__global__ void asyncCopies(const int4 *Data) {
  __shared__ int4 Stages[2][32];
  const int Lane = threadIdx.x;
  __pipeline_memcpy_async(&Stages[0][Lane], Data + Lane, 16);
  __pipeline_commit();
  __pipeline_memcpy_async(&Stages[1][Lane], Data + Lane, 16, /*zfill=*/8);
  __pipeline_commit();
  __pipeline_wait_prior(1);
  VERIFY(Stages[0][Lane].x == Lane && Stages[0][Lane].w == 4);
  __pipeline_wait_prior(0);
  VERIFY(Stages[1][Lane].y == -2 && Stages[1][Lane].z == 0);
}

struct Totals {
  int Sum, Min, Max, Cas;
  unsigned And, Or, Xor, Inc, Dec;
  float Single;
  double Double;
  long long Wide;
  float2 Pair;
  __half2 Halves;
  __half Half;
};

__device__ void accumulate(Totals &T) {
  const int Self = threadIdx.x;
  atomicAdd(&T.Sum, Self);
  atomicMin(&T.Min, 5 - Self);
  atomicMax(&T.Max, 5 - Self);
  atomicAnd(&T.And, ~(1U << Self % 8));
  atomicOr(&T.Or, 1U << Self % 9);
  atomicXor(&T.Xor, Self + 1);
  atomicInc(&T.Inc, 9);
  atomicDec(&T.Dec, 9);
  atomicAdd(&T.Single, 0.5F);
  atomicAdd(&T.Double, -0.25);
  atomicMin(&T.Wide, -(1LL << 40) - Self);
  atomicAdd(&T.Halves, __floats2half2_rn(1, -2));
  atomicAdd(&T.Half, __half(0.5F));
  for (int Seen = 0, Old; (Old = atomicCAS(&T.Cas, Seen, Seen + 3)) != Seen;)
    Seen = Old;
}

__device__ void verifyTotals(const Totals &T) {
  VERIFY(T.Sum == 2016 && T.Min == -58 && T.Max == 5 && T.Cas == 192);
  VERIFY(T.And == 0xf00 && T.Or == 0x1ff && T.Xor == 64 && T.Inc == 4 &&
         T.Dec == 6);
  VERIFY(T.Single == 32 && T.Double == -16 && T.Wide == -(1LL << 40) - 63);
  VERIFY(__low2float(T.Halves) == 64 && __high2float(T.Halves) == -128 &&
         float(T.Half) == 32);
}

__global__ void atomics(Totals *Global) {
  __shared__ Totals Shared;
  if (threadIdx.x == 0) {
    Global->And = 0xfff;
    Shared = *Global;
  }
  __syncthreads();
  accumulate(Shared);
  accumulate(*Global);
#if __CUDA_ARCH__ >= 900
  atomicAdd(&Global->Pair, make_float2(1, 2));
#endif
  __syncthreads();
  verifyTotals(Shared);
  verifyTotals(*Global);
  VERIFY(Global->Pair.x == 64 && Global->Pair.y == 128);
}

int main() {
  const float Nine = 9;
  OK(cudaMemcpyToSymbol(Weights, &Nine, sizeof Nine, 2 * sizeof Nine));
  Both += 1;
  RUN(variables<<<1, 4>>>());
  EXPECT_EQ(Both, 12);
  RUN(parameters<<<1, 9>>>('x',
                           {-3, {0, -1, -2, -3, -4, -5, -6, -7, -8}, 0.25}));
  RUN(generic<<<1, 32, 32 * sizeof(int)>>>(zeros<int>(32)));
  RUN(calls<<<1, 40>>>());
  int4 *Data = zeros<int4>(64);
  RUN(loads<<<1, 32>>>(Data));
  RUN(asyncCopies<<<1, 32>>>(Data));
  RUN(atomics<<<1, 64>>>(zeros<Totals>(1)));
  return verdict();
}
