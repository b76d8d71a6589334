//===- Asserted.cpp - Reductions by functions -----------------------------===//
//
//   z = cuCaddf(z, a);        one of the toolkit's associative functions
//   v = f(v, x);  f(v, x);    what a `reduce` clause names, also as a method
//                             or as an operator
//   v = v + x;  v += x;       what a class's own body shows to be associative
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"
#include "culoom/Syntax/Syntax.h"

using namespace clang;
using namespace culoom;
using namespace culoom::reductions;

/// Whether the clause `reduce(Function: Accumulator)` is about \p Step.
static bool names(StringRef Function, std::string Accumulator,
                  const Operation &Step, const Expr &Target,
                  const ASTContext &Context) {
  // `ns::f<T>` names `f`, and `<<` names itself.
  StringRef Last =
      Function.starts_with("<") ? Function : Function.split('<').first.rtrim();
  if (Last.contains("::"))
    Last = Last.rsplit("::").second.ltrim();
  std::erase(Accumulator, ' ');
  return (Last == Step.Name || Function.str() + "=" == Step.Name) &&
         Accumulator == printExpression(Target, Context);
}

/// Whether the body of \p Call only has updates such as `x += other.x`. Each of
/// them is a reduction by itself, and can also be a histogram's or a scan's.
static bool updatesPlainMembers(const CallExpr &Call) {
  const Stmt *Body = Call.getDirectCallee()->getBody();
  return Body && !anySubStmt(*Body, [](const Stmt &S) {
           const auto *Inner = dyn_cast<CallExpr>(&S);
           const auto *Cast = dyn_cast<CastExpr>(&S);
           return isa<ArraySubscriptExpr, DeclStmt>(S) ||
                  (Inner && libraryName(*Inner).empty()) ||
                  (Cast && !Cast->path_empty());
         });
}

std::optional<Update> reductions::matchAsserted(const Expr &E,
                                                AssertedReductions Asserted,
                                                const ASTContext &Context) {
  const std::optional<Operation> Whole = operationIn(E, Context);
  if (!Whole)
    return std::nullopt;
  Update Form = startUpdate(E, *bareObject(Whole->Left));
  const QualType Type = Form.Target->getType();
  const bool Assigns = Whole->Infix == BO_Assign;
  const Expr &Applied = Assigns ? *bareObject(Whole->Right) : E;
  const std::optional<Operation> Step = operationIn(Applied, Context);
  if (!Step)
    return std::nullopt;
  const bool IsKnown =
      Step->IsLibrary && Assigns && Type->isRecordType() &&
      llvm::is_contained({"cuCadd", "cuCaddf", "cuCmul", "cuCmulf", "__hadd",
                          "__hadd2", "__hmul", "__hmax", "__hmin"},
                         Step->Name);
  const auto *Call = dyn_cast<CallExpr>(&Applied);
  const auto *Store = dyn_cast<CallExpr>(&E);
  Form.Commutes =
      Call && !(Assigns && !(Store && Store->getDirectCallee()->isTrivial())) &&
      (Assigns || !updatesPlainMembers(*Call)) &&
      isMemberwise(*Call, Type, /*IsInPlace=*/!Assigns, Context);
  if (!IsKnown && !Form.Commutes &&
      llvm::none_of(Asserted, [&](const auto &Each) {
        return names(Each.first, Each.second, *Step, *Form.Target, Context);
      }))
    return std::nullopt;

  const Expr *Left = bareObject(Step->Left), *Right = bareObject(Step->Right);
  const bool Leads = areAlike(Left, Form.Target);
  if (Leads == areAlike(Right, Form.Target))
    return std::nullopt;
  Form.Op = Update::Custom;
  Form.Mentions.push_back(Leads ? Left : Right);
  Form.Candidate = Leads ? Right : Left;
  if (anySubStmt(*Form.Candidate, [&](const Stmt &Part) {
        return isa<Expr>(Part) && areAlike(cast<Expr>(&Part), Form.Target);
      }))
    Form.Flaw = "what is added to it depends on it";
  // Two partial results are merged by passing the second as the operand.
  const auto HasTargetType = [&](QualType Other) {
    return Context.hasSameUnqualifiedType(Other.getNonReferenceType(), Type);
  };
  if (Call ? !llvm::all_of(Call->getDirectCallee()->parameters(),
                           [&](const ParmVarDecl *Each) {
                             return HasTargetType(Each->getType());
                           })
           : !HasTargetType(Form.Candidate->getType()))
    Form.Flaw = "the operation doesn't take two values of its type";
  // Without a clause, a flaw only means that the statement is no reduction.
  if (Form.Commutes &&
      (!Form.Flaw.empty() || !HasTargetType(Form.Candidate->getType())))
    return std::nullopt;
  return Form;
}
