#include "app/explain/residual_hints.h"

#include "app/text/format.h"

namespace warplens::explain {
namespace {

/// A hint is given if it accounts for this share of the squared residual.
constexpr double kTellingShare = 0.5;
constexpr int kToneBins = 24;

} // namespace

std::vector<Finding> hintsFrom(const Evidence& evidence, const Candidate& fit,
                               const Residual& residual) {
    const Size size = evidence.theirs.size();
    for (Index one = 0; one < evidence.channels(); ++one) {
        const ValueRange values = finiteRange(evidence.theirs.view().channels(one, 1));
        const ValueRange own =
            finiteRange(residual.predicted.view().channels(fit.values.partnerOf(one), 1));
        if (values.lowest == values.highest && own.lowest < own.highest)
            return {{fmt::format(
                "Channel {} of the output is {:g} everywhere, as if it was never written.", one,
                values.lowest)}};
    }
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
    double inside = 0;
    double atRim = 0;
    double largestInside = 0;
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
            atRim += error * error;
            continue;
        }
        inside += error * error;
        largestInside = std::max(largestInside, std::abs(error));
        alongCurvature += error * curvature;
        curvatures += curvature * curvature;
        const double tone =
            std::clamp((value - range.lowest) / (range.highest - range.lowest), 0.0, 0.999);
        auto& [sum, count] = tones[static_cast<int>(tone * kToneBins)];
        sum += error;
        ++count;
    }
    if (residual.largest < 1.3 * evidence.level && evidence.hasIntegerSource())
        return {{"It is within about one level everywhere. That is how another fixed-point "
                 "arithmetic looks, such as PyTorch's on uint8 or INTER_LINEAR_EXACT, and also "
                 "faint noise or a slight blur."}};
    if (largestInside < 0.6 * evidence.level && atRim > inside)
        return {{"The differences lie where the source ends, so look at how the code pads."}};
    double byTone = 0;
    for (const auto& [sum, count] : tones)
        byTone += count > 0 ? sum * sum / count : 0;
    if (byTone > kTellingShare * inside)
        return {{"The differences follow the brightness, as those of a gamma or a tone curve do."}};
    if (alongCurvature * alongCurvature > kTellingShare * inside * curvatures)
        return {{alongCurvature > 0
                     ? "The output is softer than the fit, as after a blur or a second resampling."
                     : "The output is sharper than the fit, as after sharpening or with another "
                       "filter."}};
    return {};
}

} // namespace warplens::explain
