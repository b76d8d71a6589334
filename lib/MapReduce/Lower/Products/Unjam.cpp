//===- Unjam.cpp - Undoing the blocking of a product for registers --------===//
//
// The reverse of unroll-and-jam. The short loops over a small array become one
// loop around the body, and the array becomes a scalar:
//
//   float s[8];                                  for (r < 8) {
//   for (r < 8) s[r] = 0;                          float s = 0;
//   for (k) for (r < 8) s[r] += ...;         ->    for (k) s += ...;
//   for (r < 8) c[(top + r) * n + j] = s[r];       c[(top + r) * n + j] = s; }
//
//===----------------------------------------------------------------------===//

#include "Decompose/StatementText.h"
#include "Lower/Dependences/SourceValues.h"
#include "Lower/Products/Products.h"
#include "culoom/Syntax/Syntax.h"

using namespace clang;
using namespace culoom;

/// Lists the loops in \p N whose counters pick an element of \p Parts. Fails
/// unless all else is declarations, and loops around such statements.
static bool findJammed(const Region &R, const Node &N, const Variable &Parts,
                       Nest &Jammed) {
  const AccessGroup Own = accessesTo(R, Parts, N);
  if (isa<DeclStmt>(N.Source))
    return llvm::all_of(R.accesses(N), [&](const Access &A) {
      return A.Var == &Parts ? !A.Source
                             : !(A.IsWrite && !isPrivateTo(*A.Var, N)) &&
                                   !(A.IsWrite && A.Var->IsArray);
    });
  if (N.Repeats && !countsUp(N))
    return false;
  if (N.Repeats && !Own.empty() && Own[0]->Offset == Poly(N.Repeats->Index)) {
    Jammed.push_back(&N);
    return N.Repeats->Low == 0 && N.Repeats->Stride == 1 && !N.Repeats->Step &&
           N.Repeats->Bound && N.Repeats->High == Jammed[0]->Repeats->High &&
           N.Repeats->High.isKnown() &&
           !R.isLiveAfter(*N.Repeats->Counter, N) && !jumpsOut(N.Children[0]) &&
           llvm::all_of(Own, [&](const Access *A) {
             return A->Offset == Own[0]->Offset && A->IsDirect && A->isWhole();
           });
  }
  return (N.Repeats || N.Shape == Node::Block) &&
         llvm::all_of(N.Children, [&](const Node &Each) {
           return findJammed(R, Each, Parts, Jammed);
         });
}

/// Whether the iterations of the \p Jammed loops share nothing that they write.
/// Gives the stride that then must not be zero.
static std::optional<Poly> strideOfStores(const Region &R, const Node &Body,
                                          const Variable &Parts,
                                          const Nest &Jammed) {
  std::optional<Poly> Element, Stride;
  const Variable *Stored = nullptr;
  for (const Access &A : R.accesses(Body)) {
    const auto In =
        llvm::find_if(Jammed, [&](const Node *N) { return N->contains(A); });
    if (A.Var == &Parts || !isWrittenIn(R, *A.Var, Body) ||
        (In != Jammed.end() &&
         (isPrivateTo(*A.Var, **In) || A.Var == (*In)->Repeats->Counter)))
      continue;
    if (!A.Var->IsArray) {
      if (!isPrivateTo(*A.Var, Body) || (A.IsWrite && In != Jammed.end()))
        return std::nullopt;
      continue;
    }
    if (In == Jammed.end() || A.Loops.size() != Body.Loops.size() + 1 ||
        (Stored && Stored != A.Var))
      return std::nullopt;
    const Loop &L = *(*In)->Repeats;
    const Poly Own =
        R.Math.substitute(A.Offset, L.Index, Poly(Jammed[0]->Repeats->Index));
    if (Own.dependsOnData() || Element.value_or(Own) != Own)
      return std::nullopt;
    Stored = A.Var;
    Element = Own;
    Stride = stepOf(A, L);
  }
  return Stride;
}

static bool startsAtZero(const VarDecl &Array, const ASTContext &Context) {
  const auto *List = dyn_cast<InitListExpr>(Array.getInit()->IgnoreImplicit());
  return List && llvm::all_of(List->inits(), [&](const Expr *Each) {
           Expr::EvalResult Value;
           return isLiteralArithmetic(*Each) &&
                  !Each->getBeginLoc().isMacroID() &&
                  Each->EvaluateAsRValue(Value, Context) &&
                  (Value.Val.isInt() ? Value.Val.getInt().isZero()
                                     : Value.Val.getFloat().isPosZero());
         });
}

