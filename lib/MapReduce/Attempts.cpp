//===- Attempts.cpp - Planning a region several times ---------------------===//

#include "Attempts.h"
#include "Schedule/Schedule.h"
#include "Transform/Folding.h"
#include "Transform/Transform.h"

using namespace culoom;

static std::optional<Plan> planWith(AttemptPlanner PlanAttempt,
                                    const Attempt &How,
                                    std::vector<Message> &Messages) {
  std::optional<Plan> First = PlanAttempt(How, Messages);
  if (!First)
    return std::nullopt;
  return transform(std::move(*First), [&](const LoopOrder &Order) {
    std::vector<Message> Ignored;
    return PlanAttempt({Order, How.MaySpeculate, How.Folded}, Ignored);
  });
}

/// A plan with symbolic constants serves other builds too, so it is preferred.
static std::optional<Plan> planBest(AttemptPlanner PlanAttempt,
                                    bool MaySpeculate,
                                    std::vector<Message> &Messages) {
  std::optional<Plan> Symbolic =
      planWith(PlanAttempt, {{}, MaySpeculate}, Messages);
  const std::set<std::string> Names =
      Symbolic ? constantsToFold(*Symbolic) : std::set<std::string>();
  if (Names.empty())
    return Symbolic;
  std::vector<Message> Ignored;
  std::optional<Plan> Folded =
      planWith(PlanAttempt, {{}, MaySpeculate, Names}, Ignored);
  return Folded && gainsByFolding(*Symbolic, *Folded) ? std::move(Folded)
                                                      : std::move(Symbolic);
}

std::optional<Plan> culoom::planAndTransform(AttemptPlanner PlanAttempt,
                                             std::vector<Message> &Messages) {
  std::optional<Plan> Best =
      planBest(PlanAttempt, /*MaySpeculate=*/false, Messages);
  if (!Best || !Best->isRefused() || !Best->Unspeculated)
    return Best;
  // If speculation is the only obstacle the code is valid, and runs in order.
  std::vector<Message> Ignored;
  std::optional<Plan> Speculative =
      planBest(PlanAttempt, /*MaySpeculate=*/true, Ignored);
  if (!Speculative)
    return Best;
  forceInOrder(*Speculative, *Best->Unspeculated);
  return Speculative;
}
