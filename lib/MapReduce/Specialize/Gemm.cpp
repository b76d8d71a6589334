//===- Gemm.cpp - Contractions in the terms of BLAS -----------------------===//
//
// Symbolic execution of the statements around a sum. Each value is a linear
// form in the sum and in the output's old value, with invariant coefficients.
// If the one store is such a form, BLAS's alpha and beta do all of it:
//
//   float s = 0; for (k ...) s += ...; c[i][j] = alpha * s + beta * c[i][j];
//
//===----------------------------------------------------------------------===//

#include "Gemm.h"
#include "Plan/Rematerialize.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace culoom;

/// \p A as a batch of matrices, whose three dimensions have these loops.
static std::optional<MatrixLayout>
layoutOf(const Region &R, const Contraction &Form, const Access &A,
         const std::array<Nest, 3> &Dimensions) {
  if (A.Var->From != Variable::Captured || A.Var->Table ||
      !A.Var->Alternates.empty() || !A.isWhole())
    return std::nullopt;
  MatrixLayout Found{A.Var, A.Offset, {}, 1};
  for (const auto &[Step, Loops] : llvm::zip(Found.Steps, Dimensions)) {
    std::optional<Poly> Wanted;
    for (const Node *N : llvm::reverse(Loops)) {
      const std::optional<Poly> Own = stepOf(A, *N->Repeats);
      if (!Own)
        return std::nullopt;
      if (Wanted)
        Found.IsEven = R.Math.both(Found.IsEven, R.Math.equal(*Own, *Wanted));
      else
        Step = *Own;
      Wanted = *Own * tripCount(R, *N->Repeats);
    }
  }
  for (const Node *N : llvm::reverse(Form.Loops))
    Found.First = atFirstTrip(R, Found.First, *N->Repeats);
  const bool IsKnown =
      llvm::all_of(std::array{Found.First, Found.IsEven, Found.Steps[0],
                              Found.Steps[1], Found.Steps[2]},
                   [&](const Poly &Each) {
                     return isSpellable(Each) && !variesIn(Each, Form.Loops) &&
                            !isHidden(R, R.Root, Each, A);
                   });
  return IsKnown ? std::optional(Found) : std::nullopt;
}

std::optional<std::array<MatrixLayout, 2>>
culoom::layoutsOf(const Region &R, const Contraction &Form) {
  const TileGrid &Grid = Form.Grid;
  const auto Left = layoutOf(R, Form, Form.Left.first(),
                             {Grid.Planes, Grid.Rows, Form.Reduced}),
             Right = layoutOf(R, Form, Form.Right.first(),
                              {Grid.Planes, Grid.Columns, Form.Reduced});
  if (!Left || !Right)
    return std::nullopt;
  return std::array{*Left, *Right};
}

namespace {

/// `OfSum * sum + OfOld * old`. A missing term is zero.
struct Linear {
  std::optional<Scale> OfSum = {}, OfOld = {};
};
using MaybeLinear = std::optional<Linear>;

class Interpreter {
public:
  Interpreter(const Region &R, const Kernel &K, const Access &Store,
              QualType Sum)
      : R(R), K(K), Store(Store), Sum(Sum) {
    Values[Store.Var] = Linear{std::nullopt, Scale()};
  }

  /// Returns false if \p N may do more than the forms show.
  bool run(const Node &N);
  void addSum(const Access &Carried) {
    Values[Carried.Var] = add(Values[Carried.Var], Linear{Scale()});
  }
  MaybeLinear stored() { return Values[Store.Var]; }

private:
  static MaybeLinear add(MaybeLinear Left, const MaybeLinear &Right);
  static MaybeLinear scale(MaybeLinear Value, const Expr *Factor);
  MaybeLinear apply(BinaryOperatorKind Kind, const Expr &Left,
                    const Expr &Right);
  MaybeLinear evaluate(const Expr &E);
  const Access *accessAt(const Expr &E) const;

  const Region &R;
  const Kernel &K;
  const Access &Store;
  const QualType Sum;
  /// Of the scalars, and of the stored element. Any other variable has no form.
  std::map<const Variable *, MaybeLinear> Values;
};

} // namespace

