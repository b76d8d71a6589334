//===- Sums.cpp - Contractions that are sums ------------------------------===//
//
// Blocks may share any sum that can be regrouped. A sum of nothing but products
// of the two operands may also go to cuBLAS, or to the tensor cores.
//
// The product of two 16-bit floats is exact in a float, and that is what the
// tensor cores add. A body that multiplies in 16 bits, scales a factor or does
// anything else computes something different, and keeps its own operator.
//
//===----------------------------------------------------------------------===//

#include "Classify/Speculation.h"
#include "Gemm.h"
#include "Matchers.h"
#include "Operands.h"
#include "Plan/Rematerialize.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace culoom;

static bool isFloat(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Float);
}

TensorType culoom::tensorTypeOf(QualType Type) {
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record || !isLibrary(*Record))
    return TensorType::None;
  return Record->getName() == "__half"          ? TensorType::Half
         : Record->getName() == "__nv_bfloat16" ? TensorType::Bfloat
                                                : TensorType::None;
}

static bool isCallOf(const CallExpr &Call, ArrayRef<StringRef> Names) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  return Callee && isLibrary(*Callee) && Callee->getIdentifier() &&
         llvm::is_contained(Names, Callee->getName());
}

const Expr *culoom::originOf(const Region &R, const Node &Scope, const Expr *E,
                             QualType Sum) {
  const auto Follow = [&](const Expr *Inner) {
    const QualType Type = Inner->getType();
    return R.Context->hasSameUnqualifiedType(Type, Sum) ||
                   (isFloat(Sum) && tensorTypeOf(Type) != TensorType::None)
               ? originOf(R, Scope, Inner, Sum)
               : E;
  };
  if (isa<ParenExpr, ExprWithCleanups, MaterializeTemporaryExpr>(E))
    return Follow(cast<Expr>(*E->child_begin()));
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return Follow(Cast->getSubExpr());
  // Any other constructor would round a float.
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(E))
    return Copy->getConstructor()->isCopyOrMoveConstructor()
               ? Follow(Copy->getArg(0))
               : E;
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    for (const Variable &Var : R.Variables)
      if (Var.Decl == Name->getDecl() && Var.From == Variable::Local &&
          !Var.InCall && Var.Writes == 1 && Var.DeclaredAt >= Scope.Begin &&
          Var.Decl->hasInit())
        return Follow(Var.Decl->getInit());
  const auto *Call = dyn_cast<CallExpr>(E);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || !isFloat(E->getType()))
    return E;
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(Call))
    return isa<CXXConversionDecl>(Callee)
               ? Follow(Member->getImplicitObjectArgument())
               : E;
  if (isCallOf(*Call, {"__half2float", "__bfloat162float"}))
    return Follow(Call->getArg(0));
  const auto *Body = dyn_cast_or_null<CompoundStmt>(Callee->getBody(Callee));
  const auto *Return = Body && Body->size() == 1
                           ? dyn_cast<ReturnStmt>(Body->body_front())
                           : nullptr;
  if (!Return || isLibrary(*Callee) || Call->getNumArgs() != 1 ||
      Callee->getNumParams() != 1)
    return E;
  const auto *Given =
      dyn_cast<DeclRefExpr>(originOf(R, Scope, Return->getRetValue(), Sum));
  return Given && Given->getDecl() == Callee->getParamDecl(0)
             ? Follow(Call->getArg(0))
             : E;
}

std::optional<Operation> culoom::operationOf(const Expr &E) {
  if (const auto *Plain = dyn_cast<BinaryOperator>(&E))
    return Operation{Plain->getOpcode(), Plain->getLHS(), Plain->getRHS()};
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(&E);
  if (!Call || !Call->isInfixBinaryOp() || !Call->getDirectCallee() ||
      !isLibrary(*Call->getDirectCallee()) ||
      tensorTypeOf(Call->getArg(0)->getType()) == TensorType::None)
    return std::nullopt;
  return Operation{BinaryOperator::getOverloadedOpcode(Call->getOperator()),
                   Call->getArg(0), Call->getArg(1)};
}

// A scalar that the region assigns may be on the device at the launch.
bool culoom::isHostFactor(const Region &R, const Kernel &K, const Expr &E) {
  return !anySubStmt(E, llvm::IsaPred<CallExpr>) && !mayFault(R, &E) &&
         isMovable(R, E, *K.Source, {}) &&
         llvm::none_of(R.accesses(*K.Source), [&](const Access &A) {
           return A.Source && hasSubStmt(E, A.Source) &&
                  (A.Var->IsArray || A.Var->From == Variable::Local ||
                   A.Var->Writes);
         });
}

