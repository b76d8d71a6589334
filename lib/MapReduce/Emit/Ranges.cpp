//===- Ranges.cpp - Loop headers as run-time ranges -----------------------===//

#include "Ranges.h"
#include "Classify/Speculation.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

/// The range of \p L, with no regard for faults.
static std::string printRange(const Emitter &Out, const Loop &L,
                              const SourceRewriter &Text, const Node &Scope) {
  static constexpr const char *Functions[] = {"below", "upTo", "above",
                                              "downTo", "countdown"};
  const SourceRewriter Header = Out.inlined(Text, Scope);
  const auto Copy = [&](const Expr *E) {
    const auto *List = dyn_cast<InitListExpr>(E);
    if (List && !List->getNumInits())
      return std::string("0");
    return Header.copy((List ? List->getInit(0) : E)->getSourceRange());
  };
  const Variable &Counter = *L.Counter;
  std::optional<std::string> Type = Out.Struct.spell(Counter.Type);
  if (!Type && Counter.From != Variable::Local)
    Type = "decltype(" + Counter.Name + ")";
  else if (!Type && Counter.Type->getContainedAutoType())
    Type = "culoom::Capture<decltype(" + Copy(L.First) + ")>";
  else if (!Type)
    Type = Header.copy(
        Counter.Decl->getTypeSourceInfo()->getTypeLoc().getSourceRange());

  std::string Result =
      "culoom::" + std::string(Functions[L.Comparison]) + "<" + *Type + ">(" +
      (L.First ? Copy(L.First)
       : L.IsWidened
           ? "static_cast<" + *Type + ">(" + printValue(L.Low, Out.Int) + ")"
           : "0") +
      ", " +
      (L.isCall() ? assemble(Out.R.Edits.loopText(L).TripCount, Header)
       : L.Bound  ? Copy(L.Bound)
                  : printValue(L.BoundValue, Out.Int));
  if (L.Step)
    Result += ", " + Copy(L.Step);
  else if (L.Stride != 1)
    Result += ", " + printInteger(L.Stride);
  return Result + ")";
}

/// The field in which the host passes the range of \p N, or null.
static const std::string *fieldFor(const Emitter &Out, const Node &N) {
  const auto *Found = Out.Rounding.HostRanges.find(&N);
  return Found == Out.Rounding.HostRanges.end() ? nullptr : &Found->second;
}

static std::string evaluation(const Emitter &Out, const Node &N,
                              const SourceRewriter &Text, const Node &Scope) {
  if (const std::string Name = Out.Ranges.lookup(N.Repeats); !Name.empty())
    return Name + "()";
  std::string Range = printRange(Out, *N.Repeats, Text, Scope);
  if (!mayFault(Out.R, N.Repeats->Step))
    return Range;
  // A loop evaluates its step only after an iteration.
  Loop ByOne = *N.Repeats;
  ByOne.Step = nullptr;
  ByOne.Stride = 1;
  const std::string Unstepped = printRange(Out, ByOne, Text, Scope);
  return "(" + Unstepped + ".Trips ? " + Range + " : " + Unstepped + ")";
}

std::string culoom::rangeOf(const Emitter &Out, const Node &N,
                            const SourceRewriter &Text, const Node &Scope) {
  const std::string *Field = fieldFor(Out, N);
  return Field ? *Field : evaluation(Out, N, Text, Scope);
}

/// Adds to \p Around the loops from \p From down to \p N, without \p N. Returns
/// whether \p N is there.
static bool findLoopsAround(const Node &N, const Node &From, Nest &Around) {
  if (&From == &N)
    return true;
  if (llvm::none_of(From.Children, [&](const Node &Child) {
        return findLoopsAround(N, Child, Around);
      }))
    return false;
  if (From.Repeats)
    Around.insert(Around.begin(), &From);
  return true;
}

static std::string evaluationIfReached(const Emitter &Out, const Node &N,
                                       const SourceRewriter &Text,
                                       const Node &Scope) {
  Nest Around;
  if (mayFault(Out.R, *N.Repeats))
    findLoopsAround(N, Scope, Around);
  const auto Runs = [&](const Node *Each) {
    return rangeOf(Out, *Each, Text, Scope) + ".Trips";
  };
  const std::string Range = evaluation(Out, N, Text, Scope);
  return Around.empty() ? Range
                        : listOf(Around, Runs, " && ") + " ? " + Range +
                              " : culoom::Unreached()";
}

static std::string rangesOf(const Emitter &Out, const Nest &Loops,
                            const SourceRewriter &Text, const Node &Scope) {
  const auto Range = [&](const Node *N) {
    const std::string *Field = fieldFor(Out, *N);
    return Field ? *Field : evaluationIfReached(Out, *N, Text, Scope);
  };
  return listOf(Loops, Range);
}

std::string culoom::nestOf(const Emitter &Out, const Nest &Loops,
                           const SourceRewriter &Text, const Node &Scope) {
  return "culoom::nest(" + rangesOf(Out, Loops, Text, Scope) + ")";
}

