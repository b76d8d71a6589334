//===- CloneScope.cpp - A callee's names, seen from its caller ------------===//

#include "Decompose/CloneScope.h"
#include "culoom/Edit/Conditionals.h"
#include "culoom/Edit/FunctionCopy.h"
#include "culoom/Edit/Hygiene.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

/// A template's parameter, and its argument in one instantiation.
using Binding = std::pair<const NamedDecl *, TemplateArgument>;

/// Those of \p Function and of the templates around it, with the names that the
/// function's definition gives them. Fails for a partial specialization.
static std::optional<std::vector<Binding>>
templateBindings(const FunctionDecl &Function) {
  std::vector<Binding> All;
  const auto Add = [&](const TemplateParameterList &Head,
                       ArrayRef<TemplateArgument> Given) {
    for (const auto [Parameter, Argument] : llvm::zip(Head, Given))
      All.emplace_back(Parameter, Argument);
  };
  const FunctionDecl *Written = nullptr;
  unsigned Outer = 0;
  for (const DeclContext *Scope = &Function; !Scope->isFileContext();
       Scope = Scope->getParent()) {
    if (const auto *Own = dyn_cast<FunctionDecl>(Scope)) {
      Written = &writtenAs(*Own);
      Outer = Written->getNumTemplateParameterLists();
      if (const TemplateParameterList *Head =
              Written->getDescribedTemplateParams();
          Head && Own->getTemplateSpecializationArgs())
        Add(*Head, Own->getTemplateSpecializationArgs()->asArray());
    } else if (const auto *Class =
                   dyn_cast<ClassTemplateSpecializationDecl>(Scope);
               Class && !Class->isExplicitSpecialization()) {
      const CXXRecordDecl &Pattern = *Class->getTemplateInstantiationPattern();
      const TemplateParameterList *Head =
          Outer ? Written->getTemplateParameterList(--Outer)
                : Pattern.getDescribedTemplateParams();
      if (!Head)
        return std::nullopt;
      Add(*Head, Class->getTemplateInstantiationArgs().asArray());
    }
  }
  return All;
}

static bool declares(const CXXRecordDecl &Class, DeclarationName Name) {
  return !Class.lookup(Name).empty() ||
         llvm::any_of(Class.bases(), [&](const CXXBaseSpecifier &Base) {
           const CXXRecordDecl *Inner = Base.getType()->getAsCXXRecordDecl();
           return Inner && declares(*Inner, Name);
         });
}

/// The name of \p D from the global namespace, without template arguments.
static std::string globalName(const NamedDecl &D) {
  PrintingPolicy Policy = D.getASTContext().getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  std::string Text = "::";
  llvm::raw_string_ostream Out(Text);
  D.printQualifiedName(Out, Policy);
  return Text;
}

static const DeclContext *namespaceOf(const FunctionDecl &Function) {
  return Function.getEnclosingNamespaceContext()->getPrimaryContext();
}

namespace {

/// Spells types where a region stands.
class TypeSpeller {
public:
  TypeSpeller(const Directive &D, const Site &At, const MacroRecord &Macros)
      : Scope(Macros, *At.Function, D.Range.getBegin(), "") {
    for (const DeclContext *Outer = At.Function; !Outer->isFileContext();
         Outer = Outer->getParent())
      for (const Decl *Each : Outer->decls())
        if (const auto *Own = dyn_cast<NamedDecl>(Each);
            Own && Own->getIdentifier() && isa<FunctionDecl>(Outer))
          Scope.Members.insert(Own->getName());
    for (const ParmVarDecl *Each : At.Function->parameters())
      Scope.Members.insert(Each->getName());
    for (const auto &[Parameter, Argument] :
         templateBindings(*At.Function).value_or(std::vector<Binding>()))
      Scope.Parameters.insert(Parameter->getName());
    Scope.SpellHidden = [this, &At](const TagDecl &Tag) {
      if (Tag.getDeclContext()->isFunctionOrMethod() && Tag.getIdentifier() &&
          Tag.getDeclContext()->Encloses(At.Function) && Scope.isAbove(Tag))
        return Tag.getNameAsString();
      HasFailed |= !Tag.getDeclContext()->isRecord() || !Tag.getIdentifier() ||
                   !mayName(Tag, *At.Function) ||
                   isa<ClassTemplateSpecializationDecl>(Tag);
      return Scope.fullyQualified(
          Tag.getASTContext().getCanonicalTagType(&Tag));
    };
  }

