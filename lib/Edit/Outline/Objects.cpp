//===- Objects.cpp - Constructors and private members on the device -------===//
//
// nvcc lets device code copy an object, but call none of its class's unmarked
// constructors. So a constructor becomes a function that fills in a blank
// object:
//
//   Vec(float x, float y) : x(x), y(y) {}
//
//   static Vec make_Vec_device(float x, float y) {
//     auto self = culoom::blank<Vec>();
//     self.x = x;
//     self.y = y;
//     return self;
//   }
//
// Its result initializes the object in place, by guaranteed copy elision.
//
//===----------------------------------------------------------------------===//

#include "Outline/CalleeCopies.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"

using namespace clang;
using namespace culoom;

/// An array's elements are written out one by one.
static constexpr uint64_t MaxWrittenElements = 256;

static Message tooManyObjects(SourceLocation Loc) {
  return {Diag::Unsupported,
          Loc,
          {"an array of more than " + std::to_string(MaxWrittenElements) +
               " objects that have a constructor",
           "mark the constructor __host__ __device__"}};
}

bool CalleeCopies::needsCopy(const Construction &How) const {
  return !How.Constructor ||
         How.Constructor->Callee->getAccess() != AS_public ||
         needsCopy(*How.Constructor);
}

bool CalleeCopies::editsObjects(const InlinedBody &Callee) const {
  return !Callee.PrivateAccesses.empty() || !Callee.ShortLists.empty() ||
         llvm::any_of(Callee.Constructions,
                      [&](const auto &Each) { return needsCopy(Each.second); });
}

std::string CalleeCopies::memberOf(const std::string &Object,
                                   const FieldDecl &Field, bool IsArrow,
                                   SourceLocation Loc) {
  if (!R.Sealed.canReach(Field))
    Problems.push_back({Diag::Unsupported,
                        Loc,
                        {"a private member that is a bit-field, or whose class "
                         "is local or ends after the region",
                         "make '" + Field.getNameAsString() + "' public"}});
  return R.Sealed.select(Object, Field, IsArrow);
}

void CalleeCopies::openPrivateMembers(const InlinedBody &From,
                                      SourceRewriter &Into,
                                      const std::string &Self) {
  for (const MemberExpr *Each : From.PrivateAccesses)
    Into.replace(Each->getSourceRange(), [this, Each,
                                          Self](const SourceRewriter &Inner) {
      const bool IsImplicit = Each->isImplicitAccess();
      return memberOf(
          IsImplicit ? Self : Inner.copy(Each->getBase()->getSourceRange()),
          *cast<FieldDecl>(Each->getMemberDecl()),
          Each->isArrow() && !IsImplicit, Each->getExprLoc());
    });
}

static Pieces braced(ArrayRef<Pieces> Items) {
  Pieces Text = callOf({}, Items);
  Text.front() = "{";
  Text.back() = "}";
  return Text;
}

Pieces CalleeCopies::constructionOf(const CXXConstructExpr &Construct,
                                    const InlinedBody &From,
                                    const SourceRewriter &Text) {
  const QualType Type =
      R.Context->getBaseElementType(Construct.getType()).getUnqualifiedType();
  const auto *Found = From.Constructions.find(&Construct);
  const bool IsCopied =
      Found != From.Constructions.end() && needsCopy(Found->second);
  std::vector<Pieces> Arguments;
  for (const Expr *Each : Construct.arguments())
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Each); !Default)
      Arguments.push_back({Each->getSourceRange()});
    else if (IsCopied && Found->second.Constructor)
      Arguments.push_back({defaultValue(*Default->getExpr(), Text)});
  if (!IsCopied && Construct.getConstructor()->isCopyOrMoveConstructor() &&
      Construct.getConstructor()->isTrivial())
    return Arguments[0];
  Pieces One =
      callOf({!IsCopied ? Scope.spell(Type)
              : Found->second.Constructor
                  ? helperFor(*Found->second.Constructor).Name
                  : Found->second.StandIn + "<" + Scope.spell(Type) + ">"},
             Arguments);
  const ConstantArrayType *Array =
      R.Context->getAsConstantArrayType(Construct.getType());
  if (!Array)
    return One;
  const uint64_t Length = R.Context->getConstantArrayElementCount(Array);
  if (Length <= MaxWrittenElements)
    return braced(std::vector(Length, One));
  Problems.push_back(tooManyObjects(Construct.getExprLoc()));
  return {};
}

