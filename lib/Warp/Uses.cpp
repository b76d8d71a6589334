//===- Uses.cpp - From an array's name to its accesses --------------------===//
//
// Escape analysis. Registers have no address, so every mention of the array
// must lead, through subscripts, casts, members, local pointers and parameters,
// to an access.
//
//===----------------------------------------------------------------------===//

#include "Uses.h"
#include "culoom/Edit/FunctionCopy.h"
#include "culoom/Syntax/Holders.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ParentMap.h"

using namespace clang;
using namespace culoom;
using namespace culoom::warp;

static constexpr unsigned MaxDepth = 32;

namespace {

/// Finds mentions in types too, as in `decltype(tile)`.
struct Mentions : DynamicRecursiveASTVisitor {
  Mentions(const VarDecl &Wanted, const Stmt &Scope) : Wanted(Wanted) {
    TraverseStmt(const_cast<Stmt *>(&Scope));
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    if (Name->getDecl() == &Wanted)
      Found.insert(Name);
    return true;
  }

  const VarDecl &Wanted;
  llvm::SetVector<const DeclRefExpr *> Found;
};

class PointerFollower {
public:
  PointerFollower(Plan &P, Array &Of, const FunctionDecl &Function,
                  unsigned Depth)
      : P(P), Of(Of), Function(Function), Parents(Function.getBody()),
        Depth(Depth) {}

  void follow(const VarDecl &Decl, const Stmt &Scope);
  Refusal finish();

private:
  void hold(const CXXConstructExpr &Made, const Expr &Argument);
  void callMethod(const CXXMemberCallExpr &Call, HolderClass &Class,
                  const FieldDecl &Field);
  void followMember(HolderClass &Class, const FieldDecl &Field);
  void lvalue(const Expr &E);
  void pointer(const Expr &E);
  void variable(const Expr &E);
  void use(const Expr &E);
  void alias(const DeclStmt &Declarations, const Expr &Init);
  void pass(const CallExpr &Call, const Expr &Argument);
  void checkByReference(const CallExpr &Call, const Expr &Argument);
  const Stmt *parentOf(const Expr *&E) const;

  void refuse(Message Why) {
    if (!Problem)
      Problem = std::move(Why);
  }
  void escape(const Stmt &S,
              std::string Advice = "use it only in subscripts, casts, local "
                                   "pointers and calls to visible functions") {
    refuse({Diag::WarpEscape,
            S.getBeginLoc(),
            {Of.Decl->getNameAsString(), std::move(Advice)}});
  }

  Plan &P;
  Array &Of;
  const FunctionDecl &Function;
  ParentMap Parents;
  unsigned Depth;
  Refusal Problem;
  std::set<const VarDecl *> Followed;
  /// In a holder's constructor, what its member is initialized with.
  const Expr *Kept = nullptr;
  /// The other operands of assignments and of `?:`, which must point into the
  /// array too.
  std::vector<const Expr *> Partners;
};

} // namespace

static unsigned indexIn(const CXXConstructExpr &Made, const Expr &Argument) {
  return std::distance(Made.arg_begin(),
                       llvm::find(Made.arguments(), &Argument));
}

/// Moves \p E out over parentheses and casts that change nothing, and returns
/// its parent.
const Stmt *PointerFollower::parentOf(const Expr *&E) const {
  for (;;) {
    const Stmt *Parent = Parents.getParent(E);
    const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent);
    if (!isa_and_nonnull<ParenExpr, FullExpr>(Parent) &&
        !(Cast && (Cast->getCastKind() == CK_NoOp ||
                   (Cast->getCastKind() == CK_BitCast &&
                    Cast->isPartOfExplicitCast()))))
      return Parent;
    E = cast<Expr>(Parent);
  }
}