  std::optional<std::string> spell(QualType Type) {
    HasFailed = false;
    const size_t Imported = Scope.imports().size();
    std::string Text = Scope.spell(Type);
    if (HasFailed || Scope.imports().size() != Imported)
      return std::nullopt;
    return Text;
  }

  Hygiene Scope;

private:
  bool HasFailed = false;
};

class ScopeBuilder : public NameVisitor {
public:
  ScopeBuilder(const FunctionDecl &Callee, const Directive &D, const Site &At,
               const MacroRecord &Macros, bool IsInPlace)
      : Callee(Callee), Caller(*At.Function), Context(Callee.getASTContext()),
        Types(D, At, Macros), IsInPlace(IsInPlace) {}

  std::variant<CloneScope, CloneObstacle> build() {
    describeSignature();
    if (isLambdaCallOperator(&Callee)) {
      if (!IsInPlace)
        checkCaptures();
    } else {
      if (namespaceOf(Callee) != namespaceOf(Caller))
        Result.Prologue += Types.Scope.usingDirectives(Callee);
      bindTemplateParameters();
    }
    for (const ParmVarDecl *Each : Callee.parameters())
      checkLocal(*Each);
    TraverseStmt(Callee.getBody());
    if (Obstacle)
      return *Obstacle;
    return std::move(Result);
  }

  bool VisitCallExpr(const CallExpr *Call) override {
    const FunctionDecl *Target = Call->getDirectCallee();
    if (!Target || mayName(*Target, Caller))
      return true;
    if (Target->isOverloadedOperator() || Target->getPrimaryTemplate() ||
        llvm::any_of(Call->arguments(), llvm::IsaPred<CXXDefaultArgExpr>))
      fail(Call->getExprLoc(), "it calls the private '" +
                                   Target->getNameAsString() + "' in this way");
    return true;
  }

  bool VisitCXXConstructExpr(const CXXConstructExpr *Construct) override {
    if (!mayName(*Construct->getConstructor(), Caller))
      fail(Construct->getExprLoc(), "it uses a private constructor");
    return true;
  }

  bool VisitMemberExpr(const MemberExpr *Member) override {
    if (!Member->getMemberDecl()->getDeclName() &&
        (Member->isImplicitAccess() ||
         !mayName(*Member->getMemberDecl(), Caller)))
      fail(Member->getExprLoc(), "it uses an anonymous member");
    return NameVisitor::VisitMemberExpr(Member);
  }

  void visitName(const NameUse &Use) override {
    const NamedDecl &Found = *Use.Found;
    const DeclContext *Home = Found.getDeclContext()->getRedeclContext();
    if (Use.How == NameUse::Declared)
      return checkLocal(Found);
    if (Unnameable.contains(Use.spelling()) && Found.isTemplateParameter())
      spell(Use.Type);
    if (isLambdaCallOperator(&Callee) || Found.isTemplateParameter() ||
        isa<ParmVarDecl>(Found) || Found.getParentFunctionOrMethod() ||
        Context.getSourceManager().isInSystemMacro(Use.location()))
      return;
    if (!Types.Scope.isAbove(Found) && !Home->isRecord())
      return fail(Use.location(), "it uses '" + Use.spelling() +
                                      "', which is declared after the region");
    if (Use.How != NameUse::Unqualified && !mayName(Found, Caller))
      return seal(*Use.Target, Use.location());
    if (Use.How != NameUse::Unqualified || Declared.contains(&Found))
      return;
    Declared.insert(&Found);
    if (Home->isRecord() || isa<ClassTemplateSpecializationDecl>(Found))
      declareMember(Use);
    else if (mayMeanOtherwise(Found))
      declareGlobal(Use);
  }

private:
  void fail(SourceLocation Loc, std::string Reason) {
    if (!Obstacle)
      Obstacle = {Loc, std::move(Reason)};
  }

