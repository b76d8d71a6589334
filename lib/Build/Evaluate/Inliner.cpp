//===- Inliner.cpp - Calls to the user's functions ------------------------===//

#include "Evaluate/Inliner.h"
#include "Capture/AddressTracker.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/DeclEvaluator.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/LValueEvaluator.h"
#include "Evaluate/StmtEvaluator.h"
#include "Library/MathModels.h"
#include "Library/UtilityModels.h"
#include "Semantics/Semantics.h"
#include "culoom/Analysis/Liveness.h"
#include "culoom/Syntax/Holders.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTLambda.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

static constexpr unsigned MaxCallDepth = 32, MaxCalls = 50000;

LValue Inliner::call(const CallExpr &Call) {
  if (const std::optional<LValue> Own = semantics().evaluateCall(Call))
    return *Own;
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || isa<CUDAKernelCallExpr>(Call)) {
    unsupported(Call, Callee ? "a kernel launch" : "a call through a pointer",
                "call a function by its name");
    return {};
  }
  if (Callee->getNameAsString() == "__assert_fail")
    return {};

  const auto [Object, Arguments] = operandsOf(Call);
  if (llvm::is_contained(Pass.Options.Ignored, &Call)) {
    for (const Expr *Each : Arguments)
      Exprs.value(Each);
    return LValue::temporary({unknown(Call.getType())});
  }
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  bool IsCopy = Method && Method->isTrivial() && Arguments.size() == 1;
  if (semantics().isOutlined() && Method && !IsCopy &&
      isa<CXXOperatorCallExpr>(Call) &&
      (Method->isCopyAssignmentOperator() ||
       Method->isMoveAssignmentOperator()) &&
      isBitwiseCopyable(Object->getType(), Context) &&
      Context.hasSameUnqualifiedType(
          Object->getType(), Object->IgnoreParenImpCasts()->getType())) {
    respell(Call.getSourceRange(),
            {"culoom::overwrite(", Object->getSourceRange(), ", ",
             Arguments[0]->getSourceRange(), ")"});
    IsCopy = true;
  }
  if (std::optional<LValue> Result =
          semantics().evaluateLibraryCall({Call, Object, nullptr, IsCopy}))
    return *Result;
  if (IsCopy) {
    const Value Copied = Exprs.value(Arguments[0]);
    const LValue Into = LValues.lvalue(Object);
    LValues.store(Into, Copied, Object, &Call);
    return Into;
  }
  return invoke(*Callee, Object, Arguments, Call);
}

Value Inliner::construct(const CXXConstructExpr &Construct) {
  const CXXConstructorDecl &Callee = *Construct.getConstructor();
  const ArrayRef<const Expr *> Arguments(Construct.getArgs(),
                                         Construct.getNumArgs());
  if (Callee.isTrivial())
    return Arguments.empty() ? Value{unknown(Construct.getType())}
                             : Exprs.value(Arguments[0]);
  const unsigned Begin = R.Accesses.size(), OldEdits = Pass.Edits;
  if (semantics().isOutlined() && !isDeviceCallable(Callee)) {
    if (isLibrary(Callee) && UtilityModels(*this).constructPair(Construct))
      return {unknown(Construct.getType())};
    checkConstructor(Construct);
  }
  invoke(Callee, nullptr, Arguments, Construct);
  if (Pass.Edits == OldEdits || !semantics().isOutlined())
    return {unknown(Construct.getType())};
  if (Construct.getType()->isArrayType() && !R.PureCalls.contains(&Construct))
    unsupported(Construct, "an array of objects whose constructor has effects",
                "give each element its value in braces");
  // An implicit conversion has the tokens of its argument, so an edit of that
  // access would hide the conversion's edit.
  for (Access &A : llvm::drop_begin(R.Accesses, Begin))
    A.IsDirect &=
        !A.Source || A.Source->getSourceRange() != Construct.getSourceRange();
  return {unknown(Construct.getType())};
}