std::string culoom::loopsFor(const Emitter &Out, const Nest &Loops,
                             const SourceRewriter &Text, const Node &Scope) {
  return Loops.size() == 1 ? rangesOf(Out, Loops, Text, Scope)
                           : nestOf(Out, Loops, Text, Scope);
}

/// Whether the header of \p N reads only scalars from outside that the region
/// leaves alone.
static bool isInvariant(const Emitter &Out, const Node &N) {
  const Loop &L = *N.Repeats;
  const auto IsInHeader = [&](const Stmt *Wanted) {
    return llvm::any_of(
        std::array{L.First, L.Bound, L.Step}, [&](const Expr *Each) {
          return Each && anySubStmt(*Each, [&](const Stmt &Part) {
                   return &Part == Wanted;
                 });
        });
  };
  return !L.isCall() && !L.IsWidened && !fieldFor(Out, N) &&
         !mayFault(Out.R, L) && L.Low.isKnown() && L.High.isKnown() &&
         L.BoundValue.isKnown() && L.Counter->From == Variable::Local &&
         Out.Struct.spell(L.Counter->Type) &&
         llvm::none_of(
             std::array{L.First, L.Bound, L.Step},
             [&](const Expr *Each) {
               return Each && anySubStmt(*Each, [&](const Stmt &Part) {
                        const auto *Name = dyn_cast<DeclRefExpr>(&Part);
                        return Name &&
                               Out.R.Context->getSourceManager().isPointWithin(
                                   Name->getDecl()->getLocation(),
                                   Out.R.Root.Source->getBeginLoc(),
                                   Out.R.Root.Source->getEndLoc());
                      });
             }) &&
         llvm::none_of(Out.R.accesses(N), [&](const Access &A) {
           return (A.Var->IsArray || A.Var->Writes) &&
                  IsInHeader(A.Calls.empty() ? A.Source : A.Calls[0]);
         });
}

std::string culoom::defineRanges(Emitter &Out) {
  std::map<std::string, std::string> ByText;
  std::string Functions;
  for (const Kernel &K : Out.P.kernels()) {
    Nest Measured = K.Loops.Outputs;
    for (const SharedLoop &Each : K.Shared)
      if (Each.IsUniform)
        llvm::append_range(Measured, Each.Loops);
    for (const Node *N : Measured) {
      if (!isInvariant(Out, *N))
        continue;
      const std::string Range =
          printRange(Out, *N->Repeats, Out.Struct.text(), *K.Source);
      std::string &Name = ByText[untagged(Range)];
      if (Name.empty()) {
        Name = Out.Struct.fresh(N->Repeats->Counter->Name + "_range");
        Functions +=
            StringRef(Out.member("__host__ __device__ auto " + Name + "()",
                                 "return " + Range + ";"))
                .drop_back();
      }
      Out.Ranges[N->Repeats] = Name;
    }
  }
  return Functions.empty() ? "" : Functions + "\n";
}

std::string culoom::passRanges(const Emitter &Out, const Kernel &K) {
  std::string Text;
  for (const Node *N : K.Loops.Perfect)
    if (const std::string *Field = fieldFor(Out, *N))
      Text += *Field + " = " +
              evaluationIfReached(Out, *N, Out.Struct.text(), *K.Source) +
              ";\n";
  return Text;
}

InductionText culoom::inductionsOf(const Emitter &Out, const Nest &Loops,
                                   const SourceRewriter &Text,
                                   const Node &Scope) {
  InductionText Result;
  llvm::SmallPtrSet<const Variable *, 4> Done;
  for (const Node *Top : Loops)
    for (const auto &[Var, Step, First] : Top->Repeats->Inductions) {
      if (!Done.insert(Var).second)
        continue;
      std::string Start;
      if (!First)
        Result.Before += "const auto " +
                         (Start = Out.Struct.fresh(Var->Name + "_first")) +
                         " = " + Var->Name + ";\n";
      else
        Start = "static_cast<" + Out.Struct.spellOrExpand(Var->Type) + ">(" +
                Out.inlined(Text, Scope).copy(First->getSourceRange()) + ")";
      const auto Moved = [&, Var = Var](const Node *N,
                                        const std::string &Trips) {
        const Induction *Own = N->Repeats->inductionOf(Var);
        return Own ? "(" + printValue(Own->Step, Out.Int) + ") * " + Out.Int +
                         "(" + printRange(Out, *N->Repeats, Text, Scope) +
                         Trips + ")"
                   : "0";
      };
      Result.Inside +=
          "[[maybe_unused]] auto " + Var->Name + " = culoom::stepped(" + Start +
          ", " +
          listOf(
              Loops,
              [&](const Node *N) {
                return Moved(N, ".trip(" + N->Repeats->Counter->Name + ")");
              },
              " + ") +
          ");\n";
      if (Top == Loops[0] && Out.R.isLiveAfter(*Var, *Top))
        Result.After += Var->Name + " = culoom::stepped(" +
                        (First ? Start : Var->Name) + ", " +
                        Moved(Top, ".Trips") + ");\n";
    }
  return Result;
}