  std::string spell(QualType Type) {
    const std::optional<std::string> Text = Types.spell(Type);
    if (!Text)
      fail(Callee.getLocation(),
           "the region can't name the type '" + Type.getAsString() + "'");
    return Text.value_or("");
  }

  void declare(StringRef Name, const std::string &Line,
               const std::string &Meaning) {
    Result.Meanings.try_emplace(Name, Meaning);
    if (!IsInPlace && Types.Scope.Parameters.contains(Name))
      fail(Callee.getLocation(),
           "its '" + Name.str() + "' is not that of the region's template");
    if (!StringRef(Result.Prologue).contains(Line))
      Result.Prologue += Line + ";\n";
  }

  void declareType(StringRef Name, QualType Type) {
    declare(Name, "using " + Name.str() + " [[maybe_unused]] = " + spell(Type),
            spell(Type));
  }

  void declareConstant(StringRef Name, QualType Type,
                       const std::string &Value) {
    // An enumeration with no name is only a way to declare integers.
    if (const EnumDecl *Enum = Type->getAsEnumDecl();
        Enum && !Enum->hasNameForLinkage())
      Type = Enum->getPromotionType();
    const std::string Spelled = spell(Type.getUnqualifiedType());
    const std::string Typed =
        Type.getUnqualifiedType() == Context.IntTy && !Value.starts_with("-")
            ? Value
            : "static_cast<" + Spelled + ">(" + Value + ")";
    declare(Name,
            "[[maybe_unused]] constexpr " + Spelled + " " + Name.str() + " = " +
                Typed,
            Typed);
  }

  void describeSignature() {
    if (Callee.isVariadic() || !isa<CompoundStmt>(Callee.getBody()) ||
        isa<CXXConstructorDecl>(Callee))
      fail(Callee.getLocation(),
           "it is variadic, a constructor or a try block");
    const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
    if (Method && Method->isInstance() && !isLambdaCallOperator(Method))
      Result.SelfType = spellOrDeduce(Context.getLValueReferenceType(
          Method->getFunctionObjectParameterType()));
    Result.ReturnType = spell(Callee.getReturnType());
    for (const ParmVarDecl *Each : Callee.parameters())
      Result.ParameterTypes.push_back(spellOrDeduce(Each->getType()));
  }

  /// In place, a variable can take an unnameable type from its initializer.
  std::string spellOrDeduce(QualType Type) {
    if (!IsInPlace || Types.spell(Type))
      return spell(Type);
    return std::string(Type.getNonReferenceType().isConstQualified() ? "const "
                                                                     : "") +
           (!Type->isReferenceType()        ? "auto"
            : Type->isLValueReferenceType() ? "auto &"
                                            : "auto &&");
  }

  /// The clone of a lambda names the captured variables themselves.
  void checkCaptures() {
    const CXXRecordDecl &Closure = *cast<CXXMethodDecl>(Callee).getParent();
    if (Closure.getParent() != &Caller || Closure.isGenericLambda() ||
        !Types.Scope.isAbove(Closure))
      fail(Callee.getLocation(), "it is a generic lambda, or not one that the "
                                 "function declares before the directive");
    for (const LambdaCapture &Each : Closure.captures())
      if (Each.getCaptureKind() != LCK_This &&
          !(Each.capturesVariable() &&
            !Each.getCapturedVar()->isInitCapture() &&
            (Each.getCaptureKind() == LCK_ByRef ||
             Each.getCapturedVar()->getType().isConstQualified())))
        fail(Each.getLocation(), "it captures a variable by copy");
  }

