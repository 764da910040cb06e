// Measures between the matrices that take output pixels to source pixels.
#pragma once

#include "gpu/core/homography.h"

#include <algorithm>
#include <cmath>

namespace warplens::explain {

inline std::array<Point, 4> cornersOf(const Box& box) {
    const auto left = static_cast<double>(box.x0);
    const auto top = static_cast<double>(box.y0);
    const auto right = static_cast<double>(box.x1 - 1);
    const auto bottom = static_cast<double>(box.y1 - 1);
    return {{{left, top}, {right, top}, {left, bottom}, {right, bottom}}};
}

/// How far apart the two put any corner of the box, in source pixels. Each is an Affine or a
/// Homography.
template <class First, class Second>
double distanceBetween(const First& a, const Second& b, const Box& box) {
    double farthest = 0;
    for (const Point corner : cornersOf(box)) {
        const double apart = std::hypot(a(corner).x - b(corner).x, a(corner).y - b(corner).y);
        farthest = std::isnan(apart) ? HUGE_VAL : std::max(farthest, apart);
    }
    return farthest;
}

template <class First, class Second>
double distanceBetween(const First& a, const Second& b, Size output) {
    return distanceBetween(a, b, Box::whole(output));
}

/// Whether a warp can take it: no pixel goes to the horizon, or far beyond any source.
inline bool isUsable(const Homography& matrix, Size output) {
    const auto corners = cornersOf(Box::whole(output));
    return distanceBetween(matrix, Affine{}, output) < 1e9 &&
           std::all_of(corners.begin(), corners.end(),
                       [&](Point corner) { return matrix.depthAt(corner) > 1e-6; });
}

/// Source pixels for each step of the output, across and down, at the output's centre.
inline Point shrinkOf(const Homography& matrix, Size output) {
    const Point centre = centreOf(output);
    const auto along = [&](double x, double y) {
        const Point next = matrix({centre.x + x, centre.y + y});
        return std::hypot(next.x - matrix(centre).x, next.y - matrix(centre).y);
    };
    return {along(1, 0), along(0, 1)};
}

/// The affine matrix that agrees with it at the output's centre.
inline Affine flattened(const Homography& matrix, Size output) {
    const Point centre = centreOf(output);
    const Point at = matrix(centre);
    const Point right = matrix({centre.x + 1, centre.y});
    const Point below = matrix({centre.x, centre.y + 1});
    return Affine{{right.x - at.x, below.x - at.x, at.x, right.y - at.y, below.y - at.y, at.y}} *
           Affine::translation(-centre.x, -centre.y);
}

/// Whether rows stay rows and columns stay columns, as in a resize.
inline bool isUpright(const Affine& matrix) {
    return std::abs(matrix.m[1]) + std::abs(matrix.m[3]) <= 1e-3;
}

/// Whether the output's rows run more along the source's columns than along its rows.
inline bool transposes(const Affine& matrix) {
    const auto& m = matrix.m;
    return std::abs(m[1] * m[3]) > std::abs(m[0] * m[4]);
}

/// How far a point is from the nearest edge pixel's centre; negative outside.
inline double depthIn(Size source, Point point) {
    return std::min({point.x, point.y, static_cast<double>(source.width - 1) - point.x,
                     static_cast<double>(source.height - 1) - point.y});
}

} // namespace warplens::explain
