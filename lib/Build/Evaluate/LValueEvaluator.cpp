//===- LValueEvaluator.cpp - Lvalues and accesses -------------------------===//

#include "Evaluate/LValueEvaluator.h"
#include "Capture/AddressTracker.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/Arithmetic.h"
#include "Evaluate/ConstantEvaluator.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/Inliner.h"
#include "Evaluate/PointerEvaluator.h"
#include "Evaluate/StmtEvaluator.h"
#include "Semantics/Semantics.h"
#include "culoom/Syntax/Syntax.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

LValue LValueEvaluator::element(const Value &Pointer, const Poly &Index,
                                const Expr &E) {
  if (!Pointer.Array)
    return semantics().unknownElement(E);
  if (!Pointer.Array->IsArray) {
    // `(&v.x)[k]` means to reach the next members, which a copy doesn't have.
    const bool IsFirst = Addresses.isAlwaysZero(Pointer.Number + Index);
    const VarDecl *Named = Pointer.Array->Decl;
    if (!IsFirst && semantics().isOutlined() &&
        Pointer.Array->From != Variable::Local &&
        (!Named || Named->getType()->isReferenceType()))
      unsupported(E, "subscripting the address of a member or a reference",
                  "copy the values into an array before the loop");
    return {Pointer.Array, false, 0, {}, !IsFirst, /*ThroughReference=*/true};
  }
  LValue Result{Pointer.Array, true,
                Pointer.Number +
                    Arith.unwrap(Index, /*IsAddress=*/true) *
                        semantics().sizeIn(E.getType(), *Pointer.Array)};
  Result.Row = Pointer.Row;
  return Result;
}

Value LValueEvaluator::address(const LValue &Of, const Expr &E) {
  if (const std::optional<Value> Own = semantics().evaluateAddress(Of))
    return *Own;
  if (!Of.Var || !Of.Path.empty() || Of.IsPartial ||
      (Of.Var->IsArray && !Of.IsElement && !Of.Var->Type->isArrayType())) {
    unsupported(E, "taking this address", "use the variable itself");
    return {};
  }
  return {Of.Offset, Of.Var};
}

LValue LValueEvaluator::member(const MemberExpr &Member) {
  const Expr *Base = Member.getBase();
  const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
  if (!Field || Field->getType()->isReferenceType()) {
    unsupported(Member, "this member", "copy it into a variable first");
    return {};
  }
  LValue Result;
  if (isa<CXXThisExpr>(Base->IgnoreParenImpCasts()) && inDefaultInitializer()) {
    // An earlier member of the object that is being made.
  } else if (isa<CXXThisExpr>(Base->IgnoreParenImpCasts()) && !Frames.empty()) {
    Result = Calls.self(*Base);
  } else if (Member.isArrow())
    Result = element(Exprs.value(Base), 0, Member);
  else
    Result = lvalue(Base);
  if (Field->getAccess() != AS_public)
    currentBody().PrivateAccesses.insert(&Member);
  if (!Result.IsPartial)
    Result.Path.push_back(Field);
  if (Result.Part && Field->getAccess() == AS_public && Field->getIdentifier())
    Result.Part->Text += "." + Field->getNameAsString();
  else
    Result.Part.reset();
  Result.Temporary = {unknown(Member.getType())};
  return Result;
}

LValue LValueEvaluator::lvalue(const Expr *E) {
  E = E->IgnoreParens();
  LValue Result = locate(E);
  const auto *Op = dyn_cast<UnaryOperator>(E);
  if (isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, ExplicitCastExpr>(E) ||
      (Op && Op->getOpcode() == UO_Deref))
    Result.Origin = E;
  return Result;
}

