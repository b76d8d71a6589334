//===- Steps.h - The source-level steps -------------------------*- C++ -*-===//
//
// Each has a file of its own, which opens with an example.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_STEPS_H
#define CULOOM_LIB_MAPREDUCE_LOWER_STEPS_H

#include "Lower/Lowering.h"

namespace culoom {

// In Inline/.
LoweringStep inlineCallableUsers, inlineCalls;

LoweringStep resolveConstexprIfs, nameBindings, expandRange, bindIterators,
    lowerAlgorithms, wrapDeclaration, lowerIterators, normalizeLoops,
    lowerAppends, splitTests, seedExtrema, lowerSearches, joinNeighbours,
    removeGotos;

// In Dependences/.
LoweringStep exposeParallelism;

/// Whether \p Loop is a lowered search.
bool isSearch(const clang::Stmt &Loop);
/// Whether \p Loop is one that a step has put around its kernels.
bool isScaffolding(const clang::Stmt &Loop);

/// Whether \p S adds one element to the end of a vector or a string.
bool isAppend(const clang::Stmt &S);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_STEPS_H
