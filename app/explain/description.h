// Puts fits into words.
#pragma once

#include "app/explain/explain.h"
#include "app/explain/trials.h"

namespace warplens::explain {

/// All but the causes.
Explanation describeMatch(const Evidence& evidence, const Match& match);
/// With what the residual looks like.
Explanation describeNearest(const Evidence& evidence, const Candidate& nearest);

/// The fill, in the order of the output's channels.
Fill fillInOutputOrder(const Candidate& fit);

} // namespace warplens::explain
