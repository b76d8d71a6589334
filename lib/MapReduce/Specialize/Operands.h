//===- Operands.h - What a tile can load, and from where --------*- C++ -*-===//
//
// A tile loads elements on behalf of other threads, so it needs their addresses
// outside the user's statements. A window's elements have no text of the
// user's, and an accessor that returns an element by value has no address. In
// both cases the address is rematerialized from the model's subscript.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_SPECIALIZE_OPERANDS_H
#define CULOOM_LIB_MAPREDUCE_SPECIALIZE_OPERANDS_H

#include "Plan/Plan.h"

namespace culoom {

/// The batched accesses of \p K's first shared loop, and then the other reads
/// that all iterations of that loop make, or if tiles \p MaySpeculate, that
/// some make.
std::vector<TileOperand> operandsOf(const Region &R, const Kernel &K,
                                    bool MaySpeculate = false);

/// The conditions in \p Guard that \p Given doesn't have.
std::vector<Poly> conjunctsBeyond(const Poly &Guard, const Poly &Given);

/// The expression in the kernel's own text that has the element's value: the
/// access, or the call of an accessor. Null if there is none.
const clang::Expr *siteOf(const Region &R, const Access &A);

bool isWritten(const Region &R, const Kernel &K, const Variable &Var);
/// Whether the iterations of the loop \p N take neighbouring elements in \p A.
bool isContiguous(const Access &A, const Node &N);
/// The loop of \p Loops along which \p K's stores are contiguous, or null.
const Node *storeDirection(const Region &R, const Kernel &K, const Nest &Loops);
/// Whether the header of the loop \p N gives the body more than its counter and
/// its induction variables. A tile drops the header.
bool needsHeader(const Region &R, const Node &N);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_SPECIALIZE_OPERANDS_H
