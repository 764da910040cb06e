// Proposes filters that have a number to fit, for when no library's gives the pixels.
#pragma once

#include "app/explain/candidate.h"

namespace warplens::explain {

/// The same warp as a bicubic with the coefficient that fits best, unless that is the usual one.
std::optional<stage::Warp> withFittedCubic(const Evidence& evidence, stage::Warp warp);

/// At the same place: a cubic with any coefficient, a Gaussian and then bilinear, and two resizes
/// in a row.
std::vector<PlacedResize> withFittedFilters(const Evidence& evidence, const PlacedResize& resize);

} // namespace warplens::explain
