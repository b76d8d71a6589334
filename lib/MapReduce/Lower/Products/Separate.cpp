//===- Separate.cpp - A product, apart from a reduction over its outputs --===//
//
// Loop distribution, in which the stored element carries the value. Tiles
// combine nothing across outputs, so the reduction gets a loop of its own:
//
//   for (j ...) {                      for (j ...) { s = dot(q, k[j]); p[j] =
//   s; }
//     s = dot(q, k[j]);            ->  for (j ...) { s = p[j]; top = max(top,
//     s); } top = max(top, s); p[j] = s; }
//
//===----------------------------------------------------------------------===//

#include "Decompose/StatementText.h"
#include "Lower/Products/Products.h"
#include "Plan/Rematerialize.h"
#include "culoom/Syntax/Syntax.h"

using namespace clang;
using namespace culoom;

/// The scalar that \p Store copies to an element of its own for each iteration
/// of \p N, or null.
static const Variable *storedScalar(const Region &R, const Node &N,
                                    const Access &Store) {
  const auto *Copy = dyn_cast_or_null<BinaryOperator>(Store.Writer);
  const auto *Name =
      Copy && Copy->getOpcode() == BO_Assign
          ? dyn_cast<DeclRefExpr>(Copy->getRHS()->IgnoreParenImpCasts())
          : nullptr;
  if (!Name || !Store.IsDirect || Store.Guard != N.Repeats->Guard ||
      Store.Loops.back() != N.Repeats || !Store.Type->isArithmeticType() ||
      !R.Context->hasSameUnqualifiedType(Store.Type, Name->getType()) ||
      stepOf(Store, *N.Repeats).value_or(0).asConstant().value_or(0) == 0 ||
      !isMovable(R, *Store.Source, N, {&N}) ||
      llvm::any_of(R.accesses(N.Children[0]), [&](const Access &A) {
        return A.Source && hasSubStmt(*Store.Source, A.Source) &&
               (A.Var->IsArray ? &A != &Store
                               : isPrivateTo(*A.Var, N.Children[0]));
      }))
    return nullptr;
  const auto Found =
      std::ranges::find(R.Variables, Name->getDecl(), &Variable::Decl);
  return Found != R.Variables.end() && isPrivateTo(*Found, N.Children[0])
             ? &*Found
             : nullptr;
}

static bool separate(const Candidate &C, const Node &N, SourceRewriter &Text) {
  const Region &R = C.R;
  const Loop &L = *N.Repeats;
  const Node &Body = N.Children[0];
  if (!isa<ForStmt>(N.Source) || !L.Counter || !L.First ||
      !hasPureHeader(R, N) || !L.Inductions.empty() || L.Break ||
      !L.Continues.empty() || (L.Low + L.High).dependsOnData() ||
      N.Loops.empty() ||
      !holdsProduct(R, N, [&](const Poly &Left, const Poly &Right) {
        return !Left.variesIn(&L) && Right.variesIn(&L) &&
               llvm::any_of(N.Loops, [&](const Loop *Outer) {
                 return Left.variesIn(Outer) && !Right.variesIn(Outer);
               });
      }))
    return false;
  AccessGroup Stores;
  llvm::SmallPtrSet<const Variable *, 4> Reduced;
  for (const Access &A : R.accesses(Body))
    if (A.IsWrite && A.Var->IsArray)
      Stores.push_back(&A);
    else if (A.IsWrite && !isPrivateTo(*A.Var, Body))
      Reduced.insert(A.Var);
  const Variable *Value =
      Stores.size() == 1 ? storedScalar(R, N, *Stores[0]) : nullptr;
  const std::optional<std::string> Type =
      Value ? C.In.spell(Value->Type.getUnqualifiedType()) : std::nullopt;
  if (!Type || Reduced.empty() ||
      llvm::any_of(Reduced, std::mem_fn(&Variable::MayAlias)) ||
      llvm::any_of(ownAccesses(R, N),
                   [&](const Access *A) { return Reduced.contains(A->Var); }))
    return false;

  const unsigned LastWrite =
      writesOf(accessesTo(R, *Value, Body)).back()->Order;
  std::string Products, Reductions;
  for (const Node &Each : Body.statements()) {
    const bool Reduces = llvm::any_of(R.accesses(Each), [&](const Access &A) {
      return Reduced.contains(A.Var);
    });
    if (Reduces && (Each.Begin <= LastWrite || isa<DeclStmt>(Each.Source) ||
                    holdsLoop(Each) ||
                    llvm::any_of(R.accesses(Each), [&](const Access &A) {
                      return A.Var->IsArray ||
                             (A.Var != Value && !A.Var->InCall &&
                              isPrivateTo(*A.Var, Body));
                    })))
      return false;
    (Reduces ? Reductions : Products) +=
        C.In.Text.copyStatement(*Each.Source) + "\n";
  }
  if (Stores[0]->Order < LastWrite)
    return false;
  const std::string Header = C.In.Text.copy(
      {N.Source->getBeginLoc(), cast<ForStmt>(N.Source)->getRParenLoc()});
  const std::string Both =
      "{\n" + Header + " {\n" + Products + "}\n" + Header + " {\nconst " +
      *Type + " " + Value->Decl->getNameAsString() + " = " +
      C.In.copy(*Stores[0]->Source) + ";\n" + Reductions + "}\n}";
  Text.replace(N.Source->getSourceRange(), Both);
  return true;
}

std::optional<Replacement> culoom::separateReductions(const Candidate &C) {
  SourceRewriter Text = C.In.Text;
  bool IsAny = false;
  for (const Node &Each : loopsFrom(C.N).back()->Children[0].statements())
    IsAny |= Each.Repeats && Each.Children[0].Shape == Node::Block &&
             separate(C, Each, Text);
  if (!IsAny)
    return std::nullopt;
  return Replacement{copyStatements(*C.N.Source, C.In.Context, Text),
                     /*IsAlwaysRight=*/true};
}
