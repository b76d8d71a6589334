//===- Syntax.h - Small questions about the AST -----------------*- C++ -*-===//

#ifndef CULOOM_SYNTAX_SYNTAX_H
#define CULOOM_SYNTAX_SYNTAX_H

#include "clang/AST/Decl.h"
#include "clang/AST/Expr.h"
#include "clang/AST/TemplateBase.h"

namespace culoom {

/// Whether \p Decl comes from the compiler or a system header, and is known by
/// its name and its signature. A third party's device function with effects
/// that its signature hides, such as reading `threadIdx`, counts as the user's.
bool isLibrary(const clang::Decl &Decl);

/// Whether \p Decl is a device function in a system header of neither C++ nor
/// the toolkit. Its body must be parsed.
bool isThirdPartyFunction(const clang::Decl &Decl);

/// The name of the outermost namespace around \p Decl, or nothing.
llvm::StringRef outermostNamespace(const clang::Decl &Decl);

/// Whether \p S calls the runtime's `inParallel()`.
bool asksIfParallel(const clang::Stmt &S);

/// Whether nvcc lets device code call \p Function.
bool isDeviceCallable(const clang::FunctionDecl &Function);

/// Whether \p Function's text also serves other types or constants.
bool isInTemplate(const clang::FunctionDecl &Function);

/// Whether \p Named is public, or a member of a class around \p Function.
bool mayName(const clang::NamedDecl &Named,
             const clang::FunctionDecl &Function);

/// A literal with exactly the value of an integer or floating-point constant.
std::optional<std::string> spellValue(const clang::Expr &Constant,
                                      const clang::ASTContext &Context);

/// Whether \p E names nothing, and so means the same anywhere.
bool isLiteralArithmetic(const clang::Expr &E);

/// Whether a copy of its bytes is a copy. That holds for a `std::pair` of such
/// types too, and for a class that holds one, although their assignment isn't
/// trivial.
bool isBitwiseCopyable(clang::QualType Type, const clang::ASTContext &Context);

bool holdsPointer(const clang::RecordDecl &Record);

/// Whether the lvalue \p E is in a packed struct, at an address that its type
/// forbids in some element of an aligned array.
bool isMisaligned(const clang::Expr &E, const clang::ASTContext &Context);

/// The name of \p Decl from the global namespace down.
std::string spellGlobal(const clang::NamedDecl &Decl);

/// The operands of `a, b, c`, or \p E alone.
std::vector<const clang::Expr *> commaParts(const clang::Expr &E);

/// The object and the arguments of a call, in either syntax of a method.
std::pair<const clang::Expr *, llvm::ArrayRef<const clang::Expr *>>
operandsOf(const clang::CallExpr &Call);

/// Whether the source has no text for \p Item of \p List.
bool isOmitted(const clang::Expr &Item, const clang::InitListExpr &List);
/// Whether the braces of \p List are in the source, and not elided.
bool hasBraces(const clang::InitListExpr &List,
               const clang::ASTContext &Context);

/// The value that the header of \p For starts \p Var with, or null.
const clang::Expr *firstValueIn(const clang::ForStmt &For,
                                const clang::VarDecl *Var);

/// The arguments of a class template's specialization. Empty for other types.
llvm::ArrayRef<clang::TemplateArgument>
templateArgumentsOf(clang::QualType Type);

/// The name of a library's class with its outermost namespaces, such as
/// `std::vector` or `cuda::std::mdspan`. Empty for any other type.
std::string libraryClass(clang::QualType Type);
bool isMdspan(clang::QualType Type);
/// Whether \p Type is a vector or a string of plain elements, which can be a
/// row of a table.
bool isRow(clang::QualType Type);
/// Whether a copy of a container has elements of its own.
bool ownsElements(clang::QualType Type);
/// What a `thrust::device_reference` stands for. Any other type is itself.
clang::QualType referentOf(clang::QualType Type);
/// Whether \p Type is one of the toolkit's narrow or complex numbers, or
/// `std::complex`.
bool isNumberClass(clang::QualType Type);

/// \p Type in full, without aliases.
std::string spellCanonical(clang::QualType Type,
                           const clang::ASTContext &Context);

/// \p E as Clang prints it, whatever macros made it.
std::string printExpression(const clang::Expr &E,
                            const clang::ASTContext &Context);

/// The innermost members of a struct that any code can name, as in `.box.x`,
/// and their offsets in bytes.
std::vector<std::pair<std::string, uint64_t>>
innermostMembers(clang::QualType Type);

/// Conditions for a static_assert that the members of \p Element, which
/// \p Spelling names, keep the offsets of this build. Empty if the type comes
/// from a template's argument, and so differs between instantiations.
std::vector<std::string> offsetChecks(clang::QualType Element,
                                      const std::string &Spelling);

/// Whether \p S or anything in it passes \p Test.
bool anySubStmt(const clang::Stmt &S,
                llvm::function_ref<bool(const clang::Stmt &)> Test);
/// Whether \p Part is \p Whole, or is in it.
bool hasSubStmt(const clang::Stmt &Whole, const clang::Stmt *Part);

/// The `e` of a function that is only `return e;`, or null.
const clang::Expr *soleResultOf(const clang::FunctionDecl &Callee);

} // namespace culoom

#endif // CULOOM_SYNTAX_SYNTAX_H
