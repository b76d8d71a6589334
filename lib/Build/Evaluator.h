//===- Evaluator.h - One pass over a region ---------------------*- C++ -*-===//
//
// Symbolic execution. The evaluator runs the region once, and owns the parts
// that do the work: EvaluatorPart.h lists them.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_EVALUATOR_H
#define CULOOM_LIB_BUILD_EVALUATOR_H

#include "Capture/AddressTracker.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/Arithmetic.h"
#include "Evaluate/ConstantEvaluator.h"
#include "Evaluate/DeclEvaluator.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/Inliner.h"
#include "Evaluate/LValueEvaluator.h"
#include "Evaluate/PointerEvaluator.h"
#include "Evaluate/StmtEvaluator.h"
#include "Evaluate/UpdateTagger.h"
#include "EvaluatorPart.h"
#include "Library/ContainerModels.h"
#include "Library/IteratorEvaluator.h"
#include "Library/LibraryModels.h"
#include "Loops/InductionFinder.h"
#include "Loops/LoopEvaluator.h"
#include "Loops/LoopHeaders.h"
#include "Loops/NestRestructurer.h"

namespace culoom::build {

class Evaluator : public EvaluatorPart {
public:
  explicit Evaluator(PassState &Pass);

  /// Fills in the region, and returns the first refusal. \p FollowsOrder asks
  /// for BuildOptions::Order.
  std::optional<Message> build(const clang::Stmt &Body, bool FollowsOrder);
  /// What this pass learned, for the next pass.
  Summary summarize() const;

private:
  StmtEvaluator TheStmts{*this};
  UpdateTagger TheUpdates{*this};
  DeclEvaluator TheDecls{*this};
  ExprEvaluator TheExprs{*this};
  ConstantEvaluator TheConstants{*this};
  Arithmetic TheArith{*this};
  LValueEvaluator TheLValues{*this};
  PointerEvaluator ThePointers{*this};
  Inliner TheCalls{*this};
  AddressTracker TheAddresses{*this};
  CaptureTable TheCaptures{*this};
  LoopEvaluator TheHostLoops{*this};
  LoopHeaders TheHeaders{*this};
  InductionFinder TheInductions{*this};
  NestRestructurer TheNests{*this};
  ContainerModels TheContainers{*this};
  IteratorEvaluator TheIterators{*this};
  LibraryModels TheLibrary{*this};
};

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_EVALUATOR_H