  void bindTemplateParameters() {
    const auto Own = templateBindings(Callee), Outer = templateBindings(Caller);
    if (!Own || !Outer)
      return fail(Callee.getLocation(), "its template is partly specialized");
    for (const auto &[Parameter, Argument] : *Own) {
      const StringRef Name = Parameter->getName();
      if (Parameter->isParameterPack())
        fail(Parameter->getLocation(), "it has a parameter pack");
      else if (Name.empty() || Parameter->isImplicit() ||
               llvm::any_of(*Outer,
                            [&, &Argument = Argument](const Binding &Each) {
                              return Each.first->getName() == Name &&
                                     Each.second.structurallyEquals(Argument);
                            }))
        continue;
      else if (IsInPlace && Argument.getKind() == TemplateArgument::Type &&
               !Types.spell(Argument.getAsType()))
        Unnameable.insert(Name);
      else if (Argument.getKind() == TemplateArgument::Type)
        declareType(Name, Argument.getAsType());
      else if (Argument.getKind() == TemplateArgument::Integral)
        declareConstant(Name, Argument.getIntegralType(),
                        llvm::toString(Argument.getAsIntegral(), 10));
      else
        fail(Parameter->getLocation(), "its template takes a '" + Name.str() +
                                           "' that is no type or integer");
    }
  }

  /// A clone's static variable would not be the function's.
  void checkLocal(const NamedDecl &Local) {
    if (const auto *Var = dyn_cast<VarDecl>(&Local);
        Var && Var->isStaticLocal() &&
        !(Var->getType().isConstant(Context) &&
          Var->hasConstantInitialization()))
      fail(Local.getLocation(), "it has a static variable");
    if (Local.getIdentifier() &&
        Types.Scope.Parameters.contains(Local.getName()))
      fail(Local.getLocation(), "its '" + Local.getNameAsString() +
                                    "' is named like a template parameter");
  }

  void seal(const NamedDecl &Member, SourceLocation Loc) {
    const auto *Field = dyn_cast<FieldDecl>(&Member);
    const auto *Method = dyn_cast<CXXMethodDecl>(&Member);
    if (Field ? Field->isBitField() || Field->isMutable() ||
                    Field->getType()->isReferenceType()
              : !Method || Method->isStatic())
      return fail(Loc,
                  "it uses the private '" + Member.getNameAsString() + "'");
    const auto &Class = *cast<CXXRecordDecl>(Member.getDeclContext());
    std::string Pointer = "&" + spell(Context.getCanonicalTagType(&Class)) +
                          "::" + Member.getNameAsString();
    if (Method)
      Pointer =
          "static_cast<" +
          Types.Scope.fullyQualified(Context.getMemberPointerType(
              Method->getType().getCanonicalType(), std::nullopt, &Class)) +
          ">(" + Pointer + ")";
    Result.Sealed.insert({cast<ValueDecl>(&Member), Pointer});
  }

  /// A member that needs no object. A static function keeps its name, and the
  /// emitter qualifies it.
  void declareMember(const NameUse &Use) {
    const std::string Name = Use.spelling();
    if (!Use.Type.isNull() && isa<TypeDecl>(Use.Target))
      return declareType(Name, Use.Type.getUnqualifiedType());
    const auto *Var = dyn_cast<VarDecl>(Use.Target);
    if (Use.Value && (!Var || Var->isUsableInConstantExpressions(Context)))
      if (const std::optional<std::string> Value = literalOf(*Use.Value))
        return declareConstant(Name, Use.Value->getType(), *Value);
    if (!mayName(*Use.Found, Caller) || !isa<VarDecl, FunctionDecl>(Use.Target))
      fail(Use.location(), "it uses the member '" + Name + "'");
    else if (Var)
      declare(Name,
              "[[maybe_unused]] auto &" + Name + " = " + spellGlobal(*Var),
              spellGlobal(*Var));
  }

