//===- Probe.cpp - The part of a search that finds its exit ---------------===//

#include "Lower/Probe.h"
#include "Classify/Speculation.h"
#include "Decompose/StatementText.h"
#include "Emit/Emitter.h"
#include "Lower/Iterators.h"
#include "Plan/Rematerialize.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace culoom;

/// Whether each iteration writes \p Var before it reads it.
static bool isTemporary(const Variable &Var, const LoopTrial &Trial) {
  return !Var.IsArray &&
         llvm::all_of(Trial.Model->accesses(Trial.loop()),
                      [&](const Access &A) {
                        return A.Var != &Var || A.IsWrite ||
                               A.AssignedSince >= int(Trial.loop().Begin);
                      });
}

bool culoom::onlySearches(const LoopTrial &Trial) {
  const Region &R = *Trial.Model;
  return llvm::none_of(R.accesses(Trial.loop()),
                       [&](const Access &A) {
                         return A.IsWrite && !Trial.isOwn(*A.Var) &&
                                (A.Var->IsLiveOut ||
                                 !isTemporary(*A.Var, Trial));
                       }) &&
         !mayHaveHazard(R, R.Root.Children[0], /*IsWhole=*/true);
}

void culoom::allowUnused(const Stmt &Body, SourceRewriter &Text) {
  anySubStmt(Body, [&](const Stmt &S) {
    if (isa<CompoundStmt>(S))
      for (const Stmt *Each : S.children())
        if (isa<DeclStmt>(Each))
          allowUnusedIn(Text, *Each);
    return false;
  });
}

namespace {

class Slicer {
public:
  Slicer(const LoopTrial &Trial, ArrayRef<const Stmt *> Exits, Lowering &In)
      : Trial(Trial), R(*Trial.Model), Body(R.Root.Children[0]), Exits(Exits),
        In(In), Text(In.Text) {}

  std::optional<Probe> run(const Stmt &Loop, const std::string &OnExit);

private:
  /// Keeps the statements in \p N for which \p IsWanted holds, and those
  /// around.
  bool keep(const Node &N, llvm::function_ref<bool(const Node &)> IsWanted);
  void keepWritesOf(const Variable &Var);
  bool copyScalar(const Variable &Var);
  bool readsOldValues(const Access &Read);
  bool forwardElement(const Access &Read);
  bool confine(const Access &Read);
  void edit(const Node &N, const std::string &OnExit);

  const LoopTrial &Trial;
  const Region &R;
  const Node &Body;
  const ArrayRef<const Stmt *> Exits;
  Lowering &In;
  SourceRewriter Text;
  llvm::SmallSetVector<const Node *, 16> Kept;
  /// The variables that the probe has copies of, or of whose element it has
  /// one.
  llvm::SmallPtrSet<const Variable *, 4> Copied;
  Probe Result;
  std::string Elements;
};

} // namespace

bool Slicer::keep(const Node &N,
                  llvm::function_ref<bool(const Node &)> IsWanted) {
  bool IsKept = IsWanted(N);
  for (const Node &Child : N.Children)
    IsKept |= keep(Child, IsWanted);
  if (IsKept)
    Kept.insert(&N);
  return IsKept;
}

void Slicer::keepWritesOf(const Variable &Var) {
  keep(Body, [&](const Node &N) {
    return llvm::any_of(ownAccesses(R, N), [&](const Access *A) {
      return A->Var == &Var && (A->IsWrite || !A->Source);
    });
  });
}

/// Of the values that pass between iterations, a kernel can follow only sums.
bool Slicer::copyScalar(const Variable &Var) {
  if (!Copied.insert(&Var).second)
    return true;
  const bool IsTemporary = isTemporary(Var, Trial);
  const std::optional<std::string> Type =
      In.spell(Var.Type.getUnqualifiedType());
  const AccessGroup All = accessesTo(R, Var, R.Root);
  if (!Type || !Var.Type->isScalarType() || Var.IsNamedInCall ||
      !(IsTemporary || Trial.loop().inductionOf(&Var) ||
        llvm::all_of(writesOf(All), [&](const Access *A) {
          return !A->isIn(&Trial.loop()) ||
                 (A->PartOf && A->PartOf->Op == Update::Sum);
        })))
    return false;
  const std::string Name = In.fresh(Var.Name + "_probed");
  Result.Copies += "[[maybe_unused]] " + *Type + " " + Name + " = " +
                   (IsTemporary ? "{}" : Var.Spelling) + ";\n";
  anySubStmt(*R.Root.Source, [&](const Stmt &S) {
    const auto *E = dyn_cast<Expr>(&S);
    if (Var.Mentions.contains(E) ||
        (isa<DeclRefExpr>(S) && Var.Decl && variableIn(*E) == Var.Decl))
      Text.replace(S.getSourceRange(), Name);
    return false;
  });
  return true;
}

