//===- Syntax.h - Small questions about the AST -----------------*- C++ -*-===//

#ifndef CULOOM_ANALYSIS_SYNTAX_H
#define CULOOM_ANALYSIS_SYNTAX_H

#include "clang/AST/Decl.h"

namespace culoom {

/// Whether \p Decl comes from the compiler or a system header.
bool isLibrary(const clang::Decl &Decl);

/// Whether nvcc lets device code call \p Function.
bool isDeviceCallable(const clang::FunctionDecl &Function);

/// Whether \p Function's text also serves other types or constants.
bool isInTemplate(const clang::FunctionDecl &Function);

/// Whether \p E names nothing, and so means the same anywhere.
bool isLiteralArithmetic(const clang::Expr &E);

bool holdsPointer(const clang::RecordDecl &Record);

/// The name of \p Decl from the global namespace down.
std::string spellGlobal(const clang::NamedDecl &Decl);

/// Whether \p S or anything in it passes \p Test.
bool anySubStmt(const clang::Stmt &S,
                llvm::function_ref<bool(const clang::Stmt &)> Test);

} // namespace culoom

#endif // CULOOM_ANALYSIS_SYNTAX_H
