//===- Copyable.cpp - Which text a clone can copy and edit ----------------===//

#include "Analysis/Copyable.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;

// A library's macro isn't expanded in a copy, and may use an argument twice.
bool coalesce::isEditable(const Expr &E, const MacroRecord &Macros) {
  const SourceManager &Sources = Macros.PP.getSourceManager();
  return llvm::all_of(
      std::array{E.getBeginLoc(), E.getEndLoc()}, [&](SourceLocation Loc) {
        const auto Whole = Macros.Expansions.find(Sources.getExpansionLoc(Loc));
        return Loc.isValid() && (Whole == Macros.Expansions.end() ||
                                 !Whole->second.UsesSystemMacros);
      });
}

/// Whether the macros in \p Function mean the same at \p Later, or can be
/// expanded for every compiler alike.
static bool keepsMacros(const FunctionDecl &Function, SourceLocation Later,
                        const MacroRecord &Macros) {
  const SourceManager &Sources = Macros.PP.getSourceManager();
  const CharSourceRange Range =
      Sources.getExpansionRange(Function.getSourceRange());
  return llvm::all_of(Macros.within(Range.getBegin(), Range.getEnd()),
                      [&](const auto &Each) {
                        return Macros.holdsAt(Each.second, Later) ||
                               !Each.second.UsesSystemMacros;
                      });
}

bool coalesce::hasPlainHead(const FunctionDecl &Function) {
  const FunctionTypeLoc Type = Function.getFunctionTypeLoc();
  const FunctionTemplateDecl *Template =
      Function.getDescribedFunctionTemplate();
  return Type && Type.getLParenLoc().isFileID() &&
         Type.getRParenLoc().isFileID() && !Function.isVariadic() &&
         !Function.isFunctionTemplateSpecialization() &&
         !Function.getQualifier() && !(Template && Template->isAbbreviated()) &&
         llvm::none_of(Function.redecls(), [](const FunctionDecl *Each) {
           return Each->getFriendObjectKind() != Decl::FOK_None;
         });
}

bool coalesce::isRedirectable(const Expr &E, const FunctionDecl &Kernel,
                              const MacroRecord &Macros) {
  const auto *Call = dyn_cast<CallExpr>(&E);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || isa<CXXMethodDecl>(Callee) || !Callee->getIdentifier() ||
      !Callee->hasBody() ||
      !isa<DeclRefExpr>(Call->getCallee()->IgnoreImpCasts()) ||
      !isEditable(*Call, Macros))
    return false;
  const SourceManager &Sources = Macros.PP.getSourceManager();
  const FunctionDecl &Helper = writtenAs(*Callee);
  const SourceLocation Place = Sources.getExpansionLoc(Kernel.getEndLoc());
  return hasPlainHead(Helper) &&
         Sources.isBeforeInTranslationUnit(Helper.getEndLoc(), Place) &&
         llvm::none_of(Helper.parameters(),
                       std::mem_fn(&ParmVarDecl::hasInheritedDefaultArg)) &&
         // A copy would have variables of its own.
         llvm::none_of(Helper.decls(),
                       [](const Decl *Each) {
                         const auto *Var = dyn_cast<VarDecl>(Each);
                         return Var && Var->isStaticLocal() &&
                                !Var->getType().isConstQualified();
                       }) &&
         keepsMacros(Helper, Place, Macros);
}

static std::string typeCondition(const std::string &Name, QualType Type,
                                 const FunctionDecl &Kernel) {
  const ASTContext &Context = Kernel.getASTContext();
  if (Type->isBuiltinType())
    return "std::is_same_v<" + Name + ", " +
           Type.getCanonicalType().getAsString(Context.getPrintingPolicy()) +
           ">";
  // A class may not be declared yet where the condition stands.
  std::vector<std::string> Parts;
  if (const TagDecl *Tag = Type->getAsTagDecl(); Tag && Tag->getIdentifier())
    Parts.push_back("culoom::isNamed<" + Name + ">(" + quoted(Tag->getName()) +
                    ")");
  if (Type->isObjectType() && !Type->isIncompleteType())
    Parts.push_back("sizeof(" + Name +
                    ") == " + std::to_string(Context.getTypeSize(Type) / 8));
  return llvm::join(Parts, " && ");
}

std::optional<std::string>
coalesce::instanceCondition(const FunctionDecl &Kernel) {
  const FunctionTemplateDecl *Template =
      writtenAs(Kernel).getDescribedFunctionTemplate();
  if (!Template)
    return "";
  std::vector<std::string> Parts;
  for (const auto [Parameter, Given] :
       llvm::zip(*Template->getTemplateParameters(),
                 Kernel.getTemplateSpecializationArgs()->asArray())) {
    const std::string Name = Parameter->getNameAsString();
    if (Given.getKind() == TemplateArgument::Type)
      Parts.push_back(typeCondition(Name, Given.getAsType(), Kernel));
    else if (Given.getKind() == TemplateArgument::Integral)
      Parts.push_back(
          (Given.getIntegralType()->isEnumeralType() ? "(long long)" : "") +
          Name + " == " + llvm::toString(Given.getAsIntegral(), 10));
    else if (Given.getKind() == TemplateArgument::Declaration &&
             Given.getAsDecl()->getIdentifier())
      Parts.push_back("culoom::isNamed<culoom::ValueName<" + Name + ">>(" +
                      quoted(Given.getAsDecl()->getName()) + ")");
    else
      return std::nullopt;
    if (Name.empty() || Parts.back().empty())
      return std::nullopt;
  }
  return llvm::join(Parts, " && ");
}
