//===- Verdict.h - A plan in one line ----------------------------*- C++
//-*-===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_VERDICT_H
#define CULOOM_LIB_MAPREDUCE_EMIT_VERDICT_H

#include "Plan/Plan.h"
#include "culoom/Frontend/Directive.h"

namespace culoom {

/// The pattern, the parallel loops, the launches and the copies.
Message verdictOn(const Plan &P, clang::SourceLocation Loc);
/// Gives a region with host statements one verdict, and leaves those of its
/// parts to --explain=all.
void mergeVerdicts(const Directive &D, std::vector<Message> &Messages);
/// A sentence that says what \p K does.
std::string commentOn(const Kernel &K);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_VERDICT_H
