//===- Build.h - From the AST to the region model ---------------*- C++ -*-===//

#ifndef CULOOM_BUILD_BUILD_H
#define CULOOM_BUILD_BUILD_H

#include "culoom/Model/KernelRegion.h"

namespace culoom {

/// Expressions from outside the region that are to be read in its terms.
struct BuildOptions {
  std::vector<const clang::Expr *> Arrays, Values;
  /// Functions or operators that are asserted to be associative, each with its
  /// accumulator, as they are spelled.
  std::vector<std::pair<std::string, std::string>> Reductions = {};
  /// What names at namespace scope may start with, and where they are to stand.
  std::string Prefix = {};
  clang::SourceLocation Destination = {};
  LoopOrder Order = {};
  /// Whether the macro that a token comes from means the same in generated
  /// code, so that the model may keep its name.
  std::function<bool(clang::SourceLocation)> KeepsMacro = nullptr;
  /// The named constants whose values are to stand for them.
  std::set<std::string> Folded = {};
  /// Set if the variables are to be spelled in a clone of the function: the
  /// function that holds the clone, and the clone's name for `*this`.
  const clang::FunctionDecl *Caller = nullptr;
  std::string Self = {};
  /// For a model that is only analyzed: statements that are never reached, and
  /// calls of which only the arguments are evaluated.
  std::vector<const clang::Stmt *> Unreached = {}, Ignored = {};
};

/// Models \p Body, a statement of \p Function. Returns null, and adds to
/// \p Problems, if there is anything in it that the model can't hold.
std::unique_ptr<Region> buildRegion(const clang::Stmt &Body,
                                    const clang::FunctionDecl &Function,
                                    const BuildOptions &Options,
                                    std::vector<Message> &Problems);

/// Models one block of \p Kernel. Fails as buildRegion does.
std::unique_ptr<KernelRegion> buildKernel(const clang::FunctionDecl &Kernel,
                                          BlockShape Shape,
                                          std::vector<Message> &Problems,
                                          FixedArgument Fixed = {});

} // namespace culoom

#endif // CULOOM_BUILD_BUILD_H
