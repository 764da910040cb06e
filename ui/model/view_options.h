#pragma once

#include "app/render/heatmap.h"

#include <algorithm>

namespace warplens::ui {

enum class CompareStyle { SideBySide, Wipe, Flicker };

/// How the document is looked at. None of it changes a result, so none of it is saved or undone.
struct ViewOptions {
    Index item = 0;
    std::optional<Index> channel{};
    std::optional<ValueRange> range{}; ///< by default the source's own
    HeatmapMode heatmap = HeatmapMode::Absolute;
    CompareStyle style = CompareStyle::SideBySide;
    double wipeShare = 0.5;
    bool sidesSwapped = false; ///< while Shift is held
    bool modesOpen = false;
    bool markGridFindings = false;
    bool showCoverage = false;
    bool labelsFillView = true; ///< a labelled source then takes the room of all four panes
    bool profileColumn = false;

    std::optional<Pixel> hovered{}; ///< in the output
    std::optional<Pixel> pinned{};
    std::optional<Pixel> hoveredInSource{};

    /// Keeps the divider where it can be grabbed again.
    void setWipe(double share) { wipeShare = std::clamp(share, 0.02, 0.98); }
    [[nodiscard]] std::optional<Pixel> probed() const { return pinned ? pinned : hovered; }
    bool operator==(const ViewOptions&) const = default;
};

} // namespace warplens::ui