LValue LValueEvaluator::locate(const Expr *E) {
  if (Pass.Refusal)
    return {};
  if (E->isPRValue())
    return LValue::temporary(Exprs.value(E));
  if (const std::optional<Poly> Named = Constants.constant(E))
    return LValue::temporary({*Named});
  if (const std::optional<LValue> Own = semantics().evaluateLValue(*E))
    return *Own;
  if (const auto *Name = dyn_cast<DeclRefExpr>(E);
      Name && isa<BindingDecl>(Name->getDecl()) && !Frames.empty())
    if (const auto *Part = cast<BindingDecl>(Name->getDecl());
        Pass.Locals.contains(dyn_cast<VarDecl>(Part->getDecomposedDecl()))) {
      LValue Named = lvalue(Part->getBinding());
      Named.ThroughReference = true;
      return Named;
    }
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    if (const auto Found = Pass.Locals.find(dyn_cast<VarDecl>(Name->getDecl()));
        Found != Pass.Locals.end() && !Pass.Aliases.contains(Found->first)) {
      LValue Named = Found->second;
      if (const auto Text = Pass.Elements.find(Found->first);
          Text != Pass.Elements.end()) {
        respell(E->getSourceRange(), Text->second);
        Named.NamedBy = E;
      }
      return Named;
    }
  if (isa<DeclRefExpr, MemberExpr>(E))
    if (Variable *Var = Captures.capture(*E))
      return {Var};

  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return member(*Member);
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E)) {
    const Expr *Base = Subscript->getBase();
    if (Base->IgnoreParenImpCasts()->getType()->isArrayType()) {
      LValue Array = lvalue(Base->IgnoreParenImpCasts());
      const Poly Index = Exprs.value(Subscript->getIdx()).Number;
      semantics().noteRow(Array, Base->IgnoreParenImpCasts()->getType());
      if (Array.Var && Array.Path.empty() && !Array.IsPartial)
        return element({Array.Offset, Array.Var, Array.Row}, Index, *E);
      // An array inside a struct.
      Addresses.noteTail(Array, *Base, Index);
      const auto *Fixed = Context.getAsConstantArrayType(
          Base->IgnoreParenImpCasts()->getType());
      Array.selectElement(Math, Index, Fixed ? Fixed->getZExtSize() : 0);
      Array.Temporary = {unknown(E->getType())};
      return Array;
    }
    const Value Pointer = Exprs.value(Base);
    return element(Pointer, Exprs.value(Subscript->getIdx()).Number, *E);
  }
  if (const auto *Op = dyn_cast<UnaryOperator>(E)) {
    if (Op->getOpcode() == UO_Deref &&
        isa<CXXThisExpr>(Op->getSubExpr()->IgnoreParens()) && !Frames.empty())
      return Calls.self(*E);
    if (Op->getOpcode() == UO_Deref)
      return element(Exprs.value(Op->getSubExpr()), 0, *E);
    if (Value Old; Op->isIncrementDecrementOp())
      return Exprs.increment(*Op, Old);
  }
  if (const auto *Op = dyn_cast<BinaryOperator>(E)) {
    if (Op->isAssignmentOp())
      return Exprs.assignment(*Op);
    if (Op->isCommaOp()) {
      Stmts.discard(Op->getLHS());
      return lvalue(Op->getRHS());
    }
  }
  if (const auto *Cast = dyn_cast<CastExpr>(E)) {
    const CastKind Kind = Cast->getCastKind();
    if (Kind == CK_NoOp || Kind == CK_DerivedToBase ||
        Kind == CK_UncheckedDerivedToBase) {
      LValue Whole = lvalue(Cast->getSubExpr());
      Whole.IsPartial |= Kind != CK_NoOp;
      if (Kind != CK_NoOp)
        Whole.Part.reset();
      return Whole;
    }
  }
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return Calls.call(*Call);
  if (const auto *Made = dyn_cast<MaterializeTemporaryExpr>(E))
    return LValue::temporary(Exprs.value(Made->getSubExpr()));
  if (const auto *Full = dyn_cast<FullExpr>(E))
    return lvalue(Full->getSubExpr());
  if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(E)) {
    const llvm::SaveAndRestore Elsewhere(Pass.Default, {E, Frames.size()});
    return Addresses.referent(*Argument->getExpr());
  }
  if (isa<ConditionalOperator>(E) && E->getType().isConstQualified())
    return LValue::temporary(Exprs.value(E));
  if (const auto *Op = dyn_cast<ConditionalOperator>(E);
      Op && semantics().isOutlined()) {
    const Poly Test = Exprs.condition(Op->getCond());
    LValue Then, Else;
    Stmts.fork(
        Test, [&] { Then = lvalue(Op->getTrueExpr()); },
        [&] { Else = lvalue(Op->getFalseExpr()); });
    if (Pointers.isInTable(Then) && Pointers.isInTable(Else))
      if (const std::optional<Value> Either = Pointers.choose(
              Test, {Then.Offset, Then.Var}, {Else.Offset, Else.Var}))
        return {Either->Array, true};
  }
  unsupported(*E, "this way of naming a variable",
              "name a variable, a member or an array's element");
  return {};
}

