//===- Transfers.h - What the runtime is told of the arrays -----*- C++ -*-===//
//
// From this description the runtime copies the arrays that the device can't
// reach, and checks that arrays which must be distinct don't overlap.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_PLAN_TRANSFERS_H
#define CULOOM_LIB_MAPREDUCE_PLAN_TRANSFERS_H

#include "Plan/Inspector.h"
#include "culoom/Analysis/Dependence.h"

namespace culoom {

/// A captured array, and the elements that the region touches.
struct ArrayUse {
  /// What is copied if the device can't reach the array.
  enum Copies { None, In, InAndBack, Back };

  const Variable *Var;
  /// Whether a clause or the array's type says that it is in device memory.
  bool IsOnDevice = false;
  /// Whether Touched comes from an `extent` clause.
  bool HasExtent = false;
  /// Unbounded only where no inspector finds what the boxes leave out.
  Footprint Touched = {};
  /// Whether an inspector does, and whether any of those accesses writes.
  bool IsInspected = false, WritesByData = false;
  /// If the array is a table: its rows, and the bounds of the subscripts within
  /// a row.
  const Variable *Rows = nullptr;
  Interval Columns = {};
  /// For a table of pointers that may need copies of its rows: an access to
  /// them that no inspector lists.
  const Access *UnboundedRow = nullptr;

  Copies copies() const;
  /// Whether it is a table of vectors or strings, which know their sizes.
  bool holdsContainers() const;
  /// Whether the region may write an element, and an element of a row.
  bool isWritten() const;
  bool writesRows() const;
};

struct Transfers {
  /// In the order of the model's variables.
  std::vector<ArrayUse> Arrays;
  /// Each comes after those that bound the arrays which it reads.
  std::vector<Inspector> Inspectors;
  /// The pairs that may be the same array, as in `y[i] = f(x[i])` in place. Any
  /// other overlap with a written array makes the region run in order.
  std::vector<std::pair<const Variable *, const Variable *>> AllowedAliases;

  /// 1 or -1 if the region is one loop that moves through each array by that
  /// step, and reads its inputs before it stores. An input may then overlap an
  /// output that trails it.
  int Direction = 0;

  bool mayAlias(const Variable *First, const Variable *Second) const;
};

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_PLAN_TRANSFERS_H
