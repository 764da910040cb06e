#pragma once

#include "app/render/heatmap.h"
#include "app/report/html.h"
#include "gpu/compare/diff.h"

namespace warplens::report {

/// How a report colours errors, in the heatmap, in its legend and around the worst pixel.
struct HeatColours {
    /// The error that gets the brightest colour.
    double scale = 1;
    /// The best class that is drawn bright; better ones are dim. With none, all are dim.
    std::optional<DiffClass> brightFrom{};

    [[nodiscard]] Picture pictureOf(const ErrorMap& map) const;
    [[nodiscard]] Colour of(ErrorCell cell) const;
};

/// The colours, and how many pixels each class of difference has.
Html heatmapLegend(const DiffStatistics& statistics, const HeatColours& colours);

} // namespace warplens::report
