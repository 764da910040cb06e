#pragma once

#include "app/explain/outline.h"

namespace warplens::binding {

/// What the user's code is asked to do in one call: a source, and the pipeline that was meant.
class Task {
public:
    /// Refuses a pipeline that cannot work on the source.
    Task(SharedImage source, Pipeline meant, bool padsRows = false);

    [[nodiscard]] const SharedImage& source() const { return m_source; }
    [[nodiscard]] const Pipeline& meant() const { return m_job.pipeline(); }
    [[nodiscard]] const Job& job() const { return m_job; }
    [[nodiscard]] const explain::Outline& outline() const { return m_outline; }
    /// Whether rows are to have a gap after them, where the code takes a pitch.
    [[nodiscard]] bool padsRows() const { return m_padsRows; }

    /// The source's size, or that of the picture in a YUV frame.
    [[nodiscard]] Size pictureSize() const;
    [[nodiscard]] const Shape& outputShape() const { return m_job.outputShape(); }

    /// These are null if the pipeline has no such step.
    [[nodiscard]] const TileBatch* tiles() const { return firstStep<TileBatch>(); }
    [[nodiscard]] const GridStep* grid() const { return firstStep<GridStep>(); }
    /// The normalised points for every item, as interleaved float32. Empty if no grid is sampled.
    [[nodiscard]] const Tensor& gridPoints() const { return m_gridPoints; }

    /// Where in the picture a pixel of the output is sampled.
    [[nodiscard]] Point sampledBy(Index item, Pixel pixel) const;

private:
    template <class Kind>
    [[nodiscard]] const Kind* firstStep() const {
        for (const Step& step : m_job.steps()) {
            if (step.as<Kind>())
                return step.as<Kind>();
        }
        return nullptr;
    }

    SharedImage m_source;
    Job m_job;
    explain::Outline m_outline;
    bool m_padsRows;
    Tensor m_gridPoints;
};

} // namespace warplens::binding
