//===- Wavefronts.cpp - Skewing and tiling --------------------------------===//
//
// Lamport's hyperplane method, on tiles. With u and v the trips of two loops,
// isl finds the least skew s for which no dependence lowers v + s * u. Then
// every dependence raises w = v + (s + 1) * u, and none lowers u:
//
//   for (wave ...)              the host launches each anti-diagonal of tiles
//     for (tile ...)            a team for each, of 32 values of u and 64 of w
//       for (step ...)          w, with a barrier after each
//         for (lane ...)        u
//           if (u and v are in range) body
//
// isl would take minutes to find the arrays' bounds from the tiles. So the body
// stays in the user's two loops, which the model sees whole, and which really
// make one trip each.
//
//===----------------------------------------------------------------------===//

#include "Classify/Accumulators.h"
#include "Decompose/StatementText.h"
#include "Lower/Dependences/SourceValues.h"
#include "Plan/Heuristics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace culoom;

static constexpr int MaxSkew = 4, TileHeight = 32, TileWidth = 64;

/// The checks under which no dependence of the nest runs against \p Skew.
static std::optional<std::vector<Check>>
whenPermutable(const Candidate &C, const Loop &Inner, int Skew) {
  const auto TimeOf = [](const Loop &L) {
    return Poly(L.Index) * (L.IndexFalls ? -1 : 1);
  };
  const Poly Time = TimeOf(Inner) + TimeOf(C.loop()) * Skew;
  AccessGroup Shared;
  for (const Access &A : C.R.accesses(C.N))
    if (A.Var->IsArray && !isPrivateTo(*A.Var, C.N) &&
        isWrittenIn(C.R, *A.Var, C.N))
      Shared.push_back(&A);
  std::vector<Check> Checks;
  const std::vector<Access> All = distinct(Shared);
  for (const Access &First : All)
    for (const Access &Second : All) {
      if (!First.IsWrite && !Second.IsWrite)
        continue;
      const DependenceResult Found =
          C.Nests.Deps.mayRunBackwards(First, Second, C.N, C.loop(), Time);
      if (Found.IsPossible ||
          !llvm::all_of(Found.Checks, std::mem_fn(&Check::IsOfStrides)))
        return std::nullopt;
      addChecks(Checks, Found.Checks);
    }
  return Checks;
}

static bool isLong(const Region &R, const Node &N) {
  return constantTrips(R, *N.Repeats).value_or(FewTrips + 1) > FewTrips;
}

/// The number of trips as source text, by the user's own bound.
static std::optional<std::string> tripsOf(const Node &N,
                                          const PlainHeader &Header,
                                          const std::string &First,
                                          const Candidate &C) {
  const Loop &L = *N.Repeats;
  const auto *Test = dyn_cast<BinaryOperator>(
      cast<ForStmt>(N.Source)->getCond()->IgnoreParenImpCasts());
  if (!Header.IsDivisible || L.Stride != 1 || !Test || !Test->isRelationalOp())
    return std::nullopt;
  // A negative counter that is compared as unsigned would end the loop at once.
  if (!Test->getLHS()->getType()->isIntegerType() ||
      (Test->getLHS()->getType()->isUnsignedIntegerType() &&
       L.Counter->Type->isSignedIntegerType() &&
       (L.IndexFalls || L.Low.asConstant().value_or(-1) < 0)))
    return std::nullopt;
  const auto IsCounter = [&](const Expr *E) {
    return isa<DeclRefExpr>(E->IgnoreParenImpCasts()) &&
           cast<DeclRefExpr>(E->IgnoreParenImpCasts())->getDecl() ==
               L.Counter->Decl;
  };
  if (!IsCounter(Test->getLHS()) && !IsCounter(Test->getRHS()))
    return spellValue(L.High - L.Low + 1, C);
  const std::string Bound =
      "long(" +
      C.In.copy(
          *(IsCounter(Test->getLHS()) ? Test->getRHS() : Test->getLHS())) +
      ")";
  return (L.IndexFalls ? First + " - " + Bound : Bound + " - " + First) +
         (Test->getOpcode() == BO_LE || Test->getOpcode() == BO_GE ? " + 1"
                                                                   : "");
}