/// The update that is all that the inner loops do with what they carry, if it
/// is a sum.
static const Update *soleSum(const Plan &P, const Contraction &Form) {
  const Access &Write = *Form.Carried[0];
  const Update *Sum = Write.PartOf;
  if (P.Rules.IsOrdered || Form.Carried.size() > 1 || !Sum ||
      Sum->Op != Update::Sum || !Sum->Flaw.empty() || Sum->IsObserved ||
      !Write.isWhole())
    return nullptr;
  const bool IsAlone =
      llvm::all_of(P.Model->accesses(*Form.Source), [&](const Access &A) {
        return !A.hasSameTarget(Write) ||
               (A.PartOf == Sum && llvm::is_contained(Sum->Mentions, A.Source));
      });
  return IsAlone ? Sum : nullptr;
}

/// The scale, if \p Sum adds the product of the two operands and of invariants.
static std::optional<Scale> scaleOfTerms(const Region &R, const Kernel &K,
                                         const Contraction &Form,
                                         const Update &Sum) {
  const QualType Type = Sum.Target->getType();
  const auto Origin = [&](const Expr *E) {
    return originOf(R, *Form.Source, E, Type);
  };
  Scale Found;
  std::vector<const Expr *> Factors = Sum.FusedFactors;
  if (const std::optional<Operation> Whole = operationOf(*Sum.Assignment);
      Factors.empty() && Whole &&
      (Whole->Kind == BO_AddAssign || Whole->Kind == BO_SubAssign)) {
    Factors = {Whole->Right};
    Found.IsNegative = Whole->Kind == BO_SubAssign;
  } else if (Factors.empty() && Sum.Term) {
    Factors = {Sum.Term};
  }
  std::vector<const TileOperand *> Missing = {&Form.Left, &Form.Right};
  while (!Factors.empty()) {
    const Expr *Given = Factors.back(), *Factor = Origin(Given);
    Factors.pop_back();
    if (!R.Context->hasSameUnqualifiedType(Given->getType(), Type))
      return std::nullopt;
    const auto Operand = llvm::find_if(Missing, [&](const TileOperand *Each) {
      // Of `flag ? b[x] : b[y]`, both arms are the operand.
      const auto *Choice = dyn_cast<ConditionalOperator>(Factor);
      const auto Is = [&](const Expr *Part) {
        return llvm::any_of(Each->Accesses, [&](const Access *A) {
          return Origin(siteOf(R, *A)) == Origin(Part);
        });
      };
      return Choice ? Is(Choice->getTrueExpr()) && Is(Choice->getFalseExpr())
                    : Is(Factor);
    });
    if (const std::optional<Operation> Product = operationOf(*Factor);
        Operand != Missing.end())
      Missing.erase(Operand);
    else if (isHostFactor(R, K, *Factor))
      Found.Factors.push_back(Factor);
    else if (Product && Product->Kind == BO_Mul)
      Factors.insert(Factors.end(), {Product->Left, Product->Right});
    else
      return std::nullopt;
  }
  return Missing.empty() ? std::optional(Found) : std::nullopt;
}

void culoom::classifySum(const Plan &P, const Kernel &K, Contraction &Found) {
  const Region &R = *P.Model;
  const Update *Sum = soleSum(P, Found);
  if (!Sum)
    return;
  // A part of a signed sum may overflow where the loop's sum doesn't.
  const QualType Type = Sum->Target->getType(), Input = Found.Left.first().Type;
  Found.MaySplit = Type->isRealFloatingType() ||
                   (Type->isUnsignedIntegerType() && sizeInBytes(R, Type) >= 4);

  const TensorType Narrow = tensorTypeOf(Input);
  const bool IsWidened = Narrow != TensorType::None && isFloat(Type);
  if (Found.Carried[0]->Guard != Found.Source->Guard ||
      !Found.Carried[0]->Calls.empty() ||
      Found.Carried[0]->Loops.back() != Found.Loops.back()->Repeats ||
      !R.Context->hasSameUnqualifiedType(Input, Found.Right.first().Type) ||
      !(IsWidened || R.Context->hasSameUnqualifiedType(Input, Type)))
    return;
  const std::optional<Scale> OfTerms = scaleOfTerms(R, K, Found, *Sum);
  if (!OfTerms)
    return;
  if (IsWidened && !OfTerms->IsNegative && OfTerms->Factors.empty() &&
      !(Found.Cover && Found.Cover->limitsTrips()))
    Found.Tensor = Narrow;

  if (!Found.Speculated.empty() ||
      !(Narrow != TensorType::None || isFloat(Type) ||
        Type->isSpecificBuiltinType(BuiltinType::Double)))
    return;
  Gemm Own{*OfTerms, matchUpdate(R, K, Found, Type)};
  // cuBLAS gives a sum of 16-bit floats as a float, which only its own update
  // rounds.
  if (!Own.Whole && !Type->isRealFloatingType())
    return;
  Found.Layouts = layoutsOf(R, Found);
  if (Found.Layouts)
    Found.Blas = std::move(Own);
}
