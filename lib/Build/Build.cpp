//===- Build.cpp - The model of a piece of code ---------------------------===//
//
// Fixed-point iteration. An Evaluator runs the region once, symbolically, and a
// variable that a loop changes is unknown in the loop and after it. To know
// those variables, the region is built again with a Summary of the earlier
// passes, until the summary stops growing.
//
//===----------------------------------------------------------------------===//

#include "culoom/Build/Build.h"
#include "Evaluator.h"
#include "Semantics/BlockSemantics.h"
#include "Semantics/GridSemantics.h"
#include "Semantics/HostSemantics.h"
#include <utility>

using namespace clang;
using namespace culoom;
using namespace culoom::build;

/// Repeats the pass until the summary reaches a fixed point.
template <class Model>
static std::unique_ptr<Model>
buildToFixedPoint(const Stmt &Body, const FunctionDecl &Function,
                  const BuildOptions &Options, BlockShape Shape,
                  std::vector<Message> &Problems, FixedArgument Fixed = {}) {
  Summary Known;
  std::unique_ptr<Model> Result;
  // A loop that turns out not to be counted writes more than was thought.
  for (bool IsSettled = false, FollowsOrder = false; !IsSettled;) {
    Result = std::make_unique<Model>();
    Result->Context = &Function.getASTContext();
    Result->Sealed = {Options.Prefix, Options.Destination};
    PassState Pass{*Result, Function, Options, Known};
    Evaluator Walker(Pass);
    std::unique_ptr<Semantics> Rules;
    if constexpr (std::is_same_v<Model, KernelRegion>) {
      Result->Shape = Shape;
      Result->Fixed = Fixed;
      if (Shape == AnyShape)
        Rules = std::make_unique<GridSemantics>(Walker, *Result);
      else
        Rules = std::make_unique<BlockSemantics>(Walker, *Result);
    } else {
      Rules = std::make_unique<HostSemantics>(Walker);
    }
    Pass.Rules = Rules.get();
    std::optional<Message> Problem = Walker.build(Body, FollowsOrder);
    IsSettled = !Known.absorb(Walker.summarize());
    if (Problem && !Pass.HasMisread) {
      Problems.push_back(std::move(*Problem));
      return nullptr;
    }
    if (IsSettled &&
        !(Options.Order.Distributions.empty() && Options.Order.Fusions.empty()))
      IsSettled = std::exchange(FollowsOrder, true);
  }
  return Result;
}

std::unique_ptr<Region> culoom::buildRegion(const Stmt &Body,
                                            const FunctionDecl &Function,
                                            const BuildOptions &Options,
                                            std::vector<Message> &Problems) {
  return buildToFixedPoint<Region>(Body, Function, Options, {}, Problems);
}

std::unique_ptr<KernelRegion>
culoom::buildKernel(const FunctionDecl &Kernel, BlockShape Shape,
                    std::vector<Message> &Problems, FixedArgument Fixed) {
  return buildToFixedPoint<KernelRegion>(*Kernel.getBody(), Kernel, {}, Shape,
                                         Problems, Fixed);
}
