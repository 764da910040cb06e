#include "gpu/core/axes.h"

#include <algorithm>

namespace warplens {
namespace {

constexpr Index kMostColours = 4;
/// No image has a side this short, though feature maps do.
constexpr Index kLongestTinySide = 16;
constexpr Index kMostUsualAspect = 4;

std::optional<std::string_view> axesOfBatch(Index first, Index middle, Index last) {
    if (first <= kMostColours && last > kMostColours)
        return "nchw";
    if (last <= kMostColours && last != 2 && std::min(first, middle) > kLongestTinySide)
        return "nhwc";
    // Feature maps are channels first by custom, unless the shape looks like an image with its
    // channels last: a square one, or one with more rows and columns than channels.
    const bool mayEndInChannels = first == middle || last < std::min(first, middle);
    const bool hasUsualAspect = std::max(middle, last) <= kMostUsualAspect * std::min(middle, last);
    if (middle == last || (!mayEndInChannels && hasUsualAspect))
        return "nchw";
    return std::nullopt;
}

} // namespace

std::optional<std::string_view> evidentAxes(std::span<const Index> lengths) {
    if (lengths.size() == 2)
        return "hw";
    if (lengths.size() == 3 && (lengths[0] <= kMostColours) != (lengths[2] <= kMostColours))
        return lengths[0] <= kMostColours ? "chw" : "hwc";
    return lengths.size() == 4 ? axesOfBatch(lengths[1], lengths[2], lengths[3]) : std::nullopt;
}

} // namespace warplens
