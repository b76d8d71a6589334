//===- Speculation.cpp - Work that the loop would not do ------------------===//
//
// Safety of speculative execution. A call may assert or never end, a division
// may trap, and a load at a subscript from data may leave its array. A load can
// be confined: by a test of its address in the kernel, or by a run-time check
// of the subscript's range. The other hazards keep a loop in order.
//
//===----------------------------------------------------------------------===//

#include "Classify/Speculation.h"
#include "Classify/CalledUpdates.h"
#include "Plan/Rematerialize.h"
#include "culoom/Analysis/Interval.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;
using namespace culoom;

namespace {

struct Hazard {
  SourceLocation Loc;
  /// Completes "it may ...".
  const char *Effect;
};

/// Searches code, and the functions that it calls, for effects other than
/// accesses.
class HazardFinder {
public:
  /// A hoisted header also runs on the host, where a division by zero traps.
  /// Its variables are replaced by their initializers, which are searched too.
  HazardFinder(const Region &R, bool IsHeader) : R(R), IsHeader(IsHeader) {}

  std::optional<Hazard> find(const Stmt *Code) {
    if (!Code || !Seen.insert(Code).second)
      return std::nullopt;
    std::optional<Hazard> Found;
    anySubStmt(*Code, [&](const Stmt &S) {
      if (!Found)
        Found = inNode(S);
      return Found.has_value();
    });
    return Found;
  }

private:
  std::optional<Hazard> inNode(const Stmt &S) {
    if (const auto *Call = dyn_cast<CallExpr>(&S))
      return inCall(Call->getDirectCallee(), S);
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(&S))
      return inCall(Construct->getConstructor(), S);
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(&S))
      return find(Default->getExpr());
    if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(&S))
      return find(Default->getExpr());
    if (isa<ForStmt, WhileStmt, DoStmt>(S) &&
        llvm::any_of(R.Loops, [&](const Loop &L) {
          return L.Source == &S && !L.Counter;
        }))
      return Hazard{S.getBeginLoc(), "never end"};
    if (const auto *Op = dyn_cast<BinaryOperator>(&S);
        Op && IsHeader && mayTrap(*Op))
      return Hazard{Op->getOperatorLoc(), "divide by zero"};
    if (const auto *Name = dyn_cast<DeclRefExpr>(&S); Name && IsHeader)
      for (const Variable &Var : R.Variables)
        if (Var.Decl == Name->getDecl())
          return find(initializerOf(Var));
    return std::nullopt;
  }

  std::optional<Hazard> inCall(const FunctionDecl *Callee, const Stmt &Call) {
    if (Callee && Callee->isNoReturn())
      return Hazard{Call.getBeginLoc(), "fail an assertion"};
    const FunctionDecl *Definition = Callee ? Callee->getDefinition() : nullptr;
    if (!Definition || isLibrary(*Definition))
      return std::nullopt;
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
      for (const CXXCtorInitializer *Each : Constructor->inits())
        if (const std::optional<Hazard> Found = find(Each->getInit()))
          return Found;
    return find(Definition->getBody());
  }

  /// A negative divisor counts, since INT_MIN / -1 traps too.
  bool mayTrap(const BinaryOperator &Op) const {
    if (!llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign},
                            Op.getOpcode()) ||
        !Op.getRHS()->getType()->isIntegerType())
      return false;
    const std::optional<llvm::APSInt> Divisor =
        Op.getRHS()->getIntegerConstantExpr(*R.Context);
    return !Divisor || !Divisor->isStrictlyPositive();
  }

  const Region &R;
  bool IsHeader;
  llvm::SmallPtrSet<const Stmt *, 8> Seen;
};

} // namespace

bool culoom::mayFault(const Region &R, const Expr *E) {
  return HazardFinder(R, /*IsHeader=*/true).find(E).has_value();
}

bool culoom::mayFault(const Region &R, const Loop &L) {
  return llvm::any_of(std::array{L.First, L.Base, L.Bound, L.Step},
                      [&](const Expr *Part) { return mayFault(R, Part); });
}

bool culoom::mayHaveHazard(const Region &R, const Node &N, bool IsWhole) {
  const auto HasOne = [&](const Stmt *Code) {
    return HazardFinder(R, /*IsHeader=*/false).find(Code).has_value();
  };
  // The model has no statements for code that it takes to be unreached.
  if (N.Children.empty())
    return N.Begin != N.End && HasOne(N.Source);
  if (N.Repeats && !N.Repeats->Counter)
    return true;
  return llvm::any_of(N.Source->children(),
                      [&](const Stmt *Part) {
                        return isa_and_nonnull<Expr, DeclStmt>(Part) &&
                               N.Shape != Node::Block &&
                               std::ranges::find(N.Children, Part,
                                                 &Node::Source) ==
                                   N.Children.end() &&
                               HasOne(Part);
                      }) ||
         (IsWhole && llvm::any_of(N.Children, [&](const Node &Child) {
            return mayHaveHazard(R, Child, IsWhole);
          }));
}

