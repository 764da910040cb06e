#include "app/dataset/oriented_box.h"

#include "app/dataset/polygons.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace warplens::dataset {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
/// DOTA's corners are clicked by hand, so its boxes are only roughly rectangles.
constexpr double kLeastFill = 0.8;

/// Positive if the ring runs clockwise on the screen.
double signedAreaOf(const Ring& ring) {
    double twice = 0;
    const Point first = ring.front();
    for (std::size_t i = 2; i < ring.size(); ++i)
        twice += (ring[i - 1].x - first.x) * (ring[i].y - first.y) -
                 (ring[i].x - first.x) * (ring[i - 1].y - first.y);
    return twice / 2;
}

/// The smallest rectangle around the points whose first side has the direction `along`.
Ring rectangleAround(const Ring& points, Point along, bool clockwise) {
    const double length = std::hypot(along.x, along.y);
    const Point u{along.x / length, along.y / length};
    const Point v = clockwise ? Point{-u.y, u.x} : Point{u.y, -u.x};
    Ring turned;
    for (const Point point : points)
        turned.push_back({point.x * u.x + point.y * u.y, point.x * v.x + point.y * v.y});
    const Bounds span = boundsOf({{turned}});
    Ring corners = span.corners();
    for (Point& corner : corners)
        corner = {corner.x * u.x + corner.y * v.x, corner.x * u.y + corner.y * v.y};
    return corners;
}

/// The rectangle around `part` that lies along the side of `outline` which fits `outline` best.
/// Its corners come in the outline's order, as DOTA's first corner marks the object's head.
Ring rectangleAlong(const Ring& outline, const Ring& part) {
    const bool clockwise = signedAreaOf(outline) >= 0;
    double least = HUGE_VAL;
    Point along{1, 0};
    std::ptrdiff_t side = 0;
    for (std::ptrdiff_t i = 0; i < std::ssize(outline); ++i) {
        const Point next = outline[(i + 1) % outline.size()];
        const Point step{next.x - outline[i].x, next.y - outline[i].y};
        if (step == Point{})
            continue;
        const double area = std::abs(signedAreaOf(rectangleAround(outline, step, clockwise)));
        if (area < least * (1 - 1e-9))
            std::tie(least, along, side) = std::tuple(area, step, i);
    }
    Ring corners = rectangleAround(part, along, clockwise);
    std::rotate(corners.begin(), corners.end() - side % 4, corners.end());
    return corners;
}

Ring outerPointsOf(const std::vector<Polygon>& polygons) {
    Ring points;
    for (const Polygon& polygon : polygons)
        points.insert(points.end(), polygon.front().begin(), polygon.front().end());
    return points;
}

Ring outerPointsOf(const Label& label, const Bounds& within) {
    if (!label.polygons.empty())
        return outerPointsOf(cutPolygons(label.polygons, within));
    if (!label.mask)
        return label.bounds.cutTo(within).corners();
    Ring points;
    for (const Mask::Span& span : label.mask->spans) {
        const Bounds part = Bounds::of({span.x, span.y0, span.x + 1, span.y1}).cutTo(within);
        for (const Point corner : part.area() > 0 ? part.corners() : Ring())
            points.push_back(corner);
    }
    return points;
}

Ring convexHullOf(const Ring& points) {
    // OpenCV takes float32, so it only picks the points, which keep their own precision.
    std::vector<cv::Point2f> moved;
    for (const Point point : points)
        moved.emplace_back(static_cast<float>(point.x - points.front().x),
                           static_cast<float>(point.y - points.front().y));
    std::vector<int> picked;
    cv::convexHull(moved, picked);
    Ring hull;
    for (const int index : picked)
        hull.push_back(points[index]);
    return hull;
}

bool hasFourCorners(const Label& label) {
    return label.polygons.size() == 1 && label.polygons[0].size() == 1 &&
           label.polygons[0][0].size() == 4;
}

} // namespace

Ring turnedCorners(const Bounds& box, double degrees) {
    const Point centre{(box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2};
    // Exact at quarter turns, which leave a box on whole pixels.
    const auto exact = [](double value) { return std::abs(value) < 1e-12 ? 0 : value; };
    const double cosine = exact(std::cos(degrees * kRadiansPerDegree));
    const double sine = exact(std::sin(degrees * kRadiansPerDegree));
    Ring ring = box.corners();
    for (Point& corner : ring) {
        const Point arm{corner.x - centre.x, corner.y - centre.y};
        corner = {centre.x + arm.x * cosine - arm.y * sine,
                  centre.y + arm.x * sine + arm.y * cosine};
    }
    return ring;
}

Bounds unturnedBox(const Ring& rectangle) {
    const Point half{
        std::hypot(rectangle[1].x - rectangle[0].x, rectangle[1].y - rectangle[0].y) / 2,
        std::hypot(rectangle[2].x - rectangle[1].x, rectangle[2].y - rectangle[1].y) / 2};
    const Point centre{(rectangle[0].x + rectangle[2].x) / 2,
                       (rectangle[0].y + rectangle[2].y) / 2};
    return {centre.x - half.x, centre.y - half.y, centre.x + half.x, centre.y + half.y};
}

Ring untangled(const Ring& corners) {
    // Sides that cross enclose two triangles whose areas cancel.
    const std::array<Ring, 3> orders{corners, Ring{corners[0], corners[1], corners[3], corners[2]},
                                     Ring{corners[0], corners[2], corners[1], corners[3]}};
    return *std::max_element(orders.begin(), orders.end(), [](const Ring& a, const Ring& b) {
        return std::abs(signedAreaOf(a)) < std::abs(signedAreaOf(b));
    });
}

bool isNearlyARectangle(const Label& label) {
    if (!hasFourCorners(label))
        return false;
    const Ring& corners = label.polygons[0][0];
    return label.area >= kLeastFill * std::abs(signedAreaOf(rectangleAlong(corners, corners)));
}

Ring cornersWithin(const Label& label, const Bounds& tile) {
    if (hasFourCorners(label) && label.bounds.cutTo(tile) == label.bounds)
        return label.polygons[0][0];
    Ring part = outerPointsOf(label, tile);
    if (part.empty())
        refuse("its shape", "nothing but a sliver of it is in the tile");
    if (label.polygons.empty() && !label.mask)
        return part;
    return rectangleAlong(hasFourCorners(label) ? label.polygons[0][0]
                                                : convexHullOf(outerPointsOf(label, label.bounds)),
                          part);
}

} // namespace warplens::dataset
