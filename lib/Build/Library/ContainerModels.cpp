//===- ContainerModels.cpp - Containers and views -------------------------===//

#include "Library/ContainerModels.h"
#include "Capture/AddressTracker.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/Arithmetic.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/Inliner.h"
#include "Evaluate/LValueEvaluator.h"
#include "Evaluate/StmtEvaluator.h"
#include "Library/RowModels.h"
#include "Semantics/Semantics.h"
#include "culoom/Syntax/Syntax.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

bool build::isStdArray(QualType Type) {
  return StringRef(libraryClass(Type)).ends_with("std::array");
}

Integer build::sizeOfStdArray(QualType Type) {
  return templateArgumentsOf(Type)[1].getAsIntegral().getZExtValue();
}

/// How to get the address of the elements of \p Spelling, if it is a container
/// of \p Type whose elements are contiguous or strided.
static std::optional<std::string> addressIn(QualType Type,
                                            const std::string &Spelling) {
  const std::string Name = libraryClass(Type);
  if (isMdspan(Type))
    return StringRef(libraryClass(templateArgumentsOf(Type)[3].getAsType()))
                   .ends_with("default_accessor")
               ? std::optional(Spelling + ".data_handle()")
               : std::nullopt;
  if (Name == "std::vector" &&
      templateArgumentsOf(Type)[0].getAsType()->isBooleanType())
    return std::nullopt;
  if (llvm::is_contained(
          {"std::vector", "std::array", "std::span", "std::basic_string",
           "std::basic_string_view", "cuda::std::array", "cuda::std::span",
           "thrust::host_vector", "culoom::Buffer", "culoom::Tail"},
          Name))
    return Spelling + ".data()";
  if (Name == "thrust::device_vector" || Name == "thrust::vector_base")
    return "thrust::raw_pointer_cast(" + Spelling + ".data())";
  if (Name == "thrust::device_ptr" ||
      (Name == "std::unique_ptr" &&
       templateArgumentsOf(Type)[0].getAsType()->isArrayType()))
    return Spelling + ".get()";
  return std::nullopt;
}

bool build::isContainer(QualType Type) {
  return addressIn(Type, "").has_value();
}

QualType build::elementOf(QualType Container, const ASTContext &Context) {
  QualType Element = templateArgumentsOf(Container)[0].getAsType();
  const std::string Name = libraryClass(Container);
  if (Name == "std::unique_ptr")
    return Context.getAsArrayType(Element)->getElementType();
  if (Name == "std::basic_string_view" ||
      (Container.isConstQualified() && ownsElements(Container)))
    Element.addConst();
  return Element;
}

/// A member type of a library's class, by its name there.
static QualType memberType(QualType Class, StringRef Name,
                           ASTContext &Context) {
  return Context.getTypeDeclType(
      ElaboratedTypeKeyword::None, std::nullopt,
      cast<TypeDecl>(Class->getAsCXXRecordDecl()
                         ->lookup(&Context.Idents.get(Name))
                         .front()));
}

Variable &ContainerModels::elementsOf(const AccessPath &Path) {
  const bool IsNew = !Captures.find(Path.Key);
  Variable &Var = *Captures.capture(Path);
  if (!IsNew && !Var.IsArray)
    refuse(Diag::Unsupported, Path.Loc,
           {"using a container both whole and by element",
            "use only its elements"});
  Var.IsArray = true;
  Var.Address = *addressIn(Var.Type, Var.Spelling);
  Var.Element = elementOf(Var.Type, Context);
  const std::string Class = libraryClass(Var.Type);
  Var.Container =
      isMdspan(Var.Type)             ? ContainerKind::Mdspan
      : Class == "std::basic_string" ? ContainerKind::String
      : Class == "thrust::device_vector" || Class == "thrust::vector_base"
          ? ContainerKind::DeviceVector
      : Class == "thrust::device_ptr" || Class == "std::unique_ptr"
          ? ContainerKind::SmartPointer
          : ContainerKind::Sequence;
  Var.RowLength = semantics().sizeIn(Var.Element, Var);
  return Var;
}

