//===- Algorithms.cpp - The standard algorithms, as loops -----------------===//
//
//   total = std::accumulate(x.begin(), x.end(), 0.0) / n;
//
// becomes
//
//   auto accumulate_sum = 0.0;
//   for (long i = 0; i < long(x.size()); ++i)
//     accumulate_sum = accumulate_sum + x[i];
//   total = accumulate_sum / n;
//
//===----------------------------------------------------------------------===//

#include "Lower/Algorithms/Algorithms.h"
#include "Lower/Algorithms/AlgorithmLoops.h"
#include "Lower/Callables.h"
#include "Lower/Hoist.h"
#include "Lower/Steps.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ParentMap.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace culoom;

/// The name of the function in `std`, or of the object in `std::ranges`, that
/// \p Call calls.
static StringRef standardName(const CallExpr &Call) {
  const auto *Op = dyn_cast<CXXOperatorCallExpr>(&Call);
  const NamedDecl *Named = Call.getDirectCallee();
  if (Op)
    Named = Op->getOperator() == OO_Call ? variableIn(*Op->getArg(0)) : nullptr;
  if (!Named || !Named->getIdentifier() || !isLibrary(*Named) ||
      isa<CXXMethodDecl>(Named) || outermostNamespace(*Named) != "std")
    return "";
  // `std::min` takes two values, and `std::ranges::min` may too.
  if (llvm::is_contained({"min", "max"}, Named->getName()) &&
      (!Op || !matchArguments(Call, findAlgorithm("min")->Signatures) ||
       Op->getArg(1)->getType()->isPointerType()))
    return "";
  return Named->getName();
}

bool culoom::isAlgorithm(const CallExpr &Call) {
  return findAlgorithm(standardName(Call));
}

static bool hasPureCallables(const Arguments &Given) {
  return llvm::all_of(Given, [](const auto &Each) {
    if (!StringRef("fgp").contains(Each.first))
      return isPure(*Each.second);
    const FunctionDecl *Callee = functionOf(*Each.second);
    return !Callee || isLibrary(*Callee) ||
           (Callee->getBody() && isPure(*Callee->getBody()));
  });
}

/// The `*` that is applied to \p Call in \p In, if any, and whether only the
/// element's value is read.
static std::pair<const Stmt *, bool> dereferenceOf(const CallExpr &Call,
                                                   const Stmt &In) {
  const ParentMap Parents(const_cast<Stmt *>(&In));
  const auto UserOf = [&](const Stmt *S) {
    do
      S = Parents.getParent(S);
    while (isa_and_nonnull<ParenExpr, MaterializeTemporaryExpr>(S) ||
           (isa_and_nonnull<ImplicitCastExpr>(S) &&
            cast<CastExpr>(S)->getCastKind() == CK_NoOp));
    return S;
  };
  const Stmt *User = UserOf(&Call);
  const auto *Plain = dyn_cast_or_null<UnaryOperator>(User);
  const auto *Overloaded = dyn_cast_or_null<CXXOperatorCallExpr>(User);
  if (!((Plain && Plain->getOpcode() == UO_Deref) ||
        (Overloaded && Overloaded->getOperator() == OO_Star &&
         Overloaded->getNumArgs() == 1)))
    return {nullptr, false};
  const auto *Load = dyn_cast_or_null<ImplicitCastExpr>(UserOf(User));
  return {User, Load && Load->getCastKind() == CK_LValueToRValue};
}

/// The statements of the call \p Found in \p S, or nothing if it stays.
static std::string expand(const HoistableCall &Found, const Stmt &S,
                          Lowering &In) {
  const CallExpr &Call = *Found.Call;
  const Algorithm *Known = findAlgorithm(standardName(Call));
  std::optional<Arguments> Given =
      Known ? matchArguments(Call, Known->Signatures) : std::nullopt;
  if (!Given ||
      (Found.PassesReads && !(Known->OnlyReads && hasPureCallables(*Given))))
    return "";
  AlgorithmCall A(In, Call, Known->Name.str(), std::move(*Given));
  const auto [Dereference, IsLoaded] = dereferenceOf(Call, S);
  A.NeedsOnlyElement = IsLoaded;
  Known->Write(A);
  if (A.HasFailed || (A.Value.empty() && !Found.IsAlone) ||
      (A.HasEagerSetup && !Found.Guards.empty()))
    return "";

  std::string Loops = A.Loops;
  for (const auto &[Test, Outcome] : llvm::reverse(Found.Guards))
    Loops = (Outcome ? "if (" : "if (!") + parenthesized(In.copy(*Test)) +
            ") {\n" + Loops + "}\n";
  // Inlining drops a lambda from the region. One that a clause names stays.
  if (A.Clauses.empty())
    Loops.insert(0, A.Lambdas);
  else
    A.Setup += A.Lambdas;
  // `*std::max_element(...)` needs no iterator.
  if (Dereference && !A.Element.empty())
    In.Text.replace(Dereference->getSourceRange(), A.Element);
  else if (!Found.IsAlone)
    In.Text.replace(Call.getSourceRange(), A.Value);
  if (!In.isLoneStatement(S)) {
    In.Clauses += A.Clauses;
    return A.Setup + Loops + A.Finish;
  }
  // Only the callable of `for_each` makes accesses that `independent` could
  // mean.
  return A.Setup +
         In.underDirective("{\n" + Loops + "}", A.Clauses,
                           A.Name.starts_with("for_each") ||
                               !In.D.find(Clause::Independent)) +
         A.Finish;
}

