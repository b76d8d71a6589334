//===- Outline.cpp - A region's statements, outside their function --------===//

#include "culoom/Edit/Outline.h"
#include "Outline/CalleeCopies.h"
#include "Outline/FieldTypes.h"
#include "culoom/Basic/Text.h"
#include "culoom/Edit/Conditionals.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Regex.h"

using namespace clang;
using namespace culoom;

/// Whether nvcc takes \p Type as a kernel's template argument.
static bool isUsable(QualType Type) {
  if (llvm::any_of(templateArgumentsOf(innermostOf(Type)),
                   [](const TemplateArgument &Each) {
                     return Each.getKind() == TemplateArgument::Type &&
                            !isUsable(Each.getAsType());
                   }))
    return false;
  const TagDecl *Tag = innermostOf(Type)->getAsTagDecl();
  for (; Tag; Tag = dyn_cast<TagDecl>(Tag->getDeclContext()))
    if (Tag->getParentFunctionOrMethod() || !Tag->hasNameForLinkage() ||
        Tag->getAccess() == AS_private || Tag->getAccess() == AS_protected)
      return false;
  return true;
}

/// Finds the names in the region that the model didn't capture.
class Outline::NameFinder : public ConstDynamicRecursiveASTVisitor {
public:
  explicit NameFinder(Outline &Owner) : Owner(Owner) {
    for (const Variable &Var : Owner.R.Variables)
      Captured.insert_range(Var.Mentions);
    for (const InlinedBody &Each : Owner.R.Bodies)
      for (const auto &[Range, Parts] : Owner.R.Edits.respellings(Each))
        Respelled[{Range.getBegin(), Range.getEnd()}] = &Parts;
  }

  // Only the header's own declaration and its range are written.
  bool TraverseCXXForRangeStmt(const CXXForRangeStmt *For) override {
    Own.insert(For->getLoopVariable()->getLocation());
    if (!Owner.R.References.lookup(For->getLoopVariable()))
      TraverseTypeLoc(
          For->getLoopVariable()->getTypeSourceInfo()->getTypeLoc());
    return TraverseStmt(For->getBody());
  }

  bool TraverseLambdaExpr(const LambdaExpr *Lambda) override {
    for (const ParmVarDecl *Parameter : Lambda->getCallOperator()->parameters())
      TraverseDecl(Parameter);
    return TraverseStmt(Lambda->getBody());
  }

  bool TraverseStmt(const Stmt *S) override {
    if (!S || Captured.contains(S))
      return true;
    // A call that stands for a loop copies its arguments into its callee.
    if (const auto *Call = dyn_cast<CallExpr>(S);
        Call && llvm::any_of(Owner.R.Loops,
                             [&](const Loop &L) { return L.Source == S; }))
      return llvm::all_of(Call->arguments(), [&](const Expr *Argument) {
        return TraverseStmt(Argument);
      });
    // Of a respelled expression only the parts that are copied count, and of a
    // call to a copy of a method only the arguments.
    if (const Pieces *Parts =
            Respelled.lookup({S->getBeginLoc(), S->getEndLoc()});
        Parts && !isa<ImplicitCastExpr, CXXConstructExpr, FullExpr,
                      MaterializeTemporaryExpr>(S))
      return traverseCopied(*S, *Parts);
    for (const InlinedBody &Each : Owner.R.Bodies)
      if (const InlinedBody *Callee = Each.Calls.lookup(dyn_cast<CallExpr>(S)))
        return traverseCall(*cast<CallExpr>(S), *Callee);
    if (const auto *Given = dyn_cast<SubstNonTypeTemplateParmExpr>(S))
      return constant(*Given->getParameter(), *Given);
    return ConstDynamicRecursiveASTVisitor::TraverseStmt(S);
  }

