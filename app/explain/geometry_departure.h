// Names the way in which one pipeline's samples lie elsewhere than another's.
#pragma once

#include "app/explain/explain.h"
#include "app/explain/outline.h"

namespace warplens::explain {

/// Nothing if they lie alike in `part` of the output. Neither samples a grid. `typed` is the matrix
/// as the user wrote it, if what was meant has just that one step.
std::optional<Finding> geometryDeparture(const Outline& found, const Outline& meant,
                                         const Box& part, Size output, const stage::Warp* typed);

/// Which way the output's rows and columns run in the source, as EXIF numbers the ways in which a
/// picture can be stored. Nothing if it is turned by another angle than a right one.
std::optional<int> orientationOf(const Homography& outputToSource);
/// Such as "mirrored left to right".
std::string_view orientationText(int orientation);

} // namespace warplens::explain