void Inliner::checkConstructor(const CXXConstructExpr &Construct) {
  const CXXConstructorDecl &Callee = *Construct.getConstructor();
  const auto Refuse = [&](const std::string &Advice) {
    refuse(Diag::HostOnlyCall, Construct.getExprLoc(),
           {Callee.getNameAsString(), Advice});
  };
  if (isLibrary(Callee)) {
    if (!MathModels(*this).liftComplex(Construct, Callee))
      Refuse("make the object before the loop, or use plain values");
  } else if (!Callee.getParent()->hasTrivialCopyConstructor() ||
             Callee.getParent()->hasNonTrivialMoveConstructor()) {
    Refuse(
        "a kernel can't copy this class: make its copy and move constructors "
        "'= default', or mark its constructors __host__ __device__");
  }
}

void Inliner::noteConstruction(const CXXConstructExpr &Construct,
                               Construction How) {
  const VarDecl *Var = Pass.Declaring;
  How.Written = &Construct;
  How.Declared =
      Var && Var->getInit()->IgnoreImplicit() == &Construct ? Var : nullptr;
  Pass.Edits += !How.Constructor;
  currentBody().Constructions.insert({&Construct, std::move(How)});
}

void Inliner::declareLambda(const VarDecl &Decl, const LambdaExpr &Lambda) {
  if (Lambda.isMutable() || Lambda.isGenericLambda())
    return unsupported(Lambda, "a mutable or generic lambda",
                       "make it a function");
  for (const LambdaCapture &Each : Lambda.captures()) {
    if (Lambda.isInitCapture(&Each) ||
        !(Each.capturesVariable() || Each.getCaptureKind() == LCK_This))
      return unsupported(Lambda, "this capture",
                         "capture variables by their names");
    if (Each.getCaptureKind() != LCK_ByCopy)
      continue;
    const auto *Var = dyn_cast<VarDecl>(Each.getCapturedVar());
    if (!Var || !Var->getType()->isScalarType())
      return unsupported(Lambda, "a lambda that copies an object",
                         "capture it by reference");
    const Variable *Copied =
        Pass.Locals.contains(Var)
            ? Pass.Locals[Var].Var
            : Captures.capture(
                  AccessPath{VariableKey::named(*Var), Var->getNameAsString(),
                             Var->getNameAsString(), "", Var->getType(), Var,
                             Var, Lambda.getBeginLoc()});
    if (!Copied->IsArray)
      Captures.noteLambdaCopy(*Copied, Lambda.getBeginLoc());
  }
  respell(Lambda.getIntroducerRange(), {"[&]"});
  R.References[&Decl] = nullptr;
  Pass.Locals[&Decl] = {};
}

bool Inliner::admitLambda(const Expr &Object) {
  const auto *Name = dyn_cast<DeclRefExpr>(Object.IgnoreParenImpCasts());
  const auto *Var = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  const auto *Lambda =
      Var && Var->getInit() && !isa<ParmVarDecl>(Var)
          ? dyn_cast<LambdaExpr>(Var->getInit()->IgnoreImplicit())
          : nullptr;
  if (!Lambda || Lambda->isMutable() ||
      (Lambda->capture_size() &&
       (Var->getDeclContext() != &Function || Var->isStaticLocal()))) {
    unsupported(Object,
                "a lambda that is mutable, or was made in another function",
                "make it a function, or a struct with operator()");
    return false;
  }
  const SourceManager &Sources = Context.getSourceManager();
  for (const LambdaCapture &Each : Lambda->captures()) {
    const auto *Seen = Each.capturesVariable()
                           ? dyn_cast<VarDecl>(Each.getCapturedVar())
                           : nullptr;
    if (Each.getCaptureKind() == LCK_This)
      continue;
    if (!Seen || Seen->isInitCapture() ||
        (Each.getCaptureKind() == LCK_ByCopy &&
         !isNeverChanged(*Seen, *Function.getBody())))
      unsupported(Object,
                  "a lambda with its own copy of a variable that may change",
                  "capture it by reference, or make it const");
    else if (anySubStmt(*Function.getBody(), [&](const Stmt &S) {
               return isa<DeclStmt>(S) &&
                      Sources.isPointWithin(S.getBeginLoc(),
                                            Lambda->getEndLoc(),
                                            Pass.RegionStart) &&
                      llvm::any_of(
                          llvm::cast<DeclStmt>(S).decls(),
                          [&](const Decl *Later) {
                            return isa<VarDecl>(Later) &&
                                   llvm::cast<VarDecl>(Later)->getDeclName() ==
                                       Seen->getDeclName();
                          });
             }))
      unsupported(Object,
                  "a lambda whose '" + Seen->getNameAsString() +
                      "' may be hidden",
                  "rename the later variable");
  }
  return !Pass.Refusal;
}

