//===- Matchers.h - The shapes that are specialized -------------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_SPECIALIZE_MATCHERS_H
#define CULOOM_LIB_MAPREDUCE_SPECIALIZE_MATCHERS_H

#include "Plan/Plan.h"

namespace culoom {

/// Each takes a kernel that tiles can run at all, and returns nothing if it has
/// another shape.
std::optional<Contraction> matchContraction(const Plan &P, const Kernel &K);
std::optional<Stencil> matchStencil(const Plan &P, const Kernel &K);
std::optional<Permutation> matchPermutation(const Region &R, const Kernel &K);

/// Takes any kernel, and matches its nest as it is written.
std::optional<Contraction> matchReshapedContraction(const Plan &P,
                                                    const Kernel &K);
/// Finds the operands and the rest of \p Found, whose sections are known. The
/// one shared loop of \p K is its inner loops.
bool completeContraction(const Plan &P, const Kernel &K, Contraction &Found);

/// The window that saves \p K the most loads, if one saves enough. \p Outputs
/// are the outermost loops of the kernel's perfect nest.
std::optional<Window> findWindow(const Region &R, const Kernel &K,
                                 const Nest &Outputs);

/// Finds whether \p Found is a sum, which blocks may share, and which tensor
/// cores or cuBLAS may compute.
void classifySum(const Plan &P, const Kernel &K, Contraction &Found);

/// Finds the arrays that are worth a transposed copy, which kernels then share.
void findTransposedCopies(Plan &P);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_SPECIALIZE_MATCHERS_H
