//===- CaptureTable.cpp - Variables, by their keys ------------------------===//

#include "Capture/CaptureTable.h"
#include "Semantics/Semantics.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Shadowing.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/CXXInheritance.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

std::string CaptureTable::spell(const Expr &E) const {
  const SourceManager &Sources = Context.getSourceManager();
  const CharSourceRange Range = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(E.getSourceRange()), Sources,
      Context.getLangOpts());
  if (Range.isValid())
    return Lexer::getSourceText(Range, Sources, Context.getLangOpts()).str();
  if (const auto *Parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(&E))
    return Parameter->getParameter()->getNameAsString();
  return printExpression(E, Context);
}

std::string CaptureTable::freshName(StringRef Wanted, StringRef Spelling) {
  std::string Base;
  for (const char C : Wanted)
    if (isAsciiIdentifierContinue(C) || !isASCII(C))
      Base += C;
    else if (!Base.empty() && Base.back() != '_')
      Base += '_';
  if (Base != Wanted)
    Base = StringRef(Base).rtrim('_').str();
  return Names.fresh(Base, [&](StringRef Name) {
    return (Name != Spelling && isSpelledIn(Context.Idents, Name)) ||
           isGeneratedMember(Name);
  });
}

bool CaptureTable::isInFunction() const {
  // A lambda's default argument is in the function too.
  const auto *Argument = dyn_cast_or_null<CXXDefaultArgExpr>(openDefault());
  const bool IsElsewhere =
      Argument ? !isLambdaCallOperator(Argument->getParam()->getDeclContext())
               : inDefaultInitializer();
  return !IsElsewhere && llvm::all_of(Frames, [&](const Frame &Open) {
    return isLambdaCallOperator(Open.Callee) &&
           llvm::cast<Decl>(Open.Callee->getParent())
               ->getParentFunctionOrMethod();
  });
}

static const CXXRecordDecl *classOf(const AccessPath &Path) {
  return Path.Type->isPointerType() ? Path.Type->getPointeeCXXRecordDecl()
                                    : Path.Type->getAsCXXRecordDecl();
}

std::string AccessPath::subobject() const {
  const CXXRecordDecl *Class = classOf(*this);
  CXXBasePaths Inheritance;
  if (Bases.empty() || !Class ||
      !Class->isDerivedFrom(Bases.back(), Inheritance) ||
      !Inheritance.isAmbiguous(
          Class->getASTContext().getCanonicalTagType(Bases.back())))
    return "";
  std::string Result;
  for (const CXXRecordDecl *Base : Bases)
    Result += ":" + std::to_string(Base->getID());
  return Result;
}

/// How often \p Class and its bases declare \p Name.
static unsigned countMembers(const CXXRecordDecl &Class, DeclarationName Name) {
  unsigned Found = !Class.lookup(Name).empty();
  for (const CXXBaseSpecifier &Base : Class.bases())
    Found += countMembers(*Base.getType()->getAsCXXRecordDecl(), Name);
  return Found;
}

/// The `Base::` that \p Field needs, if a derived class hides it or has it
/// twice.
static std::string qualifierFor(const AccessPath &Path,
                                const FieldDecl &Field) {
  const CXXRecordDecl *Class = classOf(Path);
  if (Path.Bases.empty() || !Class ||
      countMembers(*Class, Field.getDeclName()) == 1)
    return "";
  const auto Base = llvm::find_if(Path.Bases, [&](const CXXRecordDecl *Each) {
    return Each == Path.Bases.back() ||
           countMembers(*Each, Field.getDeclName()) == 1;
  });
  return spellGlobal(**Base) + "::";
}

