// A warp's matrix, affine or not, in the terms of its editor and its handles.
#pragma once

#include "ui/model/workspace.h"

namespace warplens::ui {

/// In the warp's own convention.
Homography writtenMatrix(const stage::Warp& warp);
void setWrittenMatrix(stage::Warp& warp, const Homography& matrix);

/// From the input's pixels to the output's.
Homography forwardMatrix(const stage::Warp& warp, Size input);
/// Keeps the convention. Refuses a matrix that passes through infinity within the output.
void setForwardMatrix(stage::Warp& warp, Size input, const Homography& forward);

inline constexpr std::array kCornerNames{"top left", "top right", "bottom right", "bottom left"};

/// Where the output's corner pixels lie in the input, in the order of their names.
std::vector<Point> cornersOnSource(const stage::Warp& warp, Size input);
/// Refuses corners whose outline crosses itself or bends inward.
void setCornersOnSource(stage::Warp& warp, Size input, const std::vector<Point>& corners);
/// Four pasted points, in their own order.
std::vector<Point> parseCorners(std::string_view text);

/// The chosen warp as it was last computed, on the picture that the source pane shows.
struct WarpOnSource {
    Homography outputToSource;
    Size output;
    bool isPerspective;
};

std::optional<WarpOnSource> warpOnSource(const Workspace& workspace);

} // namespace warplens::ui
