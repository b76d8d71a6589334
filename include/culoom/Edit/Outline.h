//===- Outline.h - A region's statements, outside their function ----------===//
//
// Outlining, as an OpenMP compiler does to a parallel region.
//
// The statements move into a struct at namespace scope. Its fields are the
// variables that they use, and its template parameters are the types and
// constants that only the function can name, all under their own names. Called
// functions that nvcc won't run on the device become its members.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_EDIT_OUTLINE_H
#define CULOOM_EDIT_OUTLINE_H

#include "culoom/Basic/NameAllocator.h"
#include "culoom/Edit/FunctionCopy.h"
#include "culoom/Edit/Hygiene.h"
#include "culoom/Model/Region.h"
#include "culoom/Syntax/Shadowing.h"
#include <memory>

namespace clang {

class DeclStmt;
} // namespace clang

namespace culoom {

class CalleeCopies;

/// A copy of a called function that serves one call, and runs only on the
/// device.
struct CalleeClone {
  SourceRewriter &Text;
  /// Parameters before the function's own, and what the call passes for them.
  std::vector<std::string> Parameters = {}, Arguments = {};
};

class Outline {
public:
  /// The region's text, pragmas too, begins at \p Start. The struct is to stand
  /// at \p Destination, and names beside it start with \p Prefix. Refusals go
  /// to \p Problems.
  Outline(const Region &R, const clang::FunctionDecl &Function,
          const MacroRecord &Macros, clang::SourceLocation Start,
          clang::SourceLocation Destination, const std::string &Prefix,
          std::vector<Message> &Problems);
  ~Outline();

  /// The region's text, as it reads inside the struct.
  SourceRewriter &text() { return Text; }
  /// The text of \p In: the region's, or that of a called function's copy.
  SourceRewriter &textOf(const InlinedBody &In);
  /// Redirects \p Call to a new clone of its function. The call is in the text
  /// of \p Caller, or if that is null in \p Own, a copy of the region's text.
  CalleeClone &cloneCallee(const clang::CallExpr &Call, CalleeClone *Caller,
                           SourceRewriter &Own);

  /// A name that means nothing in the region.
  std::string fresh(llvm::StringRef Wanted);
  /// Keeps `fresh` away from the identifiers in \p Tokens.
  void reserve(clang::SourceRange Tokens);
  /// \p Parameters, which are names with their types, for a function that runs
  /// \p Body. One that it doesn't use gets no name, since Clang would warn.
  std::string
  parametersFor(llvm::ArrayRef<std::pair<std::string, std::string>> Parameters,
                llvm::StringRef Body) const;

  /// A spelling of \p Type that holds in every instantiation, if there is one.
  std::optional<std::string> spell(clang::QualType Type);
  /// As `spell`, but falls back on the type in this instantiation.
  std::string spellOrExpand(clang::QualType Type);
  /// Makes a field of a variable that the region declares.
  void addField(const Variable &Local);
  /// What the struct's text calls a variable that the region declares.
  std::string nameOf(const clang::NamedDecl &Local) const {
    return Shadows.lookup_or(&Local, Local.getNameAsString());
  }
  /// Whether a local's field is a static constant, with its own initializer.
  bool isStatic(const clang::Decl &Local) const {
    return Hoisted.contains(&Local);
  }

  void addField(std::string Type, std::string Name) {
    LocalFields.push_back({std::move(Type), std::move(Name), "{}"});
  }

  /// Gives the struct internal linkage, so that two files' structs of one name
  /// don't link to one launcher. An unnamed namespace won't do: nvcc's stubs
  /// confuse it with a nested unnamed namespace, or with one that a
  /// using-directive brings in.
  void makeFileLocal() { addParameter({"class", "", "culoom::ThisFile"}); }

  /// `template <...>`, or nothing. Ask after everything has been spelled.
  std::string templateHead() const;
  std::string templateArguments() const;
  std::string fields() const;
  /// What the function passes for the fields.
  std::string initializers() const;
  /// The device versions of called functions.
  std::string helpers();
  /// What must stand before the struct: copies of constants and types from
  /// further down, and what names the private members that helpers use.
  std::string preamble() const;
  /// What must stand before the statement that makes the struct: the outcomes
  /// of its conditionals, and the types that it gets by their keys.
  std::string prologue() const;
  bool hasConcealedTypes() const { return !Concealed.empty(); }
  /// What each member function starts with.
  const std::string &usingDeclarations() const { return Usings; }

  /// Conditions for a static_assert, that a later build has the types that were
  /// analyzed. \p AreExact tells float from double.
  std::vector<std::string> typeChecks(bool AreExact = false) const;
  /// Conditions that macros and constants have the values that were analyzed.
  std::vector<std::string> valueChecks() const;
  /// Conditions that give each constant parameter its value here.
  std::vector<std::string> constantChecks() const;

private:
  class NameFinder;
  struct Parameter {
    std::string Kind, Name, Argument;
    const clang::Expr *Value = nullptr;
    std::string Tag = {};
  };
  struct Field {
    std::string Type, Name, Initializer;
    std::string Tag = {};
  };

  bool isVisible(const clang::NamedDecl &Decl) const;
  bool isWrittenAround(const clang::NamedDecl &Parameter) const;

  std::string parameterKind(clang::QualType Type);
  void addParameter(Parameter Wanted);
  void addTypeParameter(const std::string &Name, const std::string &Argument,
                        clang::QualType Type);
  std::string spellHidden(const clang::TagDecl &Tag);
  void useTypeName(const clang::NamedDecl &Decl, clang::QualType Type);
  void capture(const Variable &Var);
  void addUsing(const clang::DeclStmt &Using);
  void findUsings();
  bool isNameable(const clang::NamedDecl &Class, bool AllowsInstances) const;

  // Locals.cpp
  void listEnclosingNames();
  void protectNames(const clang::Stmt &Body);
  bool hoist(const clang::VarDecl &Constant);
  void hoistExtents(const clang::Stmt &Body);
  void hoistAliases(const clang::Stmt &Body);

  const Region &R;
  const clang::FunctionDecl &Function;
  const MacroRecord &Macros;
  clang::SourceLocation Destination;
  std::string Prefix;
  std::vector<Message> &Problems;

  SourceRewriter Text;
  Hygiene Scope;
  const Renaming Shadows;
  /// The region's aliases and constants that have become members.
  llvm::SmallPtrSet<const clang::Decl *, 4> Hoisted;
  std::string StaticMembers;
  /// Whether the struct spells out a type that another build might change.
  bool HasFixedTypes = false;
  NameAllocator Allocator;
  std::vector<Parameter> Parameters;
  /// The types that can be no kernel's template arguments. Kind is the key.
  std::vector<Parameter> Concealed;
  std::vector<Field> Fields, LocalFields;
  std::unique_ptr<CalleeCopies> Callees;
  std::map<std::string, clang::QualType> CheckedTypes;
  std::string Usings, Pins;
};

/// Declarations after which `memberOf(Key())` is \p Pointer, a pointer to a
/// private member, in any scope.
/// Device code may not take the address of a host method.
std::string defineKey(const std::string &Key, const std::string &Pointer,
                      bool IsForDevice = true);

/// Whether the declaration of \p Var gives it a value.
bool isInitialized(const clang::VarDecl &Var);

} // namespace culoom

#endif // CULOOM_EDIT_OUTLINE_H
