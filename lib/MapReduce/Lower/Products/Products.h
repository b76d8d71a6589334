//===- Products.h - Products that are written so that no tile fits *- C++
//-*-===//
//
// Each transformation takes the outermost loop of a nest, and gives the plain
// nest that has the same effect.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_PRODUCTS_PRODUCTS_H
#define CULOOM_LIB_MAPREDUCE_LOWER_PRODUCTS_PRODUCTS_H

#include "Lower/Dependences/Candidate.h"

namespace culoom {

Transformation mergeBlocks, unjam, uncollapse, separateReductions;

/// The loops inside one another from \p Top on, with only declarations between,
/// whatever their bounds.
Nest loopsFrom(const Node &Top);

/// Whether \p N is a `for` with a header that only counts up to a bound, and no
/// jump leaves it.
bool countsUp(const Node &N, bool MayReachBound = false);

/// `for (Type Counter = First; Counter < Bound; ++Counter)`, in the place of
/// the header of \p N.
std::string headerFor(const Node &N, const std::string &Type,
                      const std::string &Counter, const std::string &First,
                      const std::string &Bound);

/// Whether \p Scope has a long loop with two reads, which \p Differ in the
/// outputs that they follow.
bool holdsProduct(const Region &R, const Node &Scope,
                  llvm::function_ref<bool(const Poly &, const Poly &)> Differ);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_PRODUCTS_PRODUCTS_H
