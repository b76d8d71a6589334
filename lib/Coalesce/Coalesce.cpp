//===- Coalesce.cpp - A kernel's accesses become contiguous ---------------===//

#include "culoom/Coalesce/Coalesce.h"

using namespace culoom;

void culoom::rewriteCoalesce(llvm::ArrayRef<const Directive *> Directives,
                             const MacroRecord &, FileEditor &,
                             std::vector<Message> &Messages) {
  for (const Directive *Each : Directives)
    Messages.push_back(
        {Diag::NotImplemented, Each->Loc, {"directive", "coalesce"}});
}
