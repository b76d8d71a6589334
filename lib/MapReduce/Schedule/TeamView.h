//===- TeamView.h - A kernel's memory, as a team sees it --------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_SCHEDULE_TEAMVIEW_H
#define CULOOM_LIB_MAPREDUCE_SCHEDULE_TEAMVIEW_H

#include "Classify/Parallelism.h"
#include "Plan/Kernel.h"

namespace culoom {

/// Answers from a kernel that is being built, and stores nothing of its own.
struct TeamView {
  const Kernel &K;
  /// The memory of the kernel that is launched. For a nested team that is the
  /// kernel around K, whose histograms and private arrays the team shares.
  const KernelMemory &Launched;

  explicit TeamView(const Kernel &K) : K(K), Launched(K.Memory) {}
  TeamView(const Kernel &Nested, const Kernel &Outer)
      : K(Nested), Launched(Outer.Memory) {}

  /// Whether all of the team sees what \p A touches. Each thread has its own
  /// scalars, promoted elements, and local arrays that aren't privatized.
  bool isShared(const Access &A) const {
    return A.Var->IsArray && !K.isPromoted(A) &&
           (A.Var->From != Variable::Local ||
            (A.Source && isPrivatized(*A.Var, Launched.PrivateArrays)));
  }

  /// What the loops inside K need not test, with \p More promoted too.
  Exemptions exemptions(llvm::ArrayRef<PromotedScalar> More = {}) const {
    Exemptions Exempt{K.Memory.KernelPromotions, K.Totals};
    llvm::append_range(Exempt.Promotions, K.Memory.Promotions);
    llvm::append_range(Exempt.Promotions, More);
    Exempt.add(Launched.Histograms);
    Exempt.add(Launched.Snapshots);
    return Exempt;
  }
};

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_SCHEDULE_TEAMVIEW_H