std::vector<const Expr *> Inliner::openCalls() const {
  std::vector<const Expr *> Calls(Frames.size());
  llvm::transform(Frames, Calls.begin(), std::mem_fn(&Frame::Call));
  return Calls;
}

LValue Inliner::self(const Expr &E) {
  if (semantics().isOutlined() && (Frames.back().Objects.contains(nullptr) ||
                                   isLambdaCallOperator(Frames.back().Callee)))
    unsupported(E, "this use of 'this'", "use the members that are needed");
  return Frames.back().This;
}

LValue Inliner::objectOf(const Expr &Object, const Expr &Call) {
  if (isa<CXXThisExpr>(Object.IgnoreParenImpCasts()) && !Frames.empty())
    return self(Object);
  if (Object.getType()->isPointerType())
    return LValues.element(Exprs.value(&Object), 0, Call);
  return semantics().passByReference(Addresses.referent(Object), Object);
}

InlinedBody &Inliner::bodyFor(const Frame &Callee, bool TakesSelf) {
  InlinedBody Wanted{Callee.Callee, 0, {}, TakesSelf};
  const auto Identity = [&](const VarDecl *Parameter) {
    const AccessPath &Path = Callee.Objects.at(Parameter);
    return Path.Key.str() + Path.subobject();
  };
  std::string Objects;
  if (Callee.Objects.contains(nullptr))
    Objects = Identity(nullptr);
  for (const auto [Index, Parameter] :
       llvm::enumerate(Callee.Callee->parameters()))
    if (Callee.Objects.contains(Parameter)) {
      Objects += "," + std::to_string(Index) + Identity(Parameter);
      Wanted.Dropped.push_back(Index);
    }
  Wanted.Specialization =
      Specializations.try_emplace(Objects, R.Bodies.size()).first->second;
  for (InlinedBody &Each : R.Bodies)
    if (Each.Callee == Wanted.Callee &&
        Each.Specialization == Wanted.Specialization)
      return Each;
  return R.Bodies.emplace_back(std::move(Wanted));
}

/// Whether an object of \p Type holds or points to arrays, so that a plain copy
/// on the device won't do.
static bool leadsToArrays(QualType Type) {
  const RecordDecl *Record = Type->getAsRecordDecl();
  return Record && Record->getDefinition() &&
         (holdsPointer(*Record) || libraryClass(Type) == "std::array");
}

/// Whether a pointer is used for nothing but `pointer->member`.
static bool isOnlyFollowed(const ParmVarDecl &Pointer, const Stmt &Body) {
  int Others = 0;
  const auto IsName = [&](const Stmt &S) {
    return isa<DeclRefExpr>(S) && cast<DeclRefExpr>(S).getDecl() == &Pointer;
  };
  anySubStmt(Body, [&](const Stmt &S) {
    Others += IsName(S) -
              (isa<MemberExpr>(S) &&
               IsName(*cast<MemberExpr>(S).getBase()->IgnoreParenImpCasts()));
    return false;
  });
  return Others == 0;
}

