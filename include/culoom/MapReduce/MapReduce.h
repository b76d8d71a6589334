//===- MapReduce.h - Host loops become kernels ------------------*- C++ -*-===//

#ifndef CULOOM_MAPREDUCE_MAPREDUCE_H
#define CULOOM_MAPREDUCE_MAPREDUCE_H

#include "culoom/Basic/Stage.h"
#include "culoom/Edit/Generated.h"
#include "culoom/Frontend/Directive.h"

namespace culoom {

class MacroRecord;

/// Takes one source-level step on each region that has one left: it inlines
/// calls, or writes an algorithm, an iterator or a search as plain loops. The
/// result has the directive, so the file must be parsed again. Returns the
/// directives that took a step, each with the liberty that it used.
std::vector<std::pair<clang::SourceLocation, Liberties>>
lowerRegions(llvm::ArrayRef<const Directive *> Directives,
             const std::deque<Directive> &InUnit, const MacroRecord &Macros,
             FileEditor &Editor, std::vector<Message> &Messages);

/// Gives each of a file's `map_reduce` directives its kernels. \p InUnit
/// has all the unit's directives, by their numbers. What the stage
/// \p Dump hands on is printed to standard error.
void rewriteMapReduce(llvm::ArrayRef<const Directive *> Directives,
                      const std::deque<Directive> &InUnit,
                      const MacroRecord &Macros, FileEditor &Editor,
                      std::optional<Stage> Dump,
                      std::vector<Message> &Messages);

} // namespace culoom

#endif // CULOOM_MAPREDUCE_MAPREDUCE_H
