//===- Conditionals.h - `#if` in copied text --------------------*- C++ -*-===//
//
// Only the branch that this build takes was analyzed. So the others give way to
// an `#error`, and no build runs a plan that was made for other code.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_EDIT_CONDITIONALS_H
#define CULOOM_EDIT_CONDITIONALS_H

#include "culoom/Edit/SourceRewriter.h"

namespace culoom {

/// As SourceRewriter::dropPreprocessorLines, but accepts conditionals. They
/// stay in the copy, so it must be of all of \p Range.
std::optional<Message> fixConditionals(clang::SourceRange Range,
                                       const MacroRecord &Macros,
                                       SourceRewriter &Text);

/// The same for copies of any part, which get only the branches that are taken.
/// Adds the conditionals alone to \p Pins, which is to stand at \p PinnedAt.
std::optional<Message> resolveConditionals(clang::SourceRange Range,
                                           const MacroRecord &Macros,
                                           SourceRewriter &Text,
                                           clang::SourceLocation PinnedAt,
                                           std::string &Pins);

} // namespace culoom

#endif // CULOOM_EDIT_CONDITIONALS_H
