//===- Coalesce.h - A kernel's accesses become contiguous -------*- C++ -*-===//

#ifndef CULOOM_COALESCE_COALESCE_H
#define CULOOM_COALESCE_COALESCE_H

#include "culoom/Edit/Generated.h"
#include "culoom/Frontend/Directive.h"

namespace culoom {

class MacroRecord;

/// Rewrites the kernels of a file's `coalesce` directives, and their launches.
void rewriteCoalesce(llvm::ArrayRef<const Directive *> Directives,
                     const MacroRecord &Macros, FileEditor &Editor,
                     std::vector<Message> &Messages);

} // namespace culoom

#endif // CULOOM_COALESCE_COALESCE_H