Variable &ContainerModels::property(const AccessPath &Of,
                                    const std::string &Call, QualType Type) {
  return Captures.captureAs({Of.Key.property(Call), Of.Name + "." + Call,
                             Of.Spelling + "." + Call, Of.Precondition, Type,
                             nullptr, nullptr, Of.Loc});
}

/// Whether data picks the element, so that any may be touched.
static bool isByData(const Poly &Offset, ArrayRef<const Loop *> Loops) {
  return Offset.dependsOnData() || llvm::any_of(Loops, [](const Loop *L) {
           return L->Counter &&
                  (L->Low.dependsOnData() || L->High.dependsOnData());
         });
}

LValue ContainerModels::subscript(const AccessPath &Path, const Poly &Offset,
                                  const Expr &E) {
  Variable &Array = elementsOf(Path);
  LValue Result{&Array, true,
                Arith.unwrap(Offset, /*IsAddress=*/true) * Array.RowLength};
  Result.NamedBy = &E;
  if (!isByData(Offset, Loops) ||
      Array.Container == ContainerKind::SmartPointer)
    return Result;
  const Variable &Size =
      isMdspan(Path.Type)
          ? property(Path, "mapping().required_span_size()",
                     memberType(Path.Type, "index_type", Context))
          : property(Path, "size()", Context.UnsignedLongTy);
  const int Terminator = libraryClass(Path.Type) == "std::basic_string";
  Array.Length =
      (current(Now, Size).Held.Number + Terminator) * Array.RowLength;
  return Result;
}

LValue ContainerModels::view(const AccessPath &Path, const CallExpr &Call) {
  const QualType Layout = templateArgumentsOf(Path.Type)[2].getAsType();
  const std::string Kind = libraryClass(Layout);
  const unsigned Rank = Call.getNumArgs() - 1;
  const bool IsLeft = StringRef(Kind).ends_with("::layout_left"),
             IsRight = StringRef(Kind).ends_with("::layout_right");
  if (!IsLeft && !IsRight && !StringRef(Kind).ends_with("::layout_stride"))
    unsupported(Call, "an mdspan with this layout",
                "use layout_right, layout_left or layout_stride");
  R.ExactTypes["typename std::decay_t<decltype(" + Path.Spelling +
               ")>::layout_type"] = Layout;

  Pieces Text{Captures.fieldText(elementsOf(Path)) + (Rank ? "[" : "[0")};
  Poly Offset;
  for (unsigned Dimension = 0; Dimension < Rank; ++Dimension) {
    const Expr *Index = Call.getArg(Dimension + 1)->IgnoreImplicit();
    if (!limitsOf(Index->getType()))
      unsupported(*Index, "this subscript of an mdspan",
                  "give one integer for each dimension");
    Poly Stride = 1;
    std::string Factor = Dimension ? " + (" : "(";
    if (!(IsLeft && Dimension == 0) && !(IsRight && Dimension + 1 == Rank)) {
      Variable &Step =
          property(Path, "stride(" + std::to_string(Dimension) + ")",
                   memberType(Path.Type, "index_type", Context));
      Stride = current(Now, Step).Held.Number;
      Factor.insert(Factor.size() - 1, Captures.fieldText(Step) + " * ");
    }
    Offset = Offset + Stride * Arith.unwrap(Exprs.value(Index).Number);
    llvm::append_range(Text, Pieces{Factor, Index->getSourceRange(), ")"});
  }
  Text.emplace_back("]");
  respell(Call.getSourceRange(), Text);
  return subscript(Path, Offset, Call);
}

