#include "ui/stages/warp_geometry.h"

#include "app/points/point_targets.h"
#include "app/points/points_text.h"

namespace warplens::ui {
namespace {

/// So that the message appears under the corners' fields.
[[noreturn]] void refuseAsCorners(const Error& error) {
    refuse("corners", std::string_view(error.what()).substr(error.field().size() + 2));
}

} // namespace

Homography writtenMatrix(const stage::Warp& warp) {
    return warp.lastRow ? Homography::of(warp.matrix, *warp.lastRow) : Homography::of(warp.matrix);
}

void setWrittenMatrix(stage::Warp& warp, const Homography& matrix) {
    warp.setNumbers(std::span(matrix.m).first(matrix.isAffine() ? 6 : 9));
}

Homography forwardMatrix(const stage::Warp& warp, Size input) {
    if (!warp.isPerspective())
        return Homography::of(warp.matrixAs(Convention::Forward, input));
    stage::Warp converted = warp;
    if (warp.convention != Convention::Forward)
        converted.convertTo(Convention::Forward, input);
    return writtenMatrix(converted);
}

void setForwardMatrix(stage::Warp& warp, Size input, const Homography& forward) {
    stage::Warp asForward{.size = warp.size};
    setWrittenMatrix(asForward, forward);
    if (asForward.isPerspective())
        std::ignore = asForward.wholeOutputToSource(input);
    if (warp.convention != Convention::Forward)
        asForward.convertTo(warp.convention, input);
    Homography matrix = writtenMatrix(asForward);
    // As OpenCV gives it, with 1 last.
    for (const double last = matrix.m.back(); double& value : matrix.m)
        value /= last == 0 ? 1 : last;
    setWrittenMatrix(warp, matrix);
}

std::vector<Point> cornersOnSource(const stage::Warp& warp, Size input) {
    const Homography toSource = warp.wholeOutputToSource(input);
    std::vector<Point> corners = cornerPixels(warp.outputSize(input));
    for (Point& corner : corners)
        corner = toSource(corner);
    return corners;
}

void setCornersOnSource(stage::Warp& warp, Size input, const std::vector<Point>& corners) {
    const Size output = warp.outputSize(input);
    if (output.width < 2 || output.height < 2)
        refuse("corners", "an output of ", output, " does not have four of them");
    try {
        setForwardMatrix(warp, input,
                         fitPoints(FitKind::Homography, {corners, cornerPixels(output)}));
    } catch (const Error& error) {
        refuseAsCorners(error);
    }
}

std::vector<Point> parseCorners(std::string_view text) {
    try {
        PointLists pasted = parsePoints(text);
        if (pasted.from.size() != 4 || !pasted.to.empty())
            refuse("points", "paste four points, clockwise from the top left");
        return std::move(pasted.from);
    } catch (const Error& error) {
        refuseAsCorners(error);
    }
}

std::optional<WarpOnSource> warpOnSource(const Workspace& workspace) {
    const Job* job = workspace.handled();
    const std::optional<std::size_t> place = job ? job->lastMove() : std::nullopt;
    const auto* chosen = job ? job->pipeline().back().as<stage::Warp>() : nullptr;
    if (!place || !chosen)
        return std::nullopt;
    const Step& step = job->steps()[*place];
    if (const auto* general = step.as<Perspective>())
        return {{general->outputToSource, general->outputSize, chosen->isPerspective()}};
    if (const auto* affine = step.as<Warp>())
        return {{Homography::of(affine->outputToSource), affine->outputSize, false}};
    return std::nullopt;
}

} // namespace warplens::ui