Access &LValueEvaluator::record(const LValue &At, bool IsWrite, const Expr *E) {
  if (Pointers.isChoice(At.Var))
    refuse(Diag::UnknownPointer, E ? E->getExprLoc() : Pass.RegionStart);
  Access &A = R.Accesses.emplace_back();
  A.Var = At.Var;
  A.IsWrite = IsWrite;
  A.Offset = At.Offset;
  A.Path = At.Path;
  A.IsPartial = At.IsPartial;
  A.Guard = Now.Guard;
  A.Loops = Loops;
  A.Order = R.Accesses.size() - 1;
  A.Origin = At.Origin;
  A.Row = At.Row;
  A.Calls = Calls.openCalls();
  A.InBody = &currentBody();
  A.Type = At.Var->Type;
  if (!E)
    return A;
  A.Source = E->IgnoreParenImpCasts();
  A.Loc = A.Source->getBeginLoc();
  A.Type = referentOf(A.Source->getType());

  const auto *Unary = dyn_cast<UnaryOperator>(A.Source);
  A.IsDirect = Frames.empty() &&
               (At.NamedBy == A.Source ||
                (!At.ThroughReference &&
                 (isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr>(A.Source) ||
                  (Unary && Unary->getOpcode() == UO_Deref))));
  if (!semantics().isOutlined())
    return A;
  A.IsDirect &= !(At.IsElement && isMisaligned(*A.Source, Context));
  // The runtime's copies of a value are assigned, and a pair's assignment is
  // the host's.
  A.IsDirect &= !A.Type->isRecordType() ||
                A.Type.isTriviallyCopyableType(Context) ||
                !isBitwiseCopyable(A.Type, Context);
  if (E->getType().isVolatileQualified())
    unsupported(*E, "a volatile access", "use a plain variable or pointer");
  if (At.Var->From == Variable::Captured && !At.Var->IsArray &&
      !isBitwiseCopyable(At.Var->Type, Context))
    unsupported(*E, "an object that isn't trivially copyable",
                "use the members that are needed");
  return A;
}

/// An unknown for the part \p From of the struct \p Whole. An inspector can
/// compute it if it can read the struct.
Poly LValueEvaluator::partOf(const Poly &Whole, const LValue &From,
                             QualType Type) {
  Poly Result = unknown(Type);
  if (const Atom *Own = Whole.asAtom();
      Own && !Own->IsInteger && From.Part && !From.Part->Text.empty()) {
    Atom Selection{Atom::Foreign,
                   {Whole},
                   "($0)" + From.Part->Text,
                   limitsOf(Type),
                   limitsOf(Type).has_value()};
    llvm::append_range(Selection.Operands, From.Part->Subscripts);
    R.Computations.try_emplace(Result.asAtom(), std::move(Selection));
  }
  return Result;
}

