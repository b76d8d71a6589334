//===- References.cpp - A kernel's accesses to global memory --------------===//
//
// Each access gets its offset and its guard in a plainer form than the model's:
// named constants are numbers, `blockIdx * blockDim + threadIdx` is one index,
// and conversions are taken off, to be checked at the launch.
//
//===----------------------------------------------------------------------===//

#include "Analysis/References.h"
#include "Analysis/Copyable.h"
#include "culoom/Analysis/Threads.h"
#include "culoom/Syntax/Control.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ParentMap.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;

std::optional<Poly> coalesce::factorOf(const Poly &P, const Atom *A) {
  Poly Factor = P.coefficientOf(A);
  return Factor.isKnown() ? std::optional(Factor) : std::nullopt;
}

std::vector<const Atom *> coalesce::variablesOf(const Poly &P) {
  std::vector<const Atom *> Found;
  P.hasAtom([&](const Atom &A) {
    if (!A.isKnown() && !llvm::is_contained(Found, &A))
      Found.push_back(&A);
    return false;
  });
  return Found;
}

bool coalesce::isTrip(const Atom &A) {
  return A.Op == Atom::Counter && A.Loops.front()->Index == &A;
}

bool coalesce::dependsOnCounter(const Poly &P,
                                llvm::function_ref<bool(const Atom &)> Test) {
  // A load has one operand, its offset. Arithmetic that `foldForHost` made
  // opaque has its own operands after a placeholder.
  return P.hasAtom([&](const Atom &A) {
    if (A.Op == Atom::Counter)
      return Test(A);
    return (A.Op != Atom::Data || A.Operands.size() > 1) &&
           llvm::any_of(A.Operands, [&](const Poly &Each) {
             return dependsOnCounter(Each, Test);
           });
  });
}

/// Whether \p E assigns, and so gives the value that it stored.
static bool isAssignment(const Expr &E) {
  const auto *Binary = dyn_cast<BinaryOperator>(&E);
  const auto *Unary = dyn_cast<UnaryOperator>(&E);
  const auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(&E);
  return (Binary && Binary->isAssignmentOp()) ||
         (Unary && Unary->isIncrementDecrementOp()) ||
         (Overloaded && Overloaded->isAssignmentOp());
}

/// Whether a temporary with the value of \p E would do in its place.
static bool isOnlyRead(const Expr &E, const ParentMap &Parents) {
  const auto *Parent = dyn_cast_or_null<Expr>(Parents.getParent(&E));
  if (!Parent)
    return !isa_and_nonnull<DeclStmt, ReturnStmt>(Parents.getParent(&E)) &&
           Parents.hasParent(&E);
  const auto IsPlain = [](const FunctionDecl *Callee) {
    return Callee && (Callee->isTrivial() || isLibrary(*Callee));
  };
  if (const auto *Cast = dyn_cast<CastExpr>(Parent))
    return Cast->getCastKind() == CK_LValueToRValue ||
           Cast->getCastKind() == CK_ToVoid ||
           (isa<ImplicitCastExpr>(Cast) && Cast->getCastKind() == CK_NoOp &&
            isOnlyRead(*Cast, Parents));
  if (const auto *Made = dyn_cast<CXXConstructExpr>(Parent))
    return Made->getConstructor()->isTrivial() ||
           (IsPlain(Made->getConstructor()) &&
            !holdsPointer(*Made->getConstructor()->getParent()));
  if (const auto *Member = dyn_cast<MemberExpr>(Parent))
    return isa<CXXConversionDecl>(Member->getMemberDecl()) &&
           isLibrary(*Member->getMemberDecl());
  if (const auto *Call = dyn_cast<CallExpr>(Parent))
    return IsPlain(Call->getDirectCallee()) && E.getType().isConstQualified() &&
           !Call->getType()->isPointerType() &&
           (Call->isPRValue() || isAssignment(*Call) ||
            isOnlyRead(*Call, Parents));
  const auto *Binary = dyn_cast<BinaryOperator>(Parent);
  if (Binary && Binary->isCommaOp())
    return Binary->getLHS() == &E || isOnlyRead(*Binary, Parents);
  return isa<ParenExpr, ConditionalOperator, FullExpr>(Parent) &&
         (Parent->isPRValue() || isOnlyRead(*Parent, Parents));
}