/// Whether \p Read gets the same value if no store of the loop's comes first.
bool Slicer::readsOldValues(const Access &Read) {
  DependenceAnalysis Deps(R);
  const Loop &L = Trial.loop();
  return llvm::all_of(
      writesOf(accessesTo(R, *Read.Var, Body)), [&](const Access *Write) {
        const DependenceResult Carried =
            Deps.mayDepend(*Write, Read, R.Root, {}, &L);
        const bool IsSame =
            Write->Offset == Read.Offset && Write->Loops == Read.Loops;
        if (Carried.IsPossible || (!Carried.Checks.empty() && !IsSame))
          return false;
        // An inner loop's next iteration could read what this one wrote.
        if (Write->Order > Read.Order &&
            (Read.Loops.size() == 1 ||
             (IsSame && Read.Loops.size() == 2 && Read.Loops[1]->Counter &&
              Read.Offset.strideOf(Read.Loops[1]->Index) == 1)))
          return true;
        const DependenceResult Within =
            Deps.mayDepend(*Write, Read, R.Root, &L, nullptr);
        return !Within.IsPossible && Within.Checks.empty();
      });
}

/// In `y[i] = f(x[i]); if (y[i] > limit) break;` a variable stands for `y[i]`.
bool Slicer::forwardElement(const Access &Read) {
  const AccessGroup All = accessesTo(R, *Read.Var, Body);
  const std::optional<Poly> Step = stepOf(Read, Trial.loop());
  if (!Step || Step->asConstant().value_or(0) == 0 || !Read.isWhole() ||
      !Read.Type->isArithmeticType() || !isa<ForStmt>(R.Root.Source) ||
      llvm::any_of(All, [&](const Access *A) {
        return !A->IsDirect || !A->hasSameTarget(Read) ||
               anySubStmt(*A->Source, [&](const Stmt &S) {
                 return llvm::any_of(
                     R.accesses(Body), [&](const Access &Other) {
                       return Other.Source == &S && &S != A->Source &&
                              Other.Var != Trial.loop().Counter &&
                              (Other.Var->IsArray || Other.Var->Writes);
                     });
               });
      }))
    return false;
  Copied.insert(Read.Var);
  const std::string Name = In.fresh(Read.Var->Name + "_probed");
  Elements += "auto " + Name + " = " + In.copy(*Read.Source) + ";\n";
  for (const Access *A : All)
    Text.replace(A->Source->getSourceRange(), Name);
  keepWritesOf(*Read.Var);
  return true;
}

/// After the exit, data may pick any element. A pointer's array and a
/// table's rows are inspected first, and a subscript into a container is kept
/// within its size.
bool Slicer::confine(const Access &Read) {
  const Variable &Array = *Read.Var;
  if (!Array.Table && !isPickedByData(R, Read, Trial.loop().Begin))
    return true;
  if (Array.Table ||
      (!Array.Length && !Read.IsPartial && Array.From == Variable::Captured))
    return In.D.Arrays.empty();
  const auto *Op = dyn_cast_or_null<CXXOperatorCallExpr>(Read.Source);
  const auto *Plain = dyn_cast_or_null<ArraySubscriptExpr>(Read.Source);
  for (const Expr *Part = Read.Source; isa_and_nonnull<MemberExpr>(Part);) {
    Part = cast<MemberExpr>(Part)->getBase()->IgnoreParenImpCasts();
    Op = dyn_cast<CXXOperatorCallExpr>(Part);
    Plain = dyn_cast<ArraySubscriptExpr>(Part);
  }
  if (!Read.IsDirect || Read.IsPartial ||
      !(Plain || (Op && Op->getOperator() == OO_Subscript)))
    return false;
  const Expr &Base = asWritten(Plain ? *Plain->getBase() : *Op->getArg(0)),
             &Index = Plain ? *Plain->getIdx() : *Op->getArg(1);
  if (elementOfRange(Base.getType()).isNull() || !isPure(Index) ||
      (Array.From == Variable::Captured && !Array.Mentions.contains(&Base)))
    return false;
  const std::string Length =
      lengthOfRange(parenthesized(In.copy(Base)), Base.getType());
  if (Array.From == Variable::Captured)
    Result.Conditions += " && " + Length + " > 0";
  Text.replace(Index.getSourceRange(), [&Index,
                                        Length](const SourceRewriter &Inner) {
    const std::string Own = "long(" + Inner.copy(Index.getSourceRange()) + ")";
    return "(" + Own + " >= 0 && " + Own + " < " + Length + " ? " + Own +
           " : 0)";
  });
  return true;
}

