//===- Speculation.h - Work that the loop would not do ----------*- C++ -*-===//
//
// A kernel evaluates some of the user's code where the loop wouldn't:
//
//   for (g < groups) for (j < n / groups)   an inner bound, before any trip
//   ok = ok && alive[link[i]];              an operand, by a thread whose own
//                                           copy of `ok` is still true
//   if (x > top) { top = x; y = f(i); }     a payload, likewise
//
// These queries find what such code could do besides giving a value.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_CLASSIFY_SPECULATION_H
#define CULOOM_LIB_MAPREDUCE_CLASSIFY_SPECULATION_H

#include "Classify/Classify.h"
#include "Plan/Kernel.h"

namespace culoom {

/// Whether \p E might trap, assert or never end, with the initializers of the
/// region's variables in place of their names.
bool mayFault(const Region &R, const clang::Expr *E);
/// The same for the start, the bound and the step of a counted loop.
bool mayFault(const Region &R, const Loop &L);

/// Makes it harmless to run the updates of \p Result on a thread's own copy, by
/// adding to its bounded reads and checks. Returns the hazard that is left, if
/// the policy forbids it.
std::optional<Obstacle> confineUpdates(Classification &Nests,
                                       Accumulator &Result);

/// Why the element of \p Group, which only a test of data may lead to, can't be
/// loaded before \p Top.
std::optional<Obstacle> whyNotHoisted(const Region &R, const AccessGroup &Group,
                                      const Node &Top);

/// Whether the statements between \p K's shared loops are harmless in a thread
/// that has taken no part in those loops.
bool toleratesIdleThreads(const Region &R, const Kernel &K);

/// Whether \p N may fail an assertion or never end. Unless \p IsWhole, its
/// children don't count.
bool mayHaveHazard(const Region &R, const Node &N, bool IsWhole);

/// Whether data picks \p A's element: in its subscript, or by the bounds of a
/// loop from the access numbered \p Since on.
bool isPickedByData(const Region &R, const Access &A, unsigned Since);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_CLASSIFY_SPECULATION_H
