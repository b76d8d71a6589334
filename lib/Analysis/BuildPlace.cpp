//===- BuildPlace.cpp - Lvalues, captures and accesses --------------------===//

#include "Builder.h"
#include "clang/AST/Attr.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace culoom;

std::string Builder::spell(const Expr &E) const {
  const SourceManager &Sources = Context.getSourceManager();
  const CharSourceRange Range = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(E.getSourceRange()), Sources,
      Context.getLangOpts());
  if (Range.isValid())
    return Lexer::getSourceText(Range, Sources, Context.getLangOpts()).str();
  if (const auto *Parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(&E))
    return Parameter->getParameter()->getNameAsString();
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressImplicitBase = true;
  E.printPretty(Out, nullptr, Policy);
  return Text;
}

namespace {

/// A way to a variable through members, from a name or from `this`.
struct Route {
  std::string Key, Name;
  const VarDecl *Root = nullptr;
  /// The pointers that it follows.
  std::vector<const Expr *> Pointers = {};
};

} // namespace

static std::optional<Route> routeTo(const Expr *E) {
  E = E->IgnoreParenImpCasts();
  if (isa<CXXThisExpr>(E))
    return Route{"this", ""};
  const ValueDecl *Named = nullptr;
  const auto *Member = dyn_cast<MemberExpr>(E);
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    Named = Name->getDecl();
  else if (Member)
    Named = Member->getMemberDecl();
  if (const auto *Var = dyn_cast_or_null<VarDecl>(Named))
    return Route{"@" + std::to_string(Var->getCanonicalDecl()->getID()),
                 Var->getNameAsString(), Var};
  if (!Member || !isa<FieldDecl>(Named))
    return std::nullopt;
  std::optional<Route> Way = routeTo(Member->getBase());
  if (!Way)
    return std::nullopt;
  const bool Follows = Member->isArrow() && Way->Key != "this";
  if (Follows)
    Way->Pointers.push_back(Member->getBase());
  Way->Key += (Follows ? "->" : ".") + std::to_string(Named->getID());
  if (!Way->Name.empty() && Named->getIdentifier())
    Way->Name += "_";
  Way->Name += Named->getNameAsString();
  return Way;
}

/// An identifier like \p Wanted. Only a variable's own \p Spelling is sure not
/// to be hidden where it is mentioned, so any other must be new to the file.
std::string Builder::freshName(StringRef Wanted, StringRef Spelling) {
  std::string Base;
  for (const char C : Wanted)
    if (isAsciiIdentifierContinue(C) || !isASCII(C))
      Base += C;
    else if (!Base.empty() && Base.back() != '_')
      Base += '_';
  if (Base != Wanted)
    Base = StringRef(Base).rtrim('_').str();
  std::string Name = Base;
  for (int Number = 2; (Name != Spelling &&
                        Context.Idents.find(Name) != Context.Idents.end()) ||
                       !Names.insert(Name).second;
       ++Number)
    Name = Base + std::to_string(Number);
  return Name;
}

Variable &Builder::captureAs(const Expr &E, StringRef Key, StringRef Name) {
  Variable *&Slot = ByKey[Key];
  if (!Slot) {
    Slot = &R.Variables.emplace_back();
    Slot->From = Variable::Captured;
    Slot->Spelling = spell(E);
    Slot->Type = E.getType();
    Keys[Slot] = Key;
    Slot->Name = freshName(Name, Slot->Spelling);
  }
  Slot->Mentions.insert(&E);
  return *Slot;
}

std::optional<std::string> Builder::keyOf(const Expr &E) const {
  const std::optional<Route> Way = routeTo(&E);
  if (!Way || Locals.contains(Way->Root) || !Frames.empty())
    return std::nullopt;
  return Way->Key;
}

/// The loop may never have followed a null pointer that a capture would.
std::string Builder::preconditionOf(const Expr &E) const {
  std::string Text;
  const std::optional<Route> Way = routeTo(&E);
  for (const Expr *Pointer : Way->Pointers)
    if (Pointer->IgnoreParenImpCasts()->getType()->isPointerType())
      Text += (Text.empty() ? "" : " && ") + spell(*Pointer);
  return Text;
}

