// Puts fits into words.
#pragma once

#include "app/explain/explain.h"
#include "app/explain/match.h"

namespace warplens::explain {

/// All but the causes.
Explanation describeMatch(const Evidence& evidence, const Pipeline& front, const Match& match);
/// With what is `known` of the difference, or else with what the residual looks like.
Explanation describeNearest(const Evidence& evidence, const Pipeline& front,
                            const Candidate& nearest,
                            const std::optional<std::vector<Finding>>& known = {});

/// The fill, in the order of the output's channels.
Fill fillInOutputOrder(const Candidate& fit);

} // namespace warplens::explain
