//===- Outline.h - A region's statements, outside their function -*- C++
//-*-===//
//
// The statements move into a struct at namespace scope. Its fields are the
// variables that they use, and its template parameters are the types and
// constants that only the function can name, all under their own names. Called
// functions that nvcc won't run on the device become its members.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_EDIT_OUTLINE_H
#define CULOOM_EDIT_OUTLINE_H

#include "culoom/Analysis/Region.h"
#include "culoom/Edit/Excerpt.h"

namespace clang {
class NamedDecl;
} // namespace clang

namespace culoom {

class Outline {
public:
  /// The region's text, pragmas too, begins at \p Start. The struct is to stand
  /// at \p Destination. Refusals go to \p Problems.
  Outline(const Region &R, const clang::FunctionDecl &Function,
          const MacroRecord &Macros, clang::SourceLocation Start,
          clang::SourceLocation Destination, std::vector<Message> &Problems);

  /// The region's text, as it reads inside the struct: in a host member, and
  /// in a device member.
  const Excerpt &hostText() const { return HostText; }
  const Excerpt &deviceText() const { return DeviceText; }

  /// A name that means nothing in the region.
  std::string fresh(llvm::StringRef Wanted);
  /// Keeps `fresh` away from the identifiers in \p Tokens.
  void reserve(clang::SourceRange Tokens);

  /// A spelling of \p Type that holds in every instantiation, if there is one.
  std::optional<std::string> spell(clang::QualType Type);
  /// Makes a field of a variable that the region declares.
  void addField(const Variable &Local);

  /// Gives the struct internal linkage without an unnamed namespace around it.
  void makeFileLocal() { addParameter({"class", "", "culoom::ThisFile"}); }

  /// `template <...>`, or nothing. Ask after everything has been spelled.
  std::string templateHead() const;
  std::string templateArguments() const;
  std::string fields() const;
  /// What the function passes for the fields.
  std::string initializers() const;
  /// The device versions of called functions.
  std::string helpers() const;
  /// What each member function starts with.
  const std::string &usingDeclarations() const { return Usings; }

  /// Conditions that hold wherever the analysis does: on the types of this
  /// instantiation, and on macros and constants.
  std::vector<std::string> typePins() const;
  std::vector<std::string> valuePins() const;
  /// Conditions that give each constant parameter its value here.
  std::vector<std::string> constantPins() const;

private:
  class NameFinder;
  struct Parameter {
    std::string Kind, Name, Argument;
    const clang::Expr *Value = nullptr;
  };
  struct Field {
    std::string Type, Name, Initializer;
  };
  struct Helper {
    const clang::FunctionDecl *Pattern;
    std::string Name;
  };

  bool isVisible(const clang::NamedDecl &Decl) const;
  bool isWrittenAround(const clang::NamedDecl &Parameter) const;
  std::string integerKind(clang::QualType Type) const;
  void addParameter(Parameter Wanted);
  void addTypeParameter(const std::string &Name, const std::string &Argument,
                        clang::QualType Type);
  void useTypeName(const clang::NamedDecl &Decl, clang::QualType Type);
  void capture(const Variable &Var);
  void redirect(const clang::CallExpr &Call);
  void promoteMathArguments(const clang::Stmt &Body);
  void findUsings();

  const Region &R;
  const clang::FunctionDecl &Function;
  const MacroRecord &Macros;
  clang::SourceLocation Destination;
  std::vector<Message> &Problems;

  Excerpt HostText, DeviceText;
  llvm::StringSet<> Taken;
  std::vector<Parameter> Parameters;
  std::vector<Field> Fields, LocalFields;
  std::vector<Helper> Helpers;
  std::map<clang::SourceLocation, std::string> Redirected;
  std::map<std::string, clang::QualType> PinnedTypes;
  std::string Usings;
};

} // namespace culoom

#endif // CULOOM_EDIT_OUTLINE_H