std::optional<Replacement> culoom::tileWavefront(const Candidate &C) {
  Lowering &In = C.In;
  const PerfectNest &Whole = C.Nests.perfectNestAt(C.N);
  // Of three long loops the inner two make the shorter steps.
  if (Whole.Loops.size() < 2 || !isLong(C.R, *Whole.Loops[1]) ||
      (Whole.Loops.size() > 2 && isLong(C.R, *Whole.Loops[2])) ||
      In.D.find(Clause::Independent) || C.Nests.loopAt(C.N).Unlaunchable)
    return std::nullopt;
  const Node &Inner = *Whole.Loops[1];
  const std::optional<PlainHeader> Rows = plainHeaderOf(C.N, C),
                                   Columns = plainHeaderOf(Inner, C);
  const CarriedScalars Scalars = findAccumulators(C.Nests, C.N, {});
  if (!Rows || !Columns || !Inner.Repeats->First || Scalars.Blocker ||
      dependOnOrder(Scalars.Accumulators))
    return std::nullopt;
  // The inner header moves out of the outer loop's body.
  for (const Access *A : ownAccesses(C.R, Inner))
    if (A->Var != Inner.Repeats->Counter && isPrivateTo(*A->Var, C.N))
      return std::nullopt;

  int Skew = 0;
  std::optional<std::vector<Check>> Checks;
  while (!(Checks = whenPermutable(C, *Inner.Repeats, Skew)))
    if (++Skew > MaxSkew)
      return std::nullopt;
  Replacement New;
  std::vector<std::string> Conditions;
  for (const Check &Each : *Checks) {
    const std::optional<std::string> Own = spellValue(Each.Holds, C);
    if (!Own)
      return std::nullopt;
    if (!llvm::is_contained(Conditions, parenthesized(*Own)))
      Conditions.push_back(parenthesized(*Own));
    New.Otherwise = Each.Otherwise;
  }
  if (!Conditions.empty())
    New.Requires = llvm::join(Conditions, " && ");

  const std::string Top = In.fresh(Rows->Counter + "_first"),
                    Left = In.fresh(Columns->Counter + "_first"),
                    Height = In.fresh(Rows->Counter + "_trips"),
                    Width = In.fresh(Columns->Counter + "_trips"),
                    U = In.fresh(Rows->Counter + "_trip"),
                    V = In.fresh(Columns->Counter + "_trip"),
                    Tall = In.fresh("tiles_down"),
                    Wide = In.fresh("tiles_across"), Wave = In.fresh("wave"),
                    Tile = In.fresh("tile"), Step = In.fresh("step"),
                    Lane = In.fresh("lane");
  const std::optional<std::string> RowTrips = tripsOf(C.N, *Rows, Top, C),
                                   ColumnTrips =
                                       tripsOf(Inner, *Columns, Left, C);
  if (!RowTrips || !ColumnTrips)
    return std::nullopt;
  // The user's loop, for one iteration.
  const auto Once = [&](const PlainHeader &Header, const std::string &First,
                        const std::string &Trip,
                        const std::string &Statements) {
    const std::string At = In.fresh(Header.Counter + "_at");
    return llvm::formatv(
               "const {0} {1} = static_cast<{0}>({2} {3} {4});\n"
               "for ({0} {5} = culoom::skipTo(static_cast<{0}>({2}), {1}); "
               "{6}; {3}{3}{5}) {{\nif ({5} != {1})\nbreak;\n{7}}\n",
               Header.Type, At, First, Header.Step > 0 ? "+" : "-", Trip,
               Header.Counter, Header.Test, Statements)
        .str();
  };
  std::string Body;
  for (const Node *Each : Whole.preludes(0, 1))
    Body += copyStatements(*Each->Source, In.Context, In.Text);
  Body = Once(*Rows, Top, U,
              Body + Once(*Columns, Left, V,
                          copyStatements(*Inner.Children[0].Source, In.Context,
                                         In.Text)));

  const std::string For = tagFor(C.N.Source->getBeginLoc()) + "for";
  New.Statements =
      llvm::formatv("const long {0} = {1}, {2} = {3};\nconst long {4} = {5}, "
                    "{6} = {7};\n",
                    Top, Rows->First, Height, *RowTrips, Left, Columns->First,
                    Width, *ColumnTrips)
          .str() +
      llvm::formatv(
          "const long {0} = culoom::opaque(({1} + {2} - 1) / {2}), {3} = "
          "culoom::opaque(({4} + {5} * ({1} - 1) + {6} - 1) / {6});\n",
          Tall, Height, TileHeight, Wide, Width, Skew + 1, TileWidth)
          .str() +
      llvm::formatv("{0} (long {1} = 0; {1} < {2} + {3} - 1; ++{1})\n", For,
                    Wave, Tall, Wide)
          .str() +
      llvm::formatv("{0} (long {1} = {2} < {3} ? 0 : {2} - {3} + 1; {1} < ({2} "
                    "< {4} ? {2} + 1 : {4}); ++{1})\n",
                    For, Tile, Wave, Wide, Tall)
          .str() +
      llvm::formatv("{0} (int {1} = 0; {1} < {2}; ++{1})\n{0} (int {3} = 0; "
                    "{3} < {4}; ++{3})",
                    For, Step, TileWidth, Lane, TileHeight)
          .str() +
      " {\n" +
      llvm::formatv("const long {0} = culoom::opaque({1} * {2} + {3}), {4} = "
                    "culoom::opaque({5} * ({6} - {2}) + {7} - {8} * {0});\n",
                    U, TileHeight, Tile, Lane, V, TileWidth, Wave, Step,
                    Skew + 1)
          .str() +
      llvm::formatv("if ({0} >= 0 && {0} < {1} && {2} >= 0 && {2} < {3})", U,
                    Height, V, Width)
          .str() +
      " {\n" + Body + "}\n}\n";
  New.Independent = {Tile, Lane};
  return New;
}
