//===- Rematerialize.h - Computing a value somewhere else -------*- C++ -*-===//
//
// A kernel evaluates bounds and addresses away from where the user wrote them:
// before a nest, in a batch of loads, or in a tile's loader. It either copies
// the user's expression, with local variables replaced by their initializers,
// or prints the model's polynomial. These predicates say when the result has
// the same value.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_PLAN_REMATERIALIZE_H
#define CULOOM_LIB_MAPREDUCE_PLAN_REMATERIALIZE_H

#include "Plan/Kernel.h"

namespace culoom {

/// The initializer that a mention of \p Var can be replaced by, or null.
const clang::Expr *initializerOf(const Variable &Var);

/// Whether \p E, once the variables that \p Scope declares are replaced by
/// their initializers, means the same at the start of \p Scope, where only the
/// counters of \p Given are known. If \p E is an element, only its address is
/// wanted. \p E may read other elements only if \p MayLoad.
bool isMovable(const Region &R, const clang::Expr &E, const Node &Scope,
               const Nest &Given, bool MayLoad = false);

/// Whether all of the header of the loop \p N can move to the start of
/// \p Scope.
bool hasMovableHeader(const Region &R, const Node &N, const Node &Scope,
                      bool MayLoad);

/// Whether a kernel can compute \p Value from fields and counters.
bool isSpellable(const Poly &Value);

/// Whether a tile's loader can compute \p Value, and cheaply: it has only the
/// counters that \p K uses, and divides only by powers of two.
bool isSpellableInTile(const Region &R, const Kernel &K, const Poly &Value);

/// Whether a declaration in \p Scope may hide a name in \p Value where \p Read
/// stands.
bool isHidden(const Region &R, const Node &Scope, const Poly &Value,
              const Access &Read);

/// Turns the divisions of \p Value, which is spellable in a tile, into shifts.
/// The device divides the runtime's 128-bit integers in a long loop, even by 2.
Poly withShifts(Algebra &Math, const Poly &Value);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_PLAN_REMATERIALIZE_H
