#pragma once

#include "app/render/heatmap.h"

#include <algorithm>

namespace warplens::ui {

enum class PaneKind { Source, A, B, Difference };
enum class PaneLayout { Four, Two, One, Wipe, Flicker };

constexpr PaneKind paneOf(int side) {
    return side == 0 ? PaneKind::A : PaneKind::B;
}

/// How the document is looked at. None of it changes a result, so none of it is undone, and only a
/// packed session keeps it.
struct ViewOptions {
    Index item = 0;
    std::optional<Index> channel{};
    std::optional<ChannelStyle> channelStyle{}; ///< by default what suits the source
    std::optional<ValueRange> range{};          ///< by default the source's own
    HeatmapMode heatmap = HeatmapMode::Absolute;
    std::optional<PaneLayout> layout{}; ///< by default what suits the document
    /// What the layouts of two panes and of one show.
    std::array<PaneKind, 2> pair{PaneKind::A, PaneKind::B};
    PaneKind enlarged = PaneKind::A;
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