Value LValueEvaluator::load(const LValue &From, const Expr &E) {
  if (!From.Var)
    return From.Temporary;
  if (From.Var->IsArray && !From.IsElement) {
    if (!From.Var->Type->isPointerType())
      unsupported(E, "using a whole array or container", "subscript it");
    return {0, From.Var};
  }
  if (Pointers.isChoice(From.Var))
    return Pointers.forEachChoice(
        From, E.getType(), [&](const LValue &Each) { return load(Each, E); });
  if (From.Var->Size && libraryClass(E.getType()) == "std::vector")
    unsupported(E, "copying a vector", "copy its elements in a loop");
  const QualType Type = referentOf(E.getType());
  Access &A = record(From, /*IsWrite=*/false, &E);
  if (const std::optional<Value> Own = semantics().evaluateLoad(From, Type))
    return *Own;
  if (Type->isPointerType() && Pointers.isInTable(From) &&
      Type->getPointeeType()->isObjectType() &&
      !Type->getPointeeType()->isIncompleteType())
    return Pointers.rowOf(From, Type);
  if (From.IsElement && !A.isWhole()) {
    A.Before = unknown(Context.VoidTy);
    return {partOf(*A.Before, From, Type)};
  }
  if (From.IsElement) {
    const bool IsFixed =
        From.Var->From == Variable::Captured &&
        !Known.writesIn(nullptr).contains(Captures.keyOf(From.Var)) &&
        limitsOf(Type);
    A.Before =
        IsFixed
            ? Math.unique(
                  {Atom::Data, {From.Offset}, From.Var->Name, limitsOf(Type)})
            : unknown(Type);
    return {*A.Before};
  }
  const Binding Bound = current(Now, *From.Var);
  A.AssignedSince = Bound.AssignedSince;
  if (!A.isWhole()) {
    // A captured struct's member doesn't depend on data, but isn't tracked.
    const Atom *Whole = Bound.Held.Number.asAtom();
    return {Whole && Whole->IsVague ? unknown(Type, /*IsVague=*/true)
                                    : partOf(Bound.Held.Number, From, Type)};
  }
  // In `if (x[i] > x[best]) best = i`, `best` reads as its value on entry: any
  // later value is an earlier `i`, whose access is recorded already.
  if (llvm::is_contained(Pass.SeededMentions, A.Source) &&
      Pass.Seeds.contains(From.Var))
    return Pass.Seeds[From.Var];
  return Bound.Held;
}

void LValueEvaluator::store(const LValue &Into, const Value &Given,
                            const Expr *E, const Expr *Writer) {
  if (!Into.Var || Into.IsElement || Into.IsPartial || !Into.Path.empty())
    Addresses.expose(Given);
  if (!Into.Var)
    return;
  if (Into.Var->IsArray && !Into.IsElement && E) {
    Pass.HasMisread =
        semantics().isOutlined() && !Pass.Refusal &&
                Into.Var->Type->isPointerType()
            ? Pass.Learned.CapturedWhole.insert(Captures.keyOf(Into.Var)).second
            : Pass.HasMisread;
    return unsupported(*E, "assigning to a whole container",
                       "assign to its elements");
  }
  if (Pointers.isChoice(Into.Var)) {
    Pointers.forEachChoice(Into, Context.VoidTy, [&](const LValue &Each) {
      store(Each, Given, E, Writer);
      return Value();
    });
    return;
  }
  Access &A = record(Into, /*IsWrite=*/true, E);
  A.Writer = Writer;
  ++Into.Var->Writes;
  if (Into.IsElement)
    return;
  const Binding Old = current(Now, *Into.Var);
  const auto *Assignment = dyn_cast_or_null<BinaryOperator>(Writer);
  if (Into.Var->StartsIn &&
      !(Assignment && Assignment->getOpcode() == BO_Assign &&
        Assignment->getRHS()->IgnoreParenImpCasts()->isNullPointerConstant(
            Context, Expr::NPC_NeverValueDependent)))
    Pass.PointerTargets[Into.Var].insert(Given.Array);
  if (A.isWhole() && Old.Held.Array == Given.Array) {
    A.Before = Old.Held.Number;
    A.After = Given.Number;
  }
  if (Writer && Old.Held.Array != Given.Array && !Loops.empty())
    Addresses.expose(Given);
  // A loop forgets a pointer's offset, but not its array.
  if (Writer && Old.Held.Array && Old.Held.Array != Given.Array)
    for (const Loop *L : Loops) {
      if (Into.Var->From == Variable::Local && Into.Var->DeclaredAt >= L->Begin)
        continue;
      semantics().redirectPointer(*L, *Into.Var);
    }
  if (A.isWhole())
    Now.Scalars[Into.Var] = {Given, int(A.Order)};
  else
    Now.Scalars[Into.Var] = {{unknown(Into.Var->Type)}, Old.AssignedSince};
}

void LValueEvaluator::touch(const LValue &At, bool IsWrite, QualType Type,
                            const CallExpr &Call) {
  if (Pass.Refusal || !At.Var)
    return;
  if (IsWrite)
    store(At, {unknown(Type)}, &Call, nullptr);
  else if (Access &Read = record(At, /*IsWrite=*/false, &Call); !At.IsElement)
    Read.AssignedSince = current(Now, *At.Var).AssignedSince;
  R.Accesses.back().Type = Type;
}