  bool traverseCall(const CallExpr &Call, const InlinedBody &Callee) {
    if (const auto *Name =
            dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts()))
      for (const TemplateArgumentLoc &Each : Name->template_arguments())
        TraverseTemplateArgumentLoc(Each);
    return llvm::all_of(
        argumentsForCopy(Call, Callee),
        [&](const Expr *Argument) { return TraverseStmt(Argument); });
  }

  bool traverseCopied(const Stmt &S, const Pieces &Parts) {
    return llvm::all_of(S.children(), [&](const Stmt *Child) {
      return llvm::is_contained(Parts,
                                Pieces::value_type(Child->getSourceRange()))
                 ? TraverseStmt(Child)
                 : traverseCopied(*Child, Parts);
    });
  }

  // `protectNames` has spelled these out.
  bool TraverseDecltypeTypeLoc(DecltypeTypeLoc, bool) override { return true; }

  bool VisitDecl(const Decl *D) override {
    Own.insert(D->getLocation());
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr *Name) override {
    const ValueDecl *Named = Name->getDecl();
    if (Own.contains(Named->getLocation()) || isa<FunctionDecl>(Named) ||
        (isa<EnumConstantDecl>(Named) && Name->hasQualifier()))
      return true;
    if (Name->getType()->isIntegralOrUnscopedEnumerationType() &&
        Name->isCXX11ConstantExpr(*Owner.R.Context))
      return Owner.isVisible(*Named) || Name->hasQualifier() ||
             constant(*Named, *Name);
    // What is left is unevaluated, as in decltype or sizeof.
    if (Named->getType().isConstQualified() && Owner.isVisible(*Named))
      return true;
    if (Named->getType()->isArrayType() ||
        llvm::none_of(Owner.R.Variables, [&](const Variable &Var) {
          return Var.Decl == Named && Var.Name == Named->getName();
        }))
      Owner.Problems.push_back(
          {Diag::Unsupported,
           Name->getLocation(),
           {"this use of '" + Named->getNameAsString() + "'",
            "name its type or size before the loop"}});
    return true;
  }

  bool VisitTypeLoc(TypeLoc Written) override {
    if (const auto Given = Written.getAs<SubstTemplateTypeParmTypeLoc>())
      Owner.useTypeName(*Given.getTypePtr()->getReplacedParameter(),
                        Written.getType());
    else if (const auto Alias = Written.getAs<TypedefTypeLoc>();
             Alias && !Alias.getQualifierLoc() &&
             !Own.contains(Alias.getDecl()->getLocation()))
      Owner.useTypeName(*Alias.getDecl(), Written.getType());
    else if (const auto Tag = Written.getAs<TagTypeLoc>();
             Tag && !Tag.getQualifierLoc())
      Owner.useTypeName(*Tag.getDecl(), Written.getType());
    return true;
  }

  bool TraverseSubstTemplateTypeParmTypeLoc(SubstTemplateTypeParmTypeLoc Given,
                                            bool) override {
    return VisitTypeLoc(Given);
  }

private:
  bool constant(const NamedDecl &Named, const Expr &Value) {
    Owner.addParameter({Owner.parameterKind(Value.getType()),
                        Named.getNameAsString(), Named.getNameAsString(),
                        &Value, tagFor(Named)});
    return true;
  }

  Outline &Owner;
  llvm::SmallPtrSet<const Stmt *, 32> Captured;
  /// The region's own declarations. They go by location, since an
  /// instantiation's types may name the template's declarations.
  llvm::DenseSet<SourceLocation> Own;
  llvm::DenseMap<std::pair<SourceLocation, SourceLocation>, const Pieces *>
      Respelled;
};

