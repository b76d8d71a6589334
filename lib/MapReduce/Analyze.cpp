//===- Analyze.cpp - From a directive to a plan ---------------------------===//
//
// Each loop that can be a kernel is one. A loop or a branch around kernels
// stays on the host, and so does any statement that touches no array. What is
// left runs on one thread of the device, where the arrays are.
//
//===----------------------------------------------------------------------===//

#include "Planner.h"
#include "Tiling.h"
#include "culoom/Analysis/Syntax.h"
#include "clang/AST/Expr.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;
using namespace culoom;

namespace {

class Analyzer {
public:
  Analyzer(const Directive &D, const Site &At, Plan &Result,
           std::vector<Message> &Messages)
      : D(D), Result(Result), R(*Result.Model), Ask(R), Messages(Messages),
        Nests(R, Ask, policy(At)) {}

  void run() {
    if (!checkReductions())
      return;
    if (!divide(R.Root))
      return refuse();
    llvm::append_range(Messages, Remarks);
    findHostLocals();
    describeArrays(Result, D, Ask, Nests, Messages);
    Result.Assumptions = Ask.assumptions();
    for (Kernel &K : Result.Kernels) {
      findResults(K);
      if (!anySubStmt(*K.Source->Source, llvm::IsaPred<CXXForRangeStmt>) &&
          llvm::none_of(R.Loops, [&](const Loop &L) {
            return K.Source->Begin <= L.Begin && L.End <= K.Source->End &&
                   !L.Inductions.empty();
          }))
        K.Tiles = findTiling(R, Ask, D, K);
    }
  }

private:
  Policy policy(const Site &At) {
    Policy Rules;
    Rules.IsOrdered = D.find(Clause::Ordered);
    Rules.IsInTemplate = isInTemplate(*At.Function);
    if (const Clause *Schedule = D.find(Clause::Schedule))
      Rules.Schedule = Schedule->Arguments[0];
    const Clause *Asserted = D.find(Clause::Independent);
    if (!Asserted)
      return Rules;
    const auto IsNamed = [](const Loop &L, StringRef Name) {
      return L.Counter && !L.Counter->InCall && L.Counter->Spelling == Name;
    };
    for (const Loop &L : R.Loops)
      if (Asserted->Arguments.empty()
              ? L.Outer.empty()
              : llvm::any_of(Asserted->Arguments,
                             [&](StringRef Name) { return IsNamed(L, Name); }))
        Rules.Independent.push_back(&L);
    for (const std::string &Name : Asserted->Arguments)
      if (llvm::none_of(R.Loops,
                        [&](const Loop &L) { return IsNamed(L, Name); }))
        Messages.push_back({Diag::NotALoopCounter, Asserted->Loc, {Name}});
    return Rules;
  }

  /// Whether the accumulators that clauses name have updates.
  bool checkReductions() {
    for (const Clause &Each : D.Clauses)
      for (size_t At = 1;
           Each.Name == Clause::Reduce && At < Each.Arguments.size(); ++At)
        if (llvm::none_of(R.Accesses, [&](const Access &A) {
              const StringRef Name = Each.Arguments[At];
              return A.PartOf &&
                     (Name == A.Var->Spelling ||
                      (A.Var->IsArray && Name.starts_with(A.Var->Spelling)));
            })) {
          Messages.push_back({Diag::NoSuchReduction,
                              Each.Loc,
                              {Each.Arguments[0], Each.Arguments[At]}});
          return false;
        }
    return true;
  }

  /// Whether \p N's own parts, its header or its test, touch an array.
  bool ownsArrayAccess(const Node &N) const {
    return llvm::any_of(R.accesses(N), [&](const Access &A) {
      return hasArrayAccess(A) &&
             llvm::none_of(N.Children, [&](const Node &Child) {
               return Child.contains(A);
             });
    });
  }