/// Whether data subscripts an array inside a struct, which the model takes as a
/// whole.
static bool hasInnerGather(const Region &R, const Access &A) {
  return A.IsPartial && A.Source && anySubStmt(*A.Source, [&](const Stmt &S) {
           const auto *Subscript = dyn_cast<ArraySubscriptExpr>(&S);
           return Subscript &&
                  isa<MemberExpr>(
                      Subscript->getBase()->IgnoreParenImpCasts()) &&
                  anySubStmt(*Subscript->getIdx(), [&](const Stmt &Part) {
                    return llvm::any_of(R.Accesses, [&](const Access &Other) {
                      return Other.Source == &Part && Other.Var->IsArray;
                    });
                  });
         });
}

bool culoom::isPickedByData(const Region &R, const Access &A, unsigned Since) {
  return A.Var->IsArray &&
         (A.Offset.dependsOnData() || hasInnerGather(R, A) ||
          llvm::any_of(A.Loops, [&](const Loop *L) {
            return L->Begin > Since && A.Offset.variesIn(L) &&
                   (L->Low.dependsOnData() || L->High.dependsOnData());
          }));
}

/// The expressions of \p Form whose evaluation depends on the accumulator's
/// value. The candidate isn't among them, as the comparison always needs it.
static std::vector<const Expr *> conditionalParts(const Region &R,
                                                  const Update &Form) {
  std::vector<const Expr *> Parts;
  for (const Expr *Whole : {Form.Condition, Form.Assignment})
    if (Whole)
      anySubStmt(*Whole, [&](const Stmt &S) {
        const auto *Op = dyn_cast<BinaryOperator>(&S);
        if (Op && Op->isLogicalOp() &&
            anySubStmt(*Op->getLHS(), [&](const Stmt &Part) {
              return llvm::is_contained(Form.Mentions, &Part);
            }))
          Parts.push_back(Op->getRHS());
        return false;
      });
  for (const Access &A : R.accesses(Form))
    if (A.Writer && llvm::is_contained(Form.Payload, A.Source))
      Parts.push_back(A.Writer);
  return Parts;
}

/// The elements of \p Var that exist, if a clause or its type tells.
static std::optional<Interval> boundsOf(const Region &R, const Policy &Rules,
                                        const Variable &Var) {
  if (const auto Given = Rules.Arrays.Extents.find(&Var);
      Given != Rules.Arrays.Extents.end()) {
    Interval Hull{Given->second[0].Low, Given->second[0].High};
    for (const Axis &Each : Given->second)
      Hull = {R.Math.min(Hull.Low, Each.Low), R.Math.max(Hull.High, Each.High)};
    return Hull;
  }
  if (Var.Length && Var.Length->isKnown())
    return Interval{0, *Var.Length - 1};
  if (const auto *Fixed = R.Context->getAsConstantArrayType(Var.Type);
      Fixed && Var.From == Variable::Local)
    return Interval{0, Integer(R.Context->getConstantArrayElementCount(Fixed)) -
                           1};
  return std::nullopt;
}

/// Whether the kernel's text can test \p A's address before it reads.
static bool canBeBounded(const Region &R, const Access &A,
                         const Interval &Bounds) {
  return A.IsDirect && !A.IsWrite && A.Var->From == Variable::Captured &&
         A.Var->Alternates.empty() && !A.Var->Table &&
         A.Type.isTrivialType(*R.Context) && !A.Source->refersToBitField() &&
         isSpellable(Bounds.Low) && isSpellable(Bounds.High);
}

/// Whether \p A stays in memory that exists, or can be made to.
static bool confineRead(const Region &R, const Policy &Rules,
                        const Update &Form, const Access &A,
                        Accumulator &Result) {
  const std::optional<Interval> Bounds = boundsOf(R, Rules, *A.Var);
  if (Bounds && canBeBounded(R, A, *Bounds)) {
    Result.Bounded.emplace_back(&A, *Bounds);
    return true;
  }
  if (hasInnerGather(R, A))
    return false;
  // An array of unknown size is taken to hold its footprint, which covers any
  // subscript that is bounded, or the same in all iterations.
  const Interval Reach = intervalOf(R, A.Offset);
  if (!Bounds)
    return Reach.IsBounded ||
           (A.Loops.size() == R.Accesses[Form.Begin].Loops.size() &&
            !A.Offset.mentions([&](const Atom &Part) {
              return Part.Op == Atom::Data && !A.Loops.empty() &&
                     Poly(&Part).variesIn(A.Loops.back());
            }));
  const Poly Fits = R.Math.both(R.Math.atLeast(Reach.Low, Bounds->Low),
                                R.Math.atLeast(Bounds->High, Reach.High));
  if (Fits == 0 ||
      (!Reach.IsBounded && Reach.High.asConstant().value_or(0) >= INT32_MAX))
    return false;
  if (Fits != 1)
    Result.Checks.push_back(
        {Fits, A.Var->Spelling + " may be read where the loop wouldn't"});
  return true;
}

