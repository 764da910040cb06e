// Decides which geometries to try, and in which order.
#pragma once

#include "app/explain/trials.h"

namespace warplens::explain {

/// The matrix that was meant, its usual mistakes, and the usual resizes and letterboxes.
std::optional<Match> searchKnownGeometries(const Evidence& evidence, Trials& trials,
                                           const std::optional<stage::Warp>& meant);

/// Any affine matrix, estimated from the pixels.
std::optional<Match> searchAnyMatrix(const Evidence& evidence, Trials& trials,
                                     const std::optional<stage::Warp>& meant,
                                     const Progress& progress);

/// Every mode, alignment and unit of a grid, and its axes swapped.
std::optional<Match> searchGridReadings(const Evidence& evidence, Trials& trials,
                                        const GridRecipe& grid);

} // namespace warplens::explain
