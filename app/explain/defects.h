#pragma once

#include "app/explain/verify.h"

namespace warplens::explain {

/// The few solid blocks or lines that hold all the misses. Empty if the misses are anything else:
/// scattered, slight, or along the source's edge, as those of a wrong fit are.
std::vector<Box> locateDefects(const Evidence& evidence, const Candidate& fit,
                               const Misses& misses);

} // namespace warplens::explain
