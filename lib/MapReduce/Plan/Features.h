//===- Features.h - Which kernels each optimization takes -------*- C++ -*-===//
//
// Each optimization lists, in Features.cpp, the kinds and the features of
// kernel that it handles. A new kind or feature is in no list, so every
// optimization refuses it until someone has thought about the pair.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_PLAN_FEATURES_H
#define CULOOM_LIB_MAPREDUCE_PLAN_FEATURES_H

#include "Plan/Kernel.h"
#include <cstdint>

namespace culoom {

/// Each feature, and its name in dumps.
#define CULOOM_KERNEL_FEATURES(X)                                              \
  X(HostLoops, "host-loops")                                                   \
  X(SerialLoops, "serial-loops")                                               \
  /* The last loop of the perfect nest has a `continue`. */                    \
  X(Continues, "continue")                                                     \
  X(Fused, "fused")                                                            \
  X(Totals, "totals")                                                          \
  X(Results, "results")                                                        \
  X(KernelPromotions, "kernel-promotions")                                     \
  X(OutputPromotions, "output-promotions")                                     \
  X(LoopPromotions, "loop-promotions")                                         \
  X(Histograms, "histograms")                                                  \
  X(DeclaredArrays, "declared-arrays")                                         \
  X(BorrowedArrays, "borrowed-arrays")                                         \
  X(CachedRows, "cached-rows")                                                 \
  X(SeveralSharedLoops, "several-shared-loops")                                \
  /* A shared loop is inside another statement of the output's body. */        \
  X(EnclosedSharedLoops, "enclosed-shared-loops")                              \
  /* That statement, or another around the shared loop, is a loop. */          \
  X(RepeatedSharedLoops, "repeated-shared-loops")                              \
  /* A shared loop isn't uniform. */                                           \
  X(VaryingBounds, "varying-bounds")                                           \
  X(Scans, "scans")                                                            \
  X(NestedTeams, "nested-teams")                                               \
  X(Snapshots, "snapshots")                                                    \
  X(Tiles, "tiles")                                                            \
  X(TransposedCopies, "transposed-copies")

enum class KernelFeature {
#define CULOOM_ENUMERATOR(Name, Text) Name,
  CULOOM_KERNEL_FEATURES(CULOOM_ENUMERATOR)
#undef CULOOM_ENUMERATOR
};

class KernelFeatures {
public:
  KernelFeatures(std::initializer_list<KernelFeature> Members = {}) {
    for (const KernelFeature Each : Members)
      add(Each);
  }

  void add(KernelFeature Feature, bool IsPresent = true) {
    Bits |= uint64_t(IsPresent) << unsigned(Feature);
  }
  bool isSubsetOf(KernelFeatures Other) const { return !(Bits & ~Other.Bits); }
  /// In the order of the enumeration.
  std::vector<llvm::StringRef> names() const;

private:
  uint64_t Bits = 0;
};

/// \p K may be unfinished. It then has the features that are decided so far.
KernelFeatures featuresOf(const Kernel &K);

enum class Optimization {
  OrderedTotals,    ///< Totals whose ties go by position, like an argmax.
  SpanningBlocks,   ///< Several blocks share one output.
  Columns,          ///< Neighbouring lanes take neighbouring outputs.
  Fusion,           ///< Neighbouring nests become one kernel.
  Tiles,            ///< Tiled contractions, stencils and permutations.
  ReshapedTiles,    ///< Contractions whose loops aren't the kernel's.
  HeldRows,         ///< Cached rows in registers, or in a wide block.
  Lengths,          ///< Teams that are sized on the device.
  TransposedCopies, ///< Reads go to a transposed copy of an array.
  AllowedAliases    ///< Two arrays of the kernel may be the same array.
};

/// Whether \p Wanted handles the kind and all the features of \p K. The
/// optimization still has to test for its pattern.
bool isEligible(const Kernel &K, Optimization Wanted);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_PLAN_FEATURES_H
