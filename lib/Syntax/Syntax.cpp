//===- Syntax.cpp - Small questions about the AST -------------------------===//

#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/QualTypeNames.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

bool culoom::isInTemplate(const FunctionDecl &Function) {
  for (const DeclContext *Scope = &Function; Scope;
       Scope = Scope->getParent()) {
    const auto *Enclosing = dyn_cast<FunctionDecl>(Scope);
    if (Enclosing && Enclosing->isTemplateInstantiation())
      return true;
  }
  return false;
}

bool culoom::mayName(const NamedDecl &Named, const FunctionDecl &Function) {
  const DeclContext *Home = Named.getDeclContext();
  return Named.getAccess() == AS_public || Named.getAccess() == AS_none ||
         (Home->isRecord() ? Home : Home->getParent())->Encloses(&Function);
}

std::optional<std::string> culoom::spellValue(const Expr &Constant,
                                              const ASTContext &Context) {
  if (llvm::APFloat Real(0.0); Constant.getType()->isRealFloatingType() &&
                               Constant.EvaluateAsFloat(Real, Context) &&
                               Real.isFinite()) {
    std::array<char, 64> Digits;
    Real.convertToHexString(Digits.data(), /*HexDigits=*/0, /*UpperCase=*/false,
                            llvm::RoundingMode::NearestTiesToEven);
    return Digits.data();
  }
  const auto Value = Constant.getIntegerConstantExpr(Context);
  return Value ? std::optional(llvm::toString(*Value, 10)) : std::nullopt;
}

bool culoom::isLiteralArithmetic(const Expr &E) {
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return Call->getBuiltinCallee() &&
           Call->getDirectCallee()->getName().starts_with("__builtin");
  return !isa<DeclRefExpr, MemberExpr, SubstNonTypeTemplateParmExpr,
              CXXThisExpr>(E) &&
         llvm::all_of(E.children(), [](const Stmt *Child) {
           return isa_and_nonnull<Expr>(Child) &&
                  isLiteralArithmetic(*cast<Expr>(Child));
         });
}

bool culoom::isBitwiseCopyable(QualType Type, const ASTContext &Context) {
  if (Type.isTriviallyCopyableType(Context))
    return true;
  const CXXRecordDecl *Class =
      Context.getBaseElementType(Type)->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() ||
      !Class->hasTrivialCopyConstructor() || !Class->hasTrivialDestructor() ||
      (libraryClass(Context.getBaseElementType(Type)) != "std::pair" &&
       (Class->hasUserDeclaredCopyAssignment() ||
        Class->hasUserDeclaredMoveOperation())))
    return false;
  const auto IsCopyable = [&](QualType Part) {
    return isBitwiseCopyable(Part, Context);
  };
  return llvm::all_of(Class->fields(),
                      [&](const FieldDecl *Each) {
                        return IsCopyable(Each->getType());
                      }) &&
         llvm::all_of(Class->bases(), [&](const CXXBaseSpecifier &Each) {
           // The base of a pair is empty, but has no assignment.
           return Each.getType()->getAsCXXRecordDecl()->isEmpty() ||
                  IsCopyable(Each.getType());
         });
}

bool culoom::holdsPointer(const RecordDecl &Record) {
  const auto Holds = [&](QualType Type) {
    Type = Record.getASTContext().getBaseElementType(Type);
    const RecordDecl *Inner = Type->getAsRecordDecl();
    return Type->isPointerOrReferenceType() || (Inner && holdsPointer(*Inner));
  };
  const auto *Class = dyn_cast<CXXRecordDecl>(&Record);
  return llvm::any_of(
             Record.fields(),
             [&](const FieldDecl *Field) { return Holds(Field->getType()); }) ||
         (Class && Class->hasDefinition() &&
          llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
            return Holds(Base.getType());
          }));
}

bool culoom::isMisaligned(const Expr &E, const ASTContext &Context) {
  if (E.getType()->isIncompleteType() || E.refersToBitField())
    return false;
  const uint64_t Alignment = Context.getTypeAlign(E.getType());
  uint64_t Offset = 0;
  for (const Expr *Part = E.IgnoreParenImpCasts();;
       Part = Part->IgnoreParenImpCasts()) {
    const auto *Member = dyn_cast<MemberExpr>(Part);
    const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Part);
    if (Member && isa<FieldDecl>(Member->getMemberDecl())) {
      Offset += Context.getFieldOffset(Member->getMemberDecl());
      Part = Member->getBase();
      if (!Member->isArrow())
        continue;
      return Offset % Alignment ||
             Context.getTypeSize(Part->getType()->getPointeeType()) % Alignment;
    }
    if (!Part->getType()->isIncompleteType() &&
        !Part->getType()->isVariablyModifiedType() &&
        Context.getTypeSize(Part->getType()) % Alignment)
      return true;
    if (!Subscript ||
        !Subscript->getBase()->IgnoreParenImpCasts()->getType()->isArrayType())
      return Offset % Alignment;
    Part = Subscript->getBase();
  }
}

