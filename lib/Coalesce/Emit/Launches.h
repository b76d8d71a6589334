//===- Launches.h - Making launches call the launcher -----------*- C++ -*-===//
//
// In: a kernel. Out: its launches, and the edits for those that can be
// redirected.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_COALESCE_EMIT_LAUNCHES_H
#define CULOOM_LIB_COALESCE_EMIT_LAUNCHES_H

#include "culoom/Basic/Message.h"
#include "culoom/Edit/Generated.h"
#include "clang/AST/ExprCXX.h"
#include <functional>

namespace culoom::coalesce {

/// Edits a file's launches, of which one macro may hold several.
struct LaunchEditor {
  FileEditor &File;
  /// For each use of a macro: where text in its definition begins and ends, and
  /// what replaces it.
  std::map<std::pair<clang::SourceLocation, std::string>,
           std::map<clang::SourceLocation,
                    std::pair<clang::SourceLocation, std::string>>>
      InMacros = {};
  /// The launches through pointers that are edited already, for another kernel.
  std::set<clang::SourceLocation> Indirect = {};

  void finish(const MacroRecord &Macros);
};

/// The launches of a kernel, and the edits that make them call the launcher.
struct Launches {
  /// In all instantiations: the launches that can be redirected, and the rest.
  std::vector<const clang::CUDAKernelCallExpr *> Editable, Others;
  std::vector<Message> Warnings;
  /// Whether an editable launch comes before the kernel's definition.
  bool NeedsPrototype = false;
  /// The instantiations that an editable launch may reach through a pointer.
  llvm::SetVector<const clang::FunctionDecl *> Indirect;
  /// Each makes one launch call the function with the given name.
  std::vector<std::function<void(LaunchEditor &, llvm::StringRef)>> Edits;
  /// By its place, what makes a launch look its launcher up.
  std::map<clang::SourceLocation, std::function<void(LaunchEditor &)>>
      IndirectEdits;

  bool canReachLauncher() const { return !Edits.empty() || !Indirect.empty(); }
};
/// Only those in \p File are edited. If \p ReachesHeaders, the launches through
/// pointers in headers will be too.
Launches findLaunches(const clang::FunctionDecl &Kernel, clang::FileID File,
                      bool ReachesHeaders, const MacroRecord &Macros);
/// `<float, 4>` for an instantiation, if its arguments can be named after its
/// definition.
std::optional<std::string>
templateArgumentsOf(const clang::FunctionDecl &Kernel);
/// The line after the `#include` in \p File that leads to \p Kernel. Invalid if
/// that line is inside a declaration.
clang::SourceLocation placeAfterInclusion(const clang::FunctionDecl &Kernel,
                                          clang::FileID File);
/// The start of the next line, if only a comment stands between.
clang::SourceLocation placeAfter(clang::SourceLocation End,
                                 const clang::SourceManager &Sources);

} // namespace culoom::coalesce

#endif // CULOOM_LIB_COALESCE_EMIT_LAUNCHES_H