LValue ContainerModels::innerArray(const Expr &Object, const Expr *Index,
                                   Pieces &Text) {
  LValue Whole = LValues.lvalue(&Object);
  const Poly Position = Index ? Exprs.value(Index).Number : 0;
  Text = {"culoom::elements<" + printInteger(sizeOfStdArray(Object.getType())) +
              ">(",
          Object.getSourceRange(), ")"};
  Whole.selectElement(Math, Position,
                      Index ? sizeOfStdArray(Object.getType()) : 0);
  Whole.NamedBy = nullptr;
  Whole.Temporary = {
      unknown(templateArgumentsOf(Object.getType())[0].getAsType())};
  return Whole;
}

Variable *ContainerModels::localVector(const Expr &E) const {
  const auto *Name = dyn_cast<DeclRefExpr>(&E);
  Variable *Array =
      Name ? Pass.Locals.lookup(dyn_cast<VarDecl>(Name->getDecl())).Var
           : nullptr;
  return Array && Array->Size && Array->Decl == Name->getDecl() ? Array
                                                                : nullptr;
}

bool ContainerModels::isChosen(const Expr &E) const {
  const auto *Name = dyn_cast<DeclRefExpr>(&E);
  const LValue Own =
      Name ? Pass.Locals.lookup(dyn_cast<VarDecl>(Name->getDecl())) : LValue();
  return isa<ConditionalOperator>(E) ||
         (Own.Var && Own.Var->Decl == Name->getDecl() &&
          Own.Var->Type->isPointerType());
}

Value ContainerModels::chosenArray(const Expr &Given) {
  const Expr &E = *Given.IgnoreParenImpCasts();
  if (const auto *Op = dyn_cast<ConditionalOperator>(&E)) {
    const Poly Test = Exprs.condition(Op->getCond());
    Value Then, Else;
    Stmts.fork(
        Test, [&] { Then = chosenArray(*Op->getTrueExpr()); },
        [&] { Else = chosenArray(*Op->getFalseExpr()); });
    respell(E.getSourceRange(), {Op->getCond()->getSourceRange(), " ? ",
                                 Op->getTrueExpr()->getSourceRange(), " : ",
                                 Op->getFalseExpr()->getSourceRange()});
    return Stmts.merge(Test, Then, Else, Context.VoidPtrTy);
  }
  if (isChosen(E)) {
    const LValue Pointer = LValues.lvalue(&E);
    Access &Read = LValues.record(Pointer, /*IsWrite=*/false, &E);
    Read.Type = Pointer.Var->Type;
    Read.AssignedSince = current(Now, *Pointer.Var).AssignedSince;
    return current(Now, *Pointer.Var).Held;
  }
  const std::optional<AccessPath> Path = Captures.pathTo(E);
  if (!Path || isMdspan(E.getType()) || E.isPRValue()) {
    unsupported(E, "a choice of containers that aren't variables from outside",
                "choose between pointers to their elements");
    return {};
  }
  Captures.mention(elementsOf(*Path), E);
  // This gives the array its length, since data may come to subscript it.
  return {0, subscript(*Path, unknown(Context.LongTy), E).Var};
}

bool ContainerModels::hasSteadySize(const Variable &Own) {
  return Own.Length->isKnown() && !Own.Length->mentions([&](const Atom &A) {
    return A.Var && Known.writesIn(nullptr).contains(Captures.keyOf(A.Var));
  });
}

void ContainerModels::assumeWithin(const Poly &Index, const Poly &Size,
                                   const Expr &Call) {
  if (isByData(Index, Loops))
    refuse(
        Diag::HostOnlyCall, Call.getExprLoc(),
        {"at", "a kernel can't throw, and this index comes from data: use []"});
  for (const Poly &Margin : {Index, Size - 1 - Index})
    assume(Margin, {0, INT64_MAX}, "at() might throw");
}