std::optional<AccessPath> CaptureTable::pathThrough(AccessPath Path,
                                                    const FieldDecl &Field,
                                                    bool IsWritten) {
  const bool IsPointer = Path.Type->isPointerType(),
             Follows = IsPointer && !Path.Key.isThis();
  if (Follows && isClausePointer(Path.Key))
    return std::nullopt;
  if (Known.CapturedWhole.contains(Path.Key))
    return std::nullopt;
  // The pointer may be null if the loop never follows it, so test it first.
  if (Follows)
    Path.Precondition +=
        (Path.Precondition.empty() ? "" : " && ") + Path.Spelling;
  const std::string Qualifier = qualifierFor(Path, Field);
  Path.Key = Path.Key.member(Field, Follows, Path.subobject());
  Path.Bases.clear();
  // An anonymous struct has no spelling.
  if (!Path.Last || Path.Last->getIdentifier())
    Path.Holder = (IsPointer ? "" : "&") + Path.Spelling;
  Path.IsCopy &= !Follows;
  if (!Path.Name.empty() && Field.getIdentifier())
    Path.Name += "_";
  Path.Name += Field.getNameAsString();
  Path.Last = &Field;

  const std::string Selector = IsPointer ? "->" : ".";
  if (IsWritten || !Field.getIdentifier()) {
    if (IsPointer && !IsWritten)
      Path.Spelling = "(*" + Path.Spelling + ")";
  } else if (mayName(Field,
                     Pass.Options.Caller ? *Pass.Options.Caller : Function)) {
    Path.Spelling += Selector + Qualifier + Field.getNameAsString();
  } else {
    if (Field.isBitField() || Field.getType()->isReferenceType())
      refuse(Diag::Unsupported, Path.Loc,
             {"a private bit-field or reference in a called method",
              "make '" + Field.getNameAsString() + "' public"});
    Path.Spelling = R.Sealed.select(Path.Spelling, Field, IsPointer);
  }
  return Path;
}

/// The expression in the only statement of \p Call's method, if it is a
/// `return`.
static const Expr *resultOfGetter(const Expr *Call) {
  const auto *Own = dyn_cast_or_null<CXXMemberCallExpr>(Call);
  const CXXMethodDecl *Method = Own ? Own->getMethodDecl() : nullptr;
  const Expr *Result = Method && !isLibrary(*Method) && !Method->isVirtual() &&
                               Method->param_empty()
                           ? soleResultOf(*Method)
                           : nullptr;
  return Result ? &asWritten(*Result) : nullptr;
}

/// The member of `*this` that \p E names, or null.
static const FieldDecl *ownFieldIn(const Expr *E) {
  const auto *Member = dyn_cast_or_null<MemberExpr>(E);
  return Member && isa<CXXThisExpr>(Member->getBase()->IgnoreParens())
             ? dyn_cast<FieldDecl>(Member->getMemberDecl())
             : nullptr;
}

std::optional<AccessPath>
CaptureTable::pathToRange(const CXXForRangeStmt &For) {
  const auto ContainerOf = [](const DeclStmt *Iterator,
                              StringRef End) -> const Expr * {
    const auto *Call = dyn_cast_or_null<CXXMemberCallExpr>(resultOfGetter(
        &asWritten(*cast<VarDecl>(Iterator->getSingleDecl())->getInit())));
    return Call && isLibrary(*Call->getMethodDecl()) &&
                   Call->getMethodDecl()->getIdentifier() &&
                   llvm::is_contained({End.str(), "c" + End.str()},
                                      Call->getMethodDecl()->getName().str()) &&
                   (End == "end" || Call->getMethodDecl()->getName() == End ||
                    Call->getImplicitObjectArgument()
                        ->getType()
                        .isConstQualified())
               ? Call->getImplicitObjectArgument()->IgnoreParenImpCasts()
               : nullptr;
  };
  const Expr *First = ContainerOf(For.getBeginStmt(), "begin");
  const FieldDecl *Field = ownFieldIn(First);
  std::optional<AccessPath> Path = pathTo(*For.getRangeInit());
  if (!Path || !Field ||
      Field != ownFieldIn(ContainerOf(For.getEndStmt(), "end")))
    return Path;
  Path = pathThrough(*Path, *Field, /*IsWritten=*/false);
  if (Path)
    Path->Type = First->getType();
  return Path;
}

