#include "app/explain/nearest_fit.h"

#include "app/explain/value_fit.h"

#include <opencv2/core.hpp>

namespace warplens::explain {
namespace {

constexpr Index kMostPixels = 250'000;
/// The start is closer than this, so bounds that lie further off decide nothing.
constexpr double kLargestMargin = 0.35;
constexpr std::size_t kBoundsInAStep = 15'000;

/// The coordinate of the pixel at `lever` may move against `side` by `margin`.
struct Bound {
    cv::Vec3d lever;
    double side;
    double margin;
};

/// Logistic regression with an ever sharper edge: it ends in the middle of what the bounds allow,
/// and a few wrong ones do not pull it far.
cv::Vec3d bestChange(std::vector<Bound> bounds) {
    cv::Vec3d change;
    for (double softness = 0.04; softness > 2e-4; softness /= 2) {
        const auto marginOf = [&](const Bound& bound) {
            return (bound.margin + bound.side * bound.lever.dot(change)) / softness;
        };
        // While the edge is soft, a part of the bounds leads to the same place.
        const std::size_t stride = bounds.size() / kBoundsInAStep + 1;
        for (int step = 0; step < 4; ++step) {
            cv::Matx33d curvature = cv::Matx33d::eye() * 0.05;
            cv::Vec3d pull;
            for (std::size_t i = 0; i < bounds.size(); i += stride) {
                const Bound& bound = bounds[i];
                const double broken = 1 / (1 + std::exp(marginOf(bound)));
                pull += bound.lever * (bound.side * broken);
                curvature += bound.lever * bound.lever.t() * (broken * (1 - broken));
            }
            const cv::Vec3d move = curvature.solve(pull, cv::DECOMP_CHOLESKY);
            change += move * (softness * std::min(1.0, 3 / (cv::norm(move) + 1e-30)));
        }
        std::erase_if(bounds, [&](const Bound& bound) { return marginOf(bound) > 8; });
    }
    return change;
}

} // namespace

std::optional<Affine> fitNearest(const Evidence& evidence, const Affine& start, bool reversed) {
    const Candidate fit{{warpBy(start, evidence.outputSize, Interpolation::Nearest)},
                        Rounding::None,
                        {.reversed = reversed}};
    Rendering rendering(evidence, fit.sampling, {}, evidence.sample);
    const ValueFit values = fitValues(evidence, fit, rendering, true);
    const ValueMap map = likelyMaps(evidence, values.map).back();
    const double tolerance = evidence.level / 20 + evidence.storedError(map);
    if (!(values.typicalError < tolerance + evidence.level / 4))
        return std::nullopt;

    const Tensor observed = map.undo(evidence.theirs);
    const TensorView theirs = observed.view();
    const TensorView source = evidence.floatSource.view();
    const auto isCopyOf = [&](Pixel pixel, Index x, Index y) {
        for (Index channel = 0; channel < source.shape.channels; ++channel) {
            if (!(std::abs(theirs.values<float>()[theirs.offset(0, channel, pixel.y, pixel.x)] -
                           source.values<float>()[source.offset(0, channel, y, x)]) <= tolerance))
                return false;
        }
        return true;
    };
    const Region region = spreadOver(evidence.content, kMostPixels);
    const Affine toUnit = pixelsToNormalized(theirs.size(), false);
    std::array<std::vector<Bound>, 2> bounds;
    Index unrecognised = 0;
    Index seen = 0;
    for (Index i = 0; i < region.size().area(); ++i) {
        const Pixel pixel{region.pixelX(i % region.width), region.pixelY(i / region.width)};
        const Point place{static_cast<double>(pixel.x), static_cast<double>(pixel.y)};
        const Point at = start(place);
        if (!(depthIn(source.size(), at) > 0))
            continue;
        // Of the four pixels around the coordinate, the columns and rows that it may be a copy of.
        const Pixel first{static_cast<Index>(at.x), static_cast<Index>(at.y)};
        std::array<int, 2> possible{};
        for (int k = 0; k < 4; ++k) {
            if (isCopyOf(pixel, first.x + k % 2, first.y + k / 2))
                possible = {possible[0] | 1 << k % 2, possible[1] | 1 << k / 2};
        }
        ++seen;
        unrecognised += possible[0] == 0 ? 1 : 0;
        const std::array past{at.x - static_cast<double>(first.x) - 0.5,
                              at.y - static_cast<double>(first.y) - 0.5};
        for (const int axis : {0, 1}) {
            const double side = possible[axis] == 2 ? 1 : -1;
            if (possible[axis] % 3 != 0 && std::abs(past[axis]) < kLargestMargin)
                bounds[axis].push_back(
                    {{toUnit(place).x, toUnit(place).y, 1}, side, side * past[axis]});
        }
    }
    if (3 * unrecognised > seen)
        return std::nullopt;
    const cv::Vec3d x = bestChange(std::move(bounds[0]));
    const cv::Vec3d y = bestChange(std::move(bounds[1]));
    Affine matrix = Affine{{x[0], x[1], x[2], y[0], y[1], y[2]}} * toUnit;
    for (int k = 0; k < 6; ++k)
        matrix.m[k] += start.m[k];
    return matrix;
}

} // namespace warplens::explain
