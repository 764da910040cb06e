#include "app/points/point_fit.h"

#include "gpu/core/contains.h"
#include "gpu/core/error.h"

#include <opencv2/calib3d.hpp>

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

constexpr std::size_t kMostPointPairs = 1000;
constexpr double kFarthestPoint = 1e9;
/// Points lie on a line if their spread across it is less than this share of that along it.
constexpr double kThinnestSpread = 1e-5;

cv::Vec2d meanPoint(const std::vector<Point>& points) {
    cv::Vec2d sum;
    for (const Point point : points)
        sum += cv::Vec2d(point.x, point.y);
    return sum / static_cast<double>(points.size());
}

/// The sum of a bᵀ, with each list about its own mean.
cv::Matx22d crossScatter(const std::vector<Point>& a, const std::vector<Point>& b) {
    const cv::Vec2d meanA = meanPoint(a);
    const cv::Vec2d meanB = meanPoint(b);
    cv::Matx22d sum;
    for (std::size_t i = 0; i < a.size(); ++i)
        sum += (cv::Vec2d(a[i].x, a[i].y) - meanA) * (cv::Vec2d(b[i].x, b[i].y) - meanB).t();
    return sum;
}

bool lieOnOneLine(const std::vector<Point>& points) {
    const cv::Matx22d scatter = crossScatter(points, points);
    return cv::determinant(scatter) <= std::pow(kThinnestSpread * cv::trace(scatter), 2);
}

const char* fitPhrase(FitKind kind) {
    return kind == FitKind::Similarity ? "a similarity"
           : kind == FitKind::Affine   ? "an affine matrix"
                                       : "a homography";
}

void requireSpreadOut(FitKind kind, const std::vector<Point>& points, const char* noun) {
    std::vector<Point> distinct;
    for (const Point point : points) {
        if (!(std::abs(point.x) + std::abs(point.y) < kFarthestPoint))
            refuse("points", "one of the ", noun, " lies too far away");
        if (!contains(distinct, point))
            distinct.push_back(point);
    }
    if (distinct.size() < fewestPairsFor(kind))
        refuse("points", "some ", noun, " are repeated, and ", fitPhrase(kind), " needs ",
               fewestPairsFor(kind), " that differ");
    if (kind != FitKind::Similarity && lieOnOneLine(distinct))
        refuse("points", "the ", noun, " lie on one line, which does not decide ", fitPhrase(kind));
    for (Index left = 0; kind == FitKind::Homography && left < std::ssize(distinct); ++left) {
        std::vector<Point> others = distinct;
        others.erase(others.begin() + left);
        if (lieOnOneLine(others))
            refuse("points", "all but one of the ", noun,
                   " lie on one line, which does not decide a homography");
    }
}

/// OpenCV's estimators drop outliers and round to float32, so these two are solved here.
Homography fitWithoutPerspective(FitKind kind, const PointLists& pairs) {
    const cv::Matx22d spread = crossScatter(pairs.from, pairs.from);
    const cv::Matx22d joint = crossScatter(pairs.to, pairs.from);
    // In the plane, Umeyama's rotation and scale come down to these two sums.
    const double cosine = (joint(0, 0) + joint(1, 1)) / cv::trace(spread);
    const double sine = (joint(1, 0) - joint(0, 1)) / cv::trace(spread);
    const cv::Matx22d linear =
        kind == FitKind::Affine ? joint * spread.inv() : cv::Matx22d(cosine, -sine, sine, cosine);
    const cv::Vec2d shift = meanPoint(pairs.to) - linear * meanPoint(pairs.from);
    const Affine matrix{
        {linear(0, 0), linear(0, 1), shift[0], linear(1, 0), linear(1, 1), shift[1]}};
    if (!matrix.inverted())
        refuse("points", "the best fit flattens the picture. Check that the points are in the "
                         "order of their targets");
    return Homography::of(matrix);
}

/// Takes (1, 0, 0), (0, 1, 0), (0, 0, 1) and (1, 1, 1) to the four points.
cv::Matx33d projectiveBasis(const std::vector<Point>& p) {
    const cv::Matx33d three(p[0].x, p[1].x, p[2].x, p[0].y, p[1].y, p[2].y, 1, 1, 1);
    return three * cv::Matx33d::diag(three.inv() * cv::Vec3d(p[3].x, p[3].y, 1));
}

cv::Matx33d fitManyWithPerspective(const PointLists& pairs) {
    const auto forOpenCv = [](const std::vector<Point>& points) {
        std::vector<cv::Point2d> converted;
        converted.reserve(points.size());
        for (const Point point : points)
            converted.emplace_back(point.x, point.y);
        return converted;
    };
    const cv::Mat found = cv::findHomography(forOpenCv(pairs.from), forOpenCv(pairs.to));
    if (found.empty())
        refuse("points", "no homography fits them");
    return found;
}

Homography fitWithPerspective(const PointLists& pairs) {
    // Four pairs are met exactly, which OpenCV's float32 would spoil.
    const cv::Matx33d found = pairs.from.size() == 4
                                  ? projectiveBasis(pairs.to) * projectiveBasis(pairs.from).inv()
                                  : fitManyWithPerspective(pairs);
    Homography matrix;
    for (std::size_t i = 0; i < matrix.m.size(); ++i)
        matrix.m[i] = found.val[i] / (found(2, 2) == 0 ? 1 : found(2, 2));
    double bend = 0;
    for (const Point point : pairs.from) {
        if (!(matrix.depthAt(point) * matrix.depthAt(pairs.from.front()) > 0))
            refuse("points", "their outline crosses itself or bends inward, so the picture would "
                             "pass through infinity");
        bend = std::max(bend, std::abs(matrix.depthAt(point) - 1));
    }
    // A parallelogram has no perspective, apart from rounding.
    return bend < 1e-12 ? Homography::of(matrix.topRows()) : matrix;
}

} // namespace

void requireFewEnoughPoints(std::size_t count) {
    if (count > kMostPointPairs)
        refuse("points", "there are ", count, ", and at most ", kMostPointPairs, " are fitted");
}

std::size_t fewestPairsFor(FitKind kind) {
    return kind == FitKind::Similarity ? 2 : kind == FitKind::Affine ? 3 : 4;
}

Homography fitPoints(FitKind kind, const PointLists& pairs) {
    const std::size_t count = pairs.from.size();
    if (count != pairs.to.size())
        refuse("points", "there are ", count, " points, but ", pairs.to.size(), " targets");
    if (count < fewestPairsFor(kind))
        refuse("points", fitPhrase(kind), " needs ", fewestPairsFor(kind), " pairs, and there ",
               count == 1 ? "is " : "are ", count);
    requireFewEnoughPoints(count);
    requireSpreadOut(kind, pairs.from, "points");
    requireSpreadOut(kind, pairs.to, "targets");
    return kind == FitKind::Homography ? fitWithPerspective(pairs)
                                       : fitWithoutPerspective(kind, pairs);
}

PairResiduals residualsOf(const Homography& matrix, const PointLists& pairs) {
    PairResiduals residuals;
    double squares = 0;
    for (std::size_t i = 0; i < pairs.from.size(); ++i) {
        const Point landed = matrix(pairs.from[i]);
        const double distance = std::hypot(landed.x - pairs.to[i].x, landed.y - pairs.to[i].y);
        residuals.distances.push_back(distance);
        if (distance > residuals.distances[residuals.worst])
            residuals.worst = i;
        squares += distance * distance;
        residuals.rms = std::sqrt(squares / static_cast<double>(i + 1));
    }
    return residuals;
}

} // namespace warplens