/// Whether the runtime's stand-in for an element can do what \p Writer does.
static bool isPlainStore(const Expr &Writer, const Expr &Target) {
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(&Writer);
  if (!isAssignment(Writer) || !Call)
    return isAssignment(Writer);
  const FunctionDecl &Callee = *Call->getDirectCallee();
  return Call->getArg(0)->IgnoreParens() == &Target &&
         (Call->getOperator() == OO_Equal ? Callee.isTrivial()
                                          : isLibrary(Callee));
}

/// Whether \p E is an element with an aligned address of its own.
static bool isPlainElement(const Expr &E, const ASTContext &Context) {
  const auto *Unary = dyn_cast<UnaryOperator>(&E);
  return (isa<ArraySubscriptExpr, MemberExpr, DeclRefExpr, CallExpr,
              ExplicitCastExpr>(E) ||
          (Unary && Unary->getOpcode() == UO_Deref)) &&
         !E.refersToBitField() && !E.getType().isVolatileQualified() &&
         !E.getType()->isArrayType() &&
         E.getType().isTriviallyCopyableType(Context) &&
         !anySubStmt(E, [&](const Stmt &Part) {
           const auto *Member = dyn_cast<MemberExpr>(&Part);
           return Member && isa<FieldDecl>(Member->getMemberDecl()) &&
                  Context.getDeclAlign(Member->getMemberDecl()) <
                      Context.getTypeAlignInChars(Member->getType());
         });
}

/// Where \p E is in a struct that one instruction can move, if it is a member
/// of one.
static std::optional<int> offsetInVector(const Expr &E,
                                         const ASTContext &Context) {
  constexpr int WidestBits = 128;
  const auto *Member = dyn_cast<MemberExpr>(&E);
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  if (!Field)
    return std::nullopt;
  const TypeInfo Whole =
      Context.getTypeInfo(Context.getCanonicalTagType(Field->getParent()));
  if (Whole.Width != Whole.Align || Whole.Width > WidestBits)
    return std::nullopt;
  return int(Context.getFieldOffset(Field) / 8);
}

namespace {

class Reader {
public:
  Reader(Model &M, const MacroRecord &Macros)
      : M(M), R(*M.R), Math(R.Math), Macros(Macros) {}

  Reference read(const Access &A) {
    Reference Ref;
    Ref.Of = &A;
    if (!A.Source || !A.isWhole() || A.Var == R.Memory) {
      Ref.Offset = {Math.fresh({Atom::Data})};
      return Ref;
    }
    const TypeInfoChars Layout = R.Context->getTypeInfoInChars(A.Type);
    Ref.Size = int(Layout.Width.getQuantity());
    Ref.Alignment = int(std::min<int64_t>(Layout.Align.getQuantity(), 16));
    Ref.IsEditable = canRedirect(A);
    Ref.InVector = offsetInVector(*A.Source, *R.Context);

    Poly Offset = foldForHost(A.Offset);
    std::vector<unsigned> Axes;
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      if (const Poly Whole = globalize(Offset, Axis); !Whole.mentions(
              [&](const Atom &Each) { return &Each == R.Block[Axis]; })) {
        Offset = Whole;
        Axes.push_back(Axis);
      }
    Ref.Offset.Value =
        separate(unwrap(unwrapAddress(Offset), Ref.Offset.Conversions));
    for (const Poly &Part : conjuncts(A.Guard)) {
      Poly Holds = foldForHost(Part);
      for (const unsigned Axis : Axes)
        Holds = globalize(Holds, Axis);
      addCondition(Holds, testedBy(Part, A), Ref);
    }
    return Ref;
  }

private:
  bool canRedirect(const Access &A) {
    const FunctionDecl *In = M.Kernel;
    for (const Expr *Call : A.Calls) {
      auto [Known, IsNew] = Redirectable.try_emplace(Call);
      if (IsNew)
        Known->second = isRedirectable(*Call, *M.Kernel, Macros);
      if (!Known->second)
        return false;
      In = cast<CallExpr>(Call)->getDirectCallee();
    }
    const ParentMap &Parents =
        ParentsIn.try_emplace(In, In->getBody()).first->second;
    if (!isPlainElement(*A.Source, *R.Context) ||
        !isEditable(*A.Source, Macros) || !Parents.hasParent(A.Source))
      return false;
    // An update is a read and then a write of one expression.
    const Access *Next = A.Order + 1 < R.Accesses.size() ? &A + 1 : nullptr;
    const Access *Write = A.IsWrite ? &A
                          : Next && Next->IsWrite && Next->Source == A.Source
                              ? Next
                              : nullptr;
    if (!Write)
      return A.Source->isPRValue() || isOnlyRead(*A.Source, Parents);
    return Write->Writer && isPlainStore(*Write->Writer, *A.Source) &&
           (Write->Writer->isPRValue() || isOnlyRead(*Write->Writer, Parents));
  }

