//===- Unit.h - One parse of one file ---------------------------*- C++ -*-===//

#ifndef CULOOM_DRIVER_UNIT_H
#define CULOOM_DRIVER_UNIT_H

#include "culoom/Driver/Command.h"
#include "culoom/Driver/Draft.h"
#include "culoom/Frontend/Directive.h"

namespace clang {
class CompilerInstance;
class FrontendAction;
} // namespace clang

namespace culoom {
class MacroRecord;
} // namespace culoom

namespace culoom::driver {

struct Preamble;

/// Where a directive stands in the user's file.
struct Span {
  unsigned Begin, End;
  /// Where the code ends that it applies to.
  unsigned RegionEnd;
  /// Whether the unit has no use for the function, which a header provides.
  bool IsUnused = false;

  bool operator==(const Span &) const = default;
};

/// A directive, with its place in the user's file.
struct Located {
  const Directive *Parsed;
  clang::FileID Id;
  const Draft *File;
  Span At;
  bool IsInSystemHeader;
  /// Whether a pass wrote the directive, and whether --suggest is trying it.
  bool IsInserted, IsSuggested;
  /// The same for all directives of one function, in any unit.
  unsigned Owner;
  /// Why the directive is not valid.
  std::vector<Finding> Problems = {};
};

/// Keeps the AST, so that the passes can run on it several times.
class Unit {
public:
  /// Parses the rewritten text of \p Files.
  Unit(Command Compile, Drafts Files);
  /// Parses \p Input with \p Changed in place of its drafts, for the validator.
  /// It finds no directives.
  Unit(const Unit &Input, Drafts Changed);
  Unit(const Unit &) = delete;
  ~Unit();

  const Command Compile;
  Drafts Files;
  std::vector<Located> Directives;
  /// Findings that concern no single directive. After an error here there is no
  /// AST.
  std::vector<Finding> General;
  /// The real paths of the user's files that it read.
  std::set<std::string> Read;

  /// By their numbers, whatever file they are in.
  const std::deque<Directive> &allDirectives() const { return Parsed; }
  bool isParsed() const { return !anyOf(General, Severity::Error); }
  /// Whether the user's files may give the device other code than the host.
  bool testsArchitecture() const;
  clang::ASTContext &context() const;
  const MacroRecord &macros() const { return *Macros; }
  /// Clang's errors, and for each its place and the instantiations around it.
  llvm::ArrayRef<Finding> errors() const;
  llvm::ArrayRef<std::vector<clang::SourceLocation>> errorTrails() const;

  /// Makes the draft if there is none yet. Text that is in no file has none.
  const Draft *draftOf(clang::FileID Id);
  Place place(clang::SourceLocation Loc);
  Finding finding(const Message &From);

private:
  struct Listener;
  bool parse(bool IsInput);
  void locate(Directive &D);

  std::shared_ptr<const Preamble> Saved;
  std::deque<Directive> Parsed;
  std::vector<Message> Problems;
  std::map<clang::FileID, const Draft *> ById;
  std::unique_ptr<Listener> Errors;
  std::unique_ptr<MacroRecord> Macros;
  std::unique_ptr<clang::CompilerInstance> Compiler;
  std::unique_ptr<clang::FrontendAction> Action;
};

} // namespace culoom::driver

#endif // CULOOM_DRIVER_UNIT_H
