//===- KernelRegion.h - The model of a kernel -------------------*- C++ -*-===//
//
// A kernel's model is a Region that one thread runs, with the thread's indices
// as atoms. Offsets are in bytes, since kernels cast their pointers. It has no
// Assumptions: what the builder can't follow is an unknown value, or an access
// to KernelRegion::Memory.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_MODEL_KERNELREGION_H
#define CULOOM_MODEL_KERNELREGION_H

#include "culoom/Model/Region.h"
#include "llvm/ADT/DenseMap.h"
#include <array>

namespace culoom {

struct BlockShape {
  unsigned X = 1, Y = 1, Z = 1;

  unsigned threads() const { return X * Y * Z; }
  std::array<unsigned, 3> sizes() const { return {X, Y, Z}; }
  bool operator==(const BlockShape &) const = default;
};
/// For a model of the whole grid, in which the launch's sizes are invariants.
inline constexpr BlockShape AnyShape{0, 0, 0};

/// A place where threads wait for each other.
struct Barrier {
  enum Kind {
    Plain,     ///< It only waits, and orders memory.
    Collective ///< It has a result too, like a shuffle or a vote.
  };

  const clang::Stmt *Source;
  Kind Does;
  bool IsBlockWide;
  /// The lanes that take part, or -1 for all.
  Poly Mask;
  /// The number of accesses before it.
  unsigned Order;
  std::vector<const Loop *> Loops;
};

/// One evaluation of the condition of an `if` or a loop.
struct BranchTest {
  const clang::Stmt *Source;
  Poly Condition;
};

/// One execution of a statement, which may be in a called function.
struct StatementInstance {
  const clang::Stmt *Source;
  Poly Guard;
  unsigned Begin, End;
  bool IsInLoop;
};

/// Where a constant that the model keeps by name was written.
struct NamedConstant {
  const clang::Expr *Source;
  /// The function in which its spelling has a meaning, or null for any.
  const clang::FunctionDecl *Scope;
};

/// A kernel's parameter, and the value that a model takes it to have.
using FixedArgument = std::pair<const clang::ParmVarDecl *, int>;

struct KernelRegion : Region {
  BlockShape Shape;
  FixedArgument Fixed = {};
  /// Whether the code names the y or the z of a block or of a thread in it.
  bool NamesOtherAxes = false;
  /// `threadIdx` and `blockIdx`, for x, y and z.
  std::array<const Atom *, 3> Thread = {}, Block = {};
  /// Stands for any memory that the model can't name.
  Variable *Memory = nullptr;
  /// These three lists are in the order of execution. An unrolled loop has
  /// entries for each iteration.
  std::vector<Barrier> Barriers;
  std::vector<BranchTest> Tests;
  std::vector<StatementInstance> Instances;
  llvm::DenseMap<const Atom *, NamedConstant> Constants;
};

} // namespace culoom

#endif // CULOOM_MODEL_KERNELREGION_H