/// Whether \p Method, or a method that it calls on its object, uses `this` for
/// more than a member.
static bool usesWholeObject(const FunctionDecl &Method, unsigned Depth = 0) {
  int Others = 0;
  anySubStmt(*Method.getBody(), [&](const Stmt &S) {
    Others += isa<CXXThisExpr>(S);
    const auto *Member = dyn_cast<MemberExpr>(&S);
    if (!Member || !isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
      return false;
    const auto *Called = dyn_cast<FunctionDecl>(Member->getMemberDecl());
    constexpr unsigned MaxDepth = 4;
    Others -= !Called || !Called->hasBody() || Depth == MaxDepth ||
              !usesWholeObject(*Called, Depth + 1);
    return false;
  });
  return Others > 0;
}

LValue Inliner::invoke(const FunctionDecl &Callee, const Expr *Object,
                       ArrayRef<const Expr *> Arguments, const Expr &E) {
  if (Pass.Refusal)
    return {};
  if (Callee.isVariadic())
    unsupported(E, "a variadic function", "give it fixed parameters");
  if (isLibrary(Callee))
    return opaqueCall(Callee, Object ? objectOf(*Object, E) : LValue(), Object,
                      Arguments, E);
  const FunctionDecl *Definition = nullptr;
  const Stmt *Body = Callee.getBody(Definition);
  if (!Body)
    refuse(Diag::UnseenCall, E.getExprLoc(), {Callee.getNameAsString()});
  else if (const auto *Method = dyn_cast<CXXMethodDecl>(Definition);
           Method && Method->isVirtual())
    unsupported(E, "a virtual call", "call a plain function");
  else if (llvm::any_of(Frames, [&](const Frame &Open) {
             return Open.Callee == Definition;
           }))
    unsupported(E, "recursion", "write it as a loop");
  else if (Frames.size() >= MaxCallDepth)
    refuse(
        Diag::TooComplex, E.getExprLoc(),
        {"calls nested more than " + std::to_string(MaxCallDepth) + " deep"});
  else if (++InlinedCalls > MaxCalls)
    refuse(Diag::TooComplex,
           (Frames.empty() ? &E : Frames[0].Call)->getExprLoc(),
           {"more than " + std::to_string(MaxCalls) + " calls"});
  if (Pass.Refusal)
    return {};

  const VariableKey Key = currentScope().call(E.getID(Context));
  Frame Own{Definition, Key, Loops.size(), {}, &E};
  const auto Adopt = [&](const VarDecl *Parameter, const Expr &Argument,
                         bool IsCopy) {
    std::optional<AccessPath> Path =
        semantics().isOutlined() ? Captures.pathTo(Argument) : std::nullopt;
    if (!Path ||
        (Path->Type->isPointerType() && Captures.isClausePointer(Path->Key)) ||
        Known.CapturedWhole.contains(Path->Key))
      return false;
    Path->IsCopy |= IsCopy;
    if (isInTemplate(Function) || isInTemplate(*Definition))
      R.ExactTypes["std::decay_t<decltype(" +
                   std::string(Path->Type->isPointerType() ? "*" : "") +
                   Path->Spelling + ")>"] =
          (Path->Type->isPointerType() ? Path->Type->getPointeeType()
                                       : Path->Type)
              .getUnqualifiedType();
    return Own.Objects.emplace(Parameter, *Path).second;
  };
  const bool IsLambda =
      isLambdaCallOperator(Definition) && semantics().isOutlined();
  const auto *Named =
      Object ? dyn_cast<DeclRefExpr>(Object->IgnoreParenImpCasts()) : nullptr;
  const bool IsInPlace =
      IsLambda && Named &&
      R.References.contains(dyn_cast<VarDecl>(Named->getDecl()));
  if (IsLambda && !IsInPlace && !admitLambda(*Object))
    return {};
  const bool TakesSelf =
      Object && !IsLambda &&
      !(((!isDeviceCallable(Callee) && !usesWholeObject(*Definition)) ||
         isa<CXXThisExpr>(Object->IgnoreParenImpCasts()) ||
         leadsToArrays(Object->getType()->isPointerType()
                           ? Object->getType()->getPointeeType()
                           : Object->getType())) &&
        Adopt(nullptr, *Object, false));
  if (TakesSelf)
    Own.This = objectOf(*Object, E);

  std::vector<LValue> Passed;
  for (const auto [Argument, Parameter] :
       llvm::zip(Arguments, Definition->parameters())) {
    LValue &Each = Passed.emplace_back();
    const QualType Type = Parameter->getType();
    const auto *Copy = dyn_cast<CXXConstructExpr>(Argument->IgnoreImplicit());
    const bool IsCopy = Copy && Copy->getConstructor()->isCopyConstructor();
    if (!IsInPlace && isa<CallExpr>(E) &&
        leadsToArrays(Type->isPointerOrReferenceType() ? Type->getPointeeType()
                                                       : Type) &&
        (!Type->isPointerType() || isOnlyFollowed(*Parameter, *Body)) &&
        Adopt(Parameter, IsCopy ? *Copy->getArg(0) : *Argument,
              !Type->isPointerOrReferenceType()))
      continue;
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition);
        Type->isReferenceType() && Constructor &&
        bindingOf(*Constructor, Parameter->getFunctionScopeIndex()))
      Each = Addresses.referent(*Argument);
    else if (Type->isReferenceType())
      Each =
          semantics().passByReference(Addresses.referent(*Argument), *Argument);
    else
      Each.Temporary = Exprs.value(Argument);
  }
  Own.Text = IsInPlace ? &currentBody() : &bodyFor(Own, TakesSelf);
  if (!IsInPlace) {
    R.Inlined.insert(Definition);
    Pass.Edits += !isDeviceCallable(*Definition);
    if (const auto *Call = dyn_cast<CallExpr>(&E))
      currentBody().Calls[Call] = Own.Text;
    else
      noteConstruction(cast<CXXConstructExpr>(E), {Own.Text});
  }

  Frames.push_back(Own);
  const llvm::SaveAndRestore OwnLoops(Pass.Breakable, {});
  const llvm::SaveAndRestore Unseeded(Pass.SeededMentions, {});
  const Poly Guard = Now.Guard;
  const unsigned Begin = R.Accesses.size();
  for (const auto [Each, Parameter] :
       llvm::zip(Passed, Definition->parameters()))
    if (!Own.Objects.contains(Parameter))
      Decls.initialize(*Parameter, &Each, nullptr);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
    for (const CXXCtorInitializer *Each : Constructor->inits()) {
      if (Each->getInit()->isGLValue() && semantics().isOutlined() &&
          !isDeviceCallable(Callee))
        unsupported(*Each->getInit(), "a class that holds a reference",
                    "hold a value");
      if (const auto *Made = dyn_cast<CXXConstructExpr>(&E);
          !Made || !semantics().bindMember(*Made, *Each))
        Addresses.expose(Exprs.value(Each->getInit()));
    }
  Node Tree = Stmts.statement(Body);
  Tree.CalledBy = &E;
  Tree.Callee = Definition;
  Pass.PendingCalls.push_back(std::move(Tree));

  const Frame Done = std::move(Frames.back());
  Frames.pop_back();
  if (Done.Returned)
    Stmts.merge(Done.Returned->Guard, *Done.Returned);
  Now.Guard = Guard;
  Now.Scalars.remove_if([&](const auto &Entry) {
    return Captures.keyOf(Entry.first).isLocalOf(Key);
  });
  LValue Result = Done.Result;
  Result.ThroughReference = true;
  Result.NamedBy = nullptr;
  if (!Done.Returned)
    Result.Temporary = {unknown(E.getType())};
  if (!IsInPlace &&
      llvm::all_of(llvm::drop_begin(R.Accesses, Begin), [&](const Access &A) {
        return Captures.keyOf(A.Var).isWithin(Key) ||
               (!A.Var->IsArray && A.Var->From != Variable::Local &&
                !Known.writesIn(nullptr).contains(Captures.keyOf(A.Var)));
      })) {
    R.PureCalls.insert(&E);
    Result.NamedBy = Result.IsElement && !Own.Objects.empty() ? &E : nullptr;
  }
  return Result;
}

