//===- Accumulators.cpp - The scalars that a loop carries -----------------===//
//
// Scalar privatization and reduction recognition. Each scalar that a parallel
// loop writes must be one of:
//
//   t = x[i]; y[i] = t * t;         private: written before it is read
//   last = x[i];                    the same, but needed after the loop
//   sum += x[i];                    an accumulator: used only in its updates
//   if (x[i] > top) top = x[i], at = i;     `at` is the payload of `top`
//
//===----------------------------------------------------------------------===//

#include "Classify/Accumulators.h"
#include "Classify/CalledUpdates.h"
#include "Classify/Speculation.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

static Obstacle carried(const Access &A) {
  return {Obstacle::CarriedScalar, A.Loc, A.Var->Spelling};
}

/// Whether two Custom updates call the same function, with the accumulator on
/// the same side. The function is associative, but need not be commutative.
static bool appliesAlike(const Update &First, const Update &Second) {
  const auto Describe = [](const Update &Form) {
    const Decl *Callee = nullptr;
    anySubStmt(*Form.Assignment, [&](const Stmt &Part) {
      if (const auto *Call = dyn_cast<CallExpr>(&Part);
          Call && hasSubStmt(Part, Form.Candidate) &&
          hasSubStmt(Part, Form.Mentions.back()))
        Callee = Call->getCalleeDecl();
      return false;
    });
    return std::pair(Callee, Form.Mentions.back()->getBeginLoc() <
                                 Form.Candidate->getBeginLoc());
  };
  return &First == &Second ||
         (Describe(First).first && Describe(First) == Describe(Second));
}

/// Whether \p A reads the accumulator for the operand of a Custom update, as in
/// `s = f(s, g(alias))`, or in a function that names the accumulator itself.
static bool feedsOperand(const Access &A) {
  return (A.Var->IsNamedInCall && !A.Calls.empty()) ||
         hasSubStmt(*A.PartOf->Candidate,
                    A.Calls.empty() ? A.Source : A.Calls[0]);
}

/// Whether \p A reaches the thread's copy of its scalar, as a called function
/// does by its parameters and by the struct's fields.
static bool usesCopy(const Access &A) { return A.IsDirect || !A.Calls.empty(); }

/// Whether \p A belongs to the pattern of an update, in text that can be
/// redirected to a thread's copy. Any other access would see a partial result.
static bool isPartOfUpdate(const Access &A, bool IsSplit) {
  const Update *Form = A.PartOf;
  if (!Form)
    return false;
  if (Form->Op != Update::Custom || A.Var->IsArray)
    return llvm::is_contained(Form->Mentions, A.Source) && usesCopy(A) &&
           (A.Var->IsArray || A.isWhole() || IsSplit);
  // The user's function may touch the object member by member, so the test is
  // on the update's target.
  if (feedsOperand(A) || !isa<DeclRefExpr, MemberExpr>(Form->Target))
    return false;
  if (A.Var->From != Variable::Local)
    return A.Var->Mentions.contains(Form->Target);
  const auto *Name = dyn_cast<DeclRefExpr>(Form->Target);
  return Name && Name->getDecl() == A.Var->Decl;
}

/// Whether a ByIndex update's rank reads a value that changes in \p Top.
/// Indices are ranked again when they are combined, outside the loop.
static bool hasVaryingRank(const Region &R, const Update &Form,
                           const AccessGroup &Target, const Node &Top) {
  return llvm::any_of(R.accesses(Form), [&](const Access &A) {
    return !llvm::is_contained(Target, &A) && !A.Var->InCall &&
           hasSubStmt(*Form.Rank, A.Source) &&
           (isPrivateTo(*A.Var, Top) || isWrittenIn(R, *A.Var, Top));
  });
}

/// The groups of \p Scalars that \p Form assigns along with its target. An
/// entry is null for an lvalue that is in no group.
static std::vector<const AccessGroup *>
payloadOf(const Region &R, const Update &Form, ArrayRef<AccessGroup> Scalars) {
  std::vector<const AccessGroup *> Groups;
  for (const Access &A : R.accesses(Form))
    if (A.IsWrite && llvm::is_contained(Form.Payload, A.Source)) {
      const AccessGroup *Found =
          llvm::find_if(Scalars, [&](const AccessGroup &Group) {
            return llvm::is_contained(Group, &A);
          });
      Groups.push_back(Found == Scalars.end() ? nullptr : Found);
    }
  llvm::sort(Groups);
  return Groups;
}

/// Whether it shows which of two equal candidates was taken. Equal integers are
/// alike, but the two zeros of a float aren't, and a template may get floats.
static bool tiesMatter(const Update &Form, const Policy &Rules) {
  return Form.Form == Update::ByIndex || !Form.Payload.empty() ||
         Rules.IsInTemplate || Form.Target->getType()->isRealFloatingType();
}

