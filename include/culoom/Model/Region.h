//===- Region.h - The model of a piece of code ------------------*- C++ -*-===//
//
// A region is a tree of statements over one list of accesses, in the order in
// which they happen. Each access has its variable, its subscript as a
// polynomial, the loops around it and the condition under which it happens.
// Local variables, row pointers and called functions have been seen through.
//
// The model takes different variables to be different memory. Whoever relies on
// it checks that at run time, along with the region's Assumptions.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_MODEL_REGION_H
#define CULOOM_MODEL_REGION_H

#include "culoom/Basic/Message.h"
#include "culoom/Model/InlinedBody.h"
#include "culoom/Model/Node.h"
#include "culoom/Model/SealedMembers.h"
#include "culoom/Model/SourceEdits.h"
#include <deque>
#include <functional>
#include <list>
#include <memory>

namespace clang {
class ASTContext;
} // namespace clang

namespace culoom {

/// The model holds only if Value is within Range wherever it is computed.
struct Assumption {
  Poly Value;
  Limits Range;
  Poly Guard;
  std::vector<const Loop *> Loops;
  /// What a violation means, for the run-time message.
  std::string Otherwise;
};

/// One evaluation of an expression that may make an integer of floating-point
/// values: a conversion, a comparison or a call.
struct FloatToInteger {
  const clang::Expr *Source;
  Poly Value;
  /// The enclosing calls, outermost first.
  std::vector<const clang::Expr *> Calls;
  /// The Callee of the InlinedBody that Source is in.
  const clang::FunctionDecl *In;
};

/// A call of `culoom::inParallel`. The statements under it are right only if no
/// two written arrays overlap, and never run in order.
struct ParallelTest {
  const clang::Expr *Call;
  /// What else they need, and what its failure means.
  Poly Requires = 1;
  std::string Otherwise = {};
  /// The two arms, if only the in-order path has the second. That one has no
  /// accesses.
  const clang::Stmt *Parallel = nullptr, *InOrder = nullptr;
};

struct Region {
  clang::ASTContext *Context = nullptr;
  /// Queries build new values, which changes nothing that exists.
  mutable Algebra Math;

  Node Root;
  std::list<Variable> Variables;
  std::deque<Loop> Loops;
  std::deque<Update> Updates;
  std::deque<NestEdits> AllNestEdits;
  std::vector<Access> Accesses;
  std::vector<Assumption> Assumptions;
  std::vector<FloatToInteger> FloatToIntegers;
  /// For an unknown that is computed from data, as `int(x[i] * scale)` is: the
  /// operation, as a Foreign atom that no Algebra holds.
  llvm::DenseMap<const Atom *, Atom> Computations;
  /// The named constants whose values, not only names, the model used. The
  /// output must assert those values.
  llvm::SetVector<const Atom *> FoldedConstants;
  /// The expressions that are one macro with a constant value.
  llvm::SetVector<const clang::Expr *> ConstantMacros;
  /// The first body is the region's own text.
  std::deque<InlinedBody> Bodies{1};
  /// The calls that only compute a value or an address from their arguments and
  /// from variables that the region doesn't assign.
  llvm::SetVector<const clang::Expr *> PureCalls;
  /// The references and lambdas that the region declares. The variable of a
  /// range-based loop maps to that loop.
  llvm::DenseMap<const clang::VarDecl *, const Loop *> References;
  /// Types that the model relies on: a spelling at the region, and its meaning
  /// in this instantiation.
  std::map<std::string, clang::QualType> ExactTypes;
  /// The emitters add the keys that their text needs.
  mutable SealedMembers Sealed;
  bool UsesHostComplex = false;
  std::vector<ParallelTest> ParallelTests;
  /// Whether one of those is a search's, whose two arms have different effects.
  bool IsSearch = false;
  llvm::SetVector<const clang::FunctionDecl *> Inlined;

  /// What BuildOptions::Arrays and BuildOptions::Values are in the model.
  std::vector<const Variable *> ClauseArrays;
  std::vector<Poly> ClauseValues;

  /// How the text reads once it is outlined. No analysis looks at this.
  SourceEdits Edits;

  llvm::ArrayRef<Access> accesses(unsigned Begin, unsigned End) const {
    return llvm::ArrayRef(Accesses).slice(Begin, End - Begin);
  }
  template <class Part> llvm::ArrayRef<Access> accesses(const Part &In) const {
    return accesses(In.Begin, In.End);
  }
  /// Whether the value that \p N leaves in a scalar may be read.
  bool isLiveAfter(const Variable &Var, const Node &N) const;
};

/// The distance between the rows of a table, in the model.
Poly rowPitch(Algebra &Math);

} // namespace culoom

#endif // CULOOM_MODEL_REGION_H
