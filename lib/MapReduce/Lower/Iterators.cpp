//===- Iterators.cpp - Iterators of contiguous containers -----------------===//

#include "Lower/Iterators.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace culoom;

QualType culoom::elementOfIterator(QualType Type) {
  if (Type->isPointerType())
    return Type->isObjectPointerType() && !Type->isVoidPointerType()
               ? Type->getPointeeType()
               : QualType();
  const std::string Class = libraryClass(Type);
  if (Class != "__normal_iterator" && Class != "std::reverse_iterator")
    return {};
  const QualType Inner = templateArgumentsOf(Type)[0].getAsType();
  return libraryClass(Inner) == Class ? QualType() : elementOfIterator(Inner);
}

QualType culoom::elementOfRange(QualType Type) {
  if (Type->isConstantArrayType())
    return Type->getAsArrayTypeUnsafe()->getElementType();
  const std::string Class = libraryClass(Type);
  if (!llvm::is_contained({"std::vector", "std::array", "std::span",
                           "std::basic_string", "std::basic_string_view"},
                          Class))
    return {};
  const QualType Element = templateArgumentsOf(Type)[0].getAsType();
  return Class == "std::vector" && Element->isBooleanType() ? QualType()
                                                            : Element;
}

std::string culoom::lengthOfRange(const std::string &Range, QualType Type) {
  return Type->isArrayType()
             ? "long(sizeof " + Range + " / sizeof " + Range + "[0])"
             : "long(" + Range + ".size())";
}

std::optional<RangeEnd> culoom::rangeEndOf(const Expr &E) {
  const auto *Call = dyn_cast<CallExpr>(&asWritten(E));
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || !Callee->getIdentifier() || !isLibrary(*Callee))
    return std::nullopt;
  const auto [Object, Given] = operandsOf(*Call);
  StringRef Name = Callee->getName();
  Name.consume_front("c");
  const bool IsReversed = Name.consume_front("r");
  if ((Name != "begin" && Name != "end") || Given.size() != (Object ? 0 : 1))
    return std::nullopt;
  const Expr *Range = (Object ? Object : Given[0])->IgnoreParenImpCasts();
  if (!Range->isLValue() || elementOfRange(Range->getType()).isNull())
    return std::nullopt;
  return RangeEnd{Range, Name == "end", IsReversed};
}