Pieces CalleeCopies::valueOf(const Expr &Initializer, const InlinedBody &From,
                             const SourceRewriter &Text) {
  const Expr *E = &Initializer;
  const auto *Default = dyn_cast<CXXDefaultInitExpr>(E);
  if (Default)
    E = Default->getExpr();
  if (const auto *Full = dyn_cast<FullExpr>(E))
    E = Full->getSubExpr();
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(E))
    return {"{}"};
  if (const auto *List = dyn_cast<InitListExpr>(E);
      List && List->getType()->isScalarType())
    E = List->getNumInits() ? List->getInit(0) : E;
  Pieces Value{E->getSourceRange()};
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(E->IgnoreImplicit());
      Construct && E->isPRValue() && Construct->getType() == E->getType()) {
    Value = constructionOf(*Construct, From, Text);
  } else if (const auto *List = dyn_cast<InitListExpr>(E);
             List && List->getType()->isUnionType()) {
    if (From.ShortLists.contains(List) || !hasBraces(*List, *R.Context))
      Problems.push_back({Diag::Unsupported,
                          List->getBeginLoc(),
                          {"a union's default member initializer",
                           "give the member a value in the braces"}});
  } else if (List && !List->isStringLiteralInit()) {
    std::vector<Pieces> Items;
    ArrayRef<Expr *> Written = List->inits();
    while (List->getType()->isRecordType() && !Written.empty() &&
           From.PlainOmissions.contains(Written.back()))
      Written = Written.drop_back();
    for (const Expr *Each : Written)
      Items.push_back(valueOf(*Each, From, Text));
    if (const Expr *Filler = List->getArrayFiller();
        Filler && !isa<ImplicitValueInitExpr>(Filler)) {
      const uint64_t Length =
          R.Context->getAsConstantArrayType(List->getType())->getZExtSize();
      // The elements that aren't written out would keep the host's initializer.
      if (Length > MaxWrittenElements && !From.PlainOmissions.contains(Filler))
        Problems.push_back(tooManyObjects(List->getBeginLoc()));
      Items.resize(std::min(Length, MaxWrittenElements),
                   valueOf(*Filler, From, Text));
    }
    Value = braced(Items);
  }
  if (!Default)
    return Value;
  const std::string Own = defaultValue(*E, Text, Value);
  if (!E->getType()->isArithmeticType() || isa<InitListExpr>(E))
    return {Own};
  // Braces around it would forbid a narrowing conversion.
  return {"culoom::copied<" + Scope.spell(E->getType().getUnqualifiedType()) +
          ">(" + Own + ")"};
}

/// Whether \p Construct has tokens that a call can replace. The constructions
/// of a constructor's members, and of a list's omitted items, are written
/// elsewhere.
static bool standsAlone(const CXXConstructExpr &Construct,
                        const InlinedBody &From) {
  const auto Makes = [&](const Expr *Initializer) {
    if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Initializer))
      Initializer = Default->getExpr();
    return Initializer->IgnoreImplicit() == &Construct;
  };
  if (const auto *Constructor =
          dyn_cast_or_null<CXXConstructorDecl>(From.Callee);
      Constructor &&
      llvm::any_of(Constructor->inits(), [&](const CXXCtorInitializer *Each) {
        return Makes(Each->getInit());
      }))
    return false;
  return Construct.getParenOrBraceRange().isValid() ||
         !llvm::all_of(Construct.arguments(), llvm::IsaPred<CXXDefaultArgExpr>);
}

void CalleeCopies::rewriteObjects(const InlinedBody &From, SourceRewriter &Into,
                                  Helper *Owner) {
  for (const auto &[Construct, How] : From.Constructions) {
    if (!needsCopy(How) || !(How.Declared || standsAlone(*Construct, From)))
      continue;
    Pieces Value = constructionOf(*Construct, From, Into);
    SourceRange Tokens = How.Written->getSourceRange();
    // `Vec v(1, 2)` and `Vec v[2]` become `Vec v = ...` and `Vec v[2] = ...`.
    if (How.Declared && Tokens.getBegin() == How.Declared->getLocation()) {
      const SourceLocation Last =
          How.Declared->DeclaratorDecl::getSourceRange().getEnd();
      Value.insert(Value.begin(), {SourceRange(Last), " = "});
      Tokens = {Last,
                Construct->getType()->isArrayType() ? Last : Tokens.getEnd()};
    }
    edit(Into, Owner, Tokens, Value);
  }
  for (const InitListExpr *List : From.ShortLists)
    edit(Into, Owner, List->getSourceRange(), valueOf(*List, From, Into));
}

std::string CalleeCopies::initializersOf(const Helper &Copy) {
  const auto &Constructor = *cast<CXXConstructorDecl>(Copy.Source);
  const auto ValueOf = [&](const CXXCtorInitializer &Each) {
    return assemble(valueOf(*Each.getInit(), *Copy.Of, Copy.Text), Copy.Text);
  };
  if (Constructor.isDelegatingConstructor())
    return "auto " + Copy.Self + " = " + ValueOf(**Constructor.init_begin()) +
           ";\n";
  std::string Text =
      "auto " + Copy.Self + " = culoom::blank<" +
      Scope.spell(R.Context->getCanonicalTagType(Constructor.getParent())) +
      ">();\n";
  for (const CXXCtorInitializer *Each : Constructor.inits()) {
    const auto *Construct = dyn_cast<CXXConstructExpr>(Each->getInit());
    if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(Each->getInit()) ||
        (Construct && Construct->getConstructor()->isTrivial() &&
         !Construct->getNumArgs()))
      continue;
    const FieldDecl *Field = Each->getAnyMember();
    // Only a C-style cast reaches a private base.
    const std::string Part =
        Field ? memberOf(Copy.Self, *Field, /*IsArrow=*/false,
                         Each->getSourceLocation())
              : "(" + Scope.spell(QualType(Each->getBaseClass(), 0)) + " &)" +
                    Copy.Self;
    Text += Field && Field->getType()->isScalarType() &&
                    !Field->getType().isConstQualified()
                ? Part + " = " + ValueOf(*Each) + ";\n"
                : "culoom::overwrite(" + Part + ", " + ValueOf(*Each) + ");\n";
  }
  return Text;
}
