//===- Algorithms.h - The standard algorithms, as loops ---------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_ALGORITHMS_ALGORITHMS_H
#define CULOOM_LIB_MAPREDUCE_LOWER_ALGORITHMS_ALGORITHMS_H

#include "culoom/Frontend/Directive.h"

namespace clang {
class CallExpr;
} // namespace clang

namespace culoom {

/// Whether \p Call is one of the algorithms that have a loop to stand for them.
bool isAlgorithm(const clang::CallExpr &Call);

/// Why an algorithm that is still in the region of \p D, or its declaration,
/// wasn't written as a loop. If \p Refused is valid, the call must be there.
std::optional<Message> whyNotLowered(const Directive &D,
                                     clang::SourceLocation Refused = {});

/// \p Refusal in terms of the user's call, if it is about the accumulator of a
/// lowered fold.
Message blameFold(const Directive &D, Message Refusal);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_ALGORITHMS_ALGORITHMS_H
