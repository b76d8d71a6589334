//===- Planner.h - From a loop nest to a kernel -----------------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_PLANNER_H
#define CULOOM_LIB_MAPREDUCE_PLANNER_H

#include "Plan.h"
#include "culoom/Analysis/Syntax.h"

namespace culoom {

/// The clauses that steer planning.
struct Policy {
  bool IsOrdered = false, IsInTemplate = false;
  /// The loops whose iterations are asserted not to conflict.
  std::vector<const Loop *> Independent;
  std::string Schedule;
};

/// Loops that are directly inside one another, with nothing but declarations
/// between them, and whose bounds don't depend on each other.
struct Chain {
  Nest Loops;
  /// For each loop, the declarations in its body before the next loop.
  std::vector<std::vector<const Node *>> Preludes;

  const Node &body() const { return Loops.back()->Children[0]; }
};

/// Which of some loops can run in parallel, and on what terms.
struct Division {
  Nest Parallel, InOrder;
  std::vector<Accumulator> Accumulators;
  std::vector<Check> Checks;
  /// Why the first loop in InOrder is there.
  std::optional<Message> Obstacle;
};

class Planner {
public:
  Planner(const Region &R, Queries &Ask, Policy Rules)
      : R(R), Ask(Ask), Rules(std::move(Rules)) {}

  /// Plans the loop \p Top as one kernel, and adds to \p Checks what that
  /// needs. If it can't be one, says why.
  std::optional<Kernel> plan(const Node &Top, std::vector<Check> &Checks,
                             Message &Obstacle);

  /// Whether \p K is right even if two of its arrays are one.
  bool toleratesAlias(const Kernel &K, const Variable &First,
                      const Variable &Second);

private:
  // Nests.cpp
  std::optional<Message> whyNotShareable(const Node &N) const;
  Chain chainAt(const Node &Top) const;
  bool isSinkable(const Node &Statement, const Node &Top) const;
  bool isMovable(const clang::Expr &E, const Node &Scope, const Nest &Given,
                 bool MayLoad = false) const;
  bool hasMovableHeader(const Node &N, const Node &Scope, bool MayLoad) const;
  void orderByStride(Nest &Loops, const Node &Scope) const;

  // Parallelism.cpp
  Division divide(const Nest &Loops, const Node &Scope, const Nest &Around,
                  llvm::ArrayRef<Cell> Cells,
                  llvm::ArrayRef<Accumulator> Outer);
  std::optional<Message> accumulate(const Slot &Target, const Node &Scope,
                                    llvm::ArrayRef<Slot> Others,
                                    Accumulator &Result) const;
  std::optional<Message> conflictIn(const Node &Across, const Node &Scope,
                                    const Nest &Same,
                                    llvm::ArrayRef<Cell> Cells,
                                    std::vector<Check> &Checks);
  std::vector<Cell> cellsOf(const Node &Top, const Nest &Outputs,
                            llvm::ArrayRef<const Node *> WrittenIn,
                            std::vector<Check> &Checks);
  bool isAlone(const Slot &Group, const Node &Within, const Node &Scope,
               const Nest &Same, std::vector<Check> &Checks);

  // Streams.cpp
  void findStreams(const Kernel &K, SharedLoop &Shared,
                   std::vector<Check> &Checks);
  bool chooseTeams(Kernel &K) const;

  // Kernels.cpp
  bool shareRest(Kernel &K, const Chain &Whole, const Division &Outer,
                 std::vector<Check> &Checks);
  bool shareInnerLoops(Kernel &K, const Chain &Whole,
                       std::vector<Check> &Checks);
  void shareAll(Kernel &K, const Chain &Whole, const Division &Outer);
  bool assignRunners(Kernel &K, std::vector<Check> &Checks);
  bool placeTotals(Kernel &K) const;
  bool isShort(const Nest &Loops) const;

  const Region &R;
  Queries &Ask;
  Policy Rules;
  /// The cells that the kernel being planned keeps for all its outputs.
  std::vector<Cell> Promoted;
  /// The checks that the kernels so far need.
  std::vector<Check> Made;
};

/// Works out what is to be copied and checked of each array, once the kernels
/// are planned.
void describeArrays(Plan &P, const Directive &D, Queries &Ask, Planner &Nests,
                    std::vector<Message> &Messages);

/// Groups \p Accesses by what they touch.
std::vector<Slot> slotsOf(llvm::ArrayRef<const Access *> Accesses);

/// How far \p A moves in one iteration of \p L, if that is fixed.
std::optional<Poly> stepOf(const Access &A, const Loop &L);

/// Whether a kernel can compute \p Value from fields and counters.
bool isSpellable(const Poly &Value);

bool hasArrayAccess(llvm::ArrayRef<Access> Accesses);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_PLANNER_H
