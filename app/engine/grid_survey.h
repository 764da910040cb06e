// Finds the points of a grid that deserve a second look.
#pragma once

#include "app/document/job.h"
#include "app/render/picture.h"

namespace warplens {

/// A point gets the last of these that applies.
enum class GridFinding : std::uint8_t { None, TouchesPadding, FoldsOver, NotFinite };

Colour colourOf(GridFinding finding);

/// A point that both touches padding and folds over counts as both.
struct GridCounts {
    Index points = 0;
    Index touchingPadding = 0;
    Index foldedOver = 0;
    Index notFinite = 0;
};

class GridSurvey {
public:
    /// `job` samples a grid last.
    GridSurvey(const Job& job, Index item);

    /// Adds a region's points to `counts`, and returns a see-through picture of the findings.
    Picture inspect(const TensorView& points, const Region& region, GridCounts& counts) const;

private:
    [[nodiscard]] bool touchesPadding(Point point) const;

    Size m_source;
    GridOptions m_options;
    Affine m_toPixels;
    /// A mirrored grid is no fault; a fold is where a grid turns against its own overall way.
    double m_orientation = 0;
};

} // namespace warplens
