//===- InOrder.cpp - The text of the in-order path ------------------------===//

#include "InOrder.h"
#include "Deferred.h"
#include "Kernel/Memory.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include <set>

using namespace clang;
using namespace culoom;

namespace {

/// A loop under `independent` that runs in parallel.
struct AssertedLoop {
  const Stmt *Source;
  std::string Counter;
  /// The arrays that it writes, without those whose dependences the kernel
  /// removes.
  llvm::SetVector<const Variable *> Arrays;
};

} // namespace

/// Whether \p K reduces or privatizes what the iterations of \p N write in \p
/// A. Such iterations may touch one element, whatever the clause says.
static bool removesDependence(const Kernel &K, const Node *N, const Access &A) {
  const auto Holds = [&](ArrayRef<Accumulator> Accumulators) {
    return isAccumulated(A, Accumulators) ||
           llvm::any_of(Accumulators, [&](const Accumulator &Each) {
             return Each.Target[0]->Var == A.Var && !Each.Target[0]->PartOf;
           });
  };
  return Holds(K.Totals) ||
         llvm::any_of(K.Memory.Histograms,
                      [&](const Histogram &Each) {
                        return Each.Accesses[0]->Var == A.Var;
                      }) ||
         llvm::any_of(K.Memory.PrivateArrays,
                      [&](const PrivateArray &Each) {
                        return Each.Var == A.Var &&
                               Each.Holds != PrivateArray::Cached;
                      }) ||
         llvm::any_of(K.Shared, [&](const SharedLoop &Each) {
           return (llvm::is_contained(Each.Loops, N) &&
                   Holds(Each.Accumulators)) ||
                  (Each.Nested && removesDependence(*Each.Nested, N, A));
         });
}

/// Inner loops come first, so that their edits nest.
static SmallVector<AssertedLoop, 2> assertedLoops(const Plan &P) {
  llvm::MapVector<const Stmt *, AssertedLoop> Found;
  for (const Kernel &K : P.kernels()) {
    for (const Node *N : K.parallelLoops()) {
      const Loop &L = *N->Repeats;
      if (!P.Rules.isIndependent(*N))
        continue;
      std::vector<const Stmt *> Sources{L.Source};
      const size_t Depth = N->Loops.size() - K.Source->Loops.size();
      if (const NestEdits *Own = K.Source->Restructured; Own && Own->Fuses)
        for (const auto &Fused : Own->Fuses->Nests)
          if (Depth < Fused.size())
            Sources.push_back(Fused[Depth]);
      for (const Stmt *Source : Sources) {
        AssertedLoop &Own = Found[Source];
        Own.Source = Source;
        Own.Counter = L.Counter->Spelling;
        for (const Access &A : P.Model->accesses(L))
          if (A.IsWrite && !removesDependence(K, N, A))
            Own.Arrays.insert(A.Var);
      }
    }
  }
  auto Sorted = llvm::to_vector(llvm::make_second_range(Found));
  llvm::sort(Sorted, [&](const AssertedLoop &Left, const AssertedLoop &Right) {
    return P.Model->Context->getSourceManager().isBeforeInTranslationUnit(
        Right.Source->getBeginLoc(), Left.Source->getBeginLoc());
  });
  return Sorted;
}

static const Stmt &bodyOf(const Stmt &Loop) {
  const auto *For = dyn_cast<ForStmt>(&Loop);
  return For ? *For->getBody() : *cast<CXXForRangeStmt>(Loop).getBody();
}

namespace {

/// Instruments the accesses that a clause speaks for, so that the runtime sees
/// each address.
class Instrumenter {
public:
  Instrumenter(const Emitter &Out, SourceRewriter &Text, ResultsWriter &Results)
      : Out(Out), Text(Text), Results(Results) {
    for (const Access &A : Out.R.accesses(Out.R.Root))
      if (A.Var->IsArray && A.Source && A.Calls.empty() &&
          (A.IsDirect || A.Source->isLValue()) &&
          !A.Source->refersToBitField()) {
        auto &[Var, Writes] = Places[A.Source];
        Var = A.Var;
        Writes |= A.IsWrite;
      }
  }