static std::optional<Obstacle> confineUpdate(const Region &R,
                                             const Policy &Rules,
                                             const Update &Form,
                                             Accumulator &Result) {
  const auto Blame = [&](const Hazard &Found) {
    return Obstacle{Obstacle::Speculation, Found.Loc,
                    "'" + Result.Target[0]->Var->Spelling + "'", Found.Effect};
  };
  llvm::SmallPtrSet<const Stmt *, 32> Inside;
  for (const Expr *Part : conditionalParts(R, Form)) {
    if (const auto Found = HazardFinder(R, /*IsHeader=*/false).find(Part))
      return Blame(*Found);
    anySubStmt(*Part, [&](const Stmt &S) {
      Inside.insert(&S);
      return false;
    });
  }
  const auto IsInside = [&](const Access &A) {
    return Inside.contains(A.Source) ||
           llvm::any_of(A.Calls, [&](const Expr *Call) {
             return Inside.contains(Call);
           });
  };
  for (const Access &A : R.accesses(Form)) {
    if (!IsInside(A) || A.PartOf == &Form || !isPickedByData(R, A, Form.Begin))
      continue;
    // `w[at[i]]` exists if the comparison has read it too.
    const bool IsRepeat =
        llvm::any_of(R.accesses(Form.Begin, A.Order), [&](const Access &Other) {
          return !IsInside(Other) && Other.hasSameTarget(A) &&
                 Other.Guard == R.Accesses[Form.Begin].Guard;
        });
    if (!IsRepeat && !confineRead(R, Rules, Form, A, Result))
      return Blame({A.Loc, "read outside an array"});
  }
  return std::nullopt;
}

std::optional<Obstacle> culoom::confineUpdates(Classification &Nests,
                                               Accumulator &Result) {
  for (const Update *Form : Result.Updates)
    if (std::optional<Obstacle> Found =
            confineUpdate(Nests.R, Nests.Rules, *Form, Result);
        Nests.forbidsSpeculation(Found))
      return Found;
  return std::nullopt;
}

std::optional<Obstacle> culoom::whyNotHoisted(const Region &R,
                                              const AccessGroup &Group,
                                              const Node &Top) {
  const std::vector<Poly> Given = conjuncts(Top.Guard);
  const auto IsUncertain = [&](const Access *A) {
    return llvm::any_of(conjuncts(A->Guard), [&](const Poly &Part) {
      return Part.dependsOnData() && !llvm::is_contained(Given, Part);
    });
  };
  if (!llvm::all_of(Group, IsUncertain))
    return std::nullopt;
  const Access &First = *Group[0];
  const std::optional<LentElement> Lent = lentElementOf(R, First);
  std::optional<Hazard> Found = HazardFinder(R, /*IsHeader=*/false)
                                    .find(Lent ? Lent->Argument : First.Source);
  if (!Found && First.Offset.dependsOnData())
    Found = {First.Loc, "read outside an array"};
  if (!Found)
    return std::nullopt;
  return Obstacle{Obstacle::Speculation, Found->Loc, "a condition",
                  Found->Effect};
}

/// After the first shared loop, an idle thread's accumulators hold no real
/// results. So no subscript or assertion may rest on them.
static bool areHarmless(const Region &R, const Kernel &K,
                        ArrayRef<Segment> Parts) {
  const unsigned Since = K.Shared[0].Source->End;
  return llvm::all_of(Parts, [&](const Segment &Part) {
    const Node &N = *Part.Source;
    if (Part.RunBy != Segment::Everyone || N.End <= Since)
      return true;
    if (!Part.Inner.empty())
      return areHarmless(R, K, Part.Inner);
    return !HazardFinder(R, /*IsHeader=*/false).find(N.Source) &&
           llvm::none_of(R.accesses(N), [&](const Access &A) {
             return isPickedByData(R, A, Since);
           });
  });
}

bool culoom::toleratesIdleThreads(const Region &R, const Kernel &K) {
  return areHarmless(R, K, K.Work.Segments) &&
         llvm::all_of(llvm::drop_begin(K.Shared), [](const SharedLoop &Each) {
           return llvm::none_of(
               Each.Promotions, [](const PromotedScalar &Kept) {
                 return Kept.Accesses[0]->Offset.dependsOnData();
               });
         });
}
