//===- AddressTracker.cpp - Where an address matters ----------------------===//

#include "Capture/AddressTracker.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/LValueEvaluator.h"
#include "Semantics/Semantics.h"
#include "culoom/Analysis/Interval.h"
#include "culoom/Syntax/Syntax.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

LValue AddressTracker::referent(const Expr &E) {
  if (!semantics().isOutlined())
    return LValues.lvalue(&E);
  keepArrayType(E);
  std::vector<const Variable *> Candidates;
  LValue At;
  {
    const llvm::SaveAndRestore Own(Pass.Referred, &Candidates);
    At = LValues.lvalue(&E);
  }
  if (At.Var)
    return aligned(At, E);
  for (const Variable *Each : Candidates) {
    At.Candidates.push_back(Each);
    llvm::append_range(At.Candidates, Choices.lookup(Each));
  }
  if (Pass.Referred)
    llvm::append_range(*Pass.Referred, At.Candidates);
  return At;
}

void AddressTracker::keepArrayType(const Expr &E) {
  const Expr &Named = *E.IgnoreParenImpCasts();
  const std::optional<AccessPath> Path =
      semantics().isOutlined() && Named.getType()->isConstantArrayType()
          ? Captures.pathTo(Named)
          : std::nullopt;
  if (!Path)
    return;
  Variable &Array = *Captures.capture(*Path);
  respell(Named.getSourceRange(),
          {"culoom::whole<" + Captures.rowCountOf(Array).Name + ">(" +
           Captures.fieldText(Array) + ")"});
}

LValue AddressTracker::aligned(const LValue &At, const Expr &E) {
  if (!At.IsElement || At.Var->From != Variable::Captured ||
      !isMisaligned(E, Context))
    return At;
  if (!E.getType().isConstQualified() || E.getType()->isArrayType())
    unsupported(E, "a reference to a misaligned member of a packed struct",
                "copy it into a variable, and assign it back");
  LValue Copy;
  Copy.Temporary = LValues.load(At, E);
  Copy.Candidates = {At.Var};
  respell(E.getSourceRange(), {"culoom::copied(", E.getSourceRange(), ")"});
  return Copy;
}

void AddressTracker::assumeAligned(const Access &A) {
  if (A.Var->From != Variable::Captured || !A.Var->IsArray || A.Var->Table ||
      A.Path.empty() || !A.Source || isMisaligned(*A.Source, Context))
    return;
  const unsigned Needed = Context.getTypeAlign(A.Type);
  // A plain load or store is split into bytes.
  const bool IsPlain = A.IsDirect && !A.PartOf && !A.Loops.empty() &&
                       A.Offset.variesIn(A.Loops.back());
  if (IsPlain || A.Source->refersToBitField() ||
      Context.getTypeAlign(
          Context.getCanonicalTagType(A.Path[0]->getParent())) >= Needed)
    return;
  assume(Math.unique({Atom::Foreign,
                      {},
                      "reinterpret_cast<culoom::Count>(" + A.Var->Name +
                          ") % " + std::to_string(Needed / 8) + " != 0",
                      Limits{0, 1}}),
         {0, 0}, "an array of packed structs is misaligned");
}

bool AddressTracker::isAlwaysZero(const Poly &Index) const {
  if (Index.asConstant() || !semantics().isOutlined())
    return Index == 0;
  const Interval Bounds = intervalOf(R, Index);
  return Bounds.Low == 0 && Bounds.High == 0;
}

/// Whether \p Member is a trailing array of at most one element. C programs
/// allocate more behind it.
static bool isTail(const ValueDecl *Member) {
  return isa_and_nonnull<FieldDecl>(Member) &&
         Decl::isFlexibleArrayMemberLike(
             Member->getASTContext(), Member, Member->getType(),
             LangOptions::StrictFlexArraysLevelKind::OneZeroOrIncomplete,
             /*IgnoreTemplateOrMacroSubstitution=*/true);
}

/// Whether \p Path may lead to an object in a larger allocation.
static bool isIndirect(const AccessPath &Path) {
  return !Path.Root || Path.Root->getType()->isPointerOrReferenceType() ||
         !Path.Precondition.empty();
}

void AddressTracker::noteTail(const LValue &Array, const Expr &Base,
                              const Poly &Index) {
  const auto *Member = dyn_cast<MemberExpr>(Base.IgnoreParenImpCasts());
  if (!semantics().isOutlined() || !Array.Var ||
      Array.Var->From != Variable::Captured || !Member ||
      !isTail(Member->getMemberDecl()) || isAlwaysZero(Index))
    return;
  if (Array.IsElement)
    Array.Var->MustStayInPlace |= !Array.Var->Type->isArrayType();
  else if (isIndirect(Captures.pathOf(Array.Var)))
    unsupported(Base, "a copy of a struct whose last array may be longer",
                "take a pointer to the array before the loop");
}

