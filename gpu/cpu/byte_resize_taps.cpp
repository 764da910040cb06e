#include "gpu/cpu/byte_resize.h"

#include <algorithm>

namespace warplens::cpu {
namespace {

std::int32_t pairOf(int first, int second) {
    return static_cast<std::int32_t>(static_cast<std::uint16_t>(first) |
                                     static_cast<std::uint32_t>(second) << 16);
}

} // namespace

std::optional<ByteResize> ByteResize::of(const FusedPass& pass) {
    const Separable* separable = pass.resize();
    if (!separable || pass.sampledType != PixelType::U8 ||
        !countsInWholeNumbers(separable->weighing))
        return std::nullopt;
    const TapTable& across = separable->across;
    ByteResize resize{{},
                      {},
                      {},
                      {},
                      &separable->down,
                      UsedRows::of(separable->down, pass.loadedSize.height),
                      WholeWeighing::of(*separable)};
    resize.hasTwoTaps = separable->weighing == Weighing::OpenCvLinear && across.mostTaps <= 2 &&
                        separable->down.mostTaps <= 2;
    const auto inside = [&](int column) {
        return std::clamp(column, 0, static_cast<int>(pass.loadedSize.width) - 1);
    };
    // Where taps overlap, all positions share pairs that start at even columns.
    const bool shares = across.mostTaps > 2;
    std::vector<int> weights;
    for (const TapSpan& span : across.spans) {
        const int first = inside(span.first) & (shares ? ~1 : ~0);
        const int pairs = (inside(span.first + span.count - 1) - first) / 2 + 1;
        std::vector<int>& columns = resize.pairColumns;
        for (int column = first; column < first + 2 * pairs; column += 2) {
            if (columns.empty() || column > columns.back())
                columns.push_back(column);
        }
        const Index start = std::ssize(weights);
        resize.positions.push_back({static_cast<int>(columns.size()) - pairs, pairs, start / 2});
        weights.resize(start + Index{2} * pairs);
        for (int tap = 0; tap < span.count; ++tap)
            weights[start + inside(span.first + tap) - first] +=
                static_cast<int>(across.weights[span.firstWeight + tap]);
    }
    const bool splits =
        std::ranges::any_of(weights, [](int weight) { return std::abs(weight) > 0x7FFF; });
    const int low = splits ? (1 << kLowBits) - 1 : ~0;
    for (std::size_t i = 0; i < weights.size(); i += 2) {
        resize.weights.push_back(pairOf(weights[i] & low, weights[i + 1] & low));
        if (splits)
            resize.highWeights.push_back(
                pairOf(weights[i] >> kLowBits, weights[i + 1] >> kLowBits));
    }
    return resize;
}

} // namespace warplens::cpu
