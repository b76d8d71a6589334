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

/// The start of the `#error` that a failed pin gives.
inline constexpr llvm::StringRef OtherConditions =
    "this kernel was rewritten under other preprocessor conditions";

/// For a kernel, whose text keeps its conditionals: adds to \p Pins the
/// outcomes that chose the code of \p Function, as conditions for an `#if` at
/// \p At.
std::optional<Message> pinOutcomes(clang::SourceRange Function,
                                   const MacroRecord &Macros,
                                   clang::SourceLocation At,
                                   std::set<std::string> &Pins);

/// The line that opens the code for a device on which \p Pins don't all hold.
std::string ifPinsFail(const std::set<std::string> &Pins);

} // namespace culoom

#endif // CULOOM_EDIT_CONDITIONALS_H
