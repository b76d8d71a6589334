//===- Footprint.h - What each thread touches of one array ------*- C++ -*-===//
//
// In: the accesses of one array in one launch. Out: the bytes that each thread
// may touch, or a refusal if two groups share an element.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_WARP_FOOTPRINT_H
#define CULOOM_LIB_WARP_FOOTPRINT_H

#include "Plan.h"
#include "culoom/Analysis/Threads.h"

namespace culoom::warp {

/// One access, by one thread.
struct ThreadAccess {
  ThreadValue Guard, Offset;
  /// The access starts at one of the bytes First, First + Step, ... up to Last.
  /// That range is empty if the thread skips the access.
  int First = 0, Last = -1, Step = 1;

  bool isActive() const { return First <= Last; }
  bool isExact() const { return First == Last; }
  /// Whether this thread makes the access whenever \p Other does.
  bool accompanies(const ThreadAccess &Other) const {
    return Guard.is(1) || Guard.equals(Other.Guard);
  }
};

/// One access, by all threads of the block.
struct BlockAccess {
  const Access *Made;
  Use *At;
  int Bytes;
  std::vector<ThreadAccess> Threads = {};
};

struct Footprint {
  const KernelRegion &R;
  Array &Of;
  std::vector<BlockAccess> Accesses = {};
  /// The largest size, up to 4, that divides every offset and size.
  int WordBytes = 4;
  /// The narrowest groups that share no element.
  int LeastWidth = 1;

  /// Whether an element that \p T touches must have a register.
  bool needsPlace(const BlockAccess &T) const {
    return Of.IsScoped || T.Made->IsWrite;
  }
};

/// Calls \p Visit with each word that \p Own may touch, until it returns false.
template <class Function>
bool allWords(const Footprint &F, const BlockAccess &T, const ThreadAccess &Own,
              Function Visit) {
  for (int Start = Own.First; Start <= Own.Last; Start += Own.Step)
    for (int Byte = Start; Byte < Start + T.Bytes; Byte += F.WordBytes)
      if (!Visit(Byte / F.WordBytes))
        return false;
  return true;
}

/// Whether each group's lanes store one literal in a run of words. Then any
/// lane can make any other's store.
bool isFill(const BlockAccess &T, int Width, int WordBytes);

/// Fills in \p F from \p Accesses, and proves that no two groups of \p Width
/// lanes share an element.
Refusal measure(Footprint &F, Plan &P, llvm::ArrayRef<const Access *> Accesses,
                ThreadEvaluator &Threads, unsigned Width);

} // namespace culoom::warp

#endif // CULOOM_LIB_WARP_FOOTPRINT_H
