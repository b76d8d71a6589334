//===- UtilityModels.cpp - Small standard functions -----------------------===//

#include "Library/UtilityModels.h"
#include "Capture/AddressTracker.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/Inliner.h"
#include "Evaluate/LValueEvaluator.h"
#include "culoom/Syntax/Syntax.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

std::optional<LValue> UtilityModels::arraySize(const LibraryCall &Site) {
  const ConstantArrayType *Rows =
      Context.getAsConstantArrayType(Site.arg(0)->getType());
  if (!Rows)
    return std::nullopt;
  const LValue Array = Addresses.referent(*Site.arg(0));
  respell(Site.Call.getCallee()->getSourceRange(),
          {"culoom::lengthOf<" + spellCanonical(Site.Call.getType(), Context) +
           ">"});
  if (!Array.Var || !Array.Var->IsArray || Array.IsElement)
    return LValue::temporary({Integer(Rows->getZExtSize())});
  return LValue::temporary({Math.unique({Atom::Invariant,
                                         {},
                                         Captures.rowCountOf(*Array.Var).Name,
                                         Limits{1, INT64_MAX}})});
}

std::optional<LValue> UtilityModels::referenceCast(const LibraryCall &Site) {
  LValue Result = Addresses.referent(*Site.arg(0));
  Result.ThroughReference = true;
  Result.NamedBy = nullptr;
  return Result;
}

std::optional<LValue> UtilityModels::swapValues(const LibraryCall &Site) {
  const Expr *Left = Site.arg(0), *Right = Site.arg(1);
  if (Left->getType()->isArrayType() ||
      !Left->getType().isTriviallyCopyableType(Context))
    return std::nullopt;
  const LValue First = Addresses.referent(*Left),
               Second = Addresses.referent(*Right);
  const Value Old = LValues.load(First, *Left),
              New = LValues.load(Second, *Right);
  LValues.store(First, New, Left, &Site.Call);
  LValues.store(Second, Old, Right, &Site.Call);
  respell(Site.Call.getCallee()->getSourceRange(), {"culoom::exchange"});
  return LValue();
}

/// Whether the device can make a \p To of a \p From without a constructor.
static bool convertsPlainly(QualType From, QualType To,
                            const ASTContext &Context) {
  if (libraryClass(From) == "std::pair" && libraryClass(To) == "std::pair" &&
      !Context.hasSameUnqualifiedType(From, To))
    return llvm::equal(
        templateArgumentsOf(From), templateArgumentsOf(To),
        [](const TemplateArgument &Own, const TemplateArgument &Other) {
          return Own.getAsType()->isScalarType() &&
                 Other.getAsType()->isScalarType();
        });
  return Context.hasSameUnqualifiedType(From, To) ||
         (From->isScalarType() && To->isScalarType());
}

void UtilityModels::passByValue(ArrayRef<const Expr *> Arguments) {
  for (const Expr *Each : Arguments) {
    const llvm::SaveAndRestore ByValue(Pass.CopiedArgument, Each);
    Addresses.expose(Exprs.value(Each));
  }
}

bool UtilityModels::constructPair(const CXXConstructExpr &Construct) {
  const QualType Type = Construct.getType();
  if (libraryClass(Type) != "std::pair" || !isBitwiseCopyable(Type, Context) ||
      Construct.getNumArgs() > 2)
    return false;
  const ArrayRef<const Expr *> Arguments(Construct.getArgs(),
                                         Construct.getNumArgs());
  for (const auto [Index, Part] : llvm::enumerate(templateArgumentsOf(Type)))
    if (Arguments.empty() ? !Part.getAsType().isTrivialType(Context)
        : Arguments.size() == 1
            ? libraryClass(Arguments[0]->getType()) != "std::pair" ||
                  !convertsPlainly(Arguments[0]->getType(), Type, Context)
            : !convertsPlainly(Arguments[Index]->getType(), Part.getAsType(),
                               Context))
      return false;
  passByValue(Arguments);
  Calls.noteConstruction(Construct, {nullptr, "culoom::pairOf"});
  return true;
}

std::optional<LValue> UtilityModels::makePair(const LibraryCall &Site) {
  const CallExpr &Call = Site.Call;
  const auto *Name =
      dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts());
  if (!Name || Name->hasExplicitTemplateArgs() ||
      !isBitwiseCopyable(Call.getType(), Context))
    return std::nullopt;
  passByValue({Site.arg(0), Site.arg(1)});
  respell(Name->getSourceRange(), {"culoom::makePair"});
  return LValue::temporary({unknown(Call.getType())});
}

std::optional<LValue> UtilityModels::disguised(const LibraryCall &Site) {
  if (outermostNamespace(*Site.Call.getDirectCallee()) != "culoom")
    return std::nullopt;
  const Value First = Exprs.value(Site.Call.getArg(0));
  if (Site.Call.getNumArgs() == 1)
    return LValue::temporary({unknown(Site.Call.getType())});
  Exprs.value(Site.Call.getArg(1));
  return LValue::temporary(First);
}

std::optional<LValue> UtilityModels::inParallel(const LibraryCall &Site) {
  if (!asksIfParallel(Site.Call))
    return std::nullopt;
  ParallelTest Own{&Site.Call};
  R.IsSearch |= !Site.Call.getNumArgs();
  if (Site.Call.getNumArgs()) {
    const auto *Reason =
        dyn_cast<StringLiteral>(Site.Call.getArg(1)->IgnoreParenImpCasts());
    Own.Requires = Exprs.condition(Site.Call.getArg(0));
    if (!Reason || !Own.Requires.isKnown()) {
      unsupported(Site.Call, "a recurrence whose factors the region computes",
                  "add 'regroup'");
      return LValue();
    }
    Own.Otherwise = Reason->getString();
    if (Now.Guard.isKnown())
      Own.Requires = Math.either(Math.negate(Now.Guard), Own.Requires);
  }
  // A loop's body is evaluated several times.
  std::erase_if(R.ParallelTests, [&](const ParallelTest &Each) {
    return Each.Call == Own.Call;
  });
  R.ParallelTests.push_back(std::move(Own));
  respell(Site.Call.getSourceRange(), {"true"});
  return LValue::temporary({1});
}