void Slicer::edit(const Node &N, const std::string &OnExit) {
  const bool IsExit = llvm::is_contained(Exits, N.Source);
  if (IsExit || !Kept.contains(&N))
    return replaceStatement(*N.Source, In.Context, Text,
                            [Own = IsExit ? "{\n" + OnExit + "}" : "{}"](
                                const SourceRewriter &) { return Own; });
  for (const Node &Child : N.Children)
    if (N.Shape == Node::Block && !Kept.contains(&Child) &&
        rangeWithSemicolon(*Child.Source, In.Context))
      Text.replace(*rangeWithSemicolon(*Child.Source, In.Context), "");
    else
      edit(Child, OnExit);
}

std::optional<Probe> Slicer::run(const Stmt &Loop, const std::string &OnExit) {
  allowUnused(*Body.Source, Text);
  unsigned Found = 0;
  keep(Body, [&](const Node &N) {
    const bool IsExit = llvm::is_contained(Exits, N.Source);
    Found += IsExit;
    return IsExit || isa<BreakStmt, ContinueStmt>(N.Source) ||
           (isa<SwitchStmt>(N.Source) &&
            anySubStmt(*N.Source, llvm::IsaPred<ContinueStmt>));
  });
  if (Found != Exits.size())
    return std::nullopt;
  for (const Induction &Each : Trial.loop().Inductions)
    if (llvm::any_of(R.accesses(Body.End, Trial.loop().End),
                     [&](const Access &A) { return A.Var == Each.Var; }) &&
        !copyScalar(*Each.Var))
      return std::nullopt;
  // A worklist: each statement that is kept needs what it names and reads.
  for (size_t Next = 0; Next < Kept.size(); ++Next) {
    const Node &N = *Kept[Next];
    if (llvm::is_contained(Exits, N.Source))
      continue;
    if (mayHaveHazard(R, N, /*IsWhole=*/false))
      return std::nullopt;
    // A type, a reference or a constant may be named with no access to it.
    for (const Node &Child : N.Children)
      if (const auto *Declared = dyn_cast<DeclStmt>(Child.Source);
          Declared && llvm::any_of(Declared->decls(), [&](const Decl *Each) {
            return !isa<VarDecl>(Each) ||
                   R.References.contains(cast<VarDecl>(Each)) ||
                   cast<VarDecl>(Each)->isUsableInConstantExpressions(
                       In.Context);
          }))
        Kept.insert(&Child);
    for (const Access *A : ownAccesses(R, N)) {
      const Variable &Var = *A->Var;
      if (Var.IsArray && !A->IsWrite && !confine(*A))
        return std::nullopt;
      if (!isWrittenIn(R, Var, Body) && !Trial.isOwn(Var))
        continue;
      if (Trial.isOwn(Var) || !Var.IsArray) {
        keepWritesOf(Var);
        if ((!Trial.isOwn(Var) && !copyScalar(Var)) ||
            (Var.IsArray && A->IsWrite &&
             isPickedByData(R, *A, Trial.loop().Begin)))
          return std::nullopt;
      } else if (!Copied.contains(&Var) &&
                 !(!A->IsWrite && readsOldValues(*A)) && !forwardElement(*A)) {
        return std::nullopt;
      }
    }
  }
  edit(Body, OnExit);
  Result.Body = Elements + copyStatements(*Body.Source, In.Context, Text);
  if (const auto *For = dyn_cast<ForStmt>(&Loop))
    Result.Step = Text.copy(For->getInc()->getSourceRange());
  return Result;
}

std::optional<Probe> culoom::sliceExits(const Stmt &Loop,
                                        const LoopTrial &Trial,
                                        ArrayRef<const Stmt *> Exits,
                                        const std::string &OnExit,
                                        Lowering &In) {
  return Slicer(Trial, Exits, In).run(Loop, OnExit);
}
