//===- Contraction.cpp - Matching matrix products -------------------------===//
//
// An output has one shared loop, and two operands of that loop each ignore some
// of the output loops that the other operand follows. A tile of outputs then
// reuses each element that it loads.
//
// The inner loop stays in order, so its body may do anything to a few scalars:
// a minimum of sums matches as well as a sum of products.
//
//===----------------------------------------------------------------------===//

#include "Matchers.h"
#include "Operands.h"
#include "Plan/Heuristics.h"
#include "Plan/Rematerialize.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;
using namespace culoom;

static uint64_t bytesOf(const Region &R, QualType Type) {
  return R.Context->getTypeSizeInChars(Type).getQuantity();
}

/// A rough count of the instructions of \p S, without the parts in \p Free.
static unsigned costOf(const Stmt &S,
                       const llvm::DenseSet<const Stmt *> &Free) {
  static const llvm::StringSet<> Quick = {
      "fma",   "fmaf",   "fmin",     "fminf",        "fmax",
      "fmaxf", "fabs",   "fabsf",    "abs",          "min",
      "max",   "__popc", "__popcll", "__half2float", "__bfloat162float"};
  if (Free.contains(&S))
    return 0;
  unsigned Cost = 0;
  if (const auto *Op = dyn_cast<BinaryOperator>(&S)) {
    Cost = llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign},
                              Op->getOpcode())
               ? FewOperations
               : 1;
  } else if (const auto *Call = dyn_cast<CallExpr>(&S)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && !isLibrary(*Callee) && Callee->hasBody())
      Cost = costOf(*Callee->getBody(), Free);
    else
      Cost = !Callee || !Callee->getIdentifier() ||
                     Quick.contains(Callee->getName())
                 ? 1
                 : FewOperations;
  }
  for (const Stmt *Child : S.children())
    Cost += Child ? costOf(*Child, Free) : 0;
  return Cost;
}

static const PromotedScalar *promotionOf(const Kernel &K, const Access &A) {
  const auto Found =
      llvm::find_if(K.Memory.Promotions, [&](const PromotedScalar &Each) {
        return llvm::is_contained(Each.Accesses, &A);
      });
  return Found == K.Memory.Promotions.end() ? nullptr : &*Found;
}

/// Divides an output's statements into the opening, the inner loops and the
/// closing.
static bool findSections(const Region &R, const Kernel &K, Contraction &Found) {
  const SharedLoop &Main = K.Shared.front();
  if (K.Loops.Outputs.size() < 2 || K.Shared.size() > 1 || !Main.IsUniform ||
      !Main.Inner.empty())
    return false;
  Found.OutputPrelude = K.Loops.Prelude;
  Found.Reduced = Main.Whole;
  Found.Source = Main.Source;
  Found.Body = Main.Body;
  Found.Prelude = Main.Prelude;
  Found.IsInBody = K.Work.Body != nullptr;
  for (const Segment &Part : K.Work.Segments)
    if (Part.Source != Main.Source)
      (Part.Source < Main.Source ? Found.Opening : Found.Closing)
          .push_back(Part.Source);

  // Each thread that loads for an output runs that output's opening again. So
  // the opening must be quick, and a store in it would be repeated.
  return llvm::none_of(Found.Opening,
                       [](const Node *N) {
                         return anySubStmt(*N->Source, [](const Stmt &S) {
                           return isa<ForStmt, WhileStmt, DoStmt,
                                      CXXForRangeStmt, ContinueStmt>(S);
                         });
                       }) &&
         llvm::none_of(R.accesses(K.Source->Begin, Main.Source->End),
                       [&](const Access &A) {
                         return A.IsWrite && A.Var->IsArray &&
                                A.Var->From != Variable::Local &&
                                !isPromoted(A, K.Memory.Promotions);
                       });
}