void Inliner::returnStatement(const ReturnStmt &Return) {
  if (Frames.empty())
    return refuse(Diag::LeavesRegion, Return.getBeginLoc(), {"return"});
  const QualType Type = Frames.back().Callee->getReturnType();
  const auto *Body = dyn_cast<CompoundStmt>(Frames.back().Callee->getBody());
  const bool IsOnlyReturn =
      !Frames.back().Returned && Body && Body->body_back() == &Return;
  const bool NamesLValue =
      Type->isReferenceType() &&
      (!Type->getPointeeType().isConstQualified() ||
       (semantics().followsConstReferences() && IsOnlyReturn));
  LValue Given;
  if (const Expr *E = Return.getRetValue(); E && NamesLValue)
    Given = Addresses.referent(*E);
  else if (E)
    Given.Temporary = Exprs.value(E);

  Frame &Open = Frames.back();
  const bool InLoop = Loops.size() > Open.LoopDepth;
  if (NamesLValue && (InLoop || Open.Returned))
    unsupported(Return, "a function that returns one of several references",
                "return an index");
  if (InLoop) {
    // The callee's loops end here, and their variables are unknown afterwards.
    for (Loop *L : Pass.Breakable)
      if (L) {
        L->Break = &Return;
        L->EndsVaguely |= Stmts.endsVaguely(*L);
      }

    const Loop *Outermost = Loops[Open.LoopDepth];
    const llvm::SaveAndRestore Outside(Loops, Outermost->Outer);
    Stmts.forget(Outermost->Source);
    Addresses.expose(Given.Temporary);
    Given.Temporary = {unknown(Type.getNonReferenceType())};
    Now.Guard = Math.both(Outermost->Guard, unknown(Context.BoolTy));
  }
  if (Open.Returned) {
    Given.Temporary = Stmts.merge(Open.Returned->Guard, Open.Result.Temporary,
                                  Given.Temporary, Type.getNonReferenceType());
    Stmts.merge(Open.Returned->Guard, *Open.Returned);
  }
  Open.Result = Given;
  Open.Returned = Now;
  Now.Guard = 0;
}