  bool jumpsOut(const Node &N) const {
    return anySubStmt(*N.Source, [&](const Stmt &S) {
      return llvm::any_of(N.Loops, [&](const Loop *L) {
        return L->Continues.contains(&S) || (L->Break && isa<BreakStmt>(S));
      });
    });
  }

  /// Plans the kernels in \p N. Returns whether any is parallel.
  bool divide(const Node &N) {
    Message Obstacle{Diag::NoLoop, N.Source->getBeginLoc()};
    if (N.Shape == Node::Repeat) {
      if (auto K = Nests.plan(N, Result.Requirements, Obstacle)) {
        if (const auto Trips = constantTrips(R, K->Chain);
            Trips && *Trips < LittleWork && K->Outputs.empty())
          Remarks.push_back({Diag::LittleWork,
                             N.Source->getBeginLoc(),
                             {printInteger(*Trips)}});
        Result.Kernels.push_back(std::move(*K));
        return true;
      }
      Obstacles.push_back(Obstacle);
    }
    const auto Remark = [&](Diag Id) {
      if (N.Shape == Node::Repeat)
        Remarks.push_back(
            {Id,
             N.Source->getBeginLoc(),
             {},
             {{Diag::Because, Obstacle.Loc, {reasonOf(Obstacle)}}}});
    };

    const size_t OldKernels = Result.Kernels.size(),
                 OldRemarks = Remarks.size();
    bool IsParallel = false;
    // A range-based loop has no counter that kernels could share.
    if (!ownsArrayAccess(N) && !isa<CXXForRangeStmt>(N.Source))
      for (const Node &Child : N.Children)
        IsParallel |= divide(Child);
    if (IsParallel || (N.Shape == Node::Block && &N == &R.Root)) {
      Remark(Diag::HostLoop);
      return IsParallel;
    }
    Result.Kernels.resize(OldKernels);
    Remarks.resize(OldRemarks, Obstacle);
    if (hasArrayAccess(R.accesses(N))) {
      Kernel &K = Result.Kernels.emplace_back();
      K.Source = &N;
      K.ByThreads = true;
      Remark(Diag::SerialLoop);
    }
    return false;
  }

  static std::string reasonOf(const Message &Obstacle) {
    return StringRef(Obstacle.text()).split(": ").second.str();
  }

  void refuse() {
    if (Obstacles.empty())
      return Messages.push_back({Diag::NoLoop, D.Loc});
    Message Refusal = Obstacles.front();
    for (const Message &Inner : llvm::drop_begin(Obstacles))
      if (Inner != Obstacles.front())
        Refusal.Notes.push_back({Diag::Because,
                                 Inner.Loc,
                                 {"in another loop, " + reasonOf(Inner)}});
    Messages.push_back(std::move(Refusal));
  }

  void findHostLocals() {
    for (const Kernel &K : Result.Kernels) {
      if (K.Chain.empty() && jumpsOut(*K.Source))
        Messages.push_back(
            {Diag::Unsupported,
             K.Source->Source->getBeginLoc(),
             {"leaving a host loop on a condition that reads an array",
              "assign the condition to a variable first"}});
      const auto *Declares = dyn_cast<DeclStmt>(K.Source->Source);
      llvm::SmallPtrSet<const Decl *, 16> Inside;
      anySubStmt(*K.Source->Source, [&](const Stmt &S) {
        if (const auto *Each = dyn_cast<DeclStmt>(&S); Each && Each != Declares)
          Inside.insert_range(Each->decls());
        return false;
      });
      const auto Use = [&](const Decl *Named, SourceLocation Loc) {
        if (Inside.contains(Named) || !isDeclaredInRegion(Named))
          return;
        const auto Var = std::ranges::find(R.Variables, Named, &Variable::Decl);
        if (Var == R.Variables.end())
          Messages.push_back({Diag::Unsupported,
                              Loc,
                              {"a reference that is declared between the loops",
                               "declare it before the directive"}});
        else if (!llvm::is_contained(Result.HostLocals, &*Var))
          // Variables that are declared together become fields together.
          for (const Variable &Each : R.Variables)
            if (Each.From == Variable::Local && Each.Decl &&
                Each.Decl->getBeginLoc() == Named->getBeginLoc())
              Result.HostLocals.push_back(&Each);
      };
      // A kernel's conditions are in terms of counters, whatever its text
      // names.
      for (const Loop *L : K.Source->Loops)
        if (L->Counter && !K.Chain.empty())
          Use(L->Counter->Decl, L->Source->getBeginLoc());
      if (Declares)
        for (const Decl *Each : Declares->decls())
          Use(Each, Each->getLocation());
      anySubStmt(*K.Source->Source, [&](const Stmt &S) {
        if (const auto *Name = dyn_cast<DeclRefExpr>(&S))
          Use(Name->getDecl(), Name->getLocation());
        return false;
      });
    }
  }

