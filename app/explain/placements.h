// Which part of the source a library's resize may have taken, and where it may have put it.
#pragma once

#include "app/explain/candidate.h"

namespace warplens::explain {

/// A stretch, letterboxes, and whatever the output's plain bars leave.
std::vector<Placement> usualPlacements(const Evidence& evidence);

/// Those that sample about where `matrix` does; none unless it is upright, flipped or not.
std::vector<Placement> placementsNear(const Evidence& evidence, const Affine& matrix,
                                      Anchoring anchoring);

} // namespace warplens::explain