/// Finds the scalars that the inner loops carry. They stay in registers, so
/// they must be few, and an array element must have been promoted.
static bool findCarried(const Region &R, const Kernel &K, Contraction &Found) {
  const SharedLoop &Main = K.Shared.front();
  const ArrayRef<Access> All = R.accesses(*Main.Source);
  uint64_t Bytes = 0;
  for (const Access &A : All) {
    const Variable &Var = *A.Var;
    const PromotedScalar *Promoted = promotionOf(K, A);
    if (!A.IsWrite || Var.InCall ||
        (Var.From == Variable::Local && Var.DeclaredAt >= Main.Source->Begin) ||
        llvm::any_of(
            llvm::concat<const Node *const>(K.Loops.Perfect, Main.Loops),
            [&](const Node *N) { return N->Repeats->Counter == &Var; }) ||
        llvm::any_of(Found.Carried, [&](const Access *Other) {
          return Other->Var == &Var && promotionOf(K, *Other) == Promoted;
        }))
      continue;
    if (Var.IsArray && !Promoted)
      return false;
    // A temporary that is declared further out, as in old C, carries nothing.
    if (!Var.IsArray && !R.isLiveAfter(Var, *Main.Source) &&
        llvm::all_of(All, [&](const Access &Use) {
          return Use.Var != &Var || Use.IsWrite ||
                 Use.AssignedSince >= int(Main.Body->Begin);
        }))
      continue;
    const QualType Type = Promoted ? A.Type : Var.Type;
    if (!Type.isTrivialType(*R.Context) || Type.isVolatileQualified())
      return false;
    Bytes = llvm::alignTo(Bytes,
                          R.Context->getTypeAlignInChars(Type).getQuantity()) +
            bytesOf(R, Type);
    Found.Carried.push_back(&A);
  }
  Found.CarriesOneWord = Bytes <= 4;
  return !Found.Carried.empty() && Bytes <= MaxCarriedBytes;
}

static void moveLast(Nest &Loops, llvm::function_ref<bool(const Node *)> Test) {
  if (const auto Found = llvm::find_if(Loops, Test); Found != Loops.end())
    std::rotate(Found, std::next(Found), Loops.end());
}

/// Divides the output loops into rows, which only the left operand follows,
/// columns, which only the right one follows, and planes. Swaps the operands if
/// that makes the stores contiguous along the columns.
static bool divideOutputs(const Region &R, const Kernel &K,
                          ArrayRef<TileOperand> Operands, Contraction &Found) {
  TileGrid &Grid = Found.Grid = {};
  TileOperand &Left = Found.Left, &Right = Found.Right;
  for (const Node *N : K.Loops.Outputs) {
    const bool InLeft = Left.first().Offset.variesIn(N->Repeats),
               InRight = Right.first().Offset.variesIn(N->Repeats);
    (InLeft == InRight ? Grid.Planes
     : InLeft          ? Grid.Rows
                       : Grid.Columns)
        .push_back(N);
  }
  const Node *Stored = storeDirection(R, K, K.Loops.Outputs);
  if (llvm::is_contained(Grid.Rows, Stored)) {
    std::swap(Grid.Rows, Grid.Columns);
    std::swap(Left, Right);
  }
  moveLast(Grid.Rows,
           [&](const Node *N) { return isContiguous(Left.first(), *N); });
  moveLast(Grid.Columns, [&](const Node *N) { return N == Stored; });

  // The general kernel does better where planes are interleaved, or an operand
  // has no reuse.
  const auto VariesIn = [](const Access &A, const Nest &Loops) {
    return llvm::any_of(
        Loops, [&](const Node *N) { return A.Offset.variesIn(N->Repeats); });
  };
  return !Grid.Rows.empty() && !Grid.Columns.empty() &&
         llvm::none_of(Grid.Planes,
                       [&](const Node *N) {
                         return isContiguous(Left.first(), *N) &&
                                isContiguous(Right.first(), *N);
                       }) &&
         llvm::none_of(Operands, [&](const TileOperand &Each) {
           const Access &A = Each.first();
           return VariesIn(A, Grid.Rows) && VariesIn(A, Grid.Columns) &&
                  VariesIn(A, Found.Reduced);
         });
}

/// Takes the first pair of operands that gives a grid.
static bool findOperands(const Region &R, const Kernel &K, Contraction &Found) {
  const std::vector<TileOperand> All = operandsOf(R, K);
  std::vector<TileOperand> Inputs;
  for (const TileOperand &Each : All) {
    const Access &A = Each.first();
    const std::optional<Poly> Step = stepOf(A, *Found.Reduced.back()->Repeats);
    if (!Each.Writes && Step && (Step != 0 || Found.Reduced.size() > 1) &&
        !A.Type.isVolatileQualified() &&
        bytesOf(R, A.Type) <= MaxOperandBytes &&
        llvm::isPowerOf2_64(bytesOf(R, A.Type)))
      Inputs.push_back(Each);
  }
  for (size_t Second = 1; Second < Inputs.size(); ++Second)
    for (size_t First = 0; First < Second; ++First) {
      Found.Left = Inputs[First];
      Found.Right = Inputs[Second];
      if (divideOutputs(R, K, All, Found))
        return true;
    }
  return false;
}

