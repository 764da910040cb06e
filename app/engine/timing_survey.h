// How the times of one operation grow with the image, which shows where the GPU starts to pay.
#pragma once

#include "app/engine/backends.h"
#include "app/engine/progress.h"

namespace warplens {

struct TimingPoint {
    Index side = 0;
    double cpuMs = 0;
    /// With a fresh upload each time; nothing without a GPU.
    std::optional<Timing> gpu{};
};

struct TimingSurvey {
    std::vector<TimingPoint> points;
    /// What was timed, and on which CPU.
    std::string subject;

    /// The least side from which the GPU wins at every size, transfers included.
    [[nodiscard]] std::optional<Index> breakEvenSide() const;
};

/// Runs the document's operation, mode and padding on square noise of the source's type and
/// channels: a turn of 30° for warps and grids, and tiles of a quarter side for slices.
TimingSurvey surveyTimings(const Document& document, Backends& backends, Index largestSide,
                           const Progress& progress);

} // namespace warplens