  /// Returns the parameter that receives the addresses, or nothing if no access
  /// is instrumented.
  std::string run() {
    for (const ArrayUse &Use : Out.P.Data.Arrays)
      if (Use.HasExtent)
        watch(Use, *Out.R.Root.Source, "");
    std::vector<std::pair<const Stmt *, std::string>> Loops;
    for (const AssertedLoop &Each : assertedLoops(Out.P)) {
      std::vector<std::string> Numbers;
      for (const ArrayUse &Use : Out.P.Data.Arrays)
        if (Each.Arrays.contains(Use.Var))
          if (auto Number = watch(Use, bodyOf(*Each.Source),
                                  ", " + culoom::quoted(Each.Counter)))
            Numbers.push_back(*Number);
      if (!Numbers.empty())
        Loops.emplace_back(Each.Source,
                           "(" + llvm::join(Numbers, ", ") + ");\n");
    }
    for (const auto &[Loop, Numbers] : Loops) {
      const Stmt &Body = bodyOf(*Loop);
      Text.replace(Body.getSourceRange(),
                   [&Body, Start = Watch + ".nextTrip" +
                                   Numbers](const SourceRewriter &Inner) {
                     return "{\n" + Start + Inner.copyBody(Body) + "}";
                   });
      // The loop's own semicolon, if it has one, stays behind.
      Text.surround(
          Loop->getSourceRange(), "do {\n" + Watch + ".startLoop" + Numbers,
          needsSemicolon(*Loop) ? "\n} while (false)" : "\n} while (false);");
    }
    return Watch.empty() ? "" : "culoom::Watch " + Watch;
  }

private:
  /// Instruments the accesses to \p Use within \p Scope. Returns the number by
  /// which the runtime knows them, if there are any.
  std::optional<std::string> watch(const ArrayUse &Use, const Stmt &Scope,
                                   const std::string &More) {
    std::string Number = std::to_string(Results.watchedCount());
    bool Any = false;
    if (Use.Var->Alternates.empty() && !Use.Touched.Unbounded)
      anySubStmt(Scope, [&](const Stmt &S) {
        const auto *Place = Places.find(dyn_cast<Expr>(&S));
        if (Place == Places.end() || Place->second.first != Use.Var)
          return false;
        Any = true;
        Watch = Watch.empty() ? Out.Struct.fresh("watch") : Watch;
        Text.surround(S.getSourceRange(),
                      Watch + (Place->second.second ? ".write(" : ".read(") +
                          Number + ", ",
                      ")");
        return false;
      });
    if (!Any)
      return std::nullopt;
    Results.addWatched(Use.Var->Name + More);
    return Number;
  }

  const Emitter &Out;
  SourceRewriter &Text;
  ResultsWriter &Results;
  /// The expressions in the region's own text that name an element, each with
  /// its array and whether it writes.
  llvm::MapVector<const Expr *, std::pair<const Variable *, bool>> Places;
  std::string Watch;
};

} // namespace

/// Moves the arrays that kernels privatize out of the one thread's frame, which
/// they may not fit. Returns the statements that reserve the memory.
static std::string reservePrivateArrays(const Emitter &Out,
                                        SourceRewriter &Text) {
  std::string Reservations;
  llvm::SmallPtrSet<const VarDecl *, 4> Done;
  for (const Kernel &K : Out.P.kernels()) {
    std::vector<std::string> Sizes;
    for (const PrivateArray &Each : K.Memory.PrivateArrays) {
      if (Each.Holds != PrivateArray::Cached)
        Sizes.push_back(privateBytes(Out, Each));
      if (Each.Holds != PrivateArray::Declared ||
          !Done.insert(Each.Var->Decl).second)
        continue;
      const std::string Field = Out.Struct.fresh(Each.Var->Name + "_room");
      Out.Struct.addField("char *", Field);
      declareIn(Out, Text, Each, "culoom::spaceAt(" + Field + ")");
      Reservations += Out.Running + ".reserveInOrder(" + Field + ", " +
                      Sizes.back() + ");\n";
    }
    if (!Sizes.empty())
      Reservations +=
          Out.Running + ".reserve({" + llvm::join(Sizes, ", ") + "}, " +
          (K.Teams.ByLanes || K.Teams.ByBlocks ? "1" : "32") + ");\n";
  }
  return Reservations;
}

/// Adds the largest numbers in \p E whose evaluation reads one of \p Reads.
static void findLoadedNumbers(const Expr &E, ArrayRef<const Stmt *> Reads,
                              std::vector<const Expr *> &Found) {
  if (!anySubStmt(E, [&](const Stmt &Part) {
        return isa<CallExpr>(Part) || llvm::is_contained(Reads, &Part);
      }))
    return;
  if (E.isPRValue() && E.getType()->isArithmeticType())
    return Found.push_back(&E);
  for (const Stmt *Child : E.children())
    if (const auto *Operand = dyn_cast_or_null<Expr>(Child)) {
      findLoadedNumbers(*Operand, Reads, Found);
      // The other operands may not be evaluated.
      if (isa<AbstractConditionalOperator>(E))
        break;
    }
}

