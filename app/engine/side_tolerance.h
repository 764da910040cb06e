// Chooses the rule for a comparison's two sides, from what made each of them.
#pragma once

#include "app/document/stored_numbers.h"
#include "app/engine/comparison.h"
#include "gpu/compare/two_results.h"

namespace warplens {

/// For two pieces of one item. It reads them and the comparison, which must outlive it.
Tolerance toleranceFor(const Comparison& comparison, const Piece& first, const Piece& second,
                       Index item);

/// Both sides must be files.
std::optional<Bias> biasBetweenFiles(const Comparison& comparison);

/// Whether a cast to integers would lose the job's values. Small integers that keep their scale, as
/// a mask's do, are not normalised.
bool givesNormalisedValues(const Job& job);

} // namespace warplens