void PointerFollower::follow(const VarDecl &Decl, const Stmt &Scope) {
  if (!Followed.insert(&Decl).second)
    return;
  for (const DeclRefExpr *Name : Mentions(Decl, Scope).Found) {
    if (Name->refersToEnclosingVariableOrCapture())
      return escape(*Name, "make the lambda a __device__ function");
    for (const Stmt *Around = Name; Around; Around = Parents.getParent(Around))
      if (isa<LambdaExpr, StmtExpr, CXXForRangeStmt>(Around))
        return refuse(
            limitation(Name->getLocation(),
                       "an array in a lambda, a range-based 'for' or a '({ })'",
                       "use a __device__ function, or loop over an index"));
    if (Name->isNonOdrUse() == NOUR_Unevaluated)
      return refuse(limitation(Name->getLocation(),
                               "an array in 'sizeof' or 'decltype'",
                               "name its size or its type"));
    if (Decl.getType()->isPointerType())
      variable(*Name);
    else
      lvalue(*Name);
  }
}

void PointerFollower::lvalue(const Expr &E) {
  P.Paths.Links.insert(keyOf(E));
  const Expr *Outer = &E;
  const Stmt *Parent = parentOf(Outer);
  if (Outer == Kept || &E == Kept)
    return;
  if (const auto *Made = dyn_cast_or_null<CXXConstructExpr>(Parent);
      Made && bindingOf(*Made->getConstructor(), indexIn(*Made, *Outer)))
    return hold(*Made, *Outer);
  const auto *Cast = dyn_cast_or_null<CastExpr>(Parent);
  const auto *Op = dyn_cast_or_null<UnaryOperator>(Parent);
  const auto *Member = dyn_cast_or_null<MemberExpr>(Parent);
  if (Cast && Cast->getCastKind() == CK_ArrayToPointerDecay) {
    if (!isa<ArraySubscriptExpr>(Parents.getParent(Cast)))
      P.Paths.Decays[keyOf(E)] = &E;
    pointer(*Cast);
  } else if (Cast && isa<ExplicitCastExpr>(Cast) && Cast->isLValue()) {
    P.Paths.Casts[keyOf(*Cast)] = Cast;
    lvalue(*Cast);
  } else if (Op && Op->getOpcode() == UO_AddrOf) {
    pointer(*Op);
  } else if (Member && isa<FieldDecl>(Member->getMemberDecl())) {
    const auto *Field = cast<FieldDecl>(Member->getMemberDecl());
    if (Field->isBitField() || !Field->getIdentifier())
      return refuse(limitation(Member->getExprLoc(),
                               "a bit-field or an anonymous member",
                               "copy the whole element into a variable"));
    P.Paths.Members[keyOf(*Member)] = Member;
    lvalue(*Member);
  } else if (const auto *Declarations = dyn_cast_or_null<DeclStmt>(Parent)) {
    alias(*Declarations, *Outer);
  } else if (!E.getType()->isArrayType()) {
    use(E);
  } else if (const auto *Call = dyn_cast_or_null<CallExpr>(Parent)) {
    pass(*Call, *Outer);
  } else {
    escape(E);
  }
}

/// \p E names a local pointer into the array.
void PointerFollower::variable(const Expr &E) {
  P.Paths.Links.insert(keyOf(E));
  const Expr *Outer = &E;
  const Stmt *Parent = parentOf(Outer);
  const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent);
  const auto *Unary = dyn_cast_or_null<UnaryOperator>(Parent);
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(Parent);
  if (Cast && Cast->getCastKind() == CK_LValueToRValue) {
    pointer(*Cast);
  } else if (Unary && Unary->isIncrementDecrementOp()) {
    Unary->isPrefix() ? variable(*Unary) : pointer(*Unary);
  } else if (Binary && Binary->isAssignmentOp()) {
    if (Binary->getOpcode() == BO_Assign)
      Partners.push_back(Binary->getRHS());
    variable(*Binary);
  } else if (const auto *Choice =
                 dyn_cast_or_null<ConditionalOperator>(Parent)) {
    Partners.insert(Partners.end(), {Choice->getLHS(), Choice->getRHS()});
    variable(*Choice);
  } else if (Binary && Binary->isCommaOp()) {
    if (Binary->getRHS() == Outer)
      variable(*Binary);
  } else if (!Parent || isa<Expr, DeclStmt, ReturnStmt, AsmStmt>(Parent)) {
    escape(E);
  }
}

