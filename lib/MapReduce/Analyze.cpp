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
    if (!divide(R.Root))
      return refuse();
    llvm::append_range(Messages, Remarks);
    findHostLocals();
    findArrays();
    Result.Assumptions = Ask.assumptions();
    for (Kernel &K : Result.Kernels) {
      findResults(K);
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
    if (!ownsArrayAccess(N))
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
            if (Each.From == Variable::Local &&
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
          llvm::any_of(
              K.Chain,
              [&](const Node *N) { return N->Repeats->Counter == A.Var; }) ||
          !R.isLiveAfter(*A.Var, *K.Source))
        continue;
      K.HasResults = true;
      if (D.find(Clause::Async))
        Messages.push_back({Diag::AsyncScalar, A.Loc, {A.Var->Spelling}});
      return;
    }
  }

  void applyClauses(std::map<const Variable *, std::vector<Axis>> &Extents,
                    llvm::SmallPtrSetImpl<const Variable *> &OnDevice) {
    ArrayRef<const Variable *> Named = R.QueriedArrays;
    ArrayRef<Poly> Values = R.QueriedValues;
    for (const Clause &Each : D.Clauses) {
      const bool IsExtent = Each.Name == Clause::Extent;
      if (!IsExtent && Each.Name != Clause::Device)
        continue;
      for (size_t At = 0; At < Each.Arguments.size(); At += IsExtent ? 3 : 1) {
        const Variable *Array = Named.consume_front();
        if (!Array)
          Messages.push_back(
              {Diag::NotAnArray, Each.Loc, {Each.Arguments[At]}});
        if (!IsExtent) {
          OnDevice.insert(Array);
          continue;
        }
        const Poly Start = Values.consume_front(),
                   Count = Values.consume_front();
        if (!Start.isKnown() || !Count.isKnown())
          Messages.push_back({Diag::ClauseNotKnown, Each.Loc});
        else if (Array)
          Extents[Array].push_back({1, Start * Array->RowLength,
                                    (Start + Count) * Array->RowLength - 1});
      }
    }
  }

  void findArrays() {
    std::map<const Variable *, std::vector<Axis>> Extents;
    llvm::SmallPtrSet<const Variable *, 8> OnDevice;
    applyClauses(Extents, OnDevice);
    for (const Variable &Var : R.Variables) {
      const auto First = std::ranges::find(R.Accesses, &Var, &Access::Var);
      if (!Var.IsArray || Var.From != Variable::Captured ||
          First == R.Accesses.end())
        continue;
      ArrayUse Use{&Var, OnDevice.contains(&Var)};
      const Touch::Kind Effect = Var.Writes ? Touch::Writes : Touch::Reads;
      if (!Extents.contains(&Var))
        Use.Touched = Ask.footprintOf(Var);
      for (const Axis &Range : Extents[&Var])
        Use.Touched.Touches.push_back(
            {Effect, R.Math.atLeast(Range.High, Range.Low), {Range}});

      const Access *Unbounded = Use.Touched.Unbounded;
      if (Unbounded && Use.IsOnDevice)
        // Only its first element is known, to check for overlap.
        Use.Touched.Touches.push_back(
            {Effect,
             R.Math.unique(
                 {Atom::Foreign, {}, Var.Name + " != nullptr", Limits{0, 1}}),
             {}});
      else if (Unbounded)
        Messages.push_back({Diag::NoExtent, Unbounded->Loc, {Var.Spelling}});
      else if (Use.Touched.Vague && !Use.IsOnDevice)
        Messages.push_back(
            {Diag::VagueExtent, Use.Touched.Vague->Loc, {Var.Spelling}});
      if (D.find(Clause::Async) && !Use.IsOnDevice)
        Messages.push_back({Diag::AsyncHostArray, First->Loc, {Var.Spelling}});

      for (const ArrayUse &Earlier : Result.Arrays)
        if ((Var.Writes || Earlier.Var->Writes) &&
            llvm::all_of(Result.Kernels, [&](const Kernel &K) {
              return Nests.toleratesAlias(K, *Earlier.Var, Var);
            }))
          Result.Twins.emplace_back(Earlier.Var, &Var);
      Result.Arrays.push_back(std::move(Use));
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
                                    std::vector<Message> &Messages) {
  Query Asked;
  for (const Clause &Each : D.Clauses)
    for (size_t Index = 0; Index < Each.Arguments.size(); ++Index)
      if (Each.Name == Clause::Device || Each.Name == Clause::Extent)
        (Each.Name == Clause::Device || Index % 3 == 0 ? Asked.Arrays
                                                       : Asked.Values)
            .push_back(At.Expressions[Each.FirstExpression + Index]);

  Plan Result;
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
