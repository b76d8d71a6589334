//===- Survey.h - Whether a kernel's threads depend on each other ---------===//
//
// In: the AST of one instantiation. Out: the remedies that its code rules out.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_COALESCE_ANALYSIS_SURVEY_H
#define CULOOM_LIB_COALESCE_ANALYSIS_SURVEY_H

#include "Obstacle.h"
#include "culoom/Edit/MacroRecord.h"
#include "clang/AST/Decl.h"
#include "llvm/ADT/SetVector.h"

namespace culoom::coalesce {

/// The built-in variables that say where a thread is.
enum class Coordinate { BlockDim, BlockIdx, GridDim, ThreadIdx };
inline constexpr llvm::StringRef CoordinateNames[] = {"blockDim", "blockIdx",
                                                      "gridDim", "threadIdx"};

/// What a kernel and all that it calls do, besides touching global memory.
struct Survey {
  /// What rules out: any clone; giving threads to other warps; keeping stores
  /// in a tile or a copy for later; and code in which lanes diverge.
  Obstacle NoClone, NoMoves, NoDelays, NoBranches;
  bool HasBarrier = false, HasAtomics = false;
  /// Whether it prints or allocates, so that a second run would show.
  bool ReachesOutside = false;
  /// The outcomes of the conditionals that chose its code.
  std::set<std::string> Pins;
  /// Whether a thread may return before a barrier or a shuffle that others
  /// reach.
  bool ReturnsEarly = false;
  int64_t SharedBytes = 0;
  llvm::SetVector<const clang::FunctionDecl *> Functions;
  /// The functions that depend on a coordinate, even through calls, each with
  /// the coordinates that its own text names.
  std::map<const clang::FunctionDecl *, std::set<Coordinate>> Coordinates;
};
/// A clone would stand at \p Place.
Survey survey(const clang::FunctionDecl &Kernel, const MacroRecord &Macros,
              clang::SourceLocation Place);

} // namespace culoom::coalesce

#endif // CULOOM_LIB_COALESCE_ANALYSIS_SURVEY_H
