// How the times of a pipeline grow with the image, which shows where the GPU starts to pay.
#pragma once

#include "app/engine/backends.h"
#include "app/engine/progress.h"

namespace warplens {

struct TimingPoint {
    Index side = 0;
    double cpuMs = 0;
    /// With a fresh upload each time; nothing without a GPU.
    std::optional<Timing> gpu{};
    /// Of the kernels if each stage writes a whole image for the next; nothing for a single stage.
    std::optional<double> apartMs{};
    std::optional<double> cpuApartMs{};
};

struct TimingSurvey {
    std::vector<TimingPoint> points;
    /// What was timed, and on which CPU.
    std::string subject;

    /// The least side from which the GPU wins at every size, transfers included.
    [[nodiscard]] std::optional<Index> breakEvenSide() const;
};

/// Runs the first side's pipeline on square noise of the source's type and channels. A warp or a
/// grid becomes a turn of 30°, and tiles get a quarter of the side. A size that a stage does not
/// fit is left out.
TimingSurvey surveyTimings(const Document& document, Backends& backends, Index largestSide,
                           const Progress& progress);

} // namespace warplens
