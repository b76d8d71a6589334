//===- Clone.h - The text of a clone and of its launch ----------*- C++ -*-===//
//
// In: a plan. Out: text.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_COALESCE_EMIT_CLONE_H
#define CULOOM_LIB_COALESCE_EMIT_CLONE_H

#include "Plan/Choose.h"
#include "culoom/Edit/FunctionCopy.h"

namespace culoom::coalesce {

/// The text for one plan.
struct Clone {
  /// The clone's functions, and the statements that check a launch and make it.
  std::string Definitions, Launch;

  bool operator==(const Clone &) const = default;
};

/// What a plan took from one device's view of the code.
struct DeviceChecks {
  /// Conditions for the preprocessor, and constant expressions.
  std::set<std::string> Pins;
  std::vector<std::string> Constants;
};

/// Writes the clones of one kernel, and the function that launches them.
class Emitter {
public:
  Emitter(const clang::FunctionDecl &Written, const MacroRecord &Macros,
          llvm::ArrayRef<const clang::FunctionDecl *> Copied,
          clang::SourceLocation Place);

  /// The names of the clone's functions start with \p Prefix. On a device where
  /// \p Rests fails, the clone never runs.
  Clone clone(const Model &M, const Survey &Does, const Plan &P,
              const std::string &Prefix, const DeviceChecks &Rests) const;
  /// The statement that hands a launch to CULOOM_VERIFY, which calls \p
  /// Launcher twice.
  std::string verification(const Model &M, const Survey &Does,
                           llvm::StringRef Launcher) const;
  /// The launcher's head, as \p Like declares the kernel.
  std::string launcherHead(const clang::FunctionDecl &Like,
                           llvm::StringRef Name) const;
  std::string originalLaunch() const;

  /// Where the text goes.
  clang::SourceLocation Place;

private:
  friend class CloneWriter;

  /// A name that no function which is copied uses.
  std::string local(const llvm::Twine &Wanted) const;
  /// The head of a function that takes \p Extra, and then what \p Like takes.
  std::string headLike(const clang::FunctionDecl &Like, std::string Specifiers,
                       std::string Result, const std::string &Name,
                       std::vector<std::string> Extra) const;
  /// A parameter that has no name gets one, so that it can be passed on.
  std::string nameOf(const clang::ParmVarDecl &Parameter) const;
  void nameParameters(const clang::FunctionDecl &Like,
                      SourceRewriter &Text) const;
  std::string templateArguments() const;
  std::string arguments(std::vector<std::string> Extra) const;

  const clang::FunctionDecl &Written;
  const MacroRecord &Macros;
  llvm::StringSet<> Taken;
};

} // namespace culoom::coalesce

#endif // CULOOM_LIB_COALESCE_EMIT_CLONE_H
