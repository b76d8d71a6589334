//===- Emitter.h - What all of a struct's text shares -----------*- C++ -*-===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_EMITTER_H
#define CULOOM_LIB_MAPREDUCE_EMIT_EMITTER_H

#include "Plan/Plan.h"
#include "Rounding/Reconcile.h"
#include "culoom/Basic/Text.h"
#include "culoom/Edit/Outline.h"

namespace culoom {

class DeferralWriter;

/// The plan, the struct that is being written, and the names in it.
struct Emitter {
  const Plan &P;
  const Region &R;
  const Reconciliation &Rounding;
  Outline &Struct;

  /// The names of the runtime's team, its region and its integer type.
  std::string Team, Running, Int;
  /// The fields that hold transposed copies.
  std::map<const Variable *, std::string> Transposed = {};
  /// The fields that hold snapshots.
  std::map<const Variable *, std::string> Snapshots = {};
  /// The fields that hold the bounds of arrays which tiles read ahead.
  std::map<const Variable *, std::string> Bounds = {};
  /// The member functions that give the ranges which no statement changes.
  llvm::MapVector<const Loop *, std::string> Ranges = {};
  const DeferralWriter *Deferred = nullptr;
  const UserNames *Renamed = nullptr;

  /// Forward substitution: \p Text, with the variables that \p Scope declares
  /// replaced by their initializers. That is done within \p Scope, and past its
  /// end up to the access at position \p Until.
  SourceRewriter inlined(SourceRewriter Text, const Node &Scope,
                         unsigned Until = 0) const;

  /// A string literal for the trace, with the names that the user knows.
  std::string quoted(std::string Text) const;
  /// A member function, with the using-declarations that its body needs.
  std::string member(const std::string &Head, const std::string &Body) const;

  /// Turns the declarations of host locals into assignments to their fields.
  void assignFields(SourceRewriter &Text, const Node &Within) const;
};

/// If \p N is a part of a distributed nest, or a fused nest, edits \p Text to
/// read as that nest.
void applyNestEdits(SourceRewriter &Text, const Node &N);

/// Adds `[[maybe_unused]]`, if \p Declarations declares variables.
void allowUnusedIn(SourceRewriter &Text, const clang::Stmt &Declarations);

/// Leaves out some statements within \p Whole, whose variables may then be
/// unused.
void omit(SourceRewriter &Text, const clang::Stmt &Whole,
          llvm::ArrayRef<const clang::Stmt *> Statements);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_EMITTER_H