/// The variable from outside the region that \p E names, if it names one.
Variable *Builder::capture(const Expr &E) {
  const std::optional<Route> Way = routeTo(&E);
  if (!Way || isa<CXXThisExpr>(E) || Locals.contains(Way->Root) ||
      (!Way->Root && !Frames.empty()))
    return nullptr;
  if (llvm::any_of(Way->Pointers, [&](const Expr *Pointer) {
        return Remote.contains(routeTo(Pointer)->Key);
      }))
    return nullptr;
  if (!Frames.empty())
    unsupported(E, "a global variable in a called function",
                "pass '" + spell(E) + "' as an argument");
  if (const VarDecl *Root = Way->Root; Root && !Root->hasAttr<HIPManagedAttr>())
    for (const Attr *Each : Root->attrs())
      if (isa<CUDADeviceAttr, CUDAConstantAttr>(Each) && !Each->isImplicit())
        refuse(Diag::DeviceVariable, E.getExprLoc(), {Root->getNameAsString()});

  Variable &Var = captureAs(E, Way->Key, Way->Name);
  if (isa<DeclRefExpr>(E))
    Var.Decl = Way->Root;
  const auto *Member = dyn_cast<MemberExpr>(&E);
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  if (Field && (Field->isBitField() || Field->getParent()->isUnion()) &&
      Known.writesIn(nullptr).contains(Way->Key))
    unsupported(E, "assigning to a bit-field or a union's member",
                "use a plain variable, and store it after the loop");
  Var.MayAlias = !(Field && Field->isBitField()) &&
                 !(Var.Decl && Var.Decl->getType().isConstQualified());
  Var.Precondition = preconditionOf(E);
  Var.IsArray |= Var.Type->isPointerType() || Var.Type->isArrayType();
  if (Var.Type->isVariablyModifiedType())
    unsupported(E, "an array of run-time size", "index a flat pointer");
  if (Var.Type->isPointerType())
    Var.RowLength = elementsIn(Var.Type->getPointeeType(), Var);
  else if (const ArrayType *Rows = Context.getAsArrayType(Var.Type))
    Var.RowLength = elementsIn(Rows->getElementType(), Var);
  if (Var.Type->isConstantArrayType() && Var.Precondition.empty() &&
      !Var.Length) {
    // By name, like any constant.
    const std::string Rows = "std::extent_v<std::remove_reference_t<decltype(" +
                             Var.Spelling + ")>>";
    Variable &Count = R.Variables.emplace_back();
    Count.From = Variable::Constant;
    Count.Name = freshName(Var.Name + "_rows", Rows);
    Count.Spelling = Rows;
    Count.Type = Context.getSizeType();
    Var.Length =
        Math.unique({Atom::Invariant, {}, Count.Name, Limits{1, INT64_MAX}}) *
        Var.RowLength;
  }
  return &Var;
}

/// The array that holds the elements of the container \p E.
Variable *Builder::container(const Expr &E) {
  Variable *Var = capture(*E.IgnoreParenImpCasts());
  if (Var) {
    Var->IsArray = true;
    Var->Suffix = ".data()";
  }
  return Var;
}

/// The number of elements in a row of type \p Type. A captured array's sizes go
/// by name, like other constants.
Poly Builder::elementsIn(QualType Type, const Variable &Array) {
  if (R.IsKernel)
    return bytesIn(Type);
  std::vector<Integer> Sizes;
  for (; const auto *Row = Context.getAsConstantArrayType(Type);
       Type = Row->getElementType())
    Sizes.push_back(Row->getZExtSize());
  unsigned Rank = 0;
  for (QualType Whole =
           Array.Type->isPointerType() ? Array.Type->getPointeeType()
           : Array.Type->isArrayType()
               ? Context.getAsArrayType(Array.Type)->getElementType()
               : Context.VoidTy;
       const ArrayType *Row = Context.getAsArrayType(Whole);
       Whole = Row->getElementType())
    ++Rank;
  Poly Product = 1;
  for (const auto [Index, Size] : llvm::enumerate(Sizes)) {
    Atom Named{Atom::Invariant,
               {},
               "culoom::Extent<decltype(" + Array.Name + "), " +
                   std::to_string(Rank - Sizes.size() + Index) + ">",
               Limits{1, INT64_MAX}};
    Named.Value = Size;
    Product = Product * (Array.From == Variable::Local || Rank < Sizes.size()
                             ? Poly(Size)
                             : Math.unique(Named));
  }
  return Product;
}

Place Builder::element(const Value &Pointer, const Poly &Index, const Expr &E) {
  if (!Pointer.Array && R.IsKernel)
    return {R.Memory, true, unknown(Context.LongTy)};
  if (!Pointer.Array) {
    refuse(Diag::UnknownPointer, E.getExprLoc());
    return {};
  }
  if (!Pointer.Array->IsArray)
    return {Pointer.Array, false, 0, {}, Index != 0, /*ThroughReference=*/true};
  Place Result{Pointer.Array, true,
               Pointer.Number + unwrap(Index, /*IsAddress=*/true) *
                                    elementsIn(E.getType(), *Pointer.Array)};
  Result.Row = Pointer.Row;
  return Result;
}