std::optional<LValue> ContainerModels::containerCall(const LibraryCall &Site) {
  const CallExpr &Call = Site.Call;
  const Expr *Object = Site.Object;
  const Expr &Named = *Object->IgnoreParenImpCasts();
  const FunctionDecl &Callee = *Call.getDirectCallee();
  const QualType Type = Named.getType();
  if (libraryClass(Type) == "std::vector" && !isContainer(Type) &&
      Callee.getOverloadedOperator() == OO_Subscript) {
    unsupported(Call, "std::vector<bool>, whose elements share bytes,",
                "use std::vector<char>");
    return LValue();
  }
  if (!isContainer(Type) || Callee.getOverloadedOperator() == OO_Equal)
    return std::nullopt;
  const std::string Name = Callee.getNameAsString();
  const bool IsSubscript = isa<CXXOperatorCallExpr>(Call) &&
                           (Name == "operator[]" || Name == "operator()");
  const Expr *Index = IsSubscript || Name == "at"
                          ? Call.getArg(Call.getNumArgs() - 1)
                          : nullptr;
  LValue Result;
  const std::optional<AccessPath> Path = Captures.pathTo(Named);
  if (!Path && isStdArray(Type) && Name == "size") {
    Result.Temporary = {sizeOfStdArray(Type)};
    respell(Call.getSourceRange(),
            {printInteger(*Result.Temporary.Number.asConstant()) + "ul"});
    return Result;
  }
  if (Pieces Text; !Path && isStdArray(Type) && IsSubscript) {
    Result = innerArray(Named, Index, Text);
    llvm::append_range(Text, Pieces{"[", Index->getSourceRange(), "]"});
    respell(Call.getSourceRange(), Text);
    return Result;
  }

  if (Variable *Array = localVector(Named)) {
    if (IsSubscript) {
      (Result = LValues.element({0, Array}, Exprs.value(Index).Number, Call))
          .NamedBy = &Call;
    } else if (Name == "data") {
      Result.Temporary = {0, Array};
      respell(Call.getSourceRange(), {Array->Name});
    } else if (Name == "size" && hasSteadySize(*Array)) {
      Result.Temporary = {*Array->Length};
      respell(Call.getSourceRange(), {"static_cast<unsigned long>(",
                                      Array->Size->getSourceRange(), ")"});
    } else {
      unsupported(Call, "this use of a vector that the region declares",
                  "subscript it");
    }
    return Result;
  }
  if (!Path && isChosen(Named)) {
    if (!IsSubscript) {
      unsupported(Call, "this use of one of two containers",
                  "subscript it, and ask either container for its size");
      return Result;
    }
    const Value Either = chosenArray(Named);
    return LValues.element(Either, Exprs.value(Index).Number, Call);
  }
  if (!Path && isRow(Type))
    return RowModels(*this).call(Site);
  if (!Path) {
    unsupported(*Object, "a container that isn't a variable from outside",
                "keep the elements in one flat container");
    return Result;
  }

  if (IsSubscript && isMdspan(Type))
    return view(*Path, Call);
  if (IsSubscript) {
    Captures.mention(elementsOf(*Path), Named);
    // A kernel counts the elements that it has no room for.
    if (libraryClass(Type) == "culoom::Tail")
      respell(Call.getSourceRange(),
              {"culoom::slot(", Named.getSourceRange(),
               ", " +
                   Captures.fieldText(
                       property(*Path, "size()", Context.UnsignedLongTy)) +
                   ", ",
               Index->getSourceRange(), ")"});
    return subscript(*Path, Exprs.value(Index).Number, Call);
  }
  if ((Name == "data" || Name == "c_str") && Call.getType()->isPointerType()) {
    Result.Temporary = {0, &elementsOf(*Path)};
    respell(Call.getSourceRange(),
            {Captures.fieldText(*Result.Temporary.Array)});
    return Result;
  }
  if (Name == "front" || Name == "back") {
    Variable *Size = Name == "back"
                         ? &property(*Path, "size()", Context.UnsignedLongTy)
                         : nullptr;
    respell(Call.getSourceRange(),
            {Captures.fieldText(elementsOf(*Path)) + "[" +
             (Size ? Captures.fieldText(*Size) + " - 1]" : "0]")});
    return subscript(*Path, Size ? current(Now, *Size).Held.Number - 1 : 0,
                     Call);
  }
  if (Name == "at") {
    const Poly Offset =
        Arith.unwrap(Exprs.value(Index).Number, /*IsAddress=*/true);
    assumeWithin(Offset,
                 current(Now, property(*Path, "size()", Context.UnsignedLongTy))
                     .Held.Number,
                 Call);
    respell(Call.getSourceRange(), {Captures.fieldText(elementsOf(*Path)) + "[",
                                    Index->getSourceRange(), "]"});
    return subscript(*Path, Offset, Call);
  }

  std::optional<llvm::APSInt> Dimension;
  if (Call.getNumArgs() == 1 && (Name == "extent" || Name == "stride") &&
      isLiteralArithmetic(*Call.getArg(0)))
    Dimension = Call.getArg(0)->getIntegerConstantExpr(Context);
  if (!Dimension && Name != "size" && Name != "length" && Name != "empty")
    return std::nullopt;
  Variable &Value = property(
      *Path,
      Name + "(" + (Dimension ? llvm::toString(*Dimension, 10) : "") + ")",
      isMdspan(Type) ? Call.getType() : Call.getType().getCanonicalType());
  Captures.mention(Value, Call);
  Result.Temporary = LValues.load({&Value}, Call);
  return Result;
}

