#include "app/explain/detail.h"

namespace warplens::explain {

bool isFlat(const Tensor& pixels) {
    for (Index channel = 0; channel < pixels.shape().channels; ++channel) {
        const TensorView plane = pixels.view().channels(channel, 1);
        // The sample settles nearly every picture without reading all of it.
        for (const TensorView& part : {plane.crop(spreadOver(plane.size(), 1000)), plane}) {
            if (const ValueRange range = finiteRange(part); range.highest > range.lowest)
                return false;
        }
    }
    return true;
}

bool showsShifts(const Evidence& evidence, const Candidate& fit) {
    const std::optional<Homography> matrix = fit.sampling.mapping();
    if (!matrix)
        return true;
    const Region region = spreadOver(evidence.content, 12000);
    const auto shifted = [&](double x, double y) {
        return Sampling{shiftedBy(warpBy(*matrix, evidence.outputSize), {x, y})};
    };
    Rendering still(evidence, shifted(0, 0), {}, region);
    const TensorView before = still.values(Rounding::None).view();
    const Sampling inner{warpBy(*matrix, evidence.outputSize, Interpolation::Bicubic)};
    const Zones zones(inner, evidence.source.size());
    const double noise = std::max(evidence.level, 2 * evidence.storedError(fit.values));
    for (const Point by : {Point{1, 0}, {0, 1}, {1, 1}, {1, -1}}) {
        Rendering moved(evidence, shifted(by.x, by.y), {}, region);
        const TensorView after = moved.values(Rounding::None).view();
        Index telling = 0;
        for (Index channel = 0; channel < evidence.channels(); ++channel) {
            std::vector<float> changes;
            for (Index i = 0; i < region.size().area(); ++i) {
                const Pixel at{i % region.width, i / region.width};
                const double change = valueAt(after, 0, channel, at.y, at.x) -
                                      valueAt(before, 0, channel, at.y, at.x);
                if (std::isfinite(change) &&
                    zones.at({region.pixelX(at.x), region.pixelY(at.y)}) == Zone::Inside)
                    changes.push_back(static_cast<float>(change));
            }
            const double usual = medianOf(changes);
            telling += std::count_if(changes.begin(), changes.end(), [&](float change) {
                return std::abs(change - usual) > 1.05 * noise;
            });
        }
        if (telling < 8)
            return false;
    }
    return true;
}

} // namespace warplens::explain