  /// Folds named constants, and makes data of what the host can't compute as
  /// the device does.
  Poly foldForHost(const Poly &P) {
    return Math.substitute(P, [&](const Atom &A) -> std::optional<Poly> {
      if (A.Value) {
        M.Constants.insert(&A);
        return *A.Value;
      }
      if (A.Op != Atom::Foreign && !(A.Var && A.Var->IsInaccessible))
        return std::nullopt;
      Atom Opaque{Atom::Data, {0}, A.Text, A.Range, A.IsInteger};
      for (const Poly &Each : A.Operands)
        Opaque.Operands.push_back(foldForHost(Each));
      return Math.unique(Opaque);
    });
  }

  Poly globalize(const Poly &P, unsigned Axis) {
    return Math.substitute(P, R.Thread[Axis],
                           Poly(M.Global[Axis]) -
                               Poly(R.Block[Axis]) * blockSize(R, Axis));
  }

  /// Reduces the coefficients modulo \p Size to those nearest 0: 2^32 - 1 is
  /// -1.
  static Poly balance(const Poly &P, Integer Size) {
    Poly Result;
    for (const auto &[Factors, Coefficient] : P.terms())
      Result = Result + Poly(Factors, ((Coefficient + Size / 2) & (Size - 1)) -
                                          Size / 2);
    return Result;
  }

  /// Addresses wrap at 64 bits too, so those conversions need no check.
  Poly unwrapAddress(const Poly &P) {
    return balance(Math.substitute(P,
                                   [&](const Atom &A) {
                                     return A.Op == Atom::Wrap &&
                                                    A.Range->size() >> 64
                                                ? unwrapAddress(A.Operands[0])
                                                : Poly(&A);
                                   }),
                   Integer(1) << 64);
  }

  /// Narrow values, data and hashes wrap on purpose, and keep their
  /// conversions.
  Poly unwrap(const Poly &P, std::vector<std::pair<Poly, Limits>> &Taken) {
    return Math.substitute(P, [&](const Atom &A) -> std::optional<Poly> {
      if (A.Op != Atom::Wrap)
        return A.Op == Atom::Data ? std::optional(Poly(&A)) : std::nullopt;
      const Poly Inner = balance(A.Operands[0], A.Range->size());
      if (A.DependsOnData || A.Range->size() <= UINT32_MAX ||
          llvm::any_of(Inner.terms(), [](const auto &Term) {
            return std::max(Term.second, -Term.second) >> 28;
          }))
        return Poly(&A);
      Poly Plain = unwrap(Inner, Taken);
      Taken.emplace_back(Plain, *A.Range);
      return Plain;
    });
  }

  /// Reads `i - i / n * n` as a remainder.
  Poly separate(Poly P) {
    for (const Atom *Each : variablesOf(P)) {
      const Atom *Whole =
          Each->Op == Atom::Quotient ? Each->Operands[0].asAtom() : nullptr;
      if (const std::optional<Poly> Factor =
              Whole && !Whole->isKnown() ? factorOf(P, Whole) : std::nullopt)
        P = P + *Factor *
                    (Poly(Each) * Each->Operands[1] +
                     Math.apply(Atom::Remainder, Each->Operands) - Poly(Whole));
    }
    return P;
  }

  const Loop *testedBy(const Poly &Part, const Access &A) const {
    for (const Loop *L : llvm::reverse(A.Loops))
      for (const BranchTest &Each : R.Tests)
        if (Each.Source == L->Source && !isa<DoStmt>(L->Source) &&
            Part.variesIn(L) &&
            llvm::is_contained(conjuncts(Each.Condition), Part))
          return L;
    return nullptr;
  }

