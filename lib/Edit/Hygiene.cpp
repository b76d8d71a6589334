//===- Hygiene.cpp - Copies whose names keep their meanings ---------------===//

#include "culoom/Edit/Hygiene.h"
#include "culoom/Basic/NameAllocator.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/QualTypeNames.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using namespace culoom;

/// The namespace whose name reaches what \p Scope declares. Inline and unnamed
/// namespaces, like unscoped enumerations, lend their names to the next.
static const DeclContext *namedScopeOf(const DeclContext *Scope) {
  for (Scope = Scope->getRedeclContext();;
       Scope = Scope->getParent()->getRedeclContext()) {
    const auto *Named = dyn_cast<NamespaceDecl>(Scope);
    if (!Named || !(Named->isInline() || Named->isAnonymousNamespace()))
      return Scope->getPrimaryContext();
  }
}

static std::string qualifierOf(const DeclContext *Scope) {
  const auto *Named = dyn_cast<NamespaceDecl>(namedScopeOf(Scope));
  return Named
             ? qualifierOf(Named->getParent()) + Named->getNameAsString() + "::"
             : "::";
}

using ScopeSet = llvm::SmallSetVector<const DeclContext *, 8>;

/// Adds the namespaces that unqualified lookup from \p Scope searches.
static void addSearched(const DeclContext *Scope, ScopeSet &Searched) {
  for (; Scope; Scope = Scope->getParent())
    if (Scope->isFileContext() && Searched.insert(Scope->getPrimaryContext()))
      for (const UsingDirectiveDecl *Each :
           Scope->getPrimaryContext()->using_directives())
        addSearched(Each->getNominatedNamespace(), Searched);
}

/// Visits a function or an import.
class Hygiene::Protector : public NameVisitor {
public:
  Protector(Hygiene &Owner, SourceRewriter &Text, bool KeepsOverloads)
      : Owner(Owner), Text(Text), KeepsOverloads(KeepsOverloads) {}

  bool VisitCallExpr(const CallExpr *Call) override {
    // Argument-dependent lookup finds the function again from the copy, and a
    // qualified name would turn that lookup off.
    if (Call->usesADL())
      FoundByArguments.insert(Call->getCallee()->IgnoreParenImpCasts());
    else if (KeepsOverloads)
      Calls.push_back(Call);
    return true;
  }

  void visitName(const NameUse &Use) override {
    const bool IsLocal = Use.Found->isTemplateParameter() ||
                         isa<ParmVarDecl>(Use.Found) ||
                         Use.Found->getParentFunctionOrMethod();
    if (FoundByArguments.contains(Use.Value))
      return;
    if (!IsLocal)
      return Owner.protect(Use, Text);
    if (const std::string Old = Use.spelling(), New = Owner.localName(Old);
        New != Old && !isa<UsingShadowDecl>(Use.Found))
      Text.replace(Use.location(), tagFor(Use.location()) + New);
  }

  /// Call this last, so that the casts surround the edits of names.
  void keepOverloads() {
    for (const CallExpr *Each : llvm::reverse(Calls))
      Owner.keepOverload(*Each, Text);
  }

private:
  Hygiene &Owner;
  SourceRewriter &Text;
  bool KeepsOverloads;
  llvm::SmallPtrSet<const Expr *, 4> FoundByArguments;
  std::vector<const CallExpr *> Calls;
};

Hygiene::Hygiene(const MacroRecord &Macros, const Decl &Beside,
                 SourceLocation Destination, std::string Prefix)
    : Macros(Macros), Context(Beside.getASTContext()), Beside(Beside),
      Namespace([&]() -> const DeclContext & {
        const DeclContext *Scope = Beside.getLexicalDeclContext();
        while (!Scope->isFileContext())
          Scope = Scope->getLexicalParent();
        return *Scope;
      }()),
      Destination(Destination), Prefix(std::move(Prefix)) {}

void Hygiene::protect(const FunctionDecl &Function, SourceRewriter &Text) {
  const auto Visit = [&](const FunctionDecl &Each, bool KeepsOverloads) {
    Protector Names(*this, Text, KeepsOverloads);
    if (const FunctionTemplateDecl *Head = Each.getDescribedFunctionTemplate())
      for (const NamedDecl *Parameter : *Head->getTemplateParameters())
        Names.TraverseDecl(Parameter);
    if (const FunctionTypeLoc Written = Each.getFunctionTypeLoc())
      Names.TraverseTypeLoc(Written.getReturnLoc());
    for (const ParmVarDecl *Parameter : Each.parameters())
      Names.TraverseDecl(Parameter);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Each))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        if (Initializer->isWritten())
          Names.TraverseStmt(Initializer->getInit());
    Names.TraverseStmt(Each.getBody());
    Names.keepOverloads();
  };
  // An instantiation resolves dependent names, but lacks discarded branches.
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  Visit(Function, /*KeepsOverloads=*/!Pattern);
  if (Pattern && Pattern->getDefinition())
    Visit(*Pattern->getDefinition(), /*KeepsOverloads=*/true);
}