Outline::Outline(const Region &R, const FunctionDecl &Function,
                 const MacroRecord &Macros, SourceLocation Start,
                 SourceLocation Destination, const std::string &Prefix,
                 std::vector<Message> &Problems)
    : R(R), Function(Function), Macros(Macros), Destination(Destination),
      Prefix(Prefix), Problems(Problems), Text(Macros, Destination),
      Scope(Macros, Function, Destination, Prefix),
      Shadows(renameShadows(*R.Root.Source)),
      Callees(std::make_unique<CalleeCopies>(
          R, Macros, Destination, Start, Scope,
          [this](StringRef Wanted) { return fresh(Wanted); }, Problems)) {
  const Stmt &Body = *R.Root.Source;
  reserve(Body.getSourceRange());
  for (const FunctionDecl *Callee : R.Inlined)
    reserve(Callee->getSourceRange());
  for (const Variable &Var : R.Variables)
    Allocator.reserve(Var.Name);
  if (auto Refusal = resolveConditionals({Start, Body.getEndLoc()}, Macros,
                                         Text, Start, Pins))
    Problems.push_back(*Refusal);
  Scope.SpellHidden = [this](const TagDecl &Tag) { return spellHidden(Tag); };
  Callees->openPrivateMembers(R.Bodies[0], Text, "");
  listEnclosingNames();
  protectNames(Body);
  for (const Variable &Var : R.Variables)
    if (Var.From != Variable::Local && !Var.Table)
      capture(Var);
  NameFinder(*this).TraverseStmt(&Body);
  findUsings();
  hoistAliases(Body);
  hoistExtents(Body);

  Callees->rewriteRegion(Text);
  for (const InlinedBody &Each : R.Bodies)
    if (Each.Callee && isLambdaCallOperator(Each.Callee)) {
      NameFinder Finder(*this);
      for (const ParmVarDecl *Parameter : Each.Callee->parameters())
        Each.Callee->isTemplateInstantiation() &&
                Each.Callee->getPrimaryTemplate()
            ? Finder.VisitDecl(Parameter)
            : Finder.TraverseDecl(Parameter);
      Finder.TraverseStmt(Each.Callee->getBody());
    }
  keepConst(Body, Text);
  keepPromotions(Body, R, Scope, Text);
  for (const auto &[Spelling, Type] : R.ExactTypes)
    CheckedTypes[Spelling] = Type;
}

Outline::~Outline() = default;

SourceRewriter &Outline::textOf(const InlinedBody &In) {
  return In.Callee ? Callees->textOf(In) : Text;
}

CalleeClone &Outline::cloneCallee(const CallExpr &Call, CalleeClone *Caller,
                                  SourceRewriter &Own) {
  return Callees->clone(Call, Caller, Own);
}

void Outline::reserve(SourceRange Tokens) {
  Allocator.reserveAll(Text.identifiersIn(Tokens));
}

static bool wasMacro(StringRef Name, const Preprocessor &PP) {
  const auto Found = PP.getIdentifierTable().find(Name);
  return Found != PP.getIdentifierTable().end() &&
         Found->second->hadMacroDefinition();
}

std::string Outline::fresh(StringRef Wanted) {
  return Allocator.fresh(
      Wanted, [&](StringRef Name) { return wasMacro(Name, Macros.PP); });
}

std::string
Outline::parametersFor(ArrayRef<std::pair<std::string, std::string>> Parameters,
                       StringRef Body) const {
  const std::string Code = untagged(Body);
  Lexer Raw({}, Macros.PP.getLangOpts(), Code.data(), Code.data(),
            Code.data() + Code.size());
  llvm::StringSet<> Used;
  // A macro may use a name that isn't among its arguments, and an `#if` may
  // drop a use.
  bool HasMacros = false, HasDirectives = false, IsMember = false;
  for (Token Next; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);
       IsMember = Next.isOneOf(tok::period, tok::arrow, tok::coloncolon)) {
    HasDirectives |= Next.is(tok::hash);
    if (Next.isNot(tok::raw_identifier))
      continue;
    HasMacros |= wasMacro(Next.getRawIdentifier(), Macros.PP) ||
                 Next.needsCleaning() || Next.hasUCN();
    if (!IsMember)
      Used.insert(Next.getRawIdentifier());
  }
  return listOf(Parameters, [&](const auto &Each) -> std::string {
    const auto &[Type, Name] = Each;
    if (Used.contains(Name) && !HasDirectives)
      return Type + " " + Name;
    return HasMacros || HasDirectives ? "[[maybe_unused]] " + Type + " " + Name
                                      : Type;
  });
}

bool Outline::isVisible(const NamedDecl &Decl) const {
  return !Decl.isTemplateParameter() &&
         Decl.getDeclContext()->getRedeclContext()->isFileContext() &&
         Scope.isAbove(Decl);
}

/// Whether a static check can spell \p Class. A template's specialization
/// counts only if \p AllowsInstances, and its arguments are integers or types
/// that can be spelled.
bool Outline::isNameable(const NamedDecl &Class, bool AllowsInstances) const {
  const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(&Class);
  return isVisible(Class) &&
         (!Instance ||
          (AllowsInstances &&
           llvm::all_of(Instance->getTemplateArgs().asArray(),
                        [&](const TemplateArgument &Each) {
                          if (Each.getKind() != TemplateArgument::Type)
                            return Each.getKind() == TemplateArgument::Integral;
                          const TagDecl *Tag = Each.getAsType()->getAsTagDecl();
                          return Tag ? Tag->getIdentifier() &&
                                           isNameable(*Tag, true)
                                     : Each.getAsType()->isBuiltinType();
                        })));
}

