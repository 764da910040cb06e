#include "app/points/point_targets.h"

#include "gpu/core/validate.h"

#include <algorithm>
#include <cmath>

namespace warplens {

std::vector<Point> faceTargets(Index side) {
    std::vector<Point> targets{{38.2946, 51.6963},
                               {73.5318, 51.5014},
                               {56.0252, 71.7366},
                               {41.5493, 92.3655},
                               {70.7299, 92.2041}};
    const double scale = static_cast<double>(side) / kFaceSize.width;
    for (Point& target : targets)
        target = {target.x * scale, target.y * scale};
    return targets;
}

std::vector<Point> cornerPixels(Size size) {
    const auto right = static_cast<double>(size.width - 1);
    const auto bottom = static_cast<double>(size.height - 1);
    return {{0, 0}, {right, 0}, {right, bottom}, {0, bottom}};
}

std::vector<Point> clockwiseFromTopLeft(std::vector<Point> corners) {
    Point middle;
    for (const Point corner : corners)
        middle = {middle.x + corner.x / 4, middle.y + corner.y / 4};
    std::sort(corners.begin(), corners.end(), [&](Point a, Point b) {
        return std::atan2(a.y - middle.y, a.x - middle.x) <
               std::atan2(b.y - middle.y, b.x - middle.x);
    });
    // The top is the side that runs most nearly to the right.
    const auto turnOfSide = [&](Index side) {
        const Point end = corners[(side + 1) % 4];
        return std::abs(std::atan2(end.y - corners[side].y, end.x - corners[side].x));
    };
    Index top = 0;
    for (Index side = 1; side < 4; ++side)
        top = turnOfSide(side) < turnOfSide(top) ? side : top;
    std::rotate(corners.begin(), corners.begin() + top, corners.end());
    return corners;
}

Size uprightSize(const std::vector<Point>& corners) {
    const auto pixelsAlong = [&](int from, int to) {
        const double length =
            std::hypot(corners[to].x - corners[from].x, corners[to].y - corners[from].y);
        return static_cast<Index>(std::clamp<double>(std::round(length) + 1, 2, kMaxSide));
    };
    return {std::max(pixelsAlong(0, 1), pixelsAlong(3, 2)),
            std::max(pixelsAlong(0, 3), pixelsAlong(1, 2))};
}

} // namespace warplens
