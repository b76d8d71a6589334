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

#include "Gemm.h"
#include "Matchers.h"
#include "Operands.h"
#include "Plan/Heuristics.h"
#include "Plan/Rematerialize.h"
#include "culoom/Model/Division.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;
using namespace culoom;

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
static bool findSections(const Kernel &K, Contraction &Found) {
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
  Found.Loops = K.Loops.Perfect;
  if (Found.IsInBody)
    llvm::append_range(Found.Loops, Found.Reduced);
  for (const Segment &Part : K.Work.Segments)
    if (Part.Source != Main.Source)
      (Part.Source < Main.Source ? Found.Opening : Found.Closing)
          .push_back(Part.Source);
  // The declarations between the loops of one perfect nest come before its
  // induction variables have values.
  return Found.IsInBody || llvm::all_of(Found.Loops, [](const Node *N) {
           return N->Repeats->Inductions.empty();
         });
}

/// Each thread that loads for an output runs that output's opening again. So
/// the opening must be quick, and a store in it would be repeated.
static bool hasQuickOpening(const Region &R, const Kernel &K,
                            const Contraction &Found) {
  return llvm::none_of(Found.Opening,
                       [](const Node *N) {
                         return anySubStmt(*N->Source, [](const Stmt &S) {
                           return isa<ForStmt, WhileStmt, DoStmt,
                                      CXXForRangeStmt, ContinueStmt>(S);
                         });
                       }) &&
         llvm::none_of(R.accesses(K.Source->Begin, Found.Source->End),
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
        isCounted(&Var, Found.Reduced) ||
        llvm::any_of(
            Found.Loops,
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
            sizeInBytes(R, Type);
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
  return !Grid.Rows.empty() && !Grid.Columns.empty() &&
         llvm::none_of(Grid.Planes,
                       [&](const Node *N) {
                         return isContiguous(Left.first(), *N) &&
                                isContiguous(Right.first(), *N);
                       }) &&
         llvm::none_of(Operands, [&](const TileOperand &Each) {
           const Poly &Offset = Each.first().Offset;
           return !Each.IsSpeculated && variesIn(Offset, Grid.Rows) &&
                  variesIn(Offset, Grid.Columns) &&
                  variesIn(Offset, Found.Reduced);
         });
}

/// Takes the first pair of operands that gives a grid.
static bool findOperands(const Region &R, const Kernel &K, Contraction &Found) {
  const std::vector<TileOperand> All = operandsOf(R, K, /*MaySpeculate=*/true);
  std::vector<TileOperand> Inputs;
  for (const TileOperand &Each : All) {
    const Access &A = Each.first();
    const std::optional<Poly> Step = stepOf(A, *Found.Reduced.back()->Repeats);
    if (!Each.Writes && Step && (Step != 0 || Found.Reduced.size() > 1) &&
        !A.Type.isVolatileQualified() &&
        sizeInBytes(R, A.Type) <= MaxOperandBytes &&
        llvm::isPowerOf2_64(sizeInBytes(R, A.Type)))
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
  const auto Size = [&](const Node *N) {
    return stepOf(A, *N->Repeats).value_or(0).asConstant();
  };
  if (const auto Along = Size(Reduced.back()), Across = Size(Span.back());
      Along && Across)
    return magnitude(*Along) <= magnitude(*Across);
  // Of strides that the host can't compute, the last is most often the least.
  const auto Rank = [&](const Node *N) {
    const Poly Step = stepOf(A, *N->Repeats).value_or(0);
    const Monomial Factors =
        Step == 0 ? Monomial() : Step.terms().begin()->first;
    return std::pair(-int(Factors.size()),
                     Factors.empty() ? 0 : Factors.back()->Id);
  };
  return Rank(Reduced.back()) >= Rank(Span.back());
}

/// Where neither of an operand's strides is 1, the launch compares them.
static void findDirections(const Region &R, Contraction &Found) {
  const Access &Left = Found.Left.first(), &Right = Found.Right.first();
  Found.LeftRunsAlong = runsAlong(Left, Found.Reduced, Found.Grid.Rows);
  Found.RightRunsAlong = runsAlong(Right, Found.Reduced, Found.Grid.Columns);
  const auto IsUnsure = [&](const Access &A, const Nest &Span) {
    const auto IsFixed = [&](const Node *N) {
      return stepOf(A, *N->Repeats).value_or(0).asConstant().has_value();
    };
    return !isContiguous(A, *Found.Reduced.back()) &&
           !isContiguous(A, *Span.back()) &&
           !(IsFixed(Found.Reduced.back()) && IsFixed(Span.back()));
  };
  const bool LeftIsUnsure = IsUnsure(Left, Found.Grid.Rows),
             RightIsUnsure = IsUnsure(Right, Found.Grid.Columns);
  if ((LeftIsUnsure || RightIsUnsure) && !Found.Layouts)
    Found.Layouts = layoutsOf(R, Found);
  Found.LeftMayTurn = LeftIsUnsure && Found.Layouts;
  Found.RightMayTurn = RightIsUnsure && Found.Layouts;
}

static void findHints(const Region &R, Contraction &Found) {
  const AccessGroup &Left = Found.Left.Accesses, &Right = Found.Right.Accesses;
  // These are in registers, so their subscripts cost nothing.
  llvm::DenseSet<const Stmt *> Free;
  for (const Access *A : llvm::concat<const Access *const>(Left, Right))
    Free.insert(siteOf(R, *A));
  for (const PromotedScalar &Each : Found.Promotions)
    for (const Access *A : Each.Accesses)
      Free.insert(A->Source);
  Found.HasCheapBody = costOf(*Found.Body->Source, Free) <= FewOperations;
}

bool culoom::completeContraction(const Plan &P, const Kernel &K,
                                 Contraction &Found) {
  const Region &R = *P.Model;
  Found.Promotions = K.Memory.Promotions;
  if (!hasQuickOpening(R, K, Found) || !findOperands(R, K, Found) ||
      !findCarried(R, K, Found))
    return false;
  for (TileOperand *Each : {&Found.Left, &Found.Right}) {
    Each->IsSpeculated |= Found.Cover.has_value();
    if (Each->IsSpeculated)
      Found.Speculated.insert(Each->first().Var);
  }
  findHints(R, Found);
  classifySum(P, K, Found);
  findDirections(R, Found);
  return true;
}

std::optional<Contraction> culoom::matchContraction(const Plan &P,
                                                    const Kernel &K) {
  Contraction Found;
  if (!findSections(K, Found) || !completeContraction(P, K, Found))
    return std::nullopt;
  return Found;
}