  std::optional<std::string> literalOf(const Expr &Constant) const {
    return Constant.getType()->isFunctionType() ? std::nullopt
                                                : spellValue(Constant, Context);
  }

  bool mayMeanOtherwise(const NamedDecl &Found) const {
    if (Found.isImplicit() && !isa<UsingShadowDecl>(Found))
      return false;
    for (const DeclContext *Outer = &Caller; !Outer->isFileContext();
         Outer = Outer->getParent())
      if (const auto *Class = dyn_cast<CXXRecordDecl>(Outer);
          Class && !Class->isLambda() && declares(*Class, Found.getDeclName()))
        return true;
    return Types.Scope.Members.contains(Found.getName()) ||
           Types.Scope.Parameters.contains(Found.getName()) ||
           namespaceOf(Callee) != namespaceOf(Caller);
  }

  void declareGlobal(const NameUse &Use) {
    const NamedDecl &Found = *Use.Found;
    // Only argument-dependent lookup finds a friend that its class defines.
    if (Found.getFriendObjectKind() == Decl::FOK_Undeclared)
      return;
    declare(Found.getName(),
            isa<NamespaceBaseDecl>(Found)
                ? "namespace " + Use.spelling() + " = " + globalName(Found)
                : "using " + globalName(Found),
            globalName(Found));
  }

  const FunctionDecl &Callee, &Caller;
  ASTContext &Context;
  TypeSpeller Types;
  const bool IsInPlace;
  /// The template's parameters that its body must not use.
  llvm::StringSet<> Unnameable;
  CloneScope Result;
  std::optional<CloneObstacle> Obstacle;
  llvm::SmallPtrSet<const NamedDecl *, 16> Declared;
};

} // namespace

std::variant<CloneScope, CloneObstacle>
culoom::scopeOfClone(const FunctionDecl &Callee, const Directive &D,
                     const Site &At, const MacroRecord &Macros,
                     bool IsInPlace) {
  SourceRewriter Trial(Macros, D.Range.getBegin());
  if (const std::optional<Message> Refusal =
          fixConditionals(Callee.getBody()->getSourceRange(), Macros, Trial))
    return CloneObstacle{Refusal->Loc, "it has this preprocessor line"};
  return ScopeBuilder(Callee, D, At, Macros, IsInPlace).build();
}

std::optional<std::string> culoom::spellAtRegion(QualType Type,
                                                 const Directive &D,
                                                 const Site &At,
                                                 const MacroRecord &Macros) {
  return TypeSpeller(D, At, Macros).spell(Type);
}

std::string culoom::instanceCondition(const Directive &D, const Site &At,
                                      const MacroRecord &Macros) {
  TypeSpeller Types(D, At, Macros);
  std::vector<std::string> Parts;
  for (const auto &[Parameter, Argument] :
       templateBindings(*At.Function).value_or(std::vector<Binding>())) {
    const std::string Name = Parameter->getNameAsString();
    if (Name.empty() || Parameter->isImplicit())
      continue;
    if (Argument.getKind() == TemplateArgument::Integral)
      Parts.push_back("static_cast<long long>(" + Name +
                      ") == " + llvm::toString(Argument.getAsIntegral(), 10));
    if (Argument.getKind() != TemplateArgument::Type)
      continue;
    const TagDecl *Tag =
        Argument.getAsType().getNonReferenceType()->getAsTagDecl();
    if (const std::optional<std::string> Type =
            Types.spell(Argument.getAsType()))
      Parts.push_back("std::is_same_v<" + Name + ", " + *Type + ">");
    else if (Tag && Tag->getIdentifier())
      Parts.push_back("culoom::isNamed<" + Name + ">(" +
                      quoted(Tag->getName()) + ")");
  }
  return llvm::join(Parts, " && ");
}
