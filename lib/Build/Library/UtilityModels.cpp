//===- UtilityModels.cpp - Small standard functions -----------------------===//

#include "Library/UtilityModels.h"
#include "Capture/AddressTracker.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/LValueEvaluator.h"
#include "culoom/Syntax/Syntax.h"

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

std::optional<LValue> UtilityModels::swapScalars(const LibraryCall &Site) {
  const Expr *Left = Site.arg(0), *Right = Site.arg(1);
  if (!Left->getType()->isScalarType())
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

std::optional<LValue> UtilityModels::inParallel(const LibraryCall &Site) {
  if (!asksIfParallel(Site.Call))
    return std::nullopt;
  R.ParallelTest = &Site.Call;
  respell(Site.Call.getSourceRange(), {"true"});
  return LValue::temporary({1});
}