std::optional<AccessPath> CaptureTable::pathTo(const Expr &Given) {
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Given.IgnoreParens())) {
    std::optional<AccessPath> Path = pathTo(*Cast->getSubExpr());
    if (Path)
      for (const CXXBaseSpecifier *Base : Cast->path())
        Path->Bases.push_back(Base->getType()->getAsCXXRecordDecl());
    return Path;
  }
  const Expr *E = Given.IgnoreParenImpCasts();
  const bool IsWritten = isInFunction();
  const auto Passed =
      [&](const VarDecl *Parameter) -> std::optional<AccessPath> {
    for (const Frame &Open : llvm::reverse(Frames)) {
      if (const auto Found = Open.Objects.find(Parameter);
          Found != Open.Objects.end())
        return Found->second;
      if (!isLambdaCallOperator(Open.Callee))
        break;
    }
    return std::nullopt;
  };
  if (isa<CXXThisExpr>(E) && inDefaultInitializer())
    return std::nullopt;
  if (isa<CXXThisExpr>(E) && IsWritten && !Pass.Options.Self.empty())
    return AccessPath{VariableKey::self(), "", Pass.Options.Self, "",
                      E->getType()->getPointeeType()};
  if (isa<CXXThisExpr>(E))
    return IsWritten
               ? AccessPath{VariableKey::self(), "", "this", "", E->getType()}
               : Passed(nullptr);
  if (const auto *Op = dyn_cast<UnaryOperator>(E);
      Op && Op->getOpcode() == UO_Deref && Op->getType()->isRecordType()) {
    std::optional<AccessPath> Path = pathTo(*Op->getSubExpr());
    if (!Path || !isa<CXXThisExpr>(Op->getSubExpr()->IgnoreParenImpCasts()))
      return std::nullopt;
    return Path;
  }

  const ValueDecl *Named = nullptr;
  const auto *Member = dyn_cast<MemberExpr>(E);
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    Named = Name->getDecl();
  else if (Member)
    Named = Member->getMemberDecl();
  if (const auto *Var = dyn_cast_or_null<VarDecl>(Named)) {
    if (std::optional<AccessPath> Path = Passed(Var))
      return Path;
    if (Pass.Locals.contains(Var))
      return Pass.Aliases.contains(Var) ? std::optional(Pass.Aliases.at(Var))
                                        : std::nullopt;
    return AccessPath{VariableKey::named(*Var),
                      Var->getNameAsString(),
                      IsWritten ? spell(*E) : spellGlobal(*Var),
                      "",
                      E->getType(),
                      Var,
                      Var,
                      E->getExprLoc()};
  }
  const auto *Field = dyn_cast_or_null<FieldDecl>(Named);
  // A getter stands for its member, if that can't be captured whole.
  if (!Member && E->isLValue() && E->getType()->isRecordType() &&
      (!E->getType().isTriviallyCopyableType(Context) ||
       !libraryClass(E->getType()).empty())) {
    Field = ownFieldIn(resultOfGetter(E));
    if (Field)
      Member =
          dyn_cast<MemberExpr>(cast<CallExpr>(E)->getCallee()->IgnoreParens());
  }
  std::optional<AccessPath> Path =
      Field && Member ? pathTo(*Member->getBase()) : std::nullopt;
  if (!Path)
    return std::nullopt;
  // A lambda's parameter has no name where the region stands, and a clone may
  // not name members as its function does.
  const bool IsOwn = IsWritten && !Pass.Options.Caller &&
                     llvm::all_of(Frames, [](const Frame &Open) {
                       return Open.Objects.empty();
                     });
  Path->Loc = E->getExprLoc();
  Path = pathThrough(*Path, *Field, IsOwn);
  if (Path) {
    Path->Type = E->getType();
    // `&Base::k` would be a pointer to a member.
    if (IsOwn)
      Path->Spelling =
          (Member->isImplicitAccess() && Member->hasQualifier() ? "this->"
                                                                : "") +
          spell(*E);
  }
  return Path;
}

Variable &CaptureTable::captureAs(const AccessPath &Path) {
  Variable *Var = find(Path.Key);
  if (!Var) {
    Var = &add(Path.Key);
    Var->From = Variable::Captured;
    Var->Spelling = Path.Spelling;
    Var->Precondition = Path.Precondition;
    Var->Type = Path.Type;
    Var->Declared = Path.Last;
    Var->Name = freshName(Path.Name, Path.Spelling);
    Paths[Var] = Path;
  }
  Paths[Var].IsCopy |= Path.IsCopy;
  return *Var;
}

std::string CaptureTable::fieldText(Variable &Var) {
  Pass.FieldUses += Var.From != Variable::Constant;
  Var.IsNamedInCall |= currentBody().Callee != nullptr;
  for (const Frame &Open : Frames)
    Open.Text->UsesFields = true;
  return (currentBody().Callee && Var.From != Variable::Constant ? "this->"
                                                                 : "") +
         Var.Name;
}

