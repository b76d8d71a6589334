//===- Dependence.h - Dependence analysis -----------------------*- C++ -*-===//
//
// In: a region. Out: whether two accesses may touch one element, which elements
// an array's accesses touch, and the run-time checks on which the answers rest.
//
// `a[i * n + j]` isn't affine. So a subscript is first delinearized into an
// index for each stride, here (i, j) for (n, 1), and isl reasons about the
// indices. That different index tuples are different elements is then checked
// at run time.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_ANALYSIS_DEPENDENCE_H
#define CULOOM_ANALYSIS_DEPENDENCE_H

#include "culoom/Analysis/Footprint.h"
#include "culoom/Analysis/Interval.h"

namespace culoom {

/// A run-time check. If it fails before the first launch, the region runs in
/// order.
struct Check {
  Poly Holds;
  /// What a failure means, for the trace.
  std::string Otherwise;
  /// Whether it only says that different indices are different elements.
  bool IsOfStrides = false;

  bool operator==(const Check &) const = default;
};

/// Whether two accesses may touch the same element.
struct DependenceResult {
  bool IsPossible;
  /// The checks on which a proof of independence rests.
  std::vector<Check> Checks = {};
};

/// A loop-carried dependence: a write, and an access that may touch the same
/// element in another iteration.
struct CarriedDependence {
  const Access *Write, *Other;
};

class Delinearizer;
class Solver;

class DependenceAnalysis {
public:
  /// No iteration of an \p Independent loop touches an element of a captured
  /// array that another iteration writes.
  explicit DependenceAnalysis(const Region &R,
                              llvm::ArrayRef<const Loop *> Independent = {});
  ~DependenceAnalysis();

  /// Whether \p First and \p Second may touch one element within one run of
  /// \p Scope. The direction vector has `=` for each of the \p Same loops. A
  /// loop \p Across has `<` or `>`, or with \p IsOrdered only `<`.
  DependenceResult mayDepend(const Access &First, const Access &Second,
                             const Node &Scope,
                             llvm::ArrayRef<const Loop *> Same,
                             const Loop *Across, bool IsOrdered = false);

  /// Whether \p Second, in a later iteration of \p Across, may touch an element
  /// of \p First at a lower value of \p Time.
  DependenceResult mayRunBackwards(const Access &First, const Access &Second,
                                   const Node &Scope, const Loop &Across,
                                   const Poly &Time);

  /// The first dependence among \p Accesses that \p Across carries. If there is
  /// none, adds the checks that the proof needs to \p Checks.
  std::optional<CarriedDependence>
  findCarried(llvm::ArrayRef<Access> Accesses, const Node &Scope,
              llvm::ArrayRef<const Loop *> Same, const Loop &Across,
              std::vector<Check> &Checks);

  /// Whether \p Write writes every element that \p Read reads, in the same
  /// iteration of their common loops: the test for array privatization.
  bool covers(const Access &Write, const Access &Read);

  Footprint footprintOf(const Variable &Array);

  /// Checks for the region's assumptions that can't be proved.
  std::vector<Check> assumptions();

  /// The condition under which any of \p Accesses happens in one run of
  /// \p Scope, in terms of the counters of \p Given, which enclose all the
  /// accesses. Tests of data count as true. Nothing if no answer is exact.
  std::optional<Poly> whenAnyHappens(llvm::ArrayRef<const Access *> Accesses,
                                     const Node &Scope,
                                     llvm::ArrayRef<const Loop *> Given);

  /// Whether any answer was conservative because isl's work limit was reached.
  bool hasRunOut();

private:
  DependenceResult solveDependence(const Access &First, const Access &Second,
                                   llvm::ArrayRef<const Loop *> Shared,
                                   const Loop *Across, bool IsOrdered,
                                   const Poly *Falling = nullptr);

  const Region &R;
  const std::vector<const Loop *> Independent;
  std::unique_ptr<Solver> Sets;
  std::unique_ptr<Delinearizer> Subscripts;
  std::map<std::pair<std::vector<const void *>, std::string>, DependenceResult>
      Cache;
};

/// For `--dump`: each flow, anti- and output dependence on an array that a loop
/// carries, and each check that rules one out. The queries create atoms, which
/// may reorder the terms of later output.
void printDependences(llvm::raw_ostream &Out, const Region &R);

} // namespace culoom

#endif // CULOOM_ANALYSIS_DEPENDENCE_H
