//===- RowModels.cpp - Vectors in an array --------------------------------===//

#include "Library/RowModels.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/LValueEvaluator.h"
#include "Evaluate/PointerEvaluator.h"
#include "Library/ContainerModels.h"
#include "culoom/Syntax/Syntax.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

std::optional<RowModels::Row> RowModels::row(const Expr &E) {
  const LValue At = LValues.lvalue(&E);
  if (!Pointers.isInTable(At)) {
    unsupported(E,
                "a container that is neither a variable from outside nor an "
                "element of one",
                "keep the elements in a vector, or in a vector of vectors");
    return std::nullopt;
  }
  Access &Read = LValues.record(At, /*IsWrite=*/false, nullptr);
  Read.Type = E.getType();
  Read.Loc = E.getBeginLoc();
  // Two reads of one row's size are one value.
  const Limits Sizes{0, INT64_MAX};
  const Poly Whole = *(Read.Before = unknown(Context.VoidTy)),
             Size = Math.unique(
                 {Atom::Data, {At.Offset}, At.Var->Name + ".size", Sizes});
  R.Computations.try_emplace(
      Size.asAtom(), Atom{Atom::Foreign, {Whole}, "($0).size()", Sizes, true});
  return Row{Pointers.rowOf(
                 At, Context.getPointerType(elementOf(E.getType(), Context))),
             Size};
}

std::optional<LValue> RowModels::width(const LibraryCall &Site) {
  const auto *Element = dyn_cast<CallExpr>(Site.Object->IgnoreParenImpCasts());
  const FunctionDecl *Callee = Element ? Element->getDirectCallee() : nullptr;
  if (!Callee || !isLibrary(*Callee))
    return std::nullopt;
  const auto [Table, Arguments] = operandsOf(*Element);
  const auto *Index =
      Arguments.empty()
          ? nullptr
          : dyn_cast<IntegerLiteral>(Arguments[0]->IgnoreParenImpCasts());
  const bool IsFirst = Callee->getOverloadedOperator() == OO_Subscript
                           ? Index && Index->getValue() == 0
                           : Callee->getNameAsString() == "front";
  const std::optional<AccessPath> Path =
      IsFirst && Table ? Captures.pathTo(*Table) : std::nullopt;
  if (!Path || !llvm::is_contained({"std::vector", "std::array"},
                                   libraryClass(Path->Type)))
    return std::nullopt;
  Variable &Width = Captures.captureAs(
      {Path->Key.property("front().size()"), Path->Name + "_width",
       "(" + Path->Spelling + ".empty() ? 0 : " + Path->Spelling +
           "[0].size())",
       Path->Precondition, Context.UnsignedLongTy, nullptr, nullptr,
       Path->Loc});
  Captures.mention(Width, Site.Call);
  return LValue::temporary(LValues.load({&Width}, Site.Call));
}

LValue RowModels::call(const LibraryCall &Site) {
  const CallExpr &Call = Site.Call;
  const Expr &Named = *Site.Object->IgnoreParenImpCasts();
  const StringRef Name = Site.name();
  const bool IsSubscript = Call.getDirectCallee()->getOverloadedOperator() ==
                           OO_Subscript,
             IsSize = Name == "size" || Name == "length";
  if (std::optional<LValue> Known = IsSize ? width(Site) : std::nullopt)
    return *Known;
  const std::optional<Row> Own = row(Named);
  if (!Own)
    return {};
  Pieces Text{"culoom::row(", Named.getSourceRange(), ")"};
  LValue Result;
  if (IsSubscript) {
    llvm::append_range(Text,
                       Pieces{"[", Call.getArg(1)->getSourceRange(), "]"});
    Result =
        LValues.element(Own->Start, Exprs.value(Call.getArg(1)).Number, Call);
  } else if (Name == "front" || Name == "back") {
    Result =
        LValues.element(Own->Start, Name == "back" ? Own->Size - 1 : 0, Call);
  } else if (IsSize || Name == "empty") {
    Result.Temporary = {IsSize ? Own->Size : Math.equal(Own->Size, 0)};
  } else if (Name == "data") {
    Result.Temporary = Own->Start;
  } else {
    unsupported(
        Call, "'" + Call.getDirectCallee()->getNameAsString() + "' on a row",
        Name == "at"
            ? "use []"
            : "give the rows their sizes before the loop, and subscript them");
  }
  if (!IsSubscript)
    Text.emplace_back("." + (IsSize ? "size" : Name).str() + "()");
  respell(Call.getSourceRange(), Text);
  Result.NamedBy = Result.Var ? &Call : nullptr;
  return Result;
}