Value Builder::address(const Place &Of, const Expr &E) {
  if (R.IsKernel &&
      (!Of.Var || !Of.Var->IsArray || !Of.Path.empty() || Of.IsPartial)) {
    if (Of.Var)
      lose(*Of.Var);
    return {unknown(Context.VoidPtrTy)};
  }
  if (!Of.Var || !Of.Path.empty() || Of.IsPartial ||
      (Of.Var->IsArray && !Of.IsElement && !Of.Var->Type->isArrayType())) {
    unsupported(E, "taking this address", "use the variable itself");
    return {};
  }
  return {Of.Offset, Of.Var};
}

Place Builder::member(const MemberExpr &Member) {
  const Expr *Base = Member.getBase();
  const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
  if (!Field || Field->getType()->isReferenceType()) {
    unsupported(Member, "this member", "copy it into a variable first");
    return {};
  }
  Place Result;
  if (isa<CXXThisExpr>(Base->IgnoreParenImpCasts()) && !Frames.empty())
    Result = Frames.back().This;
  else if (Member.isArrow())
    Result = element(value(Base), 0, Member);
  else
    Result = place(Base);
  if (!Result.IsPartial)
    Result.Path.push_back(Field);
  Result.Temporary = {unknown(Member.getType())};
  return Result;
}

Place Builder::place(const Expr *E) {
  E = E->IgnoreParens();
  Place Result = locate(E);
  const auto *Op = dyn_cast<UnaryOperator>(E);
  if (isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, ExplicitCastExpr>(E) ||
      (Op && Op->getOpcode() == UO_Deref))
    Result.Origin = E;
  return Result;
}

Place Builder::locate(const Expr *E) {
  const auto Temporary = [](Value Held) {
    Place Result;
    Result.Temporary = std::move(Held);
    return Result;
  };
  if (Refusal)
    return {};
  if (E->isPRValue())
    return Temporary(value(E));
  if (const std::optional<Poly> Named = constant(E))
    return Temporary({*Named});
  if (const std::optional<Place> Own =
          R.IsKernel ? kernelPlace(*E) : std::nullopt)
    return *Own;
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    if (const auto Found = Locals.find(dyn_cast<VarDecl>(Name->getDecl()));
        Found != Locals.end())
      return Found->second;
  if (isa<DeclRefExpr, MemberExpr>(E))
    if (Variable *Var = capture(*E))
      return {Var};

  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return member(*Member);
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E)) {
    const Expr *Base = Subscript->getBase();
    if (Base->IgnoreParenImpCasts()->getType()->isArrayType()) {
      Place Array = place(Base->IgnoreParenImpCasts());
      const Poly Index = value(Subscript->getIdx()).Number;
      if (const QualType Row = Base->IgnoreParenImpCasts()->getType();
          R.IsKernel && Row->isConstantArrayType())
        Array.Row = {Array.Offset, bytesIn(Row)};
      if (Array.Var && Array.Path.empty() && !Array.IsPartial)
        return element({Array.Offset, Array.Var, Array.Row}, Index, *E);
      // An array inside a struct.
      Array.IsPartial = true;
      Array.Temporary = {unknown(E->getType())};
      return Array;
    }
    const Value Pointer = value(Base);
    return element(Pointer, value(Subscript->getIdx()).Number, *E);
  }
  if (const auto *Op = dyn_cast<UnaryOperator>(E)) {
    if (Op->getOpcode() == UO_Deref &&
        isa<CXXThisExpr>(Op->getSubExpr()->IgnoreParens()) && !Frames.empty())
      return Frames.back().This;
    if (Op->getOpcode() == UO_Deref)
      return element(value(Op->getSubExpr()), 0, *E);
    if (Value Old; Op->isIncrementDecrementOp())
      return increment(*Op, Old);
  }
  if (const auto *Op = dyn_cast<BinaryOperator>(E)) {
    if (Op->isAssignmentOp())
      return assignment(*Op);
    if (Op->isCommaOp()) {
      discard(Op->getLHS());
      return place(Op->getRHS());
    }
  }
  if (const auto *Cast = dyn_cast<CastExpr>(E)) {
    const CastKind Kind = Cast->getCastKind();
    if (Kind == CK_NoOp || Kind == CK_DerivedToBase ||
        Kind == CK_UncheckedDerivedToBase) {
      Place Whole = place(Cast->getSubExpr());
      Whole.IsPartial |= Kind != CK_NoOp;
      return Whole;
    }
  }
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return call(*Call);
  if (const auto *Made = dyn_cast<MaterializeTemporaryExpr>(E))
    return Temporary(value(Made->getSubExpr()));
  if (const auto *Full = dyn_cast<FullExpr>(E))
    return place(Full->getSubExpr());
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return place(Default->getExpr());
  if (isa<ConditionalOperator>(E) && E->getType().isConstQualified())
    return Temporary(value(E));
  unsupported(*E, "this way of naming a variable",
              "name a variable, a member or an array's element");
  return {};
}