void Hygiene::protect(const NameUse &Use, SourceRewriter &Text,
                      bool StaysInScope) {
  const std::string Tag = tagFor(Use.location());
  if (const std::optional<std::string> Copy = import(*Use.Target))
    return Text.replace(Use.Tokens, Tag + *Copy);
  const DeclContext &Home = *namedScopeOf(Use.Found->getDeclContext());
  if (Use.How != NameUse::Unqualified || !Home.isFileContext() ||
      Use.Found->isTemplateParameter() || isa<ParmVarDecl>(Use.Found) ||
      Use.Found->isLocalExternDecl())
    return;
  const std::string Name = Use.spelling();
  if (Members.contains(Name) || Parameters.contains(Name) ||
      !(StaysInScope || Home.Encloses(&Namespace)) ||
      mayResolveOtherwise(Use, Home, StaysInScope))
    Text.replace(Use.location(), qualifierOf(&Home) + Tag + Name);
}

/// Whether lookup from the copy may find something else of the same name.
bool Hygiene::mayResolveOtherwise(const NameUse &Use, const DeclContext &Home,
                                  bool StaysInScope) const {
  const SourceManager &Sources = Context.getSourceManager();
  ScopeSet Searched;
  addSearched(&Namespace, Searched);
  addSearched(&Home, Searched);
  for (const DeclContext *Scope : Searched) {
    // If text stays in its namespace, the other scopes' names were just as
    // visible at its old place.
    if (namedScopeOf(Scope) == &Home ||
        (StaysInScope && Home.Encloses(&Namespace)))
      continue;
    for (const NamedDecl *Other : Scope->lookup(Use.Found->getDeclName()))
      if (!declaresSameEntity(Other->getUnderlyingDecl(), Use.Target) &&
          !(isLibrary(*Other->getUnderlyingDecl()) && isLibrary(*Use.Target)) &&
          (isLibrary(*Other) ||
           Sources.isBeforeInTranslationUnit(
               Other->getCanonicalDecl()->getLocation(), Destination)))
        return true;
  }
  return false;
}

/// A copy sees overloads that are declared after the original call, and one may
/// match better: `f(1)` called `f(double)`, but would now call `f(int)`.
/// Writing the conversions out makes the old overload an exact match.
void Hygiene::keepOverload(const CallExpr &Call, SourceRewriter &Text) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Callee->getIdentifier() || !isDeviceCallable(*Callee))
    return;
  const auto IsLater = [&](const NamedDecl *Other) {
    return !isLibrary(*Other) &&
           Context.getSourceManager().isBeforeInTranslationUnit(
               Call.getExprLoc(), Other->getCanonicalDecl()->getLocation());
  };
  const DeclContext &Home = *namedScopeOf(Callee->getDeclContext());
  if (!Home.isFileContext() ||
      llvm::none_of(Home.lookup(Callee->getDeclName()), IsLater))
    return;
  for (const Expr *Each : Call.arguments())
    if (const QualType Type = Each->getType().getUnqualifiedType();
        Type->isBuiltinType() && !isa<CXXDefaultArgExpr>(Each) &&
        !Context.hasSameUnqualifiedType(Each->IgnoreImplicit()->getType(),
                                        Type))
      Text.surround(Each->getSourceRange(), "static_cast<" + spell(Type) + ">(",
                    ")");
}

std::string Hygiene::localName(StringRef Original) const {
  std::string Name = Original.str();
  if (Parameters.contains(Name))
    do
      Name += Name.ends_with("_") ? "own" : "_own";
    while (isSpelledIn(Context.Idents, Name));
  return Name;
}

std::string Hygiene::fullyQualified(QualType Type) const {
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  std::string Plain = TypeName::getFullyQualifiedName(Type, Context, Policy);
  ScopeSet Searched;
  addSearched(&Namespace, Searched);
  const auto IsHidden = [&](StringRef Name) {
    const auto Known = Context.Idents.find(Name);
    const auto Declares = [&](const DeclContext *Scope) {
      return !namedScopeOf(Scope)->isTranslationUnit() &&
             !Scope->lookup(Known->second).empty();
    };
    return Members.contains(Name) || Parameters.contains(Name) ||
           (Known != Context.Idents.end() && llvm::any_of(Searched, Declares));
  };
  // Only the first part of a qualified name is looked up from the copy.
  SmallVector<StringRef> Paths;
  llvm::SplitString(Plain, Paths, " <>,*&()[]");
  if (llvm::none_of(Paths, [&](StringRef Path) {
        return IsHidden(Path.split("::").first);
      }))
    return Plain;
  return TypeName::getFullyQualifiedName(Type, Context, Policy,
                                         /*WithGlobalNsPrefix=*/true);
}

