//===- Emitter.h - What the files of the emitter share ----------*- C++ -*-===//

#ifndef CULOOM_LIB_WARP_EMIT_EMITTER_H
#define CULOOM_LIB_WARP_EMIT_EMITTER_H

#include "Emit/Emit.h"
#include "culoom/Edit/Hygiene.h"

namespace culoom::warp {

/// Stands for a statement that is gone. A line of nothing else is dropped.
inline constexpr char Gone = '\1';

class Emitter {
public:
  Emitter(Plan &P, const MacroRecord &Macros, clang::SourceLocation Destination)
      : P(P), Macros(Macros), Sources(P.Context->getSourceManager()),
        Text(Macros, Destination),
        Scope(Macros, *P.Owners[0], Destination, "") {}

  Refusal run(WarpRewrite &Result);

private:
  // Emit.cpp
  void editPointerPaths();
  void editUses();
  void editArrays(const Directive &D);
  std::string layoutOf(const Array &Of, bool Transposed) const;
  std::string typeOf(const Array &Of) const;
  std::string declare(const Array &Of) const;
  std::string preamble() const;
  std::string body(const clang::FunctionDecl &Function, llvm::StringRef Start,
                   llvm::StringRef Usings = "") const;
  std::string helper(const Helper &Copied) const;

  // Holders.cpp
  void editObjects(HolderClass &Class);
  std::string copyOf(const HolderClass &Class);

  // Control.cpp
  void editStep(const Step &Own);
  std::string hoisted(const Step &Own, const std::string &Break) const;
  std::string voted(const Step &Own, const std::string &Break) const;
  std::string core(const Step &Own, const std::string &Break) const;
  std::string truthOf(const clang::Expr &Test) const;
  void guard(const clang::Expr &E, SourceRewriter::Writer Holds);
  /// With its semicolon.
  clang::SourceRange rangeOf(const clang::Stmt &S) const;
  std::string indentOf(const clang::Stmt &S) const;

  Plan &P;
  const MacroRecord &Macros;
  const clang::SourceManager &Sources;
  SourceRewriter Text;
  Hygiene Scope;
  /// Makes a moved use show its place, not its variable.
  mutable const Use *Unwrapped = nullptr;
};

/// \p Code with all lines but the first indented by one more level.
std::string deeper(llvm::StringRef Code);

/// What follows a use's place to give its value.
std::string readOf(const Use &At);

} // namespace culoom::warp

#endif // CULOOM_LIB_WARP_EMIT_EMITTER_H
