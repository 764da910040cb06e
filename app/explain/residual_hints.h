#pragma once

#include "app/explain/explain.h"
#include "app/explain/verify.h"

namespace warplens::explain {

/// What the residual of a fit that failed goes with: the rim, the brightness, or the edges.
std::vector<Finding> hintsFrom(const Evidence& evidence, const Candidate& fit,
                               const Residual& residual);

} // namespace warplens::explain