/// An enumerator keeps its type where one spelling serves every instantiation.
std::string Outline::parameterKind(QualType Type) {
  if (Type->isScopedEnumeralType())
    return "auto";
  return Type->isUnscopedEnumerationType() && !isInTemplate(Function)
             ? Scope.spell(Type.getUnqualifiedType())
             : integerKind(Type, Scope);
}

void Outline::addParameter(Parameter Wanted) {
  if (std::ranges::find(Parameters, Wanted.Name, &Parameter::Name) ==
      Parameters.end())
    Parameters.push_back(std::move(Wanted));
}

void Outline::addTypeParameter(const std::string &Name,
                               const std::string &Argument, QualType Type) {
  CheckedTypes[Argument] = Type;
  if (isUsable(Type))
    return addParameter({"class", Name, Argument});
  if (llvm::is_contained(
          llvm::map_range(Concealed, std::mem_fn(&Parameter::Name)), Name))
    return;
  const std::string Key =
                        Prefix + "_type" + std::to_string(Concealed.size() + 1),
                    Own = fresh(Name + "_key");
  Concealed.push_back({Key, Name, Argument});
  addParameter({"class", Own, Key});
  StaticMembers.insert(0,
                       "using " + Name + " = culoom::Revealed<" + Own + ">;\n");
}

/// For a type that the struct can't name. The region's function can, and passes
/// it as a template argument.
std::string Outline::spellHidden(const TagDecl &Tag) {
  const QualType Type = R.Context->getCanonicalTagType(&Tag);
  // The enumerators are passed as integers too, so the type is not needed.
  if (Type->isUnscopedEnumerationType())
    return integerKind(Type, Scope);
  const std::string Argument = Scope.fullyQualified(Type);
  for (const Parameter &Known :
       llvm::concat<const Parameter>(Parameters, Concealed))
    if (Known.Argument == Argument)
      return Known.Name;
  const std::string Name = fresh(Tag.getNameAsString() + "_type");
  addTypeParameter(Name, Argument, Type);
  return Name;
}

void Outline::useTypeName(const NamedDecl &Decl, QualType Type) {
  const std::string Name = Decl.getNameAsString();
  if (!isVisible(Decl))
    addTypeParameter(Name, Name, Type);
  else if (isa<TypedefNameDecl>(Decl) && !isLibrary(Decl) &&
           Type->isArithmeticType())
    CheckedTypes[spellGlobal(Decl)] = Type;
}

std::optional<std::string> Outline::spell(QualType Type) {
  const auto *Bare = Type.getTypePtr();
  const std::string Const = Type.isLocalConstQualified() ? "const " : "";
  if (const auto *Pointer = dyn_cast<PointerType>(Bare)) {
    const std::optional<std::string> Pointee = spell(Pointer->getPointeeType());
    return Pointee ? std::optional(*Pointee + " *" + Const) : std::nullopt;
  }
  if (const auto *Adjusted = dyn_cast<DecayedType>(Bare))
    return spell(Adjusted->getDecayedType());
  if (isa<BuiltinType>(Bare))
    return Const + Scope.fullyQualified(QualType(Bare, 0));

  const NamedDecl *Named = nullptr;
  if (const auto *Given = dyn_cast<SubstTemplateTypeParmType>(Bare)) {

    Named = Given->getReplacedParameter();
    if (Named->isImplicit() || !Named->getIdentifier() ||
        Named->isParameterPack() || !isWrittenAround(*Named))
      return std::nullopt;
    useTypeName(*Named, QualType(Bare, 0));
    return Const + Named->getNameAsString();
  }
  if (const auto *Alias = dyn_cast<TypedefType>(Bare))
    Named = Alias->getDecl();
  else if (const auto *Tag = dyn_cast<TagType>(Bare))
    Named = Tag->getDecl();
  if (!Named || !isVisible(*Named) || !Named->getIdentifier() ||
      isa<ClassTemplateSpecializationDecl>(Named))
    return std::nullopt;
  useTypeName(*Named, QualType(Bare, 0));
  return Const + Scope.fullyQualified(QualType(Bare, 0));
}