/// Whether lanes had better load \p A along the loops \p Reduced than along the
/// output loops \p Span.
static bool runsAlong(const Access &A, const Nest &Reduced, const Nest &Span) {
  if (isContiguous(A, *Reduced.back()) || isContiguous(A, *Span.back()))
    return isContiguous(A, *Reduced.back());
  // Of strides that come at run time, the last is most often the least.
  const auto Rank = [&](const Node *N) {
    const Poly Step = stepOf(A, *N->Repeats).value_or(0);
    const Monomial Factors =
        Step == 0 ? Monomial() : Step.terms().begin()->first;
    return std::pair(-int(Factors.size()),
                     Factors.empty() ? 0 : Factors.back()->Id);
  };
  return Rank(Reduced.back()) >= Rank(Span.back());
}

static void findHints(const Region &R, const Kernel &K, Contraction &Found) {
  const AccessGroup &Left = Found.Left.Accesses, &Right = Found.Right.Accesses;
  Found.LeftRunsAlong = runsAlong(*Left[0], Found.Reduced, Found.Grid.Rows);
  Found.RightRunsAlong =
      runsAlong(*Right[0], Found.Reduced, Found.Grid.Columns);

  // These are in registers, so their subscripts cost nothing.
  llvm::DenseSet<const Stmt *> Free;
  for (const Access *A : llvm::concat<const Access *const>(Left, Right))
    Free.insert(siteOf(R, *A));
  for (const PromotedScalar &Each : K.Memory.Promotions)
    for (const Access *A : Each.Accesses)
      Free.insert(A->Source);
  Found.HasCheapBody = costOf(*Found.Body->Source, Free) <= FewOperations;

  if (Found.Carried.size() == 1)
    Found.Tensor = tensorTypeOf(R, K.Shared.front(), Left, Right);
}

/// The schedule leaves a loop with a few constant iterations in the body of a
/// map. This is the same map, with that loop as its shared loop.
static std::optional<Kernel> withShortLoop(const Region &R, const Kernel &K) {
  const SharedLoop &Map = K.Shared.front();
  const ArrayRef<Node> Statements = Map.Body->statements();
  const Node *Short = std::ranges::find(Statements, Node::Repeat, &Node::Shape);
  if (K.hasOutputs() || !Map.Inner.empty() || Short == Statements.end())
    return std::nullopt;
  const Loop &L = *Short->Repeats;
  const auto IsFixed = [&](const Expr *E) {
    return !E || E->isIntegerConstantExpr(*R.Context);
  };
  const bool DeclaresConstants =
      anySubStmt(*K.Source->Source, [](const Stmt &S) {
        const auto *Declarations = dyn_cast<DeclStmt>(&S);
        return Declarations &&
               llvm::any_of(Declarations->decls(), [](const Decl *Each) {
                 const auto *Var = dyn_cast<VarDecl>(Each);
                 return !Var || Var->isUsableInConstantExpressions(
                                    Var->getASTContext());
               });
      });
  if (!L.Counter || L.Break || !L.HasPlainHeader || !L.Bound ||
      needsHeader(R, *Short) ||
      !llvm::all_of(std::array{L.First, L.Bound, L.Step}, IsFixed) ||
      DeclaresConstants || Short->Guard != K.Source->Guard ||
      R.isLiveAfter(*L.Counter, *Short))
    return std::nullopt;
  Kernel Result = K;
  Result.Kind = KernelKind::PerOutput;
  Result.Loops.Outputs = Map.Loops;
  Result.Loops.Prelude = Map.Prelude;
  Result.Work.Body = Map.Body;
  for (const Node &Each : Statements)
    Result.Work.Segments.push_back({&Each});
  SharedLoop &Reduction = Result.Shared.front() = {};
  Reduction.Source = Short;
  Reduction.Loops = Reduction.Whole = {Short};
  Reduction.Body = &Short->Children[0];
  return Result;
}

std::optional<Contraction> culoom::matchContraction(const Region &R,
                                                    const Kernel &Scheduled) {
  const std::optional<Kernel> Reshaped = withShortLoop(R, Scheduled);
  const Kernel &K = Reshaped ? *Reshaped : Scheduled;
  Contraction Found;
  if (!findSections(R, K, Found) || !findOperands(R, K, Found) ||
      !findCarried(R, K, Found))
    return std::nullopt;
  findHints(R, K, Found);
  return Found;
}