/// Whether one way of combining copies is right for both updates.
static bool combinesAlike(const Update &Each, const Update &Form,
                          const Policy &Rules) {
  return Each.Op == Form.Op &&
         (!(tiesMatter(Form, Rules) || Each.Form == Update::ByIndex) ||
          (Each.Form == Form.Form && Each.LastWins == Form.LastWins)) &&
         (Form.Form != Update::ByIndex || &Each == &Form) &&
         (Form.Op != Update::Custom || appliesAlike(Each, Form));
}

static Accumulator::Kind methodOf(const Update &Form, const Policy &Rules) {
  if (Form.Op == Update::Custom)
    return Accumulator::Fold;
  if (Form.Form == Update::Operator || !tiesMatter(Form, Rules))
    return Accumulator::Plain;
  return Form.Form == Update::Refusal ? Accumulator::Restart
                                      : Accumulator::Pick;
}

/// Completes \p Result from its target, or says why the target is no
/// accumulator of \p Top. Its payload must be among \p Scalars.
static std::optional<Obstacle> matchReduction(Classification &Nests,
                                              const Node &Top,
                                              ArrayRef<AccessGroup> Scalars,
                                              Accumulator &Result) {
  const Region &R = Nests.R;
  const AccessGroup &Target = Result.Target;
  const Access &First = *Target[0];
  for (const Access *A : Target)
    if (!isPartOfUpdate(*A, llvm::is_contained(Result.Split, A->Var)))
      return carried(*A);

  const Update &Form = *First.PartOf;
  const std::vector<const AccessGroup *> Payload = payloadOf(R, Form, Scalars);
  for (const Access *A : Target) {
    const Update &Each = *A->PartOf;
    if (!Each.Flaw.empty())
      return Obstacle{Obstacle::BadReduction, A->Loc, A->Var->Spelling,
                      Each.Flaw};
    if (payloadOf(R, Each, Scalars) != Payload ||
        !combinesAlike(Each, Form, Nests.Rules))
      return carried(*A);
    if (!llvm::is_contained(Result.Updates, &Each))
      Result.Updates.push_back(&Each);
  }

  for (const AccessGroup *Along : Payload) {
    if (!Along || llvm::any_of(*Along, [&](const Access *A) {
          return !usesCopy(*A) ||
                 !llvm::is_contained(Result.Updates, A->PartOf);
        }))
      return carried(First);
    Result.Payload.push_back(Along->front());
  }
  if (Form.Form == Update::ByIndex && hasVaryingRank(R, Form, Target, Top))
    return carried(First);
  if (Nests.Rules.IsOrdered)
    return Obstacle{Obstacle::OrderedReduction, First.Loc, First.Var->Spelling};
  Result.Method = methodOf(Form, Nests.Rules);
  for (const Access *A : Target)
    if ((Result.dependsOnOrder() || Result.mayOverflow(*A->PartOf)) &&
        Form.Op != Update::Custom && !isEditable(R, *A, Top))
      return carried(*A);
  return confineUpdates(Nests, Result);
}

/// Whether \p Body writes \p Var, and may read it before that.
static bool isCarried(const Region &R, const Variable &Var, const Node &Body) {
  const AccessGroup Own = accessesTo(R, Var, Body);
  return hasWrite(Own) && llvm::any_of(Own, [&](const Access *Read) {
           return !Read->IsWrite && Read->AssignedSince < int(Body.Begin);
         });
}

namespace {

/// What a written scalar can be, by its accesses alone.
enum class Role { Private, LastValue, Payload, Reduction };

} // namespace

/// A value \p IsNeeded if the loop's result, or a scan's running value, is.
static Role roleOf(Classification &Nests, const Node &Top,
                   const AccessGroup &Group, bool IsNeeded, bool IsSplit) {
  const Node &Body = Nests.perfectNestAt(Top).body();
  // A write of one member leaves the others with an earlier iteration's values.
  const bool IsPrivate = llvm::all_of(Group, [&](const Access *A) {
    return A->IsWrite ? A->Var->IsArray || A->isWhole() || IsSplit || !IsNeeded
                      : A->AssignedSince >= int(Body.Begin);
  });
  if (IsPrivate && !IsNeeded)
    return Role::Private;
  // The kernel notes the iteration beside each write, so it must see them all.
  if (IsPrivate && llvm::all_of(Group, [&](const Access *A) {
        return !A->IsWrite || (A->Writer && isEditable(Nests.R, *A, Top));
      }))
    return Role::LastValue;
  const Access &First = *Group[0];
  return First.PartOf && llvm::is_contained(First.PartOf->Payload, First.Source)
             ? Role::Payload
             : Role::Reduction;
}