void PointerFollower::pointer(const Expr &E) {
  P.Paths.Links.insert(keyOf(E));
  const Expr *Outer = &E;
  const Stmt *Parent = parentOf(Outer);
  if (Outer == Kept)
    return;
  if (!Parent)
    return escape(E);
  if (const auto *Made = dyn_cast<CXXConstructExpr>(Parent);
      Made && bindingOf(*Made->getConstructor(), indexIn(*Made, *Outer)))
    return hold(*Made, *Outer);
  const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Parent);
  const auto *Unary = dyn_cast<UnaryOperator>(Parent);
  const auto *Binary = dyn_cast<BinaryOperator>(Parent);
  const auto *Member = dyn_cast<MemberExpr>(Parent);
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  const auto *Cast = dyn_cast<ExplicitCastExpr>(Parent);
  const auto *Choice = dyn_cast<ConditionalOperator>(Parent);
  if ((Subscript && Subscript->getLHS() == Outer) ||
      (Unary && Unary->getOpcode() == UO_Deref)) {
    lvalue(*cast<Expr>(Parent));
  } else if (Field && !Field->isBitField() && Field->getIdentifier()) {
    P.Paths.Members[keyOf(*Member)] = Member;
    lvalue(*Member);
  } else if (Binary && Binary->isAdditiveOp() &&
             Binary->getType()->isPointerType()) {
    pointer(*Binary);
  } else if (Binary && Binary->getOpcode() == BO_Assign) {
    Partners.push_back(Binary->getLHS());
    if (!isa<DeclRefExpr>(Binary->getLHS()->IgnoreParens()))
      escape(E);
  } else if (Cast && Cast->getType()->isPointerType()) {
    P.Paths.Casts[keyOf(*Cast)] = Cast;
    pointer(*Cast);
  } else if (Choice) {
    Partners.insert(Partners.end(), {Choice->getLHS(), Choice->getRHS()});
    pointer(*Choice);
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(Parent)) {
    alias(*Declarations, *Outer);
  } else if (const auto *Call = dyn_cast<CallExpr>(Parent)) {
    pass(*Call, *Outer);
  } else if (!isa<CompoundStmt, ForStmt>(Parent) &&
             !(Binary && Binary->isCommaOp() &&
               (Binary->getLHS() == Outer ||
                isa<ForStmt>(Parents.getParent(Binary))))) {
    escape(E);
  }
}

void PointerFollower::alias(const DeclStmt &Declarations, const Expr &Init) {
  // All its variables become `auto`.
  for (const Decl *Each : Declarations.decls()) {
    const auto *Var = dyn_cast<VarDecl>(Each);
    if (!Var || !Var->hasInit() || !Var->getType()->isPointerOrReferenceType())
      return escape(Init, "declare each pointer in a statement of its own");
    P.Paths.Initializers.push_back(Var->getInit());
  }
  for (const Decl *Each : Declarations.decls())
    if (const auto *Var = dyn_cast<VarDecl>(Each);
        Var && Var->getInit() == &Init) {
      if (!Var->hasLocalStorage() || isa<DecompositionDecl>(Var))
        return escape(Init);
      P.Paths.Aliases[keyOf(Declarations)] = &Declarations;
      return follow(*Var, *Function.getBody());
    }
  escape(Init);
}