MaybeLinear Interpreter::add(MaybeLinear Left, const MaybeLinear &Right) {
  if (!Left || !Right || (Left->OfSum && Right->OfSum) ||
      (Left->OfOld && Right->OfOld))
    return std::nullopt;
  return Linear{Left->OfSum ? Left->OfSum : Right->OfSum,
                Left->OfOld ? Left->OfOld : Right->OfOld};
}

/// A null \p Factor is -1. Zero times an infinity has no form.
MaybeLinear Interpreter::scale(MaybeLinear Value, const Expr *Factor) {
  if (!Value || (Factor && !Value->OfSum && !Value->OfOld))
    return std::nullopt;
  for (std::optional<Scale> *Term : {&Value->OfSum, &Value->OfOld})
    if (*Term && Factor)
      (*Term)->Factors.push_back(Factor);
    else if (*Term)
      (*Term)->IsNegative ^= true;
  return Value;
}

const Access *Interpreter::accessAt(const Expr &E) const {
  const Access *Found =
      llvm::find_if(R.accesses(*K.Source), [&](const Access &A) {
        return A.Source == E.IgnoreParens() && A.IsDirect && A.isWhole();
      });
  return Found == R.accesses(*K.Source).end() ||
                 (Found->Var->IsArray && !Found->hasSameTarget(Store))
             ? nullptr
             : Found;
}

MaybeLinear Interpreter::apply(BinaryOperatorKind Kind, const Expr &Left,
                               const Expr &Right) {
  if (!R.Context->hasSameUnqualifiedType(Left.getType(), Sum) ||
      !R.Context->hasSameUnqualifiedType(Right.getType(), Sum))
    return std::nullopt;
  if (Kind == BO_Add || Kind == BO_Sub)
    return add(evaluate(Left), Kind == BO_Add
                                   ? evaluate(Right)
                                   : scale(evaluate(Right), nullptr));
  if (Kind == BO_Mul && isHostFactor(R, K, Right))
    return scale(evaluate(Left), &Right);
  if (Kind == BO_Mul && isHostFactor(R, K, Left))
    return scale(evaluate(Right), &Left);
  return std::nullopt;
}

static bool isZero(const Expr &E, const ASTContext &Context) {
  const Expr *Bare = E.IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
  if (const auto *Made = dyn_cast<CXXConstructExpr>(Bare->IgnoreImplicit());
      Made && Made->getNumArgs() == 1)
    return tensorTypeOf(Made->getType()) != TensorType::None &&
           isZero(*Made->getArg(0), Context);
  // A macro or a constant may have another value in another build.
  Expr::EvalResult Result;
  return !anySubStmt(*Bare,
                     [](const Stmt &S) {
                       return isa<DeclRefExpr>(S) ||
                              S.getBeginLoc().isMacroID();
                     }) &&
         Bare->EvaluateAsRValue(Result, Context) &&
         (Result.Val.isInt()
              ? Result.Val.getInt().isZero()
              : Result.Val.isFloat() && Result.Val.getFloat().isZero());
}

MaybeLinear Interpreter::evaluate(const Expr &E) {
  if (isZero(E, *R.Context))
    return Linear();
  // No variable is declared after the kernel, so none is looked through: its
  // initializer's operands may have changed.
  Node Nowhere;
  Nowhere.Begin = UINT_MAX;
  const Expr &Own = *originOf(R, Nowhere, &E, Sum);
  if (const Access *A = accessAt(Own))
    return Values[A->Var];
  if (const auto *Minus = dyn_cast<UnaryOperator>(&Own);
      Minus && Minus->getOpcode() == UO_Minus)
    return scale(evaluate(*Minus->getSubExpr()), nullptr);
  const std::optional<Operation> Binary = operationOf(Own);
  return Binary ? apply(Binary->Kind, *Binary->Left, *Binary->Right)
                : std::nullopt;
}

