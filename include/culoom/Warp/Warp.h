//===- Warp.h - Shared arrays become registers and shuffles -----*- C++ -*-===//

#ifndef CULOOM_WARP_WARP_H
#define CULOOM_WARP_WARP_H

#include "culoom/Frontend/Directive.h"

namespace culoom {

class MacroRecord;

/// New text for a range of the main file, with line feeds for line ends.
struct TextEdit {
  unsigned Offset, Length;
  std::string Text;
};

struct WarpRewrite {
  /// Copies of the functions that are given an array. They go before it.
  std::string Helpers;
  std::vector<TextEdit> Edits;
};

/// Rewrites the function that holds \p Directives, which are all the `warp`
/// directives in it. The result needs <culoom/warp.cuh>. Refusals and remarks
/// go to \p Messages.
std::optional<WarpRewrite>
rewriteWarp(llvm::ArrayRef<const Directive *> Directives,
            const MacroRecord &Macros, std::vector<Message> &Messages);

} // namespace culoom

#endif // CULOOM_WARP_WARP_H