/// Whether a template parameter belongs to a template around the region, so
/// that its name can be used there. It may be another template's, or be named
/// differently in an earlier declaration.
bool Outline::isWrittenAround(const NamedDecl &Parameter) const {
  const SourceManager &Sources = R.Context->getSourceManager();
  return Sources.isBeforeInTranslationUnit(Destination,
                                           Parameter.getLocation()) &&
         Sources.isBeforeInTranslationUnit(Parameter.getLocation(),
                                           R.Root.Source->getBeginLoc());
}

/// Whether the variable's declaration may give it another type in another
/// build.
static bool hasTypeFromMacro(const Variable &Var) {
  const auto *Decl = dyn_cast_or_null<DeclaratorDecl>(Var.Declared);
  return Decl && Decl->getTypeSpecStartLoc().isMacroID();
}

void Outline::capture(const Variable &Var) {
  const auto *Named = dyn_cast_or_null<DeclRefExpr>(Var.Value);
  const auto *Argument =
      dyn_cast_or_null<SubstNonTypeTemplateParmExpr>(Var.Value);
  const Decl *Original = Named      ? Named->getDecl()
                         : Argument ? Argument->getParameter()
                                    : Var.Declared;
  if (const auto *Member = dyn_cast_or_null<MemberExpr>(Var.Value))
    Original = Member->getMemberDecl();
  const std::string Tag = Original ? tagFor(*Original) : "";
  for (const Expr *Mention : Var.Mentions)
    if (untagged(Text.copy(Mention->getSourceRange())) != Var.Name)
      Text.replace(Mention->getSourceRange(),
                   (isa<DeclRefExpr, MemberExpr>(Mention) && Original &&
                            Var.Address.empty()
                        ? tagFor(isa<DeclRefExpr>(Mention)
                                     ? cast<DeclRefExpr>(Mention)->getLocation()
                                     : Mention->getExprLoc())
                        : "") +
                       Var.Name);
  std::string Given = Var.Address.empty() ? Var.Spelling : Var.Address;
  // A helper may use a constant from below the region's function.
  if (const NamedDecl *Own = Named ? Named->getDecl() : Var.Decl;
      Own && !Var.IsArray &&
      R.Context->getSourceManager().isBeforeInTranslationUnit(
          Function.getEndLoc(), Own->getLocation()))
    Given = Scope.import(*Own).value_or(Given);
  if (Var.From == Variable::Constant)
    return addParameter(
        {parameterKind(Var.Type), Var.Name, Given, Var.Value, Tag});

  ASTContext &Context = *R.Context;
  QualType Type = Var.Type.getUnqualifiedType();
  if (Type->isArrayType())
    Type = Context.getArrayDecayedType(Var.Type);
  if (!Var.Address.empty())
    Type = Context.getPointerType(Var.Element);
  const std::string Deduced = "culoom::Capture<decltype(" + Given + ")>";
  std::optional<std::string> Spelled;
  if (!hasTypeFromMacro(Var) && Var.Address.empty())
    Spelled = spell(Type);
  if (!Spelled) {
    Spelled = fresh(Var.Name + "_type");
    addTypeParameter(*Spelled, Deduced, Type);
  }

  // The validator then checks that the name isn't hidden at the directive.
  if (Var.Decl && Given == Var.Decl->getName())
    Given.insert(0, Tag);
  std::string Initializer = Given;
  if (Var.isBehindPointer())
    Initializer = Deduced + "()";
  else if (!Var.Precondition.empty())
    Initializer = Var.Precondition + " ? " + Given + " : " + Deduced + "()";
  else if (Var.Decl && Var.Decl->isLocalVarDecl() &&
           !Var.Decl->isCXXForRangeDecl() && !isInitialized(*Var.Decl) &&
           Var.Decl->hasLocalStorage() && !Var.Type->isArrayType() &&
           Var.Address.empty())
    Initializer = "culoom::current(" + Given + ")";
  Fields.push_back({*Spelled, Var.Name, Initializer, Tag});
}

/// nvcc rejects a second using-declaration of one variable in a scope.
void Outline::addUsing(const DeclStmt &Using) {
  const std::string Line = Text.copyStatement(Using) + "\n";
  if (!StringRef(untagged(Usings)).contains(untagged(Line)))
    Usings += Line;
}