/// The float that \p E rounds to 16 bits, or \p E.
static const Expr *beforeRounding(const Expr *E) {
  const Expr *Bare = E->IgnoreParenCasts()->IgnoreImplicit();
  if (tensorTypeOf(Bare->getType()) == TensorType::None)
    return E;
  const Expr *Given = nullptr;
  if (const auto *Made = dyn_cast<CXXConstructExpr>(Bare);
      Made && Made->getNumArgs() == 1)
    Given = Made->getArg(0);
  else if (const auto *Call = dyn_cast<CallExpr>(Bare);
           Call && Call->getDirectCallee() &&
           isLibrary(*Call->getDirectCallee()) &&
           llvm::is_contained({"__float2half", "__float2half_rn",
                               "__float2bfloat16", "__float2bfloat16_rn"},
                              Call->getDirectCallee()->getNameAsString()))
    Given = Call->getArg(0);
  return Given && Given->getType()->isSpecificBuiltinType(BuiltinType::Float)
             ? Given
             : E;
}

bool Interpreter::run(const Node &N) {
  if (N.Shape == Node::Block)
    return llvm::all_of(N.Children,
                        [&](const Node &Each) { return run(Each); });
  const auto *Statement = dyn_cast<Expr>(N.Source);
  if (!Statement && !isa<DeclStmt, NullStmt>(N.Source))
    return false;
  for (const Access &A : R.accesses(N)) {
    if (!A.IsWrite || A.Var->InCall)
      continue;
    const std::optional<Operation> Assignment =
        Statement ? operationOf(*Statement->IgnoreImplicit()->IgnoreParens())
                  : std::nullopt;
    MaybeLinear Value;
    if (!A.Source && A.Var->Decl && A.Var->Decl->hasInit()) {
      Value = evaluate(*A.Var->Decl->getInit());
    } else if (Assignment && BinaryOperator::isAssignmentOp(Assignment->Kind) &&
               accessAt(*Assignment->Left) &&
               Assignment->Left->IgnoreParens() == A.Source) {
      Value = Assignment->Kind == BO_Assign
                  ? evaluate(&A == &Store && Sum->isRealFloatingType()
                                 ? *beforeRounding(Assignment->Right)
                                 : *Assignment->Right)
                  : apply(BinaryOperator::getOpForCompoundAssignment(
                              Assignment->Kind),
                          *Assignment->Left, *Assignment->Right);
    }
    Values[A.Var] =
        &A == &Store || R.Context->hasSameUnqualifiedType(A.Type, Sum)
            ? Value
            : std::nullopt;
  }
  return true;
}

std::optional<Gemm::Update> culoom::matchUpdate(const Region &R,
                                                const Kernel &K,
                                                const Contraction &Form,
                                                QualType Sum) {
  AccessGroup Stores;
  for (const Access &A : R.accesses(*K.Source))
    if (A.IsWrite && A.Var->IsArray)
      Stores.push_back(&A);
  if (Stores.empty())
    return std::nullopt;
  const Access &Store = *Stores.back();
  const QualType Input = Form.Left.first().Type;
  if (!llvm::all_of(Stores,
                    [&](const Access *A) {
                      return A->hasSameTarget(Store) &&
                             A->Guard == K.Source->Guard;
                    }) ||
      !(R.Context->hasSameUnqualifiedType(Store.Type, Sum) ||
        R.Context->hasSameUnqualifiedType(Store.Type, Input)))
    return std::nullopt;

  Interpreter Forms(R, K, Store, Sum);
  const auto Run = [&](const Node *N) { return Forms.run(*N); };
  if (!llvm::all_of(
          llvm::concat<const Node *const>(Form.OutputPrelude, Form.Opening),
          Run))
    return std::nullopt;
  Forms.addSum(*Form.Carried[0]);
  if (!llvm::all_of(Form.Closing, Run))
    return std::nullopt;
  const MaybeLinear Value = Forms.stored();
  const std::optional<MatrixLayout> Target = layoutOf(
      R, Form, Store, {Form.Grid.Planes, Form.Grid.Rows, Form.Grid.Columns});
  if (!Value || !Value->OfSum || !Target)
    return std::nullopt;
  return Gemm::Update{*Target, *Value->OfSum, Value->OfOld};
}
