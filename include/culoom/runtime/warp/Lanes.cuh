//===- Lanes.cuh - The lanes that shuffle together ------------------------===//

#ifndef CULOOM_RUNTIME_WARP_LANES_CUH
#define CULOOM_RUNTIME_WARP_LANES_CUH

#include <cstdio>
#include <type_traits>

namespace culoom::regs {

/// How a reader's lane relates to the holder's.
enum class Via { Index, Up, Down, Xor };

/// A block of this shape, in which each aligned group of \p Together lanes
/// reaches every shuffle.
template <int SizeX, int SizeY, int SizeZ, int Together> struct Lanes {
  static constexpr unsigned Threads = SizeX * SizeY * SizeZ;

  static __device__ __forceinline__ unsigned rank() {
    const unsigned Along = threadIdx.x;
    __builtin_assume(Along < SizeX);
    return Along + (SizeY > 1 ? threadIdx.y * SizeX : 0) +
           (SizeZ > 1 ? threadIdx.z * SizeX * SizeY : 0);
  }

  static __device__ __forceinline__ unsigned mask() {
    const unsigned Group = (~0U >> (32 - Together))
                           << (rank() % 32 / Together * Together);
    if constexpr (Threads % Together == 0)
      return Group;
    else
      return rank() / 32 < Threads / 32 ? Group
                                        : Group & ~(~0U << Threads % 32);
  }

  static __device__ __forceinline__ bool any(bool Holds) {
    return __any_sync(mask(), Holds);
  }
  static __device__ __forceinline__ void sync() { __syncwarp(mask()); }

  /// \p Word as lane \p Source of this group of \p Width has it.
  template <Via Pattern, int Width>
  static __device__ __forceinline__ unsigned shuffle(unsigned Word,
                                                     int Source) {
    const int Own = int(rank() % Width);
    if constexpr (Pattern == Via::Up)
      return __shfl_up_sync(mask(), Word, (Own - Source) & (Width - 1), Width);
    else if constexpr (Pattern == Via::Down)
      return __shfl_down_sync(mask(), Word, (Source - Own) & (Width - 1),
                              Width);
    else if constexpr (Pattern == Via::Xor)
      return __shfl_xor_sync(mask(), Word, (Source ^ Own) & (Width - 1), Width);
    else
      return __shfl_sync(mask(), Word, Source, Width);
  }

  /// The lanes of this group of \p Width whose \p Target is this lane.
  template <int Width>
  static __device__ __forceinline__ unsigned senders(bool Sends, int Target) {
    unsigned Found = __ballot_sync(mask(), Sends);
#pragma unroll
    for (int Bit = 1; Bit < Width; Bit *= 2) {
      const unsigned Set = __ballot_sync(mask(), Target & Bit);
      Found &= rank() & Bit ? Set : ~Set;
    }
    return (Found >> (rank() % 32 / Width * Width)) & (~0U >> (32 - Width));
  }
};

__device__ __forceinline__ bool blockIs(unsigned SizeX, unsigned SizeY = 1,
                                        unsigned SizeZ = 1) {
  return blockDim.x == SizeX && blockDim.y == SizeY && blockDim.z == SizeZ;
}

__device__ __forceinline__ bool blockIsWholeWarps(unsigned Most) {
  return blockDim.x % 32 == 0 && blockDim.x <= Most &&
         blockDim.y * blockDim.z == 1;
}
__device__ __forceinline__ bool isGroupWidth(long long Width) {
  return Width >= 1 && Width <= 32 && !(Width & (Width - 1));
}

/// \p Complain prints without arguments, which would need a stack frame.
template <class Function>
__device__ __forceinline__ void requireBlock(bool Holds, Function Complain) {
  if (Holds)
    return;
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0)
    Complain();
  __syncthreads();
  __trap();
}

/// A proxy, such as Thrust's reference, must be read while its lane is active.
template <class Result, bool = std::is_default_constructible_v<Result>>
struct Unproxied {
  using Type = Result;
};
template <class Proxy> struct Unproxied<Proxy, false> {
  using Type = std::remove_cv_t<typename Proxy::value_type>;
};

/// What \p Compute gives, or in a lane that is only along for the shuffles, an
/// empty value.
template <class Function>
__device__ __forceinline__ auto when(bool IsActive, Function Compute) {
  using Value = typename Unproxied<decltype(Compute())>::Type;
  return IsActive ? Value(Compute()) : Value();
}

/// The element's size, and then each extent. An unknown extent is 0.
template <class Array, int Bytes, int... Extents>
inline constexpr bool HasShape = sizeof(Array) == Bytes;
template <class Array, int Bytes, int First, int... Rest>
inline constexpr bool HasShape<Array, Bytes, First, Rest...> =
    std::extent_v<Array> == First &&
    HasShape<std::remove_extent_t<Array>, Bytes, Rest...>;

} // namespace culoom::regs

#endif // CULOOM_RUNTIME_WARP_LANES_CUH
