#include "gpu/compare/sample.h"

#include <random>

namespace warplens {

std::vector<ValuePosition> samplePositions(const Shape& shape, Index count) {
    const Index values = shape.values();
    count = std::min(count, values);
    std::vector<ValuePosition> positions;
    positions.reserve(count);
    std::mt19937_64 dice;
    // One from each of `count` runs of the values in reading order.
    const auto startOf = [&](Index run) {
        return values / count * run + values % count * run / count;
    };
    for (Index run = 0; run < count; ++run) {
        const Index start = startOf(run);
        const Index value = start + static_cast<Index>(dice() >> 1) % (startOf(run + 1) - start);
        const Index pixel = value / shape.channels;
        const Index row = pixel / shape.width;
        positions.push_back({row / shape.height,
                             value % shape.channels,
                             {pixel % shape.width, row % shape.height}});
    }
    return positions;
}

std::vector<ValuePair> samplePairs(const NumberView& first, const NumberView& second,
                                   const Region& region, Index count) {
    std::vector<ValuePair> pairs;
    for (const auto& [item, channel, pixel] : samplePositions(first.shape, count))
        pairs.push_back({{item, channel, {region.pixelX(pixel.x), region.pixelY(pixel.y)}},
                         first.at(item, channel, pixel.y, pixel.x),
                         second.at(item, channel, pixel.y, pixel.x)});
    return pairs;
}

double ordinaryMagnitude(std::vector<double> magnitudes) {
    std::erase_if(magnitudes, [](double value) { return value == 0 || !std::isfinite(value); });
    std::sort(magnitudes.begin(), magnitudes.end());
    const auto distinct = std::unique(magnitudes.begin(), magnitudes.end()) - magnitudes.begin();
    return distinct < 2 ? 0 : magnitudes[(distinct - 1) * 9 / 10];
}

} // namespace warplens
