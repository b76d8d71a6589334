//===- Tree.h - A run over files and directories ----------------*- C++ -*-===//

#ifndef CULOOM_DRIVER_TREE_H
#define CULOOM_DRIVER_TREE_H

#include "culoom/Driver/Project.h"
#include "culoom/Driver/Suggest.h"

namespace culoom::driver {

struct TreeOptions {
  /// Files and directories. With none, the database's files.
  std::vector<std::string> Inputs;
  /// Where the database is, or nothing.
  std::string Build;
  /// A directory to stay out of.
  std::string Skipped;
  /// Which included files are rewritten too. With none, the one input alone is.
  FileFilter Headers;
  /// Whether the changes are to add directives, not to rewrite them, and
  /// whether to do so in all of Headers, or just in those among the inputs.
  bool Suggests = false, SuggestsInHeaders = false;
  /// Whether they are to turn generated text back into its directives.
  bool Restores = false;
  /// Whether the new text is to be written or compared.
  bool Formats = true;
  std::optional<Stage> Dump;
  Workers Pool;
};

struct Tree {
  /// Each file that was looked at.
  Results Files;
  /// The directory that holds the inputs and all that changed.
  std::string Root;
  /// What else a copy of the tree needs: files by their real paths, and links.
  std::set<std::string> Others, Links;
};

/// Writes nothing. The error is for a database that can't be read.
llvm::Expected<Tree> rewriteTree(Project &Flags, const TreeOptions &Options);

} // namespace culoom::driver

#endif // CULOOM_DRIVER_TREE_H
