//===- Prelude.cpp - What nvcc knows, and Clang doesn't -------------------===//
//
// Clang replaces the toolkit's implicit headers with its own, which lag behind.
// Only declarations are needed, since nothing is compiled.
// test/Driver/toolkit.test finds what is missing.
//
//===----------------------------------------------------------------------===//

#include "Parse/Prelude.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;

StringRef culoom::driver::prelude() {
  return R"cpp(
#pragma clang system_header
#include <assert.h>
#include <ctype.h>
#include <new>
#include <stdio.h>
#include <time.h>

// For the host too.
#define CULOOM_MIN_MAX(Result, Left, Right)                                    \
  __host__ Result min(Left, Right);                                            \
  __host__ Result max(Left, Right);
#define CULOOM_INTEGERS(Signed, Unsigned)                                      \
  CULOOM_MIN_MAX(Signed, Signed, Signed)                                       \
  CULOOM_MIN_MAX(Unsigned, Unsigned, Unsigned)                                 \
  CULOOM_MIN_MAX(Unsigned, Signed, Unsigned)                                   \
  CULOOM_MIN_MAX(Unsigned, Unsigned, Signed)
CULOOM_INTEGERS(int, unsigned)
CULOOM_INTEGERS(long, unsigned long)
CULOOM_INTEGERS(long long, unsigned long long)
CULOOM_MIN_MAX(float, float, float)
CULOOM_MIN_MAX(double, double, double)
CULOOM_MIN_MAX(double, float, double)
CULOOM_MIN_MAX(double, double, float)
#define CULOOM_PAIR(Prefix, Type)                                              \
  __host__ Type Prefix##min(Type, Type), Prefix##max(Type, Type);
CULOOM_PAIR(u, unsigned)
CULOOM_PAIR(ll, long long)
CULOOM_PAIR(ull, unsigned long long)
__host__ float rsqrtf(float), rsqrt(float), sinpif(float), cospif(float);
__host__ float erfinvf(float), normcdff(float);
__host__ double rsqrt(double), sinpi(double), cospi(double);
__host__ double erfinv(double), normcdf(double);
__host__ void sincos(float, float *, float *);
__host__ unsigned short __nv_bswap16(unsigned short);
__host__ unsigned __nv_bswap32(unsigned);
__host__ unsigned long long __nv_bswap64(unsigned long long);
#define CULOOM_DPX(Name, Kind, Type, ...)                                      \
  __host__ Type __viadd##Name##Kind(Type, Type, Type),                         \
      __vi##Name##3##Kind(Type, Type, Type), __VA_ARGS__;
#define CULOOM_ALL_DPX(Name)                                                   \
  CULOOM_DPX(Name, _s32, int, __vib##Name##_s32(int, int, bool *))             \
  CULOOM_DPX(Name, _s32_relu, int, __vi##Name##_s32_relu(int, int))            \
  CULOOM_DPX(Name, _u32, unsigned,                                             \
             __vib##Name##_u32(unsigned, unsigned, bool *))                    \
  CULOOM_DPX(Name, _s16x2, unsigned,                                           \
             __vib##Name##_s16x2(unsigned, unsigned, bool *, bool *))          \
  CULOOM_DPX(Name, _s16x2_relu, unsigned,                                      \
             __vi##Name##_s16x2_relu(unsigned, unsigned))                      \
  CULOOM_DPX(Name, _u16x2, unsigned,                                           \
             __vib##Name##_u16x2(unsigned, unsigned, bool *, bool *))
CULOOM_ALL_DPX(max)
CULOOM_ALL_DPX(min)

// Cache hints. Clang has some of them, for some types.
template <class Type> struct __culoom_same {
  typedef Type type;
};
#define CULOOM_HINTS(Load, Store)                                              \
  template <class Type> __device__ Type Load(const Type *);                    \
  template <class Type>                                                        \
  __device__ void Store(Type *, typename __culoom_same<Type>::type);
CULOOM_HINTS(__ldca, __stwb)
CULOOM_HINTS(__ldcg, __stcg)
CULOOM_HINTS(__ldcs, __stcs)
CULOOM_HINTS(__ldcv, __stwt)
CULOOM_HINTS(__ldlu, __stwt)

__device__ float __tanhf(float);
__device__ int __signbit(double);
__device__ void *__nv_aligned_device_malloc(size_t, size_t);
#define CULOOM_PACKED(Mode)                                                    \
  __device__ float2 __fadd2_##Mode(float2, float2),                            \
      __fmul2_##Mode(float2, float2), __ffma2_##Mode(float2, float2, float2);
CULOOM_PACKED(rn)
CULOOM_PACKED(rz)
CULOOM_PACKED(ru)
CULOOM_PACKED(rd)

// Atomics on 16 bytes.
template <class Type, bool = sizeof(Type) == 16> struct __culoom_wide {};
template <class Type> struct __culoom_wide<Type, true> {
  typedef Type type;
};
#define CULOOM_WIDE(Scope)                                                     \
  template <class Type>                                                        \
  __device__ typename __culoom_wide<Type>::type atomicCAS##Scope(Type *, Type, \
                                                                 Type);        \
  template <class Type>                                                        \
  __device__ typename __culoom_wide<Type>::type atomicExch##Scope(Type *, Type);
CULOOM_WIDE()
CULOOM_WIDE(_block)
CULOOM_WIDE(_system)

// Built into nvcc.
enum __culoom_order {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum __culoom_scope {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define CULOOM_ATOMIC(Result, Name)                                            \
  template <class Type, class... Others>                                       \
  __device__ Result __nv_atomic_##Name(Type *, Others...);
#define CULOOM_UPDATE(Name)                                                    \
  CULOOM_ATOMIC(void, Name) CULOOM_ATOMIC(Type, fetch_##Name)
CULOOM_UPDATE(add)
CULOOM_UPDATE(sub)
CULOOM_UPDATE(and)
CULOOM_UPDATE(or)
CULOOM_UPDATE(xor)
CULOOM_UPDATE(min)
CULOOM_UPDATE(max)
CULOOM_ATOMIC(void, load)
CULOOM_ATOMIC(Type, load_n)
CULOOM_ATOMIC(void, store)
CULOOM_ATOMIC(void, store_n)
CULOOM_ATOMIC(void, exchange)
CULOOM_ATOMIC(Type, exchange_n)
CULOOM_ATOMIC(bool, compare_exchange)
CULOOM_ATOMIC(bool, compare_exchange_n)
__device__ void __nv_atomic_thread_fence(int, int = __NV_THREAD_SCOPE_SYSTEM);
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

// nvcc lets device code name a host function where it isn't evaluated.
namespace std {
template <class Type> __device__ Type &&declval() noexcept;
}
)cpp";
}

void culoom::driver::allowInSharedMemory(TagDecl &Defined) {
  auto *Class = dyn_cast<CXXRecordDecl>(&Defined);
  if (!Class || !Class->getIdentifier() ||
      !llvm::is_contained({"barrier", "pipeline_shared_state"},
                          Class->getName()) ||
      !isLibrary(*Class))
    return;
  for (CXXConstructorDecl *Each : Class->ctors())
    if (Each->isDefaultConstructor())
      Each->setTrivial(true);
  if (CXXDestructorDecl *Destructor = Class->getDestructor())
    Destructor->setTrivial(true);
}