LValue Inliner::opaqueCall(const FunctionDecl &Callee, const LValue &This,
                           const Expr *Object, ArrayRef<const Expr *> Arguments,
                           const Expr &E) {
  LValue Result;
  Result.Temporary = {unknown(E.getType())};
  std::optional<LValue> Changed;
  const auto Give = [&](const LValue &At, const Expr &Argument,
                        bool MayChange) {
    const QualType Type = Argument.getType();
    const RecordDecl *Record = Type->getAsRecordDecl();
    if (semantics().isOutlined() &&
        (Type->isPointerType() || (Record && holdsPointer(*Record))))
      unsupported(Argument, "passing a pointer or a view to a library",
                  "subscript a plain pointer in the loop");
    // An assignment doesn't read its target.
    if (&Argument != Object || Callee.getOverloadedOperator() != OO_Equal ||
        isThirdPartyFunction(Callee))
      LValues.load(At, Argument);
    if (Pass.Referred && At.Var)
      Pass.Referred->push_back(At.Var);
    if (MayChange) {
      LValues.store(At, {unknown(Type)}, &Argument, &E);
      Changed = At;
    }
  };
  for (const auto [Argument, Parameter] :
       llvm::zip(Arguments, Callee.parameters())) {
    const QualType Type = Parameter->getType();
    Give(Type->isReferenceType() ? Addresses.referent(*Argument)
                                 : LValues.lvalue(Argument),
         *Argument,
         Type->isLValueReferenceType() &&
             !Type->getPointeeType().isConstQualified());
  }
  if (Object)
    Give(This, *Object, !llvm::cast<CXXMethodDecl>(Callee).isConst());
  if (!E.isGLValue() || E.getType().isConstQualified())
    return Result;
  if (!Changed || !Context.hasSameUnqualifiedType(
                      E.getType(), (Object ? Object : Arguments[0])->getType()))
    unsupported(E, "a library function that returns a reference",
                "use a plain array");
  return Changed.value_or(Result);
}
