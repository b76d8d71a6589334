//===- EvaluatorPart.h - The base of the evaluator's parts ------*- C++ -*-===//
//
// Statements, expressions and calls nest in each other, so the parts call each
// other. This base gives each part the others, and the state that they share.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_EVALUATORPART_H
#define CULOOM_LIB_BUILD_EVALUATORPART_H

#include "PassState.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

namespace culoom::build {

class AddressTracker;
class Arithmetic;
class CaptureTable;
class ConstantEvaluator;
class ContainerModels;
class DeclEvaluator;
class ExprEvaluator;
class InductionFinder;
class Inliner;
class IteratorEvaluator;
class LValueEvaluator;
class LibraryModels;
class LoopEvaluator;
class LoopHeaders;
class NestRestructurer;
class PointerEvaluator;
class StmtEvaluator;
class UpdateTagger;

struct PartSet {
  StmtEvaluator &Stmts;
  UpdateTagger &Updates;
  DeclEvaluator &Decls;
  ExprEvaluator &Exprs;
  ConstantEvaluator &Constants;
  Arithmetic &Arith;
  LValueEvaluator &LValues;
  PointerEvaluator &Pointers;
  Inliner &Calls;
  AddressTracker &Addresses;
  CaptureTable &Captures;
  LoopEvaluator &HostLoops;
  LoopHeaders &Headers;
  InductionFinder &Inductions;
  NestRestructurer &Nests;
  ContainerModels &Containers;
  IteratorEvaluator &Iterators;
  LibraryModels &Library;
};

class EvaluatorPart : protected PartSet {
protected:
  EvaluatorPart(PassState &Pass, const PartSet &Parts)
      : PartSet(Parts), Pass(Pass) {}

  Semantics &semantics() const { return *Pass.Rules; }

  /// Fails the build. Only the first refusal is kept, and evaluation goes on
  /// with unknown values.
  void refuse(Diag Id, clang::SourceLocation Loc,
              std::vector<std::string> Arguments = {}) {
    if (!Pass.Refusal)
      Pass.Refusal = {Id, Loc, std::move(Arguments)};
  }
  void unsupported(const clang::Stmt &S, std::string What, std::string Advice) {
    refuse(Diag::Unsupported, S.getBeginLoc(),
           {std::move(What), std::move(Advice)});
  }
  /// Asks for a run-time check. \p Otherwise says what a failure means.
  void assume(const Poly &Given, Limits Range, std::string Otherwise);
  /// Replaces \p Tokens in the outlined text.
  void respell(clang::SourceRange Tokens, Pieces Text);

  /// The range of an integer type of up to 64 bits.
  std::optional<Limits> limitsOf(clang::QualType Type) const;
  /// A new value that nothing is known about. See Atom::IsVague.
  Poly unknown(clang::QualType Type, bool IsVague = false);
  /// The value of a scalar in a state.
  Binding current(const State &In, const Variable &Var);

  InlinedBody &currentBody() {
    return Frames.empty() ? R.Bodies[0] : *Frames.back().Text;
  }
  VariableKey currentScope() const {
    return Frames.empty() ? VariableKey() : Frames.back().Key;
  }
  /// The default argument or member initializer that is being evaluated, or
  /// null. Its names belong to the scope of its declaration.
  const clang::Expr *openDefault() const {
    return Pass.Default.second == Frames.size() ? Pass.Default.first : nullptr;
  }
  bool inDefaultInitializer() const {
    return llvm::isa_and_nonnull<clang::CXXDefaultInitExpr>(openDefault());
  }

  PassState &Pass;
  // Shorthands for the most used members of Pass.
  Region &R = Pass.R;
  Algebra &Math = R.Math;
  clang::ASTContext &Context = *R.Context;
  const clang::FunctionDecl &Function = Pass.Function;
  Summary &Known = Pass.Known;
  State &Now = Pass.Now;
  std::vector<const Loop *> &Loops = Pass.Loops;
  std::vector<Frame> &Frames = Pass.Frames;
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_EVALUATORPART_H
