//===- Payoff.h - Whether a directive is worth suggesting --------*- C++
//-*-===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_PAYOFF_H
#define CULOOM_LIB_MAPREDUCE_EMIT_PAYOFF_H

#include "Plan/Plan.h"

namespace culoom {

/// Adds a remark with the reason and the assumptions, if the region would
/// likely pay.
void estimatePayoff(const Plan &P, const Directive &D, const Site &At,
                    std::vector<Message> &Messages);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_PAYOFF_H