  bool isDeclaredInRegion(const Decl *Named) const {
    return anySubStmt(*R.Root.Source, [&](const Stmt &S) {
      const auto *Each = dyn_cast<DeclStmt>(&S);
      return Each && llvm::is_contained(Each->decls(), Named);
    });
  }

  void findResults(Kernel &K) {
    for (const Access &A : R.accesses(*K.Source)) {
      const bool IsOutside = A.Var->From != Variable::Local ||
                             llvm::is_contained(Result.HostLocals, A.Var);
      // The host works out for itself what the nest leaves in its counters.
      if (!A.IsWrite || A.Var->IsArray || !IsOutside ||
          isCounted(A.Var, K.Chain) || !R.isLiveAfter(*A.Var, *K.Source))
        continue;
      K.HasResults = true;
      if (D.find(Clause::Async))
        Messages.push_back({Diag::AsyncScalar, A.Loc, {A.Var->Spelling}});
      return;
    }
  }

  const Directive &D;
  Plan &Result;
  const Region &R;
  Queries Ask;
  std::vector<Message> &Messages;
  Planner Nests;
  std::vector<Message> Obstacles, Remarks;
};

} // namespace

std::optional<Plan> culoom::analyze(const Directive &D, const Site &At,
                                    const std::string &Prefix,
                                    std::vector<Message> &Messages) {
  Query Asked;
  for (const Clause &Each : D.Clauses)
    for (size_t Index = 0; Index < Each.Arguments.size(); ++Index)
      if (Each.Name == Clause::Device || Each.Name == Clause::Extent)
        (Each.Name == Clause::Device || Index % 3 == 0 ? Asked.Arrays
                                                       : Asked.Values)
            .push_back(At.Expressions[Each.FirstExpression + Index]);

  for (const Clause &Each : D.Clauses)
    if (Each.Name == Clause::Reduce)
      for (const std::string &Accumulator : llvm::drop_begin(Each.Arguments))
        Asked.Reductions.emplace_back(Each.Arguments[0], Accumulator);
  Asked.Prefix = Prefix;

  Plan Result;
  Result.IsAsserted = D.find(Clause::Independent);
  Result.Model = buildRegion(*At.Body, *At.Function, Asked, Messages);
  if (!Result.Model)
    return std::nullopt;
  const size_t Old = Messages.size();
  Analyzer(D, At, Result, Messages).run();
  if (llvm::any_of(llvm::drop_begin(Messages, Old),
                   std::mem_fn(&Message::isError)))
    return std::nullopt;
  if (const Clause *Schedule = D.find(Clause::Schedule);
      Schedule && Schedule->Arguments[0] != "thread" &&
      llvm::none_of(Result.Kernels, [&](const Kernel &K) {
        return K.IsForced && (K.Splits || Schedule->Arguments[0] != "grid");
      }))
    Messages.push_back(
        {Diag::ScheduleImpossible, Schedule->Loc, {Schedule->Arguments[0]}});
  return Result;
}
