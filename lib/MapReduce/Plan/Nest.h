//===- Nest.h - Small queries on loops and accesses -------------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_PLAN_NEST_H
#define CULOOM_LIB_MAPREDUCE_PLAN_NEST_H

#include "culoom/Analysis/Dependence.h"

namespace culoom {

/// Loop nodes, outermost first.
using Nest = std::vector<const Node *>;
/// Accesses to one scalar, or to one element.
using AccessGroup = std::vector<const Access *>;

/// The loops of \p First, followed by the loops of \p Second.
std::vector<const Loop *> loopsOf(const Nest &First, const Nest &Second = {});

/// Whether \p Var is a counter or an induction variable of \p Loops, and so
/// known from the iteration.
bool isCounted(const Variable *Var, const Nest &Loops);

/// The number of iterations, if it is a constant in this build.
std::optional<Integer> constantTrips(const Region &R, const Loop &L);
std::optional<Integer> constantTrips(const Region &R, const Nest &Loops);

/// How far \p A moves in one iteration of \p L, if that is fixed.
std::optional<Poly> stepOf(const Access &A, const Loop &L);

/// The number of iterations of \p L, if that is positive.
Poly tripCount(const Region &R, const Loop &L);
/// \p Value in the first iteration of \p L.
Poly atFirstTrip(const Region &R, const Poly &Value, const Loop &L);
/// \p Value, with each named constant as it is in this build.
Poly withValues(const Region &R, const Poly &Value);
bool variesIn(const Poly &Value, const Nest &Loops);

/// Whether \p N is a loop, or has one in its own text.
bool holdsLoop(const Node &N);

uint64_t sizeInBytes(const Region &R, clang::QualType Type);

/// Whether \p N has a `break` or a `continue` for a loop around it.
bool jumpsOut(const Node &N);

/// Whether \p N is a fused nest, or is inside a fused nest.
bool isFused(const Node &N);

/// Whether a distributed or a fused nest starts inside \p N.
bool holdsRestructured(const Node &N);

/// Whether the header of the loop \p N assigns only its counter.
bool hasPureHeader(const Region &R, const Node &N);

/// Whether \p Scope declares \p Var, which an access in \p Scope names.
bool isPrivateTo(const Variable &Var, const Node &Scope);

bool isWrittenIn(const Region &R, const Variable &Var, const Node &N);

AccessGroup accessesTo(const Region &R, const Variable &Var, const Node &N);

/// Whether some array is accessed in both statements.
bool shareArrays(const Region &R, const Node &First, const Node &Second);

/// The accesses of \p N that are in none of its children: a loop's header, a
/// branch's test, or all of a plain statement.
AccessGroup ownAccesses(const Region &R, const Node &N);

/// The arrays that called functions declare don't count.
bool hasArrayAccess(llvm::ArrayRef<Access> Accesses);

bool hasWrite(llvm::ArrayRef<const Access *> Accesses);
AccessGroup writesOf(llvm::ArrayRef<const Access *> Accesses);

/// Groups \p Accesses by the scalar or the element that they touch.
std::vector<AccessGroup> groupsOf(llvm::ArrayRef<const Access *> Accesses);

/// One access for each set of \p Accesses that a dependence test can't tell
/// apart. A write stands for the reads of its set.
std::vector<Access> distinct(llvm::ArrayRef<const Access *> Accesses);

/// Appends the checks of \p More that \p Into doesn't have yet.
void addChecks(std::vector<Check> &Into, llvm::ArrayRef<Check> More);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_PLAN_NEST_H
