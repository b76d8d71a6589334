//===- Signatures.cpp - A kernel's head and arguments, for its clones -----===//

#include "Emit/Clone.h"
#include "Emit/StaticChecks.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;
using llvm::formatv;

Emitter::Emitter(const FunctionDecl &Written, const MacroRecord &Macros,
                 ArrayRef<const FunctionDecl *> Copied, SourceLocation Place)
    : Place(Place), Written(Written), Macros(Macros) {
  for (const FunctionDecl *Each : Copied)
    Taken.insert_range(SourceRewriter(Macros, Place)
                           .identifiersIn(writtenAs(*Each).getSourceRange()));
  if (const FunctionTemplateDecl *Head = Written.getDescribedFunctionTemplate())
    Taken.insert_range(
        SourceRewriter(Macros, Place).identifiersIn(Head->getSourceRange()));
  Taken.insert_range(Macros.definedAt(Place));
}

std::string Emitter::local(const Twine &Wanted) const {
  std::string Name = Wanted.str();
  while (Taken.contains(Name))
    Name += Name.ends_with("_") ? "0" : "_";
  return Name;
}

std::string Emitter::nameOf(const ParmVarDecl &Parameter) const {
  const unsigned Index = Parameter.getFunctionScopeIndex();
  const ParmVarDecl &Defined = *Written.getParamDecl(Index);
  return Defined.getIdentifier() ? Defined.getNameAsString()
                                 : local("unnamed" + Twine(Index + 1));
}

void Emitter::nameParameters(const FunctionDecl &Like,
                             SourceRewriter &Text) const {
  for (const ParmVarDecl *Each : Like.parameters())
    if (&Like == &Written && !Each->getIdentifier())
      Text.surround(Each->getLocation(),
                    " " + nameOf(*Each) + " [[maybe_unused]] ", "");
}

std::string Emitter::headLike(const FunctionDecl &Like, std::string Specifiers,
                              std::string Result, const std::string &Name,
                              std::vector<std::string> Extra) const {
  SourceRewriter Text(Macros, Place);
  nameParameters(Like, Text);
  FunctionCopy Copy{Like, Text, std::move(Specifiers)};
  Copy.ReturnType = std::move(Result);
  Copy.Prepended = std::move(Extra);
  return Copy.head(Name);
}

std::string Emitter::templateArguments() const {
  const FunctionTemplateDecl *Head = Written.getDescribedFunctionTemplate();
  if (!Head)
    return "";
  return "<" +
         llvm::join(llvm::map_range(*Head->getTemplateParameters(),
                                    std::mem_fn(&NamedDecl::getName)),
                    ", ") +
         ">";
}

std::string Emitter::arguments(std::vector<std::string> Extra) const {
  for (const ParmVarDecl *Each : Written.parameters())
    Extra.push_back(nameOf(*Each));
  return "(" + llvm::join(Extra, ", ") + ")";
}

std::string Emitter::launcherHead(const FunctionDecl &Like,
                                  StringRef Name) const {
  return headLike(Like, "static inline", "void", Name.str(),
                  {"culoom::coalesce::Launch " + local("launch")});
}

std::string Emitter::originalLaunch() const {
  return formatv("{0}{1}<<<{2}.Grid, {2}.Block, {2}.SharedBytes, "
                 "{2}.Stream>>>{3};\n",
                 Written.getName(), templateArguments(), local("launch"),
                 arguments({}));
}

std::string Emitter::verification(const Model &M, const Survey &Does,
                                  StringRef Launcher) const {
  const std::string Launch = local("launch"), Again = local("again");
  std::vector<std::string> Outputs;
  bool IsKnown = !Does.ReachesOutside;
  for (const Array &Each : M.Arrays) {
    if (!Each.IsWritten)
      continue;
    IsKnown &= Each.Var != M.R->Memory && Each.isNameable();
    const bool IsSymbol = Each.Var->Decl && !Each.Var->Decl->hasLocalStorage();
    IsKnown &= !IsSymbol || !Each.Var->Type->isPointerType();
    if (IsKnown)
      Outputs.push_back(formatv("{{{0}, {1}{2}}", quoted(Each.Var->Spelling),
                                IsSymbol ? Launch + ", " : "", spell(Each)));
  }
  if (!IsKnown)
    return formatv("{0}.skipVerification({1});\n", Launch,
                   quoted(Written.getName()));
  return formatv("if ({0}.verifies())\nreturn culoom::coalesce::verify({0}, "
                 "{1}, __FILE__, __LINE__, {{{2}}, {3}, "
                 "[&](culoom::coalesce::Launch {4}) {{ ({5}{6}){7}; });\n",
                 Launch, quoted(Written.getName()), llvm::join(Outputs, ", "),
                 Does.HasAtomics ? "culoom::coalesce::InAnyOrder"
                                 : "culoom::coalesce::Alike",
                 Again, Launcher, templateArguments(), arguments({Again}));
}
