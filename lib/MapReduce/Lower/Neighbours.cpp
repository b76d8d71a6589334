//===- Neighbours.cpp - Making the loops of algorithms fusible ------------===//
//
// Two things keep such loops apart. A statement that takes one loop's result
// stands between them, and each loop runs to the size of its own container. So
// this sinks those statements, and versions the block on the sizes:
//
//   for (i < x.size()) y[i] = ...;       if (y.size() == x.size()) {
//   for (i < y.size()) sum += y[i];        for (i < x.size()) y[i] = ...;
//   total = sum;                           for (i < x.size()) sum += y[i];
//   for (i < x.size()) ...                 for (i < x.size()) ...
//                                          total = sum;
//                                        } else { the block as it was }
//
//===----------------------------------------------------------------------===//

#include "Decompose/StatementText.h"
#include "Lower/LoopTrial.h"
#include "Lower/Steps.h"
#include "Plan/Nest.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

/// Whether the order of two statements shows in a scalar. Names stand for the
/// variables, since a moved declaration must not hide one either.
static bool shareScalars(const Region &R, const Node &First,
                         const Node &Second) {
  const auto IsOuter = [](const Access &A, const Node &In) {
    return !A.Var->IsArray && !A.Var->InCall &&
           !(In.Repeats && A.Var->From == Variable::Local &&
             A.Var->DeclaredAt >= In.Begin);
  };
  const auto Changes = [](const Access &A) { return A.IsWrite || !A.Source; };
  for (const Access &A : R.accesses(First))
    for (const Access &B : R.accesses(Second))
      if (IsOuter(A, First) && IsOuter(B, Second) &&
          A.Var->Spelling == B.Var->Spelling && (Changes(A) || Changes(B)))
        return true;
  return false;
}

/// Whether \p N only computes with scalars that nothing else leads to.
static bool maySink(const Region &R, const Node &N) {
  return !anySubStmt(*N.Source, llvm::IsaPred<ForStmt, WhileStmt, DoStmt,
                                              CXXForRangeStmt, LambdaExpr>) &&
         llvm::none_of(R.accesses(N), [](const Access &A) {
           return A.Var->IsArray || A.Var->MayAlias ||
                  A.Var->Type->isPointerType();
         });
}

/// Whether \p N is a loop from 0 up to a container's size.
static bool runsOverContainer(const Node &N) {
  const Loop *L = N.Repeats;
  return L && L->Counter && L->Bound && L->Low == 0 &&
         L->Comparison == Loop::Below && isPure(*L->Bound) &&
         !anySubStmt(*L->Bound,
                     [](const Stmt &S) {
                       return isa<MemberExpr>(S) &&
                              cast<MemberExpr>(S).isArrow() &&
                              !cast<MemberExpr>(S).isImplicitAccess();
                     }) &&
         !L->High.mentions([](const Atom &A) {
           return A.Op != Atom::Wrap &&
                  !(A.Var && StringRef(A.Var->Spelling).ends_with(".size()"));
         }) &&
         !L->High.asConstant();
}

bool culoom::joinNeighbours(Lowering &In) {
  const std::unique_ptr<Region> Model =
      In.D.IsGenerated && isa<CompoundStmt>(In.At.Body)
          ? tryModel(*In.At.Body, In)
          : nullptr;
  if (!Model)
    return false;
  const Region &R = *Model;
  const Node *Block = &R.Root;
  while (Block->Shape == Node::Block && Block->Children.size() == 1)
    Block = Block->Children.data();
  if (Block->Shape != Node::Block)
    return false;

  std::vector<const Node *> Order, Run, Sunk;
  std::vector<std::string> Tests;
  SourceRewriter Aligned = In.Text;
  for (const Node &N : Block->Children) {
    const auto Conflicts = [&](const Node *Other) {
      return shareScalars(R, *Other, N);
    };
    const bool Depends =
        llvm::any_of(llvm::concat<const Node *>(Run, Sunk), Conflicts);
    if (maySink(R, N)) {
      (Depends ? Sunk : Order).push_back(&N);
      continue;
    }
    const bool IsAlike = N.Repeats && N.Repeats->Counter && !Run.empty() &&
                         N.Repeats->High == Run[0]->Repeats->High;
    if (Depends ||
        !(IsAlike || (!Run.empty() && runsOverContainer(N) &&
                      runsOverContainer(*Run[0]))) ||
        llvm::none_of(Run, [&](const Node *Other) {
          return shareArrays(R, *Other, N);
        })) {
      llvm::append_range(Order, std::exchange(Sunk, {}));
      Run.clear();
    } else if (!IsAlike) {
      const Expr &Own = *N.Repeats->Bound, &First = *Run[0]->Repeats->Bound;
      if (const std::string Test =
              untagged(In.copy(Own) + " == " + In.copy(First));
          !llvm::is_contained(Tests, Test))
        Tests.push_back(Test);
      Aligned.replace(Own.getSourceRange(), In.copy(First));
    }
    Order.push_back(&N);
    if (N.Repeats && N.Repeats->Counter)
      Run.push_back(&N);
  }
  llvm::append_range(Order, Sunk);
  if (Tests.empty() && llvm::is_sorted(Order))
    return false;

  std::string Text;
  for (const Node *N : Order) {
    const std::string Own = copyStatements(*N->Source, In.Context, Aligned);
    Text += N->Shape == Node::Block ? "{\n" + Own + "}\n" : Own;
  }
  if (!Tests.empty())
    Text = "if (" + llvm::join(Tests, " && ") + ") {\n" + Text + "} else {\n" +
           copyStatements(*Block->Source, In.Context, In.Text) + "}";
  In.replaceByBlock(*Block->Source, Text);
  return true;
}