void PointerFollower::pass(const CallExpr &Call, const Expr &Argument) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  const std::string Name = Callee ? Callee->getNameAsString() : "the function";
  if (Callee && isLibrary(*Callee) && StringRef(Name).contains("atomic"))
    return refuse(
        {Diag::WarpAtomic, Call.getBeginLoc(), {Of.Decl->getNameAsString()}});
  const FunctionDecl *Definition = Callee ? Callee->getDefinition() : nullptr;
  if (!Definition || !Definition->getBody() || isLibrary(*Definition))
    return escape(Argument, "define '" + Name +
                                "' in this file, or pass it elements by value");
  const unsigned Index =
      llvm::find(Call.arguments(), &Argument) - Call.arguments().begin();
  if (isa<CXXMethodDecl>(Definition) || !Definition->getIdentifier() ||
      Index >= Definition->getNumParams() || Depth == MaxDepth ||
      Definition->getParamDecl(Index)->isParameterPack() ||
      (Argument.isPRValue() !=
       Definition->getParamDecl(Index)->getType()->isPointerType()))
    return escape(Argument, "pass it by value to a function that is neither a "
                            "member, an operator nor recursive");
  P.Paths.Calls[keyOf(Call)] = &Call;
  P.Functions.insert(Definition);
  P.Helpers.try_emplace(keyOf(*Definition), Helper{Definition, {}})
      .first->second.Parameters.insert(Index);
  PointerFollower Inner(P, Of, *Definition, Depth + 1);
  Inner.follow(*Definition->getParamDecl(Index), *Definition->getBody());
  if (Refusal Why = Inner.finish())
    refuse(std::move(*Why));
}

/// Follows the mentions of a holder's \p Field in this method, and in those
/// that it calls.
void PointerFollower::followMember(HolderClass &Class, const FieldDecl &Field) {
  Class.Methods[keyOf(Function)] = &Function;
  P.Functions.insert(&Function);
  P.Helpers.try_emplace(keyOf(Function), Helper{&Function, {}});
  anySubStmt(*Function.getBody(), [&](const Stmt &Part) {
    if (!isa<CXXThisExpr>(Part))
      return false;
    const auto *Member = dyn_cast_or_null<MemberExpr>(
        Parents.getParentIgnoreParenImpCasts(const_cast<Stmt *>(&Part)));
    bool IsInLambda = false;
    for (const Stmt *Around = &Part; Around; Around = Parents.getParent(Around))
      IsInLambda |= isa<LambdaExpr>(Around);
    if (!Member || IsInLambda)
      escape(Part, "use 'this' only for members, and not in a lambda");
    else if (const auto *Call =
                 dyn_cast_or_null<CXXMemberCallExpr>(Parents.getParent(Member));
             Call && Call->getCallee() == Member)
      callMethod(*Call, Class, Field);
    else if (Member->getMemberDecl() == &Field)
      Field.getType()->isPointerType() ? variable(*Member) : lvalue(*Member);
    return false;
  });
}

void PointerFollower::callMethod(const CXXMemberCallExpr &Call,
                                 HolderClass &Class, const FieldDecl &Field) {
  const FunctionDecl *Method = Call.getMethodDecl()->getDefinition();
  if (!Method || !Method->getBody() || writtenAs(*Method).isOutOfLine() ||
      Call.getMethodDecl()->getParent() != Field.getParent() ||
      Call.getMethodDecl()->isVirtual() || Depth == MaxDepth)
    return escape(Call, "define the method inside the class that holds it");
  P.Paths.Calls[keyOf(Call)] = &Call;
  PointerFollower Inner(P, Of, *Method, Depth + 1);
  Inner.followMember(Class, Field);
  if (Refusal Why = Inner.finish())
    refuse(std::move(*Why));
}