/// A library call such as `memset(x, y[0], n)` evaluates its arguments once.
/// Its loop must too, since `x` may overlap `y` here. Returns whether \p N has
/// such a call.
static bool
hoistArguments(const Emitter &Out, const Node &N, SourceRewriter &Own,
               std::set<std::pair<const InlinedBody *, const Stmt *>> &Done) {
  bool Any = false;
  for (const Node &Each : llvm::concat<const Node>(N.Children, N.Calls))
    Any |= hoistArguments(Out, Each, Own, Done);
  if (N.Shape != Node::Repeat || !N.Repeats->isCall() ||
      !Done.emplace(N.InBody, N.Repeats->Source).second)
    return Any;

  const auto &Call = *cast<CallExpr>(N.Repeats->Source);
  std::vector<const Stmt *> Reads;
  for (const Access &A :
       ArrayRef(Out.R.Accesses).slice(N.Begin, N.End - N.Begin))
    if (A.Var->IsArray && A.Source != &Call)
      Reads.push_back(A.Source);
  if (Reads.empty())
    return Any;
  std::vector<const Expr *> Numbers;
  for (const Expr *Each : Call.arguments())
    findLoadedNumbers(*Each, Reads, Numbers);
  SourceRewriter &Text =
      N.InBody && N.InBody->Callee ? Out.Struct.textOf(*N.InBody) : Own;
  std::string Before;
  for (const Expr *Each : Numbers) {
    const std::string Name = Out.Struct.fresh("argument");
    Before += "if (const auto " + Name + " = (" +
              Text.copy(Each->getSourceRange()) + "); false) {} else ";
    Text.replace(Each->getSourceRange(), Name);
  }
  Text.surround(Call.getSourceRange(), Before, "");
  return true;
}

/// Whether one thread that runs the text of the only kernel does just what the
/// loop does, however the arrays overlap.
static bool keepsOrder(const Emitter &Out) {
  const Plan &P = Out.P;
  if (P.Host.Root.Does != ProgramNode::Launch || !P.Assumptions.empty() ||
      Out.R.IsSearch || !Out.R.ParallelTests.empty() ||
      !Out.Rounding.HostValues.empty() || !Out.Deferred->prologue().empty())
    return false;
  const Kernel &K = *P.Host.Root.Launched;
  const auto IsPlainNest = [&](const Nest &Loops) {
    return llvm::all_of(Loops, [&](const Node *N) {
      return Out.Ranges.contains(N->Repeats) &&
             N->Repeats->Inductions.empty() && N->Repeats->HasPlainHeader;
    });
  };
  const auto IsPlainScalar = [](const Accumulator &Each) {
    return Each.Method == Accumulator::Plain && !Each.Target[0]->Var->IsArray &&
           Each.Bounded.empty();
  };
  const auto IsPlainLoop = [&](const SharedLoop &Each) {
    return Each.Loops == Each.Whole && IsPlainNest(Each.Loops) &&
           Each.Prelude.empty() && Each.Promotions.empty() && !Each.Scans &&
           !Each.Nested && llvm::all_of(Each.Accumulators, IsPlainScalar) &&
           llvm::none_of(Each.Batches, [](const BatchedAccess &Batch) {
             return Batch.Accesses[0]->Offset.dependsOnData() ||
                    Batch.Accesses[0]->Var->Table;
           });
  };
  Nest Order = K.Loops.Outputs;
  if (!K.Work.Body && !K.Shared.empty())
    llvm::append_range(Order, K.Shared[0].Loops);
  const KernelMemory &Held = K.Memory;
  return (K.Kind == KernelKind::Flat || K.Kind == KernelKind::PerOutput) &&
         K.Source == &Out.R.Root && !K.Source->Restructured &&
         Order == K.Loops.Perfect && IsPlainNest(K.Loops.Outputs) &&
         K.Loops.Prelude.empty() && !K.Teams.ByLengths &&
         llvm::all_of(K.Shared, IsPlainLoop) &&
         llvm::all_of(K.Totals, IsPlainScalar) && Held.Promotions.empty() &&
         Held.KernelPromotions.empty() && Held.Histograms.empty() &&
         Held.PrivateArrays.empty() && Held.Snapshots.empty() &&
         K.Faster.TransposedCopies.empty();
}

InOrderText culoom::emitInOrder(const Emitter &Out, ResultsWriter &Results,
                                const std::string &FirstKernel) {
  SourceRewriter Text = Out.Struct.text();
  InOrderText Result;
  for (const ParallelTest &Each : Out.R.ParallelTests)
    Text.replace(Each.Call->getSourceRange(), "false");
  Result.Parameter = Instrumenter(Out, Text, Results).run();
  Result.Reservations = reservePrivateArrays(Out, Text);
  std::set<std::pair<const InlinedBody *, const Stmt *>> Calls;
  const bool Hoists = hoistArguments(Out, Out.R.Root, Text, Calls);
  Result.UsesKernel = !Hoists && Result.Parameter.empty() && keepsOrder(Out);
  Result.Body = Result.UsesKernel
                    ? "culoom::runAlone(*this, " + FirstKernel + "());"
                    : Text.copyBody(*Out.R.Root.Source);
  return Result;
}
