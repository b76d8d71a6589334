//===- CalleeCopies.cpp - Device versions of called functions -------------===//

#include "Outline/CalleeCopies.h"
#include "Outline/FieldTypes.h"
#include "culoom/Edit/Conditionals.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

std::vector<const Expr *> culoom::argumentsForCopy(const CallExpr &Call,
                                                   const InlinedBody &Callee) {
  ArrayRef<const Expr *> Given(Call.getArgs(), Call.getNumArgs());
  const Expr *Object = nullptr;
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call))
    Object = Member->getImplicitObjectArgument();
  else if (isa<CXXOperatorCallExpr>(Call) && isa<CXXMethodDecl>(Callee.Callee))
    Object = Given.consume_front();
  std::vector<const Expr *> Result;
  if (Callee.TakesSelf)
    Result.push_back(Object);
  for (const auto [Index, Each] : llvm::enumerate(Given))
    if (!llvm::is_contained(Callee.Dropped, Index))
      Result.push_back(Each);
  return Result;
}

bool CalleeCopies::needsCopy(const InlinedBody &Callee) const {
  if (Callee.UsesFields || Callee.Specialization ||
      !isDeviceCallable(*Callee.Callee) ||
      isLambdaCallOperator(Callee.Callee) ||
      (!isa<CXXMethodDecl>(Callee.Callee) && !Scope.isAbove(*Callee.Callee)))
    return true;
  // A function with preprocessor lines, such as a test of __CUDA_ARCH__, is
  // written for both sides already.
  return !SourceRewriter(Macros, Destination)
              .dropPreprocessorLines(Callee.Callee->getSourceRange()) &&
         (!R.Edits.respellings(Callee).empty() || !Callee.ShortLists.empty() ||
          llvm::any_of(
              Callee.Constructions,
              [&](const auto &Each) { return needsCopy(Each.second); }) ||
          llvm::any_of(Callee.Calls, [&](const auto &Call) {
            return needsCopy(*Call.second);
          }));
}

/// Makes the names that a copied function took from its class and its template
/// mean what they did.
class CalleeCopies::ScopeFinder : public ConstDynamicRecursiveASTVisitor {
public:
  ScopeFinder(CalleeCopies &Owner, Helper &Copy, const InlinedBody &From)
      : Owner(Owner), Copy(Copy), From(From) {}

  bool TraverseStmt(const Stmt *S) override {
    const auto *Given = dyn_cast_or_null<SubstNonTypeTemplateParmExpr>(S);
    if (!Given)
      return ConstDynamicRecursiveASTVisitor::TraverseStmt(S);
    return !Copy.IsConcrete || inlineValue(*Given);
  }

  bool VisitDecl(const Decl *D) override {
    Own.insert(D);
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr *Name) override {
    const ValueDecl &Named = *Name->getDecl();
    if (isa<FunctionDecl>(Named) || Named.getParentFunctionOrMethod() ||
        isRespelled(*Name))
      return true;
    const DeclContext *Home = isa<EnumConstantDecl>(Named)
                                  ? Named.getDeclContext()->getParent()
                                  : Named.getDeclContext();
    if (Home->isRecord() &&
        Name->getType()->isIntegralOrUnscopedEnumerationType())
      return inlineValue(*Name);
    // The copy is no member of the class, which may also be further down.
    if (const auto *Constant = dyn_cast<VarDecl>(&Named);
        Constant && Home->isRecord() && Name->getType()->isRealFloatingType() &&
        (Named.getAccess() != AS_public || !Owner.Scope.isAbove(Named)) &&
        Constant->isUsableInConstantExpressions(*Owner.R.Context))
      return inlineValue(*Name);
    if (!Name->hasQualifier() && Home->isRecord())
      Owner.edit(Copy.Text, &Copy, Name->getSourceRange(),
                 {spellGlobal(Named)});
    return true;
  }