std::optional<Replacement> culoom::unjam(const Candidate &C) {
  const Region &R = C.R;
  const Node &Innermost = *loopsFrom(C.N).back(), &Body = Innermost.Children[0];
  const auto Parts = llvm::find_if(R.Variables, [&](const Variable &Var) {
    return Var.IsArray && Var.From == Variable::Local && !Var.InCall &&
           Var.DeclaredAt >= Body.Begin && Var.DeclaredAt < Body.End &&
           Var.Type->isConstantArrayType() &&
           R.Context->getAsArrayType(Var.Type)
               ->getElementType()
               ->isArithmeticType();
  });
  Nest Jammed;
  if (Parts == R.Variables.end() || Body.Shape != Node::Block ||
      !findJammed(R, Body, *Parts, Jammed) || Jammed.empty())
    return std::nullopt;
  const VarDecl &Declared = *Parts->Decl;
  const auto FollowsParts = [&](const Poly &Offset) {
    return variesIn(Offset, Jammed);
  };
  const bool IsProduct =
      llvm::any_of(R.accesses(Body), [&](const Access &Left) {
        return Left.Var != &*Parts && FollowsParts(Left.Offset) &&
               llvm::any_of(R.accesses(Body), [&](const Access &Right) {
                 return !FollowsParts(Right.Offset) &&
                        Right.Loops.size() > Body.Loops.size() &&
                        Right.Offset.variesIn(Right.Loops[Body.Loops.size()]) &&
                        Left.Offset.variesIn(Right.Loops[Body.Loops.size()]);
               });
      });
  const std::optional<Poly> Stride = strideOfStores(R, Body, *Parts, Jammed);
  const Loop &First = *Jammed[0]->Repeats;
  const std::optional<std::string> Type =
      C.In.spell(First.Counter->Type.getUnqualifiedType());
  if (!IsProduct || !Stride || Stride == 0 || !Stride->isKnown() || !Type ||
      (Declared.hasInit() && !startsAtZero(Declared, C.In.Context)) ||
      Declared.getTypeSourceInfo()->getTypeLoc().getAs<ArrayTypeLoc>().isNull())
    return std::nullopt;
  // Rows with no elements have a stride of zero, and no store.
  const std::optional<std::string> Apart = spellValue(
      R.Math.either(
          R.Math.negate(R.Math.equal(*Stride, 0)),
          Innermost.Repeats->Counter &&
                  (Innermost.Repeats->High - Innermost.Repeats->Low).isKnown()
              ? R.Math.atLeast(Innermost.Repeats->Low,
                               Innermost.Repeats->High + 1)
              : 0),
      C);
  const bool IsRead = llvm::any_of(R.accesses(Body), [&](const Access &A) {
    return !A.IsWrite && A.Var->From == Variable::Captured &&
           isWrittenIn(R, *A.Var, Body);
  });
  if (IsRead && !Apart)
    return std::nullopt;

  SourceRewriter Text = C.In.Text;
  const std::string Name = Declared.getNameAsString(),
                    Counter =
                        C.In.fresh(First.Counter->Decl->getNameAsString());
  Text.replace({Declared.getLocation(), Declared.getEndLoc()},
               Name + (Declared.hasInit() ? " = 0" : ""));
  llvm::SmallPtrSet<const Expr *, 8> Elements;
  for (const Access *A : accessesTo(R, *Parts, Body))
    if (A->Source && Elements.insert(A->Source).second)
      Text.replace(A->Source->getSourceRange(), Name);
  // Any other mention, as under `sizeof`, would change its meaning.
  size_t Mentions = 0;
  anySubStmt(*Body.Source, [&](const Stmt &S) {
    Mentions +=
        isa<DeclRefExpr>(S) && cast<DeclRefExpr>(S).getDecl() == &Declared;
    return false;
  });
  if (Mentions != Elements.size() || llvm::any_of(Elements, [&](const Expr *E) {
        return !isa<ArraySubscriptExpr>(E) || E->HasSideEffects(C.In.Context) ||
               !isa<DeclRefExpr>(cast<ArraySubscriptExpr>(E)
                                     ->getBase()
                                     ->IgnoreParenImpCasts());
      }))
    return std::nullopt;
  for (const Node *N : Jammed) {
    if (!R.Context->hasSameUnqualifiedType(N->Repeats->Counter->Type,
                                           First.Counter->Type))
      return std::nullopt;
    replaceStatement(
        *N->Source, C.In.Context, Text, [&, N](const SourceRewriter &Inner) {
          return "{\n[[maybe_unused]] const " + *Type + " " +
                 N->Repeats->Counter->Decl->getNameAsString() + " = " +
                 Counter + ";\n{\n" +
                 copyStatements(*N->Children[0].Source, C.In.Context, Inner) +
                 "}\n}";
        });
  }
  Replacement New{C.withBody(
      Innermost,
      headerFor(*Jammed[0], *Type, Counter, "0", C.In.copy(*First.Bound)) +
          " {\n" + copyStatements(*Body.Source, C.In.Context, Text) + "}\n")};
  if (IsRead) {
    New.Requires = *Apart;
    New.Otherwise = "the rows of a block are the same elements";
  }
  return New;
}
