//===- FunctionCopy.cpp - Copies of called functions ----------------------===//

#include "culoom/Edit/FunctionCopy.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

const FunctionDecl &culoom::writtenAs(const FunctionDecl &Function) {
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  const FunctionDecl &Own = Pattern ? *Pattern : Function;
  return Own.getDefinition() ? *Own.getDefinition() : Own;
}

/// A type is copied part by part, since its range leaves out a leading `const`.
static std::string copyType(TypeLoc Written, const SourceRewriter &Text) {
  if (const auto Qualified = Written.getAs<QualifiedTypeLoc>()) {
    const std::string
        Inner = copyType(Qualified.getUnqualifiedLoc(), Text),
        Words = Qualified.getType().getLocalQualifiers().getAsString();
    return Qualified.getUnqualifiedLoc().getAs<PointerTypeLoc>()
               ? Inner + Words
               : Words + " " + Inner;
  }
  if (const auto Pointer = Written.getAs<PointerTypeLoc>())
    return copyType(Pointer.getPointeeLoc(), Text) + " *";
  if (const auto Reference = Written.getAs<ReferenceTypeLoc>())
    return copyType(Reference.getPointeeLoc(), Text) +
           (Reference.getTypePtr()->isSpelledAsLValue() ? " &" : " &&");
  // Other specifiers may come between the words of `unsigned int`.
  if (Written.getAs<BuiltinTypeLoc>() && Written.getBeginLoc().isFileID())
    return Written.getType().getAsString(PrintingPolicy([] {
      LangOptions Language;
      Language.CPlusPlus = Language.Bool = true;
      return Language;
    }()));
  return Text.copy(Written.getSourceRange());
}

static std::string returnTypeOf(const FunctionCopy &Copy) {
  if (Copy.ReturnType)
    return *Copy.ReturnType;
  const TypeLoc Written = Copy.Source.getFunctionTypeLoc().getReturnLoc();
  return Written.getSourceRange().isValid() ? copyType(Written, Copy.Text)
                                            : "auto";
}

std::vector<std::string>
culoom::copyTemplateParameters(const FunctionDecl &Function,
                               const SourceRewriter &Text) {
  std::vector<std::string> Result;
  if (const TemplateParameterList *Head = Function.getDescribedTemplateParams())
    for (const NamedDecl *Each : *Head)
      Result.push_back(Text.copy(Each->getSourceRange()));
  return Result;
}

static std::string templateHeadOf(const FunctionCopy &Copy) {
  if (Copy.TemplateParameters)
    return "template <" + llvm::join(*Copy.TemplateParameters, ", ") + ">\n";
  // An abbreviated template, `void f(auto x)`, has no head.
  const TemplateParameterList *Head = Copy.Source.getDescribedTemplateParams();
  return Head && Head->getTemplateLoc().isValid()
             ? Copy.Text.copy(Head->getSourceRange()) + "\n"
             : "";
}

static std::string copyParameter(const ParmVarDecl &Parameter,
                                 const FunctionCopy &Copy) {
  const SourceRange Declarator = Parameter.DeclaratorDecl::getSourceRange();
  if (Copy.Style == FunctionCopy::ParameterStyle::WithoutDefaults)
    return Copy.Text.copy(Declarator);
  if (!Parameter.hasInheritedDefaultArg())
    return Copy.Text.copy(Parameter.getSourceRange());
  return Copy.Text.copy(Declarator) + " = " +
         Copy.Text.copy(Parameter.getDefaultArgRange());
}

static std::string parametersOf(const FunctionCopy &Copy) {
  std::vector<std::string> All = Copy.Prepended;
  if (Copy.Style != FunctionCopy::ParameterStyle::Verbatim) {
    for (const auto [Index, Each] : llvm::enumerate(Copy.Source.parameters()))
      if (const auto New = Copy.Replaced.find(Index);
          New == Copy.Replaced.end())
        All.push_back(copyParameter(*Each, Copy));
      else if (New->second)
        All.push_back(*New->second);
  } else if (!Copy.Source.param_empty()) {
    const std::string List =
        Copy.Text.copy(Copy.Source.getFunctionTypeLoc().getParensRange());
    All.push_back(List.substr(1, List.size() - 2));
  }
  return "(" + llvm::join(All, ", ") + ")";
}

std::string FunctionCopy::head(const std::string &Name) const {
  const std::string Start = templateHeadOf(*this) + Specifiers + " ",
                    Declarator = Name + parametersOf(*this),
                    Result = returnTypeOf(*this);
  return HasTrailingReturn ? Start + "auto " + Declarator + " -> " + Result
                           : Start + Result + " " + Declarator;
}

std::string FunctionCopy::definition(const std::string &Name) const {
  const std::string Head = head(Name);
  const std::string Body = Text.copyBody(*Source.getBody());
  return Head + " {\n" + Prologue + (Body == "\n" ? "" : Body) + Epilogue +
         "}\n\n";
}

SourceRange culoom::calleeNameIn(const CallExpr &Call) {
  const auto &Name =
      *cast<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts());
  return {Name.getBeginLoc(), Name.getLocation()};
}

Pieces culoom::callOf(Pieces Callee, ArrayRef<Pieces> Arguments) {
  Callee.emplace_back("(");
  for (const auto [Index, Each] : llvm::enumerate(Arguments)) {
    if (Index)
      Callee.emplace_back(", ");
    llvm::append_range(Callee, Each);
  }
  Callee.emplace_back(")");
  return Callee;
}

std::string culoom::assemble(const Pieces &Parts, const SourceRewriter &Text) {
  std::string Result;
  for (const auto &Each : Parts)
    Result += std::holds_alternative<std::string>(Each)
                  ? std::get<std::string>(Each)
                  : Text.copy(std::get<SourceRange>(Each));
  return Result;
}

void culoom::respell(SourceRange Tokens, Pieces Parts, SourceRewriter &Text) {
  Text.replace(Tokens, [Parts = std::move(Parts)](const SourceRewriter &Inner) {
    return assemble(Parts, Inner);
  });
}