bool culoom::lowerAlgorithms(Lowering &In) {
  const Clause *Asserted = In.D.find(Clause::Independent);
  bool IsChanged = false;
  hoistIn(In.At.Body, In.isLoneStatement(*In.At.Body), In.Text, In.Context,
          [&](const Stmt &S, bool InLoop, bool &IsUsedUp) {
            std::string Before;
            // A bare `independent` would come to mean the algorithm's loop.
            if (Asserted && Asserted->Arguments.empty() && !InLoop &&
                !In.isLoneStatement(S))
              return Before;
            for (const HoistableCall &Each : hoistableCalls(S))
              if (const std::string Own = expand(Each, S, In); !Own.empty()) {
                Before += Own;
                IsUsedUp = Each.IsAlone;
              }
            IsChanged |= !Before.empty();
            return Before;
          });
  return IsChanged;
}

static std::optional<Message> whyStays(const CallExpr &Call) {
  const std::string Name = standardName(Call).str();
  const auto Say = [&](const std::string &What, const char *Advice) {
    return Message{Diag::NotLowered,
                   Call.getBeginLoc(),
                   {"'std::" + Name + "'" + What, Advice}};
  };
  if (llvm::is_contained({"sort", "stable_sort", "partial_sort", "nth_element"},
                         Name))
    return Say(", which is no loop over the elements",
               "call thrust::sort, from <thrust/sort.h>, on a "
               "thrust::device_vector; for a few values in one iteration, "
               "write an insertion sort");
  const Algorithm *Known = findAlgorithm(Name);
  if (!Known)
    return std::nullopt;
  if (!matchArguments(Call, Known->Signatures))
    return Say(" on these iterators",
               "keep the elements in a vector, an array or a span, and store "
               "through its iterators or std::back_inserter");
  if (Name.starts_with("unique"))
    return Say(" with a predicate or on a class, which compares with the last "
               "element that it kept",
               "if equality is transitive, write the loop: 'if (i == 0 || "
               "!(x[i - 1] == x[i])) y[n++] = x[i]'");
  return Say(" in this place",
             "call it in a statement of its own in the region, on named "
             "containers, and assign its result to a variable");
}

std::optional<Message> culoom::whyNotLowered(const Directive &D,
                                             SourceLocation Refused) {
  const SourceManager &Sources =
      D.Sites[0].Function->getASTContext().getSourceManager();
  std::optional<Message> Found;
  for (const Site &At : D.Sites)
    if (anySubStmt(*At.Body, [&](const Stmt &S) {
          const auto *Call = dyn_cast<CallExpr>(&S);
          return Call &&
                 (Refused.isInvalid() ||
                  Sources.isPointWithin(Refused, S.getBeginLoc(),
                                        S.getEndLoc())) &&
                 (Found = whyStays(*Call));
        }))
      return Found;
  return std::nullopt;
}

Message culoom::blameFold(const Directive &D, Message Refusal) {
  static constexpr std::pair<const char *, const char *> Regrouping[] = {
      {"accumulate", "reduce"},
      {"inner_product", "transform_reduce"},
      {"partial_sum", "inclusive_scan"}};
  for (const auto &[Ordered, Unordered] : Regrouping)
    if (D.IsGenerated && Refusal.Id == Diag::CarriedScalar &&
        StringRef(Refusal.Arguments[0])
            .starts_with(std::string(Ordered) + "_sum"))
      return {Diag::OrderedFold, Refusal.Loc, {Ordered, Unordered}};
  return Refusal;
}
