//===- Features.cpp - Which kernels each optimization takes ---------------===//

#include "Plan/Features.h"
#include "llvm/Support/ErrorHandling.h"

using namespace culoom;

std::vector<llvm::StringRef> KernelFeatures::names() const {
  std::vector<llvm::StringRef> Names;
#define CULOOM_ADD_NAME(Name, Text)                                            \
  if (KernelFeatures{KernelFeature::Name}.isSubsetOf(*this))                   \
    Names.emplace_back(Text);
  CULOOM_KERNEL_FEATURES(CULOOM_ADD_NAME)
#undef CULOOM_ADD_NAME
  return Names;
}

KernelFeatures culoom::featuresOf(const Kernel &K) {
  using enum KernelFeature;
  KernelFeatures Found;
  Found.add(HostLoops, !K.Loops.Host.empty());
  Found.add(SerialLoops, !K.Loops.Serial.empty());
  Found.add(Continues, K.continues());
  Found.add(Fused, isFused(*K.Source));
  Found.add(Totals, !K.Totals.empty());
  Found.add(Results, K.hasResults());
  Found.add(KernelPromotions, !K.Memory.KernelPromotions.empty());
  Found.add(OutputPromotions, !K.Memory.Promotions.empty());
  Found.add(Histograms, !K.Memory.Histograms.empty());
  for (const PrivateArray &Each : K.Memory.PrivateArrays)
    switch (Each.Holds) {
    case PrivateArray::Declared:
      Found.add(DeclaredArrays);
      break;
    case PrivateArray::Borrowed:
      Found.add(BorrowedArrays);
      break;
    case PrivateArray::Cached:
      Found.add(CachedRows);
      break;
    }
  Found.add(Snapshots, !K.Memory.Snapshots.empty());
  Found.add(SeveralSharedLoops, K.Shared.size() > 1);
  for (const Segment &Part : K.Work.Segments)
    Found.add(EnclosedSharedLoops, !Part.Inner.empty());
  for (const SharedLoop &Each : K.Shared) {
    Found.add(LoopPromotions, !Each.Promotions.empty());
    Found.add(RepeatedSharedLoops, K.isRepeated(Each));
    Found.add(VaryingBounds, !Each.IsUniform);
    Found.add(Scans, Each.Scans.has_value());
    Found.add(NestedTeams, Each.Nested != nullptr);
  }
  Found.add(Tiles, K.Faster.Tiles != nullptr);
  Found.add(TransposedCopies, !K.Faster.TransposedCopies.empty());
  return Found;
}

namespace {

struct AllowList {
  llvm::SmallVector<KernelKind, 3> Kinds;
  KernelFeatures Features;
};

} // namespace

/// The optimizations that are decided while a kernel is scheduled never see the
/// features of later stages.
static AllowList allowListOf(Optimization Wanted) {
  using enum KernelKind;
  using enum KernelFeature;
  switch (Wanted) {
  // An update's position is the counters of the output loops and of one shared
  // loop. Any other loop around the update would be missing from the position.
  case Optimization::OrderedTotals:
    return {{PerOutput},
            {Continues, Fused, Totals, KernelPromotions, OutputPromotions,
             LoopPromotions, Histograms, DeclaredArrays, BorrowedArrays,
             CachedRows, SeveralSharedLoops}};
  // Blocks can't wait for each other or share on-chip memory. So there is one
  // shared loop, which runs once, and the last block to finish it goes on.
  case Optimization::SpanningBlocks:
    return {{PerOutput, Nested},
            {Continues, Fused, Totals, KernelPromotions, OutputPromotions,
             Histograms, NestedTeams}};
  // A column's threads wait for the whole block. So all outputs must run the
  // same loops, as must the idle threads past the last column.
  case Optimization::Columns:
    return {{PerOutput},
            {Fused, Totals, KernelPromotions, OutputPromotions, LoopPromotions,
             Histograms, CachedRows, SeveralSharedLoops, EnclosedSharedLoops}};
  // A fused nest would lose its tiles or its scan. Atomics, host loops and
  // borrowed arrays cover for a loop-carried dependence, which the other nests
  // would inherit.
  case Optimization::Fusion:
    return {{Flat, PerOutput},
            {SerialLoops, Continues, Totals, Results, KernelPromotions,
             OutputPromotions, LoopPromotions, DeclaredArrays, CachedRows,
             SeveralSharedLoops, EnclosedSharedLoops, RepeatedSharedLoops,
             VaryingBounds, Scans, NestedTeams, TransposedCopies}};
  // A tiled kernel computes each output in one thread, and combines nothing
  // across outputs.
  case Optimization::Tiles:
    return {{Flat, PerOutput},
            {Continues, OutputPromotions, CachedRows, SeveralSharedLoops,
             VaryingBounds, NestedTeams}};
  case Optimization::ReshapedTiles:
    return {{Flat, PerOutput},
            {SerialLoops, Continues, OutputPromotions, LoopPromotions,
             CachedRows, SeveralSharedLoops, EnclosedSharedLoops,
             RepeatedSharedLoops, VaryingBounds, NestedTeams}};
  // Scans and nested teams assume blocks of the usual size.
  case Optimization::HeldRows:
    return {{PerOutput},
            {Continues, Fused, Totals, Results, KernelPromotions,
             OutputPromotions, LoopPromotions, CachedRows, SeveralSharedLoops,
             EnclosedSharedLoops, RepeatedSharedLoops, VaryingBounds}};
  // A team's size changes from row to row, so it can have no memory of its own.
  case Optimization::Lengths:
    return {{PerOutput},
            {Continues, Fused, Totals, Results, KernelPromotions,
             OutputPromotions, LoopPromotions, Histograms, SeveralSharedLoops,
             VaryingBounds}};
  // A copy pays where each lane walks a row of global memory alone. Tiles,
  // scans and private arrays have their own layouts.
  case Optimization::TransposedCopies:
    return {{Flat, PerOutput},
            {SerialLoops, Continues, Fused, Totals, Results, KernelPromotions,
             OutputPromotions, LoopPromotions, Histograms, SeveralSharedLoops,
             EnclosedSharedLoops, RepeatedSharedLoops, VaryingBounds,
             NestedTeams, TransposedCopies}};
  // The proof is about one pass over the elements, with one thread for each
  // iteration. An in-order loop around a parallel loop makes several passes.
  case Optimization::AllowedAliases:
    return {{Flat, GridScan, PerOutput},
            {Continues, Fused, Totals, Results, KernelPromotions,
             OutputPromotions, LoopPromotions, Histograms, DeclaredArrays,
             BorrowedArrays, CachedRows, SeveralSharedLoops,
             EnclosedSharedLoops, VaryingBounds, Scans, Tiles,
             TransposedCopies}};
  }
  llvm_unreachable("an optimization has no allow-list");
}

bool culoom::isEligible(const Kernel &K, Optimization Wanted) {
  const AllowList Allowed = allowListOf(Wanted);
  return llvm::is_contained(Allowed.Kinds, K.Kind) &&
         featuresOf(K).isSubsetOf(Allowed.Features);
}