  /// What is below a minimum is below both of its operands.
  void addFact(const Poly &Margin, std::vector<Poly> &Facts) {
    for (const Atom *Each : variablesOf(Margin)) {
      const std::optional<Poly> Factor = factorOf(Margin, Each);
      if (Each->Op != Atom::Min || !Factor || !(Factor->asConstant() > 0))
        continue;
      for (const Poly &Operand : Each->Operands)
        addFact(Margin + *Factor * (Operand - Poly(Each)), Facts);
      return;
    }
    Facts.push_back(separate(Margin));
  }

  void addCondition(const Poly &Holds, const Loop *Tests, Reference &Ref) {
    const Atom *A = Holds.asAtom();
    const Atom *Denied =
        A && A->Op == Atom::Not ? A->Operands[0].asAtom() : nullptr;
    if (Denied && Denied->Op == Atom::Or)
      A = Denied;
    if (A && A->Op == (A == Denied ? Atom::Or : Atom::And)) {
      for (const Poly &Each : A->Operands)
        addCondition(A == Denied ? Math.negate(Each) : Each, Tests, Ref);
      return;
    }
    Condition &Own = Ref.Guard.emplace_back();
    Own.Exact = Holds;
    Own.Tests = Tests;
    Own.Plain.Value = unwrap(Holds, Own.Plain.Conversions);
    A = Own.Plain.Value.asAtom();
    if (A && A->Op == Atom::NonNegative)
      addFact(A->Operands[0], Own.Facts);
    if (A && A->Op == Atom::IsZero)
      Own.Facts = {A->Operands[0], -A->Operands[0]};

    // A loop that only `!=` ends has not passed its end.
    Denied = A && A->Op == Atom::Not ? A->Operands[0].asAtom() : nullptr;
    if (!Denied || Denied->Op != Atom::IsZero || !Tests ||
        anySubStmt(*Tests->Source, llvm::IsaPred<BreakStmt, ReturnStmt>) ||
        hasOtherTests(*Tests))
      return;
    const Poly &Gap = Denied->Operands[0];
    const std::optional<Poly> Factor = factorOf(Gap, Tests->Index);
    const Integer Step = Factor ? Factor->asConstant().value_or(0) : 0;
    if (Step && !(Gap - Poly(Tests->Index) * Step).variesIn(Tests))
      addFact((Step < 0 ? Gap : -Gap) - 1, Own.Facts);
  }

  bool hasOtherTests(const Loop &L) const {
    return llvm::any_of(R.Tests, [&](const BranchTest &Each) {
      return Each.Source == L.Source && conjuncts(Each.Condition).size() > 1;
    });
  }

  Model &M;
  const KernelRegion &R;
  Algebra &Math;
  const MacroRecord &Macros;
  std::map<const FunctionDecl *, ParentMap> ParentsIn;
  std::map<const Expr *, bool> Redirectable;
};

} // namespace

/// Constant memory and the kernel's own arguments are served otherwise.
static bool isGlobal(const Variable &Var, const ASTContext &Context) {
  if (!Var.IsArray || Var.From != Variable::Captured || Var.IsShared)
    return false;
  if (!Var.Decl || Var.Decl->hasLocalStorage())
    return Var.Type->isPointerType();
  return !Var.Decl->hasAttr<CUDAConstantAttr>() && !isLibrary(*Var.Decl) &&
         !Var.Type.isConstant(Context);
}

void coalesce::findReferences(Model &M, const MacroRecord &Macros) {
  const KernelRegion &R = *M.R;
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    Atom Index{Atom::Counter, {}, std::string("global.") + "xyz"[Axis]};
    Index.Range = {0, INT32_MAX - 1};
    Index.Loops = R.Thread[Axis]->Loops;
    M.Global[Axis] = R.Math.fresh(Index).asAtom();
    M.Threads[Axis] =
        R.Math.fresh({Atom::Invariant, {}, "threads", Limits{1, INT32_MAX}})
            .asAtom();
  }
  Reader From(M, Macros);
  for (const Access &A : R.Accesses) {
    // The value of an assignment comes from no memory.
    if (!isGlobal(*A.Var, *R.Context) || A.Guard == 0 ||
        (!A.IsWrite && A.Source && isAssignment(*A.Source)))
      continue;
    auto Own = std::ranges::find(M.Arrays, A.Var, &Array::Var);
    if (Own == M.Arrays.end())
      (Own = M.Arrays.emplace(Own))->Var = A.Var;
    Own->References.push_back(From.read(A));
    Own->IsWritten |= A.IsWrite;
    Own->IsRead |= !A.IsWrite || !A.Source;
  }
}