std::optional<LValue> ContainerModels::proxyCall(const LibraryCall &Site) {
  const CallExpr &Call = Site.Call;
  const Expr *Object = Site.Object;
  const Expr &Proxy = *Object->IgnoreParenImpCasts();
  const QualType Element = referentOf(Proxy.getType());
  if (Element == Proxy.getType())
    return std::nullopt;
  LValue Result;
  const auto Locate = [&](const Expr &E) {
    if (const auto *Subscript = dyn_cast<CallExpr>(&E))
      return Calls.call(*Subscript);
    if (const auto *Name = dyn_cast<DeclRefExpr>(&E);
        Name && Pass.Elements.contains(dyn_cast<VarDecl>(Name->getDecl())))
      return LValues.locate(Name);
    unsupported(E, "this use of a device vector's element",
                "subscript the vector");
    return LValue();
  };
  if (isa<CXXConversionDecl>(Call.getDirectCallee()) &&
      Call.getSourceRange() == Object->getSourceRange()) {
    Result.Temporary = LValues.load(Locate(Proxy), Proxy);
    return Result;
  }
  const auto *Op = dyn_cast<CXXOperatorCallExpr>(&Call);
  if (!Op || !(Op->isAssignmentOp() || Op->getOperator() == OO_PlusPlus ||
               Op->getOperator() == OO_MinusMinus)) {
    unsupported(Call, "this use of a device vector's element",
                "convert it to the element's type");
    return Result;
  }
  if (Op->isAssignmentOp()) {
    const Expr &Right = *Op->getArg(1)->IgnoreParenImpCasts();
    if (referentOf(Right.getType()) != Right.getType())
      LValues.load(Locate(Right), Right);
    else
      Addresses.expose(Exprs.value(Op->getArg(1)));
    // The vector converts the operand before it computes, and C++ after.
    if (Op->getOperator() != OO_Equal &&
        !Context.hasSameUnqualifiedType(referentOf(Right.getType()), Element))
      respell(Call.getSourceRange(),
              {Proxy.getSourceRange(),
               " " + std::string(getOperatorSpelling(Op->getOperator())) +
                   " static_cast<" +
                   spellCanonical(Element.getUnqualifiedType(), Context) + ">(",
               Op->getArg(1)->getSourceRange(), ")"});
  }
  Result = Locate(Proxy);
  if (Op->getOperator() != OO_Equal)
    LValues.load(Result, Proxy);
  LValues.store(Result, {unknown(Element)}, &Proxy, &Call);
  Result.Temporary = {unknown(Element)};
  return Result;
}
