// What the shape of a residual says.
#pragma once

#include "app/explain/explain.h"
#include "app/explain/verify.h"

namespace warplens::explain {

/// At most one hint, and only if the residual bears it out.
std::vector<Finding> hintsFrom(const Evidence& evidence, const Candidate& fit,
                               const Residual& residual);

/// Whether a small residual is that of a slight tone curve or blur, which rounding never leaves.
bool followsAPattern(const Evidence& evidence, const Candidate& fit);

} // namespace warplens::explain
