#include "gpu/compare/tap_spread.h"

#include "gpu/compare/sample.h"

namespace warplens {

bool NodataFinder::isNodata(double value) const {
    constexpr double kLeastRatio = 4;
    constexpr Index kEnoughValues = 2048;
    // The range is that of the float32 pixels.
    if (std::abs(value) < m_largestMagnitude * (1 - kBlendingError))
        return false;
    std::call_once(m_sampled, [&] {
        std::vector<double> magnitudes;
        for (const auto& [item, channel, pixel] : samplePositions(m_source.shape, kEnoughValues))
            magnitudes.push_back(
                static_cast<double>(std::abs(m_source.at(item, channel, pixel.y, pixel.x))));
        const double ordinary = ordinaryMagnitude(std::move(magnitudes));
        m_standsOut = ordinary > 0 && m_largestMagnitude > kLeastRatio * ordinary;
    });
    return m_standsOut;
}

} // namespace warplens