  bool VisitMemberExpr(const MemberExpr *Member) override {
    if (!Copy.Self.empty() && Member->isImplicitAccess() &&
        !From.PrivateAccesses.contains(Member) &&
        Member->getMemberDecl()->getDeclName())
      Owner.edit(Copy.Text, &Copy, Member->getSourceRange(),
                 {Copy.Self + "." + tagFor(Member->getMemberLoc()) +
                  Member->getMemberDecl()->getNameAsString()});
    return true;
  }

  bool VisitCXXThisExpr(const CXXThisExpr *This) override {
    if (!Copy.Self.empty() && !This->isImplicit())
      Owner.edit(Copy.Text, &Copy, This->getSourceRange(),
                 {"(&" + Copy.Self + ")"});
    return true;
  }

  bool VisitTypeLoc(TypeLoc Written) override {
    const NamedDecl *Named = nullptr;
    if (const auto Given = Written.getAs<SubstTemplateTypeParmTypeLoc>())
      Named = Given.getTypePtr()->getReplacedParameter();
    else if (const auto Alias = Written.getAs<TypedefTypeLoc>();
             Alias && !Alias.getQualifierLoc())
      Named = Alias.getDecl();
    else if (const auto Tag = Written.getAs<TagTypeLoc>();
             Tag && !Tag.getQualifierLoc())
      Named = Tag.getDecl();
    if (Copy.IsConcrete && Named && Named->getIdentifier() &&
        !Own.contains(Named) &&
        (Named->isTemplateParameter() || Named->getDeclContext()->isRecord() ||
         isa<ClassTemplateSpecializationDecl>(Named)) &&
        Aliased.insert(Named->getName()).second)
      Copy.Aliases +=
          "using " + Owner.Scope.localName(Named->getName()) +
          " [[maybe_unused]] = " +
          Owner.Scope.spell(Written.getType().getUnqualifiedType()) + ";\n";
    return true;
  }

private:
  bool isRespelled(const Expr &E) const {
    return Owner.R.Edits.isRespelled(From, E.getSourceRange());
  }

  bool inlineValue(const Expr &E) {
    if (const std::optional<std::string> Value = Owner.literalFor(E))
      Owner.edit(Copy.Text, &Copy, E.getSourceRange(), {*Value});
    return true;
  }

  CalleeCopies &Owner;
  Helper &Copy;
  const InlinedBody &From;
  llvm::SmallPtrSet<const Decl *, 16> Own;
  llvm::StringSet<> Aliased;
};

CalleeCopies::Helper &CalleeCopies::helperFor(const InlinedBody &Callee) {
  const FunctionDecl *Source = Callee.Callee;
  const bool IsLambda = isLambdaCallOperator(Source);
  const bool IsConcrete =
      IsLambda ? Source->getPrimaryTemplate() != nullptr
               : Source->getLexicalDeclContext()->isRecord() ||
                     isa<CXXMethodDecl>(Source) || editsObjects(Callee) ||
                     Callee.Specialization || !Source->getIdentifier();
  if (const FunctionDecl *Pattern = Source->getTemplateInstantiationPattern();
      Pattern && !IsConcrete && !IsLambda)
    Source = Pattern->getDefinition();
  auto Found = llvm::find_if(Helpers, [&](const Helper &Each) {
    return Each.Source == Source &&
           Each.Of->Specialization == Callee.Specialization;
  });
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(Source);
  if (Found == Helpers.end()) {
    const std::string Name =
        Source->getIdentifier() ? Source->getNameAsString()
        : Constructor ? "make_" + Constructor->getParent()->getNameAsString()
        : IsLambda    ? "lambda"
                      : "operator";
    Helpers.push_back({&Callee, Source, IsConcrete, Fresh(Name + "_device"),
                       Callee.TakesSelf || Constructor ? Fresh("self") : "", "",
                       SourceRewriter(Macros, Destination)});
    Found = std::prev(Helpers.end());
    if (auto Refusal = resolveConditionals(Source->getBody()->getSourceRange(),
                                           Macros, Found->Text, CallSite, Pins))
      Problems.push_back(*Refusal);
  }
  Helper &Copy = *Found;
  if (Rewritten.insert(&Callee).second) {
    if (!IsLambda || !Source->getParent()->getParent()->isFunctionOrMethod())
      Scope.protect(*Callee.Callee, Copy.Text);
    openPrivateMembers(Callee, Copy.Text, Copy.Self);
    ScopeFinder Names(*this, Copy, Callee);
    Names.TraverseStmt(Callee.Callee->getBody());
    if (Constructor)
      for (const CXXCtorInitializer *Each : Constructor->inits())
        Names.TraverseStmt(
            Each->isInClassMemberInitializer()
                ? cast<CXXDefaultInitExpr>(Each->getInit())->getExpr()
                : Each->getInit());
    rewrite(Callee, Copy.Text, &Copy);
    if (Constructor)
      Copy.Initializers = initializersOf(Copy);
    keepConst(*Callee.Callee->getBody(), Copy.Text);
    keepPromotions(*Callee.Callee->getBody(), R, Scope, Copy.Text);
  }
  return Copy;
}

