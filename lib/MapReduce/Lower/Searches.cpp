//===- Searches.cpp - Loops that are left early ---------------------------===//
//
// Kernels fast-forward the loop to the iteration that leaves it, and the host
// runs that iteration as it is written. So `break`, `return`, `goto` and
// `throw` need no translation, and the way out may hold any code.
//
//   for (i = 0; i < n; ++i) {
//     while (search.next(i, 1, n)) {            chunks of growing size
//       first = i, end = stop = search.end();
//       if (culoom::inParallel()) {
//         for (i = first; i < end; ++i)         the probe
//           if (x[i] == 0) stop = min(stop, i);
//         for (i = first; i < stop; ++i)        the effects
//           y[i] = 1 / x[i];
//       } else stop = first;                    a check failed: skip nothing
//       i = search.reach(stop);
//     }
//     if (!(i < n)) break;
//     if (x[i] == 0) return i;
//     y[i] = 1 / x[i];
//   }
//
//===----------------------------------------------------------------------===//

#include "Decompose/StatementText.h"
#include "Decompose/Subregions.h"
#include "Lower/Hoist.h"
#include "Lower/Probe.h"
#include "Lower/Steps.h"
#include "Plan/Nest.h"
#include "culoom/Syntax/Control.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace culoom;

/// The body of an iteration that takes none of the \p Exits. Without their
/// tests its accesses are unconditional.
static std::string withoutExits(const Stmt &Body, ArrayRef<const Stmt *> Exits,
                                const Lowering &In) {
  SourceRewriter Text = In.Text;
  allowUnused(Body, Text);
  const auto IsExit = [&](const Stmt *S) {
    return llvm::is_contained(Exits, S);
  };
  for (const Stmt *Each : Exits)
    replaceStatement(*Each, In.Context, Text,
                     [](const SourceRewriter &) { return "{}"; });
  anySubStmt(Body, [&](const Stmt &S) {
    const auto *If = dyn_cast<IfStmt>(&S);
    if (If && !If->getInit() && !If->getConditionVariable() &&
        isPure(*If->getCond()) &&
        (IsExit(If->getThen()) || IsExit(If->getElse())))
      replaceStatement(
          S, In.Context, Text,
          [&, Arm = IsExit(If->getThen()) ? If->getElse() : If->getThen()](
              const SourceRewriter &Inner) {
            return "{" +
                   (Arm ? "\n" + copyStatements(*Arm, In.Context, Inner) : "") +
                   "}";
          });
    return false;
  });
  return copyStatements(Body, In.Context, Text);
}

static bool lowerSearch(const Stmt &Loop, Lowering &In) {
  const std::vector<const Stmt *> Exits = exitsOf(Loop);
  const Stmt &Body = *bodyOfLoop(Loop);
  if (Exits.empty() || Exits[0] == &Body)
    return false;
  const std::optional<LoopTrial> Trial = tryLoop(Loop, In, Exits);
  if (!Trial || !Trial->IsKernel)
    return false;
  const Region &R = *Trial->Model;
  const bool IsNested = R.Loops.size() > 1;
  // Among a region's other statements, a short search is better left in order.
  if (&Loop != In.At.Body && !IsNested &&
      constantTrips(R, Trial->loop()).value_or(ShortLoop + 1) <= ShortLoop)
    return false;
  const std::optional<CountedHeader> Header = headerOf(Loop, *Trial, In);
  if (!Header)
    return false;
  const std::string &Counter = Header->Counter, &Type = Header->Type;
  const std::string Search = In.fresh("search"),
                    First = In.fresh(Counter + "_from"),
                    End = In.fresh(Counter + "_to"),
                    Stop = In.fresh(Counter + "_stop"),
                    Before = Header->Falls ? " > " : " < ";
  const std::optional<Probe> Slice =
      sliceExits(Loop, *Trial, Exits,
                 "if (" + Counter + Before + Stop + ")\n" + Stop + " = " +
                     Counter + ";\ncontinue;\n",
                 In);
  if (!Slice)
    return false;

  const std::string Tag = tagFor(Loop.getBeginLoc());
  const auto Kernel = [&](const std::string &Test, const std::string &Step,
                          const std::string &Statements) {
    return Tag + "for (" + Type + " " + Counter + " = " + First + "; " + Test +
           "; " + untagged(Step) + ") {\n" + Header->Prologue + Statements +
           "}\n";
  };
  std::string Kernels =
      Slice->Copies + Kernel(Counter + Before + End,
                             Slice->Step.empty() ? Header->Step : Slice->Step,
                             Slice->Body);
  if (!onlySearches(*Trial))
    Kernels += Kernel(Counter + Before + "(" + Stop + Before + End + " ? " +
                          Stop + " : " + End + ")",
                      Header->Step, withoutExits(Body, Exits, In));
  In.UsesRuntime = true;
  In.replaceByBlock(
      Loop, "culoom::Search " + Search +
                (IsNested ? "(culoom::Search::FewTrips)" : "") + ";\n" + Tag +
                "for (" + Header->Init + " " + Header->Test + "; " +
                Header->Step + ") {\n" + "while (" + Search + ".next(" +
                Counter + ", " + Header->Stride + ", " + Header->Limit + ")" +
                Slice->Conditions + ") {\n" + "const " + Type + " " + First +
                " = " + Counter + ", " + End + " = " + Search + ".end(" +
                First + ");\n" + Type + " " + Stop + " = " + End + ";\n" +
                "if (culoom::inParallel()) {\n" + Kernels + "} else {\n" +
                Stop + " = " + First + ";\n}\n" + Counter + " = " + Search +
                ".reach(" + Stop + ");\n}\n" + "if (!(" + Header->Test +
                "))\nbreak;\n" + Header->Prologue +
                copyStatements(Body, In.Context, In.Text) + "}");
  return true;
}

bool culoom::lowerSearches(Lowering &In) {
  return forEachHostLoop(
      In, [](const Stmt &S) { return bodyOfLoop(S) && !exitsOf(S).empty(); },
      [&](const Stmt &Loop) { return lowerSearch(Loop, In); });
}

bool culoom::isScaffolding(const Stmt &Loop) {
  const std::optional<LoopParts> Parts =
      isa<ForStmt>(Loop) ? std::nullopt : partsOf(Loop);
  return Parts && anySubStmt(*Parts->Test, [](const Stmt &S) {
           const auto *Call = dyn_cast<CallExpr>(&S);
           return Call && Call->getDirectCallee() &&
                  outermostNamespace(*Call->getDirectCallee()) == "culoom";
         });
}

bool culoom::isSearch(const Stmt &Loop) {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(bodyOfLoop(Loop));
  return Block && isa_and_nonnull<WhileStmt>(Block->body_front()) &&
         isScaffolding(*Block->body_front());
}
