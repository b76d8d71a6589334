//===- AlgorithmLoops.h - The loop of each standard algorithm ---*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_ALGORITHMS_ALGORITHMLOOPS_H
#define CULOOM_LIB_MAPREDUCE_LOWER_ALGORITHMS_ALGORITHMLOOPS_H

#include "Lower/Algorithms/AlgorithmCall.h"

namespace culoom {

struct Algorithm {
  llvm::StringLiteral Name;
  /// Its overloads, in the letters of AlgorithmCall.h.
  llvm::StringLiteral Signatures;
  void (*Write)(AlgorithmCall &);
  /// Whether it stores nothing, unless a callable does.
  bool OnlyReads = false;
};

/// The algorithm of this name in `std` or in `std::ranges`, or null.
const Algorithm *findAlgorithm(llvm::StringRef Name);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_ALGORITHMS_ALGORITHMLOOPS_H
