//===- MathModels.cpp - Mathematical functions ----------------------------===//

#include "Library/MathModels.h"
#include "Capture/AddressTracker.h"
#include "Evaluate/Arithmetic.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/Inliner.h"
#include "Evaluate/LValueEvaluator.h"
#include "culoom/Syntax/Syntax.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

/// The functions of <cmath> and <cstdlib> that nvcc has for the device.
static bool isMathName(StringRef Name) {
  static const llvm::StringSet<> Known = {
      "abs",       "labs",      "llabs",    "acos",
      "acosh",     "asin",      "asinh",    "atan",
      "atan2",     "atanh",     "cbrt",     "ceil",
      "copysign",  "cos",       "cosh",     "erf",
      "erfc",      "exp",       "exp10",    "exp2",
      "expm1",     "fabs",      "fdim",     "floor",
      "fma",       "fmax",      "fmin",     "fmod",
      "hypot",     "ilogb",     "isfinite", "isinf",
      "isnan",     "ldexp",     "lgamma",   "llrint",
      "llround",   "log",       "log10",    "log1p",
      "log2",      "logb",      "lrint",    "lround",
      "nearbyint", "nextafter", "pow",      "remainder",
      "rint",      "round",     "scalbn",   "signbit",
      "sin",       "sinh",      "sqrt",     "tan",
      "tanh",      "tgamma",    "trunc",    "rsqrt",
      "min",       "max",       "clamp",    "sinpi",
      "cospi",     "erfinv",    "normcdf",  "__builtin_expect",
      "scalbln",   "erfcinv",   "erfcx",    "normcdfinv",
      "rcbrt",     "rhypot"};
  return Known.contains(Name) ||
         (Name.ends_with("f") && Known.contains(Name.drop_back()));
}

/// Whether \p Callee has a name, in `std` or at file scope.
static bool isStandard(const FunctionDecl &Callee) {
  return Callee.getIdentifier() &&
         (Callee.isInStdNamespace() ||
          Callee.getDeclContext()->getRedeclContext()->isTranslationUnit());
}

void MathModels::promoteArguments(const CallExpr &Call) {
  const FunctionDecl &Callee = *Call.getDirectCallee();
  if (!Callee.isInStdNamespace() || !Callee.getPrimaryTemplate())
    return;
  const ArrayRef<ParmVarDecl *> Generic =
      Callee.getPrimaryTemplate()->getTemplatedDecl()->parameters();
  Pieces Promoted{Call.getCallee()->getSourceRange()};
  for (const auto [Argument, Parameter] :
       llvm::zip(Call.arguments(), Generic)) {
    const bool Widens = Parameter->getType()->isDependentType();
    llvm::append_range(Promoted,
                       Pieces{Promoted.size() > 1 ? ", " : "(",
                              Widens ? "double(" : "",
                              Argument->getSourceRange(), Widens ? ")" : ""});
  }
  Promoted.emplace_back(")");
  respell(Call.getSourceRange(), Promoted);
}

std::optional<Value> MathModels::mathCall(const CallExpr &Call) {
  const FunctionDecl &Callee = *Call.getDirectCallee();
  if (!isStandard(Callee) || !isMathName(Callee.getName()) ||
      !llvm::all_of(Call.arguments(), [](const Expr *Argument) {
        return Argument->getType()->isArithmeticType() ||
               Argument->getType()->isEnumeralType();
      }))
    return std::nullopt;
  const StringRef Name = Callee.getName();
  const QualType Type = Call.getType();
  const bool Chooses = Name == "min" || Name == "max" || Name == "clamp";

  const bool IsSpatial = Name == "hypot" && Call.getNumArgs() == 3;
  const std::string Spelled = !Callee.isInStdNamespace() ? "::" + Name.str()
                              : IsSpatial                ? "culoom::hypotenuse"
                              : !Chooses                 ? "std::" + Name.str()
                              : Name == "min"            ? "culoom::lesser"
                              : Name == "max"            ? "culoom::greater"
                                                         : "culoom::clamped";
  const bool HasStandIn = StringRef(Spelled).starts_with("culoom::");
  if (const auto *Written =
          dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts());
      Written && HasStandIn)
    respell({Written->getBeginLoc(), Written->getLocation()}, {Spelled});
  else
    promoteArguments(Call);

  std::vector<Poly> Operands;
  std::string Text;
  bool AreIntegers = limitsOf(Type).has_value();
  for (const Expr *Argument : Call.arguments()) {
    const llvm::SaveAndRestore ByValue(Pass.CopiedArgument, Argument);
    Operands.push_back(Exprs.value(Argument).Number);
    AreIntegers &= Context.hasSameUnqualifiedType(Argument->getType(), Type);
    Text += (Text.empty() ? "" : ", ") + Arith.operandText(Operands.size() - 1,
                                                           Operands.back(),
                                                           Argument->getType());
  }
  if (Name == "__builtin_expect")
    return Value{Operands[0]};
  if (AreIntegers && (Chooses || Name.ends_with("abs"))) {
    for (Poly &Operand : Operands)
      Operand = Arith.forComparison(Operand);
    if (Name == "clamp")
      return Value{Math.min(Math.max(Operands[0], Operands[1]), Operands[2])};
    return Value{Name == "min"   ? Math.min(Operands[0], Operands[1])
                 : Name == "max" ? Math.max(Operands[0], Operands[1])
                                 : Math.max(Operands[0], -Operands[0])};
  }

  return Value{Arith.foreign(Spelled + "(" + Text + ")", Operands, Type)};
}

