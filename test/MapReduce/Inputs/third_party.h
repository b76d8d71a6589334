// As if it were found through -isystem.
#pragma once
#pragma GCC system_header

namespace vendor {

inline int tickets;

__host__ __device__ inline float magnitude(float value) {
  *reinterpret_cast<unsigned *>(&value) &= ~0u >> 1;
  return value;
}
__host__ __device__ inline int next() { return tickets++; }
__host__ __device__ inline int ticket() { return next(); }

} // namespace vendor

__device__ inline unsigned column() { return threadIdx.x; }
__device__ inline float squared(float value) { return value * value; }