std::string culoom::spellGlobal(const NamedDecl &Decl) {
  PrintingPolicy Policy = Decl.getASTContext().getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  std::string Text = "::";
  llvm::raw_string_ostream Out(Text);
  Decl.getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
  return Text;
}

std::vector<const Expr *> culoom::commaParts(const Expr &E) {
  const Expr *Bare = E.IgnoreParenImpCasts();
  if (const auto *Cast = dyn_cast<CastExpr>(Bare);
      Cast && Cast->getCastKind() == CK_ToVoid)
    return commaParts(*Cast->getSubExpr());
  const auto *Comma = dyn_cast<BinaryOperator>(Bare);
  if (!Comma || !Comma->isCommaOp())
    return {Bare};
  std::vector<const Expr *> Parts = commaParts(*Comma->getLHS());
  llvm::append_range(Parts, commaParts(*Comma->getRHS()));
  return Parts;
}

std::pair<const Expr *, ArrayRef<const Expr *>>
culoom::operandsOf(const CallExpr &Call) {
  const ArrayRef<const Expr *> Given(Call.getArgs(), Call.getNumArgs());
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call))
    return {Member->getImplicitObjectArgument(), Given};
  if (isa<CXXOperatorCallExpr>(Call) &&
      isa_and_nonnull<CXXMethodDecl>(Call.getDirectCallee()))
    return {Given.front(), Given.drop_front()};
  return {nullptr, Given};
}

bool culoom::isOmitted(const Expr &Item, const InitListExpr &List) {
  const auto Written = [&](const InitListExpr &Whole) {
    return anySubStmt(
        Whole.isSyntacticForm() ? Whole : *Whole.getSyntacticForm(),
        [&](const Stmt &Part) {
          return &Part != &Whole && Part.getBeginLoc() == Item.getBeginLoc();
        });
  };
  return isa<CXXDefaultInitExpr, ImplicitValueInitExpr>(Item) ||
         Item.getBeginLoc().isInvalid() ||
         (Item.getBeginLoc() == List.getRBraceLoc() &&
          (isa<InitListExpr>(Item)
               ? !Written(List)
               : isa<CXXConstructExpr>(Item) &&
                     llvm::all_of(cast<CXXConstructExpr>(Item).arguments(),
                                  llvm::IsaPred<CXXDefaultArgExpr>)));
}

bool culoom::hasBraces(const InitListExpr &List, const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  return List.isExplicit() && List.getLBraceLoc() != List.getRBraceLoc() &&
         *Sources.getCharacterData(List.getLBraceLoc()) == '{' &&
         (List.isSyntacticForm() ||
          List.getSyntacticForm()->getRBraceLoc() == List.getRBraceLoc()) &&
         *Sources.getCharacterData(List.getRBraceLoc()) == '}';
}

const Expr *culoom::firstValueIn(const ForStmt &For, const VarDecl *Var) {
  if (const auto *Declarations = dyn_cast_or_null<DeclStmt>(For.getInit()))
    return llvm::is_contained(Declarations->decls(), Var) ? Var->getInit()
                                                          : nullptr;
  const Expr *First = nullptr;
  if (const auto *Init = dyn_cast_or_null<Expr>(For.getInit()))
    for (const Expr *Part : commaParts(*Init))
      if (const auto *Op = dyn_cast<BinaryOperator>(Part);
          Op && Op->getOpcode() == BO_Assign)
        if (const auto *Name =
                dyn_cast<DeclRefExpr>(Op->getLHS()->IgnoreParens());
            Name && Name->getDecl() == Var)
          First = Op->getRHS();
  return First;
}

ArrayRef<TemplateArgument> culoom::templateArgumentsOf(QualType Type) {
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Type->getAsCXXRecordDecl());
  return Class ? Class->getTemplateArgs().asArray()
               : ArrayRef<TemplateArgument>();
}