void CaptureTable::mention(Variable &Var, const Expr &E) {
  if (currentBody().Callee)
    return respell(E.getSourceRange(), {fieldText(Var)});
  Var.Mentions.insert(&E);
  ++Pass.Edits;
  Pass.FieldUses += Var.From != Variable::Constant;
}

Variable *CaptureTable::capture(const Expr &E) {
  const std::optional<AccessPath> Path = pathTo(E);
  if (!Path || Path->Key.isThis())
    return nullptr;
  Variable *Var = capture(*Path);
  if (!Var->Alternates.empty())
    unsupported(E, "naming an array after a loop has swapped pointers to it",
                "use only the swapped pointers in the region");
  mention(*Var, E);
  return Var;
}

Variable *CaptureTable::capture(const AccessPath &Path) {
  if (const VarDecl *Root = Path.Root; Root && !Root->hasAttr<HIPManagedAttr>())
    for (const Attr *Each : Root->attrs())
      if (isa<CUDADeviceAttr, CUDAConstantAttr>(Each) && !Each->isImplicit())
        refuse(Diag::DeviceVariable, Path.Loc, {Root->getNameAsString()});

  const bool IsNew = !find(Path.Key);
  Variable &Var = captureAs(Path);
  if (!IsNew)
    return &Var;
  if (Path.Root == Path.Last)
    Var.Decl = Path.Root;
  const auto *Field = dyn_cast_or_null<FieldDecl>(Path.Last);
  if (Field && (Field->isBitField() || Field->getParent()->isUnion()) &&
      Known.writesIn(nullptr).contains(Path.Key))
    refuse(Diag::Unsupported, Path.Loc,
           {"assigning to a bit-field or a union's member",
            "use a plain variable, and store it after the loop"});
  Var.MayAlias = !(Field && Field->isBitField()) &&
                 !(Var.Decl && Var.Decl->getType().isConstQualified());
  if (Known.CapturedWhole.contains(Path.Key) && Var.Type->isPointerType()) {
    AccessPath Start = Path;
    Start.Key = Path.Key.pointee();
    Start.Name += "_start";
    Var.StartsIn = capture(Start);
    return &Var;
  }

  Var.IsArray = Var.Type->isPointerType() || Var.Type->isArrayType();
  if (Var.Type->isVariablyModifiedType())
    refuse(Diag::Unsupported, Path.Loc,
           {"an array of run-time size", "index a flat pointer"});
  if (Var.Type->isPointerType())
    Var.RowLength = semantics().sizeIn(Var.Type->getPointeeType(), Var);
  else if (const ArrayType *Rows = Context.getAsArrayType(Var.Type))
    Var.RowLength = semantics().sizeIn(Rows->getElementType(), Var);
  if (Var.Type->isConstantArrayType() && Var.Precondition.empty())
    Var.Length =
        Math.unique(
            {Atom::Invariant, {}, rowCountOf(Var).Name, Limits{1, INT64_MAX}}) *
        Var.RowLength;
  return &Var;
}

Variable &CaptureTable::rowCountOf(const Variable &Array) {
  Variable *&Count = RowCounts[&Array];
  if (Count)
    return *Count;
  Count = &R.Variables.emplace_back();
  Count->From = Variable::Constant;
  Count->Spelling = "std::extent_v<std::remove_reference_t<decltype(" +
                    Array.Spelling + ")>>";
  Count->Name = freshName(Array.Name + "_rows", Count->Spelling);
  Count->Type = Context.getSizeType();
  return *Count;
}

