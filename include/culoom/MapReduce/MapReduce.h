//===- MapReduce.h - Host loops become kernels ------------------*- C++ -*-===//

#ifndef CULOOM_MAPREDUCE_MAPREDUCE_H
#define CULOOM_MAPREDUCE_MAPREDUCE_H

#include "culoom/Frontend/Directive.h"
#include "llvm/ADT/StringSet.h"

namespace culoom {

class MacroRecord;

/// The text for one `map_reduce` directive.
struct LoopRewrite {
  /// Goes before the function.
  std::string Definition;
  /// Replaces the directive, and ends in the `else` of the original loop.
  std::string Call;
};

/// Analyzes each instantiation of \p D and writes its kernels, for a definition
/// at \p Destination. The definition's name is added to \p Names, and is none
/// of those already there. Refusals and remarks go to \p Messages.
std::optional<LoopRewrite> rewriteMapReduce(const Directive &D,
                                            const MacroRecord &Macros,
                                            clang::SourceLocation Destination,
                                            llvm::StringSet<> &Names,
                                            std::vector<Message> &Messages);

} // namespace culoom

#endif // CULOOM_MAPREDUCE_MAPREDUCE_H
