//===- Review.h - All that the editor may ask of a text ---------*- C++ -*-===//

#ifndef CULOOM_LIB_SERVER_REVIEW_H
#define CULOOM_LIB_SERVER_REVIEW_H

#include "culoom/Driver/Project.h"

namespace culoom::driver {

/// Something that is offered while the cursor is between two offsets.
struct Offer {
  unsigned Begin, End;
  /// An action's title, or what hovering shows.
  std::string Text;
  llvm::StringRef Kind = "";
  std::vector<Change> Edits = {};
};

struct Review {
  std::vector<Finding> Findings;
  std::vector<Offer> Actions, Hovers;
  /// The real paths of the files that it depends on.
  std::set<std::string> Read;
};

/// The command through which the file at a real path is parsed.
llvm::Expected<Command> commandFor(const std::string &Path, Project &Flags);

/// \p Buffers has the editor's texts, by real path. Suggestions take more
/// parses, so \p OnEarly gets the review before them. Once \p IsStopped, the
/// result is worthless.
Review review(const std::string &Path, const Command &Compile,
              const std::map<std::string, std::string> &Buffers,
              llvm::function_ref<void(const Review &)> OnEarly,
              llvm::function_ref<bool()> IsStopped);

} // namespace culoom::driver

#endif // CULOOM_LIB_SERVER_REVIEW_H
