// The benchmark's kernels with strided accesses. Each is built twice.
#pragma once

#include <cuda_runtime.h>

namespace strided {

// The output is n by n, and k is the length of a sum.
using Launch = void (*)(int n, int k, const float *x, const float *y,
                        float *out, cudaStream_t stream);

struct Set {
  Launch product, rankUpdate, normalize, transpose;
};

// As written, and as rewritten.
extern const Set before, after;

} // namespace strided