Builder::Binding Builder::current(const State &In, const Variable &Var) {
  if (const auto *Found = In.Scalars.find(&Var); Found != In.Scalars.end())
    return Found->second;
  if (Var.From == Variable::Local || !Var.Type->isScalarType())
    return {{unknown(Var.Type, Var.From != Variable::Local && !Var.Writes)}};
  Atom Initial{Atom::Invariant, {}, Var.Name, limitsOf(Var.Type)};
  Initial.IsInteger = Initial.Range.has_value();
  Initial.Var = &Var;
  return {{Math.unique(Initial)}};
}

Access &Builder::record(const Place &At, bool IsWrite, const Expr *E) {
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
  for (const Frame &Open : Frames)
    A.Calls.push_back(Open.Call);
  if (!E)
    return A;
  A.Source = E->IgnoreParenImpCasts();
  A.Loc = A.Source->getBeginLoc();
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(A.Source);
  const auto *Unary = dyn_cast<UnaryOperator>(A.Source);
  A.IsDirect = Frames.empty() && !At.ThroughReference &&
               (isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr>(A.Source) ||
                (Unary && Unary->getOpcode() == UO_Deref) ||
                (Operator && Operator->getOperator() == OO_Subscript));
  if (R.IsKernel)
    return A;
  if (E->getType().isVolatileQualified())
    unsupported(*E, "a volatile access", "use a plain variable or pointer");
  if (At.Var->From == Variable::Captured && !At.Var->IsArray &&
      !At.Var->Type.isTriviallyCopyableType(Context))
    unsupported(*E, "an object that isn't trivially copyable",
                "use the members that are needed");
  return A;
}

Value Builder::load(const Place &From, const Expr &E) {
  if (!From.Var)
    return From.Temporary;
  if (From.Var->IsArray && !From.IsElement) {
    if (!From.Var->Type->isPointerType())
      unsupported(E, "using a whole array or container", "subscript it");
    return {0, From.Var};
  }
  const QualType Type = E.getType();
  Access &A = record(From, /*IsWrite=*/false, &E);
  if (R.IsKernel && From.IsElement)
    return kernelLoad(From, Type, Type.isVolatileQualified());
  if (R.IsKernel && Known.Lost.contains(Keys[From.Var]))
    return {unknown(Type)};
  if (From.IsElement) {
    const bool IsFixed = A.isWhole() && From.Var->From == Variable::Captured &&
                         !Known.writesIn(nullptr).contains(Keys[From.Var]) &&
                         limitsOf(Type);
    if (!IsFixed)
      return {unknown(Type)};
    return {Math.unique(
        {Atom::Data, {From.Offset}, From.Var->Name, limitsOf(Type)})};
  }
  const Binding Bound = current(Now, *From.Var);
  A.AssignedSince = Bound.AssignedSince;
  if (!A.isWhole()) {
    // A member of a struct that came in is no data, but it isn't tracked.
    const Atom *Whole = Bound.Held.Number.asAtom();
    return {unknown(Type, Whole && Whole->IsVague)};
  }
  // Each later value of the index was a candidate, whose access is recorded.
  if (llvm::is_contained(SeededMentions, A.Source) && Seeds.contains(From.Var))
    return Seeds[From.Var];
  return Bound.Held;
}

void Builder::store(const Place &Into, const Value &Given, const Expr *E,
                    const Expr *Writer) {
  if (!Into.Var)
    return;
  if (Into.Var->IsArray && !Into.IsElement && E)
    return unsupported(*E, "changing a pointer that is declared outside",
                       "subscript it, or copy it into a pointer in the loop");
  Access &A = record(Into, /*IsWrite=*/true, E);
  A.Writer = Writer;
  ++Into.Var->Writes;
  if (Into.IsElement)
    return;
  const Binding Old = current(Now, *Into.Var);
  // A loop forgets a pointer's offset, but not its array.
  if (Writer && Old.Held.Array && Old.Held.Array != Given.Array &&
      !Loops.empty() && Into.Var->DeclaredAt < Loops.back()->Begin) {
    if (R.IsKernel)
      lose(*Into.Var);
    else
      refuse(Diag::UnknownPointer, A.Loc);
  }
  if (A.isWhole())
    Now.Scalars[Into.Var] = {Given, int(A.Order)};
  else
    Now.Scalars[Into.Var] = {{unknown(Into.Var->Type)}, Old.AssignedSince};
}
