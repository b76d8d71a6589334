//===- FunctionCopy.h - Copies of called functions --------------*- C++ -*-===//
//
// Function cloning. A pass that changes what a callee does, or what it is
// given, leaves the function alone, defines a copy, and redirects the call:
//
//   map_reduce  for a callee that only the host can run
//   warp        for a callee that is given an array in registers
//   coalesce    for a callee that needs a tile or the thread's coordinates
//
// The pass records its edits to the function in a SourceRewriter, has Hygiene
// protect the names, and says here how the head differs.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_EDIT_FUNCTIONCOPY_H
#define CULOOM_EDIT_FUNCTIONCOPY_H

#include "culoom/Edit/SourceRewriter.h"
#include "culoom/Model/SourceEdits.h"
#include "clang/AST/Decl.h"
#include "clang/AST/Expr.h"

namespace culoom {

/// The declaration whose text \p Function has: its template's, if it is an
/// instantiation, and the definition, if there is one.
const clang::FunctionDecl &writtenAs(const clang::FunctionDecl &Function);

/// How a copy differs from its function. What is unset stays as it is written.
struct FunctionCopy {
  enum class ParameterStyle {
    /// The whole list, with its comments and line breaks. Nothing is Replaced.
    Verbatim,
    /// One by one, with the default arguments of earlier declarations too.
    WithDefaults,
    WithoutDefaults
  };

  const clang::FunctionDecl &Source;
  const SourceRewriter &Text;
  /// Such as `static __device__`. The function's own specifiers are dropped.
  std::string Specifiers;

  std::optional<std::vector<std::string>> TemplateParameters = {};
  std::optional<std::string> ReturnType = {};
  bool HasTrailingReturn = false;

  ParameterStyle Style = ParameterStyle::Verbatim;
  /// New parameters, before the function's own.
  std::vector<std::string> Prepended = {};
  /// By a parameter's index, its new declaration, or nothing to drop it.
  std::map<size_t, std::optional<std::string>> Replaced = {};

  /// Statements before and after the function's own.
  std::string Prologue = {}, Epilogue = {};

  std::string head(const std::string &Name) const;
  std::string definition(const std::string &Name) const;
};

/// The declaration of each template parameter of \p Function.
std::vector<std::string>
copyTemplateParameters(const clang::FunctionDecl &Function,
                       const SourceRewriter &Text);

/// The tokens that a copy's name replaces in \p Call, which must name its
/// function: `a::f` in `a::f<int>(x)`.
clang::SourceRange calleeNameIn(const clang::CallExpr &Call);

/// `Callee(Arguments...)`.
Pieces callOf(Pieces Callee, llvm::ArrayRef<Pieces> Arguments);

/// \p Parts, with each range copied from \p Text.
std::string assemble(const Pieces &Parts, const SourceRewriter &Text);
/// Makes \p Tokens read as \p Parts.
void respell(clang::SourceRange Tokens, Pieces Parts, SourceRewriter &Text);

} // namespace culoom

#endif // CULOOM_EDIT_FUNCTIONCOPY_H