/// \p Made keeps \p Argument in a member.
void PointerFollower::hold(const CXXConstructExpr &Made, const Expr &Argument) {
  const auto &Constructor =
      *cast<CXXConstructorDecl>(Made.getConstructor()->getDefinition());
  const unsigned Index = indexIn(Made, Argument);
  const CXXCtorInitializer &Binding = *bindingOf(Constructor, Index);
  const FieldDecl &Field = *Binding.getMember();
  const CXXRecordDecl &Written =
      *cast<CXXMethodDecl>(writtenAs(Constructor)).getParent();
  HolderClass &Class =
      P.Holders
          .try_emplace(Written.getLocation(),
                       HolderClass{&Constructor, &Binding, Index})
          .first->second;
  if (!Written.getDeclContext()->getRedeclContext()->isFileContext() ||
      isa<ClassTemplateSpecializationDecl>(Written) ||
      writtenAs(Constructor).isOutOfLine() || !Written.hasTrivialDestructor() ||
      !isSettled(Field) || keyOf(*Class.Constructor) != keyOf(Constructor) ||
      Class.Parameter != Index || Depth == MaxDepth)
    return escape(Argument,
                  "hold it in a class at namespace scope with no destructor, "
                  "in a member that one constructor sets for good");

  const Stmt *Parent = Parents.getParent(&Made);
  while (
      isa_and_nonnull<CastExpr, MaterializeTemporaryExpr, ParenExpr, FullExpr>(
          Parent))
    Parent = Parents.getParent(Parent);
  const auto *Declared = dyn_cast_or_null<DeclStmt>(Parent);
  const auto *Var = Declared && Declared->isSingleDecl()
                        ? dyn_cast<VarDecl>(Declared->getSingleDecl())
                        : nullptr;
  std::optional<std::vector<const CXXMemberCallExpr *>> Calls;
  if (Var && Var->hasLocalStorage() && Var->getType()->isRecordType())
    Calls = callsOn(*Var, *Function.getBody());
  else if (isa_and_nonnull<MemberExpr>(Parent))
    if (const auto *Call =
            dyn_cast_or_null<CXXMemberCallExpr>(Parents.getParent(Parent)))
      Calls = {{Call}};
  if (!Calls)
    return escape(
        Made, "do nothing with the object that holds it but call its methods");
  Class.Objects[keyOf(Made)] = {&Made, Var};
  for (const CXXMemberCallExpr *Each : *Calls)
    callMethod(*Each, Class, Field);

  PointerFollower Inner(P, Of, Constructor, Depth + 1);
  Inner.Kept = withoutSelfCast(Binding.getInit());
  for (const CXXCtorInitializer *Each : Constructor.inits()) {
    Inner.Parents.addStmt(Each->getInit());
    if (Each != &Binding && anySubStmt(*Each->getInit(), [&](const Stmt &Part) {
          const auto *Member = dyn_cast<MemberExpr>(&Part);
          return Member && (Member->getMemberDecl() == &Field ||
                            isa<CXXMethodDecl>(Member->getMemberDecl()));
        }))
      escape(*Each->getInit(), "use it in the constructor's body");
    for (const DeclRefExpr *Name :
         Mentions(*Constructor.getParamDecl(Index), *Each->getInit()).Found)
      if (Each != &Binding)
        escape(*Name, "keep it in one member");
      else
        Name->getType()->isPointerType() ? Inner.variable(*Name)
                                         : Inner.lvalue(*Name);
  }
  Inner.follow(*Constructor.getParamDecl(Index), *Constructor.getBody());
  Inner.followMember(Class, Field);
  if (Refusal Why = Inner.finish())
    refuse(std::move(*Why));
}