void CalleeCopies::edit(SourceRewriter &Into, Helper *Owner, SourceRange Tokens,
                        const Pieces &Parts) {
  if (Owner) {
    const auto [Earlier, IsNew] =
        Owner->Done.try_emplace({Tokens.getBegin(), Tokens.getEnd()}, Parts);
    if (!IsNew && Earlier->second == Parts)
      return;
    if (!IsNew && !Owner->IsConcrete)
      return Problems.push_back({Diag::InstancesDisagree, Tokens.getBegin()});
  }
  respell(Tokens, Parts, Into);
}

/// Whether the head of a copy can have the default arguments. If not, each call
/// passes them: a default may be in another declaration, or need the struct's
/// fields.
static bool keepsDefaults(const FunctionDecl &Source) {
  return llvm::all_of(Source.parameters(), [](const ParmVarDecl *Each) {
    return !Each->hasDefaultArg() ||
           (!Each->hasInheritedDefaultArg() &&
            !Each->hasUninstantiatedDefaultArg() &&
            isLiteralArithmetic(*Each->getDefaultArg()));
  });
}

/// Makes the names in a default argument mean, at a call, what they do in the
/// function's declaration.
class CalleeCopies::DefaultFinder : public NameVisitor {
public:
  DefaultFinder(CalleeCopies &Owner, SourceRewriter &Text)
      : Owner(Owner), Text(Text) {}

  void visitName(const NameUse &Use) override {
    const bool IsOutOfScope =
        Use.Found->isTemplateParameter() ||
        (Use.How == NameUse::Unqualified &&
         Use.Found->getDeclContext()->getRedeclContext()->isRecord());
    // A name that the model has captured or copied has its edit already.
    if (untagged(Text.copy(Use.Tokens)) !=
        untagged(
            SourceRewriter(Owner.Macros, Owner.Destination).copy(Use.Tokens)))
      return;
    if (!IsOutOfScope)
      return Owner.Scope.protect(Use, Text);
    if (!Use.Value)
      Text.replace(Use.Tokens,
                   "culoom::Same<" + Owner.Scope.spell(Use.Type) + ">");
    else
      Text.replace(
          Use.Tokens,
          Owner.literalFor(*Use.Value).value_or(spellGlobal(*Use.Target)));
  }

private:
  CalleeCopies &Owner;
  SourceRewriter &Text;
};

std::string CalleeCopies::defaultValue(const Expr &Default,
                                       const SourceRewriter &Caller,
                                       const Pieces &Parts) {
  SourceRewriter Own = Caller;
  DefaultFinder(*this, Own).TraverseStmt(&Default);
  return Parts.empty() ? Own.copy(Default.getSourceRange())
                       : assemble(Parts, Own);
}

std::optional<std::string> CalleeCopies::literalFor(const Expr &Constant) {
  const std::optional<std::string> Value = spellValue(Constant, *R.Context);
  if (!Value)
    return std::nullopt;
  return "static_cast<" + Scope.spell(Constant.getType().getUnqualifiedType()) +
         ">(" + *Value + ")";
}

