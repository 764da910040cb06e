// How far builds of a library, and their float32 coordinates, may be from `runResize`.
#pragma once

#include "app/resize/resize.h"
#include "gpu/compare/expecting_rule.h"

namespace warplens {

/// Before rounding, among taps whose magnitudes and range do not exceed these.
double resizeSlack(const Resize& resize, Size source, double magnitude, double range);

/// It reads `source`, which must outlive it. `sourceMagnitude` is the largest finite one there.
Tolerance resizeTolerance(const NumberView& source, double sourceMagnitude, const Resize& resize,
                          const Finishing& finishing);

} // namespace warplens
