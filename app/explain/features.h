#pragma once

#include "app/explain/alignment.h"

namespace warplens::explain {

constexpr int kFeatureEfforts = 3;

/// Output → source matrices by matching SIFT features, mirrored too, the likeliest first. Each
/// `effort` from 0 looks at more pixels, or in another shape.
std::vector<Homography> matchFeatures(const Pyramid& source, const Pyramid& output, int effort);

} // namespace warplens::explain
