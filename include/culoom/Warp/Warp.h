//===- Warp.h - Shared arrays become registers and shuffles -----*- C++ -*-===//

#ifndef CULOOM_WARP_WARP_H
#define CULOOM_WARP_WARP_H

#include "culoom/Edit/Generated.h"
#include "culoom/Frontend/Directive.h"

namespace culoom {

class MacroRecord;

struct WarpRewrite {
  /// Copies of the functions that are given an array. They go before it.
  std::string Helpers;
  std::vector<TextEdit> Edits;
};

/// Edits in place the functions that hold a file's `warp` directives, and
/// leaves none of those for a later run.
void rewriteWarp(llvm::ArrayRef<const Directive *> Directives,
                 const MacroRecord &Macros, FileEditor &Editor,
                 std::vector<Message> &Messages);

} // namespace culoom

#endif // CULOOM_WARP_WARP_H
