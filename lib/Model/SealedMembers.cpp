//===- SealedMembers.cpp - Private members, from outside ------------------===//

#include "culoom/Model/SealedMembers.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace culoom;

static bool isDefinedBefore(const TagDecl &Tag, SourceLocation Place) {
  const ASTContext &Context = Tag.getASTContext();
  return !Tag.getParentFunctionOrMethod() && Tag.hasNameForLinkage() &&
         Context.getSourceManager().isBeforeInTranslationUnit(Tag.getEndLoc(),
                                                              Place) &&
         llvm::all_of(templateArgumentsOf(Context.getCanonicalTagType(&Tag)),
                      [&](const TemplateArgument &Each) {
                        const TagDecl *Given =
                            Each.getKind() == TemplateArgument::Type
                                ? Each.getAsType()->getAsTagDecl()
                                : nullptr;
                        return !Given || isDefinedBefore(*Given, Place);
                      });
}

bool SealedMembers::canReach(const FieldDecl &Field) const {
  return Field.getAccess() == AS_public ||
         (Destination.isValid() && Field.getIdentifier() &&
          !Field.isBitField() && !Field.getType()->isReferenceType() &&
          isDefinedBefore(*Field.getParent(), Destination));
}

std::string SealedMembers::select(const std::string &Object,
                                  const FieldDecl &Field, bool IsArrow) {
  const std::string Start = Object + (IsArrow ? "->" : ".");
  if (Field.getAccess() == AS_public)
    return Start + Field.getNameAsString();
  auto Found = std::ranges::find(All, &Field, &Member::Field);
  if (Found == All.end())
    Found = All.insert(
        Found, {&Field, Prefix + "_key" + std::to_string(All.size() + 1)});
  return "(" + Start + "*memberOf(" + Found->Key + "()))";
}

void SealedMembers::unseal(Message &Said) const {
  for (Message &Note : Said.Notes)
    unseal(Note);
  for (std::string &Text : Said.Arguments)
    Text = unsealed(Text);
}

std::string SealedMembers::unsealed(std::string Text) const {
  for (const auto &[Field, Key] : All) {
    const std::string End = "*memberOf(" + Key + "()))";
    for (size_t At = Text.find(End); At != std::string::npos;
         At = Text.find(End)) {
      Text.replace(At, End.size(), Field->getName());
      int Depth = 1;
      while (Depth && At--)
        Depth += (Text[At] == ')') - (Text[At] == '(');
      if (!Depth)
        Text.erase(At, 1);
    }
  }
  return Text;
}
