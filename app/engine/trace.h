// Follows one output pixel back through a job's steps.
#pragma once

#include "app/document/job.h"
#include "gpu/reference/footprint.h"

namespace warplens {

struct TracedStep {
    std::size_t step = 0;
    /// In the step's result.
    Pixel pixel;
    Index item = 0;
    /// In its input. Of a resize with more than four taps on an axis, only the nearest is listed.
    reference::Footprint footprint{};
    WarpPadding padding = WarpPadding::Constant;
    /// All that such a resize reads.
    std::optional<Box> reach{};
    /// The tap that weighs most; nothing if that is the fill.
    std::optional<Pixel> nearest{};
};

/// From the last step back, as far as the source or a fill.
std::vector<TracedStep> traceBack(const Job& job, Pixel pixel, Index item);

} // namespace warplens
