//===- Patterns.h - Ways to remove a carried dependence ---------*- C++ -*-===//
//
// Classification finds these patterns, and a kernel lists the patterns it uses.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_PLAN_PATTERNS_H
#define CULOOM_LIB_MAPREDUCE_PLAN_PATTERNS_H

#include "Plan/Nest.h"

namespace culoom {

/// A reduction variable. Each thread updates a private copy, and the copies are
/// combined after the loop.
struct Accumulator {
  /// How two copies are combined.
  enum Kind {
    Plain,     ///< By a commutative operator.
    Pick,      ///< The best candidate's values; ties go by position.
    Restart,   ///< As Pick, among the candidates after the last NaN.
    LastValue, ///< Whatever was assigned last.
    Fold,      ///< By an operation of the user's, in order.
  };

  Kind Method;
  AccessGroup Target;
  std::vector<const Update *> Updates = {};
  /// One access to each variable that is assigned along with the target, like
  /// the index of an argmax.
  AccessGroup Payload = {};
  /// The parallel loops around the updates. Their counters give an update's
  /// position.
  Nest Position = {};
  /// Speculated reads at a subscript from data, which the kernel makes only
  /// within these bounds of the array.
  std::vector<std::pair<const Access *, Interval>> Bounded = {};
  /// Run-time checks that keep the other speculated reads within their arrays.
  std::vector<Check> Checks = {};
  /// The structs of which each member is a scalar of its own, as in
  /// `++stats.count, stats.sum += x`.
  std::vector<const Variable *> Split = {};

  /// The members that lead from the variable of \p A, which is the target or a
  /// payload, to what is accumulated.
  llvm::ArrayRef<const clang::FieldDecl *> membersOf(const Access &A) const;
  /// Whether a thread's partial sum may overflow where the loop's sum doesn't.
  bool mayOverflow(const Update &Form) const;
  bool dependsOnOrder() const { return Method != Plain; }
  /// Whether each thread must take a contiguous run of the iterations.
  bool needsContiguousRuns() const {
    return Method == Restart || (Method == Fold && !Updates[0]->Commutes);
  }
};

/// Scalar promotion: an element that is loaded before a loop, kept in a
/// register, and stored after the loop.
struct PromotedScalar {
  AccessGroup Accesses;
  /// The conditions of the load and of the store.
  Poly IsTouched, IsWritten;
  /// Whether data decides if the element is written. It is then stored only if
  /// it has changed.
  bool MayStay = false;
};

/// A loop whose iterations read what earlier iterations have accumulated. It
/// runs twice: once for the updates alone, and once more, whole, with each
/// thread starting from the prefix before it.
struct Scan {
  /// The statements that the first run leaves out, and the statements of which
  /// it keeps only an update.
  std::vector<const clang::Stmt *> Omitted;
  std::vector<std::pair<const clang::Stmt *, const clang::Expr *>> Reduced;
  /// The updates of the form `a[i] = a[i - 1] + x`. Their accumulators' targets
  /// are the reads of `a[i - 1]`.
  std::vector<std::shared_ptr<const Update>> Recurrences;
  /// Whether an iteration may overwrite what an earlier iteration has read.
  bool IsInPlace = false;
  /// A compaction's stores that a warp gathers, and makes side by side.
  AccessGroup Staged = {};
};

/// An array that is updated with atomics. Each block has private bins where
/// they fit.
struct Histogram {
  AccessGroup Accesses;
  std::vector<const Update *> Updates;
  /// The user's update runs on this neutral value, which an atomic then
  /// combines into the element.
  Accumulator Bin = {};
};

/// Reads of an array that only later iterations overwrite. They go to a copy
/// from before the launch.
struct Snapshot {
  AccessGroup Reads;
  /// False for the sizes with which no iteration overwrites what another reads.
  Poly IsNeeded;
  /// The elements that one launch reads, if the host can tell.
  std::optional<Interval> Bounds = {};
};

/// Array privatization: memory that belongs to one team.
struct PrivateArray {
  enum Kind {
    Declared, ///< An array of the output's body.
    Borrowed, ///< An outer array that each output fills before reading it.
    Cached    ///< A row that several loops walk, if it fits on the chip.
  };

  Kind Holds;
  const Variable *Var;
  /// The first element, the number of elements, and that number's upper bound.
  Poly Start, Count, Most;
  /// Whether the copy needs first values, and whether it is written back.
  bool Loads = false, Stores = false;
  /// Arrays that are never live together have the same number.
  unsigned Storage = 0;
};

/// Whether \p A uses a register of \p Promotions in place of memory.
bool isPromoted(const Access &A, llvm::ArrayRef<PromotedScalar> Promotions);

/// Whether \p A touches the target or the payload of an accumulator.
bool isAccumulated(const Access &A, llvm::ArrayRef<Accumulator> Accumulators);

/// Whether \p A is an update of one of \p Histograms.
bool isAtomic(const Access &A, llvm::ArrayRef<Histogram> Histograms);

/// Whether any of \p Accumulators needs to know the order of the iterations.
bool dependOnOrder(llvm::ArrayRef<Accumulator> Accumulators);

/// Whether \p Arrays has a private copy of \p Var.
bool isPrivatized(const Variable &Var, llvm::ArrayRef<PrivateArray> Arrays);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_PLAN_PATTERNS_H
