//===- StaticChecks.h - What a plan took from this build --------*- C++ -*-===//
//
// In: a plan. Out: conditions under which its clone is still right.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_COALESCE_EMIT_STATICCHECKS_H
#define CULOOM_LIB_COALESCE_EMIT_STATICCHECKS_H

#include "Plan/Choose.h"

namespace culoom::coalesce {

/// The name of an array outside its kernel's body.
std::string spell(const Array &Of, llvm::StringRef Before = "");
/// Conditions for a static_assert at \p At, on what another build might change.
std::vector<std::string> staticChecksOf(const Model &M, const Plan &P,
                                        const MacroRecord &Macros,
                                        clang::SourceLocation At);
/// The same for the macros that expand to code.
std::vector<std::string> macroChecksOf(const Survey &Does,
                                       const MacroRecord &Macros,
                                       clang::SourceLocation At);

} // namespace culoom::coalesce

#endif // CULOOM_LIB_COALESCE_EMIT_STATICCHECKS_H