/// Whether \p A touches one whole number in a struct, to which the kernel can
/// bind a reference.
static bool isPlainMember(const Region &R, const Access &A) {
  const ASTContext &Context = *R.Context;
  return !A.Var->IsArray && !A.IsPartial && !A.Path.empty() &&
         A.Type->isArithmeticType() &&
         !(A.PartOf && (A.PartOf->Op == Update::Custom ||
                        A.PartOf->Form == Update::ByIndex)) &&
         llvm::all_of(A.Path, [&](const FieldDecl *Field) {
           const RecordDecl *Parent = Field->getParent();
           return Field->getIdentifier() && R.Sealed.canReach(*Field) &&
                  !Field->isBitField() && !Parent->isUnion() &&
                  Context.getDeclAlign(Field) >=
                      Context.getTypeAlignInChars(Field->getType());
         });
}

/// Scalar replacement of aggregates: a struct that the loop updates only member
/// by member gets a group for each member, and is added to \p Split.
static std::vector<AccessGroup>
splitStructs(const Region &R, ArrayRef<AccessGroup> Scalars,
             std::vector<const Variable *> &Split) {
  std::vector<AccessGroup> Groups;
  for (const AccessGroup &Whole : Scalars) {
    const auto IsUpdated = [](const Access *A) {
      return A->PartOf && llvm::is_contained(A->PartOf->Mentions, A->Source);
    };
    if (llvm::none_of(Whole, IsUpdated) ||
        !llvm::all_of(Whole,
                      [&](const Access *A) { return isPlainMember(R, *A); })) {
      Groups.push_back(Whole);
      continue;
    }
    Split.push_back(Whole[0]->Var);
    for (const Access *A : Whole) {
      auto Same = llvm::find_if(Groups, [&](const AccessGroup &Each) {
        return Each[0]->hasSameTarget(*A);
      });
      (Same == Groups.end() ? Groups.emplace_back() : *Same).push_back(A);
    }
  }
  return Groups;
}

/// Adds the accumulators among \p Scalars to \p Result.
static std::optional<Obstacle> classifyScalars(Classification &Nests,
                                               const Node &Top,
                                               std::vector<AccessGroup> Scalars,
                                               bool MayObserve,
                                               CarriedScalars &Result) {
  // The proof of a compaction follows whole variables.
  std::vector<const Variable *> Split;
  if (!MayObserve)
    Scalars = splitStructs(Nests.R, Scalars, Split);
  std::vector<const AccessGroup *> LastValues, Payloads;
  for (const AccessGroup &Group : llvm::make_filter_range(Scalars, hasWrite)) {
    const Variable &Var = *Group[0]->Var;
    const bool IsNeeded =
        llvm::any_of(Result.Observers,
                     [&](const Access *A) { return A->Var == &Var; }) ||
        Var.IsArray || Nests.R.isLiveAfter(Var, Top);
    const Role Is =
        roleOf(Nests, Top, Group, IsNeeded, llvm::is_contained(Split, &Var));
    if (Is == Role::LastValue)
      LastValues.push_back(&Group);
    if (Is == Role::Payload)
      Payloads.push_back(&Group);
    if (Is != Role::Reduction)
      continue;
    for (const Access *A : Group)
      if (A->PartOf && A->PartOf->IsObserved && !MayObserve)
        return carried(*A);
    Accumulator Own{Accumulator::Plain, Group};
    Own.Split = Split;
    if (std::optional<Obstacle> Found =
            matchReduction(Nests, Top, Scalars, Own))
      return Found;
    Result.Accumulators.push_back(std::move(Own));
  }

  const auto HasOwner = [&](const AccessGroup &Group) {
    return llvm::any_of(Result.Accumulators, [&](const Accumulator &Owner) {
      return llvm::is_contained(Owner.Payload, Group[0]);
    });
  };
  for (const AccessGroup *Group : Payloads)
    if (!HasOwner(*Group))
      return carried(*Group->front());
  for (const AccessGroup *Group : LastValues)
    if (!HasOwner(*Group))
      Result.Accumulators.push_back(
          {.Method = Accumulator::LastValue, .Target = *Group, .Split = Split});
  return std::nullopt;
}

CarriedScalars culoom::findAccumulators(Classification &Nests, const Node &Top,
                                        const Exemptions &Exempt,
                                        bool MayObserve) {
  const PerfectNest &Whole = Nests.perfectNestAt(Top);
  CarriedScalars Result;
  AccessGroup Scalars;
  for (const Access &A : Nests.R.accesses(*Top.Repeats)) {
    const bool IsOuterScalar = A.Var->IsArray ? isPromoted(A, Exempt.Promotions)
                                              : !isPrivateTo(*A.Var, Top);
    if (!IsOuterScalar || isCounted(A.Var, Whole.Loops) ||
        isAccumulated(A, Exempt.Totals))
      continue;
    const bool Observes = MayObserve && !A.IsWrite && !A.PartOf &&
                          !A.Var->IsArray &&
                          isCarried(Nests.R, *A.Var, Whole.body());
    (Observes ? Result.Observers : Scalars).push_back(&A);
  }
  Result.Blocker =
      classifyScalars(Nests, Top, groupsOf(Scalars), MayObserve, Result);
  return Result;
}