void CalleeCopies::rewrite(const InlinedBody &From, SourceRewriter &Into,
                           Helper *Owner) {
  for (const auto &[Tokens, Parts] : R.Edits.respellings(From))
    edit(Into, Owner, Tokens, Parts);

  for (const auto &[Call, Callee] : From.Calls)
    redirect(*Call, *Callee, Into, Owner);
  rewriteObjects(From, Into, Owner);
}

void CalleeCopies::redirect(const CallExpr &Call, const InlinedBody &Callee,
                            SourceRewriter &Into, Helper *Owner) {
  const auto *Name =
      dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts());
  const bool IsNamed = Name && !isa<CXXOperatorCallExpr>(Call);
  // Outside its class, a static method can't be called by its bare name, and a
  // private one not at all.
  if (!needsCopy(Callee) &&
      !llvm::is_contained({AS_private, AS_protected},
                          Callee.Callee->getAccess()) &&
      !(IsNamed && isa<CXXMethodDecl>(Callee.Callee) && !Name->hasQualifier()))
    return;
  Helper &Copy = helperFor(Callee);
  Copy.IsUncalled = false;
  Pieces Target{(IsNamed ? tagFor(Name->getLocation()) : "") + Copy.Name};
  // The copy of a template takes the call's own template arguments.
  if (IsNamed && !Copy.IsConcrete) {
    edit(Into, Owner, calleeNameIn(Call), Target);
    if (keepsDefaults(*Copy.Source) ||
        llvm::none_of(Call.arguments(), llvm::IsaPred<CXXDefaultArgExpr>))
      return;
    Target = {Name->getSourceRange()};
  }
  edit(Into, Owner, Call.getSourceRange(),
       callOf(Target, argumentsOf(Call, Callee, Into, Owner)));
}

std::vector<Pieces> CalleeCopies::argumentsOf(const CallExpr &Call,
                                              const InlinedBody &Callee,
                                              const SourceRewriter &Into,
                                              const Helper *Owner) {
  std::vector<Pieces> Arguments;
  for (const Expr *Argument : argumentsForCopy(Call, Callee)) {
    const bool IsObject = Arguments.empty() && Callee.TakesSelf;
    // The second operand of a postfix `++` or `--` is in no text.
    const bool IsPostfixDummy = isa<IntegerLiteral>(Argument) &&
                                Argument->getBeginLoc() == Call.getExprLoc() &&
                                isa<CXXOperatorCallExpr>(Call);
    Pieces &Parts = Arguments.emplace_back();
    if (IsObject && Argument->getType()->isPointerType())
      Parts.emplace_back("*");
    if (Argument->isImplicitCXXThis())
      Parts.emplace_back("&" + Owner->Self);
    else if (IsPostfixDummy)
      Parts.emplace_back("0");
    else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Argument))
      Parts.emplace_back(defaultValue(*Default->getExpr(), Into));
    else
      Parts.emplace_back(Argument->getSourceRange());
  }
  return Arguments;
}

CalleeClone &CalleeCopies::clone(const CallExpr &Call, CalleeClone *Caller,
                                 SourceRewriter &Own) {
  const auto Outer = llvm::find_if(
      Clones, [&](const Clone &Each) { return &Each.Public == Caller; });
  const Helper *Owner = Caller ? &Outer->Copy : nullptr;
  const InlinedBody &Callee =
      *(Owner ? *Owner->Of : R.Bodies[0]).Calls.lookup(&Call);
  const size_t Old = Helpers.size();
  Helper &Original = helperFor(Callee);
  if (Helpers.size() > Old && &Original == &Helpers[Old])
    Original.IsUncalled = true;
  Clone &Made = Clones.emplace_back(Original);
  Made.Copy.Of = &Callee;
  Made.Copy.Name = Fresh(Original.Name + "_reducing");

  const auto *Name =
      dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts());
  const bool IsNamed = Name && !isa<CXXOperatorCallExpr>(Call);
  Pieces Target{(IsNamed ? tagFor(Name->getLocation()) : "") + Made.Copy.Name};
  if (IsNamed && !Original.IsConcrete && Name->hasExplicitTemplateArgs())
    Target.emplace_back(
        SourceRange(Name->getLAngleLoc(), Name->getRAngleLoc()));
  SourceRewriter &Into = Caller ? Caller->Text : Own;
  // The pass adds its arguments later.
  Into.replace(Call.getSourceRange(),
               [Target, &Added = Made.Public.Arguments,
                Given = argumentsOf(Call, Callee, Into, Owner)](
                   const SourceRewriter &Inner) {
                 std::vector<Pieces> All;
                 All.reserve(Added.size() + Given.size());
                 for (const std::string &Each : Added)
                   All.push_back({Each});
                 llvm::append_range(All, Given);
                 return assemble(callOf(Target, All), Inner);
               });
  return Made.Public;
}

