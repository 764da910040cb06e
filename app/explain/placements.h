// Proposes the turns, crops, sizes and pads around a resize, and the resizes themselves.
#pragma once

#include "app/explain/evidence.h"
#include "app/explain/placement.h"

namespace warplens::explain {

/// The stretch and the letterboxes of the whole source.
std::vector<Placement> usualPlacements(const Evidence& evidence);
/// The stretch and the letterbox after each of the other seven orientations.
std::vector<Placement> reorientedPlacements(const Evidence& evidence);

/// Those whose samples lie about where `matrix` puts them.
std::vector<Placement> placementsNear(const Evidence& evidence, const Affine& matrix,
                                      Anchoring anchoring);

/// Every library's resize at that place, with the options that its users choose.
std::vector<PlacedResize> resizesAt(const Evidence& evidence, const Placement& placement);

} // namespace warplens::explain
