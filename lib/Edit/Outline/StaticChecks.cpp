//===- StaticChecks.cpp - What the analysis took from this build ----------===//
//
// The output may be compiled with other macros, aliases or template arguments
// than were analyzed. These conditions go into static_asserts, so that such a
// build fails rather than runs a plan that was never proved.
//
//===----------------------------------------------------------------------===//

#include "Outline/CalleeCopies.h"
#include "Outline/FieldTypes.h"
#include "culoom/Edit/Outline.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

using namespace clang;
using namespace culoom;

std::vector<std::string> Outline::typeChecks(bool AreExact) const {
  AreExact |= HasFixedTypes || Callees->hasConcreteCopy();
  std::vector<std::string> Checks;
  for (const auto &[Name, Type] : CheckedTypes) {
    // The key of a private member compiles for one class only, and that class
    // has its own check.
    if (isInTemplate(Function) &&
        llvm::any_of(R.Sealed.all(), [&](const SealedMembers::Member &Each) {
          return StringRef(Name).contains(Each.Key);
        }))
      continue;
    // A template's argument may be declared long after the template.
    const TagDecl *Tag = innermostOf(Type)->getAsTagDecl();
    const NamedDecl *Named =
        Tag && !Tag->getIdentifier()
            ? static_cast<const NamedDecl *>(Tag->getTypedefNameForAnonDecl())
            : Tag;
    if (Named && !isNameable(*Named, R.ExactTypes.contains(Name) || AreExact)) {
      std::vector<StringRef> Words{Named->getName()};
      for (const TemplateArgument &Each :
           AreExact ? templateArgumentsOf(innermostOf(Type))
                    : ArrayRef<TemplateArgument>())
        if (const TagDecl *Given = Each.getKind() == TemplateArgument::Type
                                       ? Each.getAsType()->getAsTagDecl()
                                       : nullptr;
            Given && Given->getIdentifier() && !isLibrary(*Given))
          Words.push_back(Given->getName());
      for (const StringRef Word : Words)
        Checks.push_back("culoom::isNamed<" + Name + ">(" + quoted(Word) + ")");
    } else {
      Checks.push_back((AreExact ? "culoom::IsExactly<" : "culoom::IsLike<") +
                       Name + ", " +
                       Scope.fullyQualified(Type.getCanonicalType()) + ">");
    }
  }
  return Checks;
}

std::vector<std::string> Outline::constantChecks() const {
  std::vector<std::string> Checks;
  for (const Parameter &Each : Parameters)
    if (Each.Value)
      Checks.push_back(
          (Each.Value->getType()->isScopedEnumeralType()
               ? "static_cast<long long>("
               : "(") +
          Each.Argument + ") == " +
          llvm::toString(Each.Value->EvaluateKnownConstInt(*R.Context), 10));
  return Checks;
}

std::vector<std::string> Outline::valueChecks() const {
  const SourceManager &Sources = R.Context->getSourceManager();
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Checks;
  for (const Atom *Named : R.FoldedConstants) {
    const auto Own =
        std::ranges::find(Parameters, Named->Text, &Parameter::Name);
    const auto Var =
        std::ranges::find(R.Variables, Named->Text, &Variable::Name);
    Checks.insert("(" +
                  (Own != Parameters.end()    ? Own->Argument
                   : Var == R.Variables.end() ? Named->Text
                                              : Var->Spelling) +
                  ") == " + printInteger(*Named->Value));
  }

  // A constant's name is in the model, so any value will do for it.
  std::set<SourceLocation> Free;
  for (const Expr *Each : R.ConstantMacros)
    Free.insert(Sources.getExpansionLoc(Each->getBeginLoc()));
  std::vector<SourceRange> Analyzed{R.Root.Source->getSourceRange()};
  for (const FunctionDecl *Callee : R.Inlined)
    Analyzed.push_back(Callee->getBody()->getSourceRange());
  Checks.insert_range(Macros.staticChecks(
      Analyzed, Free, Sources.getExpansionLoc(R.Root.Source->getBeginLoc())));
  return Checks.takeVector();
}