void CaptureTable::checkCaptures() {
  const auto Refuse = [&](const Variable &Var, const char *What,
                          const std::string &Advice) {
    refuse(Diag::Unsupported, pathOf(&Var).Loc, {What, Advice});
  };
  const auto IsAccessed = [&](const Variable &Var) {
    return llvm::is_contained(
        llvm::map_range(R.Accesses, std::mem_fn(&Access::Var)), &Var);
  };
  for (Variable &Var : R.Variables) {
    if (!hasPath(&Var))
      continue;
    const std::string CopyIt = "copy '" + Var.Spelling + "' into a variable";
    // A struct and its member would be separate copies, and could disagree.
    for (const VariableKey &Outer : keyOf(&Var).enclosingStructs())
      if (const Variable *Whole = find(Outer);
          Whole && Whole->From == Variable::Captured &&
          (Whole->Writes || Var.Writes)) {
        Pass.HasMisread |=
            !Pass.Refusal &&
            Pass.Learned.CapturedWhole.insert(keyOf(Whole)).second &&
            !Known.CapturedWhole.contains(keyOf(Whole));
        Refuse(Var, "changing a struct that is used both whole and by member",
               CopyIt);
      }
    if (pathOf(&Var).IsCopy && Var.Writes &&
        !(Var.IsArray && !Var.Type->isArrayType() && !ownsElements(Var.Type)))
      Refuse(Var, "changing an object that is also passed by value",
             "pass it by reference");
    if (Var.StartsIn)
      Var.EndsIn = current(Now, Var).Held.Array;
    // `if (...) best = &x[i]` leaves it where it was, or in `x`.
    if (const auto &Targets = Pass.PointerTargets[&Var];
        Var.StartsIn &&
        (!Var.EndsIn || Var.EndsIn->From != Variable::Captured) &&
        Targets.size() == 1 && Targets[0] && Targets[0]->Alternates.empty() &&
        !IsAccessed(*Var.StartsIn))
      Var.EndsIn = Targets[0];
    if (Var.StartsIn && Var.IsLiveOut &&
        (!Var.EndsIn || Var.EndsIn->From != Variable::Captured ||
         !Var.EndsIn->IsArray || Var.EndsIn->Table))
      Refuse(Var, "leaving a pointer in an array that isn't known",
             "declare '" + Var.Spelling + "' inside the loop");
    if (!Var.Table || !IsAccessed(Var))
      continue;
    if (Var.Table->Writes)
      Refuse(*Var.Table, "changing an array of pointers whose rows are used",
             "fill it before the region");
    for (const Variable *Other : Var.Table->Alternates)
      if (const Variable *Rows = find(keyOf(Other).rows());
          Rows && IsAccessed(*Rows))
        Var.Alternates.insert(Rows);
      else
        Refuse(*Var.Table,
               "swapping pointers to an array whose rows aren't used",
               "swap them outside the region");
  }
  for (const auto &[Key, Loc] : Pass.CastPointers)
    if (const Variable *Var = find(Key); Var && Var->StartsIn)
      refuse(Diag::Unsupported, Loc,
             {"a cast of a pointer that moves",
              "cast before the loop, into a variable"});
  for (const auto &[Var, Order, Loc] : Copies)
    if (llvm::any_of(
            llvm::drop_begin(R.Accesses,
                             std::min<size_t>(Order, R.Accesses.size())),
            [Var = Var](const Access &A) { return A.IsWrite && A.Var == Var; }))
      refuse(Diag::Unsupported, Loc,
             {"changing a variable after a lambda has copied it",
              "capture it by reference"});
}

Variable &CaptureTable::add(const VariableKey &Key) {
  Variable &Var = R.Variables.emplace_back();
  Keys[&Var] = Key;
  ByKey[Key] = &Var;
  return Var;
}

void CaptureTable::remove(const Variable &Var) {
  ByKey.erase(keyOf(&Var));
  Keys.erase(&Var);
}

const VariableKey &CaptureTable::keyOf(const Variable *Var) const {
  static const VariableKey None;
  const auto Found = Keys.find(Var);
  return Found == Keys.end() ? None : Found->second;
}

Variable *CaptureTable::find(const VariableKey &Key) const {
  const auto Found = ByKey.find(Key);
  return Found == ByKey.end() ? nullptr : Found->second;
}

bool CaptureTable::hasPath(const Variable *Var) const {
  return Paths.contains(Var);
}

const AccessPath &CaptureTable::pathOf(const Variable *Var) const {
  return Paths.at(Var);
}

void CaptureTable::setPath(const Variable &Var, const AccessPath &Path) {
  Paths[&Var] = Path;
}

void CaptureTable::noteClausePointer(const Expr &E) {
  if (const std::optional<AccessPath> Path = pathTo(E))
    ClausePointers.insert(Path->Key);
}

bool CaptureTable::isClausePointer(const VariableKey &Key) const {
  return ClausePointers.contains(Key);
}

void CaptureTable::noteLambdaCopy(const Variable &Var, SourceLocation Loc) {
  Copies.emplace_back(&Var, R.Accesses.size(), Loc);
}

size_t CaptureTable::countLambdaCopies() const { return Copies.size(); }

void CaptureTable::truncateLambdaCopies(size_t Count) { Copies.resize(Count); }