std::optional<LValue> MathModels::mathWithResults(const LibraryCall &Site) {
  const CallExpr &Call = Site.Call;
  const FunctionDecl &Callee = *Call.getDirectCallee();
  const auto IsKnown = [](StringRef Name) {
    return llvm::is_contained({"modf", "frexp", "remquo", "sincos", "sincospi"},
                              Name);
  };
  if (!isStandard(Callee) ||
      !(IsKnown(Callee.getName()) || (Callee.getName().ends_with("f") &&
                                      IsKnown(Callee.getName().drop_back()))))
    return std::nullopt;
  promoteArguments(Call);
  std::vector<std::pair<LValue, QualType>> Results;
  for (const Expr *Argument : Call.arguments()) {
    const QualType Type = Argument->getType()->getPointeeType();
    const auto *Op = dyn_cast<UnaryOperator>(Argument->IgnoreParenImpCasts());
    if (Type.isNull()) {
      Exprs.value(Argument);
    } else if (Op && Op->getOpcode() == UO_AddrOf) {
      Results.emplace_back(Addresses.referent(*Op->getSubExpr()), Type);
    } else {
      const Value Pointer = Exprs.value(Argument);
      Results.emplace_back(LValues.element(Pointer, 0, *Argument), Type);
    }
  }
  for (const auto &[At, Type] : Results)
    LValues.touch(At, /*IsWrite=*/true, Type, Call);
  return LValue::temporary({unknown(Call.getType())});
}

std::optional<LValue> MathModels::extremeOfList(const LibraryCall &Site) {
  const CallExpr &Call = Site.Call;
  const StringRef Name = Site.name();
  const auto *Wrapper =
      dyn_cast<CXXStdInitializerListExpr>(Site.arg(0)->IgnoreImplicit());
  const QualType Type = Call.getType();
  if (!Wrapper || !Type->isArithmeticType())
    return std::nullopt;
  const ArrayRef<Expr *> Items =
      llvm::cast<InitListExpr>(Wrapper->getSubExpr()->IgnoreImplicit())
          ->inits();
  if (Items.empty() || llvm::any_of(Items, [&](const Expr *Item) {
        return !Context.hasSameUnqualifiedType(
            Item->IgnoreImpCasts()->getType(), Type);
      }))
    return std::nullopt;
  const auto *Written =
      llvm::cast<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts());
  respell(Written->getSourceRange(),
          {Name == "min" ? "culoom::least" : "culoom::greatest"});
  Poly Result;
  for (const Expr *const &Item : Items) {
    const Poly Next = Exprs.value(Item).Number;
    if (&Item == Items.data())
      Result = limitsOf(Type) ? Arith.forComparison(Next) : Next;
    else if (!limitsOf(Type))
      Result = Arith.foreign(Name == "min" ? "culoom::lesser($0, $1)"
                                           : "culoom::greater($0, $1)",
                             {Result, Next}, Type);
    else
      Result = Math.apply(Name == "min" ? Atom::Min : Atom::Max,
                          {Result, Arith.forComparison(Next)});
  }
  return LValue::temporary({Result});
}

static bool isHostComplex(QualType Type) {
  return libraryClass(Type.getNonReferenceType()) == "std::complex";
}

bool MathModels::liftComplex(const Expr &E, const FunctionDecl &Callee) {
  const auto *Construct = dyn_cast<CXXConstructExpr>(&E);
  const auto *Call = dyn_cast<CallExpr>(&E);
  const auto *Member = dyn_cast<CXXMemberCallExpr>(&E);
  std::vector<const Expr *> Operands;
  if (Member)
    Operands.push_back(Member->getImplicitObjectArgument());
  for (const Expr *Each :
       Construct ? Construct->arguments() : Call->arguments())
    if (!Each->isDefaultArgument())
      Operands.push_back(Each);
  const auto IsComplex = [](const Expr *Each) {
    return isHostComplex(Each->getType());
  };
  if (!(IsComplex(&E) || llvm::any_of(Operands, IsComplex)) ||
      !llvm::all_of(Operands, [&](const Expr *Each) {
        return IsComplex(Each) || Each->getType()->isArithmeticType();
      }))
    return false;
  R.UsesHostComplex = true;
  if (Construct) {
    Calls.noteConstruction(*Construct, {nullptr, "culoom::complexOf"});
    return true;
  }
  const OverloadedOperatorKind Op = Callee.getOverloadedOperator();
  const std::string Symbol = Op ? getOperatorSpelling(Op) : "";
  if (isa<UserDefinedLiteral>(E) || (Member && Operands.size() > 1))
    return false;
  const auto Lifted = [](const Expr *Each) {
    return Pieces{"culoom::lifted(", Each->getSourceRange(), ")"};
  };
  Pieces Text;
  if (CXXOperatorCallExpr::isAssignmentOp(Op)) {
    Text = {"(culoom::inPlace(", Operands[0]->getSourceRange(),
            ") " + Symbol + " ", Operands[1]->getSourceRange()};
  } else {
    Text = {!Op ? "culoom::lowered(cuda::std::" + Callee.getNameAsString() + "("
                : "culoom::lowered((" + (Operands.size() == 1 ? Symbol : "")};
    for (const auto [Index, Each] : llvm::enumerate(Operands)) {
      Text.emplace_back(!Index ? "" : Op ? " " + Symbol + " " : ", ");
      llvm::append_range(Text, Lifted(Each));
    }
    Text.emplace_back(")");
  }
  Text.emplace_back(")");
  respell(E.getSourceRange(), Text);
  return true;
}

std::optional<LValue> MathModels::mathFunction(const LibraryCall &Site) {
  if (const std::optional<Value> Computed = mathCall(Site.Call))
    return LValue::temporary(*Computed);
  return std::nullopt;
}