FunctionCopy CalleeCopies::describe(const Helper &Copy) {
  using enum FunctionCopy::ParameterStyle;
  const FunctionDecl &Source = *Copy.Source;
  FunctionCopy Made{Source, Copy.Text, "__host__ __device__"};
  if (!Copy.Of->UsesFields)
    Made.Specifiers.insert(0, Source.isConstexprSpecified() &&
                                      !isa<CXXConstructorDecl>(Source) &&
                                      !editsObjects(*Copy.Of)
                                  ? "static constexpr "
                                  : "static ");
  if (Copy.Of->TakesSelf) {
    Made.TemplateParameters.emplace(1, "class " + Copy.Self + "_type");
    Made.Prepended = {"[[maybe_unused]] " + Copy.Self + "_type &&" + Copy.Self};
  }
  Made.Style = keepsDefaults(Source) ? WithDefaults : WithoutDefaults;
  for (const auto [Index, Each] : llvm::enumerate(Source.parameters()))
    if (llvm::is_contained(Copy.Of->Dropped, Index))
      Made.Replaced[Index] = std::nullopt;
    else if (Copy.IsConcrete)
      Made.Replaced[Index] =
          "[[maybe_unused]] " + Scope.spell(Each->getType()) + " " +
          (Each->getIdentifier()
               ? tagFor(*Each) + Scope.localName(Each->getName())
               : "");
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Source))
    Made.ReturnType =
        Scope.spell(R.Context->getCanonicalTagType(Constructor->getParent()));
  else if (Copy.IsConcrete)
    Made.ReturnType = Scope.spell(Source.getReturnType());
  else
    Made.HasTrailingReturn =
        !isLambdaCallOperator(&Source) &&
        Source.getType()->castAs<FunctionProtoType>()->hasTrailingReturn();
  return Made;
}

// A deduced return type needs its function first, so callees come before their
// callers.
std::string CalleeCopies::definitions(const std::string &Usings) {
  std::string Result;
  const auto Define = [&](const Helper &Copy, FunctionCopy Made) {
    Made.Prologue = (isLambdaCallOperator(Copy.Source) ? Usings : "") +
                    Scope.usingDirectives(*Copy.Source) + Copy.Aliases;
    // A `return` in a constructor's body has no value.
    if (isa<CXXConstructorDecl>(Copy.Source)) {
      const bool Returns =
          anySubStmt(*Copy.Source->getBody(), llvm::IsaPred<ReturnStmt>);
      Made.Prologue += Copy.Initializers + (Returns ? "[&] {\n" : "");
      Made.Epilogue =
          (Returns ? "}();\nreturn " : "return ") + Copy.Self + ";\n";
    }
    Result += Made.definition(tagFor(*Copy.Source) + Copy.Name);
  };
  for (const Helper &Copy : llvm::reverse(Helpers))
    if (!Copy.IsUncalled)
      Define(Copy, describe(Copy));
  for (const Clone &Each : llvm::reverse(Clones)) {
    FunctionCopy Made = describe(Each.Copy);
    Made.Specifiers =
        Each.Copy.Of->UsesFields ? "__device__" : "static __device__";
    Made.Prepended.insert(Made.Prepended.begin(),
                          Each.Public.Parameters.begin(),
                          Each.Public.Parameters.end());
    Define(Each.Copy, std::move(Made));
  }
  return Result;
}