std::string culoom::libraryClass(QualType Type) {
  const NamedDecl *Class = Type->getAsCXXRecordDecl();
  if (const auto *Generic =
          Type.getCanonicalType()->getAs<TemplateSpecializationType>();
      Generic && !Class)
    Class = Generic->getTemplateName().getAsTemplateDecl();
  if (!Class || !isLibrary(*Class))
    return "";
  std::string Name = Class->getNameAsString();
  for (const DeclContext *Scope = Class->getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope);
        Space && llvm::is_contained({"std", "cuda", "thrust", "culoom"},
                                    Space->getName()))
      Name.insert(0, Space->getNameAsString() + "::");
  return Name;
}

bool culoom::isMdspan(QualType Type) {
  return StringRef(libraryClass(Type)).ends_with("std::mdspan");
}

bool culoom::isRow(QualType Type) {
  if (!llvm::is_contained({"std::vector", "std::basic_string"},
                          libraryClass(Type)) ||
      templateArgumentsOf(Type).empty())
    return false;
  const QualType Element = templateArgumentsOf(Type)[0].getAsType();
  return !Element->isBooleanType() &&
         isBitwiseCopyable(Element,
                           Type->getAsCXXRecordDecl()->getASTContext());
}

bool culoom::ownsElements(QualType Type) {
  const std::string Name = libraryClass(Type);
  return !Name.empty() && !StringRef(Name).ends_with("span") &&
         !StringRef(Name).ends_with("_view") && Name != "thrust::device_ptr";
}

QualType culoom::referentOf(QualType Type) {
  const ArrayRef<TemplateArgument> Arguments = templateArgumentsOf(Type);
  if (Arguments.empty() ||
      !llvm::is_contained({"thrust::device_reference", "thrust::reference"},
                          libraryClass(Type)))
    return Type;
  return Arguments[0].getAsType();
}

bool culoom::isNumberClass(QualType Type) {
  const std::string Name = libraryClass(Type);
  return Name == "__half" || Name == "__nv_bfloat16" ||
         StringRef(Name).ends_with("::complex");
}

std::string culoom::spellCanonical(QualType Type, const ASTContext &Context) {
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  return TypeName::getFullyQualifiedName(Type.getCanonicalType(), Context,
                                         Policy);
}

std::string culoom::printExpression(const Expr &E, const ASTContext &Context) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressImplicitBase = true;
  E.printPretty(Out, nullptr, Policy);
  return Text;
}

std::vector<std::pair<std::string, uint64_t>>
culoom::innermostMembers(QualType Type) {
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  if (!Record || !Record->hasDefinition() || Record->isUnion() ||
      Record->getNumBases() || isNumberClass(Type) ||
      llvm::any_of(Record->fields(), [](const FieldDecl *Field) {
        return Field->getAccess() != AS_public || Field->isBitField() ||
               !Field->getIdentifier() || Field->getType()->isReferenceType();
      }))
    return {};
  std::vector<std::pair<std::string, uint64_t>> Found;
  for (const FieldDecl *Field : Record->fields()) {
    auto Inner = innermostMembers(Field->getType());
    if (Inner.empty())
      Inner.emplace_back();
    for (const auto &[Path, Offset] : Inner)
      Found.emplace_back("." + Field->getNameAsString() + Path,
                         Record->getASTContext().getFieldOffset(Field) / 8 +
                             Offset);
  }
  return Found;
}

std::vector<std::string> culoom::offsetChecks(QualType Element,
                                              const std::string &Spelling) {
  const CXXRecordDecl *Record = Element->getAsCXXRecordDecl();
  std::vector<std::string> Checks;
  if (Record && !isLibrary(*Record) && Element->isStandardLayoutType() &&
      !isa<ClassTemplateSpecializationDecl>(Record) &&
      !Element->getAs<SubstTemplateTypeParmType>())
    for (const auto &[Path, Offset] : innermostMembers(Element))
      Checks.push_back("__builtin_offsetof(" + Spelling + ", " +
                       Path.substr(1) + ") == " + std::to_string(Offset));
  return Checks;
}

bool culoom::anySubStmt(const Stmt &S,
                        llvm::function_ref<bool(const Stmt &)> Test) {
  return Test(S) || llvm::any_of(S.children(), [&](const Stmt *Child) {
           return Child && anySubStmt(*Child, Test);
         });
}

bool culoom::hasSubStmt(const Stmt &Whole, const Stmt *Part) {
  return anySubStmt(Whole, [&](const Stmt &S) { return &S == Part; });
}

const Expr *culoom::soleResultOf(const FunctionDecl &Callee) {
  const auto *Body = dyn_cast_or_null<CompoundStmt>(Callee.getBody());
  const auto *Return = Body && Body->size() == 1
                           ? dyn_cast<ReturnStmt>(Body->body_front())
                           : nullptr;
  return Return ? Return->getRetValue() : nullptr;
}
