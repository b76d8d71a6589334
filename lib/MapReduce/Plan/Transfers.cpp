//===- Transfers.cpp - What the runtime is told of the arrays -------------===//

#include "Plan/Transfers.h"
#include "culoom/Syntax/Syntax.h"

using namespace culoom;

ArrayUse::Copies ArrayUse::copies() const {
  if (IsOnDevice)
    return None;
  if (writesRows())
    return InAndBack;
  if (!Var->Writes)
    return In;
  // A box that is written only in part keeps the old values of the rest.
  const bool NeedsOld = llvm::any_of(Touched.Boxes, [](const AccessBox &Each) {
    return Each.Effect == AccessBox::Reads || Each.Effect == AccessBox::Writes;
  });
  return NeedsOld || IsInspected || Touched.Unbounded ? InAndBack : Back;
}

bool ArrayUse::holdsContainers() const {
  return Rows && isRow(Var->Element.isNull()
                           ? clang::QualType(
                                 Var->Type->getPointeeOrArrayElementType(), 0)
                           : Var->Element);
}

bool ArrayUse::isWritten() const {
  return WritesByData || (Touched.Unbounded && Var->Writes) ||
         llvm::any_of(Touched.Boxes, [](const AccessBox &Each) {
           return Each.Effect >= AccessBox::Writes;
         });
}

bool ArrayUse::writesRows() const {
  return Rows && (Rows->Writes || llvm::any_of(Rows->Alternates,
                                               std::mem_fn(&Variable::Writes)));
}

bool Transfers::mayAlias(const Variable *First, const Variable *Second) const {
  return First == Second ||
         llvm::is_contained(AllowedAliases, std::pair(First, Second)) ||
         llvm::is_contained(AllowedAliases, std::pair(Second, First));
}
