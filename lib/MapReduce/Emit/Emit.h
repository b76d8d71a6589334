//===- Emit.h - The emit stage ----------------------------------*- C++ -*-===//
//
// In:  the final plan of a directive in one instantiation of its function.
// Out: the text of a struct that holds the region, and of the call that runs
// it.
//
// No earlier stage reads this text. It carries origin tags for the validator,
// so compare it only through `untagged`.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_EMIT_H
#define CULOOM_LIB_MAPREDUCE_EMIT_EMIT_H

#include "Host.h"
#include "Results.h"

namespace culoom {

struct Deferral;

/// Where the struct is to stand.
struct StructPlace {
  const MacroRecord &Macros;
  clang::SourceLocation Destination;
  /// Where the call is to stand.
  clang::SourceLocation CallSite;
  /// What the names beside the struct start with.
  std::string Prefix;

  /// For a subregion, the name of the DataRegion around it.
  std::string Data = {};
  /// For a subregion in a clone: see BuildOptions.
  const clang::FunctionDecl *Caller = nullptr;
  std::string Self = {};
};

/// The struct has no name yet, since instantiations may come to share it.
struct OutlinedRegion {
  /// The text before the struct, its template head, its members without
  /// `describeResults`, and the template arguments at the call.
  std::string Preamble, Head, Members, Arguments;
  /// What precedes the call.
  std::string Prologue;
  CallText Call;
  /// Constant conditions: that the types are such as the analysis assumed, and
  /// that the types and constants are exactly this instantiation's.
  std::string HasSuitableTypes, IsThisInstance;
  bool UsesHostComplex, HasConcealedTypes;
  ResultsWriter Results;

  // What decomposition needs to know.
  /// For a subregion, the statements that come before the call.
  std::string Announcements = {};
  /// The calls with loops that one thread, or the host, would run.
  std::vector<const clang::Expr *> SerialCalls = {};
  /// Whether its arrays hold only plain elements, and whether each of its
  /// kernels has too few iterations to pay.
  bool HasPlainArrays = false, HasLittleWork = false;
};

/// Gives nothing, and adds to \p Messages, if the region's text can't move out
/// of its function.
std::optional<OutlinedRegion> emit(const Plan &P,
                                   const Reconciliation &Rounding,
                                   const Deferral &Deferred, const Directive &D,
                                   const Site &At, const StructPlace &Place,
                                   std::vector<Message> &Messages);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_EMIT_H