/// The callee gets a reference to a copy of the element. It would notice if it
/// took the address, or waited at a barrier for other lanes to see a store.
void PointerFollower::checkByReference(const CallExpr &Call,
                                       const Expr &Argument) {
  if (const Expr *Result = &Call;
      Call.isGLValue() &&
      isa_and_nonnull<DeclStmt, UnaryOperator>(parentOf(Result)))
    return escape(Argument, "copy the result into a variable");
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (Callee && isLibrary(*Callee))
    return;
  const auto ReachesOut = [](const Stmt &Part) {
    const auto *Op = dyn_cast<UnaryOperator>(&Part);
    const auto *Inner = dyn_cast<CallExpr>(&Part);
    const FunctionDecl *Called = Inner ? Inner->getDirectCallee() : nullptr;
    return (Op && Op->getOpcode() == UO_AddrOf) ||
           isa<CXXReinterpretCastExpr>(Part) ||
           (Called && StringRef(Called->getNameAsString()).contains("sync") &&
            !StringRef(Called->getNameAsString()).ends_with("_sync"));
  };
  if (!Callee || !Callee->getBody() ||
      Argument.getType().isVolatileQualified() ||
      anySubStmt(*Callee->getBody(), ReachesOut))
    escape(Argument, "pass the element by value, or pass a pointer to it");
}

void PointerFollower::use(const Expr &E) {
  Use &Own = P.Uses[keyOf(E)];
  if (!Own.Source) {
    Own.Source = &E;
    Own.Of = &Of;
  }
  Own.IsShared |= Own.Of != &Of;
  Own.IsInTemplate |= Depth > 0 || isInTemplate(Function);
  Own.MayBeColumn &= Depth == 0;
  const Expr *Outer = &E;
  const Stmt *Parent = parentOf(Outer);
  while (isa_and_nonnull<ConditionalOperator>(Parent) &&
         cast<Expr>(Parent)->isGLValue()) {
    Outer = cast<Expr>(Parent);
    Parent = parentOf(Outer);
    if (!isa<ImplicitCastExpr, ConditionalOperator>(Parent) &&
        !(Outer->getType().isConstQualified() && isa<Expr>(Parent)))
      return escape(E, "use an 'if' to choose what is assigned");
  }
  if (isa_and_nonnull<MemberExpr>(Parent))
    Parent = Parents.getParent(Parent);
  if (!Parent || isa<ReturnStmt, InitListExpr>(Parent))
    return escape(E, "use its value, not a reference to it");
  const auto *Binary = dyn_cast<BinaryOperator>(Parent);
  const auto *Unary = dyn_cast<UnaryOperator>(Parent);
  const auto *Call = dyn_cast<CallExpr>(Parent);
  const auto *Made = dyn_cast<CXXConstructExpr>(Parent);
  const auto *Method =
      Call ? dyn_cast_or_null<CXXMethodDecl>(Call->getDirectCallee()) : nullptr;
  const auto *Cast = dyn_cast<CastExpr>(Parent);
  if (isa<AsmStmt>(Parent)) {
    Own.IsAsmOutput = true;
    if (llvm::any_of(llvm::seq(cast<GCCAsmStmt>(Parent)->getNumOutputs()),
                     [&](unsigned Index) {
                       return StringRef(
                                  cast<GCCAsmStmt>(Parent)->getOutputConstraint(
                                      Index))
                           .contains('m');
                     }))
      escape(E, "use a register operand");
  } else if (Call && !(Method && Method->isTrivial())) {
    Own.IsPassedByReference = true;
    checkByReference(*Call, *Outer);
  } else if (Made && !Outer->getType().isConstQualified()) {
    escape(E, "copy the element into a variable first");
  } else if (!Call && !Made && !(Binary && Binary->isAssignmentOp()) &&
             !(Unary && Unary->isIncrementDecrementOp()) &&
             !(Cast && Cast->isPRValue())) {
    escape(E);
  }
}

Refusal PointerFollower::finish() {
  for (const Expr *Each : Partners)
    if (!P.Paths.Links.contains(keyOf(*Each->IgnoreParenImpCasts())))
      escape(*Each, "give each array a pointer of its own, and initialize it "
                    "where it is declared");
  return Problem;
}

Refusal warp::findUses(Plan &P, Array &Of, const VarDecl &Decl,
                       const FunctionDecl &Function, const Stmt &Scope) {
  PointerFollower Walk(P, Of, Function, 0);
  Walk.follow(Decl, Scope);
  return Walk.finish();
}
