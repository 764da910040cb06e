#include "app/explain/residual_hints.h"

#include "app/text/format.h"

namespace warplens::explain {
namespace {

constexpr int kToneBins = 24;

/// Sums of squared errors.
struct ResidualShape {
    double inside = 0;
    double atRim = 0;
    double largestInside = 0;
    double pixels = 0;
    /// The shares of `inside` that follow the brightness and the curvature.
    double byTone = 0;
    double byCurvature = 0;
    bool isSofter = false;
};

ResidualShape shapeOf(const Evidence& evidence, const Candidate& fit, const Residual& residual) {
    const Size size = evidence.theirs.size();
    const Region region = spreadOver(size, 20000);
    const Zones zones(fit.sampling, evidence.source.size());
    const Index channel = evidence.channels() / 3;
    const auto predicted = [&](Index x, Index y) {
        return valueAt(residual.predicted.view(), 0, channel,
                       std::clamp<Index>(y, 0, size.height - 1),
                       std::clamp<Index>(x, 0, size.width - 1));
    };
    const ValueRange& range = evidence.sourceRange;
    std::array<std::pair<double, double>, kToneBins> tones{};
    ResidualShape shape;
    double alongCurvature = 0;
    double curvatures = 0;
    for (Index i = 0; i < region.size().area(); ++i) {
        const Index x = region.pixelX(i % region.width);
        const Index y = region.pixelY(i / region.width);
        const double value = predicted(x, y);
        const double error = valueAt(residual.observed.view(), 0, channel, y, x) - value;
        const double curvature = predicted(x - 1, y) + predicted(x + 1, y) + predicted(x, y - 1) +
                                 predicted(x, y + 1) - 4 * value;
        if (!std::isfinite(error + curvature))
            continue;
        if (zones.at({x, y}) != Zone::Inside) {
            shape.atRim += error * error;
            continue;
        }
        ++shape.pixels;
        shape.inside += error * error;
        shape.largestInside = std::max(shape.largestInside, std::abs(error));
        alongCurvature += error * curvature;
        curvatures += curvature * curvature;
        const double tone =
            std::clamp((value - range.lowest) / (range.highest - range.lowest), 0.0, 0.999);
        auto& [sum, count] = tones[static_cast<int>(tone * kToneBins)];
        sum += error;
        ++count;
    }
    for (const auto& [sum, count] : tones)
        shape.byTone += count > 0 ? sum * sum / count / shape.inside : 0;
    shape.byCurvature = alongCurvature * alongCurvature / (shape.inside * curvatures);
    shape.isSofter = alongCurvature > 0;
    return shape;
}

} // namespace

bool followsAPattern(const Evidence& evidence, const Candidate& fit) {
    // Below this many levels, a pattern would not change a rounded value.
    constexpr double kFaintest = 0.12;
    const ResidualShape shape = shapeOf(evidence, fit, residualOf(evidence, fit));
    const double share = std::max(shape.byTone, shape.byCurvature);
    return share > limits::kPatternShare &&
           std::sqrt(share * shape.inside / shape.pixels) > kFaintest * evidence.level;
}

std::vector<Finding> hintsFrom(const Evidence& evidence, const Candidate& fit,
                               const Residual& residual) {
    for (Index one = 0; one < evidence.channels(); ++one) {
        const ValueRange values = finiteRange(evidence.theirs.view().channels(one, 1));
        const ValueRange own =
            finiteRange(residual.predicted.view().channels(fit.values.partnerOf(one), 1));
        if (values.lowest == values.highest && own.lowest < own.highest)
            return {{fmt::format(
                "Channel {} of the output is {:g} everywhere, as if it was never written.", one,
                values.lowest)}};
    }
    const ResidualShape shape = shapeOf(evidence, fit, residual);
    if (shape.largestInside < limits::kCloseError * evidence.level && shape.atRim > shape.inside)
        return {{"The differences lie where the source ends, so look at how the code pads."}};
    if (shape.byTone > limits::kTellingShare)
        return {{"The differences follow the brightness, as those of a gamma or a tone curve do."}};
    if (shape.byCurvature > limits::kTellingShare)
        return {{shape.isSofter
                     ? "The output is softer than the fit, as after a blur or a second resampling."
                     : "The output is sharper than the fit, as after sharpening or with another "
                       "filter."}};
    return {};
}

} // namespace warplens::explain