void AddressTracker::expose(const Value &Given) {
  if (Given.Array && Given.Array->From == Variable::Captured)
    Exposed.insert(Given.Array);
}

static bool isOrHoldsPointer(QualType Type) {
  const RecordDecl *Record = Type->getAsRecordDecl();
  return Type->isPointerType() || (Record && holdsPointer(*Record));
}

/// Whether an object of \p Type has \p Record in it.
static bool contains(QualType Type, const RecordDecl &Record) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return false;
  return Class->getDefinition() == Record.getDefinition() ||
         llvm::any_of(Class->fields(),
                      [&](const FieldDecl *Field) {
                        return contains(Field->getType(), Record);
                      }) ||
         llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
           return contains(Base.getType(), Record);
         });
}

void AddressTracker::checkAddresses() {
  const Access *StoresAddress = nullptr;
  for (const Access &A : R.Accesses) {
    assumeAligned(A);
    // The runtime itself moves a captured pointer back to the host's array.
    if (A.IsWrite && A.Var->From == Variable::Captured && !A.Var->StartsIn &&
        (A.Var->IsArray || A.Var->IsLiveOut) && isOrHoldsPointer(A.Type))
      StoresAddress = &A;
  }
  for (Variable &Var : R.Variables) {
    if (!Captures.hasPath(&Var))
      continue;
    const AccessPath &Path = Captures.pathOf(&Var);
    if (StoresAddress && llvm::any_of(Exposed, [&](const Variable *Each) {
          return Each == &Var || Var.Alternates.contains(Each);
        })) {
      Var.MustStayInPlace = true;
      if (!Var.IsArray)
        refuse(Diag::Unsupported, StoresAddress->Loc,
               {"storing the address of '" + Var.Spelling + "'",
                "take it before the loop, into a pointer"});
    }
    // A copy of a table has other pointers, however it is read.
    Var.MustStayInPlace |= StoresAddress && Var.Table;
    // `head.data` may be one of the pointers that `all[i].data = p` replaces.
    if (StoresAddress && Var.IsArray && !Var.Table && isIndirect(Path) &&
        !(Var.Decl && !Var.Decl->getType()->isReferenceType()) &&
        !Var.Type->isArrayType() && Var.Type.isTriviallyCopyableType(Context) &&
        !Path.Key.isPointee()) {
      AccessPath Own = Path;
      Own.Key = Path.Key.pointerCopy();
      Own.Name += "_copy";
      Captures.captureAs(Own).MayAlias = true;
    }
    if (isTail(Path.Last) && isIndirect(Path))
      Var.Length.reset();

    const auto *Field = dyn_cast_or_null<FieldDecl>(Path.Last);
    if (!Field || !Field->isBitField())
      continue;
    Var.Holder = Path.Holder;
    Var.MayAlias = llvm::any_of(R.Variables, [&](const Variable &Other) {
      return Other.From == Variable::Captured && Other.Writes &&
             contains(!Other.Address.empty() ? Other.Element
                      : Other.Type->isPointerType()
                          ? Other.Type->getPointeeType()
                          : Other.Type,
                      *Field->getParent());
    });
  }
}

void AddressTracker::checkChoices() {
  for (const Access &Read : R.Accesses) {
    const auto *Choice = Choices.find(Read.Var);
    if (Read.IsWrite || Choice == Choices.end())
      continue;
    const unsigned Begin = Read.Var->DeclaredAt;
    const auto Around = llvm::find_if(
        Read.Loops, [&](const Loop *L) { return L->Begin > Begin; });
    for (const Access &Write : R.accesses(
             Begin, Around == Read.Loops.end() ? Read.Order : (*Around)->End))
      for (const Variable *Each : Choice->second) {
        if (Write.IsWrite && Write.Var == Each)
          return refuse(Diag::Unsupported, Write.Loc,
                        {"changing '" + Each->Spelling + "' while '" +
                             Read.Var->Name + "' may refer to it",
                         "make '" + Read.Var->Name + "' a copy"});
        // An elementwise loop may otherwise run with the two arrays aliased.
        if (Write.IsWrite &&
            llvm::all_of(std::array{Write.Var, Each}, [](const Variable *Var) {
              return Var->IsArray && !Var->Table &&
                     Var->From != Variable::Local;
            }))
          assume(Math.unique({Atom::Foreign,
                              {},
                              "static_cast<const void *>(" + Each->Name +
                                  ") == " + Write.Var->Name,
                              Limits{0, 1}}),
                 {0, 0}, "an array changes under a reference into it");
      }
  }
}

void AddressTracker::noteChoice(const Variable &Reference,
                                const LValue &Referent) {
  if (!Referent.Candidates.empty())
    Choices[&Reference] = Referent.Candidates;
}

void AddressTracker::dropChoice(const Variable &Reference) {
  Choices.erase(&Reference);
}