void Outline::findUsings() {
  const SourceManager &Sources = R.Context->getSourceManager();
  for (const DeclContext *Outer = &Function; !Outer->isFileContext();
       Outer = Outer->getLexicalParent()) {
    const auto *Around = dyn_cast<FunctionDecl>(Outer);
    if (!Around || !Around->getBody())
      continue;
    if (Around->isOutOfLine())
      Usings += Scope.usingDirectives(*Around);
    anySubStmt(*Around->getBody(), [&](const Stmt &S) {
      const SourceLocation Start = R.Root.Source->getBeginLoc();
      const auto *Block = dyn_cast<CompoundStmt>(&S);
      if (!Block ||
          !Sources.isPointWithin(Start, S.getBeginLoc(), S.getEndLoc()))
        return false;
      for (const Stmt *Child : Block->body())
        if (const auto *Each = dyn_cast<DeclStmt>(Child);
            Each && Each->isSingleDecl() &&
            isa<UsingDirectiveDecl, UsingDecl, NamespaceAliasDecl>(
                Each->getSingleDecl()) &&
            Sources.isBeforeInTranslationUnit(Each->getEndLoc(), Start))
          addUsing(*Each);
      return false;
    });
  }
}

std::string Outline::templateHead() const {
  const auto Declare = [](const Parameter &P) {
    return P.Kind + " " + P.Tag + P.Name;
  };
  return Parameters.empty()
             ? ""
             : "template <" + listOf(Parameters, Declare) + ">\n";
}

std::string Outline::templateArguments() const {
  return Parameters.empty()
             ? ""
             : "<" + listOf(Parameters, std::mem_fn(&Parameter::Argument)) +
                   ">";
}

std::string Outline::fields() const {
  std::string Result =
      StaticMembers +
      (Concealed.empty() ? ""
                         : "static constexpr bool HasRevealedTypes = true;\n");
  // Neighbours of one type share a declaration, as in `const float *a, *x;`.
  static const llvm::Regex Plain("^[[:alnum:]_: ]*[[:alnum:]_]( \\*)?$");
  const Field *Last = nullptr;
  for (const Field &F : Fields) {
    const std::string Type = untagged(F.Type);
    if (Last && Type == untagged(Last->Type) && Plain.match(Type))
      Result.replace(Result.size() - 2, 2, Type.ends_with("*") ? ", *" : ", ");
    else
      Result += F.Type + " ";
    Result += F.Tag + F.Name + ";\n";
    Last = &F;
  }
  for (const Field &F : LocalFields)
    Result += F.Type + " " + F.Tag + F.Name + " = " + F.Initializer + ";\n";
  return Result;
}

std::string Outline::initializers() const {
  return listOf(Fields, std::mem_fn(&Field::Initializer));
}

std::string Outline::prologue() const {
  std::string Result = Pins + Callees->pins();
  Result.insert(0, Result.empty() ? "" : "\n");
  for (const Parameter &Each : Concealed)
    Result += "if (culoom::Conceal<" + Each.Kind + ", " + Each.Argument +
              ">()) {} else\n";
  return Result;
}

std::string Outline::helpers() { return Callees->definitions(Usings); }

// Access isn't checked in an explicit instantiation, so one can take a pointer
// to a private member, and hand it out through a friend function.
std::string culoom::defineKey(const std::string &Key,
                              const std::string &Pointer, bool IsForDevice) {
  const std::string Head =
      std::string(IsForDevice ? "__host__ __device__ " : "") +
      "constexpr auto memberOf(" + Key + ")";
  return "// Names a private member for the copies of its class's "
         "methods.\nstruct " +
         Key + " {};\n" + Head + ";\ntemplate <auto Member> struct " + Key +
         "_opening {\nfriend " + Head + " { return Member; }\n};\n" +
         "template struct " + Key + "_opening<" + Pointer + ">;\n";
}

std::string Outline::preamble() const {
  std::string Result = Scope.imports();
  for (const Parameter &Each : Concealed)
    Result += "struct " + Each.Kind + ";\n";
  for (const auto &[Field, Key] : R.Sealed.all())
    Result +=
        defineKey(Key, "&" +
                           Scope.fullyQualified(R.Context->getCanonicalTagType(
                               Field->getParent())) +
                           "::" + Field->getNameAsString());
  return Result;
}