std::string Hygiene::spell(QualType Type) {
  Type = Type.getCanonicalType();
  const std::string Const = Type.isLocalConstQualified() ? "const " : "";
  if (Type->isPointerOrReferenceType() && !Type->isFunctionPointerType())
    return spell(Type->getPointeeType()) +
           (Type->isPointerType()           ? " *"
            : Type->isLValueReferenceType() ? " &"
                                            : " &&") +
           Const;
  if (const TagDecl *Tag = Type->getAsTagDecl()) {
    if (const std::optional<std::string> Copy = import(*Tag))
      return Const + *Copy;
    if (SpellHidden && !isNameable(*Tag))
      return Const + SpellHidden(*Tag);
  }
  const std::string Text = fullyQualified(Type);
  return StringRef(Text).find_first_of("([") == StringRef::npos
             ? Text
             : "culoom::Same<" + Text + ">";
}

std::string Hygiene::usingDirectives(const Decl &Function) const {
  const auto *Named = dyn_cast<NamespaceDecl>(
      Function.getDeclContext()->getEnclosingNamespaceContext());
  std::string Text;
  for (; Named; Named = dyn_cast<NamespaceDecl>(Named->getParent()))
    if (!Named->isAnonymousNamespace() && isAbove(*Named))
      Text += "using namespace " + spellGlobal(*Named) + ";\n";
  return Text;
}

bool Hygiene::isAbove(const NamedDecl &D) const {
  const Decl *Known = D.getCanonicalDecl();
  if (const auto *Tag = dyn_cast<TagDecl>(&D); Tag && Tag->getDefinition())
    Known = Tag->getDefinition();
  return isLibrary(*Known) ||
         Context.getSourceManager().isBeforeInTranslationUnit(
             Known->getLocation(), Destination);
}

bool Hygiene::isNameable(const TagDecl &Tag) const {
  const auto *Outer = dyn_cast<TagDecl>(Tag.getDeclContext());
  if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(&Tag))
    for (const TemplateArgument &Each : Instance->getTemplateArgs().asArray())
      if (const TagDecl *Given = Each.getKind() == TemplateArgument::Type
                                     ? Each.getAsType()->getAsTagDecl()
                                     : nullptr;
          Given && !isNameable(*Given))
        return false;
  return isLibrary(Tag) ||
         (isAbove(Tag) && Tag.hasNameForLinkage() &&
          !Tag.getParentFunctionOrMethod() &&
          (!Outer || (Tag.getAccess() == AS_public && isNameable(*Outer))));
}

/// The class whose method holds the region is no type to copy.
bool Hygiene::isAroundCopies(const Decl &D) const {
  const auto *Class = dyn_cast<RecordDecl>(&D);
  return Class && Class->Encloses(Beside.getDeclContext());
}

std::optional<std::string> Hygiene::import(const NamedDecl &D) {
  if (const auto Found = Imported.find(D.getCanonicalDecl());
      Found != Imported.end())
    return Found->second;
  if (!D.getDeclContext()->getRedeclContext()->isFileContext() ||
      isAroundCopies(D) || D.isTemplateParameter() || isAbove(D) ||
      isa<ClassTemplateSpecializationDecl, VarTemplateSpecializationDecl>(D))
    return std::nullopt;
  const auto Name = [&](const NamedDecl &Each) {
    return Imported[Each.getCanonicalDecl()] =
               Prefix + "_" + Each.getNameAsString() + "_" +
               std::to_string(Imported.size() + 1);
  };
  SourceRewriter Text(Macros, Destination);
  Protector Names(*this, Text, /*KeepsOverloads=*/false);
  std::string Definition;
  const auto *Var = dyn_cast<VarDecl>(&D);
  const auto *Tag = dyn_cast<TagDecl>(
      isa<EnumConstantDecl>(D) ? cast<Decl>(D.getDeclContext()) : &D);
  if (const auto *Alias = dyn_cast<TypedefNameDecl>(&D)) {
    Definition = "using " + Name(D);
    Definition += " = " + spell(Alias->getUnderlyingType());
  } else if (Var && !isa<ParmVarDecl>(Var) &&
             Var->getType().isConstQualified() && Var->getInit() &&
             Var->hasConstantInitialization() &&
             !isa<CXXConstructExpr>(Var->getInit()->IgnoreImplicit())) {
    Definition = "constexpr " + spell(Var->getType().getUnqualifiedType());
    Definition += " " + tagFor(D) + Name(D);
    Names.TraverseStmt(Var->getInit());
    Definition += " = " + Text.copy(Var->getInit()->getSourceRange());
  } else if (Tag && Tag->getDefinition()) {
    Tag = Tag->getDefinition();
    const std::string Own = Name(*Tag);
    if (const auto *Enum = dyn_cast<EnumDecl>(Tag); Enum && !Enum->isScoped())
      llvm::for_each(llvm::make_pointee_range(Enum->enumerators()), Name);
    Names.TraverseDecl(Tag);
    if (!Tag->getIdentifier())
      Text.surround(Tag->getBraceRange().getBegin(), tagFor(*Tag) + Own + " ",
                    "");
    Definition = Text.copy(Tag->getSourceRange());
  } else {
    return std::nullopt;
  }
  Imports += Definition + ";\n";
  return Imported.at(D.getCanonicalDecl());
}
